"""Turns a search into a report, and plays each finding's replay before it goes in."""

from collections import defaultdict
from typing import Any

import numpy as np

from footwork.collision.pieces import LEVEL, piece_of
from footwork.level.level import Level
from footwork.math import Vec3
from footwork.math.rotations import UP_OF, Floats
from footwork.playtest.archive import StateArchive
from footwork.playtest.coordinates import Coordinates
from footwork.playtest.exits import exit_of, fell_from_inside, ways_out
from footwork.playtest.goals import Target
from footwork.playtest.legs import Records, Rows
from footwork.playtest.replaying import Played, Replayer
from footwork.playtest.report import Report
from footwork.playtest.results import Finding, Goal, WarningPlace
from footwork.playtest.search import Search
from footwork.playtest.swarm import bodies_in
from footwork.playtest.traps import DeadEnd
from footwork.replay.replay import Replay

_MAYBE_A_TRAP = (
    "This may be a trap. No way back to the start has been found yet, "
    "and it takes a longer search to tell."
)
_NOT_AGAIN = (
    "did not happen again when its inputs were played from the start, so it has no replay. "
    "This warning's replay shows what happened instead."
)
_CUT_SHORT = (
    "The search was still finding new ground when it stopped, and this is as far as it got. "
    "Give it more time or more rounds."
)
_TOO_LARGE = (
    "The level is too large to search whole, and this is as far as the search got. "
    "Test the rest from other starts."
)


class _Findings:
    """By kind, in the order that they are added."""

    def __init__(self, archive: StateArchive, replayer: Replayer) -> None:
        self._archive, self._replayer = archive, replayer
        self.of: defaultdict[str, list[Any]] = defaultdict(list)

    def warn(self, text: str, leg: Records, position: Vec3) -> None:
        played = self._play(leg)
        warning = WarningPlace(self._name("warning"), position, played.replay, played.path, text)
        self.of["warning"].append(warning)

    def warn_at(self, text: str, state: int) -> None:
        self.warn(text, self._archive.legs[state], self._position(state))

    def add_falls(self, groups: list[Records]) -> None:
        """One finding for each way out, however many places its users then fell from."""
        level, height = self._replayer.world.level, self._replayer.setup.settings.capsule.height
        shown, exits, gaps = [], [], []
        for falls in groups:
            inside = falls[fell_from_inside(level, self._archive, falls)]
            best = (inside if len(inside) else falls)[0]
            position = Vec3(*best["take_off"].tolist())
            shown.append((best["leg"], position, played := self._play(best["leg"])))
            exits.append(exit_of(level, played.path, position, height))
            gaps.append(inside["brink"])
        for first, points in ways_out(exits, gaps):
            leg, position, played = shown[first]
            common = self._shown("fall", leg, position, position, played)
            under = _object_under(level, position)
            self.of["fall"].append(Finding(*common, under, points, exit=exits[first]))

    def add_dead_end(self, dead_end: DeadEnd) -> None:
        kind, state, places, tries = dead_end
        if kind == "unsettled":
            self.warn_at(_MAYBE_A_TRAP, state)
            return
        archive, middle, name = self._archive, self._position(state), kind.replace("_", "-")
        shown = self._shown(name, archive.legs[state], middle, middle)
        under = _object_under(self._replayer.world.level, middle)
        points = archive.entries["position"][places]
        self.of[name].append(Finding(*shown, under, points, archive.grid.area(points), tries))

    def add_goal(self, target: Target) -> None:
        shown = self._shown("goal", target.leg, target.point, target.nearest)
        self.of["goal"].append(Goal(*shown, target.is_reached, target.nearest))
        if target.touch_in_a_fall and not target.is_reached:
            text = f"{shown[0]} was only touched while falling out of the world."
            self.warn(text, *target.touch_in_a_fall)

    def _shown(
        self, kind: str, leg: Records, position: Vec3, end: Vec3, played: Played | None = None
    ) -> tuple[str, Vec3, Replay | None, Floats]:
        """It has a replay only if that ends at `end`, or for a fall, falls out from there."""
        name, played = self._name(kind), played or self._play(leg)
        if (played.last_place, played.fell_out) == (end, kind == "fall"):
            return name, position, played.replay, played.path
        self.warn(f"{name} {_NOT_AGAIN}", leg, position)
        return name, position, None, np.array([end])

    def _play(self, leg: Records) -> Played:
        return self._replayer.play(self._archive.route(leg))

    def _name(self, kind: str) -> str:
        return f"{kind}-{len(self.of[kind]) + 1}"

    def _position(self, state: int) -> Vec3:
        return Vec3(*self._archive.entries["position"][state].tolist())


def conclude(
    name: str, seed: int, search: Search, replayer: Replayer, stopped_by: str, warnings: list[str]
) -> Report:
    """`warnings` are those about the start."""
    level, archive, setup = replayer.world.level, search.archive, replayer.setup
    found = _Findings(archive, replayer)
    for text in warnings:
        found.warn_at(text, 0)
    if stopped_by == "memory" or search.is_growing:
        farthest = np.linalg.norm(archive.entries["position"] - setup.start, axis=1).argmax()
        found.warn_at(_TOO_LARGE if stopped_by == "memory" else _CUT_SHORT, int(farthest))
    found.add_falls(search.falls.merged())
    for dead_end in search.dead_ends():
        found.add_dead_end(dead_end)
    for target in search.targets:
        found.add_goal(target)

    floors = bodies_in(archive.states[: len(archive.entries)])["floor"]["triangle"]
    stood_on = _objects(level, floors[piece_of(floors) == LEVEL])
    capsule = setup.settings.capsule
    ground = level.sweep_many(search.lures, -UP_OF[level.up], capsule.radius, capsule.height)
    return Report(
        name=name,
        level=level,
        start=setup.start,
        settings=setup.settings,
        seed=seed,
        rounds=search.rounds,
        stopped_by=stopped_by,
        steps=search.swarm.steps,
        falls=found.of["fall"],
        traps=found.of["trap"],
        one_way=found.of["one-way"],
        goals=found.of["goal"],
        reached=archive.points,
        cell_size=archive.grid.size,
        area=archive.grid.area(archive.points),
        objects_reached=sorted(stood_on),
        objects_not_reached=sorted(_objects(level, ground.triangle[ground.found]) - stood_on),
        warning_places=found.of["warning"],
        _file=setup.level,
        _coordinates=Coordinates.of(level, setup),
    )


def _objects(level: Level, triangles: Rows) -> set[str]:
    return {level._tags[part][0] for part in np.unique(level._parts[triangles])} - {""}


def _object_under(level: Level, feet: Vec3) -> str:
    """By a wide ball, since one who walks off an edge is already past it."""
    hit = level.overlap(feet - UP_OF[level.up] * 0.8, 0.8, 1.6)
    return hit.object if hit else ""
