"""A character in the middle of a tick, and the things it can ask of the world."""

from typing import NamedTuple

from footwork.collision.nearby import Nearby, fetch, sweep_capsule
from footwork.collision.shapes import Capsule, Hit, swept_box
from footwork.jit import Record, Table, inlined, routine
from footwork.math import Vec3
from footwork.movement.body import SKIN, Body
from footwork.movement.names import key_of
from footwork.movement.settings import SharedSettings

MOST_EVENTS = 24
"""For one character in one tick. The built-in modes emit a handful at most."""

JUMP_EVENT = key_of("jump")
LAND_EVENT = key_of("land")
STEP_EVENT = key_of("step")
HIT_EVENT = key_of("hit")
MODE_EVENT = key_of("mode")
STUCK_EVENT = key_of("stuck")


class EventRow(Record):
    kind: int
    character: int
    tick: int
    position: Vec3
    normal: Vec3
    amount: float
    triangle: int
    mode: int
    next_mode: int


class Workspace(Record):
    """What one thread needs to run a tick for rows `start` to `stop`."""

    bodies: Table[Body]
    settings: Table[SharedSettings]
    start: int
    stop: int
    tick: int
    seconds: float
    ends_frame: bool  # Whether this tick uses the frame's input up.
    nearby: Nearby
    events: Table[EventRow]
    event_count: int


class Mover(NamedTuple):
    body: Body
    settings: SharedSettings
    work: Workspace


@inlined
def mover_of(work: Workspace, body: Body) -> Mover:
    return Mover(body, work.settings[body.settings_row], work)


@inlined
def capsule_at(body: Body, feet: Vec3) -> Capsule:
    """The body's capsule, with its skin."""
    axis = body.up * (body.height - 2.0 * body.radius)
    return Capsule(feet + body.up * body.radius, axis, body.radius + SKIN)


@routine
def expect_move(mover: Mover, move: Vec3, drop: float) -> None:
    """Fetch the triangles for a move, the slides it may turn into, and a sweep down after it."""
    body = mover.body
    base, axis, radius = capsule_at(body, body.position)
    widened = Capsule(base, axis, radius + move.length())
    fetch(mover.work.nearby, swept_box(widened, body.up * -drop))


@routine
def sweep(mover: Mover, feet: Vec3, move: Vec3) -> Hit:
    """What the capsule would hit if it moved from `feet`. Nothing is moved."""
    return sweep_capsule(mover.work.nearby, capsule_at(mover.body, feet), move)


@routine
def reach(mover: Mover, feet: Vec3, move: Vec3) -> Vec3:
    """Where a move from `feet` would end, stopping at whatever is in the way."""
    return feet + move * sweep(mover, feet, move).fraction


@inlined
def is_walkable(mover: Mover, normal: Vec3) -> bool:
    return normal.dot(mover.body.up) >= mover.settings.walk.walkable_cosine


@routine
def change_mode(mover: Mover, mode: int, seconds_left: float) -> None:
    """Queue a change of mode, and hand the new mode what `physics` has not used of the tick."""
    mover.body.next_mode = mode
    mover.body.time_left += seconds_left


@routine
def emit(mover: Mover, kind: int, amount: float, normal: Vec3, triangle: int) -> None:
    body, work = mover.body, mover.work
    if body.event_count == MOST_EVENTS:
        return
    event = work.events[work.event_count]
    event.kind, event.character, event.tick = kind, body.id, work.tick
    event.position, event.normal, event.amount = body.position, normal, amount
    event.triangle, event.mode, event.next_mode = triangle, body.mode, body.next_mode
    body.event_count += 1
    work.event_count += 1


@routine
def touch_wall(mover: Mover, hit: Hit, blocking: Vec3) -> None:
    """Note a hit that stops motion against `blocking`. Leaning on a wall is one event."""
    body = mover.body
    arrival = body.previous_velocity
    was_free = body.previous_wall.length() == 0.0
    ran_into = -arrival.dot(blocking) > 0.3 * arrival.length() + SKIN
    if (was_free or ran_into) and body.wall.dot(hit.normal) < 0.9:
        emit(mover, HIT_EVENT, max(-body.velocity.dot(blocking), 0.0), hit.normal, hit.triangle)
    body.wall = hit.normal
