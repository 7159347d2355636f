"""Posing's quick turns, against SciPy's."""

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from footwork.animation.turns import quick_turn_between, quick_turn_by
from footwork.math import Vec3


@pytest.mark.parametrize("angle", [0, 1e-9, 0.1, 0.999, 1.001, 3.1])
def test_a_turn_by_a_spin(angle):
    for spin in Rotation.random(10, 0).apply((angle, 0, 0)):
        assert quick_turn_by(Vec3(*spin)) == approx(Rotation.from_rotvec(spin).as_quat(), abs=1e-12)


@pytest.mark.parametrize("angle", [0, 1e-9, 1, 3.12, 3.14])
def test_a_turn_between_directions_of_any_length(angle):
    for length, axes in zip(
        np.logspace(-3, 3, 10), Rotation.random(10, 0).as_matrix(), strict=True
    ):
        turn = Rotation.from_rotvec(angle * axes[0])
        start, end = Vec3(*length * axes[1]), Vec3(*turn.apply(0.4 * axes[1]))
        assert quick_turn_between(start, end) == approx(turn.as_quat(), abs=1e-10)
