"""`footwork lab`."""

import contextlib
import ipaddress
import secrets
from pathlib import Path
from typing import Annotated

import typer

from footwork import checks, extras
from footwork.cli.options import (
    ClipScale,
    ClipUp,
    FileUp,
    Joints,
    LevelFile,
    Scale,
    figure_from,
    load_level,
    load_settings,
    parse_point,
    warn,
    warn_about,
)
from footwork.math import ZERO
from footwork.replay.script import load_script


def lab(
    level: LevelFile = None,
    port: Annotated[int, typer.Option(help="To listen on; 0 for any that is free.")] = 8080,
    host: Annotated[
        str | None,
        typer.Option(help="Listen on this address, behind a token, not for this machine alone."),
    ] = None,
    settings: Annotated[
        str, typer.Option(metavar="FILE", help="Tuning A: a TOML file, or a preset's name.")
    ] = "smooth",
    file_up: FileUp = "y",
    scale: Scale = 1.0,
    at: Annotated[
        str | None,
        typer.Option(metavar="X,Y,Z", help="Start here (metres, Y up), not where there is room."),
    ] = None,
    script: Annotated[
        Path | None, typer.Option(help="Timed inputs in TOML, for the One tick tab.")
    ] = None,
    clips: Annotated[
        list[Path] | None,
        typer.Option(help="A BVH, glTF or baked file, or a folder, for Root motion. Repeatable."),
    ] = None,
    clip_up: ClipUp = None,
    clip_scale: ClipScale = None,
    joint: Joints = None,
) -> None:
    """Tune movement, compare root motion and look into single ticks, in a browser."""
    extras.require("lab", "the lab")
    checks.count(port, "--port", 0, 65535)
    figure = figure_from(clips, None, clip_up, clip_scale, joint)
    start = parse_point(at, "--at") if at else None if level else ZERO

    with contextlib.suppress(KeyboardInterrupt):  # It is the way to stop.
        from footwork.lab.app import Lab
        from footwork.lab.server import check_address, serving, url_of
        from footwork.lab.starts import find_starts
        from footwork.lab.study import Study

        # Before anything slow.
        address = check_address("127.0.0.1" if host is None else host, port)
        token = None if host is None else secrets.token_hex(16)
        tuning, inputs = load_settings(settings), load_script(script) if script else None
        scenery = load_level(level, file_up, scale)
        warn_about(scenery, level, None)
        source = Path(settings) if Path(settings).is_file() else None
        study = Study(scenery, level, tuning, source, figure.repertoire, inputs)
        figure.machine()  # Clips that make none are refused now.
        starts = find_starts(scenery, tuning, start)

        with serving(address, port, token) as server:
            running = Lab(server, study, starts)
            if not ipaddress.ip_address(address).is_loopback:
                warn("nothing is encrypted, and whoever has the token can use the lab")
            print(f"The lab is at {url_of(server, token)} (Ctrl-C stops it)", flush=True)
            try:
                running.run()
            finally:
                for text in running.unsaved():
                    print(f"\n{text}", end="", flush=True)
