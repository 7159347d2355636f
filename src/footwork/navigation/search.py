"""The cheapest way between two places, by A* over the graph of corners and links."""

import math

from footwork.jit import Int32, Record, Table, inlined, outlined, routine, shared
from footwork.math import Vec3
from footwork.navigation.corners import ARRIVAL, CORNER, DEPARTURE, WayNode
from footwork.navigation.mesh import NONE, Place, flat, length_between
from footwork.navigation.sight import SightGraph, arrives_in_sight, ground_length, shows

IN_THE_NECK = 0.5  # In m.
DIRECT = -2  # In place of a node: the goal is in sight.


class NodeVisit(Record):
    cost: float
    round: int  # The other fields are from an earlier search unless this is the present one.
    exit_round: int  # In which it saw the goal.
    parent: int
    place: Int32  # In the heap; or NONE, once it is settled.


class Queued(Record):
    key: float
    node: int


class WaySearch(Record):
    """Working memory. No result depends on what it held before."""

    visits: Table[NodeVisit]
    heap: Table[Queued]
    count: int
    round: int
    cost: float  # Of the way that was found.
    shunned: int  # A link that is not to be used, plus 1; or 0.
    direct: float  # Its length, if it is straight.


def new_search(graph: SightGraph) -> WaySearch:
    count = len(graph.nodes)
    return WaySearch.new(visits=Table(NodeVisit, count), heap=Table(Queued, count + 1))


@inlined
def _put(search: WaySearch, place: int, key: float, node: int) -> None:
    search.heap[place].key, search.heap[place].node = key, node
    search.visits[node].place = place


@inlined
def offer(search: WaySearch, node: int, parent: int, cost: float, ahead: float) -> None:
    """`ahead` is the least that the rest of the way can cost."""
    visit = search.visits[node]
    place = visit.place + 0
    if visit.round != search.round or place == NONE:
        place, search.count = search.count, search.count + 1
    visit.round, visit.parent, visit.cost = search.round, parent, cost
    while place and search.heap[(place - 1) // 2].key > cost + ahead:
        above = search.heap[(place - 1) // 2]
        _put(search, place, above.key, above.node)
        place = (place - 1) // 2
    _put(search, place, cost + ahead, node)


@inlined
def is_better(search: WaySearch, node: int, cost: float) -> bool:
    visit = search.visits[node]
    return visit.round != search.round or (cost < visit.cost and visit.place != NONE)


@inlined
def take(search: WaySearch) -> int:
    heap, best, place = search.heap, search.heap[0].node, 0
    search.count -= 1
    key, node = heap[search.count].key, heap[search.count].node
    while 2 * place + 1 < search.count:
        child = 2 * place + 1
        child += heap[child + 1].key < heap[child].key
        if heap[child].key >= key:
            break
        _put(search, place, heap[child].key, heap[child].node)
        place = child
    _put(search, place, key, node)
    search.visits[best].place = NONE
    return best


@inlined
def toll_of(node: WayNode, from_an_end: float) -> float:
    """A way that begins or ends in a neck has no choice, and pays nothing."""
    return node.cost if node.role == CORNER and from_an_end > IN_THE_NECK else 0.0


@outlined
def expand(
    graph: SightGraph, search: WaySearch, index: int, leaves_by: int, goal: Vec3, pull: float
) -> None:
    """Links are entered by the ends whose role is `leaves_by`. `pull` is 1 for A*, or else 0."""
    node, visit = graph.nodes[index], search.visits[index]
    if node.role == leaves_by:
        ahead = pull * (graph.nodes[node.partner].point - goal).length()
        cost = visit.cost + node.cost
        if index // 2 != search.shunned - 1 and is_better(search, node.partner, cost):
            offer(search, node.partner, index, cost, ahead)
        return
    rate = graph.mesh.cells[node.cell].cost
    paid = visit.cost + toll_of(node, min(visit.cost, (node.point - goal).length()))
    for at in range(node.first_edge, node.first_edge + node.edge_count):
        edge = graph.edges[at]
        cost = paid + edge.chord * rate
        if is_better(search, edge.node, cost):
            other = graph.nodes[edge.node]
            if other.role != DEPARTURE + ARRIVAL - leaves_by:
                ahead = pull * (other.point - goal).length()
                offer(search, edge.node, index, cost, ahead)


@shared
def find_way(graph: SightGraph, search: WaySearch, start: Place, goal: Place) -> int:
    """The last node of the way, whose parents lead back to the first; or DIRECT; or NONE."""
    cells, firsts = graph.mesh.cells, graph.first_windows
    rate, last_rate = cells[start.cell].cost, cells[goal.cell].cost
    search.cost, best = math.inf, NONE
    if cells[start.cell].island == cells[goal.cell].island:
        search.direct = length_between(graph.mesh, start, goal.point)
        if search.direct < math.inf:
            search.cost, best = (goal.point - start.point).length() * rate, DIRECT
    if best == DIRECT and rate == 1.0:
        return DIRECT

    search.round, search.count = search.round + 1, 0
    has_exit = graph.arrivals[cells[goal.cell].island].value > 0
    for at in range(firsts[goal.cell].value, firsts[goal.cell + 1].value):
        window = graph.windows[at]
        node = graph.nodes[window.node]
        if shows(window, flat(goal.point - node.point)) and node.role != DEPARTURE:
            search.visits[window.node].exit_round, has_exit = search.round, True
    for at in range(firsts[start.cell].value, firsts[start.cell + 1].value * has_exit):
        window = graph.windows[at]
        node = graph.nodes[window.node]
        if shows(window, flat(start.point - node.point)):
            length = (start.point - node.point).length()
            if is_better(search, window.node, length * rate):
                offer(search, window.node, NONE, length * rate, (goal.point - node.point).length())

    while search.count and search.heap[0].key < search.cost:
        index = take(search)
        visit = search.visits[index]
        node = graph.nodes[index]
        if visit.exit_round == search.round or arrives_in_sight(graph, node, goal):
            left = (goal.point - node.point).length()
            cost = visit.cost + toll_of(node, min(visit.cost, left)) + left * last_rate
            if cost < search.cost:
                search.cost, best = cost, index
        expand(graph, search, index, DEPARTURE, goal.point, 1.0)
    return best


@routine
def turn_round(search: WaySearch, last: int) -> int:
    """Make the parents of a way lead from its first node to its last. Returns the first."""
    following = NONE
    while last >= 0:
        visit = search.visits[last]
        last, visit.parent, following = visit.parent, following, last
    return following


@outlined
def length_to(graph: SightGraph, index: int, parent: int, end: Place) -> float:
    """Along the ground or over a link, to the next node of a way; or else to its end."""
    node = graph.nodes[index]
    if parent == NONE:
        return ground_length(graph.mesh, end, node.point)
    if node.role != CORNER and node.partner == parent:
        return node.length
    return ground_length(graph.mesh, Place(node.cell, node.point), graph.nodes[parent].point)


@routine
def length_of_way(
    graph: SightGraph, search: WaySearch, start: Place, goal: Place, last: int
) -> float:
    if last < 0:
        return math.inf if last == NONE else search.direct
    length = length_to(graph, last, NONE, goal)
    while last != NONE:
        parent = search.visits[last].parent
        length, last = length + length_to(graph, last, parent, start), parent
    return length
