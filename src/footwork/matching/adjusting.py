"""After the capsule has moved and turned, the animated root is drawn toward it and clamped."""

import math

from footwork.animation.limbs import UP
from footwork.animation.warping import axes_of
from footwork.jit import kernel, routine
from footwork.matching.rooting import SWAY, DriverData, is_playing, put
from footwork.matching.swerving import is_strafing
from footwork.math import ZERO, Vec3
from footwork.math.poses import (
    direction_to_local,
)
from footwork.math.rotations import angle_about, turned
from footwork.math.springs import decay
from footwork.movement.body import Body
from footwork.movement.mover import Workspace, mover_of
from footwork.movement.steering import capped

_OVERTURNING = 0.25  # The share of the half-life of its turn that is then left.
_URGENCY = 3.0  # Times more steering for each radian that the root is turned from the capsule.
_WALL_HALFLIFE = 0.04  # Of its lead toward a wall that the capsule has met, in s.


@routine
def most_steering(usual: float, yaw: float) -> float:
    """More when it is far round, or takes that turn the other way could hold it there."""
    return usual * (1.0 + _URGENCY * abs(yaw))


@routine
def _off_the_wall(place: Vec3, before: Vec3, body: Body, seconds: float) -> Vec3:
    """A wall that stops the capsule stops the root too, which gives up any lead on that side."""
    if body.wall == ZERO:
        return place
    inward = -direction_to_local(axes_of(body), body.wall).across(UP).unit()
    allowed = max(before.dot(inward), 0.0) * decay(_WALL_HALFLIFE, seconds)
    return place - inward * max(place.dot(inward) - allowed, 0.0)


@kernel
def follow(work: Workspace, driver: DriverData, row: int) -> None:
    root, body, following, seconds = (
        driver.roots[row],
        work.bodies[row],
        driver.following,
        work.seconds,
    )
    if not driver.source_rows.taken[row].value or root.state != driver.source_rows.state + 1:
        return
    if not is_playing(driver.source_rows, row):
        root.state = 0
        return
    own, turn = root.motion.place * seconds, root.motion.yaw * seconds
    moved = direction_to_local(root.axes, body.velocity + body.added_velocity).across(UP) * seconds
    turned_by = angle_about(body.up, root.axes.z, body.facing)
    aside = driver.source_rows.playbacks[row].swerve
    shift = root.offset.place + turned(own, UP, root.offset.yaw + aside) - moved
    shift, yaw = turned(shift, UP, -turned_by), root.offset.yaw + turn - turned_by

    for side in range(2):
        root.locks[side].place = turned(root.locks[side].place - moved, UP, -turned_by)

    pull = shift * (1.0 - decay(following.shift_halflife, seconds))
    adjusted = capped(shift - capped(pull, following.max_pull * own.length()), following.max_shift)
    adjusted = _off_the_wall(adjusted, root.offset.place, body, seconds)
    root.drag = turned(adjusted - shift, UP, -yaw - aside) / seconds
    length = max(own.length(), moved.length())
    most = most_steering(following.max_pull * abs(turn) + following.steering * length, yaw)
    is_slow, halflife = body.velocity.length() < SWAY * following.stature, following.turn_halflife
    if is_slow or is_strafing(mover_of(work, row)):
        most += following.spot_turn * seconds  # Its feet step round by themselves.
    if is_slow and body.look != ZERO and turn * yaw > 0.0:  # A take turns further than was asked.
        halflife *= _OVERTURNING
    yaw -= min(max(yaw * (1.0 - decay(halflife, seconds)), -most), most)
    put(root.offset, adjusted, math.copysign(min(abs(yaw), following.max_turn), yaw))
