"""The kernels that a navigator's questions run."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from footwork.jit import Reads, Record, Table, Writes, inlined, kernel, routine
from footwork.math import Vec3
from footwork.math.poses import to_local, to_world
from footwork.math.rotations import Floats
from footwork.movement.mover import Workspace
from footwork.navigation.corners import DEPARTURE
from footwork.navigation.mesh import (
    HAIR,
    NONE,
    SPACING,
    NavMesh,
    Place,
    beyond_side,
    flat,
    holds,
    locate,
    on_ground,
    place_of,
    way_on,
)
from footwork.navigation.search import (
    WaySearch,
    find_way,
    length_of_way,
    turn_round,
)
from footwork.navigation.sight import SightGraph
from footwork.navigation.standing import BLOCKED, Survey, stand

Points = Annotated[Floats, Reads(axes=2)]
Lengths = Annotated[Floats, Writes(axes=1)]

_OFF_THE_LINE = 0.03  # A path has a point wherever the ground bends by more, in m.


class Vertex(Record):
    point: Vec3
    link: int  # That starts here; or NONE.
    kind: int  # Of the ground from here on.


class Polyline(Record):
    start: Vec3
    goal: Vec3
    vertices: Table[Vertex]
    count: int  # It goes on past the table's end, to tell how large that must be.
    length: float


@inlined
def point_in(points: Floats, row: int) -> Vec3:
    return Vec3(points[row, 0], points[row, 1], points[row, 2])


@routine
def footing_of(graph: SightGraph, point: Vec3) -> Place:
    """The place that a point of the world means. It may lie as near to a wall as it likes."""
    mesh = graph.mesh
    return place_of(mesh, to_local(mesh.plan, point), graph.aside, graph.hover, mesh.rise)


@kernel
def nearest(mesh: NavMesh, point: Vec3, aside: float, below: float, above: float) -> Place:
    return locate(mesh, point, aside, below, above)


@kernel
def find_cells(
    graph: SightGraph, points: Points, cells: Annotated[NDArray[np.int64], Writes(axes=1)]
) -> None:
    for row in range(len(cells)):
        cells[row] = footing_of(graph, point_in(points, row)).cell


@kernel
def snap_all(
    work: Workspace,
    survey: Survey,
    mesh: NavMesh,
    points: Annotated[Floats, Writes(axes=2)],
    within: float,
) -> None:
    """The mesh is a little larger than the free space, so the capsule itself has the last word."""
    for row in range(len(points)):
        point, best = to_local(mesh.plan, point_in(points, row)), Vec3(math.nan, math.nan, math.nan)
        found = locate(mesh, point, within, within, within)
        if found.cell != NONE and (found.point - point).length() <= within + mesh.rise:
            best, work.nearby.whole = found.point, False
            for attempt in range(17):
                angle, step = attempt * 0.25 * math.pi, (attempt + 7) // 8 * 10.0 * mesh.unit
                near = found.point + Vec3(math.cos(angle), math.sin(angle), 0.0) * step
                spot = stand(work, survey, near)
                if spot.kind != BLOCKED:
                    best = Vec3(near.x, near.y, spot.height)
                    break
        points[row, 0], points[row, 1], points[row, 2] = to_world(mesh.plan, best)


@kernel
def measure(
    graph: SightGraph, search: WaySearch, starts: Points, goals: Points, lengths: Lengths
) -> None:
    for row in range(len(lengths)):
        start = footing_of(graph, point_in(starts, row))
        goal = footing_of(graph, point_in(goals, row))
        lengths[row] = math.inf
        if min(start.cell, goal.cell) != NONE:
            last = find_way(graph, search, start, goal)
            lengths[row] = length_of_way(graph, search, start, goal, last)


@routine
def _add_vertex(mesh: NavMesh, line: Polyline, point: Vec3, link: int, cell: int) -> None:
    if line.count < len(line.vertices):
        vertex = line.vertices[line.count]
        vertex.point, vertex.link = to_world(mesh.plan, point), link
        vertex.kind = mesh.cells[cell].kind
    line.count += 1


@routine
def _add_bends(mesh: NavMesh, line: Polyline, start: Place, goal: Vec3) -> None:
    """Between two corners, where a slope begins or ends."""
    origin, end, index, before = flat(start.point), flat(goal), start.cell, 0.0
    anchor = last = start.point
    least, most, length = -math.inf, math.inf, flat(goal - start.point).length()
    while index != NONE and length > SPACING:
        cell = mesh.cells[index]
        side, share = (NONE, 1.0) if holds(cell, end) else way_on(mesh, cell, origin, end)
        is_even = cell.columns + cell.rows == 4
        pieces = 1 if is_even else math.ceil((share - before) * length / SPACING)
        for piece in range(1, 1 + pieces * (share > before)):
            gone = before + (share - before) * piece / pieces
            point = on_ground(mesh, index, origin + (end - origin) * gone)
            run = max(flat(point - anchor).length(), HAIR)
            if not least <= (point.z - anchor.z) / run <= most:
                _add_vertex(mesh, line, last, NONE, index)
                anchor, least, most = last, -math.inf, math.inf
                run = max(flat(point - last).length(), HAIR)
            # The slopes from the anchor that pass near enough to every point so far.
            least = max(least, (point.z - anchor.z - _OFF_THE_LINE) / run)
            most, last = min(most, (point.z - anchor.z + _OFF_THE_LINE) / run), point
        index, before = beyond_side(mesh, side), max(share, before)


@kernel
def trace_path(graph: SightGraph, search: WaySearch, line: Polyline) -> int:
    """Returns how many vertices it has, which is none if there is no way."""
    mesh, here, goal = graph.mesh, footing_of(graph, line.start), footing_of(graph, line.goal)
    line.count = 0
    index = NONE if min(here.cell, goal.cell) == NONE else find_way(graph, search, here, goal)
    if index == NONE:
        return 0
    line.length, index = length_of_way(graph, search, here, goal, index), turn_round(search, index)
    link = NONE
    while True:
        ahead = goal if index == NONE else Place(graph.nodes[index].cell, graph.nodes[index].point)
        _add_vertex(mesh, line, here.point, link, here.cell)
        if link == NONE:
            _add_bends(mesh, line, here, ahead.point)
        if index == NONE:
            _add_vertex(mesh, line, goal.point, NONE, goal.cell)
            return line.count
        here, link = ahead, index // 2 if graph.nodes[index].role == DEPARTURE else NONE
        index = search.visits[index].parent
