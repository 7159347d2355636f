"""Adds pieces to a world, moves them at once and takes them away, and tells the characters."""

from typing import NamedTuple

import numpy as np

from footwork import checks
from footwork.collision.capsules import Targets
from footwork.collision.pieces import DEFAULT_LAYER, piece_of
from footwork.collision.queries import RAY, Filter, Ignored, Query, answer
from footwork.collision.shapes import Capsule
from footwork.errors import InputError
from footwork.level.frames import Frame
from footwork.math import ZERO, Vec3
from footwork.math.portable import dot, product, transformed
from footwork.math.poses import Quaternion
from footwork.math.rotations import quaternion_matrix
from footwork.physics.system import check_props
from footwork.scene.joined_tracks import TrackPart, frame_of, tracks_named_after
from footwork.scene.plans import Plan
from footwork.tick import pieces
from footwork.world import commands
from footwork.world.simulation import Simulation

_SAME_SPOT = 0.05  # In m.
_KIND_NAMES = {
    "static": "static piece",
    "platform": "platform",
    "prop": "prop",
    "trigger": "trigger",
}


def add(simulation: Simulation, plan: Plan) -> None:
    simulation.check_change(f"add a {_KIND_NAMES[plan.kind]}")
    if plan.matter or plan.shape._has_props:
        check_props(plan)
        simulation.physics.bodies.check_room(1)
    holds = _holds(simulation, plan)
    for each in simulation.scene.add(plan, simulation.tick, 1 / simulation.tick_rate):
        _announce(simulation, each)
    _hold_again(simulation, holds)


def put(simulation: Simulation, plan: Plan, position: Vec3, rotation: Quaternion) -> None:
    """Add a copy of another world's piece, without the platforms that its shape would bring."""
    holds = _holds(simulation, plan)
    simulation.scene.put(plan, position, rotation, simulation.tick)
    _announce(simulation, plan)
    _hold_again(simulation, holds)


def _announce(simulation: Simulation, plan: Plan) -> None:
    simulation.note_change(plan)
    if plan.kind != "trigger":
        _disturb(simulation, plan)


def remove(simulation: Simulation, plan: Plan) -> None:
    if not plan.id:
        raise InputError("the level cannot be removed; switch its objects off with set_solid")
    simulation.check_change(f"remove a {_KIND_NAMES[plan.kind]}")
    roster, scene = simulation.roster, simulation.scene
    if scene.has(plan):
        holds = _holds(simulation, plan)
        for each in scene.family_of(plan)[::-1]:
            pieces.let_go_of(each.slot, roster.bodies, simulation.ticker.touches, roster.count)
            simulation.note_change(each, False)
            scene.remove(each)
        _hold_again(simulation, holds)
        simulation.tidy()


def set_solid(simulation: Simulation, plans: list[Plan], name: str, solid: bool) -> None:
    """In whichever of these pieces have an object of that name."""
    simulation.check_change("switch an object on or off")
    scene, solid = simulation.scene, checks.flag(solid, "solid")
    having = [plan for plan in plans if isinstance(name, str) and name in plan.shape._names]
    if not having:
        checks.known(name, "object", dict.fromkeys(n for plan in plans for n in plan.shape._names))
    for plan in having:
        off = scene.switched_off.get(plan, frozenset())
        if (name in off) == solid:
            holds = _holds(simulation, plan)
            scene.switch_off(plan, off ^ {name})
            simulation.note_change(plan)
            _hold_again(simulation, holds)
            _disturb(simulation, plan)


def teleport(
    simulation: Simulation, plan: Plan, place: Vec3, turn: Quaternion, takes_props: bool = True
) -> None:
    """Whoever stands on it or holds it, or anything that it carries, comes along."""
    simulation.check_change(f"teleport a {plan.kind}")
    scene, bodies = simulation.scene, simulation.bodies(slice(simulation.roster.count))
    state = scene.states[plan.slot]
    family = [each for each in scene.family_of(plan) if each is plan or each.is_attached]
    change = product(
        quaternion_matrix(np.array(turn)), quaternion_matrix(np.array(state.rotation)).T
    )
    lift = bodies["up"] * bodies["radius"][:, None]
    positions = transformed(change, bodies["position"] + lift - state.position) + place - lift
    facings = transformed(change, bodies["facing"])
    upright = np.abs(dot(facings, bodies["up"])) > 0.999
    facings[upright] = bodies["facing"][upright]

    slots = [each.slot for each in family]
    underfoot = piece_of(bodies["floor"]["triangle"])
    is_on = np.isin(underfoot, slots) | (
        bodies["floor"]["found"] & np.isin(bodies["under_head"], slots)
    )
    riders, holders = (
        np.flatnonzero(is_on & bodies["alive"]),
        np.isin(bodies["hold"]["piece"], slots),
    )
    bodies["velocity"][riders] = transformed(change, bodies["velocity"][riders])
    for name, values in (("position", positions), ("facing", facings)):
        bodies[name][holders] = bodies[f"previous_{name}"][holders] = values[holders]
    offsets = bodies["hold"]["offset"]
    offsets[holders] = transformed(change, offsets[holders])

    shift = Frame(change, offset=place - Frame(change).direction(state.position))
    cargo = [
        (each, scene.states[each.slot]._copied())
        for each in (_props_on(simulation, family) if takes_props else ())
    ]
    for each in family:
        simulation.note_change(each, False)
    scene.teleport(plan, place, turn)
    for each in family:
        simulation.note_change(each)
        _disturb(simulation, each)
    commands.teleport(simulation, riders, positions[riders], facings[riders], keep_velocity=True)
    for each, was in cargo:
        teleport(simulation, each, shift.point(was.position), shift.rotation(was.rotation), False)


def _props_on(simulation: Simulation, family: list[Plan]) -> list[Plan]:
    """Those that lie on some pieces or hang from them, and those on these in turn."""
    scene, holders = simulation.scene, {plan.id: plan for plan in family}
    props = sorted((plan for plan in scene.props if plan not in family), key=lambda plan: plan.id)
    needs = {plan: {tie.piece for tie in plan.ties} or _under(simulation, plan) for plan in props}
    while more := {
        p.id: p for p, ids in needs.items() if p.id not in holders and ids and ids <= holders.keys()
    }:
        holders |= more
    return [plan for plan in props if plan.id in holders]


def _under(simulation: Simulation, plan: Plan) -> set[int]:
    scene, rigid = simulation.scene, simulation.physics.rigid_of(plan)
    down = -Vec3(
        *simulation.gravity_and_up(np.array([rigid.position]), np.array([simulation.up]))[1][0]
    )
    ray, seen = Query.new(move=down * (rigid.radius + _SAME_SPOT)), Filter.new(layers=DEFAULT_LAYER)
    ray.capsule, seen.ignored = (
        Capsule(rigid.position, ZERO, 0.0),
        Ignored.new(value=plan.slot)._table,
    )
    answer(scene.colliders, Targets.new(), seen, RAY, ray._table)
    holder = ray.hit.found and not rigid.carrier and scene.plan_of(ray.hit.triangle)
    return {holder.id} if holder else set()


def _disturb(simulation: Simulation, plan: Plan) -> None:
    roster = simulation.roster
    pieces.disturb(simulation.scene.tables, plan.slot, roster.bodies, roster.count)


class _Held(NamedTuple):
    row: int
    parts: tuple[TrackPart, ...]
    point: Vec3
    tangent: Vec3


def _holds(simulation: Simulation, changing: Plan) -> list[_Held]:
    """Who is on a track, and where. A piece with tracks may lengthen it, or cut it short."""
    if not changing.shape.tracks:
        return []
    bodies, found = simulation.bodies(slice(simulation.roster.count)), []
    for row in np.flatnonzero((bodies["hold"]["track"] != 0) & bodies["alive"]).tolist():
        hold = simulation.roster.bodies[row].hold
        track, parts = simulation.scene.track(hold.track)
        point, tangent, _ = track.spline.frame(hold.distance)
        frame = _frame_of(simulation, hold.track)
        found.append(_Held(row, parts, frame.point(point), frame.direction(tangent)))
    return found


def _hold_again(simulation: Simulation, holds: list[_Held]) -> None:
    scene = simulation.scene
    for row, parts, point, tangent in holds:
        scene.join_tracks()
        body = simulation.roster.bodies[row]
        left = [
            p
            for p in parts
            if scene.has(p.plan)
            and p not in tracks_named_after(p.plan, scene.switched_off.get(p.plan, ()))
        ]
        for number in dict.fromkeys(map(scene.joined_tracks.number_of, left)):
            (track, now), frame = scene.track(number), _frame_of(simulation, number)
            if now == parts:
                body.hold.track = number
                break
            spline = track.spline._in(frame)
            spot = spline.frame(distance := spline.closest(point))
            if (spot.point - point).length() < _SAME_SPOT and spot.tangent.dot(tangent) > 0:
                body.hold._write(track=number, distance=distance)
                if not body.hold.climb.active:  # A climb is in the coordinates of what is climbed.
                    body.hold.piece = piece_of(number)
                break
        else:
            pieces.let_go(body)


def _frame_of(simulation: Simulation, track: int) -> Frame:
    plan = simulation.scene.plan_of(track)
    return frame_of(plan) if plan else Frame()
