"""Where each toe goes: locked while it is planted, and over the ground while it swings.

Heights and places are in the character's own axes. What is remembered of them is in those of the
level or the platform that it stands on, so a lock holds while that moves.
"""

import math
from typing import NamedTuple

from footwork.animation.sampling import Footfall
from footwork.collision.queries import cast_ray_among
from footwork.jit import Record, routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import Pose, direction_to_local, to_local, to_world
from footwork.math.springs import decay, smoothstep, spring
from footwork.movement.mover import Mover, is_walkable
from footwork.movement.steering import toward

UP = Vec3(0.0, 1.0, 0.0)

# As shares of the leg's length. A foot that is further from its pose takes a step of its own.
_STANDING_RANGE, _MOVING_RANGE = 0.35, 0.5
CLEARANCE = 0.08  # Of a swinging toe over the ground, in m. A clip's lift beyond it is to spare.
_STEP_TIME, _STEP_LIFT = 0.3, 0.07
_RELEASE = 0.22  # The half-life of easing back to the pose, as a share of the swing.
_HEIGHT_HALFLIFE, _SLOPE_HALFLIFE = 0.06, 0.04
_LEAST_LIFT, _LIFTING_TIME, _LIFTING_SPEED = 0.03, 0.1, 0.45
_LOOK_AHEAD = 0.22  # In s.
_SUDDEN_RISE = 0.25  # The most that the ground may push a toe up by, for each metre forward.
_LANDING_TIME = 0.15  # Before and after a contact, in which the ground's slope counts.


class Foot(Record):
    known: bool
    locked: bool
    stepping: float  # Seconds left of a step that the clip does not have.
    place: Vec3  # Under the toe, at the height that stands for the ground.
    lifted_from: Vec3
    climb_rate: float
    bound_for: float  # On its way down, the height that the pelvis must soon reach to.
    offset: Vec3  # Level, from the pose's toe.
    offset_rate: Vec3
    slope: Vec3  # From up to the ground's normal.
    nearness: float  # 1 while planted, and 0 well into a swing.
    raised: float  # Over where the clip drags it.
    shift: Vec3  # All that the toe was moved by.


class Stance(NamedTuple):
    """What both feet share in one update."""

    axes: Pose  # The character's.
    base: Pose  # Of what it stands on.
    velocity: Vec3
    leg_length: float
    seconds: float


@routine
def is_planted(footfall: Footfall) -> bool:
    return footfall.planted >= -1e-9


@routine
def ease_nearness(foot: Foot, footfall: Footfall, seconds: float) -> None:
    """A cut can go from the middle of a swing to a contact, and the leg must not jump with it."""
    goal = smoothstep(1.0 + footfall.planted / _LANDING_TIME)
    most = 2.0 * seconds / _LANDING_TIME if seconds > 0.0 else 1.0
    foot.nearness = toward(foot.nearness, goal, most)


@routine
def recalled(stance: Stance, point: Vec3) -> Vec3:
    return to_local(stance.axes, to_world(stance.base, point))


@routine
def remembered(stance: Stance, point: Vec3) -> Vec3:
    return to_local(stance.base, to_world(stance.axes, point))


@routine
def ground_under(mover: Mover, stance: Stance, point: Vec3) -> tuple[float, Vec3]:
    """Its height and normal under a point. Over a drop or a wall, it is level with the capsule."""
    level, axes = point.across(UP), stance.axes
    reach = mover.settings.walk.step_height + 0.15 * stance.leg_length + 0.8 * level.length()
    hit = cast_ray_among(
        mover.work.nearby, to_world(axes, level + UP * reach), axes.y * (-2.0 * reach)
    )
    if not hit.found:
        return 0.0, UP
    return reach * (1.0 - 2.0 * hit.fraction), direction_to_local(axes, hit.normal) if is_walkable(
        mover, hit.normal
    ) else UP


@routine
def _level_place(foot: Foot, stance: Stance, toe: Vec3, last: Vec3, footfall: Footfall) -> Vec3:
    """At the lock, or else easing back to the pose."""
    foot.stepping = max(foot.stepping - stance.seconds, 0.0)
    gap, planted = (last - toe).across(UP), is_planted(footfall)
    most = _MOVING_RANGE if stance.velocity.length() > 0.05 else _STANDING_RANGE
    if foot.locked and planted and gap.length() <= most * stance.leg_length:
        if stance.seconds > 0.0:
            foot.offset_rate = (gap - foot.offset) / stance.seconds
        foot.offset = gap
        return last.across(UP)
    if foot.locked:
        foot.locked, foot.lifted_from, foot.stepping = False, foot.place, _STEP_TIME * planted
    swing = _STEP_TIME if planted else min(footfall.since + footfall.until, 1.0)
    foot.offset, foot.offset_rate = spring(
        foot.offset, foot.offset_rate, _RELEASE * swing, stance.seconds
    )
    return (toe + foot.offset).across(UP)


@routine
def _swing_height(
    mover: Mover, foot: Foot, stance: Stance, footfall: Footfall, place: Vec3, under: float
) -> float:
    """From the ground that it left to that where it will land: on the way up, early."""
    until = min(max(footfall.until, 0.0), 1.0)
    progress = 1.0 - until / max(until + max(footfall.since, 0.0), 1e-9)
    landing = (footfall.landing + stance.velocity * until).across(UP)
    start = recalled(stance, foot.lifted_from).y
    rise = ground_under(mover, stance, landing)[0] - start
    ahead = place + (landing - place) * (_LOOK_AHEAD / max(until, _LOOK_AHEAD))
    soon = ground_under(mover, stance, ahead)[0]
    foot.bound_for = start + rise * smoothstep(progress / 0.6) if rise < 0.0 else math.inf
    line = start + rise * (min(progress / 0.75, 1.0) if rise > 0.0 else smoothstep(progress / 0.9))
    # Over a dip it comes down too, or the leg would fold up.
    return max(min(line, max(under, soon) + CLEARANCE), soon - CLEARANCE, under)


@routine
def place_toe(
    mover: Mover, foot: Foot, stance: Stance, toe: Vec3, footfall: Footfall, is_fresh: bool
) -> Vec3:
    """The place for the pose's `toe`."""
    planted, seconds = is_planted(footfall), stance.seconds
    if not foot.known:
        foot.offset, foot.offset_rate, foot.climb_rate = foot.shift.across(UP), ZERO, 0.0
        height = ground_under(mover, stance, toe)[0] if is_fresh else foot.shift.y
        foot.place = foot.lifted_from = remembered(
            stance, toe.across(UP) + foot.offset + UP * height
        )
        foot.known, foot.locked, foot.stepping, foot.bound_for = True, False, 0.0, math.inf
    last = recalled(stance, foot.place)
    place = _level_place(foot, stance, toe, last, footfall)
    # A toe that a clip drags would skate, so it is lifted clear.
    dragged = max(footfall.landing.y + _LEAST_LIFT - toe.y, 0.0) * smoothstep(
        -footfall.planted / _LIFTING_TIME
    )
    dragged *= min(stance.velocity.length(), 1.0)
    foot.raised = dragged if is_fresh else toward(foot.raised, dragged, _LIFTING_SPEED * seconds)
    lift = max(toe.y + foot.raised, 0.005)
    lift += _STEP_LIFT * math.sin(math.pi * foot.stepping / _STEP_TIME) ** 2
    spare = max(min(lift, CLEARANCE) - 0.015, 0.0)  # How far the toe can sink before it is too low.

    under, normal = ground_under(mover, stance, place)
    goal, foot.bound_for = under, under if foot.bound_for < math.inf else math.inf
    if not planted:
        goal = _swing_height(mover, foot, stance, footfall, place, under)
    behind, foot.climb_rate = spring(last.y - goal, foot.climb_rate, _HEIGHT_HALFLIFE, seconds)
    height = goal + behind
    if under - spare - height > 0.01 + _SUDDEN_RISE * (place - last).across(UP).length():
        # It has met a riser. It waits there while it rises, where being put on top would pop.
        place, foot.offset, foot.offset_rate = last.across(UP), (last - toe).across(UP), ZERO
        under, normal = ground_under(mover, stance, place)
    height = max(height, under - spare)

    foot.locked = planted and foot.stepping == 0.0
    foot.place = remembered(stance, place + UP * height)
    slope = (normal - UP) * foot.nearness
    foot.slope = slope + (foot.slope - slope) * (
        0.0 if is_fresh else decay(_SLOPE_HALFLIFE, seconds)
    )
    return place + UP * (height + lift)
