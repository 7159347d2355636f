"""Ways on the ground, against what geometry gives."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from properties import SEEDS, examples
from pytest import approx
from routes import CLEARANCE, interior, real_level, rooms, town, turned_box, yard
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.transform import Rotation
from yards import PLACES, Yard

import footwork as fw
from footwork.navigation import Navigator


def on_foot(level, settings=None, **options):
    return Navigator(fw.World(level), settings, links=(), **options)


def round_a_wall(ahead, aside, thickness):
    """From `ahead` before its middle to as far behind, round an end that is `aside`."""
    to_corner = math.hypot(ahead - thickness / 2, aside)
    bend = math.atan2(aside, ahead - thickness / 2) + math.asin(CLEARANCE / to_corner)
    return 2 * (math.sqrt(to_corner**2 - CLEARANCE**2) + CLEARANCE * bend) + thickness


def test_a_free_line_is_its_own_length():
    path = on_foot(yard().build()).path((-7, 0, 3), (5, 0, -2))
    assert path.length == approx(13) and path.links == ()
    assert path.points == approx(np.array([(-7, 0.005, 3), (5, 0.005, -2)]), abs=1e-3)


@pytest.mark.parametrize("place", PLACES)
def test_round_a_wall_with_any_up_and_anywhere(place):
    site = Yard(yard().box((-0.2, 0, -3), (0.2, 4, 3)), **PLACES[place])
    path = Navigator(site.world, links=()).path(site.out((-4, 0, 0)), site.out((4, 0, 0)))
    assert path.length == approx(round_a_wall(4, 3, 0.4), rel=0.005)


@examples(8)
@given(st.floats(0, 360), st.floats(0.6, 5), st.floats(0.3, 4))
def test_round_a_wall_at_any_angle(degrees, ahead, aside):
    level = yard().triangles(turned_box((0.2, 4, 2 * aside), (0, 0, 0), degrees)).build()
    end = Rotation.from_euler("y", degrees, degrees=True).apply((ahead, 0, 0))
    assert on_foot(level).distances(-end, end) == approx(round_a_wall(ahead, aside, 0.2), rel=0.01)


@examples(1)
@given(SEEDS)
def test_among_pillars_as_a_graph_of_their_outlines_gives(seed):
    random, level = np.random.default_rng(seed), yard(14)
    middles = np.indices((3, 3)).reshape(2, -1).T * 5.0 - 5 + random.uniform(-1, 1, (9, 2))
    for x, z in middles:
        level.box((x - 1, 0, z - 1), (x + 1, 4, z + 1))
    angles = np.radians(np.arange(5, 360, 10))
    ways = np.column_stack([np.cos(angles), np.sin(angles)])
    outline = np.sign(ways) + ways * CLEARANCE / math.cos(math.radians(5))
    ends = random.uniform(-9, 9, (12, 2)) * (0, 1) + np.repeat([(-9, 0), (9, 0)], 6, axis=0)
    points = np.concatenate([ends, (middles[:, None] + outline).reshape(-1, 2)])
    lengths = np.linalg.norm(points[:, None] - points, axis=2)
    for share in np.linspace(0, 1, 101):
        between = points[:, None] * share + points * (1 - share)
        for middle in middles:
            outside = np.maximum(np.abs(between - middle) - 1, 0)
            lengths[np.square(outside).sum(axis=2) < (CLEARANCE - 0.002) ** 2] = 0
    exact = dijkstra(lengths, indices=range(6))[:, 6:12].diagonal()
    found = on_foot(level.build()).distances(*np.insert(ends, 1, 0, axis=1).reshape(2, 6, 3))
    assert found == approx(exact, rel=0.005)


def test_a_slope_counts_along_its_surface():
    level = yard(15).ramp((0, 0, 0), (8, 4, 0), 4).box((8, 0, -2), (12, 4, 2)).build()
    path = on_foot(level).path((-3, 0, 0), (10, 4, 0))
    assert path.length == approx(3 + math.hypot(8, 4) + 2, rel=0.01)
    assert np.interp(4, *path.points[:, :2].T) == approx(2, abs=0.08)


@examples(12)
@given(st.floats(0, 180), st.floats(0, 1), st.sampled_from([0.2, 0.3, 0.5]), st.floats(0.05, 2))
def test_a_gap_5_cm_wider_than_the_capsule_is_found_and_a_narrower_is_not(degrees, x, radius, deep):
    turn, settings = (
        Rotation.from_euler("y", degrees, degrees=True),
        fw.Settings(capsule={"radius": radius}),
    )
    for spare, is_open in ((0.05, True), (-0.01, False)):
        level, middle = yard(5), np.array([x, 0, -x / 3])
        for side in (-1, 1):
            at = middle + turn.apply((0, 0, side * (10 + radius + spare / 2)))
            level.triangles(turned_box((deep, 4, 20), at, degrees))
        ends = middle + turn.apply([(-2.5, 0, 1), (2.5, 0, 1)])
        world = fw.World(level.build())
        navigator, hero = Navigator(world, settings, links=()), world.spawn(ends[0], settings)
        navigator.send(hero, ends[1])
        for _ in range(400):
            world.step()
        assert navigator.status(hero) == ("arrived" if is_open else "no_path")


@pytest.mark.parametrize(
    ("walk", "is_reached"),
    [({}, (1, 0, 1, 0)), ({"step_height": 0.7, "max_slope": 60}, (1, 1, 1, 1))],
)
def test_steps_and_slopes_follow_from_the_settings(walk, is_reached):
    level, goals = yard(), []
    for z, height in ((-8, 0.38), (-4, 0.6)):
        level.box((0, 0, z), (4, height, z + 2))
        goals.append((2, height, z + 1))
    for z, degrees in ((2, 43), (6, 52)):
        level.ramp((-2 / math.tan(math.radians(degrees)), 0, z), (0, 2, z), 2)
        level.box((0, 0, z - 1), (3, 2, z + 1))
        goals.append((2, 2, z))
    lengths = on_foot(level.build(), fw.Settings(walk=walk)).distances((-8, 0, 0), goals)
    assert tuple(np.isfinite(lengths)) == is_reached


@pytest.mark.parametrize("storeys", [2, 11])
def test_any_number_of_storeys(storeys):
    tower = fw.LevelBuilder()
    for storey in range(storeys):
        y, way = 3 * storey, 1 - 2 * (storey % 2)
        tower.box((-5 * way, y - 0.2, -2), (-3 * way, y, 2))
        top = (-3 * way, y, -2 * (way > 0)), (3 * way, y + 3, -2 * (way > 0))
        a, b, c, d = *top, np.add(top[1], (0, 0, 2)), np.add(top[0], (0, 0, 2))
        tower.triangles([(a, d, c), (a, c, b)]) if storey < storeys - 1 else None
    goal = (4 * (1 - 2 * (storeys % 2)), 3 * (storeys - 1), 0)
    length = on_foot(tower.build()).distances((-4, 0, 0), goal)[0]
    assert length == approx((storeys - 1) * math.hypot(6, 3) + 2, rel=0.06)


def test_paths_fields_and_both_directions_agree():
    navigator = on_foot(interior(0, furniture=0))
    starts, goals = navigator.pairs(200, seed=1)
    lengths = navigator.distances(starts, goals)
    assert navigator.distances(goals, starts) == approx(lengths, rel=0.01)
    each = navigator.distances(starts, np.tile(goals[0], (200, 1)))
    assert navigator.field(goals[0]).distances(starts) == approx(each, rel=0.01)
    for start, goal, length in zip(starts[:30], goals, lengths, strict=False):
        legs = np.linalg.norm(np.diff(navigator.path(start, goal).points, axis=0), axis=1)
        assert legs.sum() == approx(length, rel=0.02)


@pytest.mark.parametrize("name", ["nav_test", pytest.param("dungeon", marks=pytest.mark.soak)])
def test_a_step_aside_changes_a_distance_by_no_more_than_that_step(data, name):
    """Beside the edges above all, where sharp corners must be turned."""
    navigator, random = on_foot(real_level(data, name)), np.random.default_rng(0)
    edges = navigator.outline.mean(axis=1).repeat(3, axis=0)
    here, there = navigator.snap(edges), navigator.snap(edges + random.normal(0, 0.1, edges.shape))
    is_placed = np.isfinite(here + there).all(axis=1)
    here, there = here[is_placed], there[is_placed]
    is_a_step = np.maximum(navigator.distances(here, there), navigator.distances(there, here)) < 0.3
    for goal in navigator.pairs(4)[1]:
        first, second = (navigator.distances(each[is_a_step], goal) for each in (here, there))
        assert np.isclose(first, second, rtol=0.05, atol=0.5).mean() > 0.999


@pytest.mark.parametrize(("cost", "crosses"), [(1.2, True), (5, False), (math.inf, False)])
def test_a_costly_surface_is_crossed_only_if_that_pays(cost, crosses):
    level = (
        fw.LevelBuilder().box((-1, -1, -10), (1, 0, 4), surface="mud").box((-1, -1, 4), (1, 0, 10))
    )
    level.box((-10, -1, -10), (-1, 0, 10)).box((1, -1, -10), (10, 0, 10))
    navigator = on_foot(level.build(), costs={"mud": cost})
    points = navigator.path((-5, 0, 0), (5, 0, 0)).points
    place = np.interp(0, points[:, 0], points[:, 2])
    assert place == approx(0 if crosses else 4.75, abs=0.75)  # Crossings are 1.5 m apart.
    assert navigator.islands([(-5, 0, 0), (0, 0, 0)]).tolist() == [0, -(cost == math.inf)]


def test_islands_are_numbered_by_size():
    level = yard(5).box((20, -1, 0), (40, 0, 20)).box((-2, 0, -2), (2, 5, 2)).build()
    points = [(30, 0, 5), (4, 0, 4), (-4, 0, 0), (0, 5, 0), (0, 0, 0), (12, 0, 0)]
    assert on_foot(level).islands(points).tolist() == [0, 1, 1, 2, -1, -1]


def test_snapping_gives_the_nearest_place_where_the_capsule_fits():
    navigator = on_foot(rooms().build())
    found = navigator.snap([(3, 1.5, 3), (0.15, 0, 3), (30, 0, 0)])
    assert found[:2] == approx(np.array([(3, 0.005, 3), (0.1 + CLEARANCE, 0.005, 3)]), abs=0.03)
    assert np.isnan(found[2]).all() and navigator.area == approx(400 - 0.81 * 18 - 0.5, rel=0.01)


@pytest.mark.parametrize(
    ("goal", "answer"),
    [
        ((4, 3, 4), "goal is in the air. The nearest place to stand is (4.00, 0.0"),
        ((0, 0, 0), "goal is in a wall"),
        ((4, -1.5, 4), "under the floor"),
        ((0, 90, 0), "none within 10 m"),
        ((30, 0, 5), "different islands"),
    ],
)
def test_a_goal_that_cannot_be_reached_has_no_path_and_a_reason(goal, answer):
    world = fw.World(yard(5).box((20, -1, 0), (40, 0, 20)).box((-2, 0, -2), (2, 9, 2)).build())
    navigator, hero = Navigator(world), world.spawn((-4, 0, 0))
    assert navigator.path(hero.position, goal) is None
    assert navigator.distances(hero.position, goal)[0] == math.inf
    assert answer in navigator.explain(hero.position, goal)
    navigator.send(hero, goal)
    events = [event.kind for _ in range(30) for event in world.step()]
    assert navigator.status(hero) == "no_path" and events.count("no_path") == 1


def test_pairs_are_as_asked_and_follow_from_the_seed():
    navigator = on_foot(rooms().build())
    starts, goals = navigator.pairs(300, 4, min_length=6, min_detour=1.3, max_length=15)
    lengths = navigator.distances(starts, goals)
    assert lengths.min() >= 6 and lengths.max() <= 15 and len(np.unique(starts[:, 0])) == 300
    assert (lengths / np.linalg.norm(starts - goals, axis=1)).min() > 1.299
    assert np.array_equal(navigator.pairs(300, 4, 6, 1.3, 15)[1], goals)
    with pytest.raises(fw.InputError, match="ask for less"):
        navigator.pairs(1, min_length=500)


def test_open_ground_costs_next_to_nothing():
    small, large = on_foot(town(4, 50)), on_foot(town(4, 1000))
    assert large.area == approx(4e6, rel=1e-3)
    assert large.distances((-990, 0, 900), (990, 0, 900)) == approx(1980)
    cells = [len(each._bake.graph.mesh.cells) for each in (small, large)]
    assert cells[1] < 20 * cells[0]  # Which is the ratio of their sides.


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda world: Navigator(world.level), "world must be a World"),
        (lambda world: Navigator(world, costs={"mud": 0.5}), "cost of 'mud'"),
        (lambda world: Navigator(world, links=["jmup"]), "jump"),
        (lambda world: Navigator(world).path((0, 0), (1, 0, 0)), "start"),
        (lambda world: Navigator(world).distances(np.zeros((2, 3)), np.zeros((3, 3))), "goals"),
        (lambda world: Navigator(fw.World(world.level, gravity=(0, 0, 0))), "needs gravity"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(fw.InputError, match=message):
        call(fw.World(yard(3).build()))
