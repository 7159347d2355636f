"""Keeps track of which of a world's characters are animated, and by what."""

import itertools
import weakref
from dataclasses import dataclass
from typing import Any

import numpy as np

from footwork.animation import driving
from footwork.animation.baked import Whole, table_of
from footwork.animation.cues import StateCues, link_cues
from footwork.animation.machine import StateMachine
from footwork.animation.playback import Playback
from footwork.animation.source import WITH_FOOTSTEPS, Source, SourceRows
from footwork.errors import InputError
from footwork.jit import Record, Table
from footwork.tick.roster import Numbers, Roster
from footwork.tick.system import Step, System

TABLE = "animation"

_NONE = np.zeros(0, np.int64)


@dataclass(eq=False)
class Part:
    """One animator's characters."""

    ids: Numbers
    eras: Numbers
    machine: StateMachine
    warps_strides: bool
    footsteps: bool

    def rows_in(self, roster: Roster) -> Numbers:
        rows = roster.find(self.ids, self.eras)
        return np.asarray(rows[rows >= 0])


class AnimationSystem(System):
    name = "animation"

    def __init__(self) -> None:
        self.parts: list[Part] = []
        self.tables: dict[str, type[Record]] = {TABLE: Playback}
        self._lapsed = weakref.WeakSet[Part]()  # Their characters are gone, until a restore.

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_lapsed": list(self._lapsed)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lapsed=weakref.WeakSet(state["_lapsed"]))

    def has(self, part: Part) -> bool:
        return part in self._lapsed or part in self.parts

    def remove(self, part: Part) -> None:
        self._lapsed.discard(part)
        self.parts = [each for each in self.parts if each is not part]

    def restore(self, state: Any, arrays: Any) -> None:
        self.parts += sorted(self._lapsed, key=lambda part: part.ids[:1].tolist())
        self._lapsed.clear()

    def add(self, part: Part, roster: Roster) -> None:
        is_taken, rows = np.zeros(roster.count, bool), part.rows_in(roster)
        taken, owners = _rows_of(self.parts, roster)
        is_taken[taken], sizes = True, np.bincount(owners, minlength=len(self.parts))
        self._lapsed.update(itertools.compress(self.parts, sizes == 0))
        self.parts = list(itertools.compress(self.parts, sizes))
        for id in roster.ids[rows[is_taken[rows]]][:1]:
            raise InputError(f"character {id} already has an Animator; detach that first")
        _rig(part, roster)  # A state that reads what this world lacks is refused now.
        self.parts.append(part)
        for source in part.machine._sources.values():
            self.tables |= source._tables

    def rows_for(self, roster: Roster, parts: list[Part]) -> driving.AnimatedRows:
        rigs: dict[tuple[StateMachine, bool, bool], int] = {}
        rig_of, rows, numbers = Table(Whole, len(roster.bodies)), [], []
        for part in parts:
            if (key := (part.machine, part.warps_strides, part.footsteps)) not in rigs:
                rows.append(_rig(part, roster))
                rigs[key] = len(rows)
            numbers.append(rigs[key])
        taken, owners = _rows_of(parts, roster)
        rig_of.array["value"][taken] = np.take(numbers, owners)
        return driving.AnimatedRows.new(
            rigs=table_of(driving.Rig, rows), rig_of=rig_of, playbacks=roster.tables[TABLE]
        )

    def source_rows_for(self, roster: Roster, parts: list[Part]) -> list[tuple[Source, SourceRows]]:
        found: dict[tuple[Source, int], Table[Whole]] = {}
        for part in parts:
            for state, source in part.machine._sources.items():
                taken = found.setdefault((source, state), Table(Whole, len(roster.bodies)))
                taken.array["value"][part.rows_in(roster)] = WITH_FOOTSTEPS if part.footsteps else 1
        return [
            (source, SourceRows.new(taken=taken, state=state, playbacks=roster.tables[TABLE]))
            for (source, state), taken in found.items()
        ]

    def steps(self, roster: Roster, threads: int) -> tuple[list[Step], list[Step]]:
        animated, sourced = (
            self.rows_for(roster, self.parts),
            self.source_rows_for(roster, self.parts),
        )
        pairs = [
            (
                Step("animation", driving.lead, animated),
                Step("animation", driving.follow, animated),
            ),
            *(
                source._steps(source_rows, roster.tables, threads)
                for source, source_rows in sourced
            ),
        ]
        return [before for before, _ in pairs], [after for _, after in pairs]


def _rows_of(parts: list[Part], roster: Roster) -> tuple[Numbers, Numbers]:
    """Those of all their characters, and the index of each one's part. There may be hundreds."""
    ids = np.concatenate([_NONE, *(part.ids for part in parts)])
    rows = roster.find(ids, np.concatenate([_NONE, *(part.eras for part in parts)]))
    owners = np.repeat(np.arange(len(parts)), [len(part.ids) for part in parts])
    return rows[rows >= 0], owners[rows >= 0]


def _rig(part: Part, roster: Roster) -> driving.Rig:
    cues = table_of(StateCues, [link_cues(state, roster) for state in part.machine.states])
    return driving.Rig.new(
        machine=part.machine._baked,
        cues=cues,
        warps_strides=part.warps_strides,
        footsteps=part.footsteps,
    )
