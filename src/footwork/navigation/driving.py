"""From a wanted velocity to a stick, for any walking model. Some take a second to answer."""

import math

from footwork.jit import inlined, routine
from footwork.jit.names import key_of
from footwork.math import ZERO, Vec3
from footwork.math.springs import LN2
from footwork.movement.mover import Mover
from footwork.movement.steering import capped, gravity, top_speed

SWIM = key_of("swim")

_QUICK = 0.3  # A model that lags by more is driven harder, in s.
_MOST_GAIN = 7.0
_BRAKING_SHARE = 0.6  # Of what the model can do. The rest is for turning, and for errors.
_SWIMMING_LAG = 0.33
_AFLOAT = 0.2  # In m.


@inlined
def lag_of(mover: Mover) -> float:
    """Seconds by which the velocity trails the stick, when it slows."""
    walk = mover.settings.walk
    if mover.body.mode == SWIM:
        return _SWIMMING_LAG
    lag = walk.deceleration_halflife * (1.0 - walk.deceleration_compensation) / LN2
    return mover.work.seconds + (0.0 if walk.is_classic else lag)


@routine
def braking_of(mover: Mover) -> float:
    """A deceleration that it can keep to, in m/s²."""
    walk, body = mover.settings.walk, mover.body
    most = min(walk.acceleration, walk.deceleration, 0.75 * walk.max_speed / lag_of(mover), 30.0)
    if body.slippery:
        most = min(most, body.grip * gravity(mover).length())
    return max(_BRAKING_SHARE * most, 0.01)


@routine
def speed_before(mover: Mover, distance: float, then: float) -> float:
    """The most from which it can slow to `then` within a distance."""
    braking = braking_of(mover)
    delay = braking * min(1.5 * lag_of(mover), 2.0 * _QUICK)
    return max(math.sqrt(delay * delay + then * then + 2.0 * braking * distance) - delay, then)


@routine
def drive(mover: Mover, wanted: Vec3) -> None:
    body, lag = mover.body, lag_of(mover)
    wanted = (wanted - body.conveyor).across(body.up)
    coming = (body.velocity + body.acceleration * (0.25 * lag)).across(body.up)
    gain = min(max(2.0 * lag / _QUICK - 1.0, 0.0), _MOST_GAIN)
    body.stick = capped((wanted + (wanted - coming) * gain) / max(top_speed(mover), 1e-9), 1.0)


@routine
def drive_to(mover: Mover, place: Vec3) -> None:
    """And come to rest there."""
    way = (place - mover.body.position).across(mover.body.up)
    drive(mover, way.unit() * min(speed_before(mover, way.length(), 0.0), top_speed(mover)))


@routine
def swim_up(mover: Mover, surface: Vec3) -> bool:
    """After a plunge, toward where it would float. Returns whether it had to."""
    body = mover.body
    is_under = body.mode == SWIM and (surface - body.position).dot(body.up) > _AFLOAT
    if is_under:
        body.stick = (body.stick.across(body.up) + body.up).unit()
    return is_under


@routine
def coasting(mover: Mover) -> Vec3:
    """How far it would still go if the stick were let go."""
    body, lag = mover.body, lag_of(mover)
    velocity = body.velocity.across(body.up)
    ramp = 0.5 * velocity.length() / max(mover.settings.walk.deceleration, 1e-9)
    return velocity * (lag + ramp) + body.acceleration.across(body.up) * (0.25 * lag * lag)


@routine
def let_go(mover: Mover) -> None:
    body = mover.body
    body.stick, body.jump_held, body.crouch_held = ZERO, False, False
