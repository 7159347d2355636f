"""How far a camera's arm swings up or down about its pivot, to stay long."""

from typing import NamedTuple

import numpy as np

from footwork.camera.obstacles import Flags, Obstacles
from footwork.math import Vec3
from footwork.math.rotations import Floats

_LIFTS = np.arange(0, 60, 0.5)  # In degrees.
_MOST_DIP = 15.0  # In degrees. The view does not turn, so more would lose the character from it.
_CEILING = 0.5  # Its normal points down by at least this much.
_PARTS, _ROUNDS = np.linspace(0, 1, 13), 3


class Arm(NamedTuple):
    """It reaches from `start`, to `distance` behind a `pivot` that is measured from there."""

    start: Vec3
    pivot: Vec3
    heading: Vec3
    up: Vec3
    distance: float

    def reaches(self, pitches: Floats) -> Floats:
        """From the start to its end, for cameras that look along it at pitches in degrees."""
        angles = np.radians(pitches)[:, None]
        forwards = np.cos(angles) * self.heading + np.sin(angles) * self.up
        return np.asarray(self.pivot - forwards * self.distance)

    def lift_over(self, obstacles: Obstacles, slot: int, pitch: float) -> float:
        """Degrees to rise by, to see over one piece."""
        is_hidden = obstacles.would_meet(slot, self.start, self.reaches(pitch - _LIFTS))
        return float(_LIFTS[is_hidden.argmin()])

    def dip_under_ceiling(self, obstacles: Obstacles, pitch: float) -> float:
        """The least degrees to sink by, for no ceiling to be the first thing that it meets."""

        def meet_a_ceiling(dips: Floats) -> Flags:
            normals = obstacles.normals_met(self.start, self.reaches(pitch + dips))
            return np.asarray(normals @ self.up < -_CEILING)

        if not (self.distance and meet_a_ceiling(np.zeros(1))[0]):
            return 0.0
        too_little, enough = 0.0, _MOST_DIP
        for _ in range(_ROUNDS):
            dips = too_little + (enough - too_little) * _PARTS
            first = np.append(meet_a_ceiling(dips[1:-1]), False).argmin()
            too_little, enough = dips[first : first + 2].tolist()
        return enough
