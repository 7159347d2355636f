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
    key: bytes = b""
    is_back: bool = False
    has_the_setup: bool = False  # If not, it has its level alone.
    refusal: Refusal | None = None
    words: str = ""


class _Ending(NamedTuple):
    session: int
    answer: bytes
    settled_at: int  # By this tick, its messages are no longer on their way.


class Door:
    def __init__(self, digests: dict[Refusal, bytes], bare_level: bytes | None) -> None:
        """`bare_level` is a digest that will do in place of that of the level and its pieces."""
        self._digests, self._bare_level = digests, bare_level
        self._answered: set[Hashable] = set()
        self._endings: dict[Hashable, _Ending] = {}

    def read_hello(self, message: bytes, token: str) -> Hello | None:
        """`None` if it is no hello."""
        if not 5 < len(message) <= messages.MOST_BYTES or message[0] % 16 != messages.HELLO:
            return None
        if message[:1] != messages.header(messages.HELLO):
            words = f"the server has version {messages.VERSION}, and this client {message[0] // 16}"
            words *= len(words) + 10 <= len(message)  # No answer is longer than its question.
            session = int.from_bytes(message[1:5], "little")
            return Hello(session, refusal=Refusal.VERSION, words=words)
        if len(message) != 1 + messages.HELLO_FIELDS.size:
            return None
        session, attempt, key, is_back, shown, *given = messages.HELLO_FIELDS.unpack(message[1:])
        if not hmac.compare_digest(shown, token_digest(token)):
            return Hello(session, refusal=Refusal.TOKEN)
        theirs = dict(zip(self._digests, given, strict=True))
        has_the_setup = theirs[Refusal.LEVEL] == self._digests[Refusal.LEVEL]
        if theirs[Refusal.LEVEL] == self._bare_level:
            del theirs[Refusal.LEVEL]
        why = next((why for why, each in theirs.items() if each != self._digests[why]), None)
        return Hello(session, attempt, key, is_back, has_the_setup, why)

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
