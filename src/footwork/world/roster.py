"""The tables that hold a world's characters, their modes' state, and their settings."""

import copy
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from footwork.jit import Record, Table
from footwork.modes.mode import Mode
from footwork.modes.settings import Settings
from footwork.movement.body import Body
from footwork.movement.layers import Layers
from footwork.movement.sections import pack, record_of
from footwork.movement.settings import Rules, SharedSettings, check_capsule, pack_rules

_SPARE_SETTINGS = 64


class Plugin(Protocol):
    """What a layer above adds to a world: state for each character, and steps of the tick."""

    tables: dict[str, type[Record]]

    def steps(self, roster: "Roster", threads: int) -> tuple[list[Any], list[Any]]:
        """Those to run before the transitions, and those to run last."""


class Roster:
    """Rows never move, so a row number is a character's id. Tables are replaced as they grow."""

    def __init__(self, modes: dict[str, type[Mode]]) -> None:
        self.modes, self.count = modes, 0
        self.plugin: Plugin | None = None
        self.first_row = 0  # Of the world's, if this is a copy of some.
        self.version = 0  # Goes up whenever a table is replaced.
        states = {f"state.{mode._home}": Table(mode._state_class, 1) for mode in modes.values()}
        self._use({"body": Table(Body, 1), **states})

        # These go by settings row.
        self.settings: list[Settings] = []
        self._rows: dict[Settings, int] = {}
        self.sections: dict[str, list[Any]] = {name: [] for name in modes}
        self.shared_settings = Table(SharedSettings, 1)
        self.rules = {name: Table(Rules, 1) for name in modes}
        self.mode_settings: dict[str, Table[Any]] = {
            name: Table(record_of(mode._settings_class), 1) for name, mode in modes.items()
        }
        self.has_solids = False

    def _use(self, tables: dict[str, Table[Any]]) -> None:
        self.tables = tables
        self.bodies: Table[Body] = tables["body"]
        self.states = {name: tables[f"state.{mode._home}"] for name, mode in self.modes.items()}
        self.version += 1

    def layers(self) -> Table[Layers]:
        """Made when first needed, as it is several times the size of the bodies."""
        if "layers" not in self.tables:
            self._use(self.tables | {"layers": Table(Layers, len(self.bodies))})
        return self.tables["layers"]

    def plug_in(self, plugin: Plugin) -> None:
        """Call it again when the plugin's steps have changed."""
        self.plugin = plugin
        missing = plugin.tables.keys() - self.tables.keys()
        self._use(
            self.tables | {name: Table(plugin.tables[name], len(self.bodies)) for name in missing}
        )

    def resize(self, count: int) -> None:
        """Have `count` rows in use. New rows, and those given up, are zero."""
        if count > len(self.bodies):
            capacity = max(count, 2 * len(self.bodies))
            self._use({name: table.resized(capacity) for name, table in self.tables.items()})
        if count < self.count:
            for table in self.tables.values():
                table.array[count : self.count] = 0
        self.count = count

    def rows_for(self, settings: Sequence[Settings]) -> list[int]:
        """The settings row of each, to be given to characters at once."""
        if len(self.settings) > 2 * self.count + _SPARE_SETTINGS:
            self.set_all_settings(*self.settings_in_use())
        return [self._row_of(each) for each in settings]

    def assign(self, rows: slice | NDArray[np.intp], settings: Sequence[Settings]) -> None:
        """Give rows their settings: one for all, or one each."""
        self.bodies.array["settings_row"][rows] = self.rows_for(settings)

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
            self.sections = {name: [] for name in self.modes}
        rows = np.array([self._row_of(each) for each in settings], np.intp)
        self.bodies.array["settings_row"][: self.count] = rows[places]

    def sections_of(self, settings: Settings) -> dict[str, Any]:
        """Each mode's table, checked against the capsule."""
        sections = {n: settings._section(m._home, m._settings_class) for n, m in self.modes.items()}
        for name, section in sections.items():
            check_capsule(name, section, settings.capsule)
        return sections

    def _row_of(self, settings: Settings) -> int:
        row = self._rows.get(settings)
        if row is None:
            row = len(self.settings)
            self._pack(settings, self.sections_of(settings), row)
            self._rows[settings] = row
            self.settings.append(settings)
        return row

    def _pack(self, settings: Settings, sections: dict[str, Any], row: int) -> None:
        if row == len(self.shared_settings):
            self.shared_settings = self.shared_settings.resized(2 * row)
            self.mode_settings = {n: t.resized(2 * row) for n, t in self.mode_settings.items()}
            self.rules = {name: table.resized(2 * row) for name, table in self.rules.items()}
            self.version += 1
        if settings.capsule.solid and not self.has_solids:
            self.has_solids = True
            self.version += 1
        shared = self.shared_settings[row]
        for name in ("capsule", "walk", "jump", "crouch"):
            pack(getattr(settings, name), getattr(shared, name))
        for name, mode in self.modes.items():
            self.sections[name].append(sections[name])
            pack(sections[name], self.mode_settings[name][row])
            rules = self.rules[name][row]
            pack_rules(rules, sections[name], settings.capsule, settings.crouch)
            rules._write(collides=mode.collides, survives_teleport=mode.survives_teleport)

    def copy_of(self, rows: slice) -> "Roster":
        """Some rows in a roster of their own, to run ahead without changing these."""
        other = copy.copy(self)
        other.count, other.first_row = rows.stop - rows.start, rows.start
        other._use({name: table.part(rows.start, rows.stop) for name, table in self.tables.items()})
        return other
