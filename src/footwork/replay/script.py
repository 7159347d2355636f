"""Timed inputs from a TOML file, given to every character of a crowd.

[[input]]
at = 0.5            # seconds
move = [1, 0, 0]    # held until another move
jump = true
"""

import dataclasses
import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from footwork import checks, files
from footwork.errors import InputError, unknown_name
from footwork.math import ZERO, Vec3
from footwork.modes.settings import Settings
from footwork.world.crowd import Crowd
from footwork.world.inside import simulation_of
from footwork.world.piece import piece_for

FORMAT_VERSION = 1
_AFTERWARDS = 2.0  # In s, to see what the last input does.
_TOSS = 4.0, 2.5  # Forward and upward, in m/s.

Input = dict[str, Any]
Checks = dict[str, Callable[[Any, str], Any]]

_KEYS: Checks = {
    "at": lambda value, name: checks.number(value, name, 0),
    "move": checks.vector,
    "look": checks.vector,
    "jump": checks.flag,
    "crouch": checks.flag,
    "press": lambda value, name: checks.instance(value, name, str),
    "launch": checks.vector,
    "impulse": checks.vector,
    "teleport": checks.vector,
    "carry": checks.flag,
    "ragdoll": checks.flag,
    "settings": lambda value, _: Settings.from_dict(value),
}


def load_script(path: files.PathLike) -> list[Input]:
    """The checked inputs of a file, in order of time."""
    document = files.read_toml(path)
    with files.naming(path):
        files.check_version(document.pop("version", FORMAT_VERSION), FORMAT_VERSION)
        for key in document.keys() - {"input"}:
            raise InputError(unknown_name("key", key, ["input", "version"]))
        if not (inputs := checked_inputs(document.get("input", []))):
            raise InputError("a script needs one or more [[input]] tables")
    return inputs


def seconds_of(script: list[Input]) -> float:
    """How long it is run for, unless that is given."""
    return float(script[-1]["at"] + _AFTERWARDS)


def checked_inputs(tables: object) -> list[Input]:
    if not (isinstance(tables, list) and all(isinstance(table, dict) for table in tables)):
        raise InputError("input must be one or more [[input]] tables")
    inputs = []
    for number, table in enumerate(tables, 1):
        with files.naming(f"input {number}"):
            inputs.append(checked_table(table, _KEYS))
            if "at" not in table:
                raise InputError("needs 'at', its time in seconds")
    return sorted(inputs, key=lambda each: each["at"])


def checked_table(table: dict[str, Any], keys: Checks) -> dict[str, Any]:
    for key in table.keys() - keys.keys():
        raise InputError(unknown_name("key", key, keys))
    return {key: keys[key](value, key) for key, value in table.items()}


class ScriptPlayer:
    def __init__(
        self, inputs: Iterable[Input], crowd: Crowd, tick_rate: float, animator: Any = None
    ) -> None:
        self._crowd, self._tick_rate, self._animator = crowd, tick_rate, animator
        self._due: dict[int, list[Input]] = {}
        self.move: Vec3 = ZERO
        """The stick, as it is being held."""
        for each in inputs:
            self.add(each)

    @property
    def inputs(self) -> list[Input]:
        return [each for tick in sorted(self._due) for each in self._due[tick]]

    def add(self, given: Input) -> None:
        if "press" in given:  # So that a wrong name is found before the run.
            self._crowd.press(given["press"], False)
        if "ragdoll" in given:
            self._animator = self._animator or follower_of(self._crowd)
            self._animator.ragdoll(False)
        self._due.setdefault(math.ceil(given["at"] * self._tick_rate - 1e-6), []).append(given)

    def forget(self, ticks: range) -> None:
        for tick in ticks:
            self._due.pop(tick, None)

    def give_input(self, tick: int) -> None:
        """`tick` is how many have run."""
        for each in self._due.get(tick, ()):
            self._obey(each)
        self._crowd.move(self.move)

    def _obey(self, given: Input) -> None:
        crowd, self.move = self._crowd, given.get("move", self.move)
        commands: dict[str, Callable[[Any], None]] = {
            "settings": lambda settings: setattr(crowd, "settings", settings),
            "teleport": crowd.teleport,
            "look": crowd.look,
            "jump": lambda pressed: crowd.jump() if pressed else crowd.stop_jumping(),
            "crouch": crowd.crouch,
            "press": crowd.press,
            "launch": crowd.launch,
            "impulse": crowd.add_impulse,
            "carry": lambda wanted: _pick_up_the_nearest(crowd) if wanted else _toss(crowd),
            "ragdoll": lambda limp: self._animator.ragdoll() if limp else self._animator.get_up(),
        }
        for key, command in commands.items():
            if key in given:
                command(given[key])


def follower_of(characters: Any) -> Any:
    """A mannequin with no root motion, which would take a run made without one off its path."""
    from footwork.animation import Animator, StateMachine, mannequin

    states = [
        dataclasses.replace(state, driver="in-place") if state.driver == "root-motion" else state
        for state in mannequin().states
    ]
    return Animator(characters, StateMachine(states))


def _pick_up_the_nearest(crowd: Crowd) -> None:
    simulation = simulation_of(crowd)
    props = [
        piece_for(simulation, plan) for plan in sorted(simulation.scene.props, key=lambda p: p.id)
    ]
    if props:
        ways = crowd.positions[:, None] - np.array([prop.center for prop in props])
        crowd.pick_up([props[index] for index in np.linalg.norm(ways, axis=2).argmin(axis=1)])


def _toss(crowd: Crowd) -> None:
    crowd.throw(_TOSS[0] * crowd.facings + _TOSS[1] * crowd.ups)
