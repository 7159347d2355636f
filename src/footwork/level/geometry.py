"""`Geometry`: a level's triangles with their names, and exact queries against them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from footwork import checks
from footwork.collision.building import build_tree
from footwork.collision.capsules import Targets
from footwork.collision.pieces import EVERY_LAYER, Colliders, colliders_of_level
from footwork.collision.queries import OVERLAP, RAY, SWEEP, Filter, Query, answer
from footwork.collision.solid_finding import mark_solids
from footwork.collision.tree import GroupNumber, Traits, Tree
from footwork.formats.mesh import Part, check_count
from footwork.jit import Table
from footwork.level import queries
from footwork.level.hits import Hit, Hits
from footwork.math import ZERO, Vec3, VectorLike
from footwork.math.portable import dot
from footwork.math.rotations import UP_OF, Floats

_THINNEST = 1e-12  # Width over length. A thinner triangle has no area, and no reliable normal.


_NOBODY, _EVERYTHING = Targets.new(), Filter.new(layers=EVERY_LAYER)


class Geometry:
    def __init__(self, parts: Sequence[Part], up: str) -> None:
        self._up = checks.choice(up, "up axis", UP_OF)
        sizes = [len(part.triangles) for part in parts]
        check_count(sum(sizes))
        given = np.concatenate([np.zeros((0, 3, 3)), *(part.triangles for part in parts)])
        normals, areas = _normals_and_areas(checks.floats(given, "triangles", None, 3, 3))
        kept = slice(None) if areas.all() else areas > 0
        self._triangles, self._normals, self._areas = given[kept], normals[kept], areas[kept]
        self._triangles.flags.writeable = False
        self._dropped = len(given) - len(self._triangles)
        self._parts = np.repeat(np.arange(len(parts), dtype=np.int32), sizes)[kept]
        self._tags = [(part.object, part.surface) for part in parts]
        self._traits = [part.traits for part in parts]

    @property
    def triangles(self) -> Floats:
        """(n, 3, 3), read-only. Those with no area have been left out."""
        return self._triangles

    @property
    def up(self) -> str:
        """The axis that it was loaded or built for: "y" or "z"."""
        return self._up

    @cached_property
    def bounds(self) -> tuple[Vec3, Vec3]:
        """The lowest and the highest corner of a box around it."""
        points = self._triangles.reshape(-1, 3) if len(self._triangles) else np.zeros((1, 3))
        return Vec3(*(float(c.min()) for c in points.T)), Vec3(*(float(c.max()) for c in points.T))

    @property
    def objects(self) -> tuple[str, ...]:
        """The names of its objects."""
        return tuple(dict.fromkeys(self._tags[part][0] for part in np.unique(self._parts)))

    @property
    def surfaces(self) -> tuple[str, ...]:
        """Its surface tags."""
        tags = (self._tags[part][1] for part in np.unique(self._parts))
        return tuple(dict.fromkeys(filter(None, tags)))

    def tags(self, triangle: int) -> tuple[str, str]:
        """A triangle's object name and surface tag."""
        index = checks.count(triangle, "triangle", 0, len(self._parts) - 1)
        return self._tags[int(self._parts[index])]

    def raycast(
        self, origin: VectorLike, direction: VectorLike, max_distance: float = checks.LARGEST
    ) -> Hit | None:
        """The first triangle along a ray, within `max_distance` metres."""
        origins, heading = [checks.vector(origin, "origin")], checks.vector(direction, "direction")
        return self.raycast_many(origins, heading, max_distance)[0]

    def raycast_many(
        self, origins: ArrayLike, directions: ArrayLike, max_distance: float = checks.LARGEST
    ) -> Hits:
        """`raycast` from (n, 3) origins, along one direction or one each."""
        return self._ask(RAY, queries.rays(origins, directions, max_distance))

    def sweep(
        self,
        position: VectorLike,
        move: VectorLike,
        radius: float = 0.3,
        height: float = 1.8,
        up: VectorLike | None = None,
    ) -> Hit | None:
        """The first triangle in the way of a capsule whose feet go from `position` by `move`.

        It keeps no skin. A triangle that it starts in stops it only if it moves further in.
        """
        feet = [checks.vector(position, "position")]
        return self.sweep_many(feet, checks.vector(move, "move"), radius, height, up)[0]

    def sweep_many(
        self,
        positions: ArrayLike,
        moves: ArrayLike,
        radius: float = 0.3,
        height: float = 1.8,
        up: VectorLike | None = None,
    ) -> Hits:
        """`sweep` from (n, 3) positions, by one move or one each."""
        table = queries.capsules(positions, moves, radius, height, up, UP_OF[self._up])
        return self._ask(SWEEP, table)

    def overlap(
        self,
        position: VectorLike,
        radius: float = 0.3,
        height: float = 1.8,
        up: VectorLike | None = None,
    ) -> Hit | None:
        """The triangle that reaches deepest into a capsule with its feet at `position`."""
        return self.overlap_many([checks.vector(position, "position")], radius, height, up)[0]

    def overlap_many(
        self,
        positions: ArrayLike,
        radius: float = 0.3,
        height: float = 1.8,
        up: VectorLike | None = None,
    ) -> Hits:
        """`overlap` at (n, 3) positions."""
        table = queries.capsules(positions, ZERO, radius, height, up, UP_OF[self._up])
        return self._ask(OVERLAP, table)

    def _ask(self, kind: int, table: Table[Query]) -> Hits:
        answer(self._colliders, _NOBODY, _EVERYTHING, kind, table)
        return Hits(table.array, lambda triangle: (*self.tags(triangle), None, None))

    def _split(self) -> list[Part]:
        parts, starts = np.unique(self._parts, return_index=True)
        pieces = zip(parts, np.split(self._triangles, starts[1:]), strict=False)
        return [
            Part(corners, *self._tags[part])._replace(traits=self._traits[part])
            for part, corners in pieces
        ]

    @cached_property
    def _tree(self) -> Tree:
        tree = build_tree(self._triangles, self._normals)
        objects = np.unique([name for name, _ in self._tags], return_inverse=True)[1]
        sized = self._normals * self._areas[:, None]
        mark_solids(tree, self._triangles, sized, objects.astype(np.int32)[self._parts])
        tree.parts = Table(GroupNumber, len(self._parts))
        tree.parts.array["value"] = self._parts
        if any(self._traits):
            by_part, by_triangle = Table(Traits, len(self._traits)), Table(Traits, len(self._parts))
            for part, traits in enumerate(self._traits):
                if traits:
                    by_part[part]._write(
                        conveyor=traits.conveyor,
                        slippery=traits.grip is not None,
                        grip=traits.grip or 0,
                        slide=traits.slide,
                        downhill=traits.downhill,
                    )
            by_triangle.array[:] = by_part.array[self._parts]
            tree.traits = by_triangle
        return tree

    @cached_property
    def _has_rules(self) -> bool:
        return any(traits and (traits.layer or traits.one_way) for traits in self._traits)

    @cached_property
    def _colliders(self) -> Colliders:
        return colliders_of_level(self._tree)


def _normals_and_areas(triangles: Floats) -> tuple[Floats, Floats]:
    """Unit normals and areas; both are zero for a triangle that is too thin to count."""
    first, second = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    crossed = np.cross(first, second)
    doubled = np.sqrt(dot(crossed, crossed))
    longest = np.maximum(dot(first, first), dot(second, second))
    doubled[doubled <= _THINNEST * longest] = 0.0
    return crossed / np.where(doubled > 0, doubled, np.inf)[:, None], doubled / 2
