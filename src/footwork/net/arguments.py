"""The arguments of abilities: their kinds, their bytes, and their way to the server.

They go in front of the inputs for as long as those may still list their command, so a server that
has a command has its arguments. That message is its first byte, a count, each use, and then a whole
message of inputs. A use is the low 16 bits of its tick, its command's count, how many ticks behind
the others were shown, a length, and the arguments.
"""

import itertools
import struct
from collections.abc import Callable, Sequence
from types import NoneType
from typing import Any, NamedTuple, get_args

from footwork import checks
from footwork.errors import InputError
from footwork.math import Vec3
from footwork.net import messages
from footwork.world.character import Character
from footwork.world.piece import Piece

MOST_BYTES = 64  # Of one ability's.
MOST_SENT = 8  # Uses in a message.

_KEPT = 128
_USE = struct.Struct("<HBfB")
_FORMATS: dict[type, str] = {
    bool: "?",
    int: "i",
    float: "d",
    Vec3: "3d",
    Character: "q",
    Piece: "q",
}
_NONE = -1

Thing = Character | Piece


class ArgumentKind(NamedTuple):
    type: Any
    is_optional: bool
    format: str


def kind_of(given: Any) -> ArgumentKind:
    options = get_args(given) or (given,)
    (kind, *others), is_optional = [e for e in options if e is not NoneType] or [None], options[1:]
    base = Piece if isinstance(kind, type) and issubclass(kind, Piece) else kind
    if others or base not in _FORMATS or (is_optional and base not in (Character, Piece)):
        raise InputError(
            "an ability takes bool, int, float, Vec3, Character, Piece, Platform or Prop, and the "
            f"last four also with `| None`; not {given!r}"
        )
    return ArgumentKind(kind, bool(is_optional), _FORMATS[base])


def numbers_for(
    kinds: Sequence[ArgumentKind], values: Sequence[Any], id_of: Callable[[Thing], int]
) -> Any:
    numbers: list[Any] = []
    for place, (kind, value) in enumerate(zip(kinds, values, strict=True), 1):
        name = f"argument {place}"
        if kind.type is Vec3:
            numbers.extend(checks.vector(value, name))
        elif kind.format != "q":
            numbers.append(_checked(kind, value, name))
        elif value is None and kind.is_optional:
            numbers.append(_NONE)
        else:
            numbers.append(id_of(checks.instance(value, name, kind.type)))
    return numbers


def values_from(
    kinds: Sequence[ArgumentKind], numbers: Sequence[Any], find: Callable[[type, int], Thing | None]
) -> list[Any]:
    """Raises `InputError` for what no honest client sends, and for a target that is not there."""
    values, left = list[Any](), iter(numbers)
    for kind in kinds:
        number = next(left)
        if kind.type is Vec3:
            values.append(checks.vector((number, next(left), next(left)), "an argument"))
        elif kind.format != "q":
            values.append(_checked(kind, number, "an argument"))
        elif number == _NONE and kind.is_optional:
            values.append(None)
        else:
            values.append(checks.instance(find(kind.type, number), "a target", kind.type))
    return values


def _checked(kind: ArgumentKind, value: Any, name: str) -> Any:
    if kind.type is int:
        return checks.count(value, name, -int(checks.LARGEST), int(checks.LARGEST))
    return checks.flag(value, name) if kind.type is bool else checks.number(value, name)


class Use(NamedTuple):
    number: int  # The count of commands, with this one.
    behind: float
    content: bytes


class Uses:
    """One player's latest, by tick."""

    def __init__(self) -> None:
        self._by_tick: dict[int, Use] = {}

    def add(self, tick: int, use: Use) -> None:
        self._by_tick[tick] = use
        if len(self._by_tick) > _KEPT:
            del self._by_tick[next(iter(self._by_tick))]

    def find(self, count: int, now: int) -> tuple[int, Use] | None:
        """That of the command with this count which is being obeyed now, and its tick."""
        found = (e for e in self._by_tick.items() if e[0] <= now and e[1].number == count)
        return max(found, default=None)

    def before(self, inputs: bytes, since: int) -> bytes:
        """The message of inputs, with the uses from a tick on, if there are any."""
        recent = itertools.takewhile(lambda each: each[0] >= since, reversed(self._by_tick.items()))
        parts = [
            _USE.pack(tick & 0xFFFF, use.number, use.behind, len(use.content)) + use.content
            for tick, use in itertools.islice(recent, MOST_SENT)
        ]
        head = messages.header(messages.USES) + bytes([len(parts)])
        return b"".join([head, *parts, inputs]) if parts else inputs

    def read(self, message: bytes, now: int) -> bytes:
        """Returns the message of inputs that follows them, or nothing if they are not valid."""
        uses, at = {}, 2
        for _ in range(min(message[1], MOST_SENT) if len(message) > 1 else 0):
            if at + _USE.size > len(message):
                return b""
            low_bits, count, behind, size = _USE.unpack_from(message, at)
            at += _USE.size + size
            if not (size <= MOST_BYTES and 0 <= behind <= checks.LARGEST):
                return b""
            uses[messages.unwrapped(low_bits, 16, now)] = Use(
                count, behind, message[at - size : at]
            )
        for tick, use in uses.items():
            self.add(tick, use)
        return message[at:]
