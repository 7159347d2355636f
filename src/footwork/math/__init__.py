"""Vectors, rotations and springs, for Python and compiled code alike."""

from footwork.math import vec3_compiled as _registers_vec3_with_numba  # noqa: F401
from footwork.math.vec3 import ZERO, Vec3, VectorLike

__all__ = ["ZERO", "Vec3", "VectorLike"]
