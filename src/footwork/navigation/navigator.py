"""`Navigator`: where characters of one kind can go in a world, and how to send them there."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from footwork import checks, files
from footwork.errors import InputError
from footwork.math import Vec3, VectorLike
from footwork.math.rotations import Floats
from footwork.modes.settings import Settings
from footwork.navigation import queries, sampling, sending, storing
from footwork.navigation.atlas import Atlas, Terms
from footwork.navigation.baking import Bake
from footwork.navigation.following import STATUSES
from footwork.navigation.linking import kind_of
from footwork.navigation.mesh import NONE
from footwork.navigation.paths import Field, Link, Path, link_of, path_between
from footwork.navigation.system import Navigation
from footwork.world.character import Character
from footwork.world.crowd import Crowd
from footwork.world.inside import simulation_of
from footwork.world.world import World

_WORTH_A_FIELD = 32  # Starts that share a goal.


class Navigator:
    """Finds ways for characters with these `settings`, and follows the world's changes.

    `costs` says how many metres of plain ground a metre of a surface is worth, from 1 up; with
    `inf` it is never walked on. `links` names the kinds of link to use, which by default are all.
    """

    def __init__(
        self,
        world: World,
        settings: Settings | None = None,
        *,
        costs: Mapping[str, float] | None = None,
        links: Iterable[str] | None = None,
    ) -> None:
        self._open(
            world,
            Atlas(Terms.checked(simulation_of(_checked_world(world)), settings, costs, links)),
        )

    def _open(self, world: World, atlas: Atlas) -> None:
        """Navigators with the same terms share one atlas."""
        self._simulation = simulation = simulation_of(world)
        system = simulation.system_named(Navigation.name)
        system = system if isinstance(system, Navigation) else Navigation()
        self._atlas = system.atlases.get(atlas.guide.key, atlas)
        _ = self._bake
        system.atlases[atlas.guide.key] = self._atlas
        simulation.join(system)

    @property
    def _bake(self) -> Bake:
        self._simulation.ticker.require_idle("use a Navigator")
        return self._atlas.current(self._simulation)

    @property
    def settings(self) -> Settings:
        """Of the characters that it is for."""
        return self._atlas.terms.settings

    @property
    def area(self) -> float:
        """Of all the ground where a character's feet can be, in m² as seen from above."""
        return float(sampling.areas_of(self._bake.graph.mesh).sum())

    @property
    def outline(self) -> Floats:
        """(n, 2, 3): the ends of the lines that bound that ground."""
        return sampling.outline_of(self._bake.graph.mesh)

    @property
    def links(self) -> tuple[Link, ...]:
        """Every way between two pieces of ground that has been proved."""
        links = self._bake.links
        return tuple(
            link_of(links[row]) for row in range(len(links)) if kind_of(links[row].kind) != "walk"
        )

    def path(self, start: VectorLike, goal: VectorLike) -> Path | None:
        """The best way, or `None` if there is no whole one. `explain` then says why."""
        ends = checks.vector(start, "start"), checks.vector(goal, "goal")
        return path_between(self._bake, self._atlas.guide.searches[0], *ends)

    def explain(self, start: VectorLike, goal: VectorLike) -> str:
        """A sentence that says whether there is a path, and what is wrong if there is not."""
        if path := self.path(start, goal):
            return f"There is a path of {path.length:.1f} m."
        for name, point in (("start", Vec3(*map(float, start))), ("goal", Vec3(*map(float, goal)))):
            if self.islands([point])[0] == NONE:
                return sampling.why_not_on_the_ground(
                    self._bake, name, point, self.snap([point], 10)[0]
                )
        back = " There is one the other way." * bool(self.path(goal, start))
        return f"The start and the goal are on different islands, and no link leads across.{back}"

    def distances(self, starts: ArrayLike, goals: ArrayLike) -> Floats:
        """(n,) lengths of paths in m, or `inf`. Either may be one point for all."""
        count = next(
            (
                len(checks.floats(rows, name, None, 3))
                for name, rows in (("starts", starts), ("goals", goals))
                if checks.axes(rows, name) != 1 or not np.size(rows)
            ),
            1,
        )
        first, last = checks.vectors(starts, "starts", count), checks.vectors(goals, "goals", count)
        if count >= _WORTH_A_FIELD and checks.axes(goals, "goals") == 1:
            return self.field(last[0]).distances(first)
        lengths = np.empty(count)
        queries.measure(self._bake.graph, self._atlas.guide.searches[0], first, last, lengths)
        return lengths

    def field(self, goal: VectorLike) -> Field:
        """The distances from everywhere to one goal, for when many share it."""
        return Field(lambda: self._bake, checks.vector(goal, "goal"))

    def snap(self, points: ArrayLike, within: float = 2.0) -> Floats:
        """(n, 3): the nearest places where feet can be, or NaN where none is `within` metres."""
        snapped, bake = checks.floats(points, "points", None, 3).copy(), self._bake
        rehearsal, reach = bake.rehearsal, checks.positive(within, "within")
        queries.snap_all(rehearsal.probe(), rehearsal.survey, bake.graph.mesh, snapped, reach)
        return snapped

    def islands(self, points: ArrayLike) -> NDArray[np.int64]:
        """(n,) numbers that are equal for points that can be walked between with no link.

        The largest island is 0, and a point that is not on the ground has -1.
        """
        places, graph = checks.floats(points, "points", None, 3), self._bake.graph
        queries.find_cells(graph, places, cells := np.empty(len(places), np.int64))
        return np.append(sampling.islands_by_size(graph.mesh), NONE)[cells]

    def pairs(
        self,
        count: int,
        seed: int = 0,
        min_length: float = 0,
        min_detour: float = 1,
        max_length: float = math.inf,
    ) -> tuple[Floats, Floats]:
        """Random starts and goals, (count, 3) each, with a path of such a length between them.

        A detour is a path's length over the straight line's.
        """
        return sampling.pairs(
            self._bake,
            self.distances,
            checks.count(count, "count", 0, sampling.MOST_PAIRS),
            np.random.default_rng(checks.count(seed, "seed", 0, 2**63)),
            (
                checks.number(min_length, "min_length", 0),
                checks.unbounded(max_length, "max_length"),
            ),
            checks.number(min_detour, "min_detour", 0),
        )

    def send(
        self,
        characters: Character | Crowd,
        goals: ArrayLike | Character,
        *,
        within: float = 0.25,
        speed: ArrayLike = 1.0,
        mask: ArrayLike | None = None,
    ) -> None:
        """Steer them in every tick from now on, each to its goal or all to one, which may be a character.

        One has arrived when it is `within` that many metres. `speed` is the share of its top
        speed that it goes at, for all or for each. Send them again to move their goals.
        """
        sending.send(self._simulation, self._atlas, characters, goals, within, speed, mask)

    def stop(self, characters: Character | Crowd, mask: ArrayLike | None = None) -> None:
        """Give their stick and buttons back to the game. Their status becomes "idle"."""
        sending.stop(self._simulation, characters, mask)

    def status(self, characters: Character | Crowd) -> Any:
        """ "idle", "going", "arrived", "blocked" or "no_path"; for a crowd, an array of those."""
        statuses = np.array(STATUSES)[sending.statuses_of(self._simulation, characters)]
        return statuses if isinstance(characters, Crowd) else str(statuses[0])

    def save(self, path: files.PathLike) -> None:
        """Write the bake, with what tells the level and the settings that it is for."""
        storing.save(path, self._atlas.terms, self._bake)

    @classmethod
    def load(cls, path: files.PathLike, world: World, settings: Settings | None = None) -> Self:
        """A saved bake, which is refused if it is for another level, or for other `settings`.

        Pieces that differ from those it was saved with are brought up to date.
        """
        navigator = cls.__new__(cls)
        navigator._open(world, storing.load(path, simulation_of(_checked_world(world)), settings))
        return navigator

    def __repr__(self) -> str:
        return f"<Navigator of {self.area:,.0f} m² with {len(self.links)} links>"


def _checked_world(world: World) -> World:
    if checks.instance(world, "world", World).device != "cpu":
        raise InputError('a Navigator needs a world with device="cpu"')
    return world
