"""Describes a level, and notices when its unit or its up axis looks wrong."""

import math
from typing import Any

import numpy as np

from footwork.level.level import Level
from footwork.math.portable import dot
from footwork.math.rotations import UP_OF

_WALKABLE = math.cos(math.radians(45))
_SMALLEST, _LARGEST = 4.0, 1000.0  # Metres across, for a level that a person moves through.
_STEEP, _TALLEST_USUAL_WALL, _TALLEST_IN_CM = 0.3, 50.0, 1500.0


def survey(level: Level) -> dict[str, Any]:
    low, high = level.bounds
    rise = dot(level._normals, UP_OF[level.up])
    return {
        "triangles": len(level.triangles),
        "zero_area_triangles": level._dropped,
        "objects": list(level.objects),
        "surfaces": list(level.surfaces),
        "bounds": [list(low), list(high)],
        "size": list(high - low),
        "area": float(level._areas.sum()),
        "walkable_area": float(level._areas[rise >= _WALKABLE].sum()),
        "warnings": warnings(level),
    }


def warnings(level: Level) -> list[str]:
    return [*_about_the_unit(level), *_about_the_up_axis(level)]


def _about_the_unit(level: Level) -> list[str]:
    low, high = level.bounds
    across = max(high - low)
    # A large level is believable if it is also made of pieces that are small beside it.
    typical_piece = math.sqrt(np.average(level._areas, weights=level._areas))
    is_coarse = typical_piece > _LARGEST / 100
    if across > _LARGEST and is_coarse and not 0 < _wall_height(level) < _TALLEST_USUAL_WALL:
        is_finer = across > 50 * _LARGEST or (
            _wall_height(level) > _TALLEST_IN_CM and across > 4000
        )
        unit, scale = ("millimetres", 0.001) if is_finer else ("centimetres", 0.01)
        return [f"it is {across:,.0f} m across; if the file is in {unit}, use --scale {scale}"]
    if across < _SMALLEST:
        return [f"it is only {across:.3g} m across and a character is 1.8 m tall; try --scale"]
    return []


def _wall_height(level: Level) -> float:
    """The median, or 0. It tells a town on a vast plane from a room in centimetres."""
    up = UP_OF[level.up]
    is_wall = np.abs(dot(level._normals, up)) < _STEEP
    if not is_wall.any():
        return 0.0
    heights, sizes = np.ptp(dot(level.triangles[is_wall], up), axis=1), level._areas[is_wall] ** 0.5
    return float(np.quantile(heights, 0.5, weights=sizes, method="inverted_cdf"))


def _about_the_up_axis(level: Level) -> list[str]:
    """Ground faces up, and there is usually more of it than there is of any one wall."""
    other = "z" if level.up == "y" else "y"
    own, rival = (dot(level._normals, UP_OF[axis]) for axis in (level.up, other))

    def area(facing: Any) -> float:
        return float(level._areas[facing >= _WALKABLE].sum())

    ground, rival_ground = max(area(own), area(-own)), max(area(rival), area(-rival))
    if rival_ground > 2 * ground:
        return ["far more of it would be ground with the other axis up; check --file-up"]
    size = level.bounds[1] - level.bounds[0]
    if size.dot(UP_OF[level.up]) > 1.5 * size.dot(UP_OF[other]) and 2 * rival_ground > ground:
        return ["it is much taller than it is deep, as if stood on end; check --file-up"]
    return []
