"""Gives places as the level's file has them."""

import math
from typing import NamedTuple

import numpy as np

from footwork.level.level import Level
from footwork.math import Vec3
from footwork.math.rotations import change_up
from footwork.replay.replay import Replay


def written(point: Vec3, decimals: int = 2) -> str:
    return ", ".join(_number(x, decimals) for x in point)


def how_to_give_a_place(level: Level) -> str:
    low, high = map(written, level.bounds)
    return (
        f"give it in metres with {level.up.upper()} up, "
        f"in which the level runs from ({low}) to ({high})"
    )


def _number(value: float, decimals: int) -> str:
    return np.format_float_positional(round(value, decimals) + 0.0, trim="-")


class Coordinates(NamedTuple):
    level_up: str
    file_up: str
    scale: float
    """Metres in one of the file's units."""

    @classmethod
    def of(cls, level: Level, setup: Replay) -> "Coordinates":
        if not setup.level:
            return cls(level.up, level.up, 1.0)
        up, unit = level._stated
        return cls(level.up, up if setup.file_up == "y" else setup.file_up, unit * setup.scale)

    @property
    def are_converted(self) -> bool:
        return (self.file_up, self.scale) != (self.level_up, 1)

    def in_file(self, point: Vec3) -> Vec3:
        turned = change_up(np.array(point), self.level_up, self.file_up)
        return Vec3(*(turned / self.scale + 0.0).tolist())

    def place(self, point: Vec3) -> str:
        return f"({written(self.in_file(point), self._decimals)})"

    def length(self, metres: float) -> str:
        return _number(metres / self.scale, self._decimals)

    @property
    def _decimals(self) -> int:
        """Enough for a centimetre."""
        return max(2 + math.ceil(math.log10(self.scale)), 0)
