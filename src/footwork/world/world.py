"""`World`: a scene, the characters in it, and the clock."""

import functools
import importlib
import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from footwork import checks, extras, files
from footwork.errors import InputError, unknown_name
from footwork.level.builder import LevelBuilder
from footwork.level.gravity import Gravity, checked_field
from footwork.level.level import Level
from footwork.math import ZERO, Vec3, VectorLike
from footwork.math.rotations import UP_OF
from footwork.modes.mode import Mode
from footwork.modes.registry import modes_for
from footwork.modes.settings import Settings
from footwork.scene.plans import Path
from footwork.tick.profile import Profile
from footwork.world import commands, restoring, saves
from footwork.world.building import Building
from footwork.world.character import Character
from footwork.world.crowd import Crowd
from footwork.world.events import NO_EVENTS, Events
from footwork.world.members import Members
from footwork.world.queries import Queries
from footwork.world.simulation import Simulation
from footwork.world.snapshot import Snapshot

LONGEST_FRAME = 0.25
"""In s. A longer frame is a stall, which is not made up for."""

# Frames of exactly one tick must each run one, whatever the rounding of their sum.
_NEARLY_DUE = 1e-9
_USUAL_GRAVITY = 9.81


class World(Building, Queries):
    """Characters moving through a level in fixed ticks.

    `gravity` is a vector in m/s² or a gravity field, and "up" is against it; by default it is
    9.81 down the level's up axis. `threads` defaults to all cores; results do not depend on it.
    One `advance` makes up for at most `longest_frame` seconds and drops the rest; `max_catch_up`
    gives that limit in ticks instead. `modes` adds mode classes of your own, and `disabled_modes`
    names modes that are never entered.
    With `device="cuda"` the characters live and move on a GPU.
    """

    def __init__(
        self,
        level: Level,
        tick_rate: float = 60,
        gravity: VectorLike | Gravity | None = None,
        threads: int | None = None,
        *,
        longest_frame: float = LONGEST_FRAME,
        max_catch_up: int | None = None,
        modes: Iterable[type[Mode]] = (),
        disabled_modes: Iterable[str] = (),
        device: Literal["cpu", "cuda"] = "cpu",
    ) -> None:
        tick_rate = checks.number(tick_rate, "tick_rate", 1, 100_000)
        self._max_catch_up = _ticks_a_frame(tick_rate, longest_frame, max_catch_up)
        down = ZERO - UP_OF[checks.instance(level, "level", Level).up]
        simulation_class, self._crowd_class = _classes_for(device)
        self._simulation = simulation_class(
            level,
            tick_rate,
            down * _USUAL_GRAVITY if gravity is None else _checked_gravity(gravity),
            usable_cores() if threads is None else checks.count(threads, "threads", 1, 1024),
            modes_for(modes, disabled_modes),
        )
        self._simulation.ticker.link()  # A mode that does not compile is found out now.

    @property
    def level(self) -> Level:
        """The one that it was made with."""
        return self._simulation.level

    @property
    def device(self) -> str:
        """Where its ticks run: "cpu" or "cuda"."""
        return self._simulation.device

    @property
    def on_device(self) -> Any:
        """Has the level's `raycast_many`, which takes and gives arrays on the world's device."""
        return self._simulation.level_on_device

    @property
    def tick_rate(self) -> float:
        """Ticks a second."""
        return self._simulation.tick_rate

    @property
    def tick(self) -> int:
        """How many ticks have run."""
        return self._simulation.tick

    @property
    def time(self) -> float:
        """Simulated seconds."""
        return self.tick / self.tick_rate

    @property
    def modes(self) -> tuple[str, ...]:
        """The names of the modes that characters can be in."""
        return tuple(self._simulation.roster.modes)

    @property
    def characters(self) -> Crowd:
        """Everyone, in order of id. Some of the lately despawned are among them, not `alive`."""
        return self._crowd_at(slice(self._simulation.roster.count))

    def character(self, which: str | int) -> Character:
        """The first living one with this name, or the one with this id."""
        simulation, kind = self._simulation, self._crowd_class._character_class
        if not isinstance(which, str):
            return kind._with_id(
                simulation, checks.count(which, "id", 0, simulation.roster.next_id - 1)
            )
        for id in simulation.characters.ids_named(which):
            if (character := kind._with_id(simulation, id)).alive:
                return character
        labels = sorted(simulation.characters.labels.items())
        names = (label.name for id, label in labels if kind._with_id(simulation, id).alive)
        raise InputError(unknown_name("character", which, dict.fromkeys(filter(None, names))))

    def _crowd_at(self, rows: slice) -> Crowd:
        return self._crowd_class(self._simulation, Members.at(self._simulation.roster, rows))

    @property
    def buttons(self) -> tuple[str, ...]:
        """The names that `press` takes."""
        return self._simulation.buttons

    def compile(self) -> None:
        """Compile every mode now. Otherwise each stalls the first run when it is first entered."""
        self._simulation.ticker.require_idle("compile")
        self._simulation.ticker.compile_all()
        if "ball" in self.buttons:
            _ride_a_ball()

    def spawn(
        self,
        position: VectorLike,
        settings: Settings | None = None,
        *,
        facing: VectorLike | None = None,
        name: str = "",
    ) -> Character:
        """Add a character with its feet at `position`. Its first tick frees it from any overlap."""
        heading = None if facing is None else checks.vector(facing, "facing")
        checks.instance(name, "name", str)
        character = self.spawn_many(
            [checks.vector(position, "position")], settings, facing=heading
        )[0]
        if name:
            character.name = name
        return character

    def spawn_many(
        self,
        positions: ArrayLike,
        settings: Settings | Sequence[Settings] | None = None,
        *,
        facing: ArrayLike | None = None,
    ) -> Crowd:
        """Add characters at (n, 3) `positions`, with one `Settings` for all or one each."""
        places = checks.floats(positions, "positions", None, 3)
        facings = None if facing is None else checks.vectors(facing, "facing", len(places))
        given = commands.settings_for(settings, len(places))
        return self._crowd_at(commands.spawn(self._simulation, places, given, facings))

    @property
    def gravity(self) -> Vec3 | Gravity:
        """What holds outside all `gravity_fields`. Assign to change it."""
        return self._simulation.scene.gravity

    @gravity.setter
    def gravity(self, gravity: VectorLike | Gravity) -> None:
        self._set_gravity(_checked_gravity(gravity), self.gravity_fields)

    @property
    def gravity_fields(self) -> tuple[Gravity, ...]:
        """The level's, and those added since."""
        return self._simulation.scene.added_fields

    def add_gravity(self, field: Gravity) -> None:
        """Add a `PointGravity`, `CylinderGravity` or `DirectionalGravity` to `gravity_fields`."""
        self._set_gravity(self.gravity, (*self.gravity_fields, checked_field(field)))

    def remove_gravity(self, field: Gravity) -> None:
        """Take one of `gravity_fields` away."""
        fields = list(self.gravity_fields)
        if checked_field(field) not in fields:
            raise InputError(f"this world does not have the field {field!r}")
        fields.remove(field)
        self._set_gravity(self.gravity, tuple(fields))

    def _set_gravity(self, gravity: Vec3 | Gravity, fields: tuple[Gravity, ...]) -> None:
        self._simulation.check_change("change gravity")
        if (gravity, fields) != (self.gravity, self.gravity_fields):
            self._simulation.scene.gravity_varies = True
            self._simulation.scene.set_gravity(gravity, fields)
            self._simulation.note_change(None)

    def step(self) -> Events:
        """Run one tick."""
        simulation = self._simulation
        chunks = simulation.run_tick(1)
        simulation.blend = 1.0
        return Events(chunks, simulation) if chunks else NO_EVENTS

    def advance(self, seconds: float) -> Events:
        """Let a frame's time pass: run the ticks that are due, all with this frame's input."""
        simulation, chunks = self._simulation, []
        if frame := checks.number(seconds, "seconds", 0.0) * simulation.tick_rate:
            due, frame = simulation.owed + frame, simulation.idle + frame
            whole = int(due + _NEARLY_DUE)
            # A call of `min`, `max` or `range` costs a fiftieth of a lone character's frame.
            ticks = ticks_left = whole if whole < self._max_catch_up else self._max_catch_up
            pace = ticks / (frame if frame > _NEARLY_DUE else _NEARLY_DUE)
            while ticks_left:
                chunks += simulation.run_tick(ticks_left, pace)
                ticks_left -= 1
            simulation.idle = 0.0 if whole else frame
            if whole == 0:
                simulation.drop_input()
            simulation.owed = simulation.blend = due - whole if due > whole else 0.0
        return Events(chunks, simulation) if chunks else NO_EVENTS

    @contextmanager
    def profile(self) -> Iterator[Profile]:
        """Measure the ticks run inside a `with` block, stage by stage. Results do not change."""
        ticker = self._simulation.ticker
        outer, ticker.profile = ticker.profile, Profile()
        try:
            yield ticker.profile
        finally:
            ticker.profile = outer

    def snapshot(self) -> Snapshot:
        """A copy of all that can change: characters, pieces, gravity and the clock."""
        return restoring.take_snapshot(self._simulation)

    def restore(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot of this world, or of one that was set up the same way."""
        checks.instance(snapshot, "snapshot", Snapshot)
        self._simulation.check_snapshot(snapshot)
        restoring.restore(self._simulation, snapshot)

    def save(self, path: files.PathLike) -> None:
        """Write a saved game: a snapshot with the pieces that were added, but not the level."""
        saves.save(self._simulation, path)

    @classmethod
    def load(
        cls,
        path: files.PathLike,
        level: Level,
        *,
        paths: Mapping[str, Path] | None = None,
        modes: Iterable[type[Mode]] = (),
        threads: int | None = None,
        longest_frame: float = LONGEST_FRAME,
    ) -> Self:
        """The world of a saved game, in its level or in a later version of that.

        `paths` gives the functions that platforms followed, by their names. The rest are as for
        a new world.
        """
        checks.instance(level, "level", Level)
        world = cls.__new__(cls)

        def make(tick_rate: float, gravity: Any, disabled: list[str]) -> Simulation:
            options: Any = {
                "longest_frame": longest_frame,
                "modes": modes,
                "disabled_modes": disabled,
            }
            World.__init__(world, level, tick_rate, gravity, threads, **options)
            return world._simulation

        saves.load(path, level, checks.mapping(paths or {}, "paths"), make)
        return world

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_targets": None}

    def __repr__(self) -> str:
        living = np.count_nonzero(self.characters.alive)
        return f"<World with {living} characters at tick {self.tick}>"


@functools.cache
def _ride_a_ball() -> None:
    """The kernels of rigid bodies, and their engine, are loaded only by using them."""
    world = World(LevelBuilder().box((-9, -1, -9), (9, 0, 9)).build(), threads=1)
    world.spawn(ZERO).press("ball")
    for _ in range(3):
        world.step()


def _classes_for(device: str) -> tuple[type[Simulation], type[Crowd]]:
    if str(device).lower() not in ("cpu", "cuda"):
        raise InputError(f'device must be "cpu" or "cuda", not {device!r}')
    if device.lower() == "cpu":
        return Simulation, Crowd
    extras.require("cuda", 'device="cuda"')
    gpu = importlib.import_module("footwork.gpu.crowd")  # It builds on this package.
    return gpu.DeviceSimulation, gpu.DeviceCrowd


def _ticks_a_frame(tick_rate: float, longest_frame: float, max_catch_up: int | None) -> int:
    seconds = checks.positive(longest_frame, "longest_frame")
    if max_catch_up is None:
        return max(math.ceil(seconds * tick_rate - _NEARLY_DUE), 1)
    if seconds != LONGEST_FRAME:
        raise InputError("give longest_frame in seconds or max_catch_up in ticks, but not both")
    return checks.count(max_catch_up, "max_catch_up", 1, 1_000_000)


def _checked_gravity(gravity: VectorLike | Gravity) -> Vec3 | Gravity:
    return gravity if isinstance(gravity, Gravity) else checks.vector(gravity, "gravity")


def usable_cores() -> int:
    affinity: Any = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
