"""The state that a world, its characters, its pieces and its systems all act on."""

import functools
import math
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from footwork import checks
from footwork.errors import InputError, unknown_name
from footwork.jit import Table
from footwork.jit.names import key_of
from footwork.level.gravity import Gravity, sample_gravity
from footwork.level.level import Level
from footwork.math import ZERO, Vec3
from footwork.math.poses import Pose
from footwork.math.rotations import UP_OF, Floats, basis, forward_for
from footwork.modes.mode import Mode, has_button
from footwork.modes.registry import require_extra
from footwork.movement.body import Body
from footwork.movement.drawing import DrawnRoot, draw_roots
from footwork.physics.system import Physics, check_props
from footwork.scene.plans import Plan
from footwork.scene.scene import Scene
from footwork.tick.program import needs_of
from footwork.tick.roster import Numbers, Roster, Rows
from footwork.tick.system import System
from footwork.tick.ticker import Ticker
from footwork.world.handles import Handles

_LONGEST_PREDICTION = 600.0
_MOST_PREDICTED_POINTS = 50_000_000
_TICKS_TO_SHRINK = 60  # A game may be about to spawn or add as many again.


class Simulation:
    device = "cpu"

    def __init__(
        self,
        level: Level,
        tick_rate: float,
        gravity: Vec3 | Gravity,
        threads: int,
        modes: dict[str, type[Mode]],
    ) -> None:
        self.level, self.tick_rate, self.threads = level, tick_rate, threads
        self.first_gravity = gravity
        self.buttons = tuple(name for name, mode in modes.items() if has_button(mode))
        self.scene = Scene(level, gravity, functools.partial(needs_of, tuple(modes.values())))
        self.systems: list[System] = []
        self.roster, self.ticker = self._new_roster_and_ticker(modes)
        self.characters, self.pieces = Handles(), weakref.WeakValueDictionary[Any, Any]()
        self.roster.row_listeners.add(self.characters)
        down = self.scene.uniform_gravity
        self.up = (checks.direction(-down, "gravity") if any(down) else UP_OF[level.up]) + (0, 0, 0)
        self.forward = forward_for(self.up)
        self.rest_axes = basis(np.array(self.forward), np.array(self.up))
        self.to_rest = Pose(ZERO, *map(Vec3._make, self.rest_axes.tolist()))
        self.tick = 0
        self.owed = 0.0  # The part of a tick that `advance` has been given and not yet run.
        self.blend = 1.0  # How far the drawn state is from the last tick's start to its end.
        self.idle = 0.0  # The part of `owed` that came in frames which ran no tick.
        self.edits = 0  # Counts what changes characters between ticks.
        self.watchers: dict[int, Any] = {}  # By id.
        self.is_in_a_tick, self._tidying_ticks = False, 0
        _allow_riding(self.ticker)
        if level._has_props:
            check_props(Plan("level", "static", level))
            _ = self.physics

    @property
    def physics(self) -> Physics:
        """It joins when it is first asked for."""
        physics: Physics = self.ticker.system(Physics)
        return physics

    def note_change(self, plan: Plan | None, is_there: bool = True) -> None:
        for system in self.systems:
            system.note_change(plan, is_there)

    def _new_roster_and_ticker(self, modes: dict[str, type[Mode]]) -> tuple[Roster, Ticker]:
        roster = Roster(modes, self.scene.layers)
        return roster, Ticker(self.scene, roster, self.systems, 1 / self.tick_rate, self.threads)

    @property
    def level_on_device(self) -> Any:
        return self.level

    def check_snapshot(self, snapshot: Any) -> None:
        """Refuse one that this device cannot run."""

    def run_tick(self, ticks_left: int, pace: float = 1.0) -> list[bytes]:
        """Returns its events' rows. `Ticker.tick` has the phases between the systems' two turns."""
        self.ticker.require_idle("step the world")
        if self.watchers:
            for trace in self.ticker.traces.values():
                trace.count = 0
        self.is_in_a_tick = True
        try:
            for system in self.systems:
                system.before_tick()
            if self.scene.merger.changes:
                self.scene.merger.before_tick(self.scene.tables, self.roster.count)
            chunks = self.ticker.tick(self.tick + 1, ticks_left, pace)
            self.tick += 1
            if chunks and self.scene.tables.has_riders:
                _ = self.physics
            if self.watchers:
                for watcher in self.watchers.values():
                    watcher._record(chunks)
            for system in self.systems:
                system.after_tick()
        finally:
            self.is_in_a_tick = False
        if self._tidying_ticks:
            self._tidying_ticks -= 1
            self._close_up()
            if not self._tidying_ticks:
                self._shrink()
        return chunks

    def _shrink(self) -> None:
        capacity = self.roster.capacity
        self.roster.shrink()
        if self.roster.capacity < capacity:
            self.characters.shrink()
            self.ticker.link()  # It still holds the old tables.
        if self.scene.shrink():
            self.pieces = self.pieces.copy()

    def join(self, system: System) -> None:
        """Call it again when the system's tables or steps have changed."""
        if self.system_named(system.name) not in (None, system):
            raise InputError(f"this world already has a {system.name}")
        self.systems += [system] * (system not in self.systems)
        self.roster.add_tables(system.tables)
        system.note_joining(self)

    def leave(self, system: System) -> None:
        self.systems[:] = [each for each in self.systems if each is not system]
        self.ticker.relink()

    def system_named(self, name: str) -> System | None:
        return next((system for system in self.systems if system.name == name), None)

    def check_change(self, action: str) -> None:
        """Before the scene is changed."""
        self.ticker.require_idle(action)
        for system in self.systems:
            system.check_change(action)

    def rows_in_use(self) -> NDArray[np.bool_]:
        """Those that are alive, have a mode's `exit` still to run, or are kept by a system."""
        bodies = self.bodies(slice(self.roster.count))
        is_used = bodies["alive"] | bodies["busy"]
        for system in self.systems:
            for rows in system.rows_to_keep(self.roster):
                is_used[rows] = True
        return np.asarray(is_used)

    def tidy(self) -> None:
        """Give up the rows of the dead if they are many, and soon their memory."""
        self._tidying_ticks = self._tidying_ticks or _TICKS_TO_SHRINK
        self._close_up()

    def _close_up(self) -> None:
        if self.roster.is_sparse and not self.is_in_a_tick:
            bodies = self.bodies(slice(self.roster.count))
            exiting = np.count_nonzero(bodies["busy"] & ~bodies["alive"])
            if not exiting:
                self.roster.keep_only(self.rows_in_use())

    def bodies(self, rows: slice) -> NDArray[np.void]:
        return self.roster.borrow(rows).array[rows]

    def gravity_and_up(self, points: Floats, old_ups: Floats) -> tuple[Floats, Floats]:
        gravities = sample_gravity(
            self.scene.tables.fields, self.scene.colliders, self.scene.uniform_gravity, points
        )
        if not self.scene.gravity_varies:
            return gravities, old_ups
        sizes = np.linalg.norm(gravities, axis=1, keepdims=True)
        return gravities, np.where(sizes > 0, 0.0 - gravities / np.maximum(sizes, 1e-300), old_ups)

    def mode_key(self, name: str) -> int:
        if not isinstance(name, str) or name not in self.roster.modes:
            require_extra(name)
            raise InputError(unknown_name("or disabled mode", name, self.roster.modes))
        return key_of(name)

    def button_key(self, name: str) -> int:
        if not isinstance(name, str) or name not in self.buttons:
            require_extra(name)
            raise InputError(unknown_name("or disabled button", name, self.buttons))
        return key_of(name)

    def drop_input(self) -> None:
        """What a frame does that runs no tick."""
        bodies = self.bodies(slice(self.roster.count))
        bodies["stick"] = bodies["force"] = 0.0

    def predict(self, rows: Rows, seconds: float, sticks: Floats | None) -> Floats:
        """Positions (rows, ticks, 3) from running the real tick on copies, with input held."""
        self.ticker.require_idle("predict")
        seconds = checks.number(seconds, "seconds", 0, _LONGEST_PREDICTION)
        ticks = math.ceil(seconds * self.tick_rate - 1e-6)
        ahead = self.roster.copy_of(rows)
        if ticks * ahead.count > _MOST_PREDICTED_POINTS:
            raise InputError(f"a prediction can hold at most {_MOST_PREDICTED_POINTS:,} points")
        bodies = ahead.bodies.array
        held = bodies["stick"].copy() if sticks is None else sticks, bodies["force"].copy()
        scene = self.scene.copy(self.system_named(Physics.name) is not None)
        systems = [system.ahead(scene, ahead) for system in self.systems]
        ticker = Ticker(scene, ahead, systems, 1 / self.tick_rate, self.threads)
        _allow_riding(ticker)
        ticker.is_predicting = True
        paths = np.empty((ahead.count, ticks, 3))
        for tick in range(ticks if ahead.count else 0):
            bodies["stick"], bodies["force"] = held
            if ticker.tick(self.tick + tick + 1, 1) and scene.tables.has_riders:
                ticker.system(Physics)
            paths[:, tick] = bodies["position"]
        return np.asarray(paths)

    def roots(
        self, bodies: Table[Body], rows: Numbers | Sequence[int], drawn: bool
    ) -> Table[DrawnRoot]:
        roots = Table(DrawnRoot, len(rows))
        roots.array["row"] = rows
        draw_roots(bodies, self.to_rest, self.blend if drawn else 1.0, roots)
        return roots


def _allow_riding(ticker: Ticker) -> None:
    owner = weakref.proxy(ticker)  # A circle would keep a world that is let go of in memory.
    ticker.ride = lambda *arguments: owner.system(Physics).ride(*arguments)
