"""A lifted foot's way: the clip's own, bent to arrive at its foothold."""

import math

from footwork.animation.baked import BakedLeg
from footwork.animation.bearings import (
    Bearings,
    feel,
    ground_near,
    is_floor,
    recalled,
    recalled_way,
    remembered,
    remembered_way,
    step_reach,
)
from footwork.animation.feet.arches import arch_at, level_share
from footwork.animation.feet.foot import FITTED_MARGIN, Foot, FootPose
from footwork.animation.feet.planning import OPEN_MARGIN, plan_step
from footwork.animation.feet.step_plan import Footstep, StepPlan, clear_of, off_the_wall
from footwork.animation.feet.survey import TREAD, GroundSurvey
from footwork.animation.limbs import UP
from footwork.jit import routine
from footwork.math import ZERO, Vec3
from footwork.math.springs import decay, smoothstep, spring
from footwork.movement.steering import capped

_SHORTEST_APPROACH, _HOMING_TIME, _STEADY_AFTER = 0.12, 0.12, 0.12  # In s.
_TOO_LATE, _FAR_OFF = 0.1, 0.5  # Seconds before it lands, it keeps its tread but for legs of miss.
_SLACK_HALFLIFE, _TWIST_HALFLIFE, _OUTWARD_HALFLIFE = 0.05, 0.06, 0.04
_CLOSING_HALFLIFE, _RUNNING = 0.12, 4.0  # In s, at these m/s.
_HURRY, _HURRY_FOR_SPEED = 2.0, 3.5  # A toe's top speed: in m/s, and times the body's.
_GRAZING = 0.03  # In m. A lifted sole is at least this far over its place.
_FOLDING, _MOST_EVENING = 0.4, 0.6  # By this rise, in m, a swing goes this much by time.


@routine
def _way_at(at: Bearings, foot: Foot, free: Vec3, goal: Vec3) -> tuple[Vec3, float, float]:
    """Where its plan has it, for a level place on a straight way; its share of that; the arch."""
    start = recalled(at, foot.start)
    level = (goal - start).across(UP)
    if level.length() < 0.01:
        return free + UP * goal.y, 1.0, 0.0
    # A leg that is folded up would whip its knee round in the middle of the clip's swing.
    own = (free - start).dot(level) / level.dot(level)
    evenness = min((foot.plan.arch + abs(goal.y - start.y)) / _FOLDING, 1.0) * _MOST_EVENING
    share = own + (smoothstep(foot.progress) - own) * evenness
    gone, arch = level_share(foot.plan, share), arch_at(foot.plan, share)
    place, done = free + level * (gone - own), min(max(gone, 0.0), 1.0)
    on_the_line = start + (goal - start) * done
    # Across a hillside, a foot that strays from that line is over higher or lower ground.
    slope = recalled_way(at, foot.start_normal + (foot.plan.normal - foot.start_normal) * done)
    height = on_the_line.y - (place - on_the_line).across(UP).dot(slope) / max(slope.y, 0.5)
    return place + UP * (height + arch), done, arch


@routine
def goal_of(at: Bearings, plan: StepPlan, aim: Vec3) -> Vec3:
    """On open ground it goes with the aim."""
    goal, normal = recalled(at, plan.goal), recalled_way(at, plan.normal)
    change = ZERO if plan.fitted else (aim - goal).across(UP)
    return goal + change - UP * (change.dot(normal) / max(normal.y, 0.1))


@routine
def is_stale(
    at: Bearings, plan: StepPlan, leg: BakedLeg, aim: Vec3, heading: Vec3, until: float
) -> bool:
    moved = (aim - recalled(at, plan.aim)).across(UP).length()
    swung = leg.back * (heading - recalled_way(at, plan.heading)).length()
    if plan.fitted and until < _TOO_LATE:
        return moved > _FAR_OFF * at.leg_length
    if plan.fitted:
        return moved > FITTED_MARGIN or swung > 0.03
    return moved + 0.5 * swung > OPEN_MARGIN


@routine
def _approach(foot: Foot, goal: Vec3, left: float, seconds: float) -> None:
    """The offset goes by a cubic, to be at rest at `goal` in `left` seconds."""
    time, miss = min(seconds / left, 1.0), foot.offset - goal
    # A cut just before it lifts gives it a speed that a long swing would carry far out.
    outward = miss.unit() * max(foot.offset_rate.dot(miss.unit()), 0.0)
    rate = (foot.offset_rate - outward * (1.0 - decay(_OUTWARD_HALFLIFE, seconds))) * left
    square, cube = miss * -3.0 - rate * 2.0, miss * 2.0 + rate
    foot.offset = goal + miss + (rate + (square + cube * time) * time) * time
    foot.offset_rate = (rate + (square * 2.0 + cube * (3.0 * time)) * time) / left


@routine
def _over_what_is_there(
    at: Bearings, foot: Foot, leg: BakedLeg, heading: Vec3, place: Vec3
) -> Vec3:
    """A start or a turn can take it off its planned way. At a riser it waits, and rises."""
    last, depth = recalled(at, foot.place), 0.0
    for length, raised in ((leg.front, 0.0), (-leg.back, leg.back * math.sin(foot.tiptoe))):
        found, ground, _ = ground_near(at, place + heading * (0.9 * length), step_reach(at))
        slope = recalled_way(at, foot.normal)
        expected = place.y - length * heading.dot(slope) / max(slope.y, 0.5)
        depth = max(depth, (ground.y - expected - raised - _GRAZING) * found)
    if depth <= 0.0:
        return place
    risen = max(place.y, min(place.y + depth, last.y + _HURRY * at.seconds))
    return (place if risen >= place.y + depth else last).across(UP) + UP * risen


@routine
def swing(
    at: Bearings, survey: GroundSurvey, foot: Foot, leg: BakedLeg, stride: FootPose, ahead: Vec3
) -> None:
    """`ahead` is how far the body will go before it lands."""
    plan, toe, (_, _, until, landing) = foot.plan, stride.toe.across(UP), stride.footfall
    aim = off_the_wall(at, leg, (landing + ahead).across(UP), stride.heading)
    free = toe + foot.offset
    foot.progress += (1.0 - foot.progress) * at.seconds / max(until + at.seconds, 1e-9)
    if not plan.made or is_stale(at, plan, leg, aim, stride.heading, until):
        loyalty, was_made = (0.03 + 0.3 * foot.progress**2) * plan.made, plan.made
        before = _way_at(at, foot, free, goal_of(at, plan, aim))[0]
        step = Footstep(recalled(at, foot.start), aim, stride.heading, loyalty)
        plan_step(at, survey, plan, leg, step)
        after = _way_at(at, foot, free, goal_of(at, plan, aim))[0]
        foot.slack += (before - after) * was_made
    goal = goal_of(at, plan, aim)
    left = max(until + at.seconds, _SHORTEST_APPROACH)
    wanted, aside = (goal - landing - ahead).across(UP), UP.cross(at.velocity).unit()
    _approach(foot, wanted, left, at.seconds)
    # A foot that stood wide comes back under the body early, or a runner's heel flies out.
    haste = min(at.velocity.length() / _RUNNING, 1.0) ** 2
    closing = 1.0 - decay(_CLOSING_HALFLIFE, at.seconds * haste)
    foot.offset -= aside * ((foot.offset - wanted).dot(aside) * closing)
    place, share, foot.arch = _way_at(at, foot, toe + foot.offset, goal)
    foot.slack, foot.slack_rate = spring(foot.slack, foot.slack_rate, _SLACK_HALFLIFE, at.seconds)
    place += foot.slack
    if plan.fitted:
        place += (goal - place) * smoothstep(1.0 - until / _HOMING_TIME) * smoothstep(5 * share - 4)
        # A cut can bring its landing nearer at a stroke. It then arrives late, and does not jump.
        way, speed = place - recalled(at, foot.place), at.velocity.length()
        most = (_HURRY + _HURRY_FOR_SPEED * speed) * at.seconds
        held_back = (capped(way, most) - way) * (not at.is_fresh)
        place, foot.slack = place + held_back, foot.slack + held_back
        if recalled_way(at, plan.normal).y > TREAD:
            cleared = _over_what_is_there(at, foot, leg, stride.heading, place)
            place, foot.slack = cleared, foot.slack + cleared - place
        wall, away = recalled(at, plan.wall), recalled_way(at, plan.wall_normal)
        place = clear_of(leg, place, stride.heading, wall, away)
    cleared = off_the_wall(at, leg, place, stride.heading)
    foot.place, foot.slack = remembered(at, cleared), foot.slack + cleared - place
    foot.normal = foot.start_normal + (plan.normal - foot.start_normal) * share
    foot.twist, foot.twist_rate = spring(foot.twist, foot.twist_rate, _TWIST_HALFLIFE, at.seconds)


@routine
def skim(at: Bearings, foot: Foot, leg: BakedLeg, stride: FootPose) -> None:
    """With no plan, over whatever is under it."""
    _approach(foot, ZERO, max(stride.footfall.until + at.seconds, _SHORTEST_APPROACH), at.seconds)
    place = (stride.toe + foot.offset).across(UP)
    wall = feel(at, UP * step_reach(at), place + place.unit() * leg.front)
    if wall.found and not is_floor(at, wall.normal):
        place = clear_of(leg, place, stride.heading, wall.point, wall.normal)
        foot.offset = (place - stride.toe).across(UP)
    _, place, normal = ground_near(at, place, step_reach(at) + place.length())
    foot.place = foot.start = remembered(at, place)
    foot.normal = foot.start_normal = remembered_way(at, normal)
    foot.plan.made = foot.plan.fitted = False
    foot.plan.tiptoe = foot.arch = foot.progress = 0.0


@routine
def travel(at: Bearings, acceleration: Vec3, seconds: float) -> Vec3:
    """How far the body will go. Its speed changes as it does now, but only for a while."""
    change = acceleration * min(0.5 * seconds, _STEADY_AFTER)
    if change.dot(at.velocity) < 0.0:
        change = capped(change, 0.7 * at.velocity.length())
    return (at.velocity + change) * seconds
