"""A hit that shakes a body without felling it. Its muscles are a spring in each joint."""

import numpy as np
from numpy.typing import NDArray

from footwork.animation.inertia import HALFLIVES, Offset, add_offsets
from footwork.animation.poser import Memory, Poser
from footwork.jit import Table, routine
from footwork.math import quaternions
from footwork.math.portable import dot
from footwork.math.rotations import Floats
from footwork.rig.joints import lineage
from footwork.rig.limb_shapes import limb_shapes
from footwork.rig.skeleton import Skeleton

_FASTEST = 14.0  # In radians a second, at one joint. That turns it by about 40 degrees.
_HALFLIFE = 0.2
_LASTS = HALFLIVES * _HALFLIFE


def strike(
    poser: Poser,
    skeleton: Skeleton,
    struck: int,
    places: NDArray[np.intp],
    impulses: Floats,
    masses: Floats,
) -> None:
    """Hit the joint `struck` of the characters at `places`, as they were last posed."""
    joints = len(skeleton)
    keys = poser.world.array.reshape(-1, joints)[places]
    spins = _spins(skeleton, struck, (keys["translation"], keys["rotation"]), impulses, masses)
    if not len(poser.shakes):
        poser.shakes = Table(Offset, len(poser.world))
    for joint, spin in spins.items():
        poser.shakes.array["turn_rate"][places * joints + joint] += spin
    poser.memories.array["shake_left"][places] = _LASTS


@routine
def shake(poser: Poser, index: int, memory: Memory) -> None:
    seconds = poser.time - memory.time
    seconds = seconds if seconds >= 0.0 else _LASTS  # A restore has gone back in time.
    memory.shake_left -= seconds
    add_offsets(poser.shakes, index * len(poser.pose), poser.pose, _HALFLIFE, seconds)


def _spins(
    skeleton: Skeleton, struck: int, pose: tuple[Floats, Floats], impulses: Floats, masses: Floats
) -> dict[int, Floats]:
    """For the joints from the struck limb to the pelvis: their spins, in their parents' axes.

    Each takes an equal share of the blow, and turns all that hangs from it.
    """
    (limbs, _, places, _), (positions, rotations) = limb_shapes(skeleton), pose
    starts = [limb.joint for limb in limbs]
    chain = [joint for joint in lineage(skeleton.parents, struck) if joint in starts[1:]]
    chain = chain or starts[1:2]  # The pelvis is the capsule's, so a blow to it bends the trunk.
    ways = np.array([(limb.main[0] + limb.main[1]) / 2 for limb in limbs]) - places[starts]
    turns = quaternions.multiply(
        rotations[:, starts], quaternions.inverse(skeleton._stance.turns[starts])
    )
    middles = positions[:, starts] + quaternions.rotate(turns, ways)
    point = middles[:, starts.index(struck)] if struck in starts else positions[:, struck]
    spins = {}
    for joint in chain:
        below = [n for n, start in enumerate(starts) if joint in lineage(skeleton.parents, start)]
        levers = middles[:, below] - positions[:, joint, None]
        squares = dot(levers, levers) + [limbs[n].main[2] ** 2 for n in below]
        inertia = dot(squares, [limbs[n].kind.mass for n in below]) * masses
        spin = np.cross(point - positions[:, joint], impulses) / (len(chain) * inertia[:, None])
        if limbs[starts.index(joint)].kind.hinge != (0, 0, 0):  # It can only be made to bend more.
            axis = quaternions.rotate(
                turns[:, starts.index(joint)], limbs[starts.index(joint)].kind.hinge
            )
            spin = axis * np.maximum(dot(spin, axis), 0)[:, None]
        spin /= np.maximum(np.linalg.norm(spin, axis=1, keepdims=True) / _FASTEST, 1)
        above = quaternions.inverse(rotations[:, skeleton.parents[joint]])
        spins[joint] = quaternions.rotate(above, spin)
    return spins
