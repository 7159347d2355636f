"""Outings along a navigator's paths, to the places that the swarm has not reached."""

import math

import numpy as np
from scipy.spatial import KDTree

from footwork.errors import InputError
from footwork.level.level import Level
from footwork.math import Vec3
from footwork.math.rotations import Floats
from footwork.modes.settings import Settings
from footwork.navigation import Navigator, Path
from footwork.playtest.archive import StateArchive
from footwork.playtest.legs import BEAT, NO_JUMP, STEERED, TICK_RATE, Records
from footwork.playtest.swarm import PLAN, world_for

FIRST_ROUND = 8  # Until then, new ground is everywhere.

_LARGEST_AREA = 100_000.0  # In m². A larger level would take longer to bake than to search.
_PATHS, _TRIES = 6, 4  # In a round, for goals and again for new ground.
_STEP, _LOOKAHEAD = 0.25, 0.8  # In m.


class Pathfinder:
    def __init__(self, navigator: Navigator, start: Vec3, random: np.random.Generator) -> None:
        self._navigator, self._start, self._random = navigator, start, random

    @classmethod
    def of(cls, level: Level, settings: Settings, start: Vec3, seed: int) -> "Pathfinder | None":
        """There is none for a very large level, or for a character that cannot walk."""
        if math.prod(sorted(level.bounds[1] - level.bounds[0])[1:]) > _LARGEST_AREA:
            return None
        try:
            navigator = Navigator(world_for(level, 1, []), settings)
        except InputError:
            return None
        return cls(navigator, start, np.random.default_rng([seed, 10]))

    def can_reach(self, points: Floats) -> np.typing.NDArray[np.bool_]:
        return np.isfinite(self._navigator.distances(self._start, points))

    def plans(self, archive: StateArchive, aims: Floats) -> Records:
        """Each sets out from the state nearest to where its path leaves the known ground."""
        chosen = self._random.permutation(aims)[:_PATHS]
        paths = (self._navigator.path(self._start, aim) for aim in chosen)
        tree = KDTree(archive.entries["position"], balanced_tree=False, compact_nodes=False)
        plans = [self._along(path, archive, tree) for path in paths if path]
        return np.concatenate([np.zeros(0, PLAN), *plans])

    def _along(self, path: Path, archive: StateArchive, tree: KDTree) -> Records:
        corners, random = path.points, self._random
        gone = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(corners, axis=0), axis=1))])

        def at(distances: Floats) -> Floats:
            return np.stack([np.interp(distances, gone, axis) for axis in corners.T], axis=-1)

        marks = np.arange(0, gone[-1] + _STEP, _STEP)
        is_known = tree.query(at(marks), distance_upper_bound=2 * _STEP)[0] < np.inf
        known = marks[is_known].max(initial=0)
        spans = [
            gone[[np.square(corners - end).sum(axis=1).argmin() for end in (link.start, link.end)]]
            for link in path.links
        ]
        first = min([known, *(start for start, end in spans if start <= known < end - _STEP)])

        plans, seconds = np.zeros(_TRIES, PLAN), np.arange(STEERED) * BEAT / TICK_RATE
        plans["origin"] = tree.query(at(first - random.uniform(0, 1, _TRIES)))[1]
        walk = self._navigator.settings.walk
        speeds = walk.max_speed * random.uniform(0.5, 1, (_TRIES, 1))
        lag = 0.5 * walk.max_speed / max(walk.acceleration, 1)
        run = speeds * np.maximum(seconds - lag, 0.3 * seconds)
        plans["aims"], plans["paces"] = at(first + run + _LOOKAHEAD), 1.0
        plans["inputs"]["jump"] = NO_JUMP
        inputs, along = plans["inputs"], first + run
        for link, (start, end) in zip(path.links, spans, strict=True):
            if link.jump_at is not None and start >= first - _STEP:
                is_due = along >= start + link.jump_at * random.uniform(0.7, 1.3, (_TRIES, 1))
                inputs["jump"][is_due & (np.cumsum(is_due, axis=1) == 1)] = random.integers(BEAT)
            inputs["crouch"] |= (link.kind == "crouch") & (along > start - 1) & (along < end + 1)
        return plans
