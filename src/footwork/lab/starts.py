"""Finds good places to start in a level, by sending a crowd of walkers out through it."""

from typing import NamedTuple

import numpy as np

from footwork.level.level import Level
from footwork.math import Vec3
from footwork.math.rotations import Floats
from footwork.modes.settings import Settings
from footwork.replay.main_area import main_area
from footwork.replay.starting import ground_under
from footwork.world.inside import hold_props
from footwork.world.world import World

_PLACES, _HEADINGS = 200, 8
_SPEED, _TICKS = 5.0, 180  # 15 m.
_ROOM = np.array([15.0, 15.0, 8.0, 2.0, 4.0, 2.0, 2.0, 6.0])
"""Metres that the manoeuvres can use: ahead, and then at each eighth of a turn to the left."""


class Start(NamedTuple):
    position: Vec3
    heading: Vec3


class Starts(NamedTuple):
    roomy: Start
    """With the most level, free ground for the manoeuvres."""
    before_a_step: Start
    """Some way before the highest step that was climbed, or else the same."""


def find_starts(level: Level, settings: Settings, at: Vec3 | None) -> Starts:
    """From `at` alone if it is given, and then only the headings are chosen."""
    capsule, walk = settings.capsule, settings.walk
    places = (
        main_area(level, settings)[:_PLACES]
        if at is None
        else np.array([ground_under(level, settings, at)])
    )
    angles = np.arange(_HEADINGS) * 2 * np.pi / _HEADINGS
    ways = np.column_stack([np.cos(angles), 0 * angles, -np.sin(angles)]).round(12)
    starts, headings = np.repeat(places, _HEADINGS, axis=0), np.tile(ways, (len(places), 1))
    limits = {"max_speed": _SPEED, "step_height": walk.step_height, "max_slope": walk.max_slope}
    walker = Settings("instant", walk=limits, capsule=capsule.model_dump() | {"solid": False})
    free, steps, lead_ins = _walk_out(level, walker, starts, headings)

    around = free.reshape(-1, _HEADINGS)
    seen_from_each = np.stack([np.roll(around, -turn, axis=1) for turn in range(_HEADINGS)], 1)
    room = np.minimum(seen_from_each, _ROOM).sum(axis=2).ravel()
    # Of much the same room, the middle of a level is better than its roofs and outskirts.
    away = np.linalg.norm((starts - np.median(places, axis=0)) * (1, 4, 1), axis=1)
    best = int((room - 0.1 * away).argmax())
    roomy = Start(_vector(starts[best]), _vector(headings[best]))
    best = int(steps.round(3).argmax())
    near = Start(_vector(lead_ins[best] if at is None else starts[best]), _vector(headings[best]))
    return Starts(roomy, near if steps.any() else roomy)


def _walk_out(
    level: Level, walker: Settings, starts: Floats, headings: Floats
) -> tuple[Floats, Floats, Floats]:
    """For each: metres gone undisturbed, its highest step, and where it was a second before."""
    world = hold_props(World(level, threads=1))
    crowd, path = world.spawn_many(starts, walker), [starts]
    free, steps, lead_ins = np.zeros(len(starts)), np.zeros(len(starts)), starts.copy()
    is_free, is_on_course = np.ones((2, len(starts)), bool)
    for tick in range(1, _TICKS + 1):
        crowd.move(headings * is_on_course[:, None])
        events, gone = world.step(), tick * _SPEED / world.tick_rate
        path.append(crowd.positions)
        for event in events:
            row = event.character
            if event.kind == "step" and is_on_course[row] and event.height > steps[row]:
                steps[row], lead_ins[row] = event.height, path[max(tick - 60, 0)][row]
        off = path[-1] - starts - headings * gone
        is_on_course &= crowd.grounded & (np.hypot(off[:, 0], off[:, 2]) < 0.2)
        is_free &= is_on_course
        free[is_free] = gone - np.abs(off[is_free, 1])
    return free, steps, lead_ins


def _vector(row: Floats) -> Vec3:
    return Vec3(*row.tolist())
