"""Stride and orientation warping: steps are stretched and turned to go the way the body goes.

The hips keep their facing. Sideways the feet pass one behind the other, and backward the stride
is mirrored from front to back, so a take that only goes forward can strafe at any angle.
"""

import math

from footwork.animation.bearings import Bearings, recalled_way, remembered_way
from footwork.animation.driving import LONGEST_STRIDE
from footwork.animation.limbs import AHEAD, LEFT, UP, Workpiece, move_whole
from footwork.jit import Record, routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import UNTURNED, direction_to_local, turn_by
from footwork.math.rotations import angle_about, turned
from footwork.math.springs import decay, smoothstep, spring
from footwork.movement.steering import toward

_PUSHING_ROOM = 0.72  # From the hips to a prop, as a share of the leg.
_HALFLIFE = 0.05
_SLOWEST = 0.2  # In m/s. Below it, warping fades.
_BACKWARD, _FORWARD_AGAIN = math.radians(98), math.radians(88)
_FOOT_TURN = 0.35  # The share of a stride's turn that the feet take.
_STAGGER = 0.6  # How much further apart the feet's lines are, going sideways.
# As shares of the leg. The first is between the feet's lines, going sideways.
_LANES, _HIP_WIDTH, _UNDECIDED = 0.33, 0.2, 0.08
_SPLAY, _LANE_HALFLIFE = 0.6, 0.1  # In radians and s.
_SPOT_SPEED = math.radians(240)  # The fastest that the hips turn on the spot.
_MOST_LAG, _MOST_LEAD = math.radians(120), math.radians(20)
_TURN_HALFLIFE, _ASKEW_HALFLIFE = 0.07, 0.4
# Hips that are a little askew are squared up. A stance that is far more so is meant to be.
_SQUARE, _MOST_SQUARING = math.radians(3), math.radians(12)


class Strides(Record):
    ahead: Vec3  # The way that the clip's own go.
    stretch: Vec3  # What a toe moves by for each metre that it is ahead,
    spread: Vec3  # and for each that it is to the left.
    apart: Vec3  # What the left toe moves by, to pass the right, which moves the other way.
    passes_left: bool  # Whether it passes on the side that is to the left of the body's way.
    splay: float  # Radians that the left knee turns out by; below 0, the right.
    is_mirrored: bool
    foot_turn: float  # In radians.
    straying: float  # From 0, when they go the clip's own way, to 1.

    facing: Vec3  # Remembered.
    yaw: float  # Of the body, from the capsule's facing.
    yaw_rate: float
    back: float  # In m, from a prop that it pushes.
    back_rate: float
    askew: float  # The mean yaw of the clips' own hips.


@routine
def fit_strides(at: Bearings, strides: Strides, own: Vec3) -> None:
    """`own` is the velocity that the clip's strides would make; zero if they are left alone."""
    speed, stretch, spread, turn, straying = own.length(), ZERO, ZERO, 0.0, 0.0
    if speed > 1e-4:
        strides.ahead, weight = own.unit(), min(speed / _SLOWEST, 1.0)
        wanted = at.velocity * min(1.0 / speed, LONGEST_STRIDE / max(at.velocity.length(), 1e-9))
        stretch, angle = (wanted - strides.ahead) * weight, angle_about(UP, own, at.velocity)
        weight *= min(at.velocity.length() / _SLOWEST, 1.0)
        strides.is_mirrored = abs(angle) > (_FORWARD_AGAIN if strides.is_mirrored else _BACKWARD)
        straying = weight * min(1.0 - math.cos(angle), 1.0)
        turn = (angle - math.copysign(math.pi, angle) * strides.is_mirrored) * weight
        side = UP.cross(strides.ahead)
        spread = turned(side, UP, turn) * (1.0 + _STAGGER * math.sin(turn) ** 2) - side
    left = 0.0 if at.is_fresh else decay(_HALFLIFE, at.seconds)
    strides.stretch = stretch + (strides.stretch - stretch) * left
    strides.spread = spread + (strides.spread - spread) * left
    strides.foot_turn = _FOOT_TURN * turn + (strides.foot_turn - _FOOT_TURN * turn) * left
    strides.straying = straying + (strides.straying - straying) * left


@routine
def keep_lanes(at: Bearings, strides: Strides, left: Vec3, right: Vec3, is_free: bool) -> None:
    """Going sideways, the toes' two lines are kept far enough apart for the shins to pass."""
    apart, splay, speed = ZERO, 0.0, at.velocity.length()
    if is_free and speed > _SLOWEST:
        across = UP.cross(at.velocity) / speed
        gap = (_stretched(at, strides, left) - _stretched(at, strides, right)).dot(across)
        hips = _HIP_WIDTH * at.leg_length * across.x  # Lanes in the other order cross the legs.
        if abs(gap + 2.0 * hips) > _UNDECIDED * at.leg_length:
            strides.passes_left = gap + 2.0 * hips > 0.0
        sign = 1.0 if strides.passes_left else -1.0
        sideways = across.z * min(speed / _SLOWEST - 1.0, 1.0)
        lacking = _LANES * at.leg_length * abs(sideways) - sign * gap + max(-sign * hips, 0.0)
        apart = across * (0.5 * sign * max(lacking, 0.0) * min(2.0 * abs(sideways), 1.0))
        splay = -_SPLAY * sign * sideways * abs(sideways)
    kept = 0.0 if at.is_fresh else decay(_LANE_HALFLIFE, at.seconds)
    strides.apart = apart + (strides.apart - apart) * kept
    strides.splay = splay + (strides.splay - splay) * kept


@routine
def knee_turn(strides: Strides, side: int) -> float:
    """The rear leg's knee points outward, and not into the calf that passes in front of it."""
    return max(strides.splay, 0.0) if side == 0 else min(strides.splay, 0.0)


@routine
def warped(at: Bearings, strides: Strides, toe: Vec3, side: int) -> Vec3:
    return _stretched(at, strides, toe) + strides.apart * (1 - 2 * side)


@routine
def _stretched(at: Bearings, strides: Strides, toe: Vec3) -> Vec3:
    """About where the toes are when the ankles are under the hips."""
    way = toe - AHEAD * (0.1 * at.leg_length - strides.back)
    return (
        toe + strides.stretch * way.dot(strides.ahead) + strides.spread * strides.ahead.cross(way).y
    )


@routine
def stand_back(at: Bearings, strides: Strides, figure: Workpiece, is_pushing: bool) -> None:
    """The capsule touches what it pushes, which would leave no room for arms and legs."""
    goal = max(_PUSHING_ROOM * at.leg_length - at.mover.body.radius, 0.0) * is_pushing
    behind, strides.back_rate = spring(strides.back - goal, strides.back_rate, 0.12, at.seconds)
    strides.back = goal + behind * (not at.is_fresh)
    if strides.back > 1e-4:
        move_whole(figure, UNTURNED, AHEAD * -strides.back)


@routine
def note_the_hips(at: Bearings, strides: Strides, across: Vec3) -> None:
    """`across` is from the right one to the left."""
    if at.mover.body.look != ZERO:
        own = angle_about(UP, LEFT, across) - strides.yaw
        # Standing, there is no sway to average out, and a turn's lag must not outlast the turn.
        halflife = _ASKEW_HALFLIFE * min(max(at.velocity.length() / 0.5, 0.15), 1.0)
        strides.askew = own + (strides.askew - own) * decay(halflife, at.seconds)


@routine
def turn_on_the_spot(at: Bearings, strides: Strides, figure: Workpiece, is_on_foot: bool) -> None:
    """The body turns no faster than its feet can step round, and starts early for a `look`."""
    body, goal = at.mover.body, 0.0
    if at.is_fresh:
        strides.yaw = strides.yaw_rate = 0.0
    elif is_on_foot:
        turn = angle_about(UP, recalled_way(at, strides.facing), AHEAD)
        standing = 1.0 - smoothstep(at.velocity.length() / 0.5)
        excess = turn - toward(0.0, turn, _SPOT_SPEED * at.seconds)
        strides.yaw = toward(0.0, strides.yaw - excess * standing, _MOST_LAG)
        if body.look != ZERO:
            left = angle_about(UP, AHEAD, direction_to_local(at.axes, body.facing_goal))
            askew = strides.askew - toward(0.0, strides.askew, _SQUARE)
            goal = toward(0.0, 0.7 * left, _MOST_LEAD) - toward(0.0, askew, _MOST_SQUARING)
        behind, rate = spring(strides.yaw - goal, strides.yaw_rate, _TURN_HALFLIFE, at.seconds)
        # The capsule's turn and the body's own share one limit.
        most = max(_SPOT_SPEED * at.seconds / max(standing, 0.01) - abs(turn - excess), 0.0)
        strides.yaw, strides.yaw_rate = toward(strides.yaw, goal + behind, most), rate
    else:
        strides.yaw, strides.yaw_rate = spring(
            strides.yaw, strides.yaw_rate, _TURN_HALFLIFE, at.seconds
        )
    strides.facing = remembered_way(at, AHEAD)
    if abs(strides.yaw) > 1e-6:
        move_whole(figure, turn_by(UP * strides.yaw), ZERO)
