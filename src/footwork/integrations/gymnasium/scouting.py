"""Finds goals that can be reached, by reaching them: scouts roam with the agents' own actions."""

import functools
import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from footwork.errors import InputError
from footwork.integrations.gymnasium.agents import Agents, Mechanics
from footwork.integrations.gymnasium.task import Placing, Task
from footwork.math import Vec3
from footwork.math.portable import transformed
from footwork.math.rotations import UP_OF, Floats
from footwork.movement.body import SKIN

_SECONDS_A_HEADING = 3.0
_SECONDS_A_DETOUR = 0.3  # How long a scout pushes at what blocks it.
_SECONDS_BETWEEN_PRESSES, _SECONDS_A_PRESS = 4.0, 0.7
_BLOCKED_BELOW = 0.25  # Of the top speed.
_CELL = 1.0  # Metres. A scout gives one goal in each, however long it stays.


class ScoutOrders(NamedTuple):
    """Where scouts start, and how they look for goals."""

    starts: tuple[Vec3, ...] | None
    scouts: int
    steps: int
    seed: int
    min_distance: float


class ScoutedGoals(NamedTuple):
    # A row for each scout.
    starts: Floats
    facings: Floats
    actions: NDArray[np.float32]  # (scouts, steps, action)
    # A row for each goal.
    scouts: NDArray[np.intp]
    steps: NDArray[np.intp]  # How many of the scout's actions lead to the goal.
    goals: Floats


class Scouted(Task):
    """An episode begins as a scout did, and its goal is a place where that scout stood."""

    def __init__(self, agents: Agents, orders: ScoutOrders, threads: int | None) -> None:
        super().__init__(agents.world, agents.mechanics.settings)
        self._found = found = _scout(agents.mechanics, orders, threads)
        used = set(map(tuple, found.starts[np.unique(found.scouts)].tolist()))
        if unused := [start for start in orders.starts or () if start not in used]:
            warnings.warn(
                f"no episode will begin at {len(unused)} of the starts, such as "
                f"{tuple(unused[0])}, since no scout stood {orders.min_distance:g} m from there; "
                "is it in a wall, over nothing or shut in?",
                stacklevel=5,
            )

    def reset(self, numbers: NDArray[np.uint64]) -> Placing:
        found, rows = self._found, numbers % len(self._found.goals)
        return Placing(
            found.starts[found.scouts[rows]], found.goals[rows], found.facings[found.scouts[rows]]
        )

    def solution(self, number: int) -> NDArray[np.float32]:
        found, row = self._found, number % len(self._found.goals)
        return np.array(found.actions[found.scouts[row], : found.steps[row]])


@functools.lru_cache(maxsize=1)  # Environments are often made many times alike.
def _scout(mechanics: Mechanics, orders: ScoutOrders, threads: int | None) -> ScoutedGoals:
    agents = Agents(mechanics, orders.scouts, threads)
    random = np.random.default_rng([orders.seed, 1])
    starts = _starts(mechanics, orders)
    facings = random.normal(size=starts.shape)
    agents.restart(np.ones(orders.scouts, bool), starts, facings)
    actions, trails, standing = _roam(agents, orders.steps, random)

    offsets = trails - starts[:, None]
    scouts, steps = np.nonzero(standing & (np.linalg.norm(offsets, axis=2) >= orders.min_distance))
    if not len(scouts):
        raise InputError(
            f"no scout stood anywhere {orders.min_distance:g} m from its start; check the starts, "
            "the level's scale and up axis, min_goal_distance and scout_steps"
        )
    cells = np.column_stack([scouts, np.floor(offsets[scouts, steps] / _CELL).astype(np.intp)])
    _, firsts = np.unique(cells, axis=0, return_index=True)
    scouts, steps = scouts[firsts], steps[firsts]
    return ScoutedGoals(starts, facings, actions, scouts, steps + 1, trails[scouts, steps])


def _starts(mechanics: Mechanics, orders: ScoutOrders) -> Floats:
    if orders.starts is not None:
        return np.resize(np.array(orders.starts), (orders.scouts, 3))
    level, capsule = mechanics.level, mechanics.settings.capsule
    places = level.random_places(
        orders.scouts,
        orders.seed,
        capsule.radius,
        capsule.height,
        mechanics.settings.walk.max_slope,
    )
    # Those places hover a little, and an episode should begin on the ground.
    return np.asarray(places - UP_OF[level.up] * SKIN)


def _roam(
    agents: Agents, steps: int, random: np.random.Generator
) -> tuple[NDArray[np.float32], Floats, NDArray[np.bool_]]:
    """Each scout's actions, where they led, and whether it stood on the level there."""
    mechanics, crowd, count = agents.mechanics, agents.crowd, len(agents.crowd)
    seconds = mechanics.ticks_per_step / mechanics.tick_rate
    slowest = _BLOCKED_BELOW * mechanics.settings.walk.max_speed * seconds
    actions = np.zeros((count, steps, 2 + len(mechanics.buttons)), np.float32)
    trails, standing = np.empty((count, steps, 3)), np.empty((count, steps), bool)
    headings, positions, axes = random.normal(size=(count, 3)), crowd.positions, agents.own_axes()
    lost, walk = np.zeros(count, bool), agents.mode_names.index("walk")

    for step in range(steps):
        sticks = transformed(axes[:, :2], headings)
        actions[:, step, :2] = sticks / np.linalg.norm(sticks, axis=1, keepdims=True)
        waits = np.where(agents.held, _SECONDS_A_PRESS, _SECONDS_BETWEEN_PRESSES)
        actions[:, step, 2:] = agents.held ^ (random.random(waits.shape) < seconds / waits)
        agents.act(actions[:, step].astype(np.float64), axes)

        before, positions, axes = positions, crowd.positions, agents.own_axes()
        lost |= agents.have_fallen(positions, axes[:, 2])
        trails[:, step] = positions
        standing[:, step] = (crowd.floor_triangles >= 0) & (agents.modes() == walk)
        standing[:, step] &= ~lost & ~crowd.stuck

        blocked = np.linalg.norm(positions - before, axis=1) < slowest
        patience = np.where(blocked, _SECONDS_A_DETOUR, _SECONDS_A_HEADING)
        turning = random.random(count) < seconds / patience
        headings[turning] = random.normal(size=(np.count_nonzero(turning), 3))
    return actions, trails, standing
