"""A tree of boxes over triangles, with eight children to a node and no stack to walk it.

    walk = ROOT
    while 0 <= walk.node < len(nodes):
        walk = onward(nodes, walk, the children of nodes[walk.node] that are worth a visit)

Boxes are tested in single precision, with margins that let none be missed.
"""

from typing import NamedTuple

from footwork.collision.box_tree import BoxTree
from footwork.collision.shapes import SLOP, Box, Triangle
from footwork.jit import Int32, Record, Table, inlined
from footwork.jit.eights import (
    Eight,
    EightSingles,
    greater,
    lesser,
    loaded,
    lowest_bit,
    where_at_most,
)
from footwork.math import Vec3

WIDTH = 8
ALL = 2**WIDTH - 1
SINGLE_ERROR = 2.0**-22
"""More than rounding to single precision can change a number, as a share of it."""

_FORGOTTEN = -(2 ** (64 - WIDTH))  # In a deep tree, bits that were shifted out come back as ones.
_LONGEST_TIME = 1e20  # Times any distance, it still fits in single precision.


class Spans(Record):
    """The children's boxes along one axis, rounded outward."""

    low: EightSingles
    high: EightSingles


class Node(Record):
    x: Spans
    y: Spans
    z: Spans
    first: Int32  # Its children lie in a row from here: triangles for a leaf, or else nodes.
    is_leaf: bool
    children: Int32
    parent: Int32  # -1 for the root.
    later: Int32  # A bit for each place after its own among its parent's children.


class Traits(Record):
    """How a triangle acts on whoever stands on it."""

    conveyor: Vec3  # In m/s, in the tree's own coordinates.
    slippery: bool
    grip: float
    slide: bool
    downhill: Vec3  # The way that a slide goes; zero to leave it to the slope.


class GroupNumber(Record):
    value: Int32


class Tree(Record):
    nodes: Table[Node]
    triangles: Table[Triangle]
    traits: Table[Traits]  # By triangle index. Empty if all are ordinary.
    solids: BoxTree  # Around the shells that bound solids. An item's index is its shell's number.
    shells: Table[GroupNumber]  # By triangle index. It may be empty if there are no solids.
    parts: Table[GroupNumber]  # By triangle index. A part has one name and one surface.


class Walk(NamedTuple):
    node: int  # The one to visit; -1 at the end.
    trail: int  # For each node above it, the nearest lowest: the children to visit, as bits.


ROOT = Walk(0, 0)


@inlined
def onward(nodes: Table[Node], walk: Walk, children: int) -> Walk:
    """Into the first of these children; or with none, to the next node that is still to visit."""
    node, trail = nodes[walk.node], walk.trail
    if children:
        return Walk(node.first + lowest_bit(children), trail << WIDTH | children)
    while node.parent >= 0:
        untried, node = trail & node.later, nodes[node.parent]
        if untried & node.children:
            return Walk(node.first + lowest_bit(untried), trail)
        trail = trail >> WIDTH | _FORGOTTEN
    return Walk(-1, 0)


@inlined
def _overlapping(spans: Spans, low: float, high: float) -> int:
    return where_at_most(loaded(spans.low), high) & where_at_most(low, loaded(spans.high))


@inlined
def children_touching(node: Node, box: Box) -> int:
    low, high = box
    along_x, along_y = _overlapping(node.x, low.x, high.x), _overlapping(node.y, low.y, high.y)
    return node.children & along_x & along_y & _overlapping(node.z, low.z, high.z)


@inlined
def _inverse(component: float) -> float:
    return 1.0 / component if abs(component) * _LONGEST_TIME > 1.0 else _LONGEST_TIME


@inlined
def inverses(move: Vec3) -> Vec3:
    return Vec3(_inverse(move.x), _inverse(move.y), _inverse(move.z))


@inlined
def _times_within(spans: Spans, low: float, high: float, inverse: float) -> tuple[Eight, Eight]:
    margin = SLOP + max(abs(low), abs(high)) * SINGLE_ERROR
    first = (loaded(spans.low) - (high + margin)) * inverse
    second = (loaded(spans.high) - (low - margin)) * inverse
    return lesser(first, second), greater(first, second)


@inlined
def children_met(node: Node, moving: Box, inverse: Vec3, limit: float) -> int:
    """Those that a box meets within `limit` of a move, given as its `inverses`."""
    low, high = moving
    enter_x, leave_x = _times_within(node.x, low.x, high.x, inverse.x)
    enter_y, leave_y = _times_within(node.y, low.y, high.y, inverse.y)
    enter_z, leave_z = _times_within(node.z, low.z, high.z, inverse.z)
    enter = greater(greater(enter_x, enter_y), greater(enter_z, 0.0))
    leave = lesser(lesser(leave_x, leave_y), lesser(leave_z, limit))
    return node.children & where_at_most(enter, leave * (1.0 + 4.0 * SINGLE_ERROR))
