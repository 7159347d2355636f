"""Reads a mesh file of any supported kind into parts."""

from pathlib import Path

from footwork import files
from footwork.errors import InputError, unknown_name
from footwork.formats.mesh import Part

_SUFFIXES = (".obj", ".gltf", ".glb", ".stl", ".ply")


def read_parts(path: Path) -> list[Part]:
    suffix = path.suffix.lower()
    if suffix not in _SUFFIXES and path.is_file():
        raise InputError(unknown_name("kind of level file", suffix, _SUFFIXES))
    content = files.read_bytes(path)
    if not content or content.isspace():
        raise InputError("the file is empty")
    # Each reader is imported when needed: together they would add half a second to start-up.
    if suffix == ".obj":
        from footwork.formats.obj import read_obj

        return read_obj(content, path.stem)
    if suffix in (".gltf", ".glb"):
        from footwork.formats.gltf_scene import read_gltf

        return read_gltf(content, path.parent)
    from footwork.formats.stl_ply import read_ply, read_stl

    return (read_stl if suffix == ".stl" else read_ply)(content, path.stem)
