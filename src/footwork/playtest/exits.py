"""Finds where a character that fell out of the world got out of the level."""

import numpy as np

from footwork.level.level import Level
from footwork.math import Vec3
from footwork.math.portable import dot
from footwork.math.rotations import UP_OF, Floats

LIFT = 0.3  # Rays start this far up, as feet sink round an edge.


def exit_of(level: Level, path: Floats, take_off: Vec3, height: float) -> Vec3:
    """The last place on `path` that has the level's ground under it.

    The outside of a roof is not such ground. It is known by facing the other way than the ground
    at the start, so one who climbs out and later falls off the roof got out where it climbed.
    """
    up = np.array(UP_OF[level.up])
    hits = level.raycast_many(path + up * LIFT, -up)
    facings = np.sign(dot(level._normals[hits.triangle], up)) * hits.found
    if not facings.any():
        return take_off
    sides = facings * facings[facings != 0][0]  # 1 inside, -1 outside, and 0 over nothing.
    # By the running sum, so that a beam that sticks out of a roof does not count as a return.
    inside = np.flatnonzero(sides > 0)[::-1]
    last = inside[np.cumsum(sides)[inside].argmax()]
    leaves = np.linalg.norm(path - take_off, axis=1)[::-1].argmin()
    if last < len(path) - 1 - leaves and (sides[last:] >= 0).all():
        return take_off  # It was carried out over nothing, as by a platform.
    is_near_the_ground = hits.distance[last] < height + LIFT
    return Vec3(*(hits.point if is_near_the_ground else path)[last].tolist())
