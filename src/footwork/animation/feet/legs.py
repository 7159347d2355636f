"""The legs between the hips and the feet: the hips sink for them to reach, and they bend."""

import math

from footwork.animation.baked import BakedLeg, BakedMachine
from footwork.animation.bearings import Bearings, recalled
from footwork.animation.feet import pelvis as hips
from footwork.animation.feet.foot import Foot
from footwork.animation.feet.footing import Aim, Footing, Legwork
from footwork.animation.feet.soles import (
    ankle_for,
    with_heel_lifted,
)
from footwork.animation.limbs import (
    UP,
    Workpiece,
    bend_limb,
    bone_lengths,
    easy_reach,
    kept_bend,
    turn_joint,
)
from footwork.jit import routine
from footwork.math import Vec3
from footwork.math.poses import (
    Quaternion,
    rotated,
)
from footwork.math.rotations import turned
from footwork.math.springs import smoothstep

_MOST_FOLDED, _SOFT_REACH = 0.12, 0.8  # As shares of the leg's length.
_FORESIGHT = 0.5  # In s.
# The share of a foot that adds to its leg, and the most drop for each metre that it is low.
_LANDING, _LEAVING = (0.3, 1.3), (0.9, 0.8)


@routine
def _drop_needed(hip: Vec3, ankle: Vec3, reach: float) -> float:
    way = hip - ankle
    return way.y - math.sqrt(
        max(reach * reach - way.x * way.x - way.z * way.z, 0.3 * reach * reach)
    )


@routine
def _drop_foreseen(
    at: Bearings, footing: Footing, gait: Legwork, leg: BakedLeg, side: int, hip: Vec3
) -> float:
    """What the leg will need as its foot lands, or as it leaves, on ground that is not level."""
    foot, footfall = footing.feet[side], gait.footfalls[side]
    toe = recalled(at, foot.place if foot.locked else foot.plan.goal) + UP * leg.depth
    lands = 0.0 if foot.locked else max(footfall.until, 0.0)
    leaves = lands + max(foot.stance - foot.stood, 0.0) / (1.0 + gait.cadence)
    leaves = -footfall.since if foot.locked and footfall.since <= 0.0 else leaves
    needed = 0.0
    for seconds, (instep, share) in ((lands, _LANDING), (leaves, _LEAVING)):
        level = hips.line_after(footing.pelvis, seconds)
        reach = 0.985 * at.leg_length + instep * leg.instep
        drop = _drop_needed(hip + at.velocity * seconds + UP * level, toe, reach)
        weight = smoothstep((_FORESIGHT - seconds) / 0.1) * (seconds > 0.0)
        needed = max(needed, min(drop, share * (level + leg.depth - toe.y)) * weight)
    return needed


@routine
def sink_to_reach(
    at: Bearings,
    machine: BakedMachine,
    footing: Footing,
    figure: Workpiece,
    gait: Legwork,
    aims: tuple[Aim, Aim],
    turn: Quaternion,
    shift: Vec3,
) -> None:
    needed, foreseen, model = 0.0, 0.0, figure.model
    for side in range(2):
        leg, aim, foot = machine.legs[side], aims[side], footing.feet[side]
        hip = rotated(turn, model[leg.limb.top].translation) + shift
        behind = smoothstep((hip - aim.toe).dot(at.velocity) / 0.2)  # Then it can lift instead.
        weight = (1.0 - behind) * min(max(foot.nearness, footing.leap.reach), 1.0)
        if weight > 0.0:
            tilt = with_heel_lifted(leg, model, hip, aim.toe, aim.foot, footing.striding)
            ankle = ankle_for(leg, model, aim.toe, tilt)
            needed = max(needed, weight * _drop_needed(hip, ankle, easy_reach(leg.limb, model)))
        if foot.known and (foot.plan.made or foot.locked) and abs(footing.pelvis.lead_rate) > 1e-3:
            thigh = model[leg.limb.top].translation - model[machine.trunk.hips].translation
            usual = footing.pelvis.mean + thigh
            foreseen = max(foreseen, _drop_foreseen(at, footing, gait, leg, side, usual))
    hips.sink(at, footing.pelvis, max(needed, foreseen), needed * (footing.leap.reach > 0.0))


@routine
def bend_leg(
    at: Bearings,
    foot: Foot,
    figure: Workpiece,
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
    # A foot that steep stairs brought up to the hip would whip the knee round. Further out,
    # it can be higher.
    own = model[limb.end].translation.y - model[limb.top].translation.y
    highest = max(0.6 * way.across(UP).length() - 0.3 * lower, 0.0) - _MOST_FOLDED * (upper + lower)
    way = Vec3(way.x, min(way.y, max(own + 0.3 * lower, highest)), way.z)
    bend = turned(kept_bend(limb, model, way), way.unit(), -0.8 * aim.knee)
    # A straight knee darts forward as its foot comes nearer, so a lifted leg is kept from that.
    easy, unevenness = easy_reach(limb, model), min(abs(foot.shift.y - shift.y) / 0.1, 1.0)
    softness = (1.0 - foot.contact) * unevenness
    easy += min(_SOFT_REACH * (upper + lower) - easy, 0.0) * softness * foot.placed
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
