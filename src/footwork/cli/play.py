"""`footwork play`."""

import math
import re
import signal
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from footwork import checks, extras
from footwork.analysis.replay import Replay
from footwork.analysis.starting import open_way, roomy_place
from footwork.cli.options import (
    ClipScale,
    ClipUp,
    FileUp,
    Joints,
    Scale,
    check_output,
    figure_from,
    load_level,
    load_replay,
    load_settings,
    parse_point,
    warn_about,
)
from footwork.errors import InputError
from footwork.math import ZERO, Vec3
from footwork.modes.presets import PRESETS

if TYPE_CHECKING:
    from footwork.play.session import Session
    from footwork.play.window import Game


def play(
    level: Annotated[
        Path | None, typer.Argument(help="A level file; the playground if left out.")
    ] = None,
    character: Annotated[
        list[Path] | None,
        typer.Option(help="A glTF character, BVH takes or a baked file; else the mannequin."),
    ] = None,
    driver: Annotated[str | None, typer.Option(help="As for `animate`.")] = None,
    settings: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help=f"A TOML file, reloaded on save, or one of {', '.join(PRESETS)}."
        ),
    ] = None,
    at: Annotated[
        str | None, typer.Option(metavar="X,Y,Z", help="Start here (metres, Y up).")
    ] = None,
    file_up: FileUp = "y",
    scale: Scale = 1.0,
    clip_up: ClipUp = None,
    clip_scale: ClipScale = None,
    joint: Joints = None,
    record: Annotated[
        Path | None, typer.Option(help="Save the inputs here on leaving, for --replay.")
    ] = None,
    replay: Annotated[
        Path | None, typer.Option(help="Watch a recording, and take over when it ends.")
    ] = None,
    size: Annotated[str, typer.Option(metavar="WxH", help="Of the window.")] = "1280x720",
    seconds: Annotated[
        float | None, typer.Option(help="Leave after this much simulated time.")
    ] = None,
    screenshot: Annotated[
        Path | None, typer.Option(help="Save the last frame to .png or .jpg.")
    ] = None,
    verbose: Annotated[bool, typer.Option("--verbose", help="Print each change of mode.")] = False,
) -> None:
    """Play a level in a window, with keyboard, mouse or gamepad."""
    extras.require("play", "footwork play")
    check_output(record, "--record", None)
    check_output(screenshot, "--screenshot", (".png", ".jpg"))
    longest = math.inf if seconds is None else checks.positive(seconds, "--seconds")
    if not (pixels := re.fullmatch(r"([1-9]\d{1,3})[xX]([1-9]\d{1,3})", size.strip())):
        raise InputError(f"--size must be like 1280x720, not {size!r}")
    if replay:
        if character or driver or settings or at:
            raise InputError("--replay has its own --character, --driver, --settings and --at")
        plan, scenery = load_replay(replay, level, file_up, scale)
    else:
        figure = figure_from(character, driver, clip_up, clip_scale, joint)
        from footwork.analysis.repertoire import settings_for

        scenery = load_level(level, file_up, scale)
        tuning = load_settings(settings) if settings else settings_for(figure.machine())
        start = parse_point(at, "--at") if at else roomy_place(scenery, tuning) if level else ZERO
        warn_about(scenery, level, start)
        facing = open_way(scenery, start) if level else Vec3(1.0, 0.0, 0.0)
        plan = Replay(level, file_up, scale, figure, start, facing, tuning)
    if record and record.exists() and record.stat().st_size:
        try:
            Replay.load(record)
        except InputError:
            raise InputError(f"--record would write over {record}, which is no replay") from None

    from footwork.play.overlay import Overlay
    from footwork.play.session import Session
    from footwork.play.tuning import SettingsFile
    from footwork.play.window import Game, open_window

    name = plan.level.name if plan.level else "playground"
    base = open_window(f"footwork: {name}", (int(pixels[1]), int(pixels[2])))
    overlay = Overlay(base)
    overlay.notify("Getting ready. The first time, this compiles for about a minute.")
    for _ in range(2):
        base.graphicsEngine.renderFrame()
    session = Session(scenery, plan)
    session.warm_up()
    watched = SettingsFile(Path(settings)) if settings and Path(settings).is_file() else None
    game = Game(base, overlay, session, watched)
    overlay.notify("")
    try:
        _run(game, session, longest, verbose)
    finally:
        if record:
            session.recording().save(record)
            print(f"recorded {session.world.tick:,} ticks in {record}")
    if screenshot:
        game.save_picture(screenshot)


def _run(game: "Game", session: "Session", longest: float, verbose: bool) -> None:
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, lambda *_: game.end())
    game.frame(0.0)
    print("playing; Esc leaves", file=sys.stderr)
    before = time.perf_counter()
    while not game.is_over and session.world.time < longest:
        now = time.perf_counter()
        for event in game.frame(now - before):
            if verbose and event.previous_mode:
                change = f"{event.previous_mode} -> {event.mode} ({event.reason})"
                print(f"tick {event.tick}: {change}", flush=True)
        before = now
