"""`Server`: the end that has the last word, with no I/O of its own."""

import hmac
import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from footwork import checks
from footwork.animation import Animator
from footwork.errors import InputError
from footwork.jit import Table
from footwork.math import ZERO
from footwork.net import inbox, messages
from footwork.net.inputs import LONGEST_MESSAGE, Presses
from footwork.net.messages import NO_LEAD, Refusal, sealed
from footwork.net.news import News
from footwork.net.sightings import MOST_IN_VIEW, Lookout
from footwork.net.states import States
from footwork.net.terms import Terms, token_digest
from footwork.world.character import Character
from footwork.world.crowd import Crowd
from footwork.world.world import World

MOST_SEATS = 20_000
MOST_MESSAGES_A_TICK = 32  # From one peer.
MOST_ANSWERS_A_TICK = 256  # To all peers that have no seat.

_INPUT_HEADERS = {messages.header(kind) for kind in (messages.INPUTS, messages.CHECKED_INPUTS)}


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
    bytes_received: int = 0


class _Player(NamedTuple):
    seat: int
    session: int


class Server:
    """Gives each client a character in `world`. Step or advance that world as ever.

    A peer is whatever your transport calls a client, such as an address. It joins at `start`: a
    point, or (n, 3) points that the seats take in turn. `on_join(peer, character)` and
    `on_leave(peer, character, reason)` tell the game.

    `state_rate` times a second, a client is told of the nearest `most_in_view` characters within
    `view_distance` m. Its inputs should arrive `buffer` ticks early. They count if they are up to
    `slack` s earlier or later than that, and a silent client's stick is held for as long. After
    `timeout` s of silence it is dropped.
    """

    characters: Crowd
    """A row for each seat. Those that are taken are `alive`."""
    animator: Animator | None
    """Of `characters`, if the terms have a machine."""

    def __init__(
        self,
        world: World,
        terms: Terms | None = None,
        *,
        start: ArrayLike = ZERO,
        seats: int = 64,
        token: str = "",
        state_rate: float = 20,
        view_distance: float = 60.0,
        most_in_view: int = MOST_IN_VIEW,
        buffer: int = 5,
        slack: float = 0.25,
        timeout: float = 5.0,
        on_join: Callable[[Hashable, Character], object] | None = None,
        on_leave: Callable[[Hashable, Character, str], object] | None = None,
    ) -> None:
        self.world, self.token = checks.instance(world, "world", World), token
        self.terms = terms = checks.instance(terms or Terms(), "terms", Terms)
        self.on_join, self.on_leave, self.stats = on_join, on_leave, ServerStats()
        self._simulation, rate = world._simulation, world.tick_rate
        seats = checks.count(seats, "seats", 1, MOST_SEATS)
        is_one = np.array(start, object).ndim < 2
        starts = (
            checks.vectors(start, "start", 1) if is_one else checks.floats(start, "start", None, 3)
        )
        checks.count(len(starts), "the number of starts", 1, len(starts) + 1)
        self._interval = max(round(rate / checks.number(state_rate, "state_rate", 2, 1e5)), 1)
        self._buffer = checks.count(buffer, "buffer", 1, 1000)
        slack_ticks = math.ceil(checks.number(slack, "slack", 0, 2) * rate)
        self._patience = checks.positive(timeout, "timeout") * rate
        sight = checks.number(view_distance, "view_distance", 1, 10_000)
        most = checks.count(most_in_view, "most_in_view", 0, MOST_IN_VIEW)
        token_digest(token)
        if self._simulation.referee:
            raise InputError("this world already has a Server")

        self.characters = world.spawn_many(np.resize(starts, (seats, 3)), terms.settings[0])
        self.animator = terms._animator_for(self.characters)
        self._states, self._first = States(self._simulation, terms), self.characters._rows.start
        self._digests = terms._digests(world, self._states.layout)
        self._fresh = self._states.take(self.characters.ids, np.zeros(seats, Presses._dtype))
        self.characters._bodies["alive"] = False
        self._lookout = Lookout(self._simulation, terms, sight, most)
        self._news = News(self._simulation, self._states, self._lookout, self._interval)
        self._inbox = inbox.new_inbox(
            world.buttons, len(terms._usable), seats, self._buffer, slack_ticks
        )
        self._players: dict[Hashable, _Player] = {}
        self._peers: dict[int, Hashable] = {}
        self._received: list[bytes] = []
        self._senders: list[int] = []
        self._counts: dict[Hashable, int] = {}
        self._answered: set[Hashable] = set()
        self._outgoing: list[tuple[Hashable, bytes]] = []
        self._tick, self._simulation.referee = world.tick, self
        world.compile()  # Or the first player on a ladder would stall all the others.
        self._give_inputs()

    @property
    def players(self) -> dict[Hashable, Character]:
        """Each peer's character."""
        return {peer: self.characters[player.seat] for peer, player in self._players.items()}

    def receive(self, peer: Hashable, message: bytes) -> None:
        """Give it a client's message. One that is not valid is counted, and changes nothing."""
        message = message if type(message) is bytes else messages.checked_message(message)
        self.stats.bytes_received += len(message)
        player = self._players.get(peer)
        if player:
            count = self._counts[peer] = self._counts.get(peer, 0) + 1
            if count > MOST_MESSAGES_A_TICK:
                self.stats.flooded += 1
                return
            if message[:1] in _INPUT_HEADERS and len(message) <= LONGEST_MESSAGE:
                self._received.append(message)
                self._senders.append(player.seat)
                return
        self._receive_other(peer, player, message)

    def outgoing(self) -> list[tuple[Hashable, bytes]]:
        """Take the messages that are waiting to be sent, each with its peer."""
        waiting, self._outgoing = self._outgoing, []
        self.stats.bytes_sent += sum(len(message) for _, message in waiting)
        return waiting

    def remove(self, peer: Hashable, reason: str = "removed") -> None:
        """Drop a player, if this peer is one. Despawning its character does the same."""
        if peer in self._players:
            self._refuse(peer, Refusal.DROPPED)
            self._unseat(peer, reason)

    def close(self) -> None:
        """Drop all players, and leave the world to itself. Send `outgoing` after."""
        for peer in list(self._players):
            self._refuse(peer, Refusal.CLOSED)
            self._unseat(peer, "the server closed")
        self._simulation.referee = None

    def _receive_other(self, peer: Hashable, player: _Player | None, message: bytes) -> None:
        version, kind = divmod(message[0], 16) if message else (0, -1)
        is_ours = version == messages.VERSION
        size = len(message) - 1
        if is_ours and kind == messages.GOODBYE and size == messages.GOODBYE_FIELDS.size:
            if player and (player.session,) == messages.GOODBYE_FIELDS.unpack(message[1:]):
                self._unseat(peer, "left")
            return
        is_hello = kind == messages.HELLO and (
            size == messages.HELLO_FIELDS.size if is_ours else 5 <= size < messages.MOST_BYTES
        )
        is_stray = message[:1] in _INPUT_HEADERS and 4 <= size < LONGEST_MESSAGE
        if not (is_hello or is_stray):
            self.stats.invalid += 1
        elif peer in self._answered or len(self._answered) >= MOST_ANSWERS_A_TICK:
            self.stats.flooded += 1
        else:
            self._answered.add(peer)
            if is_stray or not is_ours:
                self._refuse(peer, Refusal.DROPPED if is_stray else Refusal.VERSION)
            else:
                self._greet(peer, *messages.HELLO_FIELDS.unpack(message[1:]))

    def _greet(
        self, peer: Hashable, session: int, attempt: int, token: bytes, *terms: bytes
    ) -> None:
        if self._simulation.referee is not self:
            return self._refuse(peer, Refusal.CLOSED)
        if not hmac.compare_digest(token, token_digest(self.token)):
            return self._refuse(peer, Refusal.TOKEN)
        for (refusal, own), theirs in zip(self._digests.items(), terms, strict=True):
            if own != theirs:
                return self._refuse(peer, refusal)
        if peer in self._players and self._players[peer].session != session:
            self._unseat(peer, "joined anew")
            return None  # Its next hello finds the seat free.
        if peer not in self._players and not self._seat(peer, session):
            return self._refuse(peer, Refusal.FULL)
        if player := self._players.get(peer):  # Unless `on_join` has removed it.
            where = self.world.tick + 1, self._first + player.seat
            how = self._interval, self._buffer, self._lookout.step
            welcome = messages.WELCOME_FIELDS.pack(session, attempt, *where, *how)
            self._outgoing.append((peer, sealed(messages.WELCOME, welcome)))
        return None

    def _seat(self, peer: Hashable, session: int) -> bool:
        seats, bodies = self._inbox.seats, self.characters._bodies
        # A character that was just despawned has its mode's exit hook still to run.
        free = np.flatnonzero(~(seats.array["taken"] | bodies["busy"]))
        if not len(free):
            return False
        seat, window = int(free[0]), self._inbox.window
        self._inbox.presses.array[seat] = self._inbox.waiting.array[seat * window :][:window] = 0
        seats[seat] = inbox.Seat.new(taken=True, heard=self.world.tick, lead=NO_LEAD)
        self._states.put(self._fresh[seat], self._first + seat, Table(Presses, 1))
        character = self.characters[seat]
        character.teleport(character.position)  # Platforms have moved since.
        self._players[peer], self._peers[seat] = _Player(seat, session), peer
        if self.on_join:
            self.on_join(peer, character)
        return True

    def _unseat(self, peer: Hashable, reason: str) -> None:
        seat = self._players.pop(peer).seat
        del self._peers[seat]
        self._inbox.seats[seat].taken = False
        self.characters[seat].despawn()
        if self.on_leave:
            self.on_leave(peer, self.characters[seat], reason)

    def _refuse(self, peer: Hashable, refusal: Refusal) -> None:
        self._outgoing.append((peer, sealed(messages.REFUSAL, bytes([refusal]))))

    def _before_tick(self) -> None:
        self._simulation.ticker.require_idle("step the world")
        if self.world.tick != self._tick:
            raise InputError("a world cannot be restored to another tick while it has a Server")
        self._check_settings()
        self._give_inputs()
        seats = self._inbox.seats.array
        for seat in np.flatnonzero(seats["taken"] & ~self.characters._bodies["alive"]).tolist():
            self.remove(self._peers[seat])
        is_silent = self.world.tick - seats["heard"] > self._patience
        for seat in np.flatnonzero(seats["taken"] & is_silent).tolist():
            self.remove(self._peers[seat], "timed out")
        is_using = (seats["ability"] >= 0) & (seats["ability"] < len(self.terms._usable))
        for seat in np.flatnonzero(seats["taken"] & is_using).tolist():
            self.terms._use(seats["ability"][seat], self.characters[seat], self.animator)
        self._lookout.note_teleports()

    def _check_settings(self) -> None:
        bodies = self.characters._bodies
        is_unknown = self._states.settings_indices()[bodies["settings_row"]] < 0
        for seat in np.flatnonzero(is_unknown & bodies["alive"])[:1]:
            raise InputError(
                f"character {self._first + seat} has settings that its client does not know; "
                "list them in Terms(settings=[...])"
            )

    def _give_inputs(self) -> None:
        tick, box = self.world.tick + 1, self._inbox
        content = np.frombuffer(b"".join(self._received), np.uint8)
        sizes = np.fromiter(map(len, self._received), np.int64, len(self._received))
        inbox.file_messages(box, content, sizes, np.array(self._senders, np.int64), tick)
        inbox.give_inputs(box, self._simulation.roster.bodies, self._first, tick)
        self.stats.invalid += box.invalid
        self.stats.missed += box.missed
        box.invalid = box.missed = 0
        for waiting in (self._received, self._senders, self._counts, self._answered):
            waiting.clear()

    def _after_tick(self) -> None:
        self._tick = self.world.tick
        self._outgoing += self._news.messages(self._inbox, self.characters.ids, self._peers)

    def __repr__(self) -> str:
        return f"<Server with {len(self._players)} of {len(self.characters)} seats taken>"
