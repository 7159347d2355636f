"""One step of one rigid body among some triangles.

rapier's world is made anew for each step, about the body's centre. It therefore remembers
nothing, so a pose and two velocities are the whole state; and its single precision is enough
anywhere in a level.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from footwork.math import ZERO, Vec3
from footwork.math.poses import Quaternion
from footwork.math.rotations import Floats
from footwork.rigid.hulls import Hull

_TOUCHING = 0.02  # In m.
_LEAST_RATE = 60  # Steps a second. With fewer, a ball loses its speed in a bend.


class Motion(NamedTuple):
    center: Vec3
    rotation: Quaternion
    velocity: Vec3
    spin: Vec3


class Patch(NamedTuple):
    """Triangles (n, 3, 3) that move as one, where they are as the step ends."""

    triangles: Floats
    velocity: Vec3  # At the body's centre.
    spin: Vec3
    belt: Vec3  # The velocity of its surface alone.
    grip: float


class Contact(NamedTuple):
    patch: int
    triangle: int
    point: Vec3
    normal: Vec3  # Toward the body.
    depth: float


class Load(NamedTuple):
    """Both over the mass."""

    force: Vec3
    torque: Vec3


def step(
    hull: Hull, motion: Motion, load: Load, patches: list[Patch], bounce: float, seconds: float
) -> tuple[Motion, list[Contact]]:
    import rapier3d as rapier

    world = rapier.PhysicsWorld(gravity=load.force)
    steps = math.ceil(seconds * _LEAST_RATE - 1e-6) or 1
    world.integration_parameters.dt = seconds / steps
    world.integration_parameters.contact_clustering = False
    rules = rapier.CoefficientCombineRule
    x, y, z, w = motion.rotation
    builder = rapier.RigidBody.dynamic().linvel(motion.velocity).angvel(motion.spin)
    builder = builder.position(rapier.Isometry3(ZERO, rapier.Rotation3.from_quaternion(w, x, y, z)))
    shape = rapier.Collider.new(hull._shape).friction(1.0).friction_combine_rule(rules.MULTIPLY)
    shape = shape.restitution(bounce).restitution_combine_rule(rules.MAX)
    handle = world.add_body(builder.ccd_enabled(True).allow_fast_rotation(True), [shape])
    body = world.rigid_bodies[handle]
    body.add_torque(load.torque * hull._shape.mass_properties(1.0).mass)
    for patch in patches:
        _add_patch(rapier, world, patch, motion.center, seconds)

    for _ in range(steps):
        world.step()
    world.detect_collisions()
    turn = body.rotation
    moved = Motion(
        motion.center + body.translation,
        Quaternion(turn.i, turn.j, turn.k, turn.w),
        Vec3(*body.linvel),
        Vec3(*body.angvel),
    )
    return moved, _contacts(world, body, motion.center)


def _add_patch(rapier: Any, world: Any, patch: Patch, origin: Vec3, seconds: float) -> None:
    corners = (patch.triangles.reshape(-1, 3) - origin).astype(np.float32)
    faces = np.arange(len(corners), dtype=np.uint32).reshape(-1, 3)
    # Without this flag a rolling ball bounces off the seams of a flat floor.
    mesh = rapier.Collider.trimesh(corners, faces, rapier.TriMeshFlags.FIX_INTERNAL_EDGES_TWO_SIDED)
    mesh = mesh.friction(patch.grip).density(0.0)
    if not any((*patch.velocity, *patch.spin, *patch.belt)):
        world.add_collider(mesh)
        return
    mover = rapier.RigidBody.kinematic_velocity_based()
    mover = mover.translation(patch.velocity * -seconds).rotation(patch.spin * -seconds)
    world.add_body(mover.linvel(patch.velocity + patch.belt).angvel(patch.spin), [mesh])


def _contacts(world: Any, body: Any, origin: Vec3) -> list[Contact]:
    """The body's collider was added first, and then one for each patch."""
    contacts, own = [], body.colliders[0]
    for pair in world.narrow_phase.contact_pairs_with(own):
        is_first = pair.collider1 == own
        patch = (pair.collider2 if is_first else pair.collider1).index - 1
        for manifold in pair.manifolds:
            normal = Vec3(*manifold.data.normal) * (-1.0 if is_first else 1.0)
            triangle = manifold.subshape2 if is_first else manifold.subshape1
            for point in manifold.points:
                if point.dist < _TOUCHING:
                    on_body = body.position.transform_point(
                        point.local_p1 if is_first else point.local_p2
                    )
                    contacts.append(Contact(patch, triangle, origin + on_body, normal, -point.dist))
    return contacts
