"""`Views`: those that a client has lately had, from which the next are made whole."""

import numpy as np

from footwork.animation.baked import Whole, column_of
from footwork.errors import InputError
from footwork.jit import Record, Table, kernel
from footwork.net import sightings as words
from footwork.net.differences import read_view
from footwork.net.sightings import MOST_IN_VIEW, MOST_LISTED, Frame, Sighting, byte_at, kind_of
from footwork.net.terms import Terms
from footwork.net.view_writer import MOST_KEPT
from footwork.world.simulation import Simulation


class Counts(Record):
    """Of all that a sighting can name."""

    modes: int
    settings: int
    states: Table[Whole]  # These two go by model, after one row for none.
    actions: Table[Whole]


class Views:
    def __init__(self, simulation: Simulation, terms: Terms) -> None:
        self._kept: dict[int, Frame] = {}  # By tick, the oldest first.
        self._none, self._spare = _new_frame(), _new_frame()
        self._silent, models = Table(Sighting, MOST_IN_VIEW + 1), terms.models.values()
        self._counts = Counts.new(
            modes=len(simulation.roster.modes),
            settings=len(terms.settings),
            states=column_of(Whole, [0, *(len(each.states) for each in models)]),
            actions=column_of(Whole, [0, *(len(each.actions) for each in models)]),
        )

    def has(self, tick: int) -> bool:
        return tick in self._kept

    def read(self, content: bytes, base: int | None) -> tuple[Frame, Table[Sighting]]:
        """It, and the keys of those with no news. Both last until the next is read."""
        known = self._none if base is None else self._kept[base]
        silent = read_view(np.frombuffer(content, np.uint8), known, self._spare, self._silent)
        if silent < 0 or not _is_of_this_game(self._spare, self._counts):
            raise InputError("the view is not of this game")
        return self._spare, self._silent.part(slice(silent))

    def keep_the_last(self, tick: int) -> None:
        self._spare.tick, self._kept[tick] = tick, self._spare
        is_full = len(self._kept) > MOST_KEPT
        self._spare = self._kept.pop(next(iter(self._kept))) if is_full else _new_frame()


def _new_frame() -> Frame:
    return Frame.new(sightings=Table(Sighting, MOST_LISTED))


@kernel
def _is_of_this_game(frame: Frame, counts: Counts) -> bool:
    for index in range(frame.count):
        sighting = frame.sightings[index]
        model = byte_at(sighting, words.LOOKS, words.MODEL)
        if kind_of(sighting.key) == words.CHARACTER and not (
            byte_at(sighting, words.LOOKS, words.MODE) < counts.modes
            and byte_at(sighting, words.LOOKS, words.SETTINGS) < counts.settings
            and model < len(counts.states)
            and byte_at(sighting, words.ANIMATION, words.STATE) <= counts.states[model].value
            and byte_at(sighting, words.ANIMATION, words.ACTION) <= counts.actions[model].value
        ):
            return False
    return True
