import csv
import importlib.metadata
import json
import sys

import matplotlib.image
import numpy as np
import pybvh
import pytest
from pytest import approx
from scenes import floor
from wandering import LEVELS

import footwork as fw
from footwork.animation import Clip
from footwork.animation.baked import DRIVERS
from footwork.level import survey
from footwork.modes.registry import BUILT_IN


def test_the_tour_visits_every_mode_that_buttons_can_reach(footwork, monkeypatch):
    for command in ("teleport", "set_mode", "launch", "add_impulse", "add_move"):
        monkeypatch.delattr(f"footwork.Character.{command}")
    code, out, _ = footwork("run", "--tour", "--json", "--plot", "tour.png", "--out", "tour.npz")
    summary, path = json.loads(out), np.load("tour.npz")["positions"][:, 0]
    assert code == 0 and {*summary["modes"]} == {*BUILT_IN} - {"external", "ragdoll", "get_up"}
    assert len(path) == summary["ticks"] + 1 and np.abs(np.diff(path, axis=0)).max() < 0.25


def test_the_tour_says_what_it_skips_and_where_it_is_lost(footwork, monkeypatch):
    monkeypatch.setitem(sys.modules, "rapier3d", None)
    code, out, errors = footwork("run", "--tour", "--json")
    assert code == 0 and "ball" not in json.loads(out)["modes"] and "footwork[physics]" in errors
    code, _, errors = footwork("run", "--tour", "--settings", "instant")
    assert code == 2 and "its leg 'roll and mantle'" in errors


def test_a_run_is_repeatable_and_its_files_agree(footwork):
    common = ["run", "--characters", 20, "--seconds", 4, "--seed", 3]
    code, out, _ = footwork(*common, "--out", "a.npz", "--plot", "a.png", "--json")
    summary = json.loads(out)
    assert (code, summary["characters"], summary["ticks"]) == (0, 20, 240)
    assert {"fall", "walk"} <= {*summary["modes"]}
    assert matplotlib.image.imread("a.png").std() > 0.05

    footwork(*common, "--out", "a.csv")
    with open("a.csv", newline="") as file:  # noqa: PTH123
        rows = list(csv.DictReader(file))
    saved = np.load("a.npz")
    positions = np.array([[float(row[axis]) for axis in "xyz"] for row in rows])
    assert positions.reshape(241, 20, 3) == approx(saved["positions"], abs=1e-6)
    assert [row["mode"] for row in rows] == saved["mode_names"][saved["modes"]].ravel().tolist()


def test_a_script(footwork, tmp_path):
    (tmp_path / "hero.toml").write_text("preset = 'instant'\n[walk]\nmax_speed = 2")
    (tmp_path / "go.toml").write_text(
        "[[input]]\nat = 1.5\nmove = [0, 0, 0]\njump = true\n[[input]]\nat = 0.5\nmove = [0, 0, 1]"
    )
    footwork(
        "run", "--at", "-1,0,2", "--script", "go.toml", "--settings", "hero.toml", "--out", "a.npz"
    )
    path = np.load("a.npz")["positions"][:, 0]
    assert len(path) == 211 and path[-1] == approx((-1, 0.005, 4))
    assert path[:, 1].max() == approx(1.279, abs=0.003)


def test_a_start_over_nothing_is_warned_of_in_a_level_with_gravity_fields(footwork):
    code, _, errors = footwork("run", "--at", "0,-50,0", "--seconds", 0.1)
    assert code == 0 and "nothing is under 0,-50,0" in errors
    assert "nothing" not in footwork("run", "--at", "0,5,0", "--seconds", 0.1)[2]


def test_the_profile(footwork):
    stages = json.loads(footwork("run", "--characters", 20, "--profile", "--json")[1])["profile"]
    assert stages["walk"]["sweeps"] > stages["fall"]["sweeps"] > stages["turn"]["sweeps"] == 0
    assert "stance and push-out" in footwork("run", "--seconds", 1, "--profile")[1]


def test_whoever_falls_out_starts_again(footwork, tmp_path):
    (tmp_path / "raft.obj").write_text("v 0 0 0\nv 0 0 5\nv 5 0 5\nv 5 0 0\nf 1 2 3 4")
    summary = json.loads(
        footwork("run", "raft.obj", "--characters", 9, "--json", "--out", "a.npz")[1]
    )
    saved = np.load("a.npz")
    assert summary["fell_out"] == saved["restarted"].sum() > 9
    assert saved["positions"][..., 1].min() > -6


@pytest.mark.parametrize("houses", [1, 40])
@pytest.mark.parametrize("scale, advice", [(1, []), (100, ["--scale"])])
def test_a_town_on_a_vast_plane_is_known_to_be_in_metres(houses, scale, advice):
    town = fw.LevelBuilder().triangles(floor(0, (-1000, 1000), (-1000, 1000)))
    for x in range(houses):
        town.box((20 * x, 0, 0), (20 * x + 12, 6 + x % 20, 15))
    level = fw.Level.from_triangles(town.build().triangles * scale)
    assert [each.split()[-2] for each in survey.warnings(level)] == advice


@pytest.mark.parametrize("name", LEVELS)
def test_inspect_warns_of_wrong_options_only(footwork, data, name):
    right = {"file_up": "y", "scale": 1} | LEVELS[name]

    def warnings(file_up, scale):
        options = ["--file-up", file_up, "--scale", scale, "--json"]
        return " ".join(
            json.loads(footwork("inspect", data / "levels" / name, *options)[1])["warnings"]
        )

    assert warnings(**right) == ""
    assert "--file-up" in warnings("z" if right["file_up"] == "y" else "y", right["scale"])
    assert "--scale" in warnings(right["file_up"], right["scale"] * 100)
    assert "--scale" in warnings(right["file_up"], right["scale"] / 100)


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("run gone.obj", "gone.obj: No such file"),
        ("inspect gone.glb", "gone.glb: No such file"),
        ("run --characters 0", "--characters"),
        ("run --characters many", "--characters"),
        ("run --seconds nan", "--seconds"),
        ("run --at 1,2", "--at must be three numbers"),
        ("run --settings arcad", "did you mean 'arcade'"),
        ("run --out a.xls", ".csv or .txt"),
        ("run --plot no/a.png", "no folder"),
        ("run --script typo.toml", "input 1: unknown key 'jmup'; did you mean 'jump'"),
        ("run --characters 100000 --seconds 1000 --out a.npz", "too many to record"),
        ("run --secnds 1", "--seconds"),
    ],
)
def test_bad_input_is_one_line_and_exit_2(footwork, tmp_path, arguments, message):
    (tmp_path / "typo.toml").write_text("[[input]]\nat = 0\njmup = true")
    code, out, error = footwork(*arguments.split())
    assert (code, out, error.count("\n")) == (2, "", 1) and message in error
    assert [path.name for path in tmp_path.iterdir()] == ["typo.toml"]


def test_animate_writes_one_motion_three_ways(footwork, data):
    takes = [data / f"mocap/accad_male1/Male1_{name}.bvh" for name in ("B3_Walk", "C03_Run")]
    for name in ("a.npz", "a.bvh", "a.glb"):
        code, out, _ = footwork("animate", *takes, "--course", "steps", "--out", name, "--json")
    summary, stored = json.loads(out), np.load("a.npz")
    assert code == 0 and summary["clips"][0]["name"] == "standing"
    assert summary["distance_from_flag"] < 0.01 and summary["slide"] < 2
    theirs = pybvh.read_bvh_file("a.bvh")
    assert theirs.joint_names == stored["joint_names"].tolist()
    assert np.abs(theirs.joint_positions() - stored["positions"]).max() < 1e-4
    assert np.abs(Clip.load("a.glb").positions - stored["positions"]).max() < 1e-4


def test_animate_compares_all_drivers_and_follows_a_script(footwork, tmp_path):
    code, out, _ = footwork("animate", "--driver", "all", "--no-foot-placement", "--plot", "a.png")
    assert code == 0 and [line.split()[0] for line in out.splitlines()[-6:-1]] == list(DRIVERS)
    assert matplotlib.image.imread("a.png").std() > 0.05
    (tmp_path / "s.toml").write_text(
        "[[input]]\nat = 0\nmove = [1, 0, 0]\n[[input]]\nat = 1\njump = true"
    )
    assert footwork("animate", "--script", "s.toml", "--out", "s.npz", "--plot", "s.svg")[0] == 0
    assert np.load("s.npz")["capsules"][-1, 1] == pytest.approx(2.705)


def test_the_poses_fill_the_width_of_their_plot(footwork):
    assert footwork("animate", "--course", "stairs", "--plot", "a.png")[0] == 0
    picture = matplotlib.image.imread("a.png")[..., :3]
    is_ground = (np.abs(picture * 255 - (0xD5, 0xD2, 0xC8)) < 1).all(axis=2)
    assert is_ground.mean(axis=1).max() > 0.8


def test_animate_puts_takes_of_two_rigs_on_one(footwork, data):
    takes = data / "mocap/cmu/02_01.bvh", data / "mocap/accad_male1/Male1_C03_Run.bvh"
    code, out, _ = footwork("animate", *takes, "--json")
    summary = json.loads(out)
    assert code == 0 and {take.stem for take in takes} <= {c["name"] for c in summary["clips"]}
    assert summary["slide"] < 1


def test_animate_says_where_the_course_leaves_a_level(footwork, tmp_path):
    (tmp_path / "a.obj").write_text("v -5 0 -5\nv -5 0 5\nv 5 0 5\nv 5 0 -5\nf 1 2 3 4")
    code, _, errors = footwork("animate", "--level", "a.obj", "--at", "0,0,0")
    assert code == 2 and "leads off the level near 5." in errors
    assert "none were given" in footwork("animate", "--joint", "left_ankle=Foo")[2]


def test_inspect_describes_clips(footwork, data):
    out = footwork("inspect", data / "mocap/cmu/03_02.bvh")[1]
    for fact in (
        "0.056444 m",
        "T-pose",
        "between frames 24 and 25",
        "travel is left",
        "LeftToeBase",
    ):
        assert fact in out
    facts = json.loads(footwork("inspect", data / "characters/gdquest_mannequiny.glb", "--json")[1])
    (run,) = [clip for clip in facts["clips"] if clip["name"] == "run"]
    assert run["loop"] and 6.4 < run["speed"] < 6.7 and "'dash': 4.00 m" in facts["warnings"][0]


def test_the_version(footwork):
    code, out, _ = footwork("--version")
    assert code == 0 and out.startswith(f"footwork {importlib.metadata.version('footwork')} ")
