"""Who may come in: the server's reading of hellos and goodbyes, and its refusals."""

import hmac
from collections.abc import Hashable
from typing import NamedTuple

from footwork.net import messages
from footwork.net.messages import Refusal, sealed
from footwork.net.terms import token_digest

MOST_ANSWERS_A_TICK = 256  # To all peers together.
_MOST_REMEMBERED = 4096


class Hello(NamedTuple):
    session: int
    attempt: int = 0
    refusal: Refusal | None = None


class _Ending(NamedTuple):
    session: int
    answer: bytes
    settled_at: int  # By this tick, its messages are no longer on their way.


class Door:
    def __init__(self, digests: dict[Refusal, bytes]) -> None:
        self._digests = digests
        self._answered: set[Hashable] = set()
        self._endings: dict[Hashable, _Ending] = {}

    def read_hello(self, message: bytes, token: str) -> Hello | None:
        """`None` if it is no hello."""
        if not 5 < len(message) <= messages.MOST_BYTES or message[0] % 16 != messages.HELLO:
            return None
        if message[:1] != messages.header(messages.HELLO):
            return Hello(int.from_bytes(message[1:5], "little"), 0, Refusal.VERSION)
        if len(message) != 1 + messages.HELLO_FIELDS.size:
            return None
        session, attempt, shown, *theirs = messages.HELLO_FIELDS.unpack(message[1:])
        if not hmac.compare_digest(shown, token_digest(token)):
            return Hello(session, attempt, Refusal.TOKEN)
        pairs = zip(self._digests.items(), theirs, strict=True)
        return Hello(session, attempt, next((why for (why, own), x in pairs if own != x), None))

    def may_answer(self, peer: Hashable) -> bool:
        if peer in self._answered or len(self._answered) >= MOST_ANSWERS_A_TICK:
            return False
        self._answered.add(peer)
        return True

    def begin_tick(self) -> None:
        self._answered.clear()

    def end_session(self, peer: Hashable, session: int, answer: bytes, settled_at: int) -> None:
        """It is remembered, so that a hello that was held up cannot seat it again."""
        self._endings.pop(peer, None)
        self._endings[peer] = _Ending(session, answer, settled_at)
        if len(self._endings) > _MOST_REMEMBERED:
            del self._endings[next(iter(self._endings))]

    def last_word(self, peer: Hashable, session: int | None = None) -> bytes | None:
        """The refusal that ended a peer's session: this one, or whichever it had."""
        ending = self._endings.get(peer)
        return ending.answer if ending and session in (None, ending.session) else None

    def is_settled(self, peer: Hashable, tick: int) -> bool:
        return peer not in self._endings or tick >= self._endings[peer].settled_at


def refusal(session: int, why: Refusal, words: str = "") -> bytes:
    fields = messages.REFUSAL_FIELDS.pack(session, why)
    return sealed(messages.REFUSAL, fields + messages.printable(words).encode())
