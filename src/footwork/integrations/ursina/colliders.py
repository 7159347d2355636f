"""Keeps a world in step with the colliders of an Ursina scene."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from footwork.formats.mesh import Part
from footwork.integrations.panda3d.reading import transformed, triangles_of
from footwork.level.frames import as_quaternion
from footwork.level.level import Level
from footwork.math import Vec3, VectorLike
from footwork.math.portable import determinant, inverse, product
from footwork.math.poses import UNTURNED, Quaternion
from footwork.world.piece import Piece, Platform
from footwork.world.world import World

_MIRROR = np.array([1.0, 1.0, -1.0])
_RIGID = 1e-4
_TICK_RATE = 240  # What is drawn is a tick behind, and Ursina's own controller has no delay.
_LEAP, _LEAP_TURN = 1.0, math.radians(30)  # More than this in a frame is not motion.
_SLOW_FRAME, _MOST_SLOWNESS = 1 / 15, 4  # In a longer frame, those two grow with its length.
_BULLET_SIZE, _BULLET_SPEED = 0.5, 5.0  # In m and m/s.

_Pose = tuple[Vec3, Quaternion]


def mirrored(vector: VectorLike) -> Vec3:
    """From Ursina's left-handed axes to footwork's, or back: z changes sign."""
    x, y, z = vector
    return Vec3(x, y, 0.0 - z)


class _Solid(NamedTuple):
    collider: Any
    matrix: Any  # To the scene, when its triangles were taken.
    shape: Level
    pose: _Pose  # In the last frame.
    piece: Piece | None  # None if it has no triangles, or is flying as a bullet.


class Colliders:
    """An entity is a static piece until it is seen to move, and from then on a platform."""

    def __init__(self) -> None:
        self.world = World(Level([], "y"), _TICK_RATE, threads=1)
        self._solids: dict[Any, _Solid] = {}

    def update(self, entities: Iterable[Any], scene: Any, seconds: float) -> bool:
        """After a frame of `seconds`. Returns whether any piece has been added."""
        before, self._solids, has_appeared = self._solids, {}, False
        for entity in entities:
            matrix, known = entity.collider.node_path.getMat(scene), before.pop(entity, None)
            is_same = known and known.collider is entity.collider
            solid = known and is_same and self._moved(known, entity, matrix, seconds)
            self._solids[entity] = solid = solid or self._added(entity, matrix)
            if solid.piece is not (old := known and known.piece):
                has_appeared |= solid.piece is not None
                if old:
                    old.remove()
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
        return _Solid(entity.collider, matrix, shape, (origin, UNTURNED), piece)

    def _moved(self, solid: _Solid, entity: Any, matrix: Any, seconds: float) -> _Solid | None:
        """`None` if it has changed in size."""
        piece, has_triangles = solid.piece, len(solid.shape.triangles) > 0
        is_static = not isinstance(piece, Platform) if piece else not has_triangles
        if is_static and matrix == solid.matrix:
            return solid
        if not (has_triangles and (pose := _pose(solid.matrix, matrix))):
            return None
        if _is_a_bullet(solid, pose, seconds):
            return solid._replace(pose=pose, piece=None)
        # One that leaps is made anew. Moved, it would take its riders and all that is between.
        has_leapt = _is_a_leap(solid.pose, pose, seconds)
        if has_leapt or not isinstance(piece, Platform):
            start = pose if has_leapt else solid.pose
            piece = self.world.add_platform(solid.shape, *start, name=entity.name)
        piece.move_to(*pose)
        return solid._replace(pose=pose, piece=piece)


def _is_a_bullet(solid: _Solid, now: _Pose, seconds: float) -> bool:
    if (now[0] - solid.pose[0]).length() <= _BULLET_SPEED * seconds:
        return False
    low, high = solid.shape.bounds
    return bool(max(high - low) < _BULLET_SIZE)


def _is_a_leap(before: _Pose, now: _Pose, seconds: float) -> bool:
    slowness = min(max(seconds / _SLOW_FRAME, 1), _MOST_SLOWNESS)
    cosine = abs(sum(a * b for a, b in zip(before[1], now[1], strict=True)))  # Of half the turn.
    is_far = (now[0] - before[0]).length() > _LEAP * slowness
    return is_far or cosine < math.cos(_LEAP_TURN * slowness / 2)


def _pose(first: Any, now: Any) -> _Pose | None:
    """Its place, and its turn since the `first` matrix. `None` if it has changed in size too."""
    turn = product(inverse(np.array(first, float)[:3, :3]), np.array(now, float)[:3, :3]).T
    if np.abs(product(turn, turn.T) - np.eye(3)).max() > _RIGID or determinant(turn) < 0:
        return None
    return mirrored(now.getRow3(3)), as_quaternion(turn * np.outer(_MIRROR, _MIRROR))
