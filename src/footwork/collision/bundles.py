"""Eight rays from one point, which walk the level's tree together and share each box's test."""

from typing import Annotated

from footwork.collision.impact import earlier_ray_hit
from footwork.collision.pieces import LEVEL, Collider, Colliders, counts
from footwork.collision.queries import cast_ray_at_pieces
from footwork.collision.shapes import MISS, Box, Capsule, Hit, merged, swept_box
from footwork.collision.tree import (
    ROOT,
    WIDTH,
    Node,
    child_box,
    children_touching,
    inverses,
    lanes_met,
    onward,
    times_within,
)
from footwork.jit import Record, Table, inlined, routine
from footwork.jit.eights import EightSingles, loaded, lowest_bit, spread
from footwork.math import ZERO, Vec3


class Ray(Record):
    move: Vec3
    hit: Hit


class Bundle(Record):
    """Fill in the origin, the count and the rays' moves, and then `cast_bundle`."""

    origin: Vec3
    count: int
    rays: Annotated[Table[Ray], WIDTH]
    inverse_x: EightSingles
    inverse_y: EightSingles
    inverse_z: EightSingles
    limit: EightSingles  # The fraction of each ray's hit so far.


@routine
def cast_bundle(colliders: Colliders, layers: int, bundle: Bundle) -> None:
    """Give each ray the hit that `cast_ray_in` would."""
    around = _aim(bundle)
    if colliders.rows[LEVEL].layer & layers:
        _cast_at_level(colliders.rows[LEVEL], layers, bundle, around)
    for lane in range(bundle.count):
        ray = bundle.rays[lane]
        ray.hit = cast_ray_at_pieces(colliders, layers, bundle.origin, ray.move, ray.hit)


@inlined
def _aim(bundle: Bundle) -> Box:
    """Fill in the lanes, and return a box around all the rays."""
    around = Box(bundle.origin, bundle.origin)
    for lane in range(bundle.count):
        ray = bundle.rays[lane]
        inverse = inverses(ray.move)
        bundle.inverse_x.lanes[lane].value = inverse.x
        bundle.inverse_y.lanes[lane].value = inverse.y
        bundle.inverse_z.lanes[lane].value = inverse.z
        ray.hit, bundle.limit.lanes[lane].value = MISS, 1.0
        around = merged(around, swept_box(Capsule(bundle.origin, ZERO, 0.0), ray.move))
    return around


@inlined
def _cast_at_level(level: Collider, layers: int, bundle: Bundle, around: Box) -> None:
    tree, walk = level.tree[0], ROOT
    while 0 <= walk.node < len(tree.nodes):
        node, entered = tree.nodes[walk.node], 0
        children = children_touching(node, around)
        while children:
            child, children = lowest_bit(children), children & (children - 1)
            rays = _rays_meeting(bundle, node, child)
            if not node.is_leaf:
                entered |= (rays != 0) << child
            elif rays:
                _test_triangle(level, layers, bundle, rays, node.first + child)
        walk = onward(tree.nodes, walk, entered)


@inlined
def _rays_meeting(bundle: Bundle, node: Node, child: int) -> int:
    """A bit for each ray that reaches a child's box before its hit so far."""
    (x, y, z), (low, high) = bundle.origin, child_box(node, child)
    along_x = times_within(spread(low.x), spread(high.x), x, x, loaded(bundle.inverse_x))
    along_y = times_within(spread(low.y), spread(high.y), y, y, loaded(bundle.inverse_y))
    along_z = times_within(spread(low.z), spread(high.z), z, z, loaded(bundle.inverse_z))
    return lanes_met(along_x, along_y, along_z, loaded(bundle.limit)) & ((1 << bundle.count) - 1)


@inlined
def _test_triangle(level: Collider, layers: int, bundle: Bundle, rays: int, row: int) -> None:
    triangle = level.tree[0].triangles[row]
    while rays and counts(level, triangle.index, layers):
        lane, rays = lowest_bit(rays), rays & (rays - 1)
        ray = bundle.rays[lane]
        ray.hit = earlier_ray_hit(ray.hit, bundle.origin, ray.move, triangle)
        bundle.limit.lanes[lane].value = ray.hit.fraction
