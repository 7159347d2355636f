"""How a level looks: in its file's materials, or in a colour for each surface."""

import weakref
import zlib
from collections.abc import Set
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from panda3d import core

from footwork.integrations.panda3d.meshes import geom_of, vertex_data
from footwork.level.level import Level

_SURFACES = {
    "stone": (0.8, 0.77, 0.72),
    "wood": (0.92, 0.62, 0.3),
    "metal": (0.4, 0.6, 0.72),
    "grass": (0.46, 0.72, 0.34),
    "ice": (0.72, 0.88, 0.95),
    "slide": (0.64, 0.52, 0.84),
}
_OTHERS = [(0.8, 0.77, 0.72), (0.84, 0.72, 0.58), (0.66, 0.74, 0.78), (0.7, 0.78, 0.64)]


class Batch(NamedTuple):
    """Triangles that are drawn at once. Each has three vertices of its own."""

    vertices: Any
    state: Any
    objects: list[str]  # By part.
    parts: NDArray[np.integer]  # By triangle.
    has_material: bool = False


class Look(NamedTuple):
    batches: list[Batch]

    def node(self, without: Set[str] = frozenset()) -> Any:
        """Its nodes share their vertices, so it is quick to leave some objects out."""
        node = core.GeomNode("level")
        for vertices, state, objects, parts, _ in self.batches:
            is_shown = np.array([name not in without for name in objects], bool)[parts]
            if is_shown.any():
                node.addGeom(geom_of(vertices, np.flatnonzero(is_shown.repeat(3))), state)
        node.setAttrib(core.ColorAttrib.makeVertex())
        return core.NodePath(node)

    @property
    def painted(self) -> set[str]:
        """The objects that have a material."""
        return {name for batch in self.batches if batch.has_material for name in batch.objects}


TEXTURED = weakref.WeakKeyDictionary[Level, Look]()
"""Levels keep no materials, so those that `load_level` has read are kept here."""

_GREY = weakref.WeakKeyDictionary[Level, Look]()


def look_of(level: Level, grey: bool = False) -> Look:
    if not grey and (textured := textured_look(level)):
        return textured
    if level not in _GREY:
        _GREY[level] = _by_surface(level)
    return _GREY[level]


def textured_look(level: Level) -> Look | None:
    """A shape from a save or from a server is a copy of one, with the same triangles."""
    twins = (
        look
        for known, look in TEXTURED.items()
        if 0 < len(known.triangles) == len(level.triangles)
        and known._fingerprint == level._fingerprint
    )
    return TEXTURED.get(level) or next(twins, None)


def _by_surface(level: Level) -> Look:
    colors = np.array([_color_of(*tags) for tags in level._tags]).reshape(-1, 3)[level._parts]
    vertices = vertex_data(
        vertex=level.triangles.reshape(-1, 3),
        normal=level._normals.repeat(3, axis=0),
        color=colors.repeat(3, axis=0),
    )
    plain = core.NodePath("state")
    plain.setTwoSided(True)
    plain.setShaderInput("grid", 1.0)
    return Look(
        [Batch(vertices, plain.getState(), [name for name, _ in level._tags], level._parts)]
    )


def _color_of(name: str, surface: str) -> tuple[float, float, float]:
    known = (color for word, color in _SURFACES.items() if word in surface.lower())
    return next(known, _OTHERS[zlib.crc32((surface or name).encode()) % len(_OTHERS)])
