"""Taking hold of a track, moving along it and letting go."""

import math

from footwork.collision.pieces import NO_PIECE, piece_of
from footwork.collision.queries import cast_ray_among
from footwork.collision.shapes import Hit
from footwork.jit import routine, shared
from footwork.jit.names import key_of
from footwork.math import ZERO, Vec3
from footwork.math.rotations import angle_about, turned
from footwork.math.splines import within
from footwork.math.springs import decay
from footwork.movement.body import FALL, SKIN, Body
from footwork.movement.drifting import move_with
from footwork.movement.fitting import shoved
from footwork.movement.floor import is_flush
from footwork.movement.mover import Mover, probe, queue_mode, touch_wall
from footwork.movement.spots import Spot, held_spot, room_along, track_of
from footwork.movement.steering import capped, ground_stick, set_velocity
from footwork.movement.support import leave_floor, velocity_of_piece

_REACHING, _FOLLOWING = key_of("reach for a track"), key_of("follow a track")
_TORN_OFF, _LOST_ITS_GRIP = key_of("torn off"), key_of("lost its grip")

_SETTLING_HALFLIFE = 0.06
_SLOWEST_SETTLING, _FASTEST_SETTLING = 0.3, 5.0  # In m/s.
_FASTEST_SWING = 15.0
_TURN_SPEED = math.radians(720)
_HEAD_ON = 0.7  # The cosine beyond which something in the way stops it, and is not slid along.
_GIVE = 0.75  # How far things may push it off its place, in capsule radii.
_SAME_STICK = 0.98


@routine
def velocity_past(mover: Mover, spot: Spot) -> Vec3:
    """The body's, as seen from a track, which may be moving."""
    own = mover.body.velocity + mover.body.base_velocity
    return own - velocity_of_piece(mover, piece_of(spot.track), mover.body.position)


@shared
def can_reach(mover: Mover, feet: Vec3, reach: float) -> bool:
    """Whether a place is within `reach` and a tick's travel, with nothing much in the way."""
    way = feet - mover.body.position
    if way.length() > reach + mover.body.velocity.length() * mover.work.seconds:
        return False
    hit = probe(mover, mover.body.position, way, _REACHING)
    return -way.dot(hit.normal) * (1.0 - hit.fraction) < _GIVE * mover.body.radius


@routine
def walks_onto(mover: Mover, spot: Spot) -> bool:
    """Whether the stick points along a track underfoot, with no floor to walk on instead."""
    body, stick = mover.body, ground_stick(mover.body)
    along, step = stick.dot(spot.tangent), body.up * (mover.settings.walk.step_height + 2.0 * SKIN)
    if not (
        abs(along) > 0.7 * stick.length() > 0.1 and room_along(mover, spot, along) > body.radius
    ):
        return False
    # To both sides, because the track may have a mesh of its own.
    ahead = spot.point + spot.tangent * math.copysign(body.radius, along) + step
    aside = spot.tangent.cross(body.up) * (body.radius + track_of(mover, spot.track).radius)
    return not (
        cast_ray_among(mover.work.nearby, ahead + aside, step * -2.0).found
        or cast_ray_among(mover.work.nearby, ahead - aside, step * -2.0).found
    )


@routine
def hold_on_to(mover: Mover, piece: int) -> None:
    """Be carried by a piece, with a velocity that is relative to it."""
    body = mover.body
    leave_floor(body)
    body.hold.held, body.hold.piece, body.hold.stick = True, piece, ZERO
    move_with(body, velocity_of_piece(mover, piece, body.position))
    set_velocity(body, body.velocity)
    body.jumping, body.walked_off = False, False


@routine
def take_hold(mover: Mover, spot: Spot, offset: Vec3) -> None:
    """Hold a spot until the mode changes. `follow` then eases the feet to `offset` from it."""
    hold = mover.body.hold
    hold_on_to(mover, piece_of(spot.track))
    hold.track, hold.distance, hold.offset = spot.track, spot.distance, offset


@routine
def release(body: Body, tick: int) -> None:
    hold = body.hold
    if hold.track:
        hold.released, hold.released_tick = hold.track, tick
    hold.held, hold.climb.active, hold.track, hold.piece = False, False, 0, 0
    hold.climb.ducks = False


@routine
def tear_off(mover: Mover) -> None:
    queue_mode(mover, FALL, _TORN_OFF, 0.0)


@routine
def face(mover: Mover, direction: Vec3, seconds: float) -> None:
    """Turn toward a direction, at a brisk and steady rate."""
    body, most = mover.body, _TURN_SPEED * seconds
    angle = angle_about(body.up, body.facing, direction.across(body.up).unit())
    body.facing = turned(body.facing, body.up, min(max(angle, -most), most))


@routine
def _settled(slack: Vec3, seconds: float) -> Vec3:
    step = slack.length() * (1.0 - decay(_SETTLING_HALFLIFE, seconds))
    step = min(max(step, _SLOWEST_SETTLING * seconds), _FASTEST_SETTLING * seconds)
    return slack - capped(slack, step)


@routine
def _is_a_step(mover: Mover, hit: Hit, travel: Vec3) -> bool:
    """Whether it is a low edge, which the round bottom rides over."""
    up = mover.body.up
    return (
        hit.normal.dot(up) > 0.1
        and abs(travel.unit().dot(up)) < _HEAD_ON
        and not is_flush(hit.normal, hit.face)
    )


@shared
def follow(mover: Mover, further: float, offset: Vec3, facing: Vec3, seconds: float) -> float:
    """Move `further` along the held track, with the feet at `offset` from it, and turn.

    Whatever the body is out of place by, after a catch or a push, is eased away. It slides past
    what it brushes and stops at what it meets. Returns the share of the move that it made.
    """
    body, hold, start = mover.body, mover.body.hold, mover.body.position
    if not hold.track:
        queue_mode(mover, FALL, _LOST_ITS_GRIP, 0.0)
        return 0.0
    place, goal = held_spot(mover).point + hold.offset, held_spot(mover, further).point + offset
    slack, share = start - place, 1.0
    swing = offset - hold.offset  # A change that is too sudden is eased in later, as slack.
    wanted = goal + _settled(slack, seconds) - swing + capped(swing, _FASTEST_SWING * seconds)
    hit = probe(mover, start, wanted - start, _FOLLOWING)
    body.position = wanted
    if hit.found:
        body.position = shoved(mover, start, wanted - start, NO_PIECE, _FOLLOWING)
        missed, astray = wanted - body.position, (body.position - goal).length()
        is_head_on = missed.dot((goal - place).unit()) > _HEAD_ON * missed.length() + 1e-9
        give = max(_GIVE * body.radius, (wanted - goal).length(), slack.length()) + 1e-9
        if _is_a_step(mover, hit, goal - place):
            is_head_on, give = False, give + mover.settings.walk.step_height
        if is_head_on or astray > give:
            body.position, share = start + (wanted - start) * hit.fraction, hit.fraction
            touch_wall(mover, hit, hit.normal)
        is_trapped = (body.position - start).length() < 0.1 * SKIN
        if is_trapped and slack.length() > 2.0 * _GIVE * body.radius:
            queue_mode(mover, FALL, _LOST_ITS_GRIP, 0.0)
    if slack.length() > 3.0 * mover.settings.capsule.height:
        queue_mode(mover, FALL, _LOST_ITS_GRIP, 0.0)

    hold.distance = within(track_of(mover, hold.track).spline, hold.distance + further * share)
    hold.offset += (offset - hold.offset) * share
    body.added_velocity = ZERO
    set_velocity(body, (goal - place) / seconds if share == 1.0 else ZERO)
    face(mover, facing, seconds)
    return share


@routine
def steady_stick(body: Body, along: Vec3, across: Vec3) -> tuple[float, float]:
    """The stick's parts in two directions, as they were when it last turned.

    So a stick that is held keeps its meaning round a corner or a pole, and when gravity flips.
    """
    stick, hold = capped(body.stick, 1.0), body.hold
    if stick.unit().dot(hold.stick) < _SAME_STICK:
        hold.stick = stick.unit()
        hold.along, hold.across = hold.stick.dot(along), hold.stick.dot(across)
    return hold.along * stick.length(), hold.across * stick.length()


@routine
def crouch_pressed(body: Body) -> bool:
    """Whether crouch is held now, and was not in the tick before."""
    return body.crouch_held and not body.crouch_was_held
