"""Up to sixteen rays from one point, which walk the level's tree together.

A node is visited once, with all the rays that reach it. Their tests do not wait for each other, so
the processor overlaps them.
"""

from typing import Annotated

from footwork.collision.impact import earlier_ray_hit
from footwork.collision.pieces import LEVEL, Collider, Colliders, is_on_layers
from footwork.collision.queries import cast_ray_at_pieces
from footwork.collision.shapes import MISS, Box, Hit
from footwork.collision.tree import WIDTH, Node, children_met, inverses
from footwork.jit import Record, Table, inlined, routine
from footwork.jit.eights import lowest_bit
from footwork.math import Vec3

MOST_RAYS = 16


class Ray(Record):
    move: Vec3
    inverse: Vec3
    hit: Hit


class PendingNode(Record):
    node: int
    rays: int  # Those that reach it, as bits.


class Bundle(Record):
    """Fill in the origin, the count and the rays' moves, and then `cast_bundle`."""

    origin: Vec3
    count: int
    rays: Annotated[Table[Ray], MOST_RAYS]
    stack: Table[PendingNode]


def new_bundle(colliders: Colliders) -> Bundle:
    return Bundle.new(stack=Table(PendingNode, len(colliders.rows[LEVEL].tree[0].nodes) + 1))


@routine
def cast_bundle(colliders: Colliders, layers: int, bundle: Bundle) -> None:
    """Give each ray the hit that `cast_ray_in` would."""
    for index in range(bundle.count):
        ray = bundle.rays[index]
        ray.inverse, ray.hit = inverses(ray.move), MISS
    if colliders.rows[LEVEL].layer & layers:
        _cast_at_level(colliders.rows[LEVEL], layers, bundle)
    for index in range(bundle.count):
        ray = bundle.rays[index]
        ray.hit = cast_ray_at_pieces(colliders, layers, bundle.origin, ray.move, ray.hit)


@inlined
def _cast_at_level(level: Collider, layers: int, bundle: Bundle) -> None:
    nodes, stack, start = level.tree[0].nodes, bundle.stack, Box(bundle.origin, bundle.origin)
    stack[0].node, stack[0].rays = 0, (1 << bundle.count) - 1
    waiting = min(len(nodes), 1)
    while waiting:
        waiting -= 1
        node, rays = nodes[stack[waiting].node], stack[waiting].rays
        children, first_four, last_four = _sort_by_child(bundle, start, node, rays)
        if node.is_leaf:
            while children:
                child, children = lowest_bit(children), children & (children - 1)
                rays = _rays_at(child, first_four, last_four)
                _test_triangle(level, layers, bundle, node.first + child, rays)
        elif children:
            # The first child is visited first, so a tie falls as it does for a lone ray.
            for child in range(WIDTH - 1, -1, -1):
                stack[waiting].node = node.first + child
                stack[waiting].rays = _rays_at(child, first_four, last_four)
                waiting += children >> child & 1


@inlined
def _sort_by_child(bundle: Bundle, start: Box, node: Node, rays: int) -> tuple[int, int, int]:
    """The children that some ray meets; and for each of four and four more, which rays do."""
    children, first_four, last_four = 0, 0, 0
    while rays:
        index, rays = lowest_bit(rays), rays & (rays - 1)
        ray = bundle.rays[index]
        met = children_met(node, start, ray.inverse, ray.hit.fraction)
        children |= met
        first_four |= _sixteen_apart(met) << index
        last_four |= _sixteen_apart(met >> 4) << index
    return children, first_four, last_four


@inlined
def _sixteen_apart(bits: int) -> int:
    """The lowest four, moved to places 0, 16, 32 and 48."""
    return (bits & 0xF) * 0x0000_2000_4000_8001 & 0x0001_0001_0001_0001


@inlined
def _rays_at(child: int, first_four: int, last_four: int) -> int:
    return (first_four if child < 4 else last_four) >> (16 * (child & 3)) & 0xFFFF


@inlined
def _test_triangle(level: Collider, layers: int, bundle: Bundle, row: int, rays: int) -> None:
    triangle = level.tree[0].triangles[row]
    while rays and is_on_layers(level, triangle.index, layers):
        ray, rays = bundle.rays[lowest_bit(rays)], rays & (rays - 1)
        ray.hit = earlier_ray_hit(ray.hit, bundle.origin, ray.move, triangle)
