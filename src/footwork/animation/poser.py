"""What the posing kernel works on: a row for each character, and room for the one in hand."""

from typing import Annotated, NamedTuple

from footwork.animation.baked import (
    BakedMachine,
    Flag,
    Key,
    Triple,
    Whole,
)
from footwork.animation.feet.footing import Footing
from footwork.animation.feet.survey import GroundSurvey
from footwork.animation.given import Given
from footwork.animation.hands.clearing import Recoils
from footwork.animation.hands.grips import Grips
from footwork.animation.hands.looking import Gaze
from footwork.animation.hands.motions import Motions
from footwork.animation.inertia import Offset
from footwork.animation.limbs import Workpiece
from footwork.animation.limpness import Limpness
from footwork.animation.playback import Playback
from footwork.jit import Record, Table, routine
from footwork.math.poses import (
    Pose,
)

STAGES = ("strides", "feet", "lean", "hands")
STRIDES, PLACED_FEET, LEAN, HANDS = (1 << place for place in range(len(STAGES)))


class Memory(Record):
    """What posing keeps of one character. None of it affects movement."""

    known: bool
    time: float
    between: float  # Seconds from the pose before the last to the last.
    newest: int  # Which of its two rows of `shown` holds the last.
    cuts: int
    offset_left: float  # In s, as is the next.
    shake_left: float
    root: Key
    stages: int
    piece: int  # What it stands on, or holds.
    ground: Pose  # In that piece: the coordinates that places are remembered in.
    planted: Annotated[Table[Flag], 2]
    footing: Footing
    holds: Annotated[Table[Triple], 2]  # Of the hands, in the world.
    recoils: Recoils
    gaze: Gaze
    grips: Grips  # Last, so that prefetching can leave out its limbs.


class Poser(Record):
    machine: BakedMachine
    playbacks: Table[Playback]
    given: Given
    rows: Table[Whole]  # Each character's, or -1.
    time: float
    blend: float  # From the last tick's start to its end.
    motions: Motions
    memories: Table[Memory]
    world: Table[Key]  # These three go by character, and then by joint.
    shown: Table[Key]
    offsets: Table[Offset]
    shakes: Table[Offset]  # Likewise, once someone has been hit.
    limpness: Table[Limpness]  # One row, or none.
    pose: Table[Key]  # The rest are for the character in hand.
    model: Table[Key]
    survey: GroundSurvey


class Moment(NamedTuple):
    ahead: float  # Of the last tick's end, in s. It is 0 or less.
    seconds: float  # Since the last pose.
    is_fresh: bool  # It has no last pose, or has been teleported since.


@routine
def figure_of(poser: Poser) -> Workpiece:
    return Workpiece(poser.machine.parents, poser.pose, poser.model)
