"""Two-bone IK, for legs and arms alike. It changes a pose, of which `model` is the whole."""

import math
from typing import NamedTuple

from footwork.animation.baked import BakedLimb, Key, Whole
from footwork.animation.turns import quick_turn_between
from footwork.jit import Table, inlined, routine, shared
from footwork.math import ZERO, Vec3
from footwork.math.poses import (
    UNTURNED,
    Quaternion,
    composed,
    inverse_of,
    rotated,
    weighted_sum,
)
from footwork.math.rotations import carried

UP, LEFT, AHEAD = Vec3(0.0, 1.0, 0.0), Vec3(1.0, 0.0, 0.0), Vec3(0.0, 0.0, 1.0)

STRAIGHTEST = 0.995  # As a share of the limb's length.
_NEARLY_STRAIGHT = 0.15  # The middle joint off the limb's line, as a share of the upper bone.


class Workpiece(NamedTuple):
    """The character in hand."""

    parents: Table[Whole]
    pose: Table[Key]  # Each joint in its parent.
    model: Table[Key]  # Each in the whole.


@inlined
def _attach(
    figure: Workpiece, joint: int, place: Vec3, turn: Quaternion, whole: Table[Key], first: int
) -> None:
    """To its parent; a root goes at `place`, with `turn`."""
    parent, own = figure.parents[joint].value, figure.pose[joint]
    if parent >= 0:
        place, turn = whole[first + parent].translation, whole[first + parent].rotation
    whole[first + joint].translation = place + rotated(turn, own.translation)
    whole[first + joint].rotation = composed(turn, own.rotation)


@routine
def put_together(
    figure: Workpiece, origin: Vec3, turn: Quaternion, whole: Table[Key], first: int
) -> None:
    for joint in range(len(figure.pose)):
        _attach(figure, joint, origin, turn, whole, first)


@routine
def put_some_together(figure: Workpiece, joints: Table[Whole]) -> None:
    """In `model`. Each joint's parent comes before it."""
    for index in range(len(joints)):
        _attach(figure, joints[index].value, ZERO, UNTURNED, figure.model, 0)


@routine
def move_whole(figure: Workpiece, turn: Quaternion, shift: Vec3) -> None:
    """Turn the pose about the origin, and then shift it. `model` is left as it was."""
    for joint in range(len(figure.pose)):
        if figure.parents[joint].value < 0:
            key = figure.pose[joint]
            key.translation = rotated(turn, key.translation) + shift
            key.rotation = composed(turn, key.rotation)


@inlined
def turn_joint(figure: Workpiece, joint: int, above: Quaternion, own: Quaternion) -> None:
    """Turn it by `own` in the whole, where its parent has been turned by `above`."""
    parent = composed(above, figure.model[figure.parents[joint].value].rotation)
    turned = composed(own, figure.model[joint].rotation)
    figure.pose[joint].rotation = composed(inverse_of(parent), turned)


@routine
def mixed_turn(start: Quaternion, end: Quaternion, share: float) -> Quaternion:
    dot = start.x * end.x + start.y * end.y + start.z * end.z + start.w * end.w
    mix = weighted_sum(start, 1.0 - share, end, math.copysign(share, dot))
    size = math.sqrt(mix.x * mix.x + mix.y * mix.y + mix.z * mix.z + mix.w * mix.w)
    return weighted_sum(mix, 1.0 / size, mix, 0.0)


@routine
def bone_lengths(limb: BakedLimb, model: Table[Key]) -> tuple[float, float]:
    middle = model[limb.middle].translation
    upper, lower = middle - model[limb.top].translation, model[limb.end].translation - middle
    return upper.length(), lower.length()


@routine
def easy_reach(limb: BakedLimb, model: Table[Key]) -> float:
    """Half-way from the pose's own reach to a straight limb, near which a knee would snap."""
    upper, lower = bone_lengths(limb, model)
    own = (model[limb.end].translation - model[limb.top].translation).length()
    return max(own, 0.5 * (own + STRAIGHTEST * (upper + lower)))


@routine
def bend_of(limb: BakedLimb, model: Table[Key]) -> Vec3:
    """The way that its knee or elbow points. A captured one can be straight, or a little past."""
    top = model[limb.top]
    upper, line = (
        model[limb.middle].translation - top.translation,
        (model[limb.end].translation - top.translation).unit(),
    )
    bend, slight = upper.across(line), _NEARLY_STRAIGHT * upper.length()
    usual = rotated(model[limb.bend_joint].rotation, limb.bend).across(line).unit()
    if bend.length() < limb.overshoot:  # A cut carries a knee that was straightening on past it.
        bend -= usual * (2.0 * min(bend.dot(usual), 0.0))
    return (bend + usual * (2.0 * max(slight - bend.length(), 0.0))).unit()


@routine
def kept_bend(limb: BakedLimb, model: Table[Key], way: Vec3) -> Vec3:
    """`bend_of`, as it would be if the limb were swung to lie along `way`."""
    line = model[limb.end].translation - model[limb.top].translation
    return carried(bend_of(limb, model), line.unit(), way.unit())


@inlined
def _bone_turn(old: Vec3, old_hinge: Vec3, new: Vec3, new_hinge: Vec3) -> Quaternion:
    swing = quick_turn_between(old, new)
    # Unless the hinge is square to the bone, a twist of near a half turn would throw that aside.
    old_hinge -= old * (old_hinge.dot(old) / old.dot(old))
    return composed(quick_turn_between(rotated(swing, old_hinge), new_hinge), swing)


@shared
def bend_limb(
    figure: Workpiece, limb: BakedLimb, above: Quaternion, way: Vec3, bend: Vec3, easy: float
) -> Quaternion:
    """Put its end at `way` from its top, which `above` has turned. Returns the lower bone's turn.

    Past the reach `easy` it straightens ever less, and it never stretches.
    """
    model, (upper, lower) = figure.model, bone_lengths(limb, figure.model)
    if min(upper, lower) < 1e-9:  # A bone with no length has no direction to turn from.
        return above
    reach, line = max(way.length(), abs(upper - lower) + 0.1 * lower), way.unit()
    if reach > easy:
        slack = max(STRAIGHTEST * (upper + lower) - easy, 1e-9)
        reach = easy + slack * math.tanh((reach - easy) / slack)
    along, bend = (
        (reach * reach + upper * upper - lower * lower) / (2.0 * reach),
        bend.across(line).unit(),
    )
    first = line * along + bend * math.sqrt(max(upper * upper - along * along, 0.0))

    top, middle, end = (
        model[limb.top].translation,
        model[limb.middle].translation,
        model[limb.end].translation,
    )
    old_hinge, hinge = (end - top).unit().cross(bend_of(limb, model)), line.cross(bend)
    at_the_top = _bone_turn(middle - top, old_hinge, first, hinge)
    in_the_middle = _bone_turn(end - middle, old_hinge, line * reach - first, hinge)
    turn_joint(figure, limb.top, above, at_the_top)
    turn_joint(figure, limb.middle, at_the_top, in_the_middle)
    return in_the_middle
