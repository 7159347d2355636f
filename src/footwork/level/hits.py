"""The answers to ray casts, sweeps and overlap tests."""

import operator
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from footwork.math import Vec3
from footwork.math.rotations import Floats


@dataclass(frozen=True, slots=True)
class Hit:
    """Where a ray or a capsule meets the level."""

    distance: float
    """Metres travelled before the hit. For an overlap it is minus the depth."""
    point: Vec3
    """On the triangle."""
    normal: Vec3
    """Unit, from `point` toward the ray's origin side or the capsule's axis."""
    face_normal: Vec3
    """The triangle's own, on the same side. A capsule on an edge makes the two differ."""
    triangle: int
    """An index into `level.triangles`."""
    object: str
    """The name of what the triangle is part of."""
    surface: str
    """Its surface tag, or ""."""


class Hits:
    """A batch of answers as arrays, a row a query. `hits[i]` is a `Hit`, or `None` for a miss.

    A miss has its whole length as its distance, zero vectors, and triangle -1.
    `found`, `distance` (in m) and `triangle` are (n,); `point`, `normal` and `face_normal` are (n,
    3). Each means what it does in a `Hit`.
    """

    def __init__(self, queries: NDArray[np.void], tags: Callable[[int], tuple[str, str]]) -> None:
        self._tags = tags
        self.found: NDArray[np.bool_] = queries["hit"]["found"]
        self.distance: Floats = queries["distance"]
        self.point: Floats = queries["hit"]["point"]
        self.normal: Floats = queries["hit"]["normal"]
        self.face_normal: Floats = queries["hit"]["face"]
        self.triangle: NDArray[np.int64] = queries["hit"]["triangle"]

    def __len__(self) -> int:
        return len(self.found)

    def __getitem__(self, index: int) -> Hit | None:
        if not self.found[operator.index(index)]:
            return None
        point, normal, face = (
            Vec3(*column[index].tolist()) for column in (self.point, self.normal, self.face_normal)
        )
        triangle = int(self.triangle[index])
        return Hit(
            float(self.distance[index]), point, normal, face, triangle, *self._tags(triangle)
        )

    def __repr__(self) -> str:
        return f"<Hits: {np.count_nonzero(self.found)} of {len(self)}>"
