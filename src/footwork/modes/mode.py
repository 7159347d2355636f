"""What a move mode is, and how one is run over the characters that are in it."""

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, get_type_hints

from footwork.collision.shapes import NO_TRIANGLE
from footwork.jit import Record, Table, kernel, routine
from footwork.math import ZERO
from footwork.movement.mover import MODE_EVENT, Mover, Workspace, emit, mover_of
from footwork.movement.names import key_of
from footwork.movement.sections import Section

_MOST_CHANGES = 8
_SHORTEST_TIME = 1e-9


class NoState(Record):
    pass


class Mode:
    """One way of moving. A character is in one mode at a time.

    A subclass has a `name`, annotates `settings` and `state` with their classes, and defines
    the hooks that it needs. Changes of mode asked for in a hook are queued until it returns.
    """

    name: ClassVar[str]
    settings: Section
    state: Record

    def enter(self, mover: Mover) -> None:
        """The character has come into this mode."""

    def exit(self, mover: Mover) -> None:
        """The character is about to leave this mode."""

    def tick(self, mover: Mover) -> None:
        """A tick begins: decide whether to stay in this mode."""

    def on_jump(self, mover: Mover) -> None:
        """A jump is wanted. It stays wanted while the buffer lasts, unless `leap` uses it."""

    def physics(self, mover: Mover, seconds: float) -> None:
        """Move for `seconds`."""


def settings_class(mode: type[Mode]) -> type[Section]:
    declared: type[Section] = get_type_hints(mode)["settings"]
    return declared


def state_class(mode: type[Mode]) -> type[Record]:
    declared: type[Record] = get_type_hints(mode)["state"]
    return NoState if declared is Record else declared


class _Self(NamedTuple):
    """Stands for `self` in a compiled hook."""

    settings: Any
    state: Any


ModeKernel = Callable[[Workspace, Table[Any], Table[Any]], int]


@routine
def _switch(mover: Mover) -> None:
    body = mover.body
    emit(mover, MODE_EVENT, 0.0, ZERO, NO_TRIANGLE)
    body.mode, body.next_mode, body.entering = body.next_mode, 0, True
    body.mode_changes += 1
    body.busy = body.mode_changes < _MOST_CHANGES


def mode_kernel(mode: type[Mode]) -> ModeKernel:
    """A kernel that runs `mode` for a workspace, and names a mode that has work left, or 0."""
    key = key_of(mode.name)
    hooks: list[Any] = [mode.enter, mode.exit, mode.tick, mode.on_jump, mode.physics]
    enter, leave, tick, on_jump, physics = map(routine, hooks)

    def run(work: Workspace, settings: Table[Any], states: Table[Any]) -> int:
        waiting = 0
        for row in range(work.start, work.stop):
            body = work.bodies[row]
            if body.busy and body.mode == key:
                mover, own = mover_of(work, body), _Self(settings[body.settings_row], states[row])
                body.busy = False
                if body.entering:
                    body.entering = False
                    enter(own, mover)
                if body.fresh and not body.next_mode:
                    tick(own, mover)
                if body.fresh and not body.next_mode:
                    body.fresh = False
                    if body.jump_wanted:
                        on_jump(own, mover)
                if body.time_left > _SHORTEST_TIME and not body.next_mode:
                    seconds, body.time_left = body.time_left, 0.0
                    physics(own, mover, seconds)
                if body.next_mode:
                    leave(own, mover)
                    _switch(mover)
            if body.busy and not waiting:
                waiting = body.mode
        return waiting

    run.__qualname__ = f"run_{mode.name}"
    return kernel(run)
