"""The tables that hold a world's characters, their modes' state, and their settings."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from footwork.jit import Table
from footwork.modes.mode import state_class
from footwork.modes.registry import MODES
from footwork.modes.settings import Settings, section_classes
from footwork.movement.body import Body
from footwork.movement.sections import pack, record_of
from footwork.movement.settings import SharedSettings, crouched_height

_SPARE_SETTINGS = 64


class Roster:
    """Rows never move, so a row number is a character's id. Tables are replaced as they grow."""

    def __init__(self) -> None:
        self.count = 0
        self.version = 0  # Goes up whenever a table is replaced.
        self.bodies = Table(Body, 1)
        self.states = {name: Table(state_class(mode), 1) for name, mode in MODES.items()}
        self.settings: list[Settings] = []
        self._rows: dict[Settings, int] = {}
        self.shared_settings = Table(SharedSettings, 1)
        classes = section_classes()
        self.mode_settings: dict[str, Table[Any]] = {
            name: Table(record_of(classes[name]), 1) for name in MODES
        }

    def resize(self, count: int) -> None:
        """Have `count` rows in use. New rows, and those given up, are zero."""
        if count > len(self.bodies):
            capacity = max(count, 2 * len(self.bodies))
            self.bodies = self.bodies.resized(capacity)
            self.states = {name: table.resized(capacity) for name, table in self.states.items()}
            self.version += 1
        for table in self.states.values():
            table.array[count : self.count] = 0
        self.bodies.array[count : self.count] = 0
        self.count = count

    def assign(self, rows: slice | NDArray[np.intp], settings: Sequence[Settings]) -> None:
        """Give rows their settings: one for all, or one each."""
        if len(self.settings) > 2 * self.count + _SPARE_SETTINGS:
            self.set_all_settings(*self.settings_in_use())
        self.bodies.array["settings_row"][rows] = [self._row_of(each) for each in settings]

    def settings_in_use(self) -> tuple[list[Settings], NDArray[np.intp]]:
        """The distinct settings in order of first use, and each character's place among them."""
        rows = self.bodies.array["settings_row"][: self.count]
        used, first_use, places = np.unique(rows, return_index=True, return_inverse=True)
        order = np.argsort(first_use)
        return [self.settings[row] for row in used[order]], np.argsort(order)[places]

    def set_all_settings(self, settings: list[Settings], places: NDArray[np.intp]) -> None:
        """The reverse of `settings_in_use`. Settings that no character has are forgotten."""
        if settings != self.settings:
            self.settings, self._rows = [], {}
        rows = np.array([self._row_of(each) for each in settings], np.intp)
        self.bodies.array["settings_row"][: self.count] = rows[places]

    def _row_of(self, settings: Settings) -> int:
        row = self._rows.get(settings)
        if row is None:
            row = self._rows[settings] = len(self.settings)
            self.settings.append(settings)
            self._pack(settings, row)
        return row

    def _pack(self, settings: Settings, row: int) -> None:
        if row == len(self.shared_settings):
            self.shared_settings = self.shared_settings.resized(2 * row)
            self.mode_settings = {n: t.resized(2 * row) for n, t in self.mode_settings.items()}
            self.version += 1
        shared = self.shared_settings[row]
        for name in ("capsule", "walk", "jump", "crouch"):
            pack(getattr(settings, name), getattr(shared, name))
        shared.crouched_height = crouched_height(settings.capsule, settings.crouch)
        for name, table in self.mode_settings.items():
            pack(getattr(settings, name), table[row])

    def copy_of(self, rows: slice) -> "Roster":
        """Some rows in a roster of their own, to run ahead without changing these."""
        copy = Roster.__new__(Roster)
        vars(copy).update(vars(self))
        copy.count = rows.stop - rows.start
        copy.bodies = _copied(self.bodies, rows)
        copy.states = {name: _copied(table, rows) for name, table in self.states.items()}
        return copy


def _copied(table: Table[Any], rows: slice) -> Table[Any]:
    copy = Table(table.record, rows.stop - rows.start)
    copy.array[:] = table.array[rows]
    return copy
