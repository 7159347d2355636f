"""A tree of boxes that things enter and leave one at a time, each in a few steps.

Its shape depends on its past, so no result may depend on the order in which it gives its leaves.
"""

from footwork.collision.shapes import Box, boxes_touch, meets, merged
from footwork.jit import Int32, Record, Table, inlined, outlined, routine
from footwork.math import Vec3

NONE = 0  # Node 0 is never used.


class BroadPhaseNode(Record):
    box: Box
    parent: Int32  # For one that is free: the next that is.
    first: Int32  # NONE in a leaf.
    second: Int32  # In a leaf: whatever it stands for.
    height: Int32


class BroadPhase(Record):
    nodes: Table[BroadPhaseNode]  # Two for each leaf.
    root: int
    free: int
    used: int


@inlined
def _after(nodes: Table[BroadPhaseNode], index: int) -> int:
    """The first node outside this one."""
    parent = int(nodes[index].parent)
    while parent != NONE and nodes[parent].second == index:
        index, parent = parent, int(nodes[parent].parent)
    return int(nodes[parent].second)


@outlined
def next_touching(tree: BroadPhase, box: Box, leaf: int) -> int:
    """The leaf after `leaf` that touches a box. NONE starts the walk, and ends it."""
    nodes = tree.nodes
    index = _after(nodes, leaf) if leaf else tree.root
    while index != NONE:
        if not boxes_touch(nodes[index].box, box):
            index = _after(nodes, index)
        elif nodes[index].first == NONE:
            break
        else:
            index = nodes[index].first
    return index


@outlined
def next_met(tree: BroadPhase, moving: Box, inverse: Vec3, limit: float, leaf: int) -> int:
    """Likewise, for a box that makes the share `limit` of a move, given as its `inverses`."""
    nodes = tree.nodes
    index = _after(nodes, leaf) if leaf else tree.root
    while index != NONE:
        if not meets(moving, inverse, limit, nodes[index].box):
            index = _after(nodes, index)
        elif nodes[index].first == NONE:
            break
        else:
            index = nodes[index].first
    return index


@routine
def insert(tree: BroadPhase, box: Box, value: int) -> int:
    """Returns its leaf."""
    nodes, leaf, sibling = tree.nodes, _new_node(tree), tree.root
    node = nodes[leaf]
    node.box, node.parent, node.first, node.second, node.height = box, NONE, NONE, value, 0
    if sibling == NONE:
        tree.root = leaf
        return leaf
    while nodes[sibling].first != NONE:
        first, second = nodes[sibling].first, nodes[sibling].second
        is_first = _growth(nodes[first], box) <= _growth(nodes[second], box)
        sibling = first if is_first else second
    joint = _new_node(tree)
    _put_in_place_of(tree, joint, sibling)
    _adopt(nodes, joint, sibling, leaf)
    _mend_upward(tree, joint)
    return leaf


@routine
def remove(tree: BroadPhase, leaf: int) -> None:
    nodes = tree.nodes
    joint = nodes[leaf].parent
    nodes[leaf].parent, tree.free = tree.free, leaf
    if joint == NONE:
        tree.root = NONE
        return
    sibling = nodes[joint].first + nodes[joint].second - leaf
    _put_in_place_of(tree, sibling, joint)
    nodes[joint].parent, tree.free = tree.free, joint
    _mend_upward(tree, nodes[sibling].parent)


@inlined
def _new_node(tree: BroadPhase) -> int:
    if tree.free == NONE:
        tree.used += 1
        return tree.used
    index = tree.free
    tree.free = tree.nodes[index].parent
    return index


@inlined
def _area(box: Box) -> float:
    size = box.high - box.low
    return size.x * size.y + size.y * size.z + size.z * size.x


@inlined
def _growth(node: BroadPhaseNode, box: Box) -> float:
    """The area that the tree gains if a box goes under a node, which for a leaf is a new one."""
    return _area(merged(node.box, box)) - _area(node.box) * (node.first != NONE)


@inlined
def _put_in_place_of(tree: BroadPhase, new: int, old: int) -> None:
    nodes = tree.nodes
    parent = nodes[new].parent = nodes[old].parent
    if parent == NONE:
        tree.root = new
    elif nodes[parent].first == old:
        nodes[parent].first = new
    else:
        nodes[parent].second = new


@outlined
def _adopt(nodes: Table[BroadPhaseNode], parent: int, first: int, second: int) -> None:
    node = nodes[parent]
    node.first, node.second = first, second
    node.box = merged(nodes[first].box, nodes[second].box)
    node.height = 1 + max(nodes[first].height, nodes[second].height)
    nodes[first].parent = nodes[second].parent = parent


@outlined
def _mend_upward(tree: BroadPhase, index: int) -> None:
    """Fit the boxes again. Things added in a row would make a list, so it is also kept level."""
    nodes = tree.nodes
    while index != NONE:
        low, high = int(nodes[index].first), int(nodes[index].second)
        if nodes[low].height > nodes[high].height:
            low, high = high, low
        if nodes[high].height > nodes[low].height + 1:
            sinking, rising = int(nodes[high].first), int(nodes[high].second)
            if _is_better_to_sink(nodes, rising, sinking, nodes[low].box):
                sinking, rising = rising, sinking
            _adopt(nodes, high, low, sinking)
            low = rising
        _adopt(nodes, index, low, high)
        index = nodes[index].parent


@inlined
def _is_better_to_sink(nodes: Table[BroadPhaseNode], one: int, other: int, beside: Box) -> bool:
    if nodes[one].height != nodes[other].height:
        return nodes[one].height < nodes[other].height
    return _area(merged(nodes[one].box, beside)) < _area(merged(nodes[other].box, beside))
