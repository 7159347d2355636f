"""Wavefront OBJ: vertices, faces, and the object and material that each face is under."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from footwork.errors import InputError
from footwork.formats.mesh import Part
from footwork.formats.polygons import Indices, triangulate

_NO_GROUP = ("", "default", "(null)", "off")


@dataclass
class _Words:
    """The file's numbers, still as text, with their lines for error messages."""

    coordinates: list[str] = field(default_factory=list)
    vertex_lines: list[int] = field(default_factory=list)
    corners: list[str] = field(default_factory=list)
    face_sizes: list[int] = field(default_factory=list)
    face_lines: list[int] = field(default_factory=list)
    tags: dict[int, tuple[str, str]] = field(default_factory=dict)  # From this face on.


def read_obj(content: bytes, default_name: str) -> list[Part]:
    # Only names can hold anything but ASCII, so a stray encoding harms no geometry.
    text = content.decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError("not UTF-8 text; save it as UTF-8")
    words = _split(text, default_name)
    vertex_lines, sizes = np.array(words.vertex_lines, int), np.array(words.face_sizes, int)

    vertices = _numbers(words.coordinates, float, vertex_lines.repeat(3)).reshape(-1, 3)
    if not np.isfinite(vertices).all():
        line = vertex_lines[~np.isfinite(vertices).all(axis=1)][0]
        raise InputError(f"line {line}: the vertex is NaN or infinite")

    corner_lines = np.repeat(np.array(words.face_lines, int), sizes)
    corners = [word.partition("/")[0] for word in words.corners] if "/" in text else words.corners
    given = _numbers(corners, int, corner_lines)
    # A negative index counts back from the last vertex above its face.
    indices = given - 1
    backward = given < 0
    indices[backward] += np.searchsorted(vertex_lines, corner_lines[backward]) + 1
    for bad in np.flatnonzero((indices < 0) | (indices >= len(vertices)))[:1]:
        raise InputError(
            f"line {corner_lines[bad]}: vertex index {given[bad]} is out of range, "
            f"as the file has {len(vertices)} vertices, counted from 1"
        )

    triangles = vertices[triangulate(vertices, indices, sizes)]
    starts = np.concatenate([[0], np.cumsum(sizes - 2)])[[*words.tags, len(sizes)]]
    spans = zip(itertools.pairwise(starts), words.tags.values(), strict=True)
    return [Part(triangles[start:stop], *tags) for (start, stop), tags in spans]


def _split(text: str, default_name: str) -> _Words:
    found = _Words(tags={0: (default_name, "")})
    owner, name, material, carried = default_name, default_name, "", ""
    for number, line in enumerate(text.splitlines(), 1):
        if carried or "\\" in line:
            line, carried = carried + line.rstrip(), ""
            if line.endswith("\\") and line.split()[0] in ("v", "f"):
                carried = line[:-1] + " "
                continue
        words = (line.partition("#")[0] if "#" in line else line).split()
        keyword = words.pop(0) if words else ""
        if keyword == "f" and len(words) >= 3:
            found.corners += words
            found.face_sizes.append(len(words))
            found.face_lines.append(number)
        elif keyword == "v" and len(words) >= 3:
            found.coordinates += words[:3]
            found.vertex_lines.append(number)
        elif keyword in ("v", "f"):
            what = "a vertex needs 3 numbers" if keyword == "v" else "a face needs 3 corners"
            raise InputError(f"line {number}: {what} but has {len(words)}; is the file cut short?")
        elif keyword == "surf":
            raise InputError(f"line {number}: free-form surfaces are not supported; export a mesh")
        elif keyword in ("o", "g", "usemtl"):
            label = line.strip()[len(keyword) :].partition(" # ")[0].strip()
            if keyword == "usemtl":
                material = label
            elif keyword == "o":
                owner = name = label or default_name
            else:
                name = owner if label in _NO_GROUP else label
            found.tags[len(found.face_sizes)] = (name, material)
    return found


def _numbers(words: list[str], kind: Callable[[str], Any], lines: Indices) -> NDArray[Any]:
    unread = iter(words)
    try:
        return np.fromiter(map(kind, unread), np.dtype(kind), len(words))  # type: ignore[call-overload,no-any-return]
    except (ValueError, OverflowError):
        bad = len(words) - sum(1 for _ in unread) - 1
        what = "a number" if kind is float else "a vertex index"
        raise InputError(f"line {lines[bad]}: {words[bad][:40]!r} is not {what}") from None
