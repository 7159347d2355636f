"""Levels with planted faults, whose sizes come from the jump's formula."""

import math

import footwork as fw

GRAVITY, WALL = 9.81, 9.0


def jump_height(settings):
    return settings.jump.speed**2 / (2 * GRAVITY * settings.fall.gravity_scale)


def highest_ledge(settings):
    """A round bottom lands on an edge that is as far above the feet as the slope limit allows."""
    lip = settings.capsule.radius * (1 - math.cos(math.radians(settings.walk.max_slope)))
    return max(jump_height(settings) + lip, settings.mantle.max_height)


def widest_gap(settings):
    """For a level jump with no mantling: it leaves past one edge, and lands short of the other."""
    flight = 2 * settings.jump.speed / (GRAVITY * settings.fall.gravity_scale)
    overhang = settings.capsule.radius * math.sin(math.radians(settings.walk.max_slope))
    return settings.walk.max_speed * flight + 2 * overhang


def yard(width, length, openings=(), walled=True):
    """Ground at 0 over x from 0 to `length` and z within ±width/2, less rectangles.

    An opening is (x0, z0, x1, z1, depth); with no depth it has no bottom.
    """
    level, half = fw.LevelBuilder(), width / 2
    xs = sorted({0, length, *(x for each in openings for x in each[0:4:2])})
    zs = sorted({-half, half, *(z for each in openings for z in each[1:4:2])})
    for x0, x1 in zip(xs, xs[1:], strict=False):
        for z0, z1 in zip(zs, zs[1:], strict=False):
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


def faulty(settings, width=16, length=30, shift=0.0):
    """A hole behind a barrier, a deep pit, a shallow one, and two blocks; and the blocks' tops."""
    reach, barrier = highest_ledge(settings), length - 8
    hole = (length - 4 + shift, 2 + shift, length - 3 + shift, 3 + shift, None)
    deep = (6 + shift, -6, 8.5 + shift, -3.5, reach + 0.15)
    shallow = (6, 3 + shift, 9, 6 + shift, reach - 0.15)
    level = yard(width, length, [hole, deep, shallow])
    level.box((barrier, 0, -width / 2), (barrier + 0.5, 0.7 * jump_height(settings), width / 2))
    # The higher is far from all that would give a leg up to it.
    tops = [(length - 3, reach - 0.1, 1.5 - width / 2), (1.5, reach + 0.1, width / 2 - 1.5)]
    for name, (x, y, z) in zip(("low", "high"), tops, strict=True):
        level.box((x - 1, 0, z - 1), (x + 1, y, z + 1), name=name)
    return level.build(), hole, deep, tops


def distance_to(opening, point):
    x0, z0, x1, z1, _ = opening
    return math.hypot(max(x0 - point[0], point[0] - x1, 0), max(z0 - point[2], point[2] - z1, 0))
