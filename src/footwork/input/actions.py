"""Named actions, bound to any engine's keys and axes through a stack of contexts."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from footwork import checks
from footwork.errors import InputError

Control = str | int
Value = float | tuple[float, float]


def _past_dead_zone(amount: float, dead_zone: float) -> float:
    """Rescaled to start from zero at the edge, so that slow walking stays possible."""
    return min(max(amount - dead_zone, 0.0) / (1.0 - dead_zone), 1.0)


@dataclass(frozen=True)
class Button:
    """One key, button or trigger. Its value runs from 0 to 1."""

    control: Control
    """The engine's name or code for it."""
    dead_zone: float = 0.1
    """The share of its travel that counts as nothing."""

    def __post_init__(self) -> None:
        checks.number(self.dead_zone, "dead_zone", 0, 0.99)

    def _controls(self) -> set[Control]:
        return {self.control}

    def _read(self, states: Mapping[Control, float]) -> tuple[float, float]:
        return _past_dead_zone(states.get(self.control, 0.0), self.dead_zone), 0.0


@dataclass(frozen=True)
class Stick:
    """Two axes, four keys, or both. Its value is (right, forward), at most 1 long.

    The dead zone is round, so it does not pull diagonals toward the axes.
    `x` and `y` name axes from -1 to 1, and `invert_y` is for one that is positive backward. `left`,
    `right`, `down` and `up` name keys. `dead_zone` is a share of the stick's travel.
    """

    x: Control | None = None
    y: Control | None = None
    _: KW_ONLY
    left: Control | None = None
    right: Control | None = None
    down: Control | None = None
    up: Control | None = None
    invert_y: bool = False
    dead_zone: float = 0.15

    def __post_init__(self) -> None:
        checks.number(self.dead_zone, "dead_zone", 0, 0.99)

    def _controls(self) -> set[Control]:
        controls = (self.x, self.y, self.left, self.right, self.down, self.up)
        return {control for control in controls if control is not None}

    def _read(self, states: Mapping[Any, float]) -> tuple[float, float]:
        x = states.get(self.x, 0.0) + states.get(self.right, 0.0) - states.get(self.left, 0.0)
        y = states.get(self.y, 0.0) * (-1.0 if self.invert_y else 1.0)
        y += states.get(self.up, 0.0) - states.get(self.down, 0.0)
        length = math.hypot(x, y)
        scale = _past_dead_zone(length, self.dead_zone) / length if length else 0.0
        return x * scale, y * scale


Binding = Control | Button | Stick


class ActionEvent(NamedTuple):
    """What an action did in one update. `action` is its name."""

    action: str
    phase: Literal["started", "triggered", "completed"]
    """Started in the first update that it is held, triggered in each, completed once let go."""
    value: Value
    """A button's, from 0 to 1, or a stick's (right, forward)."""


class _Context(NamedTuple):
    name: str
    bindings: dict[str, list[Button | Stick]]
    blocks_all: bool


class Actions:
    """Turns the state of controls into actions, once a frame.

        actions = Actions({"jump": ["space", "pad_a"], "move": Stick("pad_x", "pad_y")})
        actions.update({"space": True, "pad_x": 0.7})
        if actions.started("jump"): hero.jump()

    Controls have whatever names or key codes the engine uses.
    """

    def __init__(self, bindings: Mapping[str, Binding | Iterable[Binding]] | None = None) -> None:
        self._stack: list[_Context] = []
        self._is_stick: dict[str, bool] = {}
        self._now: dict[str, tuple[float, float]] = {}
        self._before: dict[str, tuple[float, float]] = {}
        self._owners: dict[Control, str] = {}  # The context in which each held key went down.
        if bindings is not None:
            self.push("default", bindings)

    @property
    def contexts(self) -> tuple[str, ...]:
        """Their names, from the bottom of the stack to the top."""
        return tuple(context.name for context in self._stack)

    def push(
        self,
        name: str,
        bindings: Mapping[str, Binding | Iterable[Binding]],
        *,
        blocks_all: bool = False,
    ) -> None:
        """Put a context on top. It hides the controls that it binds from those beneath it.

        With `blocks_all`, as for a menu, it hides every control.
        """
        checks.flag(blocks_all, "blocks_all")
        if checks.instance(name, "name", str) in self.contexts:
            raise InputError(f"the context {name!r} is already on the stack")
        given = checks.mapping(bindings, "bindings")
        lists = {action: _as_bindings(action, bound) for action, bound in given.items()}
        is_stick = dict(self._is_stick)
        for action, bound in lists.items():
            kinds = {isinstance(binding, Stick) for binding in bound}
            if kinds != {is_stick.setdefault(action, True in kinds)} and kinds:
                raise InputError(f"the action {action!r} is bound to both a stick and a button")
        self._is_stick = is_stick
        self._stack.append(_Context(name, lists, blocks_all))

    def pop(self, name: str | None = None) -> None:
        """Take off the top context, or the named one."""
        if not self._stack:
            raise InputError("there is no context to pop")
        if name is not None:
            checks.known(name, "context", self.contexts)
        del self._stack[-1 if name is None else self.contexts.index(name)]

    def update(self, controls: Mapping[Any, float] | Iterable[Control]) -> list[ActionEvent]:
        """Take this frame's states: values by control, or just the keys that are down."""
        if isinstance(controls, str) or not np.iterable(controls):
            raise InputError(
                f"controls must be a dict of values or a set of keys, not {controls!r}"
            )
        try:
            given = controls if isinstance(controls, Mapping) else dict.fromkeys(controls, 1.0)
        except TypeError:
            raise InputError(f"controls must be names or key codes, not {controls!r}") from None
        if any(isinstance(control, bool | np.bool_) for control in given):
            raise InputError("controls is a list of states; pass dict(enumerate(states)) instead")
        states = {
            control: checks.number(1.0 if value is np.True_ else value, f"control {control!r}")
            for control, value in given.items()
            if value and control is not None
        }
        self._before, self._now = self._now, self._read(states)

        events = []
        for action in self._is_stick:
            phases: tuple[Any, ...] = ("started", "triggered", "completed")
            for phase in phases:
                if getattr(self, phase)(action):
                    events.append(ActionEvent(action, phase, self.value(action)))
        return events

    def value(self, action: str) -> Any:
        """A button's float, or a stick's (right, forward). The strongest binding wins."""
        x, y = self._now.get(self._known(action), (0.0, 0.0))
        return (x, y) if self._is_stick[action] else x

    def started(self, action: str) -> bool:
        """Whether it is held now, and was not in the update before."""
        return self.triggered(action) and action not in self._before

    def triggered(self, action: str) -> bool:
        """Whether it is held now."""
        return self._known(action) in self._now

    def completed(self, action: str) -> bool:
        """Whether it was let go in the last update."""
        return not self.triggered(action) and action in self._before

    def _read(self, states: dict[Control, float]) -> dict[str, tuple[float, float]]:
        values: dict[str, tuple[float, float]] = {}
        owners: dict[Control, str] = {}
        for context in reversed(self._stack):
            taken: set[Control] = set()
            for action, bindings in context.bindings.items():
                for binding in bindings:
                    taken |= binding._controls()
                    value = binding._read(states)
                    if isinstance(binding, Button) and any(value):
                        # The key that closes a menu must be let go before it can also jump.
                        owners[binding.control] = self._owners.get(binding.control, context.name)
                        if owners[binding.control] != context.name:
                            continue
                    if math.hypot(*value) > math.hypot(*values.get(action, (0.0, 0.0))):
                        values[action] = value
            states = {} if context.blocks_all else {c: states[c] for c in states.keys() - taken}
        self._owners = owners
        return values

    def _known(self, action: str) -> str:
        return checks.known(action, "action", self._is_stick)


def _as_bindings(action: str, bound: Any) -> list[Button | Stick]:
    each = list(bound) if isinstance(bound, list | tuple | set) else [bound]
    for binding in each:
        if not isinstance(binding, Binding):
            raise InputError(f"{action!r} must be bound to a key, Button or Stick, not {binding!r}")
    return [binding if isinstance(binding, Button | Stick) else Button(binding) for binding in each]
