"""`Post`: the server's exchanges with all its players. One with nothing to say costs nothing."""

import struct
from collections.abc import Iterator

from footwork.errors import InputError
from footwork.net.allowance import Allowance
from footwork.net.exchange import DOWN, UP, Exchange
from footwork.net.messages import sealed

MOST_RECORDS_A_SECOND = 1000  # From one client. More must wait.
_FASTEST = 2 * (UP.reliable + UP.notes)  # In bytes a second, with room for heads and answers.


class Post:
    """Everything goes by seat. `tick` is the server's own count, which no load puts back."""

    def __init__(self, tick_rate: float, tick: int) -> None:
        self.tick_rate, self.tick = tick_rate, tick
        self._most_records = max(round(MOST_RECORDS_A_SECOND / tick_rate), 1)
        self._exchanges: dict[int, Exchange] = {}
        self._allowances: dict[int, Allowance] = {}
        self._busy: set[int] = set()
        self._unread: dict[int, None] = {}
        self.faults: dict[int, str] = {}
        """Why some players must be dropped."""

    def open(self, seat: int, session: int) -> None:
        self._exchanges[seat] = Exchange(session, DOWN, UP, self._now)
        self._allowances[seat] = Allowance(_FASTEST, _FASTEST / 2, self._now)

    def close(self, seat: int) -> list[bytes]:
        """Returns the game's messages that were still unread."""
        self._busy.discard(seat)
        for by_seat in (self._allowances, self._unread, self.faults):
            by_seat.pop(seat, None)
        return self._exchanges.pop(seat).messages()

    def write(self, seat: int, record: bytes) -> None:
        self._busy.add(seat)
        if seat not in self.faults and not self._exchanges[seat].write(record):
            self.faults[seat] = f"over {DOWN.backlog:,} bytes were waiting to be sent to it"

    def write_to_all(self, record: bytes) -> None:
        for seat in self._exchanges if record else ():
            self.write(seat, record)

    def write_note(self, seat: int, message: bytes) -> bool:
        self._busy.add(seat)
        return self._exchanges[seat].write_note(message, self._now)

    def allows(self, seat: int, size: int) -> bool:
        return self._allowances[seat].covers(size, self._now)

    def read(self, seat: int, kind: int, content: bytes) -> bool:
        """Returns whether it was valid."""
        try:
            self._exchanges[seat].read(kind, content, self._now)
        except (InputError, struct.error):
            return False
        self._busy.add(seat)
        return True

    def sort(self) -> None:
        """Once a tick: make what has arrived ready for `messages`."""
        for seat in sorted(self._busy):
            self.sort_for(seat)

    def sort_for(self, seat: int) -> None:
        exchange = self._exchanges[seat]
        if exchange.records(self._most_records) or exchange.is_broken:
            self.faults[seat] = "it sent what no client may"
        if exchange.has_unread:
            self._unread[seat] = None

    def messages(self) -> list[tuple[int, bytes]]:
        seats, self._unread = self._unread, {}
        self._busy.update(seats)  # One that was full may have more.
        return [(seat, each) for seat in seats for each in self._exchanges[seat].messages()]

    def packets(self) -> Iterator[tuple[int, bytes]]:
        for seat in sorted(self._busy):
            yield from ((seat, packet) for packet in self.packets_for(seat))

    def packets_for(self, seat: int) -> list[bytes]:
        exchange = self._exchanges[seat]
        packets = [sealed(kind, content) for kind, content in exchange.packets(self._now)]
        if exchange.is_idle:
            self._busy.discard(seat)
        return packets

    @property
    def _now(self) -> float:
        return self.tick / self.tick_rate
