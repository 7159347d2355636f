"""`Reception`: the server's reading of all that arrives, and its letting players in and out."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np

from footwork.net import door, inbox, messages
from footwork.net.door import Door, Hello
from footwork.net.inbox import Inbox
from footwork.net.inputs import LONGEST_MESSAGE
from footwork.net.messages import Refusal, header, sealed
from footwork.net.news import News
from footwork.net.post import Post
from footwork.net.seating import Player, Seating

MOST_MESSAGES_A_TICK = 32  # From one peer; at high tick rates, half a second's worth.

_GIVING_WAY = 3.0  # In s. In a full game, one who has been silent for so long can lose its seat.
_GOODBYE_SIZE = 1 + messages.GOODBYE_FIELDS.size
_INPUT_HEADERS = {header(kind) for kind in (messages.INPUTS, messages.CHECKED_INPUTS)}
_POST_HEADERS = {header(kind) for kind in (messages.SEGMENTS, messages.NOTE)}
_PLAYERS_HEADERS = {*_INPUT_HEADERS, *_POST_HEADERS, header(messages.USES)}


@dataclass
class ServerStats:
    """Counts since the server was made, over all clients."""

    missed: int = 0
    """Ticks of a player's that had to run without its input."""
    invalid: int = 0
    """Messages that were thrown away as malformed, or as too long."""
    flooded: int = 0
    """Messages that were thrown away as too many."""
    bytes_sent: int = 0
    """In messages, without the transport's own."""
    bytes_received: int = 0
    """Likewise."""


class Reception:
    """The server sets its two callbacks, and `welcome`: the ticks between views and to buffer."""

    on_join: Callable[[Player], object]
    on_leave: Callable[[Player, str], object]
    welcome: tuple[int, int]

    def __init__(self, door: Door, seating: Seating, inbox: Inbox, post: Post, news: News) -> None:
        self._door, self._seating, self._inbox = door, seating, inbox
        self._post, self._news = post, news
        self._most_messages = max(MOST_MESSAGES_A_TICK, post.tick_rate / 2)
        self._inputs: list[bytes] = []
        self._senders: list[int] = []
        self._counts: dict[int, int] = {}
        self.stats, self.token, self.is_closed = ServerStats(), "", False
        self.outgoing: list[tuple[Hashable, bytes]] = []
        self.last_words: list[tuple[Hashable, bytes]] = []

    def receive(self, address: Hashable, message: bytes) -> None:
        self.stats.bytes_received += len(message)
        if player := self._seating.by_address.get(address):
            count = self._counts[player.seat] = self._counts.get(player.seat, 0) + 1
            if count > self._most_messages:
                self.stats.flooded += 1
                return
            if message[:1] in _INPUT_HEADERS and len(message) <= LONGEST_MESSAGE:
                self._inputs.append(message)
                self._senders.append(player.seat)
                return
        if player and message[:1] in _PLAYERS_HEADERS and len(message) <= messages.MOST_BYTES:
            self._receive_from_a_player(player, message)
        else:
            self._receive_at_the_door(address, player, message)

    def file_inputs(self) -> None:
        """Before a tick."""
        content = np.frombuffer(b"".join(self._inputs), np.uint8)
        sizes = np.fromiter(map(len, self._inputs), np.int64, len(self._inputs))
        senders, tick = np.array(self._senders, np.int64), self._post.tick + 1
        self.stats.invalid += inbox.file_messages(self._inbox, content, sizes, senders, tick)
        for waiting in (self._inputs, self._senders, self._counts):
            waiting.clear()
        self._door.begin_tick()

    def drop(self, player: Player, reason: str, why: Refusal = Refusal.DROPPED) -> None:
        """What is waiting for it is sent once more, and `on_leave` can still read its messages."""
        if self._seating.by_seat.get(player.seat) is not player:
            return
        self._post.sort_for(player.seat)
        answer = door.refusal(player.session, why, reason * (why == Refusal.DROPPED))
        last = [*self._post.packets_for(player.seat), answer]
        self.outgoing += [(player.address, message) for message in last]
        settled_at = self._post.tick + self._inbox.slack
        self._door.end_session(player.address, player.session, answer, settled_at)
        self._seating.unseat(player)
        outer = self.last_words  # `on_leave` may drop another.
        self.last_words = [(player.peer, message) for message in self._post.close(player.seat)]
        try:
            self.on_leave(player, reason)
        finally:
            self.last_words = outer

    def _receive_from_a_player(self, player: Player, message: bytes) -> None:
        if message[:1] in _POST_HEADERS:
            if not self._post.allows(player.seat, len(message)):
                self.stats.flooded += 1
            elif not self._post.read(player.seat, message[0] % 16, message[1:]):
                self.stats.invalid += 1
            return
        is_of_uses = message[:1] == header(messages.USES)
        inputs = player.uses.read(message, self._post.tick) if is_of_uses else b""
        if inputs[:1] in _INPUT_HEADERS and len(inputs) <= LONGEST_MESSAGE:
            self._inputs.append(inputs)
            self._senders.append(player.seat)
        else:
            self.stats.invalid += 1

    def _receive_at_the_door(
        self, address: Hashable, player: Player | None, message: bytes
    ) -> None:
        hello = self._door.read_hello(message, self.token)
        is_stray = message[:1] in _PLAYERS_HEADERS and len(message) <= messages.MOST_BYTES
        if message[:1] == header(messages.GOODBYE) and len(message) == _GOODBYE_SIZE:
            if player and (player.session,) == messages.GOODBYE_FIELDS.unpack(message[1:]):
                self.drop(player, "left")
        elif not (hello or is_stray):
            self.stats.invalid += 1
        elif not self._door.may_answer(address):
            self.stats.flooded += 1
        elif answer := self._greet(address, hello) if hello else self._door.last_word(address):
            self.outgoing.append((address, answer))

    def _greet(self, address: Hashable, hello: Hello) -> bytes | None:
        """With no answer, the client asks again."""
        if (why := Refusal.CLOSED if self.is_closed else hello.refusal) is not None:
            return door.refusal(hello.session, why, hello.words)
        if answer := self._door.last_word(address, hello.session):
            return answer
        player, resident = (
            self._seating.by_key.get(hello.key),
            self._seating.by_address.get(address),
        )
        if player and player is not resident and hello.attempt <= player.attempt:
            return None  # It was held up on its way from an address that the player has left.
        if not player and hello.is_back:
            return door.refusal(hello.session, Refusal.DROPPED, "it was away for too long")
        if resident and resident is not player:
            self.drop(resident, "joined anew")
        if not self._door.is_settled(address, self._post.tick):
            return None
        if not (player := player or self._seat(address, hello)):
            return door.refusal(hello.session, Refusal.FULL)
        if self._seating.by_key.get(hello.key) is not player:
            return None  # A callback has removed it.
        self._seating.move(player, address)
        player.attempt = max(player.attempt, hello.attempt)
        where = self._post.tick + 1, int(self._seating.members.ids[player.seat])
        fields = messages.WELCOME_FIELDS.pack(hello.session, hello.attempt, *where, *self.welcome)
        return sealed(messages.WELCOME, fields)

    def _seat(self, address: Hashable, hello: Hello) -> Player | None:
        seating, heard = self._seating, self._inbox.seats.array["heard"]
        silence = (self._post.tick - heard.min()) / self._post.tick_rate
        if len(seating.by_seat) == len(heard) and silence > _GIVING_WAY:
            self.drop(seating.by_seat[int(heard.argmin())], "timed out")
        if (seat := seating.free_seat()) is None:
            return None
        player = seating.seat(seat, address, hello, self._post.tick)
        self._news.tell_of_the_scene()
        self._post.open(seat, hello.session)
        self._news.welcome(seat, hello.has_the_setup)
        try:
            self.on_join(player)
        except BaseException:
            self.drop(player, "could not be let in")
            raise
        return player
