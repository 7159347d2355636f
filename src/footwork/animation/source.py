"""`Source`: motion that is chosen frame by frame, where a clip or a blend is only played."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from footwork.animation.baking import Whole
from footwork.animation.given import Given
from footwork.animation.playback import Playback
from footwork.jit import Record, Table
from footwork.rig.clip import Clip
from footwork.rig.skeleton import Skeleton

if TYPE_CHECKING:
    from footwork.animation.states import StateMachine

Tables = dict[str, Table[Any]]


class Seats(Record):
    """The characters whose machine has a source as one of its states."""

    taken: Table[Whole]  # By character: 1 or 0.
    state: int
    playbacks: Table[Playback]


class Source(ABC):
    """The base of `footwork.matching`'s drivers. It can be the motion of a `State`."""

    _tables: ClassVar[dict[str, type[Record]]]
    """What it keeps for each character. Snapshots hold them."""
    _standing: Clip

    @property
    def skeleton(self) -> Skeleton:
        """The one that it poses."""
        return self._standing.skeleton

    @cached_property
    def machine(self) -> "StateMachine":
        """This for walking, and for every other mode the mannequin's pose on this skeleton."""
        from footwork.animation.mannequin import mannequin_around

        return mannequin_around(self, self._standing)

    @abstractmethod
    def _steps(self, seats: Seats, tables: Tables, threads: int) -> tuple[Any, Any]:
        """A step of the tick for before the move mode, and one for after it."""

    @abstractmethod
    def _give(self, seats: Seats, tables: Tables, rows: range, given: Given) -> None:
        """Fill in the poses of those rows that are in its state."""

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }
