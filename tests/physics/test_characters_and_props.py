"""What characters and props do to each other."""

import numpy as np
import pytest
from brute_force import Judge
from pytest import approx
from scipy.spatial.transform import Rotation
from tumbles import crowded_dungeon
from yards import CRATE, PLACES, G, X, Y, Yard, Z, block, ground

import footwork as fw
from footwork.playtest.swarm import world_for

anywhere = pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)


@anywhere
@pytest.mark.parametrize("preset", ["smooth", "instant"])
def test_a_crate_is_pushed_steadily_at_the_speed_that_its_friction_leaves(place, preset):
    yard = Yard(**place)
    crate, hero = yard.prop(2 * X), yard.hero((0, 0.005, 0), preset=preset)
    yard.run(2, hero)
    speeds = yard.run(4, hero, watch=lambda: [yard.velocity(each)[0] for each in (crate, hero)])
    assert np.abs(np.diff(speeds, axis=0) / speeds[1:]).max() < 0.05
    assert speeds[-1] == approx(hero.settings.walk.max_speed * (1 - 0.6 * 20 * G / 400), rel=0.02)
    assert len(yard.kinds("hit")) == 1 and not yard.kinds("impact")


@anywhere
@pytest.mark.parametrize(("mass", "moves"), [(70, False), (500, False), (60, True)])
def test_friction_over_the_strength_holds_even_against_a_run_up(place, mass, moves):
    yard = Yard(**place)
    crate, hero = yard.prop(6 * X, mass=mass), yard.hero((0, 0.005, 0))
    yard.run(10, hero)
    assert yard.at(crate)[0] - 6 > 1 if moves else abs(yard.at(crate)[0] - 6) < 0.01


def test_a_light_thing_is_no_obstacle_and_passes_a_push_on():
    yard = Yard()
    hero, _ = yard.hero((0, 0.005, 0)), yard.prop(8 * X, mass=1)
    assert yard.run(4, hero, watch=lambda: hero.velocity.x)[70:].min() > 4.5
    yard = Yard()
    hero, _, heavy = yard.hero((0, 0.005, 0)), yard.prop(X, mass=2), yard.prop(2.1 * X, mass=30)
    yard.run(5, hero)
    assert heavy.velocity.x == approx(5 * (1 - 0.6 * 32 * G / 400), rel=0.1)


def test_two_push_what_one_cannot():
    yard = Yard()
    crate = yard.prop((2, 0.5, 0), block(1, 1, 3), mass=100)
    pair = yard.world.spawn_many([(0, 0.005, -0.8), (0, 0.005, 0.8)])
    yard.run(5, pair)
    assert crate.velocity.x == approx(5 * (1 - 0.6 * 100 * G / 800), rel=0.05)


@anywhere
@pytest.mark.parametrize(("arm", "tips"), [(0.8, False), (0.92, True)])
def test_a_seesaw_tips_at_the_torque_that_the_masses_predict(place, arm, tips):
    """40 kg at 1.5 m is balanced by 70 kg at 0.857 m."""
    yard = Yard(**place)
    plank = yard.prop(Y, block(4, 0.1, 1), mass=15, joints=fw.Hinge((0, 0, 0), Z, (-15, 0)))
    yard.prop((-1.5, 1.25, 0), block(0.4, 0.4, 0.4), mass=40)
    yard.run(1.5)
    yard.hero((arm, 1.055, 0))
    yard.run(5)
    assert yard.tilt(plank)[2] == approx(-15 if tips else 0, abs=1)


@anywhere
def test_a_stack_of_five_stands_for_a_minute_with_a_character_on_top(place):
    yard = Yard(**place)
    crates, hero = [yard.prop(n * Y) for n in range(5)], yard.hero(5.05 * Y)
    for way in [X, -X, Z, -Z, -X, X] * 5:
        yard.run(0.4, hero, 0.15 * way)
        yard.run(1.6)
    assert np.array([*map(yard.at, crates)]) == approx(np.outer(range(5), Y), abs=0.03)
    assert hero.floor.piece is crates[-1] and not yard.kinds("stuck", "crush")


def test_it_weighs_a_raft_down_and_a_landing_dips_it():
    yard = Yard(ground().water(fw.BoxVolume((-9, 0, -9), (9, 4, 9))))
    raft = yard.prop(4.1 * Y, block(2, 0.3, 2), mass=100)
    hero = yard.hero(4.4 * Y)
    yard.run(8)
    assert 4.15 - raft.position.y == approx(170 / 4000, abs=0.004)
    rest = raft.position.y
    hero.jump()
    assert yard.run(2, watch=lambda: raft.position.y).min() < rest - 0.03
    assert hero.floor.piece is raft


def test_a_sliding_prop_carries_whoever_is_on_it():
    yard = Yard()
    sledge, hero = yard.prop(0.25 * Y, block(3, 0.5, 2), friction=0.05), yard.hero(0.51 * Y)
    yard.run(0.5)
    sledge.velocity = 3 * X
    yard.run(3)
    assert sledge.position.x > 6 and hero.position.x == approx(sledge.position.x, abs=0.01)


def test_a_hanging_platform_holds_a_character():
    yard = Yard()
    ropes = [fw.Rope((x, 0, z), (x, 3, z)) for x in (-1, 1) for z in (-1, 1)]
    deck, hero = yard.prop(2 * Y, block(2.2, 0.1, 2.2), joints=ropes), yard.hero((0.5, 3, 0))
    yard.run(4)
    assert deck.position == approx(2 * Y, abs=0.03) and hero.floor.piece is deck


def test_a_door_is_walked_through():
    yard = Yard(ground().box((3, 0, -9), (3.1, 3, -0.65)).box((3, 0, 0.65), (3.1, 3, 9)))
    hinge = fw.Hinge(-0.55 * Z, Y, (-110, 110), spring=15, damping=10)
    door, hero = yard.prop((3.05, 1.1, 0), block(0.06, 2.1, 1.1), joints=hinge), yard.hero(0.1 * Z)
    yard.run(3, hero)
    yard.run(6)
    assert hero.position.x > 8 and abs(yard.tilt(door)[1]) < 5


class TestBeingHit:
    def hit(self, mass, speed, scene=None):
        yard = Yard(scene)
        hero, crate = (
            yard.hero((0, 0.005, 0)),
            yard.prop((-3, 0.7, 0), block(1, 1.4, 1), mass=mass, friction=0),
        )
        yard.run(0.1)
        crate.velocity = speed * X
        speeds = yard.run(2, watch=lambda: (hero.velocity.x, hero.position.x - crate.position.x))
        assert speeds[:, 1].min() > 0.79
        return yard, hero, speeds[:, 0].max()

    @anywhere
    def test_a_heavy_fast_one_knocks_it_back(self, place):
        yard = Yard(**place)
        hero = yard.hero((0, 0.005, 0))
        crate = yard.prop((-3, 0.7, 0), block(1, 1.4, 1), mass=140, friction=0)
        crate.velocity = yard.turn.apply(9 * X)
        assert yard.run(1, watch=lambda: yard.velocity(hero)[0]).max() == approx(6, rel=0.1)
        event = yard.kinds("impact")[0]
        assert (event.character, event.prop) == (hero.id, crate)
        assert event.impulse == approx(9 * 140 * 70 / 210, rel=0.05)

    @pytest.mark.parametrize("speed", [10, 60, 100])
    @pytest.mark.parametrize("start", [2, 2.7, 3.9])
    def test_a_shot_is_told_in_full_and_a_near_miss_flies_on(self, speed, start):
        yard, ball = Yard(), fw.SphereVolume((0, 0, 0), 0.2)
        yard.hero((0, 0.005, 0)), yard.hero((0, 0.005, 9))
        shots = [yard.prop((-start, 1.2, z), ball, mass=5) for z in (0, 9.6)]
        for shot in shots:
            shot.velocity = speed * X
        yard.run(4.2 / speed)
        (event,) = [event for event in yard.kinds("impact") if event.character is not None]
        assert event.impulse == approx(speed * 5 * 70 / 75, rel=0.1)
        assert shots[1].velocity[::2] == approx((speed, 0), abs=0.01)

    def test_a_light_one_is_stopped(self):
        _, hero, fastest = self.hit(2, 8)
        assert fastest == 0 and hero.position.x < 0.01

    @pytest.mark.parametrize("speed", [2, 30])
    def test_against_a_wall_it_is_the_prop_that_stops(self, speed):
        yard, hero, _ = self.hit(2000, speed, ground().box((0.8, 0, -9), (0.8, 5, 9)))
        assert hero.position.x < 0.5 and not yard.kinds("crush")

    def test_one_that_falls_on_its_head_does_not_enter_it(self):
        yard = Yard()
        hero, crate = yard.hero((0, 0.005, 0)), yard.prop((0.1, 6, 0))
        corners = crate.shape.triangles

        def gap():
            placed = Rotation.from_quat(crate.rotation).apply(corners.reshape(-1, 3).copy())
            return Judge(placed + crate.position).gaps([hero.position])[0]

        assert yard.run(5, watch=gap).min() > -0.01 and crate.position.y < 1.1
        assert yard.kinds("impact")[0].character == hero.id and not yard.kinds("crush")


def test_a_prop_on_a_layer_of_its_own_is_walked_through():
    yard = Yard()
    crate, hero = yard.prop(2 * X, layer="debris"), yard.hero((0, 0.005, 0))
    yard.run(2, hero)
    assert hero.position.x > 5 and crate.position == approx(2 * X, abs=0.002)


class TestCarrying:
    BOX = block(0.5, 0.5, 0.5)

    @anywhere
    def test_it_is_carried_round_a_turn_and_thrown(self, place):
        yard = Yard(**place)
        box, hero = yard.prop((1, 0.25, 0), self.BOX, mass=10), yard.hero((0, 0.005, 0))
        assert hero.pick_up(box) and hero.carrying is box
        yard.run(2, hero)
        yard.run(2, hero, -X)
        assert yard.velocity(hero) == approx(-5 * X, abs=0.1)
        yard.run(1)
        assert yard.at(box) - yard.at(hero) == approx((-0.7, 1.08, 0), abs=0.05)
        start = yard.at(box)
        hero.throw(yard.turn.apply((-6, 3, 0)))
        yard.run(0.5)
        assert yard.at(box) - start == approx((-3, 1.5 - G / 8, 0), abs=0.03) and not hero.carrying

    def test_it_cannot_be_taken_through_a_wall(self):
        yard = Yard(ground().box((4, 0, -9), (4, 5, 9)))
        box, hero = yard.prop((1, 0.25, 0), self.BOX), yard.hero((0, 0.005, 0))
        hero.pick_up(box)
        assert yard.run(4, hero, watch=lambda: box.position.x).max() < 3.8
        hero.drop()
        yard.run(2, hero, -X)
        assert box.position.y == approx(0.25, abs=0.02)

    def test_what_is_heavy_far_hidden_taken_or_underfoot_is_left(self):
        yard = Yard(ground().box((-9, 0, 0.5), (9, 3, 0.5)))
        hero, other = yard.hero((0, 0.505, 0)), yard.hero((1.6, 0.005, -1))
        under, taken = yard.prop(0.25 * Y, self.BOX), yard.prop((0.8, 0.25, -0.6), self.BOX)
        heavy = yard.prop((-0.8, 0.25, 0), self.BOX, mass=50)
        far, hidden = yard.prop((0, 0.25, -3), self.BOX), yard.prop((0, 0.25, 0.9), self.BOX)
        yard.run(0.2)
        assert other.pick_up(taken)
        assert not any(map(hero.pick_up, (under, taken, heavy, far, hidden)))
        other.despawn()
        yard.run(0.1)
        assert hero.pick_up(taken)

    def test_a_crowd_carries_too(self):
        yard = Yard()
        crowd = yard.world.spawn_many(np.outer(range(3), 3 * Z))
        boxes = [yard.prop((1, 0.25, 3 * n), self.BOX) for n in range(2)]
        assert crowd.pick_up([*boxes, None]).tolist() == [True, True, False]
        yard.run(1)
        crowd.throw(4 * Y, [True, False, True])
        assert crowd.carrying == [None, boxes[1], None] and boxes[0].velocity.y == approx(
            4, abs=0.01
        )


class TestTheRiddenBall:
    def test_it_knocks_a_crate_away(self):
        yard = Yard()
        hero, crate = yard.hero((0, 0.005, 0)), yard.prop(6 * X, mass=10, friction=0.2)
        hero.press("ball")
        yard.run(3, hero)
        assert hero.mode == "ball" and crate.position.x > hero.position.x > 6

    def test_two_meet(self):
        yard = Yard()
        pair = yard.world.spawn_many([-4 * X, 4 * X])
        pair.press("ball")
        gaps = yard.run(3, pair, [X, -X], lambda: np.diff(pair.positions[:, 0])[0])
        # They can be a tick's travel into each other as they meet.
        assert 1.2 - 2 * 9 / 60 < gaps.min() < 1.2 and gaps[-1] == approx(1.2, abs=0.02)


@pytest.mark.parametrize(
    "seconds", [pytest.param(3, marks=pytest.mark.slow), pytest.param(60, marks=pytest.mark.soak)]
)
def test_a_crowd_among_props_in_the_dungeon(data, seconds):
    figures = crowded_dungeon(data, 200, seconds)
    assert figures["overlap"] < 0.01 and figures["crossings"] == 0


def test_a_playtest_is_not_stopped_by_a_door_or_a_crate():
    scene = ground().prop(CRATE, name="light").prop(CRATE, 3 * X, mass=500, name="heavy")
    scene.prop(CRATE, 6 * X, joints=fw.Hinge(X, Y), name="door")
    scene.prop(CRATE, 9 * X, joints=fw.Hinge(X, Z), name="seesaw")
    assert [prop.name for prop in world_for(scene.build(), 1, []).props] == ["heavy", "seesaw"]
