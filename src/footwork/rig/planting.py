"""After retargeting, puts planted toes back where they belong, with the least change to the pose.

The hips take up what both feet miss by, and the legs the rest. Between contacts, a miss is spread
evenly over the swing.
"""

import math
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import correlate1d, maximum_filter1d

from footwork.jit import Reads, kernel, routine
from footwork.math import ZERO, Vec3, portable, quaternions
from footwork.math.poses import UNTURNED, composed, inverse_of, rotated, turn_between
from footwork.math.rotations import Floats, carried
from footwork.rig.footfalls import Contacts, unbroken
from footwork.rig.joints import Pose
from footwork.rig.kinematics import Given, Indices, Made, put_turn, put_vector, turn_at, vector_at
from footwork.rig.limbs import JOINTS_OF
from footwork.rig.naming import SIDES
from footwork.rig.poses import Poses
from footwork.rig.skeleton import Skeleton
from footwork.rig.stance import LEFT, UP

_HIPS_SMOOTHING, _EASING = 0.05, 0.08  # In s.
_SLACK = 0.02  # Of the leg. A leg this near to straight has twice the say in where the hips go.
_EASY = 0.8  # Of what a leg has left to straighten by. Nearer to straight, its knee would snap.
_MOST_SWAY, _SLOWLY = 0.1, 6  # Of the leg, from where the hips are when smoothed this much more.
_MOST_SAG = 0.5
_WRIST = 0.04  # Its height when the palm is on the floor, as a share of the leg.
_LEAST_BEND = 0.02  # The knee off the leg's line, as a share of the thigh.


def plant_feet(
    clip: Poses,
    skeleton: Skeleton,
    pose: Pose,
    rotations: Floats,
    misses: Floats,
    spare: Floats,
    contacts: Contacts,
) -> Floats:
    """Bends the legs in `rotations`, of which `pose` is the whole. Returns the hips' shift.

    A swinging toe keeps a share of its `spare` height.
    """
    if not contacts.any():
        return np.zeros((clip.frames, 3))
    joints = pose[0][:, [leg[:3] for leg in skeleton.legs]]
    hip, knee, ankle = np.moveaxis(joints, 2, 0)
    lengths = np.linalg.norm(knee - hip, axis=2) + np.linalg.norm(ankle - knee, axis=2)
    laps = _Laps(clip, pose[0][[0, -1]][:, [leg.thigh for leg in skeleton.legs]])
    legs, lengths, planted = laps.vectors(ankle - hip), laps.values(lengths), laps.values(contacts)
    planted = unbroken(planted, clip.frame_rate)
    misses = laps.vectors(misses).copy()
    lowest = misses[..., 1] - _MOST_SAG * laps.values(spare)
    _spread(misses, planted, _EASING * clip.frame_rate)
    misses[..., 1] = np.maximum(misses[..., 1], lowest)

    reach = np.linalg.norm(legs, axis=2)
    near = _smoothed(planted.astype(float), clip.frame_rate)
    says = ((near + 0.01) / (1 - reach / lengths + _SLACK))[..., None]
    shift = _smoothed((misses * says).sum(axis=1) / says.sum(axis=1), clip.frame_rate)
    usual, most = _smoothed(shift, _SLOWLY * clip.frame_rate), _MOST_SWAY * skeleton.leg_length
    sway = shift - usual
    shift = usual + sway / np.sqrt(1 + portable.dot(sway, sway) / most**2)[:, None]
    shift[:, 1] -= _drop(
        legs + misses - shift[:, None],
        reach + _EASY * (lengths - reach),
        planted,
        clip.frame_rate,
    )

    moves = laps.middle(misses - shift[:, None])
    if np.abs(moves).max() > 1e-6:
        thighs = [leg.thigh for leg in skeleton.legs]
        hinges = quaternions.rotate(quaternions.inverse(skeleton._stance.turns[thighs]), LEFT)
        chains = np.array([leg[:3] for leg in skeleton.legs], np.int64).ravel()
        _bend_limbs(skeleton._parents, chains, hinges[None], *pose, moves, rotations)
    return laps.middle(shift)


class _Laps:
    """A loop is worked on with a lap before and after it, so that it gets no seam."""

    def __init__(self, clip: Poses, thighs: Floats) -> None:
        self._frames, self._is_loop = clip.frames, clip.loop and clip.frames > 1
        first, last = (math.atan2(-z, x) for x, _, z in thighs[:, 0] - thighs[:, 1])
        self._turn = quaternions.about(UP, last - first)

    def values(self, rows: NDArray[Any]) -> NDArray[Any]:
        return np.concatenate([rows[:-1], rows[:-1], rows]) if self._is_loop else rows

    def vectors(self, rows: Floats) -> Floats:
        if not self._is_loop:
            return rows
        before = quaternions.rotate(quaternions.inverse(self._turn), rows[:-1])
        return np.concatenate([before, rows[:-1], quaternions.rotate(self._turn, rows)])

    def middle(self, rows: Floats) -> Floats:
        return rows[self._frames - 1 :][: self._frames] if self._is_loop else rows


@kernel
def _spread(misses: Made, planted: Annotated[Contacts, Reads(axes=2)], easing: float) -> None:
    """A toe may be planted wherever it lands, so only its level slide from there is a miss."""
    for foot in range(2):
        first, lifted = 0, -1  # This contact's first frame, and the last of the one before.
        for frame in range(len(misses)):
            if not planted[frame, foot]:
                first = frame + 1
            elif frame + 1 == len(misses) or not planted[frame + 1, foot]:
                mean = ZERO
                for each in range(first, frame + 1):
                    mean += vector_at(misses, each, foot).across(UP) / (frame + 1 - first)
                for each in range(first, frame + 1):
                    put_vector(misses, each, foot, vector_at(misses, each, foot) - mean)
                _bridge(misses, planted, foot, lifted, first, easing)
                lifted = frame
        _bridge(misses, planted, foot, lifted, len(misses), easing)


@routine
def _bridge(
    misses: Floats, planted: Contacts, foot: int, lifted: int, lands: int, easing: float
) -> None:
    """Fill in a swing, leaving and meeting its contacts with no kink. Either may be missing."""
    has_start, has_end = lifted >= 0, lands < len(misses)
    start = vector_at(misses, lifted, foot) if has_start else ZERO
    end = vector_at(misses, lands, foot) if has_end else start
    start = start if has_start else end
    slope = (end - start) / (lands - lifted)
    leaving = arriving = ZERO
    if lifted > 0 and planted[lifted - 1, foot]:
        leaving = start - vector_at(misses, lifted - 1, foot) - slope
    if lands + 1 < len(misses) and planted[lands + 1, foot]:
        arriving = vector_at(misses, lands + 1, foot) - end - slope
    span = min(easing, float(lands - lifted))
    for frame in range(lifted + 1, lands):
        since, until = frame - lifted, lands - frame
        miss = start + slope * since + leaving * (since * max(1.0 - since / span, 0.0) ** 2)
        put_vector(
            misses, frame, foot, miss - arriving * (until * max(1.0 - until / span, 0.0) ** 2)
        )


def _smoothed(values: Floats, frame_rate: float) -> Floats:
    weights = portable.gaussian_weights(_HIPS_SMOOTHING * frame_rate)
    return np.asarray(correlate1d(values, weights, axis=0, mode="nearest"))


def _drop(legs: Floats, reach: Floats, planted: Contacts, frame_rate: float) -> Floats:
    """How far the hips must come down for the planted feet to be reached."""
    level = legs[..., 0] ** 2 + legs[..., 2] ** 2
    needed = -legs[..., 1] - np.sqrt(np.maximum(reach**2 - level, 0.1 * reach**2))
    needed = np.maximum(needed * planted, 0).max(axis=1)
    width = 2 * math.ceil(1.5 * _HIPS_SMOOTHING * frame_rate) + 1
    return np.asarray(np.maximum(_smoothed(maximum_filter1d(needed, width), frame_rate), needed))


@kernel
def _bend_limbs(
    parents: Indices,
    chains: Indices,
    hinges: Given,
    places: Given,
    turns: Given,
    moves: Given,
    rotations: Made,
) -> None:
    """Two-bone IK that moves each ankle or wrist, and leaves what is below turned as it was."""
    for frame in range(len(moves)):
        for side in range(2):
            if vector_at(moves, frame, side) == ZERO:
                continue
            thigh, knee, ankle = chains[3 * side], chains[3 * side + 1], chains[3 * side + 2]
            upper = vector_at(places, frame, knee) - vector_at(places, frame, thigh)
            lower = vector_at(places, frame, ankle) - vector_at(places, frame, knee)
            if upper == ZERO or lower == ZERO:
                continue
            hinge = rotated(turn_at(turns, frame, thigh), vector_at(hinges, 0, side))
            new_upper, new_lower = _bent(upper, lower, vector_at(moves, frame, side), hinge)
            above = UNTURNED
            for joint, change in (
                (thigh, turn_between(upper, new_upper)),
                (knee, turn_between(lower, new_lower)),
                (ankle, UNTURNED),
            ):
                parent = composed(above, turn_at(turns, frame, parents[joint]))
                own = composed(change, turn_at(turns, frame, joint))
                put_turn(rotations, frame, joint, composed(inverse_of(parent), own))
                above = change


@routine
def _bent(upper: Vec3, lower: Vec3, move: Vec3, hinge: Vec3) -> tuple[Vec3, Vec3]:
    thigh, shin, old, way = upper.length(), lower.length(), upper + lower, upper + lower + move
    reach, left = max(way.length(), abs(thigh - shin) + 0.05 * shin), thigh + shin - old.length()
    easy, slack = old.length() + _EASY * left, max(0.5 * (1.0 - _EASY) * left, 1e-12)
    reach = easy + slack * math.tanh((reach - easy) / slack) if reach > easy else reach
    # The knee keeps the way that it points, and if it is all but straight, that is to the front.
    front, bend = old.cross(hinge).unit(), upper.across(old.unit())
    bend += front * max(_LEAST_BEND * thigh - bend.dot(front), 0.0)
    along = (reach * reach + thigh * thigh - shin * shin) / max(2.0 * reach, 1e-12)
    aside = math.sqrt(max(thigh * thigh - along * along, 0.0))
    new_upper = way.unit() * along + carried(bend.unit(), old.unit(), way.unit()) * aside
    return new_upper, way.unit() * reach - new_upper


def lift_hands(
    clip: Poses, target: Skeleton, size: float, floor: float, pose: Pose, rotations: Floats
) -> None:
    """Arms that are longer than the source's are bent, where they would reach through the floor."""
    own, other = (
        [each._limb(side, *JOINTS_OF["arm"]) for side in SIDES] for each in (target, clip.skeleton)
    )
    if len(own[0]) < 3:
        return
    chains, lowest = np.array(own, np.int64), _WRIST * target._stance.leg_length
    heights = (clip._world[0][:, [arm[-1] for arm in other], 1] - floor) * size
    has_floor = np.clip(2 + heights / (4 * lowest), 0, 1)  # One that dives or hangs has none.
    rises = np.maximum(heights.clip(0, lowest) - pose[0][:, chains[:, 2], 1], 0) * has_floor
    if rises.any():
        hinges = quaternions.rotate(
            quaternions.inverse(target._stance.turns[chains[:, 0]]), [-UP, UP]
        )
        _bend_limbs(
            target._parents, chains.ravel(), hinges[None], *pose, rises[..., None] * UP, rotations
        )


def stand_blocky_legs(
    clip: Poses, target: Skeleton, size: float, floor: float, pose: Pose
) -> Floats:
    """They cannot bend, so the hips move until the lower is as high as the source's lower toe."""
    source, stance = clip.skeleton, target._stance
    thighs = [target.humanoid[f"{side}_thigh"] for side in SIDES]
    down = quaternions.rotate(quaternions.inverse(stance.turns[thighs]), -UP * stance.leg_length)
    soles = (pose[0][:, thighs] + quaternions.rotate(pose[1][:, thighs], down))[..., 1].min(axis=1)
    toes = clip._world[0][:, source._toes, 1].min(axis=1) - floor - source._stance.toe_height
    return np.outer(_smoothed(np.maximum(toes, 0) * size - soles, clip.frame_rate), UP)
