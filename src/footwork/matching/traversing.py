"""A tick of a motion graph: plan at a node, play along the edge, and move the root."""

import math

from footwork.animation.baked import Whole
from footwork.jit import Record, Table, kernel, routine
from footwork.matching import rooting
from footwork.matching.frames import BakedFrames, within
from footwork.matching.planning import Beam, Graph, Leeway, plan
from footwork.matching.rooting import DriverData, Root
from footwork.matching.swerving import swerve
from footwork.matching.takes import RATE
from footwork.matching.transitions import STEP, STRIDE
from footwork.math import Vec3
from footwork.movement.body import Body
from footwork.movement.mover import Workspace, mover_of


class Traversal(Record):
    driver: DriverData
    frames: BakedFrames
    graph: Graph
    leeway: Leeway
    beams: Table[Beam]  # By thread.
    entries: Table[Whole]  # Nodes to come in at, one for each speed.
    passed: Table[Whole]  # By frame: the node that it is less than a stride beyond, or -1.
    laps: Table[Whole]  # By frame: at a loop's last, the frames to go back by.


@routine
def _entry_for(data: Traversal, velocity: Vec3) -> int:
    best, least = 0, math.inf
    for index in range(len(data.entries)):
        node = data.entries[index].value
        gap = (data.frames.steps[data.graph.nodes[node].frame].move * RATE - velocity).length()
        if gap < least:
            best, least = node, gap
    return best


@routine
def _node_due(data: Traversal, root: Root, body: Body, left: float) -> tuple[int, float]:
    """The node to plan from, or -1, and the frames that have been played beyond it."""
    graph = data.graph
    if left < 1e-6:
        node = graph.edges[root.chosen % len(graph.edges)].end
        # A loop's length need not be a whole number of strides, so it may be further than it seems.
        beyond = root.frame - graph.nodes[node].frame
        return node, beyond if 0.0 <= beyond < STEP else min(max(-left, 0.0), STEP)
    # A sharp change of the stick does not wait for the edge's end.
    node = data.passed[int(root.frame)].value
    if node >= 0 and left <= STEP - STRIDE and rooting.is_due(root, body):
        return node, root.frame - graph.nodes[node].frame
    return -1, 0.0


@kernel
def lead(work: Workspace, data: Traversal, row: int) -> None:
    """`root.chosen` is the edge that is playing, and `root.wait` its frames left, over `RATE`."""
    driver, graph, frames = data.driver, data.graph, data.frames
    if not rooting.is_playing(driver.source_rows, row):
        return
    root, mover = driver.roots[row], mover_of(work, row)
    left, has_jumped = min(root.wait * RATE, STEP), False
    is_new = rooting.begin(driver, root, mover.body, 0.0)  # The wait goes by frames played.
    swerve(driver, root, mover, row)
    root.frame = within(frames, root.frame)
    node, late = _node_due(data, root, mover.body, left)
    if is_new or node >= 0:
        rooting.look_ahead(driver, root, mover, is_new)
        if is_new:  # Coming in part of the way along the edge staggers a crowd.
            node, late = _entry_for(data, root.motion.place), STEP - root.wait * RATE
        beam = data.beams[work.member].walks
        root.chosen, root.pace = plan(graph, data.leeway, beam, node, root.path, root.start)
        frame = _advanced(data, float(graph.edges[root.chosen].target), late)
        has_jumped = is_new or abs(frame - root.frame) > 0.01
        root.frame, left = frame, STEP - late

    step, rate = frames.steps[int(root.frame)], root.pace * RATE
    for side in range(2):
        is_planted = frames.feet[2 * int(root.frame) + side].planted >= -1e-9
        rooting.note_step(driver, mover, row, side, is_planted)
    if has_jumped:
        rooting.cut(driver, root, row, step.move * rate, step.turn * rate)
    # A take is only sure to go on for a step beyond an edge's end.
    played = min(work.seconds * rate * rooting.cadence_factor(driver, row), left + STEP)
    root.previous_frame, root.frame = root.frame, _advanced(data, root.frame, played)
    root.wait = (left - played) / RATE
    rooting.move(driver, root, mover, step.move * rate, step.turn * rate)


@routine
def _advanced(data: Traversal, frame: float, count: float) -> float:
    """A frame at a time, so as to go round a loop."""
    while count > 0.0:
        frame, count = within(data.frames, frame + min(count, 1.0)), count - 1.0
        frame -= data.laps[int(frame)].value
    return frame
