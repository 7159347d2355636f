"""Solid agents, against what people do. The cases of RiMEA are in `benchmarks/crowds.py` too."""

import numpy as np
import pytest
from pytest import approx
from routes import finish, yard
from walkways import (
    PEDESTRIAN,
    corridor,
    doorway,
    flow,
    hall,
    scattered,
    speed_at,
    through_a_door,
    walk,
    weidmann,
)

import footwork as fw
from footwork.navigation import Navigator, Trajectories

SOLID = fw.Settings(capsule={"solid": True})


@pytest.mark.parametrize("width", [1.0, 1.5, 2.0])
def test_the_flow_through_a_door_is_that_of_people(width):
    run = through_a_door(width, seed=11)
    assert 1.6 <= flow(run) / width <= 2.1 and run.nearest >= 0.4


@pytest.mark.slow
@pytest.mark.parametrize("density", [0.5, 1, 2, 3])
def test_speed_falls_with_density_as_weidmann_found(density):
    measured, speed = speed_at(density, seed=11)
    assert measured == approx(density, rel=0.1) and speed == approx(weidmann(measured), abs=0.15)


@pytest.mark.slow
@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.soak) for n in range(1, 20))]
)
def test_two_crowds_clear_one_door_from_both_sides(seed):
    run = through_a_door(2.0, seed, 75, against=75)
    assert np.isfinite(run.crossed).all() and run.nearest >= 0.4


@pytest.mark.parametrize(("count", "against"), [(2, 0), (1, 1), (60, 0), (8, 8)])
def test_default_solid_characters_all_pass_a_narrow_door(count, against):
    assert np.isfinite(through_a_door(1.0, 0, count, against, settings=SOLID).crossed).all()


@pytest.mark.slow
@pytest.mark.parametrize("width", [pytest.param(1.0, marks=pytest.mark.soak), 1.2])
def test_no_arch_stands_and_nobody_gives_up_in_a_long_queue(width):
    run = through_a_door(width, 0, 300, settings=SOLID, seconds=600)
    assert np.isfinite(run.crossed).all() and "blocked" not in run.statuses


def test_the_set_speed_holds_along_stairs():
    level = yard(15).stairs((0, 0, 0), (8, 6, 0), 2, 30).box((8, 0, -1), (14, 6, 1)).build()
    x = walk(level, np.array([(-4.0, 0, 0)]), (13, 6, 0), 30).positions[:, 0, 0]
    assert 0.1 * ((x > 0) & (x < 8)).sum() == approx(10 / 1.34, rel=0.05)


@pytest.mark.parametrize("count", [2, 4, 24])
def test_a_perfect_ring_does_not_lock(count):
    angles = np.arange(count) * 2 * np.pi / count
    starts = 6 * np.column_stack([np.cos(angles), 0 * angles, np.sin(angles)])
    assert set(walk(yard().build(), starts, -starts, 60).statuses) == {"arrived"}


def test_counterflow_forms_lanes():
    east = scattered(60, (-20, -2), (-2, 2), 0)
    starts = np.concatenate([east, scattered(60, (2, -2), (20, 2), 1)])
    run = walk(
        corridor(4), starts, starts * (0, 1, 1) - np.sign(starts) * (38, 0, 0), 120, leave_at=25
    )
    assert np.isfinite(run.crossed).all()
    # Whoever is next ahead in one's own track goes the same way. With no lanes, half would.
    x, _, z = run.positions[130].T
    is_eastbound, is_mixed = np.arange(120) < 60, np.abs(x) < 6
    ahead = (x - x[:, None]) * np.where(is_eastbound, 1, -1)[:, None]
    leaders = np.where((ahead > 0) & (np.abs(z - z[:, None]) < 0.3), ahead, np.inf).argmin(axis=1)
    assert is_mixed.sum() > 40 and (is_eastbound[leaders] == is_eastbound)[is_mixed].mean() > 0.75


@pytest.mark.parametrize("settings", [PEDESTRIAN, SOLID])
def test_there_is_room_to_stand_at_a_shared_goal(settings):
    world, radius = fw.World(yard(20).build()), settings.capsule.radius
    crowd = world.spawn_many(scattered(50, (-18, -6), (-8, 6), 0, radius), settings)
    (navigator := Navigator(world, settings)).send(crowd, (5, 0, 0))
    finish(world, navigator, crowd)
    furthest = np.linalg.norm(crowd.positions - (5, 0, 0), axis=1).max()
    assert set(navigator.status(crowd)) == {"arrived"} and furthest < 4 * radius * 50**0.5


def test_a_gathering_leaves_the_door_to_it_free():
    world = fw.World(doorway(1.0))
    crowd = world.spawn_many(scattered(40, (-9, -4), (-3, 4), 0, 0.3), SOLID)
    (navigator := Navigator(world, SOLID)).send(crowd, (4.5, 0, 0))
    finish(world, navigator, crowd, 200)
    assert set(navigator.status(crowd)) == {"arrived"} and crowd.positions[:, 0].min() > 0.3


@pytest.mark.parametrize("settings", [PEDESTRIAN, SOLID])
@pytest.mark.parametrize(
    ("level", "goal"),
    [
        (doorway(1.0), (1.5, 0, 0)),
        (doorway(1.4, length=9), (8, 0, 0)),
        (hall([(0, -20, 0.3, 3), (1.6, -20, 9, 20), (0, 4.4, 9, 20)]), (1, 0, 0)),
    ],
    ids=["past a door", "in a passage", "round a corner"],
)
def test_a_gathering_takes_the_shape_of_the_room_that_there_is(level, goal, settings):
    world, radius = fw.World(level), settings.capsule.radius
    crowd = world.spawn_many(scattered(30, (-9, -4), (-3, 4), 0, radius), settings)
    (navigator := Navigator(world, settings, links=())).send(crowd, goal)
    finish(world, navigator, crowd, 120)
    assert set(navigator.status(crowd)) == {"arrived"}
    apart = np.linalg.norm(crowd.positions - crowd.positions[:, None], axis=2)
    group = np.linalg.norm(crowd.positions - goal, axis=1) < 0.5
    for _ in crowd.ids:
        group = (apart[group] < 5 * radius).any(axis=0)
    assert group.all()


@pytest.mark.parametrize("has_left", [False, True])
def test_nobody_arrives_through_a_wall_or_at_one_who_has_left_the_goal(has_left):
    """The only way in is a passage beside the goal, and someone stands in it."""
    world = fw.World(hall([(-1, 0.3, 6, 0.35), (-1, -20, 6, -0.3), (-9, 0.3, -1, 20)]))
    navigator, goal = Navigator(world, PEDESTRIAN, links=()), (1.6, 0, 0.6)
    first, second = (world.spawn(at, PEDESTRIAN) for at in (goal, (-4, 0, 0)))
    navigator.send(first, goal)
    finish(world, navigator, first)
    if has_left:
        first.teleport((5, 0, 0))
    else:
        world.spawn((2.2, 0, 0), PEDESTRIAN)
    navigator.send(second, goal)
    finish(world, navigator, second, 120)
    assert navigator.status(first) == "arrived" and navigator.status(second) == "blocked"


@pytest.mark.parametrize("settings", [PEDESTRIAN, SOLID])
@pytest.mark.parametrize("count", [2, 7])
def test_a_row_of_bystanders_is_walked_round(settings, count):
    world, apart = fw.World(yard().build()), 2 * settings.capsule.radius + 0.2
    world.spawn_many(np.outer(np.arange(count) - (count - 1) / 2, (0, 0, apart)), settings)
    navigator, hero = Navigator(world, settings), world.spawn((-4, 0, 0), settings)
    navigator.send(hero, (4, 0, 0))
    finish(world, navigator, hero, 20)
    assert navigator.status(hero) == "arrived"


@pytest.mark.parametrize("settings", [PEDESTRIAN, SOLID])
def test_nobody_makes_way_by_stepping_off_a_bridge(settings):
    level = fw.LevelBuilder().box((-40, -1, -1.2), (40, 0, 1.2)).build()
    west = scattered(20, (-14, -1.1), (-2, 1.1), 0, settings.capsule.radius)
    starts = np.concatenate([west, west * (-1, 1, 1)])
    run = walk(level, starts, np.sign(starts) * (-38, 0, 0), 200, settings, leave_at=20)
    assert np.isfinite(run.crossed).all() and run.positions[:, :, 1].min() > -0.1


def test_one_person_walks_40_m_in_the_time_that_rimea_gives():
    run = walk(corridor(2), np.array([(-20.0, 0, 0)]), (30, 0, 0), 60, line=20)
    assert run.crossed[0] == approx(40 / 1.34, abs=0.4)


def test_trajectories_are_a_table_in_metres_along_the_ground(tmp_path):
    world = fw.World(yard().build())
    crowd = world.spawn_many([(0, 0, 2), (0, 0, 5)], fw.Settings("instant", walk={"max_speed": 2}))
    trajectories = Trajectories(crowd, every=30)
    for tick in range(60):
        crowd.move((1, 0, 0))
        world.step()
        crowd.despawn([False, tick == 40])
        trajectories.capture()
    trajectories.save(tmp_path / "walk.txt")
    rows = [(0, 0, 0, -2), (0, 1, 1, -2), (0, 2, 2, -2), (1, 0, 0, -5), (1, 1, 1, -5)]
    assert np.loadtxt(tmp_path / "walk.txt")[:, :4] == approx(np.array(rows), abs=1e-3)
    assert "# framerate: 2.0\n# id frame x/m y/m z/m" in (tmp_path / "walk.txt").read_text()
