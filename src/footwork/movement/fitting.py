"""Keeping the capsule out of the level when it is placed, or changes size."""

from footwork.collision.nearby import deepest_overlap, sweep_capsule
from footwork.collision.shapes import SLOP, Capsule, Hit
from footwork.jit import routine
from footwork.math import ZERO, Vec3
from footwork.movement.body import SKIN
from footwork.movement.floor import LEVEL_WITH
from footwork.movement.mover import STUCK_EVENT, Mover, capsule_at, emit, is_walkable, sweep

_MOST_PUSHES = 16


@routine
def change_stance(mover: Mover) -> None:
    """Take the size that the settings and the crouch button ask for, if there is headroom."""
    body, capsule = mover.body, mover.settings.capsule
    if body.radius != capsule.radius:
        body.radius, body.disturbed = capsule.radius, True
        body.height = max(body.height, 2.0 * body.radius)
    wanted = mover.settings.crouched_height if body.crouch_held else capsule.height
    growth = wanted - body.height
    if growth > 0.0:
        # The skin may be squeezed, or a gap of just the right height would never let it stand.
        if not sweep(mover, body.position, body.up * max(growth - SKIN - SLOP, 0.0)).found:
            body.height, body.disturbed = wanted, True
    elif growth < 0.0:
        body.height = wanted


@routine
def _way_out(mover: Mover, overlap: Hit, depth: float, last_normal: Vec3) -> Vec3:
    normal, up = overlap.normal, mover.body.up
    if normal.dot(last_normal) < 0.0:
        # In a wedge, go along the face just left; between parallel faces, meet half-way.
        along = normal.across(last_normal)
        gain = along.dot(normal)
        if depth < 4.0 * mover.body.radius * along.length():
            return along * (depth / gain)
        return normal * (0.5 * depth)
    if is_walkable(mover, normal):
        return up * (depth / normal.dot(up))  # Stay over the place that was asked for.
    return normal * depth


@routine
def push_out(mover: Mover) -> None:
    """Move out of any overlap, deepest first. The push never becomes velocity."""
    body, nearby = mover.body, mover.work.nearby
    feet, last_normal, least_depth = body.position, ZERO, 1e300
    for _ in range(_MOST_PUSHES):
        capsule = capsule_at(body, feet)
        overlap, depth = deepest_overlap(nearby, capsule)
        if depth < least_depth - SLOP:
            body.position, least_depth = feet, depth
        if depth <= SLOP:
            break
        push = _way_out(mover, overlap, depth, last_normal)
        # Getting out of one wall must not take the axis through another.
        core = Capsule(capsule.base, capsule.axis, SKIN)
        feet += push * sweep_capsule(nearby, core, push).fraction
        last_normal = overlap.normal

    was_stuck, body.stuck = body.stuck, least_depth > SKIN + LEVEL_WITH
    if body.stuck and not was_stuck:
        overlap, depth = deepest_overlap(nearby, capsule_at(body, body.position))
        emit(mover, STUCK_EVENT, depth - SKIN, overlap.normal, overlap.triangle)
