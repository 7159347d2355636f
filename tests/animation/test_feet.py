"""Soles on stairs, strafes and turns, jumps and landings."""

import numpy as np
import pytest
from acrobatics import X, Y, Z, ground
from matching_scenes import mannequin_database
from pytest import approx
from rigs import MALE, ROBOT, skeleton_in, with_other_axes
from scenes import turn_up_to
from scipy.spatial.transform import Rotation

import footwork as fw
from footwork.animation import (
    Animator,
    BlendSpace,
    Clip,
    Skeleton,
    load_clips,
    machine_from,
    mannequin,
    mannequin_clips,
)
from footwork.level.frames import Frame
from footwork.matching import Database, Matcher, MotionGraph
from footwork.rig.skin import skinned
from footwork.trials.drills import Drills
from footwork.trials.figures import figures_of, samples_of

SKELETON = mannequin().skeleton
ANKLES, TOES = ([leg[part] for leg in SKELETON.legs] for part in (2, 3))
FORWARD_ONLY = BlendSpace([mannequin_clips()[name] for name in ("idle", "walk", "run")])


def spawned(scene=None, machine=None, settings=None, facing=X, **options):
    world = fw.World((scene or ground()).build(), **options)
    hero = world.spawn((0, 0.005, 0), settings, facing=facing)
    return world, hero, Animator(hero, machine)


def played(world, hero, animator, ticks, stick=(0, 0, 0)):
    """Joints' matrices and which toes are planted, by tick."""
    frames = []
    for _ in range(ticks):
        hero.move(stick)
        world.step()
        frames.append((animator.matrices, animator.planted))
    return map(np.array, zip(*frames, strict=True))


def soles(matrices):
    """(ticks, 2, 3, 3): the mannequin's heels, balls and tips, as its proportions have them."""
    heels, balls, tips = (
        (matrices[:, joints] @ (0, y, z, 1))[..., :3]
        for joints, y, z in ((ANKLES, -0.08, -0.055), (TOES, -0.03, 0), (TOES, -0.03, 0.065))
    )
    return np.stack([heels, balls, tips], axis=2)


class Flights:
    """Eight steps up from x = 2, a landing of 1.5 m, and eight down."""

    def __init__(self, riser, tread):
        self.riser, self.tread, self.end = riser, tread, 2 + 14 * tread + 1.5

    def scene(self, thickness=None):
        builder = ground()
        for step in range(8):
            top, inset = (step + 1) * self.riser, step * self.tread
            spans = [(2 + inset, self.end - inset)]
            if thickness and step < 7:
                spans = [(x, x + self.tread) for x in (2 + inset, self.end - inset - self.tread)]
            for low, high in spans:
                builder.box((low, top - (thickness or self.riser), -30), (high, top, 30))
        return builder

    def gaps(self, points):
        """Above the tread; or if less than 0, inside by that much, from the nearest face."""
        inset = np.minimum(points[..., 0] - 2, self.end - points[..., 0])
        heights = np.clip(inset // self.tread + 1, 0, 8) * self.riser
        gaps, level = points[..., 1] - heights, points[..., 1] // self.riser
        return np.where(
            (gaps < 0) & (level >= 0), np.maximum(gaps, level * self.tread - inset), gaps
        )


@pytest.mark.parametrize("seed", range(8))
def test_whole_soles_meet_any_stairs(seed):
    random = np.random.default_rng(seed)
    flights = Flights(random.uniform(0.15, 0.2), random.uniform(0.25, 0.32))
    speed, angle = (1.3, 2.8)[seed % 2], np.radians(30 * (seed // 2 % 2))
    way = np.array([np.cos(angle), 0, np.sin(angle)])
    scene = flights.scene(0.04 if seed >= 6 else None)
    world, hero, animator = spawned(scene, None, fw.Settings(walk={"max_speed": speed}), way)
    matrices, planted = played(world, hero, animator, round(60 * 10 / speed), way)
    gaps = flights.gaps(soles(matrices))
    assert hero.position.x > flights.end and matrices[:, 0, 1, 3].max() > 8 * flights.riser + 0.6
    assert (gaps.min(axis=(1, 2)) < -0.02).mean() <= 0.01
    assert np.percentile(gaps.min(axis=2)[planted], 99) < 0.02 and planted.mean() > 0.2


@pytest.mark.parametrize("speed", [1.25, 2.5, 2.8])
def test_the_hips_are_at_most_twice_as_rough_on_stairs(speed):
    drills = Drills(mannequin(), (speed, speed))
    flat, stairs = (
        np.linalg.norm(np.diff(drills.stairs(speed, riser).positions[120:, 0], 2, axis=0), axis=1)
        for riser in (0, 0.17)
    )
    assert stairs.max() < 2 * flat.max()


def test_the_hips_stay_up_on_stairs_however_seldom_the_pose_is_read():
    def lowest(every):
        flights, settings = Flights(0.18, 0.28), fw.Settings(walk={"max_speed": 2.8})
        world, hero, animator = spawned(flights.scene(), None, settings)
        heights = []
        for _ in range(220 // every):
            hero.move(X), world.advance(every / 60)
            heights.append(flights.gaps(animator.positions[0]))
        assert hero.position.x > flights.end
        return min(heights)

    assert min(map(lowest, (4, 6, 8, 12, 15))) > lowest(1) - 0.1


def test_stairs_are_climbed_alike_under_any_gravity_and_anywhere():
    def run(turn, shift):
        level = fw.LevelBuilder().triangles(
            Flights(0.17, 0.28).scene().build()._in(Frame(turn), "y").triangles + shift
        )
        world = fw.World(level.build(), gravity=turn @ (-9.81 * Y))
        hero = world.spawn(turn @ (0.01 * Y) + shift, facing=turn @ X)
        matrices, _ = played(world, hero, Animator(hero), 200, turn @ (0.3 * X + 0.02 * Z))
        return (matrices[..., :3, 3] - shift) @ turn

    turned = run(turn_up_to((2, -1, 3)).as_matrix(), np.array([40.0, -7, 13]))
    assert turned == approx(run(np.eye(3), np.zeros(3)), abs=0.002)


def test_stairs_are_climbed_alike_on_a_rig_with_other_axes():
    def toes(skeleton):
        world, hero, animator = spawned(Flights(0.17, 0.28).scene(), skeleton)
        matrices, _ = played(world, hero, animator, 200, 0.3 * X)
        return matrices[..., :3, 3][:, skeleton._toes]

    assert toes(other_axes()) == approx(toes(SKELETON), abs=0.02)


@pytest.mark.parametrize(("standing", "side"), [(20, 1), (-30, -1)])
def test_a_knee_past_straight_bends_the_way_that_it_stands(standing, side):
    rotations = np.tile([0.0, 0, 0, 1], (61, len(SKELETON), 1))
    bends = np.interp(np.arange(61), (0, 30, 60), np.radians((standing, -35, standing)))
    thigh, knee, ankle, _ = SKELETON.legs[0]
    for joint, share in ((thigh, -0.5), (knee, 1), (ankle, -0.5)):
        rotations[:, joint] = Rotation.from_rotvec(np.outer(share * bends, X)).as_quat()
    translations = mannequin_clips()["idle"].translations[[0] * 61]
    clip = Clip(SKELETON, rotations, translations, frame_rate=60, loop=True)
    places = next(played(*spawned(None, clip, facing=Z), 60))[..., :3, 3]
    ahead = (places[:, knee] - (places[:, thigh] + places[:, ankle]) / 2) @ Z
    assert (side * ahead).min() > -0.005 and (side * ahead).max() > 0.05


def other_axes():
    return with_other_axes(mannequin_clips()["idle"], np.random.default_rng(3)).skeleton


def test_a_skinned_heel_stays_out_of_the_stairs_going_down(data):
    flights, skeleton = Flights(0.17, 0.28), skeleton_in(data / MALE)
    walk = machine_from(load_clips(data / "mocap/cmu/08_04.bvh"), onto=skeleton)
    world, hero, animator = spawned(flights.scene(), walk)
    hero.teleport((4.5, 8 * 0.17 + 0.01, 0))
    matrices, _ = played(world, hero, animator, 170, 0.25 * X)
    mesh = max(skeleton.skin._meshes, key=lambda each: len(each.vertices))
    gaps = [flights.gaps(skinned(mesh, each)).min() for each in matrices[::3]]
    assert hero.position.y < 0.01 and min(gaps) > -0.02 and np.median(gaps) < 0.01


def test_feet_and_hands_stay_out_of_a_wall_that_it_runs_into():
    for distance in np.arange(3, 5, 0.4):
        world, hero, animator = spawned(ground().box((distance, 0, -3), (9, 3, 3)))
        matrices, _ = played(world, hero, animator, 100, X)
        hands = matrices[:, [SKELETON.index(side + "Hand") for side in ("Left", "Right")], 0, 3]
        assert max(soles(matrices)[..., 0].max(), hands.max() + 0.02) < distance + 0.02


@pytest.fixture(scope="module")
def matcher(data):
    return Matcher(Database.bake(load_clips(data / "mocap/accad_male1")))


class TestMatchedCapture:
    def places(self, matcher, scene, speed, way, parts):
        settings = fw.Settings("responsive", walk={"max_speed": speed})
        world, hero, animator = spawned(scene, matcher, settings, facing=way)
        matrices, _ = played(world, hero, animator, 360, way)
        joints = [matcher.skeleton.humanoid[f"{s}_{p}"] for s in ("left", "right") for p in parts]
        return matrices[:, joints, :3, 3]

    @pytest.mark.parametrize("speed", [1.4, 3, 4])
    def test_it_stays_out_of_a_wall_that_it_slides_along(self, matcher, speed):
        for angle in np.radians([45, 60, 75]):
            way = np.cos(angle) * X + np.sin(angle) * Z
            scene = ground().box((1.5, 0, -40), (5, 4, 40))
            assert self.places(matcher, scene, speed, way, ("ankle", "hand"))[..., 0].max() < 1.5

    @pytest.mark.parametrize("speed", [2, 2.4, 2.8, 3.3])
    def test_a_leap_up_the_stairs_lands_on_a_tread(self, matcher, speed):
        stairs, gaps = ground(), []
        for step in range(20):
            stairs.box((5 + 0.28 * step, 0, -2), (20, 0.18 * (step + 1), 2))
        toes = [leg.toe for leg in matcher.skeleton.legs]
        for start in np.linspace(4, 4.9, 4):
            settings = fw.Settings("responsive", walk={"max_speed": speed})
            world, hero, animator = spawned(stairs, matcher, settings)
            while hero.position.x < start:
                played(world, hero, animator, 1, X)
            hero.jump(), played(world, hero, animator, 2, X)
            while hero.mode == "fall":
                played(world, hero, animator, 1, X)
            x, y, _ = animator.positions[toes].T
            gaps.append(abs(y - 0.18 * np.ceil((x - 5) / 0.28).clip(0)).min())
        assert max(gaps) < 0.03 + matcher.skeleton._stance.toe_height

    @pytest.mark.parametrize("speed", [3, 3.5, 4, 4.5])
    def test_no_leg_is_flung_aside_in_a_straight_run(self, matcher, speed):
        assert abs(self.places(matcher, None, speed, Z, ["ankle"])[..., 0]).max() < 0.3


@pytest.mark.parametrize("degrees", [15, 25, 35])
def test_the_hips_stay_up_when_a_wall_stops_a_run_uphill(degrees):
    slope, lowest = np.tan(np.radians(degrees)), []
    ramp = np.array([(5 + x, slope * x, z) for x in (0, 9) for z in (-5, 5)])
    for distance in np.arange(5.6, 8, 0.3):
        scene = ground().triangles(ramp[[[0, 1, 2], [2, 1, 3]]]).box((distance, 0, -3), (9, 9, 3))
        world, hero, animator = spawned(scene)
        played(world, hero, animator, 90, X)
        hips = next(played(world, hero, animator, 90, X))[:, 0, :3, 3]
        lowest.append((hips[:, 1] - slope * np.maximum(hips[:, 0] - 5, 0)).min())
    assert min(lowest) > 0.55


@pytest.mark.parametrize("way", [1, -1])
def test_soles_clear_thin_kerbs_on_a_slope(way):
    slope, kerbs = 0.3, way * np.arange(2, 20, 1.37)
    scene = fw.LevelBuilder().ramp((-25, -25 * slope, 0), (25, 25 * slope, 0), 9)
    for x in kerbs:
        scene.box((x - 0.1, slope * x - 0.1, -3), (x + 0.1, slope * x + 0.15, 3))
    world, hero, animator = spawned(scene, None, fw.Settings(walk={"max_speed": 1.5}), way * X)
    points = soles(next(played(world, hero, animator, 780, way * X))).reshape(780, -1, 1, 3)
    inside = np.minimum(0.1 - abs(points[..., 0] - kerbs), slope * kerbs + 0.15 - points[..., 1])
    assert abs(hero.position.x) > 15 and (inside.max(axis=(1, 2)) > 0.02).mean() <= 0.01


@pytest.mark.parametrize("degrees", [60, 90])
def test_soles_stay_out_of_a_steep_hillside_that_it_turns_across(degrees):
    slope = np.tan(np.radians(38))
    corners = np.array([(x, slope * x, z) for x in (-20, 20) for z in (-20, 20)])
    scene = fw.LevelBuilder().triangles(corners[[[0, 1, 2], [2, 1, 3]]])
    world, hero, animator = spawned(scene, None, fw.Settings(walk={"max_speed": 2}))
    turns = Rotation.from_euler("y", degrees * np.arange(1, 7)[:, None], degrees=True)
    runs = [next(played(world, hero, animator, 70, way)) for way in turns.apply(X)]
    points = soles(np.concatenate(runs)[30:])
    depths = (slope * points[..., 0] - points[..., 1]) * np.cos(np.radians(38))
    assert (depths.max(axis=(1, 2)) > 0.02).mean() <= 0.01


@pytest.mark.parametrize("height", [-2, -1, 1, 2])
def test_a_drop_or_a_wall_ahead_is_not_taken_for_stairs(height):
    def footsteps(scene):
        world = fw.World(scene.build())
        hero = world.spawn((0, 0.005, 0), facing=X)
        Animator(hero, footsteps=True)
        kinds = [(hero.move(X * 0.8), list(world.step().kind))[1] for _ in range(100)]
        return [tick for tick, each in enumerate(kinds) if "footstep" in each], hero.position.x

    on_the_level, end = footsteps(ground())
    edge = end + 0.4
    scene = fw.LevelBuilder().box((-9, -3, -9), (edge, 0, 9)).box((edge, -3, -9), (30, height, 9))
    assert footsteps(scene)[0] == on_the_level != []


@pytest.mark.parametrize("edge", np.linspace(2, 2.7, 4))
def test_a_step_off_an_edge_neither_jerks_a_knee_nor_drags_a_heel(edge):
    scene = fw.LevelBuilder().box((-9, -3, -9), (edge, 0, 9))
    world, hero, animator = spawned(scene, None, fw.Settings(walk={"max_speed": 1.3}))
    matrices, _ = played(world, hero, animator, 190, X)
    knees, points = matrices[..., :3, 3][:, [leg.knee for leg in SKELETON.legs]], soles(matrices)
    assert hero.position.y < -1 and np.linalg.norm(np.diff(knees, 2, axis=0), axis=2).max() < 0.1
    assert np.minimum(edge - points[..., 0], -points[..., 1]).max() < 0.02


def test_feet_keep_to_the_top_at_the_edge_of_a_drop():
    world, hero, animator = spawned(fw.LevelBuilder().box((-3, -9, -3), (0.05, 0, 3)))
    matrices, planted = played(world, hero, animator, 60)
    assert planted[-1].all() and (matrices[-1, TOES, 0, 3] < 0.05).all()


@pytest.mark.parametrize("edge", [-0.15, -0.05, 0.05])
def test_it_stands_still_on_a_rim(edge):
    world, hero, animator = spawned(fw.LevelBuilder().box((-3, -9, -3), (edge, 0, 3)))
    _, planted = played(world, hero, animator, 150)
    assert hero.mode == "walk" and planted[60:].all()


def test_soles_stay_out_of_stairs_that_it_stops_and_starts_on():
    flights = Flights(0.18, 0.28)
    world, hero, animator = spawned(flights.scene())
    sticks = [0.3 * X, 0 * X] * 9
    matrices = np.concatenate([next(played(world, hero, animator, 37, each)) for each in sticks])
    assert hero.position.x > flights.end
    assert (flights.gaps(soles(matrices)).min(axis=(1, 2)) < -0.02).mean() <= 0.01


def facing_of(matrices, skeleton=SKELETON):
    left, right = (matrices[:, leg.thigh, :3, 3] for leg in skeleton.legs)
    return np.cross(left - right, Y) / np.linalg.norm(left - right, axis=1, keepdims=True)


@pytest.fixture(scope="module", params=["blend", "matching", "graph"])
def forward_only(request):
    drivers = {"matching": Matcher, "graph": MotionGraph}
    return (
        drivers[request.param](mannequin_database()) if request.param in drivers else FORWARD_ONLY
    )


@pytest.mark.parametrize("degrees", [50, 90, -130, 180])
def test_takes_that_only_go_forward_strafe_any_way(forward_only, degrees):
    way = Rotation.from_euler("y", degrees, degrees=True).apply(X)
    world, hero, animator = spawned(None, forward_only, fw.Settings("responsive"))
    hero.look(X)
    played(world, hero, animator, 120, way * 1.1 / hero.settings.walk.max_speed)
    matrices, planted = played(world, hero, animator, 180, way * 1.1 / hero.settings.walk.max_speed)
    toes = matrices[..., :3, 3][:, TOES]
    slides = np.linalg.norm(np.diff(toes[..., ::2], axis=0), axis=2)[planted[1:] & planted[:-1]]
    assert facing_of(matrices).mean(axis=0)[0] > np.cos(np.radians(10))
    assert planted.any(axis=1).mean() > 0.85 and slides.sum() < 0.005 * 3.3
    assert np.linalg.norm(toes[:, 0] - toes[:, 1], axis=1).max() < 0.9


@pytest.mark.parametrize("machine", [None, FORWARD_ONLY], ids=["side steps", "forward only"])
def test_the_shins_pass_each_other_in_a_strafe_at_any_angle(machine):
    ways = Rotation.from_euler("y", np.arange(0, 360, 15)[:, None], degrees=True).apply(X)
    world = fw.World(ground().build())
    crowd = world.spawn_many(np.zeros_like(ways), fw.Settings(walk={"max_speed": 1.1}))
    animator, knees, gaps = Animator(crowd, machine), [leg.knee for leg in SKELETON.legs], []
    crowd.look(X)
    for _ in range(170):
        crowd.move(ways), world.step()
        left, right = np.linspace(
            *(animator.positions[:, j] for j in (knees, ANKLES)), 8
        ).T.swapaxes(0, 1)
        gaps.append(np.linalg.norm(left[..., None] - right[..., None, :], axis=0).min())
    assert min(gaps[100:]) > 0.07  # A shin is about that thick.


@pytest.mark.parametrize("preset", ["instant", "realistic"])
def test_it_turns_on_the_spot_with_one_foot_always_down(forward_only, preset):
    world, hero, animator = spawned(None, forward_only, fw.Settings(preset))
    played(world, hero, animator, 30)
    hero.look(-X + 0.01 * Z)
    matrices, planted = played(world, hero, animator, 180)
    feet = matrices[-1, ANKLES, :3, :3] @ Z
    assert facing_of(matrices)[90:, 0].max() < -np.cos(np.radians(10)) and feet[:, 0].max() < -0.8
    assert planted.any(axis=1).all() and not planted.all(axis=0).any()


def test_it_leans_into_a_start_and_against_a_stop():
    def leans(stages):
        world, hero, animator = spawned()
        animator.set_stages(stages)
        matrices = np.concatenate([next(played(world, hero, animator, 90, s)) for s in (X, 0 * X)])
        return (matrices[:, SKELETON.index("Head")] - matrices[:, 0])[:, 0, 3]

    more = leans(["strides", "feet", "lean"]) - leans(["strides", "feet"])
    assert more[:25].max() > 0.04 and abs(more[89]) < 0.01 and more[90:115].min() < -0.04


def test_a_standing_jump_gathers_and_the_capsule_does_not_wait():
    world, hero, animator = spawned()
    plain = world.spawn((5, 0.005, 0))
    standing = next(played(world, hero, animator, 30))[-1, 0, 1, 3]
    world.characters.jump()
    matrices, planted = played(world, hero, animator, 6)
    assert hero.position.y == plain.position.y > 0.4 and planted.all()
    assert matrices[:, 0, 1, 3].min() < standing - 0.08 and soles(matrices)[..., 1, 1].max() < 0.03
    matrices, _ = played(world, hero, animator, 24)
    assert matrices[-1, 0, 1, 3] - hero.position.y == approx(0.98, abs=0.05)


@pytest.mark.parametrize("speed", [0, 1.4, 3, 5])
@pytest.mark.parametrize("drop", [0, 2])
def test_a_landing_has_a_foot_down_and_knees_that_give(forward_only, speed, drop):
    machine = mannequin() if forward_only is FORWARD_ONLY else forward_only
    world, hero, animator = spawned(None, machine)
    before, _ = played(world, hero, animator, 90, X * speed / 5)
    hero.launch((speed, (25 + 19.6 * drop) ** 0.5, 0))
    played(world, hero, animator, 2, X * speed / 5)
    while hero.mode == "fall":
        matrices, _ = played(world, hero, animator, 1, X * speed / 5)
    after, _ = played(world, hero, animator, 20, X * speed / 5)
    assert soles(matrices)[..., 1].min() == approx(0, abs=0.03)
    assert after[:, 0, 1, 3].min() < before[45:, 0, 1, 3].min() - 0.05


@pytest.mark.parametrize("seed", range(8))
def test_no_foot_jumps_in_a_landing_on_stairs(seed):
    """A toe goes no further in the landing's tick than the falling body did in the one before."""
    random = np.random.default_rng(seed)
    flights, speed = Flights(random.uniform(0.15, 0.2), 0.3), random.uniform(1.4, 2.2)
    machine = (None, machine_from(FORWARD_ONLY.clips))[seed // 2 % 2]
    world, hero, animator = spawned(
        flights.scene(), machine, fw.Settings(walk={"max_speed": speed})
    )
    take_off = (1.2, flights.end - 3.3)[seed % 2] + random.uniform(0, 0.5)
    while hero.position.x < take_off:
        played(world, hero, animator, 1, X)
    hero.jump(), played(world, hero, animator, 2, X)
    while hero.mode == "fall":
        before, falling = animator.positions[TOES], hero.velocity.length() / 60
        matrices, _ = played(world, hero, animator, 1, X)
    assert 0.1 < hero.position.y < 7.5 * flights.riser
    assert flights.gaps(soles(matrices)).min() == approx(0, abs=0.03)
    assert np.linalg.norm(animator.positions[TOES] - before, axis=1).max() < falling + 0.03


@pytest.mark.parametrize("degrees", [15, 25])
def test_a_running_landing_downhill_slows_the_hips_and_keeps_them_up(degrees):
    slope = np.tan(np.radians(degrees))
    corners = np.array([(x, -slope * x, z) for x in (-5, 40) for z in (-5, 5)])
    world, hero, animator = spawned(fw.LevelBuilder().triangles(corners[[[0, 1, 2], [2, 1, 3]]]))
    played(world, hero, animator, 80, X)
    hero.jump()
    played(world, hero, animator, 2, X)
    while hero.mode == "fall":
        speed, (landed, _) = -hero.velocity.y, played(world, hero, animator, 1, X)
    hips = np.concatenate([landed, next(played(world, hero, animator, 40, X))])[:, 0, :3, 3]
    assert -np.diff(hips[:, 1]).min() < speed / 60 and (hips[:, 1] + slope * hips[:, 0]).min() > 0.5


@pytest.mark.parametrize("rate", [60, 144])
def test_a_gathering_is_as_deep_at_any_frame_rate(rate):
    def deepest(go):
        world, hero, animator = spawned()
        heights = [(go(world), animator.positions[0, 1])[1] for _ in range(30)]
        hero.jump()
        return heights[-1] - min((go(world), animator.positions[0, 1])[1] for _ in range(20))

    drawn = deepest(lambda world: world.advance(1 / rate))
    assert drawn == approx(deepest(fw.World.step), abs=0.015) and drawn > 0.08


def test_a_rig_with_no_toes_or_hands_says_so_once_and_still_walks_stairs(data, caplog):
    skeleton = Skeleton.load(data / ROBOT)
    run = Drills(mannequin(skeleton), (1, 1)).stairs(1.0, 0.15, 0.4)
    Animator(fw.World(run.level).spawn((0, 0, 0)), skeleton)
    assert [message.split(" has ")[1][:8] for message in caplog.messages] == [
        "no toes,",
        "no hands",
    ]
    assert figures_of(run)["sole_depth"] < 0.02


def test_stages_are_switched_for_some_of_a_crowd():
    world = fw.World(Flights(0.17, 0.28).scene().build())
    crowds = [world.spawn_many([(0, 0.005, 0)] * 2, facing=X) for _ in range(3)]
    mixed, full, bare = map(Animator, crowds)
    mixed.set_stages([], [False, True])
    bare.set_stages([])
    for _ in range(120):
        world.characters.move(0.3 * X)
        world.step()
        poses = mixed.positions, full.positions, bare.positions
    assert (poses[0][0] == poses[1][0]).all() and (poses[0][1] == poses[2][1]).all()
    assert np.abs(poses[1] - poses[2]).max() > 0.1
    with pytest.raises(fw.InputError, match="did you mean 'feet'"):
        mixed.set_stages(["fet"])


def test_the_figures_see_what_is_wrong_without_foot_placement():
    def figures(drill, placed):
        return figures_of(getattr(Drills(mannequin(), (1.3, 4), None, placed), drill)())

    limits = {
        "stairs": {"sole_depth": 0.02, "planted_height": 0.02},
        "jumps": {"landing_gap": 0.03},
    }
    for drill, own in limits.items():
        good, bad = figures(drill, True), figures(drill, False)
        assert all(good[name] < most < bad[name] for name, most in own.items())


def test_the_figures_of_a_known_pose():
    idle = mannequin_clips()["idle"]._extracted
    places, turns = idle._world
    twisted = turns.copy()
    twisted[:, ANKLES[0]] = Rotation.from_euler("y", 40, degrees=True).as_quat()
    lifted = places + np.outer(0.5 * 3 * (np.arange(idle.frames) / 60) ** 2 - 0.015, Y)[:, None]
    found = samples_of(SKELETON, (lifted, twisted), idle.contacts, ground().build())
    assert found.sole_depths[0] == approx(0.015) and found.twists.max() == approx(40)
    assert found.planted_heights.max() == approx(1.5 * (40 / 60) ** 2 - 0.015, abs=1e-6)
    assert np.median(found.accelerations) == approx(3, abs=0.3) and not found.kinks.any()
