"""Levels with planted faults, whose sizes come from the jump's formula."""

import math
from itertools import pairwise

import numpy as np
from scipy.spatial.transform import Rotation

import footwork as fw
from footwork.math.rotations import change_up
from footwork.playtest import Playtest

GRAVITY, WALL = 9.81, 9.0


def jump_height(settings):
    return settings.jump.speed**2 / (2 * GRAVITY * settings.fall.gravity_scale)


def highest_ledge(settings):
    """A round bottom is held by an edge that is up to its radius above the feet."""
    return max(jump_height(settings) + settings.capsule.radius, settings.mantle.max_height)


def widest_gap(settings):
    """With no mantling or coyote time, the most that it can cross.

    The middle of the round bottom leaves from one circle about an edge, and comes to another.
    """
    radius, rise = settings.capsule.radius, settings.jump.speed
    pull = GRAVITY * settings.fall.gravity_scale
    leaves, lands = np.meshgrid(*[np.linspace(0, math.pi / 2, 90)] * 2)
    drops = radius * (np.cos(leaves) - np.cos(lands))
    flights = (rise + np.sqrt(rise**2 + 2 * pull * drops)) / pull
    return (settings.walk.max_speed * flights + radius * (np.sin(leaves) + np.sin(lands))).max()


def yard(width, length, openings=(), walled=True):
    """Ground at 0 over x from 0 to `length` and z within ±width/2, less rectangles.

    An opening is (x0, z0, x1, z1, depth); with no depth it has no bottom.
    """
    level, half = fw.LevelBuilder(), width / 2
    xs = sorted({0, length, *(x for each in openings for x in each[0:4:2])})
    zs = sorted({-half, half, *(z for each in openings for z in each[1:4:2])})
    for x0, x1 in pairwise(xs):
        for z0, z1 in pairwise(zs):
            within = [o[4] for o in openings if o[0] <= x0 < o[2] and o[1] <= z0 < o[3]]
            if not within:
                level.box((x0, -WALL, z0), (x1, 0, z1), name="ground")
            elif within[0]:
                level.box((x0, -WALL, z0), (x1, -within[0], z1), name="pit")
    if walled:
        for x in (0, length):
            level.box((x, -WALL, -half), (x, WALL, half), name="wall")
        for z in (-half, half):
            level.box((0, -WALL, z), (length, WALL, z), name="wall")
    return level


def save_obj(level, path, file_up, scale):
    """As a file that gives the level back when it is loaded with these."""
    corners = change_up(level.triangles, "y", file_up).reshape(-1, 3) / scale
    lines = [f"v {x} {y} {z}" for x, y, z in corners.tolist()]
    lines += [f"f {first} {first + 1} {first + 2}" for first in range(1, len(corners), 3)]
    path.write_text("\n".join(lines))


def distance_to(opening, point):
    x0, z0, x1, z1, _ = opening
    return math.hypot(max(x0 - point[0], point[0] - x1, 0), max(z0 - point[2], point[2] - z1, 0))


def random_case(seed, sound=False):
    """A playtest of a yard of any size, turned any way; and a judge, which lists what is wrong."""
    random = np.random.default_rng(seed)
    settings = fw.Settings(random.choice(["smooth", "instant", "arcade", "classic", "realistic"]))
    width, length, reach = random.uniform(20, 40), random.uniform(30, 50), highest_ledge(settings)

    def opening(x, z, least, most, depth):
        x, z = x + random.uniform(0, 2), z * (width / 2 - 6)
        return x, z, x + random.uniform(least, most), z + random.uniform(least, most), depth

    hole = opening(length - 7, random.uniform(-1, 1), 0.8, 3, None)
    deep = opening(8, -1, 0.9, 5, reach + random.uniform(0.1, 3))
    shallow = opening(8, random.uniform(0.2, 1), 1.5, 5, reach - 0.15)
    level = yard(width, length, [shallow] if sound else [hole, deep, shallow])
    barrier = 0.7 * jump_height(settings)
    level.box((length - 9, 0, -width / 2), (length - 8.5, barrier, width / 2), name="barrier")
    tops = np.array([(length - 1.2, reach - 0.1, 0), (1.2, reach + 0.1, width / 2 - 1.2)])
    for x, y, z in tops:
        level.box((x - 0.8, 0, z - 0.8), (x + 0.8, y, z + 0.8))
    turn = Rotation.from_euler("y", random.uniform(0, 360), degrees=True).as_matrix()
    turned = fw.Level.from_triangles(level.build().triangles @ turn.T)

    def judge(report):
        falls, traps = (
            [np.array(each.position) @ turn for each in found]
            for found in (report.falls, report.traps)
        )
        checks = {
            "falls": [distance_to(hole, each) < 1 for each in falls] == [True] * (not sound),
            "traps": [distance_to(deep, each) == 0 for each in traps] == [True] * (not sound),
            "goals": [goal.reached for goal in report.goals] == [True, False],
            "others": not report.one_way and not report.warnings,
        }
        return [name for name, holds in checks.items() if not holds]

    return Playtest(turned, turn @ (3, 0, 0), tops @ turn.T, settings, seed=seed), judge
