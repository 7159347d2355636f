import math

import numpy as np
import pytest
from networking import Game
from pytest import approx
from scenes import box, floor
from views import ViewJudge, is_enclosed, judge_random_views
from wandering import LEVELS

import footwork as fw
from footwork.animation import Animator
from footwork.modes import SKIN
from footwork.replay.tour import Tour

TICK, HEAD = 1 / 60, 1.5 + SKIN
FAULTS = "touches", "inside", "hidden", "near plane cuts"


def standing(*shapes, facing=(0, 0, 1), **options):
    world = fw.World(fw.Level.from_triangles(np.concatenate([floor(), *shapes])), threads=1)
    hero = world.spawn((0, 0, 0), fw.Settings("instant"), facing=facing)
    world.step()
    return world, hero, fw.FollowCamera(hero, **options)


def run(world, camera, seconds, stick=(0, 0, 0), rate=60):
    """Yields after each frame."""
    for _ in range(round(seconds * rate)):
        camera.character.move(stick)
        world.advance(1 / rate)
        camera.update(1 / rate)
        yield


def faults_in(world, camera, frames):
    judge = ViewJudge(world)
    return {fault for _ in frames for fault in judge.faults(camera)}


def check_random_views(level, count, seed):
    tally = judge_random_views(level, count, seed)
    assert {kind: tally[kind] for kind in FAULTS} == dict.fromkeys(FAULTS, 0)
    assert tally["pushed in"] > count / 4 and tally["carrying"]


@pytest.mark.parametrize("name", ["recast_dungeon.obj", "sauerbraten_zdm2.glb"])
@pytest.mark.slow
def test_random_views_in_real_levels_are_clear(data, name):
    check_random_views(fw.Level.load(data / "levels" / name), 320, 0)


@pytest.mark.parametrize(("seed", "name"), [*enumerate(LEVELS)])
@pytest.mark.soak
def test_ten_thousand_views_in_each_real_level_are_clear(data, name, seed):
    check_random_views(fw.Level.load(data / "levels" / name, **LEVELS[name]), 10_000, seed)


def test_the_judge_finds_each_fault():
    world, _, camera = standing(box((-5, 0, -2), (5, 5, -1)))
    world.add_static(box((2, 0, 0), (4, 3, 2)))
    for place, faults in [
        ((0, 1.5, -0.5), []),
        ((0, 1.5, -3), ["hidden"]),
        ((0, 1.5, -0.99), ["touches"]),
        ((1.95, 1.5, 1), ["touches", "near plane cuts"]),
        ((3, 1.5, 1), ["inside", "hidden"]),
    ]:
        camera._boom.position = fw.Vec3(*place)
        assert ViewJudge(world).faults(camera) == faults


@pytest.mark.parametrize(
    ("view", "pivot", "distance", "pitch"),
    [
        ("orbit", (0, HEAD - 0.27, 0), 4.68, -16),
        ("shoulder", (-0.54, HEAD + 0.09, 0), 2.34, -5),
        ("first_person", (0, HEAD + 0.126, 0), 0, 0),
    ],
)
def test_each_view_begins_behind_and_can_be_glided_to(view, pivot, distance, pitch):
    forward = fw.Vec3(0, math.sin(math.radians(pitch)), math.cos(math.radians(pitch)))
    camera = standing(view=view)[2]
    assert camera.position == approx(pivot - forward * distance, abs=1e-9)
    assert camera.forward == approx(forward) and camera.right == approx((-1, 0, 0))
    assert camera.fade == (view == "first_person")

    world, _, other = standing(distance=9)
    other.view, other.pitch = view, pitch
    path = np.array([other.position for _ in run(world, other, 3)])
    assert path[-1] == approx(camera.position, abs=1e-6)
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).max() < 1.3


def test_a_turn_is_right_and_up_in_degrees_and_the_stick_follows_it():
    camera = standing()[2]
    camera.update(TICK, turn=(90, 26))
    assert camera.heading == approx((-1, 0, 0)) and camera.pitch == approx(10)
    assert camera.relative((0, 1)) == approx((-1, 0, 0))
    assert camera.relative((0.5, 0)) == approx((0, 0, -0.5))
    camera.update(TICK, turn=(0, -500))
    assert camera.pitch == -85 and camera.relative((0, 1)) == approx((-1, 0, 0))


@pytest.mark.parametrize(
    ("up", "looks", "top"), [("y", (0, 0, -1), (0, 1, 0)), ("z", (0, 1, 0), (0, 0, 1))]
)
def test_the_rotation_is_that_of_the_engines_with_this_up(up, looks, top):
    camera = fw.FollowCamera(fw.World(fw.playground(up)).spawn((0, 0, 0)))
    camera.update(TICK, turn=(37, -11))
    assert camera.rotation * looks == approx(camera.forward)
    assert camera.rotation * top == approx(camera.up) and camera.up.dot(top) > 0.8
    assert camera.rotation * (1, 0, 0) == approx(camera.right)


@pytest.mark.parametrize("seed", range(3))
def test_a_turned_scene_gives_the_turned_view(seed):
    random, paths = np.random.default_rng(seed), []
    scene = np.concatenate([floor(), box((-3, 0, -2), (3, 2.5, -1)), box((1, 0, 0), (2, 3, 6))])
    for turn in (fw.Quaternion(0, 0, 0, 1), fw.Quaternion(*random.normal(size=4))):
        level = fw.Level.from_triangles(turn.rotate(scene.reshape(-1, 3)).reshape(-1, 3, 3))
        world = fw.World(level, gravity=turn * (0, -9.81, 0))
        hero = world.spawn((0, 0, 0), facing=turn * (0, 0, 1))
        camera, path = fw.FollowCamera(hero, "shoulder"), []
        for _ in run(world, camera, 1, turn * (0, 0, 0.5)):
            camera.update(0, turn=(5, -0.3))
            path += [camera.position, camera.up]
        paths.append(turn.inverse().rotate(np.array(path)))
    assert paths[0] == approx(paths[1], abs=1e-5)


@pytest.mark.parametrize("rate", [20, 60, 240])
def test_half_lives_hold_at_any_frame_rate(rate):
    world, hero, camera = standing(halflife=0.1, retreat_halflife=0.5)
    start = camera.position
    list(run(world, camera, 2, (0.4, 0, 0), rate))
    lag = hero.draw_position.x - camera.position.x
    assert lag == approx(hero.velocity.x * 0.1 / math.log(2), rel=1e-3) and lag > 0.2

    hero.teleport((0, 0, 0), facing=(0, 0, 1))
    world.step()
    camera.reset()
    wall = world.add_static(box((-5, 0, -2), (5, 5, -1)))
    camera.update(1 / rate)
    assert camera.position.z == approx(-1 + 0.15)
    wall.remove()
    list(run(world, camera, 0.5, rate=rate))
    assert camera.position.z == approx((start.z - 0.85) / 2, abs=1e-4)


def test_it_fades_whoever_it_comes_close_to():
    world, _, camera = standing(box((-5, 0, -2), (5, 5, -1.5)))
    fades = [(camera.fade, camera.position) for _ in run(world, camera, 1, (0, 0, -0.3))]
    assert fades[0][0] == 0 and fades[-1][0] == 1 and any(0 < fade < 1 for fade, _ in fades)
    assert sorted(fades, key=lambda each: each[0]) == fades

    eye = fades[-1][1]
    crowd = world.spawn_many([(eye.x + gap, 0, eye.z) for gap in (0, 0.3 + 0.325 * 1.8, 3)])
    assert camera.fade_of(crowd) == approx([1, 0.5, 0], abs=0.01)
    assert camera.fade_of(crowd[1]) == approx(0.5, abs=0.01)
    camera.update(0)
    assert camera.position == approx(eye)


def test_a_wall_at_its_shoulder_does_not_shorten_the_arm():
    camera = standing(box((-2, 0, -9), (-0.31, 5, 9)), view="shoulder")[2]
    assert camera.position.x == approx(-0.31 + 0.15) and camera.position.z < -2.3


@pytest.mark.parametrize("view", ["orbit", "shoulder", "first_person"])
def test_it_ducks_smoothly_and_stays_under_a_low_ceiling(view):
    world, hero, camera = standing(box((-5, 1.25, 0.4), (5, 1.3, 9)), view=view)
    before = camera.position
    hero.crouch()
    next(run(world, camera, TICK))
    assert hero.crouched and 0 < before.y - camera.position.y < 0.2
    assert faults_in(world, camera, run(world, camera, 2.4, (0, 0, 1))) == set()
    assert camera.position.z > 0.4 and camera.position.y <= 1.25 - 0.15 + 1e-6


def test_a_teleport_is_a_cut_and_a_long_fall_is_not():
    world, hero, camera = standing()
    camera.update(TICK, turn=(90, 0))
    offset = camera.position - hero.position
    hero.teleport((30, SKIN, 0), facing=(0, 0, -1))
    camera.update(TICK)
    assert camera.position - hero.position == approx((-offset.x, offset.y, -offset.z), abs=1e-6)

    hero.teleport((0, 500, 0))
    above = [camera.position.y - hero.draw_position.y for _ in run(world, camera, 6, rate=10)]
    assert hero.velocity.y < -30 and above[20:] == approx([offset.y + 0.2 * 4.68] * 40, abs=0.01)


def test_it_rises_to_see_over_a_prop_that_is_carried_toward_it():
    world, hero, camera = standing()
    camera.update(TICK, turn=(0, 12))
    assert hero.pick_up(world.add_prop(fw.BoxVolume((-0.4,) * 3, (0.4,) * 3), (0, 1, 0.9), mass=5))
    judge = ViewJudge(world)
    for _ in run(world, camera, 3, (0.02, 0, -0.3)):
        assert judge.faults(camera) == [] and camera.position.distance_to(camera.focus) > 4
    assert hero.carrying.position.z < hero.position.z - 0.5 and camera.forward.y < -0.2
    hero.throw((8, 0, 0))
    list(run(world, camera, 4))
    assert camera.forward.y == approx(math.sin(math.radians(-4)), abs=1e-3)


def test_a_platform_counts_where_it_is_drawn():
    world, _, camera = standing()
    wall = world.add_platform(box((-5, 0, -1), (5, 5, 0)), (0, 0, -2))
    wall.move_to((0, 0, -3))
    world.advance(1.25 * TICK)
    camera.update(TICK)
    assert wall.draw_position.z > wall.position.z + 0.5
    assert camera.position.z == approx(wall.draw_position.z + 0.15)


def test_so_does_a_piece_whose_correction_is_fading():
    world, _, camera = standing()
    wall = world.add_platform(box((-0.5, 0, -0.2), (0.5, 3, 0)), (1.8, 0, -2))
    wall._state.draw_offset = -1.8, 0, 0
    camera.update(TICK)
    assert wall.draw_position.x == 0 and camera.position.z == approx(-2 + 0.15)


def test_layers_and_switched_off_objects():
    world, hero, camera = standing()
    free, wall = camera.position, box((-5, 0, -2), (5, 5, -1))
    world.add_static(wall, layer="glass")
    assert fw.FollowCamera(hero).position == free
    assert fw.FollowCamera(hero, layers="glass").position.z == approx(-0.85)
    world.add_static(wall, layer="camera", name="hedge")
    assert fw.FollowCamera(hero).position.z == approx(-0.85)
    world.set_solid("hedge", False)
    assert fw.FollowCamera(hero).position == free


@pytest.mark.parametrize("kind", ["piece", "object of the level"])
def test_a_bush_does_not_count_while_the_head_is_in_it(kind):
    bushes = fw.LevelBuilder().box((-3, 0, 3), (3, 3, 12), surface="bush")
    bushes = bushes.box((4, 0, 0), (5, 5, 20), surface="hedge")
    if kind == "piece":
        world, hero, camera = standing()
        world.add_static(bushes.build(), layer="camera")
    else:
        bushes.surface("bush", layer="camera").surface("hedge", layer="camera")
        world = fw.World(bushes.box((-30, -1, -30), (30, 0, 30)).build(), threads=1)
        camera = fw.FollowCamera(hero := world.spawn((0, 0, 0), fw.Settings("instant")))
    while hero.position.z < 11:
        next(run(world, camera, TICK, (0, 0, 1)))
        assert camera.position.distance_to(camera.focus) > 4.5
    camera.update(0, turn=(90, 0))
    assert camera.position.x == approx(4 - 0.15)
    camera.update(0, turn=(-90, 0))
    for _ in run(world, camera, 1, (0, 0, 1)):
        assert camera.focus.z < 12.15 or camera.position.z > 12.15 - 1e-6
    assert hero.position.z > 14


def test_debris_and_railings_can_be_kept_out_of_its_way():
    world, hero, camera = standing()
    free = camera.position
    chip = world.add_prop(fw.SphereVolume((0, 0, 0), 0.03), (-1, 1.75, -0.7), layer="debris")
    chip.velocity = 8, 0, 0
    assert all(camera.position == approx(free) for _ in run(world, camera, 0.3))
    world.add_static(box((-0.03, 0, -1.05), (0.03, 3, -1)), layer="railing")
    hero.settings = fw.Settings(capsule={"collides_with": ["default", "character", "railing"]})
    camera.layers = ["default", "camera"]
    list(run(world, camera, 1, (0, 0, -0.3)))
    assert hero.position.z == approx(-0.7, abs=0.02) and camera.position.z < -5
    camera.layers = None
    camera.update(0)
    assert camera.position.z == approx(-0.85)


@pytest.mark.parametrize("view", ["orbit", "shoulder"])
@pytest.mark.parametrize("ceiling", [2.0, 2.4, 3.0])
def test_it_slides_along_a_ceiling_in_a_jump(view, ceiling):
    world, hero, camera = standing(floor(ceiling), view=view)
    forward, back, path = camera.forward, camera.position.z, []
    hero.jump()
    for _ in run(world, camera, 1):
        path.append(camera.position)
        assert camera.forward == forward and camera.fade == 0
    _, heights, backs = np.transpose(path)
    assert backs == approx(back, rel=0.04) and abs(np.diff(heights)).max() < 0.1
    assert heights.max() == approx(ceiling - 0.15, abs=0.002)


def test_looking_steeply_down_under_a_ceiling_keeps_the_character_in_the_picture():
    camera = standing(floor(2.4))[2]
    camera.update(TICK, turn=(0, -45))
    assert camera.position.y == approx(2.4 - 0.15)
    assert camera.forward.angle_to(camera.focus - camera.position) < 20


@pytest.mark.parametrize("wall", [-40, -1.5])
@pytest.mark.slow
def test_it_rises_smoothly_when_a_ragdoll_gets_up(wall):
    world, hero, camera = standing(box((-9, 0, wall - 1), (9, 5, wall)))
    animator = Animator(hero)
    animator.ragdoll()
    list(run(world, camera, 2))
    animator.get_up()
    heights = [camera.position.y, *(camera.position.y for _ in run(world, camera, 1.5))]
    # The first frame of easing a head from 0.3 m to 1.5 m.
    assert abs(np.diff(heights)).max() < 1.1 * 1.2 * (1 - 0.5 ** (TICK / 0.06))
    assert heights[-1] - heights[0] > 0.9


@pytest.mark.parametrize(("view", "degrees"), [("first_person", 45), ("orbit", 0)])
def test_in_first_person_it_turns_with_a_platform(view, degrees):
    world, hero, camera = standing(view=view)
    world.add_platform(box((-5, 0, -5), (5, 0.2, 5)), path=fw.Route(spin=(0, 45, 0)))
    hero.teleport((2, 0.21, 0))
    list(run(world, camera, 0.5))
    start = camera.heading
    list(run(world, camera, 1, rate=144))
    turn = fw.Quaternion.from_axis_angle((0, 1, 0), degrees)
    assert camera.heading == approx(turn * start, abs=0.02)


def test_a_pitch_that_the_new_view_does_not_allow_is_eased_away():
    world, _, camera = standing(view="first_person")
    camera.pitch, camera.view = 89, "orbit"
    pitches = [math.degrees(math.asin(camera.forward.y)) for _ in run(world, camera, 0.16, rate=50)]
    assert camera.pitch == 60 and pitches[3::4] == approx([60 + 29 / 2, 60 + 29 / 4], abs=0.01)


def test_its_arguments_can_be_assigned():
    options = {"halflife": 0.2, "retreat_halflife": 1, "swing": 6, "layers": ("camera",)}
    (*_, given), (*_, assigned) = pairs = standing(**options), standing()
    for name, value in options.items():
        setattr(assigned, name, value)
        assert getattr(assigned, name) == value
    for world, _, camera in pairs:
        list(run(world, camera, 0.5, (1, 0, 0)))
    assert assigned.position == given.position and assigned.heading.x > 0.1


@pytest.mark.parametrize("view", ["orbit", "first_person"])
def test_it_stays_out_of_what_its_character_goes_through(view):
    world, hero, camera = standing(view=view)
    slab, block = box((-3, 2, -3), (3, 2.6, 3)), box((2, 2.6, -1), (4, 6, 1))
    world.add_static(slab, one_way=True)
    world.add_static(block)
    hero.launch((0, 11, 0))
    assert faults_in(world, camera, run(world, camera, 2)) == set()
    assert hero.position.y == approx(2.6, abs=0.01)
    hero.set_mode("external")
    for x in np.linspace(0, 3, 30):
        hero.drive((x, 2.6, 0))
        assert faults_in(world, camera, run(world, camera, TICK)) <= {"hidden"}
    assert is_enclosed(hero.position + (0, 1.5, 0), block)


def test_it_stays_in_a_closed_room():
    world = fw.World(fw.Level.from_triangles(box((-2, -1, -2), (2, 3, 2))))
    world.add_static(floor(0, (-1.9, 1.9), (-1.9, 1.9)))
    camera = fw.FollowCamera(world.spawn((0, 0, -1.5)))
    assert faults_in(world, camera, run(world, camera, 0.2)) == set()
    assert camera.position.z == approx(-1.85)


def test_it_aims_at_what_is_in_the_middle_of_the_picture():
    world, hero, camera = standing(box((-9, 0, 10), (9, 9, 11)), view="shoulder")
    camera.update(TICK, turn=(0, 5))
    world.spawn((-0.54, 0, -1))  # Between the camera and its character.
    spot = fw.Vec3(-0.54, HEAD + 0.09, 10)
    assert camera.target().point == approx(spot) and camera.target(9) is None
    assert camera.aim() == approx((spot - (0, HEAD, 0)).unit())
    assert camera.aim((0, 1, 0)) == approx((spot - (0, 1, 0)).unit())
    blocker = world.add_static(box((-9, 0, 7), (9, 9, 8)), layer="camera")
    assert camera.target().point == approx(spot) and camera.target(layers="camera").piece is blocker
    assert camera.aim(layers="camera") == approx(fw.Vec3(-0.54, 0.09, 7).unit())
    enemy = world.spawn((-0.54, 0, 5))
    assert camera.target().character is enemy and enemy is not hero


def test_it_swings_after_a_character_that_goes_sideways():
    world, hero, camera = standing(swing=6)
    list(run(world, camera, 0.5, (0.5, 0, 0)))
    assert camera.heading.x > 0
    assert camera.heading.angle_to((0, 0, 1)) == approx(6 * hero.draw_position.x, rel=0.01)


def test_it_rolls_over_smoothly_when_gravity_is_reversed():
    world, _, camera = standing(floor(6))
    world.gravity = 0, 9.81, 0
    ups = np.array([camera.up for _ in run(world, camera, 4)])
    assert ups[-1, 1] == approx(-math.cos(math.radians(16)), abs=1e-3)
    assert np.degrees(np.arccos((ups[1:] * ups[:-1]).sum(axis=1).clip(max=1))).max() < 14


@pytest.mark.slow
def test_it_stays_clear_and_follows_up_over_the_tour_of_every_mode():
    world = fw.World(fw.playground())
    hero = world.spawn((0, 0, 0))
    camera, judge, lowest_up = fw.FollowCamera(hero), ViewJudge(world), 1
    for tick in Tour(world, hero).ticks():
        world.step()
        camera.update(TICK, turn=(1.1, 1.1 * math.sin(tick / 50)))
        lowest_up = min(lowest_up, camera.right.cross(camera.heading).y)
        assert tick % 5 or judge.faults(camera) == []
    assert lowest_up < -0.95 and camera.right.y == approx(0, abs=1e-3)


@pytest.mark.slow
def test_it_glides_through_a_correction_on_a_network_client():
    game = Game()
    camera, path = fw.FollowCamera(game.hero, "first_person"), []
    game.real.teleport(game.real.position + (0.5, 0, 0))
    for _ in range(90):
        game.run(1)
        camera.update(TICK)
        path.append(camera.position.x)
        assert camera.position.x == approx(game.hero.draw_position.x)
    assert path[-1] - path[0] == approx(0.5, abs=0.01) and np.diff(path).max() < 0.1


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda camera: fw.FollowCamera("hero"), "must be a Character"),
        (lambda camera: fw.FollowCamera(camera.character, "orbitt"), "'orbit'"),
        (lambda camera: fw.FollowCamera(camera.character, layers="glas"), "layer"),
        (lambda camera: camera.update(-1), "seconds"),
        (lambda camera: camera.update(TICK, (math.nan, 0)), "turn"),
        (lambda camera: setattr(camera, "distance", -1), "distance"),
        (lambda camera: setattr(camera, "swing", -1), "swing"),
        (lambda camera: setattr(camera, "halflife", "slow"), "halflife"),
        (lambda camera: setattr(camera, "retreat_halflife", math.nan), "retreat_halflife"),
        (lambda camera: setattr(camera, "layers", ["camera", "glas"]), "layer"),
        (lambda camera: setattr(camera, "heading", (0, 1, 0)), "straight up"),
        (lambda camera: camera.near_plane(180, 60), "field of view"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(call, cause):
    camera = standing()[2]
    before = dict(vars(camera))
    with pytest.raises(fw.InputError, match=cause):
        call(camera)
    assert vars(camera) == before
