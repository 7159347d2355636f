"""Platforms, tracks, volumes and neighbours act the same however many of them there are."""

import numpy as np
import pytest
from brute_force import first_hits
from hypothesis import given
from properties import SEEDS, either_side, examples
from pytest import approx
from scenes import X, Y, Z, box, floor, instant
from scipy.spatial.distance import cdist, pdist
from scipy.spatial.transform import Rotation

import footwork as fw
from footwork.collision.box_tree import LEAF_SIZE
from footwork.collision.nearby import MOST_FENCES
from footwork.modes import SKIN
from footwork.movement import solids
from footwork.world.sensing import cast_fans

GROUND = fw.Level.from_triangles(floor(0, (-999, 999), (-999, 999)))
SLAB = box((-1, -0.2, -1), (1, 0, 1))
SOLID = instant(capsule={"solid": True})
# A tree's leaf fills, and the tables of platforms double.
COUNTS = pytest.mark.parametrize("count", [*either_side(2, LEAF_SIZE, 8, 16), 100])


def plots(random, count):
    """Places on the ground, at least 10 m apart and in no order."""
    x, z = np.divmod(random.choice(400, count, replace=False), 20)
    return np.outer(x, X) * 10 + np.outer(z, Z) * 10


def run(world, ticks):
    for _ in range(ticks):
        world.step()


@COUNTS
@examples(3)
@given(SEEDS)
def test_every_lift_holds_whoever_drops_on_it_until_it_is_removed(count, seed):
    random, world = np.random.default_rng(seed), fw.World(GROUND)
    places, rises = plots(random, count), np.outer(random.uniform(2, 9, count), Y)
    lifts = [world.add_platform(SLAB, place) for place in places]
    for lift, place in zip(lifts, places + rises, strict=True):
        lift.move_to(place)
    run(world, 2)
    riders = world.spawn_many(places + rises + Y)
    run(world, 40)
    assert riders.positions == approx(places + rises + SKIN * Y)
    for row in np.flatnonzero(random.random(count) < 0.5):
        lifts[row].remove()
        rises[row] = 0
    run(world, 100)
    assert riders.positions == approx(places + rises + SKIN * Y)


@COUNTS
@examples(3)
@given(SEEDS)
def test_every_wall_pushes_whoever_is_in_its_way(count, seed):
    random, world = np.random.default_rng(seed), fw.World(GROUND)
    places, speeds = plots(random, count), random.uniform(2, 4, count)
    for place, speed in zip(places, speeds, strict=True):
        route = fw.Route([9 * X], speed=speed, ease=False)
        world.add_platform(box((-0.2, 0, -1), (0, 3, 1)), place, path=route)
    people = world.spawn_many(places + X)
    run(world, 60)
    assert people.positions == approx(places + np.outer(speeds + 0.3, X), abs=0.011)


@COUNTS
@examples(3)
@given(SEEDS)
def test_rays_meet_platforms_wherever_they_have_gone(count, seed):
    random, world = np.random.default_rng(seed), fw.World(fw.Level.from_triangles([]))
    shapes, hero = random.normal(size=(count, 3, 3, 3)), world.spawn(0 * X, facing=Z)
    platforms = [world.add_platform(shape, 50 * Y) for shape in shapes]
    hero.set_mode("external")
    world.step()
    for _ in range(3):
        places, turns = random.uniform(-4, 4, (count, 3)), Rotation.random(count, rng=random)
        for platform, place, turn in zip(platforms, places, turns.as_quat(), strict=True):
            platform.move_to(place, turn)
        world.step()
        posed = shapes @ turns.as_matrix().swapaxes(1, 2)[:, None] + places[:, None, None]
        ways = 2 * random.choice(places, 30) + random.normal(size=(30, 3))
        fan = ways[:, [0, 2, 1]] * (-1, 1, 1)  # To its right, forward and up.
        hits = first_hits(posed.reshape(-1, 3, 3), 0 * ways, ways) / np.linalg.norm(ways, axis=1)
        assert cast_fans(world._simulation, np.arange(1), fan, 0.0)[0][0] == approx(hits.clip(0, 1))


@pytest.mark.parametrize("moving", [False, True])
@COUNTS
@examples(2)
@given(SEEDS)
@pytest.mark.slow
def test_everyone_catches_the_rail_beneath_them(count, moving, seed):
    places = plots(np.random.default_rng(seed), count) + 3 * Y
    level, rail = fw.LevelBuilder().level(GROUND), fw.LevelBuilder().track("rail", [-3 * X, 3 * X])
    for place in places:
        if moving:
            level.platform(rail.triangles(SLAB - 2 * Y).build(), place + 20 * Y)
        else:
            level.level(rail.build(), place)
    world = fw.World(level.build())
    for platform, place in zip(world.platforms, places, strict=False):
        platform.move_to(place)
    run(world, 2)
    people = world.spawn_many(places + Y, facing=X)
    run(world, 30)
    assert set(people.modes) == {"rail_slide"}
    assert people.positions[:, 2] == approx(places[:, 2])


@COUNTS
@examples(2)
@given(SEEDS)
def test_every_pool_and_gravity_field_acts_on_whoever_is_in_it(count, seed):
    random, level = np.random.default_rng(seed), fw.LevelBuilder()
    pools, rooms = np.split(plots(random, 2 * count), 2)
    pulls = random.normal(size=(count, 3))
    for pool, room, pull in zip(pools, rooms, pulls, strict=True):
        level.water(fw.BoxVolume(pool - 4, pool + 4))
        level.gravity(fw.DirectionalGravity(pull, fw.BoxVolume(room - 4, room + 4)))
    world = fw.World(level.build())
    swimmers, fallers = world.spawn_many(pools), world.spawn_many(rooms)
    run(world, 6)
    assert set(swimmers.modes) == {"swim"} and fallers.velocities == approx(pulls * 0.1)


@pytest.mark.parametrize("count", [*either_side(MOST_FENCES), 28])
@examples(4)
@given(SEEDS)
def test_a_solid_giant_walks_through_none_of_those_around_it(count, seed):
    random, world = np.random.default_rng(seed), fw.World(GROUND)
    angles = random.permutation(count) * 2 * np.pi / count
    gaps = random.uniform(0.01, 0.2, (count, 1))
    places = (3.3 + gaps) * (np.outer(np.cos(angles), X) + np.outer(np.sin(angles), Z)) + 3 * Y
    ring = world.spawn_many(places, SOLID.replace(fall={"gravity_scale": 0}))
    giant = world.spawn(0 * X, SOLID.replace(capsule={"radius": 3, "height": 9}))
    for way in random.normal(size=(20, 3)):
        giant.move(way)
        world.step()
        assert cdist(ring.positions[:, ::2], [giant.position[::2]]).min() > 3.3 - 0.001


@pytest.mark.parametrize("count", [*either_side(2, 4, 64), 4 * solids._MOST_OVERLAPS])
@pytest.mark.parametrize("giant", [False, True], ids=["small cells", "all in one cell"])
@examples(2)
@given(SEEDS)
def test_solids_that_rush_together_never_overlap(count, giant, seed):
    """The grid's buckets double with the count, and its cells are sized for the largest."""
    random, world = np.random.default_rng(seed), fw.World(GROUND)
    side = int(np.ceil(count**0.5))
    x, z = np.divmod(random.permutation(count), side)
    places = 0.7 * (np.outer(x, X) + np.outer(z, Z)) + random.uniform(-500, 500) * (X + Z)
    crowd = world.spawn_many(places, SOLID)
    if giant:
        world.spawn(900 * X, SOLID.replace(capsule={"radius": 30, "height": 60}))
    for _ in range(8):
        crowd.move(places.mean(axis=0) - crowd.positions)
        world.step()
    assert pdist(crowd.positions).min(initial=1) > 0.6 - 0.001


def test_solids_meet_where_the_grids_cell_numbers_wrap():
    world = fw.World(fw.Level.from_triangles(floor(0, (-4000, 4000))))
    starts = np.outer(np.arange(-3900, 3900, 2.6), X)
    left, right = world.spawn_many(starts, SOLID), world.spawn_many(starts + X, SOLID)
    for _ in range(10):
        left.move(X), right.move(-X)
        world.step()
    assert (right.positions - left.positions)[:, 0] == approx(0.61, abs=0.011)
