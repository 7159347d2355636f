"""Derives loops for the speeds that a database's takes lack, by blending the strides they have."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from footwork.animation.locomotion import idle_and_strides, standing_pose
from footwork.matching.features import root_of, root_steps
from footwork.matching.takes import FOUND_TAGS, RATE, Flags
from footwork.math import quaternions
from footwork.math.rotations import Floats
from footwork.rig import editing
from footwork.rig.clip import Clip
from footwork.rig.cycles import find_cycle
from footwork.rig.planting import plant_feet
from footwork.rig.root_motion import mean_velocity

# Speeds are in m/s for a grown person, and are scaled by a figure's stature.
_LEAST_STEP, _STEP = 0.2, 0.2  # From one speed to the next: at least the first, and this share.
_STILL = 0.1
_ENOUGH = 0.5  # Seconds at a speed that make a loop needless.
_CANDIDATES = 3  # Segments of each speed that are searched for a stride.
_SLOWING = 0.3  # Below the slowest stride, the cadence goes by this power of the speed.


class Filler(NamedTuple):
    loop: Clip
    sources: str  # The names of the takes that it was made from,
    tags: set[str]  # and all their tags.


class _Segment(NamedTuple):
    """Frames of a take that all have the same tags."""

    take: Clip
    first: int
    speeds: Floats  # Forward; not a number where it goes some other way.
    tags: set[str]


def fillers(takes: list[Clip], tags: list[dict[str, Flags]]) -> list[Filler]:
    """For standing, and for going straight ahead at each speed below the fastest stride's."""
    segments = [
        segment for each in zip(takes, tags, strict=True) for segment in _plain_segments(*each)
    ]
    speeds = np.concatenate([[0.0], *(segment.speeds for segment in segments)])
    missing = [
        speed * takes[0].skeleton._stature
        for speed, step in _ladder(np.nanmax(speeds))
        if (np.abs(speeds - speed) <= 0.5 * step).sum() < _ENOUGH * RATE
    ]
    strides, made = _strides_in(segments) if missing else [], []
    for speed in missing:
        faster = sum(stride.speed <= speed for stride, _ in strides)
        if faster < len(strides):
            clips, sources = zip(*strides[max(faster - 1, 0) : faster + 1], strict=True)
            loop = _between(clips[0], clips[1], speed) if faster else _slowed(clips[0], speed)
            names = " and ".join(dict.fromkeys(segment.take.name for segment in sources))
            loop = loop._with(name=f"{loop.speed:.2f} m/s from {names}")
            made.append(Filler(loop, names, {tag for segment in sources for tag in segment.tags}))
    return made


def _plain_segments(take: Clip, tags: dict[str, Flags]) -> Iterator[_Segment]:
    """Those that are not avoided by default."""
    aside, _, ahead, _ = root_steps(take).T * RATE / take.skeleton._stature
    speeds = np.where(np.abs(aside) < np.maximum(0.5 * ahead, _STILL), ahead, np.nan)
    changes = np.flatnonzero(np.diff(list(tags.values())).any(axis=0)) + 1
    for first, end in pairwise([0, *changes.tolist(), take.frames]):
        own = {tag for tag, frames in tags.items() if frames[first]}
        if own.isdisjoint(FOUND_TAGS) and end - first > 1:
            yield _Segment(take, first, speeds[first:end], own)


def _ladder(top: float) -> Iterator[tuple[float, float]]:
    """Speeds that the play rate can bridge, each with the step to the next."""
    speed = 0.0
    while speed < top:
        step = max(_LEAST_STEP, _STEP * speed)
        yield speed, step
        speed += step


def _strides_in(segments: list[_Segment]) -> list[tuple[Clip, _Segment]]:
    """Loops of two steps, the slowest first. Finding them is slow, so few segments are searched."""
    bands: dict[int, list[_Segment]] = {}
    for segment in sorted(segments, key=lambda segment: -len(segment.speeds)):
        bands.setdefault(round(2 * np.median(np.nan_to_num(segment.speeds))), []).append(segment)
    longest = [segment for band in bands.values() for segment in band[:_CANDIDATES]]
    named = {f"{segment.take.name} {number}": segment for number, segment in enumerate(longest)}
    clips = [
        editing.frames_of(take, first, first + len(speeds) - 1)._with(name=name)
        for name, (take, first, speeds, _) in named.items()
    ]
    strides = [
        cycle.clip if len(stride.markers) > 2 and (cycle := find_cycle(stride)) else stride
        for stride in idle_and_strides(clips)[1:]
    ]
    return [(stride, named[stride.name]) for stride in strides if len(stride.markers) == 2]


def _slowed(stride: Clip, speed: float) -> Clip:
    """With shorter steps, and fewer of them. At no speed it stands."""
    ratio = speed / stride.speed
    moving = _in_step(stride, stride.duration / math.pow(ratio or 1.0, _SLOWING))
    still = editing.only_frames(standing_pose(stride), [0] * moving.frames)
    return _blended(still, moving, math.pow(ratio, 1 - _SLOWING), moving.contacts | (speed == 0))


def _between(slow: Clip, fast: Clip, speed: float) -> Clip:
    # The share at which the blend of their lengths, over that of their times, is this speed.
    short, over = slow.duration * (speed - slow.speed), fast.duration * (fast.speed - speed)
    share = short / (short + over)
    seconds = slow.duration + (fast.duration - slow.duration) * share
    first, second = _in_step(slow, seconds), _in_step(fast, seconds)
    # A walk's toe stays down for longer than a run's, so the blend's contacts are found anew.
    return _blended(first, second, share, first.contacts & second.contacts)._with(_contacts=None)


def _in_step(stride: Clip, seconds: float) -> Clip:
    """Lasting that long, with the middles of its left and right steps at the start and half way."""
    (left, right), lap = stride.markers, stride.duration
    marks = 0.0, (right - left) % lap, lap
    times = np.interp(np.linspace(0, 2, round(seconds * RATE) + 1), range(3), marks)
    frames = (left + times % lap) % lap * stride.frame_rate
    return editing.sampled(stride, frames)._with(
        _contacts=stride.contacts[np.round(frames).astype(int)],
        _root=np.outer(times, [*mean_velocity(stride), 0.0]),
        frame_rate=float(RATE),
        notifies=(),
        _markers=None,
        _path=None,
        _stride=None,
    )


def _blended(first: Clip, second: Clip, share: float, contacts: Flags) -> Clip:
    """Blended angles swing a toe through the floor, so it is put between the two clips' toes."""
    skeleton = second.skeleton

    def between(start: Floats, end: Floats) -> Floats:
        return start + (end - start) * share

    def toes_of(clip: Clip) -> Floats:
        return skeleton._posed(clip._translations, clip._rotations)[0][:, skeleton._toes]

    translations = between(first._translations, second._translations)
    rotations = quaternions.slerp(first._rotations, second._rotations, np.array(share))
    pose = skeleton._posed(translations, rotations)
    misses = between(toes_of(first), toes_of(second)) - pose[0][:, skeleton._toes]
    shift = plant_feet(
        second, skeleton, pose, rotations, misses, np.zeros(contacts.shape), contacts
    )
    translations, rotations = skeleton._moved(translations, rotations, quaternions.IDENTITY, shift)
    length = between(root_of(first)[-1], root_of(second)[-1])
    root = np.outer(np.linspace(0, 1, second.frames), length)
    return second._with(
        _translations=translations, _rotations=rotations, _root=root, _contacts=contacts
    )
