"""Hanging from a ledge."""

import math

from footwork.level.level import Level
from footwork.math import Vec3
from footwork.modes import (
    ZERO,
    Mode,
    Mover,
    Record,
    Spot,
    TrackSettings,
    can_reach,
    change_mode,
    climb_point,
    continue_climb,
    crouch_pressed,
    emit,
    find_top,
    follow,
    ground_stick,
    held_spot,
    leap,
    nearest_track,
    raycast,
    routine,
    setting,
    spot_at,
    start_climb,
    steady_stick,
    step_off,
    take_hold,
    toward,
    track_of,
    track_to_catch,
    transition,
    velocity_past,
)
from footwork.modes.ledge_path import (
    END_MARGIN,
    EPSILON,
    Ledge,
    PathPoint,
    distance_after,
    outward_of,
    path_at,
)
from footwork.modes.mode import Shape

_STEEPEST = 0.7  # The sine of the steepest stretch that hands can hold.
_TOO_STEEP = 0.85  # And at this one they slip, if gravity or a platform has turned.
_WIDEST_GAP = 0.3  # Between two ledges that it can cross, in m.
_MOST_SHORTENINGS = 5
_KNEES = 0.3  # As a share of the height.


class LedgeHangSettings(TrackSettings):
    """Hanging from a ledge."""

    hand_height: float = setting(
        1.05, "From the feet to the ledge, as a share of the height.", ge=0.3, le=2
    )
    wall_gap: float = setting(0.05, "From the capsule to the ledge, in m.", ge=0.01, le=10)
    speed: float = setting(1.5, "Speed of shimmying, in m/s.", ge=0, le=100)
    acceleration: float = setting(12.0, "Rate of change of that speed, in m/s².", gt=0)
    brace_depth: float = setting(
        0.25, "How far behind the ledge a wall can be and still brace the feet, in m.", ge=0, le=10
    )
    climb_time: float = setting(0.7, "How long climbing up takes, in s.", gt=0, le=60)
    climb_delay: float = setting(
        0.35, "How long the stick must push at the wall to climb up without a jump, in s.", ge=0
    )
    jump_back_speed: float = setting(3.5, "Speed away from the wall, in m/s.", ge=0, le=1000)


class LedgeHangState(Record):
    braced: bool  # Whether the feet are against a wall; else it dangles.
    in_corner: bool
    side: float  # 1 if it hangs to the right of the ledge's direction, and else -1.
    speed: float
    pushing: float  # Seconds for which the stick has pushed at the wall.


class LedgeHang(Mode):
    name = "ledge_hang"
    compiled = drifts = True
    settings: LedgeHangSettings
    state: LedgeHangState

    @classmethod
    def applies_to(cls, level: Level) -> bool:
        return "ledge" in level.track_kinds

    @transition(to="ledge_hang", sources="fall")
    def caught_a_ledge(self, mover: Mover) -> bool:
        body = mover.body
        spot, ledge = _ledge_in_reach(mover, self.settings)
        if not spot.track or body.crouch_held or velocity_past(mover, spot).dot(body.up) > 0.0:
            return False
        inward, stick = -outward_of(mover, ledge, spot.tangent), ground_stick(body)
        return (stick if stick.length() > 0.2 else body.facing).dot(inward) > -0.15

    def enter(self, mover: Mover) -> None:
        state = self.state
        spot, ledge = _ledge_in_reach(mover, self.settings)
        if not spot.track:
            change_mode(mover, "fall", "no ledge in reach")
            return
        emit(mover, "grab", velocity_past(mover, spot).length())
        place = path_at(mover, ledge, spot.distance)
        take_hold(mover, spot, _feet(mover, self.settings, place) - spot.point)
        state.side, state.speed, state.pushing = ledge.side, 0.0, 0.0
        state.braced = _is_braced(mover, self.settings, ledge, place)
        state.in_corner = place.in_corner

    def tick(self, mover: Mover) -> None:
        if mover.body.hold.climb.active:
            return
        if crouch_pressed(mover.body):
            change_mode(mover, "fall", "dropped")
        elif self.state.pushing > self.settings.climb_delay:
            _try_to_climb(mover, self.settings, self.state)

    def on_jump(self, mover: Mover) -> None:
        body = mover.body
        if mover.body.hold.climb.active:
            return
        away = (body.position - held_spot(mover).point).across(body.up).unit()
        if ground_stick(body).dot(away) > 0.5:
            body.velocity = ground_stick(body).unit() * self.settings.jump_back_speed
        elif _try_to_climb(mover, self.settings, self.state):
            body.jump_wanted = False
            return
        leap(mover, mover.settings.jump.speed)
        change_mode(mover, "fall", "jumped")

    def physics(self, mover: Mover, seconds: float) -> None:
        if not mover.body.hold.climb.active:
            _shimmy(mover, self.settings, self.state, seconds)
        elif continue_climb(mover, seconds):
            step_off(mover)

    def debug_shapes(self, mover: Mover) -> list[Shape]:
        if mover.body.hold.climb.active:
            path = tuple(climb_point(mover, step / 16) for step in range(17))
            return [Shape("line", "climb", path)]
        ledge, here = _held(mover, self.settings, self.state), mover.body.hold.distance
        path = tuple(path_at(mover, ledge, here + step / 20).point for step in range(-20, 21))
        knees, trace = _brace_trace(mover, self.settings, ledge, path_at(mover, ledge, here))
        label = "braced" if self.state.braced else "dangling"
        return [Shape("line", "look-ahead", path), Shape("arrow", label, (knees, knees + trace))]


@routine
def _held(mover: Mover, settings: LedgeHangSettings, state: LedgeHangState) -> Ledge:
    track = mover.body.hold.track
    return Ledge(track, state.side, _standoff(mover, settings) + track_of(mover, track).radius)


@routine
def _standoff(mover: Mover, settings: LedgeHangSettings) -> float:
    return mover.body.radius + settings.wall_gap


@routine
def _hands(mover: Mover, settings: LedgeHangSettings) -> Vec3:
    return mover.body.up * (settings.hand_height * mover.settings.capsule.height)


@routine
def _feet(mover: Mover, settings: LedgeHangSettings, place: PathPoint) -> Vec3:
    return place.point - _hands(mover, settings)


@routine
def _ledge_in_reach(mover: Mover, settings: LedgeHangSettings) -> tuple[Spot, Ledge]:
    body, standoff = mover.body, _standoff(mover, settings)
    spot = track_to_catch(mover, "ledge", settings, _hands(mover, settings), standoff)
    side = math.copysign(1.0, (body.position - spot.point).dot(spot.tangent.cross(body.up)))
    ledge = Ledge(spot.track, side, standoff + track_of(mover, spot.track).radius)
    if spot.track and abs(spot.tangent.dot(body.up)) < _STEEPEST:
        spot = spot_at(mover, spot.track, distance_after(mover, ledge, spot.distance, 0.0))
        feet = _feet(mover, settings, path_at(mover, ledge, spot.distance))
        if can_reach(mover, feet, settings.reach):
            return spot, ledge
    return Spot(0, 0.0, ZERO, ZERO, ZERO), ledge


@routine
def _shimmy(
    mover: Mover, settings: LedgeHangSettings, state: LedgeHangState, seconds: float
) -> None:
    body, ledge, here = mover.body, _held(mover, settings, state), mover.body.hold.distance
    before = path_at(mover, ledge, here)
    along = before.along
    if abs(along.dot(body.up)) > _TOO_STEEP:
        change_mode(mover, "fall", "lost its grip", seconds)
        return
    aside, inward = steady_stick(
        body, along.across(body.up).unit(), -outward_of(mover, ledge, along)
    )
    state.pushing = state.pushing + seconds if inward > max(2.0 * abs(aside), 0.5) else 0.0
    goal = aside * settings.speed if abs(aside) > 0.35 * abs(inward) + 0.1 else 0.0
    if goal != 0.0 or not state.in_corner:  # With no stick, it still finishes a corner.
        state.speed = toward(state.speed, goal, settings.acceleration * seconds)

    travel, place, excess = state.speed * seconds, before, 0.0
    further = distance_after(mover, ledge, here, travel) - here
    if further == 0.0 and travel != 0.0 and _cross_to_the_next(mover, settings, state, along):
        return
    for _ in range(_MOST_SHORTENINGS):  # Round a cramped corner, the body outruns the hands.
        place = path_at(mover, ledge, here + further)
        excess = (place.point - before.point).length() / (1.4 * abs(travel) + EPSILON)
        if excess <= 1.0:
            break
        further *= 0.9 / excess
    if excess > 1.0 or abs(place.along.dot(body.up)) > _STEEPEST:
        further, place = 0.0, before
    offset = _feet(mover, settings, place) - held_spot(mover, further).point
    facing = -outward_of(mover, ledge, place.along)
    if follow(mover, further, offset, facing, seconds) * further == 0:
        state.speed = 0.0

    if place.in_corner and not state.in_corner:
        emit(mover, "corner", abs(state.speed))
    state.in_corner, was_braced = place.in_corner, state.braced
    if not place.in_corner:
        state.braced = _is_braced(mover, settings, ledge, place)
    if state.braced and not was_braced:
        emit(mover, "brace")
    elif was_braced and not state.braced:
        emit(mover, "dangle")


@routine
def _cross_to_the_next(
    mover: Mover, settings: LedgeHangSettings, state: LedgeHangState, along: Vec3
) -> bool:
    """At a ledge's end, take hold of one that goes on from there."""
    here, onward = held_spot(mover), along * math.copysign(2.0 * END_MARGIN, state.speed)
    spot = nearest_track(mover, "ledge", here.point + onward, _WIDEST_GAP, here.track)
    way = math.copysign(1.0, spot.tangent.dot(along))
    ledge = Ledge(spot.track, state.side * way, _held(mover, settings, state).standoff)
    if abs(spot.tangent.dot(along)) < 0.7:
        return False
    spot = spot_at(mover, spot.track, distance_after(mover, ledge, spot.distance, 0.0))
    feet = _feet(mover, settings, path_at(mover, ledge, spot.distance))
    if (spot.point - here.point).dot(onward) <= 0.0 or not can_reach(mover, feet, 1.0):
        return False
    take_hold(mover, spot, feet - spot.point)
    state.side, state.speed = ledge.side, 0.0
    return True


@routine
def _brace_trace(
    mover: Mover, settings: LedgeHangSettings, ledge: Ledge, place: PathPoint
) -> tuple[Vec3, Vec3]:
    knees = _feet(mover, settings, place) + mover.body.up * (_KNEES * mover.body.height)
    return knees, outward_of(mover, ledge, place.along) * -(ledge.standoff + settings.brace_depth)


@routine
def _is_braced(mover: Mover, settings: LedgeHangSettings, ledge: Ledge, place: PathPoint) -> bool:
    marked = track_of(mover, ledge.track).bracing
    knees, trace = _brace_trace(mover, settings, ledge, place)
    return marked > 0 if marked else raycast(mover, knees, trace).found


@routine
def _try_to_climb(mover: Mover, settings: LedgeHangSettings, state: LedgeHangState) -> bool:
    body = mover.body
    to_the_ledge = held_spot(mover).point - body.position
    top = find_top(mover, to_the_ledge.across(body.up), to_the_ledge.dot(body.up) + body.radius)
    if top.floor.found:
        emit(mover, "climb")
        start_climb(mover, top.position, top.floor.triangle, settings.climb_time)
    return top.floor.found
