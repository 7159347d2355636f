"""Keeps a world in step with the colliders of an Ursina scene."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from footwork.formats.mesh import Part
from footwork.integrations.panda3d.reading import transformed, triangles_of
from footwork.level.frames import as_quaternion
from footwork.level.level import Level
from footwork.math import Vec3, VectorLike
from footwork.math.portable import determinant, inverse, product
from footwork.math.poses import Quaternion
from footwork.world.piece import Piece, Platform
from footwork.world.world import World

_MIRROR = np.array([1.0, 1.0, -1.0])
_RIGID = 1e-4
_TICK_RATE = 240  # What is drawn is a tick behind, and Ursina's own controller has no delay.


def mirrored(vector: VectorLike) -> Vec3:
    """From Ursina's left-handed axes to footwork's, or back: z changes sign."""
    x, y, z = vector
    return Vec3(x, y, 0.0 - z)


class _Solid(NamedTuple):
    collider: Any
    matrix: Any  # To the scene, when its triangles were taken.
    piece: Piece | None  # None if it has no triangles.


class Colliders:
    """An entity is a static piece until it is seen to move, and from then on a platform."""

    def __init__(self) -> None:
        self.world = World(Level([], "y"), _TICK_RATE, threads=1)
        self._solids: dict[Any, _Solid] = {}

    def update(self, entities: Iterable[Any], scene: Any) -> bool:
        """Returns whether any piece has been added."""
        before, self._solids, has_appeared = self._solids, {}, False
        for entity in entities:
            matrix, known = entity.collider.node_path.getMat(scene), before.pop(entity, None)
            solid = known and known.collider is entity.collider and self._moved(known, matrix)
            if known and known.piece and not solid:
                known.piece.remove()
            self._solids[entity], has_appeared = (
                solid or self._added(entity, matrix),
                has_appeared or not (solid and known and solid.piece is known.piece),
            )
        for solid in before.values():
            if solid.piece:
                solid.piece.remove()
        return has_appeared

    def _added(self, entity: Any, matrix: Any) -> _Solid:
        own = np.concatenate([np.zeros((0, 3, 3)), *triangles_of(entity.collider.node_path.node())])
        origin = mirrored(matrix.getRow3(3))
        shape = Level([Part(transformed(own, matrix) * _MIRROR - origin, entity.name, "")], "y")
        piece = (
            self.world.add_static(shape, origin, name=entity.name) if len(shape.triangles) else None
        )
        return _Solid(entity.collider, matrix, piece)

    def _moved(self, solid: _Solid, matrix: Any) -> _Solid | None:
        """`None` if it has changed in size."""
        piece = solid.piece
        if not isinstance(piece, Platform) and matrix == solid.matrix:
            return solid
        if not (piece and (pose := _pose(solid.matrix, matrix))):
            return None
        if not isinstance(piece, Platform):
            # One that has leapt would sweep aside all that is between.
            start = (piece.position, None) if (pose[0] - piece.position).length() < 1 else pose
            piece.remove()
            piece = self.world.add_platform(piece.shape, *start, name=piece.name)
        piece.move_to(*pose)
        return solid._replace(piece=piece)


def _pose(first: Any, now: Any) -> tuple[Vec3, Quaternion] | None:
    """Its place, and its turn since the `first` matrix. `None` if it has changed in size too."""
    turn = product(inverse(np.array(first, float)[:3, :3]), np.array(now, float)[:3, :3]).T
    if np.abs(product(turn, turn.T) - np.eye(3)).max() > _RIGID or determinant(turn) < 0:
        return None
    return mirrored(now.getRow3(3)), as_quaternion(turn * np.outer(_MIRROR, _MIRROR))
