"""Paths over a plan of the level, and speed over time."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from footwork import files
from footwork.analysis.recording import Recording
from footwork.level.level import Level
from footwork.math.rotations import Floats

_GROUND = LinearSegmentedColormap.from_list("ground", ["#efece4", "#8794a3"])
_FEW = 10  # Up to this many characters each get a colour of their own.
_MOST_TRIANGLES = 300_000


def plot_run(level: Level, recording: Recording, title: str, path: Path) -> None:
    """For a level with Y up."""
    figure = Figure(figsize=(10, 11.5), dpi=130, layout="constrained")
    plan, speeds = figure.subplots(2, 1, height_ratios=(4, 1))
    plan.set_title(title, parse_math=False)
    _draw_level(plan, level, ceiling=float(recording.positions[..., 1].max()) + 3.0)
    _draw_paths(plan, recording)
    _draw_speeds(speeds, recording)
    with files.replacing(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower())


def _draw_level(axes: Any, level: Level, ceiling: float) -> None:
    """Floors shaded by height, higher over lower, and walls as lines. High roofs are left off."""
    triangles, rise = level.triangles, level._normals[:, 1]
    heights = triangles[:, :, 1].mean(axis=1)
    shown = triangles[:, :, 1].min(axis=1) <= ceiling
    shown[np.argsort(-level._areas)[_MOST_TRIANGLES:]] = False
    upward = rise if (rise > 0.2).any() else -rise
    floors = np.flatnonzero(shown & (upward > 0.2))
    floors = floors[np.argsort(heights[floors])]
    ground = PolyCollection(
        list(triangles[floors][:, :, ::2]),
        array=heights[floors],
        cmap=_GROUND,
        linewidths=0,
        antialiased=False,
        rasterized=True,
    )
    walls = list(triangles[shown & (np.abs(rise) <= 0.2)][:, :, ::2])
    outlines = PolyCollection(walls, color="#39424d", linewidths=0.5, rasterized=True)
    axes.add_collection(ground)
    axes.add_collection(outlines)
    axes.figure.colorbar(ground, ax=axes, label="floor height (m)", shrink=0.5, pad=0.02)
    axes.set(xlabel="x (m)", ylabel="z (m)", aspect="equal", adjustable="datalim")
    axes.invert_yaxis()  # Seen from above with X to the right, Z points down the page.


def _draw_paths(axes: Any, recording: Recording) -> None:
    paths = recording.positions[:, :, ::2].copy()
    paths[1:][recording.restarted[1:]] = np.nan
    count = paths.shape[1]
    weight = float(np.clip(6 / count**0.4, 0.45, 1.6))
    lines = LineCollection(
        list(paths.swapaxes(0, 1)),
        colors=_colours(count),
        linewidths=weight,
        alpha=0.3 + weight / 2.3,
    )
    axes.add_collection(lines)
    axes.scatter(*paths[0].T, s=8 * weight**2, c=_colours(count), linewidths=0, zorder=3)
    axes.autoscale_view()


def _draw_speeds(axes: Any, recording: Recording) -> None:
    speeds = np.linalg.norm(recording.velocities[:, :, ::2], axis=2)
    if speeds.shape[1] <= _FEW:
        axes.set_prop_cycle(color=_colours(speeds.shape[1]))
        axes.plot(recording.times, speeds, linewidth=1.2)
    else:
        slow, median, fast = np.percentile(speeds, (10, 50, 90), axis=1)
        axes.fill_between(recording.times, slow, fast, alpha=0.25, label="10th to 90th percentile")
        axes.plot(recording.times, median, label="median")
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False)
    axes.set(xlabel="time (s)", ylabel="horizontal speed (m/s)", ylim=(0, None))
    axes.margins(x=0)
    axes.grid(alpha=0.3)


def _colours(count: int) -> Floats:
    return np.asarray(colormaps["tab10"](np.arange(count) % _FEW))
