"""STL, binary or text."""

import re

import numpy as np

from footwork import files
from footwork.errors import InputError
from footwork.formats.mesh import Part, check_count

_HEADER = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attributes", "<u2")])
_SOLID = re.compile(r"^[ \t]*solid\b(.*)", re.IGNORECASE | re.MULTILINE)


def read_stl(content: bytes, default_name: str) -> list[Part]:
    # Binary files may also begin with "solid", but only they hold zero bytes.
    if b"\0" in content:
        return [_binary(content, default_name)]
    _, *pieces = _SOLID.split(files.as_text(content).replace("\r", "\n"))
    if not pieces:
        raise InputError("not an STL file: no line begins with 'solid'")
    solids = zip(pieces[::2], pieces[1::2], strict=True)
    return [_solid(body.lower(), name.strip() or default_name) for name, body in solids]


def _binary(content: bytes, name: str) -> Part:
    count = int.from_bytes(content[_HEADER - 4 : _HEADER], "little")
    size = _HEADER + count * _FACET.itemsize
    if len(content) < size:
        raise InputError(
            f"a binary STL of {count:,} triangles has {size:,} bytes, but this has "
            f"{len(content):,}; is it cut short, or text that is not UTF-8?"
        )
    if len(content) > size and (len(content) - size) % _FACET.itemsize == 0:
        held = (len(content) - _HEADER) // _FACET.itemsize
        raise InputError(f"its header counts {count:,} triangles, but it holds {held:,}")
    check_count(count)
    return Part(np.frombuffer(content, _FACET, count, _HEADER)["corners"].astype(float), name, "")


def _solid(text: str, name: str) -> Part:
    facets, ended, _ = text.rpartition("endsolid")
    if not ended:
        raise InputError(f"solid {name!r} has no 'endsolid'; is the file cut short?")
    corners = re.findall(r"vertex\s+(\S+)\s+(\S+)\s+(\S+)", facets)
    if len(corners) != 3 * facets.count("endfacet"):
        raise InputError(f"solid {name!r} has a facet without exactly 3 vertices")
    try:
        return Part(np.array(corners, float).reshape(-1, 3, 3), name, "")
    except ValueError as error:
        raise InputError(f"solid {name!r}: {error}") from None
