"""Calibration poses, glitches and twisted feet, put into real takes at known frames."""

import numpy as np
import pytest
from hypothesis import given
from properties import SEEDS, examples
from pytest import approx
from rigs import ACCAD, QUATERNIUS, with_other_axes
from scipy.spatial.transform import Rotation
from spoiling import arms_out, frames, held, highest_lower_hand, joined, spliced, turned

from footwork.animation import Clip, load_clips, machine_from, mannequin_clips


@pytest.fixture(scope="module")
def takes(data):
    names = {"stand": "A4_LookAround", "walk": "B3_Walk", "run": "C17_RunTurnAround"}
    own = {name: Clip.load(data / f"{ACCAD}{file}.bvh") for name, file in names.items()}
    return own | {"another's": Clip.load(data / "mocap/cmu/02_01.bvh").mend()}


def t_pose_of(take):
    return arms_out(take.trim(0, 0), 1)


@examples(40)
@given(seed=SEEDS)
def test_a_t_pose_is_found_wherever_it_is_spliced_on_any_rig(takes, seed):
    random = np.random.default_rng(seed)
    take = takes[random.choice(["walk", "run", "another's"])]
    at = int(random.choice([0, 1, take.frames, *random.integers(take.frames, size=6)]))
    count = int(random.choice([1, 2, 3, 7, 90]))
    spoilt = spliced(take, t_pose_of(take), at, count)
    other = with_other_axes(spoilt, random, random.uniform(0, 360), random.uniform(0.3, 3))
    assert other.flaws == (("t-pose", at, at + count - 1),)


@pytest.mark.parametrize(("kind", "degrees"), [("t-pose", 90), ("t-pose", 72), ("a-pose", 45)])
@pytest.mark.parametrize("way", [0.5, 2])
def test_a_held_pose_is_found_with_the_way_up_and_down(takes, kind, degrees, way):
    ((found, first, last),) = held(takes["stand"], 2, way, 2, degrees).flaws
    assert found == kind and (first / 30, last / 30) == approx((2, 4 + 2 * way), abs=0.2 * way)


@pytest.mark.parametrize("hold", [0.3, 0.5])
def test_a_short_t_pose_that_is_blended_in_is_found_although_the_root_goes_on(takes, hold):
    stand = held(takes["stand"], 2, 0.2, hold)
    places = stand.translations.copy()
    places[:, 0, 2] += np.arange(stand.frames) / stand.frame_rate
    ((kind, first, last),) = joined(stand, (stand.rotations, places)).flaws
    assert kind == "t-pose" and first / 30 < 2.2 < 2.2 + hold < last / 30


def test_arms_that_are_out_for_a_reason_are_no_flaw(takes, data):
    beam, stout = arms_out(takes["walk"], 1), arms_out(takes["stand"], 1, degrees=40)
    flourish = held(takes["stand"], 2, way=0.4, hold=0)
    assert beam.flaws == stout.flaws == flourish.flaws == ()
    artists = {**mannequin_clips(), **load_clips(data / QUATERNIUS)}
    assert [name for name, clip in artists.items() if clip.flaws] == ["A_TPose"]


def swung(take, part, rows, degrees):
    angles = np.zeros((take.frames, 1))
    angles[rows, 0] = degrees
    return turned(take, part, Rotation.from_euler("y" if "ankle" in part else "z", angles, True))


@pytest.mark.parametrize(
    ("rows", "flaw", "is_mended"),
    [
        (slice(60, 61), ("glitch", 60, 60), True),
        (slice(60, 80), ("glitch", 60, 79), False),
        (slice(60, None), ("cut", 59, 60), False),
    ],
)
def test_a_joint_that_jumps(takes, rows, flaw, is_mended):
    spoilt = swung(takes["walk"], "left_upper_arm", rows, 60)
    assert spoilt.flaws == (flaw,) and spoilt.with_origin("authored").flaws == ()
    wanted = takes["walk"] if is_mended else spoilt
    assert spoilt.mend().positions == approx(wanted.positions, abs=0.02)


@pytest.mark.parametrize("degrees", [[180] * 5, [60, 120, 180, 240, 300], [40, 80, 120, 80, 40]])
def test_a_head_that_spins_although_no_joint_changes_its_place(takes, degrees):
    spoilt = swung(takes["walk"], "head", slice(60, 65), degrees)
    assert spoilt.flaws == (("glitch", 60, 64),)


def test_a_quick_glance_is_no_flaw(takes):
    assert (
        swung(takes["walk"], "head", slice(60, 69), 70 * np.sin(np.linspace(0, np.pi, 9))).flaws
        == ()
    )


def test_hips_that_jump_away_and_back(takes):
    rotations, translations = map(np.copy, frames(takes["walk"], slice(None)))
    translations[50, 0, 1] += 0.3
    assert joined(takes["walk"], (rotations, translations)).flaws == (("glitch", 50, 50),)


@pytest.mark.parametrize("degrees", [-80, 80])
def test_a_foot_that_twists_smoothly(takes, degrees):
    there_and_back = degrees * np.sin(np.linspace(0, np.pi, 31))
    spoilt = swung(takes["stand"], "left_ankle", slice(60, 91), there_and_back)
    ((kind, first, last),) = with_other_axes(spoilt, np.random.default_rng(0), 50).flaws
    assert kind == "twisted foot" and 60 <= first <= 65 and 85 <= last <= 90


def test_no_cycle_has_a_t_pose(takes):
    stand, walk = takes["stand"].trim(0, 7), takes["walk"]
    pose = t_pose_of(stand)
    at_both_ends = spliced(spliced(walk, pose, walk.frames, 9), pose, 0, 9).with_loop()
    whole = joined(stand, frames(pose, [0] * 30), loop=True)
    for clips in ([held(stand, 1.5, 0.5, 4), spliced(walk, pose, 90, 1)], [whole, at_both_ends]):
        idle, stride = machine_from(clips).states[-1].motion.clips
        assert stride.speed == approx(1.3, abs=0.1)
        assert max(highest_lower_hand(c.skeleton, c.positions) for c in (idle, stride)) < -0.4
