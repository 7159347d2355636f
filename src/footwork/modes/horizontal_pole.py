"""Swinging from a level pole."""

import itertools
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
    angle_about,
    can_reach,
    change_mode,
    count_slices,
    crouch_pressed,
    emit,
    follow,
    held_spot,
    leap,
    pull_on,
    room_along,
    rounded,
    routine,
    set_velocity,
    setting,
    steady_stick,
    take_hold,
    toward,
    track_to_catch,
    transition,
    turned,
    velocity_past,
)
from footwork.modes.mode import Shape

_STEEPEST = 0.7  # The sine of the steepest stretch that hands can hold.
_TOO_STEEP = 0.85  # And at this one they slip, if gravity or a platform has turned.
_WIDEST_CATCH = math.radians(70)


class HorizontalPoleSettings(TrackSettings):
    """Hanging from a level pole. The stick along it shimmies, and across it pumps the swing."""

    reach: float = setting(0.5, "As for every track.", ge=0, le=10)
    hand_height: float = setting(
        1.1, "From the feet to the pole when still, as a share of the height.", ge=0.6, le=10
    )
    speed: float = setting(1.2, "Speed of shimmying, in m/s.", ge=0, le=100)
    acceleration: float = setting(10.0, "Rate of change of that speed, in m/s².", gt=0)
    pump: float = setting(
        4.0, "Acceleration while the stick points the way that it swings, in m/s².", ge=0, le=1000
    )
    max_angle: float = setting(
        80.0, "The widest swing that pumping makes, in degrees.", ge=0, le=180
    )
    damping: float = setting(0.4, "Rate at which the swing dies down, in 1/s.", ge=0, le=100)
    jump_speed: float = setting(4.0, "Upward speed that a jump adds, in m/s.", ge=0, le=1000)


class HorizontalPoleState(Record):
    side: float  # 1 if it faces to the right of the pole's direction, and else -1.
    angle: float  # Radians forward from hanging straight down.
    rate: float
    speed: float


class HorizontalPole(Mode):
    name = "horizontal_pole"
    compiled = drifts = True
    settings: HorizontalPoleSettings
    state: HorizontalPoleState

    @classmethod
    def applies_to(cls, level: Level) -> bool:
        return "horizontal_pole" in level.track_kinds

    @classmethod
    def attempts(cls, level: Level, up: Vec3) -> Iterator[Attempt]:
        for line in (track.spline for track in level.tracks if track.kind == "horizontal_pole"):
            middle = line.frame(line.length / 2)
            for way in (middle.tangent.cross(up).unit(), up.cross(middle.tangent).unit()):
                for back, swing in itertools.product((4.0, 6.0), (0.2, 0.4, 0.6)):
                    start = middle.point - way * back - up * 2.8
                    yield Attempt(start, way, jump_at=back - 3, leave_after=swing)

    @transition(to="horizontal_pole", sources="fall")
    def caught_a_pole(self, mover: Mover) -> bool:
        return not mover.body.crouch_held and _pole_in_reach(mover, self.settings)[0].track != 0

    def enter(self, mover: Mover) -> None:
        spot, side, angle = _pole_in_reach(mover, self.settings)
        if not spot.track:
            change_mode(mover, "fall", "no pole in reach")
            return
        state, velocity = self.state, velocity_past(mover, spot)
        emit(mover, "grab", velocity.length())
        take_hold(mover, spot, _offset(mover, self.settings, spot, side, angle))
        onward = _arm(mover, spot, side, angle + 0.5 * math.pi)
        state.side, state.angle, state.speed = side, angle, 0.0
        state.rate = velocity.dot(onward) / _length(mover, self.settings)

    def tick(self, mover: Mover) -> None:
        if crouch_pressed(mover.body):
            change_mode(mover, "fall", "dropped")
        elif abs(held_spot(mover).tangent.dot(mover.body.up)) > _TOO_STEEP:
            change_mode(mover, "fall", "lost its grip")

    def on_jump(self, mover: Mover) -> None:
        leap(mover, max(mover.body.velocity.dot(mover.body.up), 0.0) + self.settings.jump_speed)
        change_mode(mover, "fall", "jumped")

    def physics(self, mover: Mover, seconds: float) -> None:
        slices = count_slices(seconds)
        for _ in range(slices):
            _swing(mover, self.settings, self.state, seconds / slices)

    def debug_shapes(self, mover: Mover) -> list[Shape]:
        middle = mover.body.position + mover.body.up * (0.5 * mover.body.height)
        return [Shape("line", "pendulum", (held_spot(mover).point, middle))]


@routine
def _length(mover: Mover, settings: HorizontalPoleSettings) -> float:
    """Of the pendulum. The capsule stays upright, and its middle is the bob."""
    return (settings.hand_height - 0.5) * mover.settings.capsule.height


@routine
def _arm(mover: Mover, spot: Spot, side: float, angle: float) -> Vec3:
    return turned(-mover.body.up.across(spot.tangent).unit(), spot.tangent, -side * angle)


@routine
def _offset(
    mover: Mover, settings: HorizontalPoleSettings, spot: Spot, side: float, angle: float
) -> Vec3:
    to_the_feet = mover.body.up * (-0.5 * mover.settings.capsule.height)
    return _arm(mover, spot, side, angle) * _length(mover, settings) + to_the_feet


@routine
def _pole_in_reach(mover: Mover, settings: HorizontalPoleSettings) -> tuple[Spot, float, float]:
    """The spot, the side and the angle."""
    body, up, height = mover.body, mover.body.up, mover.settings.capsule.height
    spot = track_to_catch(
        mover, "horizontal_pole", settings, up * (settings.hand_height * height), 0.0
    )
    if spot.track and abs(spot.tangent.dot(up)) < _STEEPEST:
        spot = rounded(mover, spot)
        side = math.copysign(1.0, body.facing.dot(spot.tangent.cross(up)) + 0.001)
        arm = body.position + up * (0.5 * height) - spot.point
        angle = -side * angle_about(spot.tangent, _arm(mover, spot, side, 0.0), arm)
        angle = toward(0.0, angle, _WIDEST_CATCH)
        if can_reach(
            mover, spot.point + _offset(mover, settings, spot, side, angle), settings.reach
        ):
            return spot, side, angle
    return Spot(0, 0.0, ZERO, ZERO, ZERO), 0.0, 0.0


@routine
def _spin_up(
    mover: Mover,
    settings: HorizontalPoleSettings,
    state: HorizontalPoleState,
    spot: Spot,
    lean: float,
) -> float:
    """The swing's angular acceleration."""
    length = _length(mover, settings)
    onward = _arm(mover, spot, state.side, state.angle + 0.5 * math.pi)
    pull = pull_on(mover, spot.point + _offset(mover, settings, spot, state.side, state.angle))
    # The cosine of the angle that the swing's present energy would reach.
    peak = math.cos(state.angle) - length * state.rate**2 / (2.0 * pull.length() + 1e-9)
    is_pumped = lean * state.rate >= 0.0 and peak > math.cos(math.radians(settings.max_angle))
    return (pull.dot(onward) + (lean * settings.pump if is_pumped else 0.0)) / length


@routine
def _swing(
    mover: Mover, settings: HorizontalPoleSettings, state: HorizontalPoleState, seconds: float
) -> None:
    body, spot, angle = mover.body, rounded(mover, held_spot(mover)), state.angle
    forward = _arm(mover, spot, state.side, 0.5 * math.pi)
    aside, lean = steady_stick(body, spot.tangent, forward)
    goal = aside * settings.speed if abs(aside) > 0.5 * abs(lean) else 0.0
    state.speed = toward(state.speed, goal, settings.acceleration * seconds)
    further = toward(0.0, state.speed * seconds, room_along(mover, spot, state.speed))
    if abs(held_spot(mover, further).tangent.dot(body.up)) > _STEEPEST:
        further = 0.0
    ahead = rounded(mover, held_spot(mover, further))

    # Half the push before the move and half after it: that keeps a free swing's energy.
    state.rate += 0.5 * seconds * _spin_up(mover, settings, state, spot, lean)
    state.angle += state.rate * seconds
    state.rate += 0.5 * seconds * _spin_up(mover, settings, state, ahead, lean)
    state.rate *= math.exp(-settings.damping * seconds)

    offset = _offset(mover, settings, ahead, state.side, state.angle)
    share = follow(mover, further, offset, forward, seconds)
    if share < 1.0:
        state.angle, state.rate, state.speed = angle + (state.angle - angle) * share, 0.0, 0.0
    onward = _arm(mover, ahead, state.side, state.angle + 0.5 * math.pi)
    swing = onward * (state.rate * _length(mover, settings))
    set_velocity(body, swing + ahead.tangent * (further * share / seconds))
