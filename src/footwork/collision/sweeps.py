"""What a character's capsule meets among the triangles near it, as it moves or where it is."""

import math

from footwork.collision.distance import contact, is_over
from footwork.collision.impact import (
    NO_IMPACT,
    PARALLEL,
    Impact,
    earlier_impact,
    is_out_of_the_way,
    soonest_hit,
)
from footwork.collision.nearby import Fence, Nearby, look_in, next_triangle
from footwork.collision.pieces import (
    CHARACTER,
    number_in,
    piece_of,
)
from footwork.collision.shapes import (
    MISS,
    SLOP,
    Capsule,
    Hit,
    Triangle,
    hit_on,
    swept_box,
)
from footwork.jit import Table, inlined, routine, shared, vectorised
from footwork.math import ZERO, Vec3

_RESTING = SLOP / 1000  # A gap that rounding alone has left.


@inlined
def _earlier_fence_hit(best: Hit, capsule: Capsule, move: Vec3, fence: Fence) -> Hit:
    normal = fence.normal
    closing = -move.dot(normal)
    nearest = capsule.base + capsule.axis * (capsule.axis.dot(normal) < 0.0)
    gap = max((nearest - fence.point).dot(normal) - capsule.radius, 0.0)
    if gap >= closing * best.fraction or closing * closing <= PARALLEL**2 * move.dot(move):
        return best
    point = nearest + move * (gap / closing) - normal * capsule.radius
    triangle = number_in(CHARACTER, fence.character)
    return Hit(True, gap / closing, normal, point, normal, triangle)


@shared
@vectorised
def _note_soonest_hits(
    triangles: Table[Triangle], first: int, count: int, capsule: Capsule, move: Vec3
) -> None:
    # A few more rows at the end cost less than a remainder that is taken one by one.
    for row in range(first, min(first + (count + 3) // 4 * 4, len(triangles))):
        triangles[row].soonest = soonest_hit(capsule, move, triangles[row])


@inlined
def _rows_in_the_way(nearby: Nearby, capsule: Capsule, move: Vec3) -> tuple[int, int]:
    """The list without those at either end that a quick test rules out. Often none is left."""
    triangles, ground, first, stop = nearby.triangles, nearby.ground, 0, nearby.count
    while first < stop and is_out_of_the_way(capsule, move, triangles[first], ground):
        first += 1
    while stop - first > 4 and is_out_of_the_way(capsule, move, triangles[stop - 1], ground):
        stop -= 1
    return first, stop


@inlined
def _earliest_in_batch(nearby: Nearby, best: Impact, capsule: Capsule, move: Vec3) -> Impact:
    """The likeliest triangle goes first, since its hit rules most of the others out."""
    first, stop = _rows_in_the_way(nearby, capsule, move)
    if first == stop:
        return best
    triangles, likeliest, soonest = nearby.triangles, first, math.inf
    _note_soonest_hits(triangles, first, stop - first, capsule, move)
    for row in range(first, stop):
        likeliest = row if triangles[row].soonest < soonest else likeliest
        soonest = min(triangles[row].soonest, soonest)
    for turn in range(first, stop if soonest <= best.time else first):
        triangle = triangles[likeliest if turn == first else turn - (turn <= likeliest)]
        best = earlier_impact(best, capsule, move, triangle, triangle.soonest)
    return best


@shared
def sweep_capsule(nearby: Nearby, capsule: Capsule, move: Vec3) -> Hit:
    """The first triangle in a capsule's way. One that it overlaps blocks only going deeper."""
    nearby.sweeps += 1
    impact = NO_IMPACT
    look_in(nearby, swept_box(capsule, move))
    while next_triangle(nearby):
        impact = _earliest_in_batch(nearby, impact, capsule, move)
        nearby.cursor = nearby.count - 1
    best = impact.hit
    if len(nearby.fences):
        fences = nearby.fences[nearby.row]
        for index in range(fences.count):
            best = _earlier_fence_hit(best, capsule, move, fences.planes[index])
    return best


@routine
def face_touched(nearby: Nearby, capsule: Capsule, way: Vec3) -> Hit:
    """The face that a capsule's base lies flat against and that most directly blocks a direction.

    A sweep that way would end where it began, and this finds that out at a fraction of the cost.
    """
    best, most_direct = MISS, 0.0
    look_in(nearby, swept_box(capsule, ZERO))
    while next_triangle(nearby):
        triangle = nearby.triangles[nearby.cursor]
        height = (capsule.base - triangle.a).dot(triangle.normal)
        if abs(abs(height) - capsule.radius) < _RESTING and is_over(triangle, capsule.base):
            face = triangle.normal if height > 0.0 else -triangle.normal
            closing = -way.dot(face)
            if closing > most_direct or (closing == most_direct and triangle.index < best.triangle):
                point = capsule.base - triangle.normal * height
                best, most_direct = Hit(True, 0.0, face, point, face, triangle.index), closing
    return best


@shared
def deepest_overlap(nearby: Nearby, capsule: Capsule) -> tuple[Hit, float]:
    """The triangle that reaches furthest into a capsule, and how far."""
    deepest, depth = MISS, 0.0
    look_in(nearby, swept_box(capsule, ZERO))
    while next_triangle(nearby):
        triangle = nearby.triangles[nearby.cursor]
        near = contact(capsule, triangle)
        # Pieces come in any order, so a tie between two goes to the lower slot.
        is_tie = -near.gap == depth and piece_of(triangle.index) < piece_of(deepest.triangle)
        if -near.gap > depth or is_tie:
            deepest, depth = hit_on(triangle, 0.0, near.normal, near.point), -near.gap
    return deepest, depth
