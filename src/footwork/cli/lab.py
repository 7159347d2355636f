"""`footwork lab`."""

import contextlib
import ipaddress
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from footwork import checks, extras
from footwork.analysis.script import load_script
from footwork.cli.options import (
    FileUp,
    Joints,
    Scale,
    load_level,
    load_settings,
    parse_joints,
    parse_point,
)
from footwork.errors import InputError
from footwork.level.survey import warnings
from footwork.math import ZERO


def lab(
    level: Annotated[
        Path | None, typer.Argument(help="A level file; the playground if left out.")
    ] = None,
    port: Annotated[int, typer.Option(help="To listen on; 0 for any that is free.")] = 8080,
    host: Annotated[
        str, typer.Option(help="The address to listen on. The default is this machine alone.")
    ] = "127.0.0.1",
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
        typer.Option(help="A BVH or glTF file, or a folder, for the Root motion tab. Repeatable."),
    ] = None,
    clip_up: Annotated[
        str | None,
        typer.Option(metavar="x|y|z", help="The axis that is up in the clips, if not inferred."),
    ] = None,
    clip_scale: Annotated[
        float | None, typer.Option(help="Metres in the clips' unit, if not inferred.")
    ] = None,
    joint: Joints = None,
) -> None:
    """Tune movement, compare root motion and look into single ticks, in a browser."""
    extras.require("lab", "the lab")
    checks.count(port, "--port", 0, 65535)
    if not clips and (joint or clip_up or clip_scale):
        raise InputError("--joint, --clip-up and --clip-scale are for clips, and none were given")
    start = parse_point(at, "--at") if at else None if level else ZERO
    options: dict[str, Any] = {
        "file_up": clip_up,
        "scale": clip_scale,
        "joints": parse_joints(joint),
    }

    with contextlib.suppress(KeyboardInterrupt):  # It is the way to stop.
        from footwork.animation import load_clips, machine_from, mannequin
        from footwork.lab.app import Lab
        from footwork.lab.scouting import scout
        from footwork.lab.server import check_address, serving, url_of
        from footwork.lab.study import Study

        address = check_address(host, port)  # Before anything slow.
        tuning, inputs = load_settings(settings), load_script(script) if script else None
        scenery = load_level(level, file_up, scale)
        for warning in warnings(scenery):
            print(f"footwork: warning: {level}: {warning}", file=sys.stderr)
        loaded = [clip for path in clips or () for clip in load_clips(path, **options).values()]
        machine = machine_from(loaded) if loaded else mannequin()
        source = Path(settings) if Path(settings).is_file() else None
        study = Study(scenery, level, tuning, source, machine, inputs)
        findings = scout(scenery, tuning, start)

        with serving(address, port) as server:
            running = Lab(server, study, findings)
            if not ipaddress.ip_address(address).is_loopback:
                risk = "anyone who can reach this machine can use the lab, and save files with it"
                print(f"footwork: warning: {risk}", file=sys.stderr)
            print(f"The lab is at {url_of(server)} (Ctrl-C stops it)", flush=True)
            running.run()
