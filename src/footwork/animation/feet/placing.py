"""The lower body, in order: leap, turn, strides, feet, hips, and then the legs between them."""

import math

from footwork.animation.baked import BakedMachine
from footwork.animation.bearings import Bearings
from footwork.animation.feet import pelvis as hips
from footwork.animation.feet.aiming import aim_foot, free_foot
from footwork.animation.feet.alighting import reach_for_the_ground, with_sole_clear
from footwork.animation.feet.footing import FADING_HALFLIFE, Footing, Legwork
from footwork.animation.feet.leaping import crouch_of, follow_the_leap
from footwork.animation.feet.legs import bend_leg, sink_to_reach
from footwork.animation.feet.strides import (
    fit_strides,
    keep_lanes,
    note_the_hips,
    stand_back,
    turn_on_the_spot,
)
from footwork.animation.feet.survey import GroundSurvey
from footwork.animation.limbs import (
    AHEAD,
    UP,
    Workpiece,
    move_whole,
    put_some_together,
)
from footwork.animation.turns import quick_turn_by
from footwork.jit import routine, shared
from footwork.math import ZERO, Vec3
from footwork.math.poses import (
    Pose,
    Quaternion,
    rotated,
)
from footwork.math.rotations import turned
from footwork.math.springs import decay

_STRIDING_SPEED = 0.3  # From it on, heels lift to reach. Standing, soles stay flat.
_BOW = 1.5  # Radians of lean for each leg's length that the hips are down by.
_STEEPEST = 0.7  # As rise over run.
_NOTHING = 1e-4  # In m.


@routine
def _carry(
    at: Bearings,
    machine: BakedMachine,
    footing: Footing,
    figure: Workpiece,
    gait: Legwork,
    was_on: bool,
) -> tuple[Quaternion, Vec3]:
    """The turn and then the shift of the whole body, before it sinks for the legs to reach."""
    pelvis, own = footing.pelvis, figure.model[machine.trunk.hips].translation
    if footing.feet[0].known and footing.leap.gathering == 0.0:
        hips.follow_the_ground(at, pelvis, was_on)
    else:
        pelvis.line, pelvis.surge = pelvis.line * decay(FADING_HALFLIFE, at.seconds), 0.0
    leans = gait.leans and gait.plants
    hips.lean_over(at, pelvis, 1.0 * leans, gait.acceleration, gait.grade * gait.leans)
    # On stairs one foot is high already, and a deep crouch would leave its leg no room.
    steepness = min(abs(pelvis.line_rate) / max(at.velocity.length(), 1.0), _STEEPEST)
    crouch = crouch_of(at, footing.leap) * (1.0 - steepness * footing.feet[0].known)
    bow = _BOW * crouch * min(crouch / (0.2 * at.leg_length), 1.0)  # The trunk follows the knees.
    lean = pelvis.lean + AHEAD * ((bow + 0.8 * footing.strides.back) / at.leg_length)
    turn = quick_turn_by(UP.cross(lean))
    shift = hips.calmed(at, pelvis, own, max(gait.cadence, abs(gait.grade)))
    shift += pelvis.lean * (0.25 * at.leg_length)
    return turn, own - rotated(turn, own) + shift + UP * (pelvis.line - crouch)


@routine
def _lowered(at: Bearings, by: float) -> Bearings:
    axes, base = at.axes, at.on_base
    return Bearings(
        at.mover,
        Pose(axes.origin - axes.y * by, axes.x, axes.y, axes.z),
        Pose(base.origin - base.y * by, base.x, base.y, base.z),
        at.velocity,
        at.curvature,
        at.leg_length,
        at.seconds,
        at.is_fresh,
    )


@shared
def place_feet(
    at: Bearings,
    machine: BakedMachine,
    survey: GroundSurvey,
    footing: Footing,
    figure: Workpiece,
    gait: Legwork,
) -> None:
    feet, leap, was_on = footing.feet, footing.leap, footing.feet[0].known and not at.is_fresh
    for side in range(2 * at.is_fresh):
        feet[side].known, feet[side].shift, feet[side].roll = False, ZERO, ZERO
    if gait.places_feet:
        follow_the_leap(at, leap, was_on, gait.has_a_landing)
        turn_on_the_spot(at, footing.strides, figure, gait.plants)
        stand_back(at, footing.strides, figure, gait.is_pushing)
    else:
        leap.gathering = leap.lag = leap.reach = leap.give = 0.0
        leap.time_left = math.inf
        footing.strides.yaw = footing.strides.back = 0.0
    at, legs = _lowered(at, leap.lag), machine.legs
    put_some_together(figure, machine.lower_body)
    thighs = figure.model[legs[0].limb.top], figure.model[legs[1].limb.top]
    note_the_hips(at, footing.strides, (thighs[0].translation - thighs[1].translation).across(UP))
    fit_strides(at, footing.strides, turned(gait.velocity, UP, footing.strides.yaw))
    toes = figure.model[legs[0].toe].translation, figure.model[legs[1].toe].translation
    is_made_up = gait.plants and gait.velocity != ZERO  # Steps played as captured pass as they are.
    keep_lanes(at, footing.strides, toes[0], toes[1], is_made_up)
    striding = max(min(at.velocity.length() / _STRIDING_SPEED, 1.0), min(leap.reach, 1.0))
    footing.striding = max(striding, footing.striding * decay(0.1, at.seconds))

    hips.note_the_root(at, footing.pelvis, was_on and gait.plants and leap.gathering == 0.0)
    if leap.time_left < math.inf and not feet[0].known:
        reach_for_the_ground(at, survey, footing, machine, figure)
    if gait.places_feet and (gait.plants or leap.gathering > 0.0):
        left = aim_foot(at, survey, footing, legs[0], figure, gait, 0)
        right = aim_foot(at, survey, footing, legs[1], figure, gait, 1)
    else:
        left = free_foot(at, footing, legs[0], figure, 0)
        right = free_foot(at, footing, legs[1], figure, 1)
        left = with_sole_clear(at, footing, legs[0], figure, left, 0)
        right = with_sole_clear(at, footing, legs[1], figure, right, 1)

    turn, shift = _carry(at, machine, footing, figure, gait, was_on)
    sink_to_reach(at, machine, footing, figure, gait, (left, right), turn, shift)
    shift -= UP * footing.pelvis.drop
    moved = shift.length() + 1.0 - turn.w + leap.lag + leap.reach
    moved += footing.strides.stretch.length() + footing.strides.apart.length()
    if feet[0].known or moved + feet[0].shift.length() + feet[1].shift.length() > _NOTHING:
        bend_leg(at, feet[0], figure, legs[0], left, turn, shift, footing.striding)
        bend_leg(at, feet[1], figure, legs[1], right, turn, shift, footing.striding)
        move_whole(figure, turn, shift - UP * leap.lag)
