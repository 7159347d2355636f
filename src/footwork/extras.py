"""Optional dependencies, and the line that says how to get them."""

import importlib.util

from footwork.errors import InputError

_MODULES = {
    "physics": "rapier3d",
    "play": "panda3d",
    "ursina": "ursina",
    "lab": "viser",
    "train": "torch",
    "net": "aioquic",
    "rl": "gymnasium",
    "cluster": "distributed",
    "cuda": "numba_cuda",
}


def missing(extra: str, needed_by: str) -> str | None:
    """What to install, if `extra` is not there."""
    module = _MODULES[extra]
    if importlib.util.find_spec(module):
        return None
    return f"{needed_by} needs {module}: pip install 'footwork[{extra}]'"


def require(extra: str, needed_by: str) -> None:
    if message := missing(extra, needed_by):
        raise InputError(message)
