"""Which speeds and turns a database has, and which it lacks."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from footwork.matching import Database
from footwork.matching.takes import DERIVED, FOUND_TAGS, RATE, Flags
from footwork.math.rotations import Floats
from footwork.plots.pictures import save_figure
from footwork.rig import gait
from footwork.rig.clip import Clip

BAND = 0.5
"""Of speeds, in m/s."""
ENOUGH = 5.0
"""Seconds in a band, mirror images included: about two strides each of five takes."""

_ENOUGH_TURNING = 1.0  # In s.
_TURNING = 45.0  # Degrees a second.
_MOVING, _SLOW, _STILL = 0.5, 0.3, 0.1  # In m/s.
_STEADY, _PAUSE = 2.0, 0.25  # In s. The first is about two strides.
_A_TURN = 60.0  # In degrees.


def _motion(database: Database) -> tuple[Floats, Floats, Floats, Floats]:
    """Of the takes themselves, since derived loops are no reason not to capture more."""
    frames = database.searchable(avoid=(*FOUND_TAGS, DERIVED))
    left, ahead, turn = database.root_velocities[frames].T
    return left, ahead, turn, np.hypot(left, ahead)


def survey_database(database: Database) -> dict[str, Any]:
    left, ahead, turn, speeds = _motion(database)
    edges = np.arange(0, (np.percentile(speeds, 99.5) if len(speeds) else 0) + BAND, BAND)
    is_forward = (ahead >= np.abs(left)) | (speeds < _MOVING)
    forward, turning = (
        np.histogram(speeds[rows], edges)[0] / RATE
        for rows in (is_forward, np.abs(turn) > _TURNING)
    )
    lacks = [f"going forward at {span}" for span in _spans(edges, forward < ENOUGH)]
    lacks += [f"turning at {span}" for span in _spans(edges, turning < _ENOUGH_TURNING)]
    lacks += _missing_moves(database)
    lacks += ["standing"] * bool((speeds < _STILL).sum() < RATE)
    return {
        "takes": len(database.takes),
        "frames": len(database),
        "searchable": int(database.searchable().sum()),
        "joints": len(database.skeleton),
        "features": database.features.size,
        "tags": {tag: round(frames.sum() / RATE, 1) for tag, frames in database.tags.items()},
        "bands": [
            {"from": low, "forward": round(ahead, 1), "turning": round(turns, 1)}
            for low, ahead, turns in zip(edges.tolist(), forward, turning, strict=False)
        ],
        "findings": [finding._asdict() for finding in database.findings],
        "lacks": lacks,
    }


def _missing_moves(database: Database) -> list[str]:
    """A lone side step is no strafe, and the pivot between two runs is no turn on the spot."""
    left, ahead, turn = database.root_velocities.T
    speeds = np.hypot(left, ahead) / database.skeleton._stature
    ways = {
        "going backward": -ahead > np.abs(left),
        "going steadily to the left": left > np.abs(ahead),
        "going steadily to the right": -left > np.abs(ahead),
    }
    lacks = [
        way
        for way, frames in ways.items()
        if not any(_lasts(run, take) for take, run in _runs(database, frames & (speeds > _SLOW)))
    ]
    spots = _runs(database, speeds < _SLOW)
    turns = any(_turns_from_rest(speeds[run], turn[run], take) for take, run in spots)
    return lacks + ["turning on the spot"] * (not turns)


def _turns_from_rest(speeds: Floats, turn: Floats, take: Clip) -> bool:
    is_at_rest = (speeds < _STILL) & (np.abs(turn) < _TURNING / 3)
    rests = [last for first, last in gait.spans(is_at_rest, False) if last - first > _PAUSE * RATE]
    starts = [0] if take.loop else rests
    return bool(starts and np.ptp(np.cumsum(turn[starts[0] :])) / RATE > _A_TURN)


def _runs(database: Database, frames: Flags) -> Iterator[tuple[Clip, slice]]:
    """The unbroken stretches of some frames, within each take and of what is not avoided."""
    playable = frames & (database._spans((), FOUND_TAGS)[0] >= 0)
    for take, start in zip(database.takes, database._starts.tolist(), strict=False):
        for first, last in gait.spans(playable[start : start + take.frames], False):
            yield take, slice(start + first, start + last + 1)


def _lasts(run: slice, take: Clip) -> bool:
    return bool(run.stop - run.start >= (take.frames if take.loop else _STEADY * RATE))


def _spans(edges: Floats, is_thin: Any) -> list[str]:
    ends = edges[np.flatnonzero(np.diff(is_thin, prepend=False, append=False))].reshape(-1, 2)
    return [f"{low:g} to {high:g} m/s" for low, high in ends]


def plot_coverage(database: Database, title: str, path: Path) -> None:
    from matplotlib.colors import LogNorm
    from matplotlib.figure import Figure

    (left, ahead, turn, speeds), facts = _motion(database), survey_database(database)
    figure = Figure(figsize=(15, 5.2), dpi=110, layout="constrained")
    ways, turns, bands = figure.subplots(1, 3)
    top = BAND * len(facts["bands"]) + BAND
    across, along = np.arange(-top, top + 0.01, 0.25), np.arange(0, top + 0.01, 0.25)
    style = {"weights": np.full(len(speeds), 1 / RATE), "norm": LogNorm(0.03, 30), "cmap": "YlGnBu"}
    image = ways.hist2d(-left, ahead, (across, across), **style)[3]
    turns.hist2d(-turn, speeds, (np.arange(-315, 316, 30), along), **style)
    figure.colorbar(image, ax=turns, label="seconds; white is none", format="%g")
    ways.set(title="Ways of travel", xlabel="to its right (m/s)", ylabel="forward (m/s)")
    ways.set_aspect("equal")
    turns.set(title="Turns", xlabel="to its right (degrees a second)", ylabel="speed (m/s)")

    for key, offset, color in (("forward", 0.15, "#225ea8"), ("turning", 0.35, "#7fcdbb")):
        least = ENOUGH if key == "forward" else _ENOUGH_TURNING
        bands.axvline(least, color=color, linewidth=1, linestyle="--", zorder=0)
        places, seconds = np.transpose(
            [(band["from"] + offset, band[key]) for band in facts["bands"]]
        )
        bands.bar_label(
            bands.barh(places, seconds, 0.19, color=color, label=key), padding=2, size=8
        )
    bands.set(
        title="Time at each speed; left of its line is too little",
        xlabel="seconds",
        ylabel="speed (m/s)",
        ylim=(0, top),
    )
    bands.set_xscale("symlog", linthresh=1)
    bands.xaxis.set_major_formatter("{x:g}")
    bands.margins(x=0.12)
    bands.legend(loc="upper center", ncols=3, frameon=False, fontsize=9, columnspacing=1)
    figure.suptitle(
        f"{title}: {len(speeds) / RATE:,.0f} s of takes that can be searched", parse_math=False
    )
    save_figure(figure, path)
