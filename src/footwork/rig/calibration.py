"""Finds the T-poses and A-poses that a performer strikes, or a tool puts in, for calibration."""

import math

import numpy as np
from scipy import ndimage

from footwork.math import portable, quaternions
from footwork.math.rotations import Floats
from footwork.rig import gait, jolts
from footwork.rig.jolts import Flags
from footwork.rig.naming import SIDES
from footwork.rig.poses import Poses

# Angles are in degrees from hanging down. Speeds are for a person, and are scaled by the legs.
_A_ARMS, _T_ARMS, _EXACT_T_ARMS = (30, 60), (60, 120), (80, 100)
_IN_PLANE, _STRAIGHT = 0.85, 0.9  # Shares of a limb's length.
_STILL, _SUDDEN = 0.25, 12.0  # In m/s.
_HELD_AT_AN_END, _HELD_T, _HELD_A = 0.2, 0.1, 0.8  # In s.
_LOWER = 20  # Than an A-pose, for arms that do not always stand out so.
_LOWERING, _LOOK_AHEAD, _LONGEST_WAY = 3, 0.25, 3.0  # Degrees in so many s; and in s.


def t_poses(clip: Poses, among: Flags) -> Flags:
    """Which of some frames are a T-pose, or the arms' way up to one or down from it."""
    if clip.origin == "captured":
        return _struck(clip, among & _has_arms_out(clip, *_T_ARMS), _HELD_T)
    # An artist snaps through all sorts of poses, but a rig's own T-pose is exact.
    return _struck(clip, among & _has_arms_out(clip, *_EXACT_T_ARMS) & _stands(clip), _HELD_T)


def a_poses(clip: Poses, among: Flags) -> Flags:
    """Likewise. A stout figure always stands so, and is told by its arms never hanging lower."""
    is_a = among & _has_arms_out(clip, *_A_ARMS) & _stands(clip)
    if not is_a.any():
        return is_a
    lifts = _lifts(clip)
    return _struck(clip, is_a & (lifts > np.percentile(lifts, 5) + _LOWER), _HELD_A)


def _struck(clip: Poses, fits: Flags, held: float) -> Flags:
    """A landing or a dance throws the arms out too. A pose is held, or was spliced in."""
    found = np.zeros(clip.frames, bool)
    if not fits.any():
        return found
    steps, size = jolts.joint_steps(clip), clip.skeleton._size
    speeds = np.linalg.norm(steps, axis=2).max(axis=1) * clip.frame_rate / size
    # Whether each frame, and the end, is come to by a jump.
    is_cut = np.pad(jolts.jumps_in(clip, steps) | (speeds > _SUDDEN), 1)
    is_calm, lifts = _is_still(clip) & _stands(clip), _lifts(clip)
    for first, last in gait.spans(fits, False):
        calm = [end - start + 1 for start, end in gait.spans(is_calm[first : last + 1], False)]
        seconds = min(held, _HELD_AT_AN_END) if first == 0 or last == clip.frames - 1 else held
        if is_cut[first] or is_cut[last + 1] or max(calm, default=0) > seconds * clip.frame_rate:
            before = _way_down(lifts[first::-1], is_cut[first::-1], clip.frame_rate)
            after = _way_down(lifts[last:], is_cut[last + 1 :], clip.frame_rate)
            found[first - before : last + after + 1] = True
    return found


def _way_down(lifts: Floats, is_cut: Flags, frame_rate: float) -> int:
    """How many frames after the first go by until the arms are down, or the take cuts away."""
    ahead, most = math.ceil(_LOOK_AHEAD * frame_rate), round(_LONGEST_WAY * frame_rate)
    for frame, lift in enumerate(lifts[:most]):
        is_down = lift < _A_ARMS[0] and lift - lifts[frame : frame + ahead + 1].min() < _LOWERING
        if is_down or is_cut[frame]:
            return frame
    return min(most, len(lifts) - 1)


def _limbs(clip: Poses, *parts: str) -> Floats:
    """(frames, 2, 3): from each one's first joint to its last, as a share of its length."""
    joints = clip._world[0][:, [clip.skeleton._limb(side, *parts) for side in SIDES]]
    lengths = np.linalg.norm(np.diff(joints, axis=2), axis=3).sum(axis=2)
    return np.asarray((joints[:, :, -1] - joints[:, :, 0]) / np.maximum(lengths, 1e-9)[..., None])


def _has_arms_out(clip: Poses, lowest: float, highest: float) -> Flags:
    """Both are straight, and out to their own sides between two angles."""
    left, right = (clip.skeleton._limb(side, "upper_arm", "elbow", "hand") for side in SIDES)
    if not len(left) == len(right) > 1:
        return np.zeros(clip.frames, bool)
    arms, places = _limbs(clip, "upper_arm", "elbow", "hand"), clip._world[0]
    leftward = quaternions.unit((places[:, left[0]] - places[:, right[0]]) * (1, 0, 1))
    out, down = portable.dot(arms, leftward[:, None]) * (1, -1), -arms[..., 1]
    angles = np.degrees(portable.arctan2(out, down))
    fits = (np.hypot(out, down) > _IN_PLANE) & (angles >= lowest) & (angles < highest)
    return np.asarray(fits.all(axis=1))


def _lifts(clip: Poses) -> Floats:
    """The angle of the higher arm, to whichever side."""
    arms = _limbs(clip, "upper_arm", "elbow", "hand")
    angles = portable.arctan2(np.hypot(arms[..., 0], arms[..., 2]), -arms[..., 1])
    return np.asarray(np.degrees(angles).max(axis=1))


def _stands(clip: Poses) -> Flags:
    """On two straight legs."""
    return np.asarray((_limbs(clip, "thigh", "knee", "ankle")[..., 1] < -_STRAIGHT).all(axis=1))


def _is_still(clip: Poses) -> Flags:
    """Apart from its root, which a tool may leave moving under a pose that it puts in."""
    steps = jolts.joint_steps(clip)
    # Markers tremble, which at a high frame rate would pass for speed.
    steps = ndimage.uniform_filter1d(steps, max(round(0.1 * clip.frame_rate), 1), axis=0)
    speeds = np.linalg.norm(steps, axis=2).max(axis=1) * clip.frame_rate / clip.skeleton._size
    return np.append(speeds, speeds[-1]) < _STILL
