"""Reads a mesh file of any supported kind, and its markup."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from footwork import files
from footwork.errors import InputError
from footwork.formats.mesh import MeshFile
from footwork.formats.obj import read_obj
from footwork.formats.ply import read_ply
from footwork.formats.stl import read_stl

_SUFFIXES = (".obj", ".gltf", ".glb", ".vrm", ".fbx", ".stl", ".ply")
_MARKUP_SUFFIXES = (".markup.toml", ".markup.TOML", ".MARKUP.TOML")


def read_mesh(path: Path, assets: files.PathLike | None) -> MeshFile:
    suffix, content = files.read_one_of(path, _SUFFIXES, "level")
    if read := {".obj": read_obj, ".stl": read_stl, ".ply": read_ply}.get(suffix):
        return MeshFile(read(content, path.stem), [])
    from footwork.formats.gltf import open_gltf  # Its schema is slow to import.
    from footwork.formats.gltf_scene import read_gltf

    mesh = read_gltf(open_gltf(content, path, assets))
    if suffix != ".fbx" or not mesh.nodes:
        return mesh
    heights = abs(mesh.nodes[0].matrix[1, :3])  # Its root node brings it to metres with Y up.
    return mesh._replace(stated=("z" if heights[2] > heights[1] else "y", float(heights.max())))


def read_markup(path: Path, given: object) -> tuple[Mapping[str, Any], object]:
    """The markup that was given, or else that beside the mesh, and what to call it in errors."""
    if isinstance(given, Mapping):
        return given, "markup"
    names = [f"{path.stem}{suffix}" for suffix in _MARKUP_SUFFIXES]
    source = files.first_named(path.parent, names) if given is None else files.as_path(given)
    if source is None:
        return {}, path.parent / names[0]
    document = files.read_toml(source)
    # A failed save leaves such a file, and the level would lose its platforms and water unnoticed.
    if not document and not files.as_text(files.read_bytes(source)).strip():
        raise InputError(
            f"{source}: the markup file is empty; "
            "if the level needs no markup, delete it or put `version = 1` in it"
        )
    return document, source
