"""Chooses a motion graph's next edge, and the rate to play it at, by a beam search.

Lengths are those of a grown person: a figure's own are divided by its stature.
"""

import math
from typing import Annotated, NamedTuple

from footwork.jit import Record, Table, inlined, kernel, routine, shared
from footwork.matching.adjusting import most_steering
from footwork.matching.predicting import Waypoint, waypoint_at
from footwork.matching.takes import RATE
from footwork.matching.transitions import STEP
from footwork.math import Vec3
from footwork.math.springs import decay

WIDTH, DEPTH = 8, 5
OUTLOOK = 2 * STEP
"""Frames beyond an edge's end that say how promising it is."""
HORIZON = 7 / 6
"""Seconds of the path that are read."""

# A cost is in the square of a velocity that is missed, in m/s.
_FACING = 0.3  # For a radian squared.
_OUTLOOK_WEIGHT = 2.5
_STIFFNESS, _STIFFER = 0.1, 0.05  # For a change of rate squared; and more by the speed squared.
_LENIENCE = 0.3  # For each m/s: at speed, a given miss shows less.


class Stretch(Record):
    """What the root does over some frames."""

    velocity: Vec3  # The mean, as it sees that when it has made half of the turn.
    speed: float
    turn: float


class Edge(Record):
    target: int  # A frame.
    end: int  # A node.
    cost: float  # Of its seam; 0 if it only plays on.


class GraphNode(Record):
    frame: int
    first: int  # Of its edges, the cheapest first.
    count: int


class Graph(Record):
    nodes: Table[GraphNode]
    edges: Table[Edge]
    stretches: Table[Stretch]  # Two from each frame: an edge's length, and the outlook after it.
    stature: float


class Leeway(Record):
    """What playing makes up for, so that the takes need not have it."""

    slowest: float  # Play rates.
    fastest: float
    stiffness: float  # Times the usual cost of a change of rate.
    max_pull: float  # These four are `Following`'s, with angles in radians.
    steering: float
    max_turn: float
    turn_halflife: float
    gap_kept: float  # The share of its distance from the path that outlasts an edge,
    gap_weight: float  # and the cost of a metre of it, squared.


class Candidate(Record):
    """One way through the graph that is still in the running."""

    node: int
    first_edge: int
    first_pace: float
    time: float
    gap: Vec3  # From the path.
    yaw: float
    cost: float
    promise: float  # Its cost, and that of playing on.


class Beam(Record):
    walks: Annotated[Table[Candidate], 2 * WIDTH]


class StretchGoal(NamedTuple):
    """What the path does in the time of one stretch."""

    seconds: float
    velocity: Vec3
    speed: float
    yaw: float  # At its end.
    ease: float  # The share of a wrong heading that steering takes away in that time.


@shared
def plan(
    graph: Graph,
    leeway: Leeway,
    beam: Table[Candidate],
    node: int,
    path: Table[Waypoint],
    start: Waypoint,
) -> tuple[int, float]:
    """The edge from `node`, and its rate, that best begin a path, which is as its root sees it."""
    _clear(beam, 0)
    best, old, new = beam[0], 0, WIDTH
    best.node, best.time, best.cost = node, 0.0, 0.0
    best.gap, best.yaw = -start.place / graph.stature, 0.0
    for _ in range(DEPTH):
        _clear(beam, new)
        for slot in range(old, old + WIDTH):
            if beam[slot].node >= 0:
                time = min(beam[slot].time, HORIZON - (STEP + OUTLOOK) / RATE)
                goals = (
                    _goal(graph, leeway, path, start, time, STEP / RATE),
                    _goal(graph, leeway, path, start, time + STEP / RATE, OUTLOOK / RATE),
                )
                _extend(graph, leeway, beam, beam[slot], new, goals)
        old, new = new, old
    best = beam[old]
    for slot in range(old, old + WIDTH):
        best = beam[slot] if beam[slot].promise < best.promise else best
    return (best.first_edge, best.first_pace) if best.node >= 0 else (graph.nodes[node].first, 1.0)


plan_from_python = kernel(plan)


@routine
def _clear(beam: Table[Candidate], first: int) -> None:
    for slot in range(first, first + WIDTH):
        beam[slot].node, beam[slot].promise = -1, math.inf


@routine
def _goal(
    graph: Graph,
    leeway: Leeway,
    path: Table[Waypoint],
    start: Waypoint,
    time: float,
    seconds: float,
) -> StretchGoal:
    after, yaw = waypoint_at(path, start, time + seconds)
    velocity = (after - waypoint_at(path, start, time)[0]) / (seconds * graph.stature)
    ease = 1.0 - decay(leeway.turn_halflife, seconds)
    return StretchGoal(seconds, velocity, velocity.length(), yaw, ease)


@routine
def _extend(
    graph: Graph,
    leeway: Leeway,
    beam: Table[Candidate],
    walk: Candidate,
    new: int,
    goals: tuple[StretchGoal, StretchGoal],
) -> None:
    """By each edge of its node. Costs only add up, so most are given up part of the way."""
    node, worst = graph.nodes[walk.node], _worst(beam, new)
    for index in range(node.first, node.first + node.count):
        edge = graph.edges[index]
        cost = walk.cost + edge.cost
        if cost >= worst.promise:
            break
        stretch, outlook = graph.stretches[2 * edge.target], graph.stretches[2 * edge.target + 1]
        miss, pace, gap, yaw = _play(leeway, stretch, goals[0], walk.gap, walk.yaw)
        cost += miss
        if cost >= worst.promise:
            continue
        promise = cost + _OUTLOOK_WEIGHT * _play(leeway, outlook, goals[1], gap, yaw)[0]
        other = worst  # Or another walk to the same node, so that the beam stays varied.
        for slot in range(new, new + WIDTH):
            other = beam[slot] if beam[slot].node == edge.end else other
        if promise < other.promise:
            other.node, other.time = edge.end, walk.time + goals[0].seconds / pace
            other.gap, other.yaw, other.cost, other.promise = gap, yaw, cost, promise
            other.first_edge = walk.first_edge if walk.time else index
            other.first_pace = walk.first_pace if walk.time else pace
            worst = _worst(beam, new)


@routine
def _worst(beam: Table[Candidate], first: int) -> Candidate:
    worst = beam[first]
    for slot in range(first + 1, first + WIDTH):
        worst = beam[slot] if beam[slot].promise > worst.promise else worst
    return worst


@inlined
def _play(
    leeway: Leeway, stretch: Stretch, goal: StretchGoal, gap: Vec3, yaw: float
) -> tuple[float, float, Vec3, float]:
    """Steered as `adjusting.follow` will: its cost, its best rate, and the gap and yaw after it."""
    askew = yaw + stretch.turn - goal.yaw
    askew -= math.tau * math.floor(askew / math.tau + 0.5)
    length = goal.seconds * max(stretch.speed, goal.speed)
    most = most_steering(leeway.max_pull * abs(stretch.turn) + leeway.steering * length, askew)
    steered = askew - min(max(askew * goal.ease, -most), most)
    turn = stretch.turn - askew + min(max(steered, -leeway.max_turn), leeway.max_turn)

    sine, cosine, own = math.sin(yaw + 0.5 * turn), math.cos(yaw + 0.5 * turn), stretch.velocity
    velocity = Vec3(cosine * own.x + sine * own.z, 0.0, cosine * own.z - sine * own.x)
    stiffness = leeway.stiffness * (_STIFFNESS + _STIFFER * stretch.speed**2)
    pace = (velocity.dot(goal.velocity) + stiffness) / (stretch.speed**2 + stiffness)
    pace = min(max(pace, leeway.slowest), leeway.fastest)

    miss = velocity * pace - goal.velocity
    gap = gap * leeway.gap_kept + miss * goal.seconds
    cost = miss.dot(miss) + stiffness * (pace - 1.0) ** 2 + leeway.gap_weight * gap.dot(gap)
    return cost / (1.0 + _LENIENCE * goal.speed) + _FACING * askew**2, pace, gap, yaw + turn
