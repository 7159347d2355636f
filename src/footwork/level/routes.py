"""`Route`: a platform's motion as data, which compiled code follows at no cost in Python."""

import dataclasses
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from footwork import checks
from footwork.errors import InputError
from footwork.jit import Record, Table, routine
from footwork.level.frames import Frame
from footwork.math import ZERO, Vec3, VectorLike, quaternions
from footwork.math.poses import UNTURNED, Quaternion, part_way


class Stop(Record):
    offset: Vec3
    turn: Quaternion
    arrival: float  # Seconds into the round trip.


class Timetable(Record):
    stops: Table[Stop]  # The last is the first again.
    pause: float
    ease: bool
    phase: float
    spin: Vec3  # Radians a second.
    swings: bool  # Then a stop's offset is an axis, whose length is radians.
    hinge: Vec3
    halts: bool


@dataclass(frozen=True, init=False)
class Route:
    """From the platform's own position through `waypoints`, which are offsets from it.

    It goes at a mean `speed` in m/s and waits `pause` seconds at each. At the last it turns
    back, or with `loop` goes straight home. `ease` starts and stops each leg gently. `spin` is
    an axis whose length is degrees a second. `phase` is seconds already gone at tick 0.

    In place of a speed, `times` can give the seconds at which it reaches each waypoint. `turns`
    can then give its turn at each, as an axis whose length is degrees. A `loop` with `times` must
    itself end at home.

    A door has a `swing` in place of waypoints: an axis whose length is degrees. It turns by that
    and back at a mean `swing_speed` in degrees a second, about the point `hinge` in the platform's
    own coordinates. A route that is `paused` waits to be started. One that `halts` waits for a
    character that is in its way, and does not push or crush it.
    """

    waypoints: tuple[Vec3, ...]
    speed: float
    pause: float
    loop: bool
    ease: bool
    spin: Vec3
    phase: float
    swing: Vec3
    hinge: Vec3
    swing_speed: float
    paused: bool
    halts: bool
    times: tuple[float, ...]
    turns: tuple[Vec3, ...]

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
        swing: VectorLike = ZERO,
        hinge: VectorLike = ZERO,
        swing_speed: float = 90.0,
        paused: bool = False,
        halts: bool = False,
        times: ArrayLike = (),
        turns: ArrayLike = (),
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
            swing=checks.vector(swing, "swing"),
            hinge=checks.vector(hinge, "hinge"),
            swing_speed=checks.number(swing_speed, "swing_speed", 1e-6, 100_000),
            paused=checks.flag(paused, "paused"),
            halts=checks.flag(halts, "halts"),
            times=tuple(checks.floats(times, "times", None).tolist()),
            turns=tuple(Vec3(*turn) for turn in checks.floats(turns, "turns", None, 3).tolist()),
        )
        if self.times and (len(self.times) != len(offsets) or min(np.diff([0, *self.times])) <= 0):
            raise InputError("times must rise from above 0, with one for each waypoint")
        if len(self.turns) not in (0, len(self.times)) or (self.times and self.pause):
            raise InputError("turns need as many times, and a route with times has no pause")
        if any(self.swing) and (offsets or any(self.spin)):
            raise InputError("a route that has a swing cannot have waypoints or a spin too")

    def _in(self, frame: Frame) -> "Route":
        changes = {name: frame.direction(getattr(self, name)) for name in ("spin", "swing")}
        return dataclasses.replace(
            self,
            waypoints=tuple(frame.direction(offset) * frame.scale for offset in self.waypoints),
            turns=tuple(map(frame.direction, self.turns)),
            hinge=frame.direction(self.hinge) * frame.scale,
            **changes,  # type: ignore[arg-type]
        )

    @property
    def _places(self) -> list[Vec3]:
        """The offset of each stop, the platform's own place first."""
        return [ZERO, self.swing * math.radians(1)] if any(self.swing) else [ZERO, *self.waypoints]

    def _timetable(self) -> Timetable:
        self._pack(timetable := Timetable.new())
        return timetable

    def _pack(self, timetable: Timetable) -> None:
        swings, numbers = any(self.swing), list(range(len(self._places)))
        is_round = self.loop or len(numbers) == 1
        numbers += [0] * (not self.times) if is_round else numbers[-2::-1]
        offsets, turns = np.array(self._places)[numbers], np.array([ZERO, *self.turns])
        if self.times:
            legs = np.abs(np.diff(np.array([0, *self.times])[numbers]))
        else:
            speed = math.radians(self.swing_speed) if swings else self.speed
            legs = np.linalg.norm(np.diff(offsets, axis=0), axis=1) / speed
        stops = Table(Stop, 1 + int(np.count_nonzero(legs)))
        stops.array["offset"][1:] = offsets[1:][legs > 0]
        stops.array["arrival"][1:] = np.cumsum(legs[legs > 0] + self.pause)
        stops.array["turn"] = (
            quaternions.from_turns(np.radians(turns[numbers])) if self.turns else UNTURNED
        )
        timetable.stops, timetable.pause, timetable.ease = stops, self.pause, self.ease
        timetable.phase, timetable.spin = self.phase, self.spin * math.radians(1)
        timetable.swings, timetable.hinge, timetable.halts = swings, self.hinge, self.halts


@routine
def leg_at(timetable: Timetable, seconds: float) -> tuple[int, float]:
    """The index of the stop that comes next, and the time into the round trip."""
    stops = timetable.stops
    time, leg, last = seconds % stops[len(stops) - 1].arrival, 1, len(stops) - 1
    while leg < last:
        middle = (leg + last) // 2
        leg, last = (middle + 1, last) if stops[middle].arrival < time else (leg, middle)
    return leg, time


@routine
def offset_at(timetable: Timetable, seconds: float) -> tuple[Vec3, Quaternion]:
    """The offset from the platform's own place at a time, and the turn that its stops give it."""
    stops = timetable.stops
    if len(stops) < 2:
        return ZERO, UNTURNED
    leg, time = leg_at(timetable, seconds)
    start, end = stops[leg - 1], stops[leg]
    leaves = start.arrival + timetable.pause
    share = max(time - leaves, 0.0) / max(end.arrival - leaves, 1e-12)
    if timetable.ease:
        share = 0.5 - 0.5 * math.cos(math.pi * share)
    turn = start.turn if start.turn == end.turn else part_way(start.turn, end.turn, share)
    return start.offset + (end.offset - start.offset) * share, turn
