"""Draws a world: its pieces with their tracks and water, and the ball underfoot."""

import functools
from typing import Any

import numpy as np
from panda3d import core

from footwork.animation.hands.tracks import rung_gap
from footwork.integrations.panda3d.nodes import follow, mesh_node, node_from
from footwork.level.builder import LevelBuilder
from footwork.level.level import Level
from footwork.level.tracks import Track
from footwork.level.volumes import SphereVolume, Volume
from footwork.math import Vec3, quaternions
from footwork.math.poses import UNTURNED
from footwork.math.rotations import Floats
from footwork.modes.ball import BallSettings, hull_of
from footwork.play.lighting import clear
from footwork.rig.flesh import capsule_mesh
from footwork.world.character import Character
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
_PROP: Color = (0.78, 0.52, 0.25, 1)
_THINNEST, _AROUND = 0.035, 8
_HALF_WIDTH = 0.25


class LevelView:
    def __init__(self, stage: Any, world: World, hero: Character) -> None:
        self._hero = hero
        _level_node(world.level).reparentTo(stage)
        self._platforms: dict[Any, Any] = {
            each: _level_node(each.shape) for each in world.platforms
        }
        self._platforms |= {each: _prop_node(each.shape) for each in world.props}
        self._ball = stage.attachNewNode("ball")
        for node in self._platforms.values():
            node.reparentTo(stage)

    def update(self) -> None:
        for platform, node in self._platforms.items():
            follow(node, platform)
        hero, ball = self._hero, self._ball
        ball.getChildren().detach()
        if hero.mode == "levitation_ball":
            radius = max(hero.state_of(hero.mode).size / 2, 1e-3)
            glowing_ball().instanceTo(ball)
            ball.setPosHprScale(hero.draw_position - hero.up * radius, (0, 0, 0), (radius,) * 3)
        elif hero.mode in ("ball", "ball_fall"):
            state = hero.state_of("ball")
            (x, y, z, w), center = state.ball.rotation, state.ball.center
            rigid_ball(hero.settings.ball).instanceTo(ball)
            ball.setPosQuat(center + hero.draw_position - hero.position, core.Quat(w, x, y, z))
            ball.setScale(max(state.scale, 1e-3))


def marks_in(world: World) -> dict[str, Color]:
    """Those of `MARKS` that this world has."""
    levels = [world.level, *(platform.shape for platform in world.platforms)]
    found = {_mark(kind) for level in levels for kind in level.track_kinds}
    found |= {"water"} if world.level.water else set()
    return {name: color for name, color in MARKS.items() if name in found}


def _mark(kind: str) -> str:
    return "pole" if kind.endswith("_pole") else kind


def _level_node(level: Level) -> Any:
    root, ground = core.NodePath("level"), node_from(level)
    ground.setShaderInput("grid", 1.0)
    ground.reparentTo(root)
    tracks = root.attachNewNode("tracks")
    for track in level.tracks:
        for line, radius in _lines_of(track):
            tube = _tube(line, radius)
            tube.setColor(MARKS.get(_mark(track.kind), _OTHER_TRACK))
            tube.reparentTo(tracks)
    tracks.flattenStrong()
    tracks.setTwoSided(True)
    for volume in level.water:
        _water(volume).reparentTo(root)
    return root


def _prop_node(shape: Level) -> Any:
    node = _level_node(shape)
    node.getChild(0).setColor(_PROP, 1)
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


def _sphere(radius: float) -> Any:
    points, normals, faces = capsule_mesh(np.zeros(3), np.zeros(3), radius, radius)
    return mesh_node("sphere", faces, vertex=points, normal=normals)


def _water(volume: Volume) -> Any:
    if isinstance(volume, SphereVolume):
        node = _sphere(volume.radius)
        node.setPos(volume.center)
    else:
        # A little smaller, as its sides are often a pool's walls too.
        half, (x, y, z, w) = (volume.high - volume.low) * 0.498, volume.rotation
        node = node_from(LevelBuilder().box(-half, half).build())
        node.setPosQuat((volume.low + volume.high) / 2, core.Quat(w, x, y, z))
    node.setColor(MARKS["water"], 1)
    node.setTwoSided(True)
    return clear(node)


@functools.cache
def glowing_ball() -> Any:
    ball = clear(_sphere(1.0))
    ball.setColor(1.0, 0.55, 0.15, 0.75)
    return ball


@functools.cache
def rigid_ball(settings: BallSettings) -> Any:
    """With quarters in two colours, to show how it rolls."""
    _, rays, faces = capsule_mesh(np.zeros(3), np.zeros(3), 1.0, 1.0)
    hull, rays = hull_of(settings), rays[faces].reshape(-1, 3)
    reaches = [[hull.surface_along(UNTURNED, Vec3(*ray))] for ray in rays.tolist()]
    middles = rays.reshape(-1, 3, 3).mean(axis=1).repeat(3, axis=0)
    colors = np.where(middles[:, :1] * middles[:, 1:2] > 0, (0.9, 0.25, 0.2), (0.95, 0.92, 0.85))
    ball = mesh_node("ball", np.arange(len(rays)), vertex=rays * reaches, normal=rays, color=colors)
    ball.setAttrib(core.ColorAttrib.makeVertex())
    return ball
