"""What `bake` leaves out and reports, and the jumps and crouches that it finds."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from matching_scenes import mannequin_database, moving, on_the_flat, push
from pytest import approx
from rigs import ACCAD
from scipy.spatial.transform import Rotation
from spoiling import arms_out, frames, held, highest_lower_hand, joined, spliced

import footwork as fw
from footwork.animation import Clip, load_clips, mannequin, mannequin_clips
from footwork.matching import Database, Features, Matcher, MotionGraph
from footwork.matching.moves import captured_moves
from footwork.plots.coverage import survey_database

STRAFES = {"going steadily to the left", "going steadily to the right"}
MOVES = {*STRAFES, "going backward", "turning on the spot"}


@pytest.fixture(scope="module")
def clips(data):
    stand, walk = (Clip.load(data / f"{ACCAD}{n}.bvh") for n in ("A4_LookAround", "B3_Walk"))
    walk = spliced(walk, arms_out(stand.trim(0, 0), 1), 60, 30)
    rotations = walk.rotations.copy()
    rotations[150, walk.skeleton.humanoid["left_thigh"]] = (0.7, 0, 0, 0.7)
    return [
        joined(stand, frames(held(stand, 2, 1, 2), slice(270)), name="stand"),
        joined(walk, (rotations, walk.translations), name="walk"),
        joined(stand, frames(stand, slice(7)), name="blink"),
    ]


@pytest.fixture(scope="module")
def database(clips):
    return Database.bake(clips, tags={"late": ("walk", 4, 5), "jump": ("stand", 7, 8)}, fill=False)


@pytest.fixture(scope="module")
def matcher(accad):
    return Matcher(accad)


class TestWhatIsLeftOut:
    def test_no_frame_has_a_t_pose_for_any_driver_to_play(self, database):
        names = [f"{name} part {number}" for name in ("stand", "walk") for number in (1, 2)]
        assert [take.name for take in database.takes[:4]] == names
        assert max(highest_lower_hand(t.skeleton, t.positions) for t in database.takes) < -0.4
        # The splice leaves no false stop or dash in the root's path.
        walks = slice(*database._starts[[2, 4]])
        assert database.root_velocities[walks, 1] == approx(1.3, abs=0.25)

    def test_all_of_it_is_reported_in_the_clips_own_times(self, database):
        assert database.findings == (
            ("stand", "t-pose", approx(2, abs=0.2), approx(6, abs=0.2), "left out"),
            ("stand", "jump", approx(7), approx(8), "avoided"),
            ("walk", "t-pose", 60 / 30, 89 / 30, "left out"),
            ("walk", "glitch", 150 / 30, 150 / 30, "mended"),
            ("blink", "too short", 0, 6 / 30, "left out"),
        )
        assert str(database.findings[2]) == "walk: t-pose from 2.00 to 2.97 s (left out)"

    def test_a_tag_s_times_are_the_clip_s_too(self, database):
        take, time = database.locate(int(database.tags["late"].argmax()))
        assert (take.name, time) == ("walk part 2", 4 - 90 / 30)
        assert database.tags["late"].sum() == 2 * 61

    def test_the_report_lasts(self, database, tmp_path):
        database.save(tmp_path / "a.npz")
        copies = [Database.load(tmp_path / "a.npz"), pickle.loads(pickle.dumps(database))]
        copies += [database.with_features(Features(path=1)), database.retarget(database.skeleton)]
        assert all(list(map(str, c.findings)) == list(map(str, database.findings)) for c in copies)

    def test_a_clip_of_nothing_else_is_refused_with_the_cause(self, clips):
        with pytest.raises(fw.InputError, match=r"nothing is left.*stand: t-pose from 0.00"):
            Database.bake([clips[0].trim(3.2, 4.8)])

    def test_an_earlier_version_s_file_has_every_tag(self):
        stored = Database.load(Path(__file__).parents[1] / "stored/1/database.npz")
        assert not stored.tags["leap"].any() and stored.findings == ()

    def test_the_command_says_it(self, footwork, clips):
        Path("takes").mkdir()
        for clip in clips:
            clip.save(f"takes/{clip.name}.bvh")
        facts = json.loads(
            footwork("bake", "takes", "--tag", "jump=stand@7-8", "--no-fill", "--json")[1]
        )
        kinds = [finding["kind"] for finding in facts["findings"]]
        assert kinds == ["too short", "t-pose", "jump", "t-pose", "glitch"]
        text = footwork("inspect", "database.npz")[1]
        assert "left out  walk: t-pose from 2.00 to 2.97 s" in text
        assert "mended    walk: glitch at 5.00 s" in text
        assert "avoided   stand: jump from 7.00 to 8.00 s" in text

    def test_so_does_one_that_bakes_for_itself(self, footwork, clips, caplog):
        clips[1].save("walk.bvh")
        assert footwork("animate", "walk.bvh", "--driver", "matching")[0] == 0
        assert [line for line in caplog.messages if "walk:" in line] == [
            "footwork: left out: walk: t-pose from 2.00 to 2.97 s",
            "footwork: mended: walk: glitch at 5.00 s",
        ]

    @pytest.mark.parametrize(
        ("times", "cause"),
        [("1", "Run@1.5-3"), ("1-x", "number"), (".5-.2", "end"), ("9-10", "start")],
    )
    def test_bad_times_are_refused(self, footwork, times, cause):
        mannequin_clips()["walk"].save("walk.bvh")
        code, _, errors = footwork("bake", "walk.bvh", "--tag", f"a=walk@{times}")
        assert code == 2 and cause in errors


class TestRealCapture:
    def test_a_straight_walk_twists_no_foot(self, matcher):
        world, hero, animator = on_the_flat(matcher)
        poses = np.array([animator.positions for _ in push(world, hero, (0, 0, 0.3), 30)])
        for leg in animator.skeleton.legs:
            foot = poses[:, leg.toe] - poses[:, leg.ankle]
            assert (
                np.abs(foot[:, 0]) < np.sin(np.radians(30)) * np.linalg.norm(foot, axis=1)
            ).all()

    def test_a_strafe_has_no_leaps(self, accad, matcher):
        leaps = {finding.take for finding in accad.findings if finding.kind == "leap"}
        assert leaps == {"Male1_C24_QuickSideStepLeft", "Male1_C25_QuickSideStepRight"}
        world, hero, animator = on_the_flat(matcher)
        hero.look((0, 0, 1))
        hands = [animator.skeleton.humanoid[f"{side}_hand"] for side in ("left", "right")]
        spans = [
            np.diff(animator.positions[hands], axis=0) for _ in push(world, hero, (0.24, 0, 0), 12)
        ]
        assert np.linalg.norm(spans, axis=2).max() < 1.1


class TestWhatIsLacking:
    def lacks(self, *clips, **options):
        return MOVES.intersection(survey_database(Database.bake(clips, **options))["lacks"])

    def test_each_way_of_travel(self):
        own = mannequin_clips()
        assert self.lacks(own["idle"], own["walk"]) == MOVES
        assert MOVES - self.lacks(own["walk_back"]) == {"going backward"}
        assert MOVES - self.lacks(own["walk_left"]) == STRAFES
        assert MOVES - self.lacks(own["walk_left"], mirror=False) == {"going steadily to the left"}

    @pytest.mark.parametrize(("degrees", "is_lacking"), [(30, True), (120, False)])
    def test_turning_on_the_spot(self, degrees, is_lacking):
        stand = moving("turn", 0, 240, False, gait="idle")
        rotations, yaws = stand.rotations.copy(), np.interp(range(240), (90, 180), (0, degrees))
        rotations[:, 0] = Rotation.from_euler("y", yaws[:, None], degrees=True).as_quat()
        turn = joined(stand, (rotations, stand.translations))
        assert ("turning on the spot" in self.lacks(turn)) == is_lacking

    def test_side_steps_and_pivots_do_not_count(self, accad):
        assert MOVES - {*survey_database(accad)["lacks"]} == {"going backward"}


def hop(speed, name):
    """A still pose whose hips follow a parabola for 0.6 s, after a second on the floor."""
    stand = moving(name, 0, 157, False, gait="idle")
    times, translations = np.clip(np.arange(157) / 60 - 1, 0, 0.6), stand.translations.copy()
    translations[:, 0, 1] += 9.81 / 2 * times * (0.6 - times)
    translations[:, 0, 2] += speed * times
    return joined(stand, (stand.rotations[[0] * 157], translations), origin="authored")


class TestCapturedMoves:
    def test_the_rise_is_taken_out_of_a_flight_and_jumps_are_placed_by_speed(self):
        database = Database.bake([hop(3, "long"), hop(0, "up")])
        moves, standing = captured_moves(database), database.takes[0].positions[0, :, 1]
        assert [*moves] == ["jump", "fall"]
        for space in moves.values():
            assert [clip.name for clip in space.clips] == ["up", "long"]
            assert space.at == approx([0, 3], abs=0.6)  # The root's path is smoothed.
            for clip in space.clips:
                assert np.abs(clip.positions[..., 1] - standing).max() < 1e-3

    @pytest.mark.parametrize("kind", [Matcher, MotionGraph])
    def test_without_any_the_mannequin_s_play(self, kind):
        states = {state.name: state.motion for state in kind(mannequin_database()).machine.states}
        assert (states["jump"].name, states["crouch"].clips[0].name) == ("jump", "crouch")

    def test_lying_and_crawling_are_no_crouch_and_no_jump(self, data):
        names = "A9_LieDown", "A11_CrawlForward"
        takes = [Clip.load(data / f"actions/accad_male1/Male1_{name}.bvh") for name in names]
        database = Database.bake(takes, mirror=False)
        assert database.tags["crouch"].all() and captured_moves(database) == {}

    def test_one_who_gets_down_and_crawls_does_not_jump(self, data):
        database = Database.bake(load_clips(data / "actions/accad_male1"), mirror=False)
        assert not database.tags["jump"].any() and "jump" not in captured_moves(database)

    def test_they_are_played_in_the_same_states(self, accad, matcher):
        states = matcher.machine.states
        assert [state.name for state in states] == [state.name for state in mannequin().states]
        world, hero, animator = on_the_flat(matcher)
        hero.jump()
        toes = [
            animator.positions[animator.skeleton._toes, 1].min() - hero.draw_position.y
            for _ in push(world, hero, (0, 0, 0), 2)
            if hero.mode == "fall"
        ]
        assert len(toes) > 40 and toes[-1] < 0.06 and min(toes) > -0.02
        hero.crouch()
        list(push(world, hero, (0, 0, 0), 2))
        hips = np.concatenate([take.positions[:, 0, 1] for take in accad.takes])
        assert animator.positions[0, 1] == approx(np.median(hips[accad.tags["crouch"]]), abs=0.05)


def test_the_responsive_preset_stops_between_its_neighbours():
    def stop(preset):
        world, hero, _ = on_the_flat(None, settings := fw.Settings(preset))
        list(push(world, hero, (0, 0, 1.4 / settings.walk.max_speed), 4))
        start = hero.position
        list(push(world, hero, (0, 0, 0), 6))
        return (hero.position - start).length()

    assert stop("arcade") < stop("responsive") == approx(0.7, abs=0.05)  # As its purpose says.
    assert stop("realistic") > 1.5
