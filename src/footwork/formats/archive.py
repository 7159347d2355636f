"""NumPy archives with no pickles, checked as they are read: databases, models and saves."""

import io
import json
import math
import struct
import tokenize
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, Self

import numpy as np
from numpy.typing import NDArray

from footwork import checks, files
from footwork.errors import InputError
from footwork.math.rotations import Floats

FORMAT_VERSION = 1

# Bytes that any file may unpack to, and how many more for each that it has.
_FREE_BYTES, _MOST_PACKING = 32 << 20, 50


class Archive:
    """`about` is what is not an array."""

    def __init__(self, about: dict[str, Any], arrays: dict[str, NDArray[Any]]) -> None:
        self.about, self.arrays = about, arrays

    def floats(self, name: str, *shape: int | None) -> Floats:
        return checks.floats(self.arrays[name], name, *shape)

    def save(self, path: files.PathLike, kind: str) -> None:
        with files.replacing(path) as file:
            self.write(file, kind)

    def write(self, file: IO[bytes], kind: str) -> None:
        about = json.dumps({"kind": kind, "version": FORMAT_VERSION, **self.about})
        arrays: dict[str, Any] = {"about": np.frombuffer(about.encode(), np.uint8), **self.arrays}
        np.savez_compressed(file, allow_pickle=False, **arrays)

    @classmethod
    @contextmanager
    def opened(cls, path: files.PathLike, *kinds: str) -> Iterator[Self]:
        """Whatever goes wrong inside is blamed on the file, by name."""
        content = files.read_bytes(path)
        with files.naming(path), cls.unpacked(content, *kinds) as archive:
            yield archive

    @classmethod
    @contextmanager
    def unpacked(cls, content: bytes, *kinds: str) -> Iterator[Self]:
        """Whatever goes wrong inside becomes an `InputError`."""
        try:
            arrays = _arrays_in(content)
            if "about" not in arrays:
                raise InputError(f"it is not a {kinds[0]}")
            about = json.loads(arrays.pop("about").tobytes())
            if about["kind"] not in kinds:
                raise InputError(f"it is a {about['kind']}, not a {kinds[0]}")
            files.check_version(about["version"], FORMAT_VERSION)
            yield cls(about, arrays)
        except InputError:
            raise
        except (
            *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
            *(LookupError, TypeError, ValueError, AttributeError, OverflowError),
            *(struct.error, SyntaxError, tokenize.TokenError),
        ) as error:
            raise InputError(f"it is damaged, or not a {kinds[0]} ({error!r})") from None


def _arrays_in(content: bytes) -> dict[str, NDArray[Any]]:
    """`numpy.load` would take the memory for whatever shape a header claims."""
    archive, arrays = zipfile.ZipFile(io.BytesIO(content)), {}
    most = min(_FREE_BYTES + _MOST_PACKING * len(content), files.MOST_BYTES)
    if sum(each.file_size for each in archive.infolist()) > most:
        raise InputError(f"it unpacks to over {most:,} bytes, the limit for a file of its size")
    for each in archive.infolist():
        # `zipfile` stops at the declared size only for these methods, and only if asked to.
        if each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("it is compressed in a way that NumPy never writes")
        with archive.open(each) as packed:
            member = io.BytesIO(data := packed.read(each.file_size))
        np.lib.format.read_magic(member)
        shape, is_fortran, kind = np.lib.format.read_array_header_1_0(member)
        if kind.kind not in "biuf":
            raise InputError(f"it is damaged: {each.filename} does not hold real numbers")
        values = np.frombuffer(data, kind, math.prod(shape), member.tell())
        arrays[each.filename.removesuffix(".npy")] = values.reshape(
            shape, order="F" if is_fortran else "C"
        )
    return arrays
