"""Keeps track of which of a world's characters are animated, and by what."""

from typing import NamedTuple

from footwork.animation import driving
from footwork.animation.baking import Whole, table_of
from footwork.animation.cues import StateCues, link_cues
from footwork.animation.playback import Playback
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

    def cast_for(self, roster: Roster, parts: list[Part]) -> driving.Cast:
        rigs: dict[tuple[StateMachine, bool], int] = {}
        rig_of, rows = Table(Whole, len(roster.bodies)), []
        for part in parts:
            if part[1:] not in rigs:
                rows.append(_rig(part, roster))
                rigs[part[1:]] = len(rows)
            start, stop = (
                max(row - roster.first_row, 0) for row in (part.rows.start, part.rows.stop)
            )
            rig_of.array["value"][start:stop] = rigs[part[1:]]
        return driving.Cast.new(
            rigs=table_of(driving.Rig, rows), rig_of=rig_of, playbacks=roster.tables[TABLE]
        )

    def steps(self, roster: Roster) -> tuple[Step, Step]:
        cast = self.cast_for(roster, self.parts)
        return Step("animation", driving.lead, cast), Step("animation", driving.follow, cast)


def _rig(part: Part, roster: Roster) -> driving.Rig:
    cues = table_of(StateCues, [link_cues(state, roster) for state in part.machine.states])
    return driving.Rig.new(machine=part.machine._baked, cues=cues, warps_strides=part.warps_strides)
