"""What rewards and observations are made from, and the default ones."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from footwork.math.portable import dot, transformed
from footwork.math.rotations import Floats
from footwork.world.crowd import Mask

_FULL_SPEED = 10.0  # m/s
_HALF_DISTANCE = 10.0  # m


@dataclass(frozen=True)
class State:
    """All agents after a step or a reset, a row each. Its arrays are read-only and never change.

    Vectors are in metres, in the world's axes.
    """

    positions: Floats
    """(n, 3), of the feet."""
    previous_positions: Floats
    """(n, 3), before the step. After a reset they are `positions`."""
    velocities: Floats
    """(n, 3), in m/s."""
    axes: Floats
    """(n, 3, 3): each agent's right, forward and up."""
    goals: Floats
    """(n, 3)."""
    rays: Floats
    """(n, rays): the share of each ray that is free, so 1 if it meets nothing."""
    modes: NDArray[np.intp]
    """(n,) indices into `mode_names`."""
    mode_names: tuple[str, ...]
    """The world's move modes."""
    grounded: Mask
    """(n,): it has a floor."""
    held: Mask
    """(n, buttons): which are down."""
    steps: NDArray[np.int64]
    """(n,), since the episode began."""
    reached: Mask
    """(n,): the feet came within `goal_radius` of the goal in this step."""
    fell: Mask
    """(n,): it has fallen out of the world."""
    remaining: Floats
    """(n,) metres to the goal as the task measures them: straight, or by the shortest walk."""
    previous_remaining: Floats
    """(n,), before the step."""
    shortest: Floats
    """(n,): what `remaining` was as the episode began."""
    walked: Floats
    """(n,) metres since then."""
    seen: NDArray[np.int32]
    """(n, rays): what each ray meets, as an index into `object_names`."""
    depth: Floats
    """(n, height, width): the camera's image, as shares of `ray_length` straight ahead."""
    objects: NDArray[np.int32]
    """(n, height, width): what each of its pixels shows, as an index into `object_names`."""
    object_names: tuple[str, ...]
    """The words "nothing" and "agent", and then the names of the level's objects."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    @property
    def distances(self) -> Floats:
        """(n,) metres in a straight line to the goals."""
        return lengths(self.goals - self.positions)

    def to_local(self, vectors: Floats) -> Floats:
        """(n, 3) world vectors as each agent's right, forward and up."""
        return transformed(self.axes, vectors)


def lengths(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(dot(vectors, vectors)))


def default_observation(state: State) -> NDArray[np.float32]:
    """A row for each agent, from -1 to 1, in its own axes.

    In order: the goal's direction (3) and distance d as d / (d + 10 m); velocity over 10 m/s (3);
    the rays; the buttons held; the mode, one-hot.
    """
    distances = state.distances[:, None]
    parts = [
        state.to_local(state.goals - state.positions) / np.maximum(distances, 1e-9),
        distances / (distances + _HALF_DISTANCE),
        np.clip(state.to_local(state.velocities) / _FULL_SPEED, -1, 1),
        state.rays,
        state.held,
        np.eye(len(state.mode_names), dtype=np.float32).take(state.modes, axis=0),
    ]
    return np.concatenate(parts, axis=1, dtype=np.float32)


def with_images(state: State, observation: Any) -> dict[str, Any]:
    return {"state": observation, "depth": state.depth, "objects": state.objects}


def default_reward(state: State) -> Floats:
    """0.1 for each metre nearer the goal, 2 for reaching it, -2 for a fall, and -0.005 a step."""
    progress = state.previous_remaining - state.remaining
    return np.asarray(0.1 * progress + 2.0 * state.reached - 2.0 * state.fell - 0.005)
