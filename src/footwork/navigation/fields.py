"""The way from everywhere to one goal, by Dijkstra's search backward from it."""

import math

from footwork.jit import Record, Table, kernel, routine
from footwork.math import Vec3
from footwork.navigation.corners import ARRIVAL, CORNER, DEPARTURE, WayNode
from footwork.navigation.mesh import HAIR, NONE, Place, flat, length_between, turn
from footwork.navigation.queries import Lengths, Points, footing_of, point_in
from footwork.navigation.search import (
    IN_THE_NECK,
    WaySearch,
    expand,
    is_better,
    length_to,
    offer,
    take,
    toll_of,
)
from footwork.navigation.sight import Number32, SightGraph, arrives_in_sight, ground_length, shows


class FieldNode(Record):
    """One node."""

    point: Vec3
    cost: float  # From there to the goal; infinite if no way begins there.
    toll: float
    length: float
    right: Vec3  # A corner serves only its shadow, which is between these.
    left: Vec3


class DistanceField(Record):
    goal: Place
    rows: Table[FieldNode]
    serving: Table[
        Number32
    ]  # Of each cell's windows, the few that matter, listed when first needed.
    counts: Table[Number32]  # Of those, plus 1.


def new_field(graph: SightGraph, search: WaySearch, goal: Vec3) -> DistanceField:
    field = DistanceField.new(
        goal=Place(NONE, goal),
        rows=Table(FieldNode, len(graph.nodes)),
        serving=Table(Number32, len(graph.windows)),
        counts=Table(Number32, len(graph.mesh.cells)),
    )
    field.rows.array["cost"] = math.inf
    _spread(graph, search, field)
    return field


@routine
def _is_worth_taking(graph: SightGraph, search: WaySearch, index: int) -> bool:
    """Whether a link beats walking on from its start. All that cost less have been settled."""
    node, visit = graph.nodes[index], search.visits[index]
    rate = graph.mesh.cells[node.cell].cost
    for at in range(node.first_edge, node.first_edge + node.edge_count):
        edge = graph.edges[at]
        other, onward = graph.nodes[edge.node], search.visits[edge.node]
        is_a_way = other.role == CORNER and onward.round == search.round
        if is_a_way and onward.cost + other.cost + edge.chord * rate < visit.cost:
            return False
    return True


@routine
def _fill_entry(entry: FieldNode, node: WayNode, cost: float, onward: Vec3) -> None:
    entry.point, entry.cost, away = node.point, cost, flat(node.point - onward)
    entry.toll = toll_of(node, cost)
    is_forward = (node.before.unit() + node.after.unit()).dot(away) > 0.0
    if node.role == CORNER:
        entry.right, entry.left = (node.after, away) if is_forward else (away, -node.before)


@routine
def _list_serving(graph: SightGraph, field: DistanceField, cell: int) -> None:
    first, count = graph.first_windows[cell].value, 0
    for at in range(first, graph.first_windows[cell + 1].value):
        window = graph.windows[at]
        entry = field.rows[window.node]
        right = Vec3(window.right_x, window.right_y, 0.0)
        left = Vec3(window.left_x, window.left_y, 0.0)
        overlap = min(turn(entry.right, left), turn(right, entry.left))
        if entry.cost < math.inf and overlap >= -HAIR:
            field.serving[first + count].value, count = at, count + 1
    field.counts[cell].value = count + 1


@kernel
def _spread(graph: SightGraph, search: WaySearch, field: DistanceField) -> None:
    field.goal = goal = footing_of(graph, field.goal.point)
    if goal.cell == NONE:
        return
    search.round, search.count, firsts = search.round + 1, 0, graph.first_windows
    for at in range(firsts[goal.cell].value, firsts[goal.cell + 1].value):
        window = graph.windows[at]
        node = graph.nodes[window.node]
        cost = (goal.point - node.point).length() * graph.mesh.cells[goal.cell].cost
        is_seen = shows(window, flat(goal.point - node.point)) and node.role != DEPARTURE
        if is_seen and is_better(search, window.node, cost):
            offer(search, window.node, NONE, cost, 0.0)
    for index in range(len(graph.nodes)):
        node = graph.nodes[index]
        if arrives_in_sight(graph, node, goal):
            cost = (goal.point - node.point).length() * graph.mesh.cells[goal.cell].cost
            offer(search, index, NONE, cost, 0.0)
    while search.count:
        index = take(search)
        node, visit, entry = graph.nodes[index], search.visits[index], field.rows[index]
        onward = 0.0 if visit.parent == NONE else field.rows[visit.parent].length
        entry.length = onward + length_to(graph, index, visit.parent, goal)
        is_a_start = node.role == DEPARTURE and _is_worth_taking(graph, search, index)
        if node.role == CORNER or is_a_start:
            toward = goal.point if visit.parent == NONE else graph.nodes[visit.parent].point
            _fill_entry(entry, node, visit.cost, toward)
        expand(graph, search, index, ARRIVAL, goal.point, 0.0)


@routine
def _length_from(graph: SightGraph, field: DistanceField, start: Place) -> float:
    cells, firsts, goal, best = graph.mesh.cells, graph.first_windows, field.goal, NONE
    rate, least = cells[start.cell].cost, math.inf
    if not field.counts[start.cell].value:
        _list_serving(graph, field, start.cell)
    first = firsts[start.cell].value
    for at in range(first, first + field.counts[start.cell].value - 1):
        window = graph.windows[field.serving[at].value]
        entry = field.rows[window.node]
        way, spare = start.point - entry.point, least - entry.cost
        if spare > 0.0 and spare * spare > way.dot(way) * rate * rate and shows(window, flat(way)):
            cost = entry.cost + way.length() * rate
            cost += entry.toll if way.length() > IN_THE_NECK else 0.0
            if cost < least:
                least, best = cost, window.node + 0
    is_near = (goal.point - start.point).length() * rate <= least + 1e-3
    if is_near and cells[start.cell].island == cells[goal.cell].island:
        direct = length_between(graph.mesh, start, goal.point)
        if direct < math.inf:
            return direct
    if best == NONE:
        return math.inf
    return field.rows[best].length + ground_length(graph.mesh, start, field.rows[best].point)


@kernel
def read_lengths(graph: SightGraph, field: DistanceField, starts: Points, lengths: Lengths) -> None:
    for row in range(len(lengths)):
        start = footing_of(graph, point_in(starts, row))
        is_placed = min(start.cell, field.goal.cell) != NONE
        lengths[row] = _length_from(graph, field, start) if is_placed else math.inf
