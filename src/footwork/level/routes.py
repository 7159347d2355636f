"""`Route`: a platform's motion as data, which compiled code follows at no cost in Python."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from footwork import checks
from footwork.jit import Record, Table, routine
from footwork.level.frames import Frame
from footwork.math import ZERO, Vec3, VectorLike


class Stop(Record):
    offset: Vec3
    arrival: float  # Seconds into the round trip.


class Timetable(Record):
    stops: Table[Stop]  # The last is the first again.
    pause: float
    ease: bool
    phase: float
    spin: Vec3  # Radians a second.


@dataclass(frozen=True, init=False)
class Route:
    """From the platform's own position through `waypoints`, which are offsets from it.

    It goes at a mean `speed` in m/s and waits `pause` seconds at each. At the last it turns
    back, or with `loop` goes straight home. `ease` starts and stops each leg gently. `spin` is
    an axis whose length is degrees a second. `phase` is seconds already gone at tick 0.
    """

    waypoints: tuple[Vec3, ...]
    speed: float
    pause: float
    loop: bool
    ease: bool
    spin: Vec3
    phase: float

    def __init__(
        self,
        waypoints: ArrayLike = (),
        speed: float = 1.0,
        *,
        pause: float = 0.0,
        loop: bool = False,
        ease: bool = True,
        spin: VectorLike = ZERO,
        phase: float = 0.0,
    ) -> None:
        offsets = checks.floats(waypoints, "waypoints", None, 3).tolist()
        vars(self).update(
            waypoints=tuple(Vec3(*offset) for offset in offsets),
            speed=checks.number(speed, "speed", 1e-6, 10_000),
            pause=checks.number(pause, "pause", 0),
            loop=checks.flag(loop, "loop"),
            ease=checks.flag(ease, "ease"),
            spin=checks.vector(spin, "spin"),
            phase=checks.number(phase, "phase"),
        )

    def _in(self, frame: Frame) -> "Route":
        return Route(
            [frame.direction(offset) * frame.scale for offset in self.waypoints],
            self.speed,
            pause=self.pause,
            loop=self.loop,
            ease=self.ease,
            spin=frame.direction(self.spin),
            phase=self.phase,
        )

    def _pack(self, timetable: Timetable) -> None:
        back = () if self.loop else self.waypoints[-2::-1]
        offsets = np.array([ZERO, *self.waypoints, *back, ZERO])
        legs = np.linalg.norm(np.diff(offsets, axis=0), axis=1)
        stops = Table(Stop, 1 + int(np.count_nonzero(legs)))
        stops.array["offset"][1:] = offsets[1:][legs > 0]
        stops.array["arrival"][1:] = np.cumsum(legs[legs > 0] / self.speed + self.pause)
        timetable.stops, timetable.pause, timetable.ease = stops, self.pause, self.ease
        timetable.phase, timetable.spin = self.phase, self.spin * math.radians(1)


@routine
def offset_at(timetable: Timetable, seconds: float) -> Vec3:
    stops = timetable.stops
    if len(stops) < 2:
        return ZERO
    time, leg = seconds % stops[len(stops) - 1].arrival, 1
    while leg < len(stops) - 1 and stops[leg].arrival < time:
        leg += 1
    start, end = stops[leg - 1], stops[leg]
    leaves = start.arrival + timetable.pause
    share = max(time - leaves, 0.0) / max(end.arrival - leaves, 1e-12)
    if timetable.ease:
        share = 0.5 - 0.5 * math.cos(math.pi * share)
    return start.offset + (end.offset - start.offset) * share
