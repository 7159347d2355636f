"""Any humanoid as up to eleven rigid limbs, whose thickness is that of its skin.

All places are those of its T-pose: X is to the left, Y is up and Z is ahead.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from footwork.errors import InputError
from footwork.formats.motion import SkinPart
from footwork.math import ZERO, Vec3, quaternions
from footwork.math.portable import dot
from footwork.math.rotations import Floats
from footwork.rig.humanoid import lacking
from footwork.rig.joints import lineage
from footwork.rig.naming import SIDES
from footwork.rig.skeleton import Skeleton
from footwork.rig.skin import skinned
from footwork.rig.stance import AHEAD, LEFT, UP

Rod = tuple[Vec3, Vec3, float]
"""A capsule's two ends and its radius."""

NO_ROD: Rod = (ZERO, ZERO, 0.0)
_FEWEST_POINTS = 8
_THINNEST, _USUAL = 0.03, 0.07  # Radii, as shares of the leg.


class LimbKind(NamedTuple):
    """For the left side. Turns are in degrees about each axis."""

    parts: tuple[str, ...]  # It begins at the first that the rig has, and is turned as the last is.
    mass: float  # As a share of the whole, near those that Dempster measured.
    middle: tuple[float, float, float] = (0, 0, 0)  # Of its range.
    swings: tuple[float, float, float] = (0, 0, 0)
    hinge: Vec3 = ZERO


_TRUNK = {
    "pelvis": LimbKind(("hips",), 0.2),
    "chest": LimbKind(("spine", "chest"), 0.3, (12, 0, 0), (33, 25, 20)),
    "head": LimbKind(("neck", "head"), 0.08, (5, 0, 0), (35, 50, 25)),
}
_SIDE = {
    "upper_arm": LimbKind(("upper_arm",), 0.03, (0, -25, -20), (70, 70, 80)),
    "elbow": LimbKind(("elbow",), 0.025, hinge=-UP),
    "thigh": LimbKind(("thigh",), 0.1, (-42, 0, 10), (60, 25, 28)),
    "knee": LimbKind(("knee",), 0.055, hinge=LEFT),
}
_ENDS = {"upper_arm": "elbow", "elbow": "hand", "thigh": "knee", "knee": "ankle"}


class LimbShape(NamedTuple):
    name: str
    kind: LimbKind
    joint: int  # That it begins at,
    leader: int  # and that it takes its turn from.
    parent: int
    main: Rod
    second: Rod


class LimbShapes(NamedTuple):
    limbs: list[LimbShape]
    owners: NDArray[np.int64]  # Each joint's limb; -1 for those that go on as they were animated.
    places: Floats
    floor: float


@functools.lru_cache(16)
def limb_shapes(skeleton: Skeleton) -> LimbShapes:
    if lacks := lacking(skeleton.humanoid):
        raise InputError(f"{skeleton._label} is no humanoid: it lacks {' and '.join(lacks)}")
    kinds, stance = _kinds_of(skeleton), skeleton._stance
    pose = skeleton._posed(
        stance.translations, skeleton._unposed(skeleton.offsets, stance.turns)[1]
    )
    joints = [[skeleton.humanoid[part] for part in kind.parts] for kind in kinds.values()]
    starts = {own[0]: limb for limb, own in enumerate(joints)}
    lines = [lineage(skeleton.parents, joint) for joint in range(len(skeleton))]
    owners = np.array([next((starts[j] for j in line if j in starts), -1) for line in lines])

    # Fingers keep their pose, and what a hand holds is no part of an arm.
    hands = {joint for side in SIDES for joint in skeleton._limb(side, "hand")}
    owners[[not hands.isdisjoint(line[1:]) for line in lines]] = -1
    matrices = quaternions.to_matrices(*pose)
    points = np.concatenate([skinned(mesh, matrices) for mesh in skeleton._meshes])
    # A grain of 0.1 mm hides the last bits, which differ from one processor to another.
    points, movers = np.round(points, 4), np.concatenate([*map(_main_joints, skeleton._meshes)])
    limbs = []
    for limb, ((name, kind), own) in enumerate(zip(kinds.items(), joints, strict=True)):
        parent = max(int(owners[skeleton.parents[own[0]]]), 0) if limb else 0
        rods = _rods(skeleton, name, pose[0], own[0], points[owners[movers] == limb])
        limbs.append(LimbShape(name, kind, own[0], own[-1], parent, *rods))
    thighs = pose[0][[skeleton.humanoid[f"{side}_thigh"] for side in SIDES], 1]
    return LimbShapes(limbs, owners, pose[0], float(thighs.mean()) - stance.thigh_height)


def _main_joints(mesh: SkinPart) -> NDArray[np.int64]:
    return np.take_along_axis(mesh.joints, mesh.weights.argmax(axis=1)[:, None], 1)[:, 0]


def _kinds_of(skeleton: Skeleton) -> dict[str, LimbKind]:
    kinds = dict(_TRUNK)
    for side, flip in zip(SIDES, (1, -1), strict=True):
        for name, kind in _SIDE.items():
            x, y, z = kind.middle
            hinge = Vec3(kind.hinge.x, kind.hinge.y * flip, 0.0)
            own = kind._replace(middle=(x, y * flip, z * flip), hinge=hinge)
            kinds[f"{side}_{name}"] = own._replace(parts=(f"{side}_{name}",))
    present = {n: tuple(p for p in k.parts if p in skeleton.humanoid) for n, k in kinds.items()}
    return {name: kinds[name]._replace(parts=parts) for name, parts in present.items() if parts}


def _rods(
    skeleton: Skeleton, name: str, places: Floats, joint: int, points: Floats
) -> tuple[Rod, Rod]:
    leg, start = skeleton._stance.leg_length, Vec3(*places[joint].tolist())
    side, _, part = name.partition("_")
    if len(points) < _FEWEST_POINTS:
        thighs = places[[skeleton.humanoid[f"{each}_thigh"] for each in SIDES]].mean(axis=0)
        points = _USUAL * leg * np.vstack([np.eye(3), -np.eye(3)])
        points += thighs if name == "pelvis" else start  # Its joint may be a root on the floor.
    low, high = (Vec3(*each) for each in np.percentile(points, (4, 96), axis=0).tolist())
    middle, half = (low + high) / 2, ((high - low) / 2).maximum(Vec3(1, 1, 1) * (_THINNEST * leg))
    if name == "head":
        return (middle, middle + UP * 1e-3, sum(half) / 3), NO_ROD
    if not part:
        # They lie across it, so that it rests on its back or its front and does not roll.
        radius = min(half.z, half.x)
        across, rise = LEFT * max(half.x - radius, 0.3 * radius), UP * max(half.y - radius, 0.0)
        upper, lower = ((at - across, at + across, radius) for at in (middle + rise, middle - rise))
        return (upper, lower) if any(rise) else (upper, NO_ROD)

    is_a_leg = part in ("thigh", "knee")
    way = -UP if is_a_leg else LEFT * (1 if side == "left" else -1)
    along = dot(points - start, way)
    onward = skeleton._limb(side, _ENDS[part])
    length = float(dot(places[onward[0]] - start, way) if onward else max(along.max(), 0.2 * leg))
    gaps = np.linalg.norm(points - start - np.outer(along, way), axis=1)[along < 0.9 * length]
    radius = min(max(float(np.median(gaps)) if len(gaps) else 0.0, _THINNEST * leg), 0.5 * length)
    if part == "elbow" and onward:
        length *= 1.4  # With its hand.
    reach = length - radius * (part == "elbow" or not onward)
    main = start + way * min(radius, 0.5 * reach), start + way * max(reach, 0.6 * length), radius
    if part != "knee" or not onward:
        return main, NO_ROD
    sole = skeleton._stance.thigh_height - skeleton.leg_length
    thick = min(max(0.6 * sole, _THINNEST * leg), radius)
    heel = start + way * (length + sole - 1.1 * thick)
    foot = max(float(points[:, 2].max()) - start.z - thick, thick)
    return (main[0], start + way * max(length - radius, 0.6 * length), radius), (
        heel,
        heel + AHEAD * foot,
        thick,
    )
