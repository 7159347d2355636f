"""footwork in Panda3D: levels from nodes and back, and nodes and Actors that follow characters."""

from footwork import extras

extras.require("play", __name__)

from footwork.integrations.panda3d.actors import Puppet, actor_from  # noqa: E402
from footwork.integrations.panda3d.nodes import follow, node_from  # noqa: E402
from footwork.integrations.panda3d.reading import level_from  # noqa: E402

__all__ = ["Puppet", "actor_from", "follow", "level_from", "node_from"]
