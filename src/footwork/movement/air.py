"""Moving through the air: sliding along what is in the way, and landing on what is not."""

from footwork.collision.shapes import NO_TRIANGLE, Hit
from footwork.jit import routine
from footwork.math import Vec3
from footwork.movement.body import NO_FLOOR, SKIN
from footwork.movement.floor import find_floor, footing
from footwork.movement.mover import (
    JUMP_EVENT,
    Mover,
    emit,
    expect_move,
    is_walkable,
    sweep,
    touch_wall,
)
from footwork.movement.planes import NO_PLANES, Planes, allowed, with_plane

_MOST_SLIDES = 6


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


@routine
def move_through_air(mover: Mover, move: Vec3) -> float:
    """Make a move, sliding, until the body lands. Returns the share of the move not made."""
    body, up = mover.body, mover.body.up
    walls, planes, heading, share, velocity = NO_PLANES, NO_PLANES, move, 1.0, body.velocity
    expect_move(mover, move, 0.0)
    for slides in range(_MOST_SLIDES):
        hit = sweep(mover, body.position, heading * share)
        body.position += heading * (share * hit.fraction)
        share *= 1.0 - hit.fraction
        if not hit.found or _lands_on(mover, hit, move.dot(up) > 0.0, slides > 0):
            break
        touch_wall(mover, hit, hit.normal)
        planes = with_plane(planes, hit.normal, heading)
        if not is_walkable(mover, -hit.normal):
            walls = with_plane(walls, hit.normal.across(up).unit(), heading)
        heading = _deflected(move, walls, planes, up)
        body.velocity = _deflected(velocity, walls, planes, up)
    return share


@routine
def leap(mover: Mover, speed: float) -> None:
    """Jump: leave the floor at an upward speed, and use up the press."""
    body = mover.body
    emit(
        mover, JUMP_EVENT, speed, body.up, body.floor.triangle if body.floor.found else NO_TRIANGLE
    )
    body.velocity = body.velocity.across(body.up) + body.up * speed
    body.floor = NO_FLOOR
    body.jump_wanted, body.jumping, body.walked_off = False, True, False
