"""A database's poses, packed for compiled code, and how they are played."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

from footwork.animation.baked import FootKey
from footwork.animation.baking import feet_of
from footwork.animation.given import Given
from footwork.animation.prefetching import prefetch
from footwork.jit import Record, Table, inlined, routine
from footwork.jit.lanes import Single
from footwork.math import Vec3, quaternions
from footwork.math.poses import Quaternion, quaternion_dot, weighted_sum
from footwork.math.rotations import Floats
from footwork.rig.clip import Clip
from footwork.rig.joints import Pose


class Toes(NamedTuple):
    """Level, from the root."""

    left: Vec3
    right: Vec3


class RootStep(Record):
    move: Vec3  # To the next frame.
    turn: float
    toes: Toes


class StoredKey(Record):
    """A `Key` in single precision, which is all that a database has. Memory is the slow part."""

    translation: Annotated[Table[Single], 3]
    rotation: Annotated[Table[Single], 4]


class BakedFrames(Record):
    keys: Table[StoredKey]  # Frame by frame, as are the feet.
    feet: Table[FootKey]
    steps: Table[RootStep]


def bake_frames(takes: Sequence[Clip], steps: Floats) -> BakedFrames:
    skeleton, start = takes[0].skeleton, 0
    keys, feet = Table(StoredKey, len(steps) * len(skeleton)), Table(FootKey, 2 * len(steps))
    table = Table(RootStep, len(steps))
    table.array["move"], table.array["turn"] = steps[:, :3], steps[:, 3]
    for take in takes:  # One at a time, since a second copy of all poses can be gigabytes.
        rows, start = slice(start, start + take.frames), start + take.frames
        own, toes = keys.array.reshape(len(steps), -1)[rows], table.array["toes"][rows]
        own["translation"]["value"] = take._translations
        own["rotation"]["value"] = quaternions.unflipped(take._rotations)
        feet.array.reshape(-1, 2)[rows] = feet_of(take).array.reshape(-1, 2)
        places = skeleton._posed(take._translations, take._rotations)[0][:, skeleton._toes]
        toes["left"], toes["right"] = (places * (1, 0, 1)).swapaxes(0, 1)
    return BakedFrames.new(keys=keys, feet=feet, steps=table)


def poses_in(frames: BakedFrames, rows: Any = slice(None)) -> Pose:
    """The translations and rotations of some frames."""
    keys = frames.keys.array.reshape(len(frames.steps), -1)[rows]
    return keys["translation"]["value"].astype(float), keys["rotation"]["value"].astype(float)


@inlined
def within(frames: BakedFrames, frame: float) -> float:
    """Whatever a stored snapshot says, it is one of these frames."""
    return min(frame, len(frames.steps) - 1.0) if frame > 0.0 else 0.0


@inlined
def _opened(key: StoredKey) -> tuple[Vec3, Quaternion]:
    place, turn = key.translation, key.rotation
    return (
        Vec3(float(place[0].value), float(place[1].value), float(place[2].value)),
        Quaternion(
            float(turn[0].value), float(turn[1].value), float(turn[2].value), float(turn[3].value)
        ),
    )


@routine
def prefetch_steps(frames: BakedFrames, frame: float) -> None:
    first = int(within(frames, frame))
    prefetch(frames.steps[first])
    prefetch(frames.feet[2 * first])
    prefetch(frames.feet[2 * first + 1])


@routine
def prefetch_poses(frames: BakedFrames, frame: float, joints: int) -> None:
    """Those of a tick that began at `frame`. A cache line holds two keys."""
    first = int(within(frames, frame)) * joints
    for key in range(first, min(first + 3 * joints, len(frames.keys)), 2):
        prefetch(frames.keys[key])
    prefetch_steps(frames, frame)


@routine
def show_frame(frames: BakedFrames, frame: float, given: Given, slot: int) -> None:
    """Make a frame, which need not be whole, one of the given poses."""
    count, first = given.joints, int(within(frames, frame))
    second, share = min(first + 1, len(frames.steps) - 1), within(frames, frame) - first
    for joint in range(count):
        place, turn = _opened(frames.keys[first * count + joint])
        next_place, next_turn = _opened(frames.keys[second * count + joint])
        key, signed = (
            given.keys[slot * count + joint],
            math.copysign(share, quaternion_dot(turn, next_turn)),
        )
        key.translation = place + (next_place - place) * share
        key.rotation = weighted_sum(turn, 1.0 - share, next_turn, signed)
    for side in range(2):
        given.feet[2 * slot + side] = frames.feet[2 * (second if share > 0.5 else first) + side]
