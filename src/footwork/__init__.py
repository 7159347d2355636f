"""Character movement for Python: from a stick input to a capsule that walks, runs and jumps."""

from footwork import modes
from footwork.errors import FileError, FootworkError, InputError
from footwork.input import ActionEvent, Actions, Button, Stick, camera_relative
from footwork.level.builder import LevelBuilder
from footwork.level.gravity import CylinderGravity, DirectionalGravity, PointGravity
from footwork.level.hits import Hit, Hits
from footwork.level.level import Level
from footwork.level.playground import playground
from footwork.level.routes import Route
from footwork.level.volumes import BoxVolume, SphereVolume
from footwork.math import Vec3
from footwork.math.poses import Quaternion
from footwork.modes.moves import CurveMove, Dash, KnockBack, Move, MoveTo
from footwork.modes.settings import Settings
from footwork.world.character import Character, Floor
from footwork.world.crowd import Crowd
from footwork.world.debug import ModeChange, Shape, Sweep, Watcher
from footwork.world.events import Event, Events
from footwork.world.platform import Platform
from footwork.world.profile import Profile, StageCost
from footwork.world.snapshot import Snapshot
from footwork.world.world import World

__all__ = [
    "ActionEvent",
    "Actions",
    "BoxVolume",
    "Button",
    "Character",
    "Crowd",
    "CurveMove",
    "CylinderGravity",
    "Dash",
    "DirectionalGravity",
    "Event",
    "Events",
    "FileError",
    "Floor",
    "FootworkError",
    "Hit",
    "Hits",
    "InputError",
    "KnockBack",
    "Level",
    "LevelBuilder",
    "ModeChange",
    "Move",
    "MoveTo",
    "Platform",
    "PointGravity",
    "Profile",
    "Quaternion",
    "Route",
    "Settings",
    "Shape",
    "Snapshot",
    "SphereVolume",
    "StageCost",
    "Stick",
    "Sweep",
    "Vec3",
    "Watcher",
    "World",
    "camera_relative",
    "modes",
    "playground",
]
