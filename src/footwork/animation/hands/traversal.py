"""Poses a climb: fits the keys of its motion to the body and to the edge."""

import math

from footwork.animation.baked import BakedMachine
from footwork.animation.bearings import Bearings
from footwork.animation.hands import motions
from footwork.animation.hands.grips import (
    FEET,
    NO_GRASP,
    Grasp,
    Grips,
    bow_by,
    is_in_reach,
    offer,
)
from footwork.animation.hands.motions import MotionKey, Motions
from footwork.animation.hands.obstacles import (
    FIRST_STEP,
    STRIDE_WIDTH,
    Obstacle,
    hand_on_the_top,
    leading_side,
    motion_for,
    on_the_top,
    survey_obstacle,
)
from footwork.animation.hands.tracks import FOOT_DROP, hand_hold, rung_for
from footwork.animation.limbs import (
    AHEAD,
    LEFT,
    UP,
    Workpiece,
    bend_limb,
    move_whole,
    put_together,
    turn_joint,
)
from footwork.jit import routine, shared
from footwork.math import ZERO, Vec3
from footwork.math.poses import (
    UNTURNED,
    Pose,
    composed,
    direction_to_world,
    inverse_of,
    rotated,
    to_local,
    to_world,
    turn_by,
)
from footwork.math.rotations import angle_about
from footwork.math.springs import smoothstep

_ARRIVING = 0.88  # The hips' height as it ends, as a share of their usual; then if it ducks.
_DUCKING = 0.55
_LONGEST_WAIT = 0.25  # As a share of the climb.
_COASTING, _CATCHING_UP = 0.3, 1.4  # The motion's speed while nothing bears, and after a wait.
_HEAD_GAP = 0.02  # In m.
_CHANGING_HANDS = 0.22  # The share of a ladder's top that it takes.


@routine
def _unit_of(machine: BakedMachine, motion: int) -> float:
    if motion == motions.STEP_UP:
        return machine.leg_length
    return machine.arms[0].reach if len(machine.arms) else 0.65 * machine.leg_length


@routine
def _anchor_of(machine: BakedMachine, figure: Workpiece, motion: int, in_the_stance: bool) -> Vec3:
    """The hips, or else between the shoulders."""
    keys, trunk = machine.trunk.stance if in_the_stance else figure.model, machine.trunk
    if motion == motions.STEP_UP:
        return keys[trunk.hips].translation
    if len(machine.arms):
        left, right = machine.arms[0].limb.top, machine.arms[1].limb.top
        return (keys[left].translation + keys[right].translation) * 0.5
    chest = trunk.spine[len(trunk.spine) - 1].value if len(trunk.spine) else trunk.hips
    return keys[chest].translation


@routine
def _pose_trunk(machine: BakedMachine, figure: Workpiece, key: MotionKey, yaw: float) -> None:
    trunk, pose, model = machine.trunk, figure.pose, figure.model
    tilt = turn_by(Vec3(math.radians(key.lean), 0.0, -math.radians(key.roll)))
    whole, above = composed(turn_by(UP * yaw), tilt), figure.parents[trunk.hips].value
    parent = model[above].rotation if above >= 0 else UNTURNED
    pose[trunk.hips].rotation = composed(
        inverse_of(parent), composed(whole, trunk.stance[trunk.hips].rotation)
    )
    for index in range(len(trunk.spine) + len(trunk.neck)):
        is_neck = index >= len(trunk.spine)
        joint = trunk.neck[index - len(trunk.spine)].value if is_neck else trunk.spine[index].value
        back = inverse_of(trunk.stance[figure.parents[joint].value].rotation)
        raised = -0.6 * math.radians(key.lean + key.bow) / max(len(trunk.neck), 1) * is_neck
        pose[joint].rotation = composed(
            back, composed(turn_by(LEFT * raised), trunk.stance[joint].rotation)
        )
    put_together(figure, ZERO, UNTURNED, model, 0)
    bow_by(machine, figure, rotated(whole, LEFT) * math.radians(key.bow))
    put_together(figure, ZERO, UNTURNED, model, 0)


@routine
def _shift_for(
    at: Bearings,
    machine: BakedMachine,
    figure: Workpiece,
    obstacle: Obstacle,
    motion: int,
    key: MotionKey,
) -> Vec3:
    """What puts the body where the key has it, with its head clear of the edge."""
    trunk, model, edge = machine.trunk, figure.model, obstacle.edge
    keyed = to_world(edge, Vec3(key.aside, key.rise, key.forward) * _unit_of(machine, motion))
    shift = keyed - _anchor_of(machine, figure, motion, False)
    height = trunk.hips_height * (_DUCKING if at.mover.body.hold.climb.ducks else _ARRIVING)
    standing = to_world(edge, obstacle.end + UP * height) - model[trunk.hips].translation
    shift += (standing - shift) * key.upright
    if trunk.head >= 0:
        head = model[trunk.head].translation + rotated(
            model[trunk.head].rotation, trunk.head_middle
        )
        place, radius = to_local(edge, head + shift), trunk.head_radius + _HEAD_GAP
        if place.y < radius:
            nearest = -math.sqrt(radius * radius - max(place.y, 0.0) ** 2)
            shift += edge.z * min(nearest - place.z, 0.0)
    return shift


@routine
def _free_arms(machine: BakedMachine, figure: Workpiece, edge: Pose) -> None:
    """Out for balance, where they hold nothing."""
    for side in range(len(machine.arms)):
        arm, outward = machine.arms[side], 1.0 - 2.0 * side
        way = direction_to_world(edge, Vec3(0.5 * outward, -0.62, 0.12)) * arm.reach
        forearm = bend_limb(figure, arm.limb, UNTURNED, way, -edge.z, 0.9 * arm.reach)
        turn_joint(figure, arm.limb.end, forearm, forearm)


@routine
def _hand_grasp(
    at: Bearings, machine: BakedMachine, grips: Grips, figure: Workpiece, side: int
) -> Grasp:
    if grips.motion - 1 == motions.LEDGE_CLIMB:
        shoulder = figure.model[machine.arms[side].limb.top].translation
        return hand_hold(at, machine, shoulder, side, 1.0)
    return hand_on_the_top(at, machine, grips.corner, side)


@routine
def _foot_grasp(
    at: Bearings,
    machine: BakedMachine,
    figure: Workpiece,
    obstacle: Obstacle,
    grips: Grips,
    key: MotionKey,
    side: int,
) -> Grasp:
    """It comes up the wall, and only then in over the edge."""
    leg, edge, size, outward = machine.legs[side], obstacle.edge, at.leg_length, 1.0 - 2.0 * side
    motion, leads = grips.motion - 1, side == grips.lead
    hip = to_local(edge, figure.model[leg.limb.top].translation)
    floor = max(obstacle.start.y, hip.y - size * (1.02 - key.tuck))
    below = Vec3(hip.x, min(floor, -0.05), min(hip.z + 0.2 * size, -leg.front - 0.03))
    done, bears = key.lead if leads else key.trail, False
    if motion == motions.LADDER_TOP:
        # The feet stay on their rungs until the hands have gone over to the top.
        first = obstacle.start.y + machine.trunk.hips_height - (0.08 + FOOT_DROP) * size
        height = first if obstacle.share < _CHANGING_HANDS else min(below.y, -0.45 * size)
        rung = rung_for(at, to_world(edge, Vec3(below.x, height, below.z)), side, True, 1.0)
        done *= smoothstep((obstacle.share - _CHANGING_HANDS) / 0.15)
        below, bears = to_local(edge, rung.point), rung.bears and done == 0.0
    aside = (0.42 if motion == motions.VAULT and leads else STRIDE_WIDTH) * size * outward
    inward = FIRST_STEP * size if leads else obstacle.end.z + 0.12 * size
    point, normal = on_the_top(at, grips.corner, aside, inward)
    top, up, over = to_local(edge, point), smoothstep(done / 0.7), smoothstep((done - 0.45) / 0.55)
    arch = 0.11 * size * math.sin(math.pi * min(max((done - 0.3) / 0.7, 0.0), 1.0))
    wide = 0.28 * size * outward * math.sin(math.pi * done) * leads
    place = (
        below + (top - below).across(UP) * over + UP * ((top.y - below.y) * up + arch) + LEFT * wide
    )
    pointed = 0.5 * (1.0 - up) * (motion != motions.LADDER_TOP)
    ahead = (edge.z - UP * pointed).across(normal if done >= 1.0 else ZERO).unit()
    return Grasp(to_world(edge, place), ahead, -normal, 0.0, 1.0, bears or done >= 1.0)


@routine
def _key_for(
    at: Bearings, climbs: Motions, grips: Grips, obstacle: Obstacle, start: float
) -> MotionKey:
    """The body is not hauled up until something bears, and hands wait for a foot to be down."""
    motion, share, limbs = grips.motion - 1, obstacle.share, grips.limbs
    if obstacle.is_upward and grips.hangs:
        has_a_hand, has_a_foot = limbs[0].bears | limbs[1].bears, limbs[FEET + grips.lead].bears
        is_borne = has_a_hand or has_a_foot or limbs[FEET + 1 - grips.lead].bears
        step = at.seconds / at.mover.body.hold.climb.duration
        share = min(share, grips.share + step * (_CATCHING_UP if is_borne else _COASTING))
        if (
            has_a_hand
            and not has_a_foot
            and motions.key_at(climbs, motion, start, share).trail_hand < 1.0
        ):
            share = grips.share
        share = max(share, obstacle.share - _LONGEST_WAIT)
    grips.share = share
    return motions.key_at(climbs, motion, start, share)


@shared
def pose_the_climb(
    at: Bearings,
    machine: BakedMachine,
    climbs: Motions,
    grips: Grips,
    figure: Workpiece,
    ahead_of_the_tick: float,
    replaces_the_pose: bool,
) -> None:
    """Offers holds. A clip of the user's own keeps its pose, and gets only its hands placed."""
    obstacle, trunk = survey_obstacle(at, grips.corner, ahead_of_the_tick), machine.trunk
    if not grips.motion or at.is_fresh:
        grips.share = obstacle.share
    if not grips.motion:
        grips.motion = motion_for(at, grips.corner, obstacle) + 1
        if grips.limbs[FEET + grips.lead].weight == 0.0:
            grips.lead = leading_side(at, grips)
    motion, grips.is_on, grips.hangs = grips.motion - 1, True, replaces_the_pose
    anchor = _anchor_of(machine, figure, motion, True) - trunk.stance[trunk.hips].translation
    start = (obstacle.start.y + trunk.hips_height + anchor.y) / _unit_of(machine, motion)
    key = _key_for(at, climbs, grips, obstacle, start)
    # The trunk leans away from the leading leg, as far as a wall on that side lets it.
    room = grips.corner.left if grips.lead else grips.corner.right
    sway = (2.0 * grips.lead - 1.0) * smoothstep(room / (0.4 * at.leg_length) - 0.6)
    key.aside, key.roll = key.aside * sway, key.roll * sway
    put_together(figure, ZERO, UNTURNED, figure.model, 0)
    if replaces_the_pose:
        # To go down a ladder it turns round first.
        yaw = angle_about(UP, AHEAD, obstacle.edge.z)
        _pose_trunk(machine, figure, key, yaw * (1.0 - key.upright * (not obstacle.is_upward)))
        _free_arms(machine, figure, obstacle.edge)
        move_whole(figure, UNTURNED, _shift_for(at, machine, figure, obstacle, motion, key))
        put_together(figure, ZERO, UNTURNED, figure.model, 0)
    for side in range(2):
        grasp, weight = NO_GRASP, key.lead_hand if side == grips.lead else key.trail_hand
        if len(machine.arms) and weight > 0.0:
            point, ahead, facing, curl, _, bears = _hand_grasp(at, machine, grips, figure, side)
            weight *= is_in_reach(at, figure, machine.arms[side], point, replaces_the_pose)
            grasp = Grasp(point, ahead, facing, curl, weight, bears)
        offer(at, grips.limbs[side], grasp, True)
        grasp = NO_GRASP
        if replaces_the_pose:
            grasp = _foot_grasp(at, machine, figure, obstacle, grips, key, side)
        offer(at, grips.limbs[FEET + side], grasp, side == grips.lead)
