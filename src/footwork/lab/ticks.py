"""Records all that can be said of each tick of one character's run."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from footwork.lab.manoeuvres import Goal, has_fallen, walk_to
from footwork.lab.shapes import Pose
from footwork.lab.starts import Start
from footwork.level.level import Level
from footwork.math import Vec3
from footwork.modes.settings import Settings
from footwork.replay.script import ScriptPlayer, seconds_of
from footwork.replay.tour import Tour
from footwork.replay.wander import Wander
from footwork.tick.profile import Profile, StageCost
from footwork.world.crowd import Crowd
from footwork.world.debug import Sweep
from footwork.world.inside import hold_props
from footwork.world.world import World

Inputs = Callable[[World, Crowd], Iterable[object]]
"""Each item gives one tick's input as it is asked for."""

CROWD = 256
_CROWD_TICKS = 30
LONGEST = 240.0  # Seconds.
_WANDERING = 20.0


@dataclass(frozen=True)
class Tick:
    """The state is as the tick left it."""

    sweeps: list[Sweep]
    stages: dict[str, StageCost]
    events: list[str]
    panel: str
    position: Vec3
    facing: Vec3
    up: Vec3
    radius: float
    height: float
    platforms: list[Pose]


def walking_to(place: Vec3) -> Inputs:
    return lambda world, crowd: walk_to(world, crowd, [Goal(0, place)], np.zeros((1, 3)))


def wandering(world: World, crowd: Crowd) -> Iterable[object]:
    return map(Wander(world, crowd, 0).give_input, range(round(_WANDERING * world.tick_rate)))


def touring(world: World, crowd: Crowd) -> Iterable[object]:
    return Tour(world, crowd[0]).ticks()


def following(script: list[dict[str, Any]]) -> Inputs:
    def inputs(world: World, crowd: Crowd) -> Iterable[object]:
        ticks = round(seconds_of(script) * world.tick_rate)
        return map(ScriptPlayer(script, crowd, world.tick_rate).give_input, range(ticks))

    return inputs


def record(level: Level, start: Start, settings: Settings, inputs: Inputs) -> list[Tick]:
    """Item 0 is the start. It ends early if the character falls out of the level."""
    world = hold_props(World(level, threads=1))
    hero = world.spawn(start.position, settings, facing=start.heading)
    watcher, movers = hero.watch(), world.pieces[1:]

    def now(stages: dict[str, StageCost], events: list[str]) -> Tick:
        body = hero.position, hero.facing, hero.up, hero.radius, hero.height
        platforms = [(each.position, each.rotation) for each in movers]
        return Tick(watcher.explain(), stages, events, watcher.panel(), *body, platforms)

    ticks = [now({}, [])]
    for _ in itertools.islice(inputs(world, world.characters), round(LONGEST * world.tick_rate)):
        with world.profile() as profile:
            events = world.step()
        said = [f"{e.previous_mode} to {e.mode}" if e.previous_mode else e.kind for e in events]
        ticks.append(now(profile.stages, said))
        if has_fallen(world, world.characters).all():
            break
    return ticks


def profile_a_crowd(level: Level, settings: Settings, ticks: list[Tick]) -> Profile:
    """Wandering from places along a run. For one character, timing would cost more than a stage."""
    world = hold_props(World(level, threads=1))
    places = [ticks[row].position for row in np.linspace(0, len(ticks) - 1, CROWD).astype(int)]
    crowd = world.spawn_many(places, settings.replace(capsule={"solid": False}))
    start = world.snapshot()
    for _ in range(2):  # The first pass compiles any mode that is entered.
        world.restore(start)
        wander = Wander(world, crowd, 0)
        with world.profile() as profile:
            for tick in range(_CROWD_TICKS):
                wander.give_input(tick)
                world.step()
    return profile
