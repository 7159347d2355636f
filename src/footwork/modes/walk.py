"""Walking."""

import math

from footwork.jit import routine
from footwork.math import Vec3
from footwork.modes.mode import Mode
from footwork.movement.air import leap
from footwork.movement.body import NO_FLOOR, SKIN
from footwork.movement.ground import (
    level_with_edge,
    move_along_floor,
    shortened_by_slope,
    snap_to_floor,
)
from footwork.movement.ledges import take_back_at_ledge
from footwork.movement.mover import Mover, change_mode, expect_move
from footwork.movement.names import FALL
from footwork.movement.settings import WalkSettings
from footwork.movement.steering import count_slices, set_velocity, steer

_MOST_STRIDES = 8
_MOST_LEDGE_TRIES = 3


class Walk(Mode):
    name = "walk"
    settings: WalkSettings

    def enter(self, mover: Mover) -> None:
        body = mover.body
        set_velocity(body, body.velocity.across(body.up))
        body.jumping = False
        if self.settings.flat_bottom and body.floor.found:
            level_with_edge(mover)

    def tick(self, mover: Mover) -> None:
        body = mover.body
        lifted = (body.force / mover.settings.capsule.mass + body.gravity).dot(body.up) > 0.0
        if lifted or not body.floor.found:
            body.floor, body.walked_off = NO_FLOOR, False
            change_mode(mover, FALL, 0.0)

    def on_jump(self, mover: Mover) -> None:
        if mover.settings.jump.speed > 0.0:
            leap(mover, mover.settings.jump.speed)
            change_mode(mover, FALL, 0.0)

    def physics(self, mover: Mover, seconds: float) -> None:
        body = mover.body
        slices = count_slices(seconds)
        for slices_left in range(slices - 1, -1, -1):
            _take_force(mover, seconds / slices)
            move = steer(mover, seconds / slices)
            if self.settings.speed_along_slope:
                move = shortened_by_slope(mover, move)
            if move.dot(move) == 0.0 and not body.disturbed:
                continue
            # Strides of half a radius cannot skip a step or a ledge.
            strides = min(max(math.ceil(2.0 * move.length() / body.radius), 1), _MOST_STRIDES)
            for strides_left in range(strides - 1, -1, -1):
                _stride(mover, move / strides)
                if not body.floor.found:
                    body.floor, body.walked_off = NO_FLOOR, True
                    unused = (slices_left + strides_left / strides) / slices
                    change_mode(mover, FALL, seconds * unused)
                    return


@routine
def _stride(mover: Mover, move: Vec3) -> None:
    body, walk = mover.body, mover.settings.walk
    start, left = body.position, body.floor
    expect_move(mover, move, walk.snap_height + move.length() + 3.0 * SKIN)
    for _ in range(_MOST_LEDGE_TRIES):
        step = move_along_floor(mover, move)
        snap_to_floor(mover, start, move, step)
        if not walk.stop_at_ledges:
            return
        excess = take_back_at_ledge(mover, start, left, move)
        if excess.dot(excess) == 0.0:
            return
        move -= excess


@routine
def _take_force(mover: Mover, seconds: float) -> None:
    body = mover.body
    gain = body.force.across(body.up) * (seconds / mover.settings.capsule.mass)
    body.velocity += gain
    body.intermediate_velocity += gain
