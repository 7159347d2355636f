"""`Skeleton`: named joints in a tree, and which of them are hips and legs."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from footwork import checks
from footwork.errors import InputError
from footwork.formats.motion import Bones, SkinPart, check_size
from footwork.math import quaternions
from footwork.math.rotations import Floats
from footwork.rig.naming import Leg, find_body, lineage


class Skeleton:
    """Joints with a rest pose, in metres with Y up. A parent comes before its children.

    `parents` are indices, -1 for a root. `offsets` (n, 3) and `rotations` (n, 4) place each joint
    in its parent. Hips and legs are found by their names; `joints` names any of `hips`,
    `left_thigh`, `left_knee`, `left_ankle`, `left_toe` and the same on the right.
    `names` has one for each joint, in that order.
    """

    def __init__(
        self,
        names: Sequence[str],
        parents: Sequence[int],
        offsets: ArrayLike,
        rotations: ArrayLike | None = None,
        *,
        joints: Mapping[str, str] | None = None,
    ) -> None:
        self.names = tuple(map(str, checks.items(names, "names")))
        parents = checks.items(parents, "parents")
        check_size(1, count := len(self.names))
        if not count or len(set(self.names)) != count or len(parents) != count:
            raise InputError("a skeleton needs one or more different names, and a parent for each")
        self.parents = tuple(
            checks.count(parent, f"the parent of {self.names[joint]!r}", -1, joint - 1)
            for joint, parent in enumerate(parents)
        )
        self.offsets = frozen(checks.floats(offsets, "offsets", count, 3))
        unturned = np.tile(quaternions.IDENTITY, (count, 1))
        self.rotations = checked_rotations(unturned if rotations is None else rotations, count)
        self.hips: int
        """The index of the joint that both legs hang from, or else of the first."""
        self.legs: tuple[Leg, ...]
        """The left and the right, or none if they were not found."""
        self.hips, self.legs = find_body(self.names, self.parents, {} if joints is None else joints)
        self._tips = np.zeros((count, 3))
        self._skin: tuple[SkinPart, ...] = ()

    def index(self, name: str) -> int:
        """A joint's row, by its name."""
        return self.names.index(checks.known(name, "joint", self.names))

    @cached_property
    def leg_length(self) -> float:
        """From a thigh's joint through the knee to the ankle, in m; 0 with no legs."""
        joints = self._rest[0][[leg[:3] for leg in self.legs] or [(0, 0, 0)]]
        return float(np.linalg.norm(np.diff(joints, axis=1), axis=2).sum(axis=1).mean())

    @cached_property
    def _rest(self) -> tuple[Floats, Floats]:
        return self._posed(self.offsets, self.rotations)

    @cached_property
    def _generations(self) -> list[tuple[NDArray[np.intp], NDArray[np.intp]]]:
        """The joints at each depth below the roots, with their parents."""
        depths = np.array([len(lineage(self.parents, joint)) for joint in range(len(self))])
        rows = [np.flatnonzero(depths == depth) for depth in range(2, depths.max() + 1)]
        return [(joints, np.take(self.parents, joints)) for joints in rows]

    @property
    def _roots(self) -> list[int]:
        return [joint for joint, parent in enumerate(self.parents) if parent < 0]

    @property
    def _toes(self) -> list[int]:
        return [leg.toe for leg in self.legs]

    @property
    def _bones(self) -> Bones:
        return Bones(
            list(self.names),
            list(self.parents),
            self.offsets,
            self.rotations,
            self._tips,
            self._skin,
        )

    def _posed(self, translations: Floats, rotations: Floats) -> tuple[Floats, Floats]:
        """From each joint's place in its parent, (..., joints, 3 and 4), to that in the whole."""
        positions, turns = translations.copy(), rotations.copy()
        for joints, parents in self._generations:
            above = turns[..., parents, :]
            offsets = quaternions.rotate(above, translations[..., joints, :])
            positions[..., joints, :] = positions[..., parents, :] + offsets
            turns[..., joints, :] = quaternions.multiply(above, rotations[..., joints, :])
        return positions, turns

    def _unposed(self, positions: Floats, rotations: Floats) -> tuple[Floats, Floats]:
        """The reverse of `_posed`."""
        parents, has_parent = list(self.parents), np.array(self.parents)[:, None] >= 0
        back = quaternions.inverse(
            np.where(has_parent, rotations[..., parents, :], quaternions.IDENTITY)
        )
        offsets = positions - positions[..., parents, :] * has_parent
        return quaternions.rotate(back, offsets), quaternions.multiply(back, rotations)

    def _moved(
        self, translations: Floats, rotations: Floats, turn: Floats, shift: ArrayLike = 0.0
    ) -> tuple[Floats, Floats]:
        """A pose, or one for each frame, turned about the origin and then shifted."""
        translations, rotations, turn = translations.copy(), rotations.copy(), turn[..., None, :]
        shift = np.atleast_1d(shift)[..., None, :]
        translations[..., self._roots, :] = (
            quaternions.rotate(turn, translations[..., self._roots, :]) + shift
        )
        rotations[..., self._roots, :] = quaternions.multiply(turn, rotations[..., self._roots, :])
        return translations, rotations

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"<Skeleton of {len(self)} joints>"


def frozen(array: Floats) -> Floats:
    copy = np.array(array, float)
    copy.flags.writeable = False
    return copy


def checked_rotations(given: ArrayLike, *shape: int | None) -> Floats:
    rotations = checks.floats(given, "rotations", *shape, 4)
    if not rotations.any(axis=-1).all():
        raise InputError("rotations must not hold a quaternion of length zero")
    return frozen(quaternions.unit(rotations))
