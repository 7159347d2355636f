"""The search, a round at a time. It depends on nothing but its arguments and its rounds."""

import math

import numpy as np
from scipy.spatial import KDTree

from footwork.errors import InputError
from footwork.level.level import Level
from footwork.math import Vec3
from footwork.math.rotations import Floats
from footwork.modes.settings import Settings
from footwork.playtest.archive import StateArchive
from footwork.playtest.falls import Falls
from footwork.playtest.goals import Target
from footwork.playtest.grid import Grid
from footwork.playtest.guiding import FIRST_ROUND, Pathfinder
from footwork.playtest.legs import STEERED, Rows, standing_still
from footwork.playtest.planning import Planner
from footwork.playtest.swarm import SIZE, Outings, Swarm, bodies_in
from footwork.playtest.timing import Timing
from footwork.playtest.traps import DeadEnd, dead_ends
from footwork.playtest.ways import Ways

_LURES = 8192
_QUIET_ROUNDS, _MOST_GROWTH = 25, 0.1
_SLIVER = 0.75  # Metres from older ground.
_SUSPICION = 20.0


class Search:
    def __init__(
        self,
        level: Level,
        start: Vec3,
        landing: int,
        goals: tuple[Vec3, ...],
        settings: Settings,
        seed: int,
        threads: int | None,
        most_rounds: float = math.inf,
    ) -> None:
        """`landing` is how many beats it takes to come down from `start`."""
        timing = Timing(level)
        self.swarm = Swarm(level, start, settings, threads, timing.matters)
        first = self.swarm.first_state(landing)
        ground = Vec3(*bodies_in(first)["position"][0].tolist())
        self.archive = StateArchive(
            Grid(ground, level.up, settings.capsule.radius), timing, first.size
        )
        self.archive.add(first, standing_still(landing), 0)
        self.falls, self.rounds = Falls(level), 0
        self.targets = [Target(goal, level, settings, timing) for goal in goals]
        self.lures = _walkable_places(level, settings, seed)
        self._planner = Planner(self.archive, level, settings, self.lures, seed)
        self._guide = (
            Pathfinder.of(level, settings, ground, seed) if most_rounds >= FIRST_ROUND else None
        )
        self._ways, self._goal_places = Ways(), np.zeros(0, np.intp)

    def run_a_round(self) -> None:
        archive, self.rounds = self.archive, self.rounds + 1
        aims = np.array([each.aim for each in self.targets if not each.is_reached]).reshape(-1, 3)
        plans = self._planner.plan(
            self._worries(), aims, self._guide if self.rounds >= FIRST_ROUND else None
        )
        origins = plans["origin"]
        outings = self.swarm.run(plans, archive.states[origins], archive.entries["clock"][origins])
        self._planner.learn(plans, outings)
        self.falls.add(outings, archive)
        visits = self._keep(outings)
        for target in self.targets:
            rows, beats = target.watch(outings, archive)
            self._goal_places = np.union1d(self._goal_places, visits[rows, beats.clip(0, STEERED)])

    def dead_ends(self) -> list[DeadEnd]:
        return dead_ends(self.archive, self._ways, self._goal_places, self.rounds)

    @property
    def is_settled(self) -> bool:
        """Whether new ground has stopped turning up, and every dead end has been judged."""
        is_quiet = not self._has_grown_in(_QUIET_ROUNDS)
        return is_quiet and all(each.kind != "unsettled" for each in self.dead_ends())

    @property
    def is_growing(self) -> bool:
        """Whether the last quarter of its rounds have found new ground."""
        return self._has_grown_in(min(math.ceil(self.rounds / 4), _QUIET_ROUNDS))

    def _has_grown_in(self, rounds: int) -> bool:
        entries = self.archive.entries
        is_old = entries["round"] <= self.rounds - rounds
        recent = entries["position"][~is_old & entries["first_in_block"]]
        if len(recent) > _MOST_GROWTH * len(self.archive.blocks):
            return True
        # Slivers along walls and edges go on turning up for ever.
        tree = KDTree(entries["position"][is_old], balanced_tree=False)
        return bool((tree.query(recent)[0] >= _SLIVER).any())

    def _keep(self, outings: Outings) -> Rows:
        """Returns the place that each outing was last at: at its start, and after each sample."""
        archive, origins = self.archive, outings.legs["origin"]
        rows, samples = np.nonzero(outings.held_up)
        legs = outings.legs_to(rows, outings.beats[rows, samples])
        visits = np.full((SIZE, STEERED + 2), -1)
        visits[:, 0] = archive.entries["place"][origins]
        visits[rows, samples + 1] = archive.add(outings.states[rows, samples], legs, self.rounds)
        latest = np.maximum.accumulate((visits >= 0) * np.arange(STEERED + 2), axis=1)
        visits = np.take_along_axis(visits, latest, axis=1)

        self._ways.add(len(archive.places), visits[:, :-1].ravel(), visits[:, 1:].ravel())
        first, last = self._ways.regions[visits[:, [0, -1]].T]
        has_stayed = (first == last) & outings.held_up[:, STEERED - 1 :].any(axis=1)
        np.add.at(archive.entries["stays"], origins, has_stayed)
        return visits

    def _worries(self) -> Floats:
        """New ground has no known way back either, but only a dead end is walked round in."""
        ways, entries = self._ways, self.archive.entries
        regions = ways.regions[entries["place"]]
        is_safe = ways.leading_to(np.array([ways.regions[0], np.bincount(ways.regions).argmax()]))
        has_stays = np.bincount(regions, entries["stays"], ways.count) > 1
        return np.asarray((~is_safe * np.where(has_stays, _SUSPICION, 1.0))[regions])


def _walkable_places(level: Level, settings: Settings, seed: int) -> Floats:
    shape = settings.capsule.radius, settings.capsule.height, settings.walk.max_slope
    try:
        return level.random_places(_LURES, seed, *shape)
    except InputError:  # All of its ground may be platforms.
        return np.zeros((0, 3))
