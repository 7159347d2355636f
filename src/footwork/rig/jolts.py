"""Where a take moves as no body can: its root or its joints jump, or a foot is twisted."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from footwork.math import portable, quaternions
from footwork.math.rotations import Floats
from footwork.rig.naming import FINGERS
from footwork.rig.poses import Poses

Flags = NDArray[np.bool_]

# Lengths and speeds are for a person, and are scaled by the legs.
_JUMP_SPEED, _SHORTEST_JUMP = 4.0, 0.08  # Beside its neighbours' motion, in m/s; in m.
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


def twisted_feet(clip: Poses) -> Flags:
    """The frames in which a foot points far to the side, with its way there and back."""
    skeleton, (places, turns) = clip.skeleton, clip._world
    leftward = quaternions.unit(
        places[:, skeleton.legs[0].thigh] - places[:, skeleton.legs[1].thigh]
    )
    twisted = np.zeros(clip.frames, bool)
    for leg in skeleton.legs:
        ahead = quaternions.rotate(
            quaternions.inverse(skeleton._stance.turns[leg.ankle]), (0, 0, 1)
        )
        foot, thigh = quaternions.rotate(turns[:, leg.ankle], ahead), turns[:, leg.thigh]
        # Some rest poses do not show the knee's axis. Over a take it lies across the hips.
        own_hinge = quaternions.rotate(quaternions.inverse(thigh), leftward).mean(axis=0)
        hinge = quaternions.rotate(thigh, quaternions.unit(own_hinge))
        # A pivot turns out the whole leg, and a squat spreads the knees over straight feet.
        sides = portable.dot(foot, hinge), portable.dot(foot, leftward)
        twist = np.minimum(*map(np.abs, sides))
        twisted |= ndimage.binary_propagation(twist > _TWISTED, mask=twist > _TWISTING)
    return twisted
