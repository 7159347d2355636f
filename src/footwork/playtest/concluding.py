"""Turns a search into a report, and plays each finding's replay before it goes in."""

from collections import defaultdict
from typing import Any

import numpy as np

from footwork.collision.pieces import LEVEL, piece_of
from footwork.level.level import Level
from footwork.math import Vec3
from footwork.math.rotations import UP_OF, Floats
from footwork.playtest.archive import Archive
from footwork.playtest.coordinates import Coordinates
from footwork.playtest.exits import exit_of
from footwork.playtest.goals import Target
from footwork.playtest.legs import Records, Rows
from footwork.playtest.replaying import Replayer
from footwork.playtest.report import Report
from footwork.playtest.results import Finding, Goal, WarningPlace
from footwork.playtest.search import Search
from footwork.playtest.swarm import bodies_in
from footwork.playtest.traps import DeadEnd
from footwork.replay.replay import Replay

_FEW_ROUNDS = 5
_MAYBE_A_TRAP = (
    "This may be a trap. No way back to the start has been found yet, "
    "and it takes a longer search to tell."
)
_NOT_AGAIN = (
    "did not happen again when its inputs were played from the start, so it has no replay. "
    "This warning's replay shows what happened instead."
)
_CUT_SHORT = {
    "seconds": "The time ran out early, and this is as far as the search got. Give it longer.",
    "memory": (
        "The level is too large to search whole, and this is as far as the search got. "
        "Test the rest from other starts."
    ),
}


class _Findings:
    """By kind, in the order that they are added."""

    def __init__(self, archive: Archive, replayer: Replayer) -> None:
        self._archive, self._replayer = archive, replayer
        self.of: defaultdict[str, list[Any]] = defaultdict(list)

    def warn(self, text: str, leg: Records, position: Vec3) -> None:
        played = self._replayer.play(self._archive.route(leg))
        warning = WarningPlace(self._name("warning"), position, played.replay, played.path, text)
        self.of["warning"].append(warning)

    def warn_at(self, text: str, state: int) -> None:
        self.warn(text, self._archive.legs[state], self._position(state))

    def add_fall(self, falls: Records) -> None:
        level, position = self._replayer.world.level, Vec3(*falls["take_off"][0].tolist())
        shown = self._shown("fall", falls["leg"][0], position, position)
        way_out = exit_of(level, shown[-1], position, self._replayer.setup.settings.capsule.height)
        under = _object_under(level, position)
        self.of["fall"].append(Finding(*shown, under, falls["brink"].copy(), exit=way_out))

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
        self, kind: str, leg: Records, position: Vec3, end: Vec3
    ) -> tuple[str, Vec3, Replay | None, Floats]:
        """It has a replay only if that ends at `end`, or for a fall, falls out from there."""
        name, played = self._name(kind), self._replayer.play(self._archive.route(leg))
        if (played.last_place, played.fell_out) == (end, kind == "fall"):
            return name, position, played.replay, played.path
        self.warn(f"{name} {_NOT_AGAIN}", leg, position)
        return name, position, None, np.array([end])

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
    if stopped_by == "memory" or (stopped_by == "seconds" and search.rounds < _FEW_ROUNDS):
        farthest = np.linalg.norm(archive.entries["position"] - setup.start, axis=1).argmax()
        found.warn_at(_CUT_SHORT[stopped_by], int(farthest))
    for falls in search.falls.merged():
        found.add_fall(falls)
    for dead_end in search.dead_ends():
        found.add_dead_end(dead_end)
    for target in search.targets:
        found.add_goal(target)

    floors = bodies_in(archive.states[: len(archive.entries)])["floor"]["triangle"]
    stood_on = _objects(level, floors[piece_of(floors) == LEVEL])
    capsule = setup.settings.capsule
    ground = level.sweep_many(search.lures, -UP_OF[level.up], capsule.radius, capsule.height)
    in_file = setup.file_up, setup.scale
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
        _coordinates=Coordinates(level.up, *(in_file if setup.level else (level.up, 1.0))),
    )


def _objects(level: Level, triangles: Rows) -> set[str]:
    return {level._tags[part][0] for part in np.unique(level._parts[triangles])} - {""}


def _object_under(level: Level, feet: Vec3) -> str:
    """By a wide ball, since one who walks off an edge is already past it."""
    hit = level.overlap(feet - UP_OF[level.up] * 0.8, 0.8, 1.6)
    return hit.object if hit else ""
