"""`System`: how a layer above, such as animation or a server, takes part in a world's ticks."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from footwork.jit import Record
from footwork.modes.running import Call
from footwork.movement.mover import Workspace
from footwork.scene.plans import Plan
from footwork.scene.scene import Scene
from footwork.tick.roster import Numbers, Roster


class Step(NamedTuple):
    """One thing that a tick does for each character."""

    name: str
    function: Call
    data: Any
    needs: str = ""  # It is left out unless the scene needs this.
    target: str = ""
    source: str = ""
    button: str = ""
    can_wait: bool = False  # To be compiled until someone needs it.
    is_built_in: bool = True
    takes_remote: bool = False  # Bodies that another machine moves.

    @property
    def is_compiled(self) -> bool:
        return isinstance(self.data, Record)


class System:
    """Override what is needed. Systems are called in the order in which they joined."""

    name: str
    """Which no other system of the world has."""
    tables: dict[str, type[Record]] = {}  # noqa: RUF012
    """What it keeps for each character. Snapshots hold these."""
    after_characters: Callable[[], None] | None = None
    """A method to run when all characters have moved, and before triggers look at them."""
    is_copied: bool = True
    """Whether a copy or a pickle of the world has it too."""
    is_remade: bool = False
    """Whether a world makes it again from its stored state, which saves then hold too."""
    before_characters: Callable[[Workspace], bytes] | None = None
    """A method to run when the platforms have moved. It returns rows of events."""
    layouts: dict[str, np.dtype[Any]] = {}  # noqa: RUF012
    """Those of its `arrays`."""

    def note_joining(self, simulation: Any) -> None:
        """It has joined a world, or a copy of one."""

    def before_tick(self) -> None:
        """Nothing has moved yet. It may give commands, and change the world."""

    def steps(self, roster: Roster, threads: int) -> tuple[list[Step], list[Step]]:
        """For each character: those to run before its mode, and those to run after it.

        A prediction runs them too, on a roster of its own.
        """
        return [], []

    def after_tick(self) -> None:
        """The world's clock has gone on. It may change the world."""

    def check_change(self, action: str) -> None:
        """Raise `InputError` to refuse a change to the scene."""

    def note_change(self, plan: Plan | None, is_there: bool) -> None:
        """A piece is about to leave its place, or has come to one. `None` stands for gravity."""

    def rows_to_keep(self, roster: Roster) -> Iterable[slice]:
        """Those that must stay even if their characters are not alive."""
        return ()

    def save(self) -> Any:
        """What it keeps for the whole world, as JSON values, for a snapshot."""
        return None

    def arrays(self) -> dict[str, NDArray[np.void]]:
        """What it keeps for the whole world that is too large for JSON."""
        return {}

    def check(self, state: Any, arrays: Mapping[str, NDArray[np.void]]) -> None:
        """Raise `InputError` to refuse a snapshot that has come from elsewhere."""

    def before_restore(self, ids: Numbers) -> None:
        """A snapshot with these characters is about to be restored. It may still be refused."""

    def restore(self, state: Any, arrays: Mapping[str, NDArray[np.void]]) -> None:
        """Go back to what `save` and `arrays` gave. The state is `None` if there was none."""

    def ahead(self, scene: Scene, roster: Roster) -> "System":
        """What a prediction runs in its place, on copies of those two."""
        return self

    def undoing(self) -> Callable[[], None]:
        """What puts it back as it is now, if the coming tick raises."""
        return lambda: None
