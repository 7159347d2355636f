"""The shapes of a body's soles, palms and head: from its skin, or else by a person's proportions.

All are measured in the stance, where the feet are flat and the palms face down.
"""

import itertools
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from footwork.math import Vec3, quaternions
from footwork.math.poses import turn_between
from footwork.math.rotations import Floats
from footwork.rig.joints import Pose, lineage
from footwork.rig.naming import SIDES
from footwork.rig.skin import skinned
from footwork.rig.stance import UP

if TYPE_CHECKING:
    from footwork.formats.motion import SkinPart
    from footwork.rig.skeleton import Skeleton

# As shares of the leg's length, where no skin shows them.
_BEHIND_THE_ANKLE, _PAST_THE_TOE, _PAST_THE_ANKLE, _HALF_A_SOLE = 0.07, 0.08, 0.24, 0.05
_HAND, _HALF_A_PALM, _HALF_A_WRIST = 0.13, 0.045, 0.036
_HEAD_RISE, _HEAD_RADIUS = 0.125, 0.125

_FEWEST_VERTICES = 8
_LONGEST_HAND = 0.35  # As a share of the leg. What goes further is something that it holds.


class Extent(NamedTuple):
    """A box round a part of the body, from its joint, in the axes of the stance."""

    low: Floats
    high: Floats


def stance_pose(skeleton: "Skeleton") -> Pose:
    """With its thumbs in the plane of its palms, too."""
    stance = skeleton._stance
    turns = stance.turns.copy()
    for side in SIDES:
        thumb = skeleton._limb(side, "thumb_1", "thumb_2", "thumb_3")
        for joint, end in itertools.pairwise(thumb):
            bone = Vec3(*quaternions.rotate(turns[joint], stance.translations[end]).tolist())
            below = _below(skeleton, joint)
            turn = np.array(turn_between(bone, bone.across(UP)))
            turns[below] = quaternions.multiply(turn, turns[below])
    return skeleton._posed(stance.translations, skeleton._unposed(skeleton.offsets, turns)[1])


def _below(skeleton: "Skeleton", joint: int) -> NDArray[np.bool_]:
    return np.array([joint in lineage(skeleton.parents, each) for each in range(len(skeleton))])


def vertices_of(skeleton: "Skeleton", mesh: "SkinPart", joint: int) -> NDArray[np.bool_]:
    """Which go mostly with a joint and those below it."""
    return np.asarray((mesh.weights * _below(skeleton, joint)[mesh.joints]).sum(axis=1) > 0.5)


def meshes_of(skeleton: "Skeleton", joint: int) -> list["SkinPart"]:
    """Those that cover a part. A sword or a shield goes too far from the wrist to be a hand."""
    places, turns = stance_pose(skeleton)
    is_a_hand = joint in [*skeleton._limb("left", "hand"), *skeleton._limb("right", "hand")]
    reach = max(_LONGEST_HAND * skeleton.leg_length, 0.3) if is_a_hand else np.inf
    found = []
    for mesh in skeleton.skin._meshes if skeleton.skin else ():
        own = skinned(mesh, quaternions.to_matrices(places, turns))[
            vertices_of(skeleton, mesh, joint)
        ]
        found += [mesh] * bool(
            len(own) >= _FEWEST_VERTICES and (abs(own - places[joint]) < reach).all()
        )
    return found


def _skin_of(skeleton: "Skeleton", joint: int) -> Floats | None:
    """Its vertices, from the joint."""
    places, turns = stance_pose(skeleton)
    matrices = quaternions.to_matrices(places, turns)
    found = [
        skinned(m, matrices)[vertices_of(skeleton, m, joint)] for m in meshes_of(skeleton, joint)
    ]
    return np.concatenate(found) - places[joint] if found else None


def foot_of(skeleton: "Skeleton", side: int) -> Extent:
    """From the toe's joint."""
    leg, size, places = skeleton.legs[side], skeleton.leg_length, stance_pose(skeleton)[0]
    ankle = places[leg.ankle] - places[leg.toe]
    if (points := _skin_of(skeleton, leg.ankle)) is not None:
        points = points + ankle
        points = points[points[:, 1] < max(ankle[1], points[:, 1].min() + 0.05 * size)]
        return Extent(points.min(axis=0), points.max(axis=0))
    ahead = _PAST_THE_ANKLE if leg.toe == leg.ankle else _PAST_THE_TOE
    low = -_HALF_A_SOLE * size, -skeleton._stance.toe_height, ankle[2] - _BEHIND_THE_ANKLE * size
    return Extent(np.array(low), np.array([_HALF_A_SOLE * size, ankle[1], ahead * size]))


def hand_of(skeleton: "Skeleton", joint: int, outward: float) -> Extent:
    """From the wrist. `outward` is 1 for the left and -1 for the right."""
    size = skeleton.leg_length
    if (points := _skin_of(skeleton, joint)) is not None:
        return Extent(points.min(axis=0), points.max(axis=0))
    ends = np.array([[0, -_HALF_A_WRIST, -_HALF_A_PALM], [outward * _HAND, *[_HALF_A_PALM] * 2]])
    return Extent(ends.min(axis=0) * size, ends.max(axis=0) * size)


def head_of(skeleton: "Skeleton", joint: int) -> Extent:
    if (points := _skin_of(skeleton, joint)) is not None:
        return Extent(points.min(axis=0), points.max(axis=0))
    middle = np.array([0.0, _HEAD_RISE * skeleton.leg_length, 0.0])
    radius = _HEAD_RADIUS * skeleton.leg_length
    return Extent(middle - radius, middle + radius)
