"""A database's poses, packed for compiled code, and how they are played."""

from collections.abc import Sequence
from typing import NamedTuple

from footwork.animation.baked import FootKey, Key
from footwork.animation.baking import feet_of
from footwork.animation.given import Given
from footwork.animation.sampling import blend_keys
from footwork.jit import Record, Table, inlined, routine
from footwork.math import Vec3, quaternions
from footwork.math.rotations import Floats
from footwork.rig.clip import Clip


class Toes(NamedTuple):
    """Level, from the root."""

    left: Vec3
    right: Vec3


class RootStep(Record):
    move: Vec3  # To the next frame.
    turn: float
    toes: Toes


class BakedFrames(Record):
    keys: Table[Key]  # Frame by frame, as are the feet.
    feet: Table[FootKey]
    steps: Table[RootStep]


def bake_frames(takes: Sequence[Clip], steps: Floats) -> BakedFrames:
    skeleton, start = takes[0].skeleton, 0
    keys, feet = Table(Key, len(steps) * len(skeleton)), Table(FootKey, 2 * len(steps))
    table = Table(RootStep, len(steps))
    table.array["move"], table.array["turn"] = steps[:, :3], steps[:, 3]
    for take in takes:  # One at a time, since a second copy of all poses can be gigabytes.
        rows, start = slice(start, start + take.frames), start + take.frames
        own, toes = keys.array.reshape(len(steps), -1)[rows], table.array["toes"][rows]
        own["translation"] = take._translations
        own["rotation"] = quaternions.unflipped(take._rotations)
        feet.array.reshape(-1, 2)[rows] = feet_of(take).array.reshape(-1, 2)
        places = skeleton._posed(take._translations, take._rotations)[0][:, skeleton._toes]
        toes["left"], toes["right"] = (places * (1, 0, 1)).swapaxes(0, 1)
    return BakedFrames.new(keys=keys, feet=feet, steps=table)


@inlined
def within(frames: BakedFrames, frame: float) -> float:
    """Whatever a stored snapshot says, it is one of these frames."""
    return min(frame, len(frames.steps) - 1.0) if frame > 0.0 else 0.0


@routine
def show_frame(frames: BakedFrames, frame: float, given: Given, slot: int) -> None:
    """Make a frame, which need not be whole, one of the given poses."""
    count, first = given.joints, int(within(frames, frame))
    second, share = min(first + 1, len(frames.steps) - 1), within(frames, frame) - first
    for joint in range(count):
        before, after = frames.keys[first * count + joint], frames.keys[second * count + joint]
        blend_keys(given.keys[slot * count + joint], before, after, share)
    for side in range(2):
        given.feet[2 * slot + side] = frames.feet[2 * (second if share > 0.5 else first) + side]
