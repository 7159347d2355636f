"""What the floor does to whoever stands on it, and what they take along when they leave."""

from footwork.collision.meshes import LEVEL, index_of, is_mesh, owner_of, shift_at
from footwork.jit import routine
from footwork.math import ZERO
from footwork.math.poses import direction_to_world
from footwork.movement.body import NO_FLOOR, Body
from footwork.movement.mover import Mover


@routine
def feel_floor(mover: Mover) -> None:
    """Take the velocity and the grip of the floor that the body is on."""
    body, nearby = mover.body, mover.work.nearby
    body.base_velocity, body.conveyor, body.slippery = ZERO, ZERO, False
    owner = owner_of(body.floor.triangle)
    if owner != LEVEL and not is_mesh(owner):
        return
    traits = nearby.tree.traits if owner == LEVEL else nearby.meshes[owner - 1].tree.traits
    if len(traits):
        own = traits[index_of(body.floor.triangle)]
        body.conveyor, body.slippery, body.grip = own.conveyor, own.slippery, own.grip
    if owner != LEVEL:
        mesh = nearby.meshes[owner - 1]
        body.conveyor = direction_to_world(mesh.pose, body.conveyor)
        if mesh.moved:
            body.base_velocity = shift_at(mesh, body.position) * (mesh.pace / mover.work.seconds)
    body.base_velocity += body.conveyor


@routine
def leave_floor(body: Body) -> None:
    """Stop standing. The floor's velocity becomes part of the body's own."""
    body.floor, body.velocity = NO_FLOOR, body.velocity + body.base_velocity
    body.base_velocity, body.conveyor, body.slippery = ZERO, ZERO, False
