"""The modes that every world has, unless it disables them."""

from collections.abc import Iterable

import numpy as np

from footwork import checks, extras
from footwork.errors import InputError, unknown_name
from footwork.modes.ball import Ball, BallFall
from footwork.modes.external import External
from footwork.modes.fall import Fall
from footwork.modes.fly import Fly
from footwork.modes.helpers import MODE_NAMES
from footwork.modes.horizontal_pole import HorizontalPole
from footwork.modes.ladder import Ladder
from footwork.modes.ledge_hang import LedgeHang
from footwork.modes.levitation_ball import LevitationBall
from footwork.modes.mantle import Mantle
from footwork.modes.mode import Mode, transitions_of
from footwork.modes.ragdoll import GetUp, Ragdoll
from footwork.modes.rail_slide import RailSlide
from footwork.modes.roll import Roll
from footwork.modes.slope_slide import SlopeSlide
from footwork.modes.swim import Swim
from footwork.modes.tightrope import Tightrope
from footwork.modes.vertical_pole import VerticalPole
from footwork.modes.walk import Walk

BUILT_IN: dict[str, type[Mode]] = {
    mode.name: mode
    for mode in (
        *(Walk, Fall, Swim, Fly, External, SlopeSlide),
        *(LedgeHang, RailSlide, Ladder, VerticalPole, HorizontalPole, Tightrope),
        *(Mantle, Roll, LevitationBall, Ball, BallFall, Ragdoll, GetUp),
    )
}
_NEED_PHYSICS = {mode.name for mode in (Ball, BallFall, Ragdoll, GetUp)}


def missing_extra(name: object) -> str | None:
    """What to install, if that is what keeps a built-in mode out of every world."""
    is_rigid = isinstance(name, str) and name in _NEED_PHYSICS
    return extras.missing("physics", f"the mode {name!r}") if is_rigid else None


def require_extra(name: object) -> None:
    if message := missing_extra(name):
        raise InputError(message)


def modes_for(added: Iterable[type[Mode]], disabled: Iterable[str]) -> dict[str, type[Mode]]:
    """A world's modes by name. One that is added replaces a built-in one of the same name."""
    given = list(added) if np.iterable(added) else [added]
    for mode in given:
        if not (isinstance(mode, type) and issubclass(mode, Mode) and hasattr(mode, "name")):
            raise InputError(f"modes must be subclasses of Mode that have a name, not {mode!r}")
        if sum(getattr(other, "name", None) == mode.name for other in given) > 1:
            raise InputError(f"two modes are named {mode.name!r}")
        for each in transitions_of(mode):
            for name in {each.to, *(each.sources or ())} - MODE_NAMES:
                raise InputError(f"{mode.name}: {unknown_name('mode', name, sorted(MODE_NAMES))}")
    modes = BUILT_IN | {mode.name: mode for mode in given}
    for name in dict.fromkeys(checks.names(disabled, "disabled_modes")):
        if name in ("walk", "fall"):
            raise InputError(f"{name!r} cannot be disabled: characters are spawned into it")
        if name not in modes:
            raise InputError(unknown_name("mode", name, modes))
        del modes[name]
    absent = {n for n, mode in BUILT_IN.items() if modes.get(n) is mode and missing_extra(n)}
    return {n: m for n, m in modes.items() if m._home in modes and n not in absent}
