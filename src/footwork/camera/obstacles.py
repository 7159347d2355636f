"""What a camera's ball meets. Between ticks, a piece that moves counts where it is drawn."""

from typing import Annotated

import numpy as np

from footwork.collision.capsules import Targets
from footwork.collision.enclosure import find_exits
from footwork.collision.pieces import (
    LEVEL,
    NO_PIECE,
    Collider,
    Colliders,
    PartRule,
    is_on_layers,
    next_piece,
)
from footwork.collision.queries import OVERLAP, SWEEP, Filter, Ignored, Query, answer
from footwork.collision.shapes import Box, boxes_touch
from footwork.jit import Table, Writes, kernel, routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import pose_of
from footwork.math.rotations import Floats
from footwork.scene.tables import SceneTables
from footwork.world.piece import piece_for
from footwork.world.simulation import Simulation

Flags = np.typing.NDArray[np.bool_]

_NOBODY = Targets.new()
_GAP = 1e-4  # In m. A ball that is pushed out ends this far clear.
_PUSHES = 4
_BULGE = 0.1  # By this share of its reach, a piece that turns can leave its box between ticks.


class Obstacles:
    """The pieces on some `layers` in one frame, for a ball of a `radius`."""

    def __init__(self, simulation: Simulation, layers: int, radius: float) -> None:
        self.simulation, self._layers, self._radius = simulation, layers, radius
        scene = self._scene = simulation.scene
        self._is_apart = np.zeros(len(scene.pieces), bool)
        _mark_those_apart(scene.tables, self._is_apart)
        self._seen, self._drawn = Filter.new(layers=layers), dict[int, Collider]()
        self._rest = self._all_but_those_apart()

    def leave_out_objects_at(self, point: Vec3, layers: int) -> None:
        """Those on some of its layers that a ball at a point cuts or is inside no longer count."""
        points, seen = np.array([point]), Filter.new(layers=layers)
        for slot in self._slots_near(points, layers):
            collider, ball = self._as_drawn(slot), self._balls(points)
            if (inside := self._exits(collider, points)[0].hit).found:
                self._leave_out(slot, inside.triangle, layers)
            while True:
                answer(self._alone(slot), _NOBODY, seen, OVERLAP, ball)
                if not ball[0].hit.found:
                    break
                self._leave_out(slot, ball[0].hit.triangle, layers)

    def free_share(self, start: Vec3, move: Vec3) -> float:
        """How much of a move the ball can make."""
        if move == ZERO:
            return 1.0
        query, share = Query.new(move=move, capsule=(start, ZERO, self._radius)), 1.0
        for colliders, seen in self._groups(np.array([start, start + move])):
            answer(colliders, _NOBODY, seen, SWEEP, query._table)
            share = min(share, query.hit.fraction)
        return share

    def normals_met(self, start: Vec3, moves: Floats) -> Floats:
        """Of the first thing that each of some moves runs into; zero for one that is free."""
        queries, normals, shares = self._sweeps(start, moves), 0 * moves, np.ones(len(moves))
        hits = queries.array["hit"]
        for colliders, seen in self._groups(np.vstack([start, moves + start])):
            answer(colliders, _NOBODY, seen, SWEEP, queries)
            is_first = hits["found"] & (hits["fraction"] < shares)
            normals[is_first], shares[is_first] = (
                hits["normal"][is_first],
                hits["fraction"][is_first],
            )
        return normals

    def would_meet(self, slot: int, start: Vec3, moves: Floats) -> Flags:
        """Which of some moves run into one piece."""
        queries = self._sweeps(start, moves)
        answer(self._alone(slot), _NOBODY, self._seen, SWEEP, queries)
        return queries.array["hit"]["found"]

    def pushed_out(self, points: Floats) -> tuple[Floats, Flags]:
        """Balls moved off the triangles that they cut, and which have come clear."""
        queries = self._balls(points)
        hits, places = queries.array["hit"], queries.array["capsule"]["base"]
        for _ in range(_PUSHES):
            is_clear = np.ones(len(points), bool)
            for colliders, seen in self._groups(places):
                answer(colliders, _NOBODY, seen, OVERLAP, queries)
                if (cuts := hits["found"]).any():
                    places[cuts] += hits["normal"][cuts] * (_GAP - hits["fraction"][cuts, None])
                    is_clear &= ~cuts
            if is_clear.all():
                break
        return places, is_clear

    def are_inside(self, points: Floats) -> Flags:
        """Which points are inside a solid."""
        is_inside = np.zeros(len(points), bool)
        for slot in self._slots_near(points, self._layers):
            rays = self._exits(collider := self._as_drawn(slot), points)
            for row in np.flatnonzero(rays.array["hit"]["found"]).tolist():
                is_inside[row] |= is_on_layers(collider, rays[row].hit.triangle, self._layers)
        return is_inside

    def _leave_out(self, slot: int, triangle: int, layers: int) -> None:
        """The piece is then asked apart from the rest, with rules of its own for this frame."""
        collider, plan = self._as_drawn(slot), self._scene.pieces[slot]
        if plan and is_on_layers(collider, triangle, layers):
            rules = Table(PartRule, len(plan.shape._tags))
            has_rules = len(collider.rules)
            rules.array["layer"] = collider.rules.array["layer"] if has_rules else collider.layer
            rules[collider.tree[0].parts[triangle].value].layer = 0
            collider.rules, self._is_apart[slot] = rules, True
            self._rest = self._all_but_those_apart()

    def _all_but_those_apart(self) -> Filter:
        if not len(slots := np.flatnonzero(self._is_apart)):
            return self._seen
        ignored = Table(Ignored, len(slots))
        ignored.array["value"] = slots
        return Filter.new(layers=self._layers, ignored=ignored)

    def _slots_near(self, points: Floats, layers: int) -> list[int]:
        box, slots, slot = self._box_round(points), set(), LEVEL
        while slot != NO_PIECE:
            slots.add(slot)
            slot = _next_in_place(self._scene.colliders, *box, slot)
        slots.update(self._apart_near(box))
        return [
            s for s in sorted(slots) if self._scene.pieces[s] and self._as_drawn(s).layer & layers
        ]

    @staticmethod
    def _exits(collider: Collider, points: Floats) -> Table[Query]:
        """Rays whose hits are found for the points that are inside a solid of a piece."""
        rays, (origin, *axes) = Table(Query, len(points)), np.array(collider.pose)
        rays.array["capsule"]["base"] = (points - origin) @ np.transpose(axes)
        rays.array["move"] = 0.0, 1.0, 0.0
        find_exits(collider.tree[0], rays)
        return rays

    def _box_round(self, points: Floats) -> Box:
        low, high = points.min(axis=0) - self._radius, points.max(axis=0) + self._radius
        return Box(Vec3(*low.tolist()), Vec3(*high.tolist()))

    def _apart_near(self, box: Box) -> list[int]:
        is_near = self._is_apart.copy()
        _keep_those_near(self._scene.tables, *box, is_near)
        return [slot for slot in np.flatnonzero(is_near).tolist() if self._scene.pieces[slot]]

    def _sweeps(self, start: Vec3, moves: Floats) -> Table[Query]:
        queries = self._balls(np.tile(start, (len(moves), 1)))
        queries.array["move"] = moves
        return queries

    def _balls(self, points: Floats) -> Table[Query]:
        queries = Table(Query, len(points))
        queries.array["capsule"]["base"], queries.array["capsule"]["radius"] = points, self._radius
        return queries

    def _groups(self, points: Floats) -> list[tuple[Colliders, Filter]]:
        """All that are drawn where they are, and each of the others that is near some points."""
        slots = self._apart_near(self._box_round(points)) if self._rest is not self._seen else []
        apart = [(self._alone(slot), self._seen) for slot in slots]
        return [(self._scene.colliders, self._rest), *apart]

    def _alone(self, slot: int) -> Colliders:
        return Colliders.new(rows=self._as_drawn(slot)._table)

    def _as_drawn(self, slot: int) -> Collider:
        if slot not in self._drawn:
            collider = self._drawn[slot] = self._scene.colliders.rows[slot]._copied()
            if self._is_apart[slot] and (plan := self._scene.pieces[slot]):
                piece = piece_for(self.simulation, plan)
                collider.pose = pose_of(piece.draw_position, piece.draw_rotation)
        return self._drawn[slot]


@kernel
def _mark_those_apart(scene: SceneTables, is_apart: Annotated[Flags, Writes(axes=1)]) -> None:
    """On a network client, a piece is also drawn away from its place while a correction fades."""
    for slot in range(len(is_apart)):
        collider, state = scene.colliders[0].rows[slot], scene.states[slot]
        is_apart[slot] = collider.moved or state.draw_offset != ZERO or state.draw_turn != ZERO


@routine
def _sum_of_sizes(vector: Vec3) -> float:
    return abs(vector.x) + abs(vector.y) + abs(vector.z)


@kernel
def _keep_those_near(
    scene: SceneTables, low: Vec3, high: Vec3, is_near: Annotated[Flags, Writes(axes=1)]
) -> None:
    """Those that may be drawn in a box. The level always counts."""
    for slot in range(LEVEL + 1, len(is_near)):
        if is_near[slot]:
            own, state = scene.colliders[0].rows[slot].box, scene.states[slot]
            reach = _sum_of_sizes((state.position - own.low).maximum(own.high - state.position))
            turn = _BULGE + _sum_of_sizes(state.draw_turn)
            room = _sum_of_sizes(state.draw_offset) + reach * turn
            margin = Vec3(room, room, room)
            is_near[slot] = boxes_touch(own, Box(low - margin, high + margin))


@kernel
def _next_in_place(colliders: Colliders, low: Vec3, high: Vec3, after: int) -> int:
    return next_piece(colliders, Box(low, high), after)
