"""Levels to find ways through, and the walking of those ways."""

from collections import Counter

import numpy as np
from scipy.spatial.transform import Rotation

import footwork as fw
from footwork.navigation import Navigator

CLEARANCE = 0.3 + 0.005  # The default capsule's radius, and the gap that it keeps.
FILES = {
    "dungeon": ("recast_dungeon.obj", {}),
    "nav_test": ("recast_nav_test.obj", {}),
    "undulating": ("recast_undulating.obj", {}),
    "avian": ("avian_character_controller_demo.glb", {}),
    "gdquest": ("gdquest_playground.glb", {}),
    "map01": ("box3d_test_map01.obj", {}),
    "voxel": ("box3d_voxel_mesh_01.obj", {"file_up": "z", "scale": 0.01}),
    "zdm2": ("sauerbraten_zdm2.glb", {}),
}


def real_level(data, name):
    file, options = FILES[name]
    return fw.Level.load(data / "levels" / file, **options)


def yard(half=10):
    return fw.LevelBuilder().box((-half, -1, -half), (half, 0, half), name="ground")


def block(low, high):
    return fw.LevelBuilder().box(low, high).build()


def turned_box(size, at, degrees):
    """It stands on `at`."""
    x, y, z = size
    corners = block((-x / 2, 0, -z / 2), (x / 2, y, z / 2)).triangles.reshape(-1, 3).copy()
    return (Rotation.from_euler("y", degrees, degrees=True).apply(corners) + at).reshape(-1, 3, 3)


def rooms(door=1.0):
    """Two rooms, whose wall at x = 0 has a doorway at z = 0 and another at z = 8."""
    level = yard()
    for north, south in ((-10, -door / 2), (door / 2, 7.5), (8.5, 10)):
        level.box((-0.1, 0, north), (0.1, 4, south), name="wall")
    return level


def interior(seed, furniture=70):
    """A house of two storeys and six rooms each, with furniture at every angle."""
    random, house = np.random.default_rng(seed), fw.LevelBuilder()
    house.box((0, -0.3, 0), (21, 0, 12)).stairs((19.5, 0, 2), (19.5, 3, 7), 1.4, 17)
    for low, high in (((0, 0), (18.8, 12)), ((18.8, 7), (21, 12))):
        house.box((low[0], 2.8, low[1]), (high[0], 3, high[1]), name="upper floor")
    house.box((0, 5.8, 0), (21, 6, 12), name="roof")
    for x, z, far_x, far_z in ((0, 0, 21, 0), (0, 12, 21, 12), (0, 0, 0, 12), (21, 0, 21, 12)):
        house.box((x, 0, z), (far_x, 6, far_z), name="outer wall")
    for floor in (0, 3):
        for along, place, start in [(2, x, z) for x in (6, 12, 18) for z in (0, 6)] + [
            (0, 6, x) for x in (0, 6, 12)
        ]:
            door, width = start + random.uniform(0.5, 4.4), random.uniform(0.75, 1.1)
            spans = (start, door, 0), (door, door + width, 2.05), (door + width, start + 6, 0)
            for first, last, bottom in spans:
                low, high = [place - 0.06, floor + bottom, first], [place + 0.06, floor + 2.8, last]
                house.box(low[:: along - 1], high[:: along - 1], name="wall")
        for _ in range(furniture // 2):
            at = np.array([random.uniform(0.5, 17.5), floor, random.uniform(0.5, 11.5)])
            _furnish(house, random, at, random.uniform(0, 180))
    return house.build()


def _furnish(house, random, at, degrees):
    sizes = {"sofa": (2, 0.8, 0.9), "shelf": (1.2, 2, 0.35), "rug": (2, 0.03, 1.4)}
    sizes |= {"stool": (0.4, 0.45, 0.4), "box": (0.5, 0.25, 0.6), "lamp": (0.08, 1.7, 0.08)}
    name = random.choice([*sizes, "table"])
    if name != "table":
        house.triangles(turned_box(sizes[name], at, degrees), name=str(name))
        return
    house.triangles(turned_box((1.4, 0.05, 0.8), at + (0, 0.72, 0), degrees), name="table")
    turn = Rotation.from_euler("y", degrees, degrees=True)
    for leg in turn.apply([(x, 0, z) for x in (-0.65, 0.65) for z in (-0.35, 0.35)]):
        house.triangles(turned_box((0.05, 0.72, 0.05), at + leg, degrees), name="table")


def town(houses, half=1000):
    """Blocks of 8 by 10 m, on a grid of streets in the middle of a plain."""
    level, side = yard(half), round(houses**0.5)
    for number in range(houses):
        at = np.multiply((number // side - side / 2, 0, number % side - side / 2), 18)
        level.triangles(turned_box((8, 6, 10), at, number * 37), name="house")
    return level.build()


def finish(world, navigator, characters, seconds=90):
    """Step until none is going. Returns the events."""
    events, end = [], world.time + seconds
    while world.time < end and np.any(navigator.status(characters) == "going"):
        events += world.step()
    return events


def sent(level, start, goal, settings=None, seconds=90, **options):
    """One character's path, its status in the end, and the modes that it was in."""
    world = fw.World(level, threads=1, **options)
    navigator, hero = Navigator(world, settings), world.spawn(start, settings)
    path, modes = navigator.path(start, goal), set()
    navigator.send(hero, goal)
    while navigator.status(hero) == "going" and world.time < seconds:
        world.step()
        modes.add(hero.mode)
    assert navigator.status(hero) != "arrived" or hero.position.distance_to(goal) < 0.5
    return path, navigator.status(hero), modes


def arrivals(level, preset, count, seed):
    """How the walks between random pairs of places end. An arrival is checked by position."""
    world, settings = fw.World(level), fw.Settings(preset)
    navigator = Navigator(world, settings)
    starts, goals = navigator.pairs(count, seed)
    crowd = world.spawn_many(starts, settings)
    navigator.send(crowd, goals)
    ends = np.full(count, "going", "U9")
    while (ends == "going").any() and world.time < 900:
        for _ in range(10):
            world.step()
        statuses, is_there = (
            navigator.status(crowd),
            np.linalg.norm(crowd.positions - goals, axis=1) < 0.6,
        )
        statuses = np.where((statuses == "arrived") & ~is_there, "elsewhere", statuses)
        has_ended = (ends == "going") & (statuses != "going")
        ends[has_ended] = statuses[has_ended]
        crowd.despawn(has_ended)
    return Counter(ends.tolist())
