"""`footwork playtest` and its files. `test_report_page.py` has the report in a browser."""

import json
from pathlib import Path

import numpy as np
import pytest
from planted import distance_to, save_obj, yard
from pytest import approx

import footwork as fw
from footwork.play.session import Session
from footwork.playtest.storeys import storey_cuts
from footwork.replay.replay import Replay

HOLE, PIT = (9, 1, 11, 3, None), (5, -3, 7, -1, 3)


@pytest.fixture
def small(tmp_path):
    """In centimetres with Z up, with a block that takes a mantle."""
    level = yard(8, 12, [HOLE, PIT]).box((0, 0, 2), (2, 1.9, 4)).build()
    save_obj(level, tmp_path / "small.obj", "z", 0.01)
    return "playtest", "small.obj", "--file-up", "z", "--scale", 0.01, "--at", "2,0,0"


def test_run_and_play_reproduce_each_replay(footwork, small):
    Path("out/replays").mkdir(parents=True)
    for name in ("trap-7.toml", "warning-3.toml", "mine.toml"):
        Path("out/replays", name).touch()
    goals = "--goal", "1,1.9,3", "--goal", "3,8,0"
    code, out, _ = footwork(*small, *goals, "--rounds", 10, "--out", "out", "--json")
    found = json.loads(out)
    assert code == 0 and found == json.loads(Path("out/report.json").read_text())
    assert [distance_to(HOLE, each["position"]) < 0.5 for each in found["falls"]] == [True]
    assert [distance_to(PIT, each["position"]) for each in found["traps"]] == [0]
    assert [each["reached"] for each in found["goals"]] == [True, False]
    names = {path.stem for path in Path("out/replays").iterdir()}
    assert names == {"fall-1", "trap-1", "goal-1", "goal-2", "mine"}

    modes, level = set(), fw.Level.load("small.obj", file_up="z", scale=0.01)
    for each in found["falls"] + found["traps"] + found["goals"]:
        code, out, errors = footwork("run", "--replay", Path("out", each["replay"]), "--json")
        assert code == 0 and json.loads(out)["replay"]["exact"] and not errors
        session = Session(level, replay := Replay.load(Path("out", each["replay"])))
        while session.is_replaying:
            modes.update(event.mode for event in session.step())
        assert session.hero.position == replay.end and len(session.animator.local_transforms)
    assert "mantle" in modes


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (("--fail-on", "one-way,trap"), 1),
        (("--fail-on", "goals", "--goal", "3,0,0"), 0),
        (("--fail-on", "goals", "--fail-on", "one-way", "--goal", "3,8,0"), 1),
        (("--fail-on", "traps", "--settings", "jumper.toml"), 0),
        (("--fail-on", "any", "--settings", "jumper.toml"), 1),
    ],
)
def test_fail_on(footwork, small, options, expected):
    Path("jumper.toml").write_text("[jump]\nspeed = 8")
    code, out, _ = footwork(*small, "--rounds", 7, *options)
    assert code == expected and "no proof" in out and "--rounds 7 repeats it" in out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--fail-on", "holes"), "unknown --fail-on 'holes'"),
        (("--goal", "1,2"), "--goal must be three numbers"),
        (("--goal", "812,0,0"), "is 800 m outside the level; give it in metres with Y up"),
        (("--at", "1,0,0"), "once for each level"),
        (("--seconds", 0), "--seconds must be"),
        (("--rounds", 0), "--rounds must be"),
        (("--out", "small.obj"), "cannot make the folder"),
        (("missing.obj",), "cannot read missing.obj"),
        (("small.obj", "--at", "50,0,0"), "small.obj: the start (50, 0, 0) is over nothing"),
        (("--scheduler", "127.0.0.1:1", "--workers", 2), "--workers is for local"),
    ],
)
def test_bad_input_is_one_line(footwork, small, options, message):
    code, out, errors = footwork(*small, *options)
    (refusal,) = (line for line in errors.splitlines() if "warning" not in line)
    assert (code, out) == (2, "") and message in refusal


def test_a_hillside_is_one_storey_and_a_house_has_one_for_each_floor():
    plan = np.indices((20, 20)).reshape(2, -1).T * 0.5
    assert storey_cuts(plan, plan[:, 0]) == []
    cuts = storey_cuts(np.tile(plan, (3, 1)), np.repeat([0.0, 3, 7], len(plan)))
    assert np.searchsorted(cuts, [0, 3, 7]).tolist() == [0, 1, 2]


def test_a_real_level_has_its_three_holes_and_its_edge(footwork, data):
    level = data / "levels" / "recast_nav_test.obj"
    _, out, errors = footwork("playtest", level, "--at", "4.05,-2.22,0.91", "--rounds", 6, "--json")
    scenery, falls = fw.Level.load(level), json.loads(out)["falls"]
    assert 4 <= len(falls) < 10 and "did not happen" not in errors
    around = np.random.default_rng(0).uniform(-1, 1, (200, 3)) * (1, 0, 1)
    is_single = [fall["bounds"][0] == fall["bounds"][1] for fall in falls]
    assert is_single.count(False) >= 4
    for fall, was_met_once in zip(falls, is_single, strict=True):
        # One that was met only once may begin a running jump back: 5 m/s, for 2 * 5 / 9.81 s.
        starts = fall["position"] + around * (5.1 if was_met_once else 1) + (0, 1, 0)
        assert not scenery.raycast_many(starts, (0, -1, 0)).found.all()


def test_a_report_takes_the_place_of_another_kind_and_leaves_other_files(footwork, small):
    def listed():
        return sorted(path.name for path in Path("out").iterdir())

    footwork(*small, "--rounds", 1, "--out", "out")
    Path("copy").mkdir()
    Path("copy/small.obj").write_text(Path("small.obj").read_text())
    footwork(*small, "copy/small.obj", "--rounds", 1, "--workers", 1, "--out", "out")
    runs = json.loads(Path("out/report.json").read_text())["runs"]
    assert [run["name"] for run in runs] == ["small.obj", "copy/small.obj"]
    assert listed() == [*(run["folder"] for run in runs), "report.html", "report.json"]

    (notes := Path("out", runs[0]["folder"], "notes.txt")).touch()
    footwork(*small, "--rounds", 1, "--out", "out")
    assert listed() == [notes.parent.name, "replays", "report.html", "report.json"]
    assert list(notes.parent.iterdir()) == [notes]


def test_a_start_that_was_guessed_is_announced(footwork, small):
    _, out, errors = footwork(*small[:-2], "--rounds", 1, "--out", "out", "--json")
    (warning,) = (each for each in json.loads(out)["warnings"] if "is a guess" in each)
    assert warning in errors and "is a guess" in Path("out/report.html").read_text("utf-8")


def test_people_get_the_files_coordinates_and_programs_still_get_metres(footwork, small):
    options = "--rounds", 1, "--goal", "3,0.5,-1", "--out", "out"
    _, out, errors = footwork(*small[:-1], "2,3,1", *options)
    assert "from (200, -100, 300)" in out and "(300, 100, 50): The goal was reached" in out
    assert "At (200, -100, 1) in the file: The start is in the air" in errors
    found = json.loads(Path("out/report.json").read_text())
    assert (found["version"], found["start"]) == (1, [2, 3, 1])
    assert found["goals"][0]["position"] == [3, 0.5, -1]
    assert found["goals"][0]["position_in_file"] == approx([300, 100, 50])
    for warning, place in zip(found["warnings"], found["warning_places"], strict=True):
        assert warning.endswith(place["text"]) and Path("out", place["replay"]).is_file()


def test_the_positions_of_an_fbx_file_are_in_its_own_unit(footwork, data):
    file = data / "fbx" / "maya_kenney_character_7700_binary.fbx"  # In centimetres.
    _, out, _ = footwork("playtest", file, "--scale", 5, "--rounds", 1, "--goal", "1,2,3")
    assert "in units of 0.05 m, with Y up" in out and "(20, 40, 60):" in out
