"""Events that clips give as they play: their own notifies, and footsteps."""

import math

from footwork.animation.baked import BakedClip, BakedState
from footwork.animation.playback import Mix, Playhead, clip_time
from footwork.animation.sampling import STEPPING, footfall_in
from footwork.jit import outlined, routine
from footwork.jit.names import key_of
from footwork.math import ZERO
from footwork.movement.mover import FOOTSTEP_EVENT, Mover, record_event

_LEFT, _RIGHT = key_of("left"), key_of("right")
_PLANTED = -1e-9


@outlined
def notify(clip: BakedClip, start: float, end: float, mover: Mover) -> None:
    """Those from `start` up to `end`, which may be in either order and in any laps."""
    lap = clip.root.duration
    for index in range(len(clip.notifies)):
        time, kind = clip.notifies[index].time, clip.notifies[index].kind
        if clip.root.loop:
            is_passed = math.ceil((start - time) / lap) != math.ceil((end - time) / lap)
        else:
            is_passed = (start <= time) != (end <= time)
        if is_passed:
            record_event(mover, kind, 0.0, ZERO, mover.body.floor.triangle)


@routine
def heaviest(mix: Mix) -> int:
    slot = 0 if mix.weights[0] >= mix.weights[1] else 1
    return mix.clips[slot if mix.weights[slot] >= mix.weights[2] else 2]


@outlined
def emit_footstep(mover: Mover, side: int) -> None:
    body = mover.body
    if body.floor.found:
        kept, body.reason = body.reason, _RIGHT if side else _LEFT
        speed = (body.velocity + body.added_velocity).length()
        record_event(mover, FOOTSTEP_EVENT, speed, body.floor.face, body.floor.triangle)
        body.reason = kept


@outlined
def step_in_clip(clip: BakedClip, start: float, end: float, mover: Mover) -> None:
    for side in range(2 if len(clip.feet) else 0):
        if (
            footfall_in(clip, start, side).planted
            < _PLANTED
            <= footfall_in(clip, end, side).planted
        ):
            emit_footstep(mover, side)


@outlined
def step_in_blend(
    state: BakedState, was: Mix, mix: Mix, time: float, phase: float, head: Playhead, mover: Mover
) -> None:
    """As the playhead has gone on from a time and a phase."""
    for side in range(2 if len(state.clips[0].feet) else 0):
        before = _planted(state, was, time, phase, side)
        if before < _PLANTED <= _planted(state, mix, head.time, head.phase, side):
            emit_footstep(mover, side)


@routine
def _planted(state: BakedState, mix: Mix, time: float, phase: float, side: int) -> float:
    """Above 0 if it is, by the same rule as foot placement's."""
    planted = 0.0
    for slot in range(3):
        clip = state.clips[mix.clips[slot]]
        if mix.weights[slot] > 0.0 and (len(clip.markers) or mix.stepping < STEPPING):
            own = footfall_in(clip, clip_time(clip, time, phase), side)
            planted += mix.weights[slot] * own.planted
    return planted
