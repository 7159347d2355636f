"""Names are looked up in indices, which must say what a look through everything would."""

import contextlib

import numpy as np
import pytest
from hypothesis import given
from properties import SEEDS, examples
from scenes import floor

import footwork as fw

FLAT = fw.Level.from_triangles(floor())
CRATE = fw.LevelBuilder().box((0, 0, 0), (1, 1, 1)).build()
NAMES = ("ada", "bo", "cy")


def found(find, which):
    with contextlib.suppress(fw.InputError):
        return find(which)
    return None


def first_named(things, name):
    return next((each for each in things if each.name == name), None)


@examples(5)
@given(SEEDS)
def test_the_first_of_a_name_is_found_whatever_comes_and_goes(seed):
    random, world = np.random.default_rng(seed), fw.World(FLAT)
    snapshots, people = [world.snapshot()], []

    def any_of(things):
        return things[random.integers(len(things))]

    changes = [
        lambda name: world.spawn((0, 0, 0), name=name),
        lambda name: people and setattr(any_of(people), "name", name),
        lambda name: people and any_of(people).despawn(),
        lambda name: world.spawn_many(np.zeros((30, 3))).despawn(),  # Rows close up.
        lambda name: world.add_static(CRATE, (5, 0, 5), name=name),
        lambda name: world.add_platform(CRATE, (5, 0, 5), name=name),
        lambda name: world.pieces[1:] and any_of(world.pieces[1:]).remove(),
        lambda name: snapshots.append(world.snapshot()),
        lambda name: world.restore(any_of(snapshots)),
    ]
    for _ in range(80):
        any_of(changes)(any_of(NAMES))
        people, pieces = [each for each in world.characters if each.alive], world.pieces
        for name in NAMES:
            assert found(world.character, name) is first_named(people, name)
            assert found(world.piece, name) is first_named(pieces, name)
            assert found(world.platform, name) is first_named(world.platforms, name)
        by_id = {each.id: each for each in pieces}
        assert all(found(world.piece, id) is by_id.get(id) for id in np.arange(-1, 20))


@pytest.mark.parametrize("which", ["lfit", 7, None, ["lift"]])
def test_what_is_not_there_is_refused_with_what_is(which):
    world = fw.World(FLAT)
    world.add_platform(CRATE, name="lift")
    with pytest.raises(fw.InputError, match="piece"):
        world.piece(which)
    with pytest.raises(fw.InputError, match=r"platform.*lift"):
        world.platform(which)
