"""Blending, states, actions, warping and foot placement."""

import pickle

import numpy as np
import pytest
import trimesh
from acrobatics import X, Y, Z, ground
from animating import STICK, held, straight
from pytest import approx
from scenes import turn_up_to
from scipy.spatial.transform import Rotation

import footwork as fw
from footwork.animation import (
    Action,
    Animator,
    BlendSpace,
    Clip,
    State,
    StateMachine,
    load_clips,
    machine_from,
    mannequin,
    mannequin_clips,
    measure_sliding,
)
from footwork.level.frames import Frame
from footwork.replay.tour import Tour
from footwork.trials.comparing import Trial
from footwork.trials.course import course_level

SOURCES = {"accad": "mocap/accad_male1", "quaternius": "characters/quaternius", "cmu": "mocap/cmu"}
CLIPS = mannequin_clips()


def on_the_ground(machine=None, settings=None, scene=None, at=(0, 0.005, 0), **options):
    world = fw.World((scene or ground()).build())
    hero = world.spawn(at, settings, facing=X)
    return world, hero, Animator(hero, machine, **options)


def play(world, hero, animator, ticks, stick=(0, 0, 0)):
    poses = []
    for _ in range(ticks):
        hero.move(stick)
        world.step()
        poses.append(animator.positions)
    return np.array(poses)


def arm_angle(animator):
    return Rotation.from_quat(animator.local_transforms[1][1]).as_euler("xyz", degrees=True)[0]


class TestBlending:
    @pytest.mark.parametrize(("speed", "angle"), [(0, 0), (1, 10), (3, 20), (4, 20)])
    def test_by_speed(self, speed, angle):
        space = BlendSpace([held(20), held(0)], at=[2, 0])
        world, hero, animator = on_the_ground(space, fw.Settings("instant"))
        play(world, hero, animator, 90, speed / 5 * X)
        assert arm_angle(animator) == approx(angle)

    @pytest.mark.parametrize("stick", [(0.2, 0, 0.1), (-0.1, 0, -0.25), (0, 0, 0.3)])
    def test_by_velocity(self, stick):
        places = np.array([(0, 0), (2, 0), (-2, 0), (0, 2), (0, -2)])
        space = BlendSpace([held(angle) for angle in places @ (0.1, 0.3)], at=places)
        world, hero, animator = on_the_ground(space, fw.Settings("instant"))
        hero.look(X)
        play(world, hero, animator, 90, stick)
        assert arm_angle(animator) == approx(5 * (0.1 * stick[2] + 0.3 * stick[0]), abs=1e-5)

    def test_markers_keep_clips_in_step(self):
        def peak_at(frame, frames):
            angles = np.where(np.arange(frames) == frame, 20.0, 0.0)[:, None]
            arm = Rotation.from_euler("x", angles, degrees=True).as_quat()
            clip = Clip(STICK, np.stack([0 * arm + (0, 0, 0, 1), arm], 1), frame_rate=10, loop=True)
            return clip.with_markers([frame / 10])

        space = BlendSpace([peak_at(2, 11), peak_at(14, 21)], at=[0, 2])
        world, hero, animator = on_the_ground(space, fw.Settings("instant"), driver="in-place")
        play(world, hero, animator, 1, 0.2 * X)
        angles = [
            (play(world, hero, animator, 1, 0.2 * X), arm_angle(animator))[1] for _ in range(170)
        ]
        assert max(angles[20:]) > 18 and np.argmax(angles[20:]) + 22 == approx(90, abs=1)

    def test_a_root_driven_blend_goes_at_the_blend_s_speed(self):
        slow, fast = straight(1).resample(30), straight(3)
        fast = Clip(STICK, fast.rotations, fast.translations * 0.5, frame_rate=60, loop=True)
        world, hero, animator = on_the_ground(
            BlendSpace([slow, fast]), fw.Settings("instant"), driver="root-motion"
        )
        play(world, hero, animator, 30, 0.4 * X)
        assert hero.velocity.x == approx((1 + 1.5) / (1 + 0.5))

    def test_two_clips_at_one_place_are_refused(self):
        with pytest.raises(fw.InputError, match="both at 0"):
            BlendSpace([held(0), held(9)])


class TestStates:
    def test_the_mannequin_has_a_state_for_every_mode_and_never_pops(self):
        world = fw.World(fw.playground())
        hero = world.spawn((0, 0, 0))
        animator, seen, poses = Animator(hero), {}, []
        for _ in Tour(world, hero).ticks():
            world.step()
            seen.setdefault(animator.state, set()).add(hero.mode)
            poses.append(animator.positions - hero.draw_position)
        assert {state.name for state in mannequin().states} - set(seen) <= {"crouch", "land"}
        assert seen["locomotion"] == {"walk"} and seen["vault"] == {
            "mantle",
            "ledge_hang",
            "ladder",
        }
        assert np.linalg.norm(np.diff(poses, axis=0), axis=2).max() < 0.35

    def test_a_wall_stops_the_body_at_once_and_the_pose_gently(self):
        scene = ground().box((6, 0, -3), (7, 3, 3))
        world, hero, animator = on_the_ground(None, fw.Settings("instant"), scene)
        hands = [animator.skeleton.index(name) for name in ("LeftHand", "RightHand")]
        poses = [play(world, hero, animator, 1, X)[0, hands] - hero.position for _ in range(120)]
        moves = np.linalg.norm(np.diff(poses, axis=0), axis=2)
        stop = int((6 - hero.radius) / 5 * 60)  # Just before it, the wall stops a leading hand.
        assert (
            hero.velocity == approx((0, 0, 0))
            and moves[stop - 1 :].max() < 1.5 * moves[20:60].max()
        )

    def test_an_event_starts_a_state_that_lasts_until_its_clip_ends(self):
        world, hero, animator = on_the_ground()
        hero.jump()
        states = [(world.step(), animator.state)[1] for _ in range(120)]
        assert list(dict.fromkeys(states)) == ["jump", "fall", "land", "locomotion"]
        assert states.count("land") == approx(0.35 * 60, abs=1)

    @pytest.mark.parametrize(
        ("options", "message"),
        [
            ({"modes": "ledge"}, "did you mean 'ledge_hang'"),
            ({"modes": "ledge_hang", "when": "brace"}, "did you mean 'braced'"),
            ({"modes": "roll", "by": ("time", 0, 1)}, "unknown number 'time'; choose from .*share"),
            ({"driver": "root motion"}, "did you mean 'root-motion'"),
        ],
    )
    def test_mistakes_are_named(self, options, message):
        with pytest.raises(fw.InputError, match=f"state 'mine': .*{message}"):
            on_the_ground(StateMachine([State("mine", held(0), **options)]))


class TestActions:
    def test_with_and_without_root_motion(self):
        for moves, distance in ((True, 3.6), (False, 0)):
            machine = StateMachine(
                mannequin().states, {"roll": Action(CLIPS["roll"], root_motion=moves)}
            )
            world, hero, animator = on_the_ground(machine, fw.Settings("instant"))
            animator.play("roll")
            heads = play(world, hero, animator, 50)[:, animator.skeleton.index("Head"), 1]
            assert hero.position.x == approx(distance) and animator.action == ""
            assert heads.min() < 0.5 and heads[-1] > 1.45

    def test_on_the_upper_body_alone(self):
        machine = StateMachine(
            mannequin().states, {"reach": Action(CLIPS["swing"], below="LeftShoulder")}
        )
        plain, acting = on_the_ground(), on_the_ground(machine)
        acting[2].play("reach")
        moved = np.abs(play(*plain, 30, X) - play(*acting, 30, X))[-1].max(axis=1) > 1e-9
        assert np.array(machine.skeleton.names)[moved].tolist() == ["LeftForeArm", "LeftHand"]

    @pytest.mark.parametrize("rate", [30, 60, 144])
    @pytest.mark.parametrize("window", [None, (0.1, 0.43)])
    @pytest.mark.parametrize("target", [(2, 0, 1.5), (6, 0, -1), (-1, 0, 0.5)])
    def test_motion_warping_lands_on_its_target(self, rate, window, target):
        world = fw.World(ground().build(), rate)
        hero = world.spawn((0, 0.005, 0), fw.Settings("instant"), facing=X)
        animator = Animator(hero)
        animator.play("roll", target=target, facing=Z - X, window=window)
        play(world, hero, animator, rate, X * 0)
        onward = CLIPS["roll"].root_motion(window[1] if window else 0.6, 0.6)[0].z
        assert hero.facing == approx((Z - X) / 2**0.5, abs=np.radians(1))
        assert (hero.position - hero.facing * onward)[::2] == approx(target[::2], abs=0.01)

    def test_it_does_not_coast_past_its_target(self):
        world, hero, animator = on_the_ground()
        animator.play("roll", target=(-1.5, 0, 1), rate=3)
        play(world, hero, animator, 90)
        assert hero.position[::2] == approx((-1.5, 1), abs=0.01)

    def test_sitting_down_moves_the_hips_and_not_the_feet(self, data):
        clip = Clip.load(
            data / "characters/quaternius/AnimationLibrary_Godot_Standard.gltf", "Sitting_Enter"
        )
        machine = StateMachine([State("rest", clip.trim(0, 0))], {"sit": Action(clip, fade=0)})
        world, hero, animator = on_the_ground(machine, foot_placement=False)
        animator.play("sit")
        poses = play(world, hero, animator, round(clip.duration * 60) - 1)
        moves, own = poses[-1] - poses[0], clip.positions[-1] - clip.positions[0]
        assert moves[1:, 0] == approx(own[1:, 2], abs=0.01) and own[clip.skeleton.hips, 2] < -0.2

    def test_a_vault_is_warped_onto_a_top(self):
        scene = ground().box((1, 0, -3), (4, 1.6, 3))
        world, hero, animator = on_the_ground(None, fw.Settings("instant"), scene, (0.6, 0.005, 0))
        animator.play("vault", target=(1.5, 1.605, 0.4), facing=X)
        play(world, hero, animator, 60)
        assert hero.position == approx((1.5, 1.605, 0.4), abs=0.01) and hero.grounded

    @pytest.mark.parametrize("height", [1.6, 2.0])
    def test_a_mantle_takes_the_path_of_the_vault_s_root(self, height):
        def mantle(vault):
            climb = State("climb", vault, when="climbing", driver="root-motion")
            machine = StateMachine([climb, State("idle", CLIPS["idle"])])
            world, hero, _ = on_the_ground(
                machine, None, ground().box((0.305, 0, -3), (4, height, 3))
            )
            hero.jump()
            path = []
            while not path or hero.mode != "walk":
                hero.move(X)
                world.step()
                path += [hero.position] * (hero.mode == "mantle" or bool(path))
            return np.array(path)

        vault = CLIPS["vault"]
        hurried = Clip(
            vault.skeleton, vault.rotations, vault.translations, frame_rate=vault.frame_rate
        )
        hurried = hurried._with(_root=vault._root[np.minimum(2 * np.arange(41), 40)])
        usual, early = mantle(vault), mantle(hurried)
        assert usual[-1] == approx((0.455, height + 0.005, 0), abs=0.01) and early[-1] == approx(
            usual[-1]
        )
        assert (
            early[len(early) // 2 + 1] == approx(early[-1], abs=0.01)
            and usual[len(early) // 2, 0] < 0.1
        )


@pytest.fixture(scope="module", params=["mannequin", *SOURCES])
def machine(request):
    if request.param == "mannequin":
        return mannequin()
    return machine_from(load_clips(request.getfixturevalue("data") / SOURCES[request.param]))


class TestTheCourse:
    def test_who_leads(self, machine):
        trial = Trial(machine)
        figures = {
            d: trial.run(d, False, True)[1]
            for d in ("in-place", "hinted", "root-motion", "unextracted")
        }
        misses = [
            figures[driver]["distance_from_flag"]
            for driver in ("in-place", "hinted", "root-motion")
        ]
        assert misses[0] < 0.01 < misses[1] < misses[2]
        travels = [clip.speed * clip.duration for clip in trial.strides]
        assert min(travels) < figures["unextracted"]["drift"] < 1.05 * max(travels)
        assert min(travels) < figures["unextracted"]["snap"] < 1.05 * max(travels)
        assert figures["in-place"]["drift"] < 0.15 and figures["in-place"]["slide"] > 2

    @pytest.mark.parametrize(("ground", "slide"), [("flat", 1), ("steps", 2), ("rough", 2)])
    def test_placed_feet(self, machine, ground, slide):
        run, figures = Trial(machine, ground).run("rate-warped", True, True)
        assert figures["slide"] <= slide and figures["toe_depth"] <= 0.01
        assert figures["pops"] <= 1.25 and figures["planted_share"] > 0.4
        assert np.median(run.toe_heights[run.planted]) < 0.04


def test_the_slide_measure():
    toes = np.zeros((11, 2, 3)) + np.outer(np.arange(11), 0.01 * X)[:, None]
    toes[:, 1, 1] = 0.0125
    planted = np.tile([True, False], (11, 1))
    assert measure_sliding(toes, planted, np.outer(np.arange(11), 0.2 * Z)) == approx(
        (5, 5 * (3 - 2**0.5), 0.5)
    )


class TestFootPlacement:
    def test_standing_across_a_slope_both_soles_lie_on_it(self):
        normal = Rotation.from_euler("x", 20, degrees=True).apply(Y)
        scene = fw.LevelBuilder().level(
            ground().build()._in(Frame(Rotation.from_euler("x", 20, degrees=True).as_matrix()), "y")
        )
        world, hero, animator = on_the_ground(scene=scene, at=0.1 * Y)
        pose = play(world, hero, animator, 90)[-1]
        for leg in animator.skeleton.legs:
            assert pose[leg.toe] @ normal == approx(0.03, abs=0.001)
            assert Rotation.from_quat(animator.rotations[leg.ankle]).apply(Y) == approx(
                normal, abs=0.02
            )

    def test_the_pelvis_comes_down_to_a_lower_foot_and_bones_keep_their_length(self):
        world, hero, animator = on_the_ground(
            scene=ground().box((-3, 0, -3), (3, 0.25, 0.02)), at=0.255 * Y
        )
        pose, skeleton = play(world, hero, animator, 60)[-1], animator.skeleton
        assert pose[[leg.toe for leg in skeleton.legs], 1] == approx((0.28, 0.03), abs=0.002)
        bones = np.linalg.norm(pose[1:] - pose[list(skeleton.parents[1:])], axis=1)
        assert bones == approx(np.linalg.norm(skeleton.offsets[1:], axis=1)) and pose[0, 1] < 0.97

    def test_under_any_gravity(self):
        def run(turn):
            world = fw.World(
                course_level("rough", 12)._in(Frame(turn), "y"), gravity=turn @ (-9.81 * Y)
            )
            hero = world.spawn(turn @ (0.01 * Y), facing=turn @ X)
            return play(world, hero, Animator(hero), 200, turn @ (0.6 * X + 0.01 * Z)) @ turn

        assert run(turn_up_to((1, -2, 3)).as_matrix()) == approx(run(np.eye(3)), abs=0.001)

    def test_round_a_planet(self):
        ball = fw.LevelBuilder().triangles(trimesh.creation.icosphere(4, 4).triangles)
        world, hero, animator = on_the_ground(
            scene=ball.gravity(fw.PointGravity((0, 0, 0))), at=4.005 * Y
        )
        toes, planted = [], []
        for _ in range(900):
            toes.append(
                play(world, hero, animator, 1, -0.3 * np.cross(Z, hero.up))[
                    0, animator.skeleton._toes
                ]
            )
            planted.append(animator.planted)
        held = np.logical_and(planted[1:], planted[:-1])
        assert np.linalg.norm(toes, axis=2).min() > 3.99 and np.min(toes, axis=(0, 1))[1] < -3.9
        underfoot = 4 * np.divide(toes, np.linalg.norm(toes, axis=2, keepdims=True))
        assert np.median(np.linalg.norm(np.diff(underfoot, axis=0), axis=2)[held]) < 0.0002

    def test_on_a_belt_the_feet_go_with_it(self):
        belt = (
            fw.LevelBuilder()
            .box((-9, -1, -9), (9, 0, 9), surface="belt")
            .surface("belt", conveyor=Z)
        )
        world, hero, animator = on_the_ground(scene=belt)
        toes = play(world, hero, animator, 60)[5:, animator.skeleton._toes]
        assert np.diff(toes, axis=0) * 60 == approx(np.broadcast_to(Z, (54, 2, 3)), abs=0.01)

    def test_stride_warping_alone_lessens_slide(self):
        walker = StateMachine([State("walk", BlendSpace([CLIPS["idle"], CLIPS["walk"]]))])

        def slide(stride_warping):
            world, hero, animator = on_the_ground(
                walker, fw.Settings("instant"), foot_placement=False, stride_warping=stride_warping
            )
            samples = [
                (play(world, hero, animator, 1, 0.7 * X)[0], animator.planted, hero.position)
                for _ in range(200)
            ]
            poses, planted, roots = map(np.array, zip(*samples[20:], strict=True))
            return measure_sliding(poses[:, animator.skeleton._toes], planted, roots).slide

        assert slide(True) < 0.4 * slide(False)


class TestWorlds:
    def busy(self):
        world = fw.World(fw.playground())
        crowd = world.spawn_many(np.outer(np.arange(5), Z))
        return world, crowd, Animator(crowd[1:], driver="root-motion")

    def run(self, world, crowd, animator, ticks):
        for _ in range(ticks):
            crowd.move((np.cos(world.tick / 50), 0, np.sin(world.tick / 70)))
            if world.tick % 60 == 20:
                animator.play("roll", np.arange(4) < 2)
            world.step()
        return crowd.positions

    def test_snapshots_pickles_and_predictions_hold_what_moves(self):
        first = self.busy()
        self.run(*first, 30)
        stored, copy = bytes(first[0].snapshot()), pickle.loads(pickle.dumps(first))
        predicted = first[1][2].predict(0.5, X)
        ends, fresh = self.run(*first, 100), self.busy()
        fresh[0].restore(fw.Snapshot.from_bytes(stored))
        assert (self.run(*fresh, 100) == ends).all() and (self.run(*copy, 100) == ends).all()
        assert copy[2].positions == approx(first[2].positions)
        fresh[0].restore(fw.Snapshot.from_bytes(stored))
        assert [
            (fresh[1].move(X), fresh[0].step(), fresh[1][2].position)[2] for _ in range(30)
        ] == [*map(tuple, predicted)]

    def test_a_crowd_is_posed_as_its_members_would_be(self):
        world, hero, alone = on_the_ground()
        crowd = world.spawn_many([(9, 0.005, 9), hero.position], facing=X)
        together = Animator(crowd)
        for _ in range(60):
            world.characters.move(0.5 * X + 0.2 * Z)
            world.step()
            assert (together.positions[1] == alone.positions).all()
        assert (
            together.matrices.shape == (2, 22, 4, 4)
            and together.state.tolist() == ["locomotion"] * 2
        )

    def test_local_transforms_rebuild_the_pose_in_a_world_with_z_up(self):
        world = fw.World(fw.playground("z"), gravity=-9.81 * Z)
        hero = world.spawn((0, 0, 0))
        animator = Animator(hero)
        play(world, hero, animator, 40, X + Y)
        world.advance(0.02)
        placed = {-1: (np.array(hero.draw_position), Rotation.from_quat(hero.draw_rotation))}
        for joint, (move, turn) in enumerate(zip(*animator.local_transforms, strict=True)):
            origin, above = placed[animator.skeleton.parents[joint]]
            placed[joint] = origin + above.apply(move), above * Rotation.from_quat(turn)
            assert placed[joint][0] == approx(animator.positions[joint])

    def test_one_animator_at_a_time(self):
        world, hero, animator = on_the_ground(straight(), driver="root-motion")
        with pytest.raises(fw.InputError, match="already has an Animator"):
            Animator(world.characters)
        animator.detach()
        Animator(hero)
        world.step()
        assert hero.position.x == 0
        with pytest.raises(fw.InputError, match="detached"):
            animator.stop()
