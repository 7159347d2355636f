"""Riding a rigid body."""

import functools
import math
from typing import Any, Literal, Self

import pydantic

from footwork.math import Vec3
from footwork.modes import (
    ZERO,
    Hull,
    Mode,
    ModeSettings,
    Mover,
    Record,
    RigidBody,
    Stance,
    angle_about,
    capped,
    change_mode,
    emit,
    gravity,
    ground_stick,
    leap,
    leave_floor,
    overridden,
    pull_on,
    routine,
    set_velocity,
    setting,
    slide_to,
    sweep,
    tick_seconds,
    toward,
    transition,
    value_at,
)
from footwork.modes.mode import Shape
from footwork.movement.curves import Curve

_FIRST_SCALE = 0.05
_LONG_AGO = 100.0  # In s.
_ROLLING = 2.0  # The speed at which any shape rolls by itself, in m/s.
_PRESSING = 3.0  # Times gravity.


class BallSettings(ModeSettings):
    """A rigid body to ride, on and off with `press("ball")`. It needs the extra `physics`."""

    stance: Stance = setting("standing", "As for every mode.")
    shape: Literal["sphere", "egg", "hull"] = setting("sphere", "`sphere`, `egg` or `hull`.")
    radius: float = setting(0.6, "Of the sphere, or across the egg, in m.", ge=0.05, le=100)
    points: tuple[Vec3, ...] = setting(
        (), "For `hull`: 4 to 1,000 points to wrap, in m, with Y up."
    )
    mount_time: float = setting(0.25, "How long the body takes to grow, in s.", gt=0, le=60)
    acceleration: float = setting(10.0, "The stick's force over the mass, in m/s².", ge=0, le=1e4)
    max_speed: float = setting(9.0, "The soft top speed, in m/s.", gt=0, le=300)
    force_by_angle: Curve = setting(
        [(0, 1), (90, 1.4), (180, 2.2)],
        "Multiplies it, by degrees between the stick and the velocity.",
    )
    force_by_speed: Curve = setting(
        [(0.6, 1), (1, 0)],
        "Multiplies it, by the speed toward the stick as a share of `max_speed`.",
    )
    air_control: float = setting(0.3, "The share of that force in the air.", ge=0, le=100)
    rolling_friction: float = setting(0.5, "Braking force over the mass, in m/s².", ge=0, le=1e4)
    grip: float = setting(2.0, "The coefficient of friction.", ge=0, le=100)
    bounce: float = setting(0.25, "The share of speed that comes back from a fall.", ge=0, le=1)
    ground_share: float = setting(
        0.2, "Hits within this share of its height from the bottom count as ground.", gt=0, le=0.5
    )
    ground_time: float = setting(
        0.2, "How long after such a hit it still has ground, in s.", ge=0, le=60
    )
    jump_speed: float = setting(5.5, "Upward speed that a jump adds, in m/s.", ge=0, le=100)

    @pydantic.field_validator("points", mode="plain")
    @classmethod
    def _as_vectors(cls, points: Any) -> tuple[Vec3, ...]:
        return Hull.checked_points(points)

    @pydantic.field_serializer("points")
    def _as_lists(self, points: tuple[Vec3, ...]) -> list[list[float]]:
        return [list(point) for point in points]

    @pydantic.model_validator(mode="after")
    def _has_its_points(self) -> Self:
        if bool(self.points) != (self.shape == "hull"):
            raise ValueError('points and shape = "hull" must be given together')
        return self

    @property
    def is_sphere(self) -> bool:
        return self.shape == "sphere"

    @property
    def height(self) -> float:
        return 2 * self.radius if self.is_sphere else hull_of(self).height

    @property
    def signature(self) -> float:
        """It changes with all that the body is made from."""
        return self.height + math.pi * self.grip + sum(abs(point) for point in self.points)


class BallState(Record):
    ball: RigidBody
    scale: float  # It grows to 1. At 0 there is no body.
    air_time: float  # Since it last touched the ground.
    switching: bool  # Between `ball` and `ball_fall`.

    # For the physics, which moves the body before the next tick's modes run.
    rigid: int  # Its row there, plus 1.
    signature: float
    growth: float  # Of `scale` in this tick. The physics raises its centre to match.
    acceleration: Vec3
    tipping: Vec3  # A torque, over its mass and over how far it is from round.
    bounce: float
    ground_share: float

    # From the physics, which also finds its floor.
    seat: float  # Over its centre.
    sinking: float  # Its speed downward, before that step.
    is_squeezed: bool


class _Riding(Mode):
    compiled = drifts = True
    settings: BallSettings
    state: BallState

    @transition(to="fall", on_press=True)
    def dismounted(self, mover: Mover) -> bool:
        return True

    def exit(self, mover: Mover) -> None:
        state = self.state
        if not state.switching:
            leave_floor(mover.body)  # It was the ball that stood on it.
            state.scale, state.air_time, state.rigid = 0.0, 0.0, 0
        state.switching = False

    def debug_vectors(self, mover: Mover) -> dict[str, Vec3]:
        return {"spin": self.state.ball.spin}

    def debug_shapes(self, mover: Mover) -> list[Shape]:
        ball, hull = (
            self.state.ball,
            hull_of(self.settings).scaled(max(self.state.scale, _FIRST_SCALE)),
        )
        rings = hull.outlines(ball.rotation)
        return [
            Shape("line", "ball", tuple(ball.center + point for point in ring)) for ring in rings
        ]


class Ball(_Riding):
    name = "ball"

    @transition(to="ball", sources=("walk", "fall", "roll"), on_press=True)
    def mounted(self, mover: Mover) -> bool:
        return not sweep(mover, mover.body.position, mover.body.up * self.settings.height).found

    def physics(self, mover: Mover, seconds: float) -> None:
        _ride(mover, self.settings, self.state, True, seconds)

    def on_jump(self, mover: Mover) -> None:
        body, ball = mover.body, self.state.ball
        if self.state.air_time <= self.settings.ground_time and self.settings.jump_speed > 0.0:
            rising = max(body.velocity.dot(body.up), 0.0)
            leap(mover, rising + self.settings.jump_speed)
            ball.velocity = body.velocity + body.base_velocity
            self.state.switching = change_mode(mover, "ball_fall", "jumped")


class BallFall(_Riding):
    name = "ball_fall"
    part_of = "ball"

    def physics(self, mover: Mover, seconds: float) -> None:
        _ride(mover, self.settings, self.state, False, seconds)


@functools.lru_cache(maxsize=64)
def hull_of(settings: BallSettings) -> Hull:
    if settings.shape == "hull":
        return Hull.around(settings.points)
    return Hull.sphere(settings.radius) if settings.shape == "sphere" else Hull.egg(settings.radius)


@routine
def _ride(
    mover: Mover, settings: BallSettings, state: BallState, has_ground: bool, seconds: float
) -> None:
    body, ball = mover.body, state.ball
    if state.scale == 0.0:
        _mount(mover, state, seconds)
    if body.thrown:
        ball.velocity = body.velocity + body.base_velocity
        state.air_time = 0.0 if body.floor.found else _LONG_AGO
    if body.override:
        own = overridden(body, ball.velocity - body.base_velocity)
        ball.velocity = own + body.base_velocity
    seat = ball.center + body.up * state.seat
    slide_to(mover, seat)
    state.air_time = 0.0 if body.floor.found else state.air_time + seconds
    body.added_velocity = ZERO
    set_velocity(body, ball.velocity - body.base_velocity)

    if (body.position - seat).length() > body.radius:
        change_mode(mover, "fall", "knocked off")
    elif state.scale == 1.0 and state.is_squeezed:
        change_mode(mover, "fall", "squeezed")
    elif body.floor.found and not has_ground:
        emit(mover, "land", max(state.sinking, 0.0), body.floor.face)
        state.switching = has_ground = change_mode(mover, "ball", "landed")
    elif has_ground and state.air_time > settings.ground_time:
        state.switching, has_ground = change_mode(mover, "ball_fall", "lost the ground"), False
    _set_next_forces(mover, settings, state, has_ground)


@routine
def _mount(mover: Mover, state: BallState, seconds: float) -> None:
    """The body begins as a point under the feet."""
    body, ball = mover.body, state.ball
    slide_to(mover, body.position + body.velocity * seconds)
    ball.center, ball.velocity, ball.spin = body.position, body.velocity + body.base_velocity, ZERO
    body.jumping, state.air_time = False, 0.0 if body.floor.found else _LONG_AGO
    state.seat, state.sinking, state.is_squeezed = 0.0, 0.0, False


@routine
def _set_next_forces(
    mover: Mover, settings: BallSettings, state: BallState, has_ground: bool
) -> None:
    body, ball, seconds = mover.body, state.ball, tick_seconds(mover)
    scale = min(max(state.scale + seconds / settings.mount_time, _FIRST_SCALE), 1.0)
    state.growth, state.scale, state.signature = scale - state.scale, scale, settings.signature
    velocity = ball.velocity - body.base_velocity
    weight, state.tipping = pull_on(mover, ball.center - body.up * (0.5 * body.height)), ZERO
    if has_ground and not settings.is_sphere:
        # The rider's weight tips it off a flat side, and presses it down after a hop.
        stick = ground_stick(body)
        stall = min(max(1.0 - velocity.dot(stick.unit()) / _ROLLING, 0.0), 1.0)
        state.tipping = body.up.cross(stick) * (stall * weight.length())
        weight *= 1.0 if body.floor.found else _PRESSING
    state.acceleration = weight + _push(mover, settings, velocity, has_ground, seconds)
    state.bounce, state.ground_share = 0.0 if has_ground else settings.bounce, settings.ground_share


@routine
def _push(
    mover: Mover, settings: BallSettings, velocity: Vec3, is_on_the_ground: bool, seconds: float
) -> Vec3:
    """The rider's force over the mass: strongest against the velocity, and none at top speed."""
    up, stick = mover.body.up, ground_stick(mover.body)
    angle = math.degrees(abs(angle_about(up, velocity.across(up), stick)))
    angle *= min(velocity.across(up).length(), 1.0)  # At rest the velocity has no direction.
    speed = velocity.dot(stick.unit()) / (settings.max_speed * max(stick.length(), 1e-9))
    push = stick * settings.acceleration * value_at(settings.force_by_angle, angle)
    push *= value_at(settings.force_by_speed, toward(0.0, speed, 1000.0))
    if not is_on_the_ground:
        return push * settings.air_control
    push -= capped(velocity / seconds, settings.rolling_friction)
    return capped(push, mover.body.grip * gravity(mover).length()) if mover.body.slippery else push
