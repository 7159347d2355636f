"""The ways of getting over an edge, as keys that any body can be fitted to.

They are written for a right foot that leads, and mirrored for a left one. In each, a hand lets
go only after a foot has come down on the top.
"""

import functools

import numpy as np
from scipy.interpolate import PchipInterpolator

from footwork.animation.baked import Number
from footwork.jit import Record, Table, routine
from footwork.math.rotations import Floats

NAMES = ("step_up", "vault", "mantle", "ledge_climb", "ladder_top")
STEP_UP, VAULT, MANTLE, LEDGE_CLIMB, LADDER_TOP = range(len(NAMES))
KEYS = 41
"""In each motion, evenly spaced."""
LATEST_START = 0.5
"""A body that is already high begins this share of the way through, at most."""


class MotionKey(Record):
    rise: float  # Of the shoulders from the wrists, in arms. To step up, of the hips, in legs.
    forward: float
    aside: float  # To the left.
    lean: float  # Of the hips, in degrees; then of the spine; and of the hips to the left.
    bow: float
    roll: float
    upright: float  # The share of the way from there to standing on the top.
    trail_hand: float  # 1 while it bears.
    lead_hand: float
    lead: float  # The leading foot's way from the wall, at 0, to the top, at 1.
    trail: float
    tuck: float  # How far a foot at the wall is drawn up, in legs.


class Motions(Record):
    keys: Table[MotionKey]  # Motion by motion, and then a row to mix two of them in.
    numbers: Table[Number]  # The same memory, a number at a time.


# fmt: off
_MOTIONS = (
    {  #       rise  forward aside lean bow roll upright hands  feet     tuck
        0.000: (0.45, -0.42,  0.00, 12,  8,  0,  0.0,  0, 0,  1.0, 0.0, 0.00),
        0.500: (0.72, -0.15, -0.04, 24, 12,  0,  0.0,  0, 0,  1.0, 0.1, 0.05),
        0.775: (0.90,  0.05, -0.03, 16,  8,  0,  0.6,  0, 0,  1.0, 0.7, 0.15),
        1.000: (0.95,  0.10,  0.00,  6,  3,  0,  1.0,  0, 0,  1.0, 1.0, 0.10),
    },
    {
        0.000: (-0.70, -0.50, 0.00,  0,  0,  0,  0.0,  1, 1,  0.0, 0.0, 0.05),
        0.250: (0.25, -0.36,  0.00, 12, 10,  0,  0.0,  1, 1,  0.0, 0.0, 0.10),
        0.500: (0.92, -0.05,  0.10, 32, 16, 12,  0.0,  1, 0,  0.1, 0.0, 0.15),
        0.700: (1.02,  0.14,  0.15, 48, 18, 34,  0.0,  1, 0,  1.0, 0.2, 0.25),
        0.775: (1.05,  0.18,  0.15, 48, 18, 32,  0.0,  1, 0,  1.0, 0.4, 0.30),
        1.000: (1.05,  0.25,  0.00, 18,  8,  0,  0.9,  0, 0,  1.0, 1.0, 0.30),
    },
    {
        0.000: (-0.80, -0.50, 0.00,  0,  0,  0,  0.0,  1, 1,  0.0, 0.0, 0.05),
        0.200: (-0.15, -0.45, 0.00,  5,  5,  0,  0.0,  1, 1,  0.0, 0.0, 0.12),
        0.350: (0.50, -0.22,  0.00, 18, 15,  0,  0.0,  1, 1,  0.05, 0.0, 0.08),
        0.500: (0.95,  0.05,  0.00, 42, 20,  0,  0.0,  1, 1,  0.4, 0.0, 0.05),
        0.675: (1.00,  0.25,  0.00, 62, 26,  6,  0.0,  1, 1,  1.0, 0.1, 0.10),
        0.725: (1.02,  0.28,  0.00, 62, 26,  5,  0.05, 1, 1,  1.0, 0.25, 0.15),
        0.875: (1.02,  0.35,  0.00, 32, 18,  0,  0.65, 0, 0,  1.0, 0.62, 0.25),
        1.000: (1.02,  0.35,  0.00, 14,  8,  0,  0.95, 0, 0,  1.0, 1.0, 0.20),
    },
    {
        0.000: (-0.80, -0.52, 0.00,  0,  0,  0,  0.0,  1, 1,  0.0, 0.0, 0.10),
        0.225: (-0.05, -0.46, 0.00, -4, 10,  0,  0.0,  1, 1,  0.0, 0.0, 0.15),
        0.400: (0.52, -0.16,  0.00, 20, 25,  0,  0.0,  1, 1,  0.1, 0.0, 0.05),
        0.550: (0.92,  0.10,  0.06, 46, 24, 10,  0.0,  1, 1,  0.5, 0.0, 0.03),
        0.700: (0.98,  0.26,  0.10, 62, 26, 14,  0.0,  1, 1,  1.0, 0.1, 0.10),
        0.750: (1.00,  0.30,  0.08, 62, 26, 12,  0.05, 1, 1,  1.0, 0.25, 0.15),
        0.875: (1.00,  0.35,  0.00, 36, 20,  4,  0.6,  0, 0,  1.0, 0.6, 0.25),
        1.000: (1.00,  0.35,  0.00, 14,  8,  0,  0.95, 0, 0,  1.0, 1.0, 0.20),
    },
    {
        0.000: (-0.30, -0.60, 0.00,  6,  4,  0,  0.0,  1, 1,  0.0, 0.0, 0.25),
        0.250: (0.55, -0.45,  0.00, 12,  8,  0,  0.0,  1, 1,  0.0, 0.0, 0.25),
        0.500: (0.92, -0.15,  0.00, 26, 16,  0,  0.0,  1, 1,  0.25, 0.0, 0.20),
        0.675: (1.00,  0.15,  0.00, 58, 24,  0,  0.0,  1, 1,  1.0, 0.0, 0.15),
        0.725: (1.02,  0.20,  0.00, 58, 24,  0,  0.05, 1, 1,  1.0, 0.15, 0.15),
        0.875: (1.02,  0.25,  0.00, 26, 14,  0,  0.7,  0, 0,  1.0, 0.7, 0.20),
        1.000: (1.02,  0.25,  0.00, 10,  5,  0,  1.0,  0, 0,  1.0, 1.0, 0.15),
    },
)
# fmt: on


@functools.cache
def _curves() -> Floats:
    shares = np.linspace(0, 1, KEYS)
    curves = [PchipInterpolator(list(keys), list(keys.values()))(shares) for keys in _MOTIONS]
    return np.concatenate(curves).round(9)


def new_motions() -> Motions:
    keys = Table(MotionKey, len(NAMES) * KEYS + 1)
    for name, column in zip(MotionKey._writers, _curves().T, strict=True):
        keys.array[name][:-1] = column
    return Motions.new(keys=keys, numbers=keys.seen_as(Number))


@routine
def key_at(motions: Motions, motion: int, start: float, share: float) -> MotionKey:
    """It joins the motion where that is as high as the body was at the `start`."""
    keys, numbers, first, joined = motions.keys, motions.numbers, motion * KEYS, 0
    while joined < LATEST_START * (KEYS - 1) and keys[first + joined].rise < start:
        joined += 1
    place = min(joined + share * (KEYS - 1 - joined), KEYS - 1 - 1e-9)
    size, mixed = len(numbers) // len(keys), len(keys) - 1
    for field in range(size):
        before = (first + int(place)) * size + field
        a, b = numbers[before].value, numbers[before + size].value
        numbers[mixed * size + field].value = a + (b - a) * (place % 1.0)
    return keys[mixed]
