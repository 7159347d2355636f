"""What a camera's ball meets. Between ticks, a piece that moves counts where it is drawn."""

import numpy as np

from footwork.collision.capsules import Targets
from footwork.collision.enclosure import find_exits
from footwork.collision.pieces import Collider, Colliders, counts
from footwork.collision.queries import OVERLAP, SWEEP, Filter, Ignored, Query, answer
from footwork.jit import Table
from footwork.math import ZERO, Vec3
from footwork.math.poses import pose_of
from footwork.math.rotations import Floats
from footwork.world.piece import Piece, piece_for
from footwork.world.simulation import Simulation

Flags = np.typing.NDArray[np.bool_]

_NOBODY = Targets.new()
_GAP = 1e-4  # In m. A ball that is pushed out ends this far clear.
_PUSHES = 4


class Obstacles:
    """The pieces on some `layers`, for a ball that stays within `reach` of `middle`."""

    def __init__(
        self, simulation: Simulation, layers: int, radius: float, middle: Vec3, reach: float
    ) -> None:
        scene, self._layers, self._radius = simulation.scene, layers, radius
        self._rows = scene.colliders.rows
        rows = self._rows.array[: len(scene.pieces)]
        self._lows, self._highs = rows["box"]["low"], rows["box"]["high"]
        is_moving = rows["moved"] & self._touching(np.array([middle]), reach + radius)
        self._drawn = {
            slot: _as_drawn(self._rows[slot], piece_for(simulation, plan))
            for slot in np.flatnonzero(is_moving).tolist()
            if (plan := scene.pieces[slot])
        }
        self._pieces = scene.pieces
        self._seen = Filter.new(layers=layers)
        others = Filter.new(layers=layers, ignored=Table(Ignored, len(self._drawn)))
        others.ignored.array["value"] = list(self._drawn)
        self._groups = [(scene.colliders, others), *map(self._alone, self._drawn)]

    def free_share(self, start: Vec3, move: Vec3) -> float:
        """How much of a move the ball can make."""
        if move == ZERO:
            return 1.0
        query, share = Query.new(move=move, capsule=(start, ZERO, self._radius)), 1.0
        for colliders, seen in self._groups:
            answer(colliders, _NOBODY, seen, SWEEP, query._table)
            share = min(share, query.hit.fraction)
        return share

    def would_meet(self, slot: int, start: Vec3, moves: Floats) -> Flags:
        """Which of some moves run into one piece."""
        (colliders, seen), queries = self._alone(slot), self._balls(np.array([start] * len(moves)))
        queries.array["move"] = moves
        answer(colliders, _NOBODY, seen, SWEEP, queries)
        return queries.array["hit"]["found"]

    def pushed_out(self, points: Floats) -> tuple[Floats, Flags]:
        """Balls moved off the triangles that they cut, and which have come clear."""
        queries = self._balls(points)
        hits, places = queries.array["hit"], queries.array["capsule"]["base"]
        for _ in range(_PUSHES):
            is_clear = np.ones(len(points), bool)
            for colliders, seen in self._groups:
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
        for slot in {0, *np.flatnonzero(self._touching(points, 0.0)).tolist()}:
            collider = self._collider(slot)
            if self._pieces[slot] and collider.layer & self._layers:
                origin, *axes = np.array(collider.pose)
                rays.array["capsule"]["base"] = (points - origin) @ np.transpose(axes)
                find_exits(collider.tree[0], rays)
                for row in np.flatnonzero(rays.array["hit"]["found"]).tolist():
                    is_inside[row] |= counts(collider, rays[row].hit.triangle, self._layers)
        return is_inside

    def _touching(self, points: Floats, reach: float) -> Flags:
        low, high = points.min(axis=0) - reach, points.max(axis=0) + reach
        return np.asarray(((self._lows <= high) & (self._highs >= low)).all(axis=1))

    def _balls(self, points: Floats) -> Table[Query]:
        queries = Table(Query, len(points))
        queries.array["capsule"]["base"], queries.array["capsule"]["radius"] = points, self._radius
        return queries

    def _collider(self, slot: int) -> Collider:
        return self._drawn.get(slot) or self._rows[slot]._copied()

    def _alone(self, slot: int) -> tuple[Colliders, Filter]:
        return Colliders.new(rows=self._collider(slot)._table), self._seen


def _as_drawn(collider: Collider, piece: Piece) -> Collider:
    drawn = collider._copied()
    drawn.pose = pose_of(piece.draw_position, piece.draw_rotation)
    return drawn
