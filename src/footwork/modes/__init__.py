"""All that a move mode is written with. The built-in modes use nothing else.

Each function works in a hook whether that is plain Python or compiled.
"""

from footwork.jit import Record, routine
from footwork.math import ZERO
from footwork.math.rotations import angle_about, turned
from footwork.math.splines import hermite
from footwork.math.springs import decay
from footwork.modes.helpers import (
    can_reach,
    change_mode,
    emit,
    find_floor,
    find_low_top,
    find_top,
    follow,
    frame_pace,
    freest_place,
    is_aboard,
    nearest_track,
    raycast,
    slide,
    slide_to,
    step_off,
    sweep,
    tick_seconds,
    ticks_left,
    track_to_catch,
    walk_along_floor,
    water_depth,
    water_velocity,
)
from footwork.modes.mode import Attempt, Mode, transition
from footwork.movement.air import leap
from footwork.movement.body import SKIN
from footwork.movement.climbing import climb_point, continue_climb, start_climb
from footwork.movement.curves import value_at
from footwork.movement.drifting import move_with
from footwork.movement.ground import level_with_edge
from footwork.movement.holding import (
    crouch_pressed,
    face,
    steady_stick,
    take_hold,
    velocity_past,
    walks_onto,
)
from footwork.movement.layers import overridden
from footwork.movement.mover import Mover, is_walkable
from footwork.movement.rigid_riding import RigidBody, step_rigid_body
from footwork.movement.sections import setting
from footwork.movement.settings import Facing, ModeSettings, Stance, TrackSettings, WalkSettings
from footwork.movement.spots import (
    Spot,
    corners_around,
    held_spot,
    offset_beside,
    room_along,
    rounded,
    spot_at,
    track_of,
)
from footwork.movement.steering import (
    capped,
    count_slices,
    gravity,
    ground_stick,
    is_lifted,
    pull_on,
    set_velocity,
    steer,
    top_speed,
    toward,
)
from footwork.movement.support import leave_floor, stand_on, surface_of
from footwork.rigid.hulls import Hull

__all__ = [
    "SKIN",
    "ZERO",
    "Attempt",
    "Facing",
    "Hull",
    "Mode",
    "ModeSettings",
    "Mover",
    "Record",
    "RigidBody",
    "Spot",
    "Stance",
    "TrackSettings",
    "WalkSettings",
    "angle_about",
    "can_reach",
    "capped",
    "change_mode",
    "climb_point",
    "continue_climb",
    "corners_around",
    "count_slices",
    "crouch_pressed",
    "decay",
    "emit",
    "face",
    "find_floor",
    "find_low_top",
    "find_top",
    "follow",
    "frame_pace",
    "freest_place",
    "gravity",
    "ground_stick",
    "held_spot",
    "hermite",
    "is_aboard",
    "is_lifted",
    "is_walkable",
    "leap",
    "leave_floor",
    "level_with_edge",
    "move_with",
    "nearest_track",
    "offset_beside",
    "overridden",
    "pull_on",
    "raycast",
    "room_along",
    "rounded",
    "routine",
    "set_velocity",
    "setting",
    "slide",
    "slide_to",
    "spot_at",
    "stand_on",
    "start_climb",
    "steady_stick",
    "steer",
    "step_off",
    "step_rigid_body",
    "surface_of",
    "sweep",
    "take_hold",
    "tick_seconds",
    "ticks_left",
    "top_speed",
    "toward",
    "track_of",
    "track_to_catch",
    "transition",
    "turned",
    "value_at",
    "velocity_past",
    "walk_along_floor",
    "walks_onto",
    "water_depth",
    "water_velocity",
]
