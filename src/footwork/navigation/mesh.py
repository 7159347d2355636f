"""Free space as cells: trapezoids in the plan, with their south and north sides along x.

Corners are whole numbers of a unit that floats hold exactly, so sides match without tolerances.
"""

import math
from typing import NamedTuple

from footwork.collision.box_tree import BoxTree, next_touching
from footwork.collision.shapes import Box
from footwork.jit import Float32, Int32, Record, Table, inlined, outlined, routine, shared
from footwork.math import ZERO, Vec3
from footwork.math.poses import Pose

NONE = -1
HAIR = 1e-7  # In m.
SPACING = 0.4  # Of the heights of uneven ground, in m.

_MOST_CROSSINGS = 100_000


class MeshCell(Record):
    south: float
    north: float
    south_west: float
    south_east: float
    north_west: float
    north_east: float
    base: float  # Its heights count from here.
    cost: float
    kind: Int32
    first_height: Int32  # They are a grid, which is stretched over it.
    columns: Int32
    rows: Int32
    first_side: Int32
    side_count: Int32
    island: Int32  # Cells that can be walked between share one.


class Rise(Record):
    value: Float32


class Side(Record):
    """A stretch of a cell's outline, anticlockwise."""

    x: float
    y: float
    end_x: float
    end_y: float
    cell: int
    beyond: int  # The cell that it leads to; or NONE, for a wall.


class NavMesh(Record):
    plan: Pose
    unit: float
    rise: float
    cells: Table[MeshCell]
    heights: Table[Rise]
    sides: Table[Side]
    tree: BoxTree


class Place(NamedTuple):
    cell: int  # Or NONE.
    point: Vec3  # In the plan.


class Stride(NamedTuple):
    """How far a straight line stays in free space."""

    cell: int  # The last.
    arrived: bool
    point: Vec3
    length: float  # Along the ground.
    wall: int  # The side that stopped it; or NONE.


NOWHERE = Place(NONE, ZERO)


@inlined
def turn(first: Vec3, second: Vec3) -> float:
    """Positive if the second points to the left of the first."""
    return first.x * second.y - first.y * second.x


@inlined
def flat(vector: Vec3) -> Vec3:
    return Vec3(vector.x, vector.y, 0.0)


@inlined
def start_of(side: Side) -> Vec3:
    return Vec3(side.x, side.y, 0.0)


@inlined
def end_of(side: Side) -> Vec3:
    return Vec3(side.end_x, side.end_y, 0.0)


@inlined
def span_at(cell: MeshCell, y: float) -> tuple[float, float, float]:
    """Its western and eastern x there, and the share of the way north."""
    share = min(max((y - cell.south) / (cell.north - cell.south), 0.0), 1.0)
    west = cell.south_west + (cell.north_west - cell.south_west) * share
    return west, cell.south_east + (cell.north_east - cell.south_east) * share, share


@inlined
def holds(cell: MeshCell, point: Vec3) -> bool:
    if not cell.south - HAIR <= point.y <= cell.north + HAIR:
        return False
    west, east, _ = span_at(cell, point.y)
    return west - HAIR <= point.x <= east + HAIR


@routine
def height_in(heights: Table[Rise], cell: MeshCell, point: Vec3) -> float:
    west, east, share = span_at(cell, point.y)
    across = min(max((point.x - west) / max(east - west, HAIR), 0.0), 1.0) * (cell.columns - 1)
    along = share * (cell.rows - 1)
    column, row = min(int(across), cell.columns - 2), min(int(along), cell.rows - 2)
    first, across = cell.first_height + row * cell.columns + column, across - column
    along = along - row
    second = first + cell.columns
    south = heights[first].value * (1.0 - across) + heights[first + 1].value * across
    north = heights[second].value * (1.0 - across) + heights[second + 1].value * across
    return cell.base + south * (1.0 - along) + north * along


@inlined
def on_ground(mesh: NavMesh, cell: int, point: Vec3) -> Vec3:
    return Vec3(point.x, point.y, height_in(mesh.heights, mesh.cells[cell], point))


@inlined
def nearest_on(start: Vec3, end: Vec3, point: Vec3) -> Vec3:
    way = end - start
    share = (point - start).dot(way) / max(way.dot(way), HAIR * HAIR)
    return start + way * min(max(share, 0.0), 1.0)


@routine
def _nearest_in(mesh: NavMesh, cell: MeshCell, point: Vec3) -> Vec3:
    best, least = point, 0.0 if holds(cell, point) else math.inf
    for index in range(cell.first_side, cell.first_side + cell.side_count * (least > 0.0)):
        near = nearest_on(start_of(mesh.sides[index]), end_of(mesh.sides[index]), point)
        if (near - point).length() < least:
            best, least = near, (near - point).length()
    return best


@shared
def locate(mesh: NavMesh, point: Vec3, aside: float, below: float, above: float) -> Place:
    """The nearest place on the mesh, within those distances from a point."""
    box = Box(point - Vec3(aside, aside, below), point + Vec3(aside, aside, above))
    best, least, item = NOWHERE, math.inf, next_touching(mesh.tree, box, 0)
    while item >= 0:
        index = mesh.tree.items[item].index
        cell = mesh.cells[index]
        if aside > 0.0 or holds(cell, point):
            near = on_ground(mesh, index, _nearest_in(mesh, cell, flat(point)))
            way = near - point
            if flat(way).length() <= aside and -below <= way.z <= above and way.length() < least:
                best, least = Place(index, near), way.length()
        item = next_touching(mesh.tree, box, item + 1)
    return best


@routine
def place_of(mesh: NavMesh, point: Vec3, aside: float, below: float, above: float) -> Place:
    """As `locate`, but quick for a point that is on the mesh, as most are."""
    found = locate(mesh, point, 0.0, min(below, mesh.rise), min(above, mesh.rise))
    return found if found.cell != NONE else locate(mesh, point, aside, below, above)


@inlined
def way_on(mesh: NavMesh, cell: MeshCell, start: Vec3, goal: Vec3) -> tuple[int, float]:
    """The side by which a line leaves a cell, or NONE; and the share of it that is then gone."""
    way, wall, least = goal - start, NONE, 1.0
    slack = HAIR * (abs(way.x) + abs(way.y))
    for index in range(cell.first_side, cell.first_side + cell.side_count):
        side = mesh.sides[index]
        first, last = start_of(side) - start, end_of(side) - start
        outward = turn(way, last - first)
        if outward > 0.0 and turn(way, first) <= slack and turn(way, last) >= -slack:
            share = min(max(turn(first, last) / outward, 0.0), 1.0)
            if side.beyond != NONE:
                return index, share
            wall, least = index, share
    return wall, least


@inlined
def beyond_side(mesh: NavMesh, side: int) -> int:
    return NONE if side == NONE else mesh.sides[side].beyond


@outlined
def _length_over(mesh: NavMesh, index: int, start: Vec3, end: Vec3) -> float:
    """Of uneven ground."""
    pieces, length, last = math.ceil(flat(end - start).length() / SPACING), 0.0, start
    for piece in range(1, pieces):
        point = on_ground(mesh, index, start + (end - start) * (piece / pieces))
        length, last = length + (point - last).length(), point
    return length + (end - last).length()


@shared
def walk(mesh: NavMesh, start: Place, goal: Vec3) -> Stride:
    index, last, length = start.cell, start.point, 0.0
    origin, end = flat(start.point), flat(goal)
    for _ in range(_MOST_CROSSINGS):
        cell = mesh.cells[index]
        arrived = holds(cell, end)
        side, share = (NONE, 1.0) if arrived else way_on(mesh, cell, origin, end)
        beyond = beyond_side(mesh, side)
        point = on_ground(mesh, index, origin + (end - origin) * share)
        is_even = cell.columns + cell.rows == 4
        length += (point - last).length() if is_even else _length_over(mesh, index, last, point)
        if beyond == NONE:
            return Stride(index, arrived, point, length, side)
        index, last = beyond, point
    return Stride(index, False, last, length, NONE)


@routine
def length_between(mesh: NavMesh, start: Place, goal: Vec3) -> float:
    """Straight along the ground; or infinity if that is blocked, or ends on another storey."""
    found = walk(mesh, start, goal)
    return found.length if found.arrived and abs(found.point.z - goal.z) <= mesh.rise else math.inf
