"""Uses all the compiled code, and prints a hash of each result."""

import hashlib
import json
import sys
from pathlib import Path

import numpy as np
from matching_scenes import mannequin_database, on_the_flat, push
from networking import Game
from routes import interior

import footwork as fw
from footwork.animation import Animator, Clip, mannequin_clips
from footwork.fitting.response import turned_shares, velocities
from footwork.matching import LearnedMatcher, LearnedModel, Matcher, MotionGraph
from footwork.navigation import Navigator
from footwork.replay.tour import Tour
from footwork.world.sensing import cast_fans

RANDOM = np.random.default_rng(0)


def tour():
    world = fw.World(fw.playground())
    hero = world.spawn((0, 0, 0))
    animator = Animator(hero)
    world.compile()
    for _ in Tour(world, hero).ticks():
        world.step()
        yield animator.matrices


def crowd():
    level = fw.playground()
    world = fw.World(level)
    places = level.random_places(200)
    people = world.spawn_many(places, fw.Settings(capsule={"solid": True}))
    people[0].add_move(fw.Dash((9, 0, 0), 0.2))
    for _ in range(120):
        people.move(ways := RANDOM.uniform(-1, 1, (200, 3)))
        people.jump(RANDOM.random(200) < 0.02)
        world.step()
    yield world.snapshot()
    yield level.raycast_many(places + 1, ways, 30).distance
    yield level.sweep_many(places + 1, ways, 0.3, 1.8).distance
    yield level.overlap_many(places, 0.5, 1.8).distance
    yield cast_fans(world._simulation, np.arange(200), ways[:8] * 9, 1.0)[0]


def navigation():
    world, solid = fw.World(interior(0, 20)), fw.Settings(capsule={"solid": True})
    navigator = Navigator(world, solid)
    starts, goals = navigator.pairs(40)
    yield navigator.distances(starts, goals[0])
    yield navigator.snap(starts + 0.3)
    yield navigator.path(starts[0], goals[0]).points
    navigator.send(world.spawn_many(starts, solid), goals)
    for _ in range(300):
        world.step()
    yield world.snapshot()


def matching():
    model = LearnedModel.load(Path(__file__).parents[1] / "stored" / "1" / "model.npz")
    database = mannequin_database()
    for driver in (Matcher(database), MotionGraph(database), LearnedMatcher(model)):
        world, hero, animator = on_the_flat(driver)
        for stick in RANDOM.uniform(-1, 1, (4, 3)):
            yield from (animator.matrices for _ in push(world, hero, stick, 1))


def network():
    game = Game(count=3)
    yield game.run(60, (1, 0, 0))
    yield game.client.world.snapshot()


def capture():
    mannequin_clips()["walk"].save(path := Path(sys.argv[1], "walk.bvh"))
    yield Clip.load(path).rotations


def fitting():
    walk = fw.Settings().walk
    values = {key: getattr(walk, key) for key in ("acceleration", "rotation_halflife")}
    yield velocities(values, np.array([0j, 1]), np.array([1j, -1]), 30)
    yield turned_shares(values, 30)


if __name__ == "__main__":
    hashes = {
        use.__name__: hashlib.sha256(b"".join(map(bytes, use()))).hexdigest()
        for use in (tour, crowd, navigation, matching, network, capture, fitting)
    }
    print(json.dumps(hashes))
