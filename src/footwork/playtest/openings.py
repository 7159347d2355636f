"""Feels for drops beside reached ground. At a run, a character skims over a small one."""

import numpy as np

from footwork.level.level import Level
from footwork.math.rotations import UP_OF, Floats
from footwork.movement.settings import CapsuleSettings
from footwork.playtest.legs import Mask

_REACH = 1.0  # The spread of the probes, in metres.
_DROP = 1.0
_SHIFTS = 16


class Openings:
    def __init__(self, level: Level, capsule: CapsuleSettings, random: np.random.Generator) -> None:
        self._level, self._capsule, self._random = level, capsule, random
        self._up = np.array(UP_OF[level.up])

    def beside(self, feet: Floats) -> tuple[Floats, Mask]:
        """A point near each, and whether it is in plain sight and over a drop."""
        eyes, ways = feet + self._up * self._capsule.radius, self._level_shifts(feet.shape, _REACH)
        is_open = ~self._level.raycast_many(eyes + ways, -self._up, _DROP).found
        sight = self._level.raycast_many(eyes[is_open], ways[is_open], 10 * _REACH).distance
        is_open[is_open] = sight > np.linalg.norm(ways[is_open], axis=1)
        return eyes + ways, is_open

    def deepest_near(self, points: Floats) -> Floats:
        """Where near each the capsule would sink furthest."""
        radius = self._capsule.radius
        tried = points[:, None] + self._level_shifts((len(points), _SHIFTS, 3), radius / 2)
        sunk = self._level.sweep_many(tried.reshape(-1, 3), -self._up * _DROP, radius, 2 * radius)
        best = sunk.distance.reshape(-1, _SHIFTS).argmax(axis=1)
        return np.asarray(tried[np.arange(len(points)), best])

    def _level_shifts(self, shape: tuple[int, ...], spread: float) -> Floats:
        return np.asarray(self._random.normal(0, spread, shape) * (1 - self._up))
