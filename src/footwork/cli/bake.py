"""`footwork bake`."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from footwork.cli import outputs
from footwork.cli.options import (
    AsJson,
    ClipScale,
    ClipUp,
    Hide,
    Joints,
    Only,
    Onto,
    OntoJoints,
    figure_from,
    parse_pairs,
    print_lines,
    warn,
    written,
)
from footwork.errors import InputError, unknown_name

_MOST_GAITS = 6  # An artist's file with more clips holds other things too.


def bake(
    clips: Annotated[
        list[Path], typer.Argument(help="BVH, glTF or FBX files, or folders of them.")
    ],
    out: Annotated[
        Path, typer.Option(help="The database to write, as .npz."), outputs.DATABASE
    ] = Path("database.npz"),
    only: Only = None,
    mirror: Annotated[bool, typer.Option(help="Add each take's mirror image.")] = True,
    fill: Annotated[bool, typer.Option(help="Derive loops for the speeds that it lacks.")] = True,
    tag: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=PATTERN",
            help="Tag the clips named so, as back=*Back*, or seconds of them, as jump=Run@1.5-3.",
        ),
    ] = None,
    weight: Annotated[
        list[str] | None,
        typer.Option(metavar="GROUP=W", help="Of path, facing, positions, velocities or hips."),
    ] = None,
    times: Annotated[
        str | None, typer.Option(metavar="S,S,...", help="How far ahead the path is compared.")
    ] = None,
    match_joint: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A joint to compare, in place of the ankles and head."),
    ] = None,
    clip_up: ClipUp = None,
    clip_scale: ClipScale = None,
    joint: Joints = None,
    onto: Onto = None,
    onto_joint: OntoJoints = None,
    hide: Hide = None,
    plot: Annotated[
        Path | None,
        typer.Option(help="Draw its speeds and turns to .png, .svg or .pdf."),
        outputs.PLOT,
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Bake clips into a database for motion matching, and say what is left out or lacking."""
    from footwork.matching import Database, Features
    from footwork.matching.features import GROUPS
    from footwork.matching.takes import chosen_by
    from footwork.plots.coverage import plot_coverage, survey_database

    options: dict[str, Any] = {"joints": match_joint or ()}
    for group, text in parse_pairs(weight, "--weight", "like path=4"):
        if group not in GROUPS:
            raise InputError(unknown_name("group of features", group, GROUPS))
        options[group] = _number(text, "--weight")
    if times:
        options["times"] = [_number(text, "--times") for text in times.split(",")]
    features, tags = Features(**options), dict[str, Any]()
    for name, pattern in parse_pairs(tag, "--tag", "like back=*Back*"):
        tags.setdefault(name, []).append(_with_its_times(pattern))

    figure = figure_from(clips, None, clip_up, clip_scale, joint, onto, onto_joint, hide)
    given = figure.repertoire.clips
    if not given:
        raise InputError("bake takes clips, not baked files or a model alone")
    if not only and (count := sum(clip.origin == "authored" for clip in given)) > _MOST_GAITS:
        warn(f"any of these {count} clips may be played to walk or stand; choose with --only")
    database = Database.bake(
        chosen_by(only, given),
        features,
        onto=figure.repertoire.onto,
        mirror=mirror,
        fill=fill,
        tags=tags,
    )
    database.save(out)
    if plot:
        plot_coverage(database, out.name, plot)
    facts = survey_database(database)
    print(json.dumps(facts, indent=2)) if as_json else show_database(facts, out, plot)


def show_database(facts: dict[str, Any], *files: Path | None) -> None:
    from footwork.matching.curating import Finding, account_of

    tags = (f"{tag!r} {seconds:g} s" for tag, seconds in facts["tags"].items() if seconds)
    print_lines(
        {
            "frames": "{frames:,} in {takes} takes, of which {searchable:,} are searched".format(
                **facts
            ),
            "size": "{joints} joints and {features} features".format(**facts),
            "tags": ", ".join(tags),
            **account_of(Finding(**each) for each in facts["findings"]),
            "lacks": "; ".join(facts["lacks"]),
            "wrote": written(*files),
        }
    )


def _with_its_times(text: str) -> str | tuple[str, float, float]:
    """Mixamo's clips have an @ in their names, so only one before a number begins the times."""
    timed = re.fullmatch(r"(.*)@([-.\d][^@]*)", text)
    if not timed:
        return text
    start, dash, end = timed[2].partition("-")
    if not (start and dash and end):
        raise InputError(f"--tag needs its seconds as in jump=Run@1.5-3, not {text!r}")
    return timed[1], _number(start, "--tag"), _number(end, "--tag")


def _number(text: str, option: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{option} needs a number, not {text!r}") from None
