"""Keeps the falls out of the world, and merges those that go through the same gap."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from footwork.level.level import Level
from footwork.math.portable import dot
from footwork.math.rotations import UP_OF, Floats
from footwork.playtest.archive import StateArchive
from footwork.playtest.exits import LIFT
from footwork.playtest.legs import LEG, LONGEST, Mask, Records, Rows
from footwork.playtest.swarm import Outings

_SPACING = 0.75  # Metres of brink for each fall that is kept.
_NEAR, _FAR = 1.5, 15.0
_PROBES = np.linspace(0, 1, 31)[:, None]

_FALL = np.dtype(
    [
        ("take_off", "f8", 3),
        ("brink", "f8", 3),  # The last ground that it passed over,
        ("gap", "f8", 3),  # and where it was next.
        ("rank", "i8"),
        ("leg", LEG),
    ]
)


class Falls:
    """Falls go by their brink, since jumps into one hole take off from all round it."""

    def __init__(self, level: Level) -> None:
        self._level, self._up = level, np.array(UP_OF[level.up])
        self._kept = np.zeros(0, _FALL)

    def add(self, outings: Outings, archive: StateArchive) -> None:
        rows = np.flatnonzero(outings.fell_out)
        paths, beats = outings.paths[rows], np.arange(LONGEST + 1)
        last_held = outings.last_held_up[rows]
        in_flight = (beats > last_held[:, None]) & (beats < outings.legs["beats"][rows, None])
        hits = self._level.raycast_many(paths[in_flight] + self._up * LIFT, -self._up)
        is_over_ground, ground = np.zeros_like(in_flight), np.zeros_like(paths)
        is_over_ground[in_flight], ground[in_flight] = hits.found, hits.point
        each, last = np.arange(len(rows)), (is_over_ground * beats).max(axis=1)

        new = np.zeros(len(rows), _FALL)
        new["leg"], new["take_off"] = outings.legs[rows], outings.fell_from[rows]
        new["brink"] = np.where(last[:, None] > 0, ground[each, last], new["take_off"])
        new["gap"] = paths[each, np.maximum(last, last_held) + 1]
        # The best to show takes off at the brink, and is the soonest of those.
        leaps = np.linalg.norm(new["brink"] - new["take_off"], axis=1) // _SPACING
        new["rank"] = leaps.astype(np.int64) << 32 | archive.clocks_after(new["leg"])

        both = np.concatenate([self._kept, new])
        both = both[np.argsort(both["rank"], kind="stable")]
        firsts = np.unique(both["brink"] // _SPACING, axis=0, return_index=True)[1]
        self._kept = both[np.sort(firsts)]

    def merged(self) -> list[Records]:
        """The falls through each gap, the best to show first."""
        falls = self._kept
        if not len(falls):
            return []
        tree = KDTree(falls["brink"])
        pairs = tree.query_pairs(_NEAR, output_type="ndarray")
        groups = _groups(pairs, len(falls))
        far = tree.query_pairs(_FAR, output_type="ndarray")
        far = far[groups[far[:, 0]] != groups[far[:, 1]]]
        pairs = np.concatenate([pairs, far[self._is_open_between(falls[far])]])
        groups = _groups(pairs, len(falls))
        return [falls[groups == group] for group in dict.fromkeys(groups.tolist())]

    def _is_open_between(self, pairs: Records) -> Mask:
        """Whether there is no ground under the line from one's gap to the other's."""
        heights = dot(pairs["brink"], self._up).max(axis=1, keepdims=True, initial=-np.inf) + LIFT
        ends: Floats = pairs["gap"] + (heights - dot(pairs["gap"], self._up))[..., None] * self._up
        is_open = np.ones(len(pairs), bool)
        for share in _PROBES:
            points = ends[is_open, 0] * (1 - share) + ends[is_open, 1] * share
            is_open[is_open] = ~self._level.raycast_many(points, -self._up).found
        return is_open


def _groups(pairs: Rows, count: int) -> Rows:
    links = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(count, count))
    return np.asarray(connected_components(links, directed=False)[1])
