"""Swimming, flying and being moved from outside, and the contract that all modes keep."""

import ast
import inspect

import numpy as np
import pytest
import trimesh
from pytest import approx
from scenes import X, Y, Z, box, floor

import footwork as fw
from footwork.modes import ledge_path
from footwork.modes.registry import BUILT_IN
from footwork.testing import Input, check_mode


def pool(bank=0.3, **options):
    """Water up to 0 for x < 8, with a bank at +X, a beach at -X, and a floor 5 down."""
    yard = fw.LevelBuilder().box((-30, -6, -9), (8, -5, 9))
    yard.box((8, -6, -9), (20, bank, 9), name="bank").ramp(
        (-5, -5, 0), (-25, 1, 0), 18, name="beach"
    )
    return fw.World(yard.water(fw.BoxVolume((-30, -5, -9), (8, 0, 9))).build(), **options)


def run(world, hero, ticks, move=(0, 0, 0)):
    events = []
    for _ in range(ticks):
        hero.move(move)
        events += world.step()
    return events


def changes(events):
    return [(event.mode, event.reason) for event in events if event.kind == "mode"]


class TestSwim:
    @pytest.mark.parametrize("depth", [0.5, 0.75, 0.9])
    def test_a_diver_comes_up_and_floats_at_its_depth(self, depth):
        world = pool()
        hero = world.spawn(3 * Y, fw.Settings(swim={"float_depth": depth}))
        events = run(world, hero, 900)
        assert changes(events) == [("swim", "deep water")]
        (splash,) = [event for event in events if event.kind == "splash"]
        assert splash.speed == approx((2 * 9.81 * (3 + 0.65 * 1.8)) ** 0.5, abs=0.17)
        assert hero.position.y == approx(-1.8 * depth, abs=0.001)

    def test_speed_diving_and_surfacing(self):
        world = pool()
        hero = world.spawn(-1.35 * Y)
        run(world, hero, 150, Z)
        assert hero.velocity == approx(3 * Z, abs=0.01)
        run(world, hero, 240, -Y)
        assert hero.position.y == approx(-4.995)
        assert changes(run(world, hero, 300, Y)) == []
        assert hero.position.y == approx(-1.35, abs=0.01)

    @pytest.mark.parametrize("preset", ["smooth", "classic", "instant"])
    @pytest.mark.parametrize("bank", [-0.5, 0.0, 0.59, 0.7])
    def test_climbing_out_at_an_edge(self, bank, preset):
        world = pool(bank)
        hero = world.spawn((5, -1.35, 0), fw.Settings(preset))
        run(world, hero, 200, X)
        assert (hero.mode == "walk" and hero.floor.object == "bank") == (bank <= 0.6)

    def test_out_by_the_beach_and_in_again(self):
        world = pool()
        hero = world.spawn((-12, -1.35, 0))
        assert [mode for mode, _ in changes(run(world, hero, 210, -X))] == ["swim", "fall", "walk"]
        assert changes(run(world, hero, 400, X))[0] == ("swim", "deep water")

    def test_jumping_from_the_surface(self):
        world = pool()
        hero = world.spawn(-1.35 * Y)
        run(world, hero, 10)
        hero.jump()
        run(world, hero, 31)
        assert hero.position.y == approx(-1.35 + 1.274, abs=0.003)

    def test_disabled_it_walks_on_the_bottom(self):
        world = pool(disabled_modes=["swim"])
        hero = world.spawn(Y)
        run(world, hero, 120)
        assert hero.mode == "walk" and "swim" not in world.modes
        with pytest.raises(fw.InputError, match="disabled mode 'swim'"):
            hero.set_mode("swim")

    def test_a_planet_s_sea(self):
        level = fw.LevelBuilder().water(fw.SphereVolume((0, 0, 0), 20)).build()
        world = fw.World(level, gravity=fw.PointGravity((0, 0, 0)))
        hero = world.spawn((13, 13, 13))
        run(world, hero, 600)
        assert hero.position.length() == approx(20 - 1.35, abs=0.001)


def test_flying_holds_its_height_and_slides_along_floors():
    world = fw.World(fw.Level.from_triangles(floor()))
    hero = world.spawn((0, 0, 0))
    hero.set_mode("fly")
    assert hero.mode == "walk"
    run(world, hero, 12, Y)
    assert hero.velocity == approx(4 * Y) and not hero.grounded
    run(world, hero, 60)
    assert hero.velocity == (0, 0, 0) and hero.position.y == approx(0.805)
    run(world, hero, 120, X - Y)
    assert hero.position.y == approx(0.005) and hero.velocity == approx(8 * X / 2**0.5, abs=0.01)
    hero.teleport((0, 0, 0))
    run(world, hero, 1)
    assert hero.mode == "fly"


def test_something_else_owns_the_body_and_hands_it_back():
    level = fw.Level.from_triangles([*floor(), *box((2, 0, -1), (3, 3, 1))])
    world = fw.World(level)
    hero = world.spawn((0, 0, 0))
    with pytest.raises(fw.InputError, match="external"):
        hero.drive(X)
    hero.set_mode("external")
    hero.drive((3.1, 1, 0), facing=X)
    hero.move(Z)
    world.advance(0.1)
    assert (hero.position, hero.facing) == (approx((3.1, 1, 0)), (1, 0, 0))
    run(world, hero, 30, Z)
    assert hero.position == approx((3.1, 1, 0))
    hero.drive((3.15, 1, 0))
    world.step()
    hero.set_mode("fall")
    world.step()
    assert hero.velocity.x == approx(3) and hero.position.x == approx(3.305 + 0.05)


def busy_level():
    yard = fw.LevelBuilder().level(fw.playground())
    yard.platform(box((-2, 0, -2), (2, 0.2, 2)), (3, 0, 1), path=fw.Route([X + Y], spin=40 * Y))
    yard.gravity(fw.PointGravity((6, 5, -6), radius=5))
    return yard.triangles(trimesh.creation.icosphere(3, 2).triangles + (6, 5, -6)).build()


@pytest.mark.parametrize("name", [name for name in BUILT_IN if name not in ("ragdoll", "get_up")])
@pytest.mark.slow
def test_the_contract_in_the_playground(name):
    check_mode(name)


@pytest.mark.parametrize(
    "name", ["walk", "fall", "swim", "fly", "external", "roll", "levitation_ball"]
)
@pytest.mark.parametrize("start", [(0, 0, 0), (6, 7.5, -6)], ids=["by a platform", "on a planet"])
@pytest.mark.slow
def test_the_contract(name, start):
    level = fw.LevelBuilder().level(busy_level())
    if name == "swim":
        level.water(fw.BoxVolume((-9, 0, -12), (12, 9, 9)))
    check_mode(name, level.build(), start)


def test_the_contract_through_a_climb_out_of_water():
    check_mode("swim", pool().level, (5, 1, 0), inputs=lambda tick: Input((1, 0, 0.2)))


@pytest.mark.parametrize("source", [*BUILT_IN.values(), ledge_path])
def test_built_in_modes_use_only_the_public_interface(source):
    for node in ast.walk(ast.parse(inspect.getsource(inspect.getmodule(source)))):
        is_an_import = isinstance(node, ast.ImportFrom) and node.module.startswith("footwork")
        if is_an_import and node.module != ledge_path.__name__:
            assert {name.name for name in node.names} <= {*fw.__all__, *fw.modes.__all__}
        assert not (isinstance(node, ast.Attribute) and node.attr.startswith("_"))
        assert not (isinstance(node, ast.Attribute) and node.attr == "work")


@pytest.mark.slow
def test_replay_with_a_platform_moves_modes_and_neighbours():
    level, solid = busy_level(), fw.Settings(capsule={"solid": True})

    def new_world():
        world = fw.World(level)
        world.add_platform(box((-1, 0, -1), (1, 1, 1)), (-3, 0, 0))
        return world

    def play(world, ticks):
        crowd = world.characters
        for tick in range(world.tick, world.tick + ticks):
            crowd.move((np.cos(tick / 70), 0.2, np.sin(tick / 45)))
            crowd.crouch(200 < tick < 260)
            crowd.jump(np.arange(3) == tick % 83)
            world.platforms[-1].move_to((np.sin(tick / 30) * 2 - 3, 0, 0))
            if tick % 130 == 20:
                crowd[0].add_move(fw.CurveMove(6 * X, 0.7, [(0, 0), (0.4, 1), (1, 0)]))
            if tick in (400, 470):
                crowd[1].set_mode("fly" if tick == 400 else "fall")
            if tick == 500:
                world.gravity = (2, -9, 0)
            yield list(world.step())

    world = new_world()
    world.spawn_many([(3, 0.2, 1), (3.7, 0.2, 1), (-1.5, 0, 0)], solid)
    saved, events = [bytes(world.snapshot())], []
    for happened in play(world, 600):
        events.append(happened)
        saved.append(bytes(world.snapshot()))
    for tick in range(600):
        fresh, ticks = new_world(), 600 - tick if tick % 25 == 0 else min(10, 600 - tick)
        fresh.restore(fw.Snapshot.from_bytes(saved[tick]))
        assert list(play(fresh, ticks)) == events[tick : tick + ticks]
        assert bytes(fresh.snapshot()) == saved[tick + ticks]
