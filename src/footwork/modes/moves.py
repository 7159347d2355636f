"""Layered moves: velocity proposed for a while, on top of whichever mode is active."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from footwork import checks
from footwork.jit.names import key_of
from footwork.math.rotations import Floats
from footwork.movement import layers
from footwork.movement.curves import Curve

Mix = Literal["add", "override", "horizontal"]

_MIXES = {"add": layers.ADD, "override": layers.OVERRIDE, "horizontal": layers.HORIZONTAL}


class Move:
    """What all layered moves have. Give one to `add_move`; for a crowd its vector can be (n, 3).

    `mix` is "add" (to the mode's velocity), "override" (it), or "horizontal" (override all but
    the vertical). The override of the highest `priority` wins, the newest among equals, and
    silences additions of a lower one. `finish_speed` is the most speed that the move leaves
    behind, in m/s; `None` is the character's walking speed. `name` is for `cancel_move`.
    """

    seconds: float
    """How long it lasts."""
    mix: Mix
    priority: int
    finish_speed: float | None
    name: str

    def _shape(self) -> tuple[str, ArrayLike, Iterable[Iterable[float]] | None]:
        """Its vector's name, that vector, and its curve or None for a target."""
        raise NotImplementedError

    def __post_init__(self) -> None:
        shape = np.array(self._shape()[1], object).shape
        self._packed(shape[0] if len(shape) > 1 else 1)

    def _packed(self, rows: int) -> tuple[layers.LayeredMove, Floats]:
        name, vector, curve = self._shape()
        finish = self.finish_speed
        if finish is not None:
            finish = checks.unbounded(finish, "finish_speed")
        layer = layers.LayeredMove.new(
            name=key_of(checks.instance(self.name, "name", str)),
            mix=_MIXES[checks.choice(self.mix, "mix", _MIXES)],
            priority=checks.count(self.priority, "priority", -1_000_000, 1_000_000),
            seconds=checks.number(self.seconds, "seconds", 1e-6),
            finish_speed=layers.AT_TOP_SPEED if finish is None else finish,
            has_target=curve is None,
        )
        if curve is not None:
            Curve(curve)._pack(layer.curve)
        return layer, checks.vectors(vector, name, rows)


@dataclass(frozen=True, eq=False)
class Dash(Move):
    """A steady velocity, in m/s. By default it holds its height in the air."""

    velocity: ArrayLike
    """In the world."""
    seconds: float
    _: KW_ONLY
    mix: Mix = "override"
    priority: int = 0
    finish_speed: float | None = None
    name: str = "dash"

    def _shape(self) -> tuple[str, ArrayLike, Iterable[Iterable[float]] | None]:
        return "velocity", self.velocity, [(0, 1)]


@dataclass(frozen=True, eq=False)
class KnockBack(Move):
    """A velocity that fades evenly to nothing, and so covers `velocity * seconds / 2`."""

    velocity: ArrayLike
    """At its start, in m/s."""
    seconds: float
    _: KW_ONLY
    mix: Mix = "add"
    priority: int = 0
    finish_speed: float | None = 0.0
    name: str = "knock_back"

    def _shape(self) -> tuple[str, ArrayLike, Iterable[Iterable[float]] | None]:
        return "velocity", self.velocity, [(0, 1), (1, 0)]


@dataclass(frozen=True, eq=False)
class CurveMove(Move):
    """A velocity times a curve of up to 16 keys (share of `seconds` gone, factor)."""

    velocity: ArrayLike
    """In m/s, where the curve is 1."""
    seconds: float
    curve: Iterable[Iterable[float]]
    """A `Curve`, or its pairs."""
    _: KW_ONLY
    mix: Mix = "horizontal"
    priority: int = 0
    finish_speed: float | None = None
    name: str = "curve"

    def _shape(self) -> tuple[str, ArrayLike, Iterable[Iterable[float]] | None]:
        return "velocity", self.velocity, self.curve


@dataclass(frozen=True, eq=False)
class MoveTo(Move):
    """Bring the feet to a place in `seconds`, unless something is in the way."""

    target: ArrayLike
    """For the feet, in the world, in m."""
    seconds: float
    _: KW_ONLY
    mix: Mix = "override"
    priority: int = 0
    finish_speed: float | None = 0.0
    name: str = "move_to"

    def _shape(self) -> tuple[str, ArrayLike, Iterable[Iterable[float]] | None]:
        return "target", self.target, None
