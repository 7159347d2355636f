"""Runs a state machine with one driver after another, over the course or by a script."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np

from footwork.animation import Animator, Clip, StateMachine
from footwork.animation.pops import Peaks
from footwork.errors import InputError
from footwork.level.level import Level
from footwork.matching.matcher import FramePlayer
from footwork.matching.repertoire import driver_of, settings_for
from footwork.math import ZERO, Vec3
from footwork.modes.settings import Settings
from footwork.replay.script import ScriptPlayer, seconds_of
from footwork.rig.root_motion import mean_velocity
from footwork.trials.course import Course, course_level, plan_course, usual_speeds
from footwork.trials.drills import DRILLS, Drills
from footwork.trials.performance import Performance, measure, perform
from footwork.world.world import World

_TICK_RATE = 60


@dataclass
class Trial:
    """With no `script`, it is the course: on `ground`, or along +X through a `level`.

    One of `DRILLS` in place of a ground has its own level and inputs.
    """

    machine: StateMachine
    ground: str = "flat"
    level: Level | None = None
    start: Vec3 = ZERO
    script: list[dict[str, Any]] | None = None
    settings: Settings | None = None

    @property
    def strides(self) -> list[Clip]:
        clips = self.machine.states[-1]._space.clips
        return [clip for clip in clips if mean_velocity(clip._extracted)[2] > 0.7 * clip.speed > 0]

    @property
    def speeds(self) -> list[float]:
        """That the animation has, going forward."""
        driver = driver_of(self.machine)
        if driver and not driver.top_speed:
            raise InputError("none of the takes goes forward")
        own = driver and [driver._performer.walking_speed, driver.top_speed]
        return own or [clip.speed for clip in self.strides]

    @property
    def course(self) -> Course:
        return plan_course(self.speeds, _TICK_RATE, self.machine.skeleton._stature)

    @property
    def flag(self) -> float | None:
        return None if self.script or self.ground in DRILLS else self.course.flag

    def run(
        self, driver: str, foot_placement: bool, stride_warping: bool
    ) -> tuple[Performance, dict[str, Any]]:
        """A machine with a matching driver keeps it."""
        course, fastest, matcher = self.course, max(self.speeds), driver_of(self.machine)
        blending: Any = None if matcher else driver
        if self.ground in DRILLS:
            machine = self.machine.with_driver(blending) if blending else self.machine
            speeds = usual_speeds(self.speeds, machine.skeleton._stature)
            drills = Drills(machine, speeds, self.settings, foot_placement, stride_warping)
            run = getattr(drills, self.ground)()
            return run, measure(run, self._peaks, None)
        world = World(self.level or course_level(self.ground, course.flag), _TICK_RATE, threads=1)
        # On the course the stick is the velocity, so any miss of the flag is the driver's.
        usual = (
            settings_for(self.machine, min(fastest, 5.0))
            if self.script
            else Settings("instant", walk={"max_speed": fastest})
        )
        settings = self.settings or usual
        hero = world.spawn(self.start, settings, facing=(1, 0, 0))
        animator = Animator(
            hero,
            self.machine,
            driver=blending,
            foot_placement=foot_placement,
            stride_warping=stride_warping,
        )
        if self.script:
            ticks = round(seconds_of(self.script) * _TICK_RATE)
            inputs = map(
                ScriptPlayer(self.script, world.characters, _TICK_RATE).give_input, range(ticks)
            )
        else:
            inputs = map(
                hero.move, np.outer(course.speeds / max(settings.walk.max_speed, 1e-9), (1, 0, 0))
            )
        run = perform(world, hero, animator, inputs)
        if hero.position.y < world.level.bounds[0].y and not hero.grounded:
            edge = run.capsules[np.append(0, np.flatnonzero(run.planted.any(axis=1)))[-1]]
            route = "the script" if self.script else f"the course, {course.flag:.0f} m along +X,"
            if not (self.level or self.script):
                raise InputError(f"the driver {driver!r} did not keep to the course")
            raise InputError(
                f"{route} leads off the level near {','.join(f'{x:.1f}' for x in edge)}; "
                "start elsewhere with --at, or steer with --script"
            )
        flag = None if self.script else self.start + (course.flag, 0, 0)
        return run, measure(run, self._peaks, flag)

    @property
    def _peaks(self) -> Peaks:
        matcher = driver_of(self.machine)
        return matcher._performer.peaks if matcher else Peaks.of_strides(self.strides)

    @property
    def source(self) -> list[Clip]:
        """The clips that it walks with, as far as it keeps any."""
        driver = driver_of(self.machine)
        if not isinstance(driver, FramePlayer):
            return [] if driver else list(self.machine.states[-1]._space.clips)
        database = driver.database
        is_played = database._spans(*driver._wanted)[0] >= 0
        is_whole = np.logical_and.reduceat(is_played, database._starts[:-1])
        return list(itertools.compress(database.takes, is_whole))
