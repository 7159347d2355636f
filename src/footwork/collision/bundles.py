"""Sixteen rays from one point, which walk the tree together.

Boxes are tested for all at once, in single precision and with a margin. Triangles get the exact
test of a single ray, so the answers are those of `cast_ray`.
"""

from typing import Annotated

from footwork.collision.impact import earlier_ray_hit
from footwork.collision.shapes import NO_TRIANGLE, SLOP, Hit
from footwork.collision.tree import Node, Tree, after, inverses, node_box
from footwork.jit import Record, Table, inlined, routine
from footwork.jit.lanes import WIDTH, Block, Lanes, greater, least, read, spread, write
from footwork.math import ZERO, Vec3

_MARGIN = 1e-5  # Of the longest ray: some twenty times what single precision can lose.
_LARGEST_INVERSE = 1e25  # Times any distance, it still fits single precision.


class Ray(Record):
    move: Vec3
    fraction: float  # The share of it that is free.


class _Inverses(Record):
    """One over the rays' moves along an axis. In each lane, one of the two is zero."""

    forward: Block
    backward: Block


class Bundle(Record):
    origin: Vec3
    count: int
    rays: Annotated[Table[Ray], WIDTH]
    x: _Inverses
    y: _Inverses
    z: _Inverses
    limits: Block  # Minus the fractions.
    misses: Block  # Above zero where a ray misses the last box.


@routine
def cast_bundle(tree: Tree, bundle: Bundle) -> None:
    """Find the fractions, given the origin, the count and the moves."""
    reach = SLOP + _MARGIN * _fill_lanes(bundle)
    margin, index = Vec3(reach, reach, reach), 0
    while index < len(tree.nodes):
        node = tree.nodes[index]
        box = node_box(node)
        low, high = box.low - bundle.origin - margin, box.high - bundle.origin + margin
        enter, leave = spread(0.0), read(bundle.limits)
        enter, leave = _narrowed(enter, leave, bundle.x, low.x, high.x)
        enter, leave = _narrowed(enter, leave, bundle.y, low.y, high.y)
        enter, leave = _narrowed(enter, leave, bundle.z, low.z, high.z)
        entered = least(enter + leave) <= 0.0
        if entered and node.count:
            write(bundle.misses, enter + leave)
            _test_leaf(tree, node, bundle)
        index = after(node, index, entered)


@inlined
def _fill_lanes(bundle: Bundle) -> float:
    """Returns the longest ray's length."""
    longest = 0.0
    write(bundle.limits, spread(1.0))  # Spare lanes end before they begin.
    for lane in range(bundle.count):
        ray = bundle.rays[lane]
        ray.fraction, bundle.limits.lanes[lane].value = 1.0, -1.0
        longest, inverse = max(longest, ray.move.dot(ray.move)), inverses(ray.move)
        _set_inverse(bundle.x, lane, inverse.x)
        _set_inverse(bundle.y, lane, inverse.y)
        _set_inverse(bundle.z, lane, inverse.z)
    return float(longest**0.5)


@inlined
def _set_inverse(axis: _Inverses, lane: int, inverse: float) -> None:
    axis.forward.lanes[lane].value = min(max(inverse, 0.0), _LARGEST_INVERSE)
    axis.backward.lanes[lane].value = min(max(-inverse, 0.0), _LARGEST_INVERSE)


@inlined
def _narrowed(
    enter: Lanes, leave: Lanes, axis: _Inverses, low: float, high: float
) -> tuple[Lanes, Lanes]:
    """The part of each ray that is also between two planes. `leave` is kept negated."""
    forward, backward = read(axis.forward), read(axis.backward)
    lows, highs = spread(low), spread(high)
    return (
        greater(enter, lows * forward - highs * backward),
        greater(leave, lows * backward - highs * forward),
    )


@inlined
def _test_leaf(tree: Tree, node: Node, bundle: Bundle) -> None:
    for lane in range(bundle.count):
        if bundle.misses.lanes[lane].value <= 0.0:
            ray = bundle.rays[lane]
            best = Hit(False, ray.fraction, ZERO, ZERO, ZERO, NO_TRIANGLE)
            for row in range(node.link, node.link + node.count):
                best = earlier_ray_hit(best, bundle.origin, ray.move, tree.triangles[row])
            ray.fraction, bundle.limits.lanes[lane].value = best.fraction, -best.fraction
