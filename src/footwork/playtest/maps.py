"""Draws each storey from above: its ground, its walls, and what was reached."""

import io
import itertools
from typing import Any, NamedTuple

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from scipy.spatial import KDTree

from footwork.math.rotations import UP_OF, Floats, change_up
from footwork.playtest.report import Report
from footwork.playtest.storeys import storey_cuts

PIXELS, _DOTS_AN_INCH = 1100, 100
LOW_COLOUR, HIGH_COLOUR, BELOW_COLOUR = "#3f9d8b", "#d9efb0", "#e6f0fa"
GROUND_COLOUR, WALL_COLOUR = "#d2d2d2", "#2f3640"
_MARGIN, _LEAST_RANGE = 4.0, 2.0
_MOST_TRIANGLES = 60_000
_STEEP, _NEIGHBOURS = 0.3, 16


class Storey(NamedTuple):
    bottom: float  # What lies from here up to `top` belongs on its map.
    top: float
    lowest: float  # Of what was reached.
    highest: float
    png: bytes


class Maps:
    """All have the same frame, with X to the right."""

    def __init__(self, report: Report) -> None:
        self._report = report
        marks = [each.points for each in report.falls] + [[g.position] for g in report.goals]
        plan = self._plan(np.concatenate([report.reached, *marks]))
        self._corner = plan.min(axis=0) - _MARGIN
        self.metres = plan.max(axis=0) + _MARGIN - self._corner
        self.pixels_a_metre = PIXELS / float(self.metres.max())
        self.size = (self.metres * self.pixels_a_metre).round().clip(1)

    def pixels(self, points: Floats) -> Floats:
        return np.asarray((self._plan(points) - self._corner) * self.pixels_a_metre)

    def heights(self, points: Floats) -> Floats:
        return np.asarray(points @ np.array(UP_OF[self._report.level.up]))

    def storeys(self) -> list[Storey]:
        reached = self._report.reached
        heights = self.heights(reached)
        edges = [-np.inf, *storey_cuts(self._plan(reached), heights), np.inf]
        storeys = []
        for bottom, top in itertools.pairwise(edges):
            own = reached[(bottom <= heights) & (heights < top)]
            lowest, highest = float(self.heights(own).min()), float(self.heights(own).max())
            storeys.append(Storey(bottom, top, lowest, highest, self._draw(own, bottom, top)))
        return storeys

    def _plan(self, points: Floats) -> Floats:
        return change_up(np.asarray(points), self._report.level.up, "y")[..., ::2]

    def _draw(self, reached: Floats, bottom: float, top: float) -> bytes:
        level, heights = self._report.level, self.heights(reached)
        figure = Figure(figsize=tuple(self.size / _DOTS_AN_INCH), dpi=_DOTS_AN_INCH)
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, self.size[0]), ylim=(self.size[1], 0))
        axes.set_axis_off()

        corners, rises = self.heights(level.triangles), np.abs(self.heights(level._normals))
        lowest, ceiling = heights.min(), min(top, heights.max() + _LEAST_RANGE)
        lows, highs = corners.min(axis=1), corners.max(axis=1)
        is_wall = (rises <= _STEEP) & (highs > lowest) & (lows < ceiling)
        is_floor = (rises > _STEEP) & (lows > max(bottom, lowest - 0.5)) & (highs < ceiling)
        shown = np.flatnonzero(is_wall | is_floor)
        shown = shown[np.argsort(-level._areas[shown])[:_MOST_TRIANGLES]]
        # Faces that go no higher than the ground beside them are buried, as between two tiles.
        middles = self._plan(level.triangles[shown].mean(axis=1))
        nearest = KDTree(self._plan(reached)).query(middles, _NEIGHBOURS)[1]
        beside = heights.take(nearest, mode="clip").min(axis=1)
        shown = shown[
            is_floor[shown] | (highs[shown] > beside + self._report.settings.capsule.radius)
        ]
        floors = self.pixels(level.triangles[shown[is_floor[shown]]])
        axes.add_collection(PolyCollection(list(floors), color=GROUND_COLOUR, linewidths=0.3))
        walls = self.pixels(level.triangles[shown[is_wall[shown]]][:, [0, 1, 2, 0]])
        axes.add_collection(
            LineCollection(list(walls), colors=WALL_COLOUR, linewidths=0.7, zorder=3)
        )

        everywhere, order = self._report.reached, np.argsort(heights)
        self._cells(axes, everywhere[self.heights(everywhere) < bottom], c=BELOW_COLOUR, zorder=0)
        self._cells(
            axes,
            reached[order],
            c=heights[order],
            cmap=LinearSegmentedColormap.from_list("reached", [LOW_COLOUR, HIGH_COLOUR]),
            vmin=lowest,
            vmax=max(heights.max(), lowest + _LEAST_RANGE),
        )
        figure.savefig(picture := io.BytesIO(), format="png", metadata={"Software": None})
        return picture.getvalue()

    def _cells(self, axes: Any, points: Floats, **style: Any) -> None:
        side = self._report.cell_size * self.pixels_a_metre
        origin = self.pixels(self._report.reached[0])
        middles = np.rint((self.pixels(points) - origin) / side) * side + origin
        size_in_points = (side + 1) * 72 / _DOTS_AN_INCH
        axes.scatter(*middles.T, s=size_in_points**2, marker="s", linewidths=0, **style)
