"""A navigator's ground and links over a plan of the level, and a path through them."""

from pathlib import Path as FilePath
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from footwork.level.level import Level
from footwork.math import Vec3
from footwork.navigation import Link, Navigator, Path
from footwork.plots.pictures import save_figure
from footwork.plots.runs import draw_plan

_OUTLINE, _PATH = "#2b8a8a", "#111111"
_COLOURS = {"drop": "#e6a23c", "jump": "#d62728", "crouch": "#8c564b", "mantle": "#9467bd"}
_COLOURS |= {"ledge": "#e377c2", "ladder": "#2ca02c", "pole": "#bcbd22", "swim": "#1f77b4"}
_COLOURS |= {"lift": "#00008b"}
_OTHER = "#17becf"
_HEADROOM = 2.5  # What is further above the path is left off, in m.


def plot_navigation(
    level: Level, navigator: Navigator, ends: tuple[Vec3, Vec3] | None, title: str, file: FilePath
) -> None:
    """For a level with Y up. With `ends`, only the links of their path are drawn."""
    path, outline = ends and navigator.path(*ends), navigator.outline
    heights = [each.y for each in ends or ()] + (path.points[:, 1].tolist() if path else [])
    ceiling = max(heights, default=np.inf) + _HEADROOM
    width, _, depth = level.bounds[1] - level.bounds[0]
    tall = float(np.clip(10.5 * depth / max(width, 1e-9), 4.5, 9))
    figure = Figure(figsize=(12, tall + 1 + 2 * bool(path)), dpi=130, layout="constrained")
    plan, *side = figure.subplots(
        1 + bool(path), squeeze=False, height_ratios=(tall, 1.8)[: 1 + bool(path)]
    )[:, 0]
    plan.set_title(title, parse_math=False)
    draw_plan(plan, level, ceiling)
    lines = list(outline[outline[:, :, 1].min(axis=1) <= ceiling][:, :, ::2])
    plan.add_collection(
        LineCollection(lines, colors=_OUTLINE, linewidths=0.6, label="edge of the free ground")
    )
    if path:
        plan.plot(*path.points[:, ::2].T, color=_PATH, linewidth=1.6, label="path")
        _draw_heights(side[0], path)
    _draw_links(plan, path.links if path else () if ends else navigator.links, 4 if path else 0.9)
    for point, name, marker in zip(ends or (), ("start", "goal"), "o*", strict=False):
        style: dict[str, Any] = {"marker": marker, "edgecolors": _PATH, "zorder": 5}
        plan.scatter(point.x, point.z, s=130, c="white", label=name, **style)
    plan.autoscale_view()
    figure.legend(loc="outside lower center", ncols=7, frameon=False, fontsize=9)
    save_figure(figure, file)


def _draw_links(plan: Any, links: tuple[Link, ...], weight: float) -> None:
    """A dot is where one ends."""
    for kind in dict.fromkeys(link.kind for link in links):
        ends = np.array([(each.start[::2], each.end[::2]) for each in links if each.kind == kind])
        colour = _COLOURS.get(kind, _OTHER)
        plan.add_collection(
            LineCollection(list(ends), colors=colour, linewidths=weight, label=kind, zorder=3)
        )
        plan.scatter(*ends[:, 1].T, s=5 * weight**2, c=colour, linewidths=0, zorder=3)


def _draw_heights(axes: Any, path: Path) -> None:
    points = path.points
    gone = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(points[:, ::2], axis=0).T))])
    axes.plot(gone, points[:, 1], color=_PATH, linewidth=1.4)
    for link in path.links:
        rows = [np.square(points - end).sum(axis=1).argmin() for end in (link.start, link.end)]
        axes.plot(gone[rows], points[rows, 1], color=_COLOURS.get(link.kind, _OTHER), linewidth=4)
    low, high = points[:, 1].min(), points[:, 1].max()
    axes.set(
        xlabel="distance along the path, seen from above (m)",
        ylabel="height (m)",
        ylim=(low - 0.5, high + 0.5),
    )
    axes.grid(alpha=0.3)
