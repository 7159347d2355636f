"""The leaves of the level's tree around one character, kept so that most ticks need not walk it.

They give the triangles that the walk would, in the same order. So no result depends on what is
kept, and it is neither saved nor cleared when a row passes to another character.
"""

from typing import Annotated

from footwork.collision.shapes import Box, contains
from footwork.collision.tree import ROOT, Tree, children_touching, onward
from footwork.jit import Int32, Record, Table, inlined, outlined
from footwork.math import ZERO, Vec3

MOST_LEAVES = 18

_MOVES_AHEAD = 10.0
_MARGIN = Vec3(0.1, 0.1, 0.1)


class Leaf(Record):
    index: Int32
    touched: Int32  # Its triangles that are in the box being fetched, as bits.


class Vicinity(Record):
    box: Box
    count: int  # Of the leaves with a triangle in the box. Past `MOST_LEAVES`, it is of no use.
    leaves: Annotated[Table[Leaf], MOST_LEAVES]


@inlined
def serves(vicinity: Vicinity, box: Box) -> bool:
    return vicinity.count <= MOST_LEAVES and contains(vicinity.box, box)


@inlined
def keep_up(vicinity: Vicinity, tree: Tree, box: Box, move: Vec3) -> None:
    """Once a box has left the vicinity, take the leaves around it and along its next few moves."""
    if not contains(vicinity.box, box):
        ahead = move * _MOVES_AHEAD
        low, high = box.low + ahead.minimum(ZERO), box.high + ahead.maximum(ZERO)
        vicinity.box = Box(low - _MARGIN, high + _MARGIN)
        _find_leaves(vicinity, tree)


@outlined
def _find_leaves(vicinity: Vicinity, tree: Tree) -> None:
    nodes, box, walk, count = tree.nodes, vicinity.box, ROOT, 0
    while 0 <= walk.node < len(nodes) and count <= MOST_LEAVES:
        node = nodes[walk.node]
        children = children_touching(node, box)
        if node.is_leaf and children:
            vicinity.leaves[min(count, MOST_LEAVES - 1)].index = walk.node
            children, count = 0, count + 1
        walk = onward(nodes, walk, children)
    vicinity.count = count
