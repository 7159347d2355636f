"""An agent's actions: a stick and buttons, or one choice among a few of those."""

from typing import Any

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray

from footwork import checks
from footwork.errors import InputError
from footwork.math.portable import dot
from footwork.math.rotations import Floats

_GENTLE, _BRISK = 0.6, 1.5  # A share of the stick, and m/s.
_HALF = 0.5**0.5
_STICKS = [(0, 0), (0, 1), (_HALF, _HALF), (1, 0), (_HALF, -_HALF)]
_STICKS += [(0, -1), (-_HALF, -_HALF), (-1, 0), (-_HALF, _HALF)]


class ActionSet:
    """The choices are to stand, eight ways clockwise from ahead, and ahead with each button."""

    def __init__(self, buttons: int, are_discrete: bool) -> None:
        self.are_discrete, self._size = are_discrete, 2 + buttons
        self._choices = np.zeros((len(_STICKS) + buttons, self._size))
        self._choices[:, :2] = _STICKS + [_STICKS[1]] * buttons
        self._choices[len(_STICKS) :, 2:] = np.eye(buttons)
        self.space: Space[Any] = spaces.Box(-1, 1, (self._size,), np.float32)
        if are_discrete:
            self.space = spaces.Discrete(len(self._choices))

    def checked(self, given: Any, count: int | None) -> Floats:
        """Rows of stick and buttons. With no count, it is one agent's action."""
        name, rows = ("the action", ()) if count is None else ("the actions", (count,))
        if not self.are_discrete:
            return np.clip(checks.floats(given, name, *rows, self._size), -1, 1).reshape(
                -1, self._size
            )
        choices = checks.floats([given] if count is None else given, name, count or 1)
        if not np.isin(choices, np.arange(len(self._choices))).all():
            raise InputError(f"{name} must be whole numbers from 0 to {len(self._choices) - 1}")
        return self._choices[choices.astype(np.intp)]

    def nearest_to(self, sticks: Floats, velocities: Floats) -> NDArray[Any]:
        if not self.are_discrete:
            return np.pad(sticks, ((0, 0), (0, self._size - 2))).clip(-1, 1).astype(np.float32)
        # It stands only to slow down, or it would stay where a gentle push was wanted.
        is_braking = (dot(sticks, sticks) < _GENTLE**2) & (dot(velocities, velocities) > _BRISK**2)
        return np.where(
            is_braking, 0, 1 + dot(sticks[:, None], np.array(_STICKS[1:])).argmax(axis=1)
        )
