"""`Seating`: which player has which seat, from its hello until it is gone."""

import itertools
from collections.abc import Container, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from footwork.errors import InputError
from footwork.jit import Table
from footwork.net.arguments import Uses
from footwork.net.door import Hello
from footwork.net.inbox import Inbox, Seat
from footwork.net.inputs import Obeyed
from footwork.net.messages import NO_LEAD
from footwork.net.states import States, Words
from footwork.tick.roster import Numbers
from footwork.world.crowd import Crowd
from footwork.world.inside import bodies_of, members_of
from footwork.world.labels import Label


@dataclass(eq=False)
class Player:
    peer: Hashable  # What the game calls it: the address that it joined from.
    address: Hashable
    seat: int
    session: int
    key: bytes
    attempt: int  # Of its latest hello.
    uses: Uses = field(default_factory=Uses)


class _Saved(NamedTuple):
    id: int
    state: Words
    data: dict[str, Any]


def unused(name: Any, taken: Container[Any]) -> Hashable:
    """An address may come round again while the one that first had it plays on from another."""
    names = ((name, count) if count > 1 else name for count in itertools.count(1))
    return next(each for each in names if each not in taken)


class Seating:
    def __init__(self, characters: Crowd, states: States, inbox: Inbox) -> None:
        self.characters, self.members = characters, members_of(characters)
        self._states, self._inbox = states, inbox
        self._fresh = self._take(self.members.rows)
        bodies_of(characters)["alive"] = False
        self.by_peer: dict[Hashable, Player] = {}
        self.by_address: dict[Hashable, Player] = {}
        self.by_key: dict[bytes, Player] = {}
        self.by_seat: dict[int, Player] = {}
        self._labels: dict[int, Label] = {}  # By seat, as they were before a restore.
        self._saved: dict[str, _Saved] = {}  # By name, of those whom no player has taken up.

    def free_seat(self) -> int | None:
        # A character that was just despawned has its mode's exit hook still to run.
        is_taken = self._inbox.seats.array["taken"] | bodies_of(self.characters)["busy"]
        return None if is_taken.all() else int(is_taken.argmin())

    def seat(self, seat: int, address: Hashable, hello: Hello, tick: int) -> Player:
        inbox, window = self._inbox, self._inbox.window
        inbox.obeyed.array[seat] = inbox.waiting.array[seat * window :][:window] = 0
        inbox.seats[seat] = Seat.new(taken=True, heard=tick, lead=NO_LEAD)
        self._put(seat, self._fresh[seat], Label())
        peer = unused(address, self.by_peer)
        player = Player(peer, address, seat, hello.session, hello.key, hello.attempt)
        self.by_peer[peer] = self.by_address[address] = player
        self.by_key[hello.key] = self.by_seat[seat] = player
        return player

    def move(self, player: Player, address: Hashable) -> None:
        del self.by_address[player.address]
        self.by_address[address], player.address = player, address

    def unseat(self, player: Player) -> None:
        del self.by_peer[player.peer], self.by_address[player.address]
        del self.by_key[player.key], self.by_seat[player.seat]
        self._inbox.seats[player.seat].taken = False
        self.characters[player.seat].despawn()

    def before_restore(self, ids: Numbers) -> None:
        if not np.isin(self.members.ids, ids).all():
            raise InputError(
                "it does not have this server's seats; it must be of a world whose Server was made "
                "at the same point, with as many"
            )
        self._labels = {seat: self._label_of(seat) for seat in self.by_seat}

    def after_restore(self) -> dict[int, int | None]:
        """Each player gets the saved character that has its name, or its seat and no name.

        Returns that one's id by the id of each player's own, or `None` for one who starts anew.
        """
        ids, saved_ids = self.members.ids.tolist(), dict[int, int | None]()
        alive = np.flatnonzero(self.characters.alive).tolist()
        names = {seat: self.characters[seat].name for seat in alive}
        states = self._take(self.members.rows[alive])
        self._saved = {
            names[seat]: _Saved(ids[seat], state, dict(self.characters[seat].data))
            for seat, state in zip(alive, states, strict=True)
            if names[seat]
        }
        self.characters.despawn(~self._inbox.seats.array["taken"])
        for seat, label in self._labels.items():
            if names.get(seat) in ("", label.name):
                self.characters[seat].name = label.name
                self._saved.pop(label.name, None)
                saved_ids[ids[seat]] = ids[seat]
            else:
                saved_ids[ids[seat]] = self.resume(seat, label.name)
                if saved_ids[ids[seat]] is None:
                    self._put(seat, self._fresh[seat], label)
        return saved_ids

    def resume(self, seat: int, name: str) -> int | None:
        """Returns the id that the character of this name was saved with, if there is one."""
        if not (saved := self._saved.pop(name, None)):
            return None
        self._put(seat, saved.state, Label(name, saved.data))
        return saved.id

    def _label_of(self, seat: int) -> Label:
        return Label(self.characters[seat].name, dict(self.characters[seat].data))

    def _take(self, rows: Numbers) -> Words:
        return self._states.take(rows, np.zeros(len(rows), Obeyed._dtype))

    def _put(self, seat: int, state: Words, label: Label) -> None:
        self._states.put(state, self.members.rows[seat], Table(Obeyed, 1))
        character = self.characters[seat]
        character.teleport(character.position, keep_velocity=True)  # Platforms have moved since.
        character.name, character.data = label.name, label.data
