import copy
import gc
import weakref

import numpy as np
import pytest
from acrobatics import X, ground
from pytest import approx
from scipy.spatial.transform import Rotation

import footwork as fw
from footwork.world.events import _FEW_PIECES

SLAB = fw.LevelBuilder().box((-2, -0.2, -2), (2, 0, 2), name="slab").build()
WALL = fw.LevelBuilder().box((0, 0, -3), (0.2, 3, 3), name="wall").build()
DOOR = fw.LevelBuilder().box((-0.05, 0, 0), (0.05, 2.2, 1.2), name="door").build()


def run(world, ticks, *walkers):
    events = []
    for _ in range(ticks):
        for character, stick in walkers:
            character.move(stick)
        events += world.step()
    return events


@pytest.fixture
def world():
    return fw.World(ground().build())


class TestStaticPieces:
    def test_one_blocks_from_when_it_is_added_until_it_is_removed(self, world):
        hero = world.spawn((0, 0, 0))
        wall = world.add_static(WALL, (2, 0, 0), name="east")
        (hit,) = (e for e in run(world, 90, (hero, X)) if e.kind == "hit")
        assert hero.position.x == approx(1.695) and (hit.piece, hit.object) == (wall, "wall")
        assert [(c.piece, c.object) for c in hero.contacts] == [
            (world.pieces[0], "ground"),
            (wall, "wall"),
        ]
        wall.remove()
        other = world.add_static(SLAB, (0, 9, 0))
        run(world, 60, (hero, X))
        assert hero.position.x > 3 and not wall.alive and other.alive and wall.position == (2, 0, 0)

    @pytest.mark.parametrize("others", [0, _FEW_PIECES])
    def test_events_and_hits_that_are_read_late_name_the_piece_of_their_time(self, world, others):
        for _ in range(others):
            world.add_static(WALL, (20, 0, 0))
        slab, _ = world.add_static(SLAB, (0, 1, 0)), world.spawn((0, 1.02, 0))
        events, hits = world.advance(0.2), world.raycast_many([(1, 3, 0)], (0, -1, 0))
        slab.remove()
        world.add_static(WALL, (9, 0, 0))
        assert (events[0].piece, events[0].object, events.piece[0]) == (slab, "slab", slab.id)
        assert (hits[0].piece, hits[0].object, hits.piece[0]) == (slab, "slab", slab.id)

    def test_whoever_is_on_one_that_goes_falls_and_whoever_it_appears_in_is_pushed_out(self, world):
        slab = world.add_static(SLAB, (0, 3, 0))
        high, low = world.spawn((0, 3.005, 0)), world.spawn((5.9, 0, 0))
        run(world, 30)
        slab.remove()
        world.add_static(WALL, (6, 0, 0))
        run(world, 60)
        assert high.position.y == approx(0.005) and low.position.x == approx(5.695, abs=1e-3)

    @pytest.mark.parametrize("add", [fw.World.add_static, fw.World.add_platform])
    def test_it_brings_its_markup_and_takes_it_away(self, world, add):
        builder = fw.LevelBuilder().water(fw.BoxVolume((0, 0, -2), (4, 3, 2)))
        builder.gravity(fw.DirectionalGravity((0, 0, 5), fw.BoxVolume((10, 0, -2), (14, 9, 2))))
        builder.trigger(fw.SphereVolume((20, 1, 0), 1), name="bell").platform(
            SLAB, (30, 2, 0), name="raft"
        )
        quarter = fw.Quaternion.from_axis_angle((0, 1, 0), 90)  # Its +X is the world's -Z.
        piece = add(world, builder.build(), (1, 0, 0), quarter)
        swimmer, tilted, _ = world.spawn_many([(1, 0.5, -2), (1, 4, -12), (1, 0, -20)])
        events = run(world, 5)
        assert swimmer.mode == "swim" and tilted.up == approx((-1, 0, 0))
        assert [e.object for e in events if e.kind == "enter"] == ["bell"]
        assert world.platform("raft").position == approx((1, 2, -30))
        piece.remove()
        run(world, 90)
        assert swimmer.mode == "walk" and tilted.up == approx((0, 1, 0)) and len(world.pieces) == 1

    def test_a_level_in_pieces_is_walked_as_the_whole_is(self):
        level = fw.playground()
        whole, cut = fw.World(fw.Level.from_triangles(level.triangles)), fw.World(fw.Level([], "y"))
        for part in level._split():
            cut.add_static(part.triangles)
        crowds = [each.spawn_many(level.random_places(100)) for each in (whole, cut)]
        sticks = np.random.default_rng(0).normal(size=(100, 3))
        for each, crowd in zip((whole, cut), crowds, strict=True):
            run(each, 120, (crowd, sticks))
        assert crowds[1].positions == approx(crowds[0].positions, abs=1e-6)

    def test_adding_and_removing_link_nothing_anew_and_keep_nothing(self, world):
        world.spawn((0, 0, 0))
        world.step()
        program, shape = world._simulation.ticker._program, fw.LevelBuilder().level(SLAB).build()
        for piece in (
            world.add_platform(shape, (0, 5, 0)),
            world.add_trigger(fw.SphereVolume((0, 0, 0), 1)),
        ):
            world.step()
            piece.remove()
        shape, piece = weakref.ref(shape), None
        world.step()
        gc.collect()
        assert world._simulation.ticker._program is program and shape() is None

    def test_a_named_object_is_switched_off_and_on(self):
        world = fw.World(ground().box((2, 0, -3), (3, 2.5, 3), name="Wall").build().with_ledges())
        hero, before = world.spawn((0, 0, 0), facing=X), world.snapshot()
        world.set_solid("Wall", False)
        hero.jump()
        run(world, 120, (hero, X))
        assert hero.position.x > 4 and hero.mode == "walk" and world.raycast((1, 1, 1), X) is None
        world.restore(before)
        assert world.raycast((1, 1, 1), X).object == "Wall"

    @pytest.mark.parametrize(
        ("mistake", "message"),
        [
            (lambda w: w.set_solid("gruond", False), "did you mean 'ground'"),
            (lambda w: w.piece("x"), "choose from level"),
            (lambda w: w.pieces[0].remove(), "level cannot be removed"),
            (lambda w: w.raycast((0, 1, 0), X, layers="x"), "choose from default, character"),
            (lambda w: w.raycast((0, 1, 0), X, ignore="hero"), "characters, crowds and pieces"),
            (lambda w: w.near((0, 0, 0), 1, ignore=copy.deepcopy(w).pieces[0]), "another world"),
            (lambda w: w.add_trigger(SLAB), "BoxVolume or a SphereVolume"),
            (lambda w: w.add_static(SLAB, layer=3), "layer"),
            (lambda w: w.character("hero"), "unknown character"),
        ],
    )
    def test_mistakes_are_refused(self, world, mistake, message):
        before = world.snapshot()
        with pytest.raises(fw.InputError, match=message):
            mistake(world)
        assert world.snapshot() == before


class TestLayers:
    def test_a_gate_stops_one_team_and_a_wall_for_cameras_stops_nobody(self, world):
        world.add_static(WALL, (2, 0, 0), layer="red gate")
        world.add_static(WALL, (1, 0, 0), layer="camera")
        red = world.spawn(
            (0, 0, 0), fw.Settings(capsule={"collides_with": ["default", "red gate"]})
        )
        blue = world.spawn((0, 0, 1))
        run(world, 90, (red, X), (blue, X))
        assert red.position.x == approx(1.695) and blue.position.x > 3
        assert world.raycast((0, 2.5, 0), X).distance == approx(1)
        assert world.raycast((0, 2.5, 0), X, layers="red gate").distance == approx(2)

    def test_a_ghost_goes_through_solid_characters(self, world):
        ghost = world.spawn(
            (0, 0, 0), fw.Settings(capsule={"solid": True, "collides_with": ["default"]})
        )
        guard = world.spawn((1, 0, 0), fw.Settings(capsule={"solid": True}))
        run(world, 60, (ghost, X))
        assert ghost.position.x > 2 and guard.position.x == 1

    @pytest.mark.parametrize("speed", [0, 2, -2])
    def test_a_one_way_platform_is_jumped_through_and_stood_on(self, world, speed):
        route = fw.Route([(0, speed * 0.1, 0)], 0.2) if speed else None
        slab = world.add_platform(SLAB, (0, 0.9, 0), path=route, one_way=True)
        hero = world.spawn((-4, 0, 0))
        run(world, 70, (hero, X))
        run(world, 60)
        assert abs(hero.position.x) < 2 and hero.position.y == approx(0.005) and not hero.stuck
        hero.jump()
        run(world, 90)
        assert hero.floor.piece is slab


class TestTriggers:
    @pytest.mark.parametrize("speed", [1, 50, 3000])
    @pytest.mark.parametrize("who_moves", ["character", "trigger"])
    def test_nothing_is_fast_enough_to_skip_one(self, speed, who_moves):
        world = fw.World(fw.Level([], "y"), gravity=(0, 0, 0))
        hero, sheet = world.spawn((0, 0, 0)), fw.BoxVolume((1, -1, -1), (1.001, 3, 1))
        if who_moves == "character":
            trigger = world.add_trigger(sheet, name="line")
            hero.launch((speed, 0, 0))
        else:
            raft = world.add_platform(
                SLAB, (0, -1, 0), path=lambda tick: (-speed * tick / 60, -1, 0)
            )
            trigger = world.add_trigger(sheet, name="line", on=raft)
        events = [e for e in run(world, 100) if e.kind in ("enter", "exit")]
        assert [(e.kind, e.object, e.piece) for e in events] == [
            ("enter", "line", trigger),
            ("exit", "line", trigger),
        ]
        assert [e.tick for e in events] == approx(
            np.ceil(np.array([0.7, 1.301]) * 60 / speed), abs=1
        )

    def test_spawns_and_teleports_enter_and_exit_but_pass_through_nothing(self, world):
        for x in (0, 5, 10):
            world.add_trigger(fw.SphereVolume((x, 1, 0), 1), name=f"at {x}")
        hero = world.spawn((0, 0, 0))
        assert world.step().object.tolist() == ["at 0"] and not run(world, 5)
        hero.teleport((10, 0.005, 0))
        assert [(e.kind, e.object) for e in run(world, 5)] == [("exit", "at 0"), ("enter", "at 10")]
        world.add_trigger(fw.SphereVolume((10, 0, 0), 2), name="late")
        assert [(e.kind, e.object) for e in run(world, 5)] == [("enter", "late")]

    def test_markup_makes_them(self, tmp_path):
        (tmp_path / "a.obj").write_text(
            "o Floor\nv -9 0 -9\nv -9 0 9\nv 9 0 0\nf 1 2 3\n"
            "o Coin\nv 2 0 -1\nv 3 0 1\nv 3 2 -1\nv 2 2 1\nf 4 5 6\nf 4 6 7\nf 4 5 7\nf 5 6 7\n"
        )
        world = fw.World(
            fw.Level.load(tmp_path / "a.obj", markup={"object": {"Coin": {"kind": "trigger"}}})
        )
        events = run(world, 90, (world.spawn((0, 0, 0)), X))
        assert [(e.kind, e.object) for e in events] == [("enter", "Coin"), ("exit", "Coin")]


class TestRoutes:
    def test_a_lift_is_sent_from_stop_to_stop_by_the_short_way(self, world):
        route = fw.Route([(0, 3, 0), (0, 6, 0)], 3, pause=1, paused=True)
        lift, hero = world.add_platform(SLAB, (0, 0.5, 0), path=route), world.spawn((0, 0.505, 0))
        for stop, seconds in ((2, 2), (1, 1), (1, 0), (0, 1), (1, 1)):
            lift.go_to(stop)
            run(world, max(60 * seconds - 2, 0))
            assert lift.paused == (seconds == 0)
            run(world, 4)
            assert (lift.stop, lift.paused) == (stop, True) and hero.position.y == approx(
                0.505 + 3 * stop
            )
        with pytest.raises(fw.InputError, match="stop"):
            lift.go_to(3)

    def test_it_pauses_turns_back_and_goes_on(self, world):
        lift, heights = world.add_platform(SLAB, path=fw.Route([(0, 9, 0)], 1, ease=False)), []
        for command in (lift.resume, lift.pause, lift.resume, lift.reverse, lift.reverse):
            command()
            run(world, 60)
            heights.append(lift.position.y)
        assert heights == approx([1, 1, 2, 1, 2])

    def test_a_door_swings_about_its_hinge(self, world):
        route = fw.Route(
            swing=(0, 90, 0), hinge=(0, 0, 1.2), swing_speed=45, ease=False, paused=True
        )
        door = world.add_platform(DOOR, (5, 0, 0), path=route)
        door.go_to(1)
        for degrees in (45, 90, 90):
            run(world, 60)
            turn = Rotation.from_euler("y", degrees, degrees=True)
            assert door.rotation == approx(turn.as_quat())
            assert door.position == approx((5, 0, 1.2) - turn.apply((0, 0, 1.2)))

    @pytest.mark.parametrize("halts", [False, True])
    def test_one_that_halts_waits_for_whoever_is_under_it(self, world, halts):
        press = world.add_platform(
            SLAB, (0, 4, 0), path=fw.Route([(0, -3.7, 0)], 2, ease=False, halts=halts)
        )
        hero = world.spawn((0, 0, 0))
        assert any(event.kind == "crush" for event in run(world, 110)) != halts
        if halts:
            assert press.position.y - 0.2 == approx(1.81, abs=2 / 60)
            hero.teleport((5, 0, 0))
            run(world, 30)
            assert press.position.y - 0.2 == approx(0.81, abs=2 / 60)


def test_of_overlapping_fields_the_highest_priority_holds_and_then_the_latest(world):
    def field(strength, priority):
        return fw.DirectionalGravity(
            (0, -strength, 0), fw.SphereVolume((0, 0, 0), 99), priority=priority
        )

    def pull():
        hero = world.spawn((0, 50, 0))
        world.step()
        return -hero.velocity.y * 60

    world.gravity = field(1, 9)  # The world's own gives way to any other.
    world.add_gravity(field(2, 0))
    shapes = [fw.LevelBuilder().gravity(field(*each)).build() for each in ((3, 1), (4, 1), (5, 0))]
    first, second, third = map(world.add_static, shapes)
    pulls = [pull()]
    for piece in (second, first, third):
        piece.remove()
        pulls.append(pull())
    world.remove_gravity(field(2, 0))
    assert [*pulls, pull()] == approx([4, 3, 5, 2, 1])
