"""The stage of posing that shows a ragdoll, and its getting up.

Only the limbs' turns are used, and the pelvis's place. So no bone stretches, whatever gaps the
solver leaves in its joints.
"""

import math
from typing import Annotated, NamedTuple

from footwork.animation.baked import Key, Whole
from footwork.jit import Record, Table, inlined, routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import (
    UNTURNED,
    Quaternion,
    composed,
    inverse_of,
    part_way,
    quaternion_dot,
    rotated,
    turn_between,
    weighted_sum,
)
from footwork.math.springs import smoothstep
from footwork.modes.ragdoll import RagdollState
from footwork.movement.body import Body
from footwork.physics.limbs import bend_of, is_limp
from footwork.physics.tables import Bench, Point, Rigid

GOING_LIMP = 0.12  # In s, as are the next two.
_STIRRING, _STANDING = 0.5, 0.35
_MOST_LIFT, _CUSHION = 0.25, 0.1  # In m.


class GetUpClip(Record):
    keys: Table[Key]  # Frame by frame.
    frame_rate: float
    first: Table[Key]  # Its first frame, in the whole.


class Drawn(NamedTuple):
    root: Key
    blend: float
    ahead: float


class Limpness(Record):
    bench: Table[Bench]  # One row; or none, until there has been a ragdoll.
    limbs: int
    owners: Table[Whole]  # These two go by joint.
    stance: Table[Key]  # Its place in its parent, and its turn in the whole, in the T-pose.
    bones: Table[Point]  # In an arm or a leg, the way to the next joint, in its own axes.
    played: Table[Key]  # By joint: the present character's pose in the whole, before this stage.
    shown: Table[Key]  # The same, after it.
    hips: int
    hips_in_pelvis: Vec3
    get_ups: Annotated[Table[GetUpClip], 2]  # Face down, and face up.


@routine
def _play(clip: GetUpClip, time: float, weight: float, pose: Table[Key]) -> None:
    count = len(pose)
    last = len(clip.keys) // count - 1
    frame = min(time * clip.frame_rate, float(last))
    first, second = int(frame) * count, min(int(frame) + 1, last) * count
    for joint in range(count):
        a, b, share = clip.keys[first + joint], clip.keys[second + joint], frame - int(frame)
        translation = a.translation + (b.translation - a.translation) * share
        key = pose[joint]
        key.translation += (translation - key.translation) * weight
        key.rotation = part_way(key.rotation, part_way(a.rotation, b.rotation, share), weight)


@routine
def turn_of_limb(rigids: Table[Rigid], first: int, place: int, blend: float) -> Quaternion:
    """A hard blow bends a hinge the wrong way for a moment, which is not shown."""
    own = rigids[first + place]
    turn, limb = part_way(own.previous_rotation, own.rotation, blend), own.limb
    if limb.hinge == ZERO:
        return turn
    parent = rigids[first + limb.parent]
    above = part_way(parent.previous_rotation, parent.rotation, blend)
    return composed(above, bend_of(limb, composed(inverse_of(above), turn)))


@inlined
def _unit(a: Quaternion) -> Quaternion:
    return weighted_sum(a, 1.0 / max(math.sqrt(quaternion_dot(a, a)), 1e-12), a, 0.0)


@routine
def _mixed(start: Quaternion, end: Quaternion, share: float, near: Quaternion) -> Quaternion:
    """By the way that is short from `near`. The shortest flips as a moving start passes 180°."""
    first, second = (
        math.copysign(1.0 - share, quaternion_dot(start, near)),
        math.copysign(share, quaternion_dot(end, near)),
    )
    return _unit(weighted_sum(start, first, end, second))


@routine
def _half_way(start: Quaternion, end: Quaternion, bone: Vec3) -> Quaternion:
    """A bone that has far to swing goes over the top, and not through the floor."""
    first, second = rotated(start, bone), rotated(end, bone)
    way = first + second + Vec3(0.0, 1.0 - first.dot(second), 0.0)
    one, other = composed(turn_between(first, way), start), composed(turn_between(second, way), end)
    return part_way(one, other, 0.5)


@routine
def _over_the_top(
    start: Quaternion, end: Quaternion, share: float, near: Quaternion, bone: Vec3
) -> Quaternion:
    """The curve is between `near` and the end, which stay put, so that it cannot flip."""
    middle, rest = _half_way(near, end, bone), 1.0 - share
    first = math.copysign(1.0, quaternion_dot(near, middle)) * rest * (rest - share)
    last = math.copysign(1.0, quaternion_dot(end, middle)) * share * (share - rest)
    curve = _unit(
        weighted_sum(weighted_sum(near, first, end, last), 1.0, middle, 4.0 * share * rest)
    )
    return composed(part_way(composed(start, inverse_of(near)), UNTURNED, share), curve)


@routine
def _in_parent(parents: Table[Whole], model: Table[Key], joint: int) -> tuple[Vec3, Quaternion]:
    parent = parents[joint].value
    if parent < 0:
        return ZERO, UNTURNED
    return model[parent].translation, model[parent].rotation


class Fading(NamedTuple):
    weight: float  # Of the limbs.
    origin: Vec3  # These two take their coordinates to the character's.
    back: Quaternion
    blend: float


@routine
def go_limp(
    limp: Limpness, parents: Table[Whole], body: Body, row: int, drawn: Drawn, pose: Table[Key]
) -> None:
    if not (len(limp.bench) and is_limp(limp.bench[0], body, row, limp.limbs)):
        return
    state, root = limp.bench[0].ragdolls[row], drawn.root
    time = max(state.time + drawn.ahead, 0.0)
    weight = smoothstep(time / GOING_LIMP)
    fading = Fading(weight, root.translation, inverse_of(root.rotation), drawn.blend)
    if state.duration > 0.0:
        playing = smoothstep((state.duration - time) / _STANDING) * (not state.is_afloat)
        _play(limp.get_ups[1 if state.face_up else 0], time, playing, pose)
        stirring = state.duration if state.is_afloat else min(_STIRRING, 0.5 * state.duration)
        fading = Fading(1.0 - smoothstep(time / stirring), ZERO, UNTURNED, drawn.blend)
    if fading.weight > 0.0:
        _mix_in(limp, parents, state, fading, pose)


@routine
def _mix_in(
    limp: Limpness, parents: Table[Whole], state: RagdollState, fading: Fading, pose: Table[Key]
) -> None:
    """Turns are mixed in the whole, so that a limb which rolls over does not swing the next."""
    rigids, first, played, shown = limp.bench[0].rigids, state.first - 1, limp.played, limp.shown
    is_rising = state.duration > 0.0 and not state.is_afloat
    for joint in range(len(pose)):
        key, owner, stance = pose[joint], limp.owners[joint].value, limp.stance[joint]
        place, turn = _in_parent(parents, played, joint)
        played[joint].translation = place + rotated(turn, key.translation)
        played[joint].rotation = own = composed(turn, key.rotation)
        place, above = _in_parent(parents, shown, joint)
        if owner >= 0:
            limb = rigids[first + owner]
            limbs = composed(fading.back, turn_of_limb(rigids, first, owner, fading.blend))
            middle = (
                limb.previous_position + (limb.position - limb.previous_position) * fading.blend
            )
            middle = rotated(fading.back, middle - fading.origin)
            if joint == limp.hips:
                way = middle + rotated(limbs, limp.hips_in_pelvis) - played[joint].translation
                hips = played[joint].translation + way * fading.weight
                key.translation = rotated(inverse_of(above), hips - place)
            else:
                key.translation += (stance.translation - key.translation) * fading.weight
            goal, bone = composed(limbs, stance.rotation), limp.bones[joint].value
            near = (
                limp.get_ups[1 if state.face_up else 0].first[joint].rotation if is_rising else own
            )
            if bone != ZERO and is_rising:
                turn = _over_the_top(own, goal, fading.weight, near, bone.unit())
                turn = composed(inverse_of(above), turn)
            elif (
                bone != ZERO
                or joint == limp.hips
                or limp.owners[parents[joint].value].value != owner
            ):
                turn = composed(inverse_of(above), _mixed(own, goal, fading.weight, near))
            else:
                rest = composed(
                    inverse_of(limp.stance[parents[joint].value].rotation), stance.rotation
                )
                turn = part_way(key.rotation, rest, fading.weight)
            key.rotation = turn
        shown[joint].translation = place + rotated(above, key.translation)
        shown[joint].rotation = composed(above, key.rotation)
    if is_rising:
        _keep_over_the_floor(limp, parents, fading.weight, pose)


@routine
def _keep_over_the_floor(
    limp: Limpness, parents: Table[Whole], weight: float, pose: Table[Key]
) -> None:
    """Half-way between two poses that lie on it, a knee or a toe can be under it."""
    lowest = 1.0
    for joint in range(len(pose)):
        if limp.owners[joint].value > 0:
            lowest = min(lowest, limp.shown[joint].translation.y)
    # On stairs it does lie lower than its feet will stand, so this comes in and goes out.
    most = _MOST_LIFT * 4.0 * weight * (1.0 - weight)
    depth = 0.5 * (math.hypot(lowest, _CUSHION) - lowest)  # With no corner, which would jolt.
    rise = most * math.tanh(depth / max(most, 1e-9))
    _, above = _in_parent(parents, limp.shown, limp.hips)
    pose[limp.hips].translation += rotated(inverse_of(above), Vec3(0.0, rise, 0.0))
