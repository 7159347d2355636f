"""Character movement for Python: from a stick input to a capsule that walks, runs and jumps."""

from footwork import modes
from footwork.camera.follow import FollowCamera
from footwork.errors import FileError, FootworkError, InputError
from footwork.input import ActionEvent, Actions, Button, Stick, camera_relative
from footwork.level.builder import LevelBuilder
from footwork.level.gravity import CylinderGravity, DirectionalGravity, PointGravity
from footwork.level.hits import Hit, Hits
from footwork.level.level import Level
from footwork.level.matter import Hinge, Rope, Slider
from footwork.level.playground import playground
from footwork.level.routes import Route
from footwork.level.spline import Spline
from footwork.level.tracks import Track
from footwork.level.volumes import BoxVolume, SphereVolume
from footwork.math import Vec3
from footwork.math.poses import Quaternion
from footwork.math.splines import SplineFrame
from footwork.modes.mode import Shape
from footwork.modes.moves import CurveMove, Dash, KnockBack, Move, MoveTo
from footwork.modes.settings import Settings
from footwork.movement.curves import Curve
from footwork.tick.profile import Profile, StageCost
from footwork.world.character import Character
from footwork.world.character_state import Floor, Hold
from footwork.world.crowd import Crowd
from footwork.world.debug import ModeChange, Sweep, Watcher
from footwork.world.events import Event, Events
from footwork.world.piece import Piece, Platform, Prop
from footwork.world.snapshot import Snapshot
from footwork.world.world import World

__all__ = [
    "ActionEvent",
    "Actions",
    "BoxVolume",
    "Button",
    "Character",
    "Crowd",
    "Curve",
    "CurveMove",
    "CylinderGravity",
    "Dash",
    "DirectionalGravity",
    "Event",
    "Events",
    "FileError",
    "Floor",
    "FollowCamera",
    "FootworkError",
    "Hinge",
    "Hit",
    "Hits",
    "Hold",
    "InputError",
    "KnockBack",
    "Level",
    "LevelBuilder",
    "ModeChange",
    "Move",
    "MoveTo",
    "Piece",
    "Platform",
    "PointGravity",
    "Profile",
    "Prop",
    "Quaternion",
    "Rope",
    "Route",
    "Settings",
    "Shape",
    "Slider",
    "Snapshot",
    "SphereVolume",
    "Spline",
    "SplineFrame",
    "StageCost",
    "Stick",
    "Sweep",
    "Track",
    "Vec3",
    "Watcher",
    "World",
    "camera_relative",
    "modes",
    "playground",
]
