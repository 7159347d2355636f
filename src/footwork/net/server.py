"""`Server`: the end that has the last word, with no I/O of its own."""

import math
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from footwork import checks, files
from footwork.animation import Animator
from footwork.errors import InputError
from footwork.math import ZERO
from footwork.net import exchange, inbox, messages, view_writer
from footwork.net.abilities import Abilities, User
from footwork.net.arguments import Thing
from footwork.net.door import Door
from footwork.net.hiding import ALL_PLAYERS
from footwork.net.hindsight import Hindsight
from footwork.net.inputs import BEHIND_STEPS
from footwork.net.messages import Refusal
from footwork.net.models import Models
from footwork.net.news import News
from footwork.net.post import Post
from footwork.net.reception import Reception, ServerStats
from footwork.net.scene_news import MOST_PIECES
from footwork.net.seating import Player, Seating
from footwork.net.sightings import MOST_IN_VIEW
from footwork.net.states import States
from footwork.net.terms import Terms, level_digest, token_digest
from footwork.net.view_writer import ViewLimits, ViewWriter
from footwork.net.warming import warm_up
from footwork.scene.plans import Path, Plan
from footwork.tick.roster import Numbers, Roster
from footwork.tick.system import System
from footwork.world import saves
from footwork.world.character import Character
from footwork.world.crowd import Crowd
from footwork.world.inside import bodies_of, simulation_of
from footwork.world.piece import piece_for
from footwork.world.world import World

MOST_SEATS = 20_000


class _ServerSystem(System):
    """A server's part in its world's ticks."""

    name, is_copied = "Server", False

    def __init__(self, server: "Server") -> None:
        self._server = server

    def before_tick(self) -> None:
        self._server._before_tick()

    def after_tick(self) -> None:
        self._server._after_tick()

    def rows_to_keep(self, roster: Roster) -> list[slice]:
        return list(filter(None, [self._server._seating.members.span]))

    def check_change(self, action: str) -> None:
        if action.startswith("add") and len(self._server._core.scene.pieces) >= MOST_PIECES:
            raise InputError(f"cannot {action}: a server's world can have {MOST_PIECES:,} pieces")

    def note_change(self, plan: Plan | None, is_there: bool) -> None:
        self._server._news.scene.has_changed = True

    def before_restore(self, ids: Numbers) -> None:
        self._server._seating.before_restore(ids)

    def restore(self, state: Any, arrays: Any) -> None:
        self._server._hiding.hand_over(self._server._seating.after_restore())
        self._server._news.scene.note_load()


class Server:
    """Gives each client a character in `world`. Step, change and restore that world as ever.

    A peer is whatever your transport called a client when it joined, such as an address. It joins
    at `start`: a point, or (n, 3) points that the seats take in turn. `on_join(peer, character)`,
    `on_leave(peer, character, reason)` and `on_use(peer, ability, *arguments)` tell the game.
    `shown(peer, character)` returns the `data` that a peer gets of another, if not all of it.

    `state_rate` times a second, a client is told of the nearest `max_in_view` characters within
    `view_distance` m, in at most `view_bytes`. Its inputs should arrive `buffer` ticks early. They
    count if they are up to `slack` s earlier or later than that, and a silent client's stick is
    held for as long. After `timeout` s of silence it is dropped.
    A client must have the same `terms`, and know the `token`.
    """

    characters: Crowd
    """A row for each seat. Those that are taken are `alive`."""
    animators: dict[str, Animator]
    """Of `characters`, by model. Each animates the players who have its model."""
    animator: Animator | None
    """That of the model which players join with, if the terms have any."""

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
        max_in_view: int = MOST_IN_VIEW,
        view_bytes: int = view_writer.MOST_BUDGET,
        buffer: int = 5,
        slack: float = 0.25,
        timeout: float = 15.0,
        on_join: Callable[[Hashable, Character], object] | None = None,
        on_leave: Callable[[Hashable, Character, str], object] | None = None,
        on_use: Callable[..., object] | None = None,
        shown: Callable[[Hashable, Character], Mapping[str, Any]] | None = None,
    ) -> None:
        self.world = checks.instance(world, "world", World)
        self.terms = terms = checks.instance(terms or Terms(), "terms", Terms)
        self.on_join, self.on_leave, self.on_use, self.shown = on_join, on_leave, on_use, shown
        self._core, rate = simulation_of(world), world.tick_rate
        starts = _starts(start, checks.count(seats, "seats", 1, MOST_SEATS))
        limits = ViewLimits(
            max(round(rate / checks.number(state_rate, "state_rate", 2, 1e5)), 1),
            checks.number(view_distance, "view_distance", 1, 10_000),
            checks.count(max_in_view, "max_in_view", 0, MOST_IN_VIEW),
            checks.count(
                view_bytes, "view_bytes", view_writer.LEAST_BUDGET, view_writer.MOST_BUDGET
            ),
        )
        buffer = checks.count(buffer, "buffer", 1, 1000)
        slack_ticks = math.ceil(checks.number(slack, "slack", 0, 2) * rate)
        self._patience = checks.positive(timeout, "timeout") * rate
        token_digest(token)
        self._core.ticker.require_idle("start a server")
        if self._core.system_named(_ServerSystem.name):
            raise InputError("this world already has a Server")

        self.characters = world.spawn_many(starts, terms.settings[0])
        self._models = Models(self.characters, terms)
        self.animators, self.animator = self._models.animators, self._models.animator_of(0)
        self._states = states = States(self._core, terms)
        self._abilities = Abilities(terms.abilities, terms.settings)
        self._inbox = inbox.new_inbox(
            world.buttons, len(terms.abilities), seats, buffer, slack_ticks
        )
        self._seating, self._post = (
            Seating(self.characters, states, self._inbox),
            Post(rate, world.tick),
        )
        self._view_writer = ViewWriter(self._core, terms, states, self._inbox.seats, limits)
        self._hiding, first = self._view_writer.hiding, self.characters[0].id
        self._hiding.seats = range(first, first + seats)
        self._news = news = News(
            self._core, states, self._view_writer, self._post, self._seating.members
        )
        bare = None if news.scene.needs_the_setup else level_digest(world.level, news.scene.bare)
        door = Door(terms._digests(world, states.layout), bare)
        self._reception = reception = Reception(door, self._seating, self._inbox, self._post, news)
        reception.on_join, reception.on_leave = self._note_join, self._note_leave
        reception.welcome, reception.token = (limits.interval, buffer), token
        self._behind: dict[int, float] = {}  # By seat, while its ability is being used.
        self._system = _ServerSystem(self)
        self._core.join(self._system)
        warm_up(world)

    @property
    def players(self) -> dict[Hashable, Character]:
        """Each peer's character."""
        return {peer: self.characters[each.seat] for peer, each in self._seating.by_peer.items()}

    @property
    def stats(self) -> ServerStats:
        """Assign a new one to count from now."""
        return self._reception.stats

    @stats.setter
    def stats(self, stats: ServerStats) -> None:
        self._reception.stats = checks.instance(stats, "stats", ServerStats)

    @property
    def token(self) -> str:
        """The password that clients need."""
        return self._reception.token

    @token.setter
    def token(self, token: str) -> None:
        self._reception.token = checks.instance(token, "token", str)

    def peer_of(self, character: Character) -> Hashable | None:
        """`None` if it is no player's."""
        seat = checks.instance(character, "character", Character).id - self.characters[0].id
        player = self._seating.by_seat.get(seat) if simulation_of(character) is self._core else None
        return player and player.peer

    def receive(self, peer: Hashable, message: bytes) -> None:
        """Give it what the transport has brought. What is not valid is counted, and ignored."""
        self._reception.receive(
            peer, message if type(message) is bytes else messages.checked_message(message)
        )

    def outgoing(self) -> list[tuple[Hashable, bytes]]:
        """Take what is waiting for the transport, each with its client's present address."""
        waiting, self._reception.outgoing = self._reception.outgoing, []
        self.stats.bytes_sent += sum(len(message) for _, message in waiting)
        return waiting

    def send(self, peer: Hashable, message: bytes, reliable: bool = True) -> bool:
        """Send a message of the game's own. False if that is no player, or it is past the rate.

        Reliable ones arrive once and in order, after the changes of scene that came before them.
        The others arrive at once or never.
        """
        content = exchange.checked(message, checks.flag(reliable, "reliable"))
        if not (player := self._seating.by_peer.get(peer)):
            return False
        if not reliable:
            return self._post.write_note(player.seat, content)
        self._news.tell_of_the_scene()
        self._post.write(player.seat, exchange.record_of(messages.GAME, content))
        return player.seat not in self._post.faults

    def broadcast(self, message: bytes, reliable: bool = True) -> None:
        """`send` to every player."""
        content = exchange.checked(message, checks.flag(reliable, "reliable"))
        for peer in self._seating.by_peer:
            self.send(peer, content, reliable)

    def messages(self) -> list[tuple[Hashable, bytes]]:
        """Take the game's messages that players have sent, each with its peer.

        Those of one who is gone can be taken only in `on_leave`.
        """
        last, self._reception.last_words = self._reception.last_words, []
        return last + [(self._seating.by_seat[s].peer, each) for s, each in self._post.messages()]

    def seen_by(self, peer: Hashable) -> Hindsight:
        """The world as a player saw it, for queries: `server.seen_by(peer).raycast(...)`."""
        self._core.ticker.require_idle("look back")
        seat = self._player(peer).seat
        reported = self._inbox.seats[seat].behind / BEHIND_STEPS * self.world.tick_rate
        when = self._post.tick + 1, self._behind.get(seat, reported)
        return Hindsight(self.world, self._view_writer, seat, self.characters[seat], *when)

    def set_model(self, peer: Hashable, model: str) -> None:
        """Give a player one of the terms' `models`."""
        self._core.ticker.require_idle("change a model")
        seat, names = self._player(peer).seat, list(self.terms.models)
        self._inbox.obeyed[seat].model = names.index(checks.known(model, "model", names))
        self._models.choose(self._inbox.obeyed.array["model"])

    def set_visible(self, character: Character, visible: bool, peer: Hashable = None) -> None:
        """Keep all news of a character from one player, or from all; or let it through again."""
        if simulation_of(checks.instance(character, "character", Character)) is not self._core:
            raise InputError(f"{character!r} is in another world")
        viewer = ALL_PLAYERS if peer is None else self._hiding.seats[self._player(peer).seat]
        change = self._hiding.show if checks.flag(visible, "visible") else self._hiding.hide
        change(character.id, viewer)

    def load(self, path: files.PathLike, *, paths: Mapping[str, Path] | None = None) -> None:
        """Go back to a saved game, in the same `world`, while the clients stay connected.

        A player gets the saved character that has its name, or its seat and no name. If there is
        none, it starts anew. `paths` is as for `World.load`.
        """
        saves.load_into(self._core, path, checks.mapping(paths or {}, "paths"))

    def resume(self, peer: Hashable, name: str) -> bool:
        """Give a player the character of this name from the last load, if nobody has had it."""
        seat = self._player(peer).seat
        saved_id = self._seating.resume(seat, checks.instance(name, "name", str))
        if saved_id is not None:
            self._hiding.hand_over({self._hiding.seats[seat]: saved_id})
        return saved_id is not None

    def remove(self, peer: Hashable, reason: str = "removed") -> None:
        """Drop a player, if this peer is one, and tell it why. Despawning does the same."""
        checks.instance(reason, "reason", str)
        if player := self._seating.by_peer.get(peer):
            self._reception.drop(player, reason)

    def close(self) -> None:
        """Drop all players, and leave the world to itself. Send `outgoing` after."""
        self._core.leave(self._system)
        self._reception.is_closed = True
        for player in list(self._seating.by_peer.values()):
            self._reception.drop(player, "the server closed", Refusal.CLOSED)

    def _player(self, peer: Hashable) -> Player:
        if peer not in self._seating.by_peer:
            raise InputError(f"{peer!r} is not one of this server's players")
        return self._seating.by_peer[peer]

    def _note_join(self, player: Player) -> None:
        self._models.choose(self._inbox.obeyed.array["model"])
        if self.on_join:
            self.on_join(player.peer, self.characters[player.seat])

    def _note_leave(self, player: Player, reason: str) -> None:
        if self.on_leave:
            self.on_leave(player.peer, self.characters[player.seat], reason)

    def _before_tick(self) -> None:
        self._check_settings()
        self._reception.file_inputs()
        self._post.sort()
        self._drop_the_lost()
        self._give_inputs()
        for seat in np.flatnonzero(self._inbox.seats.array["ability"] >= 0).tolist():
            if player := self._seating.by_seat.get(seat):
                self._use_ability(player)
        self._news.tell_of_the_scene()
        self._view_writer.note_teleports(self._post.tick)

    def _check_settings(self) -> None:
        bodies = bodies_of(self.characters)
        is_unknown = self._states.settings_indices()[bodies["settings_row"]] < 0
        for seat in np.flatnonzero(is_unknown & bodies["alive"])[:1]:
            raise InputError(
                f"character {self.characters.ids[seat]} has settings that its client does not "
                "know; list them in Terms(settings=[...])"
            )

    def _drop_the_lost(self) -> None:
        seats = self._inbox.seats.array
        is_dead = seats["taken"] & ~bodies_of(self.characters)["alive"]
        is_silent = seats["taken"] & (self._post.tick - seats["heard"] > self._patience)
        lost = np.flatnonzero(is_dead | is_silent).tolist()
        reasons = self._post.faults | {s: "removed" if is_dead[s] else "timed out" for s in lost}
        for player, reason in [(self._seating.by_seat[s], why) for s, why in reasons.items()]:
            self._reception.drop(player, reason)

    def _give_inputs(self) -> None:
        bodies, first = self._core.roster.bodies, int(self._seating.members.rows[0])
        self.stats.missed += inbox.give_inputs(self._inbox, bodies, first, self._post.tick + 1)

    def _use_ability(self, player: Player) -> None:
        seat, tick, obeyed = player.seat, self._post.tick + 1, self._inbox.obeyed[player.seat]
        content, animator = b"", self._models.animator_of(seat)
        if found := player.uses.find(obeyed.presses.commands, tick):
            self._behind[seat], content = tick - found[0] + found[1].behind, found[1].content
        on_use = self.on_use and partial(self.on_use, player.peer)
        user = User(self.characters[seat], animator, obeyed, partial(self._find, seat), on_use)
        self._abilities.use(self._inbox.seats[seat].ability, user, content, tick)
        self._behind.clear()

    def _find(self, seat: int, kind: type, id: int) -> Thing | None:
        """A player can choose only a character that is in its view."""
        if kind is not Character:
            plan = next((p for p in self._core.scene.pieces if p and p.id == id), None)
            return piece_for(self._core, plan) if plan else None
        is_known = id == self.characters.ids[seat] or id in self._view_writer.in_view(seat)["key"]
        if not (is_known and self._core.roster.row_of(id) >= 0):
            return None
        return character if (character := self.world.character(id)).alive else None

    def _shown_to(self, seat: int, id: int) -> object:
        assert self.shown
        return self.shown(self._seating.by_seat[seat].peer, self.world.character(id))

    def _after_tick(self) -> None:
        self._post.tick += 1
        news = self._news.messages(self._inbox, self._shown_to if self.shown else None)
        players = self._seating.by_seat
        self._reception.outgoing += [(players[seat].address, message) for seat, message in news]

    def __repr__(self) -> str:
        return f"<Server with {len(self._seating.by_seat)} of {len(self.characters)} seats taken>"


def _starts(start: ArrayLike, seats: int) -> ArrayLike:
    is_one = np.array(start, object).ndim < 2
    starts = checks.vectors(start, "start", 1) if is_one else checks.floats(start, "start", None, 3)
    checks.count(len(starts), "the number of starts", 1, len(starts) + 1)
    return np.resize(starts, (seats, 3))
