"""Which pieces have tracks that end near another piece's. No others need be looked at to join."""

import itertools
import math
from collections.abc import Iterable
from typing import Any

from footwork.level.joining import JOINING_GAP
from footwork.level.tracks import Track
from footwork.scene.plans import Plan

Cell = tuple[int, ...]

_CELL = 0.5  # In m.


class Ends:
    def __init__(self) -> None:
        self.neighbours: dict[Plan, set[Plan]] = {}  # Of those that have any.
        self._changed: set[Plan] = set()  # Those that have gained or lost one.
        self._cells: dict[Cell, set[Plan]] = {}

    def add(self, plan: Plan, tracks: Iterable[Track]) -> None:
        for cell in _cells_of(tracks):
            for other in self._cells.setdefault(cell, set()):
                self.neighbours.setdefault(plan, set()).add(other)
                self.neighbours.setdefault(other, set()).add(plan)
                self._changed |= {plan, other}
            self._cells[cell].add(plan)

    def remove(self, plan: Plan, tracks: Iterable[Track]) -> None:
        for cell in _cells_of(tracks):
            _discard(self._cells, cell, plan)
        for other in self.neighbours.pop(plan, ()):
            _discard(self.neighbours, other, plan)
            self._changed |= {plan, other}

    def take_changed(self) -> set[Plan]:
        changed, self._changed = self._changed, set()
        return changed

    def connected_to(self, plans: set[Plan]) -> set[Plan]:
        """They, their neighbours, and so on."""
        found, waiting = set(plans), list(plans)
        for plan in waiting:
            more = self.neighbours.get(plan, set()) - found
            found |= more
            waiting += more
        return found


def _discard(sets: dict[Any, set[Plan]], key: object, plan: Plan) -> None:
    sets[key].discard(plan)
    if not sets[key]:
        del sets[key]


def _cells_of(tracks: Iterable[Track]) -> set[Cell]:
    """All that come within the gap of an end."""
    ends = [t.spline.points[end].tolist() for t in tracks if not t.spline.closed for end in (0, -1)]
    ways = (-JOINING_GAP, JOINING_GAP)
    return {
        cell
        for end in ends
        for cell in itertools.product(*({math.floor((x + w) / _CELL) for w in ways} for x in end))
    }
