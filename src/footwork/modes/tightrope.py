"""Walking a rope, and hanging from it."""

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
    can_reach,
    change_mode,
    count_slices,
    crouch_pressed,
    decay,
    emit,
    follow,
    ground_stick,
    held_spot,
    leap,
    nearest_track,
    room_along,
    rounded,
    routine,
    setting,
    steady_stick,
    step_off,
    take_hold,
    toward,
    track_of,
    track_to_catch,
    transition,
    velocity_past,
    walks_onto,
)

_STEEPEST = 0.7  # The sine of the steepest stretch that it can get on at.
_SAG_RATE, _SAG_DAMPING = 16.0, 5.0  # Of the rope's spring, in 1/s.
_DEEPEST_SAG = 0.35  # In m.
_BOUNCE_HALFLIFE = 0.3


class TightropeSettings(TrackSettings):
    """On a rope. Crouch drops to a hang and then lets go; from the hang, jump climbs back up."""

    speed: float = setting(2.0, "Speed of walking, in m/s.", ge=0, le=100)
    hanging_speed: float = setting(1.2, "Speed hand over hand, in m/s.", ge=0, le=100)
    acceleration: float = setting(8.0, "Rate of change of speed, in m/s².", gt=0)
    bounce: float = setting(
        0.6, "The share of its landing speed that a prompt jump adds.", ge=0, le=10
    )
    max_jump_speed: float = setting(9.0, "The fastest jump that bouncing makes, in m/s.", ge=0)
    hand_height: float = setting(
        1.1, "From the feet to the rope in a hang, as a share of the height.", ge=0.6, le=10
    )
    drop_time: float = setting(0.55, "How long dropping or climbing back takes, in s.", gt=0, le=60)


class TightropeState(Record):
    way: float  # 1 if it faces the rope's end, and -1 if its start.
    speed: float
    hanging: bool
    lowered: float  # From 0 on top of the rope to 1 under it.
    sag: float  # In m.
    sag_rate: float
    landing_speed: float  # What is left of it for a bounce.


class Tightrope(Mode):
    name = "tightrope"
    compiled = drifts = True
    settings: TightropeSettings
    state: TightropeState

    @classmethod
    def applies_to(cls, level: Level) -> bool:
        return "tightrope" in level.track_kinds

    @classmethod
    def attempts(cls, level: Level, up: Vec3) -> Iterator[Attempt]:
        for line in (track.spline for track in level.tracks if track.kind == "tightrope"):
            for end, way in ((line.frame(0), 1), (line.frame(line.length), -1)):
                yield Attempt(end.point - end.tangent * way, end.tangent * way)

    @transition(to="tightrope", sources=("walk", "fall"))
    def reached_a_rope(self, mover: Mover) -> bool:
        body, up = mover.body, mover.body.up
        spot, _ = _rope_in_reach(mover, self.settings)
        if not spot.track or body.crouch_held:
            return False
        if body.floor.found:
            return walks_onto(mover, spot)
        stick = ground_stick(body)
        is_leaving = room_along(mover, spot, stick.dot(spot.tangent)) < SKIN < stick.length()
        return velocity_past(mover, spot).dot(up) <= 0.0 and not is_leaving

    def enter(self, mover: Mover) -> None:
        state = self.state
        spot, state.hanging = _rope_in_reach(mover, self.settings)
        if not spot.track:
            change_mode(mover, "fall", "no rope in reach")
            return
        velocity = velocity_past(mover, spot)
        emit(mover, "grab", velocity.length())
        state.way = math.copysign(1.0, mover.body.facing.dot(spot.tangent) + 0.001)
        state.speed = toward(0.0, velocity.dot(spot.tangent), self.settings.speed)
        state.landing_speed = max(-velocity.dot(mover.body.up), 0.0)
        state.lowered, state.sag = 1.0 if state.hanging else 0.0, 0.0
        state.sag_rate = min(0.6 * state.landing_speed, _DEEPEST_SAG * _SAG_RATE)
        take_hold(mover, spot, _offset(mover, self.settings, spot, state.lowered))

    def tick(self, mover: Mover) -> None:
        if crouch_pressed(mover.body):
            if self.state.hanging:
                change_mode(mover, "fall", "dropped")
            else:
                emit(mover, "hang")
                self.state.hanging = True

    def on_jump(self, mover: Mover) -> None:
        state, speed = self.state, mover.settings.jump.speed
        if state.hanging:
            emit(mover, "climb")
            state.hanging, mover.body.jump_wanted = False, False
        elif state.lowered == 0.0:
            extra = min(
                self.settings.bounce * state.landing_speed, self.settings.max_jump_speed - speed
            )
            if extra > 0.1 * speed:
                emit(mover, "bounce", extra, mover.body.up)
            leap(mover, speed + max(extra, 0.0))
            mover.body.hold.track = 0  # However soon it comes down, it may land on the same rope.
            change_mode(mover, "fall", "jumped")

    def physics(self, mover: Mover, seconds: float) -> None:
        slices = count_slices(seconds)
        for _ in range(slices):
            if _balance(mover, self.settings, self.state, seconds / slices):
                step_off(mover)
                return

    def debug_vectors(self, mover: Mover) -> dict[str, Vec3]:
        return {"sag": mover.body.up * -self.state.sag}


@routine
def _offset(mover: Mover, settings: TightropeSettings, spot: Spot, lowered: float) -> Vec3:
    """On the way down it swings out to one side, so that it passes the rope."""
    body, thickness = mover.body, track_of(mover, spot.track).radius + SKIN
    depth = thickness + settings.hand_height * mover.settings.capsule.height
    drop = depth * (0.5 - 0.5 * math.cos(math.pi * lowered))
    aside = (body.radius + thickness) * min(2.5 * math.sin(math.pi * lowered), 1.0)
    return body.up * (thickness - drop) + rounded(mover, spot).tangent.cross(body.up) * aside


@routine
def _rope_in_reach(mover: Mover, settings: TightropeSettings) -> tuple[Spot, bool]:
    """The spot, and whether it is the hands that reach it."""
    body = mover.body
    for by_hand in range(1 if body.floor.found else 2):
        grip = body.up * (by_hand * settings.hand_height * mover.settings.capsule.height)
        spot = track_to_catch(mover, "tightrope", settings, grip)
        if body.floor.found:  # One who has just stepped off may turn and step back on.
            spot = nearest_track(mover, "tightrope", body.position, settings.reach)
        if spot.track and abs(spot.tangent.dot(body.up)) < _STEEPEST:
            feet = spot.point + _offset(mover, settings, spot, float(by_hand))
            if can_reach(mover, feet, settings.reach):
                return spot, by_hand == 1
    return Spot(0, 0.0, ZERO, ZERO, ZERO), False


@routine
def _balance(
    mover: Mover, settings: TightropeSettings, state: TightropeState, seconds: float
) -> bool:
    """Returns whether it has walked off an end."""
    body, spot = mover.body, held_spot(mover)
    tangent = rounded(mover, spot).tangent.across(body.up).unit()
    along, _ = steady_stick(body, tangent, ZERO)
    if along * state.way < -0.3:
        emit(mover, "turn")
        state.way = -state.way
    goal = along * (settings.hanging_speed if state.lowered > 0.0 else settings.speed)
    is_turning = body.facing.dot(tangent) * state.way < 0.7 or along * state.way < 0.0
    state.speed = toward(state.speed, 0.0 if is_turning else goal, settings.acceleration * seconds)

    state.landing_speed *= decay(_BOUNCE_HALFLIFE, seconds)
    state.sag_rate -= (_SAG_RATE**2 * state.sag + 2.0 * _SAG_DAMPING * state.sag_rate) * seconds
    state.sag += state.sag_rate * seconds
    lowered = toward(state.lowered, 1.0 if state.hanging else 0.0, seconds / settings.drop_time)
    further = state.speed * seconds
    offset = _offset(mover, settings, held_spot(mover, further), lowered) - body.up * state.sag
    share = follow(mover, further, offset, tangent * state.way, seconds)
    if share < 1.0:
        if lowered != state.lowered:  # With no room to pass the rope, it goes back.
            state.hanging = not state.hanging
        state.speed, state.sag, state.sag_rate = 0.0, 0.0, 0.0
    state.lowered += (lowered - state.lowered) * share
    return (
        state.lowered == 0.0 and along * further > 0.0 and room_along(mover, spot, further) == 0.0
    )
