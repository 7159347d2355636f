"""What a move mode is."""

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, TypeVar, get_type_hints

from footwork.errors import InputError
from footwork.jit import Record
from footwork.math import Vec3
from footwork.modes.helpers import MODE_NAMES, change_mode
from footwork.movement.mover import Mover
from footwork.movement.settings import ModeSettings

if TYPE_CHECKING:
    from footwork.level.level import Level

Condition = TypeVar("Condition", bound=Callable[..., bool])

SETTINGS_CLASSES: dict[str, type[ModeSettings]] = {}
"""By mode name, so that `Settings` can check a table for any mode that has been defined."""

_RESERVED_NAMES = {"any", "capsule", "crouch", "jump", "preset", "push", "version"}
_RESERVED_NAMES |= {"load", "save", "replace", "to_dict", "from_dict"}


class Shape(NamedTuple):
    """Something to draw. A capsule's two points are its spheres' centres; an arrow's, its ends.

    `points` are in the world, and they and a capsule's `radius` are in m. `kind` says how to join
    them, and `label` what they show.
    """

    kind: Literal["capsule", "arrow", "line"]
    label: str
    points: tuple[Vec3, ...]
    radius: float = 0.0


class Attempt(NamedTuple):
    """A way that a navigator should try. It becomes a link only if playing it works.

    The character stands at `start` and pushes the stick along `heading`, until it has left the
    ground and come down again. Places are in the level's own coordinates.
    """

    start: Vec3
    """On the ground, or within half a character's height of it."""
    heading: Vec3
    """A direction along the ground."""
    jump_at: float | None = None
    """How far from the start it jumps, in m."""
    aim: Vec3 | None = None
    """The ground to steer at in the air. Without it, the link ends wherever the character does."""
    button: str | None = None
    """One to press in place of jump."""
    crouch: bool = False
    """Whether crouch is held in modes other than walking and falling."""
    leave_above: float | None = None
    """It jumps off what it holds when its feet are this far above the start, in m."""
    leave_after: float | None = None
    """Or when it has held on for this long, in s."""


class NoState(Record):
    pass


class Transition(NamedTuple):
    to: str
    sources: tuple[str, ...] | None  # None for the mode that declares it; empty for any.
    condition: Callable[..., bool]
    on_press: bool


def transition(
    to: str, *, sources: Iterable[str] | str | None = None, on_press: bool = False
) -> Callable[[Condition], Condition]:
    """Mark a method `(self, mover) -> bool` as a reason to change to the mode `to`.

    It is checked as each tick begins, for characters in the mode that declares it, or else in
    one of `sources`, which may be "any". The first that holds wins: the active mode's own come
    first, in the order written. The method's name becomes the change's reason.

    With `on_press` it is checked only after `press(name)`, where that is the declaring mode's.
    """
    names = (sources,) if isinstance(sources, str) else sources and tuple(sources)

    def mark(condition: Condition) -> Condition:
        given = None if names is None else tuple(name for name in names if name != "any")
        vars(condition)["transition"] = Transition(to, given, condition, on_press)
        return condition

    return mark


class Mode:
    """One way of moving. A character is in one mode at a time.

    A subclass has a `name`, annotates `settings` and `state` with its own classes, and defines
    the hooks that it needs. `self` holds the character's settings and state, and is made anew
    for each call. Changes of mode asked for in a hook are queued until it returns.
    """

    name: ClassVar[str]
    compiled: ClassVar[bool] = False
    """Whether Numba compiles the hooks and transitions, which makes them fit for crowds."""
    collides: ClassVar[bool] = True
    """If not, nothing pushes, carries or tilts the body, and no "any" transition leaves it."""
    survives_teleport: ClassVar[bool] = False
    """If not, a teleport changes to `walk` or `fall`."""
    drifts: ClassVar[bool] = False
    """If so, off the floor its velocity is relative to what it last stood on, which carries it."""
    predicted: ClassVar[bool] = True
    """If not, a network client in this mode shows the server's states and runs none of it."""
    part_of: ClassVar[str | None] = None
    """The name of a mode whose settings and state this one shares. Annotate the same classes."""

    settings: ModeSettings
    state: Record
    _home: ClassVar[str]  # Its settings and state go by this: `part_of`, or else its name.
    _settings_class: ClassVar[type[ModeSettings]]
    _state_class: ClassVar[type[Record]]

    def enter(self, mover: Mover) -> None:
        """The character has come into this mode."""

    def exit(self, mover: Mover) -> None:
        """The character is leaving this mode, or has been despawned in it."""

    def tick(self, mover: Mover) -> None:
        """A tick begins, and no transition has held."""

    def on_jump(self, mover: Mover) -> None:
        """A jump is wanted. It stays wanted while the buffer lasts, unless `leap` uses it."""

    def physics(self, mover: Mover, seconds: float) -> None:
        """Move for `seconds`."""

    def on_land(self, mover: Mover) -> None:
        """`slide` has landed on a floor."""
        if not mover.body.next_mode:
            change_mode(mover, "walk", "landed")

    def debug_vectors(self, mover: Mover) -> dict[str, Vec3]:
        """Arrows to draw from the capsule's middle, by label. This is never compiled."""
        return {}

    def debug_shapes(self, mover: Mover) -> list[Shape]:
        """Anything else to draw, in the world. This is never compiled."""
        return []

    @classmethod
    def applies_to(cls, level: "Level") -> bool:
        """Whether its transitions out of other modes are worth checking in a level or platform."""
        return True

    @classmethod
    def attempts(cls, level: "Level", up: Vec3) -> Iterable[Attempt]:
        """The ways through a level or a piece that this mode may open, for a navigator to try.

        `up` is against gravity, in that level's own coordinates.
        """
        return ()

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(
            f"self.{name} would be lost when the hook returns; "
            f"declare it in the mode's state and use self.state.{name}"
        )

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls)
        for name, kind in (("settings", ModeSettings), ("state", Record)):
            if not (isinstance(hints[name], type) and issubclass(hints[name], kind)):
                raise InputError(f"{cls.__name__}.{name} must be a subclass of {kind.__name__}")
            if name in vars(cls):
                raise InputError(f"write `{name}: YourClass` in {cls.__name__}, not `{name} =`")
        cls._settings_class = hints["settings"]
        cls._state_class = NoState if hints["state"] is Record else hints["state"]
        if hasattr(cls, "name"):
            if not re.fullmatch("[a-z][a-z0-9_]*", str(cls.name)) or cls.name in _RESERVED_NAMES:
                raise InputError(f"{cls.name!r} cannot name a mode; use one like 'wall_run'")
            MODE_NAMES.add(cls.name)
            cls._home = cls.part_of or cls.name
            SETTINGS_CLASSES[cls._home] = cls._settings_class


def transitions_of(mode: type[Mode]) -> list[Transition]:
    members: dict[str, Any] = {}
    for ancestor in reversed(mode.__mro__):
        members |= vars(ancestor)
    found = [getattr(member, "transition", None) for member in members.values()]
    return [each for each in found if isinstance(each, Transition)]


def has_button(mode: type[Mode]) -> bool:
    return not mode.part_of and any(each.on_press for each in transitions_of(mode))
