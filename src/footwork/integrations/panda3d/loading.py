"""Loads a level together with its file's materials."""

import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from panda3d import core

from footwork import files
from footwork.errors import InputError
from footwork.formats.gltf import SUFFIXES, VISIBILITY, Gltf, open_gltf
from footwork.formats.gltf_looks import Corners, Material, corners_of, material_of
from footwork.formats.gltf_scene import read_gltf
from footwork.formats.mesh import MeshFile, Part
from footwork.integrations.panda3d.looks import TEXTURED, Batch, Look
from footwork.integrations.panda3d.materials import as_shown, is_opaque, paint
from footwork.integrations.panda3d.meshes import vertex_data
from footwork.level.frames import Frame
from footwork.level.level import Level
from footwork.level.loading import read_markup
from footwork.math import Vec3, portable, quaternions
from footwork.math.rotations import Axis, quaternion_matrix

_VOLUMES, _MOVING = ("trigger", "water", "gravity"), ("platform", "prop")
_PLAIN = Material((0.8, 0.8, 0.8, 1.0))


class _Kind(NamedTuple):
    """What the parts of one batch share."""

    material: int | None
    is_decoration: bool


class _Placed(NamedTuple):
    part: Part
    corners: Corners
    frame: Frame  # From the file to the shape that it goes with.


def load_level(
    path: files.PathLike,
    file_up: Axis = "y",
    up: Axis = "z",
    scale: float = 1,
    *,
    markup: files.PathLike | Mapping[str, Any] | None = None,
    assets: files.PathLike | None = None,
) -> Level:
    """As `Level.load`, but with Z up. `WorldView` and `node_from` then show its own materials.

    Those come from glTF and FBX files. The level can also be the shape of a piece or a prop.
    """
    level = Level.load(path, file_up, up, scale, markup=markup, assets=assets)
    read_materials(level, files.as_path(path), file_up, scale, markup, assets)
    return level


def read_materials(
    level: Level,
    path: Path,
    file_up: str,
    scale: float,
    markup: object = None,
    assets: files.PathLike | None = None,
) -> None:
    """For a level that was loaded with these arguments, and for its platforms and props."""
    if path.suffix.lower() not in SUFFIXES:
        return
    gltf = open_gltf(files.read_bytes(path), path, assets)
    mesh, objects = read_gltf(gltf), read_markup(path, markup)[0].get("object", {})
    primitives = [part.source[0] for part in mesh.parts if part.source]
    if not any(each.material is not None or "COLOR_0" in each.attributes for each in primitives):
        return
    materials: dict[int | None, Material] = {}
    shapes = level, *(plan.shape for plan in level._markup.platforms)
    batches: dict[Level, dict[_Kind, list[_Placed]]] = {shape: {} for shape in shapes}
    frame = Frame.between(file_up.lower(), level.up, scale)
    for part, shape, own, is_decoration in _shown_parts(gltf, mesh, objects, level, frame):
        assert part.source
        index, corners = part.source[0].material, Corners()
        try:
            materials[index] = materials.get(index) or material_of(gltf, part.source[0])
            corners = corners_of(gltf, *part.source)
        except InputError as error:  # It can be played all the same.
            gltf.notes.append(f"object {part.object!r} is drawn plain: {error}")
        named = part._replace(object=part.alias) if part.alias in shape._names else part
        batches[shape].setdefault(_Kind(index, is_decoration), []).append(
            _Placed(named, corners, own)
        )
    for shape, parts in batches.items():
        TEXTURED[shape] = Look(
            [_batch(k, parts[k], materials.get(k.material, _PLAIN)) for k in parts]
        )
    for note in gltf.notes[:1]:
        more = f" (and {len(gltf.notes) - 1} more)" * (len(gltf.notes) > 1)
        logging.getLogger("footwork").warning("footwork: %s: %s%s", path, note, more)


def _shown_parts(
    gltf: Gltf, mesh: MeshFile, objects: Mapping[str, Any], level: Level, frame: Frame
) -> Iterator[tuple[Part, Level, Frame, bool]]:
    """Each with the shape that it moves with, and whether markup ignores it. None is a volume."""
    kinds = {
        node.number: {**node.properties, **objects.get(node.name, {})}.get("kind", "").lower()
        for node in mesh.nodes
    }
    movers, shapes = (node for node in mesh.nodes if kinds[node.number] in _MOVING), {}
    for node, plan in zip(movers, level._markup.platforms, strict=True):
        # A prop's shape is in its object's axes, and a platform's in the level's.
        back = quaternion_matrix(np.array(plan.rotation)).T if plan.matter else np.eye(3)
        own = Frame(portable.product(back, frame.turn), frame.scale)
        shapes[node.number] = (
            plan.shape,
            Frame(own.turn, own.scale, -own.point(Vec3(*node.matrix[:3, 3]))),
        )
    hidden = {
        number
        for number in kinds
        if gltf.document.nodes[number].extensions.get(VISIBILITY) == {"visible": False}
    }
    for part in mesh.parts:
        taken_as = (kinds[n] for n in part.nodes if kinds[n] in (*_VOLUMES, *_MOVING, "ignore"))
        kind = next(taken_as, "")
        is_shown = kind not in _VOLUMES and hidden.isdisjoint(part.nodes)
        if is_shown and len(part.triangles):
            shape, own = next((shapes[n] for n in part.nodes if n in shapes), (level, frame))
            yield part, shape, own, kind == "ignore"


def _batch(kind: _Kind, placed: list[_Placed], material: Material) -> Batch:
    columns: dict[str, list[Any]] = {"vertex": [], "normal": [], "texcoord": [], "color": []}
    painted = paint(core.NodePath("state"), material)
    for part, (normals, uvs, colors), frame in placed:
        count = 3 * len(part.triangles)
        if normals is None:
            sides = np.diff(part.triangles, axis=1).swapaxes(0, 1)
            normals = quaternions.unit(np.cross(*sides)).repeat(3, axis=0)
        tints = np.ones((count, 4))
        if colors is not None:
            channels = 3 if is_opaque(material) else colors.shape[-1]
            tints[:, :channels] = colors.reshape(count, -1)[:, :channels]
        columns["vertex"].append(frame.points(part.triangles.reshape(-1, 3)))
        columns["normal"].append(portable.transformed(frame.turn, normals.reshape(-1, 3)))
        columns["texcoord"].append(np.zeros((count, 2)) if uvs is None else uvs.reshape(-1, 2))
        columns["color"].append(as_shown(tints) * tuple(painted.getColor()))
    painted.clearColor()
    painted.setShaderInput("is_decoration", float(kind.is_decoration))
    arrays = {name: np.concatenate(values) for name, values in columns.items()}
    arrays["texcoord"] = arrays["texcoord"] * (1, -1) + (0, 1)
    sizes = [len(each.part.triangles) for each in placed]
    names, parts = [each.part.object for each in placed], np.arange(len(placed)).repeat(sizes)
    return Batch(vertex_data(**arrays), painted.getState(), names, parts, kind.material is not None)
