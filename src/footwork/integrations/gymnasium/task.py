"""`Task`: what an environment's episodes are, what they pay, and when they end."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from footwork.errors import InputError
from footwork.integrations.gymnasium.state import State, default_reward, lengths
from footwork.math.rotations import Floats
from footwork.modes.settings import Settings
from footwork.world.world import World


class Placing(NamedTuple):
    """How some episodes begin. Each field is (n, 3)."""

    starts: Floats
    """Of the feet."""
    goals: Floats
    """Of the feet."""
    facings: Floats
    """Directions along the ground."""


class Task:
    """Subclass it, and pass the class to an environment as `task`. Only `reset` must be written.

    Every method works on all agents at once, a row each.
    """

    def __init__(self, world: World, settings: Settings) -> None:
        self.world = world
        """That of the agents. They share it, so a task should not change it."""
        self.settings = settings
        """The agents'."""

    def reset(self, numbers: NDArray[np.uint64]) -> Placing:
        """An episode for each random number. To be repeatable, it must follow from that alone."""
        raise InputError(f"{type(self).__name__} must define reset(numbers)")

    def distances(self, positions: Floats, goals: Floats) -> Floats:
        """What a state's `remaining` is: by default, the straight line. It may be `inf`."""
        return lengths(goals - positions)

    def reward(self, state: State) -> ArrayLike:
        """For the step that led to this state."""
        return default_reward(state)

    def terminated(self, state: State) -> ArrayLike:
        """By default, at the goal or after a fall out of the world."""
        return state.reached | state.fell

    def info(self, state: State) -> dict[str, NDArray[Any]]:
        """An array for each key."""
        return {"is_success": state.reached, "fell": state.fell, "distance": state.distances}
