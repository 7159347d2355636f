"""`turn_by` and `turn_between` with fewer roots, divisions and sines: a pose takes dozens."""

import math

from footwork.jit import inlined
from footwork.math import Vec3
from footwork.math.poses import Quaternion, turn_between, turn_by

_LONGEST_SPIN = 1.0  # In radians. Up to it, the series below are right to 1e-12.
_NEARLY_OPPOSITE = 1e-4  # The cosine, plus 1.


@inlined
def quick_turn_by(spin: Vec3) -> Quaternion:
    if spin.dot(spin) > _LONGEST_SPIN**2:
        return turn_by(spin)
    x = 0.25 * spin.dot(spin)  # The square of half the angle.
    sine = 1 + x * (-1 / 6 + x * (1 / 120 + x * (-1 / 5040 + x * (1 / 362880 - x / 39916800))))
    cosine = 1 + x * (-1 / 2 + x * (1 / 24 + x * (-1 / 720 + x * (1 / 40320 - x / 3628800))))
    axis = spin * (0.5 * sine)
    return Quaternion(axis.x, axis.y, axis.z, cosine)


@inlined
def quick_turn_between(start: Vec3, end: Vec3) -> Quaternion:
    lengths = math.sqrt(start.dot(start) * end.dot(end))
    w = lengths + start.dot(end)
    if w <= _NEARLY_OPPOSITE * lengths:
        return turn_between(start, end)
    scale = 1.0 / math.sqrt(2.0 * lengths * w)
    axis = start.cross(end) * scale
    return Quaternion(axis.x, axis.y, axis.z, w * scale)
