"""The commands that are more than a write to a `Command` field, for one row or for many.

`rows` are those of characters that are alive, and every array has a row for each.
"""

from collections.abc import Sequence

import numpy as np

from footwork import checks
from footwork.errors import InputError
from footwork.jit.names import key_of
from footwork.math.portable import dot
from footwork.math.rotations import Floats
from footwork.modes.moves import Move
from footwork.modes.registry import BUILT_IN
from footwork.modes.settings import Settings
from footwork.movement.body import TELEPORTED
from footwork.movement.layers import MOST_LAYERS
from footwork.tick.roster import MOST_IDS, Numbers, Rows
from footwork.world.simulation import Simulation

MOST_CHARACTERS = 10_000_000


def spawn(
    simulation: Simulation, positions: Floats, settings: Sequence[Settings], facings: Floats | None
) -> slice:
    simulation.ticker.require_idle("spawn")
    roster, count = simulation.roster, len(positions)
    if roster.count + count > MOST_CHARACTERS or roster.next_id + count > MOST_IDS:
        raise InputError(
            f"a world can hold at most {MOST_CHARACTERS:,} characters, and spawn {MOST_IDS:,}"
        )
    stance = _stance_at(simulation, positions, facings)
    settings_rows = roster.rows_for(settings)
    rows = roster.add_rows(count)
    _begin(simulation, rows, positions, stance, settings_rows)
    return rows


def respawn(
    simulation: Simulation, rows: Numbers, positions: Floats, facings: Floats | None
) -> None:
    """As if newly spawned. A teleport would keep crouching, timers and the modes' state."""
    simulation.ticker.require_idle("spawn")
    stance = _stance_at(simulation, positions, facings)
    settings_rows = simulation.roster.bodies.array["settings_row"][rows]
    simulation.roster.put(rows, {})
    _begin(simulation, rows, positions, stance, settings_rows)


def _stance_at(
    simulation: Simulation, positions: Floats, facings: Floats | None
) -> tuple[Floats, Floats, Floats]:
    rest = np.broadcast_to(simulation.up, positions.shape)
    gravities, ups = simulation.gravity_and_up(positions, rest)
    if facings is None:
        facings = _carried(np.broadcast_to(simulation.forward, positions.shape), rest, ups)
    return gravities, ups, level_directions(facings, ups)


def _begin(
    simulation: Simulation,
    rows: Rows,
    positions: Floats,
    stance: tuple[Floats, Floats, Floats],
    settings_rows: Sequence[int] | Numbers,
) -> None:
    roster, (gravities, ups, facings) = simulation.roster, stance
    bodies, sizes = roster.borrow(rows).array, roster.rules["walk"].array[settings_rows]
    fields = {"alive": True, "placed": True, "position": positions, "settings_row": settings_rows}
    fields |= {
        "radius": sizes["radius"],
        "height": sizes["height"],
        "up": ups,
        "gravity": gravities,
    }
    fields |= dict.fromkeys(("facing", "facing_goal", "previous_facing"), facings)
    for name, values in fields.items():
        bodies[name][rows] = values
    simulation.edits += 1
    simulation.ticker.place(rows)


def despawn(simulation: Simulation, rows: Numbers) -> None:
    simulation.ticker.require_idle("despawn")
    roster = simulation.roster
    bodies = roster.borrow(rows).array
    own = [key_of(name) for name, mode in roster.modes.items() if BUILT_IN.get(name) is not mode]
    # Only a user's mode can have anything to do in its `exit` that would still be seen.
    bodies["alive"][rows], bodies["busy"][rows] = (
        False,
        np.isin(bodies["mode"][rows], own) if own else False,
    )
    roster.despawned, simulation.edits = roster.despawned + len(rows), simulation.edits + 1
    simulation.tidy()


def teleport(
    simulation: Simulation,
    rows: Numbers,
    positions: Floats,
    facings: Floats | None,
    keep_velocity: bool,
) -> None:
    simulation.ticker.require_idle("teleport")
    checks.flag(keep_velocity, "keep_velocity")
    bodies = simulation.roster.borrow(rows).array
    old_ups = bodies["up"][rows]
    gravities, ups = simulation.gravity_and_up(positions, old_ups)
    fields: dict[str, Floats | int]
    if facings is None:
        fields = {f: _carried(bodies[f][rows], old_ups, ups) for f in ("facing", "facing_goal")}
    else:
        fields = dict.fromkeys(("facing", "facing_goal"), level_directions(facings, ups))
        fields |= dict.fromkeys(("turn_rate", "lead_angle", "lead_rate"), 0)
    fields |= {"previous_facing": fields["facing"], "up": ups, "gravity": gravities}
    if not keep_velocity:
        fields |= dict.fromkeys(("velocity", "impulse", "launching", "jumping", "jump_wanted"), 0)
        fields |= dict.fromkeys(("pressed", "layer_count", "added_velocity"), 0)
    for name, values in (fields | {"position": positions, "placed": 1}).items():
        bodies[name][rows] = values
    simulation.edits += 1
    simulation.ticker.place(rows)


def set_mode(simulation: Simulation, rows: Numbers, name: str) -> None:
    key, bodies = simulation.mode_key(name), simulation.roster.borrow(rows).array
    # A teleport has ended the present mode, so that one too must be entered anew.
    has_ended = (bodies["reason"][rows] == TELEPORTED) & (bodies["next_mode"][rows] != 0)
    bodies["next_mode"][rows] = np.where((bodies["mode"][rows] == key) & ~has_ended, 0, key)
    bodies["reason"][rows] = key_of("set_mode")


def set_settings(simulation: Simulation, rows: Numbers, settings: Sequence[Settings]) -> None:
    simulation.ticker.require_idle("change settings")
    simulation.roster.assign(rows, settings)
    simulation.edits += 1


def add_move(
    simulation: Simulation, rows: Numbers, move: Move, count: int, places: Numbers
) -> None:
    """The move may have `count` vectors, of which `places` are for these rows."""
    simulation.ticker.require_idle("add a layered move")
    layer, vectors = checks.instance(move, "move", Move)._packed(count)
    bodies = simulation.roster.borrow(rows).array
    slots = bodies["layer_count"][rows]
    for full in bodies["id"][rows][slots == MOST_LAYERS][:1]:
        raise InputError(f"character {full} already has {MOST_LAYERS} layered moves")
    moves = simulation.roster.layered_moves().array["moves"]
    moves[rows, slots] = layer._table.array[0]
    moves["vector"][rows, slots] = vectors[places]
    bodies["layer_count"][rows] += 1


def cancel_moves(simulation: Simulation, rows: Numbers, name: str | None) -> None:
    """They leave no velocity of their own behind, but one that overrode has set the body's."""
    key = None if name is None else key_of(checks.instance(name, "name", str))
    counts = simulation.roster.borrow(rows).array["layer_count"]
    if len(rows := rows[counts[rows] > 0]):
        moves = simulation.roster.layered_moves().array["moves"]
        in_use = np.arange(MOST_LAYERS) < counts[rows, None]
        kept = in_use & (moves["name"][rows] != key) & (key is not None)
        moves[rows] = np.take_along_axis(moves[rows], np.argsort(~kept, stable=True), axis=1)
        counts[rows] = kept.sum(axis=1)


def settings_for(settings: Settings | Sequence[Settings] | None, count: int) -> Sequence[Settings]:
    """Checked settings for `count` characters: one for all, or one each."""
    if settings is None or isinstance(settings, Settings):
        return [Settings() if settings is None else settings]
    if not isinstance(settings, Sequence) or not all(isinstance(s, Settings) for s in settings):
        raise InputError(
            "settings must be a Settings or a list of them, from Settings(preset), "
            "Settings.load or Settings.from_dict"
        )
    if len(settings) != count:
        raise InputError(f"there are {len(settings)} settings for {count} characters")
    return settings


def _carried(vectors: Floats, old_ups: Floats, new_ups: Floats) -> Floats:
    """Horizontal vectors, turned by the shortest turn from one up to another."""
    halfway, lean = old_ups + new_ups, dot(vectors, new_ups)[:, None]
    turned = vectors - halfway * lean / np.maximum(1.0 + dot(old_ups, new_ups), 1e-9)[:, None]
    return np.where((old_ups == new_ups).all(axis=1, keepdims=True), vectors, turned)


def level_directions(directions: Floats, up: Floats, name: str = "facing") -> Floats:
    """Directions made horizontal and of length 1."""
    level = directions - up * dot(directions, up)[:, None]
    lengths = np.linalg.norm(level, axis=1, keepdims=True)
    if (lengths <= 1e-9 * np.linalg.norm(directions, axis=1, keepdims=True)).any():
        raise InputError(f"{name} must not be zero, or straight up or down")
    return np.asarray(level / lengths)
