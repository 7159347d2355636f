"""Takes a simulation's snapshot, and puts one back. A copy of a world is made the same way."""

import copy
import copyreg
import json
import pkgutil
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from footwork import extras, files
from footwork.errors import InputError
from footwork.movement.body import SCRATCH_BYTES
from footwork.movement.layers import LayeredMoves
from footwork.physics.system import Physics
from footwork.scene.plans import Plan
from footwork.scene.tables import PieceState
from footwork.tick.roster import Numbers, Taken, span_of
from footwork.tick.system import System
from footwork.world import labels
from footwork.world.labels import Label
from footwork.world.level_hashes import has_shape, was_taken_in
from footwork.world.references import check_references
from footwork.world.simulation import Simulation
from footwork.world.snapshot import Origin, Snapshot
from footwork.world.snapshot_header import Header, StoredPiece, columns_of

# They are in layers above this one, so they are loaded as plug-ins are.
_SYSTEMS_ABOVE = {
    "navigation": "footwork.navigation.system:Navigation",
    "hiding": "footwork.net.hiding:Hiding",
}


def take_snapshot(simulation: Simulation, with_despawned: bool = False) -> Snapshot:
    simulation.ticker.require_idle("take a snapshot")
    roster, scene, is_used = simulation.roster, simulation.scene, simulation.rows_in_use()
    span = span_of(used := np.flatnonzero(is_used | with_despawned))
    rows = span if span.stop - span.start == len(used) else used  # A run is quicker to copy.
    tables = roster.take(rows)
    bodies = tables["body"]
    bodies.view(np.uint8).reshape(-1, bodies.itemsize)[:, SCRATCH_BYTES] = 0
    settings, bodies["settings_row"] = roster.distinct_settings(bodies["settings_row"])
    tables["piece"] = scene.states.part(slice(len(scene.pieces))).array
    named = {
        id: (label.name, labels.as_text(label.data, f"character {label.name or id!r}"))
        for id, label in sorted(simulation.characters.labels.items())
        if (label.name or label.data) and (with_despawned or is_used[roster.row_of(id)])
    }
    states = {system.name: system.save() for system in simulation.systems}
    arrays = {f"{s.name}:{n}": each for s in simulation.systems for n, each in s.arrays().items()}
    header = Header(
        tick=simulation.tick,
        tick_rate=simulation.tick_rate,
        owed=simulation.owed,
        blend=simulation.blend,
        idle=simulation.idle,
        level=simulation.level._fingerprint,
        portable=True,
        pieces=tuple(scene.pieces),
        next_piece=scene.next_id,
        switched_off={p.slot: sorted(names) for p, names in scene.switched_off.items()},
        piece_data={
            p.slot: labels.as_text(p.data, repr(p.name)) for p in scene.pieces if p and p.data
        },
        characters=len(bodies),
        next_character=roster.next_id,
        labels=named,
        gravity=scene.gravity,
        gravity_fields=scene.added_fields,
        gravity_varies=scene.gravity_varies,
        settings=settings,
        systems={name: json.dumps(state) for name, state in states.items() if state is not None},
        sizes={name: len(each) for name, each in arrays.items()},
    )
    return Snapshot(header, tables | arrays, Origin(scene.kept, roster.eras[rows].copy()))


def restore(simulation: Simulation, snapshot: Snapshot) -> None:
    simulation.ticker.require_idle("restore a snapshot")
    header, origin, scene = snapshot._header, snapshot._origin, simulation.scene
    if origin and origin.kept is scene.kept:
        put_back(simulation, snapshot, header.pieces, origin.eras)
        return
    if not was_taken_in(simulation.level, snapshot):
        raise InputError("the snapshot was taken in another level")
    if header.tick_rate != simulation.tick_rate:
        raise InputError(
            f"the snapshot has tick_rate {header.tick_rate}, "
            f"but this world has {simulation.tick_rate}"
        )
    plans, present = _plans_for(simulation, header), set(filter(None, scene.pieces))
    put_back(simulation, snapshot, plans, None)
    scene.kept |= present - set(plans)  # Another such snapshot may ask for them.


def put_back(
    simulation: Simulation, snapshot: Snapshot, plans: Sequence[Any], eras: Numbers | None
) -> None:
    """`plans` are its pieces, by slot. With no `eras`, an id means whoever had it last."""
    roster, scene, header = simulation.roster, simulation.scene, snapshot._header
    tables = conformed(simulation, snapshot)
    for name in header.systems.keys() - {system.name for system in simulation.systems}:
        raise InputError(f"the snapshot holds the state of a {name}, which this world lacks")
    bodies = tables["body"]
    parts = {system: _part_of(system, header, tables) for system in simulation.systems}
    if eras is None:
        with files.naming("the snapshot"):
            check_references(roster.modes, tables, len(header.settings), plans)
            _check_ids(bodies["id"], header)
            for system, part in parts.items():
                system.check(*part)
        eras = roster.eras_of(bodies["id"])
    for system in simulation.systems:
        system.before_restore(bodies["id"])
    if "layers" in tables:
        roster.layered_moves()
    settings_rows = np.array(roster.rows_for(header.settings), np.intp)

    # Nothing is refused from here on.
    roster.load(tables, eras, header.next_character)
    rows = slice(roster.count) if roster.count == len(bodies) else bodies["id"]
    roster.bodies.array["settings_row"][rows] = settings_rows[bodies["settings_row"]]
    simulation.tick, simulation.owed, simulation.blend = header.tick, header.owed, header.blend
    simulation.idle, simulation.edits = header.idle, simulation.edits + 1
    switched_off = {plans[slot]: frozenset(names) for slot, names in header.switched_off.items()}
    scene.restore(plans, tables["piece"], switched_off)
    scene.next_id = header.next_piece
    if (header.gravity, header.gravity_fields) != (scene.gravity, scene.added_fields):
        scene.set_gravity(header.gravity, header.gravity_fields)
    scene.gravity_varies = header.gravity_varies
    _restore_labels(simulation, header)
    for system, part in parts.items():
        system.restore(*part)
    for watcher in simulation.watchers.values():
        watcher._rewind()
    simulation.tidy()


def _part_of(system: System, header: Header, tables: Taken) -> tuple[Any, Taken]:
    arrays = {n: tables[key] for n in system.layouts if (key := f"{system.name}:{n}") in tables}
    return json.loads(header.systems.get(system.name, "null")), arrays


def _restore_labels(simulation: Simulation, header: Header) -> None:
    roster, known = simulation.roster, simulation.characters
    for id in known.labels.keys() | header.labels.keys():
        if (row := roster.row_of(id)) >= 0 and (id in header.labels or roster.bodies[row].alive):
            handle = known.known.get((id, int(roster.eras[row])))
            label = known.labels[id] = known.labels.get(id) or (handle and handle._label) or Label()
            name, text = header.labels.get(id, ("", ""))
            known.rename(id, name)
            labels.set_from_text(label.data, text)
    for plan in simulation.scene.pieces:
        if plan and (plan.data or plan.slot in header.piece_data):
            labels.set_from_text(plan.data, header.piece_data.get(plan.slot, ""))


def _plans_for(simulation: Simulation, header: Header) -> list[Plan | None]:
    """This world's own pieces, for those of a snapshot that has come from elsewhere."""
    scene, by_id = simulation.scene, dict[int, list[Plan]]()
    for plan in [*scene.known, *filter(None, scene.pieces)]:
        by_id.setdefault(plan.id, []).insert(0, plan)
    plans: list[Plan | None] = [scene.pieces[0], *[None] * (len(header.pieces) - 1)]
    for slot, stored in sorted(
        enumerate(header.pieces), key=lambda each: each[1].id if each[1] else 0
    ):
        if stored and slot:
            alike = [
                p
                for p in by_id.get(stored.id, ())
                if p.parent in (None, *plans) and _is_like(p, stored, header)
            ]
            if not alike:
                what = f"{stored.kind.replace('static', 'piece')} {stored.name or stored.id!r}"
                raise InputError(
                    f"the snapshot has the {what} and holds no meshes: add the same ones to "
                    "this world, in the same order, before restoring it"
                )
            plans[slot] = next((plan for plan in alike if plan.hash == stored.hash), alike[0])
    return plans


def _is_like(plan: Plan, stored: Plan | StoredPiece, header: Header) -> bool:
    """A platform or a prop may have been added elsewhere, since the snapshot says where it is."""
    is_a_platform = plan.kind == stored.kind in ("platform", "prop")
    return plan.hash == stored.hash or (
        is_a_platform and has_shape(plan.shape, stored.shape_hash, header)
    )


def _check_ids(ids: Numbers, header: Header) -> None:
    if (np.diff(ids, prepend=-1, append=header.next_character) <= 0).any():
        raise InputError("it is damaged: its characters' ids are not in order")


def conformed(simulation: Simulation, snapshot: Snapshot) -> Taken:
    """The snapshot's tables in this world's layout. The systems that it needs join."""
    header, given = snapshot._header, snapshot._tables
    balls = given.get("state.ball")
    has_riders = balls is not None and "scale" in (balls.dtype.names or ()) and balls["scale"].any()
    if has_riders or Physics.name in header.systems:
        extras.require("physics", "a snapshot with rigid bodies")
        _ = simulation.physics
    for name, kind in _SYSTEMS_ABOVE.items():
        if name in header.systems and not simulation.system_named(name):
            simulation.join(pkgutil.resolve_name(kind)())
    layouts: dict[str, np.dtype[Any]] = {
        name: table.array.dtype for name, table in simulation.roster.tables.items()
    }
    layouts |= {"layers": LayeredMoves._dtype, "piece": PieceState._dtype}
    for system in simulation.systems:
        own = {f"{system.name}:{name}": layout for name, layout in system.layouts.items()}
        layouts |= {name: layout for name, layout in own.items() if name in header.sizes}
    tables: Taken = {}
    for name, layout in layouts.items():
        if name in given and given[name].dtype == layout:
            tables[name] = given[name]
        elif name in given or name != "layers":
            tables[name] = np.zeros(header.rows_of(name), layout)

    foreign = {name: table for name, table in given.items() if tables.get(name) is not table}
    if foreign:
        columns = dict(columns_of(tables))
        for name, stored in columns_of(foreign):
            if name in columns and _fits(stored, columns[name]):
                columns[name][...] = stored
            elif stored.any():
                raise InputError(
                    f"the snapshot holds {name!r}, which this world does not have; "
                    "does it lack a mode, or an Animator?"
                )
    return tables


def _fits(stored: NDArray[Any], column: NDArray[Any]) -> bool:
    return stored.shape == column.shape and np.can_cast(stored.dtype, column.dtype)


def reduced(simulation: Simulation) -> tuple[Callable[..., Simulation], tuple[Any, ...]]:
    """For `pickle` and `copy`."""
    roster, snapshot = simulation.roster, take_snapshot(simulation, with_despawned=True)
    arguments = (
        simulation.level,
        simulation.tick_rate,
        simulation.first_gravity,
        simulation.threads,
        roster.modes,
    )
    systems = [system for system in simulation.systems if system.is_copied]
    names = {system.name for system in simulation.systems if system.is_copied or system.is_remade}
    header = snapshot._header._replace(
        systems={n: s for n, s in snapshot._header.systems.items() if n in names}
    )
    state = (
        header,
        snapshot._tables,
        roster.eras.copy(),
        roster.history,
        copy.copy(simulation.scene.kept),
        simulation.scene.holds_props,
    )
    return _rebuilt, (type(simulation), arguments, systems, state)


def _rebuilt(kind: type[Simulation], arguments: Any, systems: list[Any], state: Any) -> Simulation:
    simulation, (header, tables, eras, history, kept, holds_props) = kind(*arguments), state
    if holds_props:
        simulation.scene.hold_props()
    for system in systems:
        simulation.join(system)
    simulation.roster.history, simulation.scene.kept = history, kept
    simulation.scene.known.update(dict.fromkeys(sorted(kept, key=lambda plan: plan.id)))
    put_back(simulation, Snapshot(header, tables), header.pieces, eras)
    return simulation


copyreg.pickle(Simulation, reduced)
