"""Draws each storey from above: its ground, its walls, and what was reached."""

import io
import itertools
from typing import NamedTuple

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.figure import Figure
from scipy.spatial import KDTree

from footwork.math.rotations import UP_OF, Floats, change_up
from footwork.playtest.floors import floors_under
from footwork.playtest.legs import Mask, Rows
from footwork.playtest.results import Results
from footwork.playtest.storeys import storey_cuts

PIXELS, _DOTS_AN_INCH = 1100, 100
LOW_COLOUR, HIGH_COLOUR, ELSEWHERE_COLOUR = "#3f9d8b", "#d9efb0", "#e6f0fa"
MISSED_COLOUR, WALL_COLOUR = "#d2d2d2", "#2f3640"
_REACHED_COLOURS = LinearSegmentedColormap.from_list("reached", [LOW_COLOUR, HIGH_COLOUR])
_LEAST_SQUARE = 2  # Pixels.
_SINKING = 0.05  # Metres by which the feet's height varies on one floor.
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

    def __init__(self, report: Results) -> None:
        self._report = report
        marks = [np.array([each.position]) for each in report._shown]
        marks += [np.array([*each.points, each.exit]) for each in report.falls]
        plan = self._plan(np.concatenate([report.reached, *marks]))
        self._corner = plan.min(axis=0) - _MARGIN
        self.metres = plan.max(axis=0) + _MARGIN - self._corner
        self.pixels_a_metre = PIXELS / float(self.metres.max())
        self.size = (self.metres * self.pixels_a_metre).round().clip(1)
        # The ground is painted in squares: the search's own cells, unless those are too small.
        self._side = max(report.cell_size, _LEAST_SQUARE / self.pixels_a_metre)
        self._first_square = self._corner + (plan[0] - self._corner) % self._side - self._side
        self._squares = tuple((self.metres // self._side).astype(int) + 3)

    def pixels(self, points: Floats) -> Floats:
        return np.asarray((self._plan(points) - self._corner) * self.pixels_a_metre)

    def heights(self, points: Floats) -> Floats:
        return np.asarray(points @ np.array(UP_OF[self._report.level.up]))

    def storeys(self) -> list[Storey]:
        reached = self._report.reached
        heights = self.heights(reached)
        edges = [-np.inf, *storey_cuts(self._plan(reached), heights), np.inf]
        floors = self._floors()
        is_touched = self._are_beside_the_reached(floors)
        covered, missed = np.concatenate([reached, floors[is_touched]]), floors[~is_touched]
        storeys = []
        for bottom, top in itertools.pairwise(edges):
            own = self._between(reached, bottom, top)
            lowest, highest = float(self.heights(own).min()), float(self.heights(own).max())
            ground = self._painted(covered, missed, bottom, top, lowest, highest)
            png = self._draw(ground, self._walls(own, top))
            storeys.append(Storey(bottom, top, lowest, highest, png))
        return storeys

    def _plan(self, points: Floats) -> Floats:
        return change_up(np.asarray(points), self._report.level.up, "y")[..., ::2]

    def _between(self, points: Floats, bottom: float, top: float) -> Floats:
        heights = self.heights(points)
        return np.asarray(points[(bottom <= heights) & (heights < top)])

    def _floors(self) -> Floats:
        """Under the middle of each square."""
        level = self._report.level
        x, z = (np.indices(self._squares).reshape(2, -1).T * self._side + self._first_square).T
        above = np.full(len(x), self.heights(level.triangles).max() + 1)
        points = change_up(np.column_stack([x, above, z]), "y", level.up)
        return floors_under(level, self._report.settings, points)

    def _are_beside_the_reached(self, floors: Floats) -> Mask:
        """Whether a capsule there would overlap one that stood within a step of its height.

        The swarm's positions are sampled, so it crosses some cells without a trace.
        """
        reached, settings = self._report.reached, self._report.settings
        near = 2 * settings.capsule.radius
        gaps, nearest = KDTree(reached).query(floors, distance_upper_bound=near)
        rises = self.heights(floors - reached.take(nearest, axis=0, mode="clip"))
        return np.asarray((gaps < near) & (np.abs(rises) <= settings.walk.step_height + _SINKING))

    def _painted(
        self, covered: Floats, missed: Floats, bottom: float, top: float, low: float, high: float
    ) -> Floats:
        """The colour of each square, by X and then down the page.

        The storey runs from `bottom` to `top`, and was reached from `low` to `high`.
        """
        colours, highest = np.ones((*self._squares, 4)), np.full(self._squares, -np.inf)
        own, missed = (self._between(each, bottom, top) for each in (covered, missed))
        # A roof far overhead must not pass for the floor that was reached beneath it.
        near = self._between(missed, low - _LEAST_RANGE, high + _LEAST_RANGE)
        layers = (missed, MISSED_COLOUR), (covered, ELSEWHERE_COLOUR), (near, MISSED_COLOUR)
        for points, colour in layers:
            colours[self._squares_of(points)] = to_rgba(colour)
        np.maximum.at(highest, self._squares_of(own), self.heights(own))
        is_own = np.isfinite(highest)
        colours[is_own] = _REACHED_COLOURS((highest[is_own] - low) / max(high - low, _LEAST_RANGE))
        return colours

    def _squares_of(self, points: Floats) -> tuple[Rows, ...]:
        return tuple(np.rint((self._plan(points) - self._first_square) / self._side).astype(int).T)

    def _walls(self, reached: Floats, top: float) -> Floats:
        """The steep triangles that stand over a storey's floor."""
        level, heights = self._report.level, self.heights(reached)
        corners, rises = self.heights(level.triangles), np.abs(self.heights(level._normals))
        lows, highs = corners.min(axis=1), corners.max(axis=1)
        ceiling = min(top, heights.max() + _LEAST_RANGE)
        shown = np.flatnonzero((rises <= _STEEP) & (highs > heights.min()) & (lows < ceiling))
        shown = shown[np.argsort(-level._areas[shown])[:_MOST_TRIANGLES]]
        # Faces that go no higher than the ground beside them are buried, as between two tiles.
        middles = self._plan(level.triangles[shown].mean(axis=1))
        nearest = KDTree(self._plan(reached)).query(middles, _NEIGHBOURS)[1]
        beside = heights.take(nearest, mode="clip").min(axis=1)
        shown = shown[highs[shown] > beside + self._report.settings.capsule.radius]
        return np.asarray(level.triangles[shown])

    def _draw(self, ground: Floats, walls: Floats) -> bytes:
        figure = Figure(figsize=tuple(self.size / _DOTS_AN_INCH), dpi=_DOTS_AN_INCH)
        axes = figure.add_axes((0, 0, 1, 1))
        edges = self._first_square + (np.outer((0, 1), self._squares) - 0.5) * self._side
        (left, top), (right, bottom) = (edges - self._corner) * self.pixels_a_metre
        extent = left, right, bottom, top
        axes.imshow(ground.swapaxes(0, 1), extent=extent, aspect="auto", interpolation="nearest")
        outlines = list(self.pixels(walls[:, [0, 1, 2, 0]]))
        axes.add_collection(LineCollection(outlines, colors=WALL_COLOUR, linewidths=0.7))
        axes.set(xlim=(0, self.size[0]), ylim=(self.size[1], 0))
        axes.set_axis_off()
        figure.savefig(picture := io.BytesIO(), format="png", metadata={"Software": None})
        return picture.getvalue()
