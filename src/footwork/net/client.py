"""`Client`: one player's end, with no I/O of its own."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from footwork import checks
from footwork.animation import Animator
from footwork.errors import InputError, unknown_name
from footwork.math import ZERO
from footwork.net import exchange, inputs, messages
from footwork.net.arguments import Thing
from footwork.net.clock import Clock
from footwork.net.mailbox import Mailbox
from footwork.net.messages import DisconnectedError
from footwork.net.others import Others
from footwork.net.prediction import Prediction
from footwork.net.reconciling import ClientStats, Reconciler
from footwork.net.replica import Replica
from footwork.net.terms import Terms, token_digest
from footwork.net.warming import warm_up
from footwork.world.character import Character
from footwork.world.crowd import Crowd
from footwork.world.events import Events
from footwork.world.inside import simulation_of
from footwork.world.world import World

_LONGEST_FRAME = _MOST_OUT_OF_STEP = 0.25  # In s.
_LOST_TOUCH = 0.6  # In s. After such a silence its address may have changed, so it says who it is.


class Client:
    """Takes over a `world` that has the server's level, and no characters yet.

    Command `hero` as any character, and call `advance` in place of the world's. A correction
    fades from the drawn position with a half-life of `smoothing` s. Others are shown `delay` s
    behind the news of them. `history` is the most ticks that are run again, `redundancy` how many
    inputs each message holds, and `timeout` the seconds of silence before giving up.
    `token` is the server's password, and `terms` must be the same as the server's. `stats` is a
    `ClientStats`.
    """

    hero: Character
    others: Crowd
    """Rows for the characters in view. Those in use are `alive`. They can only be read."""
    animators: dict[str, Animator]
    """Of `hero`, by model. Only that of its present model poses it."""
    others_animators: dict[str, Animator]
    """Of `others`, by model. Each poses the rows that have its model."""
    others_animator: Animator | None
    """The first of those, if the terms have any models."""

    def __init__(
        self,
        world: World,
        terms: Terms | None = None,
        *,
        token: str = "",
        smoothing: float = 0.1,
        delay: float = 0.15,
        history: int = 120,
        redundancy: int = 4,
        timeout: float = 15.0,
    ) -> None:
        self.world, self.token = checks.instance(world, "world", World), token
        self.terms = terms = checks.instance(terms or Terms(), "terms", Terms)
        smoothing = checks.number(smoothing, "smoothing", 0, 10)
        self._delay = checks.number(delay, "delay", 0, 1) * world.tick_rate
        history = checks.count(history, "history", inputs.MOST_REPEATED, 10_000)
        self._redundancy = checks.count(redundancy, "redundancy", 1, inputs.MOST_REPEATED)
        self._timeout = checks.positive(timeout, "timeout")
        token_digest(token)
        if len(world.characters):
            raise InputError("a Client needs a world of its own, with no characters in it yet")

        self.hero = world.spawn(ZERO, terms.settings[0])
        self._others, self.stats = Others(world, terms), ClientStats()
        self.others, self.others_animators = self._others.crowd, self._others.models.animators
        self.others_animator = self._others.models.animator_of(0)
        self._prediction = Prediction(world, self.hero, terms, history, self._find)
        self.animators = self._prediction.models.animators
        self._replica = Replica(self.hero, self._others, self._prediction.pieces)
        self._clock, self._silence, self._outgoing = Clock(), 0.0, list[bytes]()
        self._mail = Mailbox(world, terms, self._prediction, self._others, self._clock)
        self._reconciler = Reconciler(self.hero, self._prediction, self._others, smoothing)
        warm_up(world)

    @property
    def joined(self) -> bool:
        """Whether the server has placed the hero. Until then, commands are ignored."""
        return self._reconciler.has_joined and not self._mail.ending

    @property
    def id(self) -> int | None:
        """Of the hero's character on the server."""
        return self._mail.id

    @property
    def other_ids(self) -> NDArray[np.int64]:
        """For each row of `others`, its character's id on the server; or -1."""
        return self._others.ids

    @property
    def other_models(self) -> NDArray[np.str_]:
        """For each row of `others`, the name of its model; or ""."""
        names = np.array([*self.terms.models, ""])
        return names[np.where(self.others.alive, self._others.models.chosen, -1)]

    @property
    def model(self) -> str:
        """The name of the hero's model, or "" if the terms have none."""
        return [*self.terms.models, ""][int(self._prediction.models.chosen[0])]

    @property
    def animator(self) -> Animator | None:
        """The hero's, for its present model."""
        return self._prediction.models.animator_of(0)

    @property
    def predicting(self) -> bool:
        """False in a mode that is not predicted, when the hero follows the server."""
        return not self._prediction.is_following

    @property
    def silence(self) -> float:
        """Seconds since the server was last heard."""
        return self._silence

    def character(self, id: int) -> Character | None:
        """The hero or one of `others`, by its id on the server; `None` if it is not in view."""
        rows = np.flatnonzero(self.other_ids == checks.count(id, "id", 0, 2**63))
        return self.hero if id == self.id else self.others[int(rows[0])] if len(rows) else None

    def use(self, name: str, *arguments: Any) -> None:
        """Use one of the terms' abilities in the next tick, if it is allowed then."""
        names = list(self.terms.abilities)
        if name not in names:
            raise InputError(unknown_name("ability", name, names))
        content = self.terms.abilities[name]._packed(name, arguments, self._id_of)
        self._prediction.ask_for(names.index(name), content)

    def send(self, message: bytes, reliable: bool = True) -> bool:
        """Send a message of the game's own. Reliable ones arrive once and in order.

        The others arrive at once or never, and one that is past their rate returns false.
        """
        content = exchange.checked(message, checks.flag(reliable, "reliable"))
        if self._mail.ending:
            raise DisconnectedError(self._mail.ending)
        if not reliable:
            return self._reconciler.has_joined and self._mail.exchange.write_note(
                content, self._mail.seconds
            )
        if not self._mail.exchange.write(exchange.record_of(messages.GAME, content)):
            raise InputError(
                f"{exchange.UP.backlog:,} bytes of messages are already waiting, and a client "
                f"sends at most {exchange.UP.reliable:,} a second"
            )
        return True

    def messages(self) -> list[bytes]:
        """Take the game's messages that the server has sent, as far as `advance` has read."""
        return self._mail.exchange.messages()

    def receive(self, message: bytes) -> None:
        """Give it what the transport has brought. What is not valid is counted, and ignored."""
        message = messages.checked_message(message)
        self.stats.bytes_received += len(message)
        if self._mail.read(message):
            self._silence = 0.0
        else:
            self.stats.invalid += 1

    def advance(self, seconds: float) -> Events:
        """Let a frame's time pass. Returns the hero's events, each only when first predicted."""
        seconds, prediction = checks.number(seconds, "seconds", 0), self._prediction
        self._silence += min(seconds, _LONGEST_FRAME)
        if self._silence > self._timeout:
            self._mail.end(f"the server has not been heard for {self._timeout:g} s")
        frame, chunks, simulation = seconds * self.world.tick_rate, [], simulation_of(self.world)
        self._reconciler.begin_frame(seconds)
        self._read_records()
        if self._mail.ending:
            raise DisconnectedError(self._mail.ending)
        self._clock.now += frame
        prediction.collect_input()
        try:
            if self._mail.id is None or self._silence > _LOST_TOUCH:
                self._outgoing += self._mail.hellos(self.token)
            if self._mail.id is not None:
                due = self._ticks_due(frame)
                self._reconciler.take_news(self._mail, self._replica, self.stats)
                for left in reversed(range(due if self._reconciler.has_joined else 0)):
                    chunks += self._tick(self._clock.now - self._clock.owed - left)
        finally:
            if not self._reconciler.has_joined:
                prediction.forget_presses()
            prediction.hand_back_input()
        self._outgoing += self._mail.packets()
        simulation.blend = self._clock.owed
        prediction.drawn = self._others.moment - (1 - simulation.blend)
        self.stats.round_trip = self._clock.round_trip / self.world.tick_rate
        self._reconciler.place_drawing()
        return Events(chunks, simulation)

    def outgoing(self) -> list[bytes]:
        """Take what is waiting for the transport."""
        waiting, self._outgoing = self._outgoing, []
        self.stats.bytes_sent += sum(map(len, waiting))
        return waiting

    def leave(self) -> None:
        """Say goodbye, so that the server need not wait for its timeout. Send `outgoing` after."""
        self._mail.end("this client has left")
        self._outgoing += [*self._mail.packets(), self._mail.goodbye()]

    def _id_of(self, thing: Thing) -> int:
        if simulation_of(thing) is not simulation_of(self.world):
            raise InputError(f"{thing!r} is not in this client's world")
        if not isinstance(thing, Character):
            return thing.id
        # One that has left the view gets an id that nobody has, and so is refused at both ends.
        ids = [self.id or 0, *np.where(self.other_ids < 0, -2, self.other_ids).tolist(), -2]
        return ids[min(thing.id, len(ids) - 1)]

    def _find(self, kind: type, id: int) -> Thing | None:
        if kind is Character:
            return self.character(id) if id >= 0 else None
        return next((piece for piece in self.world.pieces if piece.id == id), None)

    def _read_records(self) -> None:
        post = self._mail.exchange
        try:
            for kind, content in post.records() if self._mail.id is not None else ():
                self._replica.take(kind, content, self.id)
                self._prediction.pieces.has_news = True
        except InputError as error:
            self._mail.end(f"cannot follow the server: {error}")
        if post.is_broken:
            self._mail.end("cannot follow the server: it has sent a message that is too long")
        if post.is_full:
            self._mail.end(
                f"{exchange.DOWN.backlog:,} bytes of messages are unread; call messages()"
            )

    def _ticks_due(self, frame: float) -> int:
        clock, rate = self._clock, self.world.tick_rate
        behind = clock.wanted - (self._prediction.now + clock.owed + frame)
        is_in_step = abs(behind) <= _MOST_OUT_OF_STEP * rate and frame <= _LONGEST_FRAME * rate
        if is_in_step and self._reconciler.has_joined:
            return clock.ticks_due(frame, behind)
        self.stats.clock_jumps += self._reconciler.has_joined
        self._prediction.jump_to(max(int(clock.wanted) - 1, 0))
        clock.owed = clock.wanted % 1
        return 1

    def _tick(self, due_at: float) -> list[bytes]:
        prediction, mail, tick = self._prediction, self._mail, self._prediction.now + 1
        self._others.go_on(tick - self._clock.buffer - self._clock.round_trip - self._delay)
        prediction.pieces.lag = tick - self._others.moment
        chunks = prediction.tick()
        self._others.show(self._reconciler.offset)
        mail.note_sent(tick, due_at)
        self._outgoing.append(prediction.message(self._redundancy, mail.seen, mail.obeyed))
        return chunks

    def __repr__(self) -> str:
        return f"<Client, {self._mail.ending or ('joined' if self.joined else 'joining')}>"
