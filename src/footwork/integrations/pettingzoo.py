"""footwork in PettingZoo: solid agents that find their way through one level, and each other."""

# ruff: noqa: E402
from footwork import extras

extras.require("rl", __name__, "pettingzoo")

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from gymnasium import Space
from numpy.random import default_rng
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from footwork import checks
from footwork.errors import InputError
from footwork.integrations.gymnasium.batches import rows_of
from footwork.integrations.gymnasium.episodes import PLACINGS, Episodes
from footwork.integrations.gymnasium.options import RENDER_MODES, PointNavOptions
from footwork.integrations.gymnasium.point_nav import PointNav
from footwork.integrations.gymnasium.senses import AGENT
from footwork.integrations.gymnasium.state import State, default_observation, lengths
from footwork.integrations.gymnasium.task import Task

__all__ = ["CrowdEnv"]

_MOST_AGENTS = 100_000


def _observation(state: State) -> NDArray[np.float32]:
    return np.concatenate([default_observation(state), state.seen == AGENT], 1, dtype=np.float32)


@dataclasses.dataclass(frozen=True, kw_only=True)
class _Options(PointNavOptions):
    are_solid = True

    observation: Callable[[State], Any] = _observation

    def episodes_for(self, task: Task, numbers: NDArray[np.uint64]) -> NDArray[np.uint64]:
        """Ones that start apart, all in the layout that the first agent drew."""
        if not isinstance(task, PointNav):
            return numbers
        first = int(numbers[0]) % len(task.layouts.boxes) * task.each
        drawn = (first + default_rng(numbers).permutation(task.each)).astype(np.uint64)
        starts, apart = task.reset(drawn).starts, 2.1 * task.settings.capsule.radius
        chosen, is_free = list[int](), np.ones(task.each, bool)
        while len(chosen) < len(numbers):
            if not is_free.any():
                raise InputError(
                    f"only {len(chosen)} of a layout's {task.each} episodes start clear of each "
                    "other; raise `episodes`, or use fewer agents"
                )
            chosen.append(int(is_free.argmax()))
            is_free &= lengths(starts - starts[chosen[-1]]) > apart
        return drawn[chosen]


class CrowdEnv(ParallelEnv[str, Any, Any]):
    """PointNav for many `agents` at once. It takes that environment's arguments too.

    An observation ends with a flag for each ray that meets another agent. One whose episode has
    ended is no longer in anyone's way. `agents`, `possible_agents`, `metadata` and `render_mode`
    are as PettingZoo defines them.
    """

    metadata = {"name": "footwork_crowd_v0", "render_modes": RENDER_MODES}  # noqa: RUF012

    def __init__(self, agents: int = 8, max_cycles: int = 300, **arguments: Any) -> None:
        count, options = checks.count(agents, "agents", 1, _MOST_AGENTS), _Options.of(arguments)
        self._limit = checks.count(max_cycles, "max_cycles", 1, 2**62)
        self._episodes, self._random = Episodes(count, options), default_rng()
        self._rows = {f"agent_{row}": row for row in range(count)}
        self.possible_agents, self.agents = list(self._rows), list[str]()
        self.render_mode = options.render_mode
        self._settings = settings = self._episodes.agents.mechanics.settings
        self._ghost = settings.replace(capsule={"solid": False, "layer": "finished"})

    def observation_space(self, agent: str) -> Space[Any]:
        """The same for all."""
        return self._episodes.observation_space

    def action_space(self, agent: str) -> Space[Any]:
        """The same for all."""
        return self._episodes.actions.space

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[Any, Any]:
        """`options` may give a `start`, a `goal` and a `facing`, as arrays with a row each."""
        given = checks.mapping(options or {}, "options")  # PettingZoo has unknown ones ignored.
        placings = {name: given[name] for name in PLACINGS if name in given}
        self._episodes.agents.crowd.settings = self._settings
        self._episodes.reset(np.ones(len(self._rows), bool), seed, self._random, placings)
        self.agents = list(self._rows)
        return self._by_name(self._episodes.observations()), self._by_name(self._episodes.infos())

    def step(self, actions: Mapping[str, Any]) -> tuple[Any, Any, Any, Any, Any]:
        """It needs an action for each of `agents`."""
        episodes, rows = self._episodes, [self._rows[name] for name in self.agents]
        for name in set(self.agents) - checks.mapping(actions, "actions").keys():
            raise InputError(f"there is no action for {name}")
        if not rows:
            return {}, {}, {}, {}, {}
        given = episodes.actions.checked([actions[name] for name in self.agents], len(rows))
        everyone = np.zeros((len(self._rows), given.shape[1]))
        everyone[rows] = given
        episodes.step(everyone)
        terminated, truncated = episodes.terminated(), episodes.state.steps >= self._limit
        columns = (
            episodes.observations(),
            episodes.rewards().tolist(),
            terminated.tolist(),
            truncated.tolist(),
            episodes.infos(),
        )
        observations, rewards, ends, cuts, infos = map(self._by_name, columns)
        self.agents = [name for name in self.agents if not (ends[name] or cuts[name])]
        if len(self.agents) < len(rows):
            playing = set(self.agents)
            episodes.agents.crowd.settings = [
                self._settings if name in playing else self._ghost for name in self._rows
            ]
        return observations, rewards, ends, cuts, infos

    def expert(self) -> dict[str, Any]:
        """Actions that follow the shortest paths, with no regard for other agents."""
        return self._by_name(self._episodes.expert())

    def render(self) -> Any:
        """A plan that follows the first of `agents`, or `None` with no `render_mode`."""
        return self._episodes.frame(self._rows[(self.agents or self.possible_agents)[0]])

    def _by_name(self, columns: Any) -> dict[str, Any]:
        return {name: rows_of(columns, self._rows[name]) for name in self.agents}
