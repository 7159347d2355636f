"""A client's own character: run ahead of the server, and run again from each correction."""

from collections import deque
from collections.abc import Callable

import numpy as np

from footwork.animation.baked import Whole
from footwork.jit import Record, Table, kernel
from footwork.jit.names import key_of, name_of
from footwork.math import ZERO
from footwork.movement.body import Body
from footwork.net import inputs
from footwork.net.abilities import Abilities, User
from footwork.net.arguments import Thing, Use, Uses
from footwork.net.inputs import COUNTS, NO_CHECK, Input, Obeyed
from footwork.net.models import Models
from footwork.net.near_props import PropState
from footwork.net.pieces import Pieces
from footwork.net.states import States, Words
from footwork.net.terms import Terms
from footwork.world.character import Character
from footwork.world.inside import body_of, simulation_of
from footwork.world.world import World

_ROW = 0  # The hero is the first in a client's world.
_LIMP = "state.ragdoll"
_MOST_WAITING = 8  # Commands. They go one to a tick.
_LISTED_FOR = 2.0  # In s. By then the server has had the earlier commands, or would not obey them.


class InputHistory(Record):
    inputs: Table[Input]  # By tick, round and round.
    obeyed: Table[Obeyed]
    buttons: Table[Whole]


@kernel
def _give(past: InputHistory, slot: int, body: Body) -> int:
    return inputs.give(past.inputs[slot], body, past.obeyed[0].presses, past.buttons)


class Prediction:
    """Its ticks are the server's own, which go on when a load puts the world's back."""

    def __init__(
        self,
        world: World,
        hero: Character,
        terms: Terms,
        history: int,
        find: Callable[[type, int], Thing | None],
    ) -> None:
        self.simulation, self._hero, self._find = simulation_of(world), hero, find
        self._abilities, self._uses = Abilities(terms.abilities, terms.settings), Uses()
        self._history, self._modes = history, self.simulation.roster.modes
        self.models, self.pieces = Models(hero, terms), Pieces(self.simulation, hero)
        self.states = States(self.simulation, terms)
        self.interval, self._phase = 1, 0  # Of the ticks whose states the server reports.
        self._predicted: dict[int, Words] = {}  # Those states, by their inputs' slots.
        self._buttons = [key_of(name) for name in world.buttons]
        self._past = InputHistory.new(
            inputs=Table(Input, history + 1),
            obeyed=Table(Obeyed, 1),
            buttons=Table(Whole, len(self._buttons)),
        )
        self._past.buttons.array["value"] = [
            key_of(name) * self._modes[name].predicted for name in world.buttons
        ]
        self._obeyed = self._past.obeyed[0]
        self._slots = [self._past.inputs[slot] for slot in range(history + 1)]
        self._next, self._look, self._jumped = Input.new(), ZERO, False
        self._commands: deque[tuple[int, bytes | None, float]] = deque(maxlen=_MOST_WAITING)
        self._commanded_at = 0
        self.drawn = 0.0
        """The moment that the others were last drawn at."""
        body_of(hero).remote = True
        _give(self._past, 0, body_of(hero))

    @property
    def now(self) -> int:
        return self.simulation.tick + self.pieces.shift

    def keep_step(self, interval: int, phase: int) -> None:
        self.interval, self.pieces.interval, self._phase = interval, interval, phase

    @property
    def is_following(self) -> bool:
        return body_of(self._hero).remote

    def collect_input(self) -> None:
        """Take what the game has asked of the character since the last frame."""
        body, coming = body_of(self._hero), self._next
        coming.stick, self._look = inputs.rounded_stick(body.stick), body.look
        coming.look = inputs.rounded_look(self._look)
        coming.jump_held, coming.crouch_held = body.jump_held, body.crouch_held
        self._jumped |= body.jump_pressed
        if body.pressed:
            self._commands.append((self._buttons.index(body.pressed), None, 0.0))
        body.jump_pressed, body.pressed = False, 0

    def hand_back_input(self) -> None:
        """Leave the character holding what the game last asked, and no stick."""
        held = {"jump_held": self._next.jump_held, "crouch_held": self._next.crouch_held}
        body_of(self._hero)._write(
            **held, look=self._look, stick=ZERO, jump_pressed=False, pressed=0
        )

    def ask_for(self, ability: int, arguments: bytes) -> None:
        self._commands.append((len(self._buttons) + ability, arguments, self.drawn))

    def forget_presses(self) -> None:
        self._jumped = False
        self._commands.clear()

    def tick(self) -> list[bytes]:
        """Returns its events."""
        tick, coming = self.now + 1, self._next
        behind = max(tick - self.drawn, 0.0)
        coming.behind = round(min(behind / self.simulation.tick_rate, 1) * inputs.BEHIND_STEPS)
        coming.tick, presses = tick, coming.presses
        presses.jumps, self._jumped = (presses.jumps + self._jumped) % COUNTS, False
        if self._commands:
            (command, arguments, drawn), self._commanded_at = self._commands.popleft(), tick
            inputs.add_command(coming, command)
            if arguments is not None:
                self._uses.add(
                    tick, Use(presses.commands, min(max(tick - drawn, 0), 1e6), arguments)
                )
        elif tick - self._commanded_at > _LISTED_FOR * self.simulation.tick_rate:
            coming.listed = 0
        self._past.inputs[tick % len(self._slots)] = coming
        self._prepare(tick)
        chunks = self.simulation.run_tick(1)
        self._remember(tick)
        return chunks

    def message(self, count: int, seen: int, obeyed: int) -> bytes:
        """Of so many of the last inputs, and the uses after the tick `obeyed`."""
        last = [self._input_for(self.now - age) for age in range(count)]
        last[0].seen, listed_since = seen, self.now - round(_LISTED_FOR * self.simulation.tick_rate)
        return self._uses.before(inputs.pack(last), max(obeyed + 1, listed_since))

    def jump_to(self, tick: int) -> None:
        """Renumber the present. Of the ticks before it, the server has had no stick."""
        self.simulation.tick = max(tick - self.pieces.shift, 0)
        self._next.tick, self._uses = self.now, Uses()
        self._past.inputs.array[:] = self._next._table.array
        self._past.inputs.array["stick"], self._past.inputs.array["check"] = 0, NO_CHECK
        self.pieces.go_to(self.now)
        for watcher in self.simulation.watchers.values():
            watcher._rewind()

    def predicted(self, tick: int) -> Words | None:
        """The state after a tick that the server reports, if that is still known."""
        is_known = 0 <= self.now - tick <= self._history and self._input_for(tick).check > 0
        return self._predicted[tick % len(self._slots)] if is_known else None

    def can_predict(self, state: Words) -> bool:
        return self._modes[name_of(self.states.mode_in(state))].predicted

    def correct(self, state: Words, props: Table[PropState], tick: int) -> int:
        """Take the server's state after a tick, and return how many were then run again."""
        simulation, now, tables = self.simulation, self.now, self.simulation.roster.tables
        limp = tables[_LIMP].raw[_ROW].copy() if _LIMP in tables else None
        self._predicted[tick % len(self._slots)] = state
        self.models.choose(self.states.model_in(state))
        self.states.put(state, _ROW, self._past.obeyed)
        body_of(self._hero).remote = not self.can_predict(state)
        if self.is_following:
            self._past.inputs.array["check"] = NO_CHECK
            if limp is not None:  # A ragdoll is shown as its puppet is.
                simulation.roster.tables[_LIMP].raw[_ROW] = limp
            self.pieces.lend(Table(PropState, 0), tick)
            return 0
        start = max(tick, now - self._history)
        others = slice(_ROW + 1, simulation.roster.count)
        before = simulation.roster.take(others)
        self.pieces.lend(props, tick)
        self.pieces.go_to(start)
        for each in range(start + 1, now + 1):
            self._prepare(each)
            simulation.ticker.tick(each - self.pieces.shift, 1)  # The game has seen its events.
            self._remember(each)
        simulation.roster.put(others, before)  # Nobody else lives through those ticks twice.
        return now - start

    def _input_for(self, tick: int) -> Input:
        return self._slots[tick % len(self._slots)]

    def _prepare(self, tick: int) -> None:
        self.pieces.aim_for(tick)
        if self.is_following:
            return
        if (ability := _give(self._past, tick % len(self._slots), body_of(self._hero))) >= 0:
            found = self._uses.find(self._obeyed.presses.commands, tick)
            user = User(self._hero, self.models.animator_of(0), self._obeyed, self._find)
            self._abilities.use(ability, user, found[1].content if found else b"", tick)

    def _remember(self, tick: int) -> None:
        """One who follows has no state to check, but still has its report to make."""
        given, is_reported = self._input_for(tick), (tick + self._phase) % self.interval == 0
        given.check = 0 if is_reported else NO_CHECK
        if is_reported and not self.is_following:
            state = self.states.take(np.array([_ROW]), self._past.obeyed.array)
            given.check = int(self.states.digests(state)[0])
            self._predicted[tick % len(self._slots)] = state[0]
