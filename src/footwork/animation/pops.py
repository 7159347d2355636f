"""Measures pops: joints that go faster than they do in the source at a like speed of travel."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from footwork.math.rotations import Floats
from footwork.rig.clip import Clip

PERCENTILE = 99.9


class Peaks(NamedTuple):
    """Each joint's highest speed in a source, (speeds, joints), at rising speeds of travel."""

    travel_speeds: Floats
    joint_speeds: Floats

    @classmethod
    def of_strides(cls, strides: Iterable[Clip]) -> "Peaks":
        ordered = sorted(strides, key=lambda clip: clip.speed)
        peaks = [
            np.percentile(speeds_of(c._extracted._world[0], c.frame_rate), PERCENTILE, axis=0)
            for c in ordered
        ]
        return cls(np.array([clip.speed for clip in ordered]), np.array(peaks))

    def ratios(
        self, positions: Floats, roots: Floats, rate: float, groups: Iterable[list[int]] = ()
    ) -> Floats:
        """For each group of joints, or else each joint: that percentile of its speed over these."""
        travel, speeds = speeds_of(roots[:, ::2], rate), speeds_of(positions, rate)
        ratios = []
        for joints in list(groups) or [[joint] for joint in range(speeds.shape[1])]:
            usual = np.interp(travel, self.travel_speeds, self.joint_speeds[:, joints].max(axis=1))
            ratios.append(np.percentile(speeds[:, joints] / usual[:, None], PERCENTILE))
        return np.array(ratios)


def speeds_of(positions: Floats, rate: float) -> Floats:
    return np.asarray(np.linalg.norm(np.diff(positions, axis=0), axis=-1) * rate)
