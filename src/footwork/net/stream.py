"""`Stream`: bytes that arrive once and in order, both ways, over messages that may not.

A packet is the session; the number of the first segment that its sender lacks; its sender's clock;
whether it answers segments, when the last of those left, and that time plus their
mean time on the way; a byte of length and a bitmap of the later segments that it has; and then
segments, each after its number and its length. Times are the low 16 bits of milliseconds.
"""

import math
import struct
from collections import deque
from dataclasses import dataclass

from footwork.errors import InputError
from footwork.net.messages import MOST_BYTES, unwrapped

_HEAD, _SEGMENT = struct.Struct("<IIH?HHB"), struct.Struct("<IH")
_WINDOW = 256  # Segments. No more are on their way, or kept while an earlier one is missing.
_ROOM = MOST_BYTES - 5 - _HEAD.size - _WINDOW // 8  # For the segments of one packet.
_SLOWEST, _FIRST_RATE = 1000.0, 16_000.0  # In bytes a second.
_GROWTH, _BACKING_OFF, _SAMPLES = 1.12, 0.7, 6
_CREEP = 1.02  # Near the rate at which it last met a queue.
_SHORT = 200  # In bytes. So little is sent twice unasked, since a loss would cost a round trip.

# In s.
_BURST = 0.02
_FIRST_PATIENCE, _LEAST_MARGIN = 0.4, 0.04
_LONGEST_QUEUE = 0.015  # Less than the time by which inputs are early, so that none is held up.
_NO_QUEUE = 0.01
_BETWEEN_CHANGES = 0.15
_SILENCE = 1.0


@dataclass
class _Segment:
    content: bytes
    sent_at: float
    is_hurried: bool


class _Pace:
    """How fast to send, and how long to wait. It gives way to a queue, and not to loss.

    The time one way includes the difference of two clocks, so only its changes mean anything.
    """

    def __init__(self, fastest: float) -> None:
        self._fastest, self.rate = fastest, min(_FIRST_RATE, fastest / 4)
        self._first_rate = self._last_clear = self.rate  # The second is the last with no queue.
        self._trip, self._spread, self._shortest_trip = 0.0, 0.0, _FIRST_PATIENCE
        self.answered = -math.inf  # When the latest packet to be answered left.
        self._first: int | None = None  # The time one way that others are measured from.
        self._usual = math.inf  # The least mean of those in any round: the wait with no queue.
        self._waits = deque[float](maxlen=_SAMPLES)  # Since the last change.
        self._changed_at, self.was_limited, self._too_fast = 0.0, False, math.inf

    @property
    def patience(self) -> float:
        return self._trip + max(4 * self._spread, _LEAST_MARGIN) if self._trip else _FIRST_PATIENCE

    @property
    def window(self) -> float:
        """The most bytes on their way. A rate alone would fill a queue before it heard of it."""
        return self.rate * (min(self._trip, self._shortest_trip + _BURST) or _FIRST_PATIENCE)

    def note_answer(self, left: int, came: int, now: float) -> None:
        trip = _since(left, _stamp(now))
        self._shortest_trip = min(self._shortest_trip, trip) if self._trip else trip
        self._trip, self.answered = self._trip or trip, max(self.answered, now - trip + 0.001)
        self._spread += (abs(trip - self._trip) - self._spread) / 4
        self._trip += (trip - self._trip) / 8
        self._first = came - left if self._first is None else self._first
        if now - trip < self._changed_at:
            return  # It left before the last change.
        self._waits.append(_since(self._first, came - left))
        if len(self._waits) < _SAMPLES:
            return
        # Not the quickest of all, which may have come just in time for a frame that most miss.
        self._usual = min(self._usual, mean := sum(self._waits) / _SAMPLES)
        # Jitter holds up some, and a queue all.
        queue = min(self._waits) - self._usual - self._spread / 2
        if queue > _LONGEST_QUEUE and (self.rate == _SLOWEST or not self.was_limited):
            # It is no queue of this stream's: the way is longer, or a clock has slipped.
            self._usual, self._shortest_trip = mean, trip
            if self.rate < (fresh := min(self._first_rate, self._last_clear)):
                self.rate, self._too_fast = fresh, math.inf
        elif queue > _LONGEST_QUEUE:
            self.rate, self._too_fast = max(self.rate * _BACKING_OFF, _SLOWEST), self.rate
        elif now - trip < self._changed_at + _BETWEEN_CHANGES:
            return
        elif self.was_limited and queue < _NO_QUEUE:
            self._last_clear = self.rate
            is_close = _BACKING_OFF * _GROWTH <= self.rate / self._too_fast < _GROWTH
            self.rate = min(self.rate * (_CREEP if is_close else _GROWTH), self._fastest)
        elif self.was_limited:
            return
        self._changed_at, self.was_limited = now, False
        self._waits.clear()


def _stamp(now: float) -> int:
    return round(1000 * now) & 0xFFFF


def _since(earlier: int, later: int) -> float:
    return unwrapped(later - earlier, 16, 0) / 1000


class Stream:
    """One end. It sends at most `fastest` bytes a second. Times are in s, on any clock."""

    def __init__(self, session: int, fastest: float) -> None:
        self._session, self._pace = session, _Pace(fastest)
        self._unsent = deque[memoryview]()
        self._flying: dict[int, _Segment] = {}
        self._early: dict[int, bytes] = {}
        self._next_out = self._next_in = 0
        self._credit, self._credited_at = 0.0, -math.inf
        self._heard_at = math.inf
        self._unanswered: list[tuple[int, int]] = []  # When packets of segments left, and came.
        self.backlog = 0
        """Bytes that have been written, and are not known to have arrived."""
        self.arrived = bytearray()

    @property
    def is_idle(self) -> bool:
        return not (self.backlog or self._unanswered)

    def write(self, content: bytes) -> None:
        self._unsent.append(memoryview(content))
        self.backlog += len(content)

    def read(self, packet: bytes, now: float, has_room: bool) -> None:
        """With no room its segments are left for the other end to send again."""
        session, first, stamp, is_an_answer, left, came, size = _HEAD.unpack_from(packet)
        segments, at = {}, _HEAD.size + size
        while at < len(packet):
            number, length = _SEGMENT.unpack_from(packet, at)
            at += _SEGMENT.size + length
            segments[number] = packet[at - length : at]
        if at != len(packet) or session != self._session or first > self._next_out:
            raise InputError("the packet is not of this stream")

        self._heard_at, later = now, int.from_bytes(packet[_HEAD.size :][:size], "little")
        for number in [n for n in self._flying if n < first or later >> n - first & 1]:
            self.backlog -= len(self._flying.pop(number).content)
        if is_an_answer and _since(left, _stamp(now)) >= 0:
            self._pace.note_answer(left, came, now)
        if segments:
            self._unanswered.append((stamp, _stamp(now)))
        for number, content in segments.items() if has_room else ():
            if 0 <= number - self._next_in < _WINDOW:
                self._early[number] = content
        while self._next_in in self._early:
            self.arrived += self._early.pop(self._next_in)
            self._next_in += 1

    def packets(self, now: float) -> list[bytes]:
        """What is due now: an answer, segments that seem to be lost, and new ones."""
        later = sum(1 << number - self._next_in for number in self._early)
        bitmap = later.to_bytes((later.bit_length() + 7) // 8, "little")
        times = _stamp(now), bool(self._unanswered), *self._answer()
        head = _HEAD.pack(self._session, self._next_in, *times, len(bitmap)) + bitmap
        packets = [head] * bool(self._unanswered)
        for number in self._due(now):
            content = self._flying[number].content
            if not packets or len(packets[-1]) + _SEGMENT.size + len(content) > len(head) + _ROOM:
                packets.append(head)
            packets[-1] += _SEGMENT.pack(number, len(content)) + content
        self._unanswered.clear()
        return packets

    def _answer(self) -> tuple[int, int]:
        """Of all that one frame has brought the last is the quickest, so it takes their mean."""
        left, came = self._unanswered[-1] if self._unanswered else (0, 0)
        longer = [_since(came - left, end - start) for start, end in self._unanswered]
        return left, came + round(1000 * sum(longer) / max(len(longer), 1)) & 0xFFFF

    def _due(self, now: float) -> list[int]:
        pace, due = self._pace, list[int]()
        is_unanswered = self._flying and now - self._heard_at > _SILENCE + pace.patience
        rate = _SLOWEST if is_unanswered else pace.rate
        most = max(rate * _BURST, _SLOWEST / 4)
        self._credit = min(self._credit + (now - self._credited_at) * rate, most)
        self._credited_at, lost_by = now, now - pace.patience
        if not self._flying:
            self._heard_at = now
        since = max(pace.answered, lost_by)
        flying = sum(len(each.content) for each in self._flying.values() if each.sent_at > since)
        self._credit = min(self._credit, pace.window - flying)
        for number, segment in self._flying.items():
            is_due = segment.sent_at <= lost_by or (segment.is_hurried and segment.sent_at < now)
            if is_due and self._credit > 0:
                segment.sent_at, segment.is_hurried = now, False
                self._credit -= _SEGMENT.size + len(segment.content)
                due.append(number)
        limit = next(iter(self._flying), self._next_out) + _WINDOW
        while self._unsent and self._credit > 0 and self._next_out < limit:
            content = self._cut(min(int(most), _ROOM - _SEGMENT.size))
            self._flying[self._next_out] = _Segment(
                content, now, len(content) <= _SHORT and not self._unsent
            )
            self._credit -= _SEGMENT.size + len(content)
            due.append(self._next_out)
            self._next_out += 1
        pace.was_limited |= self._credit <= 0
        return due

    def _cut(self, size: int) -> bytes:
        content = bytearray()
        while self._unsent and len(content) < size:
            first, wanted = self._unsent.popleft(), size - len(content)
            content += first[:wanted]
            if len(first) > wanted:
                self._unsent.appendleft(first[wanted:])
        return bytes(content)
