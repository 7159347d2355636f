"""What a camera's ball meets. Between ticks, a piece that moves counts where it is drawn."""

import numpy as np

from footwork.collision.capsules import Targets
from footwork.collision.enclosure import find_exits
from footwork.collision.pieces import LEVEL, Collider, Colliders, counts
from footwork.collision.queries import OVERLAP, SWEEP, Filter, Ignored, Query, answer
from footwork.jit import Table
from footwork.math import ZERO, Vec3
from footwork.math.poses import pose_of
from footwork.math.rotations import Floats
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
        rows = scene.colliders.rows.array[: len(scene.pieces)]
        self._lows, self._highs = rows["box"]["low"], rows["box"]["high"]
        # On a network client, a piece is drawn away from its place while a correction fades.
        states = scene.states.array[: len(rows)]
        offsets, turns = (np.abs(states[name]).sum(axis=1) for name in ("draw_offset", "draw_turn"))
        self._is_apart = rows["moved"] | (offsets + turns > 0)
        self._seen, self._drawn = Filter.new(layers=layers), dict[int, Collider]()
        self._rest = self._seen
        if len(slots := np.flatnonzero(self._is_apart)):
            self._rest = Filter.new(layers=layers, ignored=Table(Ignored, len(slots)))
            self._rest.ignored.array["value"] = slots
            corners = np.stack([self._lows, self._highs]) - states["position"]
            reach = np.abs(corners).max(axis=0).sum(axis=1)
            room = (offsets + reach * (_BULGE + turns))[:, None]
            self._lows, self._highs = self._lows - room, self._highs + room

    def free_share(self, start: Vec3, move: Vec3) -> float:
        """How much of a move the ball can make."""
        if move == ZERO:
            return 1.0
        query, share = Query.new(move=move, capsule=(start, ZERO, self._radius)), 1.0
        for colliders, seen in self._groups(np.array([start, start + move])):
            answer(colliders, _NOBODY, seen, SWEEP, query._table)
            share = min(share, query.hit.fraction)
        return share

    def would_meet(self, slot: int, start: Vec3, moves: Floats) -> Flags:
        """Which of some moves run into one piece."""
        queries = self._balls(np.tile(start, (len(moves), 1)))
        queries.array["move"] = moves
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

    def hold(self, points: Floats) -> Flags:
        """Which points are inside a solid."""
        is_inside, rays = np.zeros(len(points), bool), Table(Query, len(points))
        rays.array["move"] = 0.0, 1.0, 0.0
        for slot in {LEVEL, *np.flatnonzero(self._touching(points)).tolist()}:
            if self._scene.pieces[slot] and (collider := self._as_drawn(slot)).layer & self._layers:
                origin, *axes = np.array(collider.pose)
                rays.array["capsule"]["base"] = (points - origin) @ np.transpose(axes)
                find_exits(collider.tree[0], rays)
                for row in np.flatnonzero(rays.array["hit"]["found"]).tolist():
                    is_inside[row] |= counts(collider, rays[row].hit.triangle, self._layers)
        return is_inside

    def _touching(self, points: Floats) -> Flags:
        low, high = points.min(axis=0) - self._radius, points.max(axis=0) + self._radius
        return np.asarray(((self._lows <= high) & (self._highs >= low)).all(axis=1))

    def _balls(self, points: Floats) -> Table[Query]:
        queries = Table(Query, len(points))
        queries.array["capsule"]["base"], queries.array["capsule"]["radius"] = points, self._radius
        return queries

    def _groups(self, points: Floats) -> list[tuple[Colliders, Filter]]:
        """All that are drawn where they are, and each of the others that is near some points."""
        slots = np.flatnonzero(self._is_apart & self._touching(points)).tolist()
        apart = [(self._alone(slot), self._seen) for slot in slots if self._scene.pieces[slot]]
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
