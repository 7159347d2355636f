"""Nodes for what a level has besides triangles: its tracks and its volumes."""

from collections.abc import Set
from typing import Any

import numpy as np
from panda3d import core

from footwork.animation.hands.tracks import rung_gap
from footwork.integrations.panda3d.lighting import translucent
from footwork.integrations.panda3d.meshes import mesh_node, sphere_node
from footwork.integrations.panda3d.nodes import node_from
from footwork.level.builder import LevelBuilder
from footwork.level.level import Level
from footwork.level.tracks import Track
from footwork.level.volumes import SphereVolume, Volume
from footwork.math import quaternions
from footwork.math.rotations import Floats
from footwork.world.world import World

Color = tuple[float, float, float, float]

MARKS: dict[str, Color] = {
    "ledge": (1.0, 0.8, 0.1, 1),
    "rail": (0.95, 0.25, 0.25, 1),
    "ladder": (0.2, 0.75, 0.4, 1),
    "pole": (0.1, 0.72, 0.78, 1),
    "tightrope": (0.95, 0.5, 0.8, 1),
    "water": (0.15, 0.48, 0.85, 0.55),
}
_OTHER_TRACK: Color = (0.95, 0.95, 0.95, 1)
_THINNEST, _AROUND = 0.035, 8
_HALF_WIDTH = 0.25


def marks_in(world: World) -> dict[str, Color]:
    """Those of `MARKS` that this world has."""
    levels = [world.level, *(platform.shape for platform in world.platforms)]
    found = {_mark(kind) for level in levels for kind in level.track_kinds}
    found |= {"water"} if world.level.water else set()
    return {name: color for name, color in MARKS.items() if name in found}


def _mark(kind: str) -> str:
    return "pole" if kind.endswith("_pole") else kind


def tracks_node(level: Level, without: Set[str]) -> Any:
    tracks = core.NodePath("tracks")
    for track in (each for each in level.tracks if each.name not in without):
        for line, radius in _lines_of(track):
            tube = _tube(line, radius)
            tube.setColor(MARKS.get(_mark(track.kind), _OTHER_TRACK))
            tube.reparentTo(tracks)
    tracks.flattenStrong()
    tracks.setTwoSided(True)
    return tracks


def water_node(volume: Volume) -> Any:
    node = volume_node(volume)
    node.setScale(0.996)  # Its sides are often a pool's walls too.
    node.setColor(MARKS["water"], 1)
    node.setTwoSided(True)
    return translucent(node)


def volume_node(volume: Volume) -> Any:
    if isinstance(volume, SphereVolume):
        node = sphere_node(volume.radius)
    else:
        half = (volume.high - volume.low) / 2
        node = node_from(LevelBuilder().box(-half, half).build())
        node.setShaderInput("grid", 0.0, priority=1)
    return put_in(volume, node)


def put_in(volume: Volume, node: Any) -> Any:
    """At its middle, and turned with it."""
    if isinstance(volume, SphereVolume):
        node.setPos(volume.center)
    else:
        x, y, z, w = volume.rotation
        node.setPosQuat((volume.low + volume.high) / 2, core.Quat(w, x, y, z))
    return node


def _lines_of(track: Track) -> list[tuple[Floats, float]]:
    spline = track.spline
    if track.kind == "slide_guide":
        return []
    if track.kind != "ladder":
        return [(spline.outline(), max(track.radius, _THINNEST))]
    marks = np.linspace(0, spline.length, round(spline.length / rung_gap(spline.length)) + 1)
    points, tangents, normals = np.array([spline.frame(mark) for mark in marks]).swapaxes(0, 1)
    rungs = points[:, None] + np.cross(tangents, normals)[:, None] * [[_HALF_WIDTH], [-_HALF_WIDTH]]
    return [*((rungs[:, side], _THINNEST) for side in (0, 1)), *((r, 0.02) for r in rungs[1:-1])]


def _tube(line: Floats, radius: float) -> Any:
    """A prism round each piece, so that sharp corners keep their thickness."""
    along = quaternions.unit(np.diff(line, axis=0))
    first = quaternions.unit(np.cross(along, np.eye(3)[np.abs(along).argmin(axis=1)]))
    angles = np.linspace(0, 2 * np.pi, _AROUND, endpoint=False)[:, None]
    ring = first[:, None] * np.cos(angles) + np.cross(along, first)[:, None] * np.sin(angles)
    normals, overlap = np.stack([ring, ring], axis=1), along * radius / 2
    ends = np.stack([line[:-1] - overlap, line[1:] + overlap], axis=1)
    grid = np.arange(normals.size // 3).reshape(-1, 2, _AROUND)
    (a, d), (b, c) = grid.swapaxes(0, 1), np.roll(grid, -1, 2).swapaxes(0, 1)
    return mesh_node(
        "track",
        np.stack([a, b, c, a, c, d], axis=2),
        vertex=(ends[:, :, None] + normals * radius).reshape(-1, 3),
        normal=normals.reshape(-1, 3),
    )
