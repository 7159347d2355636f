"""A rigid body in a mode's state, and its step through the level and the platforms."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from footwork.collision.meshes import OWNER_SHIFT, is_mesh, owner_of
from footwork.collision.nearby import Nearby, fetch, next_triangle
from footwork.collision.shapes import Box, Hit
from footwork.jit import Record, kernel
from footwork.level.frames import as_quaternion
from footwork.math import ZERO, Vec3
from footwork.math.poses import Quaternion
from footwork.math.rotations import basis
from footwork.movement.mover import Mover
from footwork.movement.support import surface_of, velocity_of_owner
from footwork.rigid import stepping
from footwork.rigid.hulls import Hull

_MARGIN = 0.3  # Round the body's path, for platforms that come at it, in m.
_PARTING = 0.5  # The speed at which a contact no longer counts, in m/s.


class RigidBody(Record):
    center: Vec3  # Of mass.
    rotation: Quaternion
    velocity: Vec3
    spin: Vec3  # An axis, in radians a second.

    def place(self, center: Vec3, facing: Vec3, up: Vec3, velocity: Vec3) -> None:
        """Put it somewhere, with its own Y along `up` and its Z along `facing`."""
        self.center, self.velocity, self.spin = center, velocity, ZERO
        self.rotation = as_quaternion(basis(np.array(facing), np.array(up)))


class Touch(NamedTuple):
    hit: Hit
    depth: float


def step_rigid_body(
    mover: Mover,
    rigid: RigidBody,
    hull: Hull,
    acceleration: Vec3,
    grip: float,
    bounce: float,
    seconds: float,
) -> list[Touch]:
    """Move it with rapier3d, and say what it then touches, deepest first. For Python modes only."""
    reach = (
        hull.size + (rigid.velocity.length() + acceleration.length() * seconds) * seconds + _MARGIN
    )
    corner = Vec3(reach, reach, reach)
    triangles = _triangles_in(mover.work.nearby, Box(rigid.center - corner, rigid.center + corner))
    groups = _grouped(mover, triangles)
    patches = [_patch(mover, rows, rigid.center, grip) for rows in groups]
    motion = stepping.Motion(rigid.center, rigid.rotation, rigid.velocity, rigid.spin)
    motion, contacts = stepping.step(hull, motion, acceleration, patches, bounce, seconds)
    rigid.center, rigid.rotation, rigid.velocity, rigid.spin = motion

    touches = []
    for patch, row, point, normal, depth in contacts:
        own = rigid.velocity + rigid.spin.cross(point - rigid.center)
        if (own - patches[patch].velocity).dot(normal) < _PARTING:
            triangle = int(groups[patch]["index"][row])
            touches.append(Touch(Hit(True, 0.0, normal, point, normal, triangle), depth))
    return sorted(touches, key=lambda touch: -touch.depth)


_fetch, _next_triangle = kernel(fetch), kernel(next_triangle)


def _triangles_in(nearby: Nearby, box: Box) -> NDArray[np.void]:
    """In the order of their numbers, so that the result does not depend on any tree."""
    _fetch(nearby, box)
    batches = [nearby.triangles.bytes_of(nearby.count)]
    nearby.cursor = nearby.count - 1
    while _next_triangle(nearby):
        batches.append(nearby.triangles.bytes_of(nearby.count))
        nearby.cursor = nearby.count - 1
    rows = np.frombuffer(b"".join(batches), nearby.triangles.array.dtype)
    return rows[np.argsort(rows["index"])]


def _grouped(mover: Mover, triangles: NDArray[np.void]) -> list[NDArray[np.void]]:
    """Those of each owner, split by how they are marked."""
    groups, nearby, owners = [], mover.work.nearby, triangles["index"] >> OWNER_SHIFT
    for owner in np.unique(owners).tolist():
        rows = triangles[owners == owner]
        traits = (nearby.meshes[owner - 1].tree if owner else nearby.tree).traits
        if not len(traits):
            groups.append(rows)
            continue
        own = traits.array[rows["index"] - (owner << OWNER_SHIFT)]
        marks = np.column_stack([own["conveyor"], own["slippery"], own["grip"]])
        for mark in dict.fromkeys(map(tuple, marks.tolist())):
            groups.append(rows[(marks == mark).all(axis=1)])
    return groups


def _patch(mover: Mover, rows: NDArray[np.void], center: Vec3, grip: float) -> stepping.Patch:
    triangle = int(rows["index"][0])
    owner, surface, spin = owner_of(triangle), surface_of(mover, triangle), ZERO
    if is_mesh(owner):
        mesh = mover.work.nearby.meshes[owner - 1]
        turns = map(Vec3.cross, mesh.previous[1:], mesh.pose[1:])
        spin = sum(turns, ZERO) * (0.5 * mesh.pace / mover.work.seconds)
    return stepping.Patch(
        np.stack([rows["a"], rows["b"], rows["c"]], axis=1),
        velocity_of_owner(mover, owner, center),
        spin,
        surface.conveyor,
        min(grip, surface.grip) if surface.slippery else grip,
    )
