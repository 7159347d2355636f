"""Each kind of link is found where it is the only way, shows in the path, and is taken."""

import numpy as np
import pytest
from pytest import approx
from routes import finish, sent, yard
from yards import PLACES, Yard

import footwork as fw
from footwork import modes
from footwork.navigation import Navigator


def cliff(height):
    return yard(6).box((0, 0, -6), (6, height, 6))


def chasm(width):
    return fw.LevelBuilder().box((-9, -1, -2), (0, 0, 2)).box((width, -1, -2), (width + 6, 0, 2))


def river():
    level = chasm(8).box((0, -4, -2), (8, -3, 2)).water(fw.BoxVolume((0, -3, -2), (8, -0.3, 2)))
    return level.box((-1, -3, -2), (0, -1, 2)).box((8, -3, -2), (9, -1, 2))


def lift():
    piston = fw.LevelBuilder().box((-1.2, -7, -1.2), (1.2, 0.05, 1.2)).build()
    return cliff(6).platform(piston, (-1.25, 0, 0), path=fw.Route([(0, 5.95, 0)], 2.0, pause=2.0))


LOW, HIGH = (-4, 0, 0), (4, 6, 0)
SCENES = {
    "drop": (lambda: cliff(6), HIGH, LOW),
    "jump": (lambda: chasm(2.5), LOW, (6, 0, 0)),
    "crouch": (lambda: yard(6).box((-1, 1.4, -7), (1, 9, 7)), LOW, (4, 0, 0)),
    "mantle": (lambda: cliff(1.8), LOW, (4, 1.8, 0)),
    "ledge": (lambda: cliff(3).track("ledge", [(0, 3, 2), (0, 3, -2)]), LOW, (4, 3, 0)),
    "ladder": (
        lambda: cliff(6).track("ladder", [(-0.06, 0, 0), (-0.06, 6, 0)], front=(-1, 0, 0)),
        LOW,
        HIGH,
    ),
    "pole": (lambda: cliff(6).track("vertical_pole", [(-1.2, 0, 0), (-1.2, 9, 0)]), LOW, HIGH),
    "tightrope": (lambda: chasm(9).track("tightrope", [(0, 0, 0), (9, 0, 0)]), LOW, (12, 0, 0)),
    "swim": (river, LOW, (11, 0, 0)),
    "lift": (lift, LOW, HIGH),
}


@pytest.mark.parametrize("kind", SCENES)
def test_each_kind(kind):
    scene, start, goal = SCENES[kind]
    path, status, _ = sent(scene().build(), start, goal)
    assert [link.kind for link in path.links] == [kind] and status == "arrived"
    assert Navigator(fw.World(scene().build()), links=()).path(start, goal) is None


@pytest.mark.parametrize("place", ["7 km out", "askew"])
@pytest.mark.parametrize("kind", ["jump", "ladder", "swim", "lift"])
def test_with_any_up_and_anywhere(kind, place):
    scene, start, goal = SCENES[kind]
    site = Yard(scene(), **PLACES[place])
    navigator, hero = Navigator(site.world), site.hero(start)
    navigator.send(hero, site.out(goal))
    finish(site.world, navigator, hero)
    assert navigator.status(hero) == "arrived" and site.at(hero) == approx(goal, abs=0.3)


@pytest.mark.parametrize("preset", ["smooth", "arcade", "realistic"])
def test_a_jump_is_offered_only_as_far_as_the_character_flies(preset):
    settings = fw.Settings(preset)
    flight = (
        2 * settings.jump.speed / (9.81 * settings.fall.gravity_scale) * settings.walk.max_speed
    )
    _, status, _ = sent(chasm(0.7 * flight).build(), LOW, (0.7 * flight + 3, 0, 0), settings)
    assert status == "arrived"
    too_far = 1.6 * flight + 1  # Even for a mantle onto the far edge.
    assert sent(chasm(too_far).build(), LOW, (too_far + 3, 0, 0), settings)[:2] == (None, "no_path")


def test_a_link_keeps_the_inputs_that_take_it():
    world = fw.World(chasm(2.5).build())
    (link,) = Navigator(world).path(LOW, (6, 0, 0)).links
    hero, has_jumped = world.spawn(link.start), False
    while not (has_jumped and hero.grounded) and world.time < link.seconds:
        hero.move(link.heading)
        if not has_jumped and (hero.position - link.start).dot(link.heading) >= link.jump_at - 0.1:
            has_jumped = True
            hero.jump()
        world.step()
    assert hero.grounded and hero.position.x > 2.5


def test_one_that_is_under_water_comes_up():
    assert sent(river().build(), (4, -2.9, 0), (11, 0, 0))[1] == "arrived"


def test_a_drop_to_a_floor_that_is_wholly_under_the_edge():
    level = fw.LevelBuilder().box((-3, -1, -3), (3, 0, 3)).box((-3.2, 5, -3.2), (3.2, 5.2, 3.2))
    path, status, _ = sent(level.build(), (0, 5.2, 0), (0, 0, 0))
    assert [link.kind for link in path.links] == ["drop"] and status == "arrived"


def test_a_table_under_a_ceiling_can_be_got_onto():
    level = yard(4).box((-5, 2.8, -5), (5, 3, 5)).box((-0.7, 0.72, -0.4), (0.7, 0.77, 0.4))
    assert sent(level.build(), (-3, 0, 0), (0, 0.77, 0))[1] == "arrived"


def test_one_that_is_sent_while_it_rides_gets_off_at_the_top():
    world = fw.World(lift().build())
    navigator, hero = Navigator(world), world.spawn((-1.25, 0.06, 0))
    while hero.position.y < 3:
        world.step()
    navigator.send(hero, HIGH)
    finish(world, navigator, hero)
    assert navigator.status(hero) == "arrived"


@pytest.mark.parametrize(("kind", "back"), [("jump", 0), ("jump", 4), ("ladder", 1), ("ladder", 3)])
def test_solid_agents_take_turns(kind, back):
    scene, here, there = SCENES[kind]
    world, solid = fw.World(scene().build()), fw.Settings(capsule={"solid": True})
    spread = np.array([(-(n // 3), 0, n % 3 - 1.0) for n in range(6)])
    starts = np.concatenate([here + spread, there - spread[:back]])
    goals = np.concatenate(
        [np.tile(there, (6, 1)) + (1, 0, 0), np.tile(here, (back, 1)) - (1, 0, 0)]
    )
    navigator, crowd = Navigator(world, solid, links=[kind]), world.spawn_many(starts, solid)
    navigator.send(crowd, goals, within=0.8)
    while (going := navigator.status(crowd) == "going").any() and world.time < 200:
        world.step()
        assert set(navigator.status(crowd)[going]) <= {"going", "arrived"}
        crowd.despawn(navigator.status(crowd) == "arrived")
    assert not crowd.alive.any()


def test_a_drop_leads_one_way():
    assert "There is one the other way" in Navigator(fw.World(cliff(6).build())).explain(LOW, HIGH)


class Updraught(modes.Mode):
    """It lifts whoever jumps beside the cliff."""

    name = "updraught"

    @classmethod
    def attempts(cls, level, up):
        yield modes.Attempt((-1, 0, 0), (1, 0, 0), jump_at=0, aim=(1, 6, 0))
        yield modes.Attempt((-5, 0, 0), (0, 0, 1), jump_at=0, aim=(1, 6, 4))  # There is none here.

    @modes.transition(to="updraught", sources="fall")
    def caught(self, mover):
        x, y, z = mover.body.position
        return -1 < x < 0 and abs(z) < 1 and 0.3 < y < 1 and mover.body.velocity.y > 0

    @modes.transition(to="fall", sources="updraught")
    def at_the_top(self, mover):
        return mover.body.position.y > 6.5

    def physics(self, mover, seconds):
        mover.body.velocity = fw.Vec3(0.0, 4.0, 0.0)
        modes.slide(mover, seconds, modes.ZERO)


@pytest.mark.slow
def test_a_mode_of_the_users_offers_its_own():
    path, status, used = sent(cliff(6).build(), LOW, HIGH, modes=[Updraught])
    assert [link.kind for link in path.links] == ["updraught"]
    assert status == "arrived" and "updraught" in used


@pytest.mark.slow
def test_the_playgrounds_court_is_crossed_given_only_goals():
    world = fw.World(fw.playground())
    navigator, hero, kinds = Navigator(world), world.spawn((0, 0, 0)), set()
    for goal in ((41, 3, 19), (54, 7, 3), (15, 2.8, -6.7), (64, 6, -19)):
        kinds |= {link.kind for link in navigator.path(hero.position, goal).links}
        navigator.send(hero, goal)
        finish(world, navigator, hero)
        assert navigator.status(hero) == "arrived" and hero.position == approx(goal, abs=0.3)
    assert kinds >= {"ledge", "ladder", "jump", "lift"}
