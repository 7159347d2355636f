"""The states that the swarm starts from, and how each was reached."""

import numpy as np

from footwork.collision.pieces import piece_of
from footwork.math.portable import dot
from footwork.math.rotations import Floats
from footwork.playtest.grid import SPARE_BITS, Grid, Numbering
from footwork.playtest.legs import BEAT, LEG, STEERED, TICK_RATE, Records, Rows
from footwork.playtest.swarm import SIZE, States, bodies_in
from footwork.playtest.timing import Timing

MOST_STATES = 250_000
_SLOW = 1.0  # In m/s.

_ENTRY = np.dtype(
    [
        ("position", "f8", 3),
        ("clock", "i8"),  # In beats.
        ("place", "i8"),
        ("block", "i8"),
        ("tries", "i8"),  # Outings from it,
        ("stays", "i8"),  # and those that ended where they could come back from.
        ("first_at_place", "?"),
        ("first_in_block", "?"),
        ("round", "i4"),
    ]
)


class StateArchive:
    """The first state at each place, and in each block the first of each kind.

    No state is ever replaced, so one leg each is all the history that there is to keep.
    """

    def __init__(self, grid: Grid, timing: Timing, state_size: int) -> None:
        self.grid, self._timing = grid, timing
        self.places, self.blocks, self._kinds = Numbering(), Numbering(), Numbering()
        # Memory is taken from the system only as rows are written.
        self.states = np.zeros((MOST_STATES, state_size), np.uint8)
        self.legs, self._entries = np.zeros(MOST_STATES, LEG), np.zeros(MOST_STATES, _ENTRY)
        self.entries = self._entries[:0]

    @property
    def is_full(self) -> bool:
        return len(self.entries) + SIZE * (STEERED + 1) > MOST_STATES

    @property
    def points(self) -> Floats:
        """One at each place."""
        return np.asarray(self.entries["position"][self.entries["first_at_place"]])

    def clocks_after(self, legs: Records) -> Rows:
        return np.asarray(self._entries["clock"][legs["origin"]] + legs["beats"])

    def add(self, states: States, legs: Records, round_number: int) -> Rows:
        """Keep those that are new, the soonest of equals. Returns each one's place."""
        clocks = self.clocks_after(legs)
        order, bodies = np.argsort(clocks, kind="stable"), bodies_in(states)
        found = np.zeros(len(states), _ENTRY)
        points = bodies["position"][order]
        found["position"], found["clock"], found["round"] = points, clocks[order], round_number
        block_keys = self.grid.blocks(points)
        found["place"], new_places = self.places.add(self.grid.places(points))
        found["block"], new_blocks = self.blocks.add(block_keys)
        found["first_at_place"][new_places] = found["first_in_block"][new_blocks] = True

        # The first at a place may be too fast to stop, or there at the wrong time for a lift.
        is_slow = dot(bodies["velocity"], bodies["velocity"]) < _SLOW**2
        is_carried = bodies["hold"]["held"] | (piece_of(bodies["floor"]["triangle"]) > 0)
        phases = self._timing.phases(points, found["clock"] * BEAT / TICK_RATE)
        kinds = phases << 2 | (is_slow * 2 + is_carried)[order]
        kept = np.union1d(new_places, self._kinds.add(block_keys << SPARE_BITS | kinds)[1])

        new = slice(len(self.entries), len(self.entries) + len(kept))
        self.states[new], self.legs[new] = states[order[kept]], legs[order[kept]]
        self._entries[new], self.entries = found[kept], self._entries[: new.stop]
        return np.asarray(found["place"][np.argsort(order)])

    def route(self, last: Records) -> list[Records]:
        """The legs from the spawn to the end of `last`."""
        legs = [last]
        while legs[-1]["origin"] >= 0:
            legs.append(self.legs[legs[-1]["origin"]])
        return legs[::-1]
