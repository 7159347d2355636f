"""Whether a point is inside a solid. `solid_finding.py` says what counts as one."""

from footwork.collision.box_tree import Item, next_touching
from footwork.collision.impact import earlier_ray_hit
from footwork.collision.nearby import Nearby, look_in, next_triangle
from footwork.collision.pieces import (
    LEVEL,
    NO_PIECE,
    Collider,
    Colliders,
    box_to_local,
    box_to_world,
    hit_in_world,
    is_on_layers,
    next_piece,
)
from footwork.collision.queries import Query, next_leaf
from footwork.collision.shapes import MISS, Box, Capsule, Hit, in_order, swept_box
from footwork.collision.tree import ROOT, Tree, inverses
from footwork.jit import Table, inlined, kernel, outlined, routine
from footwork.jit.eights import lowest_bit
from footwork.math import ZERO, Vec3
from footwork.math.poses import direction_to_local, to_local

# A ray through an edge meets both its triangles. One that leans so is all but sure to miss edges.
_LEAN = Vec3(0.7548776662e-5, 0.5698402910e-5, -0.4301597090e-5)


@outlined
def exit_from_shell(tree: Tree, shell: Item, point: Vec3, direction: Vec3) -> Hit:
    """Where a ray first leaves a closed shell, if it leaves more often than it enters."""
    move = (direction + _LEAN) * (2.0 * (shell.box.high - shell.box.low).length())
    best, exits, inverse, box = MISS, 0, inverses(move), Box(point, point)
    walk, first, met = next_leaf(tree, ROOT, box, inverse, 1.0)
    while met:
        while met:
            triangle, met = tree.triangles[first + lowest_bit(met)], met & (met - 1)
            if tree.shells[triangle.index].value == shell.index:
                hit = earlier_ray_hit(MISS, point, move, triangle)
                exits += hit.found * (1 if triangle.normal.dot(move) > 0.0 else -1)
                best = hit if hit.fraction < best.fraction else best
        walk, first, met = next_leaf(tree, walk, box, inverse, 1.0)
    return best if exits > 0 else MISS


@outlined
def _exit_from_solid(tree: Tree, point: Vec3, direction: Vec3) -> Hit:
    item = next_touching(tree.solids, Box(point, point), 0)
    while item >= 0:
        hit = exit_from_shell(tree, tree.solids.items[item], point, direction)
        if hit.found:
            return hit
        item = next_touching(tree.solids, Box(point, point), item + 1)
    return MISS


@inlined
def _blocks_both_ways(collider: Collider, index: int, layers: int) -> bool:
    if len(collider.rules) and collider.rules[collider.tree[0].parts[index].value].one_way:
        return False
    return collider.layer & layers != 0 and is_on_layers(collider, index, layers)


@outlined
def _holds_a_piece(colliders: Colliders, piece: int, shell: Box) -> bool:
    """Then it may be a room or a sky box, as one that holds another shell of its own mesh may."""
    pose, other = colliders.rows[piece].pose, LEVEL
    while other != NO_PIECE:
        collider = colliders.rows[other]
        low, high = box_to_local(pose, box_to_world(collider.pose, collider.bounds))
        is_inside = in_order(shell.low, low) and in_order(high, shell.high)
        if is_inside and other != piece and len(collider.tree[0].triangles):
            return True
        other = next_piece(colliders, box_to_world(pose, shell), other)
    return False


@outlined
def exit_from_solid_among(nearby: Nearby, point: Vec3, direction: Vec3) -> Hit:
    """Where a ray leaves a solid that it starts in, of any piece. Normals face out."""
    colliders, piece = nearby.colliders[0], LEVEL
    while piece != NO_PIECE:
        collider = colliders.rows[piece]
        start, way = to_local(collider.pose, point), direction_to_local(collider.pose, direction)
        tree = collider.tree[0]
        item = next_touching(tree.solids, Box(start, start), 0)
        while item >= 0:
            hit = exit_from_shell(tree, tree.solids.items[item], start, way)
            blocks = hit.found and _blocks_both_ways(collider, hit.triangle, nearby.layers)
            if blocks and not _holds_a_piece(colliders, piece, tree.solids.items[item].box):
                outward = Hit(True, 0.0, -hit.normal, hit.point, -hit.normal, hit.triangle)
                return hit_in_world(colliders, piece, outward)
            item = next_touching(tree.solids, Box(start, start), item + 1)
        piece = next_piece(colliders, Box(point, point), piece)
    return MISS


@routine
def backs_less_fronts(nearby: Nearby, origin: Vec3, move: Vec3) -> int:
    """Of all the triangles on a short line."""
    count, move = 0, move + _LEAN
    look_in(nearby, swept_box(Capsule(origin, ZERO, 0.0), move))
    while next_triangle(nearby):
        triangle = nearby.triangles[nearby.cursor]
        if earlier_ray_hit(MISS, origin, move, triangle).found:
            count += 1 if triangle.normal.dot(move) > 0.0 else -1
    return count


@kernel
def find_exits(tree: Tree, queries: Table[Query]) -> None:
    """For rays, whose moves are unit directions."""
    for row in range(len(queries)):
        queries[row].hit = _exit_from_solid(tree, queries[row].capsule.base, queries[row].move)
