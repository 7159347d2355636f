"""Handles, while characters are spawned and despawned and their rows close up."""

import copy

import numpy as np
import pytest
from acrobatics import X, ground
from pytest import approx

import footwork as fw
from footwork.animation import Animator
from footwork.tick.system import System


def churn(world, count=200):
    world.spawn_many(np.zeros((count, 3))).despawn()
    world.step()


@pytest.fixture
def world():
    return fw.World(ground().build())


@pytest.mark.parametrize("through_bytes", [False, True])
def test_a_handle_that_died_in_a_restore_is_not_the_next_spawn(world, through_bytes):
    before = world.snapshot()
    lost, crowd, piece = (
        world.spawn((1, 0, 0)),
        world.spawn_many([(2, 0, 0)]),
        world.add_static(world.level),
    )
    after = world.snapshot()
    world.restore(fw.Snapshot.from_bytes(bytes(before)) if through_bytes else before)
    new, other = world.spawn_many([(5, 0, 0), (6, 0, 0)]), world.add_static(world.level)
    crowd.move(X)
    world.step()
    assert not (lost.alive or crowd.alive.any() or piece.alive) and not new.velocities.any()
    with pytest.raises(fw.InputError, match="after the restored snapshot"):
        lost.move(X)
    world.restore(after)
    assert lost.position.x == 1 and crowd.alive.all() and piece.alive
    assert not (new.alive.any() or other.alive)


def test_the_dead_keep_their_last_state_and_a_restore_brings_them_back(world):
    hero, crowd = (
        world.spawn((1, 0, 0), fw.Settings("arcade"), name="hero"),
        world.spawn_many(np.eye(3) * 4),
    )
    hero.data["health"] = 80
    world.step()
    stored, positions = bytes(world.snapshot()), crowd.positions
    hero.data["health"] = 0
    hero.despawn()
    crowd.despawn([True, False, True])
    churn(world)
    assert len(world.characters) == 1 and crowd.alive.tolist() == [False, True, False]
    assert (crowd.positions == positions)[::2].all() and crowd[2].position == tuple(positions[2])
    assert (hero.position.x, hero.settings, hero.name) == (1, fw.Settings("arcade"), "hero")
    assert copy.deepcopy((hero, crowd))[1].draw_positions == approx(crowd.draw_positions)
    world.restore(fw.Snapshot.from_bytes(stored))
    assert crowd.alive.all() and world.character("hero") is hero and hero.data == {"health": 80}


@pytest.mark.parametrize("solid", [False, True])
def test_others_coming_and_going_change_nothing_for_the_rest(solid):
    def play(has_churn):
        world, random = fw.World(fw.playground()), np.random.default_rng(0)
        extras = world.spawn_many(np.full((50, 3), 900.0))
        crowd = world.spawn_many(
            world.level.random_places(90), fw.Settings(capsule={"solid": solid})
        )
        animator, watcher, seen = Animator(crowd), crowd[88].watch(), []
        for tick in range(60):
            crowd.despawn(random.random(90) < 0.01)
            if has_churn:
                extras.despawn(np.arange(50) == tick)
                world.spawn_many(np.full((3, 3), 900.0)).despawn()
            else:
                world._simulation.roster.gives_up_rows = False
            crowd.move(random.normal(size=(90, 3)))
            crowd.jump(random.random(90) < 0.05)
            crowd.add_move(fw.Dash(X, 0.1), random.random(90) < 0.02)
            seen += [list(world.step().of(crowd)), animator.positions.tolist(), watcher.explain()]
        return seen, crowd.positions.tolist(), crowd.predict(0.1).tolist(), len(world.characters)

    *plain, rows = play(False)
    *churned, fewer = play(True)
    assert churned == plain and fewer < rows / 2


def test_size_follows_those_that_are_alive(world):
    world.spawn((0, 0, 0))
    world.step()
    size, rows = len(bytes(world.snapshot())), world._simulation.roster.capacity
    churn(world, 20_000)
    for _ in range(100):
        Animator(enemy := world.spawn((0, 0, 0), name="enemy"))
        enemy.despawn()
    for _ in range(60):
        world.step()
    assert len(bytes(world.snapshot())) < 1.02 * size and world._simulation.roster.capacity <= rows
    assert (
        len(world._simulation.characters.labels)
        < 10
        > len(world._simulation.systems[0].attachments)
    )


def test_a_system_has_its_turns_and_its_state_in_snapshots(world):
    class Counter(System):
        name, count = "counter", 0

        def before_tick(self):
            turns.append(("before", hero.position.y))

        def after_characters(self):
            turns.append(("between", hero.position.y))

        def after_tick(self):
            self.count += 1

        def save(self):
            return self.count

        def restore(self, state, arrays):
            self.count = state or 0

    hero, counter, turns = world.spawn((0, 5, 0)), Counter(), []
    Animator(hero)
    world._simulation.join(counter)
    world.step()
    hero.predict(0.1)
    assert turns == [("before", 5), ("between", approx(5 - 9.81 / 7200))]
    stored = fw.Snapshot.from_bytes(bytes(world.snapshot()))
    world.step()
    world.restore(stored)
    assert counter.count == 1
    world._simulation.leave(counter)
    with pytest.raises(fw.InputError, match="state of a counter"):
        world.restore(stored)
