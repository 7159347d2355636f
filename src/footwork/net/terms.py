"""What a server and its clients must agree on, and the digests that show whether they do."""

import dataclasses
import hashlib
import logging
import numbers
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from footwork import checks
from footwork.animation import Animator, StateMachine
from footwork.animation.source import Source
from footwork.errors import FootworkError, InputError
from footwork.level.level import Level
from footwork.level.spline import Spline
from footwork.modes.settings import Settings
from footwork.net.messages import Refusal
from footwork.world.character import Character
from footwork.world.crowd import Crowd
from footwork.world.world import World

_MOST_NAMES = 200  # With the modes' own buttons, they are numbered in one byte.
_GRAIN = 1e-5  # Machines differ in the last bits of a level that was built with sines.


class Terms:
    """What both ends need besides a world that was set up the same way.

    `settings` is one `Settings`, or a list of all that a player may be given; it joins with the
    first. `machine` animates the players, and its root motion moves them. `abilities` are
    functions of a `Character`, by name, which `Client.use` runs in the same tick at both ends, as
    it does the machine's actions.
    """

    def __init__(
        self,
        settings: Settings | Sequence[Settings] | None = None,
        *,
        machine: StateMachine | Source | None = None,
        abilities: Mapping[str, Callable[[Character], object]] | None = None,
    ) -> None:
        listed = settings if isinstance(settings, Sequence) else [settings or Settings()]
        self.settings = tuple(checks.instance(each, "settings", Settings) for each in listed)
        checks.count(len(self.settings), "the number of settings", 1, _MOST_NAMES)
        machine = machine.machine if isinstance(machine, Source) else machine
        self.machine = machine and checks.instance(machine, "machine", StateMachine)
        self.abilities = dict(checks.mapping(abilities or {}, "abilities"))
        for name, ability in self.abilities.items():
            if not (isinstance(name, str) and callable(ability)):
                raise InputError(f"abilities must be functions by name, not {name!r}: {ability!r}")
        self._actions = list(self.machine.actions if self.machine else ())
        self._usable = sorted({*self.abilities, *self._actions})
        checks.count(len(self._usable), "the number of abilities and actions", 0, _MOST_NAMES)
        checks.count(len(self.machine.states) if self.machine else 0, "states", 0, _MOST_NAMES)
        self._failed: set[str] = set()

    def _animator_for(self, characters: Character | Crowd) -> Animator | None:
        return Animator(characters, self.machine) if self.machine else None

    def _use(self, index: int, character: Character, animator: Animator | None) -> None:
        name = self._usable[index]
        try:
            if name in self.abilities:
                self.abilities[name](character)
            elif animator:
                rows = animator._rows
                animator.play(name, np.arange(rows.start, rows.stop) == character.id)
        except FootworkError as error:
            # A client that asks for a seventh dash at once must not stop the server.
            if name not in self._failed:
                self._failed.add(name)
                logging.getLogger("footwork").warning("footwork: ability %r: %s", name, error)

    def _digests(self, world: World, layout: np.dtype[np.void]) -> dict[Refusal, bytes]:
        scenery = world._simulation.scenery
        states = self.machine.states if self.machine else ()
        agreed = {
            Refusal.LEVEL: [world.level, [(e.plan, bool(e.path)) for e in scenery.platforms]],
            Refusal.PHYSICS: [world.tick_rate, world.gravity, world.gravity_fields],
            Refusal.MODES: [world.modes, world.buttons, repr(layout["moving"])],
            Refusal.SETTINGS: [
                [world._simulation.roster.sections_of(each), each.capsule, each.jump, each.crouch]
                for each in self.settings
            ],
            Refusal.ABILITIES: [
                *(self._usable, self._actions, repr(layout["animated"])),
                [(state.name, state.driver) for state in states],
            ],
        }
        return {
            reason: hashlib.blake2b(b"|".join(_pieces(value)), digest_size=8).digest()
            for reason, value in agreed.items()
        }


def token_digest(token: str) -> bytes:
    return hashlib.blake2b(checks.instance(token, "token", str).encode(), digest_size=16).digest()


def _pieces(value: Any) -> Iterator[bytes]:
    """All that matters of a value, as bytes."""
    match value:
        case str() | None:
            yield repr(value).encode()
        case np.ndarray() | numbers.Real():
            yield (np.rint(np.asarray(value, float) / _GRAIN) + 0.0).tobytes()
        case Level():
            traits = value._traits, value._parts * any(value._traits)
            yield from _pieces([value.triangles, traits, value._markup])
        case Spline():
            yield from _pieces([value.points, value.closed, value._corners])
        case Mapping():
            yield from _pieces(sorted(value.items()))
        case _ if dataclasses.is_dataclass(value):
            yield from _pieces([getattr(value, each.name) for each in dataclasses.fields(value)])
        case _ if hasattr(value, "model_dump"):
            yield value.model_dump_json().encode()
        case _:
            yield b"["
            for each in value:
                yield from _pieces(each)
            yield b"]"
