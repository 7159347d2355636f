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
class Attachment:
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
        self.attachments: list[Attachment] = []
        self.tables: dict[str, type[Record]] = {TABLE: Playback}
        self._lapsed = weakref.WeakSet[Attachment]()  # Their characters are gone, until a restore.

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_lapsed": list(self._lapsed)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lapsed=weakref.WeakSet(state["_lapsed"]))

    def has(self, attachment: Attachment) -> bool:
        return attachment in self._lapsed or attachment in self.attachments

    def remove(self, attachment: Attachment) -> None:
        self._lapsed.discard(attachment)
        self.attachments = [each for each in self.attachments if each is not attachment]

    def restore(self, state: Any, arrays: Any) -> None:
        self.attachments += sorted(self._lapsed, key=lambda attachment: attachment.ids[:1].tolist())
        self._lapsed.clear()

    def add(self, attachment: Attachment, roster: Roster) -> None:
        is_taken, rows = np.zeros(roster.count, bool), attachment.rows_in(roster)
        taken, owners = _rows_of(self.attachments, roster)
        is_taken[taken], sizes = True, np.bincount(owners, minlength=len(self.attachments))
        self._lapsed.update(itertools.compress(self.attachments, sizes == 0))
        self.attachments = list(itertools.compress(self.attachments, sizes))
        for id in roster.ids[rows[is_taken[rows]]][:1]:
            raise InputError(f"character {id} already has an Animator; detach that first")
        _setup(attachment, roster)  # A state that reads what this world lacks is refused now.
        self.attachments.append(attachment)
        for source in attachment.machine._sources.values():
            self.tables |= source._tables

    def rows_for(self, roster: Roster, attachments: list[Attachment]) -> driving.AnimatedRows:
        setups: dict[tuple[StateMachine, bool, bool], int] = {}
        setup_of, rows, numbers = Table(Whole, len(roster.bodies)), [], []
        for attachment in attachments:
            key = attachment.machine, attachment.warps_strides, attachment.footsteps
            if key not in setups:
                rows.append(_setup(attachment, roster))
                setups[key] = len(rows)
            numbers.append(setups[key])
        taken, owners = _rows_of(attachments, roster)
        setup_of.array["value"][taken] = np.take(numbers, owners)
        return driving.AnimatedRows.new(
            setups=table_of(driving.Setup, rows), setup_of=setup_of, playbacks=roster.tables[TABLE]
        )

    def source_rows_for(
        self, roster: Roster, attachments: list[Attachment]
    ) -> list[tuple[Source, SourceRows]]:
        found: dict[tuple[Source, int], Table[Whole]] = {}
        for attachment in attachments:
            for state, source in attachment.machine._sources.items():
                taken = found.setdefault((source, state), Table(Whole, len(roster.bodies)))
                taken.array["value"][attachment.rows_in(roster)] = (
                    WITH_FOOTSTEPS if attachment.footsteps else 1
                )
        return [
            (source, SourceRows.new(taken=taken, state=state, playbacks=roster.tables[TABLE]))
            for (source, state), taken in found.items()
        ]

    def steps(self, roster: Roster, threads: int) -> tuple[list[Step], list[Step]]:
        animated, sourced = (
            self.rows_for(roster, self.attachments),
            self.source_rows_for(roster, self.attachments),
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


def _rows_of(attachments: list[Attachment], roster: Roster) -> tuple[Numbers, Numbers]:
    """The rows of all their characters, and the index of each one's attachment."""
    ids = np.concatenate([_NONE, *(each.ids for each in attachments)])
    rows = roster.find(ids, np.concatenate([_NONE, *(each.eras for each in attachments)]))
    owners = np.repeat(np.arange(len(attachments)), [len(each.ids) for each in attachments])
    return rows[rows >= 0], owners[rows >= 0]


def _setup(attachment: Attachment, roster: Roster) -> driving.Setup:
    cues = table_of(StateCues, [link_cues(state, roster) for state in attachment.machine.states])
    return driving.Setup.new(
        machine=attachment.machine._baked,
        cues=cues,
        warps_strides=attachment.warps_strides,
        footsteps=attachment.footsteps,
    )
