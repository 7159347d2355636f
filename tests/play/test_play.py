import json
import os
import subprocess
import sys
from types import SimpleNamespace

import matplotlib.image
import numpy as np
import pytest
from courtyard import add_box, courtyard
from gltf_files import Document
from panda3d.core import GamepadButton, InputDevice
from pytest import approx
from windows import PATIENCE, Window

import footwork as fw
from footwork.play.controls import new_actions, pad_states
from footwork.play.session import Session
from footwork.play.tuning import SettingsFile
from footwork.replay.figure import Figure
from footwork.replay.replay import Replay
from footwork.replay.starting import roomy_place

X = fw.Vec3(1.0, 0.0, 0.0)


@pytest.fixture
def yard(tmp_path):
    """A floor inside walls 2.8 m high, with a ledge all round."""
    level = fw.LevelBuilder().box((-4, -1, -4), (4, 0, 4))
    for side in (-4, 3):
        level.box((side, 0, -4), (side + 1, 2.8, 4)).box((-4, 0, side), (4, 2.8, side + 1))
    corners = level.build().triangles.reshape(-1, 3)
    faces = [f"f {i} {i + 1} {i + 2}" for i in range(1, len(corners), 3)]
    (tmp_path / "yard.obj").write_text(
        "\n".join([*(f"v {x} {y} {z}" for x, y, z in corners), *faces])
    )
    (tmp_path / "yard.markup.toml").write_text("[find_ledges]\nmin_drop = 2\n")
    return tmp_path / "yard.obj"


def test_real_keys_run_jump_and_catch_a_ledge_and_the_recording_repeats_it(screen, yard, footwork):
    options = ["--at", "0,0,0", "--size", "480x320", "--verbose", "--record", "run.toml"]
    with Window(
        screen, "-m", "footwork", "play", yard, *options, "--screenshot", "end.png"
    ) as game:
        game.wait_for("playing")
        game.focus()
        game.do("keydown", "w", "keydown", "space")
        for line in game.lines():
            if "-> ledge_hang" in line:
                break
            if "-> walk" in line:
                game.do("keyup", "space", "sleep", 0.3, "keydown", "space")
        game.do("keyup", "w", "keyup", "space", "key", "Tab", "1", "2", "3", "4", "5")
        game.do("mousemove", 240, 160, "mousedown", 1, "sleep", 0.3, "mousemove", 300, 170)
        game.do("sleep", 0.3, "mouseup", 1, "key", "Escape")
        game.wait_for("recorded")
        assert game.process.wait(60) == 0
    assert matplotlib.image.imread("end.png").std() > 0.1

    code, out, errors = footwork("run", "--replay", "run.toml", "--json", "--out", "run.npz")
    summary, run = json.loads(out), np.load("run.npz")
    assert (code, errors) == (0, "") and summary["replay"]["exact"]
    assert {"walk", "fall", "ledge_hang"} <= {*summary["modes"]} and summary["events"]["jump"]
    assert np.abs(run["positions"][..., ::2]).max() > 2.6


WATCHED = """
from footwork.cli import main
from footwork.play.window import Game

def frame(game, seconds, frame=Game.frame):
    session = game._session
    print(f"@ {session.world.tick} {session.paused} {session.hero.settings.walk.max_speed}",
          session.pace, sorted(game.layers), game._overlay._problem._shown.replace("\\n", " "))
    return frame(game, seconds)

Game.frame = frame
main()
"""


def test_the_menu_s_keys_and_the_settings_file_act_on_a_running_game(screen, yard, tmp_path):
    file = tmp_path / "hero.toml"
    file.write_text("[walk]\nmax_speed = 3\n")
    with Window(
        screen, "-c", WATCHED, "play", yard, "--settings", file, "--size", "320x240"
    ) as game:
        game.wait_for("playing")
        game.focus()
        file.write_text("[walk]\nmax_speed = 7\n")
        game.wait_for("False 7.0", 60)
        file.write_text("[walk]\nmax_sped = 9\n")
        assert "False 7.0" in game.wait_for("did you mean 'walk.max_speed'", 60)
        game.do("key", "p")
        tick = int(game.wait_for("True", 60).split()[1])
        game.do("key", "n")
        game.wait_for(f"@ {tick + 1} True", 60)
        game.do("key", "m", "2")
        assert game.wait_for("0.25 ['trail']", 60).startswith(f"@ {tick + 1} ")
        game.do("keydown", "BackSpace")
        game.wait_for("@ 0 True", 60)


REPLAYED = """
from footwork.cli import main
from footwork.play.window import Game

def frame(game, seconds, frame=Game.frame):
    session = game._session
    print("@", session.is_replaying, *session.hero.position, game._view.grey, game.camera.fade)
    return frame(game, seconds)

Game.frame = frame
main()
"""


def test_a_replay_is_watched_in_the_level_s_materials_and_then_taken_over(screen, tmp_path):
    level = courtyard().saved(tmp_path)
    session = Session(fw.Level.load(level), Replay(level, start=fw.Vec3(-6.0, 0.0, -6.0)))
    for tick in range(90):
        session.hold(X * (tick < 30), False)
        session.give(jump=tick == 5)
        session.step()
    session.recording().save(tmp_path / "run.toml")

    def share_of_bricks(number):
        game.do("key", "F12")
        path = tmp_path / f"footwork-{number}.png"
        next(line for line in game.lines(60) if path.exists())
        red, green, _ = matplotlib.image.imread(path).T
        return (red > 2 * green).mean()

    options = "--replay", "run.toml", "--size", "320x240"
    with Window(screen, "-c", REPLAYED, "play", *options, cwd=tmp_path) as game:
        game.wait_for("@ True")
        ended = game.wait_for("@ False", 60).split()
        assert [*map(float, ended[2:5])] == approx(session.hero.position, abs=1e-3)
        assert session.hero.position.x > -5
        game.focus()
        assert share_of_bricks(1) > 0.03
        game.do("key", "t")
        game.wait_for("True 0.0", 60)
        assert share_of_bricks(2) < 0.002
        game.do("key", "v", "sleep", 0.5, "key", "v", "keydown", "w")
        game.wait_for("True 1.0", 60)
        next(line for line in game.lines(60) if float(line.split()[4]) > -5)
        game.do("keyup", "w", "key", "Escape")
        assert game.process.wait(60) == 0


def test_decoration_does_not_hide_the_character(screen, tmp_path):
    document = Document()
    for color in ([0.5, 0.5, 0.5, 1], [0, 1, 0, 1]):
        paint = {"baseColorFactor": color, "metallicFactor": 0}
        document.add("materials", pbrMetallicRoughness=paint, doubleSided=True)
    add_box(document, "Floor", (-9, -1, -9), (9, 0, 9), 0)
    add_box(document, "Tent", (-2, -1, -2), (2, 5, 2), 1, extras={"fw_kind": "ignore"})
    options = "--at", "0,0,0", "--size", "320x240", "--seconds", "0.1", "--screenshot", "a.png"
    with Window(
        screen, "-m", "footwork", "play", document.saved(tmp_path), *options, cwd=tmp_path
    ) as game:
        assert game.process.wait(PATIENCE) == 0
    red, green, _ = matplotlib.image.imread(tmp_path / "a.png").T
    is_tent = green > 2 * red
    assert not is_tent[157:163, 110:130].any() and is_tent[260:270, 110:130].all()


def test_with_no_display_one_line_says_so():
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    bare["DISPLAY"] = ":4095"  # With none, Panda3D tries :0, where another test can have a screen.
    done = subprocess.run(
        [sys.executable, "-m", "footwork", "play"], env=bare, capture_output=True, text=True
    )
    assert done.returncode == 2 and done.stderr.count("\n") == 1 and "no display" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["play", "--size", "big"], "1280x720"),
        (["play", "--record", "nowhere/run.toml"], "no folder"),
        (["play", "--driver", "hintd"], "'hinted'"),
        (["play", "--record", "hero.toml"], "write over"),
        (["play", "--replay", "hero.toml"], "not a replay"),
        (["run", "--replay", "new.toml"], "format version 2"),
        (["run", "--replay", "bad.toml"], "start must be three numbers"),
        (["run", "--replay", "bad.toml", "--at", "0,0,0"], "takes no"),
    ],
)
def test_bad_arguments_are_refused(footwork, tmp_path, arguments, cause):
    (tmp_path / "hero.toml").write_text("[walk]\nmax_speed = 3\n")
    (tmp_path / "new.toml").write_text("version = 2\nticks = 1\n")
    (tmp_path / "bad.toml").write_text("version = 1\nticks = 1\nstart = 'here'\n")
    code, _, errors = footwork(*arguments)
    assert code == 2 and cause in errors


def test_a_missing_extra_is_named(footwork, monkeypatch):
    monkeypatch.setitem(sys.modules, "panda3d", None)
    assert "footwork[play]" in footwork("play")[2]


def mashed(seed, frames=900):
    session = Session(fw.playground(), Replay(figure=Figure(), start=fw.Vec3(30.0, 0.0, 18.0)))
    session.warm_up()
    random = np.random.default_rng(seed)
    for frame in range(frames):
        if frame % 20 == 0:
            x, z = random.normal((1, 0), 1).tolist()
            session.hold(fw.Vec3(x, 0.0, z), random.random() < 0.1)
            session.give(jump=bool(random.random() < 0.6))
            session.pace = float(random.choice([1, 1, 0.25]))
        if random.random() < 0.005:
            session.give(press=str(random.choice(session.world.buttons)))
        if random.random() < 0.005:
            session.tune(fw.Settings(walk={"max_speed": random.uniform(3, 8)}))
        if random.random() < 0.01:
            session.rewind(random.uniform(0, 1))
        session.advance(random.uniform(0.002, 0.05))
    return session


@pytest.mark.parametrize("seed", range(3))
def test_a_game_with_rewinds_and_new_settings_is_repeated_exactly(footwork, tmp_path, seed):
    session = mashed(seed)
    session.recording().save(tmp_path / "run.toml")
    summary = json.loads(footwork("run", "--replay", "run.toml", "--json")[1])
    assert summary["replay"]["end"] == [*session.hero.position] and summary["replay"]["exact"]

    again = Session(fw.playground(), Replay.load(tmp_path / "run.toml"))
    again.hold(X, True)
    for _ in range(200):
        again.step()
    again.rewind(2)
    while again.is_replaying:
        again.step()
    again.world._simulation.blend = session.world._simulation.blend
    assert again.world.snapshot() == session.world.snapshot()


def test_a_replay_moves_with_its_level_and_warns_of_changes(footwork, yard, tmp_path):
    session = Session(fw.Level.load(yard), Replay(yard))
    session.hold(X, False)
    for _ in range(90):
        session.step()
    session.recording().save(tmp_path / "run.toml")
    (moved := tmp_path / "été").mkdir()
    for file in tmp_path.glob("*.*"):
        file.rename(moved / file.name)
    _, out, errors = footwork("run", "--replay", moved / "run.toml")
    assert "ended exactly" in out and not errors

    (moved / "less.toml").write_text(
        (moved / "run.toml").read_text().replace("at = 0.0", "at = 1.4")
    )
    assert footwork("run", "--replay", moved / "less.toml")[0] == 1
    (tmp_path / "run.toml").write_text((moved / "run.toml").read_text())
    assert "run.toml names" in footwork("run", "--replay", "run.toml")[2]

    (moved / "yard.obj").write_text((moved / "yard.obj").read_text().replace("v 3.0", "v 2.0"))
    (moved / "run.toml").write_text((moved / "run.toml").read_text().replace("footwork ", "was "))
    code, out, errors = footwork("run", "--replay", moved / "run.toml")
    assert code == 0 and "ended 1 m from" in out and "triangles" in errors and "made by" in errors


def test_rewinding_returns_to_the_same_state_and_keeps_the_new_settings():
    session, states = Session(fw.playground(), Replay()), []
    session.hold(X, False)
    for _ in range(100):
        session.step()
        states.append(session.world.snapshot())
    session.tune(fw.Settings("arcade"))
    session.step()
    session.rewind(1.0)
    assert session.world.snapshot() == states[40]
    session.step()
    assert session.hero.settings == fw.Settings("arcade")


def test_slow_motion_and_pausing_scale_the_clock():
    session = Session(fw.playground(), Replay())
    session.pace = 0.25
    for _ in range(101):
        session.advance(0.02)
    session.paused = True
    session.advance(1.0)
    assert session.world.tick == 30


def test_a_file_that_is_being_saved_is_not_read_half_way(tmp_path):
    (file := tmp_path / "hero.toml").write_text("[walk]\nmax_speed = 3\n")
    watched = SettingsFile(file)
    file.unlink()
    assert watched.poll() is None
    file.write_text("[walk]\nmax_speed = 4.5\n")
    assert watched.poll() is None and not watched.problem
    assert watched.poll().walk.max_speed == 4.5 and watched.poll() is None


def test_a_gamepad_steers_and_jumps():
    axes = {InputDevice.Axis.left_x: 0.05, InputDevice.Axis.left_y: 1.0}
    pad = SimpleNamespace(
        findAxis=lambda axis: SimpleNamespace(value=axes.get(axis, 0.0)),
        buttons=[
            SimpleNamespace(handle=GamepadButton.face_a(), pressed=True),
            SimpleNamespace(handle=GamepadButton.face_b(), pressed=False),
        ],
    )
    actions = new_actions()
    actions.update(pad_states(pad))
    assert actions.value("move") == approx((0.05, 1), abs=0.002)
    assert actions.started("jump") and not actions.triggered("crouch")
    bound = {c for b in actions._stack[0].bindings.values() for each in b for c in each._controls()}
    for name in {control[4:] for control in bound if control.startswith("pad_")}:
        assert name in InputDevice.Axis.__members__ or getattr(GamepadButton, name)().name == name


def test_the_start_is_indoors_where_there_is_an_indoors(data):
    level = fw.Level.load(data / "levels" / "recast_dungeon.obj")
    assert level.raycast(roomy_place(level, fw.Settings()) + (0, 1, 0), (0, 1, 0))
