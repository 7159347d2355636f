"""Meshes that move: each has a tree in its own coordinates, and a pose."""

from footwork.collision.shapes import Box
from footwork.collision.tree import Tree
from footwork.jit import Record, inlined, routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import Pose, direction_to_local, direction_to_world, to_local, to_world

# A triangle's number holds its owner above these bits, and its index in that owner below them.
OWNER_SHIFT = 32
LEVEL = 0  # Mesh n is owner n + 1.
CHARACTER = 1 << 30  # Here the index is the character's id.


class Mesh(Record):
    tree: Tree
    bounds: Box  # In its own coordinates.
    pose: Pose
    previous: Pose  # One tick earlier.
    moved: bool
    pace: float  # Its true speed over that from `previous` to `pose`.


@inlined
def owner_of(triangle: int) -> int:
    return triangle >> OWNER_SHIFT


@inlined
def index_of(triangle: int) -> int:
    return triangle & ((1 << OWNER_SHIFT) - 1)


@inlined
def is_mesh(owner: int) -> bool:
    return LEVEL < owner < CHARACTER


@inlined
def _unsigned(pose: Pose) -> Pose:
    x, y, z = pose.x, pose.y, pose.z
    return Pose(pose.origin, x.maximum(-x), y.maximum(-y), z.maximum(-z))


@routine
def box_to_local(pose: Pose, box: Box) -> Box:
    middle = to_local(pose, (box.low + box.high) * 0.5)
    half = direction_to_local(_unsigned(pose), (box.high - box.low) * 0.5)
    return Box(middle - half, middle + half)


@routine
def box_to_world(pose: Pose, box: Box) -> Box:
    middle = to_world(pose, (box.low + box.high) * 0.5)
    half = direction_to_world(_unsigned(pose), (box.high - box.low) * 0.5)
    return Box(middle - half, middle + half)


@routine
def shift_at(mesh: Mesh, point: Vec3) -> Vec3:
    """How far the last tick moved the part of a mesh that was at `point`."""
    return to_world(mesh.pose, to_local(mesh.previous, point)) - point


@routine
def velocity_at(mesh: Mesh, point: Vec3, tick_seconds: float) -> Vec3:
    return shift_at(mesh, point) * (mesh.pace / tick_seconds) if mesh.moved else ZERO


@routine
def turned_with(mesh: Mesh, direction: Vec3) -> Vec3:
    return direction_to_world(mesh.pose, direction_to_local(mesh.previous, direction))
