"""The pieces of a scene as collision sees them: each is a tree in its own coordinates, and a pose.

A piece goes by its slot, and the level has slot 0. A triangle's number holds both its piece's slot
and its index in that piece.
"""

from typing import Any, TypeVar

from footwork.collision.broad_phase import NONE, BroadPhase, next_touching
from footwork.collision.shapes import Box, Hit, Triangle, boxes_touch
from footwork.collision.tree import Tree
from footwork.jit import Record, Table, inlined, outlined, routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import (
    UNMOVED,
    Pose,
    direction_to_local,
    direction_to_world,
    to_local,
    to_world,
)

Numbers = TypeVar("Numbers", int, Any)  # From Python, also arrays of them.

LEVEL, NO_PIECE = 0, -1
CHARACTER = 1 << 30  # Stands for a piece. The index is then the character's id.
EVERY_LAYER, DEFAULT_LAYER = -1, 1

_INDEX_BITS = 32


class PartRule(Record):
    layer: int  # One bit; none if the part is switched off.
    one_way: bool


class Collider(Record):
    tree: Table[Tree]  # One row.
    layer: int  # One bit; or all, if its parts have rules.
    rules: Table[PartRule]  # By part. Empty if all are alike, and block both ways.
    is_placed: bool  # Anywhere but at the origin, unturned.
    moved: bool
    box: Box  # Around where it is, and was a tick ago.
    pose: Pose
    previous: Pose  # One tick earlier.
    pace: float  # Its true speed over that from `previous` to `pose`.
    bounds: Box  # In its own coordinates, with its markup.
    leaf: int
    is_merged: bool
    can_move: bool
    is_resting: bool  # A prop that has not moved, and so is kept with the static pieces.


class Colliders(Record):
    rows: Table[Collider]  # By slot.
    merged: Tree  # Of small static pieces, in the world's coordinates, with triangles' numbers.
    has_lost_some: bool  # Of those pieces. Their triangles are still in that tree.
    merged_pieces: BroadPhase
    still: BroadPhase  # Of the other static pieces but the level, and of props at rest.
    moving: BroadPhase  # Of the platforms and the other props, with room around each.


def colliders_of_level(tree: Tree) -> Colliders:
    """A scene of one level."""
    level = Collider.new(tree=tree._table, layer=EVERY_LAYER, pose=UNMOVED, previous=UNMOVED)
    return Colliders.new(rows=level._table)


@inlined
def piece_of(triangle: Numbers) -> Numbers:
    return triangle >> _INDEX_BITS


@inlined
def index_of(triangle: Numbers) -> Numbers:
    return triangle & ((1 << _INDEX_BITS) - 1)


@inlined
def number_in(piece: int, index: int) -> int:
    return (piece << _INDEX_BITS) + index


@inlined
def is_added(piece: int) -> bool:
    """Whether it is a piece, and not the level."""
    return LEVEL < piece < CHARACTER


@inlined
def is_on_layers(collider: Collider, index: int, layers: int) -> bool:
    """Whether a triangle is on any of these layers, given that its piece is."""
    if not len(collider.rules):
        return True
    return collider.rules[collider.tree[0].parts[index].value].layer & layers != 0


@outlined
def next_in(colliders: Colliders, tree: BroadPhase, box: Box, after: int) -> int:
    """The piece with the least slot above `after` that touches a box; or NO_PIECE."""
    least, leaf = NO_PIECE, next_touching(tree, box, NONE)
    while leaf != NONE:
        piece = tree.nodes[leaf].second
        is_next = piece > after and (piece < least or least == NO_PIECE)
        if is_next and boxes_touch(colliders.rows[piece].box, box):
            least = piece
        leaf = next_touching(tree, box, leaf)
    return least


@inlined
def next_piece(colliders: Colliders, box: Box, after: int) -> int:
    """Of any kind. A walk in order of slot begins with LEVEL, and ends with NO_PIECE."""
    least = NO_PIECE
    for tree in (colliders.merged_pieces, colliders.still, colliders.moving):
        piece = next_in(colliders, tree, box, after) if tree.root != NONE else NO_PIECE
        least = max(least, piece) if min(least, piece) == NO_PIECE else min(least, piece)
    return least


@inlined
def place_triangle(collider: Collider, triangle: Triangle) -> None:
    """From a piece's own coordinates to the world's."""
    if collider.is_placed:
        pose = collider.pose
        triangle.a, triangle.b = to_world(pose, triangle.a), to_world(pose, triangle.b)
        triangle.c = to_world(pose, triangle.c)
        triangle.normal = direction_to_world(pose, triangle.normal)


@inlined
def _unsigned(pose: Pose) -> Pose:
    x, y, z = pose.x, pose.y, pose.z
    return Pose(pose.origin, x.maximum(-x), y.maximum(-y), z.maximum(-z))


@routine
def box_to_local(pose: Pose, box: Box) -> Box:
    middle = to_local(pose, (box.low + box.high) * 0.5)
    half = direction_to_local(_unsigned(pose), (box.high - box.low) * 0.5)
    return Box(middle - half, middle + half)


@routine
def box_to_world(pose: Pose, box: Box) -> Box:
    middle = to_world(pose, (box.low + box.high) * 0.5)
    half = direction_to_world(_unsigned(pose), (box.high - box.low) * 0.5)
    return Box(middle - half, middle + half)


@routine
def hit_in_world(colliders: Colliders, piece: int, hit: Hit) -> Hit:
    """From a hit in a piece's own coordinates."""
    _, fraction, normal, point, face, index = hit
    if colliders.rows[piece].is_placed:
        pose = colliders.rows[piece].pose
        normal, face = direction_to_world(pose, normal), direction_to_world(pose, face)
        point = to_world(pose, point)
    return Hit(True, fraction, normal, point, face, number_in(piece, index))


@routine
def shift_at(collider: Collider, point: Vec3) -> Vec3:
    """How far the last tick moved the part of a piece that was at `point`."""
    return to_world(collider.pose, to_local(collider.previous, point)) - point


@routine
def velocity_at(collider: Collider, point: Vec3, tick_seconds: float) -> Vec3:
    """Of the part of a piece that is at `point`."""
    before = point - (collider.pose.origin - collider.previous.origin)
    return shift_at(collider, before) * (collider.pace / tick_seconds) if collider.moved else ZERO


@routine
def turned_with(collider: Collider, direction: Vec3) -> Vec3:
    return direction_to_world(collider.pose, direction_to_local(collider.previous, direction))
