"""`Sighting`: what a client is told of one thing near it, as sixteen whole numbers.

A view holds only the numbers that differ from those in an earlier view, so each is in steps that
are as coarse as the eye allows, and those that change most come first.
"""

from typing import Annotated

from footwork.animation.baked import Whole
from footwork.jit import Record, Table, inlined, routine
from footwork.math import Vec3
from footwork.math.poses import Quaternion, spin_of, turn_by

WORDS = 16
MOST_IN_VIEW = 32  # Characters, besides the client's own.
MOST_LISTED = 128  # Sightings of all kinds in one view.
LARGEST = 2**52

CHARACTER, LIMBS, PIECE = range(3)
_KIND_BITS = 40

# Where a character's numbers begin. One who rides a piece has its position in that piece.
POSITION, VELOCITY, FACING, TIME, RIDDEN, UP, LOOKS, ANIMATION = 0, 3, 6, 9, 10, 11, 14, 15
MODE, SETTINGS, MODEL, FLAGS, TELEPORTS = range(5)  # The bytes of LOOKS.
STATE, ACTION = range(2)  # Those of ANIMATION. Like the model, each is an index plus 1.
GROUNDED, CROUCHED, LABELLED = 1, 2, 4

# A piece has POSITION and RIDDEN too. Its shift and its spin are those of the last tick.
TURN, SHIFT, PIECE_TELEPORTS, SPIN, ID, IS_RESTING = 3, 6, 9, 11, 14, 15

# A ragdoll has three sightings. The first has the pelvis's POSITION, as seen from the feet, its
# TURN, and these. Each of the others has the turns of five more limbs.
SINCE, DURATION, LIE, LIMB_COUNT = 6, 7, 8, 9
FACE_UP, AFLOAT = 1, 2
PARTS, LIMBS_A_PART = 3, 5

# Steps in a metre, a radian or a second.
PLACE_STEPS, SPEED_STEPS, DIRECTION_STEPS, TIME_STEPS = 512.0, 128.0, 127.0, 1024.0
LIMB_STEPS, PIECE_STEPS, CHANGE_STEPS = 128.0, 2.0**14, 2.0**22


class Sighting(Record):
    key: int  # Its kind, and below that a number. A view is in order of these.
    words: Annotated[Table[Whole], WORDS]


class Frame(Record):
    """The sightings of one tick: on the server all, and on a client those of its view."""

    tick: int
    count: int
    sightings: Table[Sighting]


@inlined
def key_for(kind: int, number: int) -> int:
    return kind << _KIND_BITS | number


@inlined
def kind_of(key: int) -> int:
    return key >> _KIND_BITS


@inlined
def number_of(key: int) -> int:
    return key & ((1 << _KIND_BITS) - 1)


@routine
def begin(sighting: Sighting, key: int) -> None:
    sighting.key = key
    for index in range(WORDS):
        sighting.words[index].value = 0


@inlined
def put_number(sighting: Sighting, at: int, number: float, steps: float) -> None:
    sighting.words[at].value = round(min(max(number * steps, -LARGEST), LARGEST))


@inlined
def number_at(sighting: Sighting, at: int, steps: float) -> float:
    return sighting.words[at].value / steps


@routine
def put_vector(sighting: Sighting, at: int, vector: Vec3, steps: float) -> None:
    put_number(sighting, at, vector.x, steps)
    put_number(sighting, at + 1, vector.y, steps)
    put_number(sighting, at + 2, vector.z, steps)


@routine
def vector_at(sighting: Sighting, at: int, steps: float) -> Vec3:
    x, y, z = sighting.words[at].value, sighting.words[at + 1].value, sighting.words[at + 2].value
    return Vec3(float(x), float(y), float(z)) / steps


@inlined
def put_rotation(sighting: Sighting, at: int, rotation: Quaternion, steps: float) -> None:
    put_vector(sighting, at, spin_of(rotation), steps)


@inlined
def rotation_at(sighting: Sighting, at: int, steps: float) -> Quaternion:
    return turn_by(vector_at(sighting, at, steps))


@inlined
def put_byte(sighting: Sighting, at: int, place: int, value: int) -> None:
    sighting.words[at].value |= (value & 255) << 8 * place


@inlined
def byte_at(sighting: Sighting, at: int, place: int) -> int:
    return sighting.words[at].value >> 8 * place & 255


@inlined
def limb_place(limb: int) -> tuple[int, int]:
    """Which of a ragdoll's sightings has a limb's turn, and where."""
    if limb == 0:
        return 0, TURN
    return 1 + (limb - 1) // LIMBS_A_PART, 3 * ((limb - 1) % LIMBS_A_PART)
