"""Runs tunings side by side through a manoeuvre, and measures them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from footwork.animation import Animator
from footwork.lab.manoeuvres import MANOEUVRES, Goal, hold, walk_to
from footwork.lab.shapes import Pose
from footwork.lab.starts import Start
from footwork.level.builder import LevelBuilder
from footwork.level.level import Level
from footwork.math import Vec3
from footwork.math.rotations import Floats
from footwork.modes.settings import Settings
from footwork.movement.body import SKIN
from footwork.world.inside import bodies_of, hold_props
from footwork.world.world import World

_SETTLED = 0.02  # Of the top speed.
_FACING_IT = 5.0  # Degrees.
_GAP = 0.6  # Metres between the capsules.


class Lineup(NamedTuple):
    """Arrays have a row for each tuning."""

    heading: Vec3
    positions: Floats
    facings: Floats
    lanes: Floats
    """How far each keeps beside a goal."""


@dataclass(frozen=True)
class Race:
    """Arrays are by tick and then by tuning. Velocities are level."""

    rate: float
    start: Lineup
    cue: int
    """The last tick before the phase that is measured."""
    positions: Floats
    velocities: Floats
    vertical_speeds: Floats
    intermediate_velocities: Floats
    facings: Floats
    ups: Floats
    capsule_heights: Floats
    grounded: np.typing.NDArray[np.bool_]
    joint_positions: Floats
    joint_rotations: Floats
    platforms: list[list[Pose]]
    mishaps: dict[int, str]
    """The first thing that the level did to a tuning's curves."""
    unsettled: set[int]
    """The tunings that were still changing when a phase ended."""

    @property
    def times(self) -> Floats:
        return np.asarray(np.arange(len(self.positions)) / self.rate)

    @property
    def speeds(self) -> Floats:
        return _lengths(self.velocities)

    @property
    def heights(self) -> Floats:
        """Of the feet, above where they began."""
        return np.asarray(np.vecdot(self.positions - self.positions[0], self.ups[0]))

    @property
    def intermediate_speeds(self) -> Floats:
        return _lengths(self.intermediate_velocities)

    @property
    def accelerations(self) -> Floats:
        return _lengths(np.diff(self.velocities, axis=0, prepend=self.velocities[:1]) * self.rate)

    @property
    def facing_angles(self) -> Floats:
        """In degrees to the left of the first heading, with no jump at a half turn."""
        heading = self.start.heading
        left = np.cross((0, 1, 0), heading)
        return np.degrees(
            np.unwrap(np.arctan2(self.facings @ left, self.facings @ heading), axis=0)
        )

    def lineup_at(self, tick: int) -> Lineup:
        """Each where it last stood by then."""
        stood = (self.grounded[: tick + 1] * np.arange(tick + 1)[:, None]).max(axis=0)
        at = stood, np.arange(len(stood))
        return self.start._replace(positions=self.positions[at], facings=self.facings[at])


@cache
def open_ground() -> Level:
    return LevelBuilder().box((-250, -1, -250), (250, 0, 250), name="ground").build()


def line_up(level: Level, start: Start, tunings: Sequence[Settings]) -> Lineup:
    """Abreast, the first on the left. A lane with no floor, or walled off, becomes the middle."""
    count, radius = len(tunings), max(each.capsule.radius for each in tunings)
    across = (np.arange(count) - (count - 1) / 2) * (2 * radius + _GAP)
    lanes = np.outer(across, np.cross(start.heading, (0, 1, 0)))
    lifted, ball = np.tile(start.position + (0, _GAP, 0), (count, 1)), (radius, 2 * radius)
    floors = level.sweep_many(lifted + lanes, (0, -2 * _GAP, 0), *ball)
    is_clear = (floors.found & ~level.sweep_many(lifted, lanes, *ball).found)[:, None]
    lowered = lifted + lanes - np.outer(floors.distance - SKIN, (0, 1, 0))
    positions = np.where(is_clear, lowered, start.position)
    return Lineup(start.heading, positions, np.tile(start.heading, (count, 1)), lanes * is_clear)


def run_race(
    level: Level, start: Lineup, tunings: Sequence[Settings], plan: str | Sequence[Goal]
) -> Race:
    """`plan` is the name of a manoeuvre, or places to walk to."""
    world = hold_props(World(level, threads=1))
    ghosts = [each.replace(capsule={"solid": False}) for each in tunings]
    crowd = world.spawn_many(start.positions, ghosts, facing=start.facings)
    animator, cue, mishaps = Animator(crowd), 0, dict[int, str]()
    samples, platforms, unsettled = [], [], set[int]()

    def inputs() -> Iterator[None]:
        nonlocal cue
        if not isinstance(plan, str):
            cue = plan[-1].tick
            yield from walk_to(world, crowd, plan, start.lanes)
            return
        for phase in MANOEUVRES[plan]:
            cue = world.tick
            unsettled.update((yield from hold(world, crowd, phase, start.heading)))

    def sample() -> None:
        bodies, ups, velocities = bodies_of(crowd), crowd.ups, crowd.velocities
        rises = np.vecdot(velocities, ups)
        now = {
            "positions": crowd.positions,
            "velocities": velocities - ups * rises[:, None],
            "vertical_speeds": rises,
            "intermediate_velocities": bodies["intermediate_velocity"].copy(),
            "facings": crowd.facings,
            "ups": ups,
            "capsule_heights": bodies["height"].copy(),
            "grounded": crowd.grounded,
            "joint_positions": animator.positions,
            "joint_rotations": animator.rotations,
        }
        samples.append(now)
        platforms.append([(each.position, each.rotation) for each in movers])

    movers = world.pieces[1:]
    sample()
    for _ in inputs():
        for event in world.step():
            when = f"at {world.time:.2f} s"
            if event.kind == "hit":
                what = f"“{event.object}”" if event.object else "the level"
                mishaps.setdefault(event.character or 0, f"ran into {what} {when}")
            elif event.kind == "mode" and event.mode != "walk" and event.reason != "jumped":
                mishaps.setdefault(event.character or 0, f"changed to {event.mode} mode {when}")
        sample()
    arrays: dict[str, Any] = {key: np.array([each[key] for each in samples]) for key in samples[0]}
    arrays |= {"platforms": platforms, "mishaps": mishaps, "unsettled": unsettled}
    return Race(world.tick_rate, start, cue, **arrays)


def measure(race: Race, manoeuvre: str | None) -> dict[str, Floats]:
    """Figures by name, one for each tuning, from the cue on. `None` is a walk to a place.

    They are NaN for a tuning that did not settle, since they would measure where the run ended.
    """
    is_known = [row not in race.unsettled for row in range(len(race.start.positions))]
    return {k: np.where(is_known, row, np.nan) for k, row in _figures(race, manoeuvre).items()}


def _figures(race: Race, manoeuvre: str | None) -> dict[str, Floats]:
    positions, velocities = race.positions[race.cue :], race.velocities[race.cue :]
    speeds, angles = race.speeds[race.cue :], race.facing_angles[race.cue :]
    travelled = np.cumsum(_lengths(np.diff(positions, axis=0, prepend=positions[:1])[..., ::2]), 0)
    tunings = np.arange(speeds.shape[1])

    if manoeuvre == "jump":
        rises = race.heights[race.cue :] - race.heights[race.cue]
        landed = _after_the_last(~race.grounded[race.cue :])
        return {
            "height, m": rises.max(axis=0),
            "time in the air, s": landed / race.rate,
            "distance, m": travelled[landed, tunings],
        }
    settled = _after_the_last(_lengths(velocities - velocities[-1]) > _SETTLED * race.speeds.max(0))
    figures = {
        "settles in, s": settled / race.rate,
        "distance by then, m": travelled[settled, tunings],
        "peak acceleration, m/s²": race.accelerations[race.cue + 1 :].max(axis=0),
    }
    if manoeuvre == "turn":
        figures["lowest speed, m/s"] = speeds.min(axis=0)
    if manoeuvre == "reverse":
        figures["overrun, m"] = ((positions - positions[0]) @ race.start.heading).max(axis=0)
    if manoeuvre in ("turn", "reverse"):
        figures["faces it in, s"] = (
            _after_the_last(abs(angles - angles[-1]) > _FACING_IT) / race.rate
        )
    else:
        figures["top speed, m/s"] = speeds.max(axis=0)
    return figures


def _after_the_last(flags: np.typing.NDArray[np.bool_]) -> np.typing.NDArray[np.intp]:
    """For each column, the row after the last that is set, or else 0."""
    rows = np.arange(1, len(flags) + 1)[:, None]
    return np.asarray(np.minimum((flags * rows).max(axis=0), len(flags) - 1))


def _lengths(vectors: Floats) -> Floats:
    return np.asarray(np.linalg.norm(vectors, axis=-1))
