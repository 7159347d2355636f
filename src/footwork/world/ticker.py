"""Runs a tick: its stages in order, over chunks of characters, on as many threads as pay."""

import functools
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from footwork.collision.nearby import new_nearby
from footwork.collision.tree import Tree
from footwork.jit import Table
from footwork.modes.registry import MODES, kernel_of
from footwork.movement.mover import MOST_EVENTS, EventRow, Workspace
from footwork.movement.names import key_of
from footwork.world import stages
from footwork.world.roster import Roster

_LARGEST_CHUNK = 512  # Its bodies stay in the cache from the first stage to the last.
_SMALLEST_CHUNK = 48  # Less is not worth waking a thread for.

EventRows = NDArray[np.void]


class Ticker:
    def __init__(self, tree: Tree, roster: Roster, seconds: float, threads: int) -> None:
        self._tree, self._roster, self._seconds, self._threads = tree, roster, seconds, threads
        self._pool: ThreadPoolExecutor | None = None
        self._linked = -1
        self.workspaces: list[Workspace] = []

    def tick(self, number: int, ends_frame: bool) -> list[EventRows]:
        """Run one tick. Returns its events in pieces, each in order for any one character."""
        chunks = _chunks(self._roster.count, self._threads)
        helpers = min(self._threads, len(chunks)) - 1
        if self._linked != self._roster.version or len(self.workspaces) <= helpers:
            self._link(helpers + 1)
        queue, events = iter(chunks), []
        if helpers <= 0:
            self._work(self.workspaces[0], queue, number, ends_frame, events)
            return events

        self._pool = self._pool or ThreadPoolExecutor(self._threads - 1, "footwork")
        jobs = [
            self._pool.submit(self._work, work, queue, number, ends_frame, events)
            for work in self.workspaces[1 : helpers + 1]
        ]
        try:
            self._work(self.workspaces[0], queue, number, ends_frame, events)
        finally:
            # A helper that never started is not waited for; after a fork, none will.
            for job in jobs:
                if not job.cancel():
                    job.result()
        return events

    def place(self, rows: slice) -> None:
        """Find the floor, and so the mode, of the rows that were just put somewhere."""
        if self._linked != self._roster.version:
            self._link(1)
        work = self.workspaces[0]
        work.start, work.stop = rows.start, rows.stop
        stages.place(work)

    def _work(
        self,
        work: Workspace,
        chunks: Iterator[tuple[int, int]],
        number: int,
        ends_frame: bool,
        events: list[EventRows],
    ) -> None:
        work.tick, work.ends_frame = number, ends_frame
        for work.start, work.stop in chunks:
            mode = stages.begin_tick(work)
            while mode:
                run, settings, states = self._modes[mode]
                mode = run(work, settings, states)
            if count := stages.end_tick(work):
                events.append(work.events.array[:count].copy())

    def _link(self, threads: int) -> None:
        """Point enough workspaces at the roster's present tables."""
        roster = self._roster
        while len(self.workspaces) < max(threads, 1):
            self.workspaces.append(
                Workspace.new(seconds=self._seconds, nearby=new_nearby(self._tree))
            )
        for work in self.workspaces:
            work.bodies, work.settings = roster.bodies, roster.shared_settings
            work.events = Table(EventRow, MOST_EVENTS * min(len(roster.bodies), _LARGEST_CHUNK))
        self._modes = {
            key_of(name): (kernel_of(mode), roster.mode_settings[name], roster.states[name])
            for name, mode in MODES.items()
        }
        self._linked = roster.version


@functools.lru_cache(maxsize=16)
def _chunks(count: int, threads: int) -> tuple[tuple[int, int], ...]:
    """Ranges of rows. With threads they shrink toward the end, so that all finish together."""
    chunks, start = [], 0
    while start < count:
        left = count - start
        size = left if threads == 1 else max(left // (threads + 1), _SMALLEST_CHUNK)
        size = min(left if left - size < _SMALLEST_CHUNK // 2 else size, _LARGEST_CHUNK)
        chunks.append((start, start + size))
        start += size
    return tuple(chunks)
