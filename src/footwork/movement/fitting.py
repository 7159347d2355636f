"""Keeping the capsule out of things when it is placed, pushed, or changes size."""

from footwork.collision.enclosure import backs_less_fronts, exit_from_solid_among
from footwork.collision.nearby import ANY_PIECE, restrict
from footwork.collision.pieces import NO_PIECE, is_added, piece_of
from footwork.collision.shapes import SLOP, Capsule, Hit
from footwork.collision.sweeps import deepest_overlap, sweep_capsule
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
_OVER_A_FLOOR = 0.5  # In m. A start is often a little above the ground.
_STANDING_UP = key_of("check headroom")
PUSHED = key_of("pushed by a platform")


@routine
def change_stance(mover: Mover) -> None:
    """Take the size that the mode and the crouch button ask for, if there is headroom."""
    body, rules = mover.body, mover.rules
    if body.radius != rules.radius:
        body.radius, body.disturbed = rules.radius, True
        body.height = max(body.height, 2.0 * body.radius)
    wanted = rules.crouched_height if body.crouch_held or body.hold.climb.ducks else rules.height
    if wanted < body.height or not rules.collides:
        body.height = wanted
    elif wanted > body.height:
        # The skin may be squeezed, or a gap of just the right height would never let it stand.
        growth = max(wanted - body.height - SKIN - SLOP, 0.0)
        if not probe(mover, body.position, body.up * growth, _STANDING_UP).found:
            body.height, body.disturbed = wanted, True


@shared
def shoved(mover: Mover, feet: Vec3, move: Vec3, by: int, purpose: int) -> Vec3:
    """Where a move from outside ends, sliding along all but the piece that makes it.

    With UNMOVED_PIECES for that, it meets only those.
    """
    restrict(mover.work.nearby, min(by, ANY_PIECE), by)
    planes, heading, share = NO_PLANES, move, 1.0
    for _ in range(_MOST_SLIDES):
        hit = probe(mover, feet, heading * share, purpose)
        feet += heading * (share * hit.fraction)
        if not hit.found:
            break
        planes = with_plane(planes, hit.normal, heading)
        heading, share = allowed(move, planes), share * (1.0 - hit.fraction)
    restrict(mover.work.nearby, ANY_PIECE, NO_PIECE)
    return feet


@routine
def _is_a_platform(mover: Mover, piece: int) -> bool:
    return is_added(piece) and mover.work.scene[0].setups[piece].is_platform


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
        push, piece = _way_out(mover, overlap, depth, last_normal), piece_of(overlap.triangle)
        if _is_a_platform(mover, piece):
            feet = shoved(mover, feet, push, piece, PUSHED)  # In a crush, what is static wins.
        else:
            # Getting out of one wall must not take the axis through another.
            core = Capsule(capsule.base, capsule.axis, SKIN)
            feet += push * sweep_capsule(nearby, core, push).fraction
        last_normal = overlap.normal
    return best, least_depth


@routine
def _roof_over(mover: Mover, feet: Vec3) -> Hit:
    """The top of the solid that a capsule is in, if it is in one."""
    body = mover.body
    return exit_from_solid_among(mover.work.nearby, feet + body.up * (0.5 * body.height), body.up)


@routine
def _is_put_in_a_room(mover: Mover, feet: Vec3) -> bool:
    """A room made of one box is a solid to look at. It is known by having only its own floor."""
    body = mover.body
    down = body.up * -(0.5 * body.height + _OVER_A_FLOOR)
    return backs_less_fronts(mover.work.nearby, feet + body.up * (0.5 * body.height), down) > 0


@routine
def _through_the_face(mover: Mover, start: Vec3) -> tuple[Vec3, bool]:
    """For a capsule that stuck out of a solid and was pushed in: the place outside, if it fits."""
    capsule = capsule_at(mover.body, start)
    overlap, depth = deepest_overlap(mover.work.nearby, capsule)
    if depth <= DOES_NOT_FIT or is_walkable(mover, overlap.normal):
        return start, False
    length = abs(capsule.axis.dot(overlap.normal)) + 2.0 * capsule.radius
    feet, depth = freest_place(mover, start - overlap.normal * (length - depth))
    return feet, depth <= DOES_NOT_FIT and not _roof_over(mover, feet).found


@shared
def _handle_solid(mover: Mover, start: Vec3) -> bool:
    """Whether the body was inside a solid. If so, it is freed from `start` or reported as stuck."""
    body = mover.body
    roof = _roof_over(mover, body.position)
    if not roof.found or (not body.stuck and _is_put_in_a_room(mover, start)):
        return False
    feet, body.outside = _through_the_face(mover, start)
    if body.outside:
        body.position = feet
    elif not body.stuck:
        depth = (roof.point - body.position).dot(body.up)
        record_event(mover, STUCK_EVENT, depth, roof.normal, roof.triangle)
    body.stuck, body.crushed = not body.outside, False
    return True


@routine
def push_out(mover: Mover) -> None:
    """Move out of any overlap, or report that there is no way. It never becomes velocity."""
    body, start = mover.body, mover.body.position
    body.position, depth = freest_place(mover, start)
    if body.swallowed_by or (not body.outside and _handle_solid(mover, start)):
        return
    was_stuck, was_crushed = body.stuck, body.crushed
    body.outside, body.stuck, body.crushed = True, depth > DOES_NOT_FIT, False
    if body.stuck:
        overlap, _ = deepest_overlap(mover.work.nearby, capsule_at(body, body.position))
        body.crushed = _is_a_platform(mover, piece_of(overlap.triangle))
        if not was_stuck or (body.crushed and not was_crushed):
            kind = CRUSH_EVENT if body.crushed else STUCK_EVENT
            record_event(mover, kind, depth - SKIN, overlap.normal, overlap.triangle)
