"""Keyboard, mouse and gamepad, as the states of named controls."""

from typing import Any

from panda3d.core import InputDevice, MouseButton

from footwork.input import Actions, Stick

BUTTONS = {
    "roll": ["q", "pad_face_x"],
    "levitation_ball": ["e", "pad_face_y"],
    "ball": ["b", "pad_lshoulder"],
    "fly": ["f", "pad_rshoulder"],
}
LAYERS = {"capsule": "1", "trail": "2", "mode vectors": "3", "state panel": "4", "navigation": "5"}

_AXES = ("left_x", "left_y", "right_x", "right_y")


def new_actions() -> Actions:
    wasd = Stick(left="a", right="d", down="s", up="w")
    arrows = Stick(left="arrow_left", right="arrow_right", down="arrow_down", up="arrow_up")
    return Actions(
        {
            "move": [wasd, Stick("pad_left_x", "pad_left_y")],
            "orbit": [arrows, Stick("pad_right_x", "pad_right_y")],
            "walk": ["lshift", "rshift"],
            "jump": ["space", "pad_face_a"],
            "crouch": ["c", "lcontrol", "pad_face_b"],
            **BUTTONS,
            "carry": ["g", "pad_dpad_up"],
            "ragdoll": ["x", "pad_rstick"],
            "restart": ["r", "pad_back"],
            "view": ["v", "pad_lstick"],
            "grey": "t",
            "menu": "tab",
            "hints": "h",
            **LAYERS,
            "pause": ["p", "pad_start"],
            "step": ["n", "pad_dpad_right"],
            "slow": ["m", "pad_dpad_down"],
            "rewind": ["backspace", "pad_dpad_left"],
            "screenshot": "f12",
            "quit": "escape",
        }
    )


class Devices:
    """Keys go by their place on a US keyboard, so WASD is under the same fingers on any layout."""

    def __init__(self, base: Any) -> None:
        self._base, self._layout = base, base.win.getKeyboardMap()
        self._held: set[str] = set()
        self._tapped: set[str] = set()
        self._pointer: tuple[float, float] | None = None
        self._wheel, self._was_in_front = 0, False
        self.pads: list[Any] = []
        thrower = base.buttonThrowers[0].node()
        thrower.setRawButtonDownEvent("footwork-down")
        thrower.setRawButtonUpEvent("footwork-up")
        thrower.setButtonDownEvent("footwork-button")
        base.accept("footwork-down", self._press)
        base.accept("footwork-up", self._held.discard)
        base.accept("footwork-button", self._turn_the_wheel)
        base.accept("connect-device", self._find_pads)
        base.accept("disconnect-device", self._find_pads)
        self._find_pads()

    def states(self) -> dict[str, float]:
        """A key that went down and up within one frame counts as down in it."""
        is_in_front = self._base.win.getProperties().getForeground()
        if self._was_in_front and not is_in_front:
            self._held.clear()  # It will not be told when they come up.
        self._was_in_front = is_in_front
        states = dict.fromkeys(self._held | self._tapped, 1.0)
        self._tapped.clear()
        for pad in self.pads:
            states |= pad_states(pad)
        return states

    def drag(self) -> tuple[float, float]:
        """How far the mouse has gone right and down with a button held, in window heights."""
        window, watcher, before = self._base.win, self._base.mouseWatcherNode, self._pointer
        is_held = any(watcher.isButtonDown(MouseButton.button(index)) for index in range(3))
        pointer, size = window.getPointer(0), max(window.getYSize(), 1)
        self._pointer = now = (pointer.getX() / size, pointer.getY() / size) if is_held else None
        return (now[0] - before[0], now[1] - before[1]) if now and before else (0.0, 0.0)

    def wheel(self) -> int:
        """Notches toward the player."""
        notches, self._wheel = self._wheel, 0
        return notches

    def label(self, key: str) -> str:
        """What is printed on that key here."""
        return str(self._layout.getMappedButtonLabel(key) or key).upper()

    def _press(self, key: str) -> None:
        self._held.add(key)
        self._tapped.add(key)

    def _turn_the_wheel(self, button: str) -> None:
        self._wheel += (button == "wheel_down") - (button == "wheel_up")

    def _find_pads(self, *_: object) -> None:
        self.pads = list(self._base.devices.getDevices(InputDevice.DeviceClass.gamepad))


def pad_states(pad: Any) -> dict[str, float]:
    """Only what is in use, so that a pad at rest does not hide another."""
    axes = {name: pad.findAxis(InputDevice.Axis[name]).value for name in _AXES}
    buttons = {button.handle.name: 1.0 for button in pad.buttons if button.pressed}
    return {f"pad_{name}": value for name, value in (axes | buttons).items() if value}
