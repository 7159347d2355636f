"""Animation's two steps of a tick: `lead` before the move mode, and `follow` after it."""

import math

from footwork.animation.baked import (
    HINTED,
    RATE_WARPED,
    ROOT_MOTION,
    BakedAction,
    BakedMachine,
    BakedState,
    Whole,
)
from footwork.animation.cadence import note_the_grade, quicken, usual_step
from footwork.animation.cues import StateCues, holds, share_played
from footwork.animation.limbs import UP
from footwork.animation.notifying import heaviest, notify, step_in_blend, step_in_clip
from footwork.animation.playback import (
    Playback,
    Playhead,
    advance,
    blend_velocity,
    blended_move,
    change_between,
    clip_time,
    mix_of,
    root_move,
    state_of,
    switch,
    weight_of_before,
)
from footwork.animation.warping import axes_of, correction
from footwork.jit import Record, Table, kernel, routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import direction_to_local, direction_to_world
from footwork.math.rotations import angle_about, turned
from footwork.movement.body import Body
from footwork.movement.climbing import climb_point
from footwork.movement.floor import LEVEL_WITH
from footwork.movement.layers import HORIZONTAL, OVERRIDE
from footwork.movement.mover import Mover, Workspace, had_event, mover_of
from footwork.movement.steering import capped, ground_stick, set_velocity, top_speed
from footwork.movement.support import leave_floor
from footwork.physics.limbs import RAGDOLL
from footwork.rig.root_motion import root_delta

LONGEST_STRIDE = 1.3
"""Times the clip's own, under stride warping."""

_QUICKEST_BLEND = 0.07  # Seconds from one clip to another. A quicker change is inertialized.
_JOLT_HALFLIFE = 0.1
_SLOWEST_RATE, _FASTEST_RATE = 0.5, 2.0


class Setup(Record):
    """A machine linked to one world's tables, with its animator's options."""

    machine: BakedMachine
    cues: Table[StateCues]  # By state.
    warps_strides: bool
    footsteps: bool


class AnimatedRows(Record):
    setups: Table[Setup]
    setup_of: Table[Whole]  # By character: a setup's index, plus 1.
    playbacks: Table[Playback]


@routine
def own_velocity(body: Body) -> Vec3:
    """Level, and as the character sees it."""
    return direction_to_local(axes_of(body), (body.velocity + body.added_velocity).across(body.up))


@routine
def _point_for(state: BakedState, playback: Playback, body: Body) -> Vec3:
    """Where gameplay leads, the blend follows the body; where the clip does, the stick."""
    leads = state.driver == ROOT_MOTION or state.driver == HINTED
    velocity = playback.asked if leads else own_velocity(body)
    return velocity if state.is_planar else Vec3(0.0, 0.0, velocity.length())


@routine
def _enter(machine: BakedMachine, playback: Playback, body: Body, index: int) -> None:
    switch(machine, playback, index, _point_for(machine.states[index], playback, body))


@routine
def _acts_with_legs(setup: Setup, playback: Playback) -> bool:
    actions = setup.machine.actions
    return 0 < playback.action <= len(actions) and actions[playback.action - 1].has_legs


@routine
def _fit_the_cadence(
    setup: Setup, playback: Playback, state: BakedState, own: Vec3, mover: Mover
) -> None:
    """`own` is the velocity that the state's strides would make."""
    velocity, leg_length = own_velocity(mover.body), setup.machine.leg_length
    if leg_length > 0.0:
        note_the_grade(playback, mover, leg_length)
    if not (setup.warps_strides and state.plants_feet and leg_length > 0.0):
        playback.cadence = 0.0
    elif state.is_given:
        step = usual_step(leg_length, velocity.length())
        quicken(playback, leg_length, step, velocity.length(), playback.swerve, mover.work.seconds)
    elif state.driver == RATE_WARPED:
        swerve = angle_about(UP, own, velocity) * (own.length() * velocity.length() > 1e-6)
        steps = playback.now.phase_rate / (1.0 + playback.cadence)  # A second.
        step = velocity.length() / steps if steps > 0.0 else 0.0
        quicken(playback, leg_length, step, velocity.length(), swerve, mover.work.seconds)
    else:
        playback.cadence = 0.0


@routine
def _play(
    setup: Setup, playback: Playback, head: Playhead, mover: Mover, is_shown: bool
) -> tuple[Vec3, float]:
    """Advance by a tick. Returns the move that the state stands for, and its turn."""
    state, body, seconds = state_of(setup.machine, head), mover.body, mover.work.seconds
    was, head.point = mix_of(state, head.point), _point_for(state, playback, body)
    mix, rate, time, phase = mix_of(state, head.point), 1.0 + playback.hurry, head.time, head.phase
    if change_between(was, mix) > seconds / _QUICKEST_BLEND:
        # A wall stops a body at once, and its pose must not follow at once.
        playback.cuts, playback.halflife = playback.cuts + 1, _JOLT_HALFLIFE
    own = blend_velocity(state, mix)
    natural = own.length()
    if is_shown:
        _fit_the_cadence(setup, playback, state, own, mover)
    if state.follows_climb or setup.cues[head.state % len(setup.cues)].by.kind:
        rate = 0.0
    elif state.driver == RATE_WARPED and natural > 1e-6:
        ratio = own_velocity(body).length() / natural
        ratio = max(math.sqrt(ratio), ratio / LONGEST_STRIDE) if setup.warps_strides else ratio
        rate = min(max(ratio, _SLOWEST_RATE), _FASTEST_RATE)
        rate = min(rate * (1.0 + playback.cadence), max(rate, _FASTEST_RATE))
    advance(state, head, mix, rate, seconds)
    clip = state.clips[heaviest(mix)]
    if is_shown and len(clip.notifies):
        notify(clip, clip_time(clip, time, phase), clip_time(clip, head.time, head.phase), mover)
    if is_shown and setup.footsteps and state.plants_feet and not _acts_with_legs(setup, playback):
        step_in_blend(state, was, mix, time, phase, head, mover)
    if state.driver == ROOT_MOTION:
        return root_move(state, mix, head, time, phase)
    if state.driver != HINTED:
        return own_velocity(body) * seconds, 0.0
    asked = ground_stick(body).length() * top_speed(mover)
    if asked > 0.0 and head.state == playback.now.state:
        body.speed_change = state.hint * (natural * abs(rate) / asked - 1.0)
    return own_velocity(body) * seconds, state.hint * root_move(state, mix, head, time, phase)[1]


@routine
def _override(body: Body, velocity: Vec3, rises: bool) -> None:
    """As a layered move of the lowest priority."""
    if not body.override:
        body.override = OVERRIDE if rises else HORIZONTAL
        body.override_velocity = velocity if rises else velocity.across(body.up)
        if body.override_velocity.dot(body.up) > LEVEL_WITH and body.floor.found:
            leave_floor(body)


@routine
def _act(action: BakedAction, playback: Playback, mover: Mover, footsteps: bool) -> bool:
    """Returns whether it moves the character."""
    body, warp, track, seconds = mover.body, playback.warp, action.clip.root, mover.work.seconds
    start = playback.action_time
    end = playback.action_time = start + playback.action_rate * seconds
    notify(action.clip, start, end, mover)
    if footsteps and action.has_legs:
        step_in_clip(action.clip, start, end, mover)
    if not action.moves or body.hold.held:
        return False
    move, playback.turn = root_delta(track, start, end)
    move = direction_to_world(axes_of(body), move)
    if warp.active and end > warp.start and start < warp.end - 1e-9:
        more, turn = correction(
            body, track, start, min(end, warp.end), warp.end, warp.target, warp.facing
        )
        move, playback.turn = move + more, playback.turn + turn
    playback.facing = body.facing
    _override(body, move / seconds, action.rises)
    return True


@routine
def _warp_onto_the_climb(state: BakedState, mover: Mover) -> None:
    body, climb, track = mover.body, mover.body.hold.climb, state.clips[0].root
    top = climb_point(mover, 1.0)
    if (top - climb_point(mover, 0.0)).dot(body.up) > 0.0:
        start = climb.share * track.duration
        end = min(climb.share + mover.work.seconds / climb.duration, 1.0) * track.duration
        move = direction_to_world(axes_of(body), root_delta(track, start, end)[0])
        move += correction(body, track, start, end, track.duration, top, ZERO)[0]
        _override(body, move / mover.work.seconds, True)


@routine
def _records_of(work: Workspace, animated: AnimatedRows, row: int) -> tuple[Setup, Playback, Mover]:
    return (
        animated.setups[animated.setup_of[row].value - 1],
        animated.playbacks[row],
        mover_of(work, row),
    )


@kernel
def lead(work: Workspace, animated: AnimatedRows, row: int) -> None:
    if not animated.setup_of[row].value:
        return
    setup, playback, mover = _records_of(work, animated, row)
    body, machine, walk = mover.body, setup.machine, mover.settings.walk
    if not playback.started:
        _enter(machine, playback, mover.body, _fitting_state(setup, playback, mover, row))
    goal = direction_to_local(axes_of(body), ground_stick(body)) * top_speed(mover)
    most = walk.acceleration if goal.length() > playback.asked.length() else walk.deceleration
    playback.asked += capped(goal - playback.asked, most * work.seconds)

    state, share = state_of(machine, playback.now), 0.0
    move, playback.turn = _play(setup, playback, playback.now, mover, True)
    leads, playback.facing = state.driver == ROOT_MOTION, ZERO
    if playback.fade_left > 0.0:
        playback.fade_left = max(playback.fade_left - work.seconds / max(state.fade, 1e-9), 0.0)
        old_move, old_turn = _play(setup, playback, playback.before, mover, False)
        share = weight_of_before(playback) * leads
        move, playback.turn = (
            blended_move(move, old_move, share),
            playback.turn + (old_turn - playback.turn) * share,
        )

    if 0 < playback.action <= len(machine.actions) and _act(
        machine.actions[playback.action - 1], playback, mover, setup.footsteps
    ):
        return
    if leads and state.follows_climb and body.hold.climb.active:
        _warp_onto_the_climb(state, mover)
    elif leads and not (body.hold.held or state.follows_climb):
        _override(body, direction_to_world(axes_of(body), move) / work.seconds, False)


@routine
def _fits(setup: Setup, index: int, playback: Playback, mover: Mover, row: int) -> bool:
    state, cues = setup.machine.states[index], setup.cues[index]
    fits = not len(state.modes)
    for mode in range(len(state.modes)):
        fits |= state.modes[mode].value == mover.body.mode
    for condition in range(len(cues.conditions)):
        fits = fits and holds(cues.conditions[condition], mover, row)
    if not (fits and state.event):
        return fits
    is_playing = playback.now.state == index and playback.now.time < state.clips[0].root.duration
    return had_event(mover.body, state.event) or (is_playing and playback.started)


@routine
def _fitting_state(setup: Setup, playback: Playback, mover: Mover, row: int) -> int:
    count = len(setup.machine.states)
    if 0 < playback.forced <= count:
        return playback.forced - 1
    for index in range(count):
        if _fits(setup, index, playback, mover, row):
            return index
    return count - 1


@routine
def _play_by_cue(setup: Setup, head: Playhead, mover: Mover, row: int, is_new: bool) -> None:
    state, cues = state_of(setup.machine, head), setup.cues[head.state % len(setup.cues)]
    duration, climb = max(state.clips[0].root.duration, 1e-9), mover.body.hold.climb
    if state.follows_climb and climb.active:
        is_upward = (climb_point(mover, 1.0) - climb_point(mover, 0.0)).dot(mover.body.up) > 0.0
        share = climb.share if is_upward else 1.0 - climb.share
    elif cues.by.kind:
        share = share_played(cues, mover, row, head.time / duration)
    else:
        return
    if not is_new:
        notify(state.clips[0], head.time, share * duration, mover)
    head.time_rate = 0.0 if is_new else (share * duration - head.time) / mover.work.seconds
    head.time, head.phase = share * duration, share * max(len(state.clips[0].markers) - 1, 0)


@kernel
def follow(work: Workspace, animated: AnimatedRows, row: int) -> None:
    if not animated.setup_of[row].value:
        return
    setup, playback, mover = _records_of(work, animated, row)
    body, machine = mover.body, setup.machine
    if playback.facing.length() > 0.0:
        body.facing = body.facing_goal = playback.facing
        body.turn_rate = body.lead_rate = body.lead_angle = 0.0
    if playback.turn != 0.0 and not body.hold.held:
        body.facing = turned(body.facing, body.up, playback.turn)
        body.facing_goal = turned(body.facing_goal, body.up, playback.turn)
    if not 0 < playback.action <= len(machine.actions) or (
        playback.action_time > machine.actions[playback.action - 1].clip.root.duration - 1e-9
    ):
        if playback.action and playback.warp.active and ground_stick(body).length() == 0.0:
            set_velocity(body, body.up * body.velocity.dot(body.up))  # Or it would coast past.
        playback.action = 0

    if body.mode == RAGDOLL:  # What it was doing fades out under its limbs.
        return
    index = _fitting_state(setup, playback, mover, row)
    event = machine.states[index].event
    is_new = index != playback.now.state or (event != 0 and had_event(body, event))
    if is_new:
        _enter(machine, playback, body, index)
    _play_by_cue(setup, playback.now, mover, row, is_new)


@kernel
def settle(work: Workspace, animated: AnimatedRows, chosen: Table[Whole]) -> None:
    """Outside a tick: put the chosen rows in the states that they should be in."""
    for offset in range(len(chosen)):
        row = chosen[offset].value
        setup, playback, mover = _records_of(work, animated, row)
        index = _fitting_state(setup, playback, mover, row)
        if index != playback.now.state or not playback.started:
            _enter(setup.machine, playback, mover.body, index)
