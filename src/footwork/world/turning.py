"""The rotation that turns a model from the world's rest pose to a body's."""

from footwork.jit import Record, Table, kernel, routine
from footwork.math import Vec3
from footwork.math.poses import (
    UNTURNED,
    Pose,
    Quaternion,
    direction_to_world,
    part_way,
    rotation_of,
)
from footwork.movement.body import Body


class Turn(Record):
    rotation: Quaternion


@routine
def _rotation(facing: Vec3, up: Vec3, to_rest: Pose) -> Quaternion:
    own = Pose(to_rest.origin, up.cross(facing), up, facing)
    x, y = direction_to_world(own, to_rest.x), direction_to_world(own, to_rest.y)
    return rotation_of(x, y, x.cross(y))


@routine
def rotation_between_ticks(body: Body, to_rest: Pose, blend: float) -> Quaternion:
    if not body.mode:  # It has not been spawned.
        return UNTURNED
    now = _rotation(body.facing, body.up, to_rest)
    if blend == 1.0:
        return now
    return part_way(now, _rotation(body.previous_facing, body.previous_up, to_rest), 1.0 - blend)


@kernel
def rotations_between_ticks(
    bodies: Table[Body], first: int, to_rest: Pose, blend: float, turns: Table[Turn]
) -> None:
    for row in range(len(turns)):
        turns[row].rotation = rotation_between_ticks(bodies[first + row], to_rest, blend)
