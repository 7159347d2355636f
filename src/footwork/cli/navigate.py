"""`footwork navigate`."""

import json
import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from footwork.cli import outputs
from footwork.cli.options import (
    AsJson,
    FileUp,
    LevelFile,
    Scale,
    SettingsName,
    load_level,
    load_settings,
    parse_point,
    print_lines,
    warn_about,
    written,
)
from footwork.errors import InputError
from footwork.math import Vec3
from footwork.world.world import World

if TYPE_CHECKING:
    from footwork.navigation import Navigator

FORMAT_VERSION = 1


def navigate(
    level: LevelFile = None,
    start: Annotated[
        str | None,
        typer.Option("--from", metavar="X,Y,Z", help="Where the feet start (metres, Y up)."),
    ] = None,
    goal: Annotated[
        str | None, typer.Option("--to", metavar="X,Y,Z", help="Where they should end.")
    ] = None,
    settings: SettingsName = None,
    file_up: FileUp = "y",
    scale: Scale = 1.0,
    plot: Annotated[
        Path | None,
        typer.Option(help="Draw the ground and the path to .png, .svg or .pdf."),
        outputs.PLOT,
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find where a character can go, and a path. It exits with 1 if there is none."""
    from footwork.navigation import Navigator

    if (start is None) != (goal is None):
        raise InputError("give --from and --to together, or neither")
    ends = None
    if start is not None and goal is not None:
        ends = parse_point(start, "--from"), parse_point(goal, "--to")
    tuning, scenery = load_settings(settings or "smooth"), load_level(level, file_up, scale)
    warn_about(scenery, level, None)
    world, began = World(scenery), time.perf_counter()
    navigator = Navigator(world, tuning)
    summary: dict[str, Any] = {
        "version": FORMAT_VERSION,
        "seconds": round(time.perf_counter() - began, 2),
        "area": navigator.area,
        "links": dict(Counter(link.kind for link in navigator.links).most_common()),
    }
    summary |= _about_the_path(navigator, *ends) if ends else {}
    if plot:
        from footwork.plots.navigation import plot_navigation

        headline = summary.get("answer", f"{navigator.area:,.0f} m² of free ground").split(". ")[0]
        plot_navigation(
            scenery, navigator, ends, f"{level.name if level else 'playground'}: {headline}", plot
        )
    print(json.dumps(summary, indent=2)) if as_json else print_lines(_lines(summary, plot))
    if ends and not summary["path"]:
        raise typer.Exit(1)


def _about_the_path(navigator: "Navigator", start: Vec3, goal: Vec3) -> dict[str, Any]:
    path = navigator.path(start, goal)
    found = path and {
        "length": path.length,
        "points": path.points.tolist(),
        "links": [link._asdict() for link in path.links],
    }
    return {"answer": navigator.explain(start, goal), "path": found}


def _lines(summary: dict[str, Any], plot: Path | None) -> dict[str, object]:
    taken = summary["path"]["links"] if summary.get("path") else []
    return {
        "ground": f"{summary['area']:,.0f} m², baked in {summary['seconds']} s",
        "links": ", ".join(f"{count:,} {kind}" for kind, count in summary["links"].items()),
        "answer": summary.get("answer"),
        "by": [f"{each['kind']} from {each['start']:.1f} to {each['end']:.1f}" for each in taken],
        "wrote": written(plot),
    }
