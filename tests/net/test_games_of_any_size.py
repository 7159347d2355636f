"""Each side of every count at which a message is full."""

import numpy as np
import pytest
from hypothesis import given
from networking import Game, flat_world
from properties import SEEDS, either_side, examples
from pytest import approx
from scenes import X, Z, box

from footwork.net.sightings import MOST_IN_VIEW


@pytest.mark.parametrize("count", [*either_side(1, MOST_IN_VIEW), 3 * MOST_IN_VIEW])
@examples(2)
@given(SEEDS)
def test_the_nearest_are_shown_even_after_all_have_changed_places(count, seed):
    random, game = np.random.default_rng(seed), Game()
    crowd = game.server.world.spawn_many(np.zeros((count, 3)))
    for _ in range(3):
        crowd.teleport(places := random.uniform(-30, 30, (count, 3)) * (1, 0, 1))
        game.run(40)
        nearest = np.argsort(np.linalg.norm(places, axis=1))[:MOST_IN_VIEW]
        ids, shown = game.client.other_ids, game.client.others.positions
        assert sorted(ids[ids >= 0]) == sorted(crowd.ids[nearest])
        assert shown[ids >= 0] == approx(places[ids[ids >= 0] - crowd.ids[0]], abs=0.01)


@pytest.mark.parametrize("count", [1, 200])
@examples(1)
@given(SEEDS)
def test_every_platform_that_the_server_moves_reaches_the_client(count, seed):
    def make_world():
        world = flat_world()
        for row in range(count):
            world.add_platform(box((0, 0, 0), (1, 1, 1)), 9 * Z + row * X)
        return world

    game, places = Game(make_world), np.random.default_rng(seed).uniform(9, 99, (count, 3))
    for platform, place in zip(game.server.world.platforms, places, strict=True):
        platform.teleport(place)
    game.run(60)
    assert np.array([each.position for each in game.client.world.platforms]) == approx(places)
