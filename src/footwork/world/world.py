"""`World`: a level, the characters in it, and the clock."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from footwork import checks
from footwork.errors import InputError
from footwork.level.level import Level
from footwork.math import Vec3, VectorLike
from footwork.modes.settings import Settings
from footwork.world.character import Character
from footwork.world.crowd import Crowd
from footwork.world.events import Events
from footwork.world.simulation import Simulation, settings_for
from footwork.world.snapshot import Snapshot

# Frames of exactly one tick must each run one, whatever the rounding of their sum.
_NEARLY_DUE = 1e-9


class World:
    """Characters moving through a level in fixed ticks.

    `gravity` is in m/s², and "up" is against it. `threads` defaults to all cores; results do
    not depend on it. One `advance` runs at most `max_catch_up` ticks and drops the rest.
    """

    def __init__(
        self,
        level: Level,
        tick_rate: float = 60,
        gravity: VectorLike = (0.0, -9.81, 0.0),
        threads: int | None = None,
        *,
        max_catch_up: int = 8,
    ) -> None:
        self._max_catch_up = checks.count(max_catch_up, "max_catch_up", 1, 1_000_000)
        self._simulation = Simulation(
            checks.instance(level, "level", Level),
            checks.number(tick_rate, "tick_rate", 1, 100_000),
            checks.vector(gravity, "gravity"),
            _usable_cores() if threads is None else checks.count(threads, "threads", 1, 1024),
        )

    @property
    def level(self) -> Level:
        return self._simulation.level

    @property
    def tick_rate(self) -> float:
        """Ticks a second."""
        return self._simulation.tick_rate

    @property
    def gravity(self) -> Vec3:
        return self._simulation.gravity

    @property
    def tick(self) -> int:
        """How many ticks have run."""
        return self._simulation.tick

    @property
    def time(self) -> float:
        """Simulated seconds."""
        return self.tick / self.tick_rate

    @property
    def characters(self) -> Crowd:
        """Every character spawned so far, despawned ones too; the row is the id."""
        return Crowd(self._simulation, slice(0, self._simulation.roster.count))

    def spawn(
        self,
        position: VectorLike,
        settings: Settings | None = None,
        *,
        facing: VectorLike | None = None,
    ) -> Character:
        """Add a character with its feet at `position`. Its first tick frees it from any overlap."""
        heading = None if facing is None else checks.vector(facing, "facing")
        return self.spawn_many([checks.vector(position, "position")], settings, facing=heading)[0]

    def spawn_many(
        self,
        positions: ArrayLike,
        settings: Settings | Sequence[Settings] | None = None,
        *,
        facing: ArrayLike | None = None,
    ) -> Crowd:
        """Add characters at (n, 3) `positions`, with one `Settings` for all or one each."""
        simulation = self._simulation
        places = checks.floats(positions, "positions", None, 3)
        heading = simulation.forward if facing is None else facing
        facings = checks.vectors(heading, "facing", len(places))
        rows = simulation.spawn(places, settings_for(settings, len(places)), facings)
        return Crowd(simulation, rows)

    def step(self) -> Events:
        """Run one tick."""
        simulation = self._simulation
        pieces = simulation.ticker.tick(simulation.tick + 1, True)
        simulation.tick += 1
        simulation.blend = 1.0
        return Events(pieces, simulation.level)

    def advance(self, seconds: float) -> Events:
        """Let a frame's time pass: run the ticks that are due, all with this frame's input."""
        simulation, pieces = self._simulation, []
        if checks.number(seconds, "seconds", 0) > 0:
            due = simulation.owed + float(seconds) * simulation.tick_rate
            whole = int(due + _NEARLY_DUE)
            for ticks_left in reversed(range(min(whole, self._max_catch_up))):
                pieces += simulation.ticker.tick(simulation.tick + 1, ticks_left == 0)
                simulation.tick += 1
            if whole == 0:
                bodies = simulation.bodies(slice(simulation.roster.count))
                bodies["stick"] = bodies["force"] = 0.0
            simulation.owed = simulation.blend = max(due - whole, 0.0)
        return Events(pieces, simulation.level)

    def snapshot(self) -> Snapshot:
        """A copy of all that can change: characters, their settings and input, and the clock."""
        simulation, roster = self._simulation, self._simulation.roster
        copy = roster.copy_of(slice(0, roster.count))
        settings, copy.bodies.array["settings_row"] = roster.settings_in_use()
        return Snapshot(
            simulation.tick,
            simulation.tick_rate,
            simulation.gravity,
            simulation.level._fingerprint,
            simulation.owed,
            simulation.blend,
            settings,
            copy.bodies.array,
            {name: table.array for name, table in copy.states.items()},
        )

    def restore(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot of this world, or of one with the same level, rate and gravity."""
        simulation, roster = self._simulation, self._simulation.roster
        self._check_fits(checks.instance(snapshot, "snapshot", Snapshot))
        roster.resize(len(snapshot._bodies))
        roster.bodies.array[: roster.count] = snapshot._bodies
        for name, states in snapshot._states.items():
            roster.states[name].array[: roster.count] = states
        roster.set_all_settings(snapshot._settings, snapshot._bodies["settings_row"])
        simulation.tick, simulation.owed = snapshot.tick, snapshot._owed
        simulation.blend = snapshot._blend

    def _check_fits(self, snapshot: Snapshot) -> None:
        if snapshot._level != self.level._fingerprint:
            raise InputError("the snapshot was taken in another level")
        for name, saved, own in (
            ("tick_rate", snapshot._tick_rate, self.tick_rate),
            ("gravity", tuple(snapshot._gravity), tuple(self.gravity)),
        ):
            if saved != own:
                raise InputError(f"the snapshot has {name} {saved}, but this world has {own}")

    def __repr__(self) -> str:
        living = np.count_nonzero(self.characters.alive)
        return f"<World with {living} characters at tick {self.tick}>"


def _usable_cores() -> int:
    affinity: Any = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
