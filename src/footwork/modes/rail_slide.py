"""Grinding along a rail."""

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
    emit,
    follow,
    gravity,
    ground_stick,
    held_spot,
    leap,
    nearest_track,
    pull_on,
    room_along,
    routine,
    set_velocity,
    setting,
    take_hold,
    toward,
    track_of,
    track_to_catch,
    transition,
    velocity_past,
    walks_onto,
)

_STEEPEST_CATCH = 0.9  # As a sine.


class RailSlideSettings(TrackSettings):
    """Sliding along a rail. Crouch drops off it."""

    entry_speed: float = setting(4.0, "The least speed that it starts with, in m/s.", ge=0, le=1000)
    max_speed: float = setting(30.0, "The most speed, in m/s.", gt=0)
    friction: float = setting(0.5, "Rate of losing speed, in m/s².", ge=0)
    push: float = setting(6.0, "Acceleration from the stick along the rail, in m/s².", ge=0, le=1e4)
    push_speed: float = setting(8.0, "The speed past which the stick adds none, in m/s.", ge=0)
    hop_reach: float = setting(
        3.0, "How far off a rail can be for a jump with the stick toward it, in m.", ge=0, le=100
    )
    hop_time: float = setting(0.5, "How long that hop takes, in s.", gt=0, le=60)
    hop_height: float = setting(0.5, "How high it arcs, in m.", ge=0, le=100)


class RailSlideState(Record):
    speed: float  # Negative toward the rail's start.
    hop: Vec3  # From the new rail to where the hop began.
    hop_left: float  # As a share of its time.


class RailSlide(Mode):
    name = "rail_slide"
    compiled = drifts = True
    settings: RailSlideSettings
    state: RailSlideState

    @classmethod
    def applies_to(cls, level: Level) -> bool:
        return "rail" in level.track_kinds

    @classmethod
    def attempts(cls, level: Level, up: Vec3) -> Iterator[Attempt]:
        for line in (track.spline for track in level.tracks if track.kind == "rail"):
            for end, way in ((line.frame(0), 1), (line.frame(line.length), -1)):
                yield Attempt(end.point - end.tangent * (1.5 * way), end.tangent * way)

    @transition(to="rail_slide", sources=("walk", "fall"))
    def reached_a_rail(self, mover: Mover) -> bool:
        body, spot = mover.body, track_to_catch(mover, "rail", self.settings, ZERO)
        if not spot.track or body.crouch_held or abs(spot.tangent.dot(body.up)) > _STEEPEST_CATCH:
            return False
        is_descending = velocity_past(mover, spot).dot(body.up.across(spot.tangent)) <= 0.0
        return (
            (walks_onto(mover, spot) if body.floor.found else is_descending)
            and room_along(mover, spot, _entry_speed(mover, self.settings, spot)) > SKIN
            and can_reach(mover, spot.point + _on_top(mover, spot), self.settings.reach)
        )

    def enter(self, mover: Mover) -> None:
        spot = track_to_catch(mover, "rail", self.settings, ZERO)
        if not spot.track:
            change_mode(mover, "fall", "no rail in reach")
            return
        emit(mover, "grab", velocity_past(mover, spot).length())
        self.state.speed, self.state.hop_left = _entry_speed(mover, self.settings, spot), 0.0
        take_hold(mover, spot, _on_top(mover, spot))

    def tick(self, mover: Mover) -> None:
        if crouch_pressed(mover.body):
            change_mode(mover, "fall", "dropped")

    def on_jump(self, mover: Mover) -> None:
        body, state, spot = mover.body, self.state, held_spot(mover)
        if state.hop_left > 0.0:
            return
        other = _rail_beside(mover, self.settings, spot)
        leap(mover, mover.settings.jump.speed + max(body.velocity.dot(body.up), 0.0))
        if not other.track:
            body.hold.track = 0  # However soon it comes down, it may land on the same rail.
            change_mode(mover, "fall", "jumped")
            return
        take_hold(mover, other, body.position - other.point)
        state.speed *= math.copysign(1.0, other.tangent.dot(spot.tangent))
        state.hop, state.hop_left = body.position - other.point - _on_top(mover, other), 1.0

    def physics(self, mover: Mover, seconds: float) -> None:
        slices = count_slices(seconds)
        for slices_left in range(slices - 1, -1, -1):
            unused = _grind(mover, self.settings, self.state, seconds / slices)
            if unused >= 0.0:
                change_mode(mover, "fall", "left the rail", unused + slices_left * seconds / slices)
                return

    def debug_vectors(self, mover: Mover) -> dict[str, Vec3]:
        tangent = held_spot(mover).tangent
        return {"tangent": tangent, "gravity along it": tangent * gravity(mover).dot(tangent)}


@routine
def _on_top(mover: Mover, spot: Spot) -> Vec3:
    return mover.body.up * (track_of(mover, spot.track).radius + SKIN)


@routine
def _entry_speed(mover: Mover, settings: RailSlideSettings, spot: Spot) -> float:
    speed = velocity_past(mover, spot).dot(spot.tangent)
    way = speed if abs(speed) > 0.5 else mover.body.facing.dot(spot.tangent) + 0.001
    return math.copysign(max(abs(speed), settings.entry_speed), way)


@routine
def _rail_beside(mover: Mover, settings: RailSlideSettings, spot: Spot) -> Spot:
    """The one that the stick points to, if any."""
    body, half = mover.body, 0.5 * settings.hop_reach
    aside = spot.tangent.cross(body.up).unit()
    lean = ground_stick(body).dot(aside)
    aside *= math.copysign(1.0, lean)
    other = nearest_track(mover, "rail", spot.point + aside * half, half, spot.track)
    is_beside = (other.point - spot.point).dot(aside) > body.radius
    if abs(lean) < 0.5 or not is_beside or abs(other.tangent.dot(spot.tangent)) < 0.7:
        return Spot(0, 0.0, ZERO, ZERO, ZERO)
    return other


@routine
def _grind(
    mover: Mover, settings: RailSlideSettings, state: RailSlideState, seconds: float
) -> float:
    """Returns the time left over if it has come off the rail, and else -1."""
    body, spot, speed = mover.body, held_spot(mover), state.speed
    feet = spot.point - body.up * (0.5 * body.height)  # So that it is the pull at the rail.
    lean = ground_stick(body).dot(spot.tangent)
    slope = pull_on(mover, feet).dot(spot.tangent)
    push = lean * settings.push if lean * speed < abs(lean) * settings.push_speed else 0.0
    expected = toward(speed + (slope + push) * seconds, 0.0, settings.friction * seconds)
    expected = toward(0.0, expected, settings.max_speed)
    further = 0.5 * (speed + expected) * seconds
    room = room_along(mover, spot, further)
    share = room / abs(further) if abs(further) > room else 1.0
    further *= share

    # Speed comes from the work done, so that no bend or corner gains or loses energy.
    ahead = held_spot(mover, further)
    way = ahead.point - spot.point
    work = pull_on(mover, feet + way * 0.5).dot(way)
    work += ((expected - speed) / seconds - slope) * further
    heading = speed + (expected - speed) * share
    state.speed = math.copysign(math.sqrt(max(speed * speed + 2.0 * work, 0.0)), heading)

    left = state.hop_left = max(state.hop_left - seconds * share / settings.hop_time, 0.0)
    arc = state.hop * left + body.up * (4.0 * settings.hop_height * left * (1.0 - left))
    forward = heading if abs(heading) > 0.1 else body.facing.dot(ahead.tangent) + 0.001
    offset, time = _on_top(mover, spot) + arc, max(seconds * share, 1e-9)
    if follow(mover, further, offset, ahead.tangent * forward, time) < 1.0:
        state.speed = 0.0
        return 0.0 if left > 0.0 else -1.0
    set_velocity(body, ahead.tangent * state.speed)
    return seconds * (1.0 - share) if share < 1.0 else -1.0
