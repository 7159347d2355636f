"""Short runs that each try one thing: stairs, jumps, strafes and turns, or getting over things."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from footwork.animation import Animator, StateMachine
from footwork.level.builder import LevelBuilder
from footwork.level.level import Level
from footwork.matching.repertoire import driver_of
from footwork.math.rotations import Floats
from footwork.modes.settings import Settings
from footwork.trials.figures import RATE
from footwork.trials.performance import Performance, perform
from footwork.world.character import Character
from footwork.world.world import World

DRILLS = ("stairs", "jumps", "strafes", "traversal")
FLIGHT = 12
"""Steps up, and then as many down."""
LEAD_IN = 2.5
"""Seconds of level ground before the stairs."""

_X = np.array([1.0, 0.0, 0.0])
_LANDING = 1.2  # Seconds of it, between two flights.
_FACING_TIME = 4.0  # In s.
_APART = 5.0  # Between obstacles, in m.


class Obstacle(NamedTuple):
    height: float
    depth: float
    track: str = ""  # "ledge" or "ladder", if it has one.


OBSTACLES = (
    Obstacle(0.5, 2.0),
    Obstacle(1.0, 0.2),
    Obstacle(1.4, 2.0),
    Obstacle(2.2, 2.0, "ledge"),
    Obstacle(3.0, 2.0, "ladder"),
)


class Drills(NamedTuple):
    """All go along +X. `speeds` are a walk and a faster gait that the machine has."""

    machine: StateMachine
    speeds: tuple[float, float]
    settings: Settings | None = None
    foot_placement: bool = True
    stride_warping: bool = True

    def stairs(
        self,
        speed: float | None = None,
        riser: float = 0.17,
        tread: float = 0.28,
        angle: float = 0.0,
    ) -> Performance:
        """Up a flight and down another, at `angle` degrees to them. A riser of 0 is the flat."""
        speed = speed or (self.settings and self.settings.walk.max_speed) or self.speeds[0]
        way = _turned(-angle)
        foot, run, landing = LEAD_IN * speed * way[0], FLIGHT * tread, _LANDING * speed
        end, builder = foot + 2 * run + landing, _ground()
        if riser:
            top = FLIGHT * riser
            builder.stairs((foot, 0, 0), (foot + run, top, 0), 60, FLIGHT)
            builder.box((foot + run, 0, -30), (end - run, top, 30))
            builder.stairs((end, 0, 0), (end - run, top, 0), 60, FLIGHT)
        world, hero, animator = self._begin(builder.build(), speed, way)
        ticks = round((end / way[0] / speed + 1.5) * RATE)
        return perform(world, hero, animator, map(hero.move, [way] * ticks))

    def jumps(self) -> Performance:
        """From standing, walking and running, two of each."""
        world, hero, animator = self._begin(_ground().build(), self.speeds[1])

        def inputs() -> Iterator[None]:
            for speed in np.repeat((0, *self.speeds), 2):
                for tick in range(round(2.9 * RATE)):
                    hero.move(_X * speed / self.speeds[1])
                    if tick == round(1.4 * RATE):
                        hero.jump()
                    yield

        return perform(world, hero, animator, inputs())

    def strafes(
        self,
        turns: Sequence[float] = (180, 90, -45, 0),
        ways: Sequence[float] = (45, 90, 135, 180, -90),
    ) -> Performance:
        """Turns on the spot to each of `turns`; then facing +X, a walk in each of `ways`."""
        world, hero, animator = self._begin(_ground().build(), self.speeds[0])
        legs = [(turn, None) for turn in turns] + [(0.0, way) for way in ways]

        def inputs() -> Iterator[None]:
            for facing, way in legs:
                hero.look(_turned(facing))
                for _ in range(round(_FACING_TIME * RATE)):
                    hero.move(0 * _X if way is None else 0.85 * _turned(way))
                    yield

        return perform(world, hero, animator, inputs())

    def traversal(self, obstacles: Sequence[Obstacle] = OBSTACLES) -> Performance:
        """With a jump so weak that even the lowest must be climbed."""
        builder, walls, start = _ground(), [], 2.0
        for height, depth, track in obstacles:
            builder.box((start, 0, -2), (start + depth, height, 2))
            if track == "ledge":
                builder.track("ledge", [(start, height, -2), (start, height, 2)])
            elif track == "ladder":
                builder.track("ladder", [(start - 0.12, y, 0) for y in (0, height)], front=-_X)
            walls += [start] * (track != "ladder")
            start += depth + _APART
        weak = Settings(jump={"speed": 2.6}, mantle={"max_height": 2.3})
        settings = self.settings or weak.replace(walk={"max_speed": self.speeds[0] * 1.5})
        world, hero, animator = self._replace(settings=settings)._begin(builder.build(), 0)

        def inputs() -> Iterator[None]:
            for _ in range(round((10 + 8 * len(obstacles)) * RATE)):
                if hero.position.x > start - 0.5 * _APART:
                    return
                gaps = np.subtract(walls, hero.position.x) - settings.capsule.radius
                if hero.mode == "walk" and ((gaps > -0.01) & (gaps < 0.15)).any():
                    hero.jump()
                hero.move(_X)
                yield

        return perform(world, hero, animator, inputs())

    def _begin(
        self, level: Level, speed: float, facing: Floats = _X
    ) -> tuple[World, Character, Animator]:
        usual = Settings("realistic" if driver_of(self.machine) else "smooth")
        settings = self.settings or usual
        world = World(level, RATE, threads=1)
        hero = world.spawn(
            (0, 0, 0),
            settings.replace(walk={"max_speed": speed}) if speed else settings,
            facing=facing,
        )
        return (
            world,
            hero,
            Animator(
                hero,
                self.machine,
                foot_placement=self.foot_placement,
                stride_warping=self.stride_warping,
            ),
        )


def _ground() -> LevelBuilder:
    return LevelBuilder().box((-100, -1, -100), (200, 0, 100), name="ground")


def _turned(degrees: float) -> Floats:
    """From +X, to its left."""
    return np.array([math.cos(math.radians(degrees)), 0.0, -math.sin(math.radians(degrees))])
