"""`Plan`: all about one piece that stays the same while it is in a world."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from footwork import checks
from footwork.errors import InputError
from footwork.level.digests import digest
from footwork.level.level import Level
from footwork.level.matter import Matter
from footwork.level.routes import Route
from footwork.math import ZERO, Vec3
from footwork.math.poses import UNTURNED, Quaternion
from footwork.scene.tables import PieceState

Path = Callable[[int], Any]
PieceKind = Literal["static", "platform", "prop", "trigger"]


class Tie(NamedTuple):
    """What a prop's joint is fixed to, by its id, and the prop's first pose as seen from that."""

    piece: int
    position: Vec3
    rotation: Quaternion


@dataclass(eq=False)
class Plan:
    """The object itself is the piece's identity. Its slot is used again, and its id never."""

    name: str
    kind: PieceKind
    shape: Level
    position: Vec3 = ZERO  # In its parent's coordinates, if it has one.
    rotation: Quaternion = UNTURNED
    path: Route | Path | None = None
    layer: str = "default"
    one_way: bool = False
    parent: "Plan | None" = None  # It is removed with that.
    is_markup: bool = False  # Of its parent's shape.
    matter: Matter | None = None  # Of a prop.
    ties: tuple[Tie, ...] = ()  # One for each of its joints.
    data: dict[str, Any] = field(default_factory=dict)
    id: int = 0
    slot: int = 0
    last_state: PieceState | None = field(default=None, repr=False)  # Once it is gone.

    @property
    def moves(self) -> bool:
        return self.kind in ("platform", "prop") or self.is_attached

    @property
    def is_attached(self) -> bool:
        return self.parent is not None and self.parent.moves and not self.matter

    @property
    def shape_hash(self) -> str:
        return self.shape._fingerprint

    @cached_property
    def hash(self) -> str:
        """Of all that makes it what it is, to find it again from a snapshot's bytes."""
        path = self.path if isinstance(self.path, Route) else bool(self.path)
        own = self.name, self.kind, self.position, self.rotation, path, self.layer, self.one_way
        return digest(
            [
                own,
                self.parent and self.parent.id,
                self.shape._digest,
                *[self.matter] * bool(self.matter),
            ]
        ).hex()

    def tags(self, index: int) -> tuple[str | None, str | None]:
        """The object and the surface of one of its triangles."""
        return self.shape.tags(index) if index < len(self.shape.triangles) else (None, None)

    def pose_on_path(self, tick: int) -> tuple[Vec3, Quaternion]:
        assert callable(self.path)
        given = self.path(tick)
        is_pair = isinstance(given, tuple | list) and len(given) == 2 and np.iterable(given[0])
        try:
            if is_pair:
                return checks.vector(given[0], "position"), checks.rotation(given[1], "rotation")
            return checks.vector(given, "position"), self.rotation
        except InputError as error:
            raise InputError(f"the path of {self.name!r} at tick {tick}: {error}") from None

    def with_its_platforms(self) -> list["Plan"]:
        """It, and the platforms and props that its shape's markup brings, each after its parent."""
        plans = [self]
        for name, shape, position, rotation, route, matter in self.shape._markup.platforms:
            kind: PieceKind = "prop" if matter else "platform"
            own = Plan(name, kind, shape, position, rotation, route, self.layer)
            own.parent, own.is_markup, own.matter = self, True, matter
            plans += own.with_its_platforms()
        return plans

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"last_state": None}
