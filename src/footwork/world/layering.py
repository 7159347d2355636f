"""Gives characters layered moves, and takes them away."""

import numpy as np
from numpy.typing import NDArray

from footwork import checks
from footwork.errors import InputError
from footwork.jit.names import key_of
from footwork.modes.moves import Move
from footwork.movement.layers import MOST_LAYERS
from footwork.world.simulation import Simulation


def add_move(simulation: Simulation, rows: slice, chosen: NDArray[np.bool_], move: Move) -> None:
    simulation.ticker.require_idle("add a layered move")
    layer, vectors = checks.instance(move, "move", Move)._packed(rows.stop - rows.start)
    bodies = simulation.bodies(rows)
    takers = np.flatnonzero(chosen & bodies["alive"])
    slots = bodies["layer_count"][takers]
    for full in takers[slots == MOST_LAYERS][:1]:
        raise InputError(f"character {rows.start + full} already has {MOST_LAYERS} layered moves")
    moves = simulation.roster.layers().array["moves"][rows]
    moves[takers, slots] = layer._table.array[0]
    moves["vector"][takers, slots] = vectors[takers]
    bodies["layer_count"][takers] += 1


def cancel_moves(
    simulation: Simulation, rows: slice, chosen: NDArray[np.bool_], name: str | None
) -> None:
    """They leave no velocity of their own behind, but one that overrode has set the body's."""
    key = None if name is None else key_of(checks.instance(name, "name", str))
    if "layers" not in simulation.roster.tables:
        return
    bodies, moves = simulation.bodies(rows), simulation.roster.layers().array["moves"][rows]
    takers = np.flatnonzero(chosen & (bodies["layer_count"] > 0))
    in_use = np.arange(MOST_LAYERS) < bodies["layer_count"][takers, None]
    kept = in_use & (moves["name"][takers] != key) & (key is not None)
    moves[takers] = np.take_along_axis(moves[takers], np.argsort(~kept, stable=True), axis=1)
    bodies["layer_count"][takers] = kept.sum(axis=1)
