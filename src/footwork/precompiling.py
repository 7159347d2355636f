"""Compiles kernels ahead of time, for a baseline processor, so that programs start at once.

Numba chooses its processor on import, so the work is shared among new processes.
"""

import importlib
import logging
import os
import pkgutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from numba.core.errors import NumbaError

from footwork.errors import FootworkError
from footwork.jit.caching import SHIPPED
from footwork.jit.compiling import KERNELS, Kernel
from footwork.jit.processors import BASELINE
from footwork.modes.mode import Mode, transitions_of
from footwork.modes.registry import BUILT_IN
from footwork.modes.running import mode_call, transition_call

# With what they import, these define every kernel but the GPU's.
_MODULES = (
    "footwork.world.sensing",
    "footwork.formats.decimals",
    "footwork.physics.cutting",
    "footwork.matching",
    "footwork.navigation.coaching",
    "footwork.net",
    "footwork.fitting.response",
)
_MOST_PROCESSES = 4  # Each repeats some of the others' work, and takes 0.5 GB.


def precompile(modes: Sequence[type[Mode]] = (), folder: Path = SHIPPED) -> None:
    """Put the built-in kernels in a folder, and those of some modes that can be imported."""
    environment = os.environ | {
        "PYTHONIOENCODING": "utf-8",
        "NUMBA_CPU_NAME": BASELINE,
        "NUMBA_CPU_FEATURES": "",
        "NUMBA_BOUNDSCHECK": "0",
        "NUMBA_DISABLE_JIT": "0",
    }
    shares = min(os.cpu_count() or 1, _MOST_PROCESSES)
    names = [f"{mode.__module__}:{mode.__qualname__}" for mode in modes]

    def run(share: int) -> subprocess.CompletedProcess[str]:
        # Not by PYTHONPATH, from which pip's build environment removes an editable install.
        program = (
            f"import sys; sys.path[:] = {sys.path!a}\n"
            f"from {__name__} import compile_share\n"
            f"compile_share({str(folder)!a}, {share}, {shares}, {names!a})"
        )
        command = [sys.executable, "-"]
        return subprocess.run(
            command, input=program, env=environment, capture_output=True, encoding="utf-8"
        )

    with ThreadPoolExecutor(shares) as threads:
        for done in threads.map(run, range(shares)):
            if done.returncode:
                raise FootworkError(
                    done.stderr.strip() or f"compiling ended with {done.returncode}"
                )


def all_kernels(modes: Iterable[type[Mode]] = ()) -> list[Kernel]:
    for module in _MODULES:
        importlib.import_module(module)
    for mode in [*BUILT_IN.values(), *modes]:
        mode_call(mode)
        for transition in transitions_of(mode):
            transition_call(mode, transition)
    # A shared routine can be a kernel as well, and two processes must not write one file.
    return list({kernel.py_func: kernel for kernel in KERNELS}.values())


def compile_share(folder: str, share: int, shares: int, names: list[str]) -> None:
    """The work of one process."""
    logging.getLogger("footwork").setLevel(logging.ERROR)
    try:
        for kernel in all_kernels(map(pkgutil.resolve_name, names))[share::shares]:
            kernel.copy_to(Path(folder))
    except (FootworkError, NumbaError) as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"cannot write {folder}: {error.strerror}")
