"""Draws each storey from above: its ground, its walls, and what was reached."""

import io
from typing import NamedTuple

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from footwork.math.rotations import UP_OF, Floats, change_up
from footwork.playtest.report import Report
from footwork.playtest.storeys import storey_cuts

PIXELS = 1100
LOW_COLOUR, HIGH_COLOUR, GROUND_COLOUR, WALL_COLOUR = "#3f9d8b", "#d9efb0", "#dcdcdc", "#2f3640"
_MARGIN, _LEAST_RANGE = 4.0, 2.0
_MOST_TRIANGLES = 60_000
_STEEP = 0.3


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
        for bottom, top in zip(edges, edges[1:], strict=False):
            own = reached[(bottom <= heights) & (heights < top)]
            lowest, highest = float(self.heights(own).min()), float(self.heights(own).max())
            storeys.append(Storey(bottom, top, lowest, highest, self._draw(own, lowest, top)))
        return storeys

    def _plan(self, points: Floats) -> Floats:
        return change_up(np.asarray(points), self._report.level.up, "y")[..., ::2]

    def _draw(self, reached: Floats, lowest: float, top: float) -> bytes:
        level, heights = self._report.level, self.heights(reached)
        figure = Figure(figsize=tuple(self.size / 100), dpi=100)
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, self.size[0]), ylim=(self.size[1], 0))
        axes.set_axis_off()

        corners, rises = self.heights(level.triangles), np.abs(self.heights(level._normals))
        ceiling = min(top, heights.max() + _LEAST_RANGE)
        shown = np.flatnonzero((corners.max(axis=1) > lowest - 0.5) & (corners.min(axis=1) < ceiling))
        shown = shown[np.argsort(-level._areas[shown])[:_MOST_TRIANGLES]]
        floors = self.pixels(level.triangles[shown[rises[shown] > _STEEP]])
        axes.add_collection(PolyCollection(floors, color=GROUND_COLOUR, linewidths=0.3))
        is_wall = (rises[shown] <= _STEEP) & (corners[shown].max(axis=1) > lowest + 0.05)
        walls = self.pixels(level.triangles[shown[is_wall]][:, [0, 1, 2, 0]])
        axes.add_collection(LineCollection(walls, colors=WALL_COLOUR, linewidths=0.7, zorder=3))

        order, side = np.argsort(heights), self._report.cell_size * self.pixels_a_metre
        origin = self.pixels(self._report.reached[0])
        middles = np.rint((self.pixels(reached[order]) - origin) / side) * side + origin
        axes.scatter(
            *middles.T,
            s=((side + 1) * 72 / 100) ** 2,
            c=heights[order],
            cmap=LinearSegmentedColormap.from_list("reached", [LOW_COLOUR, HIGH_COLOUR]),
            vmin=lowest,
            vmax=max(heights.max(), lowest + _LEAST_RANGE),
            marker="s",
            linewidths=0,
        )
        figure.savefig(picture := io.BytesIO(), format="png", metadata={"Software": None})
        return picture.getvalue()
