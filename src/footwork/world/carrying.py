"""Picking props up, putting them down and throwing them, for one row or for many."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from footwork import checks
from footwork.errors import InputError
from footwork.jit import Table
from footwork.math.rotations import Floats
from footwork.physics import carrying
from footwork.physics.tables import SETS_VELOCITY, WAKES
from footwork.tick.roster import Numbers
from footwork.world.piece import Prop, piece_for
from footwork.world.simulation import Simulation


def pick_up(simulation: Simulation, rows: Numbers, props: Sequence[Prop]) -> NDArray[np.bool_]:
    """Returns who has got theirs."""
    simulation.ticker.require_idle("pick up a prop")
    for prop in props:
        if checks.instance(prop, "prop", Prop)._simulation is not simulation:
            raise InputError(f"{prop!r} is in another world")
        _ = prop._rigid if simulation.scene.holds_props else prop._living
    # On a client, one that somebody else is moving is only shown.
    has_got = np.array([prop._is_simulated for prop in props], bool)
    if plans := [prop._plan for prop in props if prop._is_simulated]:
        grabs, setups = Table(carrying.Grab, len(plans)), simulation.scene.tables.setups.array
        grabs.array["character"] = rows[has_got]
        grabs.array["rigid"] = setups["rigid"][[plan.slot for plan in plans]] - 1
        grabs.array["is_jointed"] = [bool(plan.ties) for plan in plans]
        carrying.pick_up(simulation.ticker.workspace_for(0), simulation.physics.link(), grabs)
        has_got[has_got] = grabs.array["is_taken"]
    return has_got


def carried_by(simulation: Simulation, ids: Numbers) -> Numbers:
    """The row of each one's prop among the rigid bodies, or -1."""
    if not simulation.scene.props:
        return np.full(len(ids), -1)
    carriers = simulation.physics.bodies.rigids.array["carrier"]
    order = carriers.argsort()
    rows = order[carriers[order].searchsorted(ids + 1).clip(max=len(order) - 1)]
    return np.where(carriers[rows] == ids + 1, rows, -1)


def props_of(simulation: Simulation, ids: Numbers) -> list[Prop | None]:
    rows, pieces = carried_by(simulation, ids).tolist(), simulation.scene.pieces
    plans = (row >= 0 and pieces[simulation.physics.bodies.rigids[row].owner] for row in rows)
    return [piece_for(simulation, plan) if plan else None for plan in plans]


def let_go(simulation: Simulation, rows: Numbers, velocities: Floats | None) -> None:
    """A throw's velocity is added to its thrower's."""
    simulation.ticker.require_idle("drop a prop")
    held = carried_by(simulation, simulation.roster.ids[rows])
    if not (has_one := held >= 0).any():
        return
    rigids, bodies = simulation.physics.bodies.rigids.array, simulation.roster.bodies.array
    held, rows = held[has_one], rows[has_one]
    rigids["carrier"][held], rigids["changes"][held] = 0, rigids["changes"][held] | WAKES
    if velocities is not None:
        own = bodies["velocity"][rows] + bodies["base_velocity"][rows]
        rigids["velocity"][held] = own + velocities[has_one]
        rigids["changes"][held] |= SETS_VELOCITY
