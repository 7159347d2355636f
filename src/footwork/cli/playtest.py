"""`footwork playtest`."""

import contextlib
import json
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from footwork import checks
from footwork.cli import outputs
from footwork.cli.options import (
    AsJson,
    FileUp,
    Scale,
    load_level,
    load_settings,
    parse_point,
    print_lines,
    warn,
    warn_about,
)
from footwork.errors import InputError
from footwork.math import ZERO
from footwork.modes.presets import PRESETS

if TYPE_CHECKING:
    from footwork.playtest import Playtest, Report

_FAULTS: dict[str, Callable[["Report"], object]] = {
    "falls": lambda report: report.falls,
    "traps": lambda report: report.traps,
    "goals": lambda report: not all(goal.reached for goal in report.goals),
    "one-way": lambda report: report.one_way,
    "any": lambda report: any(_FAULTS[kind](report) for kind in _FAULTS if kind != "any"),
}
_INTERRUPTED = 130
_BETWEEN_NOTES = 10.0


def playtest(
    levels: Annotated[
        list[Path] | None, typer.Argument(help="Level files; the playground if left out.")
    ] = None,
    at: Annotated[
        list[str] | None,
        typer.Option(metavar="X,Y,Z", help="Start here (metres, Y up); once, or for each level."),
    ] = None,
    goal: Annotated[
        list[str] | None,
        typer.Option(metavar="X,Y,Z", help="A point to reach (metres, Y up); may be repeated."),
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE", help=f"A TOML file, or one of {', '.join(PRESETS)}; may be repeated."
        ),
    ] = None,
    file_up: FileUp = "y",
    scale: Scale = 1.0,
    seconds: Annotated[
        float | None, typer.Option(help="The most wall time for each playtest.")
    ] = None,
    rounds: Annotated[
        int | None, typer.Option(help="Do exactly this much work, for the same result anywhere.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Decides what the swarm tries.")] = 0,
    seeds: Annotated[int, typer.Option(help="Test with this many seeds, from --seed on.")] = 1,
    workers: Annotated[
        int | None, typer.Option(help="Local processes for many playtests; one a core.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    fail_on: Annotated[
        list[str] | None,
        typer.Option(metavar="KINDS", help=f"Exit with 1 on these: {', '.join(_FAULTS)}."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write an HTML report and replays here."),
        outputs.REPORT,
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Send a swarm through levels to find falls out of the world, traps, and goals out of reach."""
    from footwork.playtest import Playtest  # SciPy is slow to import.

    faults = [_fault(word) for text in fail_on or () for word in text.split(",")]
    checks.count(seed, "--seed", 0, 2**62)
    checks.count(seeds, "--seeds", 1, 100_000)
    checks.count(1 if rounds is None else rounds, "--rounds", 1, 10**8)
    checks.count(1 if workers is None else workers, "--workers", 1, 1024)
    checks.positive(1 if seconds is None else seconds, "--seconds", 1e6)
    if workers and scheduler:
        raise InputError("--workers is for local processes; a --scheduler has its own")
    paths: list[Path | None] = [*levels] if levels else [None]
    starts, goals = (
        [parse_point(p, name) for p in given or ()]
        for given, name in ((at, "--at"), (goal, "--goal"))
    )
    if len(starts) not in (0, 1, len(paths)):
        raise InputError(f"give --at once, or once for each level; there are {len(paths)}")
    tunings = {given: load_settings(given) for given in settings or ["smooth"]}

    tests, has_own_names = [], len({path.name for path in levels or ()}) == len(paths)
    for number, path in enumerate(paths):
        level = load_level(path, file_up, scale)
        name = "playground" if not path else path.name if has_own_names else str(path)
        warn_about(level, path, None)
        start = starts[number % len(starts)] if starts else None if path else ZERO
        common: Any = {"rounds": rounds, "seconds": seconds, "file": path, "file_up": file_up}
        for given, tuning in tunings.items():
            common |= {"scale": scale, "name": name + f" with {given}" * (len(tunings) > 1)}
            tests += [
                Playtest(level, start, goals, tuning, seed=each, **common)
                for each in range(seed, seed + seeds)
            ]

    reports = _run(tests, out, workers, scheduler)
    for report in reports.values():
        for text in report.warnings:
            warn(f"{report.name}: {text}")
    if as_json:
        print(json.dumps(_as_data(reports, len(tests), out), indent=2))
    else:
        _print(reports, out)
    if len(reports) < len(tests) or any(r.stopped_by == "interrupt" for r in reports.values()):
        raise typer.Exit(_INTERRUPTED)
    if any(fault(report) for fault in faults for report in reports.values()):
        raise typer.Exit(1)


def _fault(word: str) -> Callable[["Report"], object]:
    word = word.strip().lower()
    return _FAULTS.get(f"{word}s") or _FAULTS[checks.choice(word, "--fail-on", _FAULTS)]


def _run(
    tests: list["Playtest"], out: Path | None, workers: int | None, scheduler: str | None
) -> dict[str, "Report"]:
    """The reports in order, by their folders within `out`. Each is saved as soon as it comes."""
    from footwork.playtest import cluster

    if out:
        from footwork.playtest import saving

        saving.make_folder(out)
    folders = [
        f"{number}-{re.sub(r'[^A-Za-z0-9]+', '-', each.name)[:60].strip('-')}-seed-{each.seed}"
        for number, each in enumerate(tests, 1)
    ]
    folders, done, note = folders if len(tests) > 1 else [""], {}, _notes()

    def keep(index: int, report: "Report") -> None:
        done[index] = report
        note(f"{len(done)} of {len(tests)} done")
        if out:
            report.save(out / folders[index])

    if len(tests) == 1 and not scheduler:
        keep(0, tests[0].run(on_round=lambda count: note(f"round {count}")))
    else:
        with (
            cluster.dask_executor(scheduler) if scheduler else contextlib.nullcontext() as executor
        ):
            cluster.run_playtests(tests, executor, workers=workers, on_report=keep)
    reports = {folders[index]: done[index] for index in sorted(done)}
    if out and len(tests) > 1:
        saving.save_index(reports, len(tests), _as_data(reports, len(tests), out), out)
    return reports


def _notes() -> Callable[[str], None]:
    """Prints one of the texts that it is given every so often."""
    due = time.perf_counter() + _BETWEEN_NOTES

    def note(text: str) -> None:
        nonlocal due
        if time.perf_counter() > due:
            print(f"playtesting: {text}; Ctrl-C stops, and keeps the findings", file=sys.stderr)
            due = time.perf_counter() + _BETWEEN_NOTES

    return note


def _as_data(reports: dict[str, "Report"], asked: int, out: Path | None) -> dict[str, Any]:
    from footwork.playtest.results import FORMAT_VERSION, KINDS

    runs = [report.to_dict(has_files=bool(out)) for report in reports.values()]
    if asked == len(runs) == 1:
        return runs[0]
    for run, folder in zip(runs, reports, strict=True):
        run["folder"] = folder if out else None
    together = {
        kind: [each | {"run": index} for index, run in enumerate(runs) for each in run[kind]]
        for kind in KINDS
    }
    return {"version": FORMAT_VERSION, "runs": runs, **together}


def _print(reports: dict[str, "Report"], out: Path | None) -> None:
    from footwork.playtest import wording
    from footwork.playtest.results import NO_PROOF

    for folder, report in reports.items():
        place = report._coordinates.place
        again = f"--seed {report.seed} --rounds {report.rounds} repeats it"
        lines: dict[str, object] = {
            "tested": f"{report.name}, from {place(report.start)}",
            "positions": wording.about_positions(report),
            "search": f"{wording.STOPS[report.stopped_by]}; {again}",
            "reached": f"about {report.area:,.0f} m²",
            "found": wording.headline(report),
        }
        for each in report.findings:
            lines[each.name] = f"{place(each.position)}: {wording.about(each)}"
        for each in report.falls:
            if each.exit is not None and wording.got_out_elsewhere(each):
                lines[each.name] = f"{lines[each.name]} It got out at {place(each.exit)}."
        if out and (first := next((each for each in report._shown if each.replay), None)):
            lines["watch"] = wording.replay_command(out / folder, first)
        print_lines(lines)
        print()
    print(NO_PROOF)
    if reports:
        print(f"wrote {out / 'report.html'}" if out else "--out DIR saves maps and replays.")
