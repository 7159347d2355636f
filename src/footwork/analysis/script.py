"""Timed inputs from a TOML file, given to every character of a crowd.

[[input]]
at = 0.5            # seconds
move = [1, 0, 0]    # held until another move
jump = true
"""

import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from footwork import checks, files
from footwork.errors import InputError, unknown_name
from footwork.math import ZERO
from footwork.world.crowd import Crowd

FORMAT_VERSION = 1


_KEYS: dict[str, Callable[[Any, str], Any]] = {
    "at": lambda value, name: checks.number(value, name, 0),
    "move": checks.vector,
    "look": checks.vector,
    "jump": checks.flag,
    "crouch": checks.flag,
    "press": lambda value, name: checks.instance(value, name, str),
    "launch": checks.vector,
    "impulse": checks.vector,
    "teleport": checks.vector,
}


def load_script(path: files.PathLike) -> list[dict[str, Any]]:
    """The checked inputs of a file, in order of time."""
    document = files.read_toml(path)
    with files.naming(path):
        files.check_version(document.pop("version", FORMAT_VERSION), FORMAT_VERSION)
        for key in document.keys() - {"input"}:
            raise InputError(unknown_name("key", key, ["input", "version"]))
        tables = document.get("input")
        if not (isinstance(tables, list) and tables and all(isinstance(t, dict) for t in tables)):
            raise InputError("a script needs one or more [[input]] tables")
        inputs = []
        for number, table in enumerate(tables, 1):
            with files.naming(f"input {number}"):
                for key in table.keys() - _KEYS.keys():
                    raise InputError(unknown_name("key", key, _KEYS))
                if "at" not in table:
                    raise InputError("needs 'at', its time in seconds")
                inputs.append({key: _KEYS[key](value, key) for key, value in table.items()})
    return sorted(inputs, key=lambda each: each["at"])


class ScriptPlayer:
    def __init__(self, inputs: list[dict[str, Any]], crowd: Crowd, tick_rate: float) -> None:
        self._crowd, self._move = crowd, ZERO
        self._due: dict[int, list[dict[str, Any]]] = defaultdict(list)
        for each in inputs:
            if "press" in each:  # So that a wrong name is found before the run.
                crowd.press(each["press"], False)
            self._due[math.ceil(each["at"] * tick_rate - 1e-6)].append(each)

    def give_input(self, tick: int) -> None:
        """`tick` is how many have run."""
        crowd = self._crowd
        commands: dict[str, Callable[[Any], None]] = {
            "teleport": crowd.teleport,
            "look": crowd.look,
            "jump": lambda pressed: crowd.jump() if pressed else crowd.stop_jumping(),
            "crouch": crowd.crouch,
            "press": crowd.press,
            "launch": crowd.launch,
            "impulse": crowd.add_impulse,
        }
        for each in self._due.get(tick, ()):
            self._move = each.get("move", self._move)
            for key, command in commands.items():
                if key in each:
                    command(each[key])
        crowd.move(self._move)
