"""Finds a motion graph's transitions by the point-cloud distance, and prunes its dead ends."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from footwork.errors import InputError
from footwork.matching.database import Database, Tags
from footwork.matching.features import root_at, root_of
from footwork.math import quaternions
from footwork.math.rotations import Floats

STRIDE = 3
"""Frames from a node to the next."""
STEP = 9
"""Frames that are played after each choice."""
MOST_FRAMES = 300_000

Rows = NDArray[np.intp]

_WINDOW = np.array([-10, -5, 0, 5, 10])
_MOST_JOINTS, _FUTURES, _BATCH = 24, 96, 128
_LOOSER = 0.4  # For each m/s: at speed, a given distance is less time, and shows less.
_NEAR = 30  # Frames of the same take.


class Edges(NamedTuple):
    """At the frame `start` one may go to `target`, which may be the same, and play on to `end`."""

    start: Rows
    target: Rows
    end: Rows
    distance: Floats
    """Root mean square, as a share of the threshold there."""


def cloud_distances(first: Floats, second: Floats) -> Floats:
    """RMS from each of (n, points, 3) to each of (m, points, 3), at the best turn and shift."""
    a, b = (
        _shortened(each - each.mean(axis=1, keepdims=True) * (1, 0, 1)) for each in (first, second)
    )
    (x, y, z), (u, v, w) = np.moveaxis(a, 2, 0), np.moveaxis(b, 2, 0)
    level = np.hstack([x, z])
    along, across = level @ np.hstack([u, w]).T, level @ np.hstack([w, -u]).T
    squares = (a**2).sum(axis=(1, 2))[:, None] + (b**2).sum(axis=(1, 2))
    squares -= 2 * (np.sqrt(along**2 + across**2) + y @ v.T)
    return np.asarray(np.sqrt(np.maximum(squares, 0) / a.shape[1]))


def _shortened(clouds: Floats) -> Floats:
    """With so few bits that sums of products are exact, in whatever order BLAS takes them."""
    bits = (53 - (2 * clouds.shape[1]).bit_length()) // 2
    grain = 2.0 ** (np.frexp(np.abs(clouds).max())[1] - bits)
    return np.asarray(np.rint(clouds / grain) * grain)


def find_edges(database: Database, require: Tags, avoid: Tags, threshold: float) -> Edges:
    if len(database) > MOST_FRAMES:
        raise InputError(f"a graph can have {MOST_FRAMES:,} frames, not {len(database):,}")
    last, lap = database._spans(require, avoid)
    starts = np.repeat(database._starts[:-1], np.diff(database._starts))
    within = np.arange(len(database)) - starts
    is_whole = (within >= -_WINDOW[0]) & (np.arange(len(database)) + _WINDOW[-1] <= last)
    nodes = np.flatnonzero((within % STRIDE == 0) & np.where(lap > 0, within < lap, is_whole))
    if not len(nodes):
        raise InputError("no take is long enough for a graph")

    def later(frames: Rows, count: Rows | int) -> Rows:
        laps = np.maximum(lap[frames], 1)
        return np.where(
            lap[frames], starts[frames] + (within[frames] + count) % laps, frames + count
        )

    joints = np.concatenate([take._positions_once().astype(np.float32) for take in database.takes])
    joints = joints[:, :: -(-joints.shape[1] // _MOST_JOINTS)]
    clouds = _clouds(database, joints, nodes, later(nodes[:, None], _WINDOW))
    limits = threshold * (1 + _LOOSER * np.hypot(*database.root_velocities[nodes, :2].T))
    source, target, distance = _local_minima(clouds, limits, nodes, _futures_of(database, nodes))

    start, target = (np.append(nodes, nodes[rows]) for rows in (source, target))
    end = later(target, STEP)
    end -= within[end] % STRIDE  # A loop's length need not be a whole number of nodes.
    edges = Edges(start, target, end, np.append(np.zeros(len(nodes)), distance))
    return _without_dead_ends(edges, len(database))


def _clouds(database: Database, joints: NDArray[np.float32], nodes: Rows, windows: Rows) -> Floats:
    """A loop's window can wrap, so each frame is put where the root's steps lead."""
    clouds = np.empty((*windows.shape, *joints.shape[1:]), np.float32)
    for take, start in zip(database.takes, database._starts, strict=False):
        rows = np.flatnonzero((nodes >= start) & (nodes < start + take.frames))
        if take.loop and len(rows):
            old = root_of(take)[windows[rows] - start][:, :, None]
            new = root_at(take, nodes[rows, None] - start + 1.0 * _WINDOW)[:, :, None]
            turn = quaternions.about((0, 1, 0), (new - old)[..., 3])
            clouds[rows] = (
                quaternions.rotate(turn, joints[windows[rows]] - old[..., :3]) + new[..., :3]
            )
        else:
            clouds[rows] = joints[windows[rows]]
    return np.asarray(clouds.reshape(len(nodes), -1, 3))


def _futures_of(database: Database, nodes: Rows) -> Rows:
    """A number for each, the same for those that go on much the same way."""
    paths = database.scaled(database.values[nodes])[:, : database.features.groups["facing"].stop]
    kinds, gaps = [0], np.full(len(nodes), np.inf)
    for _ in range(_FUTURES - 1):
        gaps = np.minimum(gaps, np.linalg.norm(paths - paths[kinds[-1]], axis=1))
        kinds.append(int(gaps.argmax()))
    return np.asarray(cdist(paths, paths[kinds]).argmin(axis=1))


def _local_minima(
    clouds: Floats, limits: Floats, nodes: Rows, futures: Rows
) -> tuple[Rows, Rows, Floats]:
    """Of those under the limit, each node keeps the nearest that leads to each kind of future."""
    found = []
    for first in range(0, len(nodes), _BATCH):
        rows = slice(first, first + _BATCH)
        shares = cloud_distances(clouds[rows], clouds) / limits[rows, None]
        is_low = shares < 1
        is_low[:, 1:] &= shares[:, 1:] <= shares[:, :-1]
        is_low[:, :-1] &= shares[:, :-1] <= shares[:, 1:]
        source, target = np.nonzero(is_low)
        is_far = np.abs(nodes[rows][source] - nodes[target]) > _NEAR
        source, target = source[is_far], target[is_far]
        order = np.argsort(shares[source, target], kind="stable")
        best = order[np.unique((source * _FUTURES + futures[target])[order], return_index=True)[1]]
        found.append((source[best] + first, target[best], shares[source, target][best]))
    source, target, distance = map(np.concatenate, zip(*found, strict=True))
    return source, target, distance


def _without_dead_ends(edges: Edges, frames: int) -> Edges:
    """Keeps the largest set of nodes that can all be reached from each other."""
    links = sparse.coo_array((np.ones(len(edges.end)), (edges.start, edges.end)), (frames, frames))
    parts = connected_components(links, connection="strong")[1]
    is_inside = parts[edges.start] == parts[edges.end]
    largest = np.bincount(parts[np.unique(edges.start[is_inside])], minlength=1).argmax()
    kept = np.flatnonzero(is_inside & (parts[edges.start] == largest))
    kept = kept[np.argsort(edges.start[kept], kind="stable")]
    return Edges._make(column[kept] for column in edges)
