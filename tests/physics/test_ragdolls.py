"""Going limp, getting up, and being shaken."""

import sys

import numpy as np
import pytest
from pytest import approx
from rigs import FOX, KNIGHT, MALE, SOLDIER, derived, skeleton_in
from tumbles import tumble, wrong_way
from yards import PLACES, G, X, Y, Yard, Z, block, ground

import footwork as fw
from footwork.animation import Animator, Clip, load_clips, mannequin, mannequin_clips


def figure(scene=None, at=(0, 0.005, 0), skeleton=None, get_ups=(), **place):
    yard = Yard(scene, **place)
    hero = yard.hero(at)
    return yard, hero, Animator(hero, skeleton, get_ups=get_ups)


def jolts(poses):
    """The most that any joint's move changes from one tick to the next."""
    return np.linalg.norm(np.diff(poses, 2, axis=0), axis=2).max()


def felled(yard, hero, animator, impulse):
    yard.run(0.2)
    animator.ragdoll()
    hero.add_impulse(yard.turn.apply(impulse))
    yard.run(5)
    assert hero.mode == "ragdoll" and animator.at_rest


def test_it_starts_from_the_present_pose_and_velocity():
    yard, hero, animator = figure(at=30 * Y)
    hero.launch((6, 4, 0))
    yard.run(0.3)
    before, start, velocity = animator.positions, animator.positions[0], np.array(hero.velocity)
    animator.ragdoll()
    assert animator.positions == approx(before)
    poses = yard.run(1, watch=lambda: animator.positions)
    assert poses[-1, 0] - start == approx(velocity - G / 2 * Y, abs=0.2) and jolts(poses) < 0.02
    assert hero.mode == "ragdoll" and hero.position == approx(poses[-1, 0] - 0.96 * Y, abs=0.15)


@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
@pytest.mark.parametrize("way", [1, -1], ids=["forward", "backward"])
def test_it_falls_rests_and_gets_up_by_the_side_that_it_lies_on(place, way):
    yard, hero, animator = figure(**place)
    yard.run(1, hero, 0.4 * X * (way > 0))
    felled(yard, hero, animator, 150 * way * X)
    heights = yard.turn.inv().apply(animator.positions - yard.offset)[:, 1]
    assert heights.min() > 0 and heights[:6].max() < 0.35 and abs(yard.at(hero)[1]) < 0.01
    assert yard.kinds("impact")[0].character == hero.id

    lying = animator.positions
    assert animator.get_up() and hero.state_of("ragdoll").face_up == (way < 0)
    assert animator.positions == approx(lying, abs=1e-6)
    poses = yard.run(2.5, watch=lambda: animator.positions)
    assert jolts([lying, lying, *poses]) < 0.05 and hero.mode == "walk" and hero.grounded
    assert not animator.get_up() and yard.world._simulation.physics.save() is None


@pytest.mark.parametrize("seed", range(4))
def test_a_rig_with_any_axes_and_size_does_too(seed):
    skeleton = derived(mannequin().skeleton, seed)[0]
    yard = Yard()
    hero = yard.hero(0.005 * Y, capsule={"height": skeleton.height, "radius": skeleton.height / 6})
    animator = Animator(crowd := yard.world.characters, skeleton)
    animator.ragdoll()
    crowd.add_impulse(-100 * X)
    assert yard.run(6, watch=lambda: wrong_way(animator))[10:].max() < 1
    assert 0 < animator.positions[0, skeleton.humanoid["head"], 1] < 0.2 * skeleton.height
    assert animator.get_up().all() and yard.run(2, watch=lambda: hero.mode)[-1] == "walk"


def test_a_blocky_figure_falls_and_a_fox_is_refused(data):
    yard, hero, animator = figure(skeleton=skeleton_in(data / SOLDIER))
    for ticks in range(5, 65, 10):
        yard.run(ticks / 60, hero)
        felled(yard, hero, animator, 0 * X)
        assert hero.position.y > -0.01 and animator.get_up()
        yard.run(2)
    hero = yard.hero(5 * Z)
    with pytest.raises(fw.InputError, match="no humanoid: it lacks arms"):
        Animator(hero, load_clips(data / FOX)["Walk"]).ragdoll()
    assert yard.run(0.1, watch=lambda: hero.mode)[-1] == "walk"


def test_it_gets_up_where_its_capsule_fits():
    yard, hero, animator = figure()
    felled(yard, hero, animator, -100 * X)
    lid = yard.world.add_static(block(9, 0.1, 9), hero.position + 0.7 * Y)
    assert not animator.get_up()
    lid.remove()
    lid = yard.world.add_static(block(9, 0.1, 9), hero.position + 1.4 * Y)
    yard.world.add_static(block(9, 2, 0.1), hero.position + 0.5 * Z)
    assert animator.get_up()
    yard.run(2.5)
    assert hero.crouched and hero.position.z < 0.2 and not yard.kinds("stuck")


def test_an_arm_that_reaches_through_a_wall_is_not_left_there():
    yard, hero, animator = figure(ground().box((-9, 0, 0.31), (9, 9, 0.31)), at=3 * Y)
    yard.run(0.6)
    assert animator.positions[:, 2].max() > 0.35
    felled(yard, hero, animator, -20 * Z)
    assert animator.positions[:, 2].max() < 0.31


def test_it_rides_a_lift_knocks_a_crate_and_floats():
    yard, hero, animator = figure(at=0.505 * Y)
    lift = yard.world.add_platform(block(6, 1, 6), path=fw.Route([3 * Y], 1, paused=True))
    felled(yard, hero, animator, 50 * X)
    lift.go_to(1)
    yard.run(1.5)
    assert animator.at_rest and hero.velocity.y > 1
    yard.run(2.5)
    assert hero.position.y == approx(3.5, abs=0.02)

    yard, hero, animator = figure(ground().water(fw.BoxVolume((3, 0, -9), (30, 3, 9))), at=4 * Y)
    crate = yard.prop((2, 4.6, 0), block(0.6, 0.6, 0.6), mass=2)
    animator.ragdoll()
    hero.launch(9 * X)
    yard.run(15)
    assert crate.position.x > 3 and animator.positions[0, 1] == approx(3, abs=0.4)
    assert animator.get_up()
    assert yard.run(2, watch=lambda: hero.position.y).min() > 1.2 and hero.mode == "swim"


def test_its_limbs_and_its_ball_meet_the_layers_that_it_does():
    scene = fw.LevelBuilder().box((-30, -1, -30), (30, 0, 30), surface="red")
    yard = Yard(scene.box((3, 0, -9), (3.2, 9, 9), surface="red").surface("red", layer="red"))
    limp, rider = (yard.hero((0, 0.005, z), capsule={"collides_with": ["red"]}) for z in (0, 5))
    Animator(limp).ragdoll()
    limp.launch(8 * X)
    rider.press("ball")
    crate = yard.prop(-5 * X)
    yard.run(2, rider)
    assert rider.mode == "ball" and crate.position.y < -5
    assert all(1 < each.position.x < 3 and each.position.y > -0.01 for each in (limp, rider))


def test_no_limb_goes_through_a_flat_floor_as_it_lies_or_rises():
    world, random = fw.World(ground(200).build()), np.random.default_rng(0)
    crowd = world.spawn_many(np.outer(range(24), 6 * Z))
    animator, lowest = Animator(crowd), 0
    for tick in range(420):
        crowd.move(X)
        animator.ragdoll(np.arange(24) * 3 == tick)
        crowd.add_impulse(random.normal(size=(24, 3)) * 60, np.arange(24) * 3 == tick)
        if tick == 330:
            assert animator.get_up().all()
        world.step()
        lowest = min(lowest, animator.positions[..., 1].min() * (tick > 300))
    assert lowest > -0.05


def test_it_can_fall_again_as_it_gets_up_and_a_teleport_ends_it():
    yard, hero, animator = figure()
    felled(yard, hero, animator, 100 * X)
    animator.get_up()
    before = yard.run(0.8, watch=lambda: animator.positions)
    animator.ragdoll()
    assert np.abs(animator.positions - before[-1]).max() < 0.15
    yard.run(1)
    hero.teleport((9, 0.005, 9))
    yard.run(0.5)
    assert hero.mode == "walk" and animator.positions[0] == approx((9, 0.95, 9), abs=0.05)
    hero.set_mode("ragdoll")
    assert yard.run(0.2, watch=lambda: hero.mode)[-1] == "walk" and hero.position.x == approx(9)


def test_a_user_s_clips_are_used_for_the_side_that_they_begin_on(data):
    rising = Clip.load(data / "animations/kaykit_Simulation.glb", "Rig_Medium|Lie_StandUp")
    yard, hero, animator = figure(skeleton=skeleton_in(data / KNIGHT), get_ups=[rising])
    felled(yard, hero, animator, -200 * X)
    assert animator.get_up()
    modes = yard.run(4, watch=lambda: hero.mode)
    assert np.count_nonzero(modes == "get_up") / 60 == approx(rising.duration, abs=0.04)
    with pytest.raises(fw.InputError, match="must begin lying"):
        figure(get_ups=[mannequin_clips()["walk"]])


def test_without_its_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapier3d", None)
    with pytest.raises(fw.InputError, match=r"pip install 'footwork\[physics\]'"):
        figure()[2].ragdoll()


@pytest.mark.parametrize(
    "count", [pytest.param(21, marks=pytest.mark.slow), pytest.param(100, marks=pytest.mark.soak)]
)
def test_many_down_the_stairs(data, count):
    figures = tumble([None, skeleton_in(data / MALE), skeleton_in(data / KNIGHT)], count)
    assert figures["stretch"] < 1e-9 and figures["wrong way"] < 15 and not figures["through"]
    assert figures["at rest"] >= 0.95 * count and figures["walking"] == count
    assert figures["jolt"] < 0.06


@pytest.mark.parametrize(("part", "impulse"), [("chest", 20), ("head", 5), ("left_hand", 3)])
def test_a_hit_shakes_a_part_in_proportion_while_it_walks_on(part, impulse):
    runs = []
    for strength in (0, 1, 2):
        yard, hero, animator = figure()
        yard.run(1, hero, watch=lambda a=animator: a.positions)
        animator.shake(part, strength * impulse * Z)
        runs.append(yard.run(2.5, hero, watch=lambda a=animator: a.positions))
    parts, (_, weak, strong) = animator.skeleton.humanoid, np.array(runs) - runs[0]
    peaks = [moves[:, parts[part], 2].max() for moves in (weak, strong)]
    assert peaks[0] > 0.005 and peaks[1] == approx(2 * peaks[0], rel=0.1)
    assert not strong[:, parts["left_toe"]].any() and np.abs(strong[-1]).max() < 1e-4


def test_a_game_that_is_saved_after_a_ragdoll_has_ended_opens(tmp_path):
    world, crate = fw.World(fw.playground()), fw.BoxVolume((0, 0, 0), (1, 1, 1))
    hero = world.spawn((0, 0, 0))
    Animator(hero).ragdoll()
    world.step()
    world.add_prop(crate, (0, 0, 6))  # Its row comes after the limbs', which are then left free.
    hero.despawn()
    world.step(), world.save(tmp_path / "slot.save")
    assert len(fw.World.load(tmp_path / "slot.save", world.level).props) == len(world.props)
