"""`Hiding`: which characters are kept from which players. Snapshots and saves hold it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from footwork import checks
from footwork.tick.roster import MOST_IDS, Roster
from footwork.tick.system import System

ALL_PLAYERS = -1


class Hidden(NamedTuple):
    viewer: int  # The id of a player's character, or `ALL_PLAYERS`.
    id: int
    era: int  # After a restore, an id is given out again.


class Hiding(System):
    """A restore only ever hides more: what was hidden just before it stays so."""

    name, is_copied, is_remade = "hiding", False, True

    def __init__(self) -> None:
        self.hidden: set[Hidden] = set()
        self.version = 0
        self.seats = range(0)
        """The ids of the players' characters."""
        self._saved: list[tuple[int, int]] = []  # Viewers and ids, as the last restore had them.
        self._saved_ids: dict[int, int | None] = {}  # Of the players since then; see `hand_over`.

    def note_joining(self, simulation: Any) -> None:
        self._roster: Roster = simulation.roster

    def hide(self, id: int, viewer: int) -> None:
        if (row := self._roster.row_of(id)) >= 0:
            self.hidden.add(Hidden(viewer, id, int(self._roster.eras[row])))
            self.version += 1

    def show(self, id: int, viewer: int) -> None:
        self._forget({e for e in self.hidden if e.id == id and viewer in (ALL_PLAYERS, e.viewer)})

    def clear(self, id: int) -> None:
        """For the next player, who is about to have the character with this id."""
        self._saved_ids.pop(id, None)
        self._forget({each for each in self.hidden if id in (each.viewer, each.id)})

    def forget_the_gone(self) -> None:
        roster = self._roster
        self._forget(
            {e for e in self.hidden if (r := roster.row_of(e.id)) < 0 or roster.eras[r] != e.era}
        )

    def hand_over(self, saved_ids: Mapping[int, int | None]) -> None:
        """After a restore, some players' characters stand for those that had these ids in it.

        A player with `None` was not in it, and is shown nobody who was hidden from anyone.
        """
        self._saved_ids |= saved_ids
        present = {saved: id for id, saved in self._saved_ids.items()}
        newcomers = [id for id, saved in self._saved_ids.items() if saved is None]
        for saved_viewer, saved_id in self._saved:
            id = present.get(saved_id) if saved_id in self.seats else saved_id
            is_for_all = saved_viewer == ALL_PLAYERS
            for viewer in [ALL_PLAYERS] if is_for_all else [present.get(saved_viewer), *newcomers]:
                if id is not None and viewer is not None and {id, viewer} & saved_ids.keys():
                    self.hide(id, viewer)

    def save(self) -> Any:
        return sorted((each.viewer, each.id) for each in self.hidden) or None

    def check(self, state: Any, arrays: Any) -> None:
        for pair in checks.items(state or [], "the hidden"):
            checks.count(len(checks.items(pair, "the hidden")), "a pair's length", 2, 2)
            checks.count(pair[0], "a viewer", ALL_PLAYERS, MOST_IDS)
            checks.count(pair[1], "an id", 0, MOST_IDS)

    def restore(self, state: Any, arrays: Any) -> None:
        """What concerns a player waits for `hand_over`, since it may now have another seat."""
        self.forget_the_gone()
        self._saved, self._saved_ids = state or [], {}
        for viewer, id in self._saved:
            if viewer not in self.seats and id not in self.seats:
                self.hide(id, viewer)

    def _forget(self, gone: set[Hidden]) -> None:
        self.hidden -= gone
        self.version += bool(gone)
