"""Draws a watcher's shapes as lines over the scene."""

from collections.abc import Iterator
from typing import Any

from panda3d import core

from footwork.integrations.panda3d.lighting import unlit
from footwork.math import ZERO, Vec3
from footwork.math.rotations import forward_for
from footwork.modes.mode import Shape
from footwork.plots.outlines import capsule_loops

_COLORS = {
    "capsule": (0.05, 0.85, 0.4, 1),
    "trail": (1, 0.45, 0.05, 1),
    "velocity": (0.95, 0.1, 0.2, 1),
    "facing": (0.1, 0.35, 1, 1),
    "predicted": (0, 0.6, 0.75, 1),
    "matched": (0.85, 0.1, 0.6, 1),
    "ground": (0, 0.6, 0.6, 1),
    "link": (1, 0.6, 0.1, 1),
    "path": (0.9, 0.05, 0.1, 1),
    "floor normal": (0, 0.55, 0.2, 1),
}
_OTHER = (0.65, 0.15, 0.9, 1)
_SECONDS_AN_ARROW = 0.3  # A speed is drawn as how far it goes in this time.
_LETTER = 0.03  # As a share of its distance.


def layer_of(shape: Shape) -> str:
    return shape.label if shape.label in ("capsule", "trail") else "mode vectors"


class Sketch:
    def __init__(self, stage: Any, camera: Any) -> None:
        self._root, self._camera = unlit(stage.attachNewNode("sketch")), camera
        self._root.setDepthTest(False)
        self._root.setBin("fixed", 10)

    def clear(self) -> None:
        self._root.getChildren().detach()

    def draw(self, shapes: list[Shape], shift: Vec3 = ZERO) -> None:
        """`shift` is from where the character is at the tick's end to where it is drawn."""
        pen = core.LineSegs()
        pen.setThickness(2)
        self._root.setPos(shift)
        for shape in shapes:
            if not shape.points:
                continue
            color = _COLORS.get(shape.label, _OTHER)
            pen.setColor(color)
            for first, *rest in (lines := list(_lines_of(shape))):
                pen.moveTo(first)
                for point in rest:
                    pen.drawTo(point)
            if shape.kind == "arrow" and lines:
                self._label(shape.label, lines[0][1], color)
            elif shape.label in ("predicted", "matched"):
                self._label(shape.label, shape.points[-1], color)
        self._root.attachNewNode(pen.create())

    def _label(self, words: str, place: Vec3, color: tuple[float, ...]) -> None:
        text = core.TextNode("label")
        text.setText(" " + words)
        text.setTextColor(color)
        node = self._root.attachNewNode(text)
        node.setPos(place)
        node.setQuat(self._camera.getQuat())
        node.setScale(_LETTER * max(node.getDistance(self._camera), 0.1))


def _lines_of(shape: Shape) -> Iterator[list[Vec3]]:
    start, end = shape.points[0], shape.points[-1]
    axis = (end - start).unit() if end != start else Vec3(0.0, 1.0, 0.0)
    first = forward_for(axis)
    second = axis.cross(first)
    if shape.kind == "line":
        yield list(shape.points)
    elif shape.kind == "capsule":
        for loop in capsule_loops(start, end, shape.radius):
            yield list(map(Vec3._make, loop.tolist()))
    elif (length := (end - start).length()) > 0.05:
        tip = start + axis * (length * _SECONDS_AN_ARROW if "velocity" in shape.label else length)
        yield [start, tip]
        for side in (first, second):
            yield [tip - axis * 0.1 + side * 0.04, tip, tip - axis * 0.1 - side * 0.04]
