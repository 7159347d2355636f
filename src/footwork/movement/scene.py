"""What acts on characters from outside, other than collision: gravity, water and tracks."""

from footwork.collision.regions import Region, contains, way_out
from footwork.jit import Record, Table, routine
from footwork.level.gravity import GravityField, pull_at
from footwork.level.tracks import TrackSet
from footwork.math import Vec3


class Scene(Record):
    gravity: Vec3  # Outside every field.
    fields: Table[GravityField]  # The highest priority first.
    water: Table[Region]
    tracks: Table[TrackSet]  # By owner.


@routine
def gravity_at(scene: Scene, point: Vec3) -> Vec3:
    return pull_at(scene.fields, point, scene.gravity)


@routine
def depth_at(scene: Scene, point: Vec3, up: Vec3) -> float:
    """How much water there is above a point. Volumes that touch or overlap count as one."""
    depth = 0.0
    for _ in range(len(scene.water)):
        above, more = point + up * (depth + 1e-6), 0.0
        for index in range(len(scene.water)):
            if contains(scene.water[index], above):
                more = max(more, way_out(scene.water[index], above, up) + 1e-6)
        if more == 0.0:
            break
        depth += more
    return depth
