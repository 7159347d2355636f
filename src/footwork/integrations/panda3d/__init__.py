"""footwork in Panda3D: levels from files and nodes, and nodes that follow a world and a camera."""

from footwork import extras

extras.require("play", __name__)

from footwork.integrations.panda3d.actors import Puppet, actor_from  # noqa: E402
from footwork.integrations.panda3d.lighting import Lighting  # noqa: E402
from footwork.integrations.panda3d.loading import load_level  # noqa: E402
from footwork.integrations.panda3d.nodes import follow, node_from, place_camera  # noqa: E402
from footwork.integrations.panda3d.puppets import Puppets  # noqa: E402
from footwork.integrations.panda3d.reading import level_from  # noqa: E402
from footwork.integrations.panda3d.world_view import WorldView  # noqa: E402

__all__ = [
    "Lighting",
    "Puppet",
    "Puppets",
    "WorldView",
    "actor_from",
    "follow",
    "level_from",
    "load_level",
    "node_from",
    "place_camera",
]
