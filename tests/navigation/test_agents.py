"""Characters that are sent somewhere."""

import pickle

import numpy as np
import pytest
from networking import Game
from pytest import approx
from routes import FILES, arrivals, block, finish, interior, real_level, rooms, yard

import footwork as fw
from footwork.animation import Animator, BlendSpace, State, StateMachine, mannequin_clips
from footwork.modes.presets import PRESETS
from footwork.navigation import Navigator

LEVEL = rooms().box((3, 0, -9), (9, 1.6, -5)).build()
START, GOAL = (-6, 0, -6), (6, 1.6, -7)


def under_way(threads=1, count=40):
    world, settings = (
        fw.World(LEVEL, threads=threads),
        fw.Settings("smooth", capsule={"solid": True}),
    )
    navigator = Navigator(world, settings)
    starts, goals = navigator.pairs(count, 3, min_length=8)
    navigator.send(crowd := world.spawn_many(starts, settings), goals)
    finish(world, navigator, crowd, 1)
    return world, navigator, crowd


def after_a_while(world):
    for _ in range(200):
        world.step()
    return world.characters.positions


@pytest.mark.parametrize("preset", PRESETS)
def test_every_walking_model_arrives_and_stays(preset):
    world, settings, goal = fw.World(LEVEL), fw.Settings(preset), (6, 0, -3)
    navigator, hero = Navigator(world, settings), world.spawn(START, settings)
    assert navigator.status(hero) == "idle"
    navigator.send(hero, goal)
    assert navigator.status(hero) == "going"
    events = [(e.kind, e.character) for e in finish(world, navigator, hero) if e.kind != "land"]
    assert events[-1] == ("arrived", hero.id) and navigator.status(hero) == "arrived"
    assert after_a_while(world)[0] == approx(goal, abs=0.3)


@pytest.mark.parametrize("tick_rate", [30, 144])
def test_at_other_tick_rates(tick_rate):
    world = fw.World(LEVEL, tick_rate=tick_rate)
    navigator, hero = Navigator(world), world.spawn(START)
    navigator.send(hero, GOAL)
    finish(world, navigator, hero)
    assert navigator.status(hero) == "arrived" and hero.position == approx(GOAL, abs=0.3)


@pytest.mark.slow
@pytest.mark.parametrize("driver", ["rate-warped", "root-motion", "hinted"])
def test_with_an_animator(driver):
    world = fw.World(LEVEL)
    navigator, hero = Navigator(world), world.spawn(START)
    clips = mannequin_clips()
    strides = BlendSpace([clips["idle"], clips["walk"], clips["run"]])
    Animator(
        hero,
        StateMachine(
            [State("air", clips["fall"], modes="fall"), State("ground", strides, driver=driver)]
        ),
    )
    navigator.send(hero, GOAL)
    finish(world, navigator, hero)
    assert navigator.status(hero) == "arrived"


def test_one_that_is_held_back_ends_as_blocked():
    world, solid = (
        fw.World(rooms().box((-0.1, 0, 7), (0.1, 4, 9)).build()),
        fw.Settings(capsule={"solid": True}),
    )
    navigator, hero, _ = (
        Navigator(world, solid),
        world.spawn((-3, 0, 0), solid),
        world.spawn((0, 0, 0), solid),
    )
    navigator.send(hero, (3, 0, 0))
    assert finish(world, navigator, hero, 120)[-1].kind == navigator.status(hero) == "blocked"


@pytest.mark.parametrize("speed", [0.02, 0.3])
def test_one_that_is_thrown_back_or_is_slow_does_not_give_up(speed):
    world = fw.World(yard(40).build())
    navigator, hero = Navigator(world), world.spawn((0, 0, 0))
    navigator.send(hero, (5, 0, 0), speed=speed)
    finish(world, navigator, hero, 1)
    hero.teleport((-10, 0, 0))
    finish(world, navigator, hero, 200)
    assert navigator.status(hero) == "arrived"
    assert world.time == approx(1 + 14.75 / (speed * hero.settings.walk.max_speed), rel=0.1)


def test_one_that_a_cutscene_holds_goes_on_afterwards():
    world = fw.World(yard().build())
    navigator, hero = Navigator(world), world.spawn((0, 0, 0))
    navigator.send(hero, (5, 0, 0))
    hero.set_mode("external")
    finish(world, navigator, hero, 10)
    hero.set_mode("fall")
    finish(world, navigator, hero)
    assert navigator.status(hero) == "arrived"


def test_a_chase_round_a_wall():
    world = fw.World(LEVEL)
    navigator, quarry = Navigator(world), world.spawn((-3, 0, -3))
    chasers = world.spawn_many([(-8, 0, -8), (-8, 0, 8), (6, 1.6, -7)])
    navigator.send(quarry, (6, 0, 6), speed=0.5)
    navigator.send(chasers, quarry, within=0.5)
    while (going := navigator.status(chasers) == "going").any() and world.time < 20:
        before = quarry.position
        world.step()
        for chaser in np.flatnonzero(going & (navigator.status(chasers) != "going")):
            assert chasers[chaser].position.distance_to(before) < 0.5 + 0.6 + 0.1
    assert set(navigator.status(chasers)) == {"arrived"}
    navigator.send(chasers[0], quarry)
    quarry.despawn()
    world.step()
    assert navigator.status(chasers[0]) == "no_path"


def test_a_goal_that_is_moved_in_every_tick():
    world = fw.World(LEVEL)
    navigator, hero = Navigator(world), world.spawn(START)
    for tick in range(600):
        navigator.send(hero, goal := (7 - min(tick, 300) / 100, 1.6, -7))
        world.step()
    assert hero.position == approx(goal, abs=0.3)


def test_speed_mask_and_stop():
    world = fw.World(yard(40).build())
    navigator, crowd = Navigator(world), world.spawn_many(np.zeros((3, 3)))
    navigator.send(crowd, (35, 0, 0), speed=[1, 0.4, 1], mask=[True, True, False])
    finish(world, navigator, crowd, 3)
    top = fw.Settings().walk.max_speed
    assert crowd.velocities[:, 0] == approx([top, 0.4 * top, 0], abs=0.02)
    navigator.stop(crowd[0])
    assert navigator.status(crowd).tolist() == ["idle", "going", "idle"]
    after_a_while(world)
    assert crowd[0].velocity.length() < 0.01


def test_two_navigators_steer_in_one_world():
    world, small = fw.World(rooms(0.5).build()), fw.Settings(capsule={"radius": 0.15})
    large, mouse = world.spawn((-4, 0, 0)), world.spawn((-4, 0, 0), small)
    (first := Navigator(world)).send(large, (4, 0, 0))
    world.step()
    Navigator(world, small).send(mouse, (4, 0, 0))
    Navigator(world, links=())  # Which lets go of bakes that nobody needs.
    arrived = [e.character for e in finish(world, first, world.characters) if e.kind == "arrived"]
    assert arrived == [mouse.id, large.id]


def test_a_bake_that_nobody_needs_is_let_go():
    world = fw.World(yard(3).build())
    for speed in range(1, 6):
        Navigator(world, fw.Settings(walk={"max_speed": speed}))
    assert len(world._simulation.system_named("navigation").live_bakes) == 1


def test_snapshots_copies_saves_and_threads_all_go_on_alike(tmp_path):
    world, _, _ = under_way()
    snapshot, copy = world.snapshot(), pickle.loads(pickle.dumps(world))
    world.save(tmp_path / "game.save")
    expected = after_a_while(world)
    (elsewhere := fw.World(LEVEL)).restore(fw.Snapshot.from_bytes(bytes(snapshot)))
    world.add_static(block((-1, 0, -1), (1, 4, 1)))
    after_a_while(world)
    world.restore(snapshot)
    for other in (world, copy, elsewhere, fw.World.load(tmp_path / "game.save", LEVEL)):
        assert np.array_equal(after_a_while(other), expected)


def test_threads_make_no_difference():
    assert np.array_equal(*(after_a_while(under_way(threads, 300)[0]) for threads in (1, 3)))


@pytest.mark.slow
def test_a_servers_agents_reach_its_clients():
    game = Game(lambda: fw.World(LEVEL, threads=1), start=(-8, 0, 8))
    world = game.server.world
    Navigator(world).send(world.spawn(START), GOAL)
    game.run(600)
    assert np.linalg.norm(game.client.world.characters.positions - GOAL, axis=1).min() < 0.3


@pytest.mark.parametrize(
    ("make", "options", "message"),
    [
        (lambda world: fw.World(LEVEL).spawn(START), {}, "another world"),
        (lambda world: world.spawn(START, fw.Settings(capsule={"radius": 0.5})), {}, "may not fit"),
        (lambda world: world.spawn(START), {"speed": 3}, "share of the top speed"),
        (lambda world: [world.spawn(START)], {}, "a Character or a Crowd"),
    ],
)
def test_bad_input(make, options, message):
    world = fw.World(yard(7).build())
    with pytest.raises(fw.InputError, match=message):
        Navigator(world).send(make(world), (0, 0, 0), **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    "preset",
    ["smooth", *(pytest.param(n, marks=pytest.mark.soak) for n in ("arcade", "realistic"))],
)
def test_random_paths_are_walked_to_the_end_in_a_cluttered_house(preset):
    assert arrivals(interior(5), preset, 1000, 5)["arrived"] >= 995


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(n, marks=pytest.mark.slow if n == "dungeon" else pytest.mark.soak)
        for n in FILES
    ],
)
def test_random_paths_are_walked_to_the_end_on_real_levels(data, name):
    assert arrivals(real_level(data, name), "smooth", 1000, 5)["arrived"] >= 995
