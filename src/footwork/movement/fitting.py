"""Keeping the capsule out of things when it is placed, pushed, or changes size."""

from footwork.collision.meshes import is_mesh, owner_of
from footwork.collision.nearby import ANY_OWNER, deepest_overlap, restrict, sweep_capsule
from footwork.collision.shapes import SLOP, Capsule, Hit
from footwork.jit import routine, shared
from footwork.jit.names import key_of
from footwork.math import ZERO, Vec3
from footwork.movement.body import SKIN
from footwork.movement.floor import LEVEL_WITH
from footwork.movement.mover import (
    CRUSH_EVENT,
    STUCK_EVENT,
    Mover,
    capsule_at,
    is_walkable,
    probe,
    record_event,
)
from footwork.movement.planes import NO_PLANES, allowed, with_plane

DOES_NOT_FIT = SKIN + LEVEL_WITH
"""An overlap of the skin that is deeper than this reaches the capsule itself."""

_MOST_PUSHES = 16
_MOST_SLIDES = 4
_STANDING_UP = key_of("check headroom")
PUSHED = key_of("pushed by a platform")


@routine
def change_stance(mover: Mover) -> None:
    """Take the size that the mode and the crouch button ask for, if there is headroom."""
    body, rules = mover.body, mover.rules
    if body.radius != rules.radius:
        body.radius, body.disturbed = rules.radius, True
        body.height = max(body.height, 2.0 * body.radius)
    wanted = rules.crouched_height if body.crouch_held else rules.height
    if wanted < body.height or not rules.collides:
        body.height = wanted
    elif wanted > body.height:
        # The skin may be squeezed, or a gap of just the right height would never let it stand.
        growth = max(wanted - body.height - SKIN - SLOP, 0.0)
        if not probe(mover, body.position, body.up * growth, _STANDING_UP).found:
            body.height, body.disturbed = wanted, True


@shared
def shoved(mover: Mover, feet: Vec3, move: Vec3, by: int, purpose: int) -> Vec3:
    """Where a move from outside ends, sliding along all but the owner that makes it."""
    restrict(mover.work.nearby, ANY_OWNER, by)
    planes, heading, share = NO_PLANES, move, 1.0
    for _ in range(_MOST_SLIDES):
        hit = probe(mover, feet, heading * share, purpose)
        feet += heading * (share * hit.fraction)
        if not hit.found:
            break
        planes = with_plane(planes, hit.normal, heading)
        heading, share = allowed(move, planes), share * (1.0 - hit.fraction)
    restrict(mover.work.nearby, ANY_OWNER, ANY_OWNER)
    return feet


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


@shared
def freest_place(mover: Mover, feet: Vec3) -> tuple[Vec3, float]:
    """Push out of overlaps, deepest first. Returns the best place met, and the depth there."""
    body, nearby = mover.body, mover.work.nearby
    best, last_normal, least_depth = feet, ZERO, 1e300
    for _ in range(_MOST_PUSHES):
        capsule = capsule_at(body, feet)
        overlap, depth = deepest_overlap(nearby, capsule)
        if depth < least_depth - SLOP:
            best, least_depth = feet, depth
        if depth <= SLOP:
            break
        push, owner = _way_out(mover, overlap, depth, last_normal), owner_of(overlap.triangle)
        if is_mesh(owner):
            feet = shoved(mover, feet, push, owner, PUSHED)  # In a crush, the level wins.
        else:
            # Getting out of one wall must not take the axis through another.
            core = Capsule(capsule.base, capsule.axis, SKIN)
            feet += push * sweep_capsule(nearby, core, push).fraction
        last_normal = overlap.normal
    return best, least_depth


@routine
def push_out(mover: Mover) -> None:
    """Move out of any overlap, or report that there is no way. It never becomes velocity."""
    body = mover.body
    body.position, depth = freest_place(mover, body.position)
    if body.swallowed_by:
        return
    was_stuck, was_crushed = body.stuck, body.crushed
    body.stuck, body.crushed = depth > DOES_NOT_FIT, False
    if body.stuck:
        overlap, _ = deepest_overlap(mover.work.nearby, capsule_at(body, body.position))
        body.crushed = is_mesh(owner_of(overlap.triangle))
        if not was_stuck or (body.crushed and not was_crushed):
            kind = CRUSH_EVENT if body.crushed else STUCK_EVENT
            record_event(mover, kind, depth - SKIN, overlap.normal, overlap.triangle)
