"""`Hidden`: which characters the server keeps from which players."""

from typing import NamedTuple

from footwork.animation.baked import Whole, column_of
from footwork.net.choosing import EVERYONE, Viewers
from footwork.tick.roster import Roster

_MOST_PASSED_OVER = 224  # Hidden characters that are nearer than those in view.


class _Veil(NamedTuple):
    seat: int
    id: int
    era: int  # After a restore, an id is given out again.


class Hidden:
    def __init__(self, roster: Roster, viewers: Viewers) -> None:
        self._roster, self._viewers = roster, viewers
        self._present: set[_Veil] = set()
        self._absent: set[_Veil] = set()  # A restore may bring their characters back.
        self.passed_over = 0

    def set_visible(self, id: int, seat: int | None, is_visible: bool) -> None:
        if (row := self._roster.row_of(id)) < 0:
            return
        veil = _Veil(EVERYONE if seat is None else seat, id, int(self._roster.eras[row]))
        if not is_visible:
            self._keep(self._present | {veil})
        elif seat is None:
            self._keep({each for each in self._present if each[1:] != veil[1:]})
        else:
            self._keep(self._present - {veil})

    def clear(self, seat: int, id: int) -> None:
        """For the seat's next player, whose character has this id."""
        self._absent = {each for each in self._absent if each.seat != seat}
        self._keep({each for each in self._present if each.seat != seat and each.id != id})

    def review(self, is_restored: bool = False) -> None:
        """When characters have come or gone."""
        veils, roster = self._present | self._absent if is_restored else self._present, self._roster
        present = {
            each
            for each in veils
            if (row := roster.row_of(each.id)) >= 0 and roster.eras[row] == each.era
        }
        self._absent |= veils
        self._absent -= present
        self._keep(present)

    def _keep(self, veils: set[_Veil]) -> None:
        if veils != self._present:
            self._present = veils
            self._viewers.hidden = column_of(Whole, sorted(v.seat << 32 | v.id for v in veils))
            self.passed_over = min(len({each.id for each in veils}), _MOST_PASSED_OVER)
