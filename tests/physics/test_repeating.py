"""Snapshots, saves, copies and predictions of worlds with rigid bodies are exact."""

import copy
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from pytest import approx
from yards import CRATE, X, Y, Yard, Z, block, ground

import footwork as fw
from footwork.animation import Animator
from footwork.modes import Hull, Mode, Record, RigidBody, gravity, slide_to, step_rigid_body
from footwork.world.inside import hold_props


def busy_level():
    scene = (
        ground(12).stairs((-6, 0, 4), (-2, 2, 4), 3, 8).water(fw.BoxVolume((5, 0, 5), (9, 2, 9)))
    )
    scene.platform(block(3, 0.2, 3), (5, 0.5, -5), path=fw.Route([2 * Y], 1), name="lift")
    scene.prop(block(4, 0.1, 1), (-5, 0.6, -5), joints=fw.Hinge((0, 0, 0), Z), name="seesaw")
    return scene.prop(CRATE, (5, 0.7, -5)).build()


def busy(threads=1):
    random, world = np.random.default_rng(0), fw.World(busy_level(), threads=threads)
    for n, place in enumerate(random.uniform((-8, 2, -8), (8, 4, 8), (24, 3))):
        world.add_prop([CRATE, fw.SphereVolume((0, 0, 0), 0.4)][n % 2], place, bounce=0.3)
    world.add_prop(CRATE, (0, 4, 0), joints=fw.Rope(Y, (1, 3, 0), to="lift"))
    crowd = world.spawn_many(random.uniform((-8, 0.01, -8), (8, 0.01, 2), (70, 3)))
    crowd.press("ball", np.arange(70) < 2)
    play(world, 20)
    animator = Animator(crowd)
    animator.ragdoll(np.arange(70) > 66)
    play(world, 20)
    return world, animator


def play(world, ticks=90):
    """Returns all that a game would see."""
    seen = []
    for _ in range(ticks):
        angles = np.random.default_rng(world.tick // 25).uniform(0, 7, len(world.characters))
        world.characters.move(np.column_stack([np.cos(angles), 0 * angles, np.sin(angles)]))
        if world.tick == 60:
            world.props[5].remove()
            world.add_prop(CRATE, 3 * Y).add_impulse(50 * X)
            world.add_static(block(3, 1, 1), 2 * Z)
        events = world.step()
        seen += [events.kind.tolist(), events.impulse.tolist(), world.characters.positions.tolist()]
    return [*seen, [(*prop.position, *prop.rotation, *prop.velocity) for prop in world.props]]


@pytest.fixture(scope="module")
def expected():
    return play(busy()[0])


def test_any_number_of_threads_and_any_looking_give_the_same(expected):
    world, animator = busy(threads=3)
    _ = animator.positions, world.snapshot(), world.characters[0].predict(0.3)
    assert play(world) == expected


@pytest.mark.parametrize(
    "through", [lambda each: each, lambda each: fw.Snapshot.from_bytes(bytes(each))]
)
def test_a_snapshot_goes_on_bit_for_bit(expected, through):
    world, animator = busy()
    snapshot, pose = through(world.snapshot()), animator.positions[-1]
    for _ in range(2):
        assert play(world) == expected
        world.restore(snapshot)
        assert world.snapshot() == snapshot and animator.positions[-1] == approx(pose, abs=1e-9)


@pytest.mark.parametrize("tick", [1, 20, 21, 24, 25, 45])
def test_so_does_one_from_any_tick(expected, tick):
    world, _ = busy()
    play(world, tick)
    world.restore(fw.Snapshot.from_bytes(bytes(world.snapshot())))
    assert play(world, 90 - tick) == expected[3 * tick :]


def test_so_does_one_between_a_change_and_its_tick():
    world, animator = busy()
    world.props[3].teleport(5 * Y)
    world.platform("lift").remove()
    world.gravity = (1, -9, 0)
    animator.get_up()
    other = copy.deepcopy(world)
    assert play(world, 15) == play(other, 15)


@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_so_does_a_pickle_in_another_process(expected, method):
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        assert pool.submit(play, busy()[0]).result(120) == expected


INHERITED = []


def play_the_inherited():
    return play(INHERITED[0])


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_so_does_a_world_that_a_forked_process_inherits(expected):
    INHERITED[:] = busy()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(play_the_inherited).get(60) == expected


def test_so_does_a_saved_game(tmp_path):
    world, animator = busy()
    world.save(tmp_path / "a.save")
    loaded = fw.World.load(tmp_path / "a.save", busy_level())
    assert Animator(loaded.characters).positions[-1, :6] == approx(
        animator.positions[-1, :6], abs=1e-6
    )
    animator.detach()
    loaded = fw.World.load(tmp_path / "a.save", busy_level())
    assert play(loaded) == play(world)


def test_a_save_opens_in_a_patched_level_and_with_another_solver(tmp_path, monkeypatch):
    yard = Yard(ground().box((-2, 0, -2), (2, 1, 2)))
    yard.prop(Y, name="left")
    yard.prop((9, 4, 0), name="thrown").velocity = 20 * Y
    yard.run(1)
    yard.world.save(tmp_path / "a.save")
    patched = fw.World.load(tmp_path / "a.save", ground().prop(CRATE, 5 * Z, name="new").build())
    monkeypatch.setattr("rapier3d.__version__", "0.99")
    for world, height in ((patched, 0), (fw.World.load(tmp_path / "a.save", yard.world.level), 1)):
        for _ in range(60):
            world.step()
        assert world.prop("left").position.y == approx(height, abs=0.01)
        assert world.prop("thrown").position.y == approx(4 + 40 - 2 * 9.81, abs=0.1)
    assert patched.prop("new").position == approx(5 * Z, abs=0.01)


def test_a_prediction_pushes_props_as_the_real_run_does_and_moves_none():
    yard = Yard()
    crate, hero = yard.prop(2 * X), yard.hero((0, 0.005, 0))
    yard.run(1)
    before, predicted = yard.world.snapshot(), hero.predict(2, X)
    assert yard.world.snapshot() == before
    assert (
        yard.run(2, hero, watch=lambda: hero.position) == predicted
    ).all() and crate.position.x > 4


def test_a_snapshot_does_not_grow_with_the_level():
    sizes = []
    for cells in (40, 300):
        heights = np.sin(np.arange(cells + 1)[:, None] + 2 * np.arange(cells + 1)) / 20
        yard = Yard(fw.LevelBuilder().height_field(heights, 0.5))
        for n in range(50):
            yard.prop((3 + n % 7 * 2, 0.2, 3 + n // 7 * 2))
        yard.run(1)
        sizes.append(len(bytes(yard.world.snapshot())))
    assert sizes[1] == approx(sizes[0], rel=0.02)


def test_what_is_gone_leaves_nothing_behind():
    yard = Yard(ground(900))
    runner = yard.prop((0, 0, 0), friction=0)
    runner.velocity = 10 * X
    yard.run(2)
    size = len(bytes(yard.world.snapshot()))
    for prop in [yard.prop((n, 0, 9)) for n in range(0, 400, 2)]:
        yard.run(1 / 60)
        prop.remove()
    yard.run(20)
    assert len(bytes(yard.world.snapshot())) < 3 * size
    assert len(yard.world._simulation.physics.bodies.rigids) < 70


class BarrelState(Record):
    barrel: RigidBody
    has_begun: bool
    touches: int


class Barrel(Mode):
    name = "barrel"
    state: BarrelState

    def physics(self, mover, seconds):
        body, state = mover.body, self.state
        if body.jump_held:
            raise KeyError("a slip")
        if not state.has_begun:
            state.barrel.place(body.position + body.up * 0.5, body.facing, body.up, body.velocity)
        pull, state.has_begun = gravity(mover) + body.stick * 7, True
        state.touches = len(
            step_rigid_body(mover, state.barrel, Hull.sphere(0.5), seconds, acceleration=pull)
        )
        slide_to(mover, state.barrel.center + body.up * 0.5)


def test_a_user_s_mode_rides_a_body_among_the_props():
    yard = Yard(modes=[Barrel])
    hero, crate = yard.hero((0, 0.005, 0)), yard.prop(5 * X, mass=5, friction=0.1)
    hero.set_mode("barrel")
    yard.run(1, hero)
    state = hero.state_of("barrel")
    assert state.barrel.velocity.x == approx(5, rel=0.03) and state.touches
    other = pickle.loads(pickle.dumps(yard.world))
    assert play(yard.world, 0) == play(other, 0)
    predicted = other.characters[0].predict(1, X)
    assert (
        yard.run(1, hero, watch=lambda: hero.position) == predicted
    ).all() and crate.position.x > 7

    before = crate.position, crate.velocity
    hero.jump()
    with pytest.raises(KeyError):
        yard.world.step()
    assert (crate.position, crate.velocity) == before
    hero.stop_jumping()
    yard.run(0.1)
    assert crate.position.x == approx(before[0].x + before[1].x / 10, abs=0.05)


def test_props_that_are_held_stay_so_in_a_copy():
    world = hold_props(fw.World(ground().prop(CRATE, 2 * X + Y).build()))
    world.spawn((0, 0.005, 0))
    for each in (world, pickle.loads(pickle.dumps(world))):
        for _ in range(60):
            each.characters.move(X)
            each.step()
        assert each.props[0].position == (2, 1, 0) and each.characters[0].position.x < 1.25


def test_props_are_not_shown_platforms_that_have_all_gone():
    """They would read them from past the end of tables that have shrunk."""
    world = fw.World(fw.LevelBuilder().box((-9, -1, -9), (9, 0, 9)).build(), threads=1)
    empty, cube = world.snapshot(), fw.BoxVolume((0, 0, 0), (1, 1, 1))
    for height in range(20):
        world.add_platform(world.level, (0, 5 + height, 0))
    world.step()
    world.restore(empty)
    crate = world.add_prop(cube, (0, 0.5, 0))
    assert not len(world._simulation.scene.tables.platforms)
    for _ in range(60):
        world.step()
    assert abs(crate.position.y) < 0.01
