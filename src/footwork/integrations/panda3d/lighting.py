"""One sun with shadows, a sky and haze."""

from typing import Any

import numpy as np
from panda3d import core

from footwork import checks
from footwork.integrations.panda3d import shader
from footwork.integrations.panda3d.materials import MAPS, plain_texture
from footwork.integrations.panda3d.meshes import mesh_node
from footwork.integrations.panda3d.nodes import checked_node
from footwork.level.frames import Frame
from footwork.math import Vec3, VectorLike
from footwork.math.rotations import UP_OF, Axis
from footwork.rig.flesh import capsule_mesh
from footwork.world.character import Character

HAZE = (0.8, 0.87, 0.93)

_TO_SUN = Vec3(0.4, 0.8, -0.42).unit()
_SHADOWED, _SHADOW_PIXELS, _SUN_DISTANCE = 48.0, 2048, 60.0
_SEEN_BY_THE_SUN = core.BitMask32.bit(1)


class Lighting:
    """Daylight for all that is under the `NodePath` `parent`, whose own `up` is "z" or "y".

    It shows glTF's materials, and draws a grid of metres on levels that have none.
    """

    def __init__(self, parent: Any, up: Axis = "z") -> None:
        stage, axis = checked_node(parent, "parent"), checks.choice(up, "up axis", UP_OF)
        self._to_sun = Frame.between("y", axis).direction(_TO_SUN)
        sun = core.DirectionalLight("sun")
        sun.setShadowCaster(True, _SHADOW_PIXELS, _SHADOW_PIXELS)
        sun.getLens().setFilmSize(_SHADOWED, _SHADOWED)
        sun.getLens().setNearFar(1.0, 2 * _SUN_DISTANCE)
        sun.setCameraMask(_SEEN_BY_THE_SUN)
        plain = core.NodePath("depth only")
        plain.setShaderOff(1)
        plain.setAttrib(core.ColorWriteAttrib.make(core.ColorWriteAttrib.C_off), 1)
        plain.setTwoSided(True, 1)
        sun.setInitialState(plain.getState())
        self._sun, self._sky = stage.attachNewNode(sun), _sky()
        self._sun.lookAt(core.Point3(-self._to_sun), core.Vec3(UP_OF[axis]))
        self._sky.reparentTo(stage)
        self._sky.setP(90 * (axis == "z"))
        stage.setLight(self._sun)
        stage.setAntialias(core.AntialiasAttrib.M_multisample)
        stage.setShader(core.Shader.make(core.Shader.SL_GLSL, shader.VERTEX, shader.FRAGMENT))
        stage.setShaderInputs(haze=HAZE, z_is_up=float(axis == "z"), texel=1 / _SHADOW_PIXELS)
        stage.setShaderInputs(grid=0.0, finish=(0, 1), glow=(0, 0, 0), has_maps=0.0)
        stage.setShaderInputs(is_decoration=0.0, kept_radius=0.0)
        stage.setShaderInputs(kept_low=(0, 0, 0), kept_high=(0, 0, 0))
        stage.setShaderInputs(**dict.fromkeys(MAPS.values(), plain_texture((255, 255, 255))))
        stage.setShaderInput("normal_map", plain_texture((128, 128, 255)))
        self.center_on((0, 0, 0))

    def center_on(self, place: VectorLike) -> None:
        """Shadows reach 24 m from this place, such as the hero's. Call it every frame."""
        middle = checks.vector(place, "place")
        # In whole pixels of the shadow, or its edges would crawl.
        axes, pixel = np.array(self._sun.getMat().getUpper3()), _SHADOWED / _SHADOW_PIXELS
        snapped = (axes @ middle / pixel).round() * pixel @ axes
        self._sun.setPos(self._to_sun * _SUN_DISTANCE + snapped)
        self._sky.setPos(middle)


def keep_in_sight(stage: Any, character: Character) -> None:
    """Cut a hole in any decoration that hides its capsule, under a parent that has `Lighting`."""
    feet, up, radius = character.draw_position, character.up, character.radius
    ends = feet + up * radius, feet + up * (character.height - radius)
    low, high = map(stage.getNetTransform().getMat().xformPoint, ends)
    stage.setShaderInputs(kept_low=low, kept_high=high, kept_radius=radius)


def unlit(node: Any) -> Any:
    """In its own colours, and casting no shadow."""
    node.setShaderOff()
    node.setLightOff()
    node.hide(_SEEN_BY_THE_SUN)
    return node


def translucent(node: Any) -> Any:
    """Lit, but seen through."""
    node.setTransparency(core.TransparencyAttrib.M_alpha)
    node.setDepthWrite(False)
    node.hide(_SEEN_BY_THE_SUN)
    return node


def _sky() -> Any:
    points, normals, faces = capsule_mesh(np.zeros(3), np.zeros(3), 200.0, 200.0)
    height = np.sqrt(np.maximum(normals[:, 1:2], 0))
    colors = HAZE + np.subtract((0.36, 0.58, 0.88), HAZE) * height
    sky = unlit(mesh_node("sky", faces, vertex=points, color=colors))
    sky.setAttrib(core.ColorAttrib.makeVertex())
    sky.setTwoSided(True)
    sky.setBin("background", 0)
    sky.setDepthWrite(False)
    return sky
