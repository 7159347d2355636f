"""Animated runs from the side, with their footprints and their toes' speeds."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from footwork.plots.pictures import save_figure
from footwork.rig.joints import lineage
from footwork.trials.performance import Performance

_FEET = ("#e0601c", "#1f6fb5")
_INK = "#30363d"
_SPACING = 1.15  # Between two figures, in leg lengths.
_WIDTH, _TALLEST = 15.0, 6.0  # Of the picture and of one panel, in inches.


def plot_performances(runs: dict[str, Performance], flag: float | None, path: Path) -> None:
    """By title. A lone run also gets its toes' speeds."""
    is_alone = len(runs) == 1
    figure = Figure(dpi=110, layout="constrained")
    rows = figure.subplots(3 if is_alone else len(runs), sharex=not is_alone, squeeze=False)[:, 0]
    for axes, (title, run) in zip(rows, runs.items(), strict=False):
        axes.set_title(title, loc="left", fontsize=10, parse_math=False)
        _draw_from_the_side(axes, run, flag)
        if is_alone:
            _draw_footprints(rows[1], run)
            _draw_toe_speeds(rows[2], run)
    rows[0 if is_alone else -1].set(xlabel="distance (m)")
    heights = [_height_for(axes) for axes in rows[: len(runs)]] + [1.8, 1.8] * is_alone
    rows[0].get_gridspec().set_height_ratios(heights)
    figure.set_size_inches(_WIDTH, sum(heights) + (0.75 if is_alone else 0.4) * len(rows) + 0.4)
    # Laying out widens the limits to suit trial sizes, so they are found again at the final ones.
    figure.draw_without_rendering()
    for axes in rows:
        axes.autoscale_view()
    save_figure(figure, path)


def _height_for(axes: Any) -> float:
    """In inches, so that what it shows fills its width when both axes have one scale."""
    shown = axes.dataLim
    return float(np.clip(_WIDTH * 1.05 * shown.height / max(shown.width, 1e-9), 1.1, _TALLEST))


def _draw_from_the_side(axes: Any, run: Performance, flag: float | None) -> None:
    """The path is unrolled, so that one that turns is seen from its side too."""
    skeleton, steps = run.animator.skeleton, np.diff(run.capsules[:, ::2], axis=0)
    lengths = np.linalg.norm(steps, axis=1)
    gone = np.append(0, np.cumsum(lengths))
    moving = np.flatnonzero(lengths > 1e-6)
    ways = steps[moving] / lengths[moving, None] if len(moving) else np.array([[1.0, 0.0]])
    ways = ways[np.minimum(np.searchsorted(moving, np.arange(len(gone))), len(ways) - 1)]
    along = gone[:, None] + np.vecdot(
        (run.positions - run.capsules[:, None])[..., ::2], ways[:, None]
    )
    joints = np.stack([along, run.positions[..., 1]], axis=2)

    bones = [
        (j, p)
        for j, p in enumerate(skeleton.parents)
        if p >= 0 and skeleton.hips in lineage(skeleton.parents, p)
    ]
    sides = [[leg.thigh in lineage(skeleton.parents, j) for leg in skeleton.legs] for j, _ in bones]
    colours = [_FEET[side.index(True)] if any(side) else _INK for side in sides]
    spacing = max(_SPACING * (skeleton.leg_length or 0.8), gone[-1] / 45)
    for tick in np.searchsorted(gone, np.arange(0, gone[-1] + 1e-9, spacing)):
        axes.add_collection(
            LineCollection(list(joints[tick][bones]), colors=colours, linewidths=1.3)
        )
    for foot, toe in enumerate(skeleton._toes):
        axes.plot(*joints[:, toe].T, color=_FEET[foot], linewidth=0.6, alpha=0.6)

    marks = np.linspace(0, gone[-1], 2000)
    above = np.stack([np.interp(marks, gone, axis) for axis in run.capsules.T], axis=1) + (
        0,
        0.5,
        0,
    )
    hits = run.level.raycast_many(above, (0, -1, 0))
    ground = np.where(hits.found, above[:, 1] - hits.distance, np.nan)
    axes.fill_between(marks, ground, joints[..., 1].min() - 0.25, color="#d5d2c8", linewidth=0)
    if flag is not None:
        axes.plot(
            [flag, flag], ground[-1] + np.array([0, 2]), color="#c0202a", marker=">", markevery=[1]
        )
    axes.set(aspect="equal", adjustable="datalim", ylabel="y (m)")
    axes.margins(x=0.01)


def _draw_footprints(axes: Any, run: Performance) -> None:
    axes.plot(*run.capsules[:, ::2].T, color=_INK, linewidth=0.7)
    for foot, colour in enumerate(_FEET[: run.toes.shape[1]]):
        axes.scatter(
            *run.toes[run.planted[:, foot], foot][:, ::2].T, s=9, color=colour, linewidths=0
        )
    axes.set_title(
        "planted toes from above: one that slides leaves a streak", loc="left", fontsize=10
    )
    axes.set(aspect="equal", adjustable="datalim", xlabel="x (m)", ylabel="z (m)")
    axes.margins(x=0.01)
    axes.invert_yaxis()


def _draw_toe_speeds(axes: Any, run: Performance) -> None:
    speeds = np.linalg.norm(np.diff(run.toes, axis=0), axis=2) * run.rate
    toes = list(zip(_FEET, ("left toe", "right toe"), strict=True))
    for foot, (colour, name) in enumerate(toes[: speeds.shape[1]]):
        axes.plot(run.times[1:], speeds[:, foot], color=colour, linewidth=1, label=name)
    travel = np.linalg.norm(np.diff(run.capsules[:, ::2], axis=0), axis=1) * run.rate
    axes.plot(run.times[1:], travel, color=_INK, label="capsule")
    axes.set(xlabel="time (s)", ylabel="speed (m/s)", ylim=(0, None))
    axes.margins(x=0)
    axes.grid(alpha=0.3)
    axes.legend(loc="upper right", ncols=3, frameon=False)
