"""Where each foot is to be, and how it is to lie: on the ground or off it."""

import math

from footwork.animation.baked import BakedLeg
from footwork.animation.bearings import Bearings, recalled, recalled_way
from footwork.animation.cadence import TIGHT_CURVE
from footwork.animation.feet.foot import Foot, FootPose, is_planted
from footwork.animation.feet.footing import FADING_HALFLIFE, Aim, Footing, Legwork
from footwork.animation.feet.soles import (
    clearance_of,
    ease_contact,
    heading_of,
    lay_sole,
    on_its_tips,
)
from footwork.animation.feet.stepping import move_foot, own_footfall, reachable
from footwork.animation.feet.strides import knee_turn, warped
from footwork.animation.feet.survey import GroundSurvey
from footwork.animation.limbs import (
    AHEAD,
    UP,
    Workpiece,
)
from footwork.animation.sampling import Footfall
from footwork.animation.turns import quick_turn_between, quick_turn_by
from footwork.jit import routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import (
    composed,
)
from footwork.math.rotations import turned
from footwork.math.springs import decay, spring

_CLEAR, _LEVEL = 0.05, 0.03  # In m: a swinging foot over the ground, and what is no slope.
_SPARE_HALFLIFE, _TAKING_OVER = 0.04, 0.1  # In s.


@routine
def _footfall_for(footing: Footing, gait: Legwork, side: int) -> Footfall:
    if footing.leap.gathering > 0.0:
        return Footfall(1.0, 1.0, 1.0, ZERO)
    return gait.footfalls[side]


@routine
def _stride_of(
    at: Bearings, footing: Footing, leg: BakedLeg, figure: Workpiece, gait: Legwork, side: int
) -> FootPose:
    foot, strides, other = footing.feet[side], footing.strides, footing.feet[1 - side]
    below = footing.pelvis.line - recalled(at, foot.place).y
    grade = max(abs(gait.grade), (below - _LEVEL) / at.leg_length)
    planted, since, until, landing = reachable(at, foot, _footfall_for(footing, gait, side), grade)
    landing = turned(landing, UP, strides.yaw) - AHEAD * strides.back
    may_step = other.locked and is_planted(_footfall_for(footing, gait, 1 - side))
    return FootPose(
        warped(at, strides, figure.model[leg.toe].translation, side),
        turned(heading_of(leg, figure.model), UP, strides.foot_turn),
        Footfall(planted, since, until, warped(at, strides, landing, side)),
        may_step and footing.leap.gathering == 0.0,
    )


@routine
def _lift_of(at: Bearings, footing: Footing, foot: Foot, lift: float, cadence: float) -> float:
    """Less than the clip's in quick steps, and over ground that is high for the hips.

    Otherwise the leg would fold up, and its knee whip round.
    """
    lift /= (1.0 + cadence) ** 2
    excess = recalled(at, foot.place).y - footing.pelvis.line + footing.pelvis.drop
    if lift > _CLEAR and excess > 0.0:
        lift -= (lift - _CLEAR) * math.tanh(excess / (lift - _CLEAR))
    return lift


@routine
def aim_foot(
    at: Bearings,
    survey: GroundSurvey,
    footing: Footing,
    leg: BakedLeg,
    figure: Workpiece,
    gait: Legwork,
    side: int,
) -> Aim:
    foot, strides, leap, model = footing.feet[side], footing.strides, footing.leap, figure.model
    stride = _stride_of(at, footing, leg, figure, gait, side)
    # Round a small planet, or behind a prop, what is ahead now will not be there when it lands.
    plans = abs(at.curvature) < TIGHT_CURVE and not gait.is_pushing
    is_new, shown = not foot.known, stride.toe.y + foot.shift.y - leg.depth
    move_foot(at, survey, foot, leg, stride, footing.pelvis.acceleration, plans)
    foot.stood += at.seconds * (1.0 + gait.cadence) * foot.locked

    footfall = own_footfall(foot, stride)
    ease_contact(foot, footfall, at.velocity.length(), at.seconds)
    if leap.gathering > 0.0 or (is_new and foot.locked):
        foot.contact = foot.nearness = 1.0
    lift = _lift_of(at, footing, foot, stride.toe.y - leg.depth, gait.cadence)
    if is_new:  # It goes on from the height that it had in the air.
        spare = shown - recalled(at, foot.place).y - lift
        foot.spare = 0.0 if foot.locked or at.is_fresh else spare
        foot.spare_rate = foot.raised = 0.0
    else:
        foot.spare, foot.spare_rate = spring(
            foot.spare, foot.spare_rate, _SPARE_HALFLIFE, at.seconds
        )
    lift += foot.spare
    most = on_its_tips(leg, model) * (not foot.plan.fitted)
    # The heel leads only the way that the clip goes, and hardly in short steps.
    roll = (1.0 - 0.6 * strides.straying) / (1.0 + 0.6 * gait.cadence)
    sole = lay_sole(at, foot, leg, model, clearance_of(at, foot, lift, most, footfall), roll)

    normal, yaw = recalled_way(at, foot.normal).unit(), strides.foot_turn + foot.twist
    ground = composed(quick_turn_between(UP, normal), quick_turn_by(UP * yaw))
    place = recalled(at, foot.place) + UP * (sole.height / max(normal.y, 0.5))
    foot.shift, foot.slope = place - stride.toe, normal - UP
    foot.roll = Vec3(sole.foot.x, sole.foot.y, sole.foot.z) * 2.0  # Near enough, for a small turn.
    foot.placed = 1.0 if at.is_fresh else min(foot.placed + at.seconds / _TAKING_OVER, 1.0)
    return Aim(
        place,
        composed(ground, sole.foot),
        composed(ground, sole.toes),
        yaw + knee_turn(strides, side),
    )


@routine
def free_foot(at: Bearings, footing: Footing, leg: BakedLeg, figure: Workpiece, side: int) -> Aim:
    """Off the ground, or not placed: what it was moved by fades."""
    foot, fading = footing.feet[side], decay(FADING_HALFLIFE, at.seconds)
    foot.known = foot.locked = False
    if footing.leap.time_left == math.inf:
        foot.shift, foot.slope, foot.plan.made = foot.shift * fading, foot.slope * fading, False
    foot.twist, foot.roll = foot.twist * fading, foot.roll * fading
    foot.placed *= fading
    foot.nearness, foot.contact = foot.nearness * fading, foot.contact * fading
    yaw = footing.strides.foot_turn + foot.twist
    tilt = composed(quick_turn_between(UP, UP + foot.slope), quick_turn_by(UP * yaw))
    toe = warped(at, footing.strides, figure.model[leg.toe].translation, side)
    rolled = composed(tilt, quick_turn_by(foot.roll))
    return Aim(toe + foot.shift, rolled, tilt, yaw + knee_turn(footing.strides, side))
