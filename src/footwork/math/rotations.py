"""Turning vectors, and quaternions as (x, y, z, w)."""

import math
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from footwork.jit import routine
from footwork.math.vec3 import Vec3

Floats = NDArray[np.float64]
Axis = Literal["y", "z"]

UP_OF: dict[str, Vec3] = {"y": Vec3(0.0, 1.0, 0.0), "z": Vec3(0.0, 0.0, 1.0)}
_OPPOSITE = 1e-9


@routine
def turned(vector: Vec3, axis: Vec3, angle: float) -> Vec3:
    """Turn a vector about a unit axis, by radians."""
    cosine = math.cos(angle)
    axial = axis * (vector.dot(axis) * (1.0 - cosine))
    return vector * cosine + axis.cross(vector) * math.sin(angle) + axial


@routine
def angle_about(axis: Vec3, start: Vec3, end: Vec3) -> float:
    """The short turn from `start` to `end` about `axis`, in radians. A half turn is positive."""
    sine, cosine = start.cross(end).dot(axis), start.dot(end)
    if cosine < 0.0 and abs(sine) < _OPPOSITE:
        return math.pi
    return math.atan2(sine, cosine)


@routine
def carried(vector: Vec3, old_up: Vec3, new_up: Vec3) -> Vec3:
    """Turn a vector by the shortest turn that takes one unit direction to another.

    Between opposite directions no turn is shortest. A vector across them is then left alone.
    """
    halfway = old_up + new_up
    if halfway.length() < _OPPOSITE:
        return vector - old_up * (2.0 * vector.dot(old_up))
    halfway = halfway.unit()
    mirrored = vector - halfway * (2.0 * vector.dot(halfway))
    return mirrored - new_up * (2.0 * mirrored.dot(new_up))


def forward_for(up: Vec3) -> Vec3:
    """Where an unturned character faces: +Z when Y is up, and -Y when Z is up."""
    ahead = carried(UP_OF["z"], UP_OF["y"], up).across(up).unit()
    return ahead + (0.0, 0.0, 0.0)  # Turns -0.0 into 0.0.


def change_up(points: Floats, old: str, new: str) -> Floats:
    """Turn points a quarter turn about X, so that axis `new` is up where `old` was."""
    if old == new:
        return points
    signs = (1.0, -1.0, 1.0) if new == "z" else (1.0, 1.0, -1.0)
    return points[..., [0, 2, 1]] * signs


def basis(facing: Floats, up: Floats) -> Floats:
    """Matrices (..., 3, 3) whose columns are left, up and forward."""
    return np.stack([np.cross(up, facing), up, facing], axis=-1)


def quaternion_matrix(quaternion: Floats) -> Floats:
    """Rotation matrices (..., 3, 3) of quaternions (..., 4) of any length but zero."""
    x, y, z, w = np.moveaxis(quaternion / np.linalg.norm(quaternion, axis=-1, keepdims=True), -1, 0)
    rows = [
        [0.5 - y * y - z * z, x * y - z * w, x * z + y * w],
        [x * y + z * w, 0.5 - x * x - z * z, y * z - x * w],
        [x * z - y * w, y * z + x * w, 0.5 - x * x - y * y],
    ]
    return np.asarray(np.moveaxis(2.0 * np.array(rows), (0, 1), (-2, -1)))
