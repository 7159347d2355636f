"""`Members`: some characters of a roster, wherever their rows are now."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from footwork.jit import Table
from footwork.movement.body import Body
from footwork.tick.roster import Numbers, Roster, Rows


class Members:
    """When a member's row is given up, its last body and settings are kept here for reading."""

    def __init__(self, roster: Roster, ids: Numbers, eras: Numbers) -> None:
        self.roster, self.ids, self.eras = roster, ids, eras
        self.last_bodies: Table[Body] | None = None
        self.last_settings: NDArray[np.object_] | None = None
        self._layout = -1
        roster.row_listeners.add(self)

    @classmethod
    def at(cls, roster: Roster, rows: Rows) -> "Members":
        return cls(roster, roster.ids[rows].copy(), roster.eras[rows].copy())

    @property
    def rows(self) -> Numbers:
        """Each one's, or -1."""
        if self._layout != self.roster.layout:
            self._rows = rows = self.roster.find(self.ids, self.eras)
            first = int(rows[0]) if len(rows) else 0
            is_run = first >= 0 and np.array_equal(rows, np.arange(first, first + len(rows)))
            self._span = slice(first, first + len(rows)) if is_run else None
            self._layout = self.roster.layout
            if (rows >= 0).any():
                self.roster.row_listeners.add(self)
        return self._rows

    @property
    def span(self) -> slice | None:
        """Their rows, if all have one and those are unbroken."""
        _ = self.rows
        return self._span

    def read(self, *path: str, table: str = "body") -> NDArray[Any]:
        """A field for each, which may be the table's own memory."""
        span, rows = self.span, self.rows
        whole = self.roster.borrow(span or rows) if table == "body" else self.roster.tables[table]
        column = _field(whole.array, path)
        if span:
            return column[span]
        values, is_gone = column[rows], rows < 0
        has_last_bodies = self.last_bodies is not None and table == "body"
        values[is_gone] = (
            _field(self.last_bodies.array, path)[is_gone]
            if has_last_bodies and self.last_bodies
            else 0
        )
        return values

    def chosen(self, mask: NDArray[np.bool_]) -> tuple[Numbers, Numbers]:
        """Of those in a mask that are alive: their places here, and their rows."""
        places = np.flatnonzero(mask & self.read("alive"))
        return places, self.rows[places]

    def settings(self) -> list[Any]:
        known = _as_objects(self.roster.settings)[self.read("settings_row") * (self.rows >= 0)]
        if self.last_settings is not None:
            known[self.rows < 0] = self.last_settings[self.rows < 0]
        return list(known)

    def part(self, places: slice) -> "Members":
        part = Members(self.roster, self.ids[places], self.eras[places])
        if self.last_bodies and self.last_settings is not None:
            part.last_bodies, part.last_settings = (
                self.last_bodies.part(places),
                self.last_settings[places].copy(),
            )
        return part

    def note_leaving(self, roster: Roster, is_leaving: NDArray[np.bool_]) -> None:
        rows = self.rows
        places = np.flatnonzero((rows >= 0) & is_leaving[rows])
        if len(places):
            if self.last_bodies is None or self.last_settings is None:
                self.last_bodies, self.last_settings = (
                    Table(Body, len(rows)),
                    np.empty(len(rows), object),
                )
            self.last_bodies.raw[places] = roster.bodies.raw[rows[places]]
            self.last_bodies.array["alive"] = False
            self.last_settings[places] = _as_objects(roster.settings)[
                self.last_bodies.array["settings_row"][places]
            ]
        if len(places) == np.count_nonzero(rows >= 0):
            roster.row_listeners.discard(self)

    def state(self) -> tuple[Any, ...]:
        """For a pickle. A roster is made anew, so it cannot be part of that."""
        return self.ids, self.eras, self.last_bodies and self.last_bodies.array, self.last_settings

    @classmethod
    def from_state(cls, roster: Roster, state: tuple[Any, ...]) -> "Members":
        ids, eras, last_bodies, settings = state
        members = cls(roster, ids, eras)
        if settings is not None:
            members.last_bodies, members.last_settings = Table(Body, len(ids)), settings
            members.last_bodies.array[:] = last_bodies
        return members


def _field(array: NDArray[Any], path: tuple[str, ...]) -> NDArray[Any]:
    for name in path:
        array = array[name]
    return array


def _as_objects(values: list[Any]) -> NDArray[np.object_]:
    return np.fromiter(values, object, len(values))
