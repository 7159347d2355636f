"""Where a take moves as no body can: its root or its joints jump, or a foot is twisted."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from footwork.math import portable, quaternions
from footwork.math.rotations import Floats
from footwork.rig.humanoid import TRUNK
from footwork.rig.joints import Leg
from footwork.rig.naming import FINGERS
from footwork.rig.poses import Poses

Flags = NDArray[np.bool_]

# Lengths and speeds are for a person, and are scaled by the legs.
_JUMP_SPEED, _SHORTEST_JUMP = 4.0, 0.08  # Beside its neighbours' motion, in m/s; in m.
_SPIN_SPEED, _LEAST_SPIN = math.radians(900), math.radians(20)  # In a second, and in a frame.
_TWISTED, _TWISTING = (math.sin(math.radians(degrees)) for degrees in (50, 15))


def surprises(steps: Floats) -> Floats:
    """How far each step from frame to frame is from those round it."""
    return np.asarray(steps - ndimage.median_filter(steps, 5, mode="mirror", axes=0))


def hip_steps(clip: Poses) -> Floats:
    return np.diff(clip._world[0][:, clip.skeleton.hips], axis=0)


def joint_steps(clip: Poses) -> Floats:
    """From frame to frame, beside the hips'. Fingers are left out, since few systems track them."""
    parts = clip.skeleton.humanoid
    joints = [joint for part, joint in parts.items() if not any(f in part for f in FINGERS)]
    return np.asarray(np.diff(clip._world[0][:, joints], axis=0) - hip_steps(clip)[:, None])


def root_jumps(clip: Poses) -> Flags:
    """The steps by which the whole body is put somewhere else."""
    sizes = np.pad(np.linalg.norm(surprises(hip_steps(clip)), axis=1), 1)
    # A quick move builds up over several frames; a jump comes alone.
    least = max(_JUMP_SPEED / clip.frame_rate, _SHORTEST_JUMP) * clip.skeleton._size
    return np.asarray(sizes[1:-1] > np.maximum(4 * np.maximum(sizes[2:], sizes[:-2]), least))


def jumps_in(clip: Poses, steps: Floats) -> Flags:
    """For steps (frames - 1, joints, 3), whether any joint jumps. A fast one must jump farther."""
    usual = ndimage.median_filter(np.linalg.norm(steps, axis=2), 7, mode="mirror", axes=0)
    least = max(_JUMP_SPEED / clip.frame_rate, _SHORTEST_JUMP) * clip.skeleton._size
    return np.asarray((np.linalg.norm(surprises(steps), axis=2) > usual + least).any(axis=1))


def trunk_spins(clip: Poses) -> Flags:
    """The steps by which the head, or a joint under it, turns in its parent as no spine can.

    A head has no joint beyond it, so no position shows that.
    """
    parts = clip.skeleton.humanoid
    turns = clip._rotations[:, [parts[part] for part in TRUNK[1:] if part in parts]]
    least = max(_SPIN_SPEED / clip.frame_rate, _LEAST_SPIN)
    return np.asarray(
        (np.abs(portable.dot(turns[1:], turns[:-1])) < math.cos(least / 2)).any(axis=1)
    )


def hip_spins(clip: Poses) -> Flags:
    """The steps in which the hips turn suddenly. A real spin builds up over several frames."""
    turns = clip._world[1][:, clip.skeleton.hips]
    cosines = np.minimum(np.abs(portable.dot(turns[1:], turns[:-1])), 1.0)
    angles = np.pad(2 * np.sqrt(1 - cosines * cosines), 1)  # Near enough, for a step.
    return np.asarray(
        angles[1:-1] > np.maximum(4 * np.maximum(angles[2:], angles[:-2]), _LEAST_SPIN)
    )


def twisted_feet(clip: Poses) -> Flags:
    """The frames in which a foot points far to the side, with its way there and back."""
    skeleton, (places, turns) = clip.skeleton, clip._world
    left, right = (places[:, leg.thigh] for leg in skeleton.legs)
    leftward, twisted = quaternions.unit(left - right), np.zeros(clip.frames, bool)
    for leg in skeleton.legs:
        flat = quaternions.inverse(skeleton._stance.turns[leg.ankle])
        foot = quaternions.rotate(turns[:, leg.ankle], quaternions.rotate(flat, (0, 0, 1)))
        # A pivot turns out the whole leg, and a squat spreads the knees over straight feet.
        sides = portable.dot(foot, _knee_axis(clip, leg, leftward)), portable.dot(foot, leftward)
        twist = np.minimum(*map(np.abs, sides))
        twisted |= ndimage.binary_propagation(twist > _TWISTED, mask=twist > _TWISTING)
    return twisted


def _knee_axis(clip: Poses, leg: Leg, leftward: Floats) -> Floats:
    """In each frame. Some rest poses do not show it, so the take's bending does, or the hips."""
    places, thigh = clip._world[0], clip._world[1][:, leg.thigh]
    bones = quaternions.unit(np.diff(places[:, [leg.thigh, leg.knee, leg.ankle]], axis=1))
    bends = np.cross(bones[:, 0], bones[:, 1])
    votes = bends * np.linalg.norm(bends, axis=1, keepdims=True) + 0.05 * leftward
    own = quaternions.rotate(quaternions.inverse(thigh), votes).mean(axis=0)
    return quaternions.rotate(thigh, quaternions.unit(own))
