"""A world's whole state at one moment, and its form as bytes.

The bytes are `footwork` in ASCII, a CRC-32 of the rest, the length of a JSON header (both as
little-endian 32-bit numbers), that header, and then each column that the header lists. Columns
go by name, so one that a later version adds starts at zero when an older snapshot is read.
"""

import json
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from footwork import checks, files
from footwork.errors import InputError
from footwork.math import Vec3
from footwork.modes.mode import state_class
from footwork.modes.registry import MODES
from footwork.modes.settings import Settings
from footwork.movement.body import Body
from footwork.movement.names import key_of

FORMAT_VERSION = 1
_MAGIC = b"footwork"
_PREFIX = struct.Struct("<8sII")
_LEAST_BYTES_A_CHARACTER = 64


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot:
    """Made by `World.snapshot`. `bytes(snapshot)` stores it, and `from_bytes` reads it back."""

    tick: int
    """How many ticks the world had run."""
    _tick_rate: float
    _gravity: Vec3
    _level: str
    _owed: float
    _blend: float
    _settings: list[Settings]
    _bodies: NDArray[np.void]
    _states: dict[str, NDArray[np.void]]

    def __bytes__(self) -> bytes:
        columns = dict(self._columns())
        header = {
            "version": FORMAT_VERSION,
            "tick": self.tick,
            "tick_rate": self._tick_rate,
            "gravity": self._gravity,
            "level": self._level,
            "owed": self._owed,
            "blend": self._blend,
            "settings": [settings.to_dict() for settings in self._settings],
            "characters": len(self._bodies),
            "columns": {name: column.nbytes for name, column in columns.items()},
        }
        text = json.dumps(header, separators=(",", ":")).encode()
        rest = b"".join([text, *(column.tobytes() for column in columns.values())])
        return _PREFIX.pack(_MAGIC, zlib.crc32(rest), len(text)) + rest

    @classmethod
    def from_bytes(cls, data: bytes | bytearray | memoryview) -> "Snapshot":
        if not isinstance(data, bytes | bytearray | memoryview):
            raise InputError(f"a snapshot is read from bytes, not {type(data).__name__}")
        data = bytes(data)
        if len(data) < _PREFIX.size or not data.startswith(_MAGIC):
            raise InputError("these bytes are not a footwork snapshot")
        _, checksum, header_size = _PREFIX.unpack_from(data)
        rest = data[_PREFIX.size :]
        with files.naming("snapshot"):
            if zlib.crc32(rest) != checksum:
                raise InputError("it is cut short or damaged")
            try:
                return cls._read(json.loads(rest[:header_size]), rest[header_size:])
            except InputError:
                raise
            except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
                raise InputError(f"its header is not valid ({error!r})") from None

    @classmethod
    def _read(cls, header: dict[str, Any], data: bytes) -> "Snapshot":
        files.check_version(header["version"], FORMAT_VERSION)
        most = len(data) // _LEAST_BYTES_A_CHARACTER
        count = checks.count(header["characters"], "characters", 0, most)
        snapshot = cls(
            checks.count(header["tick"], "tick", 0, 2**62),
            checks.positive(header["tick_rate"], "tick_rate"),
            checks.vector(header["gravity"], "gravity"),
            str(header["level"]),
            checks.number(header["owed"], "owed", 0, 1),
            checks.number(header["blend"], "blend", 0, 1),
            [Settings.from_dict(values) for values in header["settings"]],
            np.zeros(count, Body._dtype),
            {name: np.zeros(count, state_class(mode)._dtype) for name, mode in MODES.items()},
        )
        columns, start = dict(snapshot._columns()), 0
        for name, size in header["columns"].items():
            if name not in columns:
                raise InputError(f"it holds {name!r}, which this footwork does not know")
            column = columns[name]
            stored = np.frombuffer(data[start : start + size], column.dtype).reshape(column.shape)
            if not np.isfinite(stored).all():
                raise InputError(f"{name} is not finite")
            column[...] = stored.view(np.uint8) != 0 if column.dtype == bool else stored
            start += size
        snapshot._check_references()
        return snapshot

    def _check_references(self) -> None:
        """Compiled code follows these without looking."""
        bodies, modes = self._bodies, [key_of(name) for name in MODES]
        if not np.isin(bodies["settings_row"], range(len(self._settings))).all():
            raise InputError("a character's settings are missing")
        if not np.isin(bodies["mode"], modes).all() or (
            not np.isin(bodies["next_mode"], [0, *modes]).all()
        ):
            raise InputError("a character is in a mode that this footwork does not know")
        bodies["id"], bodies["busy"] = np.arange(len(bodies)), False

    def _columns(self) -> Iterator[tuple[str, NDArray[Any]]]:
        yield from _flattened("body", self._bodies)
        for name, states in self._states.items():
            yield from _flattened(f"state.{name}", states)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Snapshot) and bytes(self) == bytes(other)

    def __repr__(self) -> str:
        return f"<Snapshot of {len(self._bodies)} characters at tick {self.tick}>"


def _flattened(name: str, array: NDArray[Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    if array.dtype.names is None:
        yield name, array
    for field in array.dtype.names or ():
        yield from _flattened(f"{name}.{field}", array[field])
