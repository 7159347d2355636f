"""Turns a stick into a world direction, as seen through a camera."""

import math
from collections.abc import Sequence

from footwork import checks
from footwork.errors import InputError
from footwork.math import Vec3, VectorLike

_PARALLEL = 1e-6


def camera_relative(
    stick: Sequence[float],
    camera_forward: VectorLike,
    camera_up: VectorLike,
    up: VectorLike = (0.0, 1.0, 0.0),
) -> Vec3:
    """The direction for `move` that a stick (right, forward) means to a player.

    `up` is the character's. Right is always toward the screen's right and forward away from
    the camera, even when it looks straight down or the character is on the ceiling. On a wall
    that the camera faces, forward is up the screen.
    """
    x, y = map(float, checks.floats(stick, "stick", 2))
    up, view = checks.direction(up, "up"), checks.direction(camera_forward, "camera_forward")
    screen_right = view.cross(checks.direction(camera_up, "camera_up"))
    if screen_right.length() < _PARALLEL:
        raise InputError("camera_up must not be along camera_forward")
    screen_right = screen_right.unit()
    screen_up = screen_right.cross(view)

    # The line where the ground meets the screen's upright middle plane is straight ahead.
    forward = up.cross(screen_right)
    if forward.length() < _PARALLEL:
        return view * y + screen_up * x * -math.copysign(1.0, up.dot(screen_right))
    # Upside down and seen from below, that line runs toward the viewer, and right is mirrored.
    away = forward.dot(view) + 1e-3 * forward.dot(screen_up)
    forward = forward.unit() * math.copysign(1.0, away)
    return screen_right.across(up).unit() * x + forward * y
