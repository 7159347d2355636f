"""glTF's materials as render states. Without `Lighting`, the base colour and texture still show."""

import functools
import io
import logging
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import ArrayLike
from panda3d import core

from footwork.formats.gltf import MOST_PIXELS
from footwork.formats.gltf_looks import Material
from footwork.math.rotations import Floats

MAPS = {
    "normalTexture": "normal_map",
    "metallicRoughnessTexture": "finish_map",
    "emissiveTexture": "glow_map",
    "occlusionTexture": "shade_map",
}
"""The input of the shader for each of a material's other textures."""

_NEAREST = 9728
_WRAPS = {33071: core.SamplerState.WM_clamp, 33648: core.SamplerState.WM_mirror}


def as_shown(colors: ArrayLike) -> Floats:
    """RGBA for the screen, from linear light."""
    return np.asarray(np.clip(colors, 0, 1) ** (1 / 2.2, 1 / 2.2, 1 / 2.2, 1))


def is_opaque(material: Material) -> bool:
    """Then no alpha counts, whether of its colour, its texture or a vertex."""
    return not material.finish or material.finish[0].get("alphaMode") not in ("MASK", "BLEND")


def paint(node: Any, material: Material) -> Any:
    """Give a `NodePath` a material, and return it."""
    values, images = material.finish or ({}, {})
    mode, finish = values.get("alphaMode", "OPAQUE"), values.get("pbrMetallicRoughness", {})
    opaque = is_opaque(material)
    node.setColor(*as_shown([*material.color[:3], 1 if opaque else material.color[3]]))
    node.setTwoSided(values.get("doubleSided", False))
    if mode == "BLEND":
        node.setTransparency(core.TransparencyAttrib.M_dual)
    elif mode == "MASK":
        # glTF hides everything with a cutoff past 1, where Panda3D would end the process.
        least, test = values.get("alphaCutoff", 0.5), core.AlphaTestAttrib
        way = test.M_greater_equal if least <= 1 else test.M_never
        node.setAttrib(test.make(way, min(max(least, 0), 1)))

    sampler = material.sampler
    sampling = sampler.mag_filter == _NEAREST, sampler.wrap_s, sampler.wrap_t
    if material.image and (base := _texture(material.image, opaque, *sampling)):
        node.setTexture(base)
    if material.finish:
        maps = {MAPS[key]: _texture(image, True, *sampling) for key, image in images.items()}
        node.setShaderInputs(
            finish=(finish.get("metallicFactor", 1), finish.get("roughnessFactor", 1)),
            glow=tuple(values.get("emissiveFactor", (0, 0, 0))),
            has_maps=float(any(maps.values())),
            **{name: texture for name, texture in maps.items() if texture},
        )
    return node


def plain_texture(color: tuple[int, int, int]) -> Any:
    return _from_picture(PIL.Image.new("RGB", (1, 1), color))


@functools.lru_cache(64)
def _texture(image: bytes, opaque: bool, is_blocky: bool, *wraps: int) -> Any:
    """`None` if the image is damaged or huge. It is kept, since materials often share one."""
    try:
        with PIL.Image.open(io.BytesIO(image), formats=["PNG", "JPEG"]) as picture:
            if picture.width * picture.height > MOST_PIXELS:
                raise PIL.Image.DecompressionBombError
            texture = _from_picture(_in_bytes(picture).convert("RGB" if opaque else "RGBA"))
    except (OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError):
        logging.getLogger("footwork").warning("footwork: a damaged or huge texture is left out")
        return None
    state = core.SamplerState
    texture.minfilter, texture.anisotropic_degree = state.FT_linear_mipmap_linear, 4
    texture.magfilter = state.FT_nearest if is_blocky else state.FT_linear
    texture.wrap_u, texture.wrap_v = (_WRAPS.get(wrap, state.WM_repeat) for wrap in wraps)
    return texture


def _in_bytes(picture: PIL.Image.Image) -> PIL.Image.Image:
    """Pillow would clip 16 bits of grey to 8, and not scale them."""
    if not picture.mode.startswith("I"):
        return picture
    return PIL.Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))


def _from_picture(picture: PIL.Image.Image) -> Any:
    texture, kind = core.Texture(), core.Texture
    layout = kind.F_rgb if picture.mode == "RGB" else kind.F_rgba
    texture.setup2dTexture(*picture.size, kind.T_unsigned_byte, layout)
    texture.setAutoTextureScale(core.ATS_none)
    # Panda3D's first row is the bottom one.
    rows = picture.transpose(PIL.Image.Transpose.FLIP_TOP_BOTTOM).tobytes()
    texture.setRamImageAs(rows, picture.mode)
    return texture
