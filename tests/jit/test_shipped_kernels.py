"""A wheel is built, and programs run on what it holds with an empty cache."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tarfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SUPPORT = ROOT / "tests" / "support"
CAST = """
import footwork as fw
level = fw.LevelBuilder().box((-1, -1, -1), (1, 0, 1)).build()
print(level.raycast((0, 2, 0), (0, -1, 0)).distance)
"""
DEFINED = """
import importlib, pathlib, footwork
from footwork.jit.compiling import KERNELS
root = pathlib.Path(footwork.__file__).parent
for path in root.rglob("*.py"):
    if "kernel" in path.read_text("utf-8") and "gpu" not in path.parts:
        importlib.import_module(".".join(path.relative_to(root.parent).with_suffix("").parts))
print(*{each.py_func.__name__ for each in KERNELS if "<" not in each.py_func.__qualname__})
"""
REINSTALL = """
import runpy, sys
hook = runpy.run_path(sys.argv[1])["KernelsHook"](".", {}, None, None, "dist", "wheel")
hook.initialize("editable", {})
"""
GAME = """
import footwork as fw
from footwork import modes

RISE = {rise}

class Drift(modes.Record):
    seconds: float

class Balloon(modes.Mode):
    name, compiled = "balloon", True
    state: Drift

    @modes.transition(to="fall")
    def burst(self, mover):
        return self.state.seconds > 9

    def physics(self, mover, seconds):
        self.state.seconds += seconds
        mover.body.position += mover.body.up * (RISE * seconds)

if __name__ == "__main__":
    world = fw.World(fw.playground(), modes=[Balloon])
    hero = world.spawn((0, 1, 0))
    hero.set_mode("balloon")
    for _ in range(60):
        world.step()
    print(round(hero.position.y, 6))
"""


def build(target, folder):
    command = [sys.executable, "-m", "hatchling", "build", "--target", target, "-d", folder]
    subprocess.run(command, cwd=ROOT, check=True)
    (built,) = folder.iterdir()
    return built


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build("wheel", tmp_path_factory.mktemp("wheel"))


class Install:
    """The wheel's files on a machine that has never run footwork."""

    def __init__(self, wheel, folder):
        self.folder, self.package, self.cache = folder, folder / "site/footwork", folder / "cache"
        shutil.unpack_archive(wheel, self.package.parent, "zip")

    def run(self, *arguments, **changes):
        path = os.pathsep.join(map(str, (self.package.parent, SUPPORT)))
        usual = {"PYTHONPATH": path, "FOOTWORK_CACHE_DIR": str(self.cache)}
        command, environment = [sys.executable, *arguments], os.environ | usual | changes
        return subprocess.run(
            command, env=environment, cwd=self.folder, capture_output=True, text=True
        )

    def prints(self, *arguments, **changes):
        """What a program prints, and whether it compiled anything."""
        shutil.rmtree(self.cache, ignore_errors=True)
        done = self.run(*arguments, **changes)
        assert done.returncode == 0, done.stderr
        assert self.cache.exists() == ("compiling" in done.stderr)
        return done.stdout.strip(), self.cache.exists()

    def edit(self, file):
        with (self.package / file).open("a") as source:
            source.write("# Edited.\n")


@pytest.fixture
def install(wheel, tmp_path):
    return Install(wheel, tmp_path)


def test_nothing_is_compiled(install):
    assert not install.prints(SUPPORT / "every_kernel.py", install.folder)[1]


@pytest.mark.soak
def test_results_are_those_of_code_compiled_on_the_spot(install):
    program = SUPPORT / "every_kernel.py", install.folder
    shipped, has_compiled = install.prints(*program)
    assert not has_compiled
    environment = os.environ | {"FOOTWORK_SHIPPED_KERNELS": "0"}
    own = subprocess.check_output([sys.executable, *program], env=environment)
    assert json.loads(shipped) == json.loads(own)


def test_every_kernel_that_a_module_defines_is_shipped(install):
    defined = set(install.run("-c", DEFINED).stdout.split())
    shipped = {path.name.split("-")[0] for path in install.package.glob("jit/kernels/*/*")}
    assert len(defined) > 40 and defined <= shipped


def test_a_wheel_is_for_one_system_and_a_source_archive_has_no_kernels(wheel, tmp_path):
    assert f"-cp{sysconfig.get_config_var('py_version_nodot')}-" in wheel.name
    assert not wheel.name.endswith("-any.whl")
    with tarfile.open(build("sdist", tmp_path)) as archive:
        names = [Path(name).name for name in archive.getnames()]
    assert "hatch_build.py" in names and not [name for name in names if name.endswith(".kernel")]


def test_installing_again_keeps_the_current_kernels_and_drops_the_stale(install):
    (folder,) = (install.package / "jit/kernels").iterdir()
    current = sorted(folder.iterdir())
    shutil.copy(current[0], folder / "step-0123456789abcdef.kernel")
    assert not install.prints("-c", REINSTALL, ROOT / "hatch_build.py")[1]
    assert sorted(folder.iterdir()) == current
    assert install.prints("-c", CAST) == ("2.0", False)


def test_only_an_edit_to_a_source_of_the_kernels_compiles_them_again(install):
    for file in ("cli/run.py", "cli/__init__.py", "lab/app.py", "level/playground.py"):
        install.edit(file)
    assert install.prints("-c", CAST) == ("2.0", False)
    install.edit("math/vec3.py")
    assert install.prints("-c", CAST) == ("2.0", True)


@pytest.mark.skipif("x86_64" not in sysconfig.get_platform(), reason="it names an x86 processor")
def test_a_processor_below_the_baseline_compiles_its_own(install):
    older = {"NUMBA_CPU_NAME": "nehalem", "NUMBA_CPU_FEATURES": "+sse4.2,-avx,-avx2"}
    assert install.prints("-c", CAST, **older) == ("2.0", True)


def test_another_numba_compiles_its_own(install):
    other = "import numba; numba.__version__ += '.post1'\n"
    assert install.prints("-c", other + CAST) == ("2.0", True)


def test_one_command_ships_a_games_own_modes_until_they_change(install):
    (game := install.folder / "game.py").write_text(GAME.format(rise=2.0))
    assert install.prints(game) == ("3.0", True)
    assert "balloon" in install.run("-m", "footwork", "compile", "game.py").stdout
    game = game.rename(install.folder / "renamed.py")
    assert install.prints(game) == ("3.0", False)
    game.write_text(GAME.format(rise=4.0))
    assert install.prints(game) == ("5.0", True)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "No module named 'game'"),
        ("import footwork", "has no mode of your own"),
        (GAME.format(rise="{}"), "RISE"),
        (
            GAME.format(rise="__import__('numpy').ones(200_000)").replace("RISE *", "RISE[9] *"),
            "over a megabyte",
        ),
    ],
    ids=["no file", "no mode", "does not compile", "cannot be kept"],
)
def test_modes_that_cannot_be_shipped_are_explained(install, source, message):
    if source:
        (install.folder / "game.py").write_text(source)
    done = install.run("-m", "footwork", "compile", "game.py")
    assert done.returncode == 2 and message in done.stderr and "Traceback" not in done.stderr
