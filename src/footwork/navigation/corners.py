"""The nodes of the graph: the corners that a path can bend round, and the ends of links."""

import math

from footwork.jit import Int32, Record, Table, kernel, routine
from footwork.math import Vec3
from footwork.movement.mover import Workspace
from footwork.navigation.mesh import (
    NONE,
    NavMesh,
    Place,
    end_of,
    flat,
    on_ground,
    start_of,
    turn,
    walk,
)
from footwork.navigation.standing import Survey, is_on_a_ridge

CORNER, DEPARTURE, ARRIVAL = range(3)

MOST_CELLS_ROUND = 12
_MOST_ROOM, _LEAST_ROOM = 3.0, 0.3  # In radii.
# In m. A neck between cliffs or steep faces may need a hop. One between walls is safe.
_TOLL = 10.0


class WayNode(Record):
    point: Vec3
    cell: int
    role: Int32
    side: int  # For a corner, the wall that ends at it.
    partner: int  # For the end of a link: its other end, and what the link costs and measures.
    cost: float  # For a corner, a toll.
    length: float
    room: Vec3  # From a corner, straight out into free space, by up to `_MOST_ROOM`.
    before: Vec3  # A corner's two walls, in the direction that keeps free space on the left.
    after: Vec3
    first_edge: Int32
    edge_count: Int32
    stamp: Int32


@routine
def next_round(mesh: NavMesh, side: int) -> int:
    """The next side that ends where this does, across a portal; or else the wall that follows."""
    cell, point = mesh.cells[mesh.sides[side].cell], end_of(mesh.sides[side])
    following = cell.first_side + (side + 1 - cell.first_side) % cell.side_count
    if mesh.sides[following].beyond == NONE:
        return following
    cell = mesh.cells[mesh.sides[following].beyond]
    for index in range(cell.first_side, cell.first_side + cell.side_count):
        if end_of(mesh.sides[index]) == point:
            return index
    return NONE


@routine
def _next_wall(mesh: NavMesh, side: int) -> int:
    for _ in range(MOST_CELLS_ROUND):
        side = next_round(mesh, side)
        if side == NONE or mesh.sides[side].beyond == NONE:
            return side
    return NONE


@kernel
def find_corners(
    work: Workspace, survey: Survey, mesh: NavMesh, nodes: Table[WayNode], count: int
) -> int:
    for index in range(len(mesh.sides)):
        wall = mesh.sides[index]
        following = _next_wall(mesh, index) if wall.beyond == NONE else NONE
        if following != NONE:
            before = end_of(wall) - start_of(wall)
            after = end_of(mesh.sides[following]) - end_of(wall)
            if turn(before, after) < 0.0:
                node, count = nodes[count], count + 1
                node.point, node.cell = on_ground(mesh, wall.cell, end_of(wall)), wall.cell
                node.role, node.side, node.before, node.after = CORNER, index, before, after
                _measure_room(work, survey, mesh, node)
    return count


@routine
def _measure_room(work: Workspace, survey: Survey, mesh: NavMesh, node: WayNode) -> None:
    along, radius = node.before.unit() + node.after.unit(), work.bodies[0].radius
    out = Vec3(-along.y, along.x, 0.0).unit() * (_MOST_ROOM * radius)
    node.room = flat(walk(mesh, Place(node.cell, node.point), node.point + out).point - node.point)
    if node.room.length() < _LEAST_ROOM * radius:
        work.nearby.whole = False
        if is_on_a_ridge(work, survey, node.point + node.room * 0.5, 0.5 * _LEAST_ROOM * radius):
            node.cost = _TOLL if survey.hops else math.inf
