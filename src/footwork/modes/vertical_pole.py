"""Climbing an upright pole."""

import itertools
import math
from collections.abc import Iterator

from footwork.level.level import Level
from footwork.math import Vec3
from footwork.modes import (
    SKIN,
    ZERO,
    Attempt,
    Mode,
    Mover,
    Record,
    Spot,
    TrackSettings,
    angle_about,
    can_reach,
    change_mode,
    emit,
    follow,
    gravity,
    ground_stick,
    held_spot,
    is_walkable,
    leap,
    offset_beside,
    room_along,
    rounded,
    routine,
    set_velocity,
    setting,
    steady_stick,
    step_off,
    take_hold,
    toward,
    track_to_catch,
    transition,
    turned,
    velocity_past,
)

_FLATTEST = 0.7  # The sine of the least slope at which it can be caught.
_STANDOFF = 1.0  # From where a navigator tries it, in m.


class VerticalPoleSettings(TrackSettings):
    """On an upright pole. The stick toward it climbs, away descends, and sideways circles."""

    reach: float = setting(0.25, "As for every track.", ge=0, le=10)
    speed: float = setting(2.0, "Speed of climbing, in m/s.", ge=0, le=100)
    acceleration: float = setting(15.0, "Rate of change of that speed, in m/s².", gt=0)
    circle_speed: float = setting(200.0, "Speed of circling, in degrees a second.", ge=0, le=3600)
    slide_speed: float = setting(7.0, "Fastest slide while crouch is held, in m/s.", ge=0, le=100)
    gap: float = setting(0.02, "From the capsule to the pole, in m.", ge=0.01, le=10)
    jump_back_speed: float = setting(4.0, "Speed away from it in a jump, in m/s.", ge=0, le=1000)


class VerticalPoleState(Record):
    speed: float  # Negative toward the pole's start.
    angle: float  # Radians about the pole, from its normal.
    sliding: bool


class VerticalPole(Mode):
    name = "vertical_pole"
    compiled = drifts = True
    settings: VerticalPoleSettings
    state: VerticalPoleState

    @classmethod
    def applies_to(cls, level: Level) -> bool:
        return "vertical_pole" in level.track_kinds

    @classmethod
    def attempts(cls, level: Level, up: Vec3) -> Iterator[Attempt]:
        for line in (track.spline for track in level.tracks if track.kind == "vertical_pole"):
            frames = [line.frame(line.length * share / 8) for share in range(9)]
            climbs = itertools.permutations(frames, 2)
            for quarter, (foot, top) in itertools.product(range(4), climbs):
                out = turned(foot.normal, foot.tangent, quarter * math.pi / 2)
                start, rise = foot.point + out * _STANDOFF, (top.point - foot.point).dot(up)
                if rise < 0:
                    yield Attempt(start, -out, crouch=True)
                for side in (out, out.cross(foot.tangent), foot.tangent.cross(out)) * (rise > 0):
                    aim = top.point + side * (2 * _STANDOFF)
                    yield Attempt(start, -out, aim=aim, leave_above=rise)

    @transition(to="vertical_pole", sources=("walk", "fall", "swim"))
    def reached_a_pole(self, mover: Mover) -> bool:
        body = mover.body
        spot, angle = _pole_in_reach(mover, self.settings)
        if not spot.track or body.crouch_held:
            return False
        inward = -turned(spot.normal, spot.tangent, angle)
        flew_at_it = not body.floor.found and velocity_past(mover, spot).dot(inward) > 1.0
        return flew_at_it or ground_stick(body).dot(inward) > 0.65

    def enter(self, mover: Mover) -> None:
        spot, angle = _pole_in_reach(mover, self.settings)
        if not spot.track:
            change_mode(mover, "fall", "no pole in reach")
            return
        emit(mover, "grab", velocity_past(mover, spot).length())
        take_hold(mover, spot, _offset(mover, self.settings, spot, angle))
        self.state.speed, self.state.angle, self.state.sliding = 0.0, angle, False

    def on_jump(self, mover: Mover) -> None:
        body, stick = mover.body, ground_stick(mover.body)
        away = (body.position - held_spot(mover).point).across(body.up).unit()
        if stick.length() > 0.3 and stick.unit().dot(away) > -0.3:
            away = stick.unit()
        body.velocity = away * self.settings.jump_back_speed
        leap(mover, mover.settings.jump.speed)
        change_mode(mover, "fall", "jumped")

    def physics(self, mover: Mover, seconds: float) -> None:
        body, state, settings = mover.body, self.state, self.settings
        spot, up = rounded(mover, held_spot(mover)), body.up
        outward = turned(spot.normal, spot.tangent, state.angle)
        upward = math.copysign(1.0, spot.tangent.dot(up))
        climb, circle = steady_stick(body, outward * -upward, spot.tangent.cross(outward))
        if body.crouch_held and not state.sliding:
            emit(mover, "slide")
        state.sliding = body.crouch_held
        if state.sliding:
            speed = state.speed + gravity(mover).dot(spot.tangent) * seconds
            state.speed = toward(0.0, speed, settings.slide_speed)
        else:
            goal = toward(0.0, climb + body.stick.dot(up) * upward, 1.0) * settings.speed
            state.speed = toward(state.speed, goal, settings.acceleration * seconds)

        further, room = state.speed * seconds, room_along(mover, spot, state.speed)
        if further * upward > 0.0:  # The hands stop at the top.
            further = toward(0.0, further, max(room - 0.5 * body.height, 0.0))
        # A stick that is roughly toward the pole climbs straight.
        turn = circle * math.radians(settings.circle_speed) * seconds if abs(circle) > 0.45 else 0.0
        offset = _offset(
            mover, settings, rounded(mover, held_spot(mover, further)), state.angle + turn
        )
        share = follow(mover, further, offset, -turned(outward, spot.tangent, turn), seconds)
        state.angle = (state.angle + turn * share) % math.tau
        if further * upward < 0.0 and (
            room == 0.0 or (share < 1.0 and is_walkable(mover, body.wall))
        ):
            sinking = body.velocity
            step_off(mover)
            if not body.floor.found:
                set_velocity(body, spot.tangent * state.speed + sinking.across(spot.tangent))
        elif share < 1.0:
            state.speed = 0.0

    def debug_vectors(self, mover: Mover) -> dict[str, Vec3]:
        spot = rounded(mover, held_spot(mover))
        return {"outward": turned(spot.normal, spot.tangent, self.state.angle)}


@routine
def _offset(mover: Mover, settings: VerticalPoleSettings, spot: Spot, angle: float) -> Vec3:
    return offset_beside(mover, spot, turned(spot.normal, spot.tangent, angle), settings.gap)


@routine
def _pole_in_reach(mover: Mover, settings: VerticalPoleSettings) -> tuple[Spot, float]:
    body, middle = mover.body, mover.body.up * (0.5 * mover.settings.capsule.height)
    spot = track_to_catch(
        mover, "vertical_pole", settings, middle, 2.0 * body.radius + settings.gap
    )
    if abs(spot.tangent.dot(body.up)) > _FLATTEST:
        spot = rounded(mover, spot)
        outward = (body.position + middle - spot.point).across(spot.tangent)
        outward = outward.unit() if outward.length() > SKIN else -body.facing
        angle = angle_about(spot.tangent, spot.normal, outward)
        if can_reach(mover, spot.point + _offset(mover, settings, spot, angle), settings.reach):
            return spot, angle
    return Spot(0, 0.0, ZERO, ZERO, ZERO), 0.0
