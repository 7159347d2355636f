"""What a glTF primitive has besides its shape: the joints that move it, and its paint."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic.alias_generators import to_camel

from footwork import checks
from footwork.errors import InputError
from footwork.formats.gltf import Gltf, pick, validated
from footwork.formats.gltf_schema import Material, Primitive, Skin, TextureTransform, TextureUse
from footwork.formats.motion import Finish
from footwork.math.rotations import Floats

_MOST_SETS = 4  # Of four joints to a vertex.
_FINISH: dict[str, Any] = dict.fromkeys(
    ("name", "emissive_factor", "alpha_mode", "alpha_cutoff", "double_sided"), True
) | {"pbr_metallic_roughness": {"metallic_factor", "roughness_factor"}}


def inverse_binds(gltf: Gltf, skin: Skin) -> Floats:
    """(joints, 4, 4)."""
    if skin.inverse_bind_matrices is None:
        return np.tile(np.eye(4), (len(skin.joints), 1, 1))
    matrices = gltf.floats(skin.inverse_bind_matrices, "MAT4").reshape(-1, 4, 4).swapaxes(1, 2)
    if len(matrices) < len(skin.joints):
        raise InputError("its skin has too few inverse bind matrices")
    return matrices[: len(skin.joints)]


def attribute(gltf: Gltf, primitive: Primitive, name: str, shape: str) -> Floats | None:
    if name not in primitive.attributes:
        return None
    values = gltf.floats(primitive.attributes[name], shape)
    if len(values) != len(gltf.floats(primitive.attributes["POSITION"], "VEC3")):
        raise InputError(f"{name} differs in length from POSITION")
    return values


def influences(gltf: Gltf, primitive: Primitive) -> tuple[NDArray[np.int64], Floats] | None:
    """Each vertex's places in its skin's list of joints, and their weights, which sum to 1."""
    sets = [
        [attribute(gltf, primitive, f"{name}_{number}", "VEC4") for name in ("JOINTS", "WEIGHTS")]
        for number in range(_MOST_SETS)
    ]
    if not (sets := [each for each in sets if each[0] is not None and each[1] is not None]):
        return None
    slots, weights = np.concatenate(np.array(sets), axis=2)
    weights = np.maximum(weights, 0)
    weights[weights.sum(axis=1) == 0, 0] = 1
    return slots.astype(np.int64), weights / weights.sum(axis=1, keepdims=True)


def paint_of(
    gltf: Gltf, primitive: Primitive
) -> tuple[tuple[float, ...], bytes | None, Finish | None]:
    if primitive.material is None:
        return (0.8, 0.8, 0.8, 1.0), None, None
    material = pick(gltf.document.materials, primitive.material, "material")
    paint = material.pbr_metallic_roughness
    uses = _textures_of(material)
    images = {
        to_camel(key): image
        for key, use in uses.items()
        # A mesh keeps one set of texture coordinates.
        if use.tex_coord == next(iter(uses.values())).tex_coord and (image := gltf.image(use.index))
    }
    values = material.model_dump(include=_FINISH, by_alias=True, exclude_defaults=True)
    return paint.base_color_factor, images.pop("baseColorTexture", None), Finish(values, images)


def main_texture(gltf: Gltf, primitive: Primitive) -> TextureUse | None:
    """That of its base colour, or else any other."""
    if primitive.material is None:
        return None
    material = pick(gltf.document.materials, primitive.material, "material")
    return next(iter(_textures_of(material).values()), None)


def uvs_of(gltf: Gltf, primitive: Primitive) -> Floats | None:
    """Each vertex's place in its main texture, from the top left."""
    if not (use := main_texture(gltf, primitive)):
        return None
    change = validated(TextureTransform, use.extensions.get("KHR_texture_transform", {}))
    number = use.tex_coord if change.tex_coord is None else change.tex_coord
    if (uvs := attribute(gltf, primitive, f"TEXCOORD_{number}", "VEC2")) is None:
        return None
    checks.floats([*change.scale, *change.offset], "a texture's scale and offset", 4)
    uvs = uvs.clip(-checks.LARGEST, checks.LARGEST)  # Exporters leave anything in unused places.
    (u, v), cosine, sine = (
        (uvs * change.scale).T,
        math.cos(change.rotation),
        math.sin(change.rotation),
    )
    return np.asarray(np.stack([u * cosine + v * sine, v * cosine - u * sine], 1) + change.offset)


def _textures_of(material: Material) -> dict[str, TextureUse]:
    fields = *material.pbr_metallic_roughness, *material
    return {key: use for key, use in fields if isinstance(use, TextureUse)}
