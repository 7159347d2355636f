"""A point that keeps up with a goal exactly, unless that takes too much speed or acceleration."""

import math

from footwork.jit import Record, routine
from footwork.math import Vec3
from footwork.movement.steering import capped

_BRAKING = 0.7  # The share of its acceleration that it counts on. The goal may need the rest.


class Chase(Record):
    place: Vec3
    velocity: Vec3
    goal: Vec3  # In the last pose.


@routine
def start_chase(chase: Chase, place: Vec3, velocity: Vec3) -> None:
    chase.place = chase.goal = place
    chase.velocity = velocity


@routine
def correct_chase(chase: Chase, place: Vec3, speed: float, seconds: float) -> None:
    """Move it to where a wall or a joint's limit has put it. The move is added to its velocity."""
    if seconds > 0.0:
        chase.velocity = capped(chase.velocity + (place - chase.place) / seconds, speed)
    chase.place = place


@routine
def update_chase(
    chase: Chase, goal: Vec3, speed: float, acceleration: float, seconds: float
) -> None:
    if seconds > 0.0:
        gap, braking = chase.goal - chase.place, _BRAKING * acceleration
        half_step = 0.5 * braking * seconds
        closing = math.sqrt(2.0 * braking * gap.length() + half_step * half_step) - half_step
        wanted = capped((goal - chase.goal) / seconds, speed) + capped(gap / seconds, closing)
        chase.velocity += capped(capped(wanted, speed) - chase.velocity, acceleration * seconds)
        chase.place += chase.velocity * seconds
        chase.goal = goal
