"""footwork in Gymnasium. Importing this registers `footwork/Navigate-v0`."""

from footwork import extras

extras.require("rl", __name__)

import gymnasium  # noqa: E402

from footwork.integrations.gymnasium.obstacle_yard import obstacle_yard  # noqa: E402
from footwork.integrations.gymnasium.single import NavigateEnv  # noqa: E402
from footwork.integrations.gymnasium.state import (  # noqa: E402
    State,
    default_observation,
    default_reward,
)
from footwork.integrations.gymnasium.vector import NavigateVectorEnv  # noqa: E402

__all__ = [
    "NavigateEnv",
    "NavigateVectorEnv",
    "State",
    "default_observation",
    "default_reward",
    "obstacle_yard",
]

gymnasium.register(
    "footwork/Navigate-v0",
    entry_point=f"{__name__}:NavigateEnv",
    vector_entry_point=f"{__name__}:NavigateVectorEnv",
    max_episode_steps=300,
)
