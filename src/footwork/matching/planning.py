"""Chooses a motion graph's next edge by a beam search, and plays a graph in a tick."""

import math
from typing import Annotated

from footwork.animation.baked import Whole
from footwork.animation.limbs import UP
from footwork.jit import Record, Table, kernel, routine, shared
from footwork.matching import rooting
from footwork.matching.frames import BakedFrames, within
from footwork.matching.predicting import Waypoint, waypoint_at
from footwork.matching.rooting import Ensemble
from footwork.matching.takes import RATE
from footwork.matching.transitions import STEP
from footwork.math import ZERO, Vec3
from footwork.movement.mover import Workspace, mover_of

WIDTH, DEPTH = 16, 6
OUTLOOK = (STEP, 27, 54)
"""Frames after an edge's target at which it is held against the path. The first is its end."""

_STEP_TIME = STEP / RATE
_FACING = 0.15  # Square metres that a radian squared counts as.
_SWITCH, _SEAM = 0.02, 0.06  # The costs of any transition, and of one at the threshold.
_OUTLOOK_WEIGHT = 1.5


class Edge(Record):
    target: int  # A frame.
    end: int  # A node.
    distance: float  # Below 0 if it only plays on.
    outlook: Annotated[Table[Waypoint], len(OUTLOOK)]


class Node(Record):
    frame: int
    first: int  # Of its edges.
    count: int


class Graph(Record):
    nodes: Table[Node]
    edges: Table[Edge]


class Walk(Record):
    """One way through the graph that is still in the running."""

    node: int
    first_edge: int
    place: Vec3
    yaw: float
    cost: float
    promise: float  # Its cost, and that of playing on.


@routine
def _miss(place: Vec3, yaw: float, goal: tuple[Vec3, float]) -> float:
    gap = place - goal[0]
    return gap.dot(gap) + 2.0 * _FACING * (1.0 - math.cos(yaw - goal[1]))


@routine
def _slot_for(beam: Table[Walk], first: int, node: int) -> int:
    """That of another walk to the same node, or else of the worst."""
    worst = first
    for slot in range(first, first + WIDTH):
        if beam[slot].node == node:
            return slot
        if beam[slot].promise > beam[worst].promise:
            worst = slot
    return worst


@shared
def plan(graph: Graph, beam: Table[Walk], node: int, path: Table[Waypoint], start: Waypoint) -> int:
    """The edge from `node` that begins the best way along a path, which is as its root sees it."""
    for slot in range(WIDTH):
        beam[slot].node, beam[slot].promise = -1, math.inf
    best, old, new = beam[0], 0, WIDTH
    best.node, best.place, best.yaw, best.cost = node, ZERO, 0.0, 0.0
    for depth in range(DEPTH):
        for slot in range(new, new + WIDTH):
            beam[slot].node, beam[slot].promise = -1, math.inf
        time = depth * _STEP_TIME
        goals = (
            waypoint_at(path, start, time + OUTLOOK[0] / RATE),
            waypoint_at(path, start, time + OUTLOOK[1] / RATE),
            waypoint_at(path, start, time + OUTLOOK[2] / RATE),
        )
        for slot in range(old, old + WIDTH):
            if beam[slot].node >= 0:
                _extend(graph, beam, beam[slot], new, depth == 0, goals)
        old, new = new, old
    best = beam[old]
    for slot in range(old, old + WIDTH):
        best = beam[slot] if beam[slot].promise < best.promise else best
    return best.first_edge if best.node >= 0 else graph.nodes[node].first


Goals = tuple[tuple[Vec3, float], tuple[Vec3, float], tuple[Vec3, float]]


@routine
def _extend(
    graph: Graph, beam: Table[Walk], walk: Walk, new: int, is_first: bool, goals: Goals
) -> None:
    node, ahead = graph.nodes[walk.node], Vec3(math.sin(walk.yaw), 0.0, math.cos(walk.yaw))
    left = UP.cross(ahead)
    for index in range(node.first, node.first + node.count):
        edge, misses, cost = graph.edges[index], 0.0, 0.0
        for sample in range(len(OUTLOOK) - 1, -1, -1):
            point = edge.outlook[sample]
            place = walk.place + left * point.place.x + ahead * point.place.z
            misses, cost = misses + cost, _miss(place, walk.yaw + point.yaw, goals[sample])
        cost += walk.cost + (_SWITCH + _SEAM * edge.distance**2) * (edge.distance >= 0.0)
        other = beam[_slot_for(beam, new, edge.end)]
        if cost + _OUTLOOK_WEIGHT * misses < other.promise:
            other.node, other.place, other.yaw = edge.end, place, walk.yaw + point.yaw
            other.cost, other.promise = cost, cost + _OUTLOOK_WEIGHT * misses
            other.first_edge = index if is_first else walk.first_edge


plan_from_python = kernel(plan)


class Beam(Record):
    walks: Annotated[Table[Walk], 2 * WIDTH]


class Walking(Record):
    ensemble: Ensemble
    frames: BakedFrames
    graph: Graph
    beams: Table[Beam]  # By thread.
    entries: Table[Whole]  # Nodes to come in at, one for each speed.
    laps: Table[Whole]  # By frame: at a loop's last, the frames to go back by.


@routine
def _entry_for(data: Walking, velocity: Vec3) -> int:
    best, least = 0, math.inf
    for index in range(len(data.entries)):
        node = data.entries[index].value
        gap = (data.frames.steps[data.graph.nodes[node].frame].move * RATE - velocity).length()
        if gap < least:
            best, least = node, gap
    return best


@kernel
def lead(work: Workspace, data: Walking, row: int) -> None:
    """`root.chosen` is the edge that is playing, and `root.wait` the time left of it."""
    ensemble, graph, frames = data.ensemble, data.graph, data.frames
    if not rooting.is_playing(ensemble.source_rows, row):
        return
    root, mover = ensemble.roots[row], mover_of(work, row)
    is_new = rooting.begin(ensemble, root, mover.body, work.seconds)
    edge, has_jumped = graph.edges[root.chosen % len(graph.edges)], False
    if is_new or root.wait < 1e-9:
        late = min(max(-root.wait, 0.0), _STEP_TIME)
        node = _entry_for(data, root.motion.place) if is_new else edge.end
        rooting.look_ahead(ensemble, root, mover, is_new)
        late = _STEP_TIME - root.wait if is_new else late  # Which staggers a crowd.
        root.chosen = plan(graph, data.beams[work.member].walks, node, root.path, root.start)
        frame = graph.edges[root.chosen].target + late * RATE
        has_jumped = is_new or abs(frame - root.frame) > 0.01
        root.frame, root.wait = frame, _STEP_TIME - late

    root.previous_frame = within(frames, root.frame)
    step, root.frame = frames.steps[int(root.previous_frame)], root.previous_frame
    for side in range(2):
        is_planted = frames.feet[2 * int(root.frame) + side].planted >= -1e-9
        rooting.note_step(ensemble, mover, row, side, is_planted)
    if has_jumped:
        rooting.cut(ensemble, root, row, step.move * RATE, step.turn * RATE)
    left = min(work.seconds, 2.0 * _STEP_TIME) * RATE
    while left > 0.0:
        root.frame, left = within(frames, root.frame + min(left, 1.0)), left - 1.0
        root.frame -= data.laps[int(root.frame)].value
    rooting.move(ensemble, root, mover, step.move * RATE, step.turn * RATE)
