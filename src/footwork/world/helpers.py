"""Threads that help with a tick. All worlds share them.

A tick may last only a millisecond, and `concurrent.futures` would spend a tenth of that on
handing it over.
"""

import os
import queue
import threading
import time
from collections.abc import Callable

_ADAPTATION = 0.2


class _Job:
    def __init__(self, work: Callable[[int, int, int], None], *arguments: int) -> None:
        self.work, self.arguments, self.finished_at = work, arguments, 0.0
        self.error: BaseException | None = None
        self.claim, self.done = threading.Lock(), threading.Lock()
        self.done.acquire()

    def run_unless_taken(self) -> None:
        if self.claim.acquire(blocking=False):
            try:
                self.work(*self.arguments)
            except BaseException as error:
                self.error = error
            self.finished_at = time.perf_counter()
            self.done.release()


_jobs: queue.SimpleQueue[_Job] = queue.SimpleQueue()
_threads: list[threading.Thread] = []


class Team:
    """Splits rows among threads, the caller's among them, so that all finish together.

    Many small pieces would do that too, but each costs turns at the GIL. So a thread gets one
    piece, sized by how early it finished the last times. No result depends on the sizes.
    """

    def __init__(self, size: int) -> None:
        self.size, self._shares = size, [1.0] * size

    def run(self, work: Callable[[int, int, int], None], rows: int) -> None:
        """Call `work(member, start, stop)` once for each member."""
        while len(_threads) < self.size - 1:
            _threads.append(threading.Thread(target=_serve, name="footwork", daemon=True))
            _threads[-1].start()
        began, total, jobs, stop = time.perf_counter(), sum(self._shares), [], rows
        for member in range(self.size - 1, -1, -1):
            start = max(stop - int(rows * self._shares[member] / total), 0) if member else 0
            jobs.append(_Job(work, member, start, stop))
            if member:
                _jobs.put(jobs[-1])
            stop = start
        jobs.reverse()

        waited = 0.0
        for job in jobs:
            job.run_unless_taken()
        for job in jobs:
            job.done.acquire()
            waited += job.finished_at - began
        for member, job in enumerate(jobs):
            if job.error:
                raise job.error
            lateness = min((job.finished_at - began) * self.size / (waited or 1.0) - 1.0, 0.5)
            self._shares[member] = min(max(self._shares[member] - _ADAPTATION * lateness, 0.4), 2)


def _serve() -> None:
    while True:
        _jobs.get().run_unless_taken()


def _forget_threads() -> None:
    """A forked process has none of them."""
    global _jobs
    _jobs = queue.SimpleQueue()
    _threads.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)
