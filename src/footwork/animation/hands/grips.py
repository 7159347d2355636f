"""What each hand and foot holds, and the IK that puts it there."""

import math
from typing import Annotated, NamedTuple

from footwork.animation.baked import BakedArm, BakedLeg, BakedMachine
from footwork.animation.bearings import (
    Bearings,
    feel,
    recalled,
    recalled_way,
    remembered,
    remembered_way,
)
from footwork.animation.limbs import (
    AHEAD,
    LEFT,
    STRAIGHTEST,
    UP,
    Workpiece,
    bend_limb,
    bone_lengths,
    easy_reach,
    kept_bend,
    mixed_turn,
    move_whole,
    put_together,
    turn_joint,
)
from footwork.jit import Record, Table, routine, shared
from footwork.math import ZERO, Vec3
from footwork.math.poses import (
    UNTURNED,
    Quaternion,
    composed,
    inverse_of,
    rotated,
    rotation_of,
    turn_by,
)
from footwork.math.rotations import angle_about, turned
from footwork.math.springs import decay, smoothstep
from footwork.movement.steering import capped, toward

FEET = 2
"""Where the feet's grips begin, after the hands'."""

_TAKING, _CATCHING, _LETTING_GO = 0.08, 0.14, 0.14  # In s.
_SLACK_HALFLIFE, _SHIFT_HALFLIFE, _SETTLED = 0.02, 0.05, 0.004
_FASTEST = 14.0  # In m/s. A hold that moves faster is another hold.
_BEND_HALFLIFE = 0.025
_OUT_OF_REACH = 0.05  # In m. A small body can be too short for two holds at once.
_HEAD_GAP = 0.01  # In m.
_COMFORT = 0.97  # The share of an arm's length past which the body comes nearer.
_MOST_SHIFT = 1.2  # Of the body, as a share of its leg. A hold that is further is not taken.
_ARC = 0.1  # In m. A hand comes to its hold from this far off it.


class Grasp(NamedTuple):
    """A hold that is offered to a limb, in the character's axes."""

    point: Vec3  # For the palm, or the ball of the foot.
    ahead: Vec3  # The way of the fingers or the toes.
    facing: Vec3  # Of the palm or the sole.
    curl: float  # Radians at each knuckle.
    weight: float
    bears: bool
    source: int  # When this changes, the limb moves over and does not jump.


NO_GRASP = Grasp(ZERO, ZERO, ZERO, 0.0, 0.0, False, 0)


class Grip(Record):
    """The hold that a limb has. Its place and ways are remembered ones."""

    point: Vec3
    ahead: Vec3
    facing: Vec3
    curl: float
    weight: float
    bears: bool
    source: int
    slack: Vec3
    bend: Vec3  # The way that its elbow or knee pointed, in the character's axes.


class Grips(Record):
    limbs: Annotated[Table[Grip], 4]
    hangs: bool  # The body goes to where its hands reach, and not the other way round.
    shift: Vec3  # By which it has.
    bow: float  # In radians, to reach something low.
    settled: float  # 1 at rest on a track, where no limb stays between two holds.
    pushing: float  # Seconds for which a prop still counts as pushed.
    pushed: Vec3  # Its remembered normal.
    motion: int  # The kind of climb, plus 1.


@routine
def offer(at: Bearings, grip: Grip, grasp: Grasp) -> None:
    taking = _TAKING if at.mover.body.hold.climb.active else _CATCHING
    rate = at.seconds / (taking if grasp.weight > grip.weight else _LETTING_GO)
    was_held = grip.weight > 0.0 and not at.is_fresh
    grip.weight = grasp.weight if at.is_fresh else toward(grip.weight, grasp.weight, rate)
    grip.bend *= was_held
    grip.slack *= decay(_SLACK_HALFLIFE, at.seconds) * was_held
    if grasp.weight > 0.0:
        point, left = remembered(at, grasp.point), decay(0.03, at.seconds) * was_held
        has_jumped = (point - grip.point).length() > _FASTEST * at.seconds + _SETTLED
        if was_held and (has_jumped or grasp.source != grip.source):
            grip.slack = (grip.slack + grip.point - point) * decay(_SLACK_HALFLIFE, at.seconds)
        ahead, facing = remembered_way(at, grasp.ahead), remembered_way(at, grasp.facing)
        grip.ahead = ahead + (grip.ahead - ahead) * left
        grip.facing = facing + (grip.facing - facing) * left
        grip.point, grip.source = point, grasp.source
        grip.curl = grasp.curl + (grip.curl - grasp.curl) * left
    grip.bears = grasp.bears and grip.weight == 1.0 and grip.slack.length() < _SETTLED


@routine
def is_gripping(grips: Grips) -> bool:
    limbs = grips.limbs
    weights = limbs[0].weight + limbs[1].weight + limbs[2].weight + limbs[3].weight
    return weights + grips.bow > 0.0 or grips.shift.length() > 1e-3


@routine
def _frame(ahead: Vec3, facing: Vec3) -> Quaternion:
    up = -facing.across(ahead.unit()).unit()
    return rotation_of(up.cross(ahead.unit()), up, ahead.unit())


@routine
def _wrist_for(at: Bearings, grip: Grip, arm: BakedArm) -> tuple[Vec3, Quaternion]:
    held = _frame(recalled_way(at, grip.ahead), recalled_way(at, grip.facing))
    rotation = composed(held, inverse_of(_frame(arm.fingers, arm.facing)))
    return recalled(at, grip.point + grip.slack) - rotated(rotation, arm.palm), rotation


@routine
def is_in_reach(at: Bearings, figure: Workpiece, arm: BakedArm, point: Vec3, hangs: bool) -> bool:
    gap = (point - figure.model[arm.limb.top].translation).length()
    return gap < arm.reach + (_MOST_SHIFT * at.leg_length if hangs else 0.0)


@routine
def _shift_to_reach(at: Bearings, machine: BakedMachine, grips: Grips, figure: Workpiece) -> Vec3:
    """Up or down if that will do, since the wall is ahead."""
    shift = grips.shift * (decay(_SHIFT_HALFLIFE, at.seconds) * (not at.is_fresh))
    for attempt in range(6 * grips.hangs):
        arm, grip = machine.arms[attempt % 2], grips.limbs[attempt % 2]
        if grip.weight > 0.0:
            way = _wrist_for(at, grip, arm)[0] - figure.model[arm.limb.top].translation - shift
            reach = _COMFORT * arm.reach
            level = capped(way.across(UP), 0.85 * reach)
            rise = toward(0.0, way.y, math.sqrt(reach * reach - level.dot(level)))
            weight = smoothstep(grip.weight)
            shift += (way - level - UP * rise) * (weight * weight * weight) ** 2
    return shift


@routine
def bow_by(machine: BakedMachine, figure: Workpiece, turn: Vec3) -> None:
    """Bend the spine, evenly along it."""
    spine, above = machine.trunk.spine, UNTURNED
    for index in range(len(spine)):
        own = turn_by(turn * ((index + 1.0) / len(spine)))
        turn_joint(figure, spine[index].value, above, own)
        above = own


@routine
def _draw_the_head_back(at: Bearings, machine: BakedMachine, figure: Workpiece) -> None:
    """From what it hangs on or pushes. It may have come to it leaning forward."""
    trunk, head, depth = machine.trunk, figure.model[machine.trunk.head], 0.0
    middle, radius = head.translation + rotated(head.rotation, trunk.head_middle), trunk.head_radius
    for drop in (0.0, 0.6):
        ahead = radius * math.sqrt(1.0 - drop * drop) + _HEAD_GAP
        start = middle - UP * (drop * radius) - AHEAD * radius
        wall = feel(at, start, AHEAD * (radius + ahead))
        depth = max(depth, (middle.z + ahead - wall.point.z) * (wall.normal.z < -0.5))
    if depth > 1e-6 and len(trunk.spine):
        lever = (middle - figure.model[trunk.spine[0].value].translation).length()
        bow_by(machine, figure, LEFT * -min(1.3 * depth / lever, 0.5))
        put_together(figure, ZERO, UNTURNED, figure.model, 0)


@routine
def _eased_bend(at: Bearings, grip: Grip, way: Vec3, own: Vec3, pole: Vec3) -> Vec3:
    """From the pose's `own` toward a `pole`, round the limb, and never flipping over."""
    line, weight = way.unit(), smoothstep(grip.weight)
    bend = turned(own, line, angle_about(line, own, pole.across(line)) * weight)
    if grip.bend != ZERO and not at.is_fresh:
        behind = angle_about(line, bend, grip.bend.across(line))
        bend = turned(
            bend, line, behind * decay(_BEND_HALFLIFE, at.seconds) * min(4.0 * weight, 1.0)
        )
    grip.bend = bend
    return bend


@routine
def _place_hand(
    at: Bearings, figure: Workpiece, arm: BakedArm, grip: Grip, outward: Vec3, hangs: bool
) -> None:
    model, limb, weight = figure.model, arm.limb, smoothstep(grip.weight)
    (wrist, rotation), own = _wrist_for(at, grip, arm), model[limb.end]
    off = max(4.0 * weight * (1.0 - weight), min(grip.slack.length() / _ARC, 1.0))
    wrist = own.translation + (wrist - own.translation) * weight
    wrist -= (recalled_way(at, grip.facing) + AHEAD * 0.5) * (_ARC * off)
    way = wrist - model[limb.top].translation
    # Reaching up, an elbow points out and down; pressing down, it points back.
    pole = outward * 0.6 - AHEAD * 0.6 + way.unit().cross(LEFT) * -0.5
    bend = _eased_bend(at, grip, way, kept_bend(limb, model, way), pole)
    easy = easy_reach(limb, model)
    easy += (max(0.985 * arm.reach, easy) - easy) * weight
    forearm = bend_limb(figure, limb, UNTURNED, way, bend, easy)
    grip.bears &= way.length() < arm.reach + _OUT_OF_REACH * hangs
    turn = mixed_turn(forearm, composed(rotation, inverse_of(own.rotation)), weight)
    turn_joint(figure, limb.end, forearm, turn)
    for index in range(len(arm.knuckles)):
        knuckle = arm.knuckles[index]
        key, held = figure.pose[knuckle.joint], turn_by(knuckle.curl * grip.curl)
        key.rotation = mixed_turn(key.rotation, composed(knuckle.flat, held), weight)


@routine
def _place_foot(
    at: Bearings, machine: BakedMachine, figure: Workpiece, leg: BakedLeg, grip: Grip, outward: Vec3
) -> None:
    model, limb, weight, stance = (
        figure.model,
        leg.limb,
        smoothstep(grip.weight),
        machine.trunk.stance,
    )
    ahead, own = recalled_way(at, grip.ahead), model[limb.end]
    held = _frame(ahead, recalled_way(at, grip.facing))
    to_the_ankle = stance[limb.end].translation - stance[leg.toe].translation
    ankle = recalled(at, grip.point + grip.slack) + rotated(held, to_the_ankle) + UP * leg.depth
    way = own.translation + (ankle - own.translation) * weight - model[limb.top].translation
    # The knee goes out, as well as ahead, where the wall would be in its way.
    pole = ahead.across(UP).unit() + UP * 0.7 + outward * 0.7
    bend, (upper, lower) = (
        _eased_bend(at, grip, way, kept_bend(limb, model, way), pole),
        bone_lengths(limb, model),
    )
    shin = bend_limb(figure, limb, UNTURNED, way, bend, 0.98 * STRAIGHTEST * (upper + lower))
    wanted = composed(composed(held, stance[limb.end].rotation), inverse_of(own.rotation))
    turn_joint(figure, limb.end, shin, mixed_turn(shin, wanted, weight))
    if leg.toe != limb.end:
        flat = composed(inverse_of(stance[limb.end].rotation), stance[leg.toe].rotation)
        figure.pose[leg.toe].rotation = mixed_turn(figure.pose[leg.toe].rotation, flat, weight)


@shared
def take_grips(at: Bearings, machine: BakedMachine, grips: Grips, figure: Workpiece) -> None:
    put_together(figure, ZERO, UNTURNED, figure.model, 0)
    if grips.bow > 0.0:
        bow_by(machine, figure, LEFT * grips.bow)
        if len(machine.trunk.neck):  # It still looks where it goes.
            turn_joint(
                figure, machine.trunk.neck[0].value, UNTURNED, turn_by(LEFT * (-0.6 * grips.bow))
            )
        put_together(figure, ZERO, UNTURNED, figure.model, 0)
    if machine.trunk.head >= 0:
        _draw_the_head_back(at, machine, figure)
    if len(machine.arms):
        grips.shift = _shift_to_reach(at, machine, grips, figure)
        move_whole(figure, UNTURNED, grips.shift)
        put_together(figure, ZERO, UNTURNED, figure.model, 0)
    for side in range(2):
        outward = LEFT * (1.0 - 2.0 * side)
        if len(machine.arms) and grips.limbs[side].weight > 0.0:
            _place_hand(at, figure, machine.arms[side], grips.limbs[side], outward, grips.hangs)
        if grips.limbs[FEET + side].weight > 0.0:
            _place_foot(at, machine, figure, machine.legs[side], grips.limbs[FEET + side], outward)
