"""Packs what posing needs to know of a body: its limbs, soles, palms and head."""

import logging
import math
import weakref

import numpy as np

from footwork.animation.baked import (
    BakedArm,
    BakedLeg,
    BakedLimb,
    BakedTrunk,
    Key,
    Knuckle,
    Whole,
    column_of,
    table_of,
)
from footwork.jit import Table
from footwork.math import portable, quaternions
from footwork.math.rotations import Floats
from footwork.rig import extremities
from footwork.rig.clip import Clip
from footwork.rig.joints import lineage
from footwork.rig.naming import FINGERS, SIDES
from footwork.rig.skeleton import Skeleton
from footwork.rig.stance import AHEAD, LEFT, UP

_MOST_SLANT = math.radians(12)  # A standing heel that is higher is meant to be.
# As shares of the thigh. A knee that stands as far back as the second is meant to bend that way.
_OVERSHOOT, _BIRD_LEG = 0.45, 0.1
_PALM = 0.45  # Where a hand bears, as a share of its length.

_TOLD = weakref.WeakKeyDictionary[Skeleton, set[str]]()


def baked_legs(skeleton: Skeleton, standing: Clip) -> Table[BakedLeg]:
    legs, (places, turns) = [], skeleton._posed(standing._translations[0], standing._rotations[0])
    for side, (thigh, knee, ankle, toe) in enumerate(skeleton.legs):
        low, high = extremities.foot_of(skeleton, side)
        ahead = _in_joint(skeleton, ankle, AHEAD)
        # A capture's foot at rest is seldom its flat foot, so its heels would never come down.
        slant = -math.asin(np.clip(quaternions.rotate(turns[ankle], ahead)[1], -1, 1))
        is_off = standing.origin == "captured" and abs(slant) < _MOST_SLANT
        limb = BakedLimb.new(top=thigh, middle=knee, end=ankle, bend_joint=ankle, bend=ahead)
        hip, middle, end = places[[thigh, knee, ankle]]
        upper, forward = (
            portable.length(middle - hip),
            portable.dot(middle - (hip + end) / 2, AHEAD),
        )
        limb.overshoot = float(_OVERSHOOT * upper * (forward > -_BIRD_LEG * upper))
        legs.append(
            BakedLeg.new(
                limb=limb,
                toe=toe,
                left=_in_joint(skeleton, ankle, LEFT),
                ahead=ahead,
                toe_left=_in_joint(skeleton, toe, LEFT),
                toe_ahead=_in_joint(skeleton, toe, AHEAD),
                back=max(-low[2], 0.01),
                front=max(high[2], 0.01),
                depth=-low[1],
                half_width=max(-low[0], high[0]),
                instep=portable.length(np.diff(skeleton._rest[0][[ankle, toe]], axis=0)[0]),
                slant=slant * is_off,
            )
        )
    return table_of(BakedLeg, legs)


def _arm_joints(skeleton: Skeleton) -> list[list[int]]:
    limbs = [skeleton._limb(side, "upper_arm", "elbow", "hand") for side in SIDES]
    return limbs if skeleton.legs and min(map(len, limbs)) == 3 else []


def baked_arms(skeleton: Skeleton) -> Table[BakedArm]:
    if not (limbs := _arm_joints(skeleton)):
        return Table(BakedArm, 0)
    arms, (places, turns) = [], extremities.stance_pose(skeleton)
    flat = skeleton._unposed(places, turns)[1]
    for side, outward, (top, elbow, hand) in zip(SIDES, (1, -1), limbs, strict=True):
        low, high = extremities.hand_of(skeleton, hand, outward)
        length, bend = high[0] if outward > 0 else -low[0], _in_joint(skeleton, top, -AHEAD)
        knuckles = [
            Knuckle.new(
                joint=joint,
                flat=flat[joint],
                curl=_in_joint(skeleton, joint, -AHEAD * outward) * (finger != "thumb"),
            )
            for finger in FINGERS
            for joint in skeleton._limb(side, *(f"{finger}_{n}" for n in (1, 2, 3)))
        ]
        arms.append(
            BakedArm.new(
                limb=BakedLimb.new(top=top, middle=elbow, end=hand, bend_joint=top, bend=bend),
                reach=np.linalg.norm(np.diff(places[[top, elbow, hand]], axis=0), axis=1).sum(),
                fingers=_in_joint(skeleton, hand, LEFT * outward),
                facing=_in_joint(skeleton, hand, -UP),
                palm=_in_joint(skeleton, hand, (outward * _PALM * length, low[1], 0.0)),
                length=length,
                thickness=max(-low[1], high[1], 0.6 * max(-low[2], high[2])),
                knuckles=table_of(Knuckle, knuckles),
            )
        )
    return table_of(BakedArm, arms)


def baked_trunk(skeleton: Skeleton) -> BakedTrunk:
    parts = skeleton.humanoid
    if "left_thigh" not in parts:
        return BakedTrunk.new(hips=skeleton.hips, head=-1)
    (places, turns), stance = extremities.stance_pose(skeleton), Table(Key, len(skeleton))
    stance.array["translation"], stance.array["rotation"] = places, turns
    head, chest = parts.get("head", -1), parts.get("chest", parts.get("spine", skeleton.hips))
    below_the_hips = lineage(skeleton.parents, skeleton.hips)
    spine = [j for j in lineage(skeleton.parents, chest)[::-1] if j not in below_the_hips]
    neck = [j for j in lineage(skeleton.parents, head)[::-1] if j not in below_the_hips + spine]
    thighs = places[[parts["left_thigh"], parts["right_thigh"]], 1].mean()
    trunk = BakedTrunk.new(
        hips=skeleton.hips,
        head=head if neck else -1,
        spine=column_of(Whole, spine),
        neck=column_of(Whole, neck),
        stance=stance,
        hips_height=skeleton._stance.thigh_height + places[skeleton.hips, 1] - thighs,
    )
    if neck:
        low, high = extremities.head_of(skeleton, head)
        trunk._write(
            head_middle=_in_joint(skeleton, head, (low + high) / 2),
            head_radius=(high - low).max() / 2,
            gaze=_in_joint(skeleton, head, AHEAD),
        )
    return trunk


def _in_joint(skeleton: Skeleton, joint: int, vector: Floats | tuple[float, ...]) -> Floats:
    """From the axes of the stance to the joint's own."""
    return quaternions.rotate(quaternions.inverse(skeleton._stance.turns[joint]), np.array(vector))


def tell_what_is_skipped(skeleton: Skeleton) -> None:
    """Warn of what a humanoid lacks the joints for. Other skeletons get no warning."""
    parts = skeleton.humanoid
    if "left_thigh" in parts and not skeleton.legs:
        tell_once(skeleton, "no knees or ankles, so its feet and hands are not placed")
    if skeleton.legs and "left_toe" not in parts:
        tell_once(skeleton, "no toes, so its soles do not bend")
    if skeleton.legs and not _arm_joints(skeleton):
        tell_once(skeleton, "no hands, so it holds nothing")


def tell_once(skeleton: Skeleton, lack: str) -> None:
    if lack not in (told := _TOLD.setdefault(skeleton, set())):
        told.add(lack)
        logging.getLogger("footwork").warning("footwork: %s has %s", skeleton._label, lack)
