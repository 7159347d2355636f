"""What a client may ask for besides the stick and the buttons, run alike at both ends."""

import logging
import math
import struct
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

from footwork import checks
from footwork.animation import Animator
from footwork.errors import InputError
from footwork.modes.settings import Settings
from footwork.net import arguments
from footwork.net.arguments import ArgumentKind, Thing
from footwork.net.inputs import Obeyed
from footwork.world.character import Character
from footwork.world.inside import simulation_of


@dataclass(frozen=True)
class Ability:
    """A function of a `Character`, or the name of an action of its model's, or `None`.

    A client chooses when to ask, so say when it may: `when` is a test of the character, and
    `cooldown` the seconds from one use to the next. `takes` lists the types of its arguments, such
    as `fw.Vec3` for an aim or `fw.Character | None` for a target, and both functions get them after
    the character. Both run again in replays, so they should change that character alone.
    """

    effect: Callable[..., object] | str | None = None
    """That function or name. With `None`, only the server's `on_use` does anything."""
    _: KW_ONLY
    takes: Sequence[Any] = ()
    cooldown: float = 0.0
    when: Callable[..., bool] | None = None

    def __post_init__(self) -> None:
        checks.number(self.cooldown, "cooldown", 0)
        if not (callable(self.effect) or isinstance(self.effect, str | None)):
            raise InputError(f"an ability is a function or an action's name, not {self.effect!r}")
        if not (self.when is None or callable(self.when)):
            raise InputError(f"when must be a function of the character, not {self.when!r}")
        if self._layout.size > arguments.MOST_BYTES:
            raise InputError(
                f"an ability's arguments can take {arguments.MOST_BYTES} bytes, and these take "
                f"{self._layout.size}; a vector takes 24"
            )

    @cached_property
    def _kinds(self) -> list[ArgumentKind]:
        return [*map(arguments.kind_of, checks.items(self.takes, "takes"))]

    @cached_property
    def _layout(self) -> struct.Struct:
        return struct.Struct("<" + "".join(kind.format for kind in self._kinds))

    def _packed(self, name: str, values: Sequence[Any], id_of: Callable[[Thing], int]) -> bytes:
        if len(values) != len(self._kinds):
            raise InputError(f"{name!r} takes {len(self._kinds)} arguments, not {len(values)}")
        return self._layout.pack(*arguments.numbers_for(self._kinds, values, id_of))


@dataclass
class User:
    """Whoever is using one, as its end knows it."""

    character: Character
    animator: Animator | None
    obeyed: Obeyed
    find: Callable[[type, int], Thing | None]  # A target, by its id on the server.
    on_use: Callable[..., object] | None = None


class Abilities:
    """One end's. They go by index, in the order of their names."""

    def __init__(self, abilities: Mapping[str, Ability], settings: Sequence[Settings]) -> None:
        self._named, self._settings, self._failed = list(abilities.items()), settings, set[str]()

    def use(self, index: int, user: User, content: bytes, tick: int) -> None:
        if not 0 <= index < len(self._named) or tick < user.obeyed.ready[index].value:
            return
        (name, ability), character = self._named[index], user.character
        try:
            given = arguments.values_from(
                ability._kinds, ability._layout.unpack(content), user.find
            )
        except (InputError, struct.error):
            return
        settings = character.settings
        try:
            if ability.when is None or ability.when(character, *given):
                ticks = math.ceil(ability.cooldown * simulation_of(character).tick_rate - 1e-9)
                user.obeyed.ready[index].value = (tick + ticks) * bool(ticks)
                _take_effect(ability.effect, user, given)
                if user.on_use:
                    user.on_use(name, *given)
            if character.settings not in self._settings:
                character.settings = settings
                raise InputError("it gave settings that are not among those of the Terms")
        except Exception:
            # The moment was the client's choice, so a failure must not stop the server.
            if name not in self._failed:
                self._failed.add(name)
                logging.getLogger("footwork").exception("footwork: the ability %r failed", name)


def _take_effect(effect: Callable[..., object] | str | None, user: User, given: list[Any]) -> None:
    character, animator = user.character, user.animator
    if callable(effect):
        effect(character, *given)
    elif effect and animator and effect in animator.machine.actions:
        animator.play(effect, character)
