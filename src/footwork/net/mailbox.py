"""A client's side of the conversation: its hello, and the reading of what the server sends."""

import secrets
import struct
from typing import NamedTuple

from footwork import checks
from footwork.errors import InputError
from footwork.jit import Table
from footwork.net import messages, near_props
from footwork.net.clock import Clock
from footwork.net.exchange import DOWN, UP, Exchange
from footwork.net.inputs import COUNTS
from footwork.net.messages import Refusal, unwrapped
from footwork.net.near_props import PropState
from footwork.net.others import Others
from footwork.net.prediction import Prediction
from footwork.net.states import MOST_PARTS, Words
from footwork.net.terms import Terms, token_digest
from footwork.net.views import Views
from footwork.world.inside import simulation_of
from footwork.world.world import World

_BETWEEN_HELLOS = 0.25  # In s.
_REMEMBERED = 1024  # Times of sending.


class Correction(NamedTuple):
    tick: int
    loads: int
    state: Words | None  # None if it is as the client predicted.
    props: Table[PropState]


class Mailbox:
    """Each reader checks the whole of a message before it changes anything."""

    def __init__(
        self, world: World, terms: Terms, prediction: Prediction, others: Others, clock: Clock
    ) -> None:
        self.simulation, self._views = simulation_of(world), Views(simulation_of(world), terms)
        self._prediction, self._others, self._clock = prediction, others, clock
        self._digests = terms._digests(world, prediction.states.layout)
        self._session, self._key, self._attempts = secrets.randbits(32), secrets.token_bytes(16), 0
        self._hellos: dict[int, float] = {}
        self._sent_at = [(-1, 0.0)] * _REMEMBERED
        self._newest = self._viewed = self._corrected = 0  # Ticks.
        self._parts: dict[int, bytes] = {}
        self.exchange = Exchange(self._session, UP, DOWN, 0.0)
        self.id: int | None = None
        self.correction: Correction | None = None
        """It is waiting to be compared."""
        self.obeyed = 0
        """The server has had, and is done with, all commands up to this tick."""
        self.ending = ""

    @property
    def seconds(self) -> float:
        return self._clock.now / self.simulation.tick_rate

    @property
    def seen(self) -> int:
        """The low byte of the number of the newest view; or, with none, of one that never was."""
        return (
            self._viewed // self._prediction.interval + 128 * (not self._views.has(self._viewed))
        ) % 256

    def confirmed(self, loads: int) -> Correction:
        """One that changes nothing, to run the last ticks again from."""
        return Correction(self._newest, loads % 256, None, Table(PropState, 0))

    def end(self, reason: str) -> None:
        self.ending = self.ending or reason

    def hellos(self, token: str) -> list[bytes]:
        """One, if it is time to ask again."""
        now, last = self._clock.now, self._hellos.get(self._attempts - 1)
        if last is not None and now - last < _BETWEEN_HELLOS * self.simulation.tick_rate:
            return []
        attempt, self._attempts = self._attempts, self._attempts + 1
        self._hellos[attempt] = now
        self._hellos.pop(attempt - _REMEMBERED, None)
        who = self._session, attempt, self._key, self.id is not None, token_digest(token)
        fields = messages.HELLO_FIELDS.pack(*who, *self._digests.values())
        return [messages.header(messages.HELLO) + fields]

    def packets(self) -> list[bytes]:
        due = self.exchange.packets(self.seconds) if self.id is not None else []
        return [messages.header(kind) + content for kind, content in due]

    def goodbye(self) -> bytes:
        return messages.header(messages.GOODBYE) + messages.GOODBYE_FIELDS.pack(self._session)

    def note_sent(self, tick: int, time: float) -> None:
        self._sent_at[tick % _REMEMBERED] = tick, time

    def read(self, message: bytes) -> bool:
        """Returns whether it was valid."""
        readers = {
            messages.REFUSAL: self._read_refusal,
            messages.WELCOME: self._read_welcome,
            messages.VIEW: self._read_view,
            messages.CORRECTION: self._read_correction,
        }
        try:
            kind, content = messages.unsealed(message)
            if kind in (messages.SEGMENTS, messages.NOTE):
                self.exchange.read(kind, content, self.seconds)
            elif kind not in readers:
                return False
            elif self.id is not None or kind in (messages.REFUSAL, messages.WELCOME):
                readers[kind](content)
        except (InputError, struct.error):
            return False
        return True

    def _read_refusal(self, content: bytes) -> None:
        session, code = messages.REFUSAL_FIELDS.unpack_from(content)
        refusal = Refusal(checks.count(code, "refusal", 0, max(Refusal)))
        words = messages.printable(content[messages.REFUSAL_FIELDS.size :].decode(errors="replace"))
        # An early hello may have been turned away by a server that has since made room.
        if session == self._session and (self.id is None or refusal >= Refusal.DROPPED):
            outcome = "the server refused" if self.id is None else "disconnected from the server"
            self.end(f"{outcome}: {refusal.reason}" + f" ({words})" * bool(words))

    def _read_welcome(self, content: bytes) -> None:
        session, attempt, tick, id, interval, buffer = messages.WELCOME_FIELDS.unpack(content)
        checks.count(tick, "tick", 0, 2**53)
        checks.positive(interval, "interval")
        if self.id is None and session == self._session and attempt in self._hellos:
            self.id, self._clock.buffer = id, buffer
            self._newest = self._viewed = self._corrected = tick - 1
            self._prediction.keep_step(interval, id)
            self._others.hide(id)
            self._clock.note_arrival(self._hellos[attempt], tick)
            self._clock.note_news(tick)

    def _read_view(self, content: bytes) -> None:
        low_bits, echo, lead, age = messages.VIEW_FIELDS.unpack_from(content)
        tick, clock = unwrapped(low_bits, 32, self._newest), self._clock
        base = tick - age * self._prediction.interval if age else None
        if tick <= self._viewed or not (base is None or self._views.has(base)):
            return
        frame, silent = self._views.read(content[messages.VIEW_FIELDS.size :], base)
        self._viewed, self._newest = tick, max(tick, self._newest)
        self._others.take_view(frame, silent, tick)
        self._prediction.pieces.take_view(frame, tick)
        self._views.keep_the_last(tick)
        clock.note_news(tick)
        echo = unwrapped(echo, 16, self._prediction.now)
        sent, sent_at = self._sent_at[echo % _REMEMBERED]
        if lead != messages.NO_LEAD and sent == echo:
            clock.note_arrival(sent_at, echo - lead)
            self.obeyed = min(tick, echo) - COUNTS

    def _read_correction(self, content: bytes) -> None:
        low_bits, loads, part, count = messages.CORRECTION_FIELDS.unpack_from(content)
        checks.count(count, "parts", part + 1, MOST_PARTS)
        tick = unwrapped(low_bits, 32, self._newest)
        if tick < self._newest:
            return
        earlier = self._parts if tick == self._corrected else {}
        parts = earlier | {part: content[messages.CORRECTION_FIELDS.size :]}
        if part not in earlier and parts.keys() == set(range(count)):
            props, rest = near_props.unpacked(b"".join(parts[index] for index in range(count)))
            state = self._prediction.states.unpacked(rest) if rest else None
            self.correction = Correction(tick, loads, state, props)
        self._parts, self._corrected, self._newest = parts, tick, tick
