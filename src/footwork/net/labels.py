"""The server's side of names and `data`: finding what has changed, and telling those who see it."""

import json
import pickle
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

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


def _secrets_of(data: Mapping[str, Any]) -> str:
    """To compare. An object that is no JSON counts as changed only when it is replaced."""
    secrets = {key: data[key] for key in data.keys() - _public(data).keys()}
    try:
        return json.dumps(dict(sorted(secrets.items())), default=id, skipkeys=True)
    except ValueError:  # It contains itself.
        return repr(secrets)


class _Seen(NamedTuple):
    name: str = ""
    pickled: bytes | None = None
    secrets: str = "{}"


class Changes:
    """A dict does not say when it changes, and a pickle is the quickest way to compare one."""

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self.texts: dict[int, str] = {}
        self._last: dict[int, _Seen] = {}
        self._changed: dict[int, None] = {}

    def compare(
        self, id: int, name: str, data: Mapping[str, Any], with_secrets: bool = False
    ) -> None:
        """Secrets are the keys that are not sent."""
        last, pickled = self._last.get(id, _Seen()), None
        with suppress(Exception):  # Then it is no JSON either, which gives the better message.
            pickled = pickle.dumps(_public(data))
        seen = _Seen(name, pickled, _secrets_of(data) if with_secrets else last.secrets)
        if not pickled or seen != last:
            text = public_text(data, f"{self._kind} {name or id!r}")
            if (name, seen.secrets, text) != (last.name, last.secrets, self.texts.get(id, "")):
                self._changed[id] = None
            self._last[id], self.texts[id] = seen, text

    def take_changed(self) -> list[int]:
        """They are kept until now, so that an error in one's data loses no other's change."""
        ids, self._changed = list(self._changed), {}
        return ids

    def forget(self, id: int) -> None:
        for by_id in (self.texts, self._last, self._changed):
            by_id.pop(id, None)


class Labels:
    """Those of characters."""

    def __init__(self, simulation: Simulation) -> None:
        self._handles, self._changes = simulation.characters, Changes("character")
        self._last_version = 0
        self.versions: dict[int, int] = {}
        """By id. Each change gives a new one."""

    def changed(self, with_secrets: bool) -> list[int]:
        """The ids of those that have, since the last call."""
        labels = self._handles.labels
        for id in self._changes.texts.keys() - labels.keys():
            self.forget(id)
        for id, label in labels.items():
            if label.name or label.data or id in self.versions:
                self._changes.compare(id, label.name, label.data, with_secrets)
        ids = self._changes.take_changed()
        for id in ids:
            self.versions[id] = self._last_version = self._last_version + 1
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
