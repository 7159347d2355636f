"""`BlendSpace`: clips placed by speed or velocity, and mixed by where a character is."""

import itertools
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import Delaunay, QhullError

from footwork import checks
from footwork.errors import InputError
from footwork.math import portable
from footwork.rig.clip import Clip
from footwork.rig.root_motion import mean_velocity
from footwork.rig.skeleton import Skeleton

_MOST_CLIPS = 64
_ASIDE = 0.35  # The sine of the angle beyond which a clip does not go forward.


class BlendSpace:
    """Clips that are blended by a character's speed, or by its velocity, with their steps in time.

    `at` places them, in m/s: (n,) speeds, or (n, 2) velocities as (rightward, forward). Left out,
    each is placed by its own motion: by speed if all go forward, and otherwise by velocity.
    `clips` is a tuple of them, in the order of `at`.
    """

    def __init__(self, clips: Iterable[Clip], at: ArrayLike | None = None) -> None:
        given = checks.items(clips, "clips")
        self.clips = tuple(checks.instance(clip, "each clip", Clip) for clip in given)
        checks.count(len(self.clips), "the number of clips", 1, _MOST_CLIPS)
        self._is_by_motion = at is None
        if at is None:
            at = np.array([mean_velocity(clip._extracted)[::2] * (-1, 1) for clip in self.clips])
            speeds = np.linalg.norm(at, axis=1)
            is_forward = (np.abs(at[:, 0]) <= _ASIDE * at[:, 1]) | (speeds < 0.05)
            at = speeds if is_forward.all() else at
        self._is_planar = checks.axes(at, "at") == 2
        self.at = checks.floats(at, "at", len(self.clips), *[2] * self._is_planar).copy()
        self._places = self.at if self._is_planar else np.outer(self.at, (0, 1))
        for first, second in itertools.combinations(range(len(self.clips)), 2):
            if portable.length(self._places[first] - self._places[second]) < 1e-3:
                names = self.clips[first].name, self.clips[second].name
                raise InputError(
                    f"{names[0]!r} and {names[1]!r} are both at {self.at[first].round(3)} m/s"
                )

    def _on(self, skeleton: Skeleton) -> "BlendSpace":
        """Retargeted. Clips placed by their motion are placed anew, since their speeds change."""
        if all(clip.skeleton is skeleton for clip in self.clips):
            return self
        clips = [clip.retarget(skeleton) for clip in self.clips]
        return BlendSpace(clips, None if self._is_by_motion else self.at)

    def _cells(self) -> list[list[int]]:
        """Triangles of clips. On a line, one corner of each comes twice."""
        try:
            return list(Delaunay(self._places).simplices.tolist())
        except QhullError:
            order = np.argsort(self._places[:, np.ptp(self._places, axis=0).argmax()]).tolist()
            return [[first, second, second] for first, second in itertools.pairwise(order)] or [
                [0, 0, 0]
            ]

    def __repr__(self) -> str:
        return f"<BlendSpace of {', '.join(clip.name for clip in self.clips)}>"
