"""What the floor does to whoever stands on it, and what they take along when they leave."""

from typing import NamedTuple

from footwork.collision.meshes import LEVEL, index_of, is_mesh, owner_of, velocity_at
from footwork.collision.shapes import Hit
from footwork.jit import routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import UNMOVED, Pose, direction_to_world
from footwork.movement.body import NO_FLOOR, Body, Floor
from footwork.movement.mover import Mover


class Surface(NamedTuple):
    """How a triangle is marked, in the world's axes."""

    conveyor: Vec3
    slippery: bool
    grip: float
    slide: bool
    downhill: Vec3


_ORDINARY = Surface(ZERO, False, 0.0, False, ZERO)


@routine
def pose_of_owner(mover: Mover, owner: int) -> Pose:
    return mover.work.nearby.meshes[owner - 1].pose if is_mesh(owner) else UNMOVED


@routine
def velocity_of_owner(mover: Mover, owner: int, point: Vec3) -> Vec3:
    if not is_mesh(owner):
        return ZERO
    return velocity_at(mover.work.nearby.meshes[owner - 1], point, mover.work.seconds)


@routine
def surface_of(mover: Mover, triangle: int) -> Surface:
    """The markup of a hit's or a floor's triangle: `slide`, `downhill`, `conveyor` and so on."""
    nearby, owner = mover.work.nearby, owner_of(triangle)
    if owner != LEVEL and not is_mesh(owner):
        return _ORDINARY
    traits = nearby.tree.traits if owner == LEVEL else nearby.meshes[owner - 1].tree.traits
    if not len(traits):
        return _ORDINARY
    own, pose = traits[index_of(triangle)], pose_of_owner(mover, owner)
    conveyor, arrow = direction_to_world(pose, own.conveyor), direction_to_world(pose, own.downhill)
    return Surface(conveyor, own.slippery, own.grip, own.slide, arrow)


@routine
def feel_floor(mover: Mover) -> None:
    """Take the velocity and the grip of the floor that the body is on."""
    body, triangle = mover.body, mover.body.floor.triangle
    body.conveyor, body.slippery, body.grip, _, _ = surface_of(mover, triangle)
    body.base_velocity = velocity_of_owner(mover, owner_of(triangle), body.position) + body.conveyor


@routine
def stand_on(mover: Mover, hit: Hit) -> None:
    """Make what was hit the floor, however steep it is. Nothing is moved."""
    mover.body.floor = Floor(True, hit.point, hit.normal, hit.face, hit.triangle)
    feel_floor(mover)


@routine
def leave_floor(body: Body) -> None:
    """Stop standing. The floor's velocity becomes part of the body's own."""
    body.floor, body.velocity = NO_FLOOR, body.velocity + body.base_velocity
    body.base_velocity, body.conveyor, body.slippery = ZERO, ZERO, False
