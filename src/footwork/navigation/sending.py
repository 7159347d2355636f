"""Gives agents their goals, and takes them away."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from footwork import checks
from footwork.errors import InputError
from footwork.navigation.agents import GOING, IDLE
from footwork.navigation.live_bake import LiveBake
from footwork.navigation.system import TABLE
from footwork.world.character import Character
from footwork.world.crowd import Crowd
from footwork.world.inside import members_of, simulation_of
from footwork.world.members import Members
from footwork.world.simulation import Simulation


def send(
    simulation: Simulation,
    live_bake: LiveBake,
    characters: Any,
    goals: Any,
    within: float,
    speed: Any,
    mask: Any,
) -> None:
    simulation.ticker.require_idle("send a character")
    members = _members(simulation, characters)
    count, within = len(members.ids), checks.positive(within, "within")
    places, rows = members.chosen(checks.mask(mask, "mask", count))
    if isinstance(characters, Character) and not characters.alive:
        raise InputError(f"character {characters.id} has been despawned")
    is_each = checks.axes(speed, "speed") > 0
    shares = checks.floats(speed if is_each else [speed], "speed", count if is_each else 1)
    shares = np.broadcast_to(shares, count)
    if not ((shares > 0) & (shares <= 1)).all():
        raise InputError("speed is a share of the top speed, so it must be above 0 and at most 1")
    bodies, chased, reach = simulation.roster.bodies.array, 0, np.full(len(rows), within)
    if isinstance(goals, Character):
        (row,) = _members(simulation, goals).rows
        if row < 0 or not goals.alive or row in rows:
            raise InputError(
                "a character that is a goal must be alive, and not one of those that are sent"
            )
        chased, reach = goals.id + 1, reach + bodies["radius"][rows] + bodies["radius"][row]
        goals = goals.position
    points = checks.vectors(goals, "goals", count)[places]
    _check_sizes(simulation, live_bake, rows)

    table = simulation.roster.tables[TABLE]
    agents = table.array
    # One that is on its way keeps its plan, and above all finishes the jump that it is in.
    is_new = (agents["status"][rows] != GOING) | (agents["navigator"][rows] != live_bake.guide.key)
    table.raw[rows[is_new]] = 0
    fields = {"navigator": live_bake.guide.key, "status": GOING, "goal": points, "chased": chased}
    for name, values in (fields | {"within": reach, "speed": shares[places]}).items():
        agents[name][rows] = values


def stop(simulation: Simulation, characters: Any, mask: Any) -> None:
    simulation.ticker.require_idle("stop a character")
    members, roster = _members(simulation, characters), simulation.roster
    _, rows = members.chosen(checks.mask(mask, "mask", len(members.ids)))
    if table := roster.tables.get(TABLE):
        steered = rows[table.array["status"][rows] == GOING]
        for name in ("jump_pressed", "jump_held", "crouch_held"):
            roster.bodies.array[name][steered] = False
        table.raw[rows] = 0


def statuses_of(simulation: Simulation, characters: Any) -> NDArray[np.int64]:
    members = _members(simulation, characters)
    if TABLE not in simulation.roster.tables:
        return np.full(len(members.ids), IDLE)
    return np.asarray(members.read("status", table=TABLE) * members.read("alive")).clip(0, 4)


def _members(simulation: Simulation, characters: Any) -> Members:
    if not isinstance(characters, Character | Crowd):
        raise InputError(f"expected a Character or a Crowd, not {type(characters).__name__}")
    if simulation_of(characters) is not simulation:
        raise InputError("the characters are in another world than the navigator's")
    return members_of(characters)


def _check_sizes(simulation: Simulation, live_bake: LiveBake, rows: NDArray[np.int64]) -> None:
    """They may differ in pace, as a crowd's members do, but the ways must have room for them."""
    roster, own = simulation.roster, live_bake.options.settings
    for row in np.unique(roster.bodies.array["settings_row"][rows]).tolist():
        theirs = roster.settings[row].capsule
        if theirs.radius > own.capsule.radius or theirs.height > own.capsule.height:
            raise InputError(
                f"this navigator is for a capsule of radius {own.capsule.radius:g} m and height "
                f"{own.capsule.height:g} m, and one of {theirs.radius:g} by {theirs.height:g} m "
                "may not fit; make a Navigator with that character's settings"
            )
