"""Plays stunts with the real tick, each from four starts that are worse than an agent's."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from footwork.collision.shapes import Box, merged
from footwork.jit import Record, Table, kernel
from footwork.math import Vec3
from footwork.math.poses import to_local, to_world
from footwork.movement.mover import Workspace, mover_of
from footwork.movement.steering import set_velocity
from footwork.navigation.driving import let_go
from footwork.navigation.mesh import NONE, NavMesh, place_of, walk
from footwork.navigation.standing import BLOCKED, CROUCHING, Survey, stand
from footwork.navigation.stunts import (
    FAILED,
    NEAR_ENOUGH,
    RUNNING,
    SLOW_ENOUGH,
    Stunt,
    StuntState,
    is_settled,
    perform,
)
from footwork.navigation.trial_world import TrialWorld
from footwork.tick.roster import Roster
from footwork.tick.system import Step, System
from footwork.world import commands

TRIALS = 4

_BATCH = 4096
_SETTLING = 1.0  # The longest that a character may take to find its feet at the start, in s.
_STALLED, _STALL = 0.05, 1.0  # A trial that moves less than this, in m, for this long has failed.


class StuntTrial(Record):
    stunt: Stunt
    progress: StuntState
    position: Vec3  # Where it begins, and then where it has got to.
    velocity: Vec3
    is_crouched: bool
    has_begun: bool
    status: int
    length: float
    box: Box  # Around its feet's whole way, in the plan.
    last_move: Vec3
    stalled: float


class _Trials(Record):
    survey: Survey
    rows: Table[StuntTrial]


class Outcome(NamedTuple):
    is_played: bool
    ends: NDArray[np.float64]  # Of each trial.
    kind: int
    seconds: float
    length: float
    reach: bytes  # Of the six floats of a box round all their ways, which are quick to join.


class _TrialSystem(System):
    name = "trials"

    def __init__(self, trials: _Trials) -> None:
        self._trials = trials

    def steps(self, roster: Roster, threads: int) -> tuple[list[Step], list[Step]]:
        return [Step("trials", _direct, self._trials)], []


@kernel
def _direct(work: Workspace, trials: _Trials, row: int) -> None:
    mover, trial = mover_of(work, row), trials.rows[row - 1]
    body = mover.body
    if trial.has_begun or is_settled(mover):
        if not trial.has_begun:
            set_velocity(body, trial.velocity)
        trial.length += (body.position - trial.position).length() * trial.has_begun
        trial.has_begun, trial.status = True, perform(work, row, trial.stunt, trial.progress)
    if (body.position - trial.last_move).length() > _STALLED or trial.stunt.lift:
        trial.last_move, trial.stalled = body.position, 0.0
    trial.position, trial.stalled = body.position, trial.stalled + work.seconds
    place = to_local(trials.survey.plan, body.position)
    trial.box = merged(trial.box, Box(place, place))
    is_late = not trial.has_begun and work.tick * work.seconds > _SETTLING
    stunt = trial.stunt
    lowest = min(stunt.aim.dot(body.up), stunt.start.dot(body.up)) - body.height
    is_below = stunt.has_aim and not stunt.lift and body.position.dot(body.up) < lowest
    strayed = (body.position - stunt.start).across(body.up).length()
    has_slipped = not trial.has_begun and strayed > 2.0 * NEAR_ENOUGH
    if (
        is_late
        or has_slipped
        or is_below
        or trial.stalled > _STALL
        or place.z < trials.survey.lowest
    ):
        trial.status = FAILED
    first = (row - 1) // TRIALS * TRIALS
    for sibling in range(first, first + TRIALS):
        trial.status = FAILED if trials.rows[sibling].status == FAILED else trial.status
    if trial.status != RUNNING:
        let_go(mover)
        body.alive, body.busy = False, False


@kernel
def _perturb(work: Workspace, mesh: NavMesh, trials: _Trials) -> None:
    """To the four corners of a square round the start, and moving away from it."""
    survey = trials.survey
    for row in range(len(trials.rows)):
        trial = trials.rows[row]
        heading, start = trial.stunt.heading, to_local(mesh.plan, trial.stunt.start)
        ahead, aside = 1 - 2 * (row % 2), 1 - row % TRIALS // 2 * 2
        off = heading * ahead + heading.cross(mesh.plan.z) * aside
        place = place_of(mesh, start, NEAR_ENOUGH, mesh.rise, mesh.rise)
        work.nearby.whole = False
        for share in (1.0, 0.5, 0.0):
            point = start
            if place.cell != NONE:
                wanted = start + to_local(mesh.plan, off) * (share * NEAR_ENOUGH)
                point = walk(mesh, place, wanted).point
            spot = stand(work, survey, point)
            if spot.kind != BLOCKED:
                break
        point = Vec3(point.x, point.y, spot.height)
        trial.position, trial.box = to_world(mesh.plan, point), Box(point, point)
        trial.velocity, trial.is_crouched = off.unit() * SLOW_ENOUGH, spot.kind == CROUCHING


def play(trial_world: TrialWorld, mesh: NavMesh, stunts: NDArray[np.void]) -> list[Outcome]:
    return [
        outcome
        for first in range(0, len(stunts), _BATCH)
        for outcome in _play(trial_world, mesh, stunts[first : first + _BATCH])
    ]


def _play(trial_world: TrialWorld, mesh: NavMesh, stunts: NDArray[np.void]) -> list[Outcome]:
    simulation, table = trial_world.simulation, Table(StuntTrial, TRIALS * len(stunts))
    trials, rows = _Trials.new(survey=trial_world.survey, rows=table), table.array
    roster = simulation.roster
    rows["stunt"] = np.repeat(stunts, TRIALS)
    _perturb(trial_world.probe(), mesh, trials)
    simulation.join(system := _TrialSystem(trials))
    try:
        span = commands.spawn(
            simulation, rows["position"], [trial_world.settings], rows["stunt"]["heading"]
        )
        bodies = simulation.bodies(span)
        bodies["crouch_held"] = rows["is_crouched"]
        bodies["height"][rows["is_crouched"]] = trial_world.survey.crouched_height
        tick, statuses = 0, rows["status"]
        while tick % 8 or not statuses.all():
            simulation.ticker.tick(tick := tick + 1, 1)
    finally:
        simulation.leave(system)
        roster.keep_only(np.arange(roster.count) == 0)

    rows = rows.reshape(-1, TRIALS)
    kinds, boxes = rows["progress"]["kind"], rows["box"]
    reaches = np.hstack([boxes["low"].min(1), boxes["high"].max(1)])
    columns = (
        (rows["status"] != FAILED).all(axis=1).tolist(),
        rows["position"].copy(),
        kinds[:, 0].tolist(),
        rows["progress"]["seconds"].mean(axis=1).tolist(),
        rows["length"].mean(axis=1).tolist(),
        map(np.ndarray.tobytes, reaches),
    )
    return list(map(Outcome, *columns))
