"""Where in its clips a character is. This is the part of animation that snapshots hold."""

import math
from typing import NamedTuple

import numpy as np

from footwork.animation.baked import RATE_WARPED, BakedClip, BakedMachine, BakedState
from footwork.jit import Record, inlined, routine, shared
from footwork.math import ZERO, Vec3
from footwork.math.springs import smoothstep
from footwork.rig.root_motion import root_delta

# A rate-warped blend is all stride at this share of the way from standing, and then slows down.
_FULL_STRIDE = 0.4
_MOST_MARKERS_A_TICK = 64
_STRIKE = 0.15  # Steps before the middle of a contact, when even a sprinter's foot is down.


class Playhead(Record):
    state: int
    time: float  # For clips that keep their own.
    phase: float  # For those with markers: how many have been passed.
    time_rate: float  # Each a second.
    phase_rate: float
    point: Vec3  # In the blend space.


class Warp(Record):
    active: bool
    start: float  # In the action's clip.
    end: float
    target: Vec3
    facing: Vec3  # Zero to leave it.


class Playback(Record):
    started: bool
    now: Playhead
    before: Playhead  # What is fading out.
    fade_left: float  # As a share.
    forced: int  # A state's index, plus 1.
    hurry: float  # The play rate, less 1.
    cuts: int  # Counts the jumps of the pose that are left to inertialization,
    halflife: float  # and this is for the last.
    asked: Vec3  # The stick's velocity, eased, as the character sees it.
    facing: Vec3  # Before this tick's turn, if an action owns it.
    turn: float  # Radians of root motion in this tick.
    action: int  # Its index, plus 1.
    action_time: float
    action_rate: float
    warp: Warp
    grade: float  # Of the ground that it has just covered: rise over run.
    cadence: float  # How much quicker and shorter its steps are than the clip's, as a share.
    swerve: float  # Radians from the way that a source's steps go to the way that they carry it.
    acceleration: Vec3  # Of a source's own motion, as the character sees it.


class Mix(NamedTuple):
    clips: tuple[int, int, int]
    weights: tuple[float, float, float]
    stepping: float  # The weight of those with markers.


@inlined
def state_of(machine: BakedMachine, head: Playhead) -> BakedState:
    """Whatever a stored snapshot says, it is one of the machine's."""
    return machine.states[head.state % len(machine.states)]


@routine
def _share_along(start: Vec3, end: Vec3, point: Vec3) -> float:
    line = end - start
    return min(max((point - start).dot(line) / max(line.dot(line), 1e-300), 0.0), 1.0)


@routine
def _nearest_in(a: Vec3, b: Vec3, c: Vec3, point: Vec3) -> tuple[float, float, float]:
    """The corners' weights for a triangle's nearest point."""
    area = (b - a).cross(c - a).y
    if abs(area) > 1e-12:
        first, second = (b - point).cross(c - point).y / area, (c - point).cross(a - point).y / area
        if min(first, second, 1.0 - first - second) >= 0.0:
            return first, second, 1.0 - first - second
    ab, bc, ca = _share_along(a, b, point), _share_along(b, c, point), _share_along(c, a, point)
    best, least = (1.0, 0.0, 0.0), math.inf
    for weights in ((1.0 - ab, ab, 0.0), (0.0, 1.0 - bc, bc), (ca, 0.0, 1.0 - ca)):
        gap = (a * weights[0] + b * weights[1] + c * weights[2] - point).length()
        if gap < least:
            best, least = weights, gap
    return best


@shared
def mix_of(state: BakedState, point: Vec3) -> Mix:
    """The clips of the nearest cell, and their weights."""
    clips, chosen, weights, least = state.clips, (0, 0, 0), (1.0, 0.0, 0.0), math.inf
    for index in range(len(state.cells) if len(clips) > 1 else 0):
        corners = state.cells[index].corners
        rows = corners[0].value, corners[1].value, corners[2].value
        a, b, c = clips[rows[0]].place, clips[rows[1]].place, clips[rows[2]].place
        shares = _nearest_in(a, b, c, point)
        gap = (a * shares[0] + b * shares[1] + c * shares[2] - point).length()
        if gap < least:
            chosen, weights, least = rows, shares, gap
        if least < 1e-9:
            break
    steps = (
        len(clips[chosen[0]].markers) > 0,
        len(clips[chosen[1]].markers) > 0,
        len(clips[chosen[2]].markers) > 0,
    )
    stepping = weights[0] * steps[0] + weights[1] * steps[1] + weights[2] * steps[2]
    if state.driver != RATE_WARPED or not 1e-9 < stepping < 1.0 - 1e-9:
        return Mix(chosen, weights, stepping)
    eased = 1.0 - max(1.0 - stepping / _FULL_STRIDE, 0.0) ** 2
    more, less = eased / stepping, (1.0 - eased) / (1.0 - stepping)
    first, second = (
        weights[0] * (more if steps[0] else less),
        weights[1] * (more if steps[1] else less),
    )
    return Mix(chosen, (first, second, weights[2] * (more if steps[2] else less)), eased)


@routine
def change_between(first: Mix, second: Mix) -> float:
    """The share of the weight that has gone to other clips."""
    kept = 0.0
    for old in range(3):
        for new in range(3):
            if first.clips[old] == second.clips[new]:
                kept += min(first.weights[old], second.weights[new])
    return 1.0 - kept


@routine
def clip_time(clip: BakedClip, time: float, phase: float) -> float:
    count = len(clip.markers) - 1
    if count < 1:
        return time
    laps = float(np.floor(phase / count))  # `//` and `%` would each make a slow library call.
    within = phase - laps * count
    index = int(within) if 0.0 <= within < count else 0
    start, end = clip.markers[index].value, clip.markers[index + 1].value
    return laps * clip.root.duration + start + (end - start) * (within - index)


@routine
def _span(state: BakedState, mix: Mix, marker: float) -> float:
    """Seconds from a marker to the next, for the blend."""
    span = 0.0
    for slot in range(3):
        clip = state.clips[mix.clips[slot]]
        span += mix.weights[slot] * (
            clip_time(clip, 0.0, marker + 1.0) - clip_time(clip, 0.0, marker)
        )
    return span / mix.stepping


@routine
def blend_velocity(state: BakedState, mix: Mix) -> Vec3:
    """The mean at a play rate of 1. It is less than the mean of the clips' own."""
    own, strides, span = ZERO, ZERO, 0.0
    for slot in range(3):
        clip, weight = state.clips[mix.clips[slot]], mix.weights[slot]
        if len(clip.markers):
            seconds = weight * clip.root.duration / (len(clip.markers) - 1)
            strides, span = strides + clip.velocity * seconds, span + seconds
        else:
            own += clip.velocity * weight
    return own + strides * (mix.stepping / span) if span > 0.0 else own


@shared
def advance(state: BakedState, head: Playhead, mix: Mix, rate: float, seconds: float) -> None:
    head.time, head.time_rate, head.phase_rate = head.time + rate * seconds, rate, 0.0
    left, way = abs(rate * seconds), math.copysign(1.0, rate)
    for _ in range(_MOST_MARKERS_A_TICK if mix.stepping > 1e-9 else 0):
        marker = (head.phase + way * 1e-9) // 1.0
        span, edge = _span(state, mix, marker), marker + (way > 0.0)
        used = min(left, abs(edge - head.phase) * span)
        head.phase, head.phase_rate, left = head.phase + way * used / span, rate / span, left - used
        if left <= 0.0:
            break


@routine
def blended_move(first: Vec3, second: Vec3, share: float) -> Vec3:
    """Direction and length apart, so that two moves at an angle lose no speed between them."""
    length = first.length() + (second.length() - first.length()) * share
    return (first + (second - first) * share).unit() * length


@routine
def root_move(
    state: BakedState, mix: Mix, head: Playhead, time: float, phase: float
) -> tuple[Vec3, float]:
    """Since the playhead was at a time and a phase. Each clip's is seen from its own root."""
    total, length, turn = ZERO, 0.0, 0.0
    for slot in range(3):
        clip, weight = state.clips[mix.clips[slot]], mix.weights[slot]
        if weight > 0.0:
            start, end = clip_time(clip, time, phase), clip_time(clip, head.time, head.phase)
            move, yaw = root_delta(clip.root, start, end)
            total, length, turn = (
                total + move * weight,
                length + move.length() * weight,
                turn + yaw * weight,
            )
    return total.unit() * length, turn


@routine
def weight_of_before(playback: Playback) -> float:
    return smoothstep(playback.fade_left)


@routine
def switch(machine: BakedMachine, playback: Playback, index: int, point: Vec3) -> None:
    """Steps stay in time across the change."""
    state, now = machine.states[index], playback.now
    is_interrupted = playback.fade_left > 0.0 and not state_of(machine, now).inertializes
    is_given = state.is_given or state_of(machine, now).is_given  # A source cannot be faded.
    if playback.started and (state.inertializes or is_interrupted or is_given):
        playback.cuts += 1
        playback.halflife = state.halflife if state.inertializes else 0.25 * state.fade
    if playback.started and state.plants_feet and not state_of(machine, now).plants_feet:
        now.phase = (now.phase + 0.5) // 1.0 - _STRIKE  # It comes down on a foot, not in a flight.
    playback.before = now
    playback.fade_left = 1.0 if playback.started and state.fade > 0.0 and not is_given else 0.0
    now.state, now.time, now.point, playback.started = index, 0.0, point, True
    advance(state, now, mix_of(state, now.point), 1.0 + playback.hurry, 0.0)
