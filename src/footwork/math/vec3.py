"""The vector type."""

import math
from collections.abc import Iterable
from typing import NamedTuple

VectorLike = Iterable[float]
"""Any three numbers: a tuple, a list, an array, or an engine's own vector."""

TINY = 1e-300


class Vec3(NamedTuple):
    """Three numbers with vector arithmetic. It is a tuple, so NumPy and engines accept it."""

    x: float
    y: float
    z: float

    def __add__(self, other: VectorLike) -> "Vec3":  # type: ignore[override]
        x, y, z = other
        return Vec3(self.x + x, self.y + y, self.z + z)

    def __radd__(self, other: VectorLike) -> "Vec3":
        return self + other

    def __sub__(self, other: VectorLike) -> "Vec3":
        x, y, z = other
        return Vec3(self.x - x, self.y - y, self.z - z)

    def __rsub__(self, other: VectorLike) -> "Vec3":
        return -self + other

    def __mul__(self, factor: float) -> "Vec3":  # type: ignore[override]
        if hasattr(factor, "__len__"):
            raise TypeError("a Vec3 is multiplied by a number; for two vectors use dot or cross")
        return Vec3(self.x * factor, self.y * factor, self.z * factor)

    def __rmul__(self, factor: float) -> "Vec3":  # type: ignore[override]
        return self * factor

    def __truediv__(self, divisor: float) -> "Vec3":
        return Vec3(self.x / divisor, self.y / divisor, self.z / divisor)

    def __neg__(self) -> "Vec3":
        return Vec3(-self.x, -self.y, -self.z)

    def __pos__(self) -> "Vec3":
        return self

    def __abs__(self) -> float:
        return self.length()

    def dot(self, other: VectorLike) -> float:
        x, y, z = other
        return self.x * x + self.y * y + self.z * z

    def cross(self, other: VectorLike) -> "Vec3":
        x, y, z = other
        return Vec3(self.y * z - self.z * y, self.z * x - self.x * z, self.x * y - self.y * x)

    def length(self) -> float:
        return math.sqrt(self.dot(self))

    def unit(self) -> "Vec3":
        """This direction at length 1. Zero stays zero."""
        return self / max(self.length(), TINY)

    def across(self, axis: VectorLike) -> "Vec3":
        """The part at right angles to a unit `axis`: `velocity.across(up)` is horizontal."""
        return self - Vec3(*axis) * self.dot(axis)

    def minimum(self, other: VectorLike) -> "Vec3":
        """The smaller of each component."""
        return Vec3(*map(min, self, other))

    def maximum(self, other: VectorLike) -> "Vec3":
        """The larger of each component."""
        return Vec3(*map(max, self, other))


ZERO = Vec3(0.0, 0.0, 0.0)
