"""Puts calibration poses and glitches into sound takes, at known frames."""

import numpy as np
from rigs import world_turns
from scipy.spatial.transform import Rotation

from footwork.animation import Clip


def joined(take, *pieces, **options):
    """Of (rotations, translations) on a take's skeleton."""
    rotations, translations = (np.concatenate(each) for each in zip(*pieces, strict=True))
    options = {"frame_rate": take.frame_rate, "name": take.name} | options
    return Clip(take.skeleton, rotations, translations, **options)


def frames(take, rows):
    return take.rotations[rows], take.translations[rows]


def turned(take, part, turns):
    """With a part of the body given a `Rotation` in the world, one for each frame."""
    joint, rotations = take.skeleton.humanoid[part], take.rotations.copy()
    world = world_turns(take.skeleton, rotations)
    rotations[:, joint] = (
        world[take.skeleton.parents[joint]].inv() * turns * world[joint]
    ).as_quat()
    return joined(take, (rotations, take.translations))


def arms_out(take, shares, degrees=90):
    """With its arms, by a share for each frame, straight out at an angle from hanging down."""
    parts = take.skeleton.humanoid
    for side, other in (("left", "right"), ("right", "left")):
        places = take.positions
        out = places[:, parts[f"{side}_upper_arm"]] - places[:, parts[f"{other}_upper_arm"]]
        out = out * (1, 0, 1) / np.linalg.norm(out[:, ::2], axis=1, keepdims=True)
        way = out * np.sin(np.radians(degrees)) - (0, np.cos(np.radians(degrees)), 0)
        for start, end in (("upper_arm", "elbow"), ("elbow", "hand")):
            bone = np.diff(take.positions[:, [parts[f"{side}_{p}"] for p in (start, end)]], axis=1)
            axes = np.cross(bone[:, 0], way)
            sines = np.linalg.norm(axes, axis=1)
            angles = np.arctan2(sines, (bone[:, 0] * way).sum(axis=1)) * shares
            swing = Rotation.from_rotvec(axes * (angles / np.maximum(sines, 1e-12))[:, None])
            take = turned(take, f"{side}_{start}", swing)
    return take


def held(stand, start, way, hold, degrees=90):
    """Its arms go up from `start` for `way` seconds, stay for `hold`, and come down."""
    times = np.arange(stand.frames) / stand.frame_rate
    shares = np.interp(times, start + np.cumsum([0, way, hold, way]), [0, 1, 1, 0])
    return arms_out(stand, shares**2 * (3 - 2 * shares), degrees)


def spliced(take, pose, at, count):
    """With `count` copies of the first frame of `pose` put in before a frame."""
    before, after = frames(take, slice(at)), frames(take, slice(at, None))
    return joined(take, before, frames(pose, [0] * count), after)


def highest_lower_hand(skeleton, positions):
    """Over all frames, the lower hand's height above its shoulder. In a T-pose it is 0."""
    hands, shoulders = (
        np.asarray(positions)[:, [skeleton.humanoid[f"{s}_{part}"] for s in ("left", "right")], 1]
        for part in ("hand", "upper_arm")
    )
    return (hands - shoulders).min(axis=1).max()
