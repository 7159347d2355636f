"""What agents see: a fan of rays, and an image of depth and of objects."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from footwork.collision.pieces import index_of, piece_of
from footwork.integrations.gymnasium.agents import Agents
from footwork.integrations.gymnasium.state import lengths
from footwork.math.portable import transformed
from footwork.math.rotations import Floats
from footwork.world.inside import simulation_of
from footwork.world.sensing import cast_fans

NOTHING, AGENT = 0, 1


class Fan(NamedTuple):
    rays: Floats  # In metres to the right, forward and up.
    height: float  # That they start at.


def camera_fan(size: tuple[int, int], degrees: float, depth: float, height: float) -> Fan:
    """Row by row from the top left. Each ray ends on the plane `depth` ahead."""
    (rows, columns), half = size, math.tan(math.radians(degrees) / 2)
    from_the_middle = np.indices(size) + 0.5 - np.reshape([rows, columns], (2, 1, 1)) / 2
    down, right = from_the_middle * (2 * half / max(columns, 1))
    return Fan(np.stack([right, np.ones(size), -down], axis=-1).reshape(-1, 3) * depth, height)


class Senses:
    def __init__(self, agents: Agents) -> None:
        self._agents, self._host = agents, simulation_of(agents.world)
        plans = [plan for plan in self._host.scene.pieces if plan]
        own = dict.fromkeys(name for plan in plans for name in plan.shape.objects)
        self.names = ("nothing", "agent", *own)
        numbers = {name: number for number, name in enumerate(own, AGENT + 1)}
        objects = [
            np.array([numbers.get(name, 0) for name, _ in plan.shape._tags], int)[plan.shape._parts]
            for plan in plans
        ]
        self._objects = np.concatenate([*objects, [NOTHING]]).astype(np.int32)
        self._firsts = np.cumsum([0, *map(len, objects)])  # By slot, which at first is the id.

    def look(self, fan: Fan, rows: NDArray[np.intp]) -> tuple[Floats, NDArray[np.int32]]:
        """(rows, rays) each: the free share of a ray, and which of `names` it meets."""
        fractions, met = cast_fans(self._host, rows, *fan)
        objects = self._objects[np.where(met < 0, -1, self._firsts[piece_of(met)] + index_of(met))]
        if not (self._agents.mechanics.settings.capsule.solid and fractions.size):
            return fractions, objects
        others = self._shares_to_others(fan, rows)
        return np.minimum(others, fractions), np.where(others < fractions, AGENT, objects)

    def _shares_to_others(self, fan: Fan, rows: NDArray[np.intp]) -> Floats:
        agents, capsule = self._agents, self._agents.mechanics.settings.capsule
        axes, shape = agents.own_axes()[rows], (len(rows), len(fan.rays))
        reaches = lengths(fan.rays)
        own_ways = fan.rays / reaches[:, None]
        ways = transformed(axes.mT[:, None], own_ways)
        # Each starts outside its own capsule. One that goes straight up or down meets nobody.
        skipped = 1.01 * capsule.radius / lengths(own_ways[:, :2]).clip(1e-6)
        eyes = agents.crowd.positions[rows] + axes[:, 2] * fan.height
        origins = (eyes[:, None] + ways * skipped[:, None]).reshape(-1, 3)
        hits = agents.world.raycast_many(
            origins, ways.reshape(-1, 3), reaches.max(initial=1), layers=capsule.layer
        )
        shares = (hits.distance.reshape(shape) + skipped) / reaches
        return np.where(hits.character.reshape(shape) >= 0, shares, np.inf)
