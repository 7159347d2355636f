"""`Slots`: where each piece of a scene is in its tables, which grow and shrink to fit."""

import heapq

from footwork.collision.broad_phase import BroadPhase, BroadPhaseNode
from footwork.collision.pieces import (
    Collider,
    Colliders,
    piece_of,
)
from footwork.jit import Table
from footwork.scene import placing
from footwork.scene.merging import Merger
from footwork.scene.plans import Plan
from footwork.scene.tables import (
    PieceSetup,
    PieceState,
    SceneTables,
)

_FEWEST_SLOTS = 4


class Slots:
    def __init__(self) -> None:
        self.pieces: list[Plan | None] = []
        self.colliders, self.merger = Colliders.new(), Merger()
        self.tables = SceneTables.new(colliders=self.colliders._table, halts=True)
        self._free: list[int] = []  # A heap, which may also hold slots past the last.
        self._has_shrunk = False
        self._set_tables(Table(PieceState, 0), Table(PieceSetup, 0), Table(Collider, 0))
        self._resize(_FEWEST_SLOTS)

    def has(self, plan: Plan) -> bool:
        return plan.slot < len(self.pieces) and self.pieces[plan.slot] is plan

    def plan_of(self, triangle: int) -> Plan | None:
        """The piece that a triangle's number is in, if it is in one."""
        slot = piece_of(triangle)
        return self.pieces[slot] if 0 <= slot < len(self.pieces) else None

    def _free_slot(self) -> int:
        """The lowest, so that it depends on what is there and not on how that came about."""
        while self._free:
            slot = heapq.heappop(self._free)
            if slot < len(self.pieces) and self.pieces[slot] is None:
                return slot
        if len(self.pieces) == len(self.states):
            self._resize(2 * len(self.pieces))
        self.pieces.append(None)
        return len(self.pieces) - 1

    def _make_room(self, count: int) -> None:
        """For so many slots, which have been chosen elsewhere."""
        if count > len(self.states):
            self._resize(2 * count)
        self.pieces += [None] * (count - len(self.pieces))

    def _release(self, slot: int) -> None:
        self.pieces[slot], self.states.raw[slot] = None, 0
        heapq.heappush(self._free, slot)

    def _list_the_free(self) -> None:
        self._free = [slot for slot, plan in enumerate(self.pieces) if plan is None]

    def _trim(self) -> None:
        while self.pieces[-1] is None:
            self.pieces.pop()
        if len(self.states) > 8 * len(self.pieces) + _FEWEST_SLOTS:
            self._resize(2 * len(self.pieces) + _FEWEST_SLOTS)
            self._has_shrunk = True
            self._list_the_free()

    def _resize(self, slots: int) -> None:
        """The broad phase is made anew, since its nodes lie anywhere in their table."""
        self._set_tables(
            self.states.resized(slots), self._setups.resized(slots), self._rows.resized(slots)
        )
        self._rows.array["leaf"] = 0
        self.merger.forget(self.colliders)
        for name in ("still", "moving"):
            setattr(self.colliders, name, BroadPhase.new(nodes=Table(BroadPhaseNode, 2 * slots)))
        placing.settle_all(self.tables, min(len(self.pieces), slots))

    def _set_tables(
        self, states: Table[PieceState], setups: Table[PieceSetup], rows: Table[Collider]
    ) -> None:
        self.states, self._setups, self._rows = states, setups, rows
        self.tables.states, self.tables.setups, self.colliders.rows = states, setups, rows
