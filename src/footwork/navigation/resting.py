"""Where each prop last lay asleep. A plank that is stepped on wakes, but is still a bridge."""

import numpy as np
from numpy.typing import NDArray

from footwork.math.portable import dot
from footwork.physics.system import Physics
from footwork.world.simulation import Simulation

REST = np.dtype([("is_known", "?"), ("position", "f8", 3), ("rotation", "f8", 4)])

# How far a prop may be from its rest and count as there: in m, and in the sine of half an angle.
_AWAKE, _ASLEEP = (0.25, 0.05), (0.03, 0.005)


def props_of(simulation: Simulation) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """By slot: which are props, and which of those are asleep. Both are empty with no props."""
    scene, physics = simulation.scene, simulation.system_named(Physics.name)
    if not (scene.props and isinstance(physics, Physics)):
        return np.zeros(0, bool), np.zeros(0, bool)
    count = len(scene.pieces)
    rigids = scene.tables.setups.array["rigid"][:count] * scene.states.array["alive"][:count]
    return rigids > 0, (rigids > 0) & physics.bodies.rigids.array["is_asleep"][rigids - 1]


def rests_of(simulation: Simulation, before: NDArray[np.void]) -> NDArray[np.void]:
    """By slot, from those of the tick before."""
    is_a_prop, is_asleep = props_of(simulation)
    if not len(is_a_prop):
        return before[:0]
    states = simulation.scene.states.array[: len(is_a_prop)]
    rests = np.zeros(len(states), REST)
    rests[: len(before)] = before[: len(states)]
    moves = states["position"] - rests["position"]
    turns = dot(states["rotation"], rests["rotation"])
    furthest, most = np.where(is_asleep[:, None], _ASLEEP, _AWAKE).T
    is_near = (dot(moves, moves) < furthest * furthest) & (1 - turns * turns < most * most)
    is_kept = rests["is_known"] & is_near & is_a_prop
    rests["is_known"] = is_kept | is_asleep
    for name in ("position", "rotation"):
        rests[name] = np.where(is_kept[:, None], rests[name], states[name] * is_asleep[:, None])
    return rests
