"""Rays, sweeps and overlaps of any length, against a level, its pieces and its characters."""

from footwork.collision.broad_phase import NONE, next_met
from footwork.collision.capsules import Targets, contact_with, hit_on_target, next_target
from footwork.collision.distance import contact
from footwork.collision.impact import NO_IMPACT, earlier_impact, earlier_ray_hit, soonest_hit
from footwork.collision.nearby import Nearby
from footwork.collision.pieces import LEVEL, Collider, Colliders, hit_in_world, is_on_layers
from footwork.collision.shapes import MISS, Box, Capsule, Hit, hit_on, swept_box
from footwork.collision.tree import ROOT, Tree, Walk, children_met, inverses, onward
from footwork.jit import Record, Table, inlined, kernel, outlined, routine, shared
from footwork.jit.eights import lowest_bit
from footwork.math import ZERO, Vec3
from footwork.math.poses import direction_to_local, to_local

RAY, SWEEP, OVERLAP = range(3)


class Query(Record):
    capsule: Capsule  # A ray starts at its base.
    move: Vec3
    hit: Hit
    distance: float  # Travelled before the hit; for an overlap, minus its depth.


class Ignored(Record):
    value: int  # A piece's slot, or a target's number.


class Filter(Record):
    layers: int
    ignored: Table[Ignored]  # In rising order.


@routine
def next_leaf(
    tree: Tree, walk: Walk, moving: Box, inverse: Vec3, limit: float
) -> tuple[Walk, int, int]:
    """The walk past the next leaf that a moving box meets, its first triangle, and those met."""
    while 0 <= walk.node < len(tree.nodes):
        node = tree.nodes[walk.node]
        met = children_met(node, moving, inverse, limit)
        if met and node.is_leaf:
            return onward(tree.nodes, walk, 0), int(node.first), met
        walk = onward(tree.nodes, walk, met)
    return walk, 0, 0


@outlined
def cast_ray(collider: Collider, layers: int, origin: Vec3, move: Vec3) -> Hit:
    """The first triangle from `origin` to `origin + move`, in a piece's own coordinates."""
    tree, best, inverse, box = collider.tree[0], MISS, inverses(move), Box(origin, origin)
    walk, first, met = next_leaf(tree, ROOT, box, inverse, 1.0)
    while met:
        while met:
            triangle, met = tree.triangles[first + lowest_bit(met)], met & (met - 1)
            if is_on_layers(collider, triangle.index, layers):
                best = earlier_ray_hit(best, origin, move, triangle)
        walk, first, met = next_leaf(tree, walk, box, inverse, best.fraction)
    return best


@outlined
def _cast_capsule(collider: Collider, layers: int, capsule: Capsule, move: Vec3) -> Hit:
    tree, best, inverse, box = collider.tree[0], NO_IMPACT, inverses(move), swept_box(capsule, ZERO)
    walk, first, met = next_leaf(tree, ROOT, box, inverse, 1.0)
    while met:
        while met:
            triangle, met = tree.triangles[first + lowest_bit(met)], met & (met - 1)
            if is_on_layers(collider, triangle.index, layers):
                soonest = soonest_hit(capsule, move, triangle)
                best = earlier_impact(best, capsule, move, triangle, soonest)
        walk, first, met = next_leaf(tree, walk, box, inverse, best.time)
    return best.hit


@outlined
def _overlap(collider: Collider, layers: int, capsule: Capsule) -> Hit:
    """The deepest, with minus its depth for a fraction."""
    tree, best, inverse, box = collider.tree[0], MISS, inverses(ZERO), swept_box(capsule, ZERO)
    walk, first, met = next_leaf(tree, ROOT, box, inverse, 1.0)
    while met:
        while met:
            triangle, met = tree.triangles[first + lowest_bit(met)], met & (met - 1)
            near = contact(capsule, triangle)
            if near.gap < min(best.fraction, 0.0) and is_on_layers(
                collider, triangle.index, layers
            ):
                best = hit_on(triangle, near.gap, near.normal, near.point)
        walk, first, met = next_leaf(tree, walk, box, inverse, 1.0)
    return best


@inlined
def _is_ignored(ignored: Table[Ignored], value: int) -> bool:
    low, high = 0, len(ignored)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ignored[middle].value < value else (low, middle)
    return low < len(ignored) and ignored[low].value == value


@inlined
def _first_of(best: Hit, hit: Hit) -> Hit:
    """A tie goes to the lower number, so that the order of testing does not matter."""
    is_tie = hit.fraction == best.fraction and (hit.triangle < best.triangle or not best.found)
    return hit if hit.found and (hit.fraction < best.fraction or is_tie) else best


@inlined
def _is_seen(colliders: Colliders, piece: int, seen: Filter) -> bool:
    return colliders.rows[piece].layer & seen.layers != 0 and not _is_ignored(seen.ignored, piece)


@outlined
def _ask_piece(colliders: Colliders, piece: int, layers: int, kind: int, query: Query) -> Hit:
    collider, capsule, move = colliders.rows[piece], query.capsule, query.move
    if collider.is_placed:
        pose = collider.pose
        axis, move = direction_to_local(pose, capsule.axis), direction_to_local(pose, move)
        capsule = Capsule(to_local(pose, capsule.base), axis, capsule.radius)
    if kind == RAY:
        hit = cast_ray(collider, layers, capsule.base, move)
    elif kind == SWEEP:
        hit = _cast_capsule(collider, layers, capsule, move)
    else:
        hit = _overlap(collider, layers, capsule)
    return hit_in_world(colliders, piece, hit) if hit.found else MISS


@routine
def _ask_pieces(colliders: Colliders, seen: Filter, kind: int, query: Query) -> Hit:
    best, box, inverse = MISS, swept_box(query.capsule, ZERO), inverses(query.move)
    if _is_seen(colliders, LEVEL, seen):
        best = _ask_piece(colliders, LEVEL, seen.layers, kind, query)
    for tree in (colliders.merged_pieces, colliders.still, colliders.moving):
        leaf = next_met(tree, box, inverse, abs(best.fraction), NONE)
        while leaf != NONE:
            piece = int(tree.nodes[leaf].second)
            if _is_seen(colliders, piece, seen):
                best = _first_of(best, _ask_piece(colliders, piece, seen.layers, kind, query))
            leaf = next_met(tree, box, inverse, abs(best.fraction), leaf)
    return best


@routine
def _ask_targets(targets: Targets, seen: Filter, kind: int, query: Query, best: Hit) -> Hit:
    box, inverse = swept_box(query.capsule, ZERO), inverses(query.move)
    leaf = next_target(targets, box, inverse, abs(best.fraction), 0)
    while leaf >= 0:
        for item in range(targets.boxes.branches[leaf].start, targets.boxes.branches[leaf].stop):
            target = targets.rows[targets.boxes.items[item].index]
            if not target.layer & seen.layers or _is_ignored(seen.ignored, target.number):
                continue
            if kind == OVERLAP:
                gap, normal, point = contact_with(query.capsule, target.capsule)
                best = _first_of(best, Hit(gap < 0.0, gap, normal, point, normal, target.number))
            else:
                best = _first_of(best, hit_on_target(query.capsule, query.move, target))
        leaf = next_target(targets, box, inverse, abs(best.fraction), leaf + 1)
    return best


@kernel
def answer(
    colliders: Colliders, targets: Targets, seen: Filter, kind: int, queries: Table[Query]
) -> None:
    for row in range(len(queries)):
        query = queries[row]
        hit = _ask_targets(targets, seen, kind, query, _ask_pieces(colliders, seen, kind, query))
        query.hit, query.distance = hit, hit.fraction * query.move.length()
        if kind == OVERLAP:
            query.distance = min(hit.fraction, 0.0)


@inlined
def cast_ray_at_pieces(
    colliders: Colliders, layers: int, origin: Vec3, move: Vec3, best: Hit
) -> Hit:
    """The first of `best` and a ray's hits on the pieces other than the level."""
    box, inverse = Box(origin, origin), inverses(move)
    for tree in (colliders.merged_pieces, colliders.still, colliders.moving):
        leaf = next_met(tree, box, inverse, best.fraction, NONE) if tree.root else NONE
        while leaf != NONE:
            piece = int(tree.nodes[leaf].second)
            collider = colliders.rows[piece]
            if collider.layer & layers:
                start, way = (
                    to_local(collider.pose, origin),
                    direction_to_local(collider.pose, move),
                )
                hit = cast_ray(collider, layers, start, way)
                best = _first_of(best, hit_in_world(colliders, piece, hit) if hit.found else MISS)
            leaf = next_met(tree, box, inverse, best.fraction, leaf)
    return best


@shared
def cast_ray_in(colliders: Colliders, layers: int, origin: Vec3, move: Vec3) -> Hit:
    """A ray as a tick casts it, against the pieces alone. Kernels then hold no other query."""
    level = colliders.rows[LEVEL]
    best = cast_ray(level, layers, origin, move) if level.layer & layers else MISS
    return cast_ray_at_pieces(colliders, layers, origin, move, best)


@inlined
def cast_ray_among(nearby: Nearby, origin: Vec3, move: Vec3) -> Hit:
    """Against what the character in hand collides with."""
    return cast_ray_in(nearby.colliders[0], nearby.layers, origin, move)
