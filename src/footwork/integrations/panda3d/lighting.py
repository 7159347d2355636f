"""One sun with shadows, a sky, haze, and a grid of metres on the level."""

from typing import Any

import numpy as np
from panda3d import core

from footwork.integrations.panda3d.nodes import mesh_node
from footwork.math import Vec3
from footwork.rig.flesh import capsule_mesh

HAZE = (0.8, 0.87, 0.93)

_TO_SUN = Vec3(0.4, 0.8, -0.42).unit()
_SHADOWED, _SHADOW_PIXELS, _SUN_DISTANCE = 48.0, 2048, 60.0
_SUN_S_VIEW = core.BitMask32.bit(1)

_VERTEX = """
#version 120
uniform mat4 p3d_ModelViewProjectionMatrix, p3d_ModelViewMatrix;
uniform mat3 p3d_NormalMatrix;
uniform vec4 p3d_ColorScale;
uniform struct { vec4 position; sampler2DShadow shadowMap; mat4 shadowViewMatrix; }
    p3d_LightSource[1];
attribute vec4 p3d_Vertex, p3d_Color;
attribute vec3 p3d_Normal;
attribute vec2 p3d_MultiTexCoord0;
varying vec3 own, own_normal, seen, seen_normal;
varying vec4 color, shadowed;
varying vec2 uv;

void main() {
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
    own = p3d_Vertex.xyz, own_normal = p3d_Normal, uv = p3d_MultiTexCoord0;
    color = p3d_Color * p3d_ColorScale;
    seen = (p3d_ModelViewMatrix * p3d_Vertex).xyz;
    seen_normal = normalize(p3d_NormalMatrix * p3d_Normal);
    // Looked up from a little toward the sun's side, so that a face does not shade itself.
    vec3 lift = seen_normal * sign(dot(seen_normal, p3d_LightSource[0].position.xyz)) * 0.04;
    shadowed = p3d_LightSource[0].shadowViewMatrix * vec4(seen + lift, 1.0);
}
"""
_FRAGMENT = """
#version 120
uniform struct { vec4 position; sampler2DShadow shadowMap; mat4 shadowViewMatrix; }
    p3d_LightSource[1];
uniform sampler2D p3d_Texture0;
uniform mat4 p3d_ViewMatrix;
uniform vec3 haze;
uniform float grid, texel;
varying vec3 own, own_normal, seen, seen_normal;
varying vec4 color, shadowed;
varying vec2 uv;

float sunlit() {
    vec3 place = shadowed.xyz / shadowed.w;
    float lit = 0.0;
    for (float x = -0.6; x < 1.0; x += 1.2)
        for (float y = -0.6; y < 1.0; y += 1.2)
            lit += shadow2D(p3d_LightSource[0].shadowMap, place + vec3(x, y, 0.0) * texel).r;
    vec2 edge = abs(place.xy - 0.5);
    return mix(lit / 4.0, 1.0, smoothstep(0.42, 0.5, max(edge.x, edge.y)));
}

float squares() {
    vec3 way = abs(own_normal);
    vec2 place = way.y > 0.6 ? own.xz : way.x > way.z ? own.zy : own.xy;
    vec2 pixel = fwidth(place) + 1e-6, from_line = abs(fract(place + 0.5) - 0.5);
    vec2 line = 1.0 - smoothstep(vec2(0.0), pixel * 1.2 + 0.003, from_line);
    float check = mod(floor(place.x) + floor(place.y), 2.0) - 0.5;
    float sharp = 1.0 - smoothstep(0.03, 0.3, max(pixel.x, pixel.y));
    return 1.0 + grid * sharp * (0.04 * check - 0.14 * max(line.x, line.y));
}

void main() {
    vec3 normal = normalize(seen_normal), eye = normalize(-seen);
    if (grid > 0.0) normal *= sign(dot(normal, eye));
    vec3 sky = (p3d_ViewMatrix * vec4(0.0, 0.0, 1.0, 0.0)).xyz;
    float sun = dot(normal, normalize(p3d_LightSource[0].position.xyz));
    // Indoors there is no sun, so the rest of the light must tell faces apart too.
    vec3 light = mix(vec3(0.36, 0.32, 0.3), vec3(0.42, 0.47, 0.58), 0.5 + 0.5 * dot(normal, sky));
    light += 0.07 * sun + 0.16 * max(dot(normal, eye), 0.0);
    light += vec3(0.8, 0.7, 0.52) * max(sun, 0.0) * sunlit();
    vec4 paint = color * texture2D(p3d_Texture0, uv);
    // Walls are cool and ground is warm, so that one stands out against the other.
    paint.rgb *= mix(vec3(1.0), vec3(0.8, 0.92, 1.12), grid * step(abs(own_normal.y), 0.6));
    vec3 shade = paint.rgb * squares() * pow(light, vec3(1.0 / 1.7));
    gl_FragColor = vec4(mix(haze, shade, exp(-length(seen) / 170.0)), paint.a);
}
"""


class Lighting:
    """For all that is under `stage`, which has Y up."""

    def __init__(self, stage: Any) -> None:
        sun = core.DirectionalLight("sun")
        sun.setShadowCaster(True, _SHADOW_PIXELS, _SHADOW_PIXELS)
        sun.getLens().setFilmSize(_SHADOWED, _SHADOWED)
        sun.getLens().setNearFar(1.0, 2 * _SUN_DISTANCE)
        sun.setCameraMask(_SUN_S_VIEW)
        plain = core.NodePath("depth only")
        plain.setShaderOff(1)
        plain.setAttrib(core.ColorWriteAttrib.make(core.ColorWriteAttrib.C_off), 1)
        plain.setTwoSided(True, 1)
        sun.setInitialState(plain.getState())
        self._sun, self._sky = stage.attachNewNode(sun), _sky()
        self._sun.lookAt(core.Point3(-_TO_SUN), core.Vec3(0, 1, 0))
        self._sky.reparentTo(stage)
        stage.setLight(self._sun)
        stage.setShader(core.Shader.make(core.Shader.SL_GLSL, _VERTEX, _FRAGMENT))
        stage.setShaderInputs(haze=HAZE, grid=0.0, texel=1 / _SHADOW_PIXELS)

    def center_on(self, place: Vec3) -> None:
        """In whole pixels of the shadow, or its edges would crawl."""
        axes, pixel = np.array(self._sun.getMat().getUpper3()), _SHADOWED / _SHADOW_PIXELS
        snapped = (axes @ place / pixel).round() * pixel @ axes
        self._sun.setPos(_TO_SUN * _SUN_DISTANCE + snapped)
        self._sky.setPos(place)


def unlit(node: Any) -> Any:
    """In its own colours, and casting no shadow."""
    node.setShaderOff()
    node.setLightOff()
    node.hide(_SUN_S_VIEW)
    return node


def clear(node: Any) -> Any:
    """Lit, but seen through."""
    node.setTransparency(core.TransparencyAttrib.M_alpha)
    node.setDepthWrite(False)
    node.hide(_SUN_S_VIEW)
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
