"""Character movement for Python: from a stick input to a capsule that walks, runs and jumps."""

from footwork.errors import FileError, FootworkError, InputError
from footwork.input import ActionEvent, Actions, Button, Stick, camera_relative
from footwork.level.builder import LevelBuilder
from footwork.level.hits import Hit, Hits
from footwork.level.level import Level
from footwork.level.playground import playground
from footwork.math import Vec3
from footwork.modes.settings import Settings
from footwork.world.character import Character, Floor
from footwork.world.crowd import Crowd
from footwork.world.events import Event, Events
from footwork.world.snapshot import Snapshot
from footwork.world.world import World

__all__ = [
    "ActionEvent",
    "Actions",
    "Button",
    "Character",
    "Crowd",
    "Event",
    "Events",
    "FileError",
    "Floor",
    "FootworkError",
    "Hit",
    "Hits",
    "InputError",
    "Level",
    "LevelBuilder",
    "Settings",
    "Snapshot",
    "Stick",
    "Vec3",
    "World",
    "camera_relative",
    "playground",
]
