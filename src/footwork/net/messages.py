"""The kinds of message, and their fixed parts. All numbers are little-endian.

A message's first byte has the protocol's version in its high four bits, and its kind in the low
four. The server's messages end with a CRC-32. That much, a refusal, and the session at the start
of a hello hold for every version.
"""

import enum
import struct
import zlib

from footwork.errors import FootworkError, InputError
from footwork.jit import inlined

VERSION = 2
HELLO, REFUSAL, WELCOME, GOODBYE, INPUTS, CHECKED_INPUTS, VIEW, CORRECTION = range(8)
USES, SEGMENTS, NOTE = range(8, 11)

# The kinds of record in the reliable stream. A client sends only the first.
GAME, SCENE, PLACES, PIECE_DATA, LABEL = range(5)

MOST_BYTES = 1150
"""In any message, so that one fits a QUIC packet of the smallest size."""
NO_LEAD = -(2**15)

# Session, attempt, a secret to come back with, whether it is coming back, the token's digest, and
# a digest for each of the terms.
HELLO_FIELDS = struct.Struct("<II16s?16s8s8s8s8s8s")
# Session, attempt, the next tick, the character's id, ticks between views, and ticks to buffer.
WELCOME_FIELDS = struct.Struct("<IIqIHH")
GOODBYE_FIELDS = struct.Struct("<I")
# Session and `Refusal`. Words of the game's own may follow, in UTF-8.
REFUSAL_FIELDS = struct.Struct("<IB")
# The tick; an input's tick and by how many it was early; and how many views ago its base was sent.
VIEW_FIELDS = struct.Struct("<IHhB")
# The tick, how often the server has loaded a game, which part this is, and of how many.
CORRECTION_FIELDS = struct.Struct("<IBBB")
# Session and number.
NOTE_FIELDS = struct.Struct("<II")


class DisconnectedError(FootworkError, ConnectionError):
    """The server has refused or dropped this client, or cannot be heard. The text says why."""


class Refusal(enum.IntEnum):
    VERSION = 0
    TOKEN = 1
    LEVEL = 2
    PHYSICS = 3
    MODES = 4
    SETTINGS = 5
    ABILITIES = 6
    FULL = 7
    DROPPED = 8
    CLOSED = 9

    @property
    def reason(self) -> str:
        return (
            "it speaks another version of the protocol",
            "the token is wrong",
            "it has another level, or began with other pieces",
            "it has another tick rate",
            "it has other move modes, or another version of footwork",
            "it has other settings",
            "it has other abilities, or other animation",
            "it is full",
            "it has dropped this player",
            "it has closed",
        )[self]


def header(kind: int) -> bytes:
    return bytes([VERSION << 4 | kind])


def sealed(kind: int, content: bytes) -> bytes:
    """A message from the server."""
    message = header(kind) + content
    return message + zlib.crc32(message).to_bytes(4, "little")


def unsealed(message: bytes) -> tuple[int, bytes]:
    """The kind and the content of a message from the server."""
    if not 5 < len(message) <= MOST_BYTES:
        raise InputError(f"a message cannot have {len(message)} bytes")
    if zlib.crc32(message[:-4]) != int.from_bytes(message[-4:], "little"):
        raise InputError("the message is damaged")
    version, kind = divmod(message[0], 16)
    if version != VERSION and kind != REFUSAL:
        raise InputError(f"the message is of protocol version {version}")
    return kind, message[1:-4]


def printable(text: str) -> str:
    """The other end's words, fit for a log or a terminal."""
    return "".join(filter(str.isprintable, text[:200]))


def checked_message(message: object, most: int = MOST_BYTES) -> bytes:
    """Cut off just past its limit."""
    if not isinstance(message, bytes | bytearray | memoryview):
        raise InputError(f"a message must be bytes, not {type(message).__name__}")
    return bytes(message[: most + 1])


@inlined
def unwrapped(low_bits: int, bits: int, near: int) -> int:
    """The tick with these low bits that is nearest to another."""
    half = 1 << (bits - 1)
    return near + (low_bits - near + half) % (2 * half) - half
