"""Which places lead to which."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components, dijkstra

from footwork.playtest.legs import Mask, Rows


class Ways:
    """Places that all lead to each other are one region. Only the ways between regions are kept,
    so their number does not grow with the time spent."""

    def __init__(self) -> None:
        self.regions: Rows = np.zeros(1, np.intp)
        """Each place's. The start is place 0."""
        self.count = 1
        self._pairs: Rows = np.zeros((2, 0), np.intp)
        self._graph = self._graph_of(self._pairs)

    def add(self, place_count: int, sources: Rows, targets: Rows) -> None:
        new = np.arange(place_count - len(self.regions))
        regions = np.concatenate([self.regions, self.count + new])
        self.count += len(new)
        pairs = np.concatenate([self._pairs, regions[np.stack([sources, targets])]], axis=1)
        self.count, merged = connected_components(self._graph_of(pairs), connection="strong")
        self.regions, pairs = merged[regions], merged[pairs]
        self._graph = self._graph_of(pairs[:, pairs[0] != pairs[1]])
        self._pairs = np.array(self._graph.nonzero())

    def leading_to(self, regions: Rows) -> Mask:
        """For each region, whether a way is known from it to any of these."""
        steps = dijkstra(self._graph.T, indices=np.unique(regions), unweighted=True, min_only=True)
        return np.asarray(np.isfinite(steps))

    def reached_from(self, region: int) -> Rows:
        return np.asarray(breadth_first_order(self._graph, region, return_predecessors=False))

    def _graph_of(self, pairs: Rows) -> Any:
        ends = tuple(pairs.astype(np.int32))
        return csr_array((np.ones(pairs.shape[1]), ends), shape=(self.count, self.count))
