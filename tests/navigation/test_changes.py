"""A navigator in a world that changes, and a bake in a file."""

import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from properties import SEEDS, examples
from pytest import approx
from routes import block, finish, interior, rooms, yard

import footwork as fw
from footwork.navigation import Navigator, tiles

WEST, EAST = (-4, 0, 0), (4, 0, 0)
DOOR = block((-0.05, 0, -0.6), (0.05, 4, 0.6))
BY_THE_FAR_DOOR = approx(2 * math.hypot(3.9, 7.8) + 0.3, rel=0.02)


def length(navigator):
    return navigator.distances(WEST, EAST)[0]


def test_a_piece_that_is_added_and_removed():
    world = fw.World(rooms().build())
    navigator = Navigator(world)
    field, door = navigator.field(EAST), world.add_static(DOOR)
    assert length(navigator) == BY_THE_FAR_DOOR and field.distances([WEST])[0] == BY_THE_FAR_DOOR
    door.remove()
    assert length(navigator) == approx(8) and field.distances([WEST])[0] == approx(8)


def test_an_object_that_is_switched_off():
    world = fw.World(rooms().triangles(DOOR.triangles, name="door").build())
    navigator = Navigator(world)
    assert length(navigator) == BY_THE_FAR_DOOR
    world.set_solid("door", False)
    assert length(navigator) == approx(8)


def test_a_door_that_slides_shut():
    world = fw.World(rooms().build())
    door, navigator = world.add_platform(DOOR, (0, 0, -2)), Navigator(world)
    assert length(navigator) == approx(8)
    for tick in range(1, 25):
        door.move_to((0, 0, min(tick / 10 - 2, 0)))
        world.step()
    assert length(navigator) == BY_THE_FAR_DOOR


def test_a_prop_counts_once_it_rests():
    world = fw.World(rooms().build())
    navigator = Navigator(world)
    cupboard = world.add_prop(
        fw.BoxVolume((-0.4, 0, -0.7), (0.4, 3, 0.7)), (-0.55, 0.1, 0), mass=900
    )
    while not cupboard.asleep:
        world.step()
    assert length(navigator) == BY_THE_FAR_DOOR


def test_a_plank_that_wakes_under_an_agent_is_still_a_bridge_after_a_restore_too():
    world = fw.World(
        fw.LevelBuilder().box((-9, -1, -3), (-4, 0, 3)).box((4, -1, -3), (9, 0, 3)).build()
    )
    plank = world.add_prop(fw.BoxVolume((-5, 0, -1), (5, 0.15, 1)), (0, 0, 0), mass=500)
    navigator, hero = Navigator(world), world.spawn((-8, 0, 0))
    while not plank.asleep:
        world.step()
    navigator.send(hero, (8, 0, 0))
    finish(world, navigator, hero, 1.5)
    assert not plank.asleep
    (other := pickle.loads(pickle.dumps(world))).restore(
        fw.Snapshot.from_bytes(bytes(world.snapshot()))
    )
    for each in (world, other):
        assert "arrived" in [event.kind for _ in range(300) for event in each.step()]
    plank.velocity = (0, 3, 9)
    for _ in range(10):
        world.step()
    assert navigator.path((-8, 0, 0), (8, 0, 0)) is None


def test_a_piece_on_a_layer_that_it_passes_through_does_not_count():
    world = fw.World(rooms().build())
    world.add_static(DOOR, layer="red gate")
    red = fw.Settings(capsule={"collides_with": ["default", "red gate"]})
    assert (
        length(Navigator(world)) == approx(8) and length(Navigator(world, red)) == BY_THE_FAR_DOOR
    )


@pytest.mark.parametrize(("doors", "status"), [([0], "arrived"), ([0, 8], "no_path")])
def test_agents_plan_again(doors, status):
    world = fw.World(rooms().build())
    navigator, hero = Navigator(world), world.spawn((-8, 0, 0))
    navigator.send(hero, EAST)
    finish(world, navigator, hero, 0.7)
    for z in doors:
        world.add_static(DOOR, (0, 0, z))
    events = finish(world, navigator, hero)
    assert navigator.status(hero) == status and [e.kind for e in events].count(status) == 1


def test_only_the_neighbourhood_is_scanned_again(monkeypatch):
    world, scanned, cut_tile = fw.World(interior(0)), [], tiles.cut_tile
    monkeypatch.setattr(tiles, "cut_tile", lambda *given: scanned.append(cut_tile(*given)))
    navigator, at_first = Navigator(world), len(scanned)
    world.add_static(DOOR, (3, 0, 3))
    assert navigator.area and len(scanned) - at_first == 1 < at_first / 10


@pytest.mark.slow
@examples(3)
@given(SEEDS)
def test_any_changes_leave_what_a_fresh_bake_finds(seed):
    random, level = np.random.default_rng(seed), rooms().box((3, 0, -9), (9, 1.6, -5)).build()
    world, fresh = fw.World(level), fw.World(level)
    navigator, pieces = Navigator(world), []
    for _ in range(8):
        if pieces and random.random() < 0.3:
            pieces.pop(random.integers(len(pieces))).remove()
        else:
            shape = block((0, 0, 0), random.uniform(0.3, 2.5, 3))
            pieces.append(world.add_static(shape, random.uniform(-9, 9, 3) * (1, 0, 1)))
        assert navigator.area
    for piece in pieces:
        fresh.add_static(piece.shape, piece.position)
    anew = Navigator(fresh)
    assert np.array_equal(navigator.outline, anew.outline) and navigator.links == anew.links


def test_a_saved_bake_is_the_same_and_goes_on_following(tmp_path, monkeypatch):
    level = rooms().box((3, 0, -9), (9, 1.6, -5), surface="mud").build()
    saved = Navigator(fw.World(level), fw.Settings("arcade"), costs={"mud": math.inf})
    saved.save(tmp_path / "rooms.bake")
    with monkeypatch.context() as patch:
        patch.delattr(tiles, "cut_tile")
        loaded = Navigator.load(tmp_path / "rooms.bake", world := fw.World(level))
    assert loaded.settings == saved.settings and loaded.links == saved.links
    assert np.array_equal(loaded.outline, saved.outline)
    world.add_static(DOOR)
    assert length(loaded) == BY_THE_FAR_DOOR
    (other := fw.World(level)).add_static(DOOR)
    assert length(Navigator.load(tmp_path / "rooms.bake", other)) == BY_THE_FAR_DOOR


def test_a_bake_for_something_else_is_refused(tmp_path):
    level, file = yard(3).build(), tmp_path / "yard.bake"
    Navigator(fw.World(level)).save(file)
    for world, settings, message in (
        (fw.World(yard(4).build()), None, "level differs"),
        (fw.World(level, tick_rate=30), None, "tick rate differs"),
        (fw.World(level, gravity=(0, -2, 0)), None, "gravity differs"),
        (fw.World(level), fw.Settings("arcade"), "other settings"),
    ):
        with pytest.raises(fw.InputError, match=f"yard.bake.*{message}"):
            Navigator.load(file, world, settings)
