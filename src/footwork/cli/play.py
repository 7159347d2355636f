"""`footwork play`."""

import math
import re
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from footwork import checks, extras
from footwork.cli import outputs
from footwork.cli.options import (
    ClipScale,
    ClipUp,
    Connect,
    FileUp,
    Hide,
    Joints,
    LevelFile,
    Onto,
    OntoJoints,
    Scale,
    Start,
    figure_from,
    load_level,
    load_replay,
    load_settings,
    on_signal,
    parse_point,
    warn_about,
)
from footwork.errors import InputError
from footwork.modes.presets import PRESETS
from footwork.replay.replay import Replay
from footwork.replay.starting import start_in

if TYPE_CHECKING:
    from footwork.play.playing import Playing
    from footwork.play.window import Game


def play(
    level: LevelFile = None,
    character: Annotated[
        list[Path] | None,
        typer.Option(help="A model, clips or a baked file; else the mannequin."),
    ] = None,
    driver: Annotated[str | None, typer.Option(help="As for `animate`.")] = None,
    settings: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help=f"A TOML file, reloaded on save, or one of {', '.join(PRESETS)}."
        ),
    ] = None,
    at: Start = None,
    file_up: FileUp = "y",
    scale: Scale = 1.0,
    clip_up: ClipUp = None,
    clip_scale: ClipScale = None,
    joint: Joints = None,
    onto: Onto = None,
    onto_joint: OntoJoints = None,
    hide: Hide = None,
    record: Annotated[
        Path | None,
        typer.Option(help="Save the inputs here on leaving, for --replay."),
        outputs.REPLAY,
    ] = None,
    replay: Annotated[
        Path | None, typer.Option(help="Watch a recording, and take over when it ends.")
    ] = None,
    connect: Connect = None,
    size: Annotated[str, typer.Option(metavar="WxH", help="Of the window.")] = "1280x720",
    seconds: Annotated[
        float | None, typer.Option(help="Leave after this much simulated time.")
    ] = None,
    screenshot: Annotated[
        Path | None, typer.Option(help="Save the last frame to .png or .jpg."), outputs.SCREENSHOT
    ] = None,
    verbose: Annotated[bool, typer.Option("--verbose", help="Print each change of mode.")] = False,
) -> None:
    """Play a level in a window, with keyboard, mouse or gamepad."""
    extras.require("play", "footwork play")
    longest = math.inf if seconds is None else checks.positive(seconds, "--seconds")
    if not (pixels := re.fullmatch(r"([1-9]\d{1,3})[xX]([1-9]\d{1,3})", size.strip())):
        raise InputError(f"--size must be like 1280x720, not {size!r}")
    has_a_figure = character or driver or onto or onto_joint or hide
    if connect:
        if has_a_figure or at or record or replay or clip_up or clip_scale or joint:
            raise InputError("--connect takes no --at, --record, --replay, or character of its own")
        extras.require("net", "--connect")
        from footwork.net import Invitation

        invitation, scenery = Invitation.load(connect), load_level(level, file_up, scale)
        plan = Replay(level, file_up, scale, settings=load_settings(settings or "smooth"))
    elif replay:
        if has_a_figure or settings or at:
            raise InputError("--replay has its own --character, --driver, --settings and --at")
        plan, scenery = load_replay(replay, level, file_up, scale)
    else:
        figure = figure_from(character, driver, clip_up, clip_scale, joint, onto, onto_joint, hide)
        from footwork.matching.repertoire import fitted_to, settings_for

        props = not (level or extras.missing("physics", "props"))
        scenery = load_level(level, file_up, scale, props)
        tuning = load_settings(settings) if settings else settings_for(figure.machine())
        if not (settings and Path(settings).is_file()):
            tuning = fitted_to(tuning, figure.machine())
        start, facing = start_in(
            scenery, tuning, parse_point(at, "--at") if at else None, not level
        )
        warn_about(scenery, level, start)
        plan = Replay(level, file_up, scale, figure, start, facing, tuning, props=props)

    from footwork.integrations.panda3d.loading import read_materials
    from footwork.play.online import OnlineSession
    from footwork.play.overlay import Overlay
    from footwork.play.session import Session
    from footwork.play.tuning import SettingsFile
    from footwork.play.window import Game, open_window

    name = plan.level.name if plan.level else "playground"
    base = open_window(f"footwork: {name}", (int(pixels[1]), int(pixels[2])))
    overlay = Overlay(base)
    overlay.notify("Getting ready.")
    for _ in range(2):
        base.graphicsEngine.renderFrame()
    if plan.level:
        read_materials(scenery, plan.level, plan.file_up, plan.scale)
    session = (
        OnlineSession(scenery, plan.settings, invitation) if connect else Session(scenery, plan)
    )
    session.warm_up()
    watched = SettingsFile(Path(settings)) if settings and Path(settings).is_file() else None
    game = Game(base, overlay, session, watched)
    try:
        if isinstance(session, OnlineSession):
            session.connection.join()
            game.camera.reset()
        overlay.notify("")
        _run(game, session, session.world.time + longest, verbose)
    finally:
        if isinstance(session, OnlineSession):
            session.connection.close()
        elif record:
            session.recording().save(record)
            print(f"recorded {session.world.tick:,} ticks in {record}")
    if screenshot:
        game.save_picture(screenshot)


def _run(game: "Game", session: "Playing", longest: float, verbose: bool) -> None:
    on_signal(game.end)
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
