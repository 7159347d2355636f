"""The shapes that collide, and what a collision reports."""

from typing import NamedTuple

from footwork.jit import Record, routine
from footwork.math import ZERO, Vec3

SLOP = 1e-6
"""Metres by which a sweep may cut a corner. Without it, every seam in a floor would catch."""

NO_TRIANGLE = -1


class Triangle(Record):
    a: Vec3
    b: Vec3
    c: Vec3
    normal: Vec3  # Unit, on the side from which a, b, c run anticlockwise. Both sides block.
    index: int  # Its place in the level.
    soonest: float  # In a character's list: the `soonest_hit` of the sweep in hand.


class Capsule(NamedTuple):
    """All points within `radius` of the segment from `base` to `base + axis`."""

    base: Vec3
    axis: Vec3
    radius: float


class Box(NamedTuple):
    low: Vec3
    high: Vec3


class Contact(NamedTuple):
    """Where a triangle is nearest to a capsule."""

    gap: float  # Negative when they overlap.
    normal: Vec3  # Unit, from the triangle to the capsule.
    point: Vec3  # On the triangle.


class Hit(NamedTuple):
    """The first thing in the way of a move."""

    found: bool
    fraction: float  # The share of the move that is free.
    normal: Vec3  # Unit, from the point to the capsule: the plane to slide on.
    point: Vec3
    face: Vec3  # The triangle's own normal, on the capsule's side. At an edge the two differ.
    triangle: int


MISS = Hit(False, 1.0, ZERO, ZERO, ZERO, NO_TRIANGLE)


@routine
def hit_on(triangle: Triangle, fraction: float, normal: Vec3, point: Vec3) -> Hit:
    face = triangle.normal if triangle.normal.dot(normal) >= 0.0 else -triangle.normal
    return Hit(True, fraction, normal, point, face, triangle.index)


@routine
def swept_box(capsule: Capsule, move: Vec3) -> Box:
    """A box around all that a capsule touches on its way."""
    tip = capsule.base + capsule.axis
    reach = capsule.radius + SLOP
    margin = Vec3(reach, reach, reach)
    return Box(
        capsule.base.minimum(tip) + move.minimum(ZERO) - margin,
        capsule.base.maximum(tip) + move.maximum(ZERO) + margin,
    )


@routine
def merged(first: Box, second: Box) -> Box:
    return Box(first.low.minimum(second.low), first.high.maximum(second.high))


@routine
def in_order(low: Vec3, high: Vec3) -> bool:
    """Whether no component of `low` exceeds that of `high`. It has no branch to mispredict."""
    return (low.x <= high.x) & (low.y <= high.y) & (low.z <= high.z)


@routine
def contains(outer: Box, inner: Box) -> bool:
    return in_order(outer.low, inner.low) & in_order(inner.high, outer.high)


@routine
def boxes_touch(first: Box, second: Box) -> bool:
    return in_order(first.low, second.high) & in_order(second.low, first.high)


@routine
def meets(moving: Box, inverse: Vec3, limit: float, box: Box) -> bool:
    """Whether one box touches another within the share `limit` of a move, given as its inverses."""
    margin = Vec3(SLOP, SLOP, SLOP)
    near, far = box.low - moving.high - margin, box.high - moving.low + margin
    first = Vec3(near.x * inverse.x, near.y * inverse.y, near.z * inverse.z)
    second = Vec3(far.x * inverse.x, far.y * inverse.y, far.z * inverse.z)
    enter, leave = first.minimum(second), first.maximum(second)
    return max(enter.x, enter.y, enter.z, 0.0) <= min(leave.x, leave.y, leave.z, limit)
