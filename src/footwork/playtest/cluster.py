"""Runs many playtests on an executor, and runs again those that a lost worker took with it."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from contextlib import contextmanager
from typing import Any

from footwork import checks, extras
from footwork.errors import FootworkError, InputError
from footwork.playtest.interrupts import stop_requests
from footwork.playtest.job import Playtest
from footwork.playtest.processes import Processes, processes_for
from footwork.playtest.report import Report
from footwork.world.world import usable_cores

_MOST_LOSSES = 3  # In a row, with nothing finished between them.
_PATIENCE = 20.0  # Seconds for a scheduler to answer.


def run_playtests(
    playtests: Iterable[Playtest],
    executor: futures.Executor | None = None,
    *,
    workers: int | None = None,
    on_report: Callable[[int, Report], object] | None = None,
) -> list[Report]:
    """Their reports, in order. Without an `executor`, they run in `workers` new processes.

    If a worker dies and breaks the executor, the rest run in new processes here. `on_report` gets
    each report as it comes, after its playtest's index. After Ctrl-C the list may be short: it
    has those that had finished, and those that were running in the processes started here.
    """
    left = dict(enumerate(checks.instance(each, "each playtest", Playtest) for each in playtests))
    if executor is not None:
        checks.instance(executor, "executor", futures.Executor)
    most = usable_cores() if workers is None else checks.count(workers, "workers", 1, 1024)
    reports: dict[int, Report] = {}

    def keep(index: int, report: Report) -> None:
        reports[index] = report
        del left[index]
        if on_report:
            on_report(index, report)

    for each in {(id(p.level), p.start, p.settings): p for p in left.values()}.values():
        each._landed()  # A bad start must show now, and not after hours of the others.
    with stop_requests() as stop:
        if executor is not None:
            _gather(executor, left, keep, stop)
        losses = 0
        while left and not stop.is_set():
            if losses == _MOST_LOSSES:
                raise FootworkError(
                    f"worker processes died {losses} times in a row; is memory short, or does "
                    'your script lack `if __name__ == "__main__":`?'
                )
            before = len(left)
            with processes_for(left, min(most, before)) as processes:
                _gather(processes, left, keep, stop)
            losses = losses + 1 if len(left) == before else 0
    return [reports[index] for index in sorted(reports)]


def _gather(
    workers: futures.Executor | Processes,
    left: dict[int, Playtest],
    keep: Callable[[int, Report], None],
    stop: threading.Event,
) -> None:
    """Returns early if the executor breaks."""
    running: dict[futures.Future[Any], int] = {}
    try:
        for index, each in left.items():
            if isinstance(workers, Processes):
                running[workers.submit(index)] = index
            else:
                running[workers.submit(_run_in_a_worker, each)] = index
    except futures.BrokenExecutor:
        pass
    try:
        while running:
            for future in futures.wait(running, 0.1, futures.FIRST_COMPLETED).done:
                index = running.pop(future)
                if not _was_lost(future):
                    report = future.result()
                    if (
                        report := workers.report(index)
                        if isinstance(workers, Processes)
                        else report
                    ):
                        keep(index, report)
            if stop.is_set():
                if not isinstance(workers, Processes):
                    return
                workers.stop()
    finally:
        for future in running:
            future.cancel()


def _was_lost(future: futures.Future[Any]) -> bool:
    if future.cancelled():
        return True
    # Dask runs a task again by itself, and gives up with this after it has lost a few workers.
    error = future.exception()
    return isinstance(error, futures.BrokenExecutor) or type(error).__name__ == "KilledWorker"


def _run_in_a_worker(playtest: Playtest) -> Report:
    return playtest._run(1, lambda: False)


@contextmanager
def dask_executor(scheduler: str) -> Iterator[futures.Executor]:
    extras.require("cluster", "--scheduler")
    from distributed import Client

    try:
        client = Client(scheduler, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler}: {error}") from None
    with client:
        if not client.nthreads():
            logging.getLogger("footwork").warning("footwork: waiting for %s's workers", scheduler)
        yield client.get_executor(pure=False)
