"""`footwork animate`."""

import json
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from footwork import checks
from footwork.cli import outputs
from footwork.cli.options import (
    AsJson,
    ClipScale,
    ClipUp,
    FileUp,
    Hide,
    Joints,
    Onto,
    OntoJoints,
    Scale,
    SettingsName,
    Start,
    figure_from,
    load_level,
    load_settings,
    parse_point,
    print_lines,
    written,
)
from footwork.errors import InputError
from footwork.math import ZERO, Vec3
from footwork.replay.script import load_script

_COLUMNS = {
    "slide": ("slide cm/m", ".2f"),
    "skating": ("skating cm/m", ".2f"),
    "planted_share": ("planted", ".0%"),
    "distance_from_flag": ("from flag m", ".3f"),
    "drift": ("drift m", ".2f"),
    "snap": ("snap m", ".2f"),
    "toe_depth": ("toe depth m", ".3f"),
    "pops": ("pops", ".2f"),
}
_DETAILS = {
    "sole_depth": ("sole depth m", ".3f"),
    "planted_height": ("planted height m", ".3f"),
    "foot_twist": ("twist deg", ".0f"),
    "knee_kinks": ("kinks/min", ".0f"),
    "hips_acceleration": ("hips m/s2", ".0f"),
    "landing_gap": ("landing gap m", ".3f"),
    "facing_error": ("facing deg", ".1f"),
    "hand_error": ("hand error m", ".3f"),
    "hand_depth": ("hand depth m", ".3f"),
    "head_depth": ("head depth m", ".3f"),
}


def animate(
    clips: Annotated[
        list[Path] | None,
        typer.Argument(
            help="BVH, glTF, FBX or baked files, or folders; the mannequin if left out."
        ),
    ] = None,
    driver: Annotated[
        str | None,
        typer.Option(
            help="in-place, rate-warped, root-motion, hinted, unextracted, matching, graph, "
            "learned, or all. By default rate-warped, or what a baked file is for."
        ),
    ] = None,
    course: Annotated[
        str | None,
        typer.Option(
            help="The ground to idle, walk, run and stop on: flat, steps or rough. "
            "Or a drill: stairs, jumps, strafes or traversal."
        ),
    ] = None,
    level: Annotated[
        Path | None, typer.Option(help="A level file, in place of that ground.")
    ] = None,
    at: Start = None,
    script: Annotated[
        Path | None, typer.Option(help="Timed inputs in TOML, in place of the course's.")
    ] = None,
    settings: SettingsName = None,
    foot_placement: Annotated[
        bool | None, typer.Option(help="On, unless --driver all shows both.")
    ] = None,
    stride_warping: Annotated[bool, typer.Option(help="For the rate-warped driver.")] = True,
    file_up: FileUp = "y",
    scale: Scale = 1.0,
    clip_up: ClipUp = None,
    clip_scale: ClipScale = None,
    joint: Joints = None,
    onto: Onto = None,
    onto_joint: OntoJoints = None,
    hide: Hide = None,
    out: Annotated[
        Path | None, typer.Option(help="Write the motion to .glb, .bvh or .npz."), outputs.MOTION
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(help="Draw it to .png, .svg or .pdf."), outputs.PLOT
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Animate a character over a course, and measure how its feet and hands meet the world."""
    from footwork.matching.repertoire import ALL_DRIVERS, driver_of
    from footwork.trials.comparing import Trial  # SciPy is slow to import.
    from footwork.trials.course import Ground
    from footwork.trials.drills import DRILLS
    from footwork.trials.figures import figures_of, own_figures
    from footwork.trials.performance import save_performance

    driver = driver and checks.choice(driver, "--driver", (*ALL_DRIVERS, "all"))
    ground = checks.choice(course or "flat", "--course", (*get_args(Ground), *DRILLS))
    if ground in DRILLS and (script or at):
        raise InputError(
            f"the course {ground!r} has its own start and inputs, so no --script or --at"
        )
    if course and level:
        raise InputError("--course and --level both give the ground; choose one")
    figure = figure_from(clips, None, clip_up, clip_scale, joint, onto, onto_joint, hide)
    if out and driver == "all":
        raise InputError("--out takes one run; choose a --driver other than all")
    inputs, tuning = script and load_script(script), load_settings(settings) if settings else None
    scenery = (
        load_level(level, file_up, scale)
        if level or (script and not course) or (file_up, scale) != ("y", 1)
        else None
    )
    start = (
        parse_point(at, "--at")
        if at
        else Vec3(*scenery.random_places(1)[0].tolist())
        if level and scenery
        else ZERO
    )
    repertoire = figure.repertoire
    drivers = (
        repertoire.compared_drivers if driver == "all" else [driver or repertoire.usual_driver]
    )
    trial = Trial(repertoire.machine(drivers[0]), ground, scenery, start, inputs or None, tuning)

    results: list[dict[str, Any]] = []
    runs = {}
    for placed in (
        [foot_placement] if foot_placement is not None else [False, True][driver != "all" :]
    ):
        for each in drivers:
            trial.machine = repertoire.machine(each)
            if not (each == "unextracted" and placed and results and foot_placement is None):
                run, figures = trial.run(each, placed, stride_warping)
                figures |= dict.fromkeys(_DETAILS) | figures_of(run)
                results.append(
                    {"driver": each, "foot_placement": placed and each != "unextracted", **figures}
                )
                title = each + ", feet placed" * results[-1]["foot_placement"]
                slide = figures["slide"]
                runs[title if slide is None else f"{title}: {slide:.2f} cm of slide a metre"] = run
    if out:
        save_performance(run, out)
    if plot:
        from footwork.plots.animation import plot_performances

        plot_performances(runs, trial.flag, plot)

    used = () if driver_of(trial.machine) else trial.machine.states[-1]._space.clips
    summary = {
        "clips": [
            {"name": c.name, "speed": round(c.speed, 3), "seconds": round(c.duration, 3)}
            for c in used
        ],
        "course": None if script else ground if level is None else str(level),
        "flag": trial.flag and round(trial.flag, 4),
        **(results[0] if len(results) == 1 else {}),
        "results": results,
        "source": own_figures(trial.source),
    }
    print(json.dumps(summary, indent=2)) if as_json else _show(summary, written(out, plot))


def _table(results: list[dict[str, Any]], columns: dict[str, tuple[str, str]]) -> list[str]:
    header = ["driver", "feet", *(label for label, _ in columns.values())]
    rows = [
        [each["driver"], "placed" if each.get("foot_placement") else "-"]
        + [
            "-" if each.get(key) is None else format(each[key], style)
            for key, (_, style) in columns.items()
        ]
        for each in results
    ]
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    return [
        "  ".join(
            cell.ljust(width) if column < 2 else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        for row in [header, *rows]
    ]


def _show(summary: dict[str, Any], files: str) -> None:
    results, flag = summary["results"], summary["flag"]
    lines = {
        "clips": ", ".join(
            f"{clip['name']!r} {clip['speed']:.2f} m/s" for clip in summary["clips"]
        ),
        "course": summary["course"]
        and summary["course"] + (f", with the flag at {flag:.2f} m" if flag else ""),
        "wrote": files,
    }
    print_lines(lines)
    print("", *_table(results, _COLUMNS), sep="\n")
    details = {k: v for k, v in _DETAILS.items() if any(each[k] is not None for each in results)}
    if details:
        source = [{"driver": "the source", **summary["source"]}] * bool(summary["source"])
        print("", *_table(results + source, details), sep="\n")
