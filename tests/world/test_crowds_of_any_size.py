"""Each side of every count at which a crowd is split up, or its tables grow."""

import numpy as np
import pytest
from hypothesis import given
from properties import SEEDS, either_side, examples
from pytest import approx
from scenes import X, Y, Z, floor, instant, wall

import footwork as fw
from footwork.modes import SKIN
from footwork.tick import dispatch, roster, ticker
from footwork.world import sensing

FLAT = fw.Level.from_triangles(floor())
SHARE, ROUND = ticker._SMALLEST_SHARE, ticker._ROUND


@pytest.mark.parametrize("threads", [1, 2, 3])
@pytest.mark.parametrize(
    "count", either_side(1, dispatch._CHUNK, 2 * SHARE, 3 * SHARE, ROUND, 2 * ROUND, 3 * ROUND)
)
@examples(2)
@given(SEEDS)
def test_everyone_takes_each_tick_once_and_gets_their_own_event(count, threads, seed):
    random, world = np.random.default_rng(seed), fw.World(FLAT, threads=threads)
    starts, sticks = random.uniform(0.1, 0.7, (2, count, 3)) * (1, 0, 1)
    crowd = world.spawn_many(starts, instant())
    for _ in range(3):
        crowd.move(sticks)
        world.step()
    assert np.allclose(crowd.positions, starts + sticks * 10 * 3 / 60 + SKIN * Y, atol=1e-6, rtol=0)
    crowd.jump(jumps := random.random(count) < 0.9)
    events = world.step()
    assert np.array_equal(np.sort(events.character[events.kind == "jump"]), crowd.ids[jumps])


@pytest.mark.parametrize("count", either_side(2, 4, 8, 2 * SHARE))
@examples(2)
@given(SEEDS)
def test_tables_that_grow_in_mid_play_keep_everyones_state_and_settings(count, seed):
    speeds, world, people = np.random.default_rng(seed).uniform(1, 9, count), fw.World(FLAT), []
    for speed in speeds:
        people.append(world.spawn(0 * X, instant(walk={"max_speed": speed})))
        world.characters.move(X)
        world.step()
    expected = speeds * np.arange(count, 0, -1) / 60
    assert [each.position.x for each in people] == approx(expected)
    world.restore(fw.Snapshot.from_bytes(bytes(world.snapshot())))
    assert [each.settings.walk.max_speed for each in people] == speeds.tolist()


@examples(3)
@given(SEEDS)
def test_settings_stay_with_their_characters_when_unused_ones_are_dropped(seed):
    random, world = np.random.default_rng(seed), fw.World(FLAT)
    crowd, speeds = world.spawn_many(np.zeros((5, 3)), instant()), np.full(5, 10.0)
    for row in random.integers(5, size=2 * roster._SPARE_SETTINGS).tolist():
        speeds[row] = random.uniform(1, 9)
        crowd[row].settings = instant(walk={"max_speed": speeds[row]})
        crowd.move(Z)
        world.step()
        assert crowd.velocities[:, 2] == approx(speeds)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("count", either_side(1, sensing._RAYS_A_SHARE // 16, 512))
@examples(2)
@given(SEEDS)
def test_every_ray_of_every_fan_is_cast(count, threads, seed):
    random = np.random.default_rng(seed)
    level = fw.Level.from_triangles(np.concatenate([floor(), wall((-50, 0), (50, 0))]))
    world, distances = fw.World(level, threads=threads), random.uniform(1, 9, count)
    world.spawn_many(np.outer(-distances, Z), facing=Z)
    lengths = random.uniform(1, 20, 16)
    fan = np.outer(lengths, (0, 1, 0))
    fractions = sensing.cast_fans(world._simulation, np.arange(count), fan, 1.0)[0]
    assert np.allclose(fractions, np.minimum(distances[:, None] / lengths, 1))
