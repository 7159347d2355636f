"""How the triangles of a glTF scene look: their normals, colours and materials."""

from typing import NamedTuple

import numpy as np

from footwork.formats.gltf import Gltf, pick, validated
from footwork.formats.gltf_scene import element_indices
from footwork.formats.gltf_schema import Primitive, Sampler, as_index
from footwork.formats.gltf_skins import attribute, main_texture, paint_of, uvs_of
from footwork.formats.motion import Finish
from footwork.math import portable, quaternions
from footwork.math.rotations import Floats


class Material(NamedTuple):
    color: tuple[float, ...]  # Linear RGBA.
    image: bytes | None = None  # PNG or JPEG.
    finish: Finish | None = None
    sampler: Sampler = Sampler()


class Corners(NamedTuple):
    """Each is (triangles, 3, n), if the file gives it."""

    normals: Floats | None = None
    uvs: Floats | None = None
    colors: Floats | None = None  # Linear RGB or RGBA.


def material_of(gltf: Gltf, primitive: Primitive) -> Material:
    material, document = Material(*paint_of(gltf, primitive)), gltf.document
    use = main_texture(gltf, primitive)
    index = as_index(use and pick(document.textures, use.index, "texture").sampler)
    if index is None:
        return material
    return material._replace(sampler=validated(Sampler, pick(document.samplers, index, "sampler")))


def corners_of(gltf: Gltf, primitive: Primitive, matrices: Floats) -> Corners:
    """In step with the triangles that `read_gltf` makes of a primitive, placed by `matrices`."""
    linear = matrices[:, :3, :3]
    sizes = portable.determinant(linear)
    faces = element_indices(gltf, primitive, gltf.count(primitive.attributes["POSITION"]))
    gltf.spend(faces.size * len(matrices))
    copies = np.where(sizes[:, None, None] < 0, faces[:, ::-1], faces)
    normals = attribute(gltf, primitive, "NORMAL", "VEC3")
    if normals is not None and sizes.all() and "JOINTS_0" not in primitive.attributes:
        turns = portable.inverse(linear).mT[:, None, None]
        normals = quaternions.unit(portable.transformed(turns, normals[copies])).reshape(-1, 3, 3)
    else:
        normals = None
    colors = None
    if (index := primitive.attributes.get("COLOR_0")) is not None:
        is_rgb = pick(gltf.document.accessors, index, "accessor").type == "VEC3"
        colors = attribute(gltf, primitive, "COLOR_0", "VEC3" if is_rgb else "VEC4")
    others = uvs_of(gltf, primitive), colors
    return Corners(normals, *(None if e is None else e[copies.reshape(-1, 3)] for e in others))
