"""Frames that go one way carry a character another, since posing turns their steps.

This says by how much: in a strafe that the data lacks, and in a turn that it lacks.
"""

import math

from footwork.animation.driving import own_velocity
from footwork.animation.limbs import AHEAD, UP
from footwork.animation.warping import axes_of
from footwork.jit import routine
from footwork.matching.rooting import SWAY, DriverData, Root
from footwork.math import ZERO
from footwork.math.poses import (
    direction_to_local,
)
from footwork.math.rotations import angle_about, turned
from footwork.math.springs import decay, smoothstep
from footwork.movement.mover import Mover
from footwork.movement.settings import FACE_FIXED
from footwork.movement.steering import ground_stick, toward

_HALFLIFE = 0.04
_FOR_AHEAD = 0.15  # The share by which a way ahead counts as nearer than it is.
_UNSEEN = math.radians(6)  # So small a miss is left to adjustment, and the steps as they are.
_NONE = 1e-4  # In radians.


@routine
def is_strafing(mover: Mover) -> bool:
    return mover.body.look != ZERO or mover.rules.facing == FACE_FIXED


@routine
def _wrapped(angle: float) -> float:
    return (angle + math.pi) % math.tau - math.pi


@routine
def _strafe(driver: DriverData, root: Root, mover: Mover) -> float:
    """The way that the frames go is chosen only while it is slow, since a change needs a stop."""
    strafes, has_heading = is_strafing(mover), root.has_heading
    root.has_heading = strafes or root.strafe != 0.0
    if not root.has_heading:
        return 0.0
    body, left = mover.body, decay(_HALFLIFE, mover.work.seconds)
    way = own_velocity(body) + direction_to_local(axes_of(body), ground_stick(body)) * SWAY
    if way.length() < 0.1 * SWAY:
        return root.strafe * left
    angle = angle_about(UP, AHEAD, way)
    if own_velocity(body).length() < SWAY or not has_heading:
        least = math.inf
        for index in range(len(driver.headings)):
            own = driver.headings[index].value
            miss = abs(_wrapped(angle - own)) + _FOR_AHEAD * abs(own)
            root.heading, least = own if miss < least else root.heading, min(miss, least)
    goal = _wrapped(angle - root.heading) * strafes
    return _wrapped(goal + _wrapped(root.strafe - goal) * left * (body.velocity.length() > SWAY))


@routine
def _veer(driver: DriverData, root: Root, mover: Mover) -> float:
    """In a turn the capsule's facing lags behind its velocity, and a straight walk's does not."""
    wanted, goal, most = own_velocity(mover.body), 0.0, driver.following.max_veer
    own = turned(root.motion.place, UP, root.offset.yaw + root.strafe)
    if (
        not is_strafing(mover)
        and own.dot(wanted) < math.cos(_UNSEEN) * own.length() * wanted.length()
    ):
        angle, slower = angle_about(UP, own, wanted), min(own.length(), wanted.length())
        goal = toward(0.0, angle - toward(0.0, angle, _UNSEEN), most)
        # It fades where the angle means little: near standing, and when the two ways are opposed.
        goal *= smoothstep(slower / (SWAY * driver.following.stature))
        goal *= smoothstep(2.0 - abs(angle) / (0.5 * math.pi))
    return goal + (root.veer - goal) * decay(_HALFLIFE, mover.work.seconds)


@routine
def swerve(driver: DriverData, root: Root, mover: Mover, row: int) -> None:
    strafe = _strafe(driver, root, mover)
    root.strafe = strafe * (abs(strafe) > _NONE)
    veer = _veer(driver, root, mover)
    root.veer = veer * (abs(veer) > _NONE)
    driver.source_rows.playbacks[row].swerve = root.strafe + root.veer
