"""Dampers and critically damped springs, stepped by their exact solutions."""

import math
from typing import TypeVar

from footwork.jit import routine
from footwork.math.vec3 import Vec3

LN2 = math.log(2.0)
_SHORTEST_HALFLIFE = 1e-5  # Added to each half-life, so that zero snaps.

Value = TypeVar("Value", float, Vec3)


@routine
def decay(halflife: float, seconds: float) -> float:
    """The share of a distance that a damper leaves after `seconds`."""
    return math.exp(-seconds * LN2 / (halflife + _SHORTEST_HALFLIFE))


@routine
def spring(offset: Value, rate: Value, halflife: float, seconds: float) -> tuple[Value, Value]:
    """The offset from the goal and its rate of change, `seconds` later."""
    stiffness = 2.0 * LN2 / (halflife + _SHORTEST_HALFLIFE)
    pull = rate + offset * stiffness
    left = math.exp(-stiffness * seconds)
    return (offset + pull * seconds) * left, (rate - pull * (stiffness * seconds)) * left


@routine
def smoothstep(share: float) -> float:
    """From 0 to 1, starting and ending at rest."""
    share = min(max(share, 0.0), 1.0)
    return share * share * (3.0 - 2.0 * share)
