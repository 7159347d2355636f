"""Several levels, and several scatterings of crates in each, side by side as one level."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from footwork.collision.shapes import Box
from footwork.errors import InputError
from footwork.level.builder import LevelBuilder
from footwork.level.level import Level
from footwork.math import ZERO, Vec3
from footwork.math.rotations import UP_OF, Floats

_HALF_WIDTHS = 0.3, 0.9  # Of crates, in m.
_CRATE_HEIGHT = 2.5  # Too high to climb.


class Layouts(NamedTuple):
    whole: Level
    boxes: tuple[Box, ...]  # In order along x.
    levels: NDArray[np.int64]  # Which level each is of.

    def at(self, points: Floats) -> NDArray[np.intp]:
        middles = [(a.high.x + b.low.x) / 2 for a, b in itertools.pairwise(self.boxes)]
        return np.searchsorted(middles, points[:, 0])

    def box_at(self, point: Floats) -> Box:
        return self.boxes[int(self.at(point[None])[0])]


def lay_out(levels: Sequence[Level], obstacles: int, copies: int, gap: float, seed: int) -> Layouts:
    """The first keeps its own coordinates. No ray or jump spans the `gap` between two."""
    if len(levels) == 1 and not obstacles:
        return Layouts(levels[0], (Box(*levels[0].bounds),), np.zeros(1, np.int64))
    if len({level.up for level in levels}) > 1:
        raise InputError("the levels must all have the same up axis")
    builder, boxes = LevelBuilder(levels[0].up), list[Box]()  # type: ignore[arg-type]
    indices, random = np.repeat(np.arange(len(levels)), copies), np.random.default_rng([seed, 3])
    for level in (levels[index] for index in indices.tolist()):
        low, high = level.bounds
        offset = boxes[-1].low._replace(x=boxes[-1].high.x + gap) - low if boxes else ZERO
        builder.level(level, offset)
        boxes.append(Box(low + offset, high + offset))
        up, scattering = UP_OF[level.up], int(random.integers(2**62))
        for place in level.random_places(obstacles, scattering) if obstacles else ():
            half = Vec3(*random.uniform(*_HALF_WIDTHS, 3)).across(up)
            middle = offset + place
            builder.box(middle - half - up * 0.5, middle + half + up * _CRATE_HEIGHT, name="crate")
    return Layouts(builder.build(), tuple(boxes), indices)
