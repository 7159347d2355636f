"""What happened during a step, one event at a time or as columns."""

import math
import operator
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from footwork import checks
from footwork.collision.pieces import CHARACTER, index_of, piece_of
from footwork.errors import InputError
from footwork.jit.names import name_of
from footwork.math import Vec3
from footwork.math.rotations import Floats
from footwork.movement.mover import (
    CRUSH_EVENT,
    FOOTSTEP_EVENT,
    MODE_EVENT,
    MODE_LOOP_EVENT,
    STEP_EVENT,
    STUCK_EVENT,
    EventRow,
)
from footwork.movement.triggers import ENTER_EVENT, EXIT_EVENT
from footwork.scene.plans import Plan
from footwork.world.piece import Piece, Prop, piece_for
from footwork.world.simulation import Simulation

_LENGTH_EVENTS = (STEP_EVENT, STUCK_EVENT, CRUSH_EVENT)
_TRIGGER_EVENTS = (ENTER_EVENT, EXIT_EVENT)
_FEW_PIECES = 64

# NumPy would take longer over a hero's few events than the tick did.
_FIELDS = [EventRow._dtype[name] for name in EventRow._dtype.names or ()]
_ROW = struct.Struct("".join(f"{math.prod(each.shape)}{each.base.char}" for each in _FIELDS))
_TICK_AND_CHARACTER = operator.itemgetter(2, 1)


@dataclass(frozen=True, slots=True)
class Event:
    """One thing that happened to one character, or to one prop."""

    kind: str
    """Such as `jump`, `land`, `step`, `hit`, `mode`, `enter` or `exit`, or a mode's own."""
    character: int | None
    """Its `id`, or `None` for an event of a prop's."""
    tick: int
    """Counted from 1: `world.tick` just after the tick in which it happened."""
    position: Vec3
    """Of the feet, of a prop's origin, or of where an impact was."""
    normal: Vec3
    """Of the surface landed on, stepped on or hit."""
    speed: float
    """In m/s: upward for a jump, downward for a landing, into the surface for a hit."""
    height: float
    """In m: of a step, or the depth of the overlap or of the solid when stuck or crushed."""
    object: str | None
    """The name of what was landed on, stepped on or hit, of what crushes, or of the trigger."""
    surface: str | None
    """Its surface tag."""
    mode: str
    """The mode it happened in; for a change of mode, the new one."""
    previous_mode: str | None
    """For a change of mode, the old one."""
    reason: str | None
    """For a change of mode or a loop of them; for a footstep, "left" or "right"."""
    other: int | None
    """The id of the solid character that was hit or landed on."""
    piece: Piece | None = field(default=None, compare=False)
    """The one that `object` is part of, which may be the level."""
    prop: Prop | None = field(default=None, compare=False)
    """The one that has hit something, or has entered or left a trigger."""
    impulse: float = 0.0
    """Of an `impact`, in N·s."""


class Events(Sequence[Event]):
    """Events in order of tick, then character. Each column is an array with a row for each event.

    Within one tick, a character's `enter` and `exit` come after the events of its move, such as
    `step` and `hit`, even if it crossed the trigger first.
    """

    def __init__(self, chunks: list[bytes], simulation: Simulation) -> None:
        self._chunks, self._simulation, pieces = chunks, simulation, simulation.scene.pieces
        # They are looked up now, since a slot may be another piece's by the time that it is read.
        if len(pieces) <= _FEW_PIECES:
            self._plans: dict[int, Plan | None] = dict(enumerate(pieces))
        else:
            rows = np.frombuffer(b"".join(chunks), EventRow._dtype)
            slots = {*piece_of(rows["triangle"]).tolist(), *rows["prop"].tolist()}
            self._plans = {slot: pieces[slot] for slot in slots if 0 <= slot < len(pieces)}

    @cached_property
    def _rows(self) -> NDArray[np.void]:
        rows = np.frombuffer(b"".join(self._chunks), EventRow._dtype)
        return rows[np.lexsort((rows["character"], rows["tick"]))]

    @property
    def kind(self) -> NDArray[np.str_]:
        """(n,) names, such as "land"."""
        return names_of(self._rows["kind"])

    @property
    def character(self) -> NDArray[np.int64]:
        """(n,) ids, or -1 for an event of a prop's."""
        return self._rows["character"].copy()

    @property
    def tick(self) -> NDArray[np.int64]:
        """(n,), counted from 1."""
        return self._rows["tick"].copy()

    @property
    def position(self) -> Floats:
        """(n, 3), of the feet, in m."""
        return self._rows["position"].copy()

    @property
    def normal(self) -> Floats:
        """(n, 3), of the surfaces landed on, stepped on or hit."""
        return self._rows["normal"].copy()

    @property
    def speed(self) -> Floats:
        """(n,) in m/s; see `Event.speed`."""
        return np.where(np.isin(self._rows["kind"], _LENGTH_EVENTS), 0.0, self._rows["amount"])

    @property
    def height(self) -> Floats:
        """(n,) in m; see `Event.height`."""
        return np.where(np.isin(self._rows["kind"], _LENGTH_EVENTS), self._rows["amount"], 0.0)

    @property
    def mode(self) -> NDArray[np.str_]:
        """(n,) names of modes; for a change of mode, the new one."""
        rows = self._rows
        return names_of(np.where(rows["kind"] == MODE_EVENT, rows["next_mode"], rows["mode"]))

    @property
    def object(self) -> NDArray[np.str_]:
        """(n,) names of what was met, or of the trigger; "" for none."""
        rows = self._rows
        keys = np.column_stack([np.isin(rows["kind"], _TRIGGER_EVENTS), rows["triangle"]])
        distinct, places = np.unique(keys, axis=0, return_inverse=True)
        names = [
            _tags(self._plans.get(piece_of(triangle)), index_of(triangle), is_trigger)[0] or ""
            for is_trigger, triangle in distinct.tolist()
        ]
        return np.array(names, np.str_)[places]

    @property
    def piece(self) -> NDArray[np.int64]:
        """(n,) ids of the pieces that were met, or -1."""
        return self._ids_of(piece_of(self._rows["triangle"]))

    @property
    def prop(self) -> NDArray[np.int64]:
        """(n,) ids of the props that they happened to, or -1."""
        return self._ids_of(np.where(self._rows["prop"] > 0, self._rows["prop"], -1))

    @property
    def impulse(self) -> Floats:
        """(n,) in N·s, for impacts."""
        return self._rows["impulse"].copy()

    def _ids_of(self, slots: NDArray[np.int64]) -> NDArray[np.int64]:
        distinct, places = np.unique(slots, return_inverse=True)
        plans = map(self._plans.get, distinct.tolist())
        return np.array([plan.id if plan else -1 for plan in plans], np.int64)[places]

    @property
    def other(self) -> NDArray[np.int64]:
        """(n,) ids of the solid characters that were met, or -1."""
        triangles = self._rows["triangle"]
        return np.where(piece_of(triangles) == CHARACTER, index_of(triangles), -1)

    def of(self, characters: Any) -> "Events":
        """Those of one `Character`, `Crowd` or `Prop`."""
        if isinstance(characters, Prop):
            return self._only(self.prop == characters.id)
        if not (hasattr(characters, "id") or hasattr(characters, "ids")) or isinstance(
            characters, Piece
        ):
            raise InputError(f"of() takes a Character, a Crowd or a Prop, not {characters!r}")
        ids = self._rows["character"]
        return self._only(
            np.isin(ids, characters.ids) if hasattr(characters, "ids") else ids == characters.id
        )

    def after(self, tick: int) -> "Events":
        """Those of later ticks. After a `restore`, it leaves out what the game has already seen."""
        return self._only(self._rows["tick"] > checks.count(tick, "tick", -(2**62), 2**62))

    def _only(self, chosen: Any) -> "Events":
        events = Events([], self._simulation)
        events._chunks, events._plans = [self._rows[chosen].tobytes()], self._plans
        return events

    def __len__(self) -> int:
        return sum(map(len, self._chunks)) // EventRow._dtype.itemsize

    def __iter__(self) -> Iterator[Event]:
        rows = _ROW.iter_unpack(b"".join(self._chunks))
        return map(self._event, sorted(rows, key=_TICK_AND_CHARACTER))

    @overload
    def __getitem__(self, index: int) -> Event: ...
    @overload
    def __getitem__(self, index: slice) -> "Events": ...
    def __getitem__(self, index: int | slice) -> "Event | Events":
        if isinstance(index, slice):
            return self._only(index)
        return self._event(_ROW.unpack(self._rows[index].tobytes()))

    def __repr__(self) -> str:
        kinds, counts = np.unique(self.kind, return_counts=True)
        return f"<Events: {', '.join(map('{} {}'.format, counts, kinds)) or 'none'}>"

    def _event(self, row: tuple[Any, ...]) -> Event:
        kind, character, tick = row[:3]
        amount, triangle, mode, next_mode, reason, prop_slot, impulse = row[9:]
        slot, index = piece_of(triangle), index_of(triangle)
        plan, prop = self._plans.get(slot), self._plans.get(prop_slot) if prop_slot else None
        speed, height = (0.0, amount) if kind in _LENGTH_EVENTS else (amount, 0.0)
        name, surface = _tags(plan, index, kind in _TRIGGER_EVENTS)
        new, old = (
            (name_of(next_mode), name_of(mode)) if kind == MODE_EVENT else (name_of(mode), None)
        )
        return Event(
            name_of(kind),
            None if character < 0 else character,
            tick,
            Vec3(*row[3:6]),
            Vec3(*row[6:9]),
            speed,
            height,
            name,
            surface,
            new,
            old,
            name_of(reason) if kind in (MODE_EVENT, MODE_LOOP_EVENT, FOOTSTEP_EVENT) else None,
            index if slot == CHARACTER else None,
            piece_for(self._simulation, plan) if plan else None,
            piece_for(self._simulation, prop) if prop else None,
            impulse,
        )


class _NoEvents(Events):
    """Those of most frames. They belong to no world, so one serves for all."""

    def __init__(self) -> None:
        self._chunks, self._plans = [], {}

    def _only(self, chosen: Any) -> Events:
        return self

    __iter__ = ().__iter__  # With no Python function to call.


NO_EVENTS: Events = _NoEvents()


def _tags(plan: Plan | None, index: int, is_trigger: bool) -> tuple[str | None, str | None]:
    """The object and the surface of one of a piece's triangles or triggers."""
    if plan and is_trigger:
        triggers = plan.shape._markup.triggers[index:]
        return (triggers[0].name if triggers else None), None
    return plan.tags(index) if plan else (None, None)


def names_of(keys: NDArray[np.int64]) -> NDArray[np.str_]:
    distinct, places = np.unique(keys, return_inverse=True)
    return np.array([name_of(key) for key in distinct.tolist()], np.str_)[places]
