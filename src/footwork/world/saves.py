"""A saved game: a snapshot, and the pieces that were added in play, in one archive.

The level is not in it. If that has been patched since, its platforms are found again by name, and
each character is put down anew where it was, or else on the nearest safe ground.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from footwork import files
from footwork.errors import InputError
from footwork.formats.archive import Archive
from footwork.jit import Table
from footwork.jit.names import key_of
from footwork.level.level import Level
from footwork.level.routes import Route
from footwork.level.storing import (
    Shapes,
    as_json,
    from_json,
    stored_route,
)
from footwork.modes.registry import BUILT_IN
from footwork.movement.body import NO_FLOOR
from footwork.movement.rescuing import Rescue, note_who_is_indoors, put_somewhere_safe
from footwork.physics.system import Physics, check_props
from footwork.scene import placing, steering
from footwork.scene.plans import Path, Plan
from footwork.scene.storing import plan_as_json, plan_from_json, ties_from_json
from footwork.world import commands, editing, restoring
from footwork.world.simulation import Simulation
from footwork.world.snapshot import Snapshot

SAVE = "saved game"


def save(simulation: Simulation, path: files.PathLike) -> None:
    scene, snapshot = simulation.scene, restoring.take_snapshot(simulation)
    # Animation and networking begin again in the loaded world, which has neither at first.
    kept = {system.name for system in simulation.systems if system.is_remade}
    tables = {
        n: t
        for n, t in snapshot._tables.items()
        if n in ("body", "layers", "piece") or n.startswith("state.") or n.partition(":")[0] in kept
    }
    systems = {name: state for name, state in snapshot._header.systems.items() if name in kept}
    content = Snapshot(snapshot._header._replace(systems=systems), tables)._as_bytes()
    archive = Archive({}, {"snapshot": np.frombuffer(content, np.uint8)})
    shapes, level, rescues = Shapes(archive), simulation.level, _new_rescues(simulation)
    _check_that_paths_can_be_told_apart(scene.moving)
    if len(rescues):
        note_who_is_indoors(simulation.ticker.workspace_for(0), rescues)
    archive.arrays["indoors"] = simulation.roster.ids[
        rescues.array["row"][rescues.array["was_indoors"]]
    ]
    archive.about |= {
        "level": level._digest,
        "up": level.up,
        "level_platforms": [
            plan.name for plan in Plan("", "static", level).with_its_platforms()[1:]
        ],
        "level_gravity": [*map(as_json, level.gravity_fields)],
        "first_gravity": as_json(simulation.first_gravity),
        "disabled_modes": [name for name in BUILT_IN if name not in simulation.roster.modes],
        "pieces": [plan and _as_json(plan, shapes) for plan in scene.pieces[1:]],
    }
    archive.save(path, SAVE)


def _check_that_paths_can_be_told_apart(plans: list[Plan]) -> None:
    functions: dict[str, Path] = {}
    for plan in plans:
        if callable(plan.path) and functions.setdefault(plan.name, plan.path) != plan.path:
            raise InputError(
                f"two platforms named {plan.name!r} follow different functions, and `load` finds "
                "those by name; give each a name of its own"
            )


def _new_rescues(simulation: Simulation) -> Table[Rescue]:
    rows = np.flatnonzero(simulation.bodies(slice(simulation.roster.count))["alive"])
    rescues = Table(Rescue, len(rows))
    rescues.array["row"] = rows
    return rescues


def _as_json(plan: Plan, shapes: Shapes) -> dict[str, Any]:
    if _is_the_levels(plan):
        return {"of_the_level": True, "route": as_json(plan.path), "ties": plan.ties}
    return plan_as_json(plan) | {"shape": shapes.put(plan.shape)}


def _is_the_levels(plan: Plan) -> bool:
    return (
        plan.parent is not None
        and plan.is_markup
        and (not plan.parent.id or _is_the_levels(plan.parent))
    )


Maker = Callable[[float, Any, list[str]], Simulation]


def load(path: files.PathLike, level: Level, paths: Mapping[str, Path], make: Maker) -> None:
    """`make` gives a new simulation for a tick rate, a gravity and the modes to leave out."""
    with Archive.opened(path, SAVE) as archive:
        about, snapshot = archive.about, Snapshot.from_bytes(archive.arrays["snapshot"].tobytes())
        if about["up"] != level.up:
            raise InputError(f"it was saved in a level whose up is {about['up']}, not {level.up}")
        header = snapshot._header
        simulation = make(
            header.tick_rate, from_json(about["first_gravity"]), about["disabled_modes"]
        )
        own = list(simulation.scene.known)
        plans, new = _plans_in(archive, snapshot, own[0], paths)
        plans = _keeping_handles(plans, own)
        for plan in filter(None, plans[1:]):
            check_props(plan)
        if header.level == level._fingerprint and about["level"] == level._digest:
            restoring.put_back(simulation, snapshot, plans, None)
        else:
            _load_into_a_patch(simulation, snapshot, plans, new, archive)


def load_into(simulation: Simulation, path: files.PathLike, paths: Mapping[str, Path]) -> None:
    """As `load`, in a world that is running. Its own platforms' functions need not be given."""
    simulation.ticker.require_idle("load a saved game")

    def own(tick_rate: float, *_: object) -> Simulation:
        if tick_rate != simulation.tick_rate:
            raise InputError(f"it has tick_rate {tick_rate:g}, not {simulation.tick_rate:g}")
        return simulation

    known: Any = {plan.name: plan.path for plan in simulation.scene.known if callable(plan.path)}
    load(path, simulation.level, {**known, **paths}, own)


def _keeping_handles(plans: list[Plan | None], known: Iterable[Plan]) -> list[Plan | None]:
    """With the world's own piece in place of each that is the same."""
    own = {(plan.id, plan.slot, plan.hash, plan.ties): plan for plan in known}
    chosen: dict[Plan, Plan] = {}
    for plan in sorted(filter(None, plans), key=lambda each: each.id):
        plan.parent = plan.parent and chosen[plan.parent]
        same = own.get((plan.id, plan.slot, plan.hash, plan.ties), plan)
        is_same = same.parent is plan.parent and same.path == plan.path
        chosen[plan] = same if is_same else plan
    return [plan and chosen[plan] for plan in plans]


def _plans_in(
    archive: Archive, snapshot: Snapshot, level: Plan, paths: Mapping[str, Path]
) -> tuple[list[Plan | None], list[Plan]]:
    """By slot, with none for what the level has lost; and the platforms that it has gained."""
    pieces, shapes = snapshot._header.pieces, Shapes(archive)
    fresh = level.with_its_platforms()[1:]
    by_id: dict[int, Plan] = {}
    for id, name in enumerate(archive.about["level_platforms"], 1):
        if namesake := next((plan for plan in fresh if plan.name == name), None):
            by_id[id] = fresh.pop(fresh.index(namesake))

    plans: list[Plan | None] = [level, *[None] * (len(pieces) - 1)]
    described = zip(range(1, len(pieces)), pieces[1:], archive.about["pieces"], strict=True)
    for slot, piece, stored in sorted(
        (each for each in described if each[1]), key=lambda each: each[1].id
    ):
        plan = (
            by_id.get(piece.id)
            if "of_the_level" in stored
            else _added_plan(piece, stored, shapes, plans, paths)
        )
        if plan and plan.parent in (None, *plans):
            plan.id, plan.slot, plans[slot] = piece.id, slot, plan
            plan.ties = ties_from_json(stored["ties"])
    return plans, [plan for plan in fresh if plan.parent is level]


def _added_plan(
    piece: Any,
    stored: dict[str, Any],
    shapes: Shapes,
    plans: list[Plan | None],
    paths: Mapping[str, Path],
) -> Plan | None:
    parent = None if stored["parent"] is None else plans[stored["parent"]]
    if stored["parent"] is not None and not parent:
        return None
    if stored["path"] == "function" and piece.name not in paths:
        raise InputError(
            f"the platform {piece.name!r} followed a function, which no file can hold; "
            f"pass paths={{{piece.name!r}: function}}"
        )
    shape, function = shapes.get(stored["shape"]), paths.get(piece.name)
    return plan_from_json(stored, piece.name, piece.kind, shape, parent, function)


def _load_into_a_patch(
    simulation: Simulation,
    snapshot: Snapshot,
    plans: list[Plan | None],
    new: list[Plan],
    archive: Archive,
) -> None:
    header, scene, level = snapshot._header, simulation.scene, simulation.level
    tables = restoring.conformed(simulation, snapshot)
    bodies = tables["body"]
    stood = bodies["id"][bodies["floor"]["found"]]
    old_fields = [*map(from_json, archive.about["level_gravity"])]
    # Triangles and tracks have other numbers now.
    bodies["floor"] = NO_FLOOR
    for name in ("hold", "swallowed_by", "under_head"):
        bodies[name] = 0
    while not plans[-1]:
        plans.pop()
    is_there = np.array([plan is not None for plan in plans])
    tables["piece"] = tables["piece"][: len(plans)].copy()
    tables["piece"][~is_there] = 0

    def still_there(by_slot: dict[int, Any]) -> dict[int, Any]:
        return {slot: value for slot, value in by_slot.items() if slot < len(plans) and plans[slot]}

    gone = [field for field in old_fields if field not in header.gravity_fields]
    fields = [field for field in level.gravity_fields if field not in gone]
    header = header._replace(
        pieces=header.pieces[: len(plans)],
        switched_off=still_there(header.switched_off),
        piece_data=still_there(header.piece_data),
        gravity_fields=(*fields, *(f for f in header.gravity_fields if f not in old_fields)),
    )
    restoring.put_back(simulation, Snapshot(header, tables), plans, None)
    for plan, stored in sorted(
        zip(plans, header.pieces, strict=True), key=lambda each: each[0].id if each[0] else 0
    ):
        if (
            plan
            and stored
            and plan.id
            and plan.hash != stored.hash
            and (plan.path or plan.is_attached)
        ):
            old = stored_route(archive.about["pieces"][plan.slot - 1].get("route"))
            if old and isinstance(plan.path, Route):
                steering.retime(scene.states[plan.slot], old, plan.path)
            placing.put_at_home(scene.tables, plan.slot, True)
    if simulation.system_named(Physics.name):
        simulation.physics.begin_again()
    for plan in new:
        editing.add(simulation, plan)
    _put_down_anew(simulation, stood, archive.arrays["indoors"])


def _put_down_anew(simulation: Simulation, stood: Any, indoors: Any) -> None:
    """`stood` and `indoors` are the ids of those who had a floor, and of those in a room."""
    roster, rescues = simulation.roster, _new_rescues(simulation)
    floating = [key_of(n) for n, m in roster.modes.items() if m.survives_teleport or n == "swim"]
    rows = rescues.array["row"]
    rescues.array["floats"] = np.isin(roster.bodies.array["mode"][rows], floating)
    rescues.array["stood"] = np.isin(roster.ids[rows], stood)
    rescues.array["was_indoors"] = np.isin(roster.ids[rows], indoors)
    if len(rescues):
        put_somewhere_safe(simulation.ticker.workspace_for(0), rescues)
    is_moved = rescues.array["is_moved"]
    for chosen, keeps_velocity in ((~is_moved, True), (is_moved, False)):
        positions = roster.bodies.array["position"][rows[chosen]]
        commands.teleport(simulation, rows[chosen], positions, None, keeps_velocity)
