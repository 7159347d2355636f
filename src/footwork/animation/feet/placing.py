"""The lower body, in order: leap, turn, strides, feet, hips, and then the legs between them."""

import math
from typing import Annotated, NamedTuple

from footwork.animation.baked import BakedLeg, BakedMachine
from footwork.animation.bearings import Bearings, recalled, recalled_way
from footwork.animation.cadence import TIGHT_CURVE, curvature_of
from footwork.animation.feet import pelvis as hips
from footwork.animation.feet.footholds import Survey
from footwork.animation.feet.leaping import Leap, crouch_of, follow_the_leap
from footwork.animation.feet.soles import (
    ankle_for,
    clearance_of,
    ease_contact,
    heading_of,
    lay_sole,
    on_its_tips,
    with_heel_lifted,
)
from footwork.animation.feet.stepping import (
    Foot,
    Stride,
    is_planted,
    move_foot,
    own_footfall,
    reachable,
)
from footwork.animation.feet.strides import (
    Strides,
    fit_strides,
    note_the_hips,
    stand_back,
    turn_on_the_spot,
    warped,
)
from footwork.animation.limbs import (
    AHEAD,
    UP,
    Figure,
    bend_limb,
    bone_lengths,
    easy_reach,
    kept_bend,
    mixed_turn,
    move_whole,
    put_together,
    turn_joint,
)
from footwork.animation.sampling import Footfall
from footwork.jit import Record, Table, routine, shared
from footwork.math import ZERO, Vec3
from footwork.math.poses import (
    UNTURNED,
    Pose,
    Quaternion,
    composed,
    rotated,
    turn_between,
    turn_by,
)
from footwork.math.rotations import turned
from footwork.math.springs import decay, smoothstep

_FADING_HALFLIFE = 0.05
_STRIDING_SPEED = 0.3  # From it on, heels lift to reach. Standing, soles stay flat.
_MOST_FOLDED, _SOFT_REACH = 0.12, 0.8  # As shares of the leg's length.
_BOW = 1.5  # Radians of lean for each leg's length that the hips are down by.
_CLEAR = 0.05  # Of a swinging foot over the ground, in m.
_FORESIGHT = 0.5  # In s.
_LANDING_REACH, _LEAVING_REACH = 0.1, 0.9  # What a foot adds to its leg, as shares of itself.
_NOTHING = 1e-4  # In m.


class Footing(Record):
    feet: Annotated[Table[Foot], 2]
    strides: Strides
    pelvis: hips.Pelvis
    leap: Leap
    striding: float


class Gait(NamedTuple):
    """What the animation says of the legs, and which stages are on."""

    footfalls: tuple[Footfall, Footfall]
    velocity: Vec3  # That its strides would make; zero if they are not to be warped.
    plants: bool
    cadence: float  # How much quicker and shorter its steps are than the clip's, as a share.
    grade: float
    leans: bool
    is_captured: bool  # By a source, whose starts and turns have their own lean.
    has_a_landing: bool
    places_feet: bool
    is_pushing: bool


class Aim(NamedTuple):
    toe: Vec3
    foot: Quaternion  # Turns in the whole, from the pose's own.
    toes: Quaternion
    yaw: float  # The part of those that the knee follows.


@routine
def _footfall_for(footing: Footing, gait: Gait, side: int) -> Footfall:
    if footing.leap.gathering > 0.0:
        return Footfall(1.0, 1.0, 1.0, ZERO)
    return gait.footfalls[side]


@routine
def _aim_foot(
    at: Bearings,
    survey: Survey,
    footing: Footing,
    leg: BakedLeg,
    figure: Figure,
    gait: Gait,
    side: int,
) -> Aim:
    foot, strides, model = footing.feet[side], footing.strides, figure.model
    below = footing.pelvis.level - recalled(at, foot.place).y
    grade = max(abs(gait.grade), (below - 0.03) / at.leg_length)
    toe, (planted, since, until, landing) = (
        warped(at, strides, model[leg.toe].translation),
        reachable(at, foot, _footfall_for(footing, gait, side), grade),
    )
    landing = warped(at, strides, turned(landing, UP, strides.yaw) - AHEAD * strides.back)
    heading, other = turned(heading_of(leg, model), UP, strides.foot_turn), footing.feet[1 - side]
    may_step = other.locked and is_planted(_footfall_for(footing, gait, 1 - side))
    may_step &= footing.leap.gathering == 0.0
    stride = Stride(toe, heading, Footfall(planted, since, until, landing), may_step)
    # Round a small planet, or behind a prop, what is ahead now will not be there when it lands.
    plans = abs(curvature_of(at.mover)) < TIGHT_CURVE and not gait.is_pushing
    move_foot(at, survey, foot, leg, stride, footing.pelvis.acceleration, plans)
    foot.stood += at.seconds * (1.0 + gait.cadence) * foot.locked

    footfall = own_footfall(foot, stride)
    ease_contact(
        foot, footfall, at.velocity.length(), at.seconds * (1.0 + 2.0 * footing.leap.reach)
    )
    if footing.leap.gathering > 0.0:
        foot.contact = foot.nearness = 1.0
    # Quick, short steps are low ones, and the heel leads only the way that the clip goes.
    own, most = (toe.y - leg.depth) / (1.0 + gait.cadence) ** 2, on_its_tips(leg, model)
    # Over ground that is high for the hips, a lifted foot is low, or its knee would whip round.
    excess = recalled(at, foot.place).y - footing.pelvis.level + footing.pelvis.drop
    if own > _CLEAR and excess > 0.0:
        own -= (own - _CLEAR) * math.tanh(excess / (own - _CLEAR))
    clearance = clearance_of(at, foot, own, most * (not foot.plan.fitted), footfall)
    roll = (1.0 - 0.6 * strides.straying) / (1.0 + 0.6 * gait.cadence)
    sole = lay_sole(at, foot, leg, model, clearance, roll)
    normal, yaw = recalled_way(at, foot.normal).unit(), strides.foot_turn + foot.twist
    ground = composed(turn_between(UP, normal), turn_by(UP * yaw))
    place = recalled(at, foot.place) + UP * (sole.height / max(normal.y, 0.5))
    foot.shift, foot.slope = place - toe, normal - UP
    return Aim(place, composed(ground, sole.foot), composed(ground, sole.toes), yaw)


@routine
def _free_foot(at: Bearings, footing: Footing, leg: BakedLeg, figure: Figure, side: int) -> Aim:
    """Off the ground, or not placed: what it was moved by fades."""
    foot, fading = footing.feet[side], decay(_FADING_HALFLIFE, at.seconds)
    foot.known = foot.locked = False
    foot.shift, foot.slope, foot.twist = (
        foot.shift * fading,
        foot.slope * fading,
        foot.twist * fading,
    )
    foot.nearness, foot.contact = foot.nearness * fading, foot.contact * fading
    yaw = footing.strides.foot_turn + foot.twist
    tilt = composed(turn_between(UP, UP + foot.slope), turn_by(UP * yaw))
    toe = warped(at, footing.strides, figure.model[leg.toe].translation)
    return Aim(toe + foot.shift, tilt, tilt, yaw)


@routine
def _spare_height(at: Bearings, foot: Foot, leg: BakedLeg, aim: Aim) -> float:
    ground = recalled(at, foot.place).y - foot.arch if foot.known else 0.0
    return max(aim.toe.y - leg.depth - ground, 0.0)


@routine
def _reaching_down(
    at: Bearings, footing: Footing, leg: BakedLeg, figure: Figure, aim: Aim, side: int, by: float
) -> Aim:
    """Both feet go down by what the lower one has to spare."""
    foot, reach = footing.feet[side], min(footing.leap.reach, 1.0)
    height = _spare_height(at, foot, leg, aim) + leg.depth
    clearance = max(height - leg.depth - by * reach, 0.0)
    sole = lay_sole(at, foot, leg, figure.model, clearance, 1.0)
    ground = composed(turn_between(UP, UP + foot.slope), turn_by(UP * aim.yaw))
    return Aim(
        aim.toe + UP * (sole.height - height),
        mixed_turn(aim.foot, composed(ground, sole.foot), reach),
        mixed_turn(aim.toes, composed(ground, sole.toes), reach),
        aim.yaw,
    )


@routine
def _drop_needed(hip: Vec3, ankle: Vec3, reach: float) -> float:
    way = hip - ankle
    return way.y - math.sqrt(
        max(reach * reach - way.x * way.x - way.z * way.z, 0.3 * reach * reach)
    )


@routine
def _drop_foreseen(
    at: Bearings, footing: Footing, gait: Gait, leg: BakedLeg, side: int, hip: Vec3
) -> float:
    """What the leg will need as its foot lands, or as it leaves, on ground that is not level."""
    foot, footfall = footing.feet[side], gait.footfalls[side]
    toe = recalled(at, foot.place if foot.locked else foot.plan.goal) + UP * leg.depth
    lands = 0.0 if foot.locked else max(footfall.until, 0.0)
    leaves = lands + max(foot.stance - foot.stood, 0.0) / (1.0 + gait.cadence)
    leaves = -footfall.since if foot.locked and footfall.since <= 0.0 else leaves
    needed = 0.0
    for seconds, on_its_toes in ((lands, _LANDING_REACH), (leaves, _LEAVING_REACH)):
        level = hips.level_after(at, footing.pelvis, seconds)
        reach = 0.985 * at.leg_length + on_its_toes * leg.instep
        drop = _drop_needed(hip + at.velocity * seconds + UP * level, toe, reach)
        weight = smoothstep((_FORESIGHT - seconds) / 0.1) * (seconds > 0.0)
        needed = max(
            needed,
            min(drop, (1.6 if on_its_toes == _LANDING_REACH else 0.8) * (level + leg.depth - toe.y))
            * weight,
        )
    return needed


@routine
def _sink_to_reach(
    at: Bearings,
    machine: BakedMachine,
    footing: Footing,
    figure: Figure,
    gait: Gait,
    aims: tuple[Aim, Aim],
    turn: Quaternion,
    shift: Vec3,
) -> None:
    needed, model = 0.0, figure.model
    for side in range(2):
        leg, aim, foot = machine.legs[side], aims[side], footing.feet[side]
        hip = rotated(turn, model[leg.limb.top].translation) + shift
        tilt = with_heel_lifted(leg, model, hip, aim.toe, aim.foot, footing.striding)
        drop = _drop_needed(hip, ankle_for(leg, model, aim.toe, tilt), easy_reach(leg.limb, model))
        behind = smoothstep((hip - aim.toe).dot(at.velocity) / 0.2)  # Then it can lift instead.
        drop *= 1.0 - behind
        needed = max(needed, drop * min(max(foot.nearness, footing.leap.reach), 1.0))
        if foot.known and (foot.plan.made or foot.locked) and abs(footing.pelvis.lead_rate) > 1e-3:
            usual = (
                footing.pelvis.mean
                + model[leg.limb.top].translation
                - model[machine.trunk.hips].translation
            )
            needed = max(needed, _drop_foreseen(at, footing, gait, leg, side, usual))
    hips.sink(at, footing.pelvis, needed, footing.leap.reach > 0.0)


@routine
def _bend_leg(
    at: Bearings,
    foot: Foot,
    figure: Figure,
    leg: BakedLeg,
    aim: Aim,
    turn: Quaternion,
    shift: Vec3,
    striding: float,
) -> None:
    model, limb = figure.model, leg.limb
    hip = rotated(turn, model[limb.top].translation) + shift
    tilt = with_heel_lifted(leg, model, hip, aim.toe, aim.foot, striding)
    way, (upper, lower) = ankle_for(leg, model, aim.toe, tilt) - hip, bone_lengths(limb, model)
    # A foot that steep stairs brought up to the hip would whip the knee round.
    own = model[limb.end].translation.y - model[limb.top].translation.y
    way = Vec3(way.x, min(way.y, max(own + 0.3 * lower, -_MOST_FOLDED * (upper + lower))), way.z)
    bend = turned(kept_bend(limb, model, way), way.unit(), -0.8 * aim.yaw)
    # A straight knee darts forward as its foot comes nearer, so a lifted leg is kept from that.
    easy, softness = (
        easy_reach(limb, model),
        (1.0 - foot.contact) * min(abs(foot.shift.y - shift.y) / 0.1, 1.0),
    )
    easy += min(_SOFT_REACH * (upper + lower) - easy, 0.0) * softness * foot.known
    shin = bend_limb(figure, limb, turn, way, bend, easy)
    turn_joint(figure, limb.end, shin, tilt)
    if leg.toe != limb.end:
        turn_joint(figure, leg.toe, tilt, aim.toes)
    if foot.known and not (foot.locked or foot.plan.fitted) and way.dot(at.velocity) > 0.0:
        # It lands where the leg reaches, or it would slide on to its place after landing.
        level = math.sqrt(max(easy_reach(limb, model) ** 2 - way.y * way.y, 0.0))
        excess = min(max(way.across(UP).length() - level, 0.0), 1.5 * at.seconds)
        foot.offset -= way.across(UP).unit() * (excess * foot.nearness)
    leaving = -way.unit().dot(at.velocity) * at.seconds
    foot.is_strained = leaving > 0.0 and way.length() + 0.7 * leaving > upper + lower


@routine
def _carry(
    at: Bearings, machine: BakedMachine, footing: Footing, figure: Figure, gait: Gait, was_on: bool
) -> tuple[Quaternion, Vec3]:
    """The turn and then the shift of the whole body, before it sinks for the legs to reach."""
    pelvis, own = footing.pelvis, figure.model[machine.trunk.hips].translation
    if footing.feet[0].known and footing.leap.gathering == 0.0:
        hips.follow_the_ground(at, pelvis, was_on)
    else:
        pelvis.level *= decay(_FADING_HALFLIFE, at.seconds)
    hips.lean_over(
        at,
        pelvis,
        1.0 * (gait.leans and gait.plants and not gait.is_captured),
        gait.grade * gait.leans,
    )
    crouch = crouch_of(at, footing.leap)
    lean = pelvis.lean + AHEAD * ((_BOW * crouch + 0.8 * footing.strides.back) / at.leg_length)
    turn = turn_by(UP.cross(lean))
    shift = hips.calmed(at, pelvis, own, max(gait.cadence, abs(gait.grade))) + pelvis.lean * (
        0.25 * at.leg_length
    )
    return turn, own - rotated(turn, own) + shift + UP * (pelvis.level - crouch)


@routine
def _lowered(at: Bearings, by: float) -> Bearings:
    axes, base = at.axes, at.on_base
    return Bearings(
        at.mover,
        Pose(axes.origin - axes.y * by, axes.x, axes.y, axes.z),
        Pose(base.origin - base.y * by, base.x, base.y, base.z),
        at.velocity,
        at.leg_length,
        at.seconds,
        at.is_fresh,
    )


@shared
def place_feet(
    at: Bearings,
    machine: BakedMachine,
    survey: Survey,
    footing: Footing,
    figure: Figure,
    gait: Gait,
) -> None:
    feet, leap, was_on = footing.feet, footing.leap, footing.feet[0].known and not at.is_fresh
    for side in range(2 * at.is_fresh):
        feet[side].known, feet[side].shift = False, ZERO
    if gait.places_feet:
        follow_the_leap(at, leap, was_on, gait.has_a_landing)
        turn_on_the_spot(at, footing.strides, figure, gait.plants)
        stand_back(at, footing.strides, figure, gait.is_pushing)
    else:
        leap.gathering = leap.lag = leap.reach = leap.give = 0.0
        footing.strides.yaw = footing.strides.back = 0.0
    at, legs = _lowered(at, leap.lag), machine.legs
    put_together(figure, ZERO, UNTURNED, figure.model, 0)
    thighs = figure.model[legs[0].limb.top], figure.model[legs[1].limb.top]
    note_the_hips(at, footing.strides, (thighs[0].translation - thighs[1].translation).across(UP))
    fit_strides(at, footing.strides, turned(gait.velocity, UP, footing.strides.yaw))
    striding = max(min(at.velocity.length() / _STRIDING_SPEED, 1.0), min(leap.reach, 1.0))
    footing.striding = max(striding, footing.striding * decay(0.1, at.seconds))

    if gait.places_feet and (gait.plants or leap.gathering > 0.0):
        left = _aim_foot(at, survey, footing, legs[0], figure, gait, 0)
        right = _aim_foot(at, survey, footing, legs[1], figure, gait, 1)
    else:
        left = _free_foot(at, footing, legs[0], figure, 0)
        right = _free_foot(at, footing, legs[1], figure, 1)
    if leap.reach > 0.0:
        spare = min(
            _spare_height(at, feet[0], legs[0], left), _spare_height(at, feet[1], legs[1], right)
        )
        left = _reaching_down(at, footing, legs[0], figure, left, 0, spare)
        right = _reaching_down(at, footing, legs[1], figure, right, 1, spare)

    turn, shift = _carry(at, machine, footing, figure, gait, was_on)
    _sink_to_reach(at, machine, footing, figure, gait, (left, right), turn, shift)
    shift -= UP * footing.pelvis.drop
    moved = shift.length() + 1.0 - turn.w + leap.lag + leap.reach + footing.strides.stretch.length()
    if feet[0].known or moved + feet[0].shift.length() + feet[1].shift.length() > _NOTHING:
        _bend_leg(at, feet[0], figure, legs[0], left, turn, shift, footing.striding)
        _bend_leg(at, feet[1], figure, legs[1], right, turn, shift, footing.striding)
        move_whole(figure, turn, shift - UP * leap.lag)
