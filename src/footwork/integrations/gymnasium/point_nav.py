"""PointNav: goals by the length of the shortest walk, which also pays and scores."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from footwork import files
from footwork.integrations.gymnasium.layouts import Layouts
from footwork.integrations.gymnasium.state import State
from footwork.integrations.gymnasium.task import Placing, Task
from footwork.math.rotations import Floats
from footwork.modes.settings import Settings
from footwork.navigation.coaching import Coach
from footwork.world.world import World


class Demands(NamedTuple):
    """On the episodes that are drawn."""

    episodes: int
    seed: int
    shortest: float
    longest: float
    min_detour: float


class PointNav(Task):
    """Each layout has as many episodes, in one run of rows."""

    def __init__(
        self, world: World, settings: Settings, layouts: Layouts, demands: Demands
    ) -> None:
        super().__init__(world, settings)
        self.coach, self.layouts = Coach(world, settings), layouts
        self.each = -(-demands.episodes // len(layouts.boxes))
        random, ends = np.random.default_rng([demands.seed, 2]), []
        for box, level in zip(layouts.boxes, layouts.levels, strict=True):
            with files.naming(f"level {level}"):
                span = demands.shortest, demands.longest
                ends.append(self.coach.pairs(self.each, random, span, demands.min_detour, box))
        starts, goals = np.concatenate(ends, axis=1)
        self._episodes = Placing(starts, goals, random.normal(size=starts.shape))

    def reset(self, numbers: NDArray[np.uint64]) -> Placing:
        return Placing(*(each[numbers % len(each)] for each in self._episodes))

    def distances(self, positions: Floats, goals: Floats) -> Floats:
        return self.coach.distances(positions, goals)

    def info(self, state: State) -> dict[str, NDArray[Any]]:
        spl = state.reached * state.shortest / np.maximum(state.walked, state.shortest).clip(1e-9)
        level = self.layouts.levels[self.layouts.at(state.goals)]
        return super().info(state) | {"spl": spl, "geodesic": state.remaining, "level": level}
