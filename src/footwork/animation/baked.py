"""A state machine and its clips as compiled code reads them."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypeVar, get_args

from footwork.jit import Record, Table
from footwork.math import Vec3
from footwork.math.poses import Quaternion
from footwork.rig.root_motion import RootTrack

Driver = Literal["in-place", "rate-warped", "root-motion", "hinted", "unextracted"]
DRIVERS: tuple[Driver, ...] = get_args(Driver)
IN_PLACE, RATE_WARPED, ROOT_MOTION, HINTED, UNEXTRACTED = range(len(DRIVERS))

Row = TypeVar("Row", bound=Record)


class Number(Record):
    value: float


class Whole(Record):
    value: int


class Flag(Record):
    value: bool


class Triple(Record):
    value: Vec3


class Key(Record):
    """Where one joint is."""

    translation: Vec3
    rotation: Quaternion


class FootKey(Record):
    """One foot in one frame. Times are in s."""

    planted: float  # To the nearer end of its contact; negative outside one.
    since: float  # It was lifted.
    until: float  # It lands.
    landing: Vec3  # Where its toe then is, seen from the root.


class Notify(Record):
    time: float
    kind: int


class BakedClip(Record):
    keys: Table[Key]  # Frame by frame.
    feet: Table[FootKey]
    notifies: Table[Notify]
    root: RootTrack
    # Rising times; the last is the first, a lap on. Empty if the clip keeps its own time.
    markers: Table[Number]
    velocity: Vec3
    place: Vec3  # In its blend space, with y zero.


class Cell(Record):
    corners: Annotated[Table[Whole], 3]


class BakedState(Record):
    clips: Table[BakedClip]
    cells: Table[Cell]
    is_planar: bool
    modes: Table[Whole]
    event: int
    driver: int
    hint: float
    fade: float
    inertializes: bool
    halflife: float
    follows_climb: bool
    plants_feet: bool
    fits_obstacles: bool
    is_given: bool  # By a source, which has only a standing pose in `clips`.


class BakedAction(Record):
    clip: BakedClip
    moves: bool
    rises: bool
    fade: float
    mask: Table[Number]  # By joint.
    has_legs: bool


class BakedLimb(Record):
    top: int
    middle: int
    end: int
    bend_joint: int
    bend: Vec3  # The way that its middle points when it is straight, in that joint's axes.
    overshoot: float  # Up to this far the other way, in m, it has only gone past straight.


class BakedLeg(Record):
    """Lengths are of its flat sole, from the toe's joint."""

    limb: BakedLimb
    toe: int  # With no joint for it, the ankle.
    left: Vec3  # In the ankle's axes, as is the next.
    ahead: Vec3
    toe_left: Vec3
    toe_ahead: Vec3
    back: float
    front: float
    depth: float
    half_width: float
    instep: float  # From there to the ankle.
    slant: float  # Radians by which the clips' flat foot has its heel up.


class Knuckle(Record):
    joint: int
    flat: Quaternion
    curl: Vec3  # The axis that closes it.


class BakedArm(Record):
    """Vectors are in the hand's axes."""

    limb: BakedLimb
    reach: float  # From the shoulder to the wrist.
    fingers: Vec3
    facing: Vec3  # Of the palm.
    palm: Vec3  # From the wrist to where it bears.
    length: float
    thickness: float
    knuckles: Table[Knuckle]


class BakedTrunk(Record):
    hips: int
    head: int  # Or -1.
    spine: Table[Whole]  # From above the hips to the chest,
    neck: Table[Whole]  # and from there to the head.
    stance: Table[Key]  # Of every joint, in the whole.
    hips_height: float
    head_middle: Vec3  # In the head's axes, as is the gaze.
    head_radius: float
    gaze: Vec3


class BakedMachine(Record):
    parents: Table[Whole]
    legs: Table[BakedLeg]
    lower_body: Table[Whole]  # The hips, the toes, and all that they hang from.
    arms: Table[BakedArm]
    trunk: BakedTrunk
    leg_length: float
    states: Table[BakedState]
    actions: Table[BakedAction]


def table_of(kind: type[Row], rows: Sequence[Row]) -> Table[Row]:
    table = Table(kind, len(rows))
    for index, row in enumerate(rows):
        table[index] = row
    return table


def column_of(kind: type[Row], values: Any) -> Table[Row]:
    table = Table(kind, len(values))
    table.array["value"] = values
    return table
