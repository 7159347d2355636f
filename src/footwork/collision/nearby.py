"""The triangles around one character, fetched from the tree once and used for many sweeps.

    look_in(nearby, box)
    while next_triangle(nearby):
        triangle = nearby.triangles[nearby.cursor]

A box that holds more triangles than the list can is served in batches, so none is ever missed.
"""

from typing import Annotated

from footwork.collision.broad_phase import NONE, next_touching
from footwork.collision.pieces import (
    DEFAULT_LAYER,
    EVERY_LAYER,
    LEVEL,
    NO_PIECE,
    Collider,
    Colliders,
    box_to_local,
    number_in,
    piece_of,
    place_triangle,
    shift_at,
)
from footwork.collision.shapes import Box, Triangle, contains, merged
from footwork.collision.tree import ROOT, WIDTH, Node, Tree, Walk, children_touching, onward
from footwork.collision.vicinity import Vicinity, keep_up, serves
from footwork.jit import Record, Table, inlined, outlined, routine, shared
from footwork.jit.eights import lowest_bit
from footwork.math import Vec3

MOST_FENCES = 16
ANY_PIECE, UNMOVED_PIECES, FIXED_PIECES = -1, -2, -3

_MERGED = -2  # In place of a piece.
_CAPACITY = 256  # All the triangles of a vicinity fit.
_ONE_WAY_TILT = 0.1  # The cosine past which a one-way triangle is a side, and never blocks.


class Fence(Record):
    """A plane that keeps one solid character from another for one tick."""

    point: Vec3
    normal: Vec3
    slack: float  # The gap that would be left after the expected move.
    character: int  # Its id.


class Fences(Record):
    count: int
    planes: Annotated[Table[Fence], MOST_FENCES]


class Nearby(Record):
    colliders: Table[Colliders]  # One row.
    fences: Table[Fences]  # By character; empty if none is solid.
    vicinities: Table[Vicinity]  # By character; or empty.
    row: int  # Whose fences and vicinity count.
    layers: int  # Those that it collides with.
    only: int  # The one platform to fetch from, or one of those three.
    ignored: int
    passing: int  # A platform that this character is inside; or 0.
    up: Vec3  # It stands on a one-way triangle only if the sphere at its feet was clear above it.
    sole: Vec3
    clearance: float
    ground: Vec3  # The normal of the floor, which makes sweeps quicker and changes no result.

    triangles: Table[Triangle]
    count: int
    cursor: int
    box: Box
    whole: bool  # Whether the list holds every triangle in the box.
    piece: int  # Where the next batch starts: a piece, its leaf, and a walk. NO_PIECE at the end.
    is_moving: bool
    leaf: int
    walk: Walk
    sweeps: int  # Running totals, for profiles.
    tested: int


def new_nearby(colliders: Colliders) -> Nearby:
    return Nearby.new(
        colliders=colliders._table,
        triangles=Table(Triangle, _CAPACITY),
        layers=EVERY_LAYER,
        only=ANY_PIECE,
        ignored=NO_PIECE,
    )


@routine
def restrict(nearby: Nearby, only: int, ignored: int) -> None:
    nearby.only, nearby.ignored, nearby.whole = only, ignored, False


@inlined
def _is_wanted(nearby: Nearby, collider: Collider, piece: int) -> bool:
    if nearby.only >= 0:
        return piece == nearby.only and collider.layer & nearby.layers != 0
    if piece == nearby.ignored or (collider.moved and nearby.only == UNMOVED_PIECES):
        return False
    if collider.can_move and nearby.only == FIXED_PIECES:
        return False
    return collider.layer & nearby.layers != 0 and (piece == LEVEL or piece != nearby.passing)


@inlined
def _copy_from_leaf(nearby: Nearby, count: int, tree: Tree, leaf: Node, children: int) -> int:
    """Put these triangles in the list after its first `count`. Returns how many it then has."""
    found, triangles, first = nearby.triangles, tree.triangles, leaf.first
    while children:
        found[count] = triangles[first + lowest_bit(children)]
        children, count = children & (children - 1), count + 1
    return count


@inlined
def _add_from_vicinity(nearby: Nearby, vicinity: Vicinity, tree: Tree, box: Box) -> None:
    count, leaves = nearby.count, vicinity.leaves
    # With no branch between them, the processor waits for all the leaves at once.
    for place in range(vicinity.count):
        leaves[place].touched = children_touching(tree.nodes[leaves[place].index], box)
    for place in range(vicinity.count):
        leaf = leaves[place]
        count = _copy_from_leaf(nearby, count, tree, tree.nodes[leaf.index], leaf.touched)
    nearby.count = count


@outlined
def _add_from_tree(nearby: Nearby, tree: Tree, box: Box) -> bool:
    """Returns whether all fitted. If not, the next call goes on from there."""
    if nearby.piece == LEVEL and len(nearby.vicinities):
        vicinity = nearby.vicinities[nearby.row]
        if serves(vicinity, box):
            _add_from_vicinity(nearby, vicinity, tree, box)
            return True
    nodes, walk, count = tree.nodes, nearby.walk, nearby.count
    while 0 <= walk.node < len(nodes):
        node = nodes[walk.node]
        children = children_touching(node, box)
        if node.is_leaf and children:
            if count + WIDTH > len(nearby.triangles):
                nearby.walk, nearby.count = walk, count
                return False
            children, count = 0, _copy_from_leaf(nearby, count, tree, node, children)
        walk = onward(nodes, walk, children)
    nearby.walk, nearby.count = ROOT, count
    return True


@outlined
def _add_from_piece(nearby: Nearby, collider: Collider) -> bool:
    pose, first, kept = collider.pose, nearby.count, nearby.count
    box = box_to_local(pose, nearby.box) if collider.is_placed else nearby.box
    fitted = _add_from_tree(nearby, collider.tree[0], box)
    for row in range(first, nearby.count):
        triangle = nearby.triangles[row]
        place_triangle(collider, triangle)
        if not len(collider.rules) or _blocks(nearby, collider, triangle):
            triangle.index = number_in(nearby.piece, triangle.index)
            if kept != row:
                nearby.triangles[kept] = triangle
            kept += 1
    nearby.count = kept
    return fitted


@outlined
def _add_merged(nearby: Nearby, colliders: Colliders) -> bool:
    first = kept = nearby.count
    fitted = _add_from_tree(nearby, colliders.merged, nearby.box)
    if colliders.has_lost_some:
        for row in range(first, nearby.count):
            nearby.triangles[kept] = nearby.triangles[row]
            kept += colliders.rows[piece_of(nearby.triangles[row].index)].is_merged
        nearby.count = kept
    return fitted


@inlined
def _blocks(nearby: Nearby, collider: Collider, triangle: Triangle) -> bool:
    rule, normal = collider.rules[collider.tree[0].parts[triangle.index].value], triangle.normal
    if not (rule.layer & nearby.layers and rule.one_way):
        return rule.layer & nearby.layers != 0
    # A platform has moved already, and may have risen past the feet in this very tick.
    risen = max(shift_at(collider, nearby.sole).dot(normal), 0.0) if collider.moved else 0.0
    is_above = (nearby.sole - triangle.a).dot(normal) + risen >= nearby.clearance
    return is_above and normal.dot(nearby.up) > _ONE_WAY_TILT


@inlined
def _go_to_the_next_piece(nearby: Nearby, colliders: Colliders) -> None:
    if nearby.piece == LEVEL and colliders.merged_pieces.root != NONE:
        nearby.piece = _MERGED
        return
    nearby.piece = NO_PIECE
    if colliders.still.root != NONE and not nearby.is_moving:
        nearby.leaf = next_touching(colliders.still, nearby.box, nearby.leaf)
        if nearby.leaf != NONE:
            nearby.piece = colliders.still.nodes[nearby.leaf].second
            return
    if colliders.moving.root != NONE and nearby.only != FIXED_PIECES:
        nearby.is_moving = True
        nearby.leaf = next_touching(colliders.moving, nearby.box, nearby.leaf)
        if nearby.leaf != NONE:
            nearby.piece = colliders.moving.nodes[nearby.leaf].second


@shared
def _fetch_batch(nearby: Nearby) -> None:
    colliders, nearby.count = nearby.colliders[0], 0
    while nearby.piece != NO_PIECE:
        collider, fitted = colliders.rows[max(nearby.piece, LEVEL)], True
        if nearby.piece == _MERGED:
            if nearby.layers & DEFAULT_LAYER and nearby.only < 0:
                fitted = _add_merged(nearby, colliders)
        elif _is_wanted(nearby, collider, nearby.piece):
            if nearby.piece == LEVEL and not len(collider.rules):
                fitted = _add_from_tree(nearby, collider.tree[0], nearby.box)
            else:
                fitted = _add_from_piece(nearby, collider)
        if not fitted:
            return
        _go_to_the_next_piece(nearby, colliders)


@routine
def fetch(nearby: Nearby, box: Box) -> None:
    """Fetch a box's triangles now, so that the sweeps inside it need not."""
    nearby.box, nearby.piece, nearby.is_moving, nearby.leaf = box, LEVEL, False, NONE
    nearby.walk = ROOT
    _fetch_batch(nearby)
    nearby.whole = nearby.piece == NO_PIECE


@routine
def fetch_for_move(nearby: Nearby, box: Box, move: Vec3) -> None:
    """`fetch` for a character that is likely to go on moving so."""
    if len(nearby.vicinities):
        keep_up(nearby.vicinities[nearby.row], nearby.colliders[0].rows[LEVEL].tree[0], box, move)
    fetch(nearby, box)


@inlined
def _holds(nearby: Nearby, box: Box) -> bool:
    return nearby.whole and contains(nearby.box, box)


@routine
def fetch_also(nearby: Nearby, box: Box) -> None:
    """Fetch a box's triangles and keep those in hand, for sweeps that will come back to them."""
    if not _holds(nearby, box):
        fetch(nearby, merged(nearby.box, box) if nearby.whole else box)


@inlined
def look_in(nearby: Nearby, box: Box) -> None:
    """Start on the triangles in a box. Some from just outside it may come with them."""
    if not _holds(nearby, box):
        fetch(nearby, box)
    nearby.cursor = -1


@inlined
def next_triangle(nearby: Nearby) -> bool:
    nearby.cursor += 1
    while nearby.cursor == nearby.count:
        nearby.tested += nearby.count
        if nearby.piece == NO_PIECE:
            return False
        _fetch_batch(nearby)
        nearby.cursor = 0
    return True
