"""A user's model in a world: its moves, events, sockets and recordings."""

import json

import numpy as np
import pybvh
import pytest
from pytest import approx
from rigs import FOX, KNIGHT, MALE, QUATERNIUS, SOLDIER, derived, gaits, skeleton_in

import footwork as fw
from footwork.animation import (
    Action,
    Animator,
    Clip,
    Recorder,
    Skeleton,
    State,
    StateMachine,
    load_clips,
    machine_from,
    mannequin,
    mannequin_clips,
    measure_sliding,
)

GROUND = fw.LevelBuilder().box((-99, -1, -99), (99, 0, 99), surface="grass").build()


def walked(machine, speed=1.4, ticks=240, count=None, level=GROUND, **options):
    world, settings = fw.World(level), fw.Settings(walk={"max_speed": speed})
    places = np.outer(range(count or 1), (1, 0, 0))
    who = world.spawn_many(places, settings) if count else world.spawn((0, 0, 0), settings)
    recorder, events = Recorder(animator := Animator(who, machine, **options)), []
    for _ in range(ticks):
        who.move((1, 0, 0))
        events += world.step()
        recorder.capture()
    return world, animator, recorder, events


def slide_of(animator, recorder):
    skeleton, places = animator.skeleton, recorder.positions[60:]
    toes = places[:, [leg.toe for leg in skeleton.legs]]
    return measure_sliding(toes, recorder.planted[60:], places[:, skeleton.hips])


@pytest.mark.parametrize("name", [MALE, KNIGHT, None])
def test_a_model_alone_gets_the_mannequin_s_moves(data, name):
    skeleton = skeleton_in(data / name) if name else derived(mannequin().skeleton, 3)[0]
    _, animator, recorder, _ = walked(skeleton, 1.6 * skeleton.leg_length)
    sliding, leg = slide_of(animator, recorder), skeleton.legs[0]
    assert animator.skeleton is skeleton and sliding.slide < 0.5 < sliding.planted_share
    assert (recorder.positions[60:, leg.toe, 0] - recorder.positions[60:, leg.ankle, 0]).mean() > 0


def test_one_machine_mixes_sources(data):
    own, male = gaits(data), skeleton_in(data / MALE)
    clips = [Clip.load(data / QUATERNIUS, "Idle_Loop"), own["CMU"][0], own["ACCAD"][1]]
    machine = machine_from(clips, onto=male)
    assert [clip.name for clip in machine.states[-1].motion.clips] == [c.name for c in clips]
    assert machine.skeleton is male and slide_of(*walked(machine, 3)[1:3]).slide < 0.5


@pytest.mark.parametrize(
    ("name", "names"), [(SOLDIER, "idle walk sprint"), (FOX, "Survey Walk Run")]
)
def test_a_blocky_one_and_a_fox_play_their_own_clips(data, name, names):
    machine = machine_from(load_clips(data / name))
    assert {clip.name for clip in machine.states[-1].motion.clips} <= {*names.split(), "standing"}
    _, animator, recorder, _ = walked(machine, 1)
    thigh = animator.skeleton.humanoid["left_thigh"]
    assert np.ptp(np.abs(recorder.rotations[60:, thigh]), axis=0).max() > 0.1


def test_an_action_below_a_joint_finds_the_same_part_of_another_body(data):
    punch = Action(Clip.load(data / QUATERNIUS, "Punch_Cross"), below="DEF-spine.001")
    machine = StateMachine([State("idle", mannequin_clips()["idle"])], {"punch": punch})
    world, animator, recorder, _ = walked(machine, ticks=30)
    animator.play("punch")
    for _ in range(20):
        animator.characters.move((1, 0, 0))
        world.step()
        recorder.capture()
    unplayed, parts = walked(machine, ticks=50)[1].positions, machine.skeleton.humanoid
    moves = np.linalg.norm(animator.positions - unplayed, axis=1)
    assert moves[parts["right_hand"]] > 0.3 and moves[parts["left_knee"]] < 1e-9


class TestEvents:
    @pytest.mark.parametrize("rate", [1, 2.5])
    def test_an_action_s_notifies_come_once_each_at_their_times(self, rate):
        roll = mannequin_clips()["roll"]
        times = {"begin": 0, "hit": 0.31, "end": roll.duration}
        machine = StateMachine(mannequin().states, {"roll": roll.with_notifies(times)})
        world, animator, _, _ = walked(machine, ticks=1)
        animator.play("roll", rate=rate)
        events = [event for _ in range(120) for event in world.step() if event.kind in times]
        assert [event.kind for event in events] == [*times]
        assert [(e.tick - 1.5) / 60 * rate for e in events] == approx(
            [*times.values()], abs=rate / 119
        )

    def test_a_loop_s_come_in_every_lap_and_again_after_a_restore(self):
        walk = mannequin_clips()["walk"].with_notifies({"dust": 0.25})
        world, _, _, events = walked(walk, ticks=600, driver="in-place")
        snapshot = world.snapshot()
        ticks = [event.tick for event in events if event.kind == "dust"]
        assert np.diff(ticks) == approx(60 * walk.duration, abs=1) and len(ticks) > 5
        first = [event for _ in range(99) for event in world.step()]
        world.restore(snapshot)
        assert [event for _ in range(99) for event in world.step()] == first != []

    @pytest.mark.parametrize("speed", [1.4, 2.2, 5])
    def test_footsteps_come_as_toes_are_planted(self, speed):
        _, _, recorder, events = walked(None, speed, footsteps=True)
        steps = [event for event in events if event.kind == "footstep" and event.tick > 60]
        ticks, feet = np.nonzero(np.diff(recorder.planted[59:].astype(int), axis=0) > 0)
        assert [event.reason for event in steps] == [("left", "right")[foot] for foot in feet]
        assert [event.tick for event in steps] == approx(ticks + 61, abs=1)
        assert {event.surface for event in steps} == {"grass"}
        assert "footstep" not in [event.kind for event in walked(None, speed)[3]]

    def test_the_mannequin_s_punch_lands_straight_ahead_for_one_of_a_crowd(self):
        world = fw.World(fw.playground())
        crowd = world.spawn_many([(0, 0, 0), (0, 0, -3)])
        animator = Animator(crowd)
        animator.play("punch", crowd[0])
        while not (hits := [e.character for e in world.step() if e.kind == "hit_frame"]):
            assert world.time < 0.5
        fist = animator.positions[0, animator.skeleton.humanoid["right_hand"]]
        assert hits == [0] and abs(fist[0]) < 0.1 and fist[1] > 1.2 and fist[2] > 0.55
        with pytest.raises(fw.InputError, match="not one of this animator's characters"):
            animator.play("punch", world.spawn((0, 0, 3)))

    def test_a_notify_outside_its_clip_is_refused(self):
        with pytest.raises(fw.InputError, match="time of 'hit'"):
            mannequin_clips()["roll"].with_notifies({"hit": 9})


def test_a_socket_on_a_part_is_the_same_on_any_rig():
    own = mannequin().skeleton
    other = derived(own, 5)[0]
    reaches = []
    for skeleton in (own, other):
        animator = walked(skeleton, 1e-6, ticks=1, count=2)[1]
        socket = animator.socket("right_hand", (-0.1, 0, 0))
        reaches.append(socket.position - animator.positions[:, socket.joint])
        forearm = np.diff(
            animator.positions[:, [skeleton.humanoid["right_elbow"], socket.joint]], axis=1
        )[:, 0]
        assert reaches[-1] == approx(0.1 * forearm / np.linalg.norm(forearm[0]), abs=1e-3)
        assert socket.matrix[:, :3, 3] == approx(socket.position)
    assert reaches[1] == approx(reaches[0], abs=0.01)


class TestRecorder:
    def test_a_crowd_in_one_glb(self, data, tmp_path):
        _, animator, recorder, _ = walked(skeleton_in(data / MALE), ticks=30, count=3)
        recorder.save(tmp_path / "a.glb")
        back = Clip.load(tmp_path / "a.glb")
        assert back.positions.reshape(recorder.positions.shape) == approx(
            recorder.positions, abs=1e-4
        )
        assert (tmp_path / "a.glb").stat().st_size < 1.5 * (data / MALE).stat().st_size + 200_000
        assert len(back.skeleton._meshes) == 3 * len(animator.skeleton._meshes)

    def test_as_bvh_and_as_arrays(self, tmp_path):
        recorder = walked(None, ticks=30)[2]
        for suffix in ("bvh", "npz"):
            recorder.save(tmp_path / f"a.{suffix}")
        theirs, names = pybvh.read_bvh_file(tmp_path / "a.bvh"), mannequin().skeleton.names
        rows = [theirs.joint_names.index(name) for name in names]
        assert theirs.joint_positions()[:, rows] == approx(recorder.positions, abs=1e-4)
        with np.load(tmp_path / "a.npz") as arrays:
            assert (arrays["positions"] == recorder.positions).all()
            assert arrays["times"] == approx(np.arange(1, 31) / 60)

    def test_a_crowd_in_one_bvh_from_a_world_with_z_up(self, tmp_path):
        level = fw.LevelBuilder(up="z").box((-99, -99, -1), (99, 99, 0)).build()
        recorder = walked(None, ticks=30, count=2, level=level)[2]
        recorder.save(tmp_path / "a.bvh")
        back = Clip.load(tmp_path / "a.bvh", up="z", scale=1)
        rows = [back.skeleton.index(f"1:{name}") for name in mannequin().skeleton.names]
        assert back.positions[:, rows] == approx(recorder.positions[:, 1], abs=1e-4)
        assert recorder.clips()[1].positions == approx(recorder.positions[:, 1])

    def test_uneven_frames_and_a_restore(self):
        world, animator, _, _ = walked(None, ticks=60)
        recorder, snapshot = Recorder(animator), world.snapshot()
        for _ in range(2):
            world.restore(snapshot)
            for seconds in [0.02, 0.03, 0.02, 0.02] * 10:
                animator.characters.move((1, 0, 0))
                world.advance(seconds)
                recorder.capture()
        (clip,) = recorder.clips()
        assert (
            len(recorder) == 40
            and clip.duration == approx(0.88)
            and clip.speed == approx(1.4, 0.05)
        )

    def test_nothing_is_no_recording(self, tmp_path):
        with pytest.raises(fw.InputError, match="nothing has been captured"):
            Recorder(walked(None, ticks=1)[1]).save(tmp_path / "a.glb")


@pytest.mark.slow
class TestCommands:
    def test_retarget(self, data, footwork):
        takes = data / "mocap/cmu"
        command = "retarget", takes, "--only", "02_0[13]", "--onto", data / KNIGHT, "--out", "a.glb"
        code, output, errors = footwork(*command, "--hide", "*Shield*", "--json")
        assert not code and "T-pose" in errors and not footwork(*command, "--hide", "*Shield*")[0]
        assert all(clip["limbs"] < 5 for clip in json.loads(output)["clips"])
        clips = load_clips("a.glb")
        assert [*clips] == ["02_01", "02_03"] and not clips["02_01"].flaws
        assert not [part for part in Skeleton.load("a.glb").skin.parts if "Shield" in part]
        code, _, errors = footwork("retarget", takes, "--onto", data / FOX, "--out", "b.glb")
        assert code == 2 and "lacks arms" in errors

    @pytest.mark.soak
    def test_bake_onto_a_model_and_animate_it(self, data, footwork):
        takes = data / "mocap/accad_male1"
        assert not footwork("bake", takes, "--only", "*_B*", "--onto", data / KNIGHT)[0]
        for more in ([], ["--onto", data / MALE]):
            figures = json.loads(footwork("animate", "database.npz", "--json", *more)[1])
            assert figures["slide"] < 0.5 and figures["planted_share"] > 0.3

    @pytest.mark.parametrize("name", [MALE, SOLDIER, "gltf/RiggedFigure.glb"])
    def test_any_model_can_be_animated_and_inspected(self, data, footwork, name):
        assert not footwork("animate", data / name, "--plot", "a.png", "--out", "a.glb")[0]
        assert "left leg" in footwork("inspect", data / name)[1]
