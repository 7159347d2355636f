"""`footwork run`."""

import contextlib
import itertools
import json
import math
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from footwork import checks
from footwork.cli import outputs
from footwork.cli.options import (
    AsJson,
    Connect,
    FileUp,
    LevelFile,
    Scale,
    SettingsName,
    load_level,
    load_replay,
    load_settings,
    parse_point,
    print_lines,
    warn_about,
    with_progress,
    written,
)
from footwork.errors import InputError
from footwork.math import Vec3
from footwork.modes.registry import missing_extra
from footwork.replay.recording import Recording
from footwork.replay.running import run_crowd
from footwork.replay.script import ScriptPlayer, load_script, seconds_of
from footwork.replay.tour import LONGEST, Tour
from footwork.replay.wander import Wander
from footwork.world.world import World

_MOST_PLOTTED_CHARACTERS = 2000
_MOST_PLOTTED_POINTS = 600_000


def run(
    level: LevelFile = None,
    characters: Annotated[int, typer.Option(help="How many.")] = 1,
    seconds: Annotated[
        float | None, typer.Option(help="Simulated time: 10, or 2 past a script's last input.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Decides the places and the wandering.")] = 0,
    settings: SettingsName = None,
    file_up: FileUp = "y",
    scale: Scale = 1.0,
    at: Annotated[
        str | None,
        typer.Option(metavar="X,Y,Z", help="Start here (metres, Y up), not at random places."),
    ] = None,
    script: Annotated[
        Path | None, typer.Option(help="Timed inputs in TOML, in place of wandering.")
    ] = None,
    replay: Annotated[
        Path | None, typer.Option(help="Repeat what `play --record` saved, in the level it names.")
    ] = None,
    tour: Annotated[
        bool,
        typer.Option("--tour", help="Take one character through every mode of the playground."),
    ] = False,
    go_to: Annotated[
        str | None,
        typer.Option(
            metavar="X,Y,Z", help="Send all there by the shortest way, until they arrive."
        ),
    ] = None,
    connect: Connect = None,
    out: Annotated[
        Path | None,
        typer.Option(help="Write every tick to .npz, .csv, or .txt for PedPy."),
        outputs.RECORDING,
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(help="Draw paths and speeds to .png, .svg or .pdf."), outputs.PLOT
    ] = None,
    profile: Annotated[
        bool, typer.Option("--profile", help="Show time and sweeps by stage.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Run characters through a level. Any that fall out of it start again."""
    checks.count(characters, "--characters", 1, 1_000_000)
    checks.count(seed, "--seed", 0, 2**63)
    if tour and (level or at or script or characters != 1):
        raise InputError("--tour takes no level, --at, --script or --characters; it has its own")
    if replay and (tour or at or script or settings or characters != 1):
        raise InputError("--replay takes no --tour, --at, --script, --settings or --characters")
    if go_to and (tour or script or replay or connect):
        raise InputError("--go-to takes no --tour, --script, --replay or --connect")
    goal = None if go_to is None else parse_point(go_to, "--go-to")
    at = "0,0,0" if tour else at
    start = None if at is None else parse_point(at, "--at")
    tuning = load_settings(settings or "smooth")
    inputs = None if script is None else load_script(script)
    checks.positive(1 if seconds is None else seconds, "--seconds", 1e6)

    if connect:
        if tour or at or replay or out or plot or profile:
            raise InputError(
                "--connect takes no --tour, --at, --replay, --out, --plot or --profile"
            )
        from footwork.cli.visiting import visit

        usual = seconds_of(inputs) if inputs else 10.0
        setup = connect, load_level(level, file_up, scale), tuning
        return visit(*setup, characters, seconds or usual, seed, inputs, as_json)
    if replay:
        played, scenery = load_replay(replay, level, file_up, scale)
        level, inputs = played.level, played.inputs
    else:
        played, scenery = None, load_level(level, file_up, scale)
        warn_about(scenery, level, start)
    world = World(scenery)
    usual = seconds_of(inputs) if inputs else LONGEST if tour else 10.0
    errand = None
    if goal is not None:
        from footwork.replay import errand as errands

        errand, usual = errands.Errand(world, tuning, goal), errands.LONGEST
    usual = played.ticks / world.tick_rate if played else min(usual, 1e6)
    ticks = max(round((seconds or usual) * world.tick_rate), 1)
    plotted = min(characters, _MOST_PLOTTED_CHARACTERS)
    every = min(math.ceil(ticks * plotted / _MOST_PLOTTED_POINTS), ticks)
    whole = Recording(ticks + 1, characters, world.modes) if out else None
    sparse = Recording(ticks // every + 1, plotted, world.modes) if plot else None

    animator = None
    if played:
        _, animator = played.spawn(world)
        crowd = world.characters
    elif errand and start is None:
        crowd = world.spawn_many(errand.starts(characters, seed), tuning)
    elif start is None:
        shape = tuning.capsule.radius, tuning.capsule.height, tuning.walk.max_slope
        crowd = world.spawn_many(scenery.random_places(characters, seed, *shape), tuning)
    else:
        crowd = world.spawn_many(np.tile(start, (characters, 1)), tuning)
    guide = Tour(world, crowd[0]) if tour else None
    if guide:
        for skipped in filter(None, [missing_extra("ball")]):
            print(f"footwork: the tour skips the half-pipe: {skipped}", file=sys.stderr)
        steps: Iterable[object] = itertools.islice(guide.ticks(), ticks)
    elif errand:
        steps = errand.ticks(crowd, ticks, stops_early=seconds is None)
    else:
        player = (
            Wander(world, crowd, seed)
            if inputs is None
            else ScriptPlayer(inputs, crowd, world.tick_rate, animator)
        )
        steps = map(player.give_input, with_progress(range(ticks), "running"))
    recordings = {each: step for each, step in ((whole, 1), (sparse, every)) if each}
    with world.profile() if profile else contextlib.nullcontext() as costs:
        summary = run_crowd(world, crowd, steps, recordings)
    if played and played.end and ticks == played.ticks:
        end = crowd[0].position
        summary["replay"] = {"exact": end == played.end, "end": end, "recorded_end": played.end}
    if errand:
        summary["statuses"] = errand.statuses(crowd)
    if costs:
        summary["profile"] = {name: vars(cost) for name, cost in costs.stages.items()}

    if out and whole:
        whole.save(out)
    if plot and sparse:
        from footwork.plots.runs import plot_run

        shown = f"{plotted:,} of " * (plotted < characters)
        title = f"{level.name if level else 'playground'}: {shown}{_headline(summary)}"
        plot_run(scenery, sparse, title, plot)
    print(json.dumps(summary, indent=2)) if as_json else print_lines(_lines(summary, out, plot))
    if costs and not as_json:
        print(f"\n{costs}")
    if played and not played.doubts(scenery) and not summary.get("replay", {}).get("exact", True):
        raise typer.Exit(1)
    if guide and guide.lost_at:
        raise InputError(f"with these settings the tour could not finish its leg {guide.lost_at!r}")


def _headline(summary: dict[str, Any]) -> str:
    count = summary["characters"]
    return f"{count:,} character{'s' * (count != 1)} for {round(summary['seconds'], 3):g} s"


def _about_the_replay(exact: bool, end: Vec3, recorded_end: Vec3) -> str:
    miss = (end - recorded_end).length()
    return f"ended {'exactly' if exact else f'{miss:.3g} m from'} where the recording did"


def _lines(summary: dict[str, Any], *files: Path | None) -> dict[str, object]:
    return {
        "ran": f"{_headline(summary)} ({summary['ticks']:,} ticks)",
        "cost": f"{summary['microseconds_a_character_step']} microseconds a character-step",
        "modes": ", ".join(summary["modes"]),
        "events": ", ".join(f"{count:,} {kind}" for kind, count in summary["events"].items()),
        "ended": ", ".join(f"{n:,} {name}" for name, n in summary.get("statuses", {}).items()),
        "fell out": summary["fell_out"] and f"{summary['fell_out']:,} times",
        "stuck": summary["stuck"],
        "replay": _about_the_replay(**summary["replay"]) if "replay" in summary else None,
        "wrote": written(*files),
    }
