"""The sticks for the Movement tab: set manoeuvres, and walks to places that were clicked."""

from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from footwork.math import Vec3
from footwork.math.rotations import Floats
from footwork.world.crowd import Crowd
from footwork.world.world import World

_LONGEST_PHASE = 30.0  # Seconds.
_LONGEST_WALK = 40.0
_BEAT = 0.5  # Legs last whole beats, so that the time axis stays still while a slider moves.
_ARRIVED = 0.1  # Metres.
_EASING = 2.0  # The speed asked for near a goal, in m/s for each metre left.
_FALLEN = 5.0  # Metres below the level.


class Phase(NamedTuple):
    """A stick that is held until everyone has settled."""

    ahead: float
    left: float = 0.0
    jump: bool = False


MANOEUVRES = {
    "start": (Phase(0), Phase(1)),
    "stop": (Phase(1), Phase(0)),
    "turn": (Phase(1), Phase(0, 1)),
    "reverse": (Phase(1), Phase(-1)),
    "jump": (Phase(1), Phase(1, jump=True)),
}
"""A lead-in, and the phase that is measured."""


class Goal(NamedTuple):
    tick: int
    """From which it is walked to."""
    place: Vec3


def hold(
    world: World, crowd: Crowd, phase: Phase, heading: Vec3
) -> Generator[None, None, set[int]]:
    """Gives the input for a tick, and then yields for that to be run.

    Returns the rows that had not settled by the end.
    """
    stick = heading * phase.ahead + heading.cross((0, -1, 0)) * phase.left
    if phase.jump:
        crowd.jump()
    for _ in range(round(_LONGEST_PHASE / _BEAT)):
        for _ in range(round(_BEAT * world.tick_rate)):
            before = np.hstack([crowd.velocities, crowd.facings])
            crowd.move(stick)
            yield
        changes = np.abs(np.hstack([crowd.velocities, crowd.facings]) - before).max(axis=1)
        unsettled = set(np.flatnonzero(changes * world.tick_rate >= 0.1).tolist())
        if not unsettled or has_fallen(world, crowd).any():
            break
    return unsettled


def walk_to(world: World, crowd: Crowd, goals: Sequence[Goal], lanes: Floats) -> Iterator[None]:
    """Straight for each goal in turn, until all stand at the last or can get no nearer.

    `lanes` (n, 3) keeps each walker that far beside the goals.
    """
    top_speeds = np.array([[max(each.settings.walk.max_speed, 1e-3)] for each in crowd])
    gone = np.zeros(len(crowd))  # In this beat. A turn back after overshooting is no standstill.
    last, beat = goals[-1].tick, round(_BEAT * world.tick_rate)
    for tick in range(last + round(_LONGEST_WALK * world.tick_rate)):
        place = [goal.place for goal in goals if goal.tick <= tick][-1]
        way = (lanes + place - crowd.positions) * (1, 0, 1)
        is_there = np.linalg.norm(way, axis=1, keepdims=True) < _ARRIVED
        crowd.move(np.where(is_there, 0.0, way * _EASING / top_speeds))
        before = crowd.positions
        yield
        gone += np.linalg.norm(crowd.positions - before, axis=1)
        if (tick + 1) % beat == 0:
            if tick > last + beat and ((gone < _ARRIVED / 5) | has_fallen(world, crowd)).all():
                return
            gone[:] = 0


def has_fallen(world: World, crowd: Crowd) -> np.typing.NDArray[np.bool_]:
    is_low = crowd.positions[:, 1] < world.level.bounds[0].y - _FALLEN
    return np.asarray(is_low & ~crowd.grounded)
