"""A glTF or GLB file: its document, and the arrays that its accessors describe."""

import base64
import binascii
import io
import os
import re
import struct
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote

import numpy as np
import pydantic
from numpy.typing import NDArray

from footwork import extras, files
from footwork.errors import FootworkError, InputError
from footwork.formats.compression import DRACO, MESHOPT, decode_meshopt
from footwork.formats.gltf_schema import (
    BufferView,
    Document,
    Draco,
    Image,
    Meshopt,
    Texture,
    as_index,
)
from footwork.formats.isolating import run_apart
from footwork.formats.mesh import MOST_TRIANGLES

SUFFIXES = (".glb", ".gltf", ".vrm", ".fbx")
VISIBILITY = "KHR_node_visibility"
ASSETS = "FOOTWORK_ASSETS"

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_UNDERSTOOD = ("KHR_mesh_quantization", "EXT_mesh_gpu_instancing", VISIBILITY, DRACO, *MESHOPT)
_ONLY_APPEARANCE = re.compile(
    r"_(materials?|textures?|lights?|techniques|audio|animation)(_|$)|^VRM"
)

_MOST_VALUES = 5_000_000
# Numbers that any file may unpack to, and how many more for each byte that it has.
_FREE_NUMBERS, _NUMBERS_A_BYTE = 30_000_000, 4
MOST_PIXELS = 8192 * 8192
# The same for all the images that are turned into PNG. They take nothing from the meshes' share.
_FREE_PIXELS, _PIXELS_A_BYTE = 2 * MOST_PIXELS, 8

Item = TypeVar("Item")
Model = TypeVar("Model", bound=pydantic.BaseModel)


def pick(items: list[Item], index: int, what: str) -> Item:
    if index >= len(items):
        raise InputError(f"{what} index {index} is out of range, as the file has {len(items)}")
    return items[index]


def validated(kind: type[Model], data: Any) -> Model:
    """A part of a document, from JSON text or from what that holds."""
    try:
        return (kind.model_validate_json if isinstance(data, str) else kind.model_validate)(data)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"not valid glTF 2: {place}{': ' * bool(place)}{first['msg']}") from None


def open_gltf(content: bytes, path: Path, assets: files.PathLike | None = None) -> "Gltf":
    """An FBX file is turned into glTF first. Other files that it names must lie within `assets`."""
    wider = os.environ.get(ASSETS) or None if assets is None else files.as_path(assets)
    if path.suffix.lower() == ".fbx":
        extras.require("formats", "reading FBX")
        content = run_apart("footwork.formats.fbx:as_glb", "FBX", content)
    return Gltf(content, path.parent, wider)


class Gltf:
    def __init__(self, content: bytes, folder: Path, assets: files.PathLike | None = None) -> None:
        self._folder, self._size, self._spent = Path(os.path.realpath(folder)), len(content), 0
        self._allowed = [self._folder, *[Path(os.path.realpath(each)) for each in [assets] if each]]
        self._pixels_left = _FREE_PIXELS
        self.notes: list[str] = []
        self._unpacked: dict[int, bytes] = {}
        self._buffers: dict[int, bytes] = {}
        self._files: dict[Path, bytes] = {}
        self._images: dict[int, bytes | None] = {}
        self._floats: dict[object, NDArray[np.float64]] = {}
        text, self._binary = _chunks(content) if content.startswith(b"glTF") else (content, None)
        # The parser takes all its memory before any count is checked, and aborts if there is none.
        if sum(map(text.count, b",[{")) > _MOST_VALUES:
            raise InputError(f"its JSON has over {_MOST_VALUES:,} values")
        self.document = validated(Document, files.as_text(text, errors="replace"))
        for name in self.document.extensions_required:
            if name not in _UNDERSTOOD and not _ONLY_APPEARANCE.search(name):
                raise InputError(
                    f"needs the extension {name}, which footwork does not decode; "
                    "export the file without it"
                )

    def spend(self, numbers: int) -> None:
        """Before making them. Accessors can overlap or be empty, and meshes be used many times."""
        self._spent += numbers
        if self._spent > (most := _FREE_NUMBERS + _NUMBERS_A_BYTE * self._size):
            raise InputError(
                f"the file unpacks to over {most:,} numbers, the limit for {self._size:,} bytes"
            )

    def count(self, index: int) -> int:
        return pick(self.document.accessors, index, "accessor").count

    def floats(self, index: int, shape: str) -> NDArray[np.float64]:
        """An accessor's values, (count, width), as the numbers they stand for. They are shared."""
        if (index, shape) not in self._floats:
            stored = self._read(index, shape)
            self.spend(stored.size)
            with np.errstate(invalid="ignore"):
                values = stored.astype(np.float64)
            if not np.isfinite(values).all():
                raise InputError(f"accessor {index} holds NaN or infinity")
            if self.document.accessors[index].normalized and stored.dtype.kind != "f":
                values = np.maximum(values / np.iinfo(stored.dtype).max, -1.0)
            self._floats[index, shape] = values
        return self._floats[index, shape]

    def indices(self, index: int) -> NDArray[np.int64]:
        stored = self._read(index, "SCALAR")
        if stored.dtype.kind == "f":
            raise InputError(f"accessor {index} holds indices, which must be whole numbers")
        self.spend(stored.size)
        return stored[:, 0].astype(np.int64)

    def image(self, texture: int) -> bytes | None:
        """A texture's PNG or JPEG. One that is missing is no reason to refuse a skeleton."""
        if texture not in self._images:
            self._images[texture] = None
            try:
                source = _source_of(pick(self.document.textures, texture, "texture"))
                self._images[texture] = self._image(pick(self.document.images, source, "image"))
            except FootworkError as error:
                self.notes.append(f"texture {texture} is left out: {error}")
        return self._images[texture]

    def _image(self, image: Image) -> bytes:
        if image.uri is None:
            part = self._bytes_in(image.buffer_view or 0)
            self.spend(len(part) // 8)
            data = bytes(part)
        else:
            data = self._fetch(image.uri, "image")
        return data if data.startswith((b"\x89PNG", b"\xff\xd8")) else self._as_png(data)

    def _as_png(self, data: bytes) -> bytes:
        import PIL.Image

        try:
            with PIL.Image.open(io.BytesIO(data), formats=["WEBP", "BMP", "TGA"]) as picture:
                pixels = picture.width * picture.height
                if pixels > min(MOST_PIXELS, self._pixels_left + _PIXELS_A_BYTE * self._size):
                    raise PIL.Image.DecompressionBombError
                self._pixels_left -= pixels
                picture.save(png := io.BytesIO(), "PNG", compress_level=1)
        except PIL.Image.DecompressionBombError:
            raise InputError("its image has too many pixels, alone or with the others") from None
        except (OSError, ValueError):
            raise InputError(
                "its image is damaged, or is not PNG, JPEG, WebP, BMP or TGA"
            ) from None
        return png.getvalue()

    @cached_property
    def _from_draco(self) -> dict[int, NDArray[Any]]:
        """By accessor. All are decoded at once, as that takes a process."""
        jobs, targets = list[tuple[bytes, list[int]]](), []
        for primitive in (each for mesh in self.document.meshes for each in mesh.primitives):
            if DRACO in primitive.extensions:
                draco = validated(Draco, primitive.extensions[DRACO])
                ids = {
                    primitive.attributes[n]: id
                    for n, id in draco.attributes.items()
                    if n in primitive.attributes
                }
                self.spend(sum(map(self.count, ids)) // 2)
                jobs.append((bytes(self._bytes_in(draco.buffer_view)), list(ids.values())))
                targets += [primitive.indices, *ids]
        if not jobs:
            return {}
        extras.require("formats", "Draco compression", "DracoPy")
        decoded = run_apart("footwork.formats.compression:decode_draco", "Draco data", jobs)
        arrays = [values for mesh in decoded for values in mesh]
        self._size += sum(values.size for values in arrays) // _NUMBERS_A_BYTE
        return {i: values for i, values in zip(targets, arrays, strict=True) if i is not None}

    def _read(self, index: int, shape: str) -> NDArray[Any]:
        accessor = pick(self.document.accessors, index, "accessor")
        with files.naming(f"accessor {index}"):
            if accessor.type != shape:
                raise InputError(f"is {accessor.type} where {shape} is needed")
            if accessor.count > 3 * MOST_TRIANGLES:
                raise InputError(
                    f"has {accessor.count:,} items; the limit is {3 * MOST_TRIANGLES:,}"
                )
            component, width = accessor.component_type, _WIDTHS[shape]
            if accessor.buffer_view is None and index in self._from_draco:
                values = self._from_draco[index].astype(_COMPONENTS[component])
                if values.shape[1:] != (width,):
                    raise InputError(f"is not {shape} in its Draco data")
            elif accessor.buffer_view is None:
                zero = np.zeros(1, _COMPONENTS[component])
                values = np.broadcast_to(zero, (accessor.count, width))
            else:
                values = self._view(accessor, component, accessor.count, width)
            if sparse := accessor.sparse:
                rows = self._view(sparse.indices, sparse.indices.component_type, sparse.count, 1)
                if rows.max() >= accessor.count:
                    raise InputError(f"sparse index {rows.max()} is out of range")
                self.spend(values.size)
                values = values.copy()
                values[rows[:, 0]] = self._view(sparse.values, component, sparse.count, width)
            return values

    def _view(self, source: Any, component: int, count: int, width: int) -> NDArray[Any]:
        view = pick(self.document.buffer_views, source.buffer_view, "buffer view")
        dtype = np.dtype(_COMPONENTS[component])
        stride = view.byte_stride or dtype.itemsize * width
        data = self._bytes_in(source.buffer_view)[source.byte_offset :]
        if count and stride * (count - 1) + dtype.itemsize * width > len(data):
            raise InputError(f"reaches past the end of buffer view {source.buffer_view}")
        return np.ndarray((count, width), dtype, data, strides=(stride, dtype.itemsize))

    def _bytes_in(self, index: int) -> memoryview:
        view = pick(self.document.buffer_views, index, "buffer view")
        name = next((name for name in MESHOPT if name in view.extensions), None)
        if name and index not in self._unpacked:
            packed = validated(Meshopt, view.extensions[name])
            self.spend(packed.count * packed.byte_stride // 4)
            self._unpacked[index] = decode_meshopt(bytes(self._stored(packed)), packed)
        return memoryview(self._unpacked[index]) if name else self._stored(view)

    def _stored(self, view: BufferView) -> memoryview:
        return memoryview(self._buffer(view.buffer))[view.byte_offset :][: view.byte_length]

    def _buffer(self, index: int) -> bytes:
        if index not in self._buffers:
            buffer = pick(self.document.buffers, index, "buffer")
            data = self._binary or b"" if buffer.uri is None else self._fetch(buffer.uri, "buffer")
            if len(data) < buffer.byte_length:
                raise InputError(
                    f"buffer {index} is cut short: {len(data):,} of {buffer.byte_length:,} bytes"
                )
            self._buffers[index] = data
        return self._buffers[index]

    def _fetch(self, uri: str, kind: str) -> bytes:
        if uri[:5].lower() == "data:":
            try:
                return base64.b64decode(uri.partition(",")[2])
            except (binascii.Error, ValueError):
                raise InputError(f"an embedded {kind} is not valid base64") from None
        path = _within(self._folder, self._allowed, uri, kind)
        if path not in self._files:
            self._files[path] = files.read_bytes(path, max(files.MOST_BYTES - self._size, 0))
            self._size += len(self._files[path])
        return self._files[path]


def _source_of(texture: Texture) -> int:
    match texture.source, texture.extensions:
        case (int(source), _) | (None, {"EXT_texture_webp": {"source": source}}):
            if (index := as_index(source)) is not None:
                return index
    raise InputError("it has no image but in a format that is not read, such as KTX2")


def _within(folder: Path, allowed: list[Path], uri: str, kind: str) -> Path:
    """The file that a URI names. Its spelling is judged first: looking can reach a network."""
    relative = Path(unquote(uri).replace("\\", "/"))
    if re.search(r"^[\w+.-]+:|\0", str(relative)) or relative.anchor:
        raise InputError(f"{kind} {uri[:100]!r} is not in the file's own folder")
    spelled = Path(os.path.normpath(folder / relative))
    if not any(map(spelled.is_relative_to, allowed)):
        raise InputError(
            f"{kind} {uri[:100]!r} is not in the file's own folder; "
            f"allow a wider one with the environment variable {ASSETS}, or in Python with `assets`"
        )
    path = Path(os.path.realpath(files.as_path(spelled)))
    if not any(map(path.is_relative_to, allowed)):
        raise InputError(f"{kind} {uri[:100]!r} is a link that leads out of the file's own folder")
    return path


def _chunks(content: bytes) -> tuple[bytes, bytes | None]:
    """The JSON and the binary chunk of a GLB."""
    if len(content) < 20:
        raise InputError("the file is cut short within its header")
    version, size = struct.unpack_from("<II", content, 4)
    if version != 2:
        raise InputError(f"is glTF version {version}; footwork reads version 2")
    if len(content) < size:
        raise InputError(f"the file is cut short: {len(content):,} of {size:,} bytes")
    chunks: dict[bytes, bytes] = {}
    start = 12
    while start + 8 <= size and len(chunks) < 2:
        length, kind = struct.unpack_from("<I4s", content, start)
        if kind in (b"JSON", b"BIN\0"):
            chunks[kind] = content[start + 8 : start + 8 + length]
        start += 8 + length
    return chunks.get(b"JSON", b"").rstrip(b"\0"), chunks.get(b"BIN\0")
