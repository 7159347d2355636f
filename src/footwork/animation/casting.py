"""Keeps track of which of a world's characters are animated, and by what."""

from typing import NamedTuple

from footwork.animation import driving
from footwork.animation.baking import Whole, table_of
from footwork.animation.cues import StateCues, link_cues
from footwork.animation.playback import Playback
from footwork.animation.source import Seats, Source
from footwork.animation.states import StateMachine
from footwork.errors import InputError
from footwork.jit import Record, Table
from footwork.world.program import Step
from footwork.world.roster import Roster

TABLE = "animation"


class Part(NamedTuple):
    rows: range
    machine: StateMachine
    warps_strides: bool


class Casting:
    """A roster's `plugin`."""

    def __init__(self) -> None:
        self.parts: list[Part] = []
        self.tables: dict[str, type[Record]] = {TABLE: Playback}

    def add(self, part: Part, roster: Roster) -> None:
        for other in self.parts:
            if shared := range(
                max(part.rows.start, other.rows.start), min(part.rows.stop, other.rows.stop)
            ):
                raise InputError(
                    f"character {shared[0]} already has an Animator; detach that first"
                )
        _rig(part, roster)  # A state that reads what this world lacks is refused now.
        self.parts.append(part)
        for source in part.machine._sources.values():
            self.tables |= source._tables

    def cast_for(self, roster: Roster, parts: list[Part]) -> driving.Cast:
        rigs: dict[tuple[StateMachine, bool], int] = {}
        rig_of, rows = Table(Whole, len(roster.bodies)), []
        for part in parts:
            if part[1:] not in rigs:
                rows.append(_rig(part, roster))
                rigs[part[1:]] = len(rows)
            rig_of.array["value"][_rows_in(roster, part)] = rigs[part[1:]]
        return driving.Cast.new(
            rigs=table_of(driving.Rig, rows), rig_of=rig_of, playbacks=roster.tables[TABLE]
        )

    def seats_for(self, roster: Roster, parts: list[Part]) -> list[tuple[Source, Seats]]:
        found: dict[tuple[Source, int], Table[Whole]] = {}
        for part in parts:
            for state, source in part.machine._sources.items():
                taken = found.setdefault((source, state), Table(Whole, len(roster.bodies)))
                taken.array["value"][_rows_in(roster, part)] = 1
        return [
            (source, Seats.new(taken=taken, state=state, playbacks=roster.tables[TABLE]))
            for (source, state), taken in found.items()
        ]

    def steps(self, roster: Roster, threads: int) -> tuple[list[Step], list[Step]]:
        cast, seated = self.cast_for(roster, self.parts), self.seats_for(roster, self.parts)
        pairs = [
            (Step("animation", driving.lead, cast), Step("animation", driving.follow, cast)),
            *(source._steps(seats, roster.tables, threads) for source, seats in seated),
        ]
        return [before for before, _ in pairs], [after for _, after in pairs]


def _rows_in(roster: Roster, part: Part) -> slice:
    return slice(*(max(row - roster.first_row, 0) for row in (part.rows.start, part.rows.stop)))


def _rig(part: Part, roster: Roster) -> driving.Rig:
    cues = table_of(StateCues, [link_cues(state, roster) for state in part.machine.states])
    return driving.Rig.new(machine=part.machine._baked, cues=cues, warps_strides=part.warps_strides)
