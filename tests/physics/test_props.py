"""Props by themselves, against formulas."""

import json
import subprocess
import sys

import numpy as np
import pytest
import trimesh
from pytest import approx
from scenes import slope, tiles
from yards import CRATE, PLACES, G, X, Y, Yard, Z, block, ground

import footwork as fw

anywhere = pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
BALL = fw.SphereVolume((0, 0, 0), 0.3)


@anywhere
def test_it_falls_lands_with_its_momentum_and_sleeps(place):
    yard = Yard(**place)
    crate = yard.prop(5 * Y)
    assert yard.run(0.5, watch=lambda: yard.at(crate)[1])[-1] == approx(5 - G / 8, abs=0.015)
    yard.run(3)
    assert crate.asleep and yard.at(crate) == approx((0, 0, 0), abs=0.02)
    hit = yard.kinds("impact")[0]
    assert (hit.prop, hit.character, hit.object, hit.surface) == (crate, None, "ground", "stone")
    assert hit.impulse == approx(20 * np.sqrt(2 * G * 5), rel=0.05)


@pytest.mark.parametrize("rate", [30, 60, 144])
@pytest.mark.parametrize("friction", [0.2, 0.6])
def test_it_slides_as_far_as_its_friction_says(friction, rate):
    yard = Yard(tick_rate=rate)
    crate = yard.prop((0, 0, 0), friction=friction)
    crate.add_impulse(100 * X)
    assert crate.velocity == approx(5 * X)
    yard.run(4)
    assert crate.position.x == approx(25 / (2 * friction * G), rel=0.03)


def test_seams_do_not_catch_it():
    yard = Yard(fw.LevelBuilder().triangles(np.concatenate(tiles())))
    crate = yard.prop(-9 * X, friction=0.1)
    crate.velocity = (5, 0, 1)
    assert np.abs(yard.run(3, watch=lambda: crate.position.y)).max() < 0.003
    assert abs(crate.velocity) == approx(np.hypot(5, 1) - 0.3 * G, rel=0.03)


@anywhere
@pytest.mark.parametrize("as_pieces", [False, True])
def test_boxes_that_are_flush_are_one_floor_and_one_wall(place, as_pieces):
    scene = fw.LevelBuilder().box((-9, -9, -9), (9, -8, 9))
    boxes = [((x, -0.3, z), (x + 1, 0, z + 1)) for x in range(-1, 16) for z in (-1, 0)]
    boxes += [((x, 0, 0.8), (x + 1, 2, 1.1)) for x in range(-1, 16)]
    for ends in boxes * (not as_pieces):
        scene.box(*ends)
    yard = Yard(scene, **place)
    for ends in boxes * as_pieces:
        yard.world.add_static(fw.BoxVolume(*ends), yard.offset, yard.turn.as_quat())
    crate = yard.prop((0, 0, 0.2), friction=0.1)
    crate.velocity = yard.turn.apply((5, 0, 0.4))
    yard.run(6)
    assert yard.at(crate)[0] == approx(25 / (0.2 * G), rel=0.04) and not yard.kinds("impact")


def test_a_sphere_rolls_with_five_sevenths_of_a_slider_s_gain():
    yard = Yard(fw.LevelBuilder().triangles(slope(-20)))
    ball = yard.prop(0.32 * Y, BALL)
    yard.run(0.4)
    assert abs(ball.velocity) == approx(5 / 7 * G * np.sin(np.radians(20)) * 0.4, rel=0.05)
    assert np.radians(abs(ball.spin)) * 0.3 == approx(abs(ball.velocity), rel=0.02)


@pytest.mark.parametrize("bounce", [0, 0.5, 0.8])
@pytest.mark.parametrize("drop", [2, 3.3])
def test_it_bounces(bounce, drop):
    yard = Yard()
    ball = yard.prop((drop + 0.3) * Y, BALL, bounce=bounce)
    heights = yard.run(1.8, watch=lambda: ball.position.y - 0.3)
    assert heights[55:].max() == approx(bounce**2 * drop, rel=0.1, abs=0.02)


def test_an_impulse_off_its_centre_spins_it():
    world = fw.World(ground().build(), gravity=(0, 0, 0))
    crate = world.add_prop(CRATE, 5 * Y, mass=12)
    crate.add_impulse(6 * X, at=(0, 5.5, 0.5))
    for _ in range(30):
        world.step()
    assert np.radians(crate.spin) == approx((0, 6 * 0.5 / (12 / 6), 0), abs=0.05)
    assert crate.center == approx((0.25, 5.5, 0), abs=1e-3)


def test_nothing_passes_through_a_thin_wall():
    yard = Yard(ground().box((20, 0, -9), (20, 30, 9)))
    shots = [yard.prop((n / 7, 2, n - 4), block(0.1, 0.1, 0.1), mass=0.1) for n in range(8)]
    for shot in shots:
        shot.velocity = 300 * X
    yard.run(1)
    assert max(shot.position.x for shot in shots) < 20


def test_the_hardest_blow_sends_it_off_at_the_speed_limit():
    world = fw.World(ground().build(), gravity=(0, 0, 0))
    crate = world.add_prop(CRATE, 5 * Y, mass=0.1)
    crate.add_impulse(1e6 * X)
    world.step()
    assert crate.velocity == approx(400 * X, abs=0.01)


class TestShapes:
    def test_each_gets_the_simplest_that_fits(self):
        from footwork.physics.solids import solid_of

        shapes = {
            "CUBOID": trimesh.creation.box((1, 2, 3)).subdivide(),
            "BALL": trimesh.creation.icosphere(2),
            "CAPSULE": trimesh.creation.capsule(1, 0.3),
            "CONVEX_POLYHEDRON": trimesh.creation.cylinder(0.5, 1),
            "COMPOUND": trimesh.creation.torus(1, 0.3, 12, 6),
        }
        for kind, mesh in shapes.items():
            solid = solid_of(fw.Level.from_triangles(mesh.triangles), "auto")
            assert kind in str(solid.shape.shape_type).upper().replace("XP", "X_P")
            assert solid.volume == approx(mesh.volume, rel=0.2 if kind == "COMPOUND" else 0.04)

    def test_a_table_stands_over_what_is_under_it(self):
        table = fw.LevelBuilder().box((-1, 0.8, -1), (1, 0.9, 1))
        for x, z in ((-1, -1), (-1, 0.9), (0.9, -1), (0.9, 0.9)):
            table.box((x, 0, z), (x + 0.1, 0.8, z + 0.1))
        yard = Yard(ground().box((-0.3, 0, -0.3), (0.3, 0.7, 0.3)))
        prop = yard.prop(1.5 * Y, table.build())
        yard.run(3)
        assert prop.position == approx((0, 0, 0), abs=0.02)

    def test_a_concave_mesh_holds_what_is_put_in_it(self):
        ring = trimesh.creation.annulus(0.7, 1, 1, sections=12).triangles[..., [1, 2, 0]]
        yard = Yard()
        yard.prop(0.5 * Y, ring)
        ball = yard.prop(2 * Y, BALL)
        yard.run(2)
        assert ball.position == approx(0.3 * Y, abs=0.02)

    def test_its_origin_is_its_shape_s_own(self):
        yard = Yard()
        crate = yard.prop((0, 0, 0), fw.BoxVolume((10, 3, 0), (11, 4, 1)))
        yard.run(2)
        assert (*crate.position, *crate.center) == approx((0, -3, 0, 10.5, 0.5, 0.5), abs=0.2)


class TestTheWorldAround:
    @anywhere
    def test_one_that_rests_stays_put_when_a_huge_one_has_the_solver_made_anew(self, place):
        yard = Yard(**place)
        crate = yard.prop(0 * Y)
        yard.run(2)
        rest = crate.position
        yard.prop(40 * Y + 30 * X, block(18, 1, 18))
        assert max(yard.run(1, watch=lambda: abs(crate.position - rest))) < 0.001 and crate.asleep

    @anywhere
    @pytest.mark.parametrize("mass", [40, 250, 450])
    def test_it_floats_as_deep_as_archimedes_says(self, place, mass):
        yard = Yard(ground().water(fw.BoxVolume((-9, 0, -9), (9, 4, 9))), **place)
        raft = yard.prop(5 * Y, block(2, 0.25, 2), mass=mass * 2)
        yard.run(10)
        assert 4 - (yard.at(raft)[1] - 0.125) == approx(0.25 * mass / 500, abs=0.01)

    def test_what_is_denser_than_water_sinks(self):
        yard = Yard(ground().water(fw.BoxVolume((-9, 0, -9), (9, 4, 9))))
        stone = yard.prop(5 * Y, mass=2500)
        yard.run(6)
        assert stone.position.y == approx(0, abs=0.01) and stone.asleep

    def test_it_falls_toward_a_planet_and_wakes_when_gravity_changes(self):
        planet = fw.LevelBuilder().triangles(trimesh.creation.icosphere(2, 10).triangles)
        world = fw.World(planet.gravity(fw.PointGravity((0, 0, 0))).build())
        crates = [world.add_prop(block(1, 1, 1), 13 * way) for way in (X, -Y, Z)]
        for _ in range(400):
            world.step()
        assert all(crate.asleep and abs(abs(crate.position) - 10.5) < 0.2 for crate in crates)
        world.add_gravity(fw.PointGravity((0, 0, 0), outward=True, priority=1))
        for _ in range(60):
            world.step()
        assert min(abs(crate.position) for crate in crates) > 14

    @anywhere
    def test_a_platform_wakes_it_and_carries_it(self, place):
        yard = Yard(**place)
        route = fw.Route([yard.turn.apply((6, 3, 0))], 1.5, paused=True)
        lift = yard.world.add_platform(
            block(3, 0.2, 3), yard.out(Y), yard.turn.as_quat(), path=route
        )
        crate = yard.prop(1.1 * Y)
        yard.run(2)
        assert crate.asleep
        lift.go_to(1)
        yard.run(7)
        assert yard.at(crate) == approx((6, 4.1, 0), abs=0.02) and crate.asleep

    def test_a_teleported_platform_takes_its_own_along(self):
        yard = Yard()
        lift = yard.world.add_platform(block(4, 0.2, 4), 3 * Y)
        stack, beside = [yard.prop((1, 3.1 + n, 0)) for n in range(2)], yard.prop((0, 0, 0))
        lamp = yard.prop(1.5 * Y, BALL, joints=fw.Rope(0 * Y, 1.4 * Y, to=lift))
        yard.run(1)
        lift.teleport((20, 3, 0), fw.Quaternion.from_axis_angle(Y, 90))
        yard.run(1)
        places = [prop.position for prop in (*stack, lamp, beside)]
        expected = [(20, 3.1, -1), (20, 4.1, -1), (20, 1.5, 0), (0, 0, 0)]
        assert np.array(places) == approx(np.array(expected), abs=0.02)

    def test_a_turntable_turns_it_and_a_belt_takes_it_along(self):
        scene = ground().box((10, 0, -2), (40, 0.1, 2), surface="belt")
        yard = Yard(scene.surface("belt", conveyor=2 * X))
        yard.world.add_platform(block(6, 0.2, 6), Y, path=fw.Route(spin=30 * Y))
        turned, carried = yard.prop((1.5, 1.1, 0)), yard.prop((12, 0.1, 0))
        yard.run(6)
        assert turned.position == approx((-1.5, 1.1, 0), abs=0.15)
        assert carried.position.x == approx(12 + 2 * 6 - 4 / (2 * 0.6 * G), abs=0.05)

    def test_ice_has_its_own_grip(self):
        ice = fw.LevelBuilder().box((-9, -1, -9), (50, 0, 9), surface="ice")
        yard = Yard(ice.surface("ice", grip=0.1))
        crate = yard.prop((0, 0, 0))
        crate.velocity = 4 * X
        yard.run(6)
        assert crate.position.x == approx(16 / (2 * 0.1 * G), rel=0.03)

    @pytest.mark.parametrize("kind", ["static", "platform", "prop", "object"])
    def test_it_falls_when_what_it_sleeps_on_goes(self, kind):
        yard = Yard(
            ground().box((-1, 0, -1), (1, 1, 1), name="plinth") if kind == "object" else None
        )
        under = kind != "object" and getattr(yard.world, f"add_{kind}")(CRATE)
        crate = yard.prop(Y)
        yard.run(2)
        assert crate.asleep and crate.position.y == approx(1, abs=0.01)
        under.remove() if under else yard.world.set_solid("plinth", False)
        yard.run(1.5)
        assert crate.position.y == approx(0, abs=0.01)

    def test_it_lands_on_a_piece_that_came_later(self):
        yard = Yard()
        crate = yard.prop((0, 0, 0))
        yard.run(1)
        crate.velocity = 7 * Y
        yard.run(0.6)
        yard.world.add_static(block(3, 0.1, 3), 1.5 * Y)
        yard.run(2)
        assert crate.position.y == approx(1.55, abs=0.01)

    @pytest.mark.parametrize("shape", [block(0.6, 0.6, 0.6), BALL], ids=["box", "sphere"])
    def test_it_sets_off_triggers(self, shape):
        yard = Yard()
        yard.world.add_trigger(fw.BoxVolume((-1, 5, -1), (1, 5.01, 1)), "hoop")
        yard.world.add_trigger(fw.BoxVolume((-1, 0, -1), (1, 0.02, 1)), "plate")
        prop = yard.prop(9 * Y, shape)
        yard.run(5)
        yard.world.add_trigger(fw.SphereVolume(0.7 * Y, 0.2), "late")
        yard.run(1)
        prop.teleport((5, 0.3, 0))
        yard.run(1)
        told = [f"{e.kind} {e.object}" for e in yard.kinds("enter", "exit") if e.prop is prop]
        assert (
            ", ".join(told)
            == "enter hoop, exit hoop, enter plate, enter late, exit plate, exit late"
        )

    def test_queries_see_it_awake_or_asleep_and_a_trigger_rides_on_it(self):
        yard = Yard()
        crate, hero = yard.prop(4 * Y), yard.hero(1.2 * X)
        aura = yard.world.add_trigger(fw.SphereVolume((0, 0, 0), 1.5), "aura", on=crate)
        for _ in range(3):
            yard.run(0.7)
            hit = yard.world.raycast(9 * Y, -Y)
            assert hit.piece is crate and hit.point.y == approx(crate.position.y + 1, abs=0.01)
            assert aura.position == crate.position
        assert [(e.character, e.object) for e in yard.kinds("enter")] == [(hero.id, "aura")]

    def test_it_stays_exact_after_it_has_gone_kilometres(self):
        yard = Yard(ground(9000))
        crate = yard.prop((0, 0, 0), friction=0)
        crate.velocity = 55 * X
        yard.run(100)
        start, crate.velocity = crate.position.x, 0.2 * X
        yard.run(5)
        assert start > 5000 and crate.position.x - start == approx(1, rel=0.02)


class TestJoints:
    @anywhere
    def test_a_pendulum_has_its_period(self, place):
        yard = Yard(**place)
        bob = yard.prop(2 * Y, block(0.2, 0.2, 0.2), joints=fw.Rope((0, 0, 0), 2 * Y))
        bob.velocity = yard.turn.apply(0.8 * X)
        xs = yard.run(6, watch=lambda: yard.at(bob)[0])
        crossings = np.flatnonzero(np.diff(np.sign(xs)))
        assert crossings[3] / 120 == approx(2 * np.pi * np.sqrt(2 / G), rel=0.02)

    @anywhere
    def test_a_door_swings_to_its_limit_and_its_spring_shuts_it(self, place):
        yard = Yard(**place)
        hinge = fw.Hinge(-0.5 * X, Y, (-100, 0), spring=10, damping=8)
        door = yard.prop(1.05 * Y, block(1, 2, 0.06), joints=hinge)
        door.add_impulse(yard.turn.apply(60 * Z), at=yard.out((0.4, 1, 0)))
        angles = yard.run(8, watch=lambda: yard.tilt(door)[1])
        assert angles.min() == approx(-100, abs=3) and angles[-1] == approx(0, abs=2)

    def test_a_slider_s_spring_gives_as_hooke_says(self):
        yard = Yard()
        plate = yard.prop(3 * Y, joints=fw.Slider(Y, (-1, 1), spring=500, damping=100))
        plate.add_impulse(50 * X, at=(0, 4, 0))
        yard.run(5)
        assert plate.position == approx((0, 3 - 20 * G / 500, 0), abs=0.015)

    def test_it_hangs_from_a_platform_or_a_prop_until_that_goes(self):
        yard = Yard()
        crane = yard.world.add_platform(block(1, 1, 1), 9 * Y, path=fw.Route([4 * Y], 2, pause=0))
        upper = yard.prop(6 * Y, joints=fw.Rope(Y, 3 * Y, to=crane))
        lower = yard.prop(4 * Y, joints=fw.Rope(Y, 2 * Y, to=upper))
        yard.run(2)
        assert (upper.position.y, lower.position.y) == approx((10, 8), abs=0.03)
        crane.pause()
        upper.remove()
        yard.run(3)
        assert lower.position.y == approx(0, abs=0.02)


class TestMarkup:
    MESH = "".join(
        f"o {name}\n"
        + "".join(f"v {x} {y} {z}\n" for x, y, z in corners.reshape(-1, 3).tolist())
        + "".join(f"f {n} {n + 1} {n + 2}\n" for n in range(-36, 0, 3))
        for name, corners in {
            "Ground": ground().build().triangles,
            "Crate": fw.LevelBuilder().box((3, 2, 0), (4, 3, 1)).build().triangles,
            "Sign": fw.LevelBuilder().box((-1, 2, 0), (1, 3, 0.2)).build().triangles,
        }.items()
    )

    @pytest.mark.parametrize(("up", "scale"), [("y", 1), ("z", 2)])
    def test_props_and_their_joints_come_with_a_level(self, tmp_path, up, scale):
        (tmp_path / "a.obj").write_text(self.MESH)
        (tmp_path / "a.markup.toml").write_text(
            '[object.Crate]\nkind = "prop"\nmass = 35\n'
            '[object.Sign]\nkind = "prop"\nropes = [[0, 3, 0.1], [0, 5, 0.1]]\n'
        )
        world = fw.World(fw.Level.load(tmp_path / "a.obj", up=up, scale=scale))
        for _ in range(120):
            world.step()
        heights = [world.prop(name).position["xyz".index(up)] for name in ("Crate", "Sign")]
        assert heights == approx([0.5 * scale, 2.5 * scale], abs=0.02)
        assert world.prop("Crate").mass == 35 and not world.platforms

    @pytest.mark.parametrize("degrees", [0, 40, 90])
    def test_a_turned_object_s_box_and_hinge_turn_with_it(self, tmp_path, degrees):
        turn = fw.Quaternion.from_axis_angle(Y, degrees)
        scene = trimesh.Scene()
        scene.add_geometry(trimesh.creation.box((4, 0.1, 1)), node_name="Plank")
        document = json.loads(
            trimesh.exchange.gltf.export_gltf(scene, embed_buffers=True)["model.gltf"]
        )
        extras = {"fw_kind": "prop", "fw_collider": "box", "fw_hinge_axis": [0, 1, 0]}
        document["nodes"] = [{"name": "Plank", "mesh": 0, "rotation": turn, "extras": extras}]
        document["scenes"] = [{"nodes": [0]}]
        (tmp_path / "a.gltf").write_text(json.dumps(document))
        world = fw.World(fw.Level.load(tmp_path / "a.gltf"))
        (plank,) = world.props
        plank.add_impulse(-10 * Y, at=turn * (2, 0, 0))
        world.step()
        assert plank.shape.bounds[1] == approx((2, 0.05, 0.5), abs=1e-6)
        assert plank.spin.unit() == approx(turn * (0, 0, -1), abs=1e-3)

    @pytest.mark.parametrize(
        ("keys", "message"),
        [
            ({"mass": -2}, "Crate.*mass"),
            ({"limits": [0, 90]}, "limits needs either hinge_axis or slider_axis"),
            ({"hinge_axis": [0, 1, 0], "limits": [10, 90]}, "limits must be"),
            ({"ropes": [[0, 1, 0]]}, "pairs of points"),
            ({"hinge_axis": [0, 1, 0], "to": "Sing"}, "Crate.*unknown platform or prop 'Sing'"),
        ],
    )
    def test_a_slip_is_named(self, tmp_path, keys, message):
        (tmp_path / "a.obj").write_text(self.MESH)
        markup = {"object": {"Crate": {"kind": "prop", **keys}}}
        with pytest.raises(fw.InputError, match=message):
            fw.World(fw.Level.load(tmp_path / "a.obj", markup=markup))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"mass": 0}, "mass"),
        ({"mass": -1}, "mass"),
        ({"mass": np.nan}, "mass"),
        ({"bounce": 2}, "bounce"),
        ({"collider": "cone"}, "collider"),
        ({"joints": [3]}, "each joint"),
        ({"joints": fw.Hinge(X, Y, to="nothing")}, "nothing"),
        ({"shape": np.array(slope(20))}, "its shape is flat"),
        ({"shape": block(500, 1, 1)}, "200 m long"),
    ],
)
def test_bad_input_changes_nothing(given, message):
    world = fw.World(ground().build())
    before = world.snapshot()
    with pytest.raises(fw.InputError, match=message):
        world.add_prop(**{"shape": CRATE} | given)
    assert world.snapshot() == before


def test_without_its_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapier3d", None)
    world = fw.World(ground().build())
    for ask in (lambda: world.add_prop(CRATE), lambda: fw.World(ground().prop(CRATE).build())):
        with pytest.raises(fw.InputError, match=r"pip install 'footwork\[physics\]'"):
            ask()
    assert len(world.pieces) == 1


def test_a_world_with_no_props_does_not_import_rapier():
    program = (
        "import sys, footwork as fw\n"
        "world = fw.World(fw.playground()); hero = world.spawn((0, 1, 0))\n"
        "[world.step() for _ in range(60)]; world.restore(world.snapshot()); hero.predict(1)\n"
        "sys.exit('rapier3d' in sys.modules or bool(world._simulation.systems))"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
