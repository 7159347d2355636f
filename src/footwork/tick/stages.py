"""What happens to a character in a tick, apart from its mode. `program.py` has their order."""

from footwork.jit import Record, Table, kernel, routine
from footwork.math import ZERO
from footwork.math.springs import decay
from footwork.movement import drifting, layers, riding, solids, tilting, triggers
from footwork.movement.body import FALL, NO_FLOOR, SKIN, TELEPORTED, WALK, Body
from footwork.movement.facing import turn
from footwork.movement.fitting import change_stance, push_out
from footwork.movement.floor import LEVEL_WITH, find_floor
from footwork.movement.holding import release, tear_off
from footwork.movement.mover import Mover, Workspace, focus, mover_of, queue_mode
from footwork.movement.solid_grid import SolidGrid
from footwork.movement.steering import set_velocity
from footwork.movement.support import feel_floor, leave_floor

_PLACING_DEPTH = 2 * SKIN


class NoData(Record):
    pass


class LayerData(Record):
    layers: Table[layers.LayeredMoves]


@kernel
def take_input(work: Workspace, _: NoData, row: int) -> None:
    body = work.bodies[row]
    body.busy, body.fresh, body.time_left = True, True, work.seconds
    body.mode_changes, body.event_count, body.thrown = 0, 0, False
    if body.jump_pressed:
        body.jump_pressed, body.jump_wanted = False, True
        body.jump_buffer = work.settings[body.settings_row].jump.buffer_time
    body.previous_position, body.previous_velocity = body.position, body.velocity
    body.previous_facing, body.previous_up = body.facing, body.up
    body.added_velocity, body.carried, body.contact_count = ZERO, ZERO, 0
    body.previous_wall, body.wall, body.previous_step_lag = body.wall, ZERO, body.step_lag


@kernel
def drift(work: Workspace, _: NoData, row: int) -> None:
    if work.bodies[row].drift != ZERO:
        drifting.drift(mover_of(work, row))


@kernel
def ride_platforms(work: Workspace, _: NoData, row: int) -> None:
    mover = mover_of(work, row)
    if mover.rules.collides:
        riding.ride_platforms(mover)


@kernel
def keep_up_with_props(work: Workspace, _: NoData, row: int) -> None:
    if work.bodies[row].wall != ZERO:
        riding.keep_up_with_props(mover_of(work, row))


@kernel
def follow_gravity(work: Workspace, _: NoData, row: int) -> None:
    tilting.follow_gravity(mover_of(work, row))


@kernel
def feel_the_floor(work: Workspace, _: NoData, row: int) -> None:
    if work.bodies[row].floor.found:
        feel_floor(mover_of(work, row))


@kernel
def fit_and_throw(work: Workspace, _: NoData, row: int) -> None:
    """Change stance, push out, and apply launches and impulses. Runs again for a new mode."""
    mover = mover_of(work, row)
    body = mover.body
    body.refit = False
    change_stance(mover)
    if not mover.rules.collides:
        body.stuck, body.crushed, body.swallowed_by, body.outside = False, False, 0, False
    elif body.disturbed or not body.outside:
        push_out(mover)
    if body.launching or body.impulse.dot(body.impulse) > 0.0:
        _throw(mover)


@routine
def _throw(mover: Mover) -> None:
    body = mover.body
    # A launch replaces `velocity`, which is the true one only in the air.
    frame = ZERO if body.floor.found or body.hold.held else body.base_velocity
    body.thrown = True
    if body.hold.held:
        leave_floor(body)
        tear_off(mover)
    velocity = body.launch - frame if body.launching else body.velocity
    body.velocity = velocity + body.impulse / mover.settings.capsule.mass
    body.launching, body.impulse, body.jumping, body.previous_wall = False, ZERO, False, ZERO
    if body.velocity.dot(body.up) > LEVEL_WITH:
        leave_floor(body)
        body.walked_off = False
    set_velocity(body, body.velocity.across(body.up) if body.floor.found else body.velocity)


@kernel
def propose_layers(work: Workspace, data: LayerData, row: int) -> None:
    body = work.bodies[row]
    if body.layer_count:
        layers.propose(mover_of(work, row), data.layers[row])
        if body.override and body.hold.held:
            tear_off(mover_of(work, row))


@kernel
def expire_layers(work: Workspace, data: LayerData, row: int) -> None:
    if work.bodies[row].layer_count:
        layers.expire(mover_of(work, row), data.layers[row])


@kernel
def note_solid(work: Workspace, grid: SolidGrid, row: int) -> None:
    solids.note_solid(mover_of(work, row), grid.solids[row])


@kernel
def keep_apart(work: Workspace, grid: SolidGrid, row: int) -> None:
    solids.keep_apart(mover_of(work, row), grid, row)


@kernel
def finish(work: Workspace, _: NoData, row: int) -> None:
    """Turn, and let timers run down."""
    mover = mover_of(work, row)
    body = mover.body
    turn(mover, work.seconds)
    drifting.stop_drifting(body)
    if body.jump_wanted:
        body.jump_buffer -= work.seconds
        body.jump_wanted = body.jump_buffer > -1e-9
    if body.step_lag != 0.0:
        lag = body.step_lag * decay(mover.settings.walk.step_smoothing_halflife, work.seconds)
        body.step_lag = lag if abs(lag) > LEVEL_WITH else 0.0
    body.disturbed = body.stuck or body.refit
    body.pressed, body.crouch_was_held = 0, body.crouch_held
    body.override, body.speed_change = 0, 0.0
    if work.ticks_left == 1:
        body.stick, body.force = ZERO, ZERO
    if len(work.nearby.fences):
        work.nearby.fences[row].count = 0


@kernel
def sense_triggers(work: Workspace, _: NoData, row: int) -> None:
    triggers.sense_triggers(mover_of(work, row))


@kernel
def place(work: Workspace, start: int, stop: int) -> None:
    """See whether bodies that were just put down are standing, without moving them."""
    for row in range(start, stop):
        body = work.bodies[row]
        if not (body.alive and body.placed):
            continue
        body.swallowed_by, body.outside, body.stuck = 0, False, body.crushed
        release(body, work.tick)
        focus(work, row)
        is_new, body.mode = body.mode == 0, body.mode or FALL
        mover = mover_of(work, row)
        floor = find_floor(mover, body.position, _PLACING_DEPTH).floor
        keeps_mode = mover.rules.survives_teleport or _has_asked_for_a_mode(body)
        standing = floor.found and body.velocity.dot(body.up) <= LEVEL_WITH and not keeps_mode
        body.floor = floor if standing else NO_FLOOR
        set_velocity(body, body.velocity.across(body.up) if standing else body.velocity)
        body.previous_position, body.previous_up, body.wall = body.position, body.up, ZERO
        body.base_velocity, body.conveyor, body.slippery = ZERO, ZERO, False
        body.drift, body.under_head, body.contact_count = ZERO, 0, 0
        body.step_lag, body.previous_step_lag = 0.0, 0.0
        body.placed, body.disturbed, body.walked_off = False, True, False
        if is_new or (body.entering and not keeps_mode):
            body.mode, body.next_mode, body.entering = WALK if standing else FALL, 0, True
        elif not keeps_mode:
            body.next_mode = 0
            queue_mode(mover, WALK if standing else FALL, TELEPORTED, 0.0)


@routine
def _has_asked_for_a_mode(body: Body) -> bool:
    """Whether `set_mode` has asked for a mode that is neither walking nor falling."""
    return body.next_mode != 0 and body.next_mode != WALK and body.next_mode != FALL
