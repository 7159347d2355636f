"""The triangles around one character, fetched from the tree once and used for many sweeps.

    look_in(nearby, box)
    while next_triangle(nearby):
        triangle = nearby.triangles[nearby.cursor]

A box that holds more triangles than the list can is served in batches, so none is ever missed.
"""

from footwork.collision.distance import contact
from footwork.collision.impact import earlier_hit
from footwork.collision.shapes import (
    MISS,
    Box,
    Capsule,
    Hit,
    Triangle,
    boxes_touch,
    hit_on,
    in_order,
    swept_box,
    triangle_box,
)
from footwork.collision.tree import Tree, after, node_box
from footwork.jit import Record, Table, inlined, routine
from footwork.math import ZERO, Vec3

_CAPACITY = 256


class Nearby(Record):
    tree: Tree
    triangles: Table[Triangle]
    count: int
    cursor: int
    box: Box
    whole: bool  # Whether the list holds every triangle in the box.
    next_node: int  # Where the next batch starts.
    sweeps: int  # Running totals, for profiles and tests.
    tested: int


def new_nearby(tree: Tree) -> Nearby:
    return Nearby.new(tree=tree, triangles=Table(Triangle, _CAPACITY))


@routine
def _fetch_batch(nearby: Nearby) -> None:
    nodes, triangles, found = nearby.tree.nodes, nearby.tree.triangles, nearby.triangles
    box, index, count = nearby.box, nearby.next_node, 0
    while index < len(nodes):
        node = nodes[index]
        entered = boxes_touch(node_box(node), box)
        if entered and node.count > 0:
            if count + node.count > len(found):
                break
            for row in range(node.link, node.link + node.count):
                found[count] = triangles[row]
                count += boxes_touch(triangle_box(triangles[row]), box)
        index = after(node, index, entered)
    nearby.whole = nearby.next_node == 0 and index == len(nodes)
    nearby.next_node, nearby.count = index, count


@routine
def fetch(nearby: Nearby, box: Box) -> None:
    """Fetch a box's triangles now, so that the sweeps inside it need not."""
    nearby.box, nearby.next_node = box, 0
    _fetch_batch(nearby)


@inlined
def look_in(nearby: Nearby, box: Box) -> None:
    """Start on the triangles in a box. Some from just outside it may come with them."""
    held = nearby.box
    if not (nearby.whole and in_order(held.low, box.low) and in_order(box.high, held.high)):
        fetch(nearby, box)
    nearby.cursor = -1


@inlined
def next_triangle(nearby: Nearby) -> bool:
    nearby.cursor += 1
    while nearby.cursor == nearby.count:
        nearby.tested += nearby.count
        if nearby.next_node == len(nearby.tree.nodes):
            return False
        _fetch_batch(nearby)
        nearby.cursor = 0
    return True


@routine
def sweep_capsule(nearby: Nearby, capsule: Capsule, move: Vec3) -> Hit:
    """The first triangle in a capsule's way. One that it overlaps blocks only going deeper."""
    nearby.sweeps += 1
    best = MISS
    look_in(nearby, swept_box(capsule, move))
    while next_triangle(nearby):
        best = earlier_hit(best, capsule, move, nearby.triangles[nearby.cursor])
    return best


@routine
def deepest_overlap(nearby: Nearby, capsule: Capsule) -> tuple[Hit, float]:
    """The triangle that reaches furthest into a capsule, and how far."""
    deepest, depth = MISS, 0.0
    look_in(nearby, swept_box(capsule, ZERO))
    while next_triangle(nearby):
        triangle = nearby.triangles[nearby.cursor]
        near = contact(capsule, triangle)
        if -near.gap > depth:
            deepest, depth = hit_on(triangle, 0.0, near.normal, near.point), -near.gap
    return deepest, depth
