"""Leaving the ground and meeting it: a gathering, legs that reach down, and knees that give.

The capsule leaves at once, so for the gathering the body stays behind it, and then catches up.
"""

import math

from footwork.animation.bearings import Bearings, recalled, remembered
from footwork.collision.sweeps import sweep_capsule
from footwork.jit import Record, routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import to_local
from footwork.math.springs import LN2, decay, smoothstep, spring
from footwork.movement.body import FALL
from footwork.movement.floor import footing
from footwork.movement.mover import JUMP_EVENT, capsule_at, had_event
from footwork.movement.steering import gravity, toward

_GATHERING, _DIP = 0.14, 0.17  # In s, and as a share of the leg.
_STANDING = 0.6  # In m/s. From this speed on, a jump springs from the stride.
_CATCH_UP_HALFLIFE = 0.08
_SPRINGING = 0.6  # The share of a running jump's speed that the body gains only gradually.
_REACHING, _RELEASING = 0.2, 0.12  # Seconds before a landing, and after it.
_CHORDS = 2
_GIVE_HALFLIFE, _MOST_GIVE = 0.15, 0.36  # The second is a share of the leg.


class Leap(Record):
    is_in_the_air: bool
    falling: float  # In m/s, at the last pose.
    gathering: float  # Seconds for which the feet still stay down.
    lag: float  # Of the body, below the capsule.
    lag_rate: float
    take_off: Vec3  # Remembered.
    time_left: float  # Until it lands. Infinite if that is not soon, or is past.
    way_left: Vec3
    floor: Vec3  # Where it will touch, remembered.
    reach: float  # From 0 to 1: how far the legs have gone down to the ground.
    give: float  # Of the knees, in m.
    give_rate: float


@routine
def _foresee_the_landing(at: Bearings, leap: Leap) -> None:
    """The capsule is swept along chords of its arc, and slides along a wall that it meets."""
    mover, body, feet, chord = at.mover, at.mover.body, at.axes.origin, _REACHING / _CHORDS
    velocity, pull, passed = body.velocity, gravity(mover), 0.0
    for _ in range(_CHORDS * ((velocity + pull * _REACHING).dot(body.up) < 0.0)):
        move = (velocity + pull * (0.5 * chord)) * chord
        hit = sweep_capsule(mover.work.nearby, capsule_at(body, feet), move)
        feet, passed = feet + move * hit.fraction, passed + chord * hit.fraction
        velocity += pull * (chord * hit.fraction)
        if hit.found and move.dot(body.up) < 0.0 and footing(mover, hit).found:
            leap.time_left, leap.way_left = passed, to_local(at.axes, feet)
            leap.floor = remembered(at, to_local(at.axes, hit.point))
            return
        velocity -= hit.normal * (min(velocity.dot(hit.normal), 0.0) * hit.found)


@routine
def follow_the_leap(at: Bearings, leap: Leap, was_on_foot: bool, has_a_landing: bool) -> None:
    """`has_a_landing` if the state that plays bends the knees by itself."""
    body, seconds = at.mover.body, at.seconds
    is_in_the_air, rising = body.mode == FALL, body.velocity.dot(body.up)
    leap.time_left = math.inf
    if is_in_the_air:
        _foresee_the_landing(at, leap)
    if at.is_fresh:
        leap.gathering = leap.lag = leap.lag_rate = leap.reach = leap.give = leap.give_rate = 0.0
    elif is_in_the_air and not leap.is_in_the_air:
        has_jumped = was_on_foot and (body.jumping or had_event(body, JUMP_EVENT))
        leap.gathering = _GATHERING * (has_jumped and at.velocity.length() < _STANDING)
        leap.lag_rate = _SPRINGING * rising * has_jumped
    elif leap.is_in_the_air and body.floor.found:
        most = _MOST_GIVE * at.leg_length * math.e * 2.0 * LN2 / _GIVE_HALFLIFE
        leap.give_rate = most * math.tanh(max(leap.falling, 0.0) / most)
        leap.give_rate *= 0.35 if has_a_landing else 1.0
        leap.reach, leap.time_left, leap.way_left = 1.0 + seconds / _RELEASING, 0.0, ZERO
        leap.floor = remembered(at, to_local(at.axes, body.floor.point))

    leap.take_off = leap.take_off if is_in_the_air and not at.is_fresh else remembered(at, ZERO)
    risen = max(-recalled(at, leap.take_off).y, 0.0)
    if is_in_the_air and leap.gathering > 0.0:
        leap.lag, leap.lag_rate = risen, 0.3 * rising
        leap.gathering = max(leap.gathering - seconds, 0.0)
    elif is_in_the_air:
        leap.lag, leap.lag_rate = spring(leap.lag, leap.lag_rate, _CATCH_UP_HALFLIFE, seconds)
        leap.lag = min(leap.lag, risen)
    else:
        leap.lag, leap.lag_rate, leap.gathering = leap.lag * decay(0.025, seconds), 0.0, 0.0

    goal = smoothstep(1.0 - leap.time_left / _REACHING) if is_in_the_air else 0.0
    leap.reach = toward(leap.reach, goal, seconds / (0.05 if goal > leap.reach else _RELEASING))
    leap.give, leap.give_rate = spring(leap.give, leap.give_rate, _GIVE_HALFLIFE, seconds)
    leap.is_in_the_air, leap.falling = is_in_the_air, -rising


@routine
def crouch_of(at: Bearings, leap: Leap) -> float:
    """How far the hips are down, to gather or to land."""
    return leap.give + _DIP * at.leg_length * math.sin(math.pi * leap.gathering / _GATHERING)
