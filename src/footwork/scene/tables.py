"""A scene as compiled code reads it. Every table goes by slot."""

from footwork.collision.pieces import Colliders
from footwork.jit import Record, Table
from footwork.level.features import Features
from footwork.level.gravity import GravityField
from footwork.level.routes import Timetable
from footwork.level.tracks import TrackSet
from footwork.math import Vec3
from footwork.math.poses import Quaternion

NO_TARGET, BY_FRAME_END, IN_THIS_TICK = 0, 1, 2
JOINED = 1 << 30  # The rows of the scene's joined tracks count from here, as if the level's.


class PieceState(Record):
    """What a snapshot holds of a piece."""

    alive: bool
    added_at: int  # The world's tick then.
    position: Vec3
    rotation: Quaternion
    previous_position: Vec3
    previous_rotation: Quaternion

    # Where it was when triggers were last checked. A teleport does not change that.
    sensed_position: Vec3
    sensed_rotation: Quaternion
    was_teleported: bool

    target: int
    target_position: Vec3
    target_rotation: Quaternion

    clock: float  # How far along its route it is, in s.
    is_steered: bool  # If not, that clock is the world's.
    is_paused: bool
    is_reversed: bool
    has_goal: bool
    goal: float  # The clock at which it pauses.

    # From its pose to how it is drawn, while a correction fades.
    draw_offset: Vec3
    draw_turn: Vec3


class Flag(Record):
    value: bool


class PieceSetup(Record):
    """What does not change while a piece is there."""

    features: Table[Features]  # One row.
    hidden: Table[Flag]  # By track: it is joined to another piece's, or switched off. Or empty.
    muted: Table[Flag]  # By trigger: it is switched off. Or empty.
    is_platform: bool  # Or anything else that moves.
    is_prop: bool
    rigid: int  # A prop's row among the rigid bodies, plus 1.
    has_route: bool
    is_attached: bool  # Its parent carries it.
    parent: int  # Its home and its route are in this piece's coordinates.
    home_position: Vec3
    home_rotation: Quaternion
    timetable: Timetable


class Slot(Record):
    value: int


class SceneTables(Record):
    """Workspaces link to this one record, so its tables can be replaced without their knowing."""

    colliders: Table[Colliders]  # One row.
    states: Table[PieceState]
    setups: Table[PieceSetup]
    platforms: Table[Slot]  # Each after its parent.
    joined: TrackSet
    gravity: Vec3  # Outside every field.
    fields: Table[GravityField]  # The highest priority first.
    halts: bool  # Whether routes wait for characters. A client leaves that to its server.
    has_riders: bool  # Whether someone may be on a rigid ball.
