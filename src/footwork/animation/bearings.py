"""Where a character is while it is posed, and rays in its own axes: X left, Y up and Z ahead.

What posing remembers is in the coordinates of the level or the platform that it stands on, so
that it holds while that moves.
"""

from typing import NamedTuple

from footwork.animation.limbs import UP
from footwork.collision.queries import cast_ray_among
from footwork.jit import inlined, outlined
from footwork.math import Vec3
from footwork.math.poses import Pose, direction_to_local, direction_to_world, to_local, to_world
from footwork.movement.mover import Mover


class Bearings(NamedTuple):
    mover: Mover
    axes: Pose  # The character's, in the world,
    on_base: Pose  # and in what it stands on.
    velocity: Vec3  # Level.
    curvature: float  # Of the ground: 1 over the radius of a planet.
    leg_length: float
    seconds: float  # Since the last pose.
    is_fresh: bool  # It has no last pose, or has been teleported since.


class Felt(NamedTuple):
    found: bool
    point: Vec3
    normal: Vec3


@inlined
def recalled(at: Bearings, point: Vec3) -> Vec3:
    return to_local(at.on_base, point)


@inlined
def remembered(at: Bearings, point: Vec3) -> Vec3:
    return to_world(at.on_base, point)


@inlined
def recalled_way(at: Bearings, direction: Vec3) -> Vec3:
    return direction_to_local(at.on_base, direction)


@inlined
def remembered_way(at: Bearings, direction: Vec3) -> Vec3:
    return direction_to_world(at.on_base, direction)


@outlined
def feel(at: Bearings, start: Vec3, move: Vec3) -> Felt:
    axes = at.axes
    hit = cast_ray_among(
        at.mover.work.nearby, to_world(axes, start), direction_to_world(axes, move)
    )
    return Felt(hit.found, start + move * hit.fraction, direction_to_local(axes, hit.normal))


@inlined
def is_floor(at: Bearings, normal: Vec3) -> bool:
    return normal.y >= at.mover.settings.walk.walkable_cosine


@inlined
def step_reach(at: Bearings) -> float:
    """How far up or down a foot goes to meet the ground."""
    return at.mover.settings.walk.step_height + 0.06 * at.leg_length


@outlined
def ground_near(at: Bearings, point: Vec3, reach: float) -> Felt:
    """Within `reach` above or below a point. Where there is none, the point itself."""
    found, place, normal = feel(at, point + UP * reach, UP * (-2.0 * reach))
    return Felt(found, place if found else point, normal if is_floor(at, normal) else UP)
