"""Packs a motion graph's edges for the planner, with what each costs and where each leads."""

import numpy as np

from footwork.jit import Table
from footwork.matching.database import Database
from footwork.matching.features import root_at
from footwork.matching.planning import OUTLOOK, Edge, Graph, GraphNode, Stretch
from footwork.matching.takes import RATE
from footwork.matching.transitions import STEP, Edges
from footwork.math import quaternions
from footwork.math.rotations import Floats
from footwork.rig.clip import Clip

# The costs of any transition, of one at the threshold, and of a square metre of a toe's jump.
_SWITCH, _SEAM, _TOE_JUMP = 0.05, 0.7, 1.0


def packed(database: Database, found: Edges) -> Graph:
    stature = database.skeleton._stature
    frames, first, count = np.unique(found.start, return_index=True, return_counts=True)
    nodes = Table(GraphNode, len(frames))
    nodes.array["frame"], nodes.array["first"], nodes.array["count"] = frames, first, count

    costs = _seam_costs(database, found)
    order, edges = np.lexsort((costs, found.start)), Table(Edge, len(costs))
    edges.array["target"], edges.array["cost"] = found.target[order], costs[order]
    edges.array["end"] = np.searchsorted(frames, found.end[order])

    moves = np.concatenate([_stretches_of(take) for take in database.takes]).reshape(-1, 4)
    stretches = Table(Stretch, len(moves))
    stretches.array["velocity"], stretches.array["turn"] = moves[:, :3] / stature, moves[:, 3]
    stretches.array["speed"] = np.linalg.norm(stretches.array["velocity"], axis=1)
    return Graph.new(nodes=nodes, edges=edges, stretches=stretches, stature=stature)


def _seam_costs(database: Database, edges: Edges) -> Floats:
    """The toes count apart from the cloud, since a held foot has to make up for their jump."""
    costs, toes = _SWITCH + _SEAM * edges.distance**2, database._frames.steps.array["toes"]
    for side in (toes["left"], toes["right"]):
        jumps = (side[edges.target] - side[edges.start]) / database.skeleton._stature
        costs += _TOE_JUMP * (jumps**2).sum(axis=1)
    return np.where(edges.start == edges.target, 0.0, costs)


def _stretches_of(take: Clip) -> Floats:
    """The velocity and the turn of each frame's two, (frames, 2, 4)."""
    marks = np.array([0.0, STEP, STEP + OUTLOOK])
    ahead = root_at(take, np.arange(take.frames)[:, None] + marks)
    moves = np.diff(ahead, axis=1)
    back = quaternions.about((0, 1, 0), 0.5 * moves[..., 3] - ahead[:, 1:, 3])
    moves[..., :3] = quaternions.rotate(back, moves[..., :3]) * RATE / np.diff(marks)[:, None]
    return np.asarray(moves)
