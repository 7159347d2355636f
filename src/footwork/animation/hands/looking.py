"""Turns the neck and the head toward a point."""

import math

from footwork.animation.baked import BakedTrunk, Key
from footwork.animation.limbs import AHEAD, UP, Workpiece, put_together, turn_joint
from footwork.jit import Record, routine, shared
from footwork.math import ZERO, Vec3
from footwork.math.poses import UNTURNED, composed, inverse_of, rotated, turn_by
from footwork.math.rotations import angle_about
from footwork.math.springs import smoothstep, spring
from footwork.movement.steering import toward

_MOST_YAW, _MOST_PITCH = math.radians(80), math.radians(55)
_BEHIND = math.radians(130)
_HALFLIFE, _FADING_TIME = 0.08, 0.25


class Gaze(Record):
    is_on: bool
    target: Vec3  # In the world.
    weight: float
    angles: Vec3  # Pitch, downward, and yaw, from the character's facing.
    rates: Vec3


@routine
def _angles_of(way: Vec3) -> Vec3:
    return Vec3(math.atan2(-way.y, way.across(UP).length()), angle_about(UP, AHEAD, way), 0.0)


@shared
def look(gaze: Gaze, trunk: BakedTrunk, figure: Workpiece, root: Key, seconds: float) -> None:
    put_together(figure, ZERO, UNTURNED, figure.model, 0)
    head = figure.model[trunk.head]
    own = _angles_of(rotated(head.rotation, trunk.gaze))
    if gaze.weight == 0.0:
        gaze.angles, gaze.rates = own, ZERO
    gaze.weight = toward(gaze.weight, 1.0 * gaze.is_on, seconds / _FADING_TIME)
    # The eyes go with the head, so they are looked for where the last turn has put them.
    turned = composed(turn_by(UP * gaze.angles.y), turn_by(Vec3(gaze.angles.x, 0.0, 0.0)))
    middle = rotated(trunk.stance[trunk.head].rotation, trunk.head_middle)
    eyes = head.translation + rotated(turned, middle)
    wanted = _angles_of(rotated(inverse_of(root.rotation), gaze.target - root.translation) - eyes)
    yaw = wanted.y  # Behind its back, a point is looked for over the same shoulder as before.
    yaw = (
        math.copysign(yaw, gaze.angles.y)
        if abs(yaw) > _BEHIND and abs(gaze.angles.y) > 0.5
        else yaw
    )
    goal = Vec3(toward(0.0, wanted.x, _MOST_PITCH), toward(0.0, yaw, _MOST_YAW), 0.0)
    behind, gaze.rates = spring(gaze.angles - goal, gaze.rates, _HALFLIFE, seconds)
    gaze.angles, above = goal + behind, UNTURNED

    for index in range(len(trunk.neck)):
        share = smoothstep(gaze.weight) * (index + 1.0) / len(trunk.neck)
        change = (gaze.angles - own) * share
        axis = rotated(turn_by(UP * own.y), Vec3(1.0, 0.0, 0.0))
        turn = composed(turn_by(UP * change.y), turn_by(axis * change.x))
        turn_joint(figure, trunk.neck[index].value, above, turn)
        above = turn
