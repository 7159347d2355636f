"""What the lower body's stages share."""

from typing import Annotated, NamedTuple

from footwork.animation.feet import pelvis as hips
from footwork.animation.feet.foot import Foot
from footwork.animation.feet.leaping import Leap
from footwork.animation.feet.strides import (
    Strides,
)
from footwork.animation.sampling import Footfall
from footwork.jit import Record, Table
from footwork.math import Vec3
from footwork.math.poses import (
    Quaternion,
)

FADING_HALFLIFE = 0.05
"""Of what placing has moved, once the feet are off the ground."""


class Footing(Record):
    feet: Annotated[Table[Foot], 2]
    strides: Strides
    pelvis: hips.Pelvis
    leap: Leap
    striding: float


class Legwork(NamedTuple):
    """What the animation says of the legs, and which stages are on."""

    footfalls: tuple[Footfall, Footfall]
    velocity: Vec3  # That its strides would make; zero if they are not to be warped.
    plants: bool
    cadence: float  # How much quicker and shorter its steps are than the clip's, as a share.
    grade: float
    leans: bool
    acceleration: Vec3  # That the pose leans into by itself, as a captured start or turn does.
    has_a_landing: bool
    places_feet: bool
    is_pushing: bool


class Aim(NamedTuple):
    toe: Vec3
    foot: Quaternion  # Turns in the whole, from the pose's own.
    toes: Quaternion
    knee: float  # Radians about up, likewise.
