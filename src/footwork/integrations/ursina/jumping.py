"""The jump and the fall of Ursina's own controller, as they are at 60 frames a second."""

import math

import numpy as np

from footwork.modes.moves import CurveMove
from footwork.movement.curves import MOST_KEYS

PULL = 25.0
"""In m/s², when `gravity` is 1."""

JUMP = "jump"

_HALVINGS = 10  # Of the height that is left, in `jump_up_duration`.
_FRAME = 1 / 60


def jump_move(height: float, rising: float, fall_after: float, pull: float) -> CurveMove:
    """A rise that eases out, over a fall from rest that it makes up for until `fall_after`."""
    seconds = min(fall_after, rising)
    times = np.linspace(0, seconds, MOST_KEYS)
    speeds = np.array([math.exp2(-_HALVINGS * time / rising) for time in times])
    speeds *= height * (1 - speeds[-1]) / np.trapezoid(speeds, times)
    # One frame of the fall always shows, so the jump is a little lower than `height`.
    keys = np.column_stack([times / seconds, speeds + pull * (times - _FRAME)])
    return CurveMove((0, 1, 0), seconds, keys, mix="add", finish_speed=0, name=JUMP)
