"""Runs a tick: its stages in order, over chunks of characters, on as many threads as pay."""

import functools

from footwork.collision.nearby import new_nearby
from footwork.collision.tree import Tree
from footwork.jit import Table
from footwork.modes.registry import MODES, kernel_of
from footwork.movement.mover import MOST_EVENTS, EventRow, Workspace
from footwork.movement.names import key_of
from footwork.world import stages
from footwork.world.helpers import Team
from footwork.world.roster import Roster

_LARGEST_CHUNK = 768  # Its bodies stay in the cache from the first stage to the last.
_SMALLEST_SHARE = 48  # Less is not worth waking a thread for.


class Ticker:
    def __init__(self, tree: Tree, roster: Roster, seconds: float, threads: int) -> None:
        self._tree, self._roster, self._seconds, self._threads = tree, roster, seconds, threads
        self._team, self._linked = Team(1), -1
        self.workspaces: list[Workspace] = []

    def tick(self, number: int, ends_frame: bool) -> list[bytes]:
        """Run one tick. Returns its events' rows in pieces, each in order for any one character."""
        count, events = self._roster.count, list[bytes]()
        threads = max(min(self._threads, count // _SMALLEST_SHARE), 1)
        if self._linked != self._roster.version or len(self.workspaces) < threads:
            self._link(threads)
        if threads == 1:
            self._work(number, ends_frame, events, 0, 0, count)
        else:
            self._team = self._team if self._team.size == threads else Team(threads)
            self._team.run(functools.partial(self._work, number, ends_frame, events), count)
        return events

    def place(self, rows: slice) -> None:
        """Find the floor, and so the mode, of the rows that were just put somewhere."""
        if self._linked != self._roster.version:
            self._link(1)
        work = self.workspaces[0]
        work.start, work.stop = rows.start, rows.stop
        stages.place(work)

    def _work(
        self, number: int, ends_frame: bool, events: list[bytes], member: int, start: int, stop: int
    ) -> None:
        work = self.workspaces[member]
        work.tick, work.ends_frame = number, ends_frame
        for first in range(start, stop, _LARGEST_CHUNK):
            work.start, work.stop = first, min(first + _LARGEST_CHUNK, stop)
            mode = stages.begin_tick(work)
            while mode:
                run, settings, states = self._modes[mode]
                mode = run(work, settings, states)
            if count := stages.end_tick(work):
                events.append(work.events.bytes_of(count))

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
