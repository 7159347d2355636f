"""What fitting needs of a clip: how its hips travel and face, and when it is not plain walking."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline
from scipy.ndimage import binary_opening, gaussian_filter1d, grey_opening

from footwork.math.rotations import Floats
from footwork.rig.clip import Clip
from footwork.rig.root_motion import headings

Planar = NDArray[np.complex128]
"""Level vectors as z + ix, so that a vector's angle is its heading, and grows to the left."""

RATE = 30
"""Samples a second."""
RIPPLE = 0.1
"""Smoothing over this many seconds takes out most of the rise and fall of speed in a step."""

_CROUCHED = 0.6  # The height of the thighs over the feet, in legs.
_OFF_THE_FLOOR = 0.07  # In legs.
_LONGEST_RUNNING_FLIGHT, _LONGEST_JUMP = 0.25, 1.2  # In s.


class PlanarTake(NamedTuple):
    """Each array has one value for each interval of 1 / RATE seconds."""

    name: str
    velocity: Planar
    facing: Floats  # In radians, unwrapped.
    floor: Floats  # Its height, in legs.
    crouched: NDArray[np.bool_]
    jumping: NDArray[np.bool_]


def smoothed(values: NDArray[Any], seconds: float = RIPPLE) -> NDArray[Any]:
    return np.asarray(gaussian_filter1d(values, seconds * RATE))


def take_of(clip: Clip, name: str) -> PlanarTake:
    """Of a mended clip with legs."""
    skeleton, joints = clip.skeleton, clip._world[0]
    frames = np.arange(clip.frames) / clip.frame_rate
    edges = np.arange(int(clip.duration * RATE + 1e-3) + 1) / RATE
    middles = edges[1:] - 0.5 / RATE
    path = CubicSpline(frames, joints[:, skeleton.hips])(edges)
    facing = CubicSpline(frames, np.unwrap(headings(skeleton, joints)))(edges)

    heights = joints[..., 1] / skeleton.leg_length
    lowest = [joint for leg in skeleton.legs for joint in (leg.ankle, leg.toe)]
    feet = np.interp(middles, frames, heights[:, lowest].min(axis=1))
    thighs = np.interp(middles, frames, heights[:, [leg.thigh for leg in skeleton.legs]].mean(1))
    floor = grey_opening(feet, round(_LONGEST_JUMP * RATE))
    flight = np.ones(round(_LONGEST_RUNNING_FLIGHT * RATE) + 1)
    return PlanarTake(
        name,
        np.diff(path[:, 2] + 1j * path[:, 0]) * RATE,
        (facing[1:] + facing[:-1]) / 2,
        floor,
        crouched=thighs - floor < _CROUCHED,
        jumping=binary_opening(feet - floor > _OFF_THE_FLOOR, flight),
    )
