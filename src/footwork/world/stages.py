"""What happens to every character before and after its mode runs."""

from footwork.jit import kernel, routine
from footwork.math import ZERO
from footwork.math.springs import decay
from footwork.movement.body import NO_FLOOR, SKIN
from footwork.movement.facing import turn
from footwork.movement.fitting import change_stance, push_out
from footwork.movement.floor import LEVEL_WITH, find_floor
from footwork.movement.mover import Mover, Workspace, mover_of
from footwork.movement.names import FALL, WALK
from footwork.movement.steering import set_velocity

_PLACING_DEPTH = 2 * SKIN


@kernel
def begin_tick(work: Workspace) -> int:
    """Take input, change stance and apply pushes. Returns a mode that has work to do, or 0."""
    waiting, work.event_count = 0, 0
    for row in range(work.start, work.stop):
        body = work.bodies[row]
        if not body.alive:
            continue
        mover = mover_of(work, body)
        body.busy, body.fresh, body.time_left = True, True, work.seconds
        body.mode_changes, body.event_count = 0, 0
        if body.jump_pressed:
            body.jump_pressed, body.jump_wanted = False, True
            body.jump_buffer = mover.settings.jump.buffer_time
        change_stance(mover)
        if body.disturbed:
            push_out(mover)
        body.previous_position, body.previous_velocity = body.position, body.velocity
        body.previous_facing, body.previous_step_lag = body.facing, body.step_lag
        body.previous_wall, body.wall = body.wall, ZERO
        if body.launching or body.impulse.dot(body.impulse) > 0.0:
            _throw(mover)
        waiting = waiting or body.mode
    return waiting


@routine
def _throw(mover: Mover) -> None:
    body = mover.body
    velocity = body.launch if body.launching else body.velocity
    velocity += body.impulse / mover.settings.capsule.mass
    body.launching, body.impulse, body.jumping, body.previous_wall = False, ZERO, False, ZERO
    if velocity.dot(body.up) > LEVEL_WITH:
        body.floor, body.walked_off = NO_FLOOR, False
    set_velocity(body, velocity.across(body.up) if body.floor.found else velocity)


@kernel
def end_tick(work: Workspace) -> int:
    """Turn, and let timers run down. Returns how many events the tick has emitted."""
    for row in range(work.start, work.stop):
        body = work.bodies[row]
        if not body.alive:
            continue
        mover = mover_of(work, body)
        turn(mover, work.seconds)
        if body.jump_wanted:
            body.jump_buffer -= work.seconds
            body.jump_wanted = body.jump_buffer > -1e-9
        if body.step_lag != 0.0:
            lag = body.step_lag * decay(mover.settings.walk.step_smoothing_halflife, work.seconds)
            body.step_lag = lag if abs(lag) > LEVEL_WITH else 0.0
        body.disturbed = body.stuck
        if work.ends_frame:
            body.stick, body.force = ZERO, ZERO
    return work.event_count


@kernel
def place(work: Workspace) -> None:
    """See whether bodies that were just put down are standing, without moving them."""
    for row in range(work.start, work.stop):
        body = work.bodies[row]
        if not (body.alive and body.placed):
            continue
        body.placed, body.disturbed = False, True
        floor = find_floor(mover_of(work, body), body.position, _PLACING_DEPTH).floor
        standing = floor.found and body.velocity.dot(body.up) <= LEVEL_WITH
        body.floor = floor if standing else NO_FLOOR
        set_velocity(body, body.velocity.across(body.up) if standing else body.velocity)
        body.previous_position, body.wall = body.position, ZERO
        body.step_lag, body.previous_step_lag, body.walked_off = 0.0, 0.0, False
        mode = WALK if standing else FALL
        if body.mode == 0:
            body.mode, body.entering = mode, True
        body.next_mode = 0 if mode == body.mode else mode
