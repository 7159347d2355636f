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
from footwork.navigation.agents import STATUSES
from footwork.navigation.baking import Bake
from footwork.navigation.live_bake import LiveBake, Options
from footwork.navigation.mesh import NONE
from footwork.navigation.paths import Field, Link, Path, link_of, path_between
from footwork.navigation.system import Navigation
from footwork.world.character import Character
from footwork.world.crowd import Crowd
from footwork.world.inside import simulation_of
from footwork.world.world import World

_WORTH_A_FIELD = 32  # Starts that share a goal.
_FAR = 10.0  # Within which an explanation looks for ground, in m.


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
        simulation = simulation_of(_checked_world(world))
        self._open(world, LiveBake(Options.checked(simulation, settings, costs, links)))

    def _open(self, world: World, live_bake: LiveBake) -> None:
        """Navigators with the same options share one bake."""
        self._host = simulation = simulation_of(world)
        system = simulation.system_named(Navigation.name)
        system = system if isinstance(system, Navigation) else Navigation()
        self._live_bake = system.live_bakes.get(live_bake.guide.key, live_bake)
        _ = self._bake
        simulation.join(system)
        system.adopt(self._live_bake, self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._live_bake.users.add(self)

    @property
    def _bake(self) -> Bake:
        self._host.ticker.require_idle("use a Navigator")
        return self._live_bake.current(self._host)

    @property
    def settings(self) -> Settings:
        """Of the characters that it is for."""
        return self._live_bake.options.settings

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
        rows = self._bake.links
        links = (link_of(rows[row]) for row in range(len(rows)))
        return tuple(link for link in links if link.kind != "walk")

    def path(self, start: VectorLike, goal: VectorLike) -> Path | None:
        """The best way, or `None` if there is no whole one. `explain` then says why."""
        ends = checks.vector(start, "start"), checks.vector(goal, "goal")
        return path_between(self._bake, self._live_bake.search, *ends)

    def explain(self, start: VectorLike, goal: VectorLike) -> str:
        """A sentence that says whether there is a path, and what is wrong if there is not."""
        if path := self.path(start, goal):
            return f"There is a path of {path.length:.1f} m."
        up = self._bake.graph.mesh.plan.z
        for name, given in {"start": start, "goal": goal}.items():
            point = checks.vector(given, name)
            if self.islands([point])[0] == NONE:
                (near,) = self.snap([point], _FAR)
                return _why_not_on_the_ground(name, point, near, up)
        back = " There is one the other way." * bool(self.path(goal, start))
        return f"The start and the goal are on different islands, and no link leads across.{back}"

    def distances(self, starts: ArrayLike, goals: ArrayLike) -> Floats:
        """(n,) lengths of paths in m, or `inf`. Either may be one point for all."""
        count = _count_of(*((goals, "goals") if _is_one(starts, "starts") else (starts, "starts")))
        first, last = checks.vectors(starts, "starts", count), checks.vectors(goals, "goals", count)
        if count >= _WORTH_A_FIELD and _is_one(goals, "goals"):
            return self.field(last[0]).distances(first)
        lengths = np.empty(count)
        queries.measure(self._bake.graph, self._live_bake.search, first, last, lengths)
        return lengths

    def field(self, goal: VectorLike) -> Field:
        """The distances from everywhere to one goal, for when many share it."""
        return Field(lambda: self._bake, checks.vector(goal, "goal"))

    def snap(self, points: ArrayLike, within: float = 2.0) -> Floats:
        """(n, 3): the nearest places where feet can be, or NaN where none is `within` metres."""
        snapped, bake = checks.floats(points, "points", None, 3).copy(), self._bake
        trial_world, reach = bake.trial_world, checks.positive(within, "within")
        queries.snap_all(trial_world.probe(), trial_world.survey, bake.graph.mesh, snapped, reach)
        return snapped

    def islands(self, points: ArrayLike) -> NDArray[np.int64]:
        """(n,) numbers that are equal for points that can be walked between with no link.

        The largest island is 0, and a point that is not on the ground has -1.
        """
        places, bake = checks.floats(points, "points", None, 3), self._bake
        queries.find_cells(bake.graph, places, cells := np.empty(len(places), np.int64))
        return np.append(sampling.islands_by_size(bake), NONE)[cells]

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
        count = checks.count(count, "count", 0, sampling.MOST_PAIRS)
        random = np.random.default_rng(checks.count(seed, "seed", 0, 2**63))
        span = (
            checks.number(min_length, "min_length", 0),
            checks.unbounded(max_length, "max_length"),
        )
        detour = checks.number(min_detour, "min_detour", 0)
        return sampling.pairs(self._bake, self.distances, count, random, span, detour)

    def send(
        self,
        characters: Character | Crowd,
        goals: ArrayLike | Character,
        *,
        within: float = 0.25,
        speed: ArrayLike = 1.0,
        mask: ArrayLike | None = None,
    ) -> None:
        """Steer them in every tick from now on, each to its goal or all to one.

        A goal that is a character is chased. One has arrived when it is `within` that many metres.
        `speed` is the share of its top speed that it goes at, for all or for each. Send them again
        to move their goals.
        """
        sending.send(self._host, self._live_bake, characters, goals, within, speed, mask)

    def stop(self, characters: Character | Crowd, mask: ArrayLike | None = None) -> None:
        """Give their stick and buttons back to the game. Their status becomes "idle"."""
        sending.stop(self._host, characters, mask)

    def status(self, characters: Character | Crowd) -> Any:
        """One of "idle", "going", "arrived", "blocked" and "no_path"; for a crowd, an array."""
        statuses = np.array(STATUSES)[sending.statuses_of(self._host, characters)]
        return statuses if isinstance(characters, Crowd) else str(statuses[0])

    def save(self, path: files.PathLike) -> None:
        """Write the bake, with what tells the level and the settings that it is for."""
        storing.save(path, self._live_bake.options, self._bake)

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


def _is_one(points: ArrayLike, name: str) -> bool:
    return checks.axes(points, name) == 1 and np.size(points) > 0


def _count_of(points: ArrayLike, name: str) -> int:
    return 1 if _is_one(points, name) else len(checks.floats(points, name, None, 3))


def _why_not_on_the_ground(name: str, point: Vec3, near: Floats, up: Vec3) -> str:
    if np.isnan(near).any():
        return f"The {name} is not on the ground, and there is none within {_FAR:g} m of it."
    way = point - near
    is_above = way.dot(up) > way.across(up).length()
    beside = "in a wall, under the floor, over a drop or on ground that it may not use"
    where = "in the air" if is_above else beside
    nearest = f"{Vec3(*near):.2f}, {way.length():.2f} m away"
    return f"The {name} is {where}. The nearest place to stand is {nearest}."
