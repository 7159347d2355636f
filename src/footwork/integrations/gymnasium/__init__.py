"""footwork in Gymnasium. Importing this registers `footwork/Navigate-v0` and `PointNav-v0`."""

from footwork import extras

extras.require("rl", __name__)

import gymnasium  # noqa: E402

from footwork.integrations.gymnasium.obstacle_yard import obstacle_yard  # noqa: E402
from footwork.integrations.gymnasium.single import NavigateEnv, PointNavEnv  # noqa: E402
from footwork.integrations.gymnasium.state import (  # noqa: E402
    State,
    default_observation,
    default_reward,
)
from footwork.integrations.gymnasium.task import Placing, Task  # noqa: E402
from footwork.integrations.gymnasium.vector import NavigateVectorEnv, PointNavVectorEnv  # noqa: E402

__all__ = [
    "NavigateEnv",
    "NavigateVectorEnv",
    "Placing",
    "PointNavEnv",
    "PointNavVectorEnv",
    "State",
    "Task",
    "default_observation",
    "default_reward",
    "obstacle_yard",
]

for _name in ("Navigate", "PointNav"):
    gymnasium.register(
        f"footwork/{_name}-v0",
        entry_point=f"{__name__}:{_name}Env",
        vector_entry_point=f"{__name__}:{_name}VectorEnv",
        max_episode_steps=300,
    )
