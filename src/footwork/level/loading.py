"""Reads a mesh file of any supported kind, and its markup."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from footwork import files
from footwork.errors import InputError, unknown_name
from footwork.formats.mesh import MeshFile
from footwork.formats.obj import read_obj
from footwork.formats.ply import read_ply
from footwork.formats.stl import read_stl

_SUFFIXES = (".obj", ".gltf", ".glb", ".stl", ".ply")


def read_mesh(path: Path) -> MeshFile:
    suffix = path.suffix.lower()
    if suffix not in _SUFFIXES and path.is_file():
        raise InputError(unknown_name("kind of level file", suffix, _SUFFIXES))
    content = files.read_bytes(path)
    if not content or content.isspace():
        raise InputError("the file is empty")
    if suffix in (".gltf", ".glb"):
        from footwork.formats.gltf_scene import read_gltf  # Its schema is slow to import.

        return read_gltf(content, path.parent)
    read = {".obj": read_obj, ".stl": read_stl, ".ply": read_ply}[suffix]
    return MeshFile(read(content, path.stem), [])


def read_markup(path: Path, given: object) -> tuple[Mapping[str, Any], object]:
    """The markup that was given, or else that beside the mesh, and what to call it in errors."""
    if isinstance(given, Mapping):
        return given, "markup"
    source = path.parent / f"{path.stem}.markup.toml" if given is None else files.as_path(given)
    return {} if given is None and not source.exists() else files.read_toml(source), source
