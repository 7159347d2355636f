"""Reading, editing and writing skeletons and clips."""

import json
import re
import struct

import numpy as np
import pybvh
import pytest
from animating import STICK, quarter_circle
from pytest import approx
from scenes import X, Y, Z
from scipy.spatial.transform import Rotation

import footwork as fw
from footwork.animation import Clip, Skeleton, load_clips, mannequin_clips
from footwork.formats.decimals import read_rows
from footwork.rig.naming import opposites

QUATERNIUS = "characters/quaternius/AnimationLibrary_Godot_Standard.gltf"
WALK = "mocap/accad_male1/Male1_B3_Walk.bvh"
TINY = """HIERARCHY
ROOT Base
{
  OFFSET 9 9 9
  CHANNELS 6 Xposition Yposition Zposition {order}
  JOINT Upper Arm {
    OFFSET 0 1 0
    CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
    End Site
    {
      OFFSET 0 1 0
    }
  }
}
MOTION
Frames: 2
Frame Time: .5
1 2 3 10 20 30 0 1 0 0 0 0
1 2 4 40 50 60 0 2 0 0 0 0
"""


def tiny(folder, order="ZXY", change=lambda text: text):
    text = TINY.replace("{order}", " ".join(f"{axis}rotation" for axis in order))
    (folder / "tiny.bvh").write_bytes(change(text).encode())
    return Clip.load(folder / "tiny.bvh", scale=1)


class TestDecimals:
    def test_they_are_read_as_python_reads_them(self):
        numbers = np.random.default_rng(0).normal(size=200) * np.logspace(-12, 6, 200)
        words = [format(n, style) for n in numbers for style in (".6f", "+.4E", ".17g", ".30f")]
        words += [".5", "5.", "-0", "007"]
        values, rows = read_rows(["", *(f" {word}\t1 " for word in words), " "], len(words), 2)
        assert rows == len(words)
        assert values[:, 0] == approx([float(word) for word in words], rel=1e-14, abs=0)

    @pytest.mark.parametrize(
        "line", ["1", "1 2 3", "1 -", "1 .", "1 e5", "1 2e", "1 2.3.4", "1-2", "1,5 2", "1 \0"]
    )
    def test_what_is_not_a_row(self, line):
        assert read_rows(["1 2", line], 2, 2)[1] == -1


class TestBvh:
    def test_every_file_agrees_with_pybvh(self, data):
        files = [*data.glob("mocap/*/*.bvh"), *data.glob("bvh_formats/*.bvh")]
        for path in files:
            inferred, theirs = Clip.load(path), pybvh.read_bvh_file(path)
            metres = float(re.search(r"unit is (\S+) m", inferred.notes[1])[1])
            ours = Clip.load(path, file_up="y", scale=metres)
            assert list(ours.skeleton.names) == theirs.joint_names
            assert np.abs(ours.positions - theirs.joint_positions() * metres).max() < 1e-4
        assert len(files) == 64

    @pytest.mark.parametrize(
        ("name", "up", "metres", "toe"),
        [
            (WALK, "Y", 0.01, "LeftToeBase"),
            ("mocap/cmu/08_01.bvh", "Y", 0.056444, "LeftToeBase"),
            ("bvh_formats/cmu_131_01_metres.bvh", "Y", 1, "LeftToe"),
            ("bvh_formats/pymo_figure8_walk.bvh", "Y", 0.0254, "LeftToeBase"),
            ("bvh_formats/fair_jumping_zup.bvh", "Z", 0.0254, "LeftToeBase"),
        ],
    )
    def test_units_up_and_legs_are_inferred(self, data, name, up, metres, toe):
        clip = Clip.load(data / name)
        assert clip.notes[0].startswith(f"{up} is up") and f"is {metres:g} m" in clip.notes[1]
        assert clip.skeleton.names[clip.skeleton.legs[0].toe] == toe and clip.skeleton.hips == 0
        assert Clip.load(data / name, up="z").positions[..., 2] == approx(clip.positions[..., 1])

    @pytest.mark.parametrize("order", ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"])
    def test_any_order_and_six_channels(self, tmp_path, order):
        clip, turn = tiny(tmp_path, order), Rotation.from_euler(order, (40, 50, 60), degrees=True)
        assert clip.positions[1, 1] == approx((1, 2, 4) + turn.apply(2 * Y))
        assert (clip.frame_rate, clip.skeleton.names) == (2, ("Base", "Upper Arm"))

    @pytest.mark.parametrize(
        "change",
        [
            lambda text: "\ufeff" + text.replace("\n", "\r\n"),
            lambda text: text.replace("\n", "\r").replace(" ", "\t"),
            lambda text: text.replace("\n", " \n\n").replace("OFFSET", "offset").rstrip(),
        ],
    )
    def test_as_people_save_it(self, tmp_path, change):
        assert tiny(tmp_path, change=change).positions == approx(tiny(tmp_path).positions)

    @pytest.mark.parametrize(
        ("change", "message"),
        [
            (lambda text: text[:-9], "line 19: a frame needs 12 numbers, not 8; it is cut short"),
            (lambda text: text[: text.index("1 2 4")], "line 18: it declares 2 frames and has 1"),
            (lambda text: text[:130], r"line \d: "),
            (lambda text: text[: text.index("MOTION")], "line 14: the file ends before MOTION"),
            (lambda text: text.replace("50", "nan"), "line 19: each channel needs a number"),
            (lambda text: text.replace("9 9 9", "9,0 9 9"), "line 4: OFFSET needs 3 numbers"),
            (
                lambda text: text.replace("Zposition Z", "Zpos Z"),
                "line 5: .*did you mean 'Zposition'",
            ),
            (lambda text: text.replace("Frames: 2", "Frames: 99999999"), "past 10,000,000"),
            (lambda text: text.replace(".5", "0"), "line 17: Frame Time must be"),
            (lambda text: "", "empty"),
        ],
    )
    def test_mistakes_are_named_with_their_line(self, tmp_path, change, message):
        with pytest.raises(fw.InputError, match=f"tiny.bvh: .*{message}"):
            tiny(tmp_path, change=change)


class TestGltf:
    @pytest.mark.parametrize(
        ("name", "clips", "joints", "ankle"),
        [
            (QUATERNIUS, 46, 53, "DEF-foot.L"),
            ("characters/kaykit_knight.glb", 76, 41, "foot.l"),
            ("characters/gdquest_mannequiny.glb", 10, 45, "foot.l"),
            ("characters/khronos_fox.glb", 3, 24, "b_LeftFoot01_017"),
            ("gltf/RiggedFigure.glb", 1, 19, "leg_joint_L_3"),
        ],
    )
    def test_every_character_loads_and_is_written_back(
        self, data, tmp_path, name, clips, joints, ankle
    ):
        loaded = load_clips(data / name)
        clip = max(loaded.values(), key=lambda clip: np.ptp(clip.positions, axis=0).max())
        skeleton = clip.skeleton
        assert (len(loaded), len(skeleton), skeleton.names[skeleton.legs[0].ankle]) == (
            clips,
            joints,
            ankle,
        )
        below_the_hips = [skeleton.hips, *skeleton.legs[0], *skeleton.legs[1]]
        for suffix, chosen in ((".glb", slice(None)), (".bvh", below_the_hips)):
            clip.save(tmp_path / f"a{suffix}")
            back = Clip.load(tmp_path / f"a{suffix}", scale=1, file_up="y")
            rows = [back.skeleton.index(joint) for joint in np.array(skeleton.names)[chosen]]
            assert np.abs(back.positions[:, rows] - clip.positions[:, chosen]).max() < 1e-4

    def test_step_linear_and_cubic_keys(self, data):
        content = (data / "gltf/InterpolationTest.glb").read_bytes()
        document = json.loads(content[20 : 20 + struct.unpack_from("<I", content, 12)[0]])
        clips = load_clips(data / "gltf/InterpolationTest.glb")
        eased = {"STEP": 0, "LINEAR": 0.25, "CUBICSPLINE": 0.25**2 * (3 - 2 * 0.25)}
        for animation in document["animations"]:
            if animation["channels"][0]["target"]["path"] == "translation":
                heights = clips[animation["name"]].resample(480).positions[..., 1]
                heights = heights[:, np.ptp(heights, axis=0).argmax()]
                # Its keys go up and down with level tangents, and the second is at 200 / 480 s.
                share = (heights[50] - heights[0]) / (heights.max() - heights[0])
                assert share == approx(
                    eased.pop(animation["samplers"][0]["interpolation"]), abs=0.005
                )
        assert not eased

    def test_a_take_is_written_as_bvh_that_pybvh_reads_alike(self, data, tmp_path):
        for clip in (Clip.load(data / WALK), Clip.load(data / QUATERNIUS, "Roll_RM")):
            clip.save(tmp_path / "a.bvh")
            theirs = pybvh.read_bvh_file(tmp_path / "a.bvh")
            rows = [theirs.joint_names.index(name) for name in clip.skeleton.names[1:]]
            assert np.abs(theirs.joint_positions()[:, rows] - clip.positions[:, 1:]).max() < 1e-4

    @pytest.mark.parametrize("name", ["Jog_Fwd_Loop", "Sprint_Loop", "Swim_Fwd_Loop", "Jump_Land"])
    def test_an_artist_s_clip_is_the_same_from_bvh(self, data, tmp_path, name):
        clip = Clip.load(data / QUATERNIUS, name)
        clip.save(tmp_path / "a.bvh")
        back = Clip.load(tmp_path / "a.bvh")
        assert back.speed == approx(clip.speed, abs=0.01) and back.loop == clip.loop
        assert np.abs(back.positions - clip.positions)[:, 1:].max() < 1e-4
        assert back.flaws == clip.flaws == ()

    def test_unknown_names_come_with_the_choices(self, data):
        fox = data / "characters/khronos_fox.glb"
        for options, message in (
            ({"name": "Jog"}, "fox.glb: unknown clip 'Jog'; choose from Survey, Walk, Run"),
            ({}, "name one of Survey, Walk, Run"),
            ({"name": "Run", "joints": {"hips": "b_hip"}}, "did you mean 'b_Hip_01'"),
            ({"name": "Run", "joints": {"left_paw": "b_Hip_01"}}, "unknown part of the body"),
        ):
            with pytest.raises(fw.InputError, match=message):
                Clip.load(fox, **options)


@pytest.mark.parametrize(
    "leg",
    [
        "mixamorig:{Side}UpLeg mixamorig:{Side}Leg mixamorig:{Side}Foot mixamorig:{Side}ToeBase",
        "thigh_{s} calf_{s} foot_{s} ball_{s}",
        "Bip01_{S}_Thigh Bip01_{S}_Calf Bip01_{S}_Foot Bip01_{S}_Toe0",
        "{s}femur {s}tibia {s}foot {s}toes",
        "{Side}Hip {Side}Knee {Side}Ankle {Side}Toe",
    ],
)
def test_legs_are_found_by_common_names(leg):
    sides = [
        leg.format(Side=side, S=side[0], s=side[0].lower()).split() for side in ("Left", "Right")
    ]
    skeleton = Skeleton(
        ["top", "pelvis", *sides[0], *sides[1]], [-1, 0, 1, 2, 3, 4, 1, 6, 7, 8], np.ones((10, 3))
    )
    assert (skeleton.hips, skeleton.legs) == (1, ((2, 3, 4, 5), (6, 7, 8, 9)))
    assert opposites(skeleton.names) == [0, 1, 6, 7, 8, 9, 2, 3, 4, 5]


def test_legs_can_be_named():
    joints = {"left_toe": "e", "right_ankle": "h"}
    skeleton = Skeleton("abcdefghi", [-1, 0, 1, 2, 3, 0, 5, 6, 7], np.ones((9, 3)), joints=joints)
    assert skeleton.legs == ((1, 2, 3, 4), (5, 6, 7, 8))


class TestFlaws:
    def test_those_of_the_real_takes_and_no_others(self, data):
        for name, clip in load_clips(data / "mocap/cmu").items():
            jumps = [flaw[1:] for flaw in clip.flaws if flaw.kind == "root jump"]
            assert clip.flaws[0][:2] == ("t-pose", 0) and jumps == [(24, 25)] * (name == "03_02")
            assert not clip.mend().flaws and len(clip.flaws) == 1 + len(jumps)
        accad = load_clips(data / "mocap/accad_male1")
        assert {name: clip.flaws for name, clip in accad.items() if clip.flaws} == {
            "Male1_C03_Run": (("cut", 43, 44),),  # Its hips turn by 30° in that step alone.
            "Male1_C19_Run2Hop2Walk": (("twisted foot", 111, 113),),
        }

    def test_blank_frames_and_a_jump_are_mended(self, data):
        walk = Clip.load(data / WALK)
        rotations, translations = walk.rotations.copy(), walk.translations.copy()
        translations[100:, 0] += 0.5 * X
        rotations[[0, 40, 41]], translations[[0, 40, 41], 0] = (0, 0, 0, 1), 0
        broken = Clip(walk.skeleton, rotations, translations)
        assert broken.flaws == (("blank", 0, 0), ("blank", 40, 41), ("root jump", 99, 100))
        assert np.abs(broken.mend().positions - walk.positions[1:]).max() < 0.04


class TestEditing:
    def test_trim_and_resample(self, data):
        walk = Clip.load(data / WALK)
        part = walk.trim(1, 2).resample(90)
        assert (part.frames, part.duration) == (91, 1)
        assert part.positions[::3] == approx(walk.positions[30:61])

    @pytest.mark.parametrize(
        ("name", "clip", "within"), [(QUATERNIUS, "Sword_Attack_RM", 1e-3), (WALK, None, 0.05)]
    )
    def test_mirror(self, data, name, clip, within):
        """A performer's two sides differ in length, by which the mirror image may too."""
        original = Clip.load(data / name, clip)
        image = original.positions[:, opposites(original.skeleton.names)] * (-1, 1, 1)
        assert np.abs(original.mirror().positions - image).max() < within

    @pytest.mark.parametrize(
        ("name", "speed"),
        [(WALK, 1.3), ("mocap/accad_male1/Male1_C03_Run.bvh", 4.9), ("mocap/cmu/02_03.bvh", 2.65)],
    )
    def test_a_cycle_has_no_seam(self, data, name, speed):
        cycle = Clip.load(data / name).cut_cycle()
        assert cycle.loop and cycle.velocity == approx(speed * Z, rel=0.04, abs=1e-9)
        pose = (
            cycle.positions
            - np.outer(np.arange(cycle.frames) / cycle.frame_rate, cycle.velocity)[:, None]
        )
        assert pose[0] == approx(pose[-1], abs=1e-9) and len(cycle.markers) == 2
        bends = np.linalg.norm(np.diff(np.concatenate([pose[-2:-1], pose]), 2, axis=0), axis=2)
        assert bends[0].max() <= bends[1:].max()

    def test_contacts_and_stride_speed_of_a_clip_in_place(self):
        for name, speed, duty in (("walk", 1.4, 0.56), ("run", 5, 0.24), ("walk_back", -1.1, 0.56)):
            made = mannequin_clips()[name]
            in_place = Clip(
                made.skeleton,
                made.rotations,
                made.translations,
                frame_rate=made.frame_rate,
                loop=True,
            )
            assert in_place.travel < 1e-9 and in_place.velocity == approx(speed * Z, abs=0.01)
            assert in_place.contacts.mean() == approx(duty, abs=0.08) and in_place.contacts[0, 0]

    @pytest.mark.parametrize(
        "keep", [(), ("vertical",), ("yaw",), ("horizontal",), ("yaw", "horizontal")]
    )
    def test_what_stays_in_the_pose(self, keep):
        circle = quarter_circle()
        clip = Clip(
            STICK, circle.rotations, circle.translations[:, 0] + np.outer(np.arange(31) / 30, Y)
        )
        taken = clip.extract_root_motion(keep)
        move, turn = taken.root_motion(0, 1)
        assert move == approx(
            (2 * X + 2 * Z) * ("horizontal" not in keep) + Y * ("vertical" not in keep)
        )
        assert turn == approx(90 * ("yaw" not in keep)) and taken.positions == approx(
            clip.positions
        )
        assert (taken.travel > 1) == ("horizontal" in keep)

    def test_a_root_bone_s_travel(self, data):
        roll = Clip.load(data / QUATERNIUS, "Roll_RM").extract_root_motion()
        assert roll.root_motion(0, 9)[0] == approx(5 * Z, abs=0.02) and roll.travel < 0.15
