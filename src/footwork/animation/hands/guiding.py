"""Takes an arm or a leg to its goal, no faster than a person could, and round what it climbs."""

import math
from typing import NamedTuple

from footwork.animation.baked import BakedLimb
from footwork.animation.bearings import Bearings, recalled_way, remembered_way
from footwork.animation.hands.chasing import Chase, correct_chase, start_chase, update_chase
from footwork.animation.hands.corners import Corner, edge_of, way_out
from footwork.animation.hands.grips import ARRIVED, Grip
from footwork.animation.limbs import (
    STRAIGHTEST,
    Workpiece,
    bend_limb,
    bone_lengths,
    easy_reach,
    kept_bend,
)
from footwork.jit import routine, shared
from footwork.math import ZERO, Vec3
from footwork.math.poses import UNTURNED, Quaternion, to_local
from footwork.math.rotations import angle_about, turned
from footwork.math.springs import decay, smoothstep
from footwork.movement.steering import capped, toward

# Speeds are in m/s, and are seen from the hips.
_SPEED, _ACCELERATION = 7.0, 200.0  # Of a wrist, an elbow, a knee or an ankle.
_SHOVED = 8.5  # Not even a wall moves an end faster.
_TOUCHING = 0.7  # From this, an end may stop dead on its hold.
_BRISK = 2.0  # Along a track that is gone over faster, limbs are quicker in proportion.
_RETURNING = 0.12  # In s. After longer it is ever quicker, or it would never rejoin a sprint.
_SWIVEL, _BEND_HALFLIFE = 11.0, 0.025  # Of a middle joint round its limb, in radians a second; s.
_ARC, _HIGHEST_ARC = 0.5, 0.09  # An end comes down to its hold at this slope, from this many m.
_LANDING = 0.06  # In m. Nearer to its hold, it is pushed ever less.
_SOON = 0.03  # In s.
_THICKNESS = 0.075  # A limb's radius at its middle joint, as a share of its length.
_WIDE = 3.0  # How far an end goes outward, for each m by which it would be folded too tightly.
_STIFFNESS = 0.15  # The bend that a limb is taken to have already, as a share of its upper bone.
_ROUNDS = 5


class LimbBones(NamedTuple):
    top: Vec3
    upper: float
    lower: float


class LimbTarget(NamedTuple):
    """Where a limb is sent, in the character's axes."""

    hips: Vec3
    goal: Vec3  # For the wrist or the ankle.
    pole: Vec3  # The way for the elbow or the knee.
    outward: Vec3  # From the body, to its side.
    tip: Vec3  # From the wrist to the fingertips, or from the ankle to the toes.
    radius: float  # Of the hand or the foot.
    folded: float  # The least span of the limb on its way, as a share of its length.
    stands: bool  # The foot has been put on the ground, and is not to be pushed.


@routine
def _haste(at: Bearings, grip: Grip) -> float:
    body = at.mover.body
    is_on_a_track = body.hold.held and not body.hold.climb.active
    return max(body.velocity.length() / _BRISK * is_on_a_track, grip.idle / _RETURNING, 1.0)


@routine
def _follow(at: Bearings, grip: Grip, chase: Chase, hips: Vec3, goal: Vec3) -> Vec3:
    seen, haste = remembered_way(at, goal - hips), _haste(at, grip)
    if at.is_fresh:
        start_chase(chase, seen, ZERO)
    else:
        update_chase(chase, seen, _SPEED * haste, _ACCELERATION * haste * haste, at.seconds)
    return hips + recalled_way(at, chase.place)


@routine
def _held_back(at: Bearings, corner: Corner, target: LimbTarget, end: Vec3, goal: Vec3) -> Vec3:
    """A hand or a foot comes up the face, and only then in, or it would catch under the edge."""
    edge = edge_of(at, corner)
    tip, beyond = to_local(edge, end + target.tip), to_local(edge, goal + target.tip).z
    under = smoothstep((target.radius - tip.y) / _LANDING) * (tip.z < target.radius)
    return goal - edge.z * (max(beyond + target.radius + _LANDING, 0.0) * under)


@routine
def _next_end(
    at: Bearings, corner: Corner, grip: Grip, target: LimbTarget, bones: LimbBones, goal: Vec3
) -> Vec3:
    aim, last = goal, target.hips + recalled_way(at, grip.end.place)
    if grip.is_offered and not (grip.bears or at.is_fresh):
        facing, velocity = recalled_way(at, grip.facing), recalled_way(at, grip.end.velocity)
        away = (goal - last - velocity * at.seconds).across(facing).length() - _LANDING
        aim -= facing * min(_ARC * max(away, 0.0), _HIGHEST_ARC)
        is_on_its_way = away > 0.0 or (target.goal - goal).length() > ARRIVED
        if corner.is_known and is_on_its_way and to_local(edge_of(at, corner), target.goal).y > 0.0:
            aim = _held_back(at, corner, target, last + velocity * _SOON, aim)
    way = _follow(at, grip, grip.end, target.hips, aim) - bones.top
    if grip.bears:
        return goal
    # Close by the shoulder or the hip, the middle joint would whip round. So it swings wide.
    least = min(target.folded * (bones.upper + bones.lower), (goal - bones.top).length())
    lack = max(least - way.length(), 0.0)
    return bones.top + (way + target.outward * (_WIDE * lack)).unit() * (way.length() + lack)


@routine
def _eased_bend(at: Bearings, grip: Grip, way: Vec3, own: Vec3, pole: Vec3) -> tuple[Vec3, float]:
    """From the pose's `own` toward a `pole`, round the limb; and the angle still to go."""
    line, weight = way.unit(), smoothstep(grip.weight)
    bend = turned(own, line, angle_about(line, own, pole.across(line)) * weight)
    if grip.bend == ZERO or at.is_fresh:
        return bend, 0.0
    behind = angle_about(line, bend, grip.bend.across(line))
    eased = behind * decay(_BEND_HALFLIFE, at.seconds) * min(4.0 * weight, 1.0)
    behind = toward(behind, eased, _SWIVEL * _haste(at, grip) * at.seconds)
    return turned(bend, line, behind), abs(behind)


@routine
def _middle_of(bones: LimbBones, end: Vec3, bend: Vec3) -> Vec3:
    (top, upper, lower), way = bones, end - bones.top
    reach = min(max(way.length(), abs(upper - lower) + 0.1 * lower), STRAIGHTEST * (upper + lower))
    along = (reach * reach + upper * upper - lower * lower) / (2.0 * reach)
    out = math.sqrt(max(upper * upper - along * along, 0.0))
    return top + way.unit() * along + bend.across(way.unit()).unit() * out


@routine
def _freedom(at: Bearings, corner: Corner, target: LimbTarget, end: Vec3) -> float:
    """How far the end may be pushed, from 0 to 1. Near its hold it is 0, or it might never land."""
    gap, goal = (target.goal - end).length(), target.goal
    if corner.is_known and gap > 0.0:
        gap -= way_out(at, corner, goal, goal + target.tip, target.radius).length()
    return smoothstep(gap / _LANDING)


@routine
def _pulled(
    bones: LimbBones, middle: Vec3, end: Vec3, bend: Vec3, freedom: float
) -> tuple[Vec3, Vec3]:
    """The end and the bend, for a middle joint. With no `freedom` for its end, it only swivels."""
    top, upper, lower = bones
    middle = top + (middle - top).unit() * upper
    end += (middle + (end - middle).unit() * lower - end) * freedom
    # A limb that is nearly straight keeps its bend, and does not flip over.
    return end, (middle - top + bend * (_STIFFNESS * upper)).across((end - top).unit()).unit()


@routine
def _cleared(
    at: Bearings,
    corner: Corner,
    target: LimbTarget,
    bones: LimbBones,
    end: Vec3,
    bend: Vec3,
    freedom: float,
) -> tuple[Vec3, Vec3]:
    radius = _THICKNESS * (bones.upper + bones.lower)
    for _ in range(_ROUNDS):
        end += way_out(at, corner, end, end + target.tip, target.radius) * freedom
        middle = _middle_of(bones, end, bend)
        push = way_out(at, corner, bones.top, middle, radius)
        below = way_out(at, corner, middle + push, end, 0.7 * radius)
        if push == ZERO and below == ZERO:
            break
        end, bend = _pulled(bones, middle + push + below, end + below * freedom, bend, freedom)
    return end + way_out(at, corner, end, end + target.tip, target.radius) * freedom, bend


@shared
def guide_limb(
    at: Bearings, corner: Corner, figure: Workpiece, limb: BakedLimb, grip: Grip, target: LimbTarget
) -> Quaternion:
    """Returns the lower bone's turn."""
    model, (upper, lower) = figure.model, bone_lengths(limb, figure.model)
    top, length = model[limb.top].translation, upper + lower
    if min(upper, lower) < 1e-9:
        grip.is_guided = False
        return UNTURNED
    grip.idle = 0.0 if grip.weight > 0.0 or corner.is_near else grip.idle + at.seconds
    bones, last = LimbBones(top, upper, lower), target.hips + recalled_way(at, grip.end.place)
    goal = top + capped(target.goal - top, length)
    end = _next_end(at, corner, grip, target, bones, goal)
    is_fixed = target.stands or (grip.is_firm and grip.pull == 1.0)
    freedom = _freedom(at, corner, target, end) if is_fixed else 1.0

    own = kept_bend(limb, model, end - top)
    grip.bend, behind = _eased_bend(at, grip, end - top, own, target.pole)
    wanted = _middle_of(bones, end, grip.bend)
    middle = _follow(at, grip, grip.middle, target.hips, wanted)
    bend, lag = grip.bend, (middle - wanted).length()
    if lag > 1e-6:
        end, bend = _pulled(bones, middle, end, bend, freedom)
    if corner.is_known:
        end, bend = _cleared(at, corner, target, bones, end, bend, freedom)
    if not (grip.bears or at.is_fresh):
        end = last + capped(end - last, _SHOVED * _haste(at, grip) * at.seconds)

    has_arrived = (goal - end).length() < ARRIVED + _TOUCHING * at.seconds
    grip.bears |= grip.is_firm and grip.weight == 1.0 and has_arrived
    end, speed = goal if grip.bears else end, _SPEED * _haste(at, grip)
    middle = _middle_of(bones, end, bend)
    correct_chase(grip.middle, remembered_way(at, middle - target.hips), speed, at.seconds)
    correct_chase(grip.end, remembered_way(at, end - target.hips), speed, at.seconds)
    is_late = not has_arrived or lag + behind * upper > ARRIVED
    grip.is_guided = grip.weight > 0.0 or corner.is_near or is_late
    easy = easy_reach(limb, model)
    easy += (max(0.98 * length, easy) - easy) * smoothstep(grip.weight)
    return bend_limb(figure, limb, UNTURNED, end - top, bend, easy)
