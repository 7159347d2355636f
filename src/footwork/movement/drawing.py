"""Where a character is drawn: between its last two ticks, and eased over steps."""

from footwork.jit import Record, Table, inlined, kernel, routine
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


class DrawnRoot(Record):
    row: int
    position: Vec3
    rotation: Quaternion


@routine
def drawn_position(body: Body, blend: float) -> Vec3:
    behind = 1.0 - blend
    lag = body.step_lag + (body.previous_step_lag - body.step_lag) * behind
    feet = body.position + (body.previous_position - body.position) * behind
    return feet - body.up * lag + body.draw_offset


@inlined
def _rotation(facing: Vec3, up: Vec3, to_rest: Pose) -> Quaternion:
    own = Pose(to_rest.origin, up.cross(facing), up, facing)
    x, y = direction_to_world(own, to_rest.x), direction_to_world(own, to_rest.y)
    return rotation_of(x, y, x.cross(y))


@routine
def drawn_rotation(body: Body, to_rest: Pose, blend: float) -> Quaternion:
    """It turns a model from the rest pose to the body's."""
    if not body.mode:  # It has not been spawned.
        return UNTURNED
    now = _rotation(body.facing, body.up, to_rest)
    if blend == 1.0:
        return now
    return part_way(now, _rotation(body.previous_facing, body.previous_up, to_rest), 1.0 - blend)


@kernel
def draw_roots(bodies: Table[Body], to_rest: Pose, blend: float, roots: Table[DrawnRoot]) -> None:
    for index in range(len(roots)):
        root, body = roots[index], bodies[roots[index].row]
        root.position = drawn_position(body, blend)
        root.rotation = drawn_rotation(body, to_rest, blend)
