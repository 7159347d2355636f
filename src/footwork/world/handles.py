"""`Handles`: what a world knows of its characters apart from their rows."""

import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from footwork.tick.roster import Roster
from footwork.world.labels import Label


class Handles:
    """The one `Character` for each id and era, for as long as anybody holds it."""

    def __init__(self) -> None:
        self.known = weakref.WeakValueDictionary[tuple[int, int], Any]()
        self.labels: dict[int, Label] = {}  # By id, for those that have a row.
        self._ids_by_name: dict[str, set[int]] = {}

    def rename(self, id: int, name: str) -> None:
        """The character must already have a label."""
        self._forget_name(id)
        self.labels[id].name = name
        if name:
            self._ids_by_name.setdefault(name, set()).add(id)

    def ids_named(self, name: str) -> list[int]:
        return sorted(self._ids_by_name.get(name, ()))

    def _forget_name(self, id: int) -> None:
        if ids := self._ids_by_name.get(name := self.labels[id].name):
            ids.discard(id)
            if not ids:
                del self._ids_by_name[name]

    def shrink(self) -> None:
        """Copy the dicts, since a dict never gives back the memory of its removed items."""
        self.known, self.labels = self.known.copy(), dict(self.labels.items())
        self._ids_by_name = dict(self._ids_by_name.items())

    def note_leaving(self, roster: Roster, is_leaving: NDArray[np.bool_]) -> None:
        if self.known or self.labels:
            ids, eras = roster.ids[is_leaving].tolist(), roster.eras[is_leaving].tolist()
            for handle in filter(None, map(self.known.get, zip(ids, eras, strict=True))):
                handle._keep_last_state()
            for id in self.labels.keys() & ids:
                self._forget_name(id)
                del self.labels[id]
