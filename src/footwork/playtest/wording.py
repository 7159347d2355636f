"""What the page and the command line both say of a report."""

import re
import shlex
import sys
from pathlib import Path

import numpy as np

from footwork.errors import counted
from footwork.level.playground import playground
from footwork.playtest.results import Finding, Goal, Results, Shown, WarningPlace

STOPS = {
    "settled": "stopped when it found nothing new",
    "rounds": "stopped at its last round",
    "seconds": "stopped when its time ran out",
    "memory": "stopped when it had no room for more",
    "interrupt": "was interrupted",
}
_SAME_PLACE = 2.0  # Metres.


def headline(report: Results) -> str:
    parts = [counted(len(report.falls), "fall"), counted(len(report.traps), "trap")]
    if report.one_way:
        parts.append(counted(len(report.one_way), "one-way drop"))
    if report.goals:
        reached = sum(goal.reached for goal in report.goals)
        parts.append(f"{reached} of {counted(len(report.goals), 'goal')} reached")
    if report.warning_places:
        parts.append(counted(len(report.warning_places), "warning"))
    return ", ".join(parts)


def about(shown: Shown) -> str:
    """In whole sentences."""
    if isinstance(shown, WarningPlace):
        return shown.text
    if isinstance(shown, Goal):
        if shown.reached:
            return "The goal was reached."
        miss = (shown.nearest - shown.position).length()
        return f"No way to the goal was found. The nearest place to stand was {miss:.1f} m from it."
    assert isinstance(shown, Finding)
    if shown.kind == "fall":
        span = np.ptp(shown.points, axis=0).max()
        where = f"from {shown.object!r}" if shown.object else "here"
        size = f" The gap or open edge is about {span:.0f} m across." * bool(span >= 1)
        return f"A player can fall out of the world {where}.{size}"
    area = f"{shown.area:,.1f} m²" + f" of {shown.object!r}" * bool(shown.object)
    if shown.kind == "trap":
        return f"A player can get stuck on {area}. No way out was found in {shown.tries:,} tries."
    return (
        f"A player who drops onto {area} can go on, but no way back to the start was found "
        f"in {shown.tries:,} tries."
    )


def got_out_elsewhere(fall: Finding) -> bool:
    return fall.exit is not None and (fall.exit - fall.position).length() > _SAME_PLACE


def about_positions(report: Results) -> str:
    _, up, scale = coordinates = report._coordinates
    if not coordinates.are_converted:
        return f"in metres, with {up.upper()} up"
    unit = "metres" if scale == 1 else f"units of {scale:g} m"
    return f"as in the level's file: in {unit}, with {up.upper()} up"


def can_be_played(report: Results) -> bool:
    """Whether `play` can find the level of its replays."""
    level = report.level
    return level.up == "y" and (
        report._file is not None or level._fingerprint == playground()._fingerprint
    )


def replay_command(folder: Path, shown: Shown) -> str:
    """For a report that is saved in `folder`, to be typed where that path leads to it."""
    path = str(folder / shown.replay_file)
    if sys.platform != "win32":
        return f"footwork play --replay {shlex.quote(path)}"
    # Its Command Prompt knows only double quotes, which no name there can hold.
    return "footwork play --replay " + (path if re.fullmatch(r"[\w.:\\-]+", path) else f'"{path}"')
