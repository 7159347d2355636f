"""What a navigator answers with: paths, their links, and fields."""

import itertools
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from footwork import checks
from footwork.jit import Table
from footwork.math import Vec3
from footwork.math.rotations import Floats
from footwork.navigation.baking import Bake
from footwork.navigation.fields import new_field, read_lengths
from footwork.navigation.linking import LinkRow, kind_of
from footwork.navigation.mesh import NONE
from footwork.navigation.queries import Vertex, trace_path
from footwork.navigation.search import WaySearch, new_search
from footwork.navigation.standing import CROUCHING, SWIMMING
from footwork.navigation.stunts import NEVER

_GROUNDS = {CROUCHING: "crouch", SWIMMING: "swim"}


class Link(NamedTuple):
    """A stretch of a way that is more than walking."""

    kind: str
    """Such as "drop", "jump", "crouch", "ledge" or "lift", or the name of a mode of yours."""
    start: Vec3
    """Where it begins, with any run-up."""
    end: Vec3
    """Where the character is on its feet again."""
    heading: Vec3
    """Of the stick, as it begins."""
    jump_at: float | None
    """How far from the start jump is pressed, in m."""
    seconds: float
    """That its trials took. For crouching and swimming, only those of getting in and out."""


class Path:
    """A whole way from a start to a goal."""

    def __init__(self, vertices: bytes, length: float, links: Table[LinkRow]) -> None:
        self._bytes, self._length, self._links = vertices, length, links

    @property
    def _vertices(self) -> NDArray[np.void]:
        return np.frombuffer(self._bytes, Vertex._dtype)

    @property
    def length(self) -> float:
        """In m, along the ground, and over each link as its trials went."""
        return self._length

    @property
    def points(self) -> Floats:
        """(n, 3) positions of the feet at its ends, corners, links and changes of slope."""
        return self._vertices["point"].copy()

    @cached_property
    def links(self) -> tuple[Link, ...]:
        """In the order in which they are taken."""
        found, is_within = list[Link](), False
        for (_, row, _), (_, _, ground) in itertools.pairwise(self._vertices.tolist()):
            if row == NONE:
                continue
            link = link_of(self._links[row])
            if is_within:  # It is the way out of a crawl or of the water, and ends that stretch.
                seconds = found[-1].seconds + link.seconds
                found[-1] = found[-1]._replace(end=link.end, seconds=seconds)
            elif ground in _GROUNDS:
                found.append(link._replace(kind=_GROUNDS[ground]))
            elif link.kind != "walk":
                found.append(link)
            is_within = ground in _GROUNDS
        return tuple(found)

    def __repr__(self) -> str:
        kinds = "".join(f", {link.kind}" for link in self.links)
        return f"<Path of {self.length:.1f} m{kinds}>"


class Field:
    """Made by `Navigator.field`. It follows the world's changes, as that does."""

    def __init__(self, bake: Callable[[], Bake], goal: Vec3) -> None:
        self._bake, self._goal = bake, goal
        self._graph: Any = None

    @property
    def goal(self) -> Vec3:
        """The point that it leads to."""
        return self._goal

    def distances(self, points: ArrayLike) -> Floats:
        """(n,) lengths of the paths from these points in m, or `inf` where there is none."""
        starts, graph = checks.floats(points, "points", None, 3), self._bake().graph
        if graph is not self._graph:
            self._graph, self._field = graph, new_field(graph, new_search(graph), self._goal)
        read_lengths(graph, self._field, starts, lengths := np.empty(len(starts)))
        return lengths


def path_between(bake: Bake, search: WaySearch, start: Vec3, goal: Vec3) -> Path | None:
    line = bake.line
    line.start, line.goal = start, goal
    while (count := trace_path(bake.graph, search, line)) > len(line.vertices):
        line.vertices = Table(Vertex, 2 * count)
    return Path(line.vertices.bytes_of(count), line.length, bake.links) if count else None


def link_of(link: LinkRow) -> Link:
    stunt = link.stunt
    jump_at = stunt.jump_at if stunt.jump_at < NEVER and not stunt.lift else None
    return Link(kind_of(link.kind), stunt.start, link.end, stunt.heading, jump_at, link.seconds)
