"""A character in the middle of a tick, and the things it can ask of the world."""

from typing import Annotated, NamedTuple

from footwork.collision.nearby import Nearby, fetch_for_move
from footwork.collision.pieces import Colliders, is_added, piece_of, velocity_at
from footwork.collision.shapes import Capsule, Hit, swept_box
from footwork.collision.sweeps import sweep_capsule
from footwork.jit import Record, Table, inlined, outlined, routine
from footwork.jit.names import key_of
from footwork.math import Vec3
from footwork.movement.body import RECENT_EVENTS, SKIN, Body
from footwork.movement.settings import Rules, SharedSettings
from footwork.scene.tables import SceneTables

MOST_EVENTS = 32
"""For one character in one tick. The built-in modes emit a handful at most."""
MOST_TRACED_SWEEPS = 512
MOST_CONTACTS = 8

_SAME_WAY = 0.999
_BUMP = 0.5  # In m/s.

JUMP_EVENT = key_of("jump")
LAND_EVENT = key_of("land")
STEP_EVENT = key_of("step")
HIT_EVENT = key_of("hit")
MODE_EVENT = key_of("mode")
MODE_LOOP_EVENT = key_of("mode_loop")
STUCK_EVENT = key_of("stuck")
CRUSH_EVENT = key_of("crush")
FOOTSTEP_EVENT = key_of("footstep")
IMPACT_EVENT = key_of("impact")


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
    reason: int
    prop: int  # The slot of the one that it happened to; or 0.
    impulse: float


class TracedSweep(Record):
    purpose: int
    mode: int
    start: Vec3
    move: Vec3
    hit: Hit


class Trace(Record):
    """The sweeps of a watched character in the current tick."""

    count: int
    sweeps: Table[TracedSweep]  # Empty for one that is not watched.


class Touch(Record):
    point: Vec3
    normal: Vec3
    triangle: int


class Touches(Record):
    """What one character has touched in a tick. `body.contact_count` says how many there are."""

    rows: Annotated[Table[Touch], MOST_CONTACTS]


class ModeSlot(Record):
    key: int
    rules: Table[Rules]  # By settings row.


class Workspace(Record):
    """What one thread needs to run a tick."""

    bodies: Table[Body]
    settings: Table[SharedSettings]
    modes: Table[ModeSlot]
    traces: Table[Trace]  # By character; empty if none is watched.
    touches: Table[Touches]  # By character.
    scene: Table[SceneTables]  # One row.
    member: int  # Which thread's it is.
    tick: int
    seconds: float
    ticks_left: int  # In this step or advance, this one included. The last uses the input up.
    pace: float  # The time of that step's or advance's ticks, over the frame's own.
    nearby: Nearby
    events: Table[EventRow]
    event_count: int
    status: int


class Mover(NamedTuple):
    """What a hook is given. `body` is the character's state, to read and to change.

    `settings` has the tables `capsule`, `walk`, `jump` and `crouch`. The other fields are
    footwork's own, and may change.
    """

    body: Body
    settings: SharedSettings
    rules: Rules
    work: Workspace


@inlined
def slot_of(work: Workspace, mode: int) -> int:
    """A mode's place in this world, or -1 if it has no such mode."""
    for slot in range(len(work.modes)):
        if work.modes[slot].key == mode:
            return slot
    return -1


@inlined
def mover_of(work: Workspace, row: int) -> Mover:
    body = work.bodies[row]
    rules = work.modes[slot_of(work, body.mode)].rules[body.settings_row]
    return Mover(body, work.settings[body.settings_row], rules, work)


@inlined
def focus(work: Workspace, row: int) -> None:
    """Turn a workspace to another character."""
    nearby, body = work.nearby, work.bodies[row]
    nearby.row, nearby.whole, nearby.passing = row, False, body.swallowed_by
    nearby.layers = work.settings[body.settings_row].collides_with
    nearby.up, nearby.sole = body.up, body.position + body.up * body.radius
    nearby.clearance, nearby.ground = body.radius - SKIN, body.floor.normal


@inlined
def colliders_of(mover: Mover) -> Colliders:
    return mover.work.nearby.colliders[0]


@inlined
def capsule_at(body: Body, feet: Vec3) -> Capsule:
    """The body's capsule, with its skin."""
    axis = body.up * (body.height - 2.0 * body.radius)
    return Capsule(feet + body.up * body.radius, axis, body.radius + SKIN)


@inlined
def middle_of(body: Body) -> Vec3:
    return body.position + body.up * (0.5 * body.height)


@routine
def expect_move(mover: Mover, move: Vec3, rise: float, drop: float) -> None:
    """Fetch the triangles for a move, the slides it may turn into, and sweeps up and down."""
    body = mover.body
    base, axis, radius = capsule_at(body, body.position)
    widened = Capsule(base, axis + body.up * rise, radius + move.length() + 2.0 * SKIN)
    fetch_for_move(mover.work.nearby, swept_box(widened, body.up * -drop), move)


@routine
def note_sweep(mover: Mover, start: Vec3, move: Vec3, hit: Hit, purpose: int) -> None:
    if len(mover.work.traces):
        trace = mover.work.traces[mover.work.nearby.row]
        if trace.count < len(trace.sweeps):
            row = trace.sweeps[trace.count]
            row.purpose, row.mode, row.start = purpose, mover.body.mode, start
            row.move, row.hit = move, hit
            trace.count += 1


@routine
def probe(mover: Mover, feet: Vec3, move: Vec3, purpose: int) -> Hit:
    """What the capsule would hit if it moved from `feet`. `purpose` is for `explain`."""
    hit = sweep_capsule(mover.work.nearby, capsule_at(mover.body, feet), move)
    note_sweep(mover, feet, move, hit, purpose)
    return hit


@routine
def reach(mover: Mover, feet: Vec3, move: Vec3, purpose: int) -> Vec3:
    """Where a move from `feet` would end, stopping at whatever is in the way."""
    return feet + move * probe(mover, feet, move, purpose).fraction


@inlined
def is_walkable(mover: Mover, normal: Vec3) -> bool:
    """Whether a surface with this normal is flat enough to stand on."""
    return normal.dot(mover.body.up) >= mover.settings.walk.walkable_cosine


@routine
def queue_mode(mover: Mover, mode: int, reason: int, seconds_left: float) -> bool:
    body = mover.body
    if mode == body.mode or slot_of(mover.work, mode) < 0:
        return False
    body.next_mode, body.reason = mode, reason
    body.time_left = min(body.time_left + max(seconds_left, 0.0), mover.work.seconds)
    return True


@routine
def record_event(mover: Mover, kind: int, amount: float, normal: Vec3, triangle: int) -> None:
    body, work = mover.body, mover.work
    if body.event_count >= MOST_EVENTS or work.event_count == len(work.events):
        return
    event = work.events[work.event_count]
    event.kind, event.character, event.tick = kind, body.id, work.tick
    event.position, event.normal, event.amount = body.position, normal, amount
    event.triangle, event.mode, event.next_mode = triangle, body.mode, body.next_mode
    event.reason, event.prop, event.impulse = body.reason, 0, 0.0
    _note_kind(body, kind)
    body.event_count += 1
    work.event_count += 1


@outlined
def _note_kind(body: Body, kind: int) -> None:
    """Each kind takes one place, or a run of steps would push a landing out."""
    place = body.event_count % RECENT_EVENTS
    for index in range(RECENT_EVENTS - 1, -1, -1):
        noted = body.recent_events[index]
        noted.key = noted.key if body.event_count else 0
        place = index if noted.key == 0 or noted.key == kind else place
    body.recent_events[place].key = kind


@routine
def had_event(body: Body, kind: int) -> bool:
    """Whether one of this tick's events was of a kind."""
    found = False
    for index in range(min(body.event_count, RECENT_EVENTS)):
        found |= body.recent_events[index].key == kind
    return found


@outlined
def note_contact(mover: Mover, point: Vec3, normal: Vec3, triangle: int) -> None:
    """One for each side of each piece, however often it is met."""
    body, work = mover.body, mover.work
    if not len(work.touches):
        return
    touches, place = work.touches[work.nearby.row].rows, body.contact_count
    for index in range(body.contact_count):
        known = touches[index]
        if piece_of(known.triangle) == piece_of(triangle) and known.normal.dot(normal) > _SAME_WAY:
            place = index
    if place < MOST_CONTACTS:
        touch, body.contact_count = touches[place], max(body.contact_count, place + 1)
        touch.point, touch.normal, touch.triangle = point, normal, triangle


@routine
def touch_wall(mover: Mover, hit: Hit, blocking: Vec3) -> None:
    """Note a hit that stops motion against `blocking`. Leaning on a wall is one event."""
    body = mover.body
    arrival = body.previous_velocity
    was_free = body.previous_wall.length() == 0.0
    ran_into = -arrival.dot(blocking) > 0.3 * arrival.length() + SKIN
    piece = piece_of(hit.triangle)
    if is_added(piece) and mover.work.scene[0].setups[piece].is_prop:
        # One who pushes it catches up with it again and again.
        own = velocity_at(colliders_of(mover).rows[piece], hit.point, mover.work.seconds)
        was_free, ran_into = False, (own - arrival - body.base_velocity).dot(blocking) > _BUMP
    if (was_free or ran_into) and body.wall.dot(hit.normal) < 0.9:
        record_event(
            mover, HIT_EVENT, max(-body.velocity.dot(blocking), 0.0), hit.normal, hit.triangle
        )
    body.wall = hit.normal
    note_contact(mover, hit.point, hit.normal, hit.triangle)
