"""A network trial: paths, corrections and traffic."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from footwork.level.level import Level
from footwork.plots.pictures import save_figure
from footwork.plots.runs import draw_plan
from footwork.trials.netsim import NetworkTrace

_RED = "#c62828"
_SMALLEST = 1e-7  # In m. Smaller corrections are drawn as this.
_LONGEST_STRIDE = 30.0  # In m/s. Anything faster between two samples was a restart.


def plot_trial(level: Level, trace: NetworkTrace, title: str, path: Path) -> None:
    """For a level with Y up."""
    figure = Figure(figsize=(12, 10), dpi=120, layout="constrained")
    plan, sizes, traffic = figure.subplots(3, 1, height_ratios=(3, 1, 1))
    times, paths = np.array(trace.times), np.array(trace.paths)
    plan.set_title(title, parse_math=False)
    draw_plan(plan, level, ceiling=float(paths[..., 1].max()) + 3.0)
    speeds = np.linalg.norm(np.diff(paths, axis=0), axis=2) / np.diff(times)[:, None]
    paths[1:][speeds > _LONGEST_STRIDE] = np.nan
    plan.plot(paths[..., 0], paths[..., 2], linewidth=1)

    if trace.corrections:
        when, size, where = map(np.array, zip(*trace.corrections, strict=True))
        plan.scatter(*where[:, ::2].T, color=_RED, marker="x", zorder=4, label="correction")
        plan.legend(loc="upper right")
        sizes.scatter(when, size.clip(_SMALLEST), color=_RED, marker="x")
        sizes.set_yscale("log")
    else:
        sizes.text(0.5, 0.5, "no corrections", ha="center", transform=sizes.transAxes)
        sizes.set_yticks([])
    sizes.set(ylabel="correction (m)")
    sizes.sharex(traffic)

    moments = np.linspace(0, times[-1], min(int(2 * times[-1]), 200) + 2)
    for label, totals in zip(("up", "down"), np.transpose(trace.traffic), strict=True):
        rates = np.diff(np.interp(moments, times, totals)) / np.diff(moments).clip(1e-9)
        traffic.stairs(rates / 1000 / paths.shape[1], moments, baseline=None, label=label)
    traffic.set(xlabel="time (s)", ylabel="kB/s for each client", xlim=(0, None), ylim=(0, None))
    traffic.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False)
    for axes in (sizes, traffic):
        axes.grid(alpha=0.3)
    save_figure(figure, path)
