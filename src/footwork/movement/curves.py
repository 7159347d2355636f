"""Curves: one value against another, straight between keys and level beyond them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic_core import core_schema

from footwork import checks
from footwork.errors import InputError
from footwork.jit import Record, Table, routine

MOST_KEYS = 16


class CurveKey(Record):
    at: float
    value: float


class CurveKeys(Record):
    count: int
    keys: Annotated[Table[CurveKey], MOST_KEYS]


class Key(NamedTuple):
    at: float
    value: float


@dataclass(frozen=True, init=False, repr=False)
class Curve:
    """One value against another: up to 16 keys (at, value), in any order. Call it to read it.

    It is straight between keys and level beyond them. As a setting, give it as a list of pairs.
    """

    keys: tuple[Key, ...]
    """Each has `at` and `value`. They are in order of `at`."""

    def __init__(self, keys: Iterable[Iterable[float]]) -> None:
        given: Any = keys.keys if isinstance(keys, Curve) else keys
        pairs = np.unique(checks.floats(given, "a curve's keys", None, 2), axis=0)
        if not 1 <= len(pairs) <= MOST_KEYS:
            raise InputError(f"a curve must have 1 to {MOST_KEYS} keys, not {len(pairs)}")
        for at in pairs[1:, 0][np.diff(pairs[:, 0]) == 0][:1]:
            raise InputError(f"the curve has two values at {at:g}")
        vars(self).update(keys=tuple(map(Key._make, pairs.tolist())))

    @property
    def count(self) -> int:
        """Of its keys."""
        return len(self.keys)

    def __call__(self, at: float) -> float:
        return value_at(self, checks.number(at, "at"))

    def __iter__(self) -> Iterator[Key]:
        return iter(self.keys)

    def __repr__(self) -> str:
        return f"Curve({[tuple(key) for key in self.keys]})"

    def _pack(self, curve: CurveKeys) -> None:
        curve.count, rows = self.count, curve.keys
        for index, key in enumerate(self.keys):
            rows[index].at, rows[index].value = key

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> core_schema.CoreSchema:
        as_lists = core_schema.plain_serializer_function_ser_schema(lambda c: list(map(list, c)))
        return core_schema.no_info_plain_validator_function(cls, serialization=as_lists)


@routine
def value_at(curve: Curve | CurveKeys, at: float) -> float:
    """Read a curve, in Python or in compiled code."""
    keys = curve.keys
    for index in range(1, curve.count):
        before, after = keys[index - 1], keys[index]
        if at < after.at:
            share = max(at - before.at, 0.0) / (after.at - before.at)
            return before.value + (after.value - before.value) * share
    return keys[curve.count - 1].value


@routine
def integral(curve: CurveKeys, start: float, end: float) -> float:
    area = 0.0
    for index in range(curve.count + 1):
        corner = min(curve.keys[index].at, end) if index < curve.count else end
        if corner > start:
            area += 0.5 * (value_at(curve, start) + value_at(curve, corner)) * (corner - start)
            start = corner
    return area
