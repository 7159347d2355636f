"""Puts the body where its holds can be reached, and the hands and feet on them."""

import math

from footwork.animation.baked import BakedArm, BakedLimb, BakedMachine
from footwork.animation.bearings import (
    Bearings,
    feel,
    recalled,
    recalled_way,
    remembered,
    remembered_way,
)
from footwork.animation.hands.chasing import correct_chase, start_chase, update_chase
from footwork.animation.hands.clearing import Placed, Recoils
from footwork.animation.hands.corners import FAR, age_corner, way_out
from footwork.animation.hands.grips import ARRIVED, FEET, Grip, Grips, bow_by
from footwork.animation.hands.guiding import LimbTarget, guide_limb
from footwork.animation.limbs import (
    AHEAD,
    LEFT,
    STRAIGHTEST,
    UP,
    Workpiece,
    mixed_turn,
    move_whole,
    put_together,
    turn_joint,
)
from footwork.jit import routine, shared
from footwork.math import ZERO, Vec3
from footwork.math.poses import (
    UNTURNED,
    Quaternion,
    composed,
    direction_to_local,
    inverse_of,
    rotated,
    rotation_of,
    turn_by,
)
from footwork.math.springs import decay, smoothstep
from footwork.movement.steering import capped, toward

_SHIFT_HALFLIFE = 0.05
_OUT_OF_REACH = 0.05  # In m. A small body can be too short for two holds at once.
_HEAD_GAP = 0.01  # In m.
_FOLDED_ARM, _FOLDED_LEG = 0.2, 0.33
_LIFT = 0.1  # In m.
_COMFORT = 0.97  # The share of an arm's length past which the body comes nearer.
_USUAL_SPEED = 4.0  # Of a limb in a clip, at most, in m/s.
_RISING = 3.2  # In m/s. The hips go no faster up or down, unless the capsule does.
_HEAVE, _MOST_LAG = 70.0, 0.3  # The hips' vertical acceleration in m/s², and what it may cost in m.


@routine
def _frame(ahead: Vec3, facing: Vec3) -> Quaternion:
    up = -facing.across(ahead.unit()).unit()
    return rotation_of(up.cross(ahead.unit()), up, ahead.unit())


@routine
def _wrist_for(at: Bearings, grip: Grip, arm: BakedArm) -> tuple[Vec3, Quaternion]:
    held = _frame(recalled_way(at, grip.ahead), recalled_way(at, grip.facing))
    rotation = composed(held, inverse_of(_frame(arm.fingers, arm.facing)))
    return recalled(at, grip.point) - rotated(rotation, arm.palm), rotation


@routine
def _within_reach(
    at: Bearings, machine: BakedMachine, grips: Grips, figure: Workpiece, shift: Vec3, is_firm: bool
) -> Vec3:
    """A shift for the hands to reach, or only for those that bear.

    It is up or down if that will do, since the wall is ahead, unless they press on its top.
    """
    for attempt in range(6 * (grips.hangs and len(machine.arms) > 0)):
        arm, grip = machine.arms[attempt % 2], grips.limbs[attempt % 2]
        if grip.bears if is_firm else grip.is_offered:
            way = _wrist_for(at, grip, arm)[0] - figure.model[arm.limb.top].translation - shift
            reach = _COMFORT * arm.reach
            level = capped(way.across(UP), 0.85 * reach)
            rise = toward(0.0, way.y, math.sqrt(reach * reach - level.dot(level)))
            presses = at.mover.body.hold.climb.active and way.y < 0.0
            spanned = capped(way, reach) if presses else level + UP * rise
            weight = smoothstep(grip.pull)
            shift += (way - spanned) * (weight * weight * weight) ** 2
    return shift


@routine
def _heaved(
    at: Bearings, machine: BakedMachine, grips: Grips, figure: Workpiece, stands: bool
) -> Vec3:
    """`grips.shift`, but with no jolt where a jump turns into a climb, or that into a walk."""
    body, heave, trunk = at.mover.body, grips.heave, machine.trunk
    is_wanted = body.hold.climb.active or (grips.corner.is_near and not body.hold.held)
    if not (is_wanted or grips.is_heaving):
        return grips.shift
    goal = UP * (figure.model[trunk.hips].translation.y + grips.shift.y)
    if grips.is_heaving and not at.is_fresh:
        sunk = UP * recalled(at, grips.under).y
        heave.place, heave.goal = heave.place + sunk, heave.goal + sunk
        update_chase(heave, goal, max(_RISING, abs(body.velocity.dot(body.up))), _HEAVE, at.seconds)
    else:
        is_held_down = stands or grips.carried.y < -ARRIVED
        start_chase(heave, goal, UP * (body.velocity.dot(body.up) * (not is_held_down)))
        heave.place += UP * ((grips.carried.y - grips.shift.y) * (not at.is_fresh))
    shift = grips.shift + capped(heave.place - goal, _MOST_LAG)
    shift -= UP * (max(shift.y - grips.shift.y, 0.0) * stands)  # Or it would lift its feet.
    if trunk.head >= 0 and grips.corner.is_known:
        head = figure.model[trunk.head]
        middle = head.translation + rotated(head.rotation, trunk.head_middle) + shift
        shift += way_out(at, grips.corner, middle, middle, trunk.head_radius)
    shift = _within_reach(at, machine, grips, figure, shift, True)
    correct_chase(heave, goal + UP * (shift.y - grips.shift.y), FAR, at.seconds)
    grips.under = remembered(at, ZERO)
    grips.is_heaving = is_wanted or (heave.place - goal).length() > ARRIVED
    return shift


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
def _take_over(
    at: Bearings, figure: Workpiece, shown: Placed, hips: int, limb: BakedLimb, grip: Grip
) -> None:
    """A limb goes on from where it was last shown, as fast as its pose is taking it."""
    _, world, first = shown
    for joint, chase in ((limb.end, grip.end), (limb.middle, grip.middle)):
        last = world[first + joint].translation - world[first + hips].translation
        last = remembered_way(at, direction_to_local(at.axes, last))
        own = remembered_way(at, figure.model[joint].translation - figure.model[hips].translation)
        start_chase(
            chase, last, capped(own - last, _USUAL_SPEED * at.seconds) / max(at.seconds, 1e-9)
        )
    grip.bend, grip.turn, grip.idle = ZERO, UNTURNED, 0.0


@routine
def _place_hand(
    at: Bearings, machine: BakedMachine, grips: Grips, figure: Workpiece, side: int
) -> None:
    arm, grip, model = machine.arms[side], grips.limbs[side], figure.model
    own, top, weight = model[arm.limb.end], model[arm.limb.top].translation, smoothstep(grip.weight)
    goal, wanted, outward = own.translation, UNTURNED, LEFT * (1.0 - 2.0 * side)
    if grip.weight > 0.0:
        wrist, rotation = _wrist_for(at, grip, arm)
        goal += (wrist - goal) * smoothstep(grip.pull)
        if not grip.is_offered:  # It comes off its hold before it goes.
            goal -= (recalled_way(at, grip.facing) + AHEAD) * (
                _LIFT * 4.0 * weight * (1.0 - weight)
            )
        wanted = composed(rotation, inverse_of(own.rotation))
    # Reaching up, an elbow points out and down; pressing down, it points back.
    pole = (outward - AHEAD) * 0.6 + (goal - top).unit().cross(LEFT) * -0.5
    fingers = rotated(composed(mixed_turn(grip.turn, wanted, weight), own.rotation), arm.fingers)
    tip, hips = fingers * (arm.length - 0.5 * arm.thickness), model[machine.trunk.hips].translation
    target = LimbTarget(hips, goal, pole, outward, tip, arm.thickness, _FOLDED_ARM, False)
    has_borne = grip.bears
    grip.turn = forearm = guide_limb(at, grips.corner, figure, arm.limb, grip, target)
    spare = _OUT_OF_REACH * (grips.hangs and (has_borne or not grips.is_heaving))
    grip.bears &= (goal - top).length() < STRAIGHTEST * arm.reach + spare
    turn_joint(figure, arm.limb.end, forearm, mixed_turn(forearm, wanted, weight))
    for index in range(len(arm.knuckles)):
        knuckle = arm.knuckles[index]
        key, held = figure.pose[knuckle.joint], turn_by(knuckle.curl * grip.curl)
        key.rotation = mixed_turn(key.rotation, composed(knuckle.flat, held), weight)


@routine
def _place_foot(
    at: Bearings, machine: BakedMachine, grips: Grips, figure: Workpiece, side: int, stands: bool
) -> None:
    leg, grip, stance = machine.legs[side], grips.limbs[FEET + side], machine.trunk.stance
    limb, own, weight = leg.limb, figure.model[leg.limb.end], smoothstep(grip.weight)
    to_the_ankle = stance[limb.end].translation - stance[leg.toe].translation
    goal, ahead, turn = own.translation - grips.carried * stands, AHEAD, UNTURNED
    if grip.weight > 0.0:
        ahead = recalled_way(at, grip.ahead)
        held = _frame(ahead, recalled_way(at, grip.facing))
        ankle = recalled(at, grip.point) + rotated(held, to_the_ankle) + UP * leg.depth
        goal += (ankle - goal) * smoothstep(grip.pull)
        wanted = composed(composed(held, stance[limb.end].rotation), inverse_of(own.rotation))
        turn = mixed_turn(UNTURNED, wanted, weight)
    # The knee goes out, as well as ahead, where the wall would be in its way.
    outward = LEFT * (1.0 - 2.0 * side)
    pole = ahead.across(UP).unit() + (UP + outward) * 0.7
    lie = composed(composed(turn, own.rotation), inverse_of(stance[limb.end].rotation))
    tip = rotated(lie, AHEAD * (leg.front - leg.depth) - to_the_ankle)
    target = LimbTarget(
        figure.model[machine.trunk.hips].translation,
        goal,
        pole,
        outward,
        tip,
        leg.depth,
        _FOLDED_LEG,
        stands,
    )
    turn_joint(figure, limb.end, guide_limb(at, grips.corner, figure, limb, grip, target), turn)
    if leg.toe != limb.end:
        flat = composed(inverse_of(stance[limb.end].rotation), stance[leg.toe].rotation)
        figure.pose[leg.toe].rotation = mixed_turn(figure.pose[leg.toe].rotation, flat, weight)


@shared
def take_grips(
    at: Bearings,
    machine: BakedMachine,
    grips: Grips,
    recoils: Recoils,
    figure: Workpiece,
    shown: Placed,
    stands: bool,
) -> None:
    """`shown` is the last pose. If it `stands`, its feet have been placed on the ground."""
    age_corner(at, grips.corner)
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
    faded = grips.shift * (decay(_SHIFT_HALFLIFE, at.seconds) * (not at.is_fresh))
    needed = _within_reach(at, machine, grips, figure, faded, False)
    grips.shift += capped(needed - grips.shift, FAR if at.is_fresh else _RISING * at.seconds)
    grips.shift = _within_reach(at, machine, grips, figure, grips.shift, True)
    grips.carried = _heaved(at, machine, grips, figure, stands)
    move_whole(figure, UNTURNED, grips.carried)
    put_together(figure, ZERO, UNTURNED, figure.model, 0)
    is_guided = False
    for part in range(FEET * (len(machine.arms) == 0), 2 * FEET):
        grip, is_left_behind = grips.limbs[part], part >= FEET and stands and grips.is_heaving
        if not (grip.weight > 0.0 or grip.is_guided or grips.corner.is_near or is_left_behind):
            continue
        if not grip.is_guided:
            limb = machine.arms[part].limb if part < FEET else machine.legs[part - FEET].limb
            _take_over(at, figure, shown, machine.trunk.hips, limb, grip)
            recoils.parts[part].value = ZERO  # It is part of what was shown.
        if part < FEET:
            _place_hand(at, machine, grips, figure, part)
        else:
            _place_foot(at, machine, grips, figure, part - FEET, stands)
        is_guided |= grip.is_guided
    grips.corner.is_known &= is_guided
