"""Congestion control for a game: it gives way on a full link, and not on one that is only lossy.

Reno and CUBIC take every loss for congestion, and at 5 % they allow less than a game sends. Here
a link is full when packets keep waiting in a queue, or when more are lost than noise explains.
The limit is a rate, because even a window of two packets overfills a slow link that is short.
"""

import math
from collections import deque
from collections.abc import Iterable

from aioquic.quic.configuration import SMALLEST_MAX_DATAGRAM_SIZE
from aioquic.quic.congestion.base import QuicCongestionControl
from aioquic.quic.packet_builder import QuicSentPacket

SLOWEST, _FASTEST = 4800.0, 1e6  # In bytes a second. A player's inputs fit the slowest.
MOST_IN_FLIGHT = 1 << 18  # In bytes. A peer that acknowledges nothing must not fill the memory.

_TWO_PACKETS = 2 * SMALLEST_MAX_DATAGRAM_SIZE  # By which a second's bytes vary at a steady rate.
_BACKING_OFF = 0.75  # The share of what has been arriving, so that a queue drains.
_FIRST_GROWTH, _MOST_GROWTH = 0.02, 0.25  # Shares of the rate.
_NOISE, _MOST_EXCESS = 0.3, 15  # The share that may be lost for no reason, and how many more.

# In s.
_BURST = 0.1
_LONGEST_QUEUE = 0.1
_BETWEEN_CHANGES = 0.5
_MEASURED_OVER = _LONGEST_SILENCE = 1.0


class Congestion(QuicCongestionControl):
    """One connection's. Whoever sends asks `has_room` first, and drops what does not fit."""

    def __init__(self) -> None:
        super().__init__(max_datagram_size=SMALLEST_MAX_DATAGRAM_SIZE)
        # aioquic must hold nothing back: it would send old news ahead of new, and its pacer
        # charges the smallest input as a full packet.
        self.congestion_window = 1 << 24
        self._rate, self._growth, self._excess = _FASTEST, _FIRST_GROWTH, 0.0
        self._free_at = self._changed_at = self._slowed_at = -math.inf
        self._shortest_trip = self._queued_since = math.inf
        self._arrivals: deque[tuple[float, int]] = deque()

    def has_room(self, now: float) -> bool:
        return now >= self._free_at and self.bytes_in_flight < MOST_IN_FLIGHT

    def on_packet_sent(self, *, packet: QuicSentPacket) -> None:
        self.bytes_in_flight += packet.sent_bytes
        now = _time_of(packet)
        is_unanswered = self._arrivals and now - self._arrivals[-1][0] > _LONGEST_SILENCE
        seconds = packet.sent_bytes / (SLOWEST if is_unanswered else self._rate)
        self._free_at = max(self._free_at, now - _BURST) + seconds

    def on_packet_acked(self, *, now: float, packet: QuicSentPacket) -> None:
        self.bytes_in_flight -= packet.sent_bytes
        self._arrivals.append((now, packet.sent_bytes))
        while self._arrivals[0][0] <= now - _MEASURED_OVER:
            self._arrivals.popleft()
        if _time_of(packet) > self._slowed_at:
            self._excess = max(self._excess - _NOISE, 0.0)

    def on_packets_lost(self, *, now: float, packets: Iterable[QuicSentPacket]) -> None:
        for packet in packets:
            self.bytes_in_flight -= packet.sent_bytes
            self._excess += (1 - _NOISE) * (_time_of(packet) > self._slowed_at)
        if self._excess > _MOST_EXCESS:
            self._slow_down(now)

    def on_packets_expired(self, *, packets: Iterable[QuicSentPacket]) -> None:
        self.bytes_in_flight -= sum(packet.sent_bytes for packet in packets)

    def on_persistent_congestion(self) -> None:
        self._rate = SLOWEST

    def on_rtt_measurement(self, *, now: float, rtt: float) -> None:
        self._shortest_trip = min(self._shortest_trip, rtt)
        is_queued = rtt > self._shortest_trip + _LONGEST_QUEUE
        self._queued_since = min(self._queued_since, now) if is_queued else math.inf
        if now - self._changed_at < _BETWEEN_CHANGES:
            return
        if not is_queued:
            self._rate, self._changed_at = min(self._rate * (1 + self._growth), _FASTEST), now
            self._growth = min(2 * self._growth, _MOST_GROWTH)
        elif now - self._queued_since > max(rtt / 2, _BETWEEN_CHANGES):
            # Neither jitter nor a slow frame lasts so long.
            if self._rate == SLOWEST and self._arriving <= SLOWEST + _TWO_PACKETS:
                self._shortest_trip = rtt  # No queue of ours is draining: the way is longer.
            self._slow_down(now)

    @property
    def _arriving(self) -> float:
        return sum(size for _, size in self._arrivals) / _MEASURED_OVER

    def _slow_down(self, now: float) -> None:
        self._rate = max(min(self._rate, _BACKING_OFF * self._arriving), SLOWEST)
        self._growth, self._excess = _FIRST_GROWTH, 0.0
        self._changed_at = self._slowed_at = now


def _time_of(packet: QuicSentPacket) -> float:
    assert packet.sent_time is not None
    return packet.sent_time
