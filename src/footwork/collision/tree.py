"""A tree of boxes over triangles, laid out so that walking it needs no stack."""

from footwork.collision.shapes import SLOP, Box, Triangle
from footwork.jit import Float32, Int32, Record, Table, inlined
from footwork.math import Vec3


class Node(Record):
    """Nodes lie in depth-first order: a branch's first child is the next node."""

    # Single precision, rounded outward, puts two nodes in a cache line.
    low_x: Float32
    low_y: Float32
    low_z: Float32
    high_x: Float32
    high_y: Float32
    high_z: Float32
    count: Int32  # The triangles of a leaf; 0 for a branch.
    link: Int32  # A leaf's first triangle; for a branch, the first node outside it.


class Traits(Record):
    """How a triangle acts on whoever stands on it."""

    conveyor: Vec3  # In m/s, in the tree's own coordinates.
    slippery: bool
    grip: float
    slide: bool
    downhill: Vec3  # The way that a slide goes; zero to leave it to the slope.


class Tree(Record):
    nodes: Table[Node]
    triangles: Table[Triangle]
    traits: Table[Traits]  # By triangle index. Empty if all are ordinary.


@inlined
def node_box(node: Node) -> Box:
    return Box(
        Vec3(node.low_x, node.low_y, node.low_z), Vec3(node.high_x, node.high_y, node.high_z)
    )


@inlined
def after(node: Node, index: int, entered: bool) -> int:
    """The node to visit after this one, which is at `index`."""
    return index + 1 if entered or node.count > 0 else node.link


@inlined
def _inverse(component: float) -> float:
    return 1.0 / component if abs(component) > 1e-200 else 1e200


@inlined
def inverses(move: Vec3) -> Vec3:
    return Vec3(_inverse(move.x), _inverse(move.y), _inverse(move.z))


@inlined
def sweeps_into(moving: Box, inverse: Vec3, limit: float, fixed: Box) -> bool:
    """Whether a box meets another within `limit` of a move, given as its `inverses`."""
    slop = Vec3(SLOP, SLOP, SLOP)
    near, far = fixed.low - moving.high - slop, fixed.high - moving.low + slop
    first = Vec3(near.x * inverse.x, near.y * inverse.y, near.z * inverse.z)
    second = Vec3(far.x * inverse.x, far.y * inverse.y, far.z * inverse.z)
    enter, leave = first.minimum(second), first.maximum(second)
    return max(enter.x, enter.y, enter.z, 0.0) <= min(leave.x, leave.y, leave.z, limit)
