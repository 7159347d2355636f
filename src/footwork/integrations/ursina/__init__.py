"""footwork in Ursina: a stand-in for its first-person controller."""

from footwork import extras

extras.require("ursina", __name__)

from footwork.integrations.ursina.colliders import mirrored  # noqa: E402
from footwork.integrations.ursina.controller import FirstPersonController  # noqa: E402

__all__ = ["FirstPersonController", "mirrored"]
