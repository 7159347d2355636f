"""When a whole scene moves steadily, everything relative to it is unchanged."""

import functools

import numpy as np
import pytest
from acrobatics import ground
from pytest import approx

import footwork as fw
from footwork.modes.presets import PRESETS

COUNT, TICKS = 200, 200
BUTTONS = ("roll", "fly", "levitation_ball")


@functools.cache
def starts():
    """Spread over the playground, and gathered at its tracks, water and slides."""
    level, random = fw.playground(), np.random.default_rng(0)
    places = level.random_places(20_000, 2, max_slope=40)
    sights = [t.spline.points[0] for t in level.tracks] + [
        (w.low + w.high) / 2 for w in level.water
    ]
    nearest = [np.argsort(np.linalg.norm(places - each, axis=1))[:12] for each in sights]
    near = places[random.choice(np.concatenate(nearest), COUNT * 2 // 3)]
    return np.concatenate([near, places[: COUNT - len(near)]])


def carried(level, velocity):
    world, speed = fw.World(fw.Level([], "y"), threads=1), np.linalg.norm(velocity)
    route = fw.Route([np.multiply(velocity, 1000)], speed, ease=False) if speed else None
    return world, world.add_platform(level, path=route)


@functools.cache
def wander(preset, velocity):
    (world, scene), random = carried(fw.playground(), velocity), np.random.default_rng(1)
    # They start in heaps, so they must pass through each other.
    crowd = world.spawn_many(starts(), fw.Settings(preset, capsule={"solid": False}))
    crowd.despawn(~crowd.grounded)  # One that begins in the air has not shared the scene's motion.
    paths, modes = [], []
    for tick in range(TICKS):
        if tick % 40 == 0:
            sticks = random.normal(size=(COUNT, 3))
            crowd.crouch(random.random(COUNT) < 0.1)
        crowd.move(sticks)
        crowd.jump(random.random(COUNT) < 0.03)
        crowd.stop_jumping(random.random(COUNT) < 0.05)
        for button in BUTTONS:
            crowd.press(button, random.random(COUNT) < 0.0006)
        world.step()
        paths.append((crowd.positions - scene.position)[crowd.alive])
        modes.append(crowd.modes[crowd.alive])
    return np.array(paths), np.array(modes)


@pytest.mark.parametrize("velocity", [(0, -6, 0), (7, 3, -4)])
@pytest.mark.parametrize("preset", PRESETS)
def test_a_crowd_in_the_playground(preset, velocity):
    (paths, modes), (expected, expected_modes) = wander(preset, velocity), wander(preset, (0, 0, 0))
    assert (modes == expected_modes).all() and np.abs(paths - expected).max() < 1e-6


def test_that_crowd_is_in_every_mode_that_it_can_reach():
    seen = {mode for preset in PRESETS for mode in wander(preset, (0, 0, 0))[1].ravel().tolist()}
    assert seen == set(fw.World(fw.playground()).modes) - {
        "external",
        "ball",
        "ball_fall",
        "ragdoll",
        "get_up",
    }


@pytest.mark.parametrize("velocity", [(0, -6, 0), (7, 3, -4)])
def test_the_rigid_ball(velocity):
    def ride(velocity):
        world, scene = carried(ground().build(), velocity)
        hero, path = world.spawn((0, 0.005, 0)), []
        for tick in range(180):
            hero.move((1, 0, 0.5))
            {5: lambda: hero.press("ball"), 80: hero.jump}.get(tick, bool)()
            world.step()
            path.append((hero.position - scene.position, hero.mode))
        return path

    moving, still = ride(velocity), ride((0, 0, 0))
    assert [mode for _, mode in moving] == [mode for _, mode in still]
    assert {"ball", "ball_fall"} < {mode for _, mode in still}
    # rapier works in single precision.
    assert np.array([p for p, _ in moving]) == approx(np.array([p for p, _ in still]), abs=0.002)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_launch_lasts_until_landing(preset):
    world = fw.World(ground().build())
    hero = world.spawn((0, 0.005, 0), fw.Settings(preset, jump={"speed": 5}))
    hero.launch((10, 5, 0))
    landing = next(event for _ in range(200) for event in world.step() if event.kind == "land")
    pull = 9.81 * hero.settings.fall.gravity_scale
    assert landing.position.x == approx(10 * 2 * 5 / pull, abs=0.02)
