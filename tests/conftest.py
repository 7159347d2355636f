import os
import shutil
import subprocess
from pathlib import Path

import pytest

from footwork.cli import main

os.environ["OMP_NUM_THREADS"] = "1"  # Each core already has a process of tests.


def pytest_addoption(parser):
    parser.addoption("--beyond-core", action="store_true", help="run what plain `pytest` does not")


def pytest_collection_modifyitems(config, items):
    """With no path given, only the core runs: what is in `testpaths`, and is not marked slow."""
    if config.getoption("markexpr") != "soak":
        items[:] = [item for item in items if not item.get_closest_marker("soak")]
    folders = [config.rootpath / folder for folder in config.getini("testpaths")]
    is_core = [
        item.path.parent in folders and not item.get_closest_marker("slow") for item in items
    ]
    wanted = not config.getoption("--beyond-core")
    if config.args_source is config.ArgsSource.TESTPATHS or not wanted:
        items[:] = [item for item, core in zip(items, is_core, strict=True) if core == wanted]


def absent(reason):
    """CI has everything, so there a test may not be skipped."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def data():
    """The folder of real levels, which is not part of the project."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("FOOTWORK_TEST_DATA", default))
    if not (folder / "levels").is_dir():
        absent(f"no test data in {folder}; set FOOTWORK_TEST_DATA")
    return folder


@pytest.fixture(scope="session")
def program():
    """Finds a program that a test needs."""
    return lambda name: shutil.which(name) or absent(f"{name} is not installed")


@pytest.fixture
def footwork(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["footwork", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return (stopped.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def screen(program):
    """The environment for programs on a virtual screen of their own."""
    program("xdotool")
    command = [
        program("Xvfb"),
        "-displayfd",
        "1",
        "-noreset",
        "-nolisten",
        "tcp",
        "-screen",
        "0",
        "800x600x24",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield os.environ | {"DISPLAY": f":{server.stdout.readline().strip()}"}
        server.terminate()


@pytest.fixture(scope="module")
def browser(program):
    from lab_driving import chromium

    with chromium(program("chromium")) as browser:
        yield browser


@pytest.fixture(scope="session")
def accad(data):
    from footwork.animation import load_clips
    from footwork.matching import Database

    return Database.bake(load_clips(data / "mocap" / "accad_male1"))
