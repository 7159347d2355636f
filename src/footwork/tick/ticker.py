"""Runs ticks: links the tables for the dispatch, sets it going, and serves what it waits for."""

import contextvars
import functools
import math
import time
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from footwork.collision.nearby import Fences, new_nearby
from footwork.collision.vicinity import Vicinity
from footwork.errors import FootworkError, InputError
from footwork.jit import Table
from footwork.jit.names import key_of
from footwork.jit.primitives import unchecked
from footwork.movement.body import Body
from footwork.movement.mover import (
    MOST_EVENTS,
    EventRow,
    ModeSlot,
    Touches,
    Trace,
    Workspace,
    focus,
)
from footwork.movement.rigid_riding import RIDE
from footwork.movement.solid_grid import fill_grid, new_grid
from footwork.scene import placing
from footwork.scene.scene import Scene
from footwork.tick import pieces, stages, threads
from footwork.tick.dispatch import (
    FAILED,
    HAS_EVENTS,
    UNFINISHED,
    WAITING,
    Dispatch,
    Lane,
    Progress,
    status_of,
    take_part,
    tick_alone,
)
from footwork.tick.profile import Profile
from footwork.tick.program import Program
from footwork.tick.roster import Roster, Rows, span_of
from footwork.tick.system import System

_SMALLEST_SHARE = 32  # Fewer rows are not worth a thread.
_ROUND = 2048  # Rows for each thread between two collections of events.


class Ticker:
    def __init__(
        self, scene: Scene, roster: Roster, systems: list[System], seconds: float, thread_count: int
    ) -> None:
        self._scene, self._roster, self._systems, self._seconds = scene, roster, systems, seconds
        self._threads = 1 if numba.config.DISABLE_JIT else thread_count
        self._linked: object = None
        self._switched = -1
        self._events: list[bytes] = []
        self.traces: dict[int, Trace] = {}  # By id.
        self.touches = Table(Touches, 0)
        self.profile: Profile | None = None
        self.ride: Any = None  # What steps the rigid bodies of Python modes.
        self.is_ticking = self.is_predicting = False

    def tick(self, number: int, ticks_left: int, pace: float = 1.0) -> list[bytes]:
        """Run one tick. Returns its events' rows in chunks, in order for any one character.

        `pace` is the time of the frame's ticks over the frame's own.
        """
        self.require_idle("step the world")
        self.link()
        roll_back = self._save() if self._program.can_raise else None
        self._events, self.is_ticking, rows = [], True, self._roster.count
        try:
            if self.profile or rows > self._most_for_one_call:
                self._tick_in_phases(number, ticks_left, pace)
            else:
                self._scene.aim_platforms(number)
                if status := self._tick_alone(self._address, number, ticks_left, pace, rows):
                    self._finish_alone(status)
            return self._events
        except BaseException:
            self._fences.array["count"] = 0
            if roll_back:
                roll_back()
            raise
        finally:
            self.is_ticking = False

    def _finish_alone(self, status: int) -> None:
        self._collect_events()
        if status & FAILED:
            self._report_failure()
        if status & WAITING:
            self._run_to(self._program.step_count, restarts=False)

    def _tick_in_phases(self, number: int, ticks_left: int, pace: float) -> None:
        """Where threads share the characters, or Python has work between the phases."""
        lead = self._lead
        lead.tick, lead.ticks_left, lead.pace = number, ticks_left, pace
        if self.profile:
            self._tick_by_stages(self.profile, number)
            return
        if self._scene.has_platforms:
            self._move_platforms(number)
        self._move_rigid_bodies()
        restarts = True
        for step, action in self._barriers:
            self._run_to(step, restarts)
            action()
            restarts = False
        self._run_to(self._program.step_count, restarts)

    def put_platforms_at(self, number: int) -> None:
        """Move them as that tick would, and nothing else."""
        if self._scene.has_platforms:
            self.link()
            self._lead._write(tick=number, ticks_left=1, pace=1.0)
            self._move_platforms(number)

    def _move_platforms(self, number: int) -> None:
        self._scene.aim_platforms(number)
        pieces.move_platforms(self._lead, self._program.platforms.data, self._roster.count)

    def _move_rigid_bodies(self) -> None:
        for move in self._before_characters:
            if events := move(self._lead):
                self._events.append(events)

    def system(self, make: Callable[[Scene, Roster, float], System]) -> Any:
        """The system that this makes, which joins when it is first asked for."""
        if not (found := [system for system in self._systems if type(system) is make]):
            self._systems.append(make(self._scene, self._roster, self._seconds))
            self.relink()
        return (found or self._systems)[-1]

    def require_idle(self, action: str) -> None:
        if self.is_ticking:
            raise InputError(f"a hook cannot {action}; do it after the step")

    def place(self, rows: Rows) -> None:
        """Find the floor, and so the mode, of the rows that were just put somewhere."""
        self.link()
        span = span_of(rows)
        stages.place(self._lead, span.start, span.stop)

    def workspace_for(self, row: int) -> Workspace:
        self.link()
        focus(self._lead, row)
        return self._lead

    def compile_all(self) -> None:
        self.link()
        for index in range(len(self._program.steps)):
            self._program.compile(index)
        take_part(self._dispatch, 0, 1, 0, 0)
        fill_grid(self._grid or new_grid(1), self._roster.bodies, 0)

    def relink(self) -> None:
        self._linked = None

    def link(self) -> None:
        """Point the dispatch at the present tables, if any has been replaced."""
        roster = self._roster
        # Only systems and traces know which character a row holds.
        layout = roster.layout if self._systems or self.traces else 0
        versions = roster.version, layout, threads.generation
        if self._linked != versions:
            self._link_anew()
            self._linked, self._switched = versions, -1
        if self._switched != self._scene.version:
            self._scene.join_tracks()
            self._program.switch(self._scene.needs)
            self._switched = self._scene.version

    def _link_anew(self) -> None:
        roster, rows = self._roster, self._roster.capacity
        members = max(min(self._threads, rows // _SMALLEST_SHARE), 1)
        # A helper may still be looking at the old one's lanes, so that is left as it is.
        dispatch = Dispatch.new(
            workspaces=Table(Workspace, members),
            lanes=Table(Lane, members),
            progress=Table(Progress, rows),
        )
        self._grid = grid = new_grid(rows) if roster.has_solids else None
        self._fences = Table(Fences, rows * roster.has_solids)
        self.touches = self.touches.resized(rows)
        self._fill_workspaces(dispatch.workspaces, min(rows, _ROUND * members))
        vicinities = Table(Vicinity, rows)
        for member in range(members):
            dispatch.workspaces[member].nearby.vicinities = vicinities
        self._program = program = Program(roster, self._systems, grid, members)
        program.load_into(dispatch)
        self._barriers: list[tuple[int, Callable[[], None]]] = []
        if grid:
            self._barriers.append(
                (program.grid_step, lambda: fill_grid(grid, roster.bodies, roster.count))
            )
        for system in () if self.is_predicting else self._systems:
            self._barriers += (
                [(program.trigger_step, system.after_characters)] if system.after_characters else []
            )
        self._before_characters = [
            each.before_characters for each in self._systems if each.before_characters
        ]
        self._workspaces = [dispatch.workspaces[member] for member in range(members)]
        self._lanes = [dispatch.lanes[member] for member in range(members)]
        self._dispatch, self._lead = dispatch, self._workspaces[0]
        self._tick_alone, self._address = unchecked(tick_alone), dispatch._address
        self._most_for_one_call = _ROUND if members == 1 else 2 * _SMALLEST_SHARE - 1
        if self._barriers or self._before_characters or numba.config.DISABLE_JIT:
            self._most_for_one_call = -1

    def _fill_workspaces(self, workspaces: Table[Workspace], most_rows: int) -> None:
        roster, scene = self._roster, self._scene
        modes = Table(ModeSlot, len(roster.modes))
        for slot, (name, rules) in enumerate(roster.rules.items()):
            modes[slot].key, modes[slot].rules = key_of(name), rules
        traces = Table(Trace, roster.capacity * bool(self.traces))
        for id, trace in self.traces.items():
            if (row := roster.row_of(id)) >= 0:
                traces[row] = trace
                self.traces[id] = traces[row]
        for member in range(len(workspaces)):
            work = workspaces[member]
            work.bodies, work.settings, work.modes = roster.bodies, roster.shared_settings, modes
            work.traces, work.touches, work.seconds = traces, self.touches, self._seconds
            work.events = Table(EventRow, MOST_EVENTS * most_rows)
            work.nearby = new_nearby(scene.colliders)
            work.nearby.fences = self._fences
            work.scene, work.member = scene.tables._table, member

    def _run_to(self, step: int, restarts: bool) -> None:
        status = self._drive(step, restarts)
        while status & WAITING:
            for index in self._wanted():
                self._serve(index)
            status = self._drive(step, restarts=False)

    def _drive(self, step: int, restarts: bool) -> int:
        """Take every character up to a step, or to a call that it has to wait for."""
        dispatch, count, whole_status = self._dispatch, self._roster.count, 0
        dispatch.last_step, dispatch.restarts = step, restarts
        members = max(min(len(self._lanes), count // _SMALLEST_SHARE), 1)
        for start in range(0, count, _ROUND * members):
            for member in range(1, members):
                if not self._lanes[member].awake:
                    self._lanes[member].awake = True
                    job = functools.partial(take_part, dispatch, member, 0, 0, 0)
                    threads.submit(job, members - 1)
            status = take_part(dispatch, 0, members, start, min(start + _ROUND * members, count))
            if status == UNFINISHED:
                while dispatch.unfinished.value:
                    time.sleep(0)  # A helper has lost its core; perhaps to this thread.
                status = status_of(dispatch)
            if status & HAS_EVENTS:
                self._collect_events()
            whole_status |= status
        if whole_status & FAILED:
            self._report_failure()
        return whole_status

    def _collect_events(self) -> None:
        for work in self._workspaces:
            if count := work.event_count:
                self._events.append(work.events.bytes_of(count))
                work.event_count = 0

    def _wanted(self) -> list[int]:
        wanted = self._program.calls.array["wanted"]
        indices, wanted[:] = np.flatnonzero(wanted).tolist(), False
        return list(indices)

    def _serve(self, index: int) -> None:
        """Compile a call, or else run it here for each character that is waiting for it."""
        if self._program.compile(index):
            return
        step, work = self._program.steps[index], self._lead
        progress = self._dispatch.progress.array[: self._roster.count]
        rows = np.flatnonzero(progress["waits_for"] == index + 1)
        context = contextvars.copy_context()
        context.run(RIDE.set, self.ride)
        for row in rows.tolist():
            focus(work, row)
            context.run(step.function, work, step.data, row)
            _check_finite(work.bodies[row], step.target or step.name)
            self._collect_events()
        done = rows[progress["step"][rows] == index]
        progress["step"][done] = self._program.calls[index].next

    def _report_failure(self) -> None:
        failed = self._program.calls.array["failed"]
        step, failed[:] = self._program.steps[int(failed.argmax())], False
        raise FootworkError(
            f"the compiled code of {step.target or step.name!r} raised an exception or left a "
            "position, velocity or facing that is not finite; set `compiled = False` to see where"
        )

    def _save(self) -> Callable[[], None]:
        """Returns what undoes the tick."""
        roster, scene, rows = self._roster, self._scene, slice(self._roster.count)
        taken = roster.take(rows)
        states = scene.states.part(
            slice(len(scene.pieces) * (scene.has_platforms or bool(scene.props)))
        )
        undos = [system.undoing() for system in self._systems]

        def roll_back() -> None:
            roster.put(rows, taken)
            scene.states.raw[: len(states)] = states.raw
            placing.settle_all(scene.tables, len(states))
            for undo in undos:
                undo()

        return roll_back

    def _tick_by_stages(self, profile: Profile, number: int) -> None:
        """The same tick, with all characters taken through one step before the next."""
        program, barriers = self._program, list(self._barriers)
        timed = functools.partial(profile._stage, workspaces=self._workspaces)
        profile._count_tick(int(self._roster.bodies.array["alive"].sum()))
        if self._scene.has_platforms:
            with timed("platforms"):
                self._move_platforms(number)
        if self._before_characters:
            with timed("rigid bodies"):
                self._move_rigid_bodies()
        for step in program.running:
            if step == program.mode_step:
                self._modes_one_by_one(profile, step + 1)
                continue
            with timed(program.steps[step].name):
                while barriers and barriers[0][0] <= step:
                    barriers.pop(0)[1]()
                self._run_to(step + 1, restarts=step == 0)
        for _, action in barriers:
            action()

    def _modes_one_by_one(self, profile: Profile, last_step: int) -> None:
        program = self._program
        addresses = program.calls.array["address"][program.step_count :]
        known, addresses[:] = addresses.copy(), 0
        try:
            while self._drive(last_step, restarts=False) & WAITING:
                index = self._wanted()[0]
                is_compiled = program.compile(index)
                with profile._stage(program.steps[index].name, self._workspaces):
                    self._drive(last_step, False) if is_compiled else self._serve(index)
                addresses[:] = 0
                self._wanted()
        finally:
            addresses[:] = known


def _check_finite(body: Body, mode: str) -> None:
    if not math.isfinite(sum((*body.position, *body.velocity, *body.facing))):
        raise InputError(
            f"mode {mode!r} left character {body.id} with a position, velocity or facing that "
            "is not finite"
        )
