"""Sliding down a surface that is marked for it."""

import math
from typing import Any

from footwork.level.level import Level
from footwork.math import Vec3
from footwork.modes import (
    SKIN,
    ZERO,
    Facing,
    Mode,
    ModeSettings,
    Mover,
    Record,
    angle_about,
    capped,
    change_mode,
    count_slices,
    emit,
    gravity,
    ground_stick,
    is_lifted,
    is_walkable,
    leap,
    leave_floor,
    move_with,
    nearest_track,
    pull_on,
    raycast,
    rounded,
    routine,
    setting,
    slide,
    stand_on,
    surface_of,
    sweep,
    top_speed,
    toward,
    transition,
    turned,
)

_SMOOTHING = 0.8  # The distance over which a guided slide averages the slope, in m.
_STEEPEST = 0.1  # The least upward part of a normal that can be slid on.
_SMALL_GAP = 0.03  # Ground this near at the end of a slide is stepped onto, in m.
_LEAST_LIFT = 0.08  # In m.
_RECOVERY = 10.0  # The acceleration that brings a guided slide up to `min_speed`, in m/s².


class SlopeSlideSettings(ModeSettings):
    """Sliding on a marked surface. It is guided if there is a guide near, or a `downhill` arrow."""

    facing: Facing = setting("velocity", "As for every mode.")
    max_speed: float = setting(14.0, "The most speed, in m/s.", gt=0)
    min_speed: float = setting(
        3.0,
        "The least that it can brake to; if guided, its least speed even uphill; in m/s.",
        ge=0,
        le=1000,
    )
    friction: float = setting(0.6, "Rate of losing speed, in m/s².", ge=0)
    push: float = setting(3.0, "Acceleration from the stick downhill, in m/s².", ge=0, le=1e4)
    braking: float = setting(4.0, "Deceleration from the stick uphill, in m/s².", ge=0, le=1e4)
    steering: float = setting(10.0, "Acceleration from the stick sideways, in m/s².", ge=0, le=1e4)
    steer_speed: float = setting(
        3.0, "Guided: sideways speed at full stick, in m/s.", ge=0, le=1000
    )
    min_slope: float = setting(
        5.0,
        "Unguided: on less slope it does not start, and ends once slow, in degrees.",
        ge=0,
        le=89,
    )
    snap_height: float = setting(
        0.25, "How far it can skip clear and not fall, in m.", ge=0.02, le=10
    )


class SlopeSlideState(Record):
    normal: Vec3  # Of the plane that it moves in.
    guide: Vec3  # The level direction that it is guided in; or zero.
    sinking: float  # Speed gained toward the surface while skipping over it.


class SlopeSlide(Mode):
    name = "slope_slide"
    compiled = drifts = True
    settings: SlopeSlideSettings
    state: SlopeSlideState

    @classmethod
    def applies_to(cls, level: Level) -> bool:
        return level.has_slides

    @transition(to="slope_slide", sources=("walk", "fall", "roll"))
    def reached_a_slide(self, mover: Mover) -> bool:
        body = mover.body
        normal, triangle = body.floor.face, body.floor.triangle
        if not body.floor.found:
            if body.previous_wall.dot(body.up) < _STEEPEST:
                return False
            hit = sweep(mover, body.position, body.up * -self.settings.snap_height)
            normal, triangle = hit.face, hit.triangle
        return (
            surface_of(mover, triangle).slide
            and normal.dot(body.up) > _STEEPEST
            and (_is_steep(mover, self.settings, normal) or _guide(mover, triangle).length() > 0.0)
        )

    def enter(self, mover: Mover) -> None:
        body, state = mover.body, self.state
        hit = sweep(mover, body.position, body.up * -self.settings.snap_height)
        if hit.normal.dot(body.up) < _STEEPEST or not surface_of(mover, hit.triangle).slide:
            change_mode(mover, "walk", "no slide underfoot")
            return
        leave_floor(body)
        move_with(body, ZERO)
        stand_on(mover, hit)
        velocity = body.velocity - body.base_velocity
        state.normal = _plane_of(mover, hit)
        state.guide, state.sinking = _guide(mover, hit.triangle), 0.0
        # What it falls with is turned down the slope. What it walks with is kept.
        fall = (body.up * velocity.dot(body.up)).across(state.normal)
        if state.guide.length() > 0.0:
            fall = state.guide * fall.dot(state.guide)
        is_walking = abs(velocity.dot(body.up)) < 1e-6 or state.guide.length() > 0.0
        body.velocity = (
            _along(mover, state.normal, velocity + fall)
            if is_walking
            else velocity.across(state.normal)
        )
        body.jumping = False
        emit(mover, "slide", body.velocity.length(), hit.face)

    def tick(self, mover: Mover) -> None:
        body = mover.body
        is_thrown_clear = body.thrown and body.velocity.dot(self.state.normal) > 0.0
        if is_lifted(mover) or (is_thrown_clear and not body.floor.found):
            change_mode(mover, "fall", "lost the floor")

    def on_jump(self, mover: Mover) -> None:
        body = mover.body
        if mover.settings.jump.speed > 0.0:
            leap(mover, mover.settings.jump.speed + max(body.velocity.dot(body.up), 0.0))
            change_mode(mover, "fall", "jumped")

    def physics(self, mover: Mover, seconds: float) -> None:
        body, state, settings, slices = mover.body, self.state, self.settings, count_slices(seconds)
        for slices_left in range(slices - 1, -1, -1):
            time, before = seconds / slices, body.velocity
            if state.guide.length() > 0.0:
                _steer_by_the_guide(mover, settings, state, time)
            else:
                _steer_freely(mover, settings, state, time)
            if not _skim(mover, settings, state, (before + body.velocity) * 0.5, time):
                if body.floor.found:
                    change_mode(mover, "walk", "slid to the end", slices_left * time)
                else:
                    change_mode(mover, "fall", "slid off", slices_left * time)
                return

    def debug_vectors(self, mover: Mover) -> dict[str, Vec3]:
        state = self.state
        downhill = (
            state.guide if state.guide.length() else gravity(mover).across(state.normal).unit()
        )
        return {"downhill": downhill, "slide normal": state.normal}


@routine
def _is_steep(mover: Mover, settings: SlopeSlideSettings, normal: Vec3) -> bool:
    return normal.dot(mover.body.up) <= math.cos(math.radians(settings.min_slope))


@routine
def _plane_of(mover: Mover, hit: Any) -> Vec3:
    """On an edge the contact can be almost a wall, and riding up that would be a launch."""
    normal: Vec3 = hit.normal
    if normal.dot(hit.face) > 1.0 - 1e-9:
        return normal
    # Which of the edge's two faces was hit is a matter of rounding, so both are looked at.
    up, aside = mover.body.up, normal.across(mover.body.up).unit() * SKIN
    for side in (aside, -aside):
        face = raycast(mover, hit.point + side + up * _SMALL_GAP, up * (-2.0 * _SMALL_GAP)).normal
        normal = face if face.dot(up) > normal.dot(up) else normal
    return normal


@routine
def _guide(mover: Mover, triangle: int) -> Vec3:
    spot = nearest_track(mover, "slide_guide", mover.body.position, 0.0)
    way = rounded(mover, spot).tangent if spot.track else surface_of(mover, triangle).downhill
    way = way.across(mover.body.up)
    return way.unit() if way.length() > 1e-3 else ZERO


@routine
def _along(mover: Mover, normal: Vec3, vector: Vec3) -> Vec3:
    """A vector's level part, tilted up or down into a plane."""
    up = mover.body.up
    return vector.across(up) - up * (vector.across(up).dot(normal) / normal.dot(up))


@routine
def _stick_along(mover: Mover, settings: SlopeSlideSettings, way: Vec3) -> float:
    lean, can_brake = (
        ground_stick(mover.body).dot(way),
        mover.body.velocity.length() > settings.min_speed,
    )
    return lean * (settings.push if lean > 0.0 else settings.braking if can_brake else 0.0)


@routine
def _steer_by_the_guide(
    mover: Mover, settings: SlopeSlideSettings, state: SlopeSlideState, seconds: float
) -> None:
    """Only gravity along the guide counts, and only the stick moves it sideways."""
    body, aside = mover.body, state.guide.cross(mover.body.up)
    ahead = _along(mover, state.normal, state.guide)
    speed = body.velocity.dot(state.guide) * ahead.length()
    pull = pull_on(mover, body.position).dot(ahead.unit()) + _stick_along(
        mover, settings, state.guide
    )
    least = toward(speed, settings.min_speed, _RECOVERY * seconds)
    gained = toward(speed + pull * seconds, 0.0, settings.friction * seconds)
    speed = min(max(gained, min(least, settings.min_speed)), settings.max_speed)
    goal = ground_stick(body).dot(aside) * settings.steer_speed
    drift = toward(body.velocity.dot(aside), goal, max(settings.steering, _RECOVERY) * seconds)
    body.velocity = ahead.unit() * speed + _along(mover, state.normal, aside) * drift


@routine
def _steer_freely(
    mover: Mover, settings: SlopeSlideSettings, state: SlopeSlideState, seconds: float
) -> None:
    body, normal = mover.body, state.normal
    pull = pull_on(mover, body.position).across(normal)
    is_descending = body.velocity.length() > 1.0 and body.velocity.dot(pull) >= 0.0
    heading = (body.velocity if is_descending else pull).across(body.up).unit()
    sideways = ground_stick(body).across(heading) * settings.steering
    pull += (heading * _stick_along(mover, settings, heading) + sideways).across(normal)
    velocity = body.velocity.across(normal) + pull * seconds
    body.velocity = capped(
        velocity - capped(velocity, settings.friction * seconds), settings.max_speed
    )


@routine
def _skim(
    mover: Mover, settings: SlopeSlideSettings, state: SlopeSlideState, mean: Vec3, seconds: float
) -> bool:
    """Up, level and down again, so that no bump can turn it. Returns whether it still slides."""
    body, up, start, velocity = mover.body, mover.body.up, mover.body.position, mover.body.velocity
    level, rise = mean.across(up), (mean.dot(up) - state.sinking) * seconds
    lift = min(
        _LEAST_LIFT + 0.7 * level.length() * seconds, mover.settings.walk.step_height + _LEAST_LIFT
    )
    raised = up * (max(rise, 0.0) + lift)
    body.position += raised * sweep(mover, start, raised).fraction
    base, body.base_velocity, body.velocity = body.base_velocity, ZERO, level
    slide(mover, seconds, ZERO, False)
    if body.wall.length() > 0.0 or body.override:
        velocity = _along(mover, state.normal, body.velocity)

    to_its_path = max((body.position - start).dot(up) - rise, 0.0)
    depth = to_its_path + settings.snap_height
    hit = sweep(mover, body.position, up * -depth)
    is_skipping = depth * hit.fraction > to_its_path + 1e-9
    body.position -= up * min(depth * hit.fraction, to_its_path)
    # The steering has already applied the part of gravity that lies along the slope.
    sunk = state.normal * (state.sinking * state.normal.dot(up))
    state.sinking = state.sinking + gravity(mover).length() * seconds if is_skipping else 0.0

    # Under the axis the slope is met evenly; the capsule meets only the faces of bumps.
    under = raycast(mover, body.position + up * body.radius, up * -(3.0 * body.radius + depth))
    clearance = (body.position + up * body.radius - under.point).dot(under.normal) - body.radius
    is_under = under.normal.dot(up) > _STEEPEST and clearance < settings.snap_height
    marked = under if is_under and surface_of(mover, under.triangle).slide else hit
    if hit.normal.dot(up) < _STEEPEST or not surface_of(mover, marked.triangle).slide:
        body.velocity, body.base_velocity = velocity - sunk, base
        gap = max(depth * hit.fraction - to_its_path, 0.0)
        if is_walkable(mover, hit.normal) and gap < _SMALL_GAP:
            body.position -= up * gap
            stand_on(mover, hit)
            body.velocity += base - body.base_velocity
        return False

    stand_on(mover, hit)
    normal = under.normal if is_under else state.normal
    if not (is_under or is_skipping):
        normal = _plane_of(mover, hit)
    guide = _guide(mover, marked.triangle)
    if guide.length() > 0.0:
        normal += (state.normal - normal) * math.exp(-(body.position - start).length() / _SMOOTHING)
        turn = angle_about(up, state.guide, guide) if state.guide.length() > 0.0 else 0.0
        heading = _along(mover, normal, turned(velocity, up, turn))
    else:
        heading = velocity.across(normal)
    state.normal, state.guide, body.velocity = (
        normal.unit(),
        guide,
        heading.unit() * velocity.length(),
    )
    is_driven = guide.length() > 0.0 or _is_steep(mover, settings, state.normal)
    return is_driven or is_skipping or velocity.length() > 0.2 * top_speed(mover)
