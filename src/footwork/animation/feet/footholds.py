"""Plans a step: where the whole sole fits, and a way there that clears every nosing.

Open ground takes four rays. Anything else is surveyed along the line of the step.
"""

import math
from typing import Annotated, NamedTuple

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
from footwork.animation.limbs import UP
from footwork.jit import Record, Table, routine, shared
from footwork.math import ZERO, Vec3

OPEN_MARGIN = 0.05
"""In m. A foothold on open ground can move this far before it is planned again."""

_MOST_SAMPLES, _MOST_EDGES = 24, 12
_SPACING, _BEYOND = 0.15, 0.35  # In m. The first is less than any tread.
_SKIM, _LEAST_RISER = 0.025, 0.03  # Rays go this far over the ground; and this much is a step.
_HEEL_GAP, _TOE_GAP, _OVER_A_NOSING = 0.012, 0.07, 0.015  # In m.
_STEEPEST = 0.9  # Of stairs, as rise over run.
_MOST_SHIFT = 0.45  # Of a foothold, as a share of the leg. Further, the foot steps on air.
_UPHILL = 0.12  # Feet land this share of the leg uphill of the clip's, for a grade of 1.
_TIPTOE = 0.6  # In radians, to step down a riser.
_ARCH_TO_SPARE, _LEAST_RAMP = 1.08, 1.2  # The second is its length, in arches.
_GLANCING = 0.35  # The least cosine between a step and an edge's normal that is reckoned with.


class Plan(Record):
    """Places and directions are remembered ones."""

    made: bool
    fitted: bool  # To edges, so that the goal stays put while the aim wanders.
    is_on_air: bool  # Past a drop, which the capsule's rim still stands on.
    aim: Vec3  # Where the clip would land.
    heading: Vec3
    goal: Vec3  # On the ground, under the toe.
    normal: Vec3
    arch: float  # How far over the straight line it must go, in m.
    rising: float  # The shares of the way in which it gets there, and comes down again.
    sinking: float
    slow_start: float  # See `level_share`.
    slow_end: float
    tiptoe: float  # The least that the heel is raised by, in radians.
    wall: Vec3
    wall_normal: Vec3  # Zero if there is none.


class Edge(Record):
    """Across the line of a step. A wall is infinitely high, and a drop infinitely deep."""

    distance: float
    before: float  # Heights.
    after: float
    normal: Vec3  # Level, toward the lower side.


class Hurdle(Record):
    """The toe must be this high when it has gone this far."""

    distance: float
    height: float


class Survey(Record):
    """Scratch."""

    edge_count: int
    edges: Annotated[Table[Edge], _MOST_EDGES]
    hurdle_count: int
    hurdles: Annotated[Table[Hurdle], _MOST_SAMPLES + 2 * _MOST_EDGES]


class Step(NamedTuple):
    start: Vec3  # On the ground.
    aim: Vec3
    heading: Vec3  # Of the foot.
    loyalty: float  # The metres that a change of tread must save.


@routine
def extent(leg: BakedLeg, heading: Vec3, way: Vec3) -> float:
    """How far a flat sole reaches from its toe's joint in a level direction."""
    along = heading.dot(way)
    return max(leg.front * along, -leg.back * along) + leg.half_width * abs(heading.cross(way).y)


@routine
def _corner(leg: BakedLeg, heading: Vec3, index: int, margin: float) -> Vec3:
    """Corners 0 and 3 are opposite, as are 1 and 2."""
    along = leg.front + margin if index < 2 else -leg.back - margin
    return heading * along + UP.cross(heading) * ((leg.half_width + margin) * (1 - 2 * (index % 2)))


@routine
def _on_plane(way: Vec3, normal: Vec3) -> Vec3:
    return way - UP * (way.dot(normal) / normal.y)


@routine
def _is_open(at: Bearings, leg: BakedLeg, step: Step, goal: Vec3, normal: Vec3) -> bool:
    way = goal - step.start
    if abs(way.dot(normal)) > _LEAST_RISER + 0.08 * way.length():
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
def _add_hurdle(survey: Survey, distance: float, height: float) -> None:
    hurdle, survey.hurdle_count = survey.hurdles[survey.hurdle_count], survey.hurdle_count + 1
    hurdle.distance, hurdle.height = distance, height


@routine
def _add_edge(survey: Survey, distance: float, before: float, after: float, normal: Vec3) -> None:
    edge, survey.edge_count = survey.edges[survey.edge_count], survey.edge_count + 1
    edge.distance, edge.before, edge.after = distance, before, after
    edge.normal = normal.across(UP).unit()


@routine
def _survey(at: Bearings, survey: Survey, start: Vec3, along: Vec3, length: float) -> None:
    """Heights by rays from above; then each riser by a ray just under its nosing."""
    count = min(math.ceil(length / _SPACING), _MOST_SAMPLES)
    last, stride = start, along * (length / count)
    for sample in range(count):
        found, point, _ = ground_near(at, last + stride, step_reach(at))
        gone, rise = sample * length / count, point.y - last.y
        wall = feel(at, last + UP * (max(rise, 0.0) + _LEAST_RISER), stride)
        if wall.found and not is_floor(at, wall.normal):
            _add_edge(survey, (wall.point - start).dot(along), last.y, math.inf, wall.normal)
            return
        if not found or abs(rise) > _LEAST_RISER:
            high, low = (point, last) if rise > 0.0 else (last, point)
            riser = feel(at, low.across(UP) + UP * (high.y - 0.01), (high - low).across(UP))
            distance = (riser.point - start).dot(along) if riser.found else gone
            if not found:
                normal = riser.normal if riser.found else along
                _add_edge(survey, distance, last.y, -math.inf, normal)
                return
            if riser.found and not is_floor(at, riser.normal):
                _add_edge(survey, distance, last.y, point.y, riser.normal)
        _add_hurdle(survey, gone + length / count, point.y)
        last = point
        if survey.edge_count == _MOST_EDGES:
            return


@routine
def _room_from(leg: BakedLeg, heading: Vec3, along: Vec3, edge: Edge, is_low: bool) -> float:
    """How far along the line the toe must keep from an edge, on its low side or its high one."""
    if is_low:
        is_met_by_the_toe = heading.dot(edge.normal) < 0.0 and along.dot(edge.normal) < 0.0
        room = extent(leg, heading, -edge.normal) + (_TOE_GAP if is_met_by_the_toe else _HEEL_GAP)
    else:  # A heel or the toes may hang over, if the ball is well borne.
        outward = heading.dot(edge.normal)
        room = max(-0.4 * leg.back * outward, 0.4 * leg.front * outward, _HEEL_GAP)
    return room / max(abs(along.dot(edge.normal)), _GLANCING)


@routine
def _best_tread(
    survey: Survey, leg: BakedLeg, step: Step, along: Vec3, wanted: float, kept: float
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
        cost = abs(place - wanted) + step.loyalty * (abs(height - kept) > _LEAST_RISER)
        if cost < least:
            best, least = (place, height), cost
    return best


@routine
def _out_of_risers(at: Bearings, leg: BakedLeg, goal: Vec3, heading: Vec3) -> Vec3:
    """Those beside the line of the step, which a survey along it misses."""
    for index in range(4):
        hit = feel(at, goal + UP * _SKIM, _corner(leg, heading, index, _HEEL_GAP))
        if hit.found and not is_floor(at, hit.normal):
            away = hit.normal.across(UP).unit()
            depth = extent(leg, heading, -away) + _HEEL_GAP - (goal - hit.point).dot(away)
            goal += away * max(depth, 0.0)
    return goal


@routine
def level_share(plan: Plan, share: float) -> float:
    """A foot that must rise first is slow to start forward; one that must sink arrives early."""
    if not 0.0 < share < 1.0:
        return share
    left = 1.0 - _slowed(share, plan.slow_start)
    return 1.0 - _slowed(left, plan.slow_end)


@routine
def _slowed(share: float, slowness: float) -> float:
    return share * share * (1.0 + slowness) / (share + slowness)


@routine
def arch_at(plan: Plan, share: float) -> float:
    if not (plan.arch > 0.0 and 0.0 < share < 1.0):
        return 0.0
    rising, sinking = min(share / plan.rising, 1.0), min((1.0 - share) / plan.sinking, 1.0)
    return plan.arch * rising * (2.0 - rising) * sinking * (2.0 - sinking)


@routine
def _slowness_for(risen: float, share: float) -> float:
    """So that the foot has gone only `share` of the way where it would have gone `risen`."""
    return min(max(risen * (risen - share), 0.0) / max(share - risen * risen, 1e-6), 1.0)


@routine
def _fit_an_arch(plan: Plan, survey: Survey, start: float, rise: float, length: float) -> None:
    """First its height, then its two ramps, and then the slowing that steep ones leave to do."""
    plan.rising = plan.sinking = 0.5
    for stage in range(3):
        steepest = min(_LEAST_RAMP * plan.arch / length, 0.5)
        for index in range(survey.hurdle_count):
            hurdle = survey.hurdles[index]
            share = hurdle.distance / length
            height = hurdle.height - start - rise * share
            if not (0.0 < share < 1.0 and height > 0.005):
                continue
            if stage == 0:
                plan.arch = max(plan.arch, _ARCH_TO_SPARE * height)
                continue
            needed = 1.0 - math.sqrt(1.0 - height / plan.arch)  # Of a ramp.
            if stage == 1:
                plan.rising = max(min(plan.rising, share / needed), steepest)
                plan.sinking = max(min(plan.sinking, (1.0 - share) / needed), steepest)
            else:
                plan.slow_start = max(plan.slow_start, _slowness_for(plan.rising * needed, share))
                plan.slow_end = max(plan.slow_end, _slowness_for(plan.sinking * needed, 1 - share))


@routine
def _note_nosings(plan: Plan, survey: Survey, leg: BakedLeg, step: Step, way: Vec3) -> None:
    """Going up, the sole's near end meets a nosing first. Going down, its far end leaves last."""
    along, length = way.across(UP).unit(), way.across(UP).length()
    for index in range(survey.edge_count):
        edge = survey.edges[index]
        if edge.distance < length and step.heading.dot(edge.normal) > 0.5:
            drop = min((edge.before - edge.after) / 0.15, 1.0)
            plan.tiptoe = max(plan.tiptoe, _TIPTOE * drop * (leg.toe != leg.limb.end))
    for index in range(survey.edge_count):
        edge = survey.edges[index]
        top = max(edge.before, edge.after) + _OVER_A_NOSING
        if edge.distance >= length or top == math.inf:
            break
        room = extent(leg, step.heading, -edge.normal) / max(abs(along.dot(edge.normal)), _GLANCING)
        if edge.after > edge.before:
            _add_hurdle(survey, max(edge.distance - room, 0.01), top)
        else:
            raised = leg.back * math.sin(plan.tiptoe)
            heel = edge.distance + room - leg.back * (1.0 - math.cos(plan.tiptoe))
            _add_hurdle(survey, edge.distance + 0.2 * room, top)
            _add_hurdle(survey, min(heel, length - 0.01), top - raised)


@routine
def _fitted_goal(
    at: Bearings, survey: Survey, plan: Plan, leg: BakedLeg, step: Step, rise: float
) -> Vec3:
    way = (step.aim - step.start).across(UP)
    along, length = way.unit() if way.length() > 1e-3 else step.heading, way.length()
    _survey(at, survey, step.start, along, length + _BEYOND)
    grade = min(max(rise / (0.4 * at.leg_length), -_STEEPEST), 0.0)
    wanted = length + _UPHILL * at.leg_length * grade * min(at.velocity.length(), 1.0)
    kept = recalled(at, plan.goal).y
    distance, height = _best_tread(survey, leg, step, along, wanted, kept)
    if survey.edge_count:
        last = survey.edges[survey.edge_count - 1]
        if last.after == math.inf:
            plan.wall = remembered(at, step.start + along * last.distance)
            plan.wall_normal = remembered_way(at, last.normal)
        elif last.after == -math.inf and wanted - distance > _MOST_SHIFT * at.leg_length:
            plan.is_on_air = True
            return step.aim.across(UP) + UP * last.before
    else:
        distance = length
    for index in range(survey.hurdle_count):  # Between edges the ground need not be level.
        hurdle = survey.hurdles[index]
        height = hurdle.height if 0.0 <= distance - hurdle.distance < _SPACING else height
    goal = (step.start + along * distance).across(UP) + UP * height
    _, goal, normal = ground_near(at, goal, step_reach(at))
    plan.normal = remembered_way(at, normal)
    return (
        _out_of_risers(at, leg, goal, step.heading) if survey.edge_count or normal == UP else goal
    )


@shared
def plan_step(at: Bearings, survey: Survey, plan: Plan, leg: BakedLeg, step: Step) -> None:
    start, aim = step.start, step.aim.across(UP) + UP * step.start.y
    plan.aim, plan.heading = remembered(at, aim), remembered_way(at, step.heading)
    plan.arch = plan.slow_start = plan.slow_end = plan.tiptoe = 0.0
    found, goal, normal = ground_near(at, aim, step_reach(at) + _STEEPEST * (aim - start).length())
    plan.is_on_air = False
    plan.wall_normal, plan.normal = ZERO, remembered_way(at, normal)
    plan.made, plan.fitted = True, not (found and _is_open(at, leg, step, goal, normal))
    if plan.fitted:
        survey.edge_count = survey.hurdle_count = 0
        goal = _fitted_goal(at, survey, plan, leg, step, goal.y - start.y)
        _note_nosings(plan, survey, leg, step, goal - start)
        length = max((goal - start).across(UP).length(), 1e-6)
        _fit_an_arch(plan, survey, start.y, goal.y - start.y, length)
    plan.goal = remembered(at, goal)
