"""From an engine's keys and sticks to named actions and world directions."""

from footwork.input.actions import ActionEvent, Actions, Button, Stick
from footwork.input.camera import camera_relative

__all__ = ["ActionEvent", "Actions", "Button", "Stick", "camera_relative"]
