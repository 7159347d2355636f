"""Runs ticks on a GPU: uploads what the kernels follow, launches them, and collects events."""

from typing import Any

import numpy as np

from footwork.collision.nearby import Fences
from footwork.collision.shapes import Triangle
from footwork.errors import FootworkError
from footwork.gpu import columns, rays, support
from footwork.gpu.gpu import Buffer, Gpu, compiled
from footwork.gpu.placing import NO_TELEPORT, PlaceJob, Teleport, place_rows
from footwork.gpu.roster import DeviceRoster
from footwork.gpu.tick import CALLS, Bookmark, Shift, Tally, TickJob, run_tick
from footwork.gpu.uploading import Uploads
from footwork.jit import Table
from footwork.movement.mover import MOST_EVENTS, EventRow, Workspace
from footwork.scene.scene import Scene
from footwork.tick.program import Program
from footwork.tick.roster import Rows, span_of
from footwork.tick.ticker import Ticker

_TRIANGLES = 56  # In a thread's list. More than that around a character come in batches.
_EVENTS_BEFORE_A_PAUSE = 8  # For each thread.

KERNELS: dict[Any, type] = {
    run_tick: TickJob,
    place_rows: PlaceJob,
    rays.cast_rays: rays.RayJob,
    columns.take_in_vectors: columns.IntakeJob,
    columns.make_directions: columns.DirectionJob,
    **dict.fromkeys(
        [columns.copy_flags, columns.copy_vectors, columns.add_vectors], columns.CopyJob
    ),
}


class _NumberedProgram(Program):
    def compile(self, index: int) -> bool:
        step = self.steps[index]
        if step.function not in CALLS:
            raise support.refusal(f"run the stage {step.name!r}")
        self.calls[index].address = list(CALLS).index(step.function) + 1
        return True


class _Scratch:
    """The memory that grows with the number of threads, and not with that of characters."""

    def __init__(self, gpu: Gpu, threads: int) -> None:
        self.threads, self.pause_at = threads, _EVENTS_BEFORE_A_PAUSE * threads
        self.most_events = self.pause_at + MOST_EVENTS * threads
        self.triangles = Buffer(gpu, threads * _TRIANGLES * Triangle._dtype.itemsize)
        self.own_events = Buffer(gpu, threads * MOST_EVENTS * EventRow._dtype.itemsize)
        self.events = Buffer(gpu, self.most_events * EventRow._dtype.itemsize)
        self.workspaces = Buffer(gpu, threads * Workspace._dtype.itemsize)
        self.tally = Buffer(gpu, Tally._dtype.itemsize)

    def fill(self, workspace: Any) -> None:
        """Give every thread a copy of one workspace, with lists of its own."""
        rows = np.tile(workspace.view(np.uint8), self.threads).view(Workspace._dtype)
        for links, buffer, length in (
            (rows["nearby"]["triangles"], self.triangles, _TRIANGLES),
            (rows["events"], self.own_events, MOST_EVENTS),
        ):
            links[:, 0] = buffer.address + np.arange(self.threads) * (buffer.size // self.threads)
            links[:, 1] = length
        rows["member"] = np.arange(self.threads)
        self.workspaces.write(rows)


class DeviceTicker(Ticker):
    _roster: DeviceRoster

    def __init__(
        self, scene: Scene, roster: DeviceRoster, seconds: float, gpu: Gpu, level: Uploads
    ) -> None:
        super().__init__(scene, roster, [], seconds, 1)
        self._gpu, self._level, self._scratch = gpu, level, _Scratch(gpu, 1)
        self._fences, self._last_tick = Table(Fences, 0), 0

    def __setattr__(self, name: str, value: object) -> None:
        if name == "profile" and value is not None:
            raise support.refusal("profile")
        super().__setattr__(name, value)

    def require_idle(self, action: str) -> None:
        """Whatever changes a world's make-up says so here first. No hook can be running."""
        if action not in support.ACTIONS:
            raise support.refusal(action)

    def workspace_for(self, row: int) -> Workspace:
        raise support.refusal("run a character's code on the host")

    def tick(self, number: int, ticks_left: int, pace: float = 1.0) -> list[bytes]:
        self.link()
        scratch, rows, self._last_tick = self._scratch, self._roster.count, number
        threads, pieces, has_failed = min(scratch.threads, rows), [], False
        job = TickJob(self._shift, scratch.tally.address, rows, number, ticks_left, restarts=1)
        while True:
            tally = Tally.new()
            scratch.tally.write(tally._table.array)
            self._gpu.launch(run_tick, job, threads)
            scratch.tally.read(tally._table.array)
            if count := tally.events.value:
                pieces.append(scratch.events.read(np.empty(count, EventRow._dtype)).tobytes())
            has_failed |= tally.finished.value + tally.paused.value < threads
            if tally.finished.value == threads:
                break
            job = job._replace(restarts=0)
        if has_failed:
            raise FootworkError("a mode left a position, velocity or facing that is not finite")
        return pieces

    def place(self, rows: Rows, teleport: Teleport = NO_TELEPORT) -> None:
        self.link()
        rows = span_of(rows)
        count = int(rows.stop - rows.start)
        job = PlaceJob(self._shift, int(rows.start), count, self._last_tick, teleport)
        self._gpu.launch(place_rows, job, min(self._scratch.threads, count))

    def link(self) -> None:
        """Bring the GPU up to date with whatever the host has changed."""
        versions = self._roster.version, self._scene.version
        if self._linked != versions:
            self._upload()
            self._linked = versions
        self._roster.give_back()

    def _upload(self) -> None:
        roster, shift = self._roster, Shift.new()
        threads = min(roster.capacity, self._gpu.most_threads)
        self._gpu.wait()  # A kernel may still be using what is replaced.
        if threads != self._scratch.threads:
            self._scratch = _Scratch(self._gpu, threads)
        scratch, workspace = self._scratch, Table(Workspace, 1)
        self._fill_workspaces(workspace, 0)
        workspace[0].nearby.triangles = Table(Triangle, 0)
        shift.dispatch.workspaces, shift.bookmarks = workspace, Table(Bookmark, threads)
        program = _NumberedProgram(roster, [], None, 1)
        program.load_into(shift.dispatch)
        program.switch(self._scene.needs)
        for index in [*program.running, *program.modes]:
            program.compile(index)

        roster.give_back()
        known = self._level.buffers | roster.buffers | {workspace: scratch.workspaces}
        uploads = Uploads(self._gpu, known)
        scratch.fill(uploads.relocated(workspace))
        packed = uploads.relocated(shift._table)
        packed["dispatch"]["workspaces"][:, 1], packed["pause_at"] = threads, scratch.pause_at
        packed["events"] = scratch.events.address, scratch.most_events
        buffer = uploads.buffers[shift._table] = Buffer.holding(self._gpu, packed)
        self._uploads, self._shift = uploads, buffer.address

    def compile_all(self) -> None:
        for work, job_class in KERNELS.items():
            compiled(work, job_class)
