"""Each shortcut gives what the long way does, on real levels wherever and however they lie.

Routines run as Python when Python calls them, which lets a test take a shortcut out.
"""

import functools
from collections import Counter

import numpy as np
import pytest
from brute_force import first_hits
from properties import either_side
from pytest import approx
from scipy.spatial.transform import Rotation

import footwork as fw
from footwork.collision import sweeps
from footwork.collision.bundles import MOST_RAYS
from footwork.collision.nearby import new_nearby
from footwork.collision.queries import cast_ray_among
from footwork.collision.shapes import SLOP, Capsule
from footwork.collision.tree import WIDTH
from footwork.collision.vicinity import MOST_LEAVES, Vicinity
from footwork.jit import Table
from footwork.movement import ground, steps
from footwork.movement.body import NO_FLOOR
from footwork.movement.mover import focus, mover_of
from footwork.movement.walking import _stride
from footwork.world.sensing import cast_fans

TURNED = Rotation.from_rotvec((0.7, -1.9, 0.4)), (3000.0, -700.0, 9000.0)
PLACES = {"as it is": (Rotation.identity(), (0.0, 0.0, 0.0)), "turned and far": TURNED}
on_real_levels = pytest.mark.parametrize(
    "name, place",
    [(name, place) for name in ("nav_test", "dungeon", "undulating") for place in PLACES],
)


@functools.cache
def placed(data, name, place):
    level, (turn, shift) = fw.Level.load(data / f"levels/recast_{name}.obj"), PLACES[place]
    triangles = turn.apply(level.triangles.reshape(-1, 3).copy()) + shift
    starts = turn.apply(level.random_places(120, 0)) + shift
    return fw.Level.from_triangles(triangles.reshape(-1, 3, 3)), starts, turn


class Wanderers:
    """They keep their headings, so that many come to lean on walls."""

    def __init__(self, level, starts, turn):
        self.world, self.random = fw.World(level, 60, turn.apply((0, -9.81, 0)), 1), rng()
        self.crowd = self.world.spawn_many(starts, fw.Settings("instant"))
        self.headings = turn.apply(self.random.normal(size=starts.shape) * (9, 0, 9))

    @property
    def work(self):
        return self.world._simulation.ticker.workspace_for(0)

    def run(self, ticks):
        for _ in range(ticks):
            self.crowd.move(self.headings)
            self.crowd.jump(self.random.random(len(self.crowd)) < 0.005)
            self.world.step()
        return self.crowd.positions


def rng(seed=0):
    return np.random.default_rng(seed)


@on_real_levels
def test_what_a_vicinity_holds_changes_no_result(data, name, place):
    usual, without, swapped = (Wanderers(*placed(data, name, place)) for _ in range(3))
    without.work.nearby.vicinities = Table(Vicinity, 0)
    for _ in range(30):
        assert (usual.run(5) == without.run(5)).all()
        assert (swapped.run(5) == usual.crowd.positions).all()
        rows = swapped.work.nearby.vicinities.raw
        rows[:] = np.roll(rows, 1, axis=0)
    assert not len(without.work.nearby.vicinities)
    assert np.median(usual.work.nearby.vicinities.array["count"][:120]) > 0


def test_a_vicinity_with_any_number_of_leaves():
    """It lands on the highest of a pile of sheets, whether or not their leaves all fit."""
    counts = set()
    for sheets in range(4 * MOST_LEAVES, WIDTH * (MOST_LEAVES + 2), 2):
        heights = rng(sheets).uniform(0, 0.002, (sheets, 1, 1))
        pile = np.array([(-9, 0, -9), (0, 0, 9), (9, 0, -9)]) + heights * (0, 1, 0)
        world = fw.World(fw.Level.from_triangles(pile))
        hero = world.spawn((0, 0.03, 0))
        world.advance(0.1)
        assert hero.floor.point.y == approx(heights.max(), abs=1e-9)
        counts.add(world._simulation.ticker.workspace_for(0).nearby.vicinities[0].count)
    assert counts >= set(either_side(MOST_LEAVES))


@on_real_levels
def test_a_stride_ends_where_it_would_with_every_sweep_made(data, name, place, monkeypatch):
    walkers, taken = Wanderers(*placed(data, name, place)), Counter()
    walkers.run(90)
    work = walkers.work
    before = work.bodies.raw.copy()

    def strides():
        work.bodies.raw[:] = before
        for row, heading in enumerate(walkers.headings.tolist()):
            focus(work, row)
            if work.bodies[row].floor.found:
                _stride(mover_of(work, row), fw.Vec3(*heading).unit() * 0.08)
        return work.bodies.array[:120].copy()

    def counted(shortcut, refusal):
        def call(*given):
            answer = shortcut(*given)
            taken[shortcut.__name__] += answer != refusal
            return answer

        return call

    shortcuts = [
        (ground, "resting_floor", NO_FLOOR),
        (steps, "_is_tall_wall", False),
        (sweeps, "is_out_of_the_way", False),
    ]
    for module, shortcut, refusal in shortcuts:
        monkeypatch.setattr(module, shortcut, counted(getattr(module, shortcut), refusal))
    short = strides()
    for module, shortcut, refusal in shortcuts:
        monkeypatch.setattr(module, shortcut, lambda *_, refusal=refusal: refusal)
    long = strides()

    assert len(taken) == 3 and min(taken.values()) > 0
    for field in ("position", "velocity", "wall", "step_lag"):
        assert short[field] == approx(long[field], abs=1e-8)
    for field in ("found", "normal", "face", "triangle"):
        assert short["floor"][field] == approx(long["floor"][field], abs=1e-8)
    # A sweep takes its point from where the capsule would be `SLOP` inside.
    assert short["floor"]["point"] == approx(long["floor"]["point"], abs=2 * SLOP)


@pytest.mark.parametrize("surfaces", [("ice", "rock"), ("rock", "ice")])
def test_of_two_floors_in_one_plane_a_walker_stays_on_the_one_that_it_landed_on(surfaces):
    builder = fw.LevelBuilder()
    for surface in surfaces:
        builder.box((-9, -1, -9), (9, 0, 9), surface=surface)
    world = fw.World(builder.build())
    hero = world.spawn((-2, 0.1, 1))
    world.advance(0.2)
    for _ in range(60):
        assert hero.floor.surface == surfaces[0]
        hero.move((1, 0, 0))
        world.step()


@pytest.mark.parametrize("length", [0, 0.5, 1, 1.001, 7])
def test_no_floor_normal_hides_a_triangle_that_is_in_the_way(length):
    random, up = rng(), fw.Vec3(0, 1, 0)
    level = fw.Level.from_triangles(
        random.uniform(-2, 2, (30, 1, 3)) + random.normal(size=(30, 3, 3)) / 4
    )
    nearby, found = new_nearby(level._colliders), 0
    for feet, move in (
        map(fw.Vec3._make, each) for each in random.normal(size=(80, 2, 3)).tolist()
    ):
        hit = level.sweep(feet, move, 0.3, 1.0)
        nearby.ground = (hit.normal if hit else up) * length
        swept = sweeps.sweep_capsule(nearby, Capsule(feet + up * 0.3, up * 0.4, 0.3), move)
        assert swept.fraction * move.length() == approx(hit.distance if hit else move.length())
        found += swept.found
    assert found > 20


@on_real_levels
def test_a_fan_meets_what_its_rays_would_one_by_one(data, name, place):
    level, starts, turn = placed(data, name, place)
    walkers, random = Wanderers(level, starts[:12], turn), rng()
    crate = fw.LevelBuilder().box((-1, -1, -1), (1, 1, 1)).build()
    walkers.world.add_static(crate, starts[0] + 2), walkers.world.add_platform(crate, starts[1] + 2)
    walkers.run(5)
    work, found = walkers.work, 0
    for count in either_side(2, MOST_RAYS, 2 * MOST_RAYS):
        fan = np.round(random.normal(size=(count, 3)) * (2, 2, 0.5)) * 4  # Many lie along an axis.
        fractions, met = cast_fans(walkers.world._simulation, np.arange(12), fan, 0.5)
        for row, ray in zip(range(12), random.integers(count, size=12), strict=True):
            body, (aside, ahead, above) = work.bodies[row], fan[ray].tolist()
            move = body.facing.cross(body.up) * aside + body.facing * ahead + body.up * above
            hit = cast_ray_among(work.nearby, body.position + body.up * 0.5, move)
            assert (fractions[row, ray], met[row, ray]) == (hit.fraction, hit.triangle)
            found += hit.found
    assert found > 15


@pytest.mark.parametrize("away", [0, 1e3, 1e6])
@pytest.mark.parametrize("back", [1, 1e4])
def test_single_precision_loses_no_ray_at_the_rim_of_a_box(away, back):
    """Each is aimed just inside a corner of a small triangle, which is a corner of its box too."""
    random = rng()
    shape = np.array([(0, 0, 0), (0.1, 0, 0), (0, 0, 0.1)])
    triangles = (random.uniform(-9, 9, (60, 1, 3)) + away).astype(np.float32) + shape
    eye = random.normal(size=3) * back + away + (0, 10, 0)
    ways = (0.99997 * triangles + 0.00003 * triangles.mean(axis=1, keepdims=True) - eye).reshape(
        -1, 3
    )
    lengths, level = np.linalg.norm(ways, axis=1), fw.Level.from_triangles(triangles)
    expected = first_hits(triangles - eye, 0 * ways, ways)
    assert level.raycast_many(0 * ways + eye, ways).distance == approx(expected)

    world = fw.World(level, gravity=(0, -9.81, 0))
    world.spawn(eye)
    fan = 2 * ways[:, [0, 2, 1]] * (-1, 1, 1)  # To its right, forward and up.
    assert cast_fans(world._simulation, np.arange(1), fan, 0.0)[0][0] * 2 * lengths == approx(
        expected
    )
