"""Plays one character from the first tick as `run --replay` does, apart from the swarm's code."""

import dataclasses
from typing import NamedTuple

import numpy as np

from footwork.level.level import Level
from footwork.math import Vec3
from footwork.math.rotations import Floats
from footwork.playtest.legs import BEAT, TICK_RATE, Records, script_of
from footwork.playtest.swarm import world_for
from footwork.replay.replay import Replay
from footwork.replay.running import Catcher
from footwork.replay.script import ScriptPlayer
from footwork.world.inside import body_of


class Played(NamedTuple):
    replay: Replay
    path: Floats
    last_place: Vec3
    """Where it ended; or, if it fell out of the world, where it last stood."""
    fell_out: bool


class Replayer:
    def __init__(self, level: Level, setup: Replay) -> None:
        self.world, self.setup = world_for(level, 1, []), setup
        self.hero, _ = setup.spawn(self.world)
        self._crowd, self._start = self.world.characters, self.world.snapshot()
        self.catcher = Catcher(level, self._crowd)

    def play(self, route: list[Records]) -> Played:
        self.world.restore(self._start)
        inputs, ticks = script_of(route), sum(int(leg["beats"]) for leg in route) * BEAT
        player = ScriptPlayer(inputs, self._crowd, TICK_RATE)
        path, has_fallen = [self.hero.position], False
        while self.world.tick < ticks and not has_fallen:
            player.give_input(self.world.tick)
            self.world.step()
            path.append(self.hero.position)
            has_fallen = not self.hero.grounded and bool(self.catcher.restart_the_fallen()[0])
        last_place = body_of(self.hero).fell_from if has_fallen else path[-1]
        replay = dataclasses.replace(self.setup, inputs=inputs, ticks=len(path) - 1, end=path[-1])
        return Played(replay, np.array(path), last_place, has_fallen)
