"""The short ways that a lone character's frame takes must give what the long ways do."""

import numpy as np
import pytest
from pytest import approx
from scenes import X, Z, floor, instant

import footwork as fw
from footwork.tick import ticker

FLAT = fw.Level.from_triangles(floor())


def test_a_tick_in_one_call_is_the_same_as_one_that_threads_share():
    level, worlds = fw.playground(), []
    starts = [(0, 0, 0), (68, 0.3, -19), (33, 0.4, -8), (33, -1.5, -19), (54, 7, -1)]
    for idlers in (0, 2 * ticker._SMALLEST_SHARE):
        world = fw.World(level, threads=2)
        worlds.append((world, list(world.spawn_many(starts)), []))
        world.spawn_many(np.zeros((idlers, 3)))
    random, modes = np.random.default_rng(0), set()
    for frame in range(300):
        sticks, seconds = random.normal(0, 0.3, (len(starts), 3)), random.uniform(0, 0.04)
        for world, heroes, events in worlds:
            for hero, stick in zip(heroes, sticks, strict=True):
                hero.move(stick)
                modes.add(hero.mode)
            if frame % 70 == 69:
                heroes[frame // 70].jump()
            events += [each for each in world.advance(seconds) if each.character < len(starts)]
    (_, alone, first), (_, among_others, second) = worlds
    assert [each.position for each in alone] == [each.position for each in among_others]
    assert first == second and modes >= {"walk", "fall", "swim", "rail_slide"}
    assert alone[1].position.y > 3  # The lift has gone up.


def test_the_stick_goes_to_its_own_character_when_rows_grow_and_close_up():
    world = fw.World(FLAT)
    before, hero = world.spawn_many(np.zeros((40, 3))), world.spawn(0 * X, instant())
    start = world.snapshot()
    changes = [
        lambda: None,
        lambda: world.spawn_many(np.zeros((500, 3))),
        before.despawn,
        lambda: world.restore(start),
    ]
    for change in changes:
        hero.move(0 * X)
        change()
        hero.move(0.25 * X)
        hero.move([0, 0, 0.5])
        world.step()
        assert hero.velocity == approx(2.5 * X + 5 * Z)
        assert np.count_nonzero(world.characters.velocities[:, 0]) == 1


@pytest.mark.parametrize("bad", [(1, 0, np.nan), (1, 0, "1"), (1, 0), (1, 0, 1e9)])
def test_a_refused_stick_changes_nothing(bad):
    world = fw.World(FLAT)
    hero = world.spawn(0 * X, instant())
    with pytest.raises(fw.InputError, match="move direction must be"):
        hero.move(bad)
    world.step()
    assert hero.velocity == (0, 0, 0)


def test_a_frame_without_events_reads_like_any_other():
    world = fw.World(FLAT)
    hero = world.spawn(0 * X)
    hero.jump()
    some, none = world.step(), world.step()
    assert len(some) == 2 and repr(none) == "<Events: none>"
    for events in (none, none.of(hero), none.after(0), none[:1]):
        assert not events and list(events) == [] and isinstance(events, fw.Events)
        for name in (name for name, each in vars(fw.Events).items() if type(each) is property):
            assert getattr(events, name).shape == (0, *getattr(some, name).shape[1:])
    with pytest.raises(IndexError):
        none[0]
