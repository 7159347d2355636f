"""Feet in the air near the ground: they go to the footholds of a landing, and stay out of it."""

from footwork.animation.baked import BakedLeg, BakedMachine
from footwork.animation.bearings import Bearings, ground_near, recalled, recalled_way, step_reach
from footwork.animation.feet.foot import Foot
from footwork.animation.feet.footing import Aim, Footing
from footwork.animation.feet.planning import plan_step
from footwork.animation.feet.soles import heading_of, lay_sole
from footwork.animation.feet.step_plan import Footstep
from footwork.animation.feet.strides import warped
from footwork.animation.feet.survey import GroundSurvey
from footwork.animation.feet.swinging import is_stale
from footwork.animation.limbs import UP, Workpiece, mixed_turn
from footwork.jit import routine
from footwork.math import Vec3
from footwork.math.poses import composed
from footwork.math.rotations import turned
from footwork.math.springs import smoothstep

_LOYALTY = 0.12  # In m. A change of tread so late would jerk the foot.
_MOVED, _OVER_THE_EDGE = 0.01, 0.4  # In m.


@routine
def _way_to_foothold(
    at: Bearings,
    survey: GroundSurvey,
    footing: Footing,
    leg: BakedLeg,
    figure: Workpiece,
    side: int,
) -> Vec3:
    """From where the pose will have its sole as the capsule lands."""
    leap, strides, plan = footing.leap, footing.strides, footing.feet[side].plan
    toe = warped(at, strides, figure.model[leg.toe].translation, side)
    sole, time_left = toe - UP * leg.depth + leap.way_left, leap.time_left
    heading = turned(heading_of(leg, figure.model), UP, strides.foot_turn)
    start = ground_near(at, recalled(at, leap.floor), step_reach(at)).point
    is_kept = plan.made and plan.fitted and not is_stale(at, plan, leg, sole, heading, time_left)
    has_moved = abs(start.y - recalled(at, plan.aim).y) > _MOVED  # As a lift does.
    if not is_kept or has_moved:
        step = Footstep(start, sole.across(UP), heading, _LOYALTY * plan.made)
        plan_step(at, survey, plan, leg, step)
    return recalled(at, plan.goal) - sole


@routine
def reach_for_the_ground(
    at: Bearings, survey: GroundSurvey, footing: Footing, machine: BakedMachine, figure: Workpiece
) -> None:
    """Both feet go down by what the lower one has to spare, and neither goes under its ground."""
    feet, legs = footing.feet, machine.legs
    ways = (
        _way_to_foothold(at, survey, footing, legs[0], figure, 0),
        _way_to_foothold(at, survey, footing, legs[1], figure, 1),
    )
    lowering = min(max(ways[0].y, ways[1].y), 0.0)
    share = at.seconds / (footing.leap.time_left + at.seconds) if at.seconds > 0.0 else 0.0
    for side in range(2):
        foot, way = feet[side], ways[side]
        foot.shift += (way.across(UP) + UP * max(way.y, lowering) - foot.shift) * share
        foot.slope += (recalled_way(at, foot.plan.normal) - UP - foot.slope) * share
        foot.spare = max(foot.shift.y - way.y, 0.0)


@routine
def _over_the_edge(at: Bearings, foot: Foot, leg: BakedLeg, figure: Workpiece, aim: Aim) -> Aim:
    """After a step off an edge, a heel that is still over the top is not dragged through it."""
    heel = aim.toe - heading_of(leg, figure.model) * leg.back
    ground = ground_near(at, heel + UP * (0.5 * _OVER_THE_EDGE), _OVER_THE_EDGE)
    rise = UP * (max(ground.point.y + leg.depth - aim.toe.y, 0.0) * ground.found)
    foot.shift += rise
    return Aim(aim.toe + rise, aim.foot, aim.toes, aim.knee)


@routine
def with_sole_clear(
    at: Bearings, footing: Footing, leg: BakedLeg, figure: Workpiece, aim: Aim, side: int
) -> Aim:
    """Before a landing and after a take-off, neither heel nor toes point into the ground.

    In the air, `aim.toes` is the turn that the ground alone asks for.
    """
    foot, leap = footing.feet[side], footing.leap
    spare, share = foot.spare, min(leap.reach, 1.0)
    fallen = recalled(at, leap.take_off).y
    if share == 0.0 and leap.lag > _MOVED:
        spare = max(aim.toe.y - leg.depth - fallen, 0.0)
        share = smoothstep(2.0 - spare / leg.instep)
    elif share == 0.0 and leap.is_in_the_air and 0.0 < fallen < _OVER_THE_EDGE:
        return _over_the_edge(at, foot, leg, figure, aim)
    if share == 0.0:
        return aim
    sole = lay_sole(at, foot, leg, figure.model, spare, 1.0)
    return Aim(
        aim.toe + UP * ((sole.height - leg.depth - spare) * share),
        mixed_turn(aim.foot, composed(aim.toes, sole.foot), share),
        mixed_turn(aim.toes, composed(aim.toes, sole.toes), share),
        aim.knee,
    )
