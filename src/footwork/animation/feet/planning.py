"""Plans a step: where the whole sole fits, and a way there that clears every nosing.

Open ground takes four rays. Anything else is surveyed along the line of the step.
"""

import math

from footwork.animation.baked import BakedLeg
from footwork.animation.bearings import (
    Bearings,
    feel,
    ground_near,
    is_floor,
    recalled,
    remembered,
    remembered_way,
    step_reach,
)
from footwork.animation.feet.arches import fit_an_arch, note_nosings
from footwork.animation.feet.step_plan import Footstep, StepPlan, clear_of, extent
from footwork.animation.feet.survey import (
    GLANCING,
    LEAST_RISER,
    SPACING,
    Brink,
    GroundSurvey,
    rise_along,
    survey_along,
)
from footwork.animation.limbs import UP
from footwork.jit import routine, shared
from footwork.math import ZERO, Vec3

OPEN_MARGIN = 0.05
"""In m. A foothold on open ground can move this far before it is planned again."""

_BEYOND, _SKIM = 0.35, 0.025  # In m: how far past its aim it looks, and how far over the ground.
_HEEL_GAP, _TOE_GAP = 0.012, 0.07  # From a riser, in m.
_STEEPEST = 0.9  # Of stairs, as rise over run.
_MOST_SHIFT = 0.45  # Of a foothold, as a share of the leg. Further, the foot steps on air.
_UPHILL = 0.12  # Feet land this share of the leg uphill of the clip's, for a grade of 1.


@routine
def _corner(leg: BakedLeg, heading: Vec3, index: int, margin: float) -> Vec3:
    """Corners 0 and 3 are opposite, as are 1 and 2."""
    along = leg.front + margin if index < 2 else -leg.back - margin
    return heading * along + UP.cross(heading) * ((leg.half_width + margin) * (1 - 2 * (index % 2)))


@routine
def _on_plane(way: Vec3, normal: Vec3) -> Vec3:
    return way + UP * rise_along(way, normal)


@routine
def _is_open(at: Bearings, leg: BakedLeg, step: Footstep, goal: Vec3, normal: Vec3) -> bool:
    way = goal - step.start
    if abs(way.dot(normal)) > LEAST_RISER + 0.08 * way.length():
        return False
    if feel(at, step.start + UP * _SKIM, way).found:
        return False
    for index in range(2):
        first = _on_plane(_corner(leg, step.heading, index, OPEN_MARGIN), normal)
        second = _on_plane(_corner(leg, step.heading, 3 - index, OPEN_MARGIN), normal)
        if feel(at, goal + first + UP * _SKIM, second - first).found:
            return False
    return True


@routine
def _room_from(leg: BakedLeg, heading: Vec3, along: Vec3, edge: Brink, is_low: bool) -> float:
    """How far along the line the toe must keep from an edge, on its low side or its high one."""
    if is_low:
        is_met_by_the_toe = heading.dot(edge.normal) < 0.0 and along.dot(edge.normal) < 0.0
        room = extent(leg, heading, -edge.normal) + (_TOE_GAP if is_met_by_the_toe else _HEEL_GAP)
    else:  # A heel or the toes may hang over, if the ball is well borne.
        outward = heading.dot(edge.normal)
        room = max(-0.4 * leg.back * outward, 0.4 * leg.front * outward, _HEEL_GAP)
    return room / max(abs(along.dot(edge.normal)), GLANCING)


@routine
def _best_tread(
    survey: GroundSurvey, leg: BakedLeg, step: Footstep, along: Vec3, wanted: float, kept: float
) -> tuple[float, float]:
    """The distance nearest to `wanted` at which the sole fits, and about the height there."""
    best, least = (wanted, step.start.y), math.inf
    for index in range(survey.edge_count + 1):
        low, high, height, is_below_the_last = -math.inf, math.inf, step.start.y, False
        if index > 0:
            edge = survey.edges[index - 1]
            height, is_below_the_last = edge.after, edge.after < edge.before
            low = edge.distance + _room_from(leg, step.heading, along, edge, is_below_the_last)
        if abs(height) == math.inf:
            break
        if index < survey.edge_count:
            edge = survey.edges[index]
            room = _room_from(leg, step.heading, along, edge, edge.after > edge.before)
            high, height = edge.distance - room, edge.before
        # On a short tread a riser counts for more than a nosing, which a sole can hang over.
        place = max(min(wanted, high), low) if is_below_the_last else min(max(wanted, low), high)
        cost = abs(place - wanted) + step.loyalty * (abs(height - kept) > LEAST_RISER)
        if cost < least:
            best, least = (place, height), cost
    return best


@routine
def out_of_risers(at: Bearings, leg: BakedLeg, goal: Vec3, heading: Vec3) -> Vec3:
    """Those beside the line of the step, which a survey along it misses."""
    for index in range(4):
        hit = feel(at, goal + UP * _SKIM, _corner(leg, heading, index, _HEEL_GAP))
        if hit.found and not is_floor(at, hit.normal):
            goal = clear_of(leg, goal, heading, hit.point + hit.normal * _HEEL_GAP, hit.normal)
    return goal


@routine
def _fitted_goal(
    at: Bearings, survey: GroundSurvey, plan: StepPlan, leg: BakedLeg, step: Footstep, rise: float
) -> Vec3:
    way = (step.aim - step.start).across(UP)
    along, length = way.unit() if way.length() > 1e-3 else step.heading, way.length()
    survey_along(at, survey, step.start, along, length + _BEYOND)
    grade = min(max(rise / (0.4 * at.leg_length), -_STEEPEST), 0.0)
    wanted = length + _UPHILL * at.leg_length * grade * min(at.velocity.length(), 1.0)
    kept = recalled(at, plan.goal).y
    distance, height = _best_tread(survey, leg, step, along, wanted, kept)
    if survey.edge_count:
        last = survey.edges[survey.edge_count - 1]
        most = _MOST_SHIFT * (2.0 - min(at.velocity.length(), 1.0))
        if last.after == math.inf:
            plan.wall = remembered(at, step.start + along * last.distance)
            plan.wall_normal = remembered_way(at, last.normal)
        elif last.after == -math.inf and wanted - distance > most * at.leg_length:
            plan.is_on_air = True
            return step.aim.across(UP) + UP * last.before
    else:
        distance = length
    for index in range(survey.hurdle_count):  # Between edges the ground need not be level.
        hurdle = survey.hurdles[index]
        height = hurdle.height if 0.0 <= distance - hurdle.distance < SPACING else height
    goal = (step.start + along * distance).across(UP) + UP * height
    _, goal, normal = ground_near(at, goal, step_reach(at))
    plan.normal = remembered_way(at, normal)
    return out_of_risers(at, leg, goal, step.heading)


@shared
def plan_step(
    at: Bearings, survey: GroundSurvey, plan: StepPlan, leg: BakedLeg, step: Footstep
) -> None:
    start, aim = step.start, step.aim.across(UP) + UP * step.start.y
    plan.aim, plan.heading = remembered(at, aim), remembered_way(at, step.heading)
    plan.arch = plan.slow_start = plan.slow_end = plan.tiptoe = 0.0
    reach = step_reach(at) + _STEEPEST * (aim - start).length()
    found, goal, normal = feel(at, aim + UP * reach, UP * (-2.0 * reach))
    if not (found and is_floor(at, normal)):
        found, goal, normal = False, aim, UP
    plan.is_on_air = False
    plan.wall_normal, plan.normal = ZERO, remembered_way(at, normal)
    plan.made, plan.fitted = True, not (found and _is_open(at, leg, step, goal, normal))
    if plan.fitted:
        survey.edge_count = survey.hurdle_count = 0
        goal = _fitted_goal(at, survey, plan, leg, step, goal.y - start.y)
        note_nosings(plan, survey, leg, step, goal - start)
        length = max((goal - start).across(UP).length(), 1e-6)
        fit_an_arch(plan, survey, start.y, goal.y - start.y, length)
    plan.goal = remembered(at, goal)
