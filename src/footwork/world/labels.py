"""The name and the `data` that a game gives to a character or a piece."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from footwork import checks
from footwork.errors import InputError
from footwork.math import Vec3
from footwork.math.poses import Quaternion

_KIND = "\0"
_KINDS: dict[str, Callable[[Any], Any]] = {
    "tuple": tuple,
    "Vec3": lambda items: Vec3(*items),
    "Quaternion": lambda items: Quaternion(*items),
    "array": lambda items: np.array(*items),
}


@dataclass(eq=False)
class Label:
    name: str = ""
    data: dict[str, Any] = field(default_factory=dict)


def as_text(data: dict[str, Any], whose: str) -> str:
    """As JSON, or "" for no data."""
    try:
        return json.dumps(_plain(data), separators=(",", ":")) if data else ""
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"the data of {whose} must be JSON values, but {error}") from None


def refill(data: dict[str, Any], values: Mapping[str, Any]) -> None:
    """In place, since the game may hold the dict."""
    given = dict(checks.mapping(values, "data"))
    data.clear()
    data.update(given)


def set_from_text(data: dict[str, Any], text: str) -> None:
    with suppress(InputError):
        if as_text(data, "") == text:
            return
    refill(data, from_text(text))


def from_text(text: str) -> Any:
    return json.loads(
        text or "{}", object_hook=lambda d: _KINDS[d[_KIND]](d[""]) if _KIND in d else d
    )


def _plain(value: Any) -> Any:
    """JSON alone would bring a vector back as a list, and a key that is a number as text."""
    if isinstance(value, Mapping):
        for key in value:
            if not isinstance(key, str) or key == _KIND:
                raise TypeError(f"it has the key {key!r}, which is not text")
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, np.ndarray):
        return {_KIND: "array", "": [_plain(value.tolist()), value.dtype.str]}
    if isinstance(value, list | tuple):
        items, kind = [_plain(each) for each in value], type(value).__name__
        is_known = isinstance(value, Vec3 | Quaternion)
        return (
            items if isinstance(value, list) else {_KIND: kind if is_known else "tuple", "": items}
        )
    value = value.item() if isinstance(value, np.generic) else value
    if not isinstance(value, str | int | float | None):
        raise TypeError(f"it holds a {type(value).__name__}")
    return value
