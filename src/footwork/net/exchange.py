"""`Exchange`: all that one client and its server tell each other besides movement.

What must arrive goes through a `Stream` as records, each a kind, a length and its content. A note
is a message of the game's that is sent once, and may be lost.
"""

import math
import struct
from typing import NamedTuple

from footwork.errors import InputError
from footwork.net import messages
from footwork.net.allowance import Allowance
from footwork.net.messages import GAME, NOTE, NOTE_FIELDS, SEGMENTS
from footwork.net.stream import Stream

LONGEST_RELIABLE, LONGEST_NOTE = 65_536, 1_100  # A game's message, in bytes.

_RECORD = struct.Struct("<BI")
_NOTES_REMEMBERED = 256
_LEAST_COST = 64  # What a short message counts as, in bytes.
_BURST = 0.25  # In s.


class Limits(NamedTuple):
    """Of one direction, in bytes."""

    reliable: int  # A second.
    notes: int  # A second.
    backlog: int  # Waiting to be sent, or to be read.


UP, DOWN = Limits(16_000, 8_000, 1 << 20), Limits(256_000, 64_000, 1 << 24)

Record = tuple[int, bytes]


def checked(message: object, reliable: bool) -> bytes:
    most, how = (LONGEST_RELIABLE, "a reliable") if reliable else (LONGEST_NOTE, "an unreliable")
    if len(content := messages.checked_message(message, most)) > most:
        raise InputError(f"{how} message can have at most {most:,} bytes")
    return content


def record_of(kind: int, content: bytes) -> bytes:
    return _RECORD.pack(kind, len(content)) + content


class Exchange:
    """One end. `own` limits what it sends, and `theirs` what it takes."""

    def __init__(self, session: int, own: Limits, theirs: Limits, now: float) -> None:
        self._session, self._own, self._theirs = session, own, theirs
        self._stream = Stream(session, own.reliable)
        self._allowance = Allowance(own.notes, own.notes * _BURST, now)
        self._notes, self._next_note = list[bytes](), 0
        self._newest_note = self._notes_seen = 0  # The second has a bit for each, back from it.
        self._unread, self._unread_size = list[bytes](), 0

    @property
    def is_idle(self) -> bool:
        return self._stream.is_idle and not self._notes and self._next_size() is None

    @property
    def is_full(self) -> bool:
        """Whether so much is unread that it takes no more."""
        return self._unread_size >= self._theirs.backlog

    def write(self, record: bytes) -> bool:
        """False if too much is waiting, when nothing is written."""
        if fits := self._stream.backlog + len(record) <= self._own.backlog:
            self._stream.write(record)
        return fits

    def write_note(self, message: bytes, now: float) -> bool:
        """False if it is past the rate, and so is not sent."""
        if fits := self._allowance.covers(max(len(message), _LEAST_COST), now):
            self._next_note += 1
            self._notes.append(NOTE_FIELDS.pack(self._session, self._next_note) + message)
        return fits

    def packets(self, now: float) -> list[Record]:
        notes, self._notes = self._notes, []
        segments = self._stream.packets(now)
        return [(NOTE, each) for each in notes] + [(SEGMENTS, each) for each in segments]

    def read(self, kind: int, content: bytes, now: float) -> None:
        """Raises `InputError` or `struct.error` for a packet that is not valid."""
        if kind == SEGMENTS:
            has_room = len(self._stream.arrived) <= self._theirs.backlog and not self.is_full
            self._stream.read(content, now, has_room)
            return
        (session, number), note = NOTE_FIELDS.unpack_from(content), content[NOTE_FIELDS.size :]
        if session != self._session or len(note) > LONGEST_NOTE:
            raise InputError("the note is not of this session")
        ahead = min(max(number - self._newest_note, 0), _NOTES_REMEMBERED)
        self._notes_seen = (self._notes_seen << ahead) % (1 << _NOTES_REMEMBERED)
        self._newest_note = max(number, self._newest_note)
        age = self._newest_note - number
        if age < _NOTES_REMEMBERED and not (self._notes_seen >> age & 1 or self.is_full):
            self._notes_seen |= 1 << age
            self._keep(note)

    def records(self, most: float = math.inf) -> list[Record]:
        """Take up to so many that have arrived whole. The game's are kept for `messages`."""
        found, arrived = [], self._stream.arrived
        while most and (size := self._next_size()) is not None:
            kind, content = arrived[0], bytes(arrived[_RECORD.size : size])
            del arrived[:size]
            self._keep(content) if kind == GAME else found.append((kind, content))
            most -= 1
        return found

    def messages(self) -> list[bytes]:
        unread, self._unread, self._unread_size = self._unread, [], 0
        return unread

    @property
    def has_unread(self) -> bool:
        return bool(self._unread)

    @property
    def is_broken(self) -> bool:
        """Whether the next record claims to be longer than any may be."""
        if len(self._stream.arrived) < _RECORD.size:
            return False
        kind, size = _RECORD.unpack_from(self._stream.arrived)
        return bool(size > (LONGEST_RELIABLE if kind == GAME else self._theirs.backlog))

    def _next_size(self) -> int | None:
        """Of the next record, with its head, if all of it is here."""
        arrived = self._stream.arrived
        if len(arrived) < _RECORD.size or self.is_broken or self.is_full:
            return None
        size: int = _RECORD.size + _RECORD.unpack_from(arrived)[1]
        return size if size <= len(arrived) else None

    def _keep(self, message: bytes) -> None:
        self._unread.append(message)
        self._unread_size += max(len(message), _LEAST_COST)
