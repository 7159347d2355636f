"""The inputs that take a character over a link. Trials and agents run this same code."""

import math

from footwork.jit import Record, inlined, routine, shared
from footwork.jit.names import key_of
from footwork.math import ZERO, Vec3
from footwork.movement.body import FALL, WALK
from footwork.movement.mover import Mover, Workspace, mover_of
from footwork.movement.steering import capped, gravity, top_speed
from footwork.navigation.driving import (
    SWIM,
    coasting,
    drive,
    drive_to,
    lag_of,
    speed_before,
    swim_up,
)
from footwork.scene.placing import pose_at_home

RUNNING, DONE, FAILED = range(3)
NEVER = 1e9
DROP, JUMP, CROUCH, LIFT = key_of("drop"), key_of("jump"), key_of("crouch"), key_of("lift")

NEAR_ENOUGH, SLOW_ENOUGH = 0.12, 0.5
"""An agent begins a stunt this near to its start, in m, and this slowly, in m/s."""
AT_A_STOP = 0.2  # In m.

_RUN_UP, _AWAY, _LANDED, _BOARDING, _ALIGHTING = range(5)
_A_FALL = 0.25  # Less time in the air is only a stumble, in s.
_LINE = 1.0  # It steers at a point this far along its line, in m.


class Stunt(Record):
    """Places are in the world."""

    start: Vec3
    heading: Vec3
    speed: float  # Of the stick.
    jump_at: float  # How far along the heading; or NEVER.
    button: int  # Pressed there in place of jump.
    aim: Vec3  # Where it steers in the air, and comes to rest.
    has_aim: bool
    is_walked: bool  # It never leaves the ground, and needs no stop at its start.
    crouches: bool  # If it is not walked, then only while it holds on to something.
    leave_above: float  # It jumps off what it holds this far above its start,
    leave_after: float  # or after this long.
    lift: int  # A platform's slot; or 0.
    boards_at: Vec3  # That platform's own position at the two stops,
    alights_at: Vec3
    deck: Vec3  # the way from there to where it is ridden,
    stay: float  # and the seconds for which it must still wait, to be boarded.
    patience: float  # In s.


class StuntState(Record):
    phase: int
    seconds: float
    held: float  # Seconds in a mode other than walking and falling; or in a walk, of falling.
    kind: int  # The last such mode; or else how it left the ground.


@routine
def begin(progress: StuntState) -> None:
    progress.phase, progress.kind = _RUN_UP, 0
    progress.seconds, progress.held = 0.0, 0.0


@inlined
def is_settled(mover: Mover) -> bool:
    return (mover.body.mode == WALK and mover.body.floor.found) or mover.body.mode == SWIM


@routine
def is_stopping(mover: Mover) -> bool:
    drift = mover.body.velocity.across(mover.body.up).length() * max(lag_of(mover), 0.25)
    return coasting(mover).length() < NEAR_ENOUGH and drift < 2.0 * NEAR_ENOUGH


@routine
def _press_jump(mover: Mover) -> None:
    mover.body.jump_pressed, mover.body.jump_held = True, True


@routine
def _run_up(mover: Mover, stunt: Stunt, progress: StuntState) -> None:
    body = mover.body
    gone = (body.position - stunt.start).dot(stunt.heading)
    ahead = stunt.start + stunt.heading * (gone + _LINE) - body.position
    body.stick = ahead.across(body.up).unit() * stunt.speed
    # The press is taken in the next tick.
    if gone + 1.5 * body.velocity.dot(stunt.heading) * mover.work.seconds >= stunt.jump_at:
        if stunt.button and not progress.kind:
            body.pressed = stunt.button
        elif not progress.kind:
            _press_jump(mover)
        progress.kind = JUMP


@routine
def _fly(mover: Mover, stunt: Stunt) -> None:
    """Steer so as to come down on the aim, or push at the wall under it."""
    body, up = mover.body, mover.body.up
    way, pull = stunt.aim - body.position, max(gravity(mover).length(), 1e-6)
    rising, rise = body.velocity.dot(up), way.dot(up)
    spare = rising * rising - 2.0 * pull * rise
    seconds = (rising + math.sqrt(max(spare, 0.0))) / pull
    is_behind = stunt.jump_at == NEVER and way.dot(stunt.heading) < 0.0 and rise < 0.0
    if is_behind and abs((stunt.start - body.position).dot(up)) < 1.5 * body.radius:
        body.stick = ZERO  # Or it would come down on the edge again.
    elif spare < 0.0 or seconds < 0.05 or (body.previous_wall != ZERO and rise > 0.0):
        body.stick = way.across(up).unit()
    else:
        wanted = way.across(up) / seconds
        error = wanted - body.velocity.across(up)
        body.stick = capped(wanted / max(top_speed(mover), 1e-9) + error, 1.0)


@routine
def _hold_on(mover: Mover, stunt: Stunt, progress: StuntState) -> None:
    body = mover.body
    progress.kind, progress.held = body.mode, progress.held + mover.work.seconds
    body.stick, body.crouch_held = stunt.heading * stunt.speed, stunt.crouches
    is_high = (body.position - stunt.start).dot(body.up) >= stunt.leave_above
    if (is_high or progress.held >= stunt.leave_after) and body.hold.held:
        _press_jump(mover)
    if body.jump_held and stunt.has_aim and stunt.leave_above < NEVER:
        body.stick = (stunt.aim - body.position).across(body.up).unit()


@routine
def _ride(mover: Mover, stunt: Stunt, progress: StuntState) -> int:
    scene, body, slot = mover.work.scene[0], mover.body, stunt.lift
    if not 0 < slot < len(scene.states):
        return FAILED
    if not (scene.states[slot].alive and scene.setups[slot].has_route):
        return FAILED
    state, progress.kind = scene.states[slot], LIFT
    deck = state.position + stunt.deck
    if progress.phase == _RUN_UP:
        clock = state.clock + (-stunt.stay if state.is_reversed else stunt.stay)
        now, later = state.position, pose_at_home(scene, slot, clock)[0]
        if max((now - stunt.boards_at).length(), (later - stunt.boards_at).length()) < AT_A_STOP:
            progress.phase = _BOARDING
    elif progress.phase == _BOARDING and (state.position - stunt.alights_at).length() < AT_A_STOP:
        progress.phase = _ALIGHTING
    if progress.phase == _BOARDING and (deck - body.position).dot(body.up) > body.height:
        return FAILED
    on_board = deck if progress.phase == _BOARDING else stunt.aim
    drive_to(mover, stunt.start if progress.phase == _RUN_UP else on_board)
    is_off = (
        progress.phase == _ALIGHTING and (stunt.aim - body.position).length() < 3.0 * NEAR_ENOUGH
    )
    return DONE if is_off and is_settled(mover) else RUNNING


@routine
def _walk_over(mover: Mover, stunt: Stunt, progress: StuntState) -> int:
    body, way = mover.body, (stunt.aim - mover.body.position).across(mover.body.up)
    progress.held += mover.work.seconds * (body.mode == FALL)
    progress.kind = CROUCH if stunt.crouches else DROP if progress.held > _A_FALL else WALK
    body.crouch_held = stunt.crouches
    speed = min(stunt.speed * mover.settings.walk.max_speed, top_speed(mover))
    is_flush = stunt.speed == 1.0
    if not is_flush:
        speed = min(speed, speed_before(mover, way.length(), 0.0))
    drive(mover, way.unit() * speed)
    is_past = way.dot(stunt.heading) < NEAR_ENOUGH and way.length() < 1.0
    return DONE if is_past and is_settled(mover) and (is_flush or is_stopping(mover)) else RUNNING


@shared
def perform(work: Workspace, row: int, stunt: Stunt, progress: StuntState) -> int:
    """Give one tick's input."""
    mover = mover_of(work, row)
    body = mover.body
    progress.seconds += work.seconds
    if progress.seconds > stunt.patience or body.stuck:
        return FAILED
    if stunt.lift:
        return _ride(mover, stunt, progress)
    if stunt.is_walked:
        return _walk_over(mover, stunt, progress)

    if not is_settled(mover):
        progress.phase, progress.kind = _AWAY, progress.kind or DROP
    elif progress.phase == _AWAY:
        progress.phase, body.jump_held, body.crouch_held = _LANDED, False, False
    if progress.phase == _RUN_UP:
        _run_up(mover, stunt, progress)
    elif progress.phase == _LANDED:
        drive(mover, ZERO)
        if not (stunt.has_aim and swim_up(mover, stunt.aim)) and is_stopping(mover):
            return DONE
    elif body.mode != FALL:
        _hold_on(mover, stunt, progress)
    elif stunt.has_aim and (
        progress.held > 0.0 or min(stunt.leave_above, stunt.leave_after) == NEVER
    ):
        _fly(mover, stunt)
    else:
        body.stick = stunt.heading * stunt.speed
    return RUNNING
