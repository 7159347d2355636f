"""Ways that the character's own controller has proved, and agents that take them."""

from footwork.navigation.navigator import Navigator
from footwork.navigation.paths import Field, Link, Path
from footwork.navigation.trajectories import Trajectories

__all__ = ["Field", "Link", "Navigator", "Path", "Trajectories"]
