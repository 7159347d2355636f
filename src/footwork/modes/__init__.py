"""All that a move mode is written with. The built-in modes use nothing else.

Each function works in a hook whether that is plain Python or compiled.
"""

from footwork.jit import Record, routine
from footwork.math import ZERO
from footwork.modes.helpers import (
    change_mode,
    emit,
    find_floor,
    raycast,
    slide,
    sweep,
    ticks_left,
    walk_along_floor,
    water_depth,
)
from footwork.modes.mode import Mode, transition
from footwork.movement.air import leap
from footwork.movement.body import SKIN
from footwork.movement.ground import level_with_edge
from footwork.movement.mover import Mover, is_walkable
from footwork.movement.sections import setting
from footwork.movement.settings import ModeSettings, WalkSettings
from footwork.movement.steering import (
    capped,
    count_slices,
    gravity,
    ground_stick,
    is_lifted,
    set_velocity,
    steer,
    top_speed,
)
from footwork.movement.support import leave_floor

__all__ = [
    "SKIN",
    "ZERO",
    "Mode",
    "ModeSettings",
    "Mover",
    "Record",
    "WalkSettings",
    "capped",
    "change_mode",
    "count_slices",
    "emit",
    "find_floor",
    "gravity",
    "ground_stick",
    "is_lifted",
    "is_walkable",
    "leap",
    "leave_floor",
    "level_with_edge",
    "raycast",
    "routine",
    "set_velocity",
    "setting",
    "slide",
    "steer",
    "sweep",
    "ticks_left",
    "top_speed",
    "transition",
    "walk_along_floor",
    "water_depth",
]
