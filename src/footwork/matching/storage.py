"""The files of databases and models: NumPy archives with no pickles, checked as they are read."""

import dataclasses
import io
import json
import math
import struct
import tokenize
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from footwork import checks, files
from footwork.errors import InputError
from footwork.formats.motion import SkinPart
from footwork.matching.features import Features
from footwork.math.rotations import Floats
from footwork.rig.naming import Leg
from footwork.rig.skeleton import Skeleton, frozen

FORMAT_VERSION = 1
DATABASE, MODEL = "motion database", "learned model"

# Bytes that any file may unpack to, and how many more for each that it has.
_FREE_BYTES, _MOST_PACKING = 32 << 20, 50


class Archive:
    """`about` is what is not an array."""

    def __init__(self, about: dict[str, Any], arrays: dict[str, NDArray[Any]]) -> None:
        self.about, self.arrays = about, arrays

    def floats(self, name: str, *shape: int | None) -> Floats:
        return checks.floats(self.arrays[name], name, *shape)

    def save(self, path: files.PathLike, kind: str) -> None:
        about = json.dumps({"kind": kind, "version": FORMAT_VERSION, **self.about})
        arrays: dict[str, Any] = {"about": np.frombuffer(about.encode(), np.uint8), **self.arrays}
        with files.replacing(path) as file:
            np.savez_compressed(file, allow_pickle=False, **arrays)

    def put_skeleton(self, skeleton: Skeleton) -> None:
        parts = {"hips": skeleton.hips} | {
            f"{side}_{part}": joint
            for side, leg in zip(("left", "right"), skeleton.legs, strict=True)
            for part, joint in zip(Leg._fields, leg, strict=True)
        }
        self.about |= {
            "joints": skeleton.names,
            "parents": skeleton.parents,
            "body": {part: skeleton.names[joint] for part, joint in parts.items()},
            "skin_parts": len(skeleton._skin),
        }
        self.arrays |= {"offsets": skeleton.offsets, "rest": skeleton.rotations}
        self.arrays["tips"] = skeleton._tips
        for number, part in enumerate(skeleton._skin):
            image = part.image and np.frombuffer(part.image, np.uint8)
            for name, values in (part._asdict() | {"image": image}).items():
                if values is not None:
                    self.arrays[f"skin_{number}_{name}"] = np.asarray(values)

    def skeleton(self) -> Skeleton:
        about = self.about
        pose = self.arrays["offsets"], self.arrays["rest"]
        skeleton = Skeleton(about["joints"], about["parents"], *pose, joints=about["body"])
        if not skeleton.leg_length:
            raise InputError("its skeleton has no legs")
        skeleton._tips = frozen(self.floats("tips", len(skeleton), 3))
        parts = range(checks.count(about["skin_parts"], "skin_parts", 0, len(self.arrays)))
        skeleton._skin = tuple(self._skin_part(f"skin_{n}_", len(skeleton)) for n in parts)
        return skeleton

    def _skin_part(self, prefix: str, joints: int) -> SkinPart:
        vertices = self.floats(prefix + "vertices", None, 3)

        def each(name: str, size: int) -> Any:
            is_there = prefix + name in self.arrays or name in ("joints", "weights")
            return self.floats(prefix + name, len(vertices), size) if is_there else None

        image = self.arrays.get(prefix + "image")
        return SkinPart(
            vertices,
            each("normals", 3),
            checks.indices(self.arrays[prefix + "faces"], "faces", len(vertices)),
            np.clip(each("joints", 4), 0, joints - 1).astype(np.int64),
            each("weights", 4),
            self.floats(prefix + "bind", joints, 4, 4),
            tuple(self.floats(prefix + "color", 4).tolist()),
            each("uvs", 2),
            None if image is None else image.tobytes(),
        )

    def put_features(self, features: Features) -> None:
        self.about["features"] = dataclasses.asdict(features)

    def features(self) -> Features:
        return Features(**self.about["features"])


@contextmanager
def opened(path: files.PathLike, *kinds: str) -> Iterator[Archive]:
    """Whatever goes wrong inside is blamed on the file, by name."""
    content = files.read_bytes(path)
    with files.naming(path):
        try:
            arrays = _arrays_in(content)
            if "about" not in arrays:
                raise InputError(f"it is not a {kinds[0]}")
            about = json.loads(arrays.pop("about").tobytes())
            if about["kind"] not in kinds:
                raise InputError(f"it is a {about['kind']}, not a {kinds[0]}")
            files.check_version(about["version"], FORMAT_VERSION)
            yield Archive(about, arrays)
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
        values = np.frombuffer(data, kind, math.prod(shape), member.tell())
        arrays[each.filename.removesuffix(".npy")] = values.reshape(
            shape, order="F" if is_fortran else "C"
        )
    return arrays
