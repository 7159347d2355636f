import numpy as np
import pytest
from hypothesis import given
from properties import SEEDS, examples
from pytest import approx
from scipy.spatial.transform import Rotation, Slerp

import footwork as fw
from footwork.math.poses import rotation_of
from footwork.math.quaternions import from_matrices


def same(quaternion, rotation):
    return (Rotation.from_quat(quaternion) * rotation.inv()).magnitude() < 1e-9


def test_one_matrix_and_many_give_the_same_turns():
    half_turns = Rotation.from_rotvec(np.pi * np.eye(3))
    turns = Rotation.concatenate([half_turns, Rotation.random(50, rng=0)])
    for turn, of_many in zip(turns, from_matrices(turns.as_matrix()), strict=True):
        assert same(of_many, turn) and same(
            rotation_of(*map(fw.Vec3._make, turn.as_matrix().T)), turn
        )


@examples(50)
@given(SEEDS)
def test_they_agree_with_scipy(seed):
    random = np.random.default_rng(seed)
    turns, (a, b), share = (
        Rotation.random(2, rng=random),
        random.normal(size=(2, 3)),
        random.random(),
    )
    first, second = (fw.Quaternion(*each) for each in turns.as_quat().tolist())
    assert same(second * first, turns[1] * turns[0]) and same(
        tuple(second) * first, turns[1] * turns[0]
    )
    assert same(first.inverse(), turns[0].inv()) and same(
        first.slerp(second, share), Slerp([0, 1], turns)(share)
    )
    assert first.rotate(a) == approx(turns[0].apply(a)) and first * np.array([a, b]) == approx(
        turns[0].apply([a, b])
    )
    assert same(fw.Quaternion.from_axis_angle(first.axis * 3, first.angle), turns[0])
    assert first.axis * first.angle == approx(turns[0].as_rotvec(degrees=True))
    shortest = Rotation.align_vectors([b], [a])[0]
    assert same(fw.Quaternion.between(a, b), shortest)
    assert fw.Vec3(*a).angle_to(b) == approx(np.degrees(shortest.magnitude()))
    assert fw.Vec3(*a).lerp(b, share).distance_to(a) == approx(share * np.linalg.norm(b - a))


@pytest.mark.parametrize("way", [(1, 0, 0), (0, 2, 0), (0, 0, -1), (1, 2, 3)])
def test_between_the_same_and_opposite_directions(way):
    way = fw.Vec3(*way)
    assert fw.Quaternion.between(way, way) == (0, 0, 0, 1)
    assert fw.Quaternion.between(way, -way) * way == approx(-way)
    with pytest.raises(fw.InputError, match="end must be finite and not zero"):
        fw.Quaternion.between(way, (0, 0, 0))
