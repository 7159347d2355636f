"""No command writes over its inputs, or loses a file that footwork did not write."""

import inspect
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import typer

import footwork as fw
from footwork.animation import mannequin, save_clips
from footwork.cli import app, outputs
from footwork.cli.overwriting import outputs_of

COMMANDS = typer.main.get_command(app).commands
# Every option that takes a path is either marked as an output, or listed here as only read.
ONLY_READ = {"character", "clips", "connect", "database", "file", "level", "levels", "replay"}
ONLY_READ |= {"onto", "script", "settings", "source"}
FLOOR = "o Floor\nv -30 0 -30\nv -30 0 30\nv 30 0 30\nv 30 0 -30\nf 1 2 3 4\n"


def paths_of(command):
    parameters = inspect.signature(COMMANDS[command].callback).parameters
    return {
        each.name: each
        for each in COMMANDS[command].params
        if re.search(r"pathlib|typer\.models\.File", str(parameters[each.name].annotation))
        or re.search("FILE|DIR|PATH", each.metavar or "")
    }


def marks_of(command):
    return outputs_of(COMMANDS[command].callback)


def command_line(command, **values):
    """With some value for each argument that it requires."""
    words = [command] + ["--unreal"] * (
        command == "settings" and str(values.get("out")).endswith(".txt")
    )
    for name, each in paths_of(command).items():
        if value := values.get(name, f"some {name}.npz" if each.required else None):
            words += [value] if each.param_type_name == "argument" else [each.opts[0], value]
    return words


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


OUTPUTS = [
    (command, name, suffix)
    for command in COMMANDS
    for name, kind in marks_of(command).items()
    if not kind.contents
    for suffix in kind.suffixes or [".toml"]
]


@pytest.fixture
def refused(footwork, tmp_path):
    def run(*arguments):
        before = contents(tmp_path)
        code, out, errors = footwork(*arguments)
        assert (code, out, errors.count("\n")) == (2, "", 1) and contents(tmp_path) == before
        return errors

    return run


@pytest.fixture
def take(tmp_path):
    """One that footwork itself wrote, so only its being an input protects it."""
    (tmp_path / "takes").mkdir()
    walk = mannequin().states[-1]._space.clips[1]
    save_clips([walk], path := tmp_path / "takes" / "walk.glb")
    return path


@pytest.mark.parametrize("command", COMMANDS)
def test_every_path_is_known_as_an_input_or_an_output(command):
    assert paths_of(command).keys() - ONLY_READ == marks_of(command).keys()
    function = next(
        each.callback
        for each in app.registered_commands
        if (each.name or each.callback.__name__) == command
    )
    assert inspect.unwrap(function) is not function, "it is not guarded"


@pytest.mark.parametrize("command, name, suffix", OUTPUTS)
def test_no_output_is_any_input_of_its_command(refused, tmp_path, command, name, suffix):
    (path := tmp_path / f"mine{suffix}").touch()  # Only its being an input protects an empty file.
    for source in paths_of(command).keys() & ONLY_READ:
        errors = refused(*command_line(command, **{name: path.name, source: path}))
        assert "which this command reads" in errors


@pytest.mark.parametrize("command, name, suffix", OUTPUTS)
def test_a_strangers_file_is_never_just_replaced(refused, tmp_path, command, name, suffix):
    (path := tmp_path / f"mine{suffix}").write_text("[project]\nname = 'game'\n")
    kind = marks_of(command)[name]
    if kind in (outputs.PLOT, outputs.SCREENSHOT):
        assert not kind.is_ours(path)  # So a copy is kept, as the next test shows.
    else:
        assert "would write over" in refused(*command_line(command, **{name: path}))


@pytest.mark.parametrize("suffix", outputs.PLOT.suffixes)
def test_a_picture_is_kept_as_a_backup_and_a_plot_is_not(footwork, tmp_path, suffix):
    (picture := tmp_path / f"a{suffix}").write_text("a photograph")
    (tmp_path / f"a{suffix}.1.bak").write_text("an older one")
    errors = [footwork("run", "--seconds", 0.1, "--plot", picture.name)[2] for _ in range(2)]
    assert f"kept in a{suffix}.2.bak" in errors[0] and "kept" not in errors[1]
    kept = [path.read_text() for path in sorted(tmp_path.glob("*.bak"))]
    assert kept == ["an older one", "a photograph"] and picture.stat().st_size > 1000


@pytest.mark.parametrize(
    "command",
    [
        "settings arcade --out a.toml",
        "settings --unreal --out a.txt",
        "run --seconds 0.1 --out a.npz",
        "run --seconds 0.1 --out a.CSV",
        "animate --out a.glb",
        "animate --out a.bvh",
        "animate --out a.npz",
        "bake takes --out a.npz",
        "playtest floor.obj --rounds 2 --at 29,0,0 --out report",
        "playtest floor.obj --rounds 2 --at 29,0,0 --seeds 2 --workers 1 --out report",
    ],
)
def test_the_same_command_twice_just_works(footwork, tmp_path, take, command):
    (tmp_path / "floor.obj").write_text(FLOOR)
    assert footwork(*command.split())[0] == 0
    first = contents(tmp_path).keys()
    assert footwork(*command.split())[0] == 0 and contents(tmp_path).keys() == first


def test_edited_settings_are_kept_as_a_backup(footwork, tmp_path):
    footwork("settings", "arcade", "--out", path := tmp_path / "hero.toml")
    edited = path.read_text().replace("max_speed = 7.0", "max_speed = 7.5")
    path.write_text(edited)
    assert footwork("settings", "spring", "--out", path)[0] == 0
    assert (tmp_path / "hero.toml.1.bak").read_text() == edited
    assert fw.Settings.load(path) == fw.Settings("spring")


@pytest.mark.parametrize("spelling", ["same", "dotted", "symlink", "hard link", "linked folder"])
@pytest.mark.parametrize("given", ["takes", "takes/walk.glb", "--level takes/walk.glb"])
def test_an_input_is_known_by_any_name(refused, take, spelling, given):
    Path("soft.glb").symlink_to(take)
    Path("hard.glb").hardlink_to(take)
    Path("linked").symlink_to(take.parent)
    names = {"same": take, "dotted": "takes/../takes/walk.glb", "symlink": "soft.glb"}
    names |= {"hard link": "hard.glb", "linked folder": "linked/walk.glb"}
    assert "which this command reads" in refused(
        "animate", *given.split(), "--out", names[spelling]
    )


def test_an_output_may_not_become_an_input(refused, tmp_path, take):
    assert "the next time" in refused("animate", "takes", "--out", "takes/new.bvh")
    (tmp_path / "floor.obj").write_text(FLOOR)
    assert "the next time" in refused("serve", "floor.obj", "--invitation", "floor.markup.toml")


def test_files_that_an_input_names_are_inputs(refused, tmp_path):
    corners = np.array([[-30, 0, -30], [0, 0, 30], [30, 0, -30]], "<f4")
    (tmp_path / "data.png").write_bytes(corners.tobytes())
    level = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "data.png", "byteLength": 36}],
    }
    (tmp_path / "a.gltf").write_text(json.dumps(level))
    (tmp_path / "replay.toml").write_text("version = 1\nticks = 1\nlevel = 'a.gltf'")
    for given in (["a.gltf"], ["--replay", "replay.toml"]):
        assert "which this command reads" in refused("run", *given, "--plot", "data.png")


def test_settings_are_not_printed_over_themselves(footwork, refused):
    footwork("settings", "--out", "hero.toml")
    assert "which this command reads" in refused("settings", "hero.toml", "--out", "./hero.toml")


def test_two_outputs_may_not_be_one_file(refused):
    assert "both" in refused("play", "--record", "a.png", "--screenshot", "./a.png")
    Path("a.png").symlink_to("a.npz")
    assert "both" in refused("run", "--out", "a.npz", "--plot", "a.png")


@pytest.mark.parametrize(
    "name", ["report.html", "report.json", "replays/goal-1.toml", "1-a-seed-0/report.json"]
)
def test_a_report_spares_a_strangers_files_in_its_folder(refused, tmp_path, name):
    (path := tmp_path / "out" / name).parent.mkdir(parents=True)
    path.write_text("version = 1")
    assert f"would write over {Path('out', name)}" in refused("playtest", "--out", "out")


def test_no_real_capture_or_model_passes_for_an_output(data, tmp_path):
    real = [*data.rglob("*.bvh"), *data.rglob("*.glb")]
    assert len(real) > 50 and not any(map(outputs.MOTION.is_ours, real))


def test_a_database_is_not_replaced_by_another_kind_of_file(footwork, refused, take):
    footwork("bake", take, "--out", "a.npz")
    shutil.copy("a.npz", "b.npz")
    for command in (["run"], ["animate"], ["train", "b.npz"]):
        assert "would write over a.npz" in refused(*command, "--out", "a.npz")
