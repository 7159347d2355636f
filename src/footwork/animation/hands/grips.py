"""What each hand and foot is offered, and what it holds."""

from typing import Annotated, NamedTuple

from footwork.animation.baked import BakedArm, BakedMachine
from footwork.animation.bearings import (
    Bearings,
    remembered,
    remembered_way,
)
from footwork.animation.hands.chasing import Chase
from footwork.animation.hands.corners import Corner
from footwork.animation.limbs import (
    Workpiece,
    turn_joint,
)
from footwork.jit import Record, Table, routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import (
    UNTURNED,
    Quaternion,
    turn_by,
)
from footwork.math.springs import decay
from footwork.movement.steering import toward

FEET = 2
"""Where the feet's grips begin, after the hands'."""
ARRIVED = 0.004
"""In m. A limb that is nearer than this to its goal is there."""

_TAKING, _CATCHING, _LETTING_GO = 0.08, 0.14, 0.14  # In s.
_FASTEST = 6.0  # In m/s. A hold that moves faster is another hold.
_MOST_SHIFT = 1.2  # Of the body, as a share of its leg. A hold that is further is not taken.


class Grasp(NamedTuple):
    """A hold that is offered to a limb, in the character's axes."""

    point: Vec3  # For the palm, or the ball of the foot.
    ahead: Vec3  # The way of the fingers or the toes.
    facing: Vec3  # Of the palm or the sole.
    curl: float  # Radians at each knuckle.
    weight: float
    bears: bool


NO_GRASP = Grasp(ZERO, ZERO, ZERO, 0.0, 0.0, False)


class Grip(Record):
    """The hold that a limb has. Its point and directions are in the axes of `remembered`."""

    point: Vec3
    ahead: Vec3
    facing: Vec3
    curl: float
    weight: float
    pull: float  # The weight for its place, which in a hurry does not wait for the turn.
    is_offered: bool
    is_firm: bool  # It will bear once the limb is there.
    bears: bool
    is_guided: bool  # It was in the last pose, so the rest are known.
    end: Chase  # The wrist or the ankle, from the hips;
    middle: Chase  # and the elbow or the knee.
    bend: Vec3  # The way that the latter was to point, in the character's axes.
    turn: Quaternion  # Of the forearm, from the pose's own.
    idle: float  # Seconds for which it has only been going back to the pose.


class Grips(Record):
    is_on: bool  # Something was offered in this pose. Otherwise `limbs` need not be read.
    corner: Corner
    hangs: bool  # The body goes to where its hands reach, and not the other way round.
    shift: Vec3  # By which it has.
    is_heaving: bool  # The hips' height is being smoothed, so the next two are known.
    heave: Chase  # Of that height, over the place `under`, which is remembered.
    under: Vec3
    carried: Vec3  # The shift, once it is smoothed.
    bow: float  # In radians, to reach something low.
    settled: float  # 1 at rest on a track, where no limb stays between two holds.
    pushing: float  # Seconds for which a prop still counts as pushed.
    pushed: Vec3  # Its remembered normal.
    motion: int  # The kind of climb, plus 1.
    share: float  # Of the climb, as it is shown.
    lead: int  # The side whose foot goes onto the top first.
    limbs: Annotated[Table[Grip], 4]


@routine
def offer(at: Bearings, grip: Grip, grasp: Grasp, hurries: bool) -> None:
    time = _LETTING_GO if grasp.weight <= grip.weight else _TAKING if hurries else _CATCHING
    was_held = grip.weight > 0.0 and not at.is_fresh
    grip.weight = (
        grasp.weight if at.is_fresh else toward(grip.weight, grasp.weight, at.seconds / time)
    )
    grip.pull = max(grip.weight, grasp.weight * hurries)
    grip.is_offered, grip.is_firm = grasp.weight == 1.0, grasp.bears
    if grasp.weight > 0.0:
        point, left = remembered(at, grasp.point), decay(0.03, at.seconds) * was_held
        grip.bears &= (point - grip.point).length() < _FASTEST * at.seconds + ARRIVED
        ahead, facing = remembered_way(at, grasp.ahead), remembered_way(at, grasp.facing)
        grip.ahead = ahead + (grip.ahead - ahead) * left
        grip.facing = facing + (grip.facing - facing) * left
        grip.point, grip.curl = point, grasp.curl + (grip.curl - grasp.curl) * left
    grip.bears &= grasp.bears and grip.weight == 1.0


@routine
def is_gripping(grips: Grips) -> bool:
    """Whether a limb holds something, is about to, or is still returning to the pose."""
    if not grips.is_on:
        return grips.corner.is_near
    limbs = grips.limbs
    weights = limbs[0].weight + limbs[1].weight + limbs[2].weight + limbs[3].weight
    guides = limbs[0].is_guided | limbs[1].is_guided | limbs[2].is_guided | limbs[3].is_guided
    guides |= grips.corner.is_near | grips.is_heaving
    return guides or weights + grips.bow > 0.0 or grips.shift.length() > 1e-3


@routine
def is_in_reach(at: Bearings, figure: Workpiece, arm: BakedArm, point: Vec3, hangs: bool) -> bool:
    gap = (point - figure.model[arm.limb.top].translation).length()
    return gap < arm.reach + (_MOST_SHIFT * at.leg_length if hangs else 0.0)


@routine
def bow_by(machine: BakedMachine, figure: Workpiece, turn: Vec3) -> None:
    """Bend the spine, evenly along it."""
    spine, above = machine.trunk.spine, UNTURNED
    for index in range(len(spine)):
        own = turn_by(turn * ((index + 1.0) / len(spine)))
        turn_joint(figure, spine[index].value, above, own)
        above = own
