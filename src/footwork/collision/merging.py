"""Grafts the trees of many small static pieces into one, which is walked as fast as a level's.

It holds the very triangles that the pieces would give one by one, so no result depends on it.
"""

import numpy as np
from numpy.typing import NDArray

from footwork.collision.box_tree import Item, arrange, new_box_tree
from footwork.collision.building import as_nodes
from footwork.collision.pieces import Collider, Colliders, number_in, place_triangle
from footwork.collision.shapes import Box, Triangle, merged
from footwork.collision.tree import ALL, SINGLE_ERROR, WIDTH, Node, Spans, Tree
from footwork.jit import Table, inlined, kernel, routine
from footwork.math import Vec3


def merged_tree(colliders: Colliders, slots: NDArray[np.intp], nodes: int, triangles: int) -> Tree:
    """Of some pieces, which have that many nodes and triangles in all."""
    boxes = new_box_tree(len(slots))
    boxes.items.array["box"][:-1], boxes.items.array["index"][:-1] = (
        colliders.rows.array["box"][slots],
        slots,
    )
    top = as_nodes(boxes, arrange(boxes))
    tree = Tree.new(nodes=top.resized(len(top) + nodes), triangles=Table(Triangle, triangles))
    _graft(tree, len(top), boxes.items, colliders)
    return tree


@kernel
def _graft(tree: Tree, top: int, items: Table[Item], colliders: Colliders) -> None:
    """The pieces' roots follow the top's nodes, in the order of its items. Then come the rest."""
    next_node, next_triangle = top + len(items) - 1, 0
    for parent in range(top):
        leaf = tree.nodes[parent]
        if leaf.is_leaf:
            leaf.is_leaf, leaf.first = False, top + leaf.first
            for place in range(WIDTH):
                if leaf.children >> place & 1:
                    root = leaf.first + place
                    slot = items[root - top].index
                    own = colliders.rows[slot].tree[0]
                    _copy_triangles(tree, next_triangle, colliders.rows[slot], slot)
                    _copy_nodes(tree, own, root, next_node - 1, next_triangle)
                    tree.nodes[root].parent, tree.nodes[root].later = parent, ALL & -(2 << place)
                    next_node += len(own.nodes) - 1
                    next_triangle += len(own.triangles)
    for index in range(len(tree.nodes) - 1, top - 1, -1):  # Children come after their parent.
        _fit(tree, tree.nodes[index])


@routine
def _copy_triangles(tree: Tree, first: int, collider: Collider, slot: int) -> None:
    own = collider.tree[0].triangles
    for index in range(len(own)):
        tree.triangles[first + index] = own[index]
        triangle = tree.triangles[first + index]
        place_triangle(collider, triangle)
        triangle.index = number_in(slot, triangle.index)


@routine
def _copy_nodes(tree: Tree, own: Tree, root: int, shift: int, first_triangle: int) -> None:
    for index in range(len(own.nodes)):
        place = index + shift if index else root
        tree.nodes[place] = own.nodes[index]
        node = tree.nodes[place]
        node.first += first_triangle if node.is_leaf else shift
        node.parent = node.parent + shift if node.parent else root


@inlined
def _set_span(spans: Spans, place: int, low: float, high: float) -> None:
    spans.low.lanes[place].value = low - abs(low) * SINGLE_ERROR - 1e-30
    spans.high.lanes[place].value = high + abs(high) * SINGLE_ERROR + 1e-30


@inlined
def _child_box(node: Node, place: int) -> Box:
    x, y, z = node.x, node.y, node.z
    low = Vec3(x.low.lanes[place].value, y.low.lanes[place].value, z.low.lanes[place].value)
    high = Vec3(x.high.lanes[place].value, y.high.lanes[place].value, z.high.lanes[place].value)
    return Box(low, high)


@routine
def _fit(tree: Tree, node: Node) -> None:
    """Its children's boxes, in the world."""
    for place in range(WIDTH):
        if not node.children >> place & 1:
            break
        if node.is_leaf:
            each = tree.triangles[node.first + place]
            box = Box(
                each.a.minimum(each.b).minimum(each.c), each.a.maximum(each.b).maximum(each.c)
            )
        else:
            child = tree.nodes[node.first + place]
            box = _child_box(child, 0)
            for other in range(1, WIDTH):
                box = merged(box, _child_box(child, other)) if child.children >> other & 1 else box
        _set_span(node.x, place, box.low.x, box.high.x)
        _set_span(node.y, place, box.low.y, box.high.y)
        _set_span(node.z, place, box.low.z, box.high.z)
