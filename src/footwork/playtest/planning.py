"""Decides where each outing of a round starts, and what it tries."""

import numpy as np
from scipy.spatial import KDTree

from footwork.level.level import Level
from footwork.math.rotations import Floats
from footwork.modes.settings import Settings
from footwork.playtest.archive import MOST_STATES, StateArchive
from footwork.playtest.guiding import Pathfinder
from footwork.playtest.legs import BEAT, NO_JUMP, STEERED, TICK_RATE, Mask, Records, Rows
from footwork.playtest.openings import Openings
from footwork.playtest.swarm import PLAN, SIZE, Outings

_MOST_LEAPS, _MOST_ESCAPES = SIZE // 5, SIZE // 3
_TO_LURES, _TO_GOALS, _TO_OPENINGS = SIZE // 6, SIZE // 10, SIZE // 12
_CANDIDATES = 4096
_RUN_UP = 3.0  # The spread of starts round an aim, in metres.
_FAR = 1000.0
_BEATS = np.arange(STEERED)


class Planner:
    """Most outings roam from the blocks that have been tried least. The others try to leave a
    dead end, head for a goal or for ground not yet stood on, straight or along a path, step into
    a drop, or jump where one walked off."""

    def __init__(
        self, archive: StateArchive, level: Level, settings: Settings, lures: Floats, seed: int
    ) -> None:
        self._archive, self._random = archive, np.random.default_rng([seed, 9])
        self._lures, self._lure_tries = lures, np.zeros(len(lures))
        self._lure_blocks = archive.grid.blocks(lures)
        self._coyote_ticks = min(round(settings.jump.coyote_time * TICK_RATE), 4 * BEAT)
        self._openings = Openings(level, settings.capsule, self._random)
        self._opening_tries = np.zeros(MOST_STATES)  # By the block beside it.
        self._has_a_path: Mask | None = None
        self._leaps = np.zeros(0, PLAN)
        self._worth_a_leap = np.zeros(SIZE)

    def plan(self, worries: Floats, goals: Floats, guide: Pathfinder | None) -> Records:
        """`worries` is, for each saved state, how much it looks like being in a dead end."""
        entries, novelty = self._archive.entries, self._novelty()
        candidates = np.unique(self._draw(np.sqrt(novelty), _CANDIDATES))
        kinds = [
            (self._leaps, 0.0),
            (self._guided(guide, goals), 10.0),
            (self._steps_into_openings(), 0.0),
            (self._escapes(worries, candidates[worries[candidates] == 0]), 3.0),
            (self._toward(self._chosen_lures(candidates), candidates), 3.0),
            (self._toward(self._some_of(goals, _TO_GOALS), candidates), 10.0),
        ]
        roaming = self._draw(novelty, SIZE - sum(len(plans) for plans, _ in kinds))
        kinds.append((self._roaming(roaming), 1.0))
        plans = np.concatenate([plans for plans, _ in kinds])
        self._worth_a_leap = np.concatenate([np.full(len(each), worth) for each, worth in kinds])
        np.add.at(entries["tries"], plans["origin"], 1)
        return plans

    def learn(self, plans: Records, outings: Outings) -> None:
        """The longest jump leaves at the last moment, which chance alone seldom hits."""
        ticks, last = outings.walked_off_at, STEERED * BEAT - 1
        weights = self._worth_a_leap * ((ticks >= 0) & (ticks < last))
        rows = self._draw(weights, min(_MOST_LEAPS, 2 * int(np.count_nonzero(weights))))
        latest = ticks[rows] + self._coyote_ticks
        beats, within = np.divmod((latest - self._random.poisson(1, len(rows))).clip(0, last), BEAT)
        self._leaps = plans[rows]
        inputs, after = self._leaps["inputs"], ticks[rows, None] // BEAT <= _BEATS
        inputs["release"][after] = inputs["crouch"][after] = False
        inputs["jump"][after & (beats[:, None] > _BEATS)] = NO_JUMP
        inputs["jump"][np.arange(len(rows)), beats] = within

    def _guided(self, guide: Pathfinder | None, goals: Floats) -> Records:
        if not guide:
            return np.zeros(0, PLAN)
        if self._has_a_path is None:
            self._has_a_path = guide.can_reach(self._lures)
        left = self._lures[self._has_a_path & ~self._archive.blocks.knows(self._lure_blocks)]
        return np.concatenate(
            [guide.plans(self._archive, aims) for aims in (goals, left) if len(aims)]
            or [np.zeros(0, PLAN)]
        )

    def _novelty(self) -> Floats:
        entries = self._archive.entries
        blocks, own = entries["block"], 1 / (1.0 + entries["tries"]) ** 2
        by_block = 1 / (4 + np.bincount(blocks, entries["tries"])) ** 2 / np.bincount(blocks, own)
        return np.asarray(own * by_block[blocks])

    def _escapes(self, worries: Floats, safe: Rows) -> Records:
        weights = worries / (1 + self._archive.entries["tries"] / 4)
        origins = self._draw(weights, min(_MOST_ESCAPES, int(weights.sum())))
        plans, points = self._roaming(origins), self._archive.entries["position"]
        if len(safe):
            homes = points[self._near(points[origins[::2]], safe)]
            self._aim(plans[::2], homes)
        return plans

    def _steps_into_openings(self) -> Records:
        entries = self._archive.entries
        probing = self._random.integers(len(entries), size=_CANDIDATES)
        points, is_open = self._openings.beside(entries["position"][probing])
        # By block, or a long edge would take every try from a small hole.
        blocks = entries["block"][probing]
        rivals = np.bincount(blocks, is_open)[blocks].clip(1)
        chosen = self._draw(is_open / rivals / (1 + self._opening_tries[blocks]) ** 2, _TO_OPENINGS)
        np.add.at(self._opening_tries, blocks[chosen], 1)
        plans = self._roaming(probing[chosen])
        plans["aims"] = self._openings.deepest_near(points[chosen])[:, None]
        plans["paces"] = self._random.uniform(0.1, 0.5, (len(plans), 1))
        plans["inputs"]["jump"] = NO_JUMP
        return plans

    def _chosen_lures(self, candidates: Rows) -> Floats:
        left = np.flatnonzero(~self._archive.blocks.knows(self._lure_blocks))
        left = self._some_of(left, min(len(left), _CANDIDATES))
        tree = KDTree(self._archive.entries["position"][candidates])
        distances = tree.query(self._lures[left], distance_upper_bound=4 * _RUN_UP)[0]
        chosen = left[self._draw(1 / (1 + self._lure_tries[left]) / (3 + distances), _TO_LURES)]
        np.add.at(self._lure_tries, chosen, 1)
        return np.asarray(self._lures[chosen])

    def _toward(self, aims: Floats, candidates: Rows) -> Records:
        plans = self._roaming(self._near(aims, candidates))
        self._aim(plans, aims)
        return plans

    def _aim(self, plans: Records, aims: Floats) -> None:
        """Some first go elsewhere, and so get a run-up or another angle."""
        detours = self._random.integers(-STEERED, STEERED // 2, (len(plans), 1))
        plans["aims"] = np.where((detours <= _BEATS)[..., None], aims[:, None], plans["aims"])

    def _roaming(self, origins: Rows) -> Records:
        count, random = len(origins), self._random
        plans = np.zeros(count, PLAN)
        plans["origin"] = origins
        waits = self._chance(0.15, count, 1) * random.integers(1, STEERED + 1, (count, 1))
        paces = np.where(self._chance(0.1, count, 1), random.uniform(0.2, 0.7, (count, 1)), 1.0)
        plans["paces"] = paces * (waits <= _BEATS)
        headings = random.normal(size=(count, STEERED + 1, 3)) * _FAR
        turns = np.cumsum(self._chance(0.06, count, STEERED), axis=1)
        starts = self._archive.entries["position"][origins]
        plans["aims"] = starts[:, None] + headings[np.arange(count)[:, None], turns]

        inputs, rates = plans["inputs"], random.choice([0, 0, 0.06, 0.15, 0.4], (count, 1))
        ticks = random.integers(BEAT, size=(count, STEERED))
        jumps = self._chance(rates, count, STEERED) & (waits <= _BEATS)
        inputs["jump"] = np.where(jumps, ticks, NO_JUMP)
        inputs["release"] = self._chance(0.15, count, 1) & self._chance(0.3, count, STEERED)
        toggles = self._chance(0.12, count, 1) & self._chance(
            0.04 + (_BEATS == 0) / 2, count, STEERED
        )
        inputs["crouch"] = np.cumsum(toggles, axis=1) % 2
        return plans

    def _near(self, points: Floats, states: Rows) -> Rows:
        spread = self._random.normal(size=points.shape) * _RUN_UP
        tree = KDTree(self._archive.entries["position"][states])
        return np.asarray(states[tree.query(points + spread)[1]])

    def _some_of(self, items: Records, count: int) -> Records:
        return np.asarray(items[self._draw(np.ones(len(items)), count)])

    def _draw(self, weights: Floats, count: int) -> Rows:
        if not weights.any():
            return np.zeros(0, np.intp)
        return self._random.choice(len(weights), count, p=weights / weights.sum())

    def _chance(self, odds: float | Floats, *shape: int) -> Mask:
        return np.asarray(self._random.random(shape) < odds)
