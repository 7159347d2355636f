"""`Coach`: says how an agent would push the stick, and leaves the pushing to a learner."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from footwork.collision.shapes import Box
from footwork.jit import Reads, Table, Writes, kernel
from footwork.math.rotations import Floats
from footwork.modes.settings import Settings
from footwork.movement.mover import Workspace, focus, mover_of
from footwork.navigation import sampling
from footwork.navigation.agents import GOING, Agent, Guide
from footwork.navigation.following import follow
from footwork.navigation.mesh import NONE
from footwork.navigation.navigator import Navigator
from footwork.navigation.neighbours import Neighbours
from footwork.world.crowd import Crowd
from footwork.world.inside import members_of, simulation_of
from footwork.world.world import World


class Coach:
    """It knows only walking, since a learner acts too seldom to time a jump as a link does."""

    def __init__(self, world: World, settings: Settings) -> None:
        self._world, self._settings = world, settings
        self._navigator = Navigator(world, settings, links=())
        self._agents = np.zeros(0, Agent._dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return Coach, (self._world, self._settings), {"_agents": self._agents}

    def distances(self, starts: Floats, goals: Floats) -> Floats:
        return self._navigator.distances(starts, goals)

    def pairs(
        self,
        count: int,
        random: np.random.Generator,
        lengths: tuple[float, float],
        min_detour: float,
        within: Box,
    ) -> tuple[Floats, Floats]:
        bake = self._navigator._bake
        return sampling.pairs(bake, self.distances, count, random, lengths, min_detour, within)

    def sticks(self, crowd: Crowd, goals: Floats, are_new: NDArray[np.bool_]) -> Floats:
        """(n, 3), in the world. Those that `are_new` have just been put where they are."""
        table, sticks = Table(Agent, len(goals)), np.empty(goals.shape)
        agents = table.array
        if len(self._agents):
            agents[:] = self._agents
        table.raw[are_new | (agents["status"] != GOING) | (agents["goal"] != goals).any(axis=1)] = 0
        agents["status"], agents["goal"], agents["neighbour"] = GOING, goals, NONE
        agents["within"], agents["speed"], agents["next_look"] = 1e-3, 1, 0
        _ = self._navigator._bake
        work, guide = (
            simulation_of(self._world).ticker.workspace_for(0),
            self._navigator._live_bake.guide,
        )
        _advise(work, guide, Neighbours.new(), table, members_of(crowd).rows, sticks)
        self._agents = agents
        return sticks


@kernel
def _advise(
    work: Workspace,
    guide: Guide,
    nobody: Neighbours,
    agents: Table[Agent],
    rows: Annotated[NDArray[np.int64], Reads(axes=1)],
    sticks: Annotated[Floats, Writes(axes=2)],
) -> None:
    for index in range(len(rows)):
        focus(work, rows[index])
        mover = mover_of(work, rows[index])
        body = mover.body
        given = body.stick, body.jump_pressed, body.jump_held, body.crouch_held
        follow(work, guide, nobody, agents[index], rows[index])
        sticks[index, 0], sticks[index, 1], sticks[index, 2] = body.stick
        body.stick, body.jump_pressed, body.jump_held, body.crouch_held = given
