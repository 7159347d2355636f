"""A snapshot as bytes.

The bytes are `footwork` in ASCII, a CRC-32 of the rest, the length of a JSON header (both as
little-endian 32-bit numbers), that header, and then each column that the header lists. Columns
go by name, and one that is all zeros is left out, so one that a later version adds starts at zero.
The table `piece` goes by slot, the header has the sizes of systems' arrays, and the other tables
have a row for each character.
"""

import functools
import json
import math
import struct
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from footwork import checks, files
from footwork.errors import InputError
from footwork.jit.names import key_of, name_of
from footwork.level.gravity import Gravity, checked_field
from footwork.level.storing import as_json, from_json
from footwork.math.poses import UNTURNED
from footwork.modes.registry import BUILT_IN
from footwork.modes.settings import Settings
from footwork.movement.body import SCRATCH
from footwork.scene.tables import PieceState
from footwork.tick.roster import MOST_IDS
from footwork.world import labels
from footwork.world.snapshot_header import Header, StoredPiece, columns_of

FORMAT_VERSION = 2
_MAGIC = b"footwork"
_PREFIX = struct.Struct("<8sII")
_NUMBERS = ("<f8", "<f4", "<i8", "<i4", "|b1")
_LEAST_BYTES = 64  # That one character's columns take.
_LARGEST = checks.LARGEST**2
_KINDS_OF_PIECE = ("static", "platform", "prop", "trigger")
_SCRATCH = {f"body/{name}" for name in SCRATCH}


def packed(given: Header, tables: dict[str, NDArray[np.void]]) -> bytes:
    columns = [(n, c, c.tobytes()) for n, c in sorted(dict(columns_of(tables)).items())]
    columns = [each for each in columns if each[2].count(0) < len(each[2])]
    header = {"version": FORMAT_VERSION, **given._asdict()}
    header["pieces"] = [p and [getattr(p, n) for n in StoredPiece._fields] for p in given.pieces]
    header["switched_off"] = dict(sorted(given.switched_off.items()))
    header["columns"] = {name: [c.dtype.str, *c.shape[1:]] for name, c, _ in columns}
    # Names are stored as numbers, which another process may never have made.
    moves = [column for name, column, _ in columns if name == "layers/moves.name"]
    header["names"] = [name_of(key) for key in np.unique(moves).tolist() if key]
    text = json.dumps(header, separators=(",", ":"), default=_as_json).encode()
    rest = b"".join([text, *(content for _, _, content in columns)])
    return _PREFIX.pack(_MAGIC, zlib.crc32(rest), len(text)) + rest


def unpacked(data: bytes | bytearray | memoryview) -> tuple[Header, dict[str, Any]]:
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
            stored, content = json.loads(rest[:header_size]), rest[header_size:]
            files.check_version(stored["version"], FORMAT_VERSION)
            if stored["version"] == 1:
                return _from_version_1(stored, content)
            header = _read_header(stored, len(content))
            return (header, _tables_of(_read_columns(header.rows_of, stored["columns"], content)))
        except InputError:
            raise
        except (
            ValueError,
            TypeError,
            KeyError,
            AttributeError,
            RecursionError,
            OverflowError,
        ) as error:
            raise InputError(f"its header is not valid ({error!r})") from None


def _as_json(value: Any) -> Any:
    return value.to_dict() if isinstance(value, Settings) else as_json(value)


def _from_version_1(stored: dict[str, Any], content: bytes) -> tuple[Header, dict[str, Any]]:
    """It had platforms where there are pieces, kept the dead, and stored scratch too."""
    hashes, characters = stored["platforms"], stored["characters"]
    stored |= {
        "pieces": [[0, "static", "level", stored["level"], ""]],
        "next_piece": len(hashes) + 1,
    }
    stored |= {"next_character": characters, "portable": stored.get("portable", False)}
    header = _read_header(
        stored | {n: {} for n in ("switched_off", "piece_data", "labels", "systems", "sizes")},
        len(content),
    )
    found = _read_columns(
        lambda table: len(hashes) if table == "platform" else characters, stored["columns"], content
    )
    columns = {
        n.replace("hold.owner", "hold.piece"): c
        for n, c in found.items()
        if n.partition(".")[0] not in _SCRATCH
    }

    states = np.zeros(len(hashes) + 1, PieceState._dtype)
    for name in [name for name in columns if name.startswith("platform/")]:
        states[name.removeprefix("platform/")][1:] = columns.pop(name)
    states["alive"][0], states["rotation"][0], states["previous_rotation"][0] = (
        True,
        UNTURNED,
        UNTURNED,
    )
    states["sensed_position"], states["sensed_rotation"] = states["position"], states["rotation"]
    states["clock"][1:] = header.tick * (1 / header.tick_rate)
    is_there = states["alive"].copy()
    states[~is_there] = 0
    platforms = [
        StoredPiece(id, "platform", "", str(each), "") if is_there[id] else None
        for id, each in enumerate(hashes, 1)
    ]
    count = int(np.flatnonzero(is_there)[-1]) + 1
    pieces = (*header.pieces, *platforms)[:count]
    return header._replace(pieces=pieces), _tables_of(columns) | {"piece": states[:count]}


def _read_pieces(stored: dict[str, Any]) -> tuple[StoredPiece | None, ...]:
    pieces = tuple(each and StoredPiece(each[0], *map(str, each[1:])) for each in stored["pieces"])
    last = checks.count(stored["next_piece"], "next_piece", 1, 2**62) - 1
    ids = [checks.count(each.id, "a piece's id", 0, last) for each in pieces if each]
    for each in filter(None, pieces):
        checks.known(each.kind, "kind of piece", _KINDS_OF_PIECE)
    if not (pieces[0] and pieces[-1]) or ids[0] or len(set(ids)) < len(ids):
        raise InputError("its list of pieces is not valid")
    return pieces


def _json_object(text: Any) -> str:
    checks.mapping(labels.from_text(text), "data")
    return str(text)


def _read_header(stored: dict[str, Any], size: int) -> Header:
    for name in stored["names"]:
        key_of(name)
    pieces = _read_pieces(stored)
    slots = {str(slot): slot for slot, piece in enumerate(pieces) if piece}
    gravity = from_json(stored["gravity"])
    characters = checks.count(stored["characters"], "characters", 0, size // _LEAST_BYTES)
    checks.count(len(stored["settings"]), "the number of settings", 0, characters)
    return Header(
        tick=checks.count(stored["tick"], "tick", 0, 2**62),
        tick_rate=checks.positive(stored["tick_rate"], "tick_rate"),
        owed=checks.number(stored["owed"], "owed", 0, 1),
        blend=checks.number(stored["blend"], "blend", 0, 1),
        idle=checks.number(stored["idle"], "idle", 0, 1),
        level=str(stored["level"]),
        portable=checks.flag(stored["portable"], "portable"),
        pieces=pieces,
        next_piece=stored["next_piece"],
        switched_off={
            slots[k]: checks.names(v, "objects") for k, v in stored["switched_off"].items()
        },
        piece_data={slots[k]: _json_object(v) for k, v in stored["piece_data"].items()},
        characters=characters,
        next_character=checks.count(
            stored["next_character"], "next_character", characters, MOST_IDS
        ),
        labels={int(k): (str(name), _json_object(v)) for k, (name, v) in stored["labels"].items()},
        gravity=gravity if isinstance(gravity, Gravity) else checks.vector(gravity, "gravity"),
        gravity_fields=tuple(checked_field(from_json(each)) for each in stored["gravity_fields"]),
        gravity_varies=checks.flag(stored["gravity_varies"], "gravity_varies"),
        settings=[Settings.from_dict(values) for values in stored["settings"]],
        systems={k: json.dumps(json.loads(v)) for k, v in stored["systems"].items()},
        sizes={k: checks.count(v, "an array's size", 0, size) for k, v in stored["sizes"].items()},
    )


@functools.cache
def _built_in_state() -> set[str]:
    """The names of those columns. A mode of the user's may keep infinity in its own."""
    tables = {f"state.{m._home}": np.zeros(0, m._state_class._dtype) for m in BUILT_IN.values()}
    return set(dict(columns_of(tables)))


def _read_columns(
    rows_of: Callable[[str], int], columns: dict[str, Any], content: bytes
) -> dict[str, NDArray[Any]]:
    found: dict[str, NDArray[Any]] = {}
    start = 0
    for name, (number, *shape) in columns.items():
        table = name.partition("/")[0]
        dtype, rows = np.dtype(_NUMBERS[_NUMBERS.index(number)]), rows_of(table)
        lengths = [checks.count(each, f"a length of {name}", 1, 2**31) for each in shape[:8]]
        size = dtype.itemsize * rows * math.prod(lengths)
        if start + size > len(content):
            raise InputError(f"it does not hold all of {name}")
        column = np.frombuffer(content[start : start + size], dtype).reshape(rows, *shape)
        is_bounded = not table.startswith("state.") or name in _built_in_state()
        if is_bounded and dtype.kind == "f" and not (np.abs(column) <= _LARGEST).all():
            raise InputError(f"{name} is not finite, or is past ±{_LARGEST:g}")
        found[name] = column.view(np.uint8) != 0 if number == "|b1" else column
        start += size
    if start != len(content):
        raise InputError("it holds more than its header lists")
    return found


def _tables_of(columns: dict[str, NDArray[Any]]) -> dict[str, Any]:
    found, tables = dict[str, dict[str, NDArray[Any]]](), {}
    for name, column in columns.items():
        table, _, field = name.partition("/")
        found.setdefault(table, {})[field] = column
    for table, fields in found.items():
        layout = [(field, column.dtype, column.shape[1:]) for field, column in fields.items()]
        tables[table] = np.zeros(len(next(iter(fields.values()))), layout)
        for field, column in fields.items():
            tables[table][field] = column
    return tables
