"""Where a foot is: locked while it is planted, and on its planned way while it swings."""

import math
from typing import NamedTuple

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
from footwork.animation.feet.footholds import (
    OPEN_MARGIN,
    Plan,
    Step,
    Survey,
    arch_at,
    extent,
    level_share,
    plan_step,
)
from footwork.animation.limbs import UP
from footwork.animation.sampling import Footfall
from footwork.jit import Record, routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import to_local
from footwork.math.rotations import angle_about, turned
from footwork.math.springs import smoothstep, spring
from footwork.movement.steering import capped, toward

STEP_TIME = 0.3
"""Of a step that the clip does not have, in s."""

# As shares of the leg's length. A foot that is further from its pose takes a step of its own.
_STANDING_RANGE, _MOVING_RANGE, _WAITING_RANGE = 0.2, 0.5, 0.65
_ON_A_TREAD = 0.3  # More, since it was put there and not where the pose has it.
_MOST_TWIST, _MOST_TWIST_ON_A_TREAD = math.radians(32), math.radians(20)
_FITTED_MARGIN = 0.08  # In m. The aim can wander this far before a tread is chosen again.
_SHORTEST_APPROACH, _HOMING_TIME, _HASTY_STEP = 0.12, 0.12, 0.14  # In s.
_SLACK_HALFLIFE, _TWIST_HALFLIFE = 0.05, 0.06
_LONGEST_STANCE, _EARLIEST_LIFT, _SHORTEST_SWING = 0.7, 0.2, 0.15  # In s.
_BETWEEN_CHECKS, _STEADY_AFTER = 0.06, 0.12  # In s.
_FOLDING, _MOST_EVENING = 0.3, 0.6
_HEAD_START = 0.25  # As a share of its contact.
_TOO_LATE = 0.1  # Seconds before it lands, to choose another tread.
_ARRIVED = 0.03  # In m.


class Foot(Record):
    """Places and normals are remembered ones."""

    known: bool
    locked: bool
    is_held: bool  # At `place` by a climb, from which it is taken over.
    place: Vec3  # Under the toe, at the height that stands for the ground.
    start: Vec3  # Of its swing.
    start_normal: Vec3
    plan: Plan
    stepping: float  # Seconds left of a step of its own.
    offset: Vec3  # Level, from the pose's toe.
    offset_rate: Vec3
    slack: Vec3  # What a change of plan has moved its way by, fading.
    slack_rate: Vec3
    heading: Vec3  # As it was put down.
    twist: float  # Radians from the pose's heading.
    twist_rate: float
    is_strained: bool  # The leg will not reach it in the next pose.
    left_early: bool  # For that reason, before the clip lifts it.
    unchecked: float  # Seconds since the ground under it was felt.
    progress: float  # Through its swing, by time.
    aloft: float  # Seconds since it was last locked.
    stood: float  # The clip's seconds for which it has been locked,
    stance: float  # and for which it was, the last time.

    # For its sole.
    normal: Vec3
    arch: float
    nearness: float  # 1 while planted, and 0 well into a swing.
    contact: float  # The same, but quicker.
    raised: float  # Over where the clip drags it.
    tiptoe: float
    shift: Vec3  # All that the toe was moved by.
    slope: Vec3  # From up to the ground's normal.


class Stride(NamedTuple):
    """What the pose has one foot do."""

    toe: Vec3
    heading: Vec3
    footfall: Footfall
    may_step: bool  # The other foot can bear the body meanwhile.


@routine
def is_planted(footfall: Footfall) -> bool:
    return footfall.planted >= -1e-9


@routine
def _put_down(at: Bearings, survey: Survey, foot: Foot, leg: BakedLeg, stride: Stride) -> None:
    """It has no past on the ground, so its foothold is found from the capsule's."""
    aim = (recalled(at, foot.place) if foot.is_held else stride.toe + foot.shift).across(UP)
    floor = to_local(at.axes, at.mover.body.floor.point)
    start = ground_near(at, floor, step_reach(at)).point if at.mover.body.floor.found else ZERO
    plan_step(at, survey, foot.plan, leg, Step(start, aim, stride.heading, 0.0))
    goal = recalled(at, foot.plan.goal)
    foot.place = foot.start = foot.plan.goal
    foot.normal = foot.start_normal = foot.plan.normal
    foot.offset, foot.offset_rate = (goal - stride.toe).across(UP), ZERO
    foot.known, foot.locked, foot.plan.made = True, is_planted(stride.footfall), False
    foot.progress = foot.stepping = foot.twist = foot.twist_rate = foot.arch = 0.0
    foot.heading, foot.slack = remembered_way(at, stride.heading), ZERO


@routine
def _hold(at: Bearings, foot: Foot, stride: Stride) -> bool:
    """Returns whether it can stay where it is."""
    place, is_standing = recalled(at, foot.place), stride.footfall.until < -STEP_TIME
    is_standing |= stride.footfall.since < -STEP_TIME or at.velocity.length() < 0.05
    gap, twist = (
        (place - stride.toe).across(UP),
        angle_about(UP, stride.heading, recalled_way(at, foot.heading)),
    )
    most_gap = _MOVING_RANGE + _ON_A_TREAD * foot.plan.fitted
    if is_standing:
        most_gap = _STANDING_RANGE if stride.may_step else _WAITING_RANGE
    if gap.length() > most_gap * at.leg_length:
        return False
    if is_standing and stride.may_step and abs(twist) > _MOST_TWIST:
        return False
    if at.seconds > 0.0:
        foot.offset_rate = (gap - foot.offset) / at.seconds
    # On the move it pivots on its ball, unless that would swing its heel into a riser.
    most = _MOST_TWIST * max(1.0 - at.velocity.length() / 0.5, 0.0)
    most = max(most, _MOST_TWIST_ON_A_TREAD * foot.plan.fitted)
    foot.offset, foot.twist, foot.twist_rate = gap, toward(0.0, twist, most), 0.0

    foot.unchecked += at.seconds
    if foot.unchecked >= _BETWEEN_CHECKS:
        _stay_on_the_ground(at, foot, place, stride.heading)
    return True


@routine
def _stay_on_the_ground(at: Bearings, foot: Foot, place: Vec3, heading: Vec3) -> None:
    """What it stands on may move, or go. A toe that hangs over an edge finds nothing so near."""
    ground = ground_near(at, place, _ARRIVED)
    height = ground.point.y
    if not (ground.found or ground_near(at, place - heading * 0.08, _ARRIVED).found):
        height = toward(place.y, ground_near(at, place, step_reach(at)).point.y, 2.0 * at.seconds)
    foot.place = remembered(at, place + UP * (height - place.y))
    foot.unchecked *= abs(height - place.y) > 1e-4  # While it does move, it is followed closely.


@routine
def _lift(foot: Foot, stepping: float) -> None:
    foot.locked, foot.plan.made, foot.stepping = False, False, stepping
    foot.slack = foot.slack_rate = ZERO
    foot.start, foot.start_normal, foot.progress = foot.place, foot.normal, 0.0
    foot.stance, foot.stood = min(foot.stood, _LONGEST_STANCE), 0.0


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
    height = start.y + (goal.y - start.y) * min(max(gone, 0.0), 1.0)
    return free + level * (gone - own) + UP * (height + arch), min(max(gone, 0.0), 1.0), arch


@routine
def _goal_of(at: Bearings, plan: Plan, aim: Vec3) -> Vec3:
    """On open ground it goes with the aim."""
    goal, normal = recalled(at, plan.goal), recalled_way(at, plan.normal)
    change = ZERO if plan.fitted else (aim - goal).across(UP)
    return goal + change - UP * (change.dot(normal) / max(normal.y, 0.1))


@routine
def _is_stale(
    at: Bearings, plan: Plan, leg: BakedLeg, aim: Vec3, heading: Vec3, until: float
) -> bool:
    moved = (aim - recalled(at, plan.aim)).across(UP).length()
    swung = leg.back * (heading - recalled_way(at, plan.heading)).length()
    if plan.fitted and until < _TOO_LATE:
        return moved > _MOVING_RANGE * at.leg_length
    if plan.fitted:
        return moved > _FITTED_MARGIN or swung > 0.03
    return moved + 0.5 * swung > OPEN_MARGIN


@routine
def _approach(foot: Foot, goal: Vec3, left: float, seconds: float) -> None:
    """The offset goes by a cubic, to be at rest at `goal` in `left` seconds."""
    time = min(seconds / left, 1.0)
    miss, rate = foot.offset - goal, foot.offset_rate * left
    square, cube = miss * -3.0 - rate * 2.0, miss * 2.0 + rate
    foot.offset = goal + miss + (rate + (square + cube * time) * time) * time
    foot.offset_rate = (rate + (square * 2.0 + cube * (3.0 * time)) * time) / left


@routine
def _swing(
    at: Bearings, survey: Survey, foot: Foot, leg: BakedLeg, stride: Stride, ahead: Vec3
) -> None:
    """`ahead` is how far the body will go before it lands."""
    plan, toe, (_, _, until, landing) = foot.plan, stride.toe.across(UP), stride.footfall
    aim, free = (landing + ahead).across(UP), toe + foot.offset
    foot.progress += (1.0 - foot.progress) * at.seconds / max(until + at.seconds, 1e-9)
    if not plan.made or _is_stale(at, plan, leg, aim, stride.heading, until):
        loyalty, was_made = (0.03 + 0.3 * foot.progress**2) * plan.made, plan.made
        before = _way_at(at, foot, free, _goal_of(at, plan, aim))[0]
        step = Step(recalled(at, foot.start), aim, stride.heading, loyalty)
        plan_step(at, survey, plan, leg, step)
        after = _way_at(at, foot, free, _goal_of(at, plan, aim))[0]
        foot.slack += (before - after) * was_made
    goal = _goal_of(at, plan, aim)
    left = max(until + at.seconds, _SHORTEST_APPROACH)
    _approach(foot, (goal - aim).across(UP), left, at.seconds)
    place, share, foot.arch = _way_at(at, foot, toe + foot.offset, goal)
    foot.slack, foot.slack_rate = spring(foot.slack, foot.slack_rate, _SLACK_HALFLIFE, at.seconds)
    place += foot.slack
    if plan.fitted:
        place += (goal - place) * smoothstep(1.0 - until / _HOMING_TIME) * smoothstep(5 * share - 4)
        # A cut can bring its landing nearer at a stroke. It then arrives late, and does not jump.
        way, most = (
            place - recalled(at, foot.place),
            (2.0 + 3.5 * at.velocity.length()) * at.seconds,
        )
        held_back = (capped(way, most) - way) * (not at.is_fresh)
        place, foot.slack = place + held_back, foot.slack + held_back
        away = recalled_way(at, plan.wall_normal)
        depth = extent(leg, stride.heading, -away) - (place - recalled(at, plan.wall)).dot(away)
        place += away * max(depth, 0.0)
    foot.place = remembered(at, place)
    foot.normal = foot.start_normal + (plan.normal - foot.start_normal) * share
    foot.twist, foot.twist_rate = spring(foot.twist, foot.twist_rate, _TWIST_HALFLIFE, at.seconds)


@routine
def _skim(at: Bearings, foot: Foot, leg: BakedLeg, stride: Stride) -> None:
    """With no plan, over whatever is under it."""
    _approach(foot, ZERO, max(stride.footfall.until + at.seconds, _SHORTEST_APPROACH), at.seconds)
    place = (stride.toe + foot.offset).across(UP)
    wall = feel(at, UP * step_reach(at), place + place.unit() * leg.front)
    if wall.found and not is_floor(at, wall.normal):
        away = wall.normal.across(UP).unit()
        place += away * max(
            extent(leg, stride.heading, -away) - (place - wall.point).dot(away), 0.0
        )
        foot.offset = (place - stride.toe).across(UP)
    _, place, normal = ground_near(at, place, step_reach(at) + place.length())
    foot.place = foot.start = remembered(at, place)
    foot.normal = foot.start_normal = remembered_way(at, normal)
    foot.plan.made = foot.plan.fitted = False
    foot.plan.tiptoe = foot.arch = foot.progress = 0.0


@routine
def _land(at: Bearings, survey: Survey, foot: Foot, leg: BakedLeg, stride: Stride) -> None:
    """A cut can say that it is down when it is nowhere near its foothold. Then it steps there."""
    plan, last = foot.plan, recalled(at, foot.place)
    aim = last if plan.fitted else stride.toe + foot.offset
    heading = turned(stride.heading, UP, foot.twist)
    margin = _FITTED_MARGIN + at.velocity.length() * at.seconds if plan.fitted else OPEN_MARGIN
    if not plan.made or (aim - recalled(at, plan.goal)).across(UP).length() > margin:
        plan_step(at, survey, plan, leg, Step(recalled(at, foot.start), aim, heading, 0.0))
    goal = _goal_of(at, plan, aim)
    miss = (goal - last).length() if plan.fitted else 0.5 * abs(goal.y - last.y)
    if miss > 2.0 * _ARRIVED + at.velocity.length() * at.seconds and not at.is_fresh:
        foot.stepping = _HASTY_STEP
        return
    foot.locked, foot.place, foot.normal = True, remembered(at, goal), plan.normal
    foot.heading, foot.arch = remembered_way(at, heading), 0.0
    foot.unchecked = 0.0 if plan.fitted else _BETWEEN_CHECKS
    foot.offset = (goal - stride.toe).across(UP)


@routine
def reachable(at: Bearings, foot: Foot, footfall: Footfall, grade: float) -> Footfall:
    """Late in a contact, a foot that is left behind lifts, and does not drag the hips down.

    On a slope it always lifts a little early, since it has further to go.
    """
    planted, since, until, landing = footfall
    is_behind = recalled(at, foot.place).dot(at.velocity) < 0.0
    is_late = is_planted(footfall) and planted < _EARLIEST_LIFT and max(since, 0.05) < until
    is_due = foot.is_strained or planted < _HEAD_START * foot.stood * min(grade / 0.15, 1.0)
    foot.left_early = is_late and (foot.left_early or (foot.locked and is_behind and is_due))
    aloft = foot.aloft * (not foot.locked)
    if foot.left_early:
        until = max(until, planted + _SHORTEST_SWING)
    elif foot.known and not foot.locked and not is_planted(footfall):
        until = max(until, -planted)  # A network's times need not agree with each other.
    else:
        return footfall
    return Footfall(-max(min(aloft, until), 1e-6), aloft, until, landing)


@routine
def own_footfall(foot: Foot, stride: Stride) -> Footfall:
    """The clip's, or that of a step of its own."""
    if foot.stepping == 0.0:
        return stride.footfall
    since = STEP_TIME - foot.stepping
    return Footfall(-min(since, foot.stepping) - 1e-6, since, foot.stepping, stride.toe)


@routine
def _travel(at: Bearings, acceleration: Vec3, seconds: float) -> Vec3:
    """How far the body will go. Its speed changes as it does now, but only for a while."""
    change = acceleration * min(0.5 * seconds, _STEADY_AFTER)
    if change.dot(at.velocity) < 0.0:
        change = capped(change, 0.7 * at.velocity.length())
    return (at.velocity + change) * seconds


@routine
def move_foot(
    at: Bearings,
    survey: Survey,
    foot: Foot,
    leg: BakedLeg,
    stride: Stride,
    acceleration: Vec3,
    plans: bool,
) -> None:
    """Leaves `foot.place`."""
    planted = is_planted(stride.footfall)
    if foot.stepping > 0.0 and not planted:  # The clip's own step takes over from here.
        foot.plan.made, foot.progress, foot.stepping = False, 0.0, 0.0
        foot.start = remembered(at, ground_near(at, recalled(at, foot.place), step_reach(at)).point)
        foot.slack, foot.slack_rate = (
            UP * (recalled(at, foot.place) - recalled(at, foot.start)).y,
            ZERO,
        )
    foot.stepping = max(foot.stepping - at.seconds, 0.0)
    foot.aloft = (
        min(foot.aloft * (not foot.locked) + at.seconds, 1.0)
        if foot.known
        else max(stride.footfall.since, 0.0)
    )
    if not foot.known:
        _put_down(at, survey, foot, leg, stride)
    if foot.locked and not (planted and _hold(at, foot, stride)):
        _lift(foot, STEP_TIME * planted)
    if planted and not foot.locked and foot.stepping == 0.0:
        _land(at, survey, foot, leg, stride)
    if not foot.locked:
        footfall = own_footfall(foot, stride)
        until = min(max(footfall.until, 0.0), 1.0)
        footfall = Footfall(footfall.planted, footfall.since, until, footfall.landing)
        own = Stride(stride.toe, stride.heading, footfall, False)
        if plans:
            _swing(at, survey, foot, leg, own, _travel(at, acceleration, until))
        else:
            _skim(at, foot, leg, own)
