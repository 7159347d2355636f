"""A player's whole state as one run of 64-bit words: taken, checked, packed, and put back.

It is the character's row in each of the world's tables, so a mode's state is in it unasked.
"""

import numpy as np
from numpy.typing import NDArray

from footwork import checks
from footwork.animation.system import TABLE
from footwork.collision.pieces import CHARACTER, number_in, piece_of
from footwork.errors import InputError
from footwork.jit import Table
from footwork.modes.registry import BUILT_IN
from footwork.movement.body import SCRATCH
from footwork.movement.layers import MOST_LAYERS
from footwork.net.inputs import Obeyed
from footwork.net.messages import CORRECTION_FIELDS, MOST_BYTES
from footwork.net.terms import Terms
from footwork.world.references import check_references
from footwork.world.simulation import Simulation
from footwork.world.snapshot_header import columns_of

Words = NDArray[np.uint64]
Rows = NDArray[np.intp]

PART_BYTES = MOST_BYTES - CORRECTION_FIELDS.size - 5
MOST_PARTS = 33  # One is for props.

_LOCAL = ("id", "remote", "draw_offset", "sensed")
_GIVEN_EVERY_TICK = ("stick", "look", "force", "jump_held", "crouch_held")
_ROWS_OF_BODIES = ("state.ball/rigid", "state.ragdoll/first")  # Each end has its own.
_LARGEST = checks.LARGEST**2


class States:
    def __init__(self, simulation: Simulation, terms: Terms) -> None:
        self.simulation, self._roster, self._terms = simulation, simulation.roster, terms
        self._roster.layered_moves()
        sources = [each for model in terms.models.values() for each in model._sources.values()]
        tables = self._roster.tables
        self._groups = groups = {
            "moving": ["body", "layers", *sorted(n for n in tables if n.startswith("state."))],
            "animated": sorted({TABLE}.union(*(s._tables for s in sources))) * bool(terms.machine),
        }
        parts = [
            (group, np.dtype([(name, tables[name].array.dtype) for name in names], align=True))
            for group, names in groups.items()
        ]
        self.layout = np.dtype([*parts, ("obeyed", Obeyed._dtype)], align=True)
        self._words = self.layout.itemsize // 8
        if self.layout.itemsize * 65 / 64 > (MOST_PARTS - 1) * PART_BYTES:
            raise InputError(f"a character's state of {self.layout.itemsize:,} bytes is too large")
        self._places = {
            name: _bytes_of(self.layout, group, name)
            for group, names in groups.items()
            for name in names
        }
        self._shared = self._marks("fib")
        self._numbers = {
            size: np.flatnonzero(self._marks("f", size).view(f"u{size}")) for size in (4, 8)
        }
        self._flags = np.flatnonzero(self._marks("b").view(np.uint8))
        # A mode of the user's may keep any number in its own state.
        own = [m._home for m in self._roster.modes.values() if BUILT_IN.get(m.name) is not m]
        marks = self._marks("f", 8, tuple(f"state.{home}/" for home in own))
        self._unbounded = marks[self._numbers[8]] != 0
        self._factors = np.arange(1, 2 * self._words, 2, dtype=np.uint64) ** np.uint64(11)

    def take(self, rows: Rows, obeyed: NDArray[np.void]) -> Words:
        """(rows, words), with all that is particular to this machine left out."""
        taken = np.zeros((len(rows), self.layout.itemsize), np.uint8)
        states = taken.view(self.layout)[:, 0]
        bodies, states["obeyed"] = states["moving"]["body"], obeyed
        for name, place in self._places.items():
            if name != "layers" or bodies["layer_count"].any():
                taken[:, place] = self._roster.tables[name].raw[rows]
                if name == "layers":
                    is_over = np.arange(MOST_LAYERS) >= bodies["layer_count"][:, None]
                    taken[:, place].reshape(len(rows), MOST_LAYERS, -1)[is_over] = 0
        bodies["settings_row"] = self.settings_indices()[bodies["settings_row"]]
        floors = bodies["floor"]["triangle"]
        floors[piece_of(floors) == CHARACTER] = number_in(CHARACTER, 0)
        words = taken.view(np.uint64)
        words &= self._shared
        return words

    def put(self, words: Words, row: int, obeyed: Table[Obeyed]) -> None:
        state, body = words.view(self.layout)[0], self._roster.bodies[row]
        kept = {name: getattr(body, name) for name in _LOCAL + _GIVEN_EVERY_TICK}
        settings = self._roster.rows_for(
            [self._terms.settings[self._body_in(words)["settings_row"]]]
        )
        for name, place in self._places.items():
            self._roster.tables[name].raw[row] = words.view(np.uint8)[place]
        body._write(**kept, settings_row=settings[0])
        obeyed.array[0] = state["obeyed"]
        self.simulation.edits += 1

    def mode_in(self, words: Words) -> int:
        return int(self._body_in(words)["mode"])

    def model_in(self, words: Words) -> int:
        return int(words.view(self.layout)["obeyed"]["model"][0])

    def settings_indices(self) -> Rows:
        """For each of the world's settings, its place among the terms'; or -1."""
        places = {each: index for index, each in reversed(list(enumerate(self._terms.settings)))}
        return np.array([places.get(each, -1) for each in self._roster.settings])

    def digests(self, words: Words) -> NDArray[np.int64]:
        """For each state a number from 0 to 2⁶², which changes with any of its bits."""
        # A product carries a bit upward only, so the high half is first folded into the low.
        sums = (words ^ (words >> np.uint64(32))) @ self._factors
        mixed = (sums ^ (sums >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
        return np.asarray((mixed ^ (mixed >> np.uint64(32))) >> np.uint64(2), np.int64)

    def packed(self, words: Words) -> bytes:
        """A bit for each word, and then the words that are not zero."""
        return bytes(np.packbits(words != 0).tobytes() + words[words != 0].tobytes())

    def unpacked(self, content: bytes) -> Words:
        """Refuses what compiled code could not be trusted with, in any scene."""
        start = -(-self._words // 8)
        is_given = np.unpackbits(np.frombuffer(content[:start], np.uint8)).view(bool)[: self._words]
        if len(content) != start + 8 * np.count_nonzero(is_given):
            raise InputError("the state has the wrong length")
        words = np.zeros(self._words, np.uint64)
        words[is_given] = np.frombuffer(content, np.uint64, offset=start)

        doubles, singles = (np.abs(words.view(f"f{size}")[self._numbers[size]]) for size in (8, 4))
        if not (
            ((doubles <= _LARGEST) | self._unbounded).all()
            and np.isfinite(singles).all()
            and (words.view(np.uint8)[self._flags] <= 1).all()
            and not (words & ~self._shared).any()
            and self._body_in(words)["alive"]
            and 0 <= self.model_in(words) < max(len(self._terms.models), 1)
        ):
            raise InputError("the state is not one that a character can be in")
        return words

    def fits_the_scene(self, words: Words) -> bool:
        """It may stand on a piece that has yet to arrive, or has already gone."""
        moving, plans = words.view(self.layout)["moving"], self.simulation.scene.pieces
        tables = {name: moving[name] for name in ("body", "layers")}
        try:
            check_references(self._roster.modes, tables, len(self._terms.settings), plans)
        except InputError:
            return False
        return True

    def _body_in(self, words: Words) -> np.void:
        body: np.void = words.view(self.layout)["moving"]["body"][0]
        return body

    def _marks(
        self, kinds: str, size: int | None = None, tables: str | tuple[str, ...] = ""
    ) -> Words:
        """Ones in all the bits of some shared fields. Padding is in no field."""
        marks = np.zeros(1, self.layout)
        found = {
            name: marks[group][name] for group, names in self._groups.items() for name in names
        }
        for name, column in columns_of(found | {"obeyed": marks["obeyed"]}):
            is_local = (
                name.removeprefix("body/").partition(".")[0] in _LOCAL + _GIVEN_EVERY_TICK + SCRATCH
            )
            fits = column.dtype.kind in kinds and size in (None, column.itemsize)
            if fits and name.startswith(tables) and not (is_local or name in _ROWS_OF_BODIES):
                column.view(f"i{column.itemsize}")[...] = -1
        return marks.view(np.uint64)


def _bytes_of(layout: np.dtype[np.void], group: str, name: str) -> slice:
    assert layout.fields
    tables, start = layout.fields[group][:2]
    assert tables.fields
    table, offset = tables.fields[name][:2]
    return slice(start + offset, start + offset + table.itemsize)
