"""Holds, climbs, pushing and looking."""

import pickle

import numpy as np
import pytest
from acrobatics import X, Y, Z, ground
from pytest import approx
from rigs import QUATERNIUS, skeleton_in, with_other_axes
from scipy.spatial.transform import Rotation

import footwork as fw
from footwork.animation import Animator, Skeleton, State, StateMachine, mannequin, mannequin_clips
from footwork.rig.naming import SIDES
from footwork.rig.skin import skinned

SKELETON = mannequin().skeleton
HANDS, HEAD = [SKELETON.index(side + "Hand") for side in ("Left", "Right")], SKELETON.index("Head")
WEAK = fw.Settings(jump={"speed": 2.6}, mantle={"max_height": 2.3}, walk={"max_speed": 2})


def palms(matrices):
    """The mannequin's hand is 0.108 m long and 0.03 m to its palm. It bears 45 % along."""
    return np.stack(
        [
            (matrices[:, hand] @ (x, -0.03, 0, 1))[:, :3]
            for hand, x in zip(HANDS, (0.0486, -0.0486), strict=True)
        ],
        axis=1,
    )


def depth_in(points, low, high):
    return np.minimum(points - low, np.subtract(high, points)).min(axis=-1)


class Climb:
    """Up to a wall at x = 1, and onto its top."""

    def __init__(self, height, depth=3.0, track=None, machine=None, way=X, walls=(), fps=60):
        self.box, self.fps = ((1, 0, -3), (1 + depth, height, 3)), fps
        scene = ground().box(*self.box)
        for wall in walls:
            scene.box(*wall)
        if track == "ledge":
            scene.track("ledge", [(1, height, -3), (1, height, 3)])
        elif track == "ladder":
            scene.track("ladder", [(0.88, 0, 0), (0.88, height, 0)], front=-X)
        world = fw.World(scene.build())
        hero, rows = world.spawn((0, 0.005, 0), WEAK, facing=way), []
        animator = Animator(hero, machine)
        while not (hero.grounded and hero.position.y > 0.4) and world.time < 6:
            if hero.mode == "walk" and hero.position.x > 0.6 and track != "ladder":
                hero.jump()
            hero.move(way)
            world.step() if fps == 60 else world.advance(1 / fps)
            rows.append((animator.matrices, animator.holding, animator.planted, animator.traversal))
        self.world, self.animator = world, animator
        self.matrices, self.holding, self.planted, self.motions = map(
            np.array, zip(*rows, strict=True)
        )
        assert hero.position.y == approx(height, abs=0.02)


@pytest.mark.parametrize(
    ("height", "depth", "track", "motion"),
    [
        (0.5, 3, None, "step_up"),
        (0.9, 0.2, None, "vault"),
        (1.3, 0.3, None, "vault"),
        (1.1, 3, None, "mantle"),
        (1.6, 3, None, "mantle"),
        (2.2, 3, None, "mantle"),
        (2.2, 3, "ledge", "ledge_climb"),
        (2.2, 3, "ladder", "ladder_top"),
    ],
)
@pytest.mark.parametrize("degrees", [0, 20])
def test_a_climb_fits_its_obstacle(height, depth, track, motion, degrees):
    way = Rotation.from_euler("y", degrees * (track != "ladder"), degrees=True).apply(X)
    climb = Climb(height, depth, track, way=way)
    during = climb.motions != ""
    assert {*climb.motions[during]} == {motion}
    # It has jumped, and takes up to a tenth of a second more to get hold.
    assert (climb.holding | climb.planted).any(axis=1)[during][6:].all()

    places, holding = palms(climb.matrices)[during], climb.holding[during]
    moves = np.linalg.norm(np.diff(places, axis=0), axis=2)[holding[1:] & holding[:-1]]
    assert holding.any() != (motion == "step_up") and moves.sum() < 0.02
    assert places[holding][:, 1] == approx(height, abs=0.02)
    assert (places[holding][:, 0] > 1).all() and (places[holding][:, 0] < 1 + depth).all()
    skull = (climb.matrices[:, HEAD] @ (0, 0.104, 0, 1))[:, :3]
    outside = np.linalg.norm(skull - np.clip(skull, *climb.box), axis=1)
    assert outside.min() > 0.104 - 0.02 and depth_in(palms(climb.matrices), *climb.box).max() < 0.02


def limb_speeds(matrices, fps):
    """Of wrists, elbows, knees and ankles, as seen from the hips."""
    parts = SKELETON.humanoid
    joints = [parts[f"{s}_{p}"] for s in SIDES for p in ("hand", "elbow", "knee", "ankle")]
    places = matrices[..., :3, 3]
    places = places[:, joints] - places[:, [parts["hips"]]]
    return np.linalg.norm(np.diff(places, axis=0), axis=2) * fps


def leg_points(matrices):
    """Along the bones of both legs, from the hips to the toes."""
    joints = matrices[..., :3, 3][:, np.array(SKELETON.legs)]
    shares = np.linspace(0, 1, 12)[:, None, None, None, None]
    return joints[:, :, :-1] + np.diff(joints, axis=2) * shares


OBSTACLES = [
    (0.6, 3),
    (1.0, 0.2),
    (1.1, 3),
    (1.5, 3),
    (2.2, 3),
    (2.2, 3, "ledge"),
    (2.2, 3, "ladder"),
]
SPRINTER_S_FOOT = 11  # In m/s, seen from the hips, as at the top speed of the fastest people.


@pytest.mark.parametrize("fps", [30, 60, 144])
@pytest.mark.parametrize("obstacle", OBSTACLES)
def test_no_limb_jumps_in_a_climb_and_no_knee_or_shin_is_in_the_obstacle(obstacle, fps):
    climb = Climb(*obstacle, fps=fps)
    after = [(climb.world.advance(1 / fps), climb.animator.matrices)[1] for _ in range(fps // 3)]
    matrices = np.concatenate([climb.matrices, after])
    assert limb_speeds(matrices, fps).max() < SPRINTER_S_FOOT
    points = leg_points(matrices)[:, :, :, :2]
    # A shin is about 5 cm from its bone to its skin, of which 2 cm may be inside.
    assert np.linalg.norm(points - np.clip(points, *climb.box), axis=-1).min() > 0.03


@pytest.mark.parametrize("sides", [(1,), (-1,), (1, -1)])
def test_a_vault_swings_its_legs_away_from_a_wall_and_between_two_it_is_a_mantle(sides):
    walls = [np.sort([(-3, 0, 0.36 * side), (4, 4, 2 * side)], axis=0) for side in sides]
    climb = Climb(1.0, 0.2, walls=walls)
    aside = leg_points(climb.matrices)[..., 2]
    assert climb.motions[-3] == ("vault" if len(sides) == 1 else "mantle")
    assert max((aside * side).max() for side in sides) < 0.36 - 0.03
    assert len(sides) == 2 or (aside * -sides[0]).max() > 0.4


@pytest.mark.parametrize("track", [None, "ledge"])
def test_hands_reach_for_a_high_edge_in_the_jump_and_bear_as_the_climb_begins(track):
    climb = Climb(2.2, track=track)
    first = climb.holding.any(axis=1).argmax()
    assert first <= (climb.motions != "").argmax() + 1
    assert palms(climb.matrices)[first - 3, :, 1] == approx(2.2, abs=0.15)


@pytest.mark.parametrize("teleports", [False, True])
def test_nothing_of_a_climb_is_left_in_a_sprint_beyond_it(teleports):
    world = fw.World(ground().box((1, 0, -3), (1.7, 1.2, 3)).build())
    hero = world.spawn((0.5, 0.005, 0), WEAK.replace(walk={"max_speed": 9}), facing=X)
    animator, motions = Animator(hero), []
    hero.jump()
    for tick in range(100):
        if teleports and tick == 20:
            hero.teleport((3, 0.005, 0))
        hero.move(X)
        world.step()
        motions.append(animator.traversal)
    assert motions[19] == "mantle" and hero.position.y < 0.1
    assert not animator._posed.memories.array["grips"]["limbs"]["is_guided"].any()


def test_a_skinned_model_s_hands_head_and_legs_stay_out_of_what_it_climbs(data):
    skeleton = skeleton_in(data / QUATERNIUS)
    climb, parts = Climb(1.5, machine=skeleton), skeleton.humanoid
    wanted = [
        j
        for part, j in parts.items()
        if any(w in part for w in ("head", "hand", "_1", "_2", "_3", "thigh", "knee"))
    ]
    deepest = []
    for mesh in skeleton.skin._meshes:
        own = np.isin(mesh.joints[np.arange(len(mesh.joints)), mesh.weights.argmax(axis=1)], wanted)
        deepest += [
            depth_in(skinned(mesh, m)[own], *climb.box).max() for m in climb.matrices[-45::2]
        ]
    assert max(deepest) == approx(0, abs=0.02)


def test_a_climb_is_the_same_on_a_rig_with_other_axes():
    other = with_other_axes(mannequin_clips()["idle"], np.random.default_rng(5)).skeleton
    own, theirs = (Climb(1.6, machine=each) for each in (SKELETON, other))
    ends = [
        [each.humanoid[p] for p in ("head", "left_hand", "right_toe")] for each in (SKELETON, other)
    ]
    assert theirs.matrices[-20:, ends[1], :3, 3] == approx(
        own.matrices[-20:, ends[0], :3, 3], abs=0.03
    )


def test_a_climbing_clip_of_your_own_keeps_its_pose_and_gets_its_hands_placed():
    clips = mannequin_clips()
    states = [
        State("up", clips["vault"], when="climbing", driver="root-motion"),
        State("on", clips["idle"]),
    ]
    climb = Climb(1.6, machine=StateMachine(states))
    assert climb.holding.any() and not climb.planted[climb.motions != ""].any()
    assert palms(climb.matrices)[climb.holding][:, 1] == approx(1.6, abs=0.02)


def held(scene, at, stick, seconds, machine=None, jumps=False):
    world = fw.World(scene.build())
    hero, rows = world.spawn(at, facing=X), []
    animator = Animator(hero, machine)
    if jumps:
        hero.jump()
    for tick in range(round(60 * seconds)):
        hero.move(stick(tick))
        world.step()
        rows.append((animator.matrices, animator.holding, animator.planted))
    return hero, *map(np.array, zip(*rows, strict=True))


@pytest.mark.parametrize("kind", ["ledge", "ladder", "vertical_pole"])
def test_no_limb_jumps_as_a_track_is_caught_and_left(kind):
    line = [(1, 2.6, -9), (1, 2.6, 9)] if kind == "ledge" else [(0.88, 0, 0), (0.88, 6, 0)]
    scene = ground().track(kind, line, **({"front": -X} if kind == "ladder" else {}))
    world = fw.World((scene.box((1, 0, -9), (3, 2.6, 9)) if kind == "ledge" else scene).build())
    hero, rows = world.spawn((0.4, 0, 0), fw.Settings(mantle={"max_height": 0}), facing=X), []
    animator = Animator(hero)
    for tick in range(105):
        hero.move(X * (0.8 if tick < (25 if kind == "ledge" else 45) else -1 if tick > 80 else 0))
        if tick == 90 or (tick == 0 and kind == "ledge"):
            hero.jump()
        world.step()
        rows.append((animator.matrices, animator.holding))
    matrices, holding = map(np.array, zip(*rows, strict=True))
    assert holding[75].any() and not holding[-1].any()
    assert limb_speeds(matrices, 60).max() < SPRINTER_S_FOOT


def test_hands_and_feet_keep_to_a_ladder_s_rungs_and_rest_on_them():
    scene = ground().track(
        "ladder", [(1, 0, 0), (1, 6.3, 0)], front=-X
    )  # 21 rungs divide it in 22.
    hero, matrices, holding, planted = held(
        scene, (0.5, 0, 0), lambda tick: 0.6 * X * (tick < 130), 3
    )
    toes, gap = matrices[40:, :, :3, 3][:, SKELETON._toes], 6.3 / 22
    for places, bearing, over in (
        (palms(matrices)[40:], holding[40:], 0),
        (toes, planted[40:], 0.05),
    ):
        off = (places[bearing][:, 1] - over + gap / 2) % gap - gap / 2
        assert np.abs(off).max() < 0.02 and places[bearing][:, 0] == approx(1, abs=0.03)
        assert bearing.any(axis=1).all() and bearing[-1].all()
    assert hero.mode == "ladder" and hero.position.y > 2


@pytest.mark.parametrize("size", [1.0, 0.7])
def test_hands_go_along_a_ledge_in_turn_and_no_bone_stretches(size):
    skeleton = Skeleton(SKELETON.names, SKELETON.parents, SKELETON.offsets * size)
    scene = ground().box((0.4, 0, -9), (3, 2.6, 9)).track("ledge", [(0.4, 2.6, -9), (0.4, 2.6, 9)])
    hero, matrices, holding, _ = held(
        scene, (0, 0, 0), lambda tick: 0.6 * Z * (tick > 70), 3, skeleton, True
    )
    places, holding = matrices[70:, :, :3, 3], holding[70:]
    moves = np.linalg.norm(np.diff(places[:, HANDS], axis=0), axis=2)[holding[1:] & holding[:-1]]
    assert hero.position.z > 1 and holding.any(axis=1).all() and moves.max() < 0.005
    assert places[:, HANDS][holding][:, 1] == approx(2.6 + 0.03 * size, abs=0.02)
    bones = np.linalg.norm(places[:, 1:] - places[:, list(SKELETON.parents[1:])], axis=2)
    assert np.abs(bones - np.linalg.norm(skeleton.offsets[1:], axis=1)).max() < 1e-6


@pytest.mark.parametrize("kind", ["vertical_pole", "horizontal_pole"])
def test_palms_are_on_a_pole(kind):
    is_upright = kind == "vertical_pole"
    line = np.array([(0.6, 0, 0), (0.6, 9, 0)] if is_upright else [(0.2, 2.9, -3), (0.2, 2.9, 3)])
    scene = ground().track(kind, line, radius=0.04)
    hero, matrices, holding, _ = held(
        scene, (0, 0, 0), lambda tick: 0.8 * X, 2.5, None, not is_upright
    )
    away = np.cross(palms(matrices)[holding] - line[0], Y if is_upright else Z)
    assert hero.mode == kind and holding[80:].any(axis=1).all()
    assert np.linalg.norm(away, axis=1) == approx(0.04, abs=0.01)


@pytest.mark.parametrize("height", [0.45, 0.8, 0.9, 1.0, 1.1, 1.7])
def test_palms_are_on_a_pushed_prop_unless_it_is_out_of_reach(height):
    pytest.importorskip("rapier3d")
    world = fw.World(ground().build())
    shape = fw.LevelBuilder().box((0, 0, -1), (2, height, 1)).build()
    crate = world.add_prop(shape, (1, 0, 0), mass=30)
    hero = world.spawn((0, 0, 0), fw.Settings(walk={"max_speed": 1.2}), facing=X)
    animator, rows = Animator(hero), []
    for _ in range(180):
        hero.move(X)
        world.step()
        rows.append((animator.matrices, animator.holding, np.array(crate.position)))
    matrices, holding, places = (np.array(each)[90:] for each in zip(*rows, strict=True))
    gaps = depth_in(palms(matrices) - places[:, None], (0, 0, -1), (2, height, 1))
    assert places[-1, 0] > 2 and holding.mean() == (height > 0.5)
    assert np.abs(gaps[holding]).max(initial=0) < 0.02
    assert (matrices[..., 0, 3][:, SKELETON._toes] - places[:, :1]).max() < 0


class TestLooking:
    def gazes(self, point, ticks=60):
        world = fw.World(ground().build())
        crowd = world.spawn_many([(0, 0.005, 0)] * 2, facing=Z)
        animator = Animator(crowd)
        animator.look_at(point, [True, False])
        world, animator = pickle.loads(pickle.dumps((world, animator)))
        for _ in range(ticks):
            world.step()
            heads = animator.matrices[:, HEAD]
        return heads[:, :3, 2], (heads[0] @ (0, 0.104, 0, 1))[:3], world, animator

    @pytest.mark.parametrize("point", [(3, 1.6, 3), (-1, 0.5, 2), (0.3, 3, 2)])
    def test_the_head_points_at_it(self, point):
        gazes, eyes, *_ = self.gazes(point)
        assert gazes[0] == approx((point - eyes) / np.linalg.norm(point - eyes), abs=0.03)
        assert gazes[1] == approx(Z, abs=0.03)

    def test_a_point_that_sways_behind_it_is_looked_for_over_one_shoulder(self):
        *_, world, animator = self.gazes((0.2, 1.66, -5))
        animator.look_at((-0.2, 1.66, -5))
        heads = [(world.step(), animator.matrices[0, HEAD])[1] for _ in range(30)]
        assert heads[-1][0, 2] > 0.9

    def test_it_turns_no_further_than_a_neck_and_comes_back(self):
        gazes, _, world, animator = self.gazes((1, 1.66, -5))
        assert np.degrees(np.arctan2(*gazes[0, ::2])) == approx(80, abs=1)
        animator.look_at(None)
        poses = [(world.step(), animator.positions)[1] for _ in range(30)]
        assert poses[-1][0] == approx(poses[-1][1])
