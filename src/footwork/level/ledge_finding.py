"""Finds the ledges of a mesh: the edges of walkable ground that have a drop beside them.

Rays decide, not the mesh's topology, so boxes that overlap or abut need no tidying.
"""

import math
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from footwork.errors import InputError
from footwork.level.geometry import Geometry
from footwork.level.spline import MOST_POINTS, Spline
from footwork.level.tracks import Track
from footwork.math.portable import dot
from footwork.math.rotations import Floats

Mask = NDArray[np.bool_]

_WALKABLE = math.cos(math.radians(45.001))
_SPACING = 0.2  # Between the places tried along an edge, in m.
_MOST_PLACES = 5_000_000
_HALVINGS = 12
_CLEAR = 0.01  # How far the rays keep from the edge.
_HAND_DEPTH = 0.08
_JOINED = 0.03
_SHORTEST = 0.3


def ledges_of(
    level: Geometry, pulls: Floats, min_drop: float, objects: list[str]
) -> Iterable[Track]:
    """`pulls` is the gravity at each triangle."""
    starts, ends, ups, parts = _rims(level, pulls, objects)

    def is_ledge(edges: NDArray[np.intp], shares: Floats) -> Mask:
        along, up = (ends - starts)[edges], ups[edges]
        outward = _unit(np.cross(along, up))
        outside = starts[edges] + along * shares[:, None] + (outward + up) * _CLEAR
        # The hands come in over the edge, rising as steeply as walkable ground can.
        over = level.raycast_many(outside, up - outward, 2**0.5 * _HAND_DEPTH).found
        return np.asarray(~over & ~level.raycast_many(outside, -up, min_drop + _CLEAR).found)

    edges, lows, highs = _stretches(np.linalg.norm(ends - starts, axis=1), is_ledge)
    first, last = (starts[edges] + (ends - starts)[edges] * s[:, None] for s in (lows, highs))
    for chain, closed in _chains(first, last):
        points = np.concatenate([first[chain], last[chain[-1:]]])
        if np.linalg.norm(np.diff(points, axis=0), axis=1).sum() >= _SHORTEST:
            points = _without_collinear_points(points[:-1] if closed else points)
            name = f"{level._tags[parts[edges[chain[0]]]][0]} ledge".strip()
            closed = closed and len(points) > 2
            yield Track("ledge", Spline(points, closed=closed, smooth=False), name, 0.0)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-300))


def _rims(
    level: Geometry, pulls: Floats, objects: list[str]
) -> tuple[Floats, Floats, Floats, NDArray[np.int32]]:
    """Edges of walkable faces that no other shares, with the face on their left: ends, up, part."""
    ups = -_unit(pulls)
    rise = dot(level._normals, ups)
    chosen = np.isin([name for name, _ in level._tags], objects)[level._parts]
    faces = np.flatnonzero(chosen & (np.abs(rise) >= _WALKABLE))
    corners = np.where(rise[faces, None, None] > 0, *(level.triangles[faces, ::s] for s in (1, -1)))

    points, starts = np.unique(corners.reshape(-1, 3) + 0.0, axis=0, return_inverse=True)
    ends = np.roll(starts.reshape(-1, 3), -1, axis=1).ravel()
    keys, rims = np.unique(starts * len(points) + ends, return_index=True)
    rims = rims[~np.isin(ends[rims] * len(points) + starts[rims], keys)]
    return (
        points[starts[rims]],
        points[ends[rims]],
        ups[faces[rims // 3]],
        level._parts[faces[rims // 3]],
    )


def _stretches(
    lengths: Floats, is_ledge: Callable[[NDArray[np.intp], Floats], Mask]
) -> tuple[NDArray[np.intp], Floats, Floats]:
    """The parts of edges that are ledges: each one's edge, and its two ends as shares of that."""
    counts = np.ceil(lengths / _SPACING).astype(np.intp) + 1
    if counts.sum() > _MOST_PLACES:
        most = _MOST_PLACES * _SPACING / 1000
        raise InputError(f"there are over {most:,.0f} km of edges; name the `objects` to search")
    edges = np.repeat(np.arange(len(lengths)), counts)
    places = np.arange(len(edges)) - (np.cumsum(counts) - counts)[edges]
    margins = np.minimum(2 * _CLEAR / lengths, 0.25)[edges]  # The first and last are by its ends.
    steps = (1 - 2 * margins) / (counts[edges] - 1)
    shares = margins + places * steps
    good = is_ledge(edges, shares)

    def limits(way: int) -> tuple[NDArray[np.intp], Floats]:
        goes_on = np.roll(good, -way) & (places + way >= 0) & (places + way < counts[edges])
        rows = np.flatnonzero(good & ~goes_on)
        inside, outside = (
            shares[rows],
            np.clip(shares[rows] + way * np.maximum(steps, margins)[rows], 0, 1),
        )
        for _ in range(_HALVINGS):
            middle = (inside + outside) / 2
            holds = is_ledge(edges[rows], middle)
            inside, outside = np.where(holds, middle, inside), np.where(holds, outside, middle)
        return edges[rows], outside

    return *limits(-1), limits(1)[1]


def _chains(starts: Floats, ends: Floats) -> Iterable[tuple[list[int], bool]]:
    """Stretches that follow one another, and whether each run of them closes."""
    gaps, nearest = KDTree(starts).query(ends, k=3, distance_upper_bound=_JOINED)
    following: dict[int, int] = {}
    taken: set[int] = set()
    for flat in np.argsort(gaps, axis=None, stable=True)[: np.isfinite(gaps).sum()].tolist():
        stretch, onward = flat // 3, int(nearest.flat[flat])
        if stretch != onward and stretch not in following and onward not in taken:
            following[stretch] = onward
            taken.add(onward)
    unused = set(range(len(starts)))
    for head in sorted(unused, key=taken.__contains__):
        chain: list[int] = []
        onward = head
        while onward in unused and len(chain) < MOST_POINTS - 1:
            unused.remove(onward)
            chain.append(onward)
            onward = following.get(onward, -1)
        if chain:
            yield chain, onward == head and len(chain) > 2


def _without_collinear_points(points: Floats) -> Floats:
    steps = _unit(np.diff(points, axis=0))
    turns = dot(steps[:-1], steps[1:]) < 1 - 1e-9
    return np.asarray(points[np.concatenate([[True], turns, [True]])])
