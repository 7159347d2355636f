"""When a foot is locked, lifted and put down: as the clip says, or by a step of its own."""

import math

from footwork.animation.baked import BakedLeg
from footwork.animation.bearings import (
    Bearings,
    ground_near,
    recalled,
    recalled_way,
    remembered,
    remembered_way,
    step_reach,
)
from footwork.animation.feet.foot import FITTED_MARGIN, STEP_TIME, Foot, FootPose, is_planted
from footwork.animation.feet.planning import OPEN_MARGIN, out_of_risers, plan_step
from footwork.animation.feet.step_plan import Footstep, off_the_wall
from footwork.animation.feet.survey import GroundSurvey
from footwork.animation.feet.swinging import goal_of, skim, swing, travel
from footwork.animation.limbs import UP
from footwork.animation.sampling import Footfall
from footwork.jit import routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import to_local
from footwork.math.rotations import angle_about, turned
from footwork.movement.steering import toward

# As shares of the leg's length. A foot that is further from its pose takes a step of its own.
_STANDING_RANGE, _MOVING_RANGE, _WAITING_RANGE = 0.2, 0.5, 0.65
_ON_A_TREAD = 0.3  # More, since it was put there and not where the pose has it.
_MOST_TWIST, _MOST_TWIST_ON_A_TREAD = math.radians(32), math.radians(20)
_HASTY_STEP, _BETWEEN_CHECKS = 0.14, 0.06  # In s, as are the next.
_LONGEST_STANCE, _EARLIEST_LIFT, _SHORTEST_SWING = 0.7, 0.2, 0.15
_HEAD_START = 0.25  # On a slope, as a share of its contact.
_ARRIVED = 0.03  # In m.
_DESCENT = 2.5  # In m/s, of the higher foot in a landing.


@routine
def _put_down(
    at: Bearings, survey: GroundSurvey, foot: Foot, leg: BakedLeg, stride: FootPose
) -> None:
    """Unless a fall has chosen its foothold, that is found from the capsule's."""
    aim = (recalled(at, foot.place) if foot.is_held else stride.toe + foot.shift).across(UP)
    if not foot.plan.made or foot.is_held or at.is_fresh:
        floor = to_local(at.axes, at.mover.body.floor.point)
        start = ground_near(at, floor, step_reach(at)).point if at.mover.body.floor.found else ZERO
        plan_step(at, survey, foot.plan, leg, Footstep(start, aim, stride.heading, 0.0))
    goal = recalled(at, foot.plan.goal)
    foot.place = foot.start = foot.plan.goal
    foot.normal = foot.start_normal = foot.plan.normal
    foot.offset, foot.offset_rate = (goal - stride.toe).across(UP), ZERO
    foot.settled = (goal - aim).across(UP)
    spare = stride.toe.y + foot.shift.y - leg.depth - goal.y
    is_down = spare < _ARRIVED or foot.is_held or at.is_fresh
    foot.known, foot.locked, foot.plan.made = True, is_planted(stride.footfall) and is_down, False
    hurry = min(spare / _DESCENT, _HASTY_STEP)
    foot.stepping = hurry if is_planted(stride.footfall) and not is_down else 0.0
    foot.progress = foot.twist = foot.twist_rate = foot.arch = 0.0
    foot.heading, foot.slack, foot.slack_rate = remembered_way(at, stride.heading), ZERO, ZERO


@routine
def _hold(at: Bearings, foot: Foot, stride: FootPose) -> bool:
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
    if min(gap.length(), (gap - foot.settled).length()) > most_gap * at.leg_length:
        return False
    if is_standing and stride.may_step and abs(twist) > _MOST_TWIST:
        return False
    if at.seconds > 0.0:
        foot.offset_rate = (gap - foot.offset) / at.seconds
    # On the move it pivots on its ball, unless that would swing its heel into a riser.
    most = (_MOST_TWIST + _MOST_TWIST * foot.plan.fitted) * max(
        1.0 - at.velocity.length() / 0.5, 0.0
    )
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
def _begin_anew(at: Bearings, foot: Foot, toe: Vec3, stepping: float) -> None:
    """A swing from where it is in the air."""
    place = recalled(at, foot.place)
    start = ground_near(at, place, step_reach(at)).point
    foot.plan.made, foot.progress, foot.stepping = False, 0.0, stepping
    foot.offset = (place - toe).across(UP) + at.velocity * at.seconds
    foot.start, foot.slack, foot.slack_rate = remembered(at, start), place - start, ZERO


@routine
def _land(at: Bearings, survey: GroundSurvey, foot: Foot, leg: BakedLeg, stride: FootPose) -> None:
    """A cut can say that it is down when it is nowhere near its foothold. Then it steps there."""
    plan, last = foot.plan, recalled(at, foot.place)
    heading = turned(stride.heading, UP, foot.twist)
    aim = off_the_wall(at, leg, last if plan.fitted else stride.toe + foot.offset, heading)
    margin = FITTED_MARGIN + at.velocity.length() * at.seconds if plan.fitted else OPEN_MARGIN
    if not plan.made or (aim - recalled(at, plan.goal)).across(UP).length() > margin:
        plan_step(at, survey, plan, leg, Footstep(recalled(at, foot.start), aim, heading, 0.0))
    goal = goal_of(at, plan, aim)
    miss = (goal - last).length() if plan.fitted else 0.5 * abs(goal.y - last.y)
    if miss > 2.0 * _ARRIVED + at.velocity.length() * at.seconds and not at.is_fresh:
        _begin_anew(at, foot, stride.toe, _HASTY_STEP)
        return
    goal = out_of_risers(at, leg, goal, heading) if plan.fitted else goal
    foot.locked, foot.place, foot.normal = True, remembered(at, goal), plan.normal
    foot.heading, foot.arch = remembered_way(at, heading), 0.0
    foot.unchecked = 0.0 if plan.fitted else _BETWEEN_CHECKS
    foot.offset = (goal - stride.toe).across(UP)
    foot.settled = foot.offset * (plan.fitted and at.velocity.length() < 0.05)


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
def own_footfall(foot: Foot, stride: FootPose) -> Footfall:
    """The clip's, or that of a step of its own."""
    if foot.stepping == 0.0:
        return stride.footfall
    since = STEP_TIME - foot.stepping
    return Footfall(-min(since, foot.stepping) - 1e-6, since, foot.stepping, stride.toe)


@routine
def move_foot(
    at: Bearings,
    survey: GroundSurvey,
    foot: Foot,
    leg: BakedLeg,
    stride: FootPose,
    acceleration: Vec3,
    plans: bool,
) -> None:
    """Leaves `foot.place`."""
    planted = is_planted(stride.footfall)
    if foot.stepping > 0.0 and not planted:  # The clip's own step takes over from here.
        _begin_anew(at, foot, stride.toe, 0.0)
    foot.stepping = max(foot.stepping - at.seconds, 0.0)
    aloft = foot.aloft * (not foot.locked) + at.seconds if foot.known else stride.footfall.since
    foot.aloft = min(max(aloft, 0.0), 1.0)
    if not foot.known:
        _put_down(at, survey, foot, leg, stride)
        return
    if foot.locked and not (planted and _hold(at, foot, stride)):
        _lift(foot, STEP_TIME * planted)
    if planted and not foot.locked and foot.stepping == 0.0:
        _land(at, survey, foot, leg, stride)
    if not foot.locked:
        footfall = own_footfall(foot, stride)
        until = min(max(footfall.until, 0.0), 1.0)
        # In a step of its own the clip's toe is down, so the body is leaving it behind.
        landing = footfall.landing - at.velocity * foot.stepping
        footfall = Footfall(footfall.planted, footfall.since, until, landing)
        own = FootPose(stride.toe, stride.heading, footfall, False)
        if plans:
            swing(at, survey, foot, leg, own, travel(at, acceleration, until))
        else:
            skim(at, foot, leg, own)
