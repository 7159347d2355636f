"""The HTML of the maps, with the marks on them, and of their legend."""

import base64
import math
from typing import NamedTuple

import numpy as np

from footwork.math import Vec3
from footwork.math.rotations import Floats
from footwork.playtest import maps
from footwork.playtest.labels import label_offsets
from footwork.playtest.legs import TICK_RATE
from footwork.playtest.maps import Maps, Storey
from footwork.playtest.results import Finding, Goal, Results, Shown
from footwork.playtest.wording import got_out_elsewhere

_LAST_SECONDS = 4
_GROUND = {
    f"linear-gradient(90deg, {maps.LOW_COLOUR}, {maps.HIGH_COLOUR})": (
        "Reached on this storey; paler is higher"
    ),
    maps.ELSEWHERE_COLOUR: "Reached on another storey",
    maps.MISSED_COLOUR: "Ground that was not reached",
    "#fff": "No ground to stand on",
}
_SYMBOLS = {
    "wall": "A wall",
    "mark start": "The start",
    "mark fall": "A fall, where the character last stood",
    "mark fall exit": "Where it got out of the level",
    "dots fall": "Other falls through the same gap",
    "mark trap": "A trap",
    "area trap": "The trap's floor",
    "mark one-way": "A one-way drop",
    "area one-way": "The ground beyond the drop",
    "mark goal": "A goal that was reached",
    "mark goal missed": "A goal that was not reached",
    "mark warning": "A warning",
    "last": f"The last {_LAST_SECONDS} seconds of a replay",
    "whole": "The whole replay, while you point at its mark",
}


class _Mark(NamedTuple):
    point: Vec3
    look: str
    label: str
    anchor: str
    shown: Shown | None


def look_of(shown: Shown) -> str:
    """Its classes in the style sheet."""
    return shown.kind + " missed" * (isinstance(shown, Goal) and not shown.reached)


def legend() -> str:
    keys = [f'<i class=ground style="background: {c}"></i>{text}' for c, text in _GROUND.items()]
    keys += [f'<i class="{look}"></i>{text}' for look, text in _SYMBOLS.items()]
    return f"<ul class=legend>{''.join(f'<li>{key}' for key in keys)}</ul>"


def figures(report: Results) -> str:
    """One for each storey."""
    drawn, marks, coordinates = Maps(report), _marks(report), report._coordinates
    storeys, (width, height), parts = drawn.storeys(), drawn.size, []
    metres = 10 ** math.floor(math.log10(drawn.metres[0] / 3))
    units = f" = {coordinates.length(metres)} units" * (coordinates.scale != 1)
    for number, storey in enumerate(storeys, 1):
        low, high = map(coordinates.length, (storey.lowest, storey.highest))
        parts.append(
            f'<figure style="--shape: {width / height:.4f}"><figcaption><b>Storey {number} of '
            f"{len(storeys)}</b>, at {coordinates.file_up.upper()} from {low} to {high}"
            f"</figcaption><div class=map>{_ground(report, drawn, storey)}"
            f"{_marks_on(drawn, storey, marks)}</div>"
            f'<div class=scale style="width: {metres / drawn.metres[0]:.2%}">{metres:g} m{units}'
            "</div></figure>"
        )
    return f"<div class=maps>{''.join(parts)}</div>"


def _marks(report: Results) -> list[_Mark]:
    marks = [_Mark(Vec3(*report.reached[0]), "start", "start", "start", None)]
    marks += [_Mark(e.position, look_of(e), e.name, e.name, e) for e in report._shown]
    for fall in report.falls:
        if fall.exit is not None:
            label = f"{fall.name} got out" * got_out_elsewhere(fall)
            marks.append(_Mark(fall.exit, "fall exit", label, f"{fall.name}-exit", fall))
    return marks


def _is_on(drawn: Maps, storey: Storey, points: Floats) -> np.typing.NDArray[np.bool_]:
    heights = drawn.heights(points)
    return (storey.bottom <= heights) & (heights < storey.top)


def _ground(report: Results, drawn: Maps, storey: Storey) -> str:
    """The picture, and over it all that was merged into each finding."""
    (width, height), picture = drawn.size, base64.b64encode(storey.png).decode()
    parts = [f'<image width="{width:.0f}" height="{height:.0f}" ']
    parts.append(f'href="data:image/png;base64,{picture}"/>')
    spreads: list[Finding] = [*report.one_way, *report.traps, *report.falls]
    for each in spreads:
        points = drawn.pixels(each.points[_is_on(drawn, storey, each.points)])
        dots = "".join(f"M{x:.0f},{y:.0f}h0" for x, y in points)
        # Those of a floor are wide enough to run together.
        wide = f'stroke-width="{2.2 * report.cell_size * drawn.pixels_a_metre:.1f}"'
        style = 'class="dots fall"' if each.kind == "fall" else f'class="area {each.kind}" {wide}'
        parts.append(f'<path {style} d="{dots}"/>')
    return _svg(drawn, "".join(parts))


def _marks_on(drawn: Maps, storey: Storey, marks: list[_Mark]) -> str:
    """They lie over the picture and not in it, so that they keep their size on a small screen."""
    points = np.array([mark.point for mark in marks])
    is_own = _is_on(drawn, storey, points)
    own = [mark for mark, is_here in zip(marks, is_own, strict=True) if is_here]
    spots, parts = drawn.pixels(points[is_own]), []
    offsets = label_offsets(spots, [mark.label for mark in own], drawn.size)
    for mark, (x, y), (right, down) in zip(own, spots / drawn.size, offsets, strict=True):
        link = f'href="#{mark.shown.name}"' if mark.shown else ""
        label = (
            f'<u style="width: {math.hypot(right, down):.0f}px; '
            f'rotate: {math.atan2(down, right):.2f}rad"></u>'  # A line from the mark to its label.
            f'<b style="left: {right:.0f}px; top: {down:.0f}px">{mark.label}</b>'
        )
        parts.append(
            f'<a id="at-{mark.anchor}" {link} class="{mark.look}">{_routes(drawn, mark)}'
            f'<span style="left: {x:.2%}; top: {y:.2%}"><i class="mark {mark.look}"></i>'
            f"{label * bool(mark.label)}</span></a>"
        )
    return "".join(parts)


def _routes(drawn: Maps, mark: _Mark) -> str:
    def line(points: Floats, look: str) -> str:
        steps = " ".join(f"{x:.0f},{y:.0f}" for x, y in drawn.pixels(points[::-3]))
        return f'<path class={look} d="M{steps}"/>'

    if mark.shown is None:
        return ""
    path, is_its_own = mark.shown.path, mark.anchor == mark.shown.name
    last = line(path[-_LAST_SECONDS * TICK_RATE :], "last") * is_its_own
    return _svg(drawn, line(path, "whole") + last)


def _svg(drawn: Maps, content: str) -> str:
    return f'<svg viewBox="0 0 {drawn.size[0]:.0f} {drawn.size[1]:.0f}">{content}</svg>'
