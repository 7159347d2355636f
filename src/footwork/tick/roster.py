"""The tables that hold a world's characters, their modes' state, and their settings."""

import copy
import weakref
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from footwork.jit import Record, Table
from footwork.modes.mode import Mode
from footwork.modes.settings import Settings
from footwork.movement.body import Body
from footwork.movement.layers import LayeredMoves
from footwork.movement.sections import pack, record_of
from footwork.movement.settings import Rules, SharedSettings, check_capsule, pack_rules
from footwork.scene.layers import Layers

Numbers = NDArray[np.int64]
Rows = slice | Numbers
Taken = dict[str, NDArray[np.void]]

MOST_IDS = 2**32  # An id has as many bits in a hit as a triangle's index does.
_SPARE_SETTINGS = 64
_SPARE_ROWS = 16
_NO_ERA = -1


def span_of(rows: Rows) -> slice:
    """The shortest unbroken run that holds them all."""
    if isinstance(rows, slice):
        return rows
    return slice(max(int(rows.min()), 0), int(rows.max()) + 1) if len(rows) else slice(0, 0)


class RowListener(Protocol):
    def note_leaving(self, roster: "Roster", is_leaving: NDArray[np.bool_]) -> None:
        """These rows are about to be given up."""


class Roster:
    """Rows are in order of id, and close up when enough of them are no longer alive.

    An id is used again only after a restore to before its spawn. That begins a new era, so an id
    and an era together never mean another character.
    """

    gives_up_rows = True

    def __init__(self, modes: dict[str, type[Mode]], layers: Layers) -> None:
        self.modes, self._layers = modes, layers
        self.count = self.next_id = 0
        self.despawned = 0  # Since rows were last given up.
        self.version = 0  # Goes up whenever a table is replaced.
        self.layout = 0  # Goes up whenever an id may have another row, or its row moves.
        self.row_listeners = weakref.WeakSet[RowListener]()
        self._ids, self._eras = np.zeros((2, _SPARE_ROWS), np.int64)
        self._era_starts, self._era_numbers, self._ids_given = [0], [0], 0
        records: dict[str, Any] = {
            f"state.{mode._home}": mode._state_class for mode in modes.values()
        }
        self._use({n: Table(each, _SPARE_ROWS) for n, each in ({"body": Body} | records).items()})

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
        self.version, self.layout = self.version + 1, self.layout + 1

    @property
    def capacity(self) -> int:
        return len(self._ids)

    @property
    def ids(self) -> Numbers:
        return self._ids[: self.count]

    @property
    def eras(self) -> Numbers:
        return self._eras[: self.count]

    def borrow(self, rows: Rows) -> Table[Body]:
        """The bodies, for reading and changing these rows alone."""
        return self.bodies

    def find(self, ids: Numbers, eras: Numbers | None = None) -> Numbers:
        """Each one's row, or -1."""
        rows = self.ids.searchsorted(ids).clip(max=max(self.count - 1, 0))
        is_there = (self._ids[rows] == ids) & (rows < self.count)
        return np.where(
            is_there if eras is None else is_there & (self._eras[rows] == eras), rows, -1
        )

    def row_of(self, id: int) -> int:
        row = int(self.ids.searchsorted(id))
        return row if row < self.count and self._ids[row] == id else -1

    def last_eras(self, ids: Numbers) -> Numbers:
        """In which each id was last given out."""
        places = np.searchsorted(self._era_starts, ids, "right") - 1
        return np.asarray(np.array(self._era_numbers)[places])

    def eras_of(self, ids: Numbers) -> Numbers:
        """Of whoever has each id now, or else had it last."""
        rows = self.find(ids)
        is_here = (rows >= 0) & (self._eras[rows] != _NO_ERA)
        return np.where(is_here, self._eras[rows], self.last_eras(ids))

    def has_spawned(self, id: int, era: int) -> bool:
        """False if a restore has gone back to before that."""
        return id < self.next_id and bool(self.last_eras(np.array(id)) == era)

    @property
    def history(self) -> tuple[list[int], list[int], int]:
        """Of its eras. A copy of the world needs it, to know its copied handles."""
        return self._era_starts, self._era_numbers, self._ids_given

    @history.setter
    def history(self, history: tuple[list[int], list[int], int]) -> None:
        self._era_starts, self._era_numbers, self._ids_given = (
            list(history[0]),
            list(history[1]),
            history[2],
        )

    def layered_moves(self) -> Table[LayeredMoves]:
        """Made when first needed, as it is several times the size of the bodies."""
        if "layers" not in self.tables:
            self.add_tables({"layers": LayeredMoves})
        return self.tables["layers"]

    def add_tables(self, records: Mapping[str, type[Record]]) -> None:
        missing = {n: Table(records[n], self.capacity) for n in records if n not in self.tables}
        self._use(self.tables | missing)

    def add_rows(self, count: int) -> slice:
        """Rows of zeros, with the next ids."""
        first, rows = self.next_id, slice(self.count, self.count + count)
        if rows.stop > self.capacity:
            # Where characters come and go, their number seldom doubles.
            more = self.capacity if first == self.count else self.capacity // 8 + _SPARE_ROWS
            self._set_capacity(max(rows.stop, self.capacity + more))
        if count and first < self._ids_given:
            era, kept = self._era_numbers[-1] + 1, np.searchsorted(self._era_starts, first)
            self._era_starts[kept:], self._era_numbers[kept:] = [first], [era]
        self.count, self.next_id = rows.stop, first + count
        self._ids_given = self.next_id if count else self._ids_given
        self._ids[rows], self._eras[rows] = np.arange(first, self.next_id), self._era_numbers[-1]
        self.borrow(rows).array["id"][rows] = self._ids[rows]
        return rows

    def take(self, rows: Rows) -> Taken:
        """A copy of some rows of every table."""
        return {name: table.part(rows).array for name, table in self.tables.items()}

    def put(self, rows: Rows, taken: Mapping[str, NDArray[np.void]]) -> None:
        """The reverse of `take`; one row can stand for all. Ids stay, and the missing is zero."""
        for name, table in self.tables.items():
            given = (
                taken[name].view(np.uint8).reshape(-1, table.array.itemsize) if name in taken else 0
            )
            table.raw[rows] = given
        self.bodies.array["id"][rows] = self._ids[rows]

    @property
    def is_sparse(self) -> bool:
        return self.has_too_many_gaps(self.despawned, self.count)

    def has_too_many_gaps(self, gaps: int, rows: int) -> bool:
        return self.gives_up_rows and gaps > rows // 16 + _SPARE_ROWS // 2

    def keep_only(self, is_kept: NDArray[np.bool_]) -> None:
        self._tell_listeners(~is_kept)
        self._refill(self.ids[is_kept], self.eras[is_kept], self.take(np.flatnonzero(is_kept)))

    def load(self, taken: Taken, eras: Numbers, next_id: int) -> None:
        """Have these characters alive and no others, as a snapshot does."""
        ids = taken["body"]["id"]
        if len(ids) == self.count and (ids == self.ids).all() and (eras == self.eras).all():
            self.put(slice(self.count), taken)
        else:
            is_leaving = np.ones(self.count, bool)
            is_leaving[(rows := self.find(ids, eras))[rows >= 0]] = False
            self._tell_listeners(is_leaving)
            if self.has_too_many_gaps(next_id - len(ids), next_id):
                self._refill(ids, eras, taken)
            else:
                self._load_by_id(taken, eras, next_id)
        self.next_id, self._ids_given = next_id, max(self._ids_given, next_id)
        self.despawned = self.count - int(taken["body"]["alive"].sum())

    def _load_by_id(self, taken: Taken, eras: Numbers, next_id: int) -> None:
        """The few that were dead keep their rows, with what is still known of them."""
        ids, known = taken["body"]["id"], np.flatnonzero(self.ids < next_id)
        all_eras, bodies = np.full(next_id, _NO_ERA), Table(Body, next_id)
        all_eras[self.ids[known]], bodies.raw[self.ids[known]] = (
            self.eras[known],
            self.bodies.raw[known],
        )
        all_eras[ids], bodies.array["alive"], bodies.array["busy"] = eras, False, False
        self._refill(np.arange(next_id), all_eras, {"body": bodies.array})
        self.put(ids, taken)

    def shrink(self) -> None:
        if self.gives_up_rows and self.capacity > self.count * 9 // 8 + 2 * _SPARE_ROWS:
            living = self.count - self.despawned
            self._set_capacity(max(living * 17 // 16 + _SPARE_ROWS - 1, self.count))

    def _tell_listeners(self, is_leaving: NDArray[np.bool_]) -> None:
        for listener in list(self.row_listeners) if is_leaving.any() else ():
            listener.note_leaving(self, is_leaving)

    def _refill(self, ids: Numbers, eras: Numbers, taken: Taken) -> None:
        if len(ids) > self.capacity:
            self._set_capacity(len(ids))
        self.put(slice(len(ids), self.count), {})
        self.count, self.despawned, self.layout = len(ids), 0, self.layout + 1
        self.ids[:], self.eras[:] = ids, eras
        self.put(slice(self.count), taken)

    def _set_capacity(self, rows: int) -> None:
        self._use({name: table.resized(rows) for name, table in self.tables.items()})
        self._ids, self._eras = (np.resize(each, rows).copy() for each in (self._ids, self._eras))

    def copy_of(self, rows: Rows) -> "Roster":
        """Some rows in a roster of their own, to run ahead without changing these."""
        other = copy.copy(self)
        other._use({name: table.part(rows) for name, table in self.tables.items()})
        other._ids, other._eras, other.count = self._ids[rows], self._eras[rows], len(other.bodies)
        return other

    def rows_for(self, settings: Sequence[Settings]) -> list[int]:
        """The settings row of each, to be given to characters at once."""
        if len(self.settings) > 2 * self.count + _SPARE_SETTINGS:
            self._forget_unused_settings()
        return [self._row_of(each) for each in settings]

    def assign(self, rows: Rows, settings: Sequence[Settings]) -> None:
        """Give rows their settings: one for all, or one each."""
        given, bodies = self.rows_for(settings), self.bodies.array
        layers = self.shared_settings.array["collides_with"]
        meets_others = layers[bodies["settings_row"][rows]] != layers[given]
        bodies["disturbed"][rows] |= meets_others
        bodies["outside"][rows] &= ~meets_others
        bodies["settings_row"][rows] = given

    def distinct_settings(self, rows: Numbers) -> tuple[list[Settings], Numbers]:
        """Those of some settings rows in order of first use, and each one's place among them."""
        used, first_use, places = np.unique(rows, return_index=True, return_inverse=True)
        order = np.argsort(first_use)
        return [self.settings[row] for row in used[order]], np.argsort(order)[places]

    def _forget_unused_settings(self) -> None:
        rows = self.bodies.array["settings_row"][: self.count]
        used, rows[:] = self.distinct_settings(rows)
        self.settings, self._rows, self.sections = [], {}, {name: [] for name in self.modes}
        for each in used:
            self._row_of(each)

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
        layer = self._layers.bit_for(settings.capsule.layer)
        collides_with = sum({self._layers.bit_for(name) for name in settings.capsule.collides_with})
        if row == len(self.shared_settings):
            self.shared_settings = self.shared_settings.resized(2 * row)
            self.mode_settings = {n: t.resized(2 * row) for n, t in self.mode_settings.items()}
            self.rules = {name: table.resized(2 * row) for name, table in self.rules.items()}
            self.version += 1
        if settings.capsule.solid and not self.has_solids:
            self.has_solids = True
            self.version += 1
        shared = self.shared_settings[row]
        shared._write(layer=layer, collides_with=collides_with)
        for name in ("capsule", "walk", "jump", "crouch", "push"):
            pack(getattr(settings, name), getattr(shared, name))
        for name, mode in self.modes.items():
            self.sections[name].append(sections[name])
            pack(sections[name], self.mode_settings[name][row])
            rules = self.rules[name][row]
            pack_rules(rules, sections[name], settings.capsule, settings.crouch)
            rules._write(collides=mode.collides, survives_teleport=mode.survives_teleport)
