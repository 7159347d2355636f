"""The graph that is searched: corners and the ends of links, and what each of them can see.

A shortest path bends only round corners, and meets each within two narrow cones beside its walls.
Those cones are cast through the cells once. Each cell keeps the windows that fall on it, so the
nodes that a point can use are found by a few cross products.
"""

import math

import numpy as np
from numpy.typing import NDArray

from footwork.jit import Float32, Int32, Record, Table, inlined, kernel, outlined, routine
from footwork.math import ZERO, Vec3
from footwork.movement.mover import Workspace
from footwork.navigation.corners import (
    ARRIVAL,
    CORNER,
    MOST_CELLS_ROUND,
    WayNode,
    find_corners,
    next_round,
)
from footwork.navigation.mesh import (
    HAIR,
    NONE,
    NavMesh,
    Place,
    end_of,
    flat,
    length_between,
    start_of,
    turn,
    walk,
)
from footwork.navigation.standing import Survey


class Sightline(Record):
    node: Int32
    chord: Float32  # Searches go by chords, which obey the triangle inequality.


class Window(Record):
    """A node sees the part of a cell that is between two directions."""

    node: Int32
    cell: Int32
    right_x: Float32
    right_y: Float32
    left_x: Float32
    left_y: Float32


class Number32(Record):
    value: Int32


class Cone(Record):
    cell: int
    right: Vec3
    left: Vec3


class SightGraph(Record):
    mesh: NavMesh
    aside: float  # How far beside the mesh, and above it, a start or a goal may be.
    hover: float
    hops: bool
    nodes: Table[WayNode]  # Those of links come first: each one's departure, then its arrival.
    edges: Table[Sightline]
    windows: Table[Window]  # By cell.
    first_windows: Table[Number32]  # For each cell, and one more.
    arrivals: Table[Number32]  # How many are on each island.


class _Casting(Record):
    residents: Table[Number32]  # The nodes that are in or on each cell.
    first_residents: Table[Number32]
    stack: Table[Cone]
    window_count: int
    edge_count: int


def new_graph(work: Workspace, survey: Survey, mesh: NavMesh, ends: NDArray[np.void]) -> SightGraph:
    """`ends` are the nodes of links."""
    nodes = Table(WayNode, len(ends) + len(mesh.sides))
    nodes.array[: len(ends)] = ends
    nodes = nodes.resized(find_corners(work, survey, mesh, nodes, len(ends)))
    graph = SightGraph.new(mesh=mesh, hops=survey.hops, nodes=nodes)
    graph.arrivals = Table(Number32, len(mesh.cells))
    islands = mesh.cells.array["island"][ends["cell"][1::2]]
    graph.arrivals.array["value"] = np.bincount(islands, minlength=len(mesh.cells))
    pairs = Table(Window, MOST_CELLS_ROUND * len(graph.nodes))
    pairs, firsts = _by_cell(pairs, _list_residents(graph, pairs), len(mesh.cells))
    casting = _Casting.new(residents=Table(Number32, len(pairs)), first_residents=firsts)
    casting.residents.array["value"] = pairs.array["node"]
    casting.stack = Table(Cone, len(mesh.sides) + 1)
    graph.windows = Table(Window, 128 * len(graph.nodes))
    graph.edges, done = Table(Sightline, 32 * len(graph.nodes)), 0
    while (done := _cast_all(graph, casting, done)) < len(graph.nodes):
        graph.windows = graph.windows.resized(2 * len(graph.windows))
        graph.edges = graph.edges.resized(2 * len(graph.edges))
    graph.edges = graph.edges.resized(2 * casting.edge_count)
    graph.edges = graph.edges.resized(_add_edges_of_arrivals(graph, casting.edge_count))
    graph.windows, graph.first_windows = _by_cell(
        graph.windows, casting.window_count, len(mesh.cells)
    )
    return graph


def _by_cell(
    windows: Table[Window], count: int, cells: int
) -> tuple[Table[Window], Table[Number32]]:
    ordered, firsts = Table(Window, count), Table(Number32, cells + 1)
    _sort(windows, ordered, firsts)
    return ordered, firsts


@kernel
def _sort(windows: Table[Window], ordered: Table[Window], firsts: Table[Number32]) -> None:
    for index in range(len(ordered)):
        firsts[windows[index].cell].value += 1
    for cell in range(1, len(firsts)):
        firsts[cell].value += firsts[cell - 1].value
    for index in range(len(ordered) - 1, -1, -1):
        first = firsts[windows[index].cell]
        first.value -= 1
        ordered[first.value] = windows[index]


@kernel
def _list_residents(graph: SightGraph, pairs: Table[Window]) -> int:
    mesh, count = graph.mesh, 0
    for index in range(len(graph.nodes)):
        node = graph.nodes[index]
        side, cell = node.side, node.cell
        while cell != NONE:
            pairs[count].node, pairs[count].cell, count = index, cell, count + 1
            side, cell = _next_cell_round(mesh, node, side)
    return count


@inlined
def _next_cell_round(mesh: NavMesh, node: WayNode, side: int) -> tuple[int, int]:
    if node.role != CORNER:
        return NONE, NONE
    side = next_round(mesh, side)
    return side, NONE if mesh.sides[side].beyond == NONE else mesh.sides[side].cell


@inlined
def shows(window: Window, way: Vec3) -> bool:
    """Whether the way from its node to a point of its cell is in view."""
    right, left = Vec3(window.right_x, window.right_y, 0.0), Vec3(window.left_x, window.left_y, 0.0)
    # One with no width would also show what is straight behind.
    is_ahead = ((right + left).dot(way) >= 0.0) | (right.dot(left) <= 0.0)
    return (turn(right, way) >= -HAIR) & (turn(way, left) >= -HAIR) & is_ahead


@inlined
def _left_of(right: Vec3, left: Vec3, line: Vec3) -> tuple[Vec3, Vec3]:
    """The part of a cone that is to the left of a direction. Zeros are none."""
    first, last = turn(line, right), turn(line, left)
    if first <= 0.0 and last <= 0.0:
        return ZERO, ZERO
    return line if first < 0.0 else right, -line if last < 0.0 else left


@inlined
def _add_edges(graph: SightGraph, casting: _Casting, source: int, window: Window) -> None:
    own, cell = graph.nodes[source], window.cell
    for at in range(casting.first_residents[cell].value, casting.first_residents[cell + 1].value):
        index = casting.residents[at].value
        other = graph.nodes[index]
        way = flat(other.point - own.point)
        if other.stamp == source + 1 or index == source or not shows(window, way):
            continue
        is_taut = turn(other.before, way) * turn(other.after, way) <= 0.0
        if is_taut and (own.role != other.role or own.role == CORNER):
            edge, other.stamp = graph.edges[casting.edge_count], source + 1
            edge.node, casting.edge_count = index, casting.edge_count + 1
            edge.chord = (other.point - own.point).length()


@outlined
def ground_length(mesh: NavMesh, start: Place, goal: Vec3) -> float:
    """To a point that is known to be in sight."""
    found = walk(mesh, start, goal)
    return found.length + (goal - found.point).length()


@outlined
def _cast(
    graph: SightGraph, casting: _Casting, source: int, cell: int, right: Vec3, left: Vec3
) -> bool:
    """Returns whether all that it saw had room in the tables."""
    mesh, stack, origin, waiting = graph.mesh, casting.stack, flat(graph.nodes[source].point), 1
    stack[0].cell, stack[0].right, stack[0].left = cell, right, left
    while waiting:
        waiting -= 1
        cell, right, left = stack[waiting].cell, stack[waiting].right, stack[waiting].left
        residents = casting.first_residents[cell + 1].value - casting.first_residents[cell].value
        has_room = casting.edge_count + residents <= len(graph.edges)
        if not has_room or casting.window_count == len(graph.windows):
            return False
        window, casting.window_count = graph.windows[casting.window_count], casting.window_count + 1
        window.node, window.cell, window.right_x, window.right_y = source, cell, right.x, right.y
        window.left_x, window.left_y = left.x, left.y
        _add_edges(graph, casting, source, window)
        first = mesh.cells[cell].first_side
        for index in range(first, first + mesh.cells[cell].side_count):
            side = mesh.sides[index]
            start, end = start_of(side) - origin, end_of(side) - origin
            if side.beyond != NONE and turn(start, end) > 0.0 and waiting < len(stack):
                from_right, to_left = _left_of(right, left, start)
                from_right, to_left = _left_of(from_right, to_left, -end)
                if turn(from_right, to_left) > 0.0:
                    cone, waiting = stack[waiting], waiting + 1
                    cone.cell, cone.right, cone.left = side.beyond, from_right, to_left
    return True


@routine
def _cast_from(graph: SightGraph, casting: _Casting, source: int) -> bool:
    node, fitted = graph.nodes[source], True
    side, cell = node.side, node.cell
    right, left = node.after, node.before
    if node.role != CORNER:
        right, left = Vec3(1.0, 0.0, 0.0), Vec3(0.0, 1.0, 0.0)
    while cell != NONE:
        for _ in range(2):
            fitted = fitted and _cast(graph, casting, source, cell, right, left)
            if node.role != CORNER:
                fitted = fitted and _cast(graph, casting, source, cell, left, -right)
            right, left = -right, -left
        side, cell = _next_cell_round(graph.mesh, node, side)
    return fitted


@kernel
def _cast_all(graph: SightGraph, casting: _Casting, first: int) -> int:
    """Returns the first node for which the tables had no room."""
    for source in range(first, len(graph.nodes)):
        node, windows = graph.nodes[source], casting.window_count
        node.first_edge = casting.edge_count
        if node.role != ARRIVAL and not _cast_from(graph, casting, source):
            for index in range(node.first_edge, casting.edge_count):
                graph.nodes[graph.edges[index].node].stamp = 0
            casting.window_count, casting.edge_count = windows, node.first_edge
            return source
        node.edge_count = casting.edge_count - node.first_edge
    return len(graph.nodes)


@kernel
def _add_edges_of_arrivals(graph: SightGraph, count: int) -> int:
    """They cast no cones, which would be wide, but see whatever sees them. Returns the total."""
    nodes, edges = graph.nodes, graph.edges
    for at in range(count):
        nodes[edges[at].node].edge_count += nodes[edges[at].node].role == ARRIVAL
    for index in range(len(nodes)):
        node = nodes[index]
        if node.role == ARRIVAL:
            node.first_edge, node.edge_count, count = count, 0, count + node.edge_count
    for index in range(len(nodes)):
        node = nodes[index]
        for at in range(
            node.first_edge, node.first_edge + node.edge_count * (node.role != ARRIVAL)
        ):
            other = nodes[edges[at].node]
            if other.role == ARRIVAL:
                back = edges[other.first_edge + other.edge_count]
                back.node, back.chord, other.edge_count = (
                    index,
                    edges[at].chord,
                    other.edge_count + 1,
                )
    return count


@routine
def arrives_in_sight(graph: SightGraph, node: WayNode, goal: Place) -> bool:
    cells = graph.mesh.cells
    if node.role != ARRIVAL or cells[node.cell].island != cells[goal.cell].island:
        return False
    return length_between(graph.mesh, Place(node.cell, node.point), goal.point) < math.inf
