import numpy as np
import pytest
from pytest import approx
from scenes import (
    Scene,
    X,
    Y,
    Z,
    at_height,
    box,
    floor,
    instant,
    is_full_jump,
    is_still,
    panelled_wall,
    profile,
    tiles,
    wall,
)
from scipy.spatial.transform import Rotation

import footwork as fw

SEAM_RUNS = [((-7.5, 0, 0), 3 * X), ((-5, 0, -5), 3 * (X + Z) / 2**0.5)]
FAR_AWAY = (1_000_000, 5_000, 1_000_000)
NEAR_AND_FAR = pytest.mark.parametrize("offset", [(0, 0, 0), FAR_AWAY])


def check_seam_run(scene, start, velocity):
    path = scene.run(300, velocity)
    strides = np.linalg.norm(np.diff([start, *path], axis=0)[:, ::2], axis=1)
    assert strides.sum() == approx(15, abs=0.001)
    assert strides == approx(0.05, abs=0.0001)
    assert np.ptp(path[:, 1]) < 0.0001
    assert scene.events == []
    return path


@NEAR_AND_FAR
@pytest.mark.parametrize("start, velocity", SEAM_RUNS)
@pytest.mark.parametrize("as_one_mesh", [True, False])
def test_seams_do_not_catch(as_one_mesh, start, velocity, offset):
    shapes = [np.concatenate(tiles())] if as_one_mesh else tiles()
    path = check_seam_run(Scene(*shapes, at=start, offset=offset), start, velocity)
    assert path[-1, ::2] == approx((start + 5 * velocity)[::2], abs=0.001)


@pytest.mark.parametrize("start, velocity", SEAM_RUNS)
def test_seams_between_solid_blocks_do_not_catch(start, velocity):
    marks = np.arange(-8, 8, 0.5)
    blocks = [box((x, -1, z), (x + 0.5, 0, z + 0.5)) for x in marks for z in marks]
    check_seam_run(Scene(*blocks, at=start), start, velocity)


@pytest.mark.parametrize("start, velocity", SEAM_RUNS)
def test_a_floor_of_two_huge_triangles(start, velocity):
    huge = floor(0, (-10_000, 10_000), (-10_000, 10_000))
    check_seam_run(Scene(huge, at=start), start, velocity)


@pytest.mark.parametrize("degrees", [0, 90, 180, 270, 37])
class TestWalls:
    def scene(self, degrees, at):
        turn = Rotation.from_euler("y", degrees, degrees=True)
        return Scene(floor(), panelled_wall(), at=at, turn=turn)

    def test_slides_along_and_lets_go(self, degrees):
        scene = self.scene(degrees, (0.68, 0, 0))
        path = scene.run(120, (3, 0, 3))
        assert path[-1, 2] == approx(6, abs=0.01)
        assert 0.689 <= path[-1, 0] <= 0.701
        assert np.diff(path[:, 2]) == approx(0.05, abs=0.001)
        assert len(scene.of_kind("hit")) == 1
        assert path[-1, 0] - scene.run(1, -3 * X)[0, 0] == approx(0.05, abs=0.001)

    def test_pushing_does_not_slow_a_fall(self, degrees):
        assert self.scene(degrees, (0.68, 2, 0)).landing_tick(3 * X) == approx(39, abs=1)


@NEAR_AND_FAR
class TestWedges:
    @pytest.mark.parametrize(
        "opening, least, most", [(30, -1.199, -1.158), (90, -0.440, -0.423), (150, -0.322, -0.309)]
    )
    def test_between_walls(self, opening, least, most, offset):
        x, z = -6 * np.cos(np.radians(opening / 2)), 6 * np.sin(np.radians(opening / 2))
        walls = wall((0, 0), (x, z)), wall((0, 0), (x, -z))
        scene = Scene(floor(), *walls, at=(-3, 0, 0.1), offset=offset)
        path = scene.run(240, 3 * X)
        assert least <= path[-1, 0] <= most
        assert path[-1, 2] == approx(0, abs=0.001)
        assert is_still(path) and all(scene.grounded)
        assert is_full_jump(scene.jump_rise(3 * X))

    def slot(self, width, offset):
        blocks = box((0, 0, width / 2), (2, 5, 5)), box((0, 0, -5), (2, 5, -width / 2))
        scene = Scene(floor(), *blocks, at=(-3, 0, 0), offset=offset)
        path = scene.run(240, 3 * X)
        assert all(scene.grounded)
        return path

    def test_a_wide_slot_is_passed(self, offset):
        assert self.slot(0.64, offset)[-1, 0] == approx(9, abs=0.001)

    def test_a_narrow_slot_is_not(self, offset):
        path = self.slot(0.56, offset)
        assert -0.134 <= path[-1, 0] <= -0.106
        assert is_still(path)

    def test_under_a_sinking_ceiling(self, offset):
        ceiling = profile((0, 2.5), (10, 2.5 - 10 * np.tan(np.radians(10))))
        scene = Scene(floor(), ceiling, at=(-3, 0, 0), offset=offset)
        path = scene.run(240, 3 * X)
        assert 3.828 <= path[-1, 0] <= 3.945
        assert at_height(path[-1, 1], 0) and is_still(path) and all(scene.grounded)


@pytest.mark.parametrize("winding", [1, -1])
class TestThinSurfaces:
    def test_a_wall_at_600_metres_a_second(self, winding):
        sheet = wall((5, -5), (5, 5))[:, ::winding]
        scene = Scene(floor(), sheet, settings=instant(walk={"max_speed": 600}))
        assert 4.689 <= scene.run(1, 600 * X)[0, 0] <= 4.701

    def test_a_floor_at_200(self, winding):
        scene = Scene(floor()[:, ::winding], at=(0, 50, 0))
        scene.hero.launch(-200 * Y)
        path = scene.run(30)
        assert at_height(path[-1, 1], 0) and path[:, 1].min() >= -0.001
        assert scene.of_kind("land")[0].speed == approx((200**2 + 2 * 9.81 * 50) ** 0.5, abs=0.01)

    def test_a_ceiling(self, winding):
        scene, rising = Scene(floor(), floor(2.3)[:, ::winding]), []
        scene.hero.jump()
        path = scene.run(40, each_tick=lambda: rising.append(scene.velocity[1]))
        (bump,) = scene.of_kind("hit")
        assert path[:, 1].max() <= 0.501
        assert max(rising[bump.tick :]) <= 0
        assert scene.of_kind("land")[0].tick == approx(26, abs=2)


class TestStartingInside:
    @pytest.mark.parametrize("depth", [0.1, 0.3, 0.6])
    def test_in_the_floor(self, depth):
        scene = Scene(floor(), at=(0, -depth, 0))
        path = scene.run(5)
        assert at_height(path[-1, 1], 0)
        assert np.abs(path[:, ::2]).max() < 0.0001
        assert np.linalg.norm(scene.velocity) < 0.001

    @pytest.mark.parametrize("half_gap, x", [(0.25, 0), (0.25, 0.1), (0.1, 0.05), (0.02, 0.01)])
    def test_where_nothing_fits(self, half_gap, x):
        walls = [wall((side, -50), (side, 50), (-50, 50)) for side in (-half_gap, half_gap)]
        scene = Scene(floor(), *walls, at=(x, 0, 0))
        scene.may_overlap = True
        path = np.concatenate([scene.run(30), scene.run(30, 3 * X), scene.run(30, -3 * X)])
        assert scene.hero.stuck
        assert len(scene.of_kind("stuck")) == 1
        assert np.abs(path[:, 0]).max() < half_gap

    def test_where_it_only_just_fits(self):
        walls = [wall((side, -50), (side, 50)) for side in (-0.301, 0.301)]
        scene = Scene(floor(), *walls, at=(0.1, 0, 0))
        assert scene.run(60, 3 * Z)[-1, 2] == approx(3, abs=0.001)
        assert not scene.hero.stuck

    def test_in_a_sharp_wedge(self):
        walls = wall((0, 0), (-9, 1)), wall((0, 0), (-9, -1))
        scene = Scene(floor(), *walls, at=(-2, 0, 0.05))
        assert scene.run(5)[-1, 0] == approx(-0.3 * 82**0.5, abs=0.01 * 82**0.5)
        assert not scene.hero.stuck

    def test_standing_up_waits_for_headroom(self):
        settings = instant(crouch={"height": 1.2, "speed_factor": 1.0})
        scene = Scene(floor(), box((0, 1.5, -5), (3, 3, 5)), at=(1.5, 0, 0), settings=settings)
        hero, stances = scene.hero, []
        hero.crouch()
        start = scene.run(5)[-1]
        hero.crouch(False)
        path = scene.run(100, 1.5 * X, lambda: stances.append((hero.crouched, hero.height)))
        first_tall = stances.index((False, 1.8))
        assert 3.299 <= path[first_tall - 1, 0] <= 3.361
        assert set(stances[:first_tall]) == {(True, 1.2)}
        assert set(stances[first_tall:]) == {(False, 1.8)}
        assert np.abs(path[:, 1] - start[1]).max() < 0.001


class TestDegenerate:
    @pytest.mark.parametrize("start, velocity", SEAM_RUNS)
    def test_slivers_and_copies_change_nothing(self, start, velocity):
        random = np.random.default_rng(6)
        a = start + velocity * random.uniform(0, 5, (100, 1))
        b = a + random.normal(size=(100, 3)) * (1, 0, 1)
        aside = np.cross(Y, b - a) / np.linalg.norm(b - a, axis=1, keepdims=True)
        junk = [np.stack([a, b, c], axis=1) for c in (b, (a + b) / 2, (a + b) / 2 + 1e-9 * aside)]
        clean = np.concatenate(tiles())
        path = Scene(clean, *junk, clean, at=start).run(300, velocity)
        assert path == approx(Scene(clean, at=start).run(300, velocity), abs=1e-6)

    def test_an_edge_parallel_to_the_axis(self):
        triangle = np.array([(0, -1, 0), (0, 4, 0), (3, 0, 0)], float)
        hit = fw.Level.from_triangles([triangle]).sweep((-2, 0, 0.18), 4 * X)
        assert hit.distance == approx(1.76, abs=0.0001)
        assert hit.normal == approx((-0.8, 0, 0.6), abs=0.001)
        for axis in (X, -X, Y, Z, -Z):
            tilted = Rotation.from_rotvec(0.01 * axis, degrees=True).apply(triangle)
            hit = fw.Level.from_triangles([tilted]).sweep((-2, 0, 0.18), 4 * X)
            assert hit.distance == approx(1.76, abs=0.001)

    def test_a_ceiling_just_overhead_is_no_overlap(self):
        level = fw.Level.from_triangles(floor(1.85))
        assert level.overlap((0, 0, 0)) is None
        assert level.overlap((0, 0.06, 0)).distance == approx(-0.01)


class TestGrounded:
    def test_standing_and_pushing(self):
        scene = Scene(floor(), panelled_wall())
        standing = scene.run(600)
        assert all(scene.grounded)
        pushing = scene.run(600, 3 * X)
        assert all(scene.grounded)
        assert np.ptp([*standing[:, 1], *pushing[:, 1]]) < 0.0001

    def test_jumping_against_a_wall(self):
        scene = Scene(floor(), panelled_wall(), at=(0.68, 0, 0))
        assert is_full_jump(scene.jump_rise(3 * X))
        assert scene.grounded.index(True) + 1 in (61, 62)
        assert len(scene.of_kind("land")) == 1

    @pytest.mark.parametrize("inset", [0, 1e-4])
    def test_seams_between_stacked_blocks_are_no_ledges(self, inset):
        blocks = [box((1 + inset * y, y / 4, -2), (2, (y + 1) / 4, 2)) for y in range(12)]
        scene = Scene(floor(), *blocks, at=(0.6, 0, 0))
        assert at_height(scene.run(60, 3 * X)[:, 1].max(), 0)
        assert is_full_jump(scene.jump_rise(3 * X))
        assert scene.grounded.index(True) + 1 in (61, 62)


class TestLedges:
    def scene(self, x, **sections):
        ledge = profile((-20, 0), (0, 0), (0, -2), (20, -2))
        return Scene(ledge, at=(x, 0, 0), settings=instant(**sections))

    def test_an_edge_holds(self):
        scene = self.scene(0.15)
        path = scene.run(120)
        assert scene.hero.grounded and is_still(path)
        assert -0.042 <= path[-1, 1] <= -0.027
        assert scene.hero.floor.normal == approx((0, 1, 0))

    def test_a_floor_and_a_hit_name_the_two_normals_of_an_edge_alike(self):
        scene = self.scene(0.15)
        scene.run(120)
        hit = scene.level.sweep(scene.hero.position, (0, -1, 0))
        for each in (scene.hero.floor, hit):
            assert each.face_normal == approx((0, 1, 0))
            assert each.contact_normal == approx((0.5, 0.75**0.5, 0), abs=0.01)

    def test_a_flat_bottom_stays_level(self):
        scene = self.scene(0.15, walk={"flat_bottom": True})
        assert at_height(scene.run(60)[-1, 1], 0)
        assert all(at_height(y, 0) for y in scene.run(14, 0.6 * X)[:, 1])
        assert all(scene.grounded)

    def test_past_the_edge_it_falls(self):
        assert self.scene(0.32).landing_tick() == approx(39, abs=1)

    def test_walking_off_has_no_kick(self):
        scene = self.scene(-1)
        while scene.hero.grounded:
            scene.run(1, 3 * X)
        scene.run(1, 3 * X)
        assert 0 < -scene.velocity[1] <= 0.17
        scene.run(60, 3 * X)
        assert 1.85 <= scene.of_kind("land")[0].position.x <= 2.33

    def test_the_eaves_of_a_steep_roof_are_no_ledge(self):
        roof = profile((0, 3), (-1, 3 + 3**0.5), (-2, 3), (0, 3))
        scene = Scene(floor(), roof, at=(0.29, 4, 0))
        scene.run(120)
        assert [at_height(event.position.y, 0) for event in scene.of_kind("land")] == [True]
