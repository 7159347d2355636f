"""The server's side of names and `data`: finding what has changed, and telling those who see it."""

import json
import pickle
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from footwork import checks
from footwork.errors import InputError
from footwork.net import messages
from footwork.net.exchange import record_of
from footwork.world.labels import as_text
from footwork.world.simulation import Simulation


def public_text(data: Mapping[str, Any], whose: str) -> str:
    try:
        return as_text(_public(data), whose)
    except InputError as error:
        raise InputError(f"{error}; a key that begins with _ is not sent to clients") from None


def _public(data: Mapping[str, Any]) -> dict[str, Any]:
    return {key: data[key] for key in data if not (isinstance(key, str) and key[:1] == "_")}


class Changes:
    """A dict does not say when it changes, and a pickle is the quickest way to compare one."""

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self.texts: dict[int, str] = {}
        self._last: dict[int, tuple[str, bytes | None]] = {}

    def has_changed(self, id: int, name: str, data: Mapping[str, Any]) -> bool:
        pickled = None
        with suppress(Exception):  # Then it is no JSON either, which gives the better message.
            pickled = pickle.dumps(_public(data))
        last_name, last = self._last.get(id, ("", None))
        if pickled and (name, pickled) == (last_name, last):
            return False
        text, last_text = public_text(data, f"{self._kind} {name or id!r}"), self.texts.get(id, "")
        self._last[id], self.texts[id] = (name, pickled), text
        return (name, text) != (last_name, last_text)

    def forget(self, id: int) -> None:
        self.texts.pop(id, None)
        self._last.pop(id, None)


class Labels:
    """Those of characters."""

    def __init__(self, simulation: Simulation) -> None:
        self._handles, self._changes, self._last_version = (
            simulation.characters,
            Changes("character"),
            0,
        )
        self._untold: list[int] = []  # They outlast an error in a later one's data.
        self.versions: dict[int, int] = {}
        """By id. Each change gives a new one."""

    def changed(self) -> list[int]:
        """The ids of those that have, since the last call."""
        labels, has_changed = self._handles.labels, self._changes.has_changed
        for id in self._changes.texts.keys() - labels.keys():
            self.forget(id)
        for id, label in labels.items():
            is_used = label.name or label.data or id in self.versions
            if is_used and has_changed(id, label.name, label.data):
                self.versions[id] = self._last_version = self._last_version + 1
                self._untold.append(id)
        ids, self._untold = self._untold, []
        return ids

    def forget(self, id: int) -> None:
        self._changes.forget(id)
        self.versions.pop(id, None)

    def record(self, id: int, shown: Callable[[], object] | None = None) -> bytes:
        """`shown` gives the data to send in place of all of it."""
        label, text = self._handles.labels.get(id), self._changes.texts.get(id, "")
        if shown:
            text = public_text(checks.mapping(shown(), "what `shown` returns"), f"character {id}")
        return _record([id, label.name if label else "", text])

    @staticmethod
    def forgetting(id: int) -> bytes:
        return _record([id])


def _record(values: list[Any]) -> bytes:
    return record_of(messages.LABEL, json.dumps(values).encode())
