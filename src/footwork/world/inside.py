"""How footwork's other packages get behind a handle. Nothing here is for users."""

from typing import Any

import numpy as np

from footwork.movement.body import Body
from footwork.world.character import Character
from footwork.world.crowd import Crowd
from footwork.world.members import Members
from footwork.world.queries import Queries
from footwork.world.simulation import Simulation
from footwork.world.world import World


def simulation_of(handle: Any) -> Simulation:
    """Of a world, a character, a crowd or a piece. A `System` joins the tick through this."""
    simulation: Simulation = handle._simulation
    return simulation


def queries_of(handle: Any) -> Queries:
    """The rays, sweeps and overlaps of the world that it is in."""
    queries = Queries()
    queries._simulation, queries._crowd_class = handle._simulation, Crowd
    return queries


def members_of(characters: Character | Crowd) -> Members:
    if isinstance(characters, Crowd):
        return characters._members
    ids, eras = np.array([characters._id]), np.array([characters._era])
    return Members(characters._simulation.roster, ids, eras)


def body_of(character: Character) -> Body:
    """To read and to change. Use it at once, since rows move."""
    return character._body


def bodies_of(crowd: Crowd) -> np.typing.NDArray[np.void]:
    """Likewise, for a crowd none of whose rows has been given up."""
    span = crowd._members.span
    assert span
    return crowd._simulation.bodies(span)


def hold_props(world: World) -> World:
    """For a world whose characters must not affect each other, or that a server leads."""
    simulation = simulation_of(world)
    if simulation.scene.props:
        simulation.scene.hold_props()
        simulation.physics.restore(None, {})
    return world
