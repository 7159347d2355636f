"""The environments for one agent."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from footwork import checks
from footwork.integrations.gymnasium.batches import rows_of
from footwork.integrations.gymnasium.episodes import Episodes
from footwork.integrations.gymnasium.options import (
    RENDER_MODES,
    NavigateOptions,
    Options,
    PointNavOptions,
)
from footwork.integrations.gymnasium.state import State


class _Env(gymnasium.Env[Any, Any]):
    _options: type[Options]
    metadata: dict[str, Any] = {"render_modes": RENDER_MODES}  # noqa: RUF012

    def __init__(self, **arguments: Any) -> None:
        options = self._options.of(arguments)
        self._episodes = episodes = Episodes(1, options)
        self.action_space = episodes.actions.space
        self.observation_space = episodes.observation_space
        self.render_mode = options.render_mode
        self.metadata = self.metadata | {"render_fps": episodes.steps_a_second}

    @property
    def state(self) -> State:
        """As the last step or reset left it, with one row."""
        return self._episodes.state

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """`options` may give a `start` and a `goal`, and with them a `facing`."""
        placings = checks.mapping(options or {}, "options")
        self._episodes.reset(np.ones(1, bool), seed, self.np_random, placings)
        super().reset(seed=None if seed is None else int(seed))
        return rows_of(self._episodes.observations(), 0), self._info()

    def step(self, action: ArrayLike) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        episodes = self._episodes
        episodes.step(episodes.actions.checked(action, None))
        observation, reward = rows_of(episodes.observations(), 0), float(episodes.rewards()[0])
        return observation, reward, bool(episodes.terminated()[0]), False, self._info()

    def render(self) -> Any:
        """A (height, width, 3) plan of the agent's storey, or `None` with no `render_mode`."""
        frames = self._episodes.frames()
        return frames and frames[0]

    def _info(self) -> dict[str, Any]:
        return {
            name: column[0].item() if column.ndim == 1 else column[0]
            for name, column in self._episodes.infos().items()
        }


class NavigateEnv(_Env):
    """Go to a goal that a scout has reached. An action is the stick, and then the buttons.

    An episode ends at the goal or with a fall out of the world. `gymnasium.make` adds the time
    limit. docs/topics/learning.md lists the arguments.
    `action_space`, `observation_space`, `metadata` and `render_mode` are as Gymnasium defines them.
    """

    _options = NavigateOptions

    def solution(self) -> NDArray[np.float32]:
        """(steps, action): actions that lead from this episode's start to its goal, roundabout."""
        return self._episodes.solution(0)


class PointNavEnv(_Env):
    """Walk to a goal round what is in the way, and be scored against the shortest walk.

    docs/topics/learning.md lists the arguments.
    `action_space`, `observation_space`, `metadata` and `render_mode` are as Gymnasium defines them.
    """

    _options = PointNavOptions

    def expert(self) -> Any:
        """The action that follows the shortest path from where the agent is."""
        return self._episodes.expert()[0]
