"""How a foot lies: heel, ball and toe on the ground while it is planted, and never under it."""

import math
from typing import NamedTuple

from footwork.animation.baked import BakedLeg, Key
from footwork.animation.bearings import Bearings
from footwork.animation.feet.foot import STEP_TIME, Foot
from footwork.animation.limbs import UP, easy_reach
from footwork.animation.sampling import Footfall
from footwork.animation.turns import quick_turn_between, quick_turn_by
from footwork.jit import Table, routine
from footwork.math import Vec3
from footwork.math.poses import Quaternion, composed, rotated
from footwork.math.springs import smoothstep
from footwork.movement.steering import toward

_LANDING_TIME, _TOUCHING_TIME = 0.15, 0.045  # Before and after a contact, in s.
_STEP_LIFT = 0.05  # Of a step of its own, as a share of the leg.
_LEAST_LIFT, _LIFTING_TIME, _LIFTING_SPEED = 0.04, 0.07, 0.6
_RESTING = 0.006  # The most that a planted ball is over the ground, in m.
_TIPTOE_SPEED = 5.0  # In radians a second.
_MOST_HEEL_LIFT = 0.9  # In radians.


class Sole(NamedTuple):
    """Turns in the whole, from the pose's own."""

    foot: Quaternion
    toes: Quaternion
    height: float  # Of the toe's joint over the ground.


@routine
def heading_of(leg: BakedLeg, model: Table[Key]) -> Vec3:
    """Level. It goes by the foot's side, which a foot that points down still has."""
    return rotated(model[leg.limb.end].rotation, leg.left).cross(UP).unit()


@routine
def ease_contact(foot: Foot, footfall: Footfall, speed: float, seconds: float) -> None:
    """A cut can go from the middle of a swing to a contact, and the leg must not jump with it."""
    most = 2.0 * seconds if seconds > 0.0 else 1.0
    time = _TOUCHING_TIME * (2.0 - min(speed, 1.0))  # A slow foot is put down slowly.
    near, touching = footfall.planted / _LANDING_TIME, footfall.planted / time
    foot.nearness = toward(foot.nearness, smoothstep(1.0 + near), most / _LANDING_TIME)
    foot.contact = toward(foot.contact, smoothstep(1.0 + touching), 0.75 * most / time)


@routine
def on_its_tips(leg: BakedLeg, model: Table[Key]) -> float:
    """How high the ball may be while the tips of the toes still bear, as the heel leaves."""
    heel = -rotated(model[leg.limb.end].rotation, leg.ahead).y
    return leg.front * min(max(heel - 0.4, 0.0), 0.5) * (leg.toe != leg.limb.end)


@routine
def clearance_of(at: Bearings, foot: Foot, own: float, most: float, footfall: Footfall) -> float:
    """Of the ball over the ground, from the pose's `own`. Planted, it may have `most`."""
    # A toe that a clip drags would skate, so it is lifted clear.
    dragged = max(_LEAST_LIFT - own, 0.0) * smoothstep(-footfall.planted / _LIFTING_TIME)
    dragged *= min(at.velocity.length(), 1.0)
    dragged += _STEP_LIFT * at.leg_length * math.sin(math.pi * foot.stepping / STEP_TIME) ** 2
    foot.raised = (
        dragged if at.is_fresh else toward(foot.raised, dragged, _LIFTING_SPEED * at.seconds)
    )
    height = max(own + foot.raised, 0.0)
    # What an arch has raised it by, it need not be lifted by as well.
    height = math.hypot(height, foot.arch) - foot.arch
    return height + (min(height, max(_RESTING, most)) - height) * foot.contact


@routine
def _pitch_of(way: Vec3, heading: Vec3) -> float:
    """In radians, with the heel up."""
    return math.atan2(-way.y, way.dot(heading))


@routine
def _most_tilt(clearance: float, length: float) -> float:
    """At which the far end of a length is still off the ground: a little less than an arcsine."""
    share = clearance / length
    return share * (1.0 + share * share / 6.0)


@routine
def lay_sole(
    at: Bearings, foot: Foot, leg: BakedLeg, model: Table[Key], clearance: float, roll: float
) -> Sole:
    """On level ground. `roll` is the share of the clip's heel-to-toe roll that is kept."""
    rotation = model[leg.limb.end].rotation
    left, heading = rotated(rotation, leg.left), heading_of(leg, model)
    axis, own = UP.cross(heading), _pitch_of(rotated(rotation, leg.ahead), heading)
    wanted = foot.plan.tiptoe * (foot.known and not foot.locked)
    foot.tiptoe = toward(foot.tiptoe, wanted, _TIPTOE_SPEED * at.seconds)
    pitch = (own - leg.slant) * roll
    if foot.tiptoe > 0.0:
        pitch = max(pitch, foot.tiptoe - 0.5 * max(1.0 - 4.0 * foot.tiptoe, 0.0))
    flat = quick_turn_between(left, left + (axis - left) * foot.nearness)

    if leg.toe == leg.limb.end:  # It is all one piece, and is held by the ankle.
        pitch *= 1.0 - foot.contact
        low = max(leg.front * math.sin(pitch), -leg.back * math.sin(pitch))
        turn = composed(quick_turn_by(axis * (pitch - own)), flat)
        return Sole(turn, turn, max(clearance + leg.depth, low + leg.depth * math.cos(pitch)))

    pitch = max(pitch, -_most_tilt(clearance, leg.back))
    toes_left = rotated(model[leg.toe].rotation, leg.toe_left)
    flat_toes = quick_turn_between(toes_left, toes_left + (axis - toes_left) * foot.nearness)
    own_toes = _pitch_of(
        rotated(composed(flat_toes, model[leg.toe].rotation), leg.toe_ahead), heading
    )
    toes, touching = (
        own_toes + (pitch - own) * (1.0 - foot.nearness),
        _most_tilt(clearance, leg.front),
    )
    toes = min(toes + (touching - toes) * foot.contact, touching)
    return Sole(
        composed(quick_turn_by(axis * (pitch - own)), flat),
        composed(quick_turn_by(axis * (toes - own_toes)), flat_toes),
        clearance + leg.depth,
    )


@routine
def ankle_for(leg: BakedLeg, model: Table[Key], toe: Vec3, tilt: Quaternion) -> Vec3:
    return toe + rotated(tilt, model[leg.limb.end].translation - model[leg.toe].translation)


@routine
def with_heel_lifted(
    leg: BakedLeg, model: Table[Key], hip: Vec3, toe: Vec3, tilt: Quaternion, share: float
) -> Quaternion:
    """The foot's tilt, turned about the toe by a share of what the leg needs to reach."""
    foot, way = ankle_for(leg, model, toe, tilt) - toe, hip - toe
    excess, axis = (way - foot).length() - easy_reach(leg.limb, model), foot.cross(way.unit())
    if excess <= 0.0 or axis.length() < 1e-6:
        return tilt
    # Only about the foot's own side, and only so that the heel rises.
    side = rotated(tilt, rotated(model[leg.limb.end].rotation, leg.left))
    lever = axis.dot(side)
    if lever < 1e-6:
        return tilt
    most = min(_MOST_HEEL_LIFT, 0.8 * math.atan2(lever, max(foot.dot(way.unit()), 0.0)))
    return composed(quick_turn_by(side * (share * most * math.tanh(excess / lever / most))), tilt)
