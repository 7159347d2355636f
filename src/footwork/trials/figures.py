"""What an animator's eye notices in a run, as numbers; and the same of the clips that it plays."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import minimum_filter1d, uniform_filter1d

from footwork.animation import Clip, Skeleton
from footwork.animation.anatomy import baked_arms
from footwork.level.builder import LevelBuilder
from footwork.level.level import Level
from footwork.math import quaternions
from footwork.math.rotations import Floats
from footwork.rig.joints import Pose
from footwork.trials.performance import Performance
from footwork.trials.surfaces import depths_in, heights_over, points_on

RATE = 60
KINK = 8.0
"""Degrees by which a knee's bend changes more in one frame than in the one before, at `RATE`."""
TO_FACE = 1.5
"""Seconds after a `look` from which the facing counts."""

Figures = dict[str, float | None]


class Samples(NamedTuple):
    """By frame; or for the last two, by frame of a planted foot."""

    sole_depths: Floats
    kinks: NDArray[np.bool_]
    accelerations: Floats
    planted_heights: Floats
    twists: Floats


def figures_of(run: Performance) -> Figures:
    skeleton, pose = run.animator.skeleton, (run.positions, run.rotations)
    if not skeleton.legs:
        return {}
    lower = np.min([heights_over(run.level, sole) for sole in _soles(skeleton, pose)], axis=0)
    is_on_foot = run.modes == "walk"
    landings = is_on_foot & np.append(False, run.modes[:-1] == "fall")
    planted = run.planted & is_on_foot[:, None]  # A ladder's rungs are no part of the level.
    return _summed_up([samples_of(skeleton, pose, planted, run.level)]) | {
        "landing_gap": _worst(lower[landings]),
        "facing_error": _worst(facing_errors(run)),
        "hand_error": _worst(hand_errors(run)),
        "hand_depth": _worst(depths_of(run, "left_hand", "right_hand")),
        "head_depth": _worst(depths_of(run, "head")),
    }


def own_figures(clips: Iterable[Clip]) -> Figures:
    """On level ground, as they were made."""
    floor, found = LevelBuilder().box((-1e3, -1, -1e3), (1e3, 0, 1e3)).build(), []
    for given in clips:
        clip = (given if given.frame_rate == RATE else given.resample(RATE))._extracted
        if clip.skeleton.legs and clip.frames > 2:
            found.append(samples_of(clip.skeleton, clip._world, clip.contacts, floor))
    return _summed_up(found) if found else {}


def samples_of(skeleton: Skeleton, pose: Pose, planted: NDArray[np.bool_], level: Level) -> Samples:
    places, soles = pose[0], _soles(skeleton, pose)
    thighs, knees, ankles, _ = map(list, zip(*skeleton.legs, strict=True))
    depths = [depths_in(level, sole, places[:, j]) for sole, j in zip(soles, thighs, strict=True)]
    upper, lower = (
        quaternions.unit(places[:, b] - places[:, a]) for a, b in ((thighs, knees), (knees, ankles))
    )
    bends = np.degrees(np.arccos(np.clip(np.vecdot(upper, lower), -1, 1)))
    turns = quaternions.multiply(pose[1], quaternions.inverse(skeleton._stance.turns))
    sides = quaternions.rotate(turns[:, ankles], (1, 0, 0))
    return Samples(
        np.max(depths, axis=0),
        (np.abs(np.diff(bends, 2, axis=0)) > KINK).any(axis=1),
        np.linalg.norm(np.diff(places[:, skeleton.hips], 2, axis=0), axis=1) * RATE**2,
        np.column_stack([heights_over(level, sole) for sole in soles])[planted],
        _degrees_between(sides, -np.diff(places[:, thighs], axis=1))[planted],
    )


def _soles(skeleton: Skeleton, pose: Pose) -> list[Floats]:
    return [points_on(skeleton, leg.ankle, pose) for leg in skeleton.legs]


def _summed_up(each: list[Samples]) -> Figures:
    depths, kinks, accelerations, heights, twists = map(np.concatenate, zip(*each, strict=True))
    return {
        "sole_depth": _worst(depths, 99),
        "planted_height": _worst(np.minimum(heights, 1.0), 99),
        "foot_twist": _worst(twists),
        "knee_kinks": round(float(kinks.mean() * 60 * RATE), 1),
        "hips_acceleration": _worst(accelerations),
    }


def _worst(values: Floats, percentile: float = 100) -> float | None:
    return round(float(np.percentile(values, percentile)), 4) if len(values) else None


def _degrees_between(first: Floats, second: Floats) -> Floats:
    """Seen from above."""
    a, b = first * (1, 0, 1), second * (1, 0, 1)
    return np.asarray(np.degrees(np.arctan2(np.abs(np.cross(a, b)[..., 1]), np.vecdot(a, b))))


def facing_errors(run: Performance) -> Floats:
    """Standing, of the hips in each frame. On the move, of their mean over the coming second."""
    is_kept = np.append(
        False, (run.looks[1:] == run.looks[:-1]).all(axis=1) & run.looks[1:].any(axis=1)
    )
    before, after = round(TO_FACE * RATE), RATE
    counts = minimum_filter1d(
        is_kept, before + after, mode="constant", origin=(before - after) // 2
    )
    frames, skeleton = np.flatnonzero(counts), run.animator.skeleton
    left, right = (run.positions[:, leg.thigh] for leg in skeleton.legs)
    is_moving = (
        np.linalg.norm(run.capsules[frames + after - 1] - run.capsules[frames], axis=1) > 0.1
    )
    means = uniform_filter1d(left - right, after, axis=0)[frames + after // 2]
    sides = np.where(is_moving[:, None], means, (left - right)[frames])
    return _degrees_between(sides, np.cross((0, 1, 0), run.looks[frames]))


def hand_errors(run: Performance) -> Floats:
    """From a bearing palm to its hold."""
    arms, gaps = baked_arms(run.animator.skeleton), [np.zeros(0)]
    for side in range(len(arms)):
        hand, palm = arms[side].limb.end, np.array(arms[side].palm)
        palms = run.positions[:, hand] + quaternions.rotate(run.rotations[:, hand], palm)
        gaps.append(np.linalg.norm(palms - run.holds[:, side], axis=1))
    return np.asarray((each := np.concatenate(gaps))[~np.isnan(each)])


def depths_of(run: Performance, *parts: str) -> Floats:
    """By frame, of the deepest of those parts that the body has."""
    skeleton, pose = run.animator.skeleton, (run.positions, run.rotations)
    middle = run.positions[:, skeleton.humanoid.get("chest", skeleton.hips)]
    joints = [skeleton.humanoid[part] for part in parts if part in skeleton.humanoid]
    depths = [depths_in(run.level, points_on(skeleton, joint, pose), middle) for joint in joints]
    return np.asarray(np.max(depths, axis=0) if depths else np.zeros(0))
