"""A planned step, and the shape of the sole that it is for."""

from typing import NamedTuple

from footwork.animation.baked import BakedLeg
from footwork.animation.bearings import Bearings
from footwork.animation.limbs import UP
from footwork.jit import Record, routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import direction_to_local

_UPRIGHT = 0.1  # The most that a wall's normal points up or down.


class StepPlan(Record):
    """Places and directions are remembered ones."""

    made: bool
    fitted: bool  # To edges, so that the goal stays put while the aim wanders.
    is_on_air: bool  # Past a drop, which the capsule's rim still stands on.
    aim: Vec3  # Where the clip would land.
    heading: Vec3
    goal: Vec3  # On the ground, under the toe.
    normal: Vec3
    arch: float  # How far over the straight line it must go, in m.
    rising: float  # The shares of the way in which it gets there, and comes down again.
    sinking: float
    slow_start: float  # See `level_share`.
    slow_end: float
    tiptoe: float  # The least that the heel is raised by, in radians.
    wall: Vec3
    wall_normal: Vec3  # Zero if there is none.


class Footstep(NamedTuple):
    start: Vec3  # On the ground.
    aim: Vec3
    heading: Vec3  # Of the foot.
    loyalty: float  # The metres that a change of tread must save.


@routine
def extent(leg: BakedLeg, heading: Vec3, way: Vec3) -> float:
    """How far a flat sole reaches from its toe's joint in a level direction."""
    along = heading.dot(way)
    return max(leg.front * along, -leg.back * along) + leg.half_width * abs(heading.cross(way).y)


@routine
def clear_of(leg: BakedLeg, place: Vec3, heading: Vec3, wall: Vec3, normal: Vec3) -> Vec3:
    """A toe's place, moved so that its sole is out of a wall."""
    away = normal.across(UP).unit()
    return place + away * max(extent(leg, heading, -away) - (place - wall).dot(away), 0.0)


@routine
def off_the_wall(at: Bearings, leg: BakedLeg, place: Vec3, heading: Vec3) -> Vec3:
    """The one that the capsule slides along, which rays along a step meet only at a glance."""
    body = at.mover.body
    if body.wall == ZERO or abs(body.wall.dot(body.up)) > _UPRIGHT:
        return place
    away = direction_to_local(at.axes, body.wall)
    return clear_of(leg, place, heading, away * -body.radius, away)
