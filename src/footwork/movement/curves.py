"""Curves: one value against another, straight between keys and level beyond them."""

from collections.abc import Iterable
from typing import Annotated

import numpy as np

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


def checked_keys(keys: Iterable[Iterable[float]], name: str) -> tuple[tuple[float, float], ...]:
    """Pairs (at, value), put in order."""
    given = checks.floats(keys, name, None, 2)  # type: ignore[arg-type]
    pairs = np.unique(given, axis=0)
    if not 1 <= len(pairs) <= MOST_KEYS:
        raise InputError(f"{name} must have 1 to {MOST_KEYS} keys, not {len(pairs)}")
    for at in pairs[1:, 0][np.diff(pairs[:, 0]) == 0][:1]:
        raise InputError(f"{name} has two values at {at:g}")
    return tuple((at, value) for at, value in pairs.tolist())


def pack_keys(keys: tuple[tuple[float, float], ...], curve: CurveKeys) -> None:
    curve.count = len(keys)
    rows = curve.keys
    for index, (at, value) in enumerate(keys):
        rows[index].at, rows[index].value = at, value


@routine
def value_at(curve: CurveKeys, at: float) -> float:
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
