"""PLY, binary or text, with faces of any mix of sizes."""

import re
import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from footwork.errors import InputError
from footwork.formats.mesh import Part
from footwork.formats.polygons import triangulate

_BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_TYPES = {
    name: code
    for code, names in {
        "b": "char int8",
        "B": "uchar uint8",
        "h": "short int16",
        "H": "ushort uint16",
        "i": "int int32",
        "I": "uint uint32",
        "f": "float float32",
        "d": "double float64",
    }.items()
    for name in names.split()
}


class _Property(NamedTuple):
    name: str
    value: np.dtype[Any]
    size: np.dtype[Any] | None  # For a list, the type of its length.


class _Element(NamedTuple):
    name: str
    rows: int
    properties: list[_Property]


class _Column(NamedTuple):
    values: NDArray[Any]  # Lists lie end to end.
    sizes: NDArray[np.int64]


def read_ply(content: bytes, default_name: str) -> list[Part]:
    end = re.search(rb"[\r\n][ \t]*end_header[ \t]*(?:\r?\n|\r)", content)
    if not end or not content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"ply"):
        raise InputError("not a PLY file, or its header is cut short or not UTF-8")
    elements, is_text = _header(content[: end.start()].decode(errors="replace"))
    body = content[end.end() :]
    if is_text:
        try:
            body = np.array(body.split(), float).tobytes()  # Now it is binary, and all doubles.
        except ValueError as error:
            raise InputError(str(error)) from None

    start, found = 0, {}
    for element in elements:
        try:
            found[element.name], start = _columns(element, body, start)
        except (struct.error, ValueError, OverflowError):
            raise InputError(
                f"it does not hold the {element.rows:,} {element.name} rows that its header "
                "promises; is the file cut short?"
            ) from None
    if body[start:] if is_text else body[start:].strip():
        raise InputError("it holds more rows than its header promises")
    points, faces = found.get("vertex", {}), found.get("face", {})
    lists = faces.get("vertex_indices") or faces.get("vertex_index")
    if lists is None:
        return []
    if not all(axis in points and (points[axis].sizes == 1).all() for axis in "xyz"):
        raise InputError("its vertices have no x, y and z")
    vertices = np.stack([points[axis].values for axis in "xyz"], axis=1).astype(float)
    for bad in lists.values[~((lists.values >= 0) & (lists.values < len(vertices)))][:1]:
        raise InputError(f"vertex index {bad:.0f} is out of range, as there are {len(vertices)}")
    for bad in lists.values[lists.values % 1 != 0][:1]:
        raise InputError(f"vertex index {bad} is not a whole number")
    if lists.sizes.min() < 3:
        raise InputError(f"face {lists.sizes.argmin()} has fewer than 3 corners")
    corners = triangulate(vertices, lists.values.astype(np.int64), lists.sizes)
    return [Part(vertices[corners], default_name, "")]


def _header(text: str) -> tuple[list[_Element], bool]:
    elements: list[_Element] = []
    encoding = "ascii"

    def dtype(name: str) -> np.dtype[Any]:
        code = _TYPES[name]
        return np.dtype(_BYTE_ORDERS[encoding] + ("d" if encoding == "ascii" else code))

    for number, line in enumerate(text.splitlines(), 1):
        match line.split():
            case ["format", name, _] if name in _BYTE_ORDERS:
                encoding = name
            case ["element", name, rows] if rows.isdecimal():
                elements.append(_Element(name, int(rows[:20]), []))
            case ["property", "list", size, value, name] if elements and {size, value} <= {*_TYPES}:
                elements[-1].properties.append(_Property(name, dtype(value), dtype(size)))
            case ["property", value, name] if elements and value in _TYPES:
                elements[-1].properties.append(_Property(name, dtype(value), None))
            case ["format" | "element" | "property", *_]:
                raise InputError(f"line {number} of the header is not valid: {line[:80]!r}")
    return [e for e in elements if e.rows and e.properties], encoding == "ascii"


def _row(element: _Element, body: bytes, start: int) -> tuple[list[tuple[Any, ...]], int]:
    row = []
    for _, value, size in element.properties:
        count = 1
        if size is not None:
            count = int(struct.unpack_from(size.str[0].strip("|") + size.char, body, start)[0])
            start += size.itemsize
        row.append(struct.unpack_from(f"{value.str[0].strip('|')}{count}{value.char}", body, start))
        start += count * value.itemsize
    return row, start


def _columns(element: _Element, body: bytes, start: int) -> tuple[dict[str, _Column], int]:
    """An element's values by property, and where the next element starts."""
    least = sum((value if size is None else size).itemsize for _, value, size in element.properties)
    if start + least * element.rows > len(body):
        raise ValueError
    first, after_first = _row(element, body, start)
    stride, columns, offset = after_first - start, {}, start
    # Nearly always every row is laid out like the first, and NumPy can read them all at once.
    if start + stride * element.rows <= len(body):
        for (name, value, size), sample in zip(element.properties, first, strict=True):
            if size is not None:
                if (np.ndarray(element.rows, size, body, offset, (stride,)) != len(sample)).any():
                    break
                offset += size.itemsize
            shape, strides = (element.rows, len(sample)), (stride, value.itemsize)
            values = np.ndarray(shape, value, body, offset, strides)
            columns[name] = _Column(values.ravel(), np.full(element.rows, len(sample)))
            offset += len(sample) * value.itemsize
        else:
            return columns, start + stride * element.rows

    rows = []
    for _ in range(element.rows):
        row, start = _row(element, body, start)
        rows.append(row)
    for (name, _, _), lists in zip(element.properties, zip(*rows, strict=True), strict=True):
        values = np.array([value for each in lists for value in each])
        columns[name] = _Column(values, np.array([len(each) for each in lists]))
    return columns, start
