"""Which of a scene's pieces navigation counts: those that stand still, and those on a round."""

from typing import NamedTuple

import numpy as np

from footwork.level.routes import Route
from footwork.math import Vec3
from footwork.math.poses import Quaternion, composed, rotated
from footwork.navigation.resting import REST, props_of, rests_of
from footwork.scene.plans import Plan
from footwork.world.simulation import Simulation


class Fixture(NamedTuple):
    """A piece as it stands."""

    plan: Plan
    position: Vec3
    rotation: Quaternion
    switched_off: frozenset[str]


class Layout(NamedTuple):
    fixtures: tuple[Fixture, ...]
    running: tuple[Fixture, ...]  # Platforms that keep to a route for ever, each at its home.


def summary_of(simulation: Simulation) -> tuple[object, ...]:
    """It is quick, and differs whenever the layout does."""
    scene = simulation.scene
    fixed = scene.edits, tuple(scene.switched_off.items()), scene.gravity, scene.added_fields
    if not (scene.has_platforms or scene.props):
        return fixed
    states, rests = scene.states.array[: len(scene.pieces)], _rests(simulation)
    is_still = _are_still(simulation)
    is_still[: len(rests)] &= ~rests["is_known"]
    poses = states["position"][is_still].tobytes(), states["rotation"][is_still].tobytes()
    is_called = states["is_paused"] | states["has_goal"]
    return fixed, is_still.tobytes(), poses, rests.tobytes(), is_called.tobytes()


def layout_of(simulation: Simulation) -> Layout:
    scene, is_still, fixtures, running = simulation.scene, _are_still(simulation), [], []
    rests = _rests(simulation)
    for plan in sorted(filter(None, scene.pieces), key=lambda each: each.id):
        state, off = scene.states[plan.slot], scene.switched_off.get(plan, frozenset())
        if plan.slot < len(rests) and rests[plan.slot]["is_known"]:
            _, position, rotation = rests[plan.slot].tolist()
            pose = Vec3(*position.tolist()), Quaternion(*rotation.tolist())
            fixtures.append(Fixture(plan, *pose, off))
        elif is_still[plan.slot]:
            fixtures += [Fixture(plan, state.position, state.rotation, off)] * (
                plan.kind != "trigger"
            )
        elif isinstance(plan.path, Route) and not (
            state.is_paused or state.has_goal or plan.is_attached
        ):
            parent = scene.states[plan.parent.slot if plan.parent else 0]
            home = parent.position + rotated(parent.rotation, plan.position)
            running.append(Fixture(plan, home, composed(parent.rotation, plan.rotation), off))
    return Layout(tuple(fixtures), tuple(running))


def _rests(simulation: Simulation) -> np.typing.NDArray[np.void]:
    before = getattr(simulation.system_named("navigation"), "rests", np.zeros(0, REST))
    return rests_of(simulation, before)


def _are_still(simulation: Simulation) -> np.typing.NDArray[np.bool_]:
    """By slot. A platform that waits at a stop of its route is not, since it will go on."""
    scene, count = simulation.scene, len(simulation.scene.pieces)
    states, setups = scene.states.array[:count], scene.tables.setups.array[:count]
    is_still = states["alive"] & (states["is_paused"] | ~setups["has_route"])
    for name in ("position", "rotation"):
        is_still &= (states[name] == states[f"previous_{name}"]).all(axis=1)
    is_a_prop, is_asleep = props_of(simulation)
    is_still[np.flatnonzero(is_a_prop)] = is_asleep[is_a_prop]
    is_still[[plan.slot for plan in scene.on_paths]] = False
    attached = np.flatnonzero(setups["is_attached"])
    while (is_still[attached] & ~is_still[setups["parent"][attached]]).any():
        is_still[attached] &= is_still[setups["parent"][attached]]
    return np.asarray(is_still)
