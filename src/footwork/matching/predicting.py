"""Where the controller will take a character if its stick is held, worked out inside a tick.

A copy of the body is steered and turned by the real code. If anything is near the path that this
gives, the copy walks it again with the real collision.
"""

from footwork.collision.shapes import Capsule
from footwork.collision.sweeps import sweep_capsule
from footwork.jit import Record, Table, routine, shared
from footwork.math import ZERO, Vec3
from footwork.math.rotations import angle_about
from footwork.movement.body import Body
from footwork.movement.facing import turn
from footwork.movement.mover import MOST_EVENTS, Mover
from footwork.movement.steering import count_slices, steer
from footwork.movement.walking import walk_along_floor

WAYPOINT_TIME = 1 / 6
MOST_WAYPOINTS = 12


class Waypoint(Record):
    place: Vec3
    yaw: float  # In radians, to the left.


@routine
def _walk_ahead(mover: Mover, ghost: Body, path: Table[Waypoint], count: int, hits: bool) -> None:
    copy, slices, yaw = (
        Mover(ghost, mover.settings, mover.rules, mover.work),
        count_slices(WAYPOINT_TIME),
        0.0,
    )
    ghost.event_count = MOST_EVENTS  # So that it emits none.
    for index in range(count):
        move, facing = ZERO, ghost.facing
        for _ in range(slices):
            move += steer(copy, WAYPOINT_TIME / slices)
        turn(copy, 0.5 * WAYPOINT_TIME)
        turn(copy, 0.5 * WAYPOINT_TIME)
        ghost.conveyor = ZERO  # The legs do not walk what a belt carries.
        if hits and ghost.floor.found:
            walk_along_floor(copy, move, WAYPOINT_TIME)
        else:
            ghost.position += move + ghost.added_velocity * WAYPOINT_TIME
        yaw += angle_about(ghost.up, facing, ghost.facing)
        path[index].place, path[index].yaw = ghost.position - mover.body.position, yaw


@routine
def _is_clear(mover: Mover, path: Table[Waypoint], count: int) -> bool:
    """For all of the capsule that is above a step, from every second waypoint to the next."""
    body, last = mover.body, ZERO
    lift = min(mover.settings.walk.step_height, body.height - 2.0 * body.radius)
    base, axis = (
        body.position + body.up * (body.radius + lift),
        body.height - 2.0 * body.radius - lift,
    )
    for index in range((count - 1) % 2, count, 2):
        capsule, move = Capsule(base + last, body.up * axis, body.radius), path[index].place - last
        if move.dot(move) > 0.0 and sweep_capsule(mover.work.nearby, capsule, move).found:
            return False
        last = path[index].place
    return True


@shared
def predict(mover: Mover, ghosts: Table[Body], path: Table[Waypoint], count: int) -> None:
    """Places from its feet, in the world's axes, and turns from its facing."""
    work, row = mover.work, mover.work.nearby.row
    traced = work.traces[row].count if len(work.traces) else 0
    for attempt in range(2):
        ghosts[work.member] = mover.body
        _walk_ahead(mover, ghosts[work.member], path, count, attempt == 1)
        if (
            attempt == 0
            and not mover.settings.walk.stop_at_ledges
            and _is_clear(mover, path, count)
        ):
            break
    if len(work.traces):
        work.traces[row].count = traced


@routine
def waypoint_at(path: Table[Waypoint], start: Waypoint, time: float) -> tuple[Vec3, float]:
    """`start` stands for time 0."""
    steps = min(time / WAYPOINT_TIME, len(path) - 1e-9)
    index = int(steps - 1e-9)
    a, b, share = path[index - 1] if index else start, path[index], steps - index
    return a.place + (b.place - a.place) * share, a.yaw + (b.yaw - a.yaw) * share
