"""The answers to ray casts, sweeps and overlap tests."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from footwork.collision.pieces import CHARACTER, index_of, piece_of
from footwork.math import Vec3
from footwork.math.rotations import Floats


@dataclass(frozen=True, slots=True)
class Hit:
    """Where a ray or a capsule meets something."""

    distance: float
    """Metres travelled before the hit. For an overlap it is minus the depth."""
    point: Vec3
    """On the triangle."""
    normal: Vec3
    """Unit, from `point` toward the ray's origin side or the capsule's axis."""
    face_normal: Vec3
    """The triangle's own, on the same side. A capsule on an edge makes the two differ."""
    triangle: int
    """An index into the `triangles` of the level or of the piece's shape; -1 for a character."""
    object: str
    """The name of what the triangle is part of."""
    surface: str
    """Its surface tag, or ""."""
    piece: Any = None
    """From a world's query: the `Piece` that was met, the level's included; or else `None`."""
    character: Any = None
    """From a world's query: the `Character` that was met; or else `None`."""

    @property
    def contact_normal(self) -> Vec3:
        """The same as `normal`, by the name that it has in a `Floor`."""
        return self.normal


class Hits:
    """A batch of answers as arrays, a row a query. `hits[i]` is a `Hit`, or `None` for a miss.

    A miss has its whole length as its distance, zero vectors, and triangle -1.
    `found`, `distance` (in m) and `triangle` are (n,); `point`, `normal` and `face_normal` are (n,
    3). Each means what it does in a `Hit`. `piece` and `character` are (n,) ids, or -1.
    """

    def __init__(
        self,
        queries: NDArray[np.void],
        describe: Callable[[int], tuple[str, str, Any, Any]],
        pieces: Any = -1,
    ) -> None:
        self._describe, self._numbers = describe, queries["hit"]["triangle"]
        is_character = piece_of(self._numbers) == CHARACTER
        self.character: NDArray[np.int64] = np.where(is_character, index_of(self._numbers), -1)
        self.piece: NDArray[np.int64] = np.broadcast_to(pieces, len(queries))
        self.found: NDArray[np.bool_] = queries["hit"]["found"]
        self.distance: Floats = queries["distance"]
        self.point: Floats = queries["hit"]["point"]
        self.normal: Floats = queries["hit"]["normal"]
        self.face_normal: Floats = queries["hit"]["face"]
        is_triangle = self.found & ~is_character
        self.triangle: NDArray[np.int64] = np.where(is_triangle, index_of(self._numbers), -1)

    def __len__(self) -> int:
        return len(self.found)

    def __getitem__(self, index: int) -> Hit | None:
        if not self.found[operator.index(index)]:
            return None
        point, normal, face = (
            Vec3(*column[index].tolist()) for column in (self.point, self.normal, self.face_normal)
        )
        what = int(self.triangle[index]), *self._describe(int(self._numbers[index]))
        return Hit(float(self.distance[index]), point, normal, face, *what)

    def __repr__(self) -> str:
        return f"<Hits: {np.count_nonzero(self.found)} of {len(self)}>"
