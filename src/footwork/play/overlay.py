"""The text over the scene: control hints, the legend, the debug menu, the state panel, notices."""

import time
from collections.abc import Callable, Mapping, Set
from pathlib import Path
from typing import Any

import matplotlib
from panda3d import core

from footwork.play.controls import LAYERS

_SIZE, _MARGIN = 0.036, 0.045
_NOTICE_SECONDS = 3.0
_DARK, _RED = (0.07, 0.09, 0.12, 0.72), (0.6, 0.08, 0.06, 0.92)
_WRAP = 52  # In heights of a letter.
_OTHERS_HINTS = {
    "roll": ("q", "X", "roll"),
    "levitation_ball": ("e", "Y", "levitation ball"),
    "ball": ("b", "LB", "ball"),
    "fly": ("f", "RB", "fly"),
    "carry": ("g", "up", "pick up, throw"),
    "ragdoll": ("x", "R3", "ragdoll, get up"),
}
_IN_MODE = {
    "ledge_hang": "sideways shimmies, jump climbs, crouch drops",
    "rail_slide": "jump leaves or hops, crouch drops",
    "ladder": "toward it climbs, jump leaps back, crouch drops",
    "vertical_pole": "toward it climbs, sideways circles, crouch slides",
    "horizontal_pole": "across it swings, jump lets go",
    "tightrope": "jump bounces, crouch hangs",
    "swim": "jump rises, crouch dives",
    "fly": "jump rises, crouch sinks",
    "levitation_ball": "holding jump glides",
}


class _Box:
    """Text on a card, held in a corner or at the middle of an edge."""

    def __init__(self, anchor: Any, font: Any, right: int, up: int, color: Any = _DARK) -> None:
        self._text, self._side, self._shown = core.TextNode("box"), (right, up), ""
        self._text.setFont(font)
        self._text.setCardColor(color)
        self._text.setCardAsMargin(0.6, 0.6, 0.35, 0.35)
        self._text.setWordwrap(_WRAP)
        self._node = anchor.attachNewNode(self._text)
        self._node.setScale(_SIZE)
        self._node.hide()

    def show(self, text: str) -> None:
        if text == self._shown:
            return
        self._shown, (right, up) = text, self._side
        self._text.setText(text)
        (self._node.show if text else self._node.hide)()
        width, height = self._text.getWidth() * _SIZE, (self._text.getNumRows() - 1) * _SIZE
        x = -width * (right + 1) / 2 - right * _MARGIN
        self._node.setPos(x, 0, -_MARGIN - _SIZE * 0.7 if up > 0 else _MARGIN + height * 1.165)


class Overlay:
    def __init__(self, base: Any) -> None:
        path = Path(matplotlib.get_data_path()) / "fonts" / "ttf" / "DejaVuSansMono.ttf"
        font = base.loader.loadFont(str(core.Filename.fromOsSpecific(str(path))), pixelsPerUnit=40)
        font.setMinfilter(core.SamplerState.FT_linear_mipmap_linear)
        self._hints = _Box(base.a2dBottomLeft, font, -1, -1)
        self._legend = _Box(base.a2dBottomRight, font, 1, -1)
        self._panel = _Box(base.a2dTopLeft, font, -1, 1)
        self._menu = _Box(base.a2dTopRight, font, 1, 1)
        self._status = _Box(base.a2dBottomCenter, font, 0, -1)
        under_the_panel = base.aspect2d.attachNewNode("middle")
        self._problem = _Box(under_the_panel, font, 0, 1, _RED)
        self._notice, self._notice_ends = "", 0.0

    def notify(self, text: str) -> None:
        self._notice, self._notice_ends = _plain(text), time.monotonic() + _NOTICE_SECONDS
        self._status.show(self._notice)

    def show_hints(self, hints: str, legend: str) -> None:
        self._hints.show(hints)
        self._legend.show(legend)

    def show_debugging(self, menu: str, panel: str) -> None:
        self._menu.show(menu)
        self._panel.show(_plain(panel))

    def show_status(self, mode: str, speed: float, clock: str, problem: str) -> None:
        first = f"{mode.replace('_', ' ')}  {speed:4.1f} m/s" + f"  {clock}" * bool(clock)
        notice = self._notice * (time.monotonic() < self._notice_ends)
        self._status.show("\n".join(filter(None, [notice, _IN_MODE.get(mode), first])))
        self._problem.show(problem and f"The old settings are kept.\n{_plain(problem)}")


def hints_for(buttons: tuple[str, ...], label: Callable[[str], str], has_pad: bool) -> str:
    rows = [
        ("".join(map(label, "wasd")), "L stick", "move"),
        ("Shift", "", "walk"),
        ("drag", "R stick", "look"),
        (label("v"), "L3", "change view"),
        ("Space", "A", "jump"),
        (label("c"), "B", "crouch"),
        *((label(key), pad, what) for b, (key, pad, what) in _OTHERS_HINTS.items() if b in buttons),
        (label("r"), "Back", "restart"),
        (label("t"), "", "grey view"),
        ("Tab", "", "debug menu"),
        (label("h"), "", "hide this"),
    ]
    return "\n".join(f"{key:<7}{f'{pad:<9}' * has_pad}{what}" for key, pad, what in rows)


def menu_for(layers: Set[str], pace: float, cost: float, label: Callable[[str], str]) -> str:
    rows = [
        *((key, f"[{'x' if name in layers else ' '}] {name}") for name, key in LAYERS.items()),
        (label("p"), "pause"),
        (label("n"), "next tick"),
        (label("m"), f"slow motion: {pace:g}x"),
        ("Bksp", "rewind"),
        ("F12", "screenshot"),
    ]
    return "\n".join([*(f"{key:<6}{what}" for key, what in rows), f"before drawing: {cost:.2f} ms"])


def legend_for(marks: Mapping[str, tuple[float, ...]]) -> str:
    for name, color in marks.items():
        style = core.TextProperties()
        style.setTextColor(*color[:3], 1)
        core.TextPropertiesManager.getGlobalPtr().setProperties(name, style)
    return "\n".join(f"\1{name}\1■\2 {name}" for name in marks)


def _plain(text: str) -> str:
    """Panda3D takes control characters for markup."""
    return "".join(each if each.isprintable() or each == "\n" else "?" for each in text)
