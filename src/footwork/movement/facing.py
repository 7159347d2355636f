"""Turning to face the way of travel, or the way the character looks."""

import math

from footwork.jit import routine
from footwork.math.rotations import angle_about, turned
from footwork.math.springs import spring
from footwork.movement.body import Body
from footwork.movement.mover import Mover
from footwork.movement.settings import FACE_FIXED, FACE_VELOCITY

_SETTLED = 1e-5


@routine
def _mend_facing(body: Body) -> None:
    """Whatever a mode has set, made level and of length 1."""
    if abs(body.facing.dot(body.facing) - 1.0) + abs(body.facing.dot(body.up)) > 1e-12:
        level = body.facing.across(body.up)
        body.facing = level.unit() if level.length() > _SETTLED else body.facing_goal


@routine
def turn(mover: Mover, seconds: float) -> None:
    """A spring on the angle, so that a turn of any size takes about the same time."""
    body, up, walk = mover.body, mover.body.up, mover.settings.walk
    wanted = body.velocity if mover.rules.facing == FACE_VELOCITY else body.stick
    wanted = (body.look if body.look.dot(body.look) > 0.0 else wanted).across(up)
    _mend_facing(body)
    if mover.rules.facing == FACE_FIXED:
        body.facing_goal = body.facing
        body.turn_rate = body.lead_rate = body.lead_angle = 0.0
    elif wanted.dot(wanted) > _SETTLED**2:
        body.facing_goal = wanted.unit()
    unsettled = abs(body.turn_rate) + abs(body.lead_rate) + abs(body.lead_angle)
    if (body.facing - body.facing_goal).length() + unsettled < _SETTLED:
        body.facing = body.facing_goal
        body.turn_rate = body.lead_rate = body.lead_angle = 0.0
        return

    goal, halflife = angle_about(up, body.facing, body.facing_goal), walk.rotation_halflife
    if walk.rotation_double_spring:
        halflife *= 0.5
        offset = body.lead_angle - goal
        if abs(offset) > math.pi:
            offset -= math.copysign(math.tau, offset)
        left, body.lead_rate = spring(offset, body.lead_rate, halflife, seconds)
        goal = body.lead_angle - offset + left
    else:
        body.lead_rate = 0.0
    behind, body.turn_rate = spring(-goal, body.turn_rate, halflife, seconds)
    body.lead_angle = -behind
    body.facing = turned(body.facing, up, goal + behind).across(up).unit()
