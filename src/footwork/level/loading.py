"""Reads a mesh file of any supported kind into parts."""

from pathlib import Path

from footwork import files
from footwork.errors import InputError, unknown_name
from footwork.formats.mesh import Part
from footwork.formats.obj import read_obj
from footwork.formats.ply import read_ply
from footwork.formats.stl import read_stl

_SUFFIXES = (".obj", ".gltf", ".glb", ".stl", ".ply")


def read_parts(path: Path) -> list[Part]:
    suffix = path.suffix.lower()
    if suffix not in _SUFFIXES and path.is_file():
        raise InputError(unknown_name("kind of level file", suffix, _SUFFIXES))
    content = files.read_bytes(path)
    if not content or content.isspace():
        raise InputError("the file is empty")
    if suffix in (".gltf", ".glb"):
        from footwork.formats.gltf_scene import read_gltf  # Its schema is slow to import.

        return read_gltf(content, path.parent)
    return {".obj": read_obj, ".stl": read_stl, ".ply": read_ply}[suffix](content, path.stem)
