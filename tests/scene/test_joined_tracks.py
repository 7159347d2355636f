"""A track that is cut into pieces behaves as the whole one."""

import copy
import itertools

import numpy as np
import pytest
from acrobatics import X, Y, Z, ground
from hypothesis import given
from properties import SEEDS, examples
from pytest import approx

import footwork as fw

# A line, where to begin, the first velocity and the stick.
TRACKS = {
    "ladder": ((1.95, 0, 0), (1.95, 9, 0), (1, 0, 0), None, X),
    "vertical_pole": ((2, 0, 0), (2, 9, 0), (1, 0, 0), (3, 4, 0), X),
    "rail": ((-20, 3, 0), (1, 1, 0), (-19, 3.3, 0), (5, 0, 0), X),
    "tightrope": ((-9, 2, 0), (-3, 2, 0), (-8.5, 2.3, 0), None, X),
    "ledge": ((2, 9, -2), (2, 9, 2), (1.6, 7.3, -1.8), None, Z + X),
    "horizontal_pole": ((-5, 4, -2), (-5, 4, 2), (-5.1, 2.4, -1.8), None, Z),
}


def scene():
    return ground().box((2, 0, -2), (9, 9, 2))


def with_track(builder, kind, start, end):
    return builder.track(kind, [start, end], **({"front": -X} if kind == "ladder" else {}))


def trip(world, kind, each_tick=bool):
    *_, at, velocity, stick = TRACKS[kind]
    hero, path, modes = world.spawn(at, facing=X), [], set()
    if velocity:
        hero.launch(velocity)
    for _ in range(300):
        each_tick(hero)
        hero.move(stick)
        world.step()
        path.append(hero.position)
        modes.add(hero.hold and hero.hold.track.kind)
    assert kind in modes
    return np.array(path)


def cuts(kind, count):
    return list(itertools.pairwise(np.linspace(*TRACKS[kind][:2], count + 1)))


def whole(kind):
    return trip(fw.World(with_track(scene(), kind, *TRACKS[kind][:2]).build()), kind)


@pytest.mark.parametrize("kind", TRACKS)
@pytest.mark.parametrize("count", [2, 7])
def test_in_one_level(kind, count):
    builder = scene()
    for index, ends in enumerate(cuts(kind, count)):
        with_track(builder, kind, *ends[:: -1 if index % 2 else 1])
    assert trip(fw.World(builder.build()), kind) == approx(whole(kind), abs=1e-6)


@pytest.mark.parametrize("kind", TRACKS)
def test_as_static_pieces_of_a_kit(kind):
    world, parts = fw.World(scene().build()), cuts(kind, 5)
    kit = with_track(fw.LevelBuilder(), kind, (0, 0, 0), parts[0][1] - parts[0][0]).build()
    for start, _ in parts:
        world.add_static(kit, start)
    assert trip(world, kind) == approx(whole(kind), abs=1e-6)


def test_a_ladder_is_streamed_in_above_its_climber_and_out_below():
    world, pieces = fw.World(scene().build()), {}
    kit = with_track(fw.LevelBuilder(), "ladder", (0, 0, 0), 1.5 * Y).build()

    def stream(hero):
        world.restore(fw.Snapshot.from_bytes(bytes(world.snapshot())))
        for storey in range(6):
            is_wanted = -3 < 1.5 * storey - hero.position.y < 4
            if is_wanted and storey not in pieces:
                pieces[storey] = world.add_static(kit, (1.95, 1.5 * storey, 0))
            elif not is_wanted and storey in pieces:
                pieces.pop(storey).remove()

    assert trip(world, "ladder", stream)[:, 1].max() == approx(9.005, abs=0.02) and 0 not in pieces


def test_whoever_holds_the_part_that_goes_falls():
    world, kit = (
        fw.World(scene().build()),
        with_track(fw.LevelBuilder(), "ladder", (0, 0, 0), 2 * Y).build(),
    )
    _, upper = (world.add_static(kit, (1.95, y, 0)) for y in (0, 2))
    hero = world.spawn((1, 0, 0), facing=X)
    while not hero.hold or hero.hold.distance < 3.5:
        hero.move(X)
        world.step()
    upper.remove()
    world.step()
    assert hero.mode == "fall" and hero.hold is None


def joining_of(world):
    """The wholes in order, and for each piece the tracks that they stand in for."""
    scene = world._simulation.scene
    scene.join_tracks()
    hidden = [scene.tables.setups[plan.slot].hidden for plan in scene.pieces if plan]
    return (
        [whole.spline.points.tolist() for whole in scene.joined_tracks.wholes],
        [np.flatnonzero(flags.array["value"]).tolist() if len(flags) else [] for flags in hidden],
    )


@examples(2)
@given(SEEDS)
def test_joining_change_by_change_gives_what_joining_all_at_once_does(seed):
    random, world = np.random.default_rng(seed), fw.World(ground().build())
    kits = [fw.LevelBuilder().track("rail", [Y, Y + way], name="rail").build() for way in (X, Z)]
    start, most = None, 0
    for change in range(90):
        pieces, choice = world.pieces[1:], random.random()
        if choice < 0.6 or not pieces:
            world.add_static(kits[choice < 0.1], random.integers((8, 1, 3)))
        elif choice < 0.8:
            pieces[random.integers(len(pieces))].remove()
        else:
            pieces[random.integers(len(pieces))].set_solid("rail", choice < 0.87)
        if change == 40:
            start = world.snapshot()
        elif change == 70:
            world.restore(start)
        if change % 3:
            now = joining_of(world)
            most = max(most, len(now[0]))
        if change % 6 == 5:
            assert now == joining_of(copy.deepcopy(world))
    assert most > 0
