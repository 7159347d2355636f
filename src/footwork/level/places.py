"""Finds places where a character can stand."""

import math

import numpy as np
from numpy.typing import NDArray

from footwork.collision.enclosure import find_exits
from footwork.collision.queries import Query
from footwork.errors import InputError
from footwork.jit import Table
from footwork.level.geometry import Geometry
from footwork.math import Vec3
from footwork.math.portable import dot, transformed
from footwork.math.rotations import UP_OF, Floats, forward_for

_CLEARANCE = 0.01
_MOST_EMPTY_ROUNDS = 8


def random_places(
    level: Geometry, count: int, seed: int, radius: float, height: float, max_slope: float
) -> Floats:
    up = np.array(UP_OF[level.up])
    rise, limit = dot(level._normals, up), math.cos(math.radians(max_slope))
    weights = level._areas * (rise >= limit)
    # Winding tells floors from ceilings, unless the file has it the wrong way round.
    if not weights.any():
        weights = level._areas * (rise <= -limit)

    random, places, empty_rounds = np.random.default_rng(seed), np.zeros((0, 3)), 0
    while len(places) < count:
        if not weights.any() or empty_rounds == _MOST_EMPTY_ROUNDS:
            raise InputError(
                "found no walkable place with room for the capsule; check the up axis and the scale"
            )
        chosen = random.choice(
            len(weights), 2 * (count - len(places)) + 256, p=weights / weights.sum()
        )
        points = transformed(level.triangles[chosen].mT, random.dirichlet([1, 1, 1], len(chosen)))
        # A round bottom rests above the point under it on a slope.
        feet = points + up * ((radius + _CLEARANCE) / np.abs(rise[chosen]) - radius)[:, None]
        feet = feet[~level.overlap_many(feet, radius, height).found]
        feet = feet[~inside_a_solid(level, feet + up * radius)]
        places, empty_rounds = np.concatenate([places, feet]), 0 if len(feet) else empty_rounds + 1
    return places[:count]


def inside_a_solid(level: Geometry, points: Floats) -> NDArray[np.bool_]:
    """Whether each is in a closed solid, or sees backs of triangles overhead and on two sides.

    It need not see them on all four sides: where two things touch, a ray may meet either's face.
    """

    def sees_a_back(way: Vec3) -> NDArray[np.bool_]:
        hits = level.raycast_many(points, way)
        return np.asarray(hits.found & (dot(level._normals[hits.triangle], way) > 0))

    up = UP_OF[level.up]
    ahead = forward_for(up)
    sides = [sees_a_back(way) for way in (ahead, -ahead, ahead.cross(up), up.cross(ahead))]
    rays = Table(Query, len(points))
    rays.array["capsule"]["base"], rays.array["move"] = points, up
    find_exits(level._tree, rays)
    return np.asarray(rays.array["hit"]["found"] | sees_a_back(up) & (np.sum(sides, axis=0) >= 2))
