"""Climbing a ladder."""

import math
from collections.abc import Iterator

from footwork.level.level import Level
from footwork.math import Vec3
from footwork.modes import (
    ZERO,
    Attempt,
    Mode,
    Mover,
    Record,
    Spot,
    TrackSettings,
    can_reach,
    change_mode,
    continue_climb,
    crouch_pressed,
    emit,
    face,
    find_top,
    follow,
    ground_stick,
    held_spot,
    is_walkable,
    leap,
    offset_beside,
    room_along,
    rounded,
    routine,
    setting,
    start_climb,
    steady_stick,
    step_off,
    sweep,
    take_hold,
    toward,
    track_to_catch,
    transition,
    velocity_past,
)

_FLATTEST = 0.5  # The sine of the least slope that counts as a ladder.
_SETBACK = 0.3  # How far behind a ladder the floor at its top can begin, in m.
_WAIST = 0.55  # As a share of the height.


class LadderSettings(TrackSettings):
    """On a ladder. The stick toward it climbs, and away from it descends. Crouch lets go."""

    speed: float = setting(2.0, "Speed of climbing, in m/s.", ge=0, le=100)
    acceleration: float = setting(15.0, "Rate of change of that speed, in m/s².", gt=0)
    gap: float = setting(0.03, "From the capsule to the ladder, in m.", ge=0.01, le=10)
    climb_time: float = setting(
        0.6, "How long getting on or off at the top takes, in s.", gt=0, le=60
    )
    jump_back_speed: float = setting(3.0, "Speed away from it in a jump, in m/s.", ge=0, le=1000)


class LadderState(Record):
    speed: float  # Negative toward the ladder's start.
    leaving: bool  # Whether the climb is off the ladder, and not onto it.


class Ladder(Mode):
    name = "ladder"
    compiled = drifts = True
    settings: LadderSettings
    state: LadderState

    @classmethod
    def applies_to(cls, level: Level) -> bool:
        return "ladder" in level.track_kinds

    @classmethod
    def attempts(cls, level: Level, up: Vec3) -> Iterator[Attempt]:
        for line in (track.spline for track in level.tracks if track.kind == "ladder"):
            for end in (line.frame(0), line.frame(line.length)):
                yield Attempt(end.point + end.normal, -end.normal)
                yield Attempt(end.point + end.normal, -end.normal, jump_at=0.1)
                yield Attempt(end.point - end.normal * 0.7, end.normal)

    @transition(to="ladder", sources=("walk", "fall", "swim"))
    def reached_a_ladder(self, mover: Mover) -> bool:
        stick = ground_stick(mover.body)
        if stick.length() < 0.5 or mover.body.crouch_held:
            return False
        return (
            stick.dot(_ladder_in_front(mover, self.settings).normal) < -0.45
            or stick.dot(_ladder_below(mover, self.settings).normal) > 0.45
        )

    def enter(self, mover: Mover) -> None:
        state, front = self.state, _ladder_in_front(mover, self.settings)
        spot = front if front.track else _ladder_below(mover, self.settings)
        if not spot.track:
            change_mode(mover, "fall", "no ladder in reach")
            return
        emit(mover, "grab", velocity_past(mover, spot).length())
        offset = _offset(mover, self.settings, spot)
        take_hold(mover, spot, offset)
        state.speed, state.leaving = 0.0, False
        if not front.track:
            start_climb(mover, spot.point + offset, spot.track, self.settings.climb_time)

    def tick(self, mover: Mover) -> None:
        if crouch_pressed(mover.body) and not mover.body.hold.climb.active:
            change_mode(mover, "fall", "dropped")

    def on_jump(self, mover: Mover) -> None:
        body = mover.body
        if not mover.body.hold.climb.active:
            away = held_spot(mover).normal.across(body.up).unit()
            body.velocity = away * self.settings.jump_back_speed
            leap(mover, mover.settings.jump.speed)
            change_mode(mover, "fall", "jumped")

    def physics(self, mover: Mover, seconds: float) -> None:
        if not mover.body.hold.climb.active:
            _climb_rungs(mover, self.settings, self.state, seconds)
            return
        face(mover, -held_spot(mover).normal, seconds)
        arrived = continue_climb(mover, seconds)
        if arrived and self.state.leaving:
            step_off(mover)

    def debug_vectors(self, mover: Mover) -> dict[str, Vec3]:
        return {"front": held_spot(mover).normal}


@routine
def _offset(mover: Mover, settings: LadderSettings, spot: Spot) -> Vec3:
    return offset_beside(mover, spot, rounded(mover, spot).normal, settings.gap)


@routine
def _ladder_in_front(mover: Mover, settings: LadderSettings) -> Spot:
    body, middle = mover.body, mover.body.up * (0.5 * mover.settings.capsule.height)
    spot = track_to_catch(mover, "ladder", settings, middle, 2.0 * body.radius + settings.gap)
    if (
        abs(spot.tangent.dot(body.up)) > _FLATTEST
        and (body.position + middle - spot.point).dot(spot.normal) > 0.0
        and can_reach(mover, spot.point + _offset(mover, settings, spot), settings.reach)
    ):
        return spot
    return Spot(0, 0.0, ZERO, ZERO, ZERO)


@routine
def _ladder_below(mover: Mover, settings: LadderSettings) -> Spot:
    """One whose top it is standing at, with room to swing out and down."""
    body, up = mover.body, mover.body.up
    spot = track_to_catch(mover, "ladder", settings, ZERO, _SETBACK)
    rise = spot.tangent.dot(up)
    if body.floor.found and abs(rise) > _FLATTEST and room_along(mover, spot, rise) < body.height:
        way = spot.point + _offset(mover, settings, spot) - body.position
        start, over = body.position + up * body.radius, way.across(up)
        down = way - over - up * body.radius
        if not (sweep(mover, start, over).found or sweep(mover, start + over, down).found):
            return spot
    return Spot(0, 0.0, ZERO, ZERO, ZERO)


@routine
def _climb_rungs(
    mover: Mover, settings: LadderSettings, state: LadderState, seconds: float
) -> None:
    body, up, spot = mover.body, mover.body.up, rounded(mover, held_spot(mover))
    inward, upward = -spot.normal.across(up).unit(), math.copysign(1.0, spot.tangent.dot(up))
    wanted = steady_stick(body, inward * upward, ZERO)[0] + body.stick.dot(up) * upward
    goal = toward(0.0, wanted, 1.0) * settings.speed
    state.speed = toward(state.speed, goal, settings.acceleration * seconds)
    further, room = state.speed * seconds, room_along(mover, spot, state.speed)

    if further * upward > 0.0 and room < body.height:
        to_the_edge = inward * ((spot.point - body.position).dot(inward) + _SETBACK)
        top = find_top(mover, to_the_edge, body.height * (_WAIST if room > 0.0 else 1.0))
        if top.floor.found:
            emit(mover, "climb")
            start_climb(mover, top.position, top.floor.triangle, settings.climb_time)
            state.leaving = True
            return
    offset = _offset(mover, settings, held_spot(mover, further))
    is_blocked = follow(mover, further, offset, inward, seconds) < 1.0
    if further * upward < 0.0 and (room == 0.0 or (is_blocked and is_walkable(mover, body.wall))):
        step_off(mover)
    if is_blocked:
        state.speed = 0.0
