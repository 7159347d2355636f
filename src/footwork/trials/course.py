"""The course on which drivers are compared: idle, walk, run, walk, and stop at a flag, along +X."""

from typing import Literal, NamedTuple

import numpy as np

from footwork.level.builder import LevelBuilder
from footwork.level.level import Level
from footwork.math.rotations import Floats

Ground = Literal["flat", "steps", "rough"]

_WALK, _RUN = 1.3, 4.0  # In m/s, if the clips cover them.
_ACCELERATION = 2.5  # The mean, in m/s².
_HOLDS = (1.0, 4.0, 3.0, 3.0, 1.5)  # Seconds at each speed.
_RISER, _TREAD, _FLIGHT, _LANDING = 0.15, 0.35, 4, 2.0
_MARGIN, _HALF_WIDTH = 4.0, 2.0
_OVERSHOOT = 1.5  # A graph that leads has only its own speeds, and may pass the flag by far.


class Course(NamedTuple):
    speeds: Floats  # By tick.
    flag: float  # Metres from the start.


def usual_speeds(clip_speeds: list[float], stature: float) -> tuple[float, float]:
    """A walk and a run, within the speeds that the clips have."""
    slowest, fastest = min(clip_speeds), max(clip_speeds)
    walk, run = (min(max(stature * usual, slowest), fastest) for usual in (_WALK, _RUN))
    return slowest if slowest < stature * _WALK < 1.5 * slowest else walk, run


def plan_course(clip_speeds: list[float], tick_rate: float, stature: float) -> Course:
    """The flag is where the speeds that are asked for lead."""
    walk, run = usual_speeds(clip_speeds, stature)
    pieces, before = [], 0.0
    for speed, seconds in zip((0.0, walk, run, walk, 0.0), _HOLDS, strict=True):
        ticks = round(abs(speed - before) / (stature * _ACCELERATION) * tick_rate)
        shares = np.linspace(0, 1, ticks, endpoint=False)
        pieces += [
            before + (speed - before) * shares**2 * (3 - 2 * shares),
            np.full(round(seconds * tick_rate), speed),
        ]
        before = speed
    speeds = np.concatenate(pieces)
    return Course(speeds, float(speeds.sum() / tick_rate))


def course_level(ground: str, flag: float) -> Level:
    builder, end = LevelBuilder(), _OVERSHOOT * flag + _MARGIN
    if ground == "rough":
        x, z = np.meshgrid(
            np.arange(-_MARGIN, end + 0.25, 0.25),
            np.arange(-_HALF_WIDTH, _HALF_WIDTH + 0.1, 0.25),
            indexing="ij",
        )
        heights = (
            0.2 * np.sin(0.8 * x)
            + 0.07 * np.sin(2.3 * x + 1) * np.cos(2 * z + 0.7)
            + 0.1 * z * np.sin(0.45 * x)
        )
        heights += np.random.default_rng(0).uniform(-0.015, 0.015, x.shape)
        return builder.height_field(
            heights * np.clip(x / 1.5, 0, 1), 0.25, (-_MARGIN, 0, -_HALF_WIDTH), name="ground"
        ).build()
    builder.box((-_MARGIN, -0.3, -_HALF_WIDTH), (end, 0, _HALF_WIDTH), name="ground")
    length = 2 * (_FLIGHT - 1) * _TREAD + _LANDING
    for start in (
        np.arange(2.0, flag - length - 1, length + _LANDING).tolist() if ground == "steps" else ()
    ):
        for step in range(_FLIGHT):
            low, high = (
                (start + step * _TREAD, step * _RISER),
                (start + length - step * _TREAD, (step + 1) * _RISER),
            )
            builder.box((*low, -_HALF_WIDTH), (*high, _HALF_WIDTH), name="steps")
    return builder.build()
