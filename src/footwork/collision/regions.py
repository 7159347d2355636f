"""Regions of space that are entered, not collided with."""

import math

from footwork.collision.tree import inverses
from footwork.jit import Record, routine
from footwork.math import Vec3
from footwork.math.poses import Pose, direction_to_local, to_local

BOX, SPHERE, CYLINDER = 0, 1, 2


class Region(Record):
    shape: int
    pose: Pose
    half: Vec3  # A sphere's radius is x. A cylinder's is too, and it lies along y.


@routine
def contains(region: Region, point: Vec3) -> bool:
    local, half = to_local(region.pose, point), region.half
    if region.shape == SPHERE:
        return local.length() <= half.x
    if region.shape == CYLINDER:
        return abs(local.y) <= half.y and Vec3(local.x, 0.0, local.z).length() <= half.x
    return abs(local.x) <= half.x and abs(local.y) <= half.y and abs(local.z) <= half.z


@routine
def way_out(region: Region, point: Vec3, direction: Vec3) -> float:
    """How far it is from a point in a box or a sphere to its surface, along a unit direction."""
    local, heading = to_local(region.pose, point), direction_to_local(region.pose, direction)
    half = region.half
    if region.shape == SPHERE:
        along = local.dot(heading)
        return math.sqrt(max(along * along + half.x * half.x - local.dot(local), 0.0)) - along
    inverse = inverses(heading)
    return min(
        half.x * abs(inverse.x) - local.x * inverse.x,
        half.y * abs(inverse.y) - local.y * inverse.y,
        half.z * abs(inverse.z) - local.z * inverse.z,
    )
