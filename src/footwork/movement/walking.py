"""A walk, in strides: along the floor, up a step, down onto the floor, back from a ledge."""

import math

from footwork.jit import routine, shared
from footwork.math import ZERO, Vec3
from footwork.movement.body import SKIN
from footwork.movement.ground import move_along_floor, shortened_by_slope, snap_to_floor
from footwork.movement.layers import overridden
from footwork.movement.ledges import take_back_at_ledge
from footwork.movement.mover import Mover, expect_move
from footwork.movement.steering import set_velocity
from footwork.movement.support import leave_floor

_MOST_STRIDES = 8
_MOST_LEDGE_TRIES = 3
_LEAST_GAIN = 1e-6


@routine
def walk_along_floor(mover: Mover, move: Vec3, seconds: float) -> float:
    """Walk a horizontal move that takes `seconds`, with layered moves and conveyors mixed in.

    If the floor ends, `body.floor.found` turns false, and the seconds not used are returned.
    """
    body = mover.body
    if not body.floor.found:
        return seconds
    if body.override:
        set_velocity(body, overridden(body, body.velocity).across(body.up))
        move = body.velocity * seconds
    if mover.settings.walk.speed_along_slope:
        move = shortened_by_slope(mover, move)
    move = (move + (body.added_velocity + body.conveyor) * seconds).across(body.up)
    if move.dot(move) == 0.0 and not body.disturbed:
        return 0.0

    # Strides of half a radius cannot skip a step or a ledge.
    strides, stride = 1, move
    if 4.0 * move.dot(move) > body.radius * body.radius:
        strides = math.ceil(min(2.0 * move.length() / body.radius, _MOST_STRIDES))
        stride = move / strides
    # A floor that has gone by itself must not be taken for a ledge to step back from.
    first = strides if body.disturbed and mover.settings.walk.stop_at_ledges else strides - 1
    for strides_left in range(first, -1, -1):
        _stride(mover, ZERO if strides_left == strides else stride)
        if not body.floor.found:
            leave_floor(body)
            body.walked_off = True
            return seconds * strides_left / strides
    return 0.0


@shared
def _stride(mover: Mover, move: Vec3) -> None:
    body, walk = mover.body, mover.settings.walk
    start, left, lag = body.position, body.floor, body.step_lag
    expect_move(mover, move, walk.step_height, walk.snap_height + move.length() + SKIN)
    attempt, went_over = move, False
    for _ in range(_MOST_LEDGE_TRIES):
        step = move_along_floor(mover, attempt)
        snap_to_floor(mover, start, attempt, step)
        if walk.stop_at_ledges and move.dot(move) > 0.0:
            went_over, attempt = take_back_at_ledge(mover, start, left)
        if not went_over:
            break
    # A stride must gain ground, or a walker in a corner would climb and slide back for ever.
    gained = (body.position - start).dot(move) > _LEAST_GAIN * move.dot(move)
    if went_over or (body.floor.found and not gained and not body.disturbed):
        body.position, body.floor, body.step_lag = start, left, lag
        set_velocity(body, ZERO)
