"""The vector environments: many agents in one world, stepped as arrays."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space, iterate
from numpy.typing import ArrayLike, NDArray

from footwork import checks
from footwork.errors import InputError, unknown_name
from footwork.integrations.gymnasium.batches import rows_of
from footwork.integrations.gymnasium.episodes import Episodes
from footwork.integrations.gymnasium.options import (
    RENDER_MODES,
    NavigateOptions,
    Options,
    PointNavOptions,
)
from footwork.integrations.gymnasium.state import State
from footwork.integrations.gymnasium.streams import Seed
from footwork.math.rotations import Floats
from footwork.world.commands import MOST_CHARACTERS
from footwork.world.crowd import Mask

_NO_LIMIT = 2**62


class _VectorEnv(VectorEnv[Any, Any, Any]):
    _options: type[Options]
    metadata: dict[str, Any] = {  # noqa: RUF012
        "render_modes": RENDER_MODES,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        num_envs: int = 1,
        *,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **arguments: Any,
    ) -> None:
        self.num_envs = checks.count(num_envs, "num_envs", 1, MOST_CHARACTERS)
        limit = _NO_LIMIT if max_episode_steps in (None, -1) else max_episode_steps
        self._limit = checks.count(limit or 0, "max_episode_steps", 1, _NO_LIMIT)
        try:
            self.autoreset_mode = AutoresetMode(autoreset_mode)
        except ValueError:
            names = [mode.value for mode in AutoresetMode]
            raise InputError(unknown_name("autoreset_mode", autoreset_mode, names)) from None
        options = self._options.of(arguments)
        self._episodes = episodes = Episodes(self.num_envs, options)
        self._ended = np.zeros(self.num_envs, bool)

        self.single_action_space = episodes.actions.space
        self.single_observation_space = episodes.observation_space
        self.action_space = batch_space(episodes.actions.space, self.num_envs)
        self.observation_space = batch_space(episodes.observation_space, self.num_envs)
        self.render_mode = options.render_mode
        self.metadata = self.metadata | {
            "autoreset_mode": self.autoreset_mode,
            "render_fps": episodes.steps_a_second,
        }

    @property
    def state(self) -> State:
        """What the last observations were made from."""
        return self._episodes.state

    def reset(
        self, *, seed: Seed = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Agent i gets `seed + i`, or its own from a list.

        `options` may give a `reset_mask`; and a `start`, `goal` and `facing`, for all or one each.
        """
        placings = dict(checks.mapping(options or {}, "options"))
        chosen = checks.mask(placings.pop("reset_mask", None), "reset_mask", self.num_envs)
        self._episodes.reset(chosen, seed, self.np_random, placings)
        super().reset(seed=int(seed) if isinstance(seed, int | np.integer) else None)
        self._ended = self._ended & ~chosen
        return self._episodes.observations(), self._infos(chosen)

    def step(self, actions: ArrayLike) -> tuple[Any, Floats, Mask, Mask, dict[str, Any]]:
        episodes, restarting = self._episodes, self._ended
        given = episodes.actions.checked(actions, self.num_envs)
        if self.autoreset_mode is AutoresetMode.DISABLED and restarting.any():
            raise InputError(
                f"the episode of environment {restarting.argmax()} has ended, and autoreset is "
                "disabled; call reset(options={'reset_mask': ...})"
            )
        episodes.step(given, restarting)
        state, everyone = episodes.state, np.ones(self.num_envs, bool)
        terminated, truncated = episodes.terminated() & ~restarting, state.steps >= self._limit
        self._ended = terminated | truncated
        observations, rewards = episodes.observations(), episodes.rewards()
        rewards[restarting] = 0.0

        finals = {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and self._ended.any():
            finals = self._finals(observations, self._ended)
            episodes.restart(self._ended)
            observations, self._ended = episodes.observations(), ~everyone
        return observations, rewards, terminated, truncated, self._infos(everyone) | finals

    def render(self) -> Any:
        """A frame for each agent, or `None` with no `render_mode`."""
        return self._episodes.frames()

    def _infos(self, chosen: Mask) -> dict[str, Any]:
        infos: dict[str, Any] = {}
        for name, column in self._episodes.infos().items():
            column[~chosen] = 0
            infos |= {name: column, f"_{name}": chosen.copy()}
        return infos

    def _finals(self, observations: Any, ended: Mask) -> dict[str, Any]:
        """Gymnasium wants each last observation as an object of its own."""
        finals = np.full(self.num_envs, None, object)
        each = iterate(self.observation_space, rows_of(observations, ended))
        finals[ended] = np.fromiter(each, object)
        return {
            "final_obs": finals,
            "_final_obs": ended.copy(),
            "final_info": self._infos(ended),
            "_final_info": ended.copy(),
        }


class NavigateVectorEnv(_VectorEnv):
    """`num_envs` of `NavigateEnv`, with the same arguments. The agents do not meet.

    `action_space`, `observation_space`, `single_action_space`, `single_observation_space`,
    `autoreset_mode`, `metadata` and `render_mode` are as Gymnasium defines them.
    """

    _options = NavigateOptions

    def solution(self, row: int) -> NDArray[np.float32]:
        """`NavigateEnv.solution` for one agent."""
        return self._episodes.solution(row)


class PointNavVectorEnv(_VectorEnv):
    """`num_envs` of `PointNavEnv`, with the same arguments. The agents do not meet.

    `action_space`, `observation_space`, `single_action_space`, `single_observation_space`,
    `autoreset_mode`, `metadata` and `render_mode` are as Gymnasium defines them.
    """

    _options = PointNavOptions

    def expert(self) -> NDArray[Any]:
        """The actions that follow the shortest paths from where the agents are."""
        return self._episodes.expert()
