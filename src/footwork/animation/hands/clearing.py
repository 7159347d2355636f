"""Keeps the head, and limbs that hold nothing, out of walls. It works on the pose in the world.

What is inside the capsule is clear already, so only what sticks out of it costs a ray.
"""

import math
from typing import Annotated, NamedTuple

from footwork.animation.baked import BakedLimb, BakedMachine, Key, Triple
from footwork.animation.bearings import Bearings, recalled
from footwork.animation.hands.grips import FEET, Grips, bow_by
from footwork.animation.limbs import (
    UP,
    Workpiece,
    bend_limb,
    easy_reach,
    kept_bend,
    put_together,
    turn_joint,
)
from footwork.collision.queries import cast_ray_among
from footwork.jit import Record, Table, outlined, routine, shared
from footwork.math import ZERO, Vec3
from footwork.math.poses import UNTURNED, inverse_of, rotated, to_world
from footwork.math.springs import decay
from footwork.movement.mover import Mover
from footwork.movement.steering import capped

_HEAD = 4
_HALFLIFE, _WARY_TIME = 0.05, 0.3
_WARNING = 0.25  # Rays go this far past a part, in m.
_HEAD_GAP = 0.02  # In m.
_MOST_RECOIL = 1.1  # Of the spine, in radians.
_NOTHING = 1e-4  # In m.


class Placed(NamedTuple):
    """The pose in the world."""

    root: Key
    world: Table[Key]
    first: int


class Recoils(Record):
    parts: Annotated[Table[Triple], 5]  # Of hands, feet and head, in the world.
    wary: float  # Seconds for which every part is still checked in every pose.
    turn: int  # Otherwise they take turns.


@outlined
def _push_out(
    mover: Mover, recoils: Recoils, start: Vec3, near: Vec3, far: Vec3, radius: float
) -> Vec3:
    """For a part that lies from `near` to `far`, reached from a `start` that is clear."""
    body = mover.body
    middle = body.position + body.up * body.radius
    height = min(max((far - middle).dot(body.up), 0.0), body.height - 2.0 * body.radius)
    if (far - middle - body.up * height).length() + radius < body.radius and not body.hold.held:
        return ZERO
    hit = cast_ray_among(
        mover.work.nearby, start, far - start + (far - start).unit() * (radius + _WARNING)
    )
    if not hit.found:
        return ZERO
    recoils.wary = _WARY_TIME
    gap = min((near - hit.point).dot(hit.normal), (far - hit.point).dot(hit.normal))
    return hit.normal * max(radius - gap, 0.0)


@routine
def _ease(recoil: Triple, push: Vec3, left: float) -> float:
    """A push takes effect at once, and then fades. Returns the recoil's length."""
    if push == ZERO and recoil.value == ZERO:
        return 0.0
    faded = recoil.value * left
    recoil.value = faded + push.unit() * max(push.length() - faded.dot(push.unit()), 0.0)
    recoil.value *= recoil.value.length() > _NOTHING
    return recoil.value.length()


@routine
def _head_push(
    mover: Mover, recoils: Recoils, machine: BakedMachine, world: Table[Key], first: int
) -> Vec3:
    trunk, up = machine.trunk, mover.body.up
    head = world[first + trunk.head]
    middle = head.translation + rotated(head.rotation, trunk.head_middle)
    axis = mover.body.position + up * (middle - mover.body.position).dot(up)
    if (middle - axis).length() + trunk.head_radius < mover.body.radius:
        return ZERO
    push = ZERO
    for rise in (0.0, 0.7, -0.7):  # A lintel or a table meets it above or below its middle.
        lift = up * (rise * trunk.head_radius)
        radius = trunk.head_radius * math.sqrt(1.0 - rise * rise) + _HEAD_GAP
        point = middle + lift
        own = _push_out(mover, recoils, axis + lift, point, point, radius).across(up)
        push = own if own.length() > push.length() else push
        if recoils.wary <= 0.0 and mover.body.height == mover.rules.height:
            break
    return push


@routine
def _limb_push(
    at: Bearings, recoils: Recoils, grips: Grips, machine: BakedMachine, placed: Placed, part: int
) -> Vec3:
    mover, (_, world, first), corner, grip = at.mover, placed, grips.corner, grips.limbs[part]
    if part < FEET:
        arm = machine.arms[part]
        top, hand = world[first + arm.limb.top].translation, world[first + arm.limb.end]
        tip = hand.translation + rotated(hand.rotation, arm.fingers) * (
            arm.length - 0.5 * arm.thickness
        )
        out = (top - mover.body.position).across(mover.body.up)  # A shoulder can be in the wall.
        top += capped(out, 0.9 * mover.body.radius) - out
        if corner.is_known and grip.is_guided:  # Its guide keeps it out of all below the top.
            up, edge = mover.body.up, to_world(at.axes, recalled(at, corner.point))
            if (tip - edge).dot(up) < 0.0:
                return ZERO
            top += up * (tip - top).dot(up)
        return _push_out(mover, recoils, top, hand.translation, tip, arm.thickness)
    leg = machine.legs[part - FEET]
    toe, top = world[first + leg.toe], world[first + leg.limb.top].translation
    tip = toe.translation + rotated(toe.rotation, leg.toe_ahead) * leg.front
    lowest = mover.body.position + mover.body.up * (0.3 * mover.body.radius)  # Under it are stairs.
    start = top + mover.body.up * max(
        (tip - top).dot(mover.body.up), (lowest - top).dot(mover.body.up)
    )
    return _push_out(mover, recoils, start, toe.translation, tip, 0.01).across(mover.body.up)


@routine
def _draw_back(figure: Workpiece, limb: BakedLimb, push: Vec3) -> None:
    model = figure.model
    way = model[limb.end].translation + push - model[limb.top].translation
    bend, easy = kept_bend(limb, model, way), easy_reach(limb, model)
    turn_joint(figure, limb.end, bend_limb(figure, limb, UNTURNED, way, bend, easy), UNTURNED)


@shared
def keep_clear(
    at: Bearings,
    machine: BakedMachine,
    recoils: Recoils,
    grips: Grips,
    figure: Workpiece,
    placed: Placed,
    feet_are_free: bool,
) -> None:
    """Changes the pose, and its whole in `world`."""
    mover, (root, world, first), parts, trunk = at.mover, placed, recoils.parts, machine.trunk
    left = decay(_HALFLIFE, at.seconds) * (not at.is_fresh)
    back = inverse_of(root.rotation)
    held = max(grips.limbs[0].weight, grips.limbs[1].weight) if grips.is_on else 0.0
    is_watched = trunk.head >= 0 and held == 0.0  # A recoil would pull the hands off their holds.
    push = _head_push(mover, recoils, machine, world, first) if is_watched else ZERO
    if _ease(parts[_HEAD], push, left * (1.0 - (held * held) ** 2)) > 0.0 and len(trunk.spine):
        put_together(figure, ZERO, UNTURNED, figure.model, 0)
        lever = (
            figure.model[trunk.head].translation - figure.model[trunk.spine[0].value].translation
        )
        turn = UP.cross(rotated(back, parts[_HEAD].value)) * (
            1.4 / max(lever.y, 0.4 * lever.length(), 1e-3)
        )
        bow_by(machine, figure, capped(turn, _MOST_RECOIL))
        put_together(figure, root.translation, root.rotation, world, first)

    total, recoils.turn = 0.0, 1 - recoils.turn
    is_near = mover.body.wall != ZERO or at.is_fresh
    recoils.wary = _WARY_TIME if is_near else recoils.wary - at.seconds
    for part in range(_HEAD):
        is_free = len(machine.arms) > 0 if part < FEET else feet_are_free
        grip, bears = grips.limbs[part], False
        if grips.is_on:
            is_free &= grip.weight < 1.0 and not (grip.is_offered and grips.corner.is_near)
            bears = grip.bears
        is_free &= recoils.wary > 0.0 or part % 2 == recoils.turn
        push = _limb_push(at, recoils, grips, machine, placed, part) if is_free else ZERO
        total += _ease(parts[part], push, left * (not bears))
    if total > 0.0:
        put_together(figure, ZERO, UNTURNED, figure.model, 0)
        for part in range(_HEAD):
            if parts[part].value != ZERO:
                limb = machine.arms[part].limb if part < FEET else machine.legs[part - FEET].limb
                _draw_back(figure, limb, rotated(back, parts[part].value))
        put_together(figure, root.translation, root.rotation, world, first)
