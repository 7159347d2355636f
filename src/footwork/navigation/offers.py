"""The stunts that cannot be seen in the mesh: those that modes offer, and rides on lifts."""

import itertools
import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from footwork import checks, files
from footwork.collision.shapes import Box, merged
from footwork.jit import Table
from footwork.jit.names import key_of
from footwork.level.routes import Route, offset_at
from footwork.math import ZERO, Vec3
from footwork.math.portable import dot
from footwork.math.poses import (
    direction_to_local,
    direction_to_world,
    pose_of,
    rotated,
    to_local,
    to_world,
)
from footwork.modes.mode import Attempt, Mode, has_button
from footwork.navigation.fixtures import Fixture
from footwork.navigation.mesh import NONE, NOWHERE, NavMesh, Place
from footwork.navigation.proposing import Proposal
from footwork.navigation.queries import nearest
from footwork.navigation.stunts import AT_A_STOP, NEVER
from footwork.navigation.trial_world import TrialWorld

_LONGEST_STUNT = 60.0  # In s.
_LONGEST_ROUND = 300.0  # Of a lift, in s.
_MOMENTS = 400  # At which a round is looked at.
_WAYS = 8
_SPINNING = 4.0  # The cost of a metre.


def offered(trial_world: TrialWorld, mesh: NavMesh, fixture: Fixture) -> Table[Proposal]:
    shape, pose = fixture.plan.shape, pose_of(fixture.position, fixture.rotation)
    modes, up, found = trial_world.simulation.roster.modes, mesh.plan.z, dict[bytes, Proposal]()
    slack, own_up = 0.5 * trial_world.survey.height, direction_to_local(pose, up)

    def ground(point: Vec3) -> Place:
        return nearest(mesh, to_local(mesh.plan, to_world(pose, point)), 0.5, slack, slack)

    for name, mode in modes.items():
        with files.naming(f"the attempts of the mode {name!r}"):
            attempts = [_checked(each, modes) for each in mode.attempts(shape, own_up)]
        for attempt in dict.fromkeys(attempts):
            source = ground(attempt.start)
            heading = direction_to_world(pose, attempt.heading).across(up)
            target = ground(attempt.aim) if attempt.aim and source.cell != NONE else NOWHERE
            has_ground = source.cell != NONE and not (attempt.aim and target.cell == NONE)
            if not has_ground or heading.length() < 0.1:
                continue
            proposal = _new_proposal(mesh, source, target, heading.unit(), _LONGEST_STUNT)
            limits = attempt.jump_at, attempt.leave_above, attempt.leave_after
            stunt = proposal.stunt
            stunt.jump_at, stunt.leave_above, stunt.leave_after = (
                NEVER if each is None else each for each in limits
            )
            stunt._write(
                crouches=attempt.crouch, button=(attempt.button and key_of(attempt.button)) or 0
            )
            found.setdefault(proposal._table.bytes_of(1), proposal)
    return _table_of(list(found.values()))


def _checked(attempt: Attempt, modes: Mapping[str, type[Mode]]) -> Attempt:
    start, heading, jump_at, aim, button, crouch, *leaving = checks.instance(
        attempt, "each", Attempt
    )
    if button is not None:
        checks.known(button, "button", [name for name, mode in modes.items() if has_button(mode)])
    limits = dict(zip(("jump_at", "leave_above", "leave_after"), (jump_at, *leaving), strict=True))
    jump_at, above, after = (
        None if value is None else checks.number(value, name) for name, value in limits.items()
    )
    return Attempt(
        checks.vector(start, "start"),
        checks.direction(heading, "heading"),
        0.0 if button and jump_at is None else jump_at,
        None if aim is None else checks.vector(aim, "aim"),
        button,
        checks.flag(crouch, "crouch"),
        above,
        after,
    )


class Lift(NamedTuple):
    """A platform that keeps to its route, with room to stand on top. It is at its home."""

    fixture: Fixture
    deck: Vec3  # From its origin.
    shaft: Box  # In the plan: where feet would put a character in its way.

    @property
    def route(self) -> Route:
        assert isinstance(self.fixture.plan.path, Route)
        return self.fixture.plan.path


def lift_of(trial_world: TrialWorld, fixture: Fixture) -> Lift | None:
    route, shape, plan = fixture.plan.path, fixture.plan.shape, trial_world.survey.plan
    if not isinstance(route, Route) or not route.waypoints or any(route.spin) or route.turns:
        return None
    radius, pose = trial_world.radius, pose_of(fixture.position, fixture.rotation)
    low, high = trial_world.in_plan(Box(*shape.bounds), pose)
    if min(high.x - low.x, high.y - low.y) < 2.5 * radius or _round_of(route) > _LONGEST_ROUND:
        return None
    # From the middle of its height, so that a cabin's floor is found and not its roof.
    middle, down = to_world(plan, (low + high) / 2), to_local(pose._replace(origin=ZERO), -plan.z)
    hit = shape.raycast(to_local(pose, middle), down)
    if not (hit and Vec3(*shape._normals[hit.triangle]).dot(down) < 0):
        hit = shape.raycast(to_local(pose, middle + plan.z * (high.z - low.z + 1)), down)
    if not hit:
        return None
    margin = Vec3(radius, radius, 0.0) * 1.2
    shaft = home = Box(low - margin - (0, 0, trial_world.survey.height), high + margin)
    for offset in (to_local(plan, place) for place in route._places):
        shaft = merged(shaft, Box(home.low + offset, home.high + offset))
    return Lift(fixture, rotated(fixture.rotation, hit.point), shaft)


def zones_of(
    trial_world: TrialWorld, running: Iterable[Fixture], lifts: Iterable[Lift]
) -> dict[Box, float]:
    """Nobody walks through a lift's shaft, and what spins is gone round if that is not far."""
    zones = {lift.shaft: 0.0 for lift in lifts}
    for plan, position, _, _ in running:
        if isinstance(plan.path, Route) and any(plan.path.spin) and not plan.path.waypoints:
            corners = plan.shape.triangles.reshape(-1, 3)
            reach = math.sqrt(dot(corners, corners).max(initial=0)) + trial_world.radius
            middle = to_local(trial_world.survey.plan, position)
            zones[Box(middle - (reach, reach, reach), middle + (reach, reach, reach))] = _SPINNING
    return zones


def rides(trial_world: TrialWorld, mesh: NavMesh, lift: Lift) -> Table[Proposal]:
    """From the ground round each stop to that round each other."""
    home, plan, timetable = lift.fixture.position, mesh.plan, lift.route._timetable()
    period, landings = _round_of(lift.route), []
    course = [offset_at(timetable, period * moment / _MOMENTS)[0] for moment in range(_MOMENTS)]
    for stop in dict.fromkeys(lift.route._places):
        deck = to_local(plan, home + stop + lift.deck)
        # Twice round, since a stay may span the end of a round.
        runs = itertools.groupby(at.distance_to(stop) < AT_A_STOP for at in course * 2)
        stays = [len(list(run)) for is_there, run in runs if is_there]
        stay = min(stays[1:-1] or stays or [0]) * period / _MOMENTS
        landings.append((home + stop, deck, _grounds_round(trial_world, mesh, lift, deck), stay))

    found = []
    for here, there in itertools.permutations(landings, 2):
        (first, deck, sources, stay), (last, far_deck, targets, _) = here, there
        for source, target in itertools.product(sources, targets):
            heading = direction_to_world(plan, deck - source.point).across(plan.z).unit()
            found.append(proposal := _new_proposal(mesh, source, target, heading, 2 * period + 10))
            proposal.stunt._write(boards_at=first, alights_at=last, deck=lift.deck, stay=0.7 * stay)
            proposal.rank = deck.distance_to(source.point) + far_deck.distance_to(target.point)
    return _table_of(sorted(found, key=lambda proposal: proposal.rank))


def _grounds_round(trial_world: TrialWorld, mesh: NavMesh, lift: Lift, deck: Vec3) -> list[Place]:
    (low, high), places = trial_world.box_of(lift.fixture), []
    for way in range(_WAYS):
        x, y = math.cos(math.tau * way / _WAYS), math.sin(math.tau * way / _WAYS)
        across = min((high.x - low.x) / max(abs(x), 1e-9), (high.y - low.y) / max(abs(y), 1e-9))
        point = deck + Vec3(x, y, 0.0) * (0.5 * across + 2.5 * trial_world.radius)
        places.append(nearest(mesh, point, 0.5, mesh.rise, mesh.rise))
    return [place for place in places if place.cell != NONE]


def _round_of(route: Route) -> float:
    return float(route._timetable().stops.array["arrival"][-1])


def _new_proposal(
    mesh: NavMesh, source: Place, target: Place, heading: Vec3, patience: float
) -> Proposal:
    proposal = Proposal.new(source=source, target=target)
    proposal.stunt._write(
        start=to_world(mesh.plan, source.point),
        aim=to_world(mesh.plan, target.point),
        has_aim=target.cell != NONE,
        heading=heading,
        speed=1.0,
        patience=patience,
    )
    return proposal


def _table_of(proposals: list[Proposal]) -> Table[Proposal]:
    table = Table(Proposal, len(proposals))
    for row, proposal in enumerate(proposals):
        table[row] = proposal
    return table
