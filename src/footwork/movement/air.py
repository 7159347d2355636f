"""Moving through the air: sliding along what is in the way, and landing on what is not."""

from footwork.collision.shapes import Hit
from footwork.jit import routine, shared
from footwork.jit.names import key_of
from footwork.math import ZERO, Vec3
from footwork.movement.body import SKIN
from footwork.movement.floor import find_floor, footing
from footwork.movement.layers import overridden
from footwork.movement.mover import (
    JUMP_EVENT,
    LAND_EVENT,
    Mover,
    expect_move,
    is_walkable,
    note_contact,
    probe,
    record_event,
    touch_wall,
)
from footwork.movement.planes import NO_PLANES, Planes, allowed, with_plane
from footwork.movement.support import feel_floor, leave_floor

_MOST_SLIDES = 6
_SLIDING = key_of("slide")


@routine
def _deflected(vector: Vec3, walls: Planes, planes: Planes, up: Vec3) -> Vec3:
    """Steep faces first stop the horizontal part as walls would, so it never becomes a climb."""
    return allowed(allowed(vector.across(up), walls) + up * vector.dot(up), planes)


@routine
def _lands_on(mover: Mover, hit: Hit, rising: bool, cornered: bool) -> bool:
    """Come to stand on what was hit, if it gives support."""
    body = mover.body
    # A jump that brushes a ledge on its way up goes on rising.
    if rising and not is_walkable(mover, hit.normal):
        return False
    floor = footing(mover, hit)
    if cornered and not floor.found:
        floor, position, _, _ = find_floor(mover, body.position, SKIN)
        if floor.found:
            body.position = position
    if floor.found:
        body.floor = floor
    return floor.found


@shared
def _move_through_air(mover: Mover, move: Vec3, lands: bool) -> float:
    """Make a move, sliding, until the body lands. Returns the share of the move not made."""
    body, up = mover.body, mover.body.up
    walls, planes, heading, share, velocity = NO_PLANES, NO_PLANES, move, 1.0, body.velocity
    expect_move(mover, move, 0.0, 0.0)
    for slides in range(_MOST_SLIDES):
        hit = probe(mover, body.position, heading * share, _SLIDING)
        body.position += heading * (share * hit.fraction)
        share *= 1.0 - hit.fraction
        if not hit.found or (lands and _lands_on(mover, hit, move.dot(up) > 0.0, slides > 0)):
            break
        touch_wall(mover, hit, hit.normal)
        planes = with_plane(planes, hit.normal, heading)
        if lands and not is_walkable(mover, -hit.normal):
            walls = with_plane(walls, hit.normal.across(up).unit(), heading)
        heading = _deflected(move, walls, planes, up)
        body.velocity = _deflected(velocity, walls, planes, up)
        body.added_velocity = allowed(body.added_velocity, planes)
    return share


@routine
def slide(mover: Mover, seconds: float, acceleration: Vec3 = ZERO, lands: bool = True) -> float:
    """Move by the body's velocity for `seconds`, with layered moves mixed in, along what it hits.

    The velocity gains `acceleration`, and loses what points into walls. If `lands`, a floor
    ends the move and calls `on_land`, and the seconds not used are returned.
    """
    body = mover.body
    leave_floor(body)
    before = overridden(body, body.velocity)
    after = overridden(body, body.velocity + acceleration * seconds)
    body.velocity = after
    # The mean of the two velocities makes an arc exact at any tick rate.
    move = ((before + after) * 0.5 + body.added_velocity) * seconds
    unused = _move_through_air(mover, move, lands)
    if not body.floor.found:
        return 0.0
    drift = body.base_velocity
    feel_floor(mover)
    body.landed, body.velocity = True, body.velocity + (drift - body.base_velocity)
    note_contact(mover, body.floor.point, body.floor.normal, body.floor.triangle)
    speed = -(body.velocity + body.added_velocity - (after - before) * unused).dot(body.up)
    record_event(mover, LAND_EVENT, max(speed, 0.0), body.floor.face, body.floor.triangle)
    return seconds * unused


@routine
def leap(mover: Mover, speed: float) -> None:
    """Jump: leave the floor at an upward speed in m/s, and use up the press."""
    body = mover.body
    record_event(mover, JUMP_EVENT, speed, body.up, body.floor.triangle)
    body.velocity = body.velocity.across(body.up) + body.up * speed
    leave_floor(body)
    body.jump_wanted, body.jumping, body.walked_off = False, True, False
