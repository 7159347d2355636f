"""Sends a crowd to one place, as `run --go-to` does."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from footwork.errors import InputError
from footwork.math import Vec3
from footwork.math.rotations import Floats
from footwork.modes.settings import Settings
from footwork.navigation import Navigator
from footwork.world.crowd import Crowd
from footwork.world.world import World

LONGEST = 120.0
"""Seconds that it is given, unless a time is asked for."""

_MOST_ROUNDS = 20


class Errand:
    def __init__(self, world: World, settings: Settings, goal: Vec3) -> None:
        self._navigator, self._goal = Navigator(world, settings), goal
        if self._navigator.islands([goal])[0] < 0:
            raise InputError(self._navigator.explain(goal, goal).replace("The start", "--go-to"))

    def starts(self, count: int, seed: int) -> Floats:
        """Random places from which there is a way."""
        found = np.zeros((0, 3))
        for attempt in range(_MOST_ROUNDS):
            places, _ = self._navigator.pairs(count + 1024, (seed * _MOST_ROUNDS + attempt) % 2**63)
            found = np.concatenate(
                [found, places[np.isfinite(self._navigator.distances(places, self._goal))]]
            )
            if len(found) >= count:
                return found[:count]
        raise InputError("hardly any of the level has a way to --go-to; give a start with --at")

    def ticks(self, crowd: Crowd, most: int, stops_early: bool) -> Iterator[int]:
        self._navigator.send(crowd, self._goal)
        for tick in range(most):
            if stops_early and not (self._navigator.status(crowd) == "going").any():
                return
            yield tick

    def statuses(self, crowd: Crowd) -> dict[str, int]:
        return dict(Counter(self._navigator.status(crowd).tolist()).most_common())
