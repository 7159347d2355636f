"""When a moving capsule, or a ray, first meets one triangle."""

import math
from typing import NamedTuple

from footwork.collision.distance import contact, from_triangle
from footwork.collision.shapes import MISS, SLOP, Capsule, Hit, Triangle, hit_on
from footwork.jit import inlined
from footwork.math import Vec3
from footwork.math.vec3 import TINY

PARALLEL = 1e-9
"""A move that closes in by less than this share of its length runs alongside."""

_MOST_NEWTON_STEPS = 64
_ROUNDING = 1e-14


class Impact(NamedTuple):
    """The soonest wins, and then the lowest triangle, so the order of testing does not matter."""

    hit: Hit
    time: float  # The share of the move at which the capsule would be `SLOP` inside.


NO_IMPACT = Impact(MISS, 1.0)


@inlined
def _time_to_close(room: float, closing: float) -> float:
    return max(room, 0.0) / max(closing, TINY)


@inlined
def _room_and_closing(capsule: Capsule, move: Vec3, triangle: Triangle) -> tuple[float, float]:
    """How far the capsule is from being `SLOP` through the plane, and how far the move takes it."""
    height = (capsule.base - triangle.a).dot(triangle.normal)
    tip_height = height + capsule.axis.dot(triangle.normal)
    side = math.copysign(1.0, height + tip_height)
    room = min(height * side, tip_height * side) - capsule.radius + SLOP
    return room, -move.dot(triangle.normal) * side


@inlined
def is_out_of_the_way(capsule: Capsule, move: Vec3, triangle: Triangle, ground: Vec3) -> bool:
    """A quick test: whether the capsule stays clear of the plane, or passes over all the corners.

    Heights are along `ground`. Any vector will do, and the floor's normal rules out the most.
    """
    base, axis, radius = capsule
    room, closing = _room_and_closing(capsule, move, triangle)
    lowest = base.dot(ground) + min(axis.dot(ground), 0.0) + min(move.dot(ground), 0.0)
    lowest -= radius * max(ground.dot(ground), 1.0)
    highest = max(triangle.a.dot(ground), triangle.b.dot(ground), triangle.c.dot(ground))
    return (room > max(closing, 0.0)) | (highest < lowest + 0.5 * SLOP)


@inlined
def soonest_hit(capsule: Capsule, move: Vec3, triangle: Triangle) -> float:
    """A share of the move before which the capsule cannot be `SLOP` inside the triangle.

    It must first cross the triangle's plane, and the plane through the point nearest its base.
    """
    base, axis, radius = capsule
    room, closing = _room_and_closing(capsule, move, triangle)
    way = from_triangle(triangle, base)
    beyond = way.dot(way) + min(axis.dot(way), 0.0) - (radius - SLOP) * way.length()
    return max(_time_to_close(room, closing), _time_to_close(beyond, -move.dot(way)))


@inlined
def earlier_impact(
    best: Impact, capsule: Capsule, move: Vec3, triangle: Triangle, time: float
) -> Impact:
    """The capsule's impact on this triangle if that comes before `best`, or else `best`.

    The gap is convex in time, so Newton's steps from the `soonest_hit` never pass the impact. They
    aim `SLOP` inside the triangle and then back out, so that merely brushing an edge is no hit.
    """
    for _ in range(_MOST_NEWTON_STEPS):
        if time > best.time or (time == best.time and triangle.index > best.hit.triangle):
            break
        near = contact(Capsule(capsule.base + move * time, capsule.axis, capsule.radius), triangle)
        closing = -move.dot(near.normal)
        if closing <= 0.0 or closing * closing <= PARALLEL * PARALLEL * move.dot(move):
            break
        if near.gap < -0.9 * SLOP:
            fraction = max(time + near.gap / closing, 0.0)
            return Impact(hit_on(triangle, fraction, near.normal, near.point), time)
        time += (near.gap + SLOP) / closing
    return best


@inlined
def earlier_ray_hit(best: Hit, origin: Vec3, move: Vec3, triangle: Triangle) -> Hit:
    """The hit of the line from `origin` to `origin + move` if that comes before `best`."""
    a, b, c = triangle.a - origin, triangle.b - origin, triangle.c - origin
    ab, bc, ca = triangle.b - triangle.a, triangle.c - triangle.b, triangle.a - triangle.c
    # Which side of each edge the line passes. Within rounding of an edge counts as inside,
    # so that no ray slips between two triangles.
    first, second, third = move.dot(a.cross(ab)), move.dot(b.cross(bc)), move.dot(c.cross(ca))
    outside = min(-min(first, second, third), max(first, second, third))
    size = ab.dot(ab) + bc.dot(bc)
    if outside > 0.0 and outside**2 > _ROUNDING**2 * move.dot(move) * (a.dot(a) + size) * size:
        return best
    closing = move.dot(triangle.normal)
    if closing * closing <= PARALLEL * PARALLEL * move.dot(move):
        return best
    fraction = a.dot(triangle.normal) / closing
    if not 0.0 <= fraction <= best.fraction:
        return best
    normal = triangle.normal if closing < 0.0 else -triangle.normal
    return hit_on(triangle, fraction, normal, origin + move * fraction)
