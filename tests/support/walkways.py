"""The standard scenes of pedestrian dynamics, and what is measured in them. Walking is along x."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

import footwork as fw
from footwork.navigation import Navigator

PEDESTRIAN = fw.Settings("pedestrian")


class Run(NamedTuple):
    crossed: np.ndarray  # When each passed the line x = `line`; inf if it never did.
    ended: np.ndarray
    statuses: np.ndarray
    nearest: float  # Of any two centres, ever.
    positions: np.ndarray  # (samples, n, 3), ten a second.


def hall(walls, low=(-40, -20), high=(40, 20)):
    """A floor with walls on it, each as x, z, x, z."""
    builder = fw.LevelBuilder().box((low[0], -1, low[1]), (high[0], 0, high[1]))
    for west, north, east, south in walls:
        builder.box((west, 0, north), (east, 3, south))
    return builder.build()


def doorway(width, length=0.3):
    return hall([(0, -20, length, -width / 2), (0, width / 2, length, 20)])


def corridor(width, west=-40, east=40):
    return hall([(west, -20, east, -width / 2), (west, width / 2, east, 20)])


def scattered(count, low, high, seed, radius=0.2):
    """Places in a rectangle of (x, z), jittered from a grid so that none overlap."""
    random, (long, wide) = np.random.default_rng(seed), np.subtract(high, low)
    rows = max(round((count * wide / long) ** 0.5), 1)
    sizes = np.array([long / -(-count // rows), wide / rows])
    cells = np.stack(np.divmod(random.permutation(rows * -(-count // rows))[:count], rows), axis=1)
    play = np.maximum(sizes - 2 * radius - 0.02, 0)
    flat = low + (cells + 0.5) * sizes + random.uniform(-0.5, 0.5, (count, 2)) * play
    return np.insert(flat, 1, 0.005, axis=1)


def walk(
    level, starts, goals, seconds, settings=PEDESTRIAN, line=0.0, leave_at=np.inf, outside=np.inf
):
    """People have left when they are `leave_at` past the line, or `outside` that far from it."""
    world = fw.World(level, threads=1)
    navigator, crowd = Navigator(world, settings), world.spawn_many(starts, settings)
    navigator.send(crowd, goals)
    sides = np.sign(line - starts[:, 0])
    crossed, ended, nearest, trail = *np.full((2, len(starts)), np.inf), np.inf, []
    while world.time < seconds and np.isinf(ended).any():
        for _ in range(6):
            world.step()
        trail.append(positions := crowd.positions)
        past = (positions[:, 0] - line) * sides
        crossed[(past > 0) & np.isinf(crossed)] = world.time
        if crowd.alive.sum() > 1:
            here = positions[crowd.alive]
            nearest = min(nearest, KDTree(here).query(here, 2)[0][:, 1].min())
        crowd.despawn((past > leave_at) | (np.abs(past) > outside))
        ended[(navigator.status(crowd) != "going") & np.isinf(ended)] = world.time
    return Run(crossed, ended, navigator.status(crowd), nearest, np.array(trail))


def through_a_door(width, seed, count=150, against=0, length=0.3, settings=PEDESTRIAN, seconds=300):
    radius = settings.capsule.radius
    half = 5 if count <= 200 else 15
    depth = count / half / 4 * (radius / 0.2) ** 2
    starts = scattered(count, (-2 - depth, -half), (-2, half), seed, radius)
    if against:
        others = scattered(against, (-2 - depth, -5), (-2, 5), seed + 1000, radius)
        starts = np.concatenate([starts, others * (-1, 1, 1) + (length, 0, 0)])
    goals = np.column_stack([-np.sign(starts[:, 0]) * 30, 0 * starts[:, 1], starts[:, 2]])
    leave_at = length + 4 + (depth if against else 0)
    return walk(doorway(width, length), starts, goals, seconds, settings, length / 2, leave_at)


def flow(run):
    """Persons a second, without the first ten and the last ten."""
    times = np.sort(run.crossed)[10:-10]
    return (len(times) - 1) / (times[-1] - times[0])


def weidmann(density):
    return 1.34 * (1 - np.exp(-1.913 * (1 / density - 1 / 5.4)))


def speed_at(density, seed, width=4.0):
    """The density and the mean speed in the middle of a long corridor, once it has settled."""
    starts = scattered(round(density * 76 * width), (-38, -width / 2), (38, width / 2), seed)
    level = hall([(-40, -20, 90, -width / 2), (-40, width / 2, 90, 20)], high=(90, 20))
    positions = walk(level, starts, starts * (0, 1, 1) + (85, 0, 0), 12).positions[60:]
    is_inside = np.abs(positions[1:, :, 0]) < 8
    speeds = np.diff(positions[:, :, 0], axis=0)[is_inside] * 10
    return is_inside.sum(axis=1).mean() / (16 * width), speeds.mean()
