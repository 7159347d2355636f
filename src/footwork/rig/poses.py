"""`Poses`: the frames of a clip, which its edits and analyses work on."""

import copy
from functools import cached_property
from typing import Any, Self, TypeVar, cast, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from footwork import checks
from footwork.errors import InputError
from footwork.formats.motion import Origin
from footwork.math import portable, quaternions
from footwork.math.rotations import UP_OF, Axis, Floats
from footwork.rig.joints import checked_rotations, without_cached
from footwork.rig.skeleton import Skeleton

Y_TO_Z = quaternions.about((1, 0, 0), np.pi / 2)


class Poses:
    def __init__(
        self,
        skeleton: Skeleton,
        rotations: ArrayLike,
        translations: ArrayLike | None = None,
        *,
        frame_rate: float = 30.0,
        loop: bool = False,
        name: str = "clip",
        up: Axis = "y",
        origin: Origin = "captured",
    ) -> None:
        self.skeleton = checks.instance(skeleton, "skeleton", Skeleton)
        turns = checked_rotations(rotations, None, len(skeleton))
        if not len(turns):
            raise InputError("a clip needs at least one frame")
        places = np.tile(skeleton.offsets, (len(turns), 1, 1))
        if translations is not None and checks.axes(translations, "translations") == 2:
            places[:, 0] = checks.floats(translations, "translations", len(turns), 3)
        elif translations is not None:
            places = checks.floats(translations, "translations", len(turns), len(skeleton), 3)
        self.frame_rate, self.loop = (
            checks.number(frame_rate, "frame_rate", 0.01, 10_000),
            checks.flag(loop, "loop"),
        )
        self.name, self.up = str(name), checks.choice(up, "up axis", UP_OF)
        self.origin = cast(Origin, checks.choice(origin, "origin", get_args(Origin)))
        """A "captured" clip is levelled and centred for use, and an "authored" one is not."""
        self.notifies: tuple[tuple[float, str], ...] = ()
        """Times in s, and the kind of event that an `Animator` gives as it plays past each."""
        self.notes: tuple[str, ...] = ()
        """What loading found out or assumed, such as the file's unit."""
        if self.up == "z":
            places, turns = skeleton._moved(places, turns, quaternions.inverse(Y_TO_Z))
        self._translations, self._rotations = places, turns  # With Y up, and less the root motion.
        self._root: Floats | None = None  # (frames, 4): a place, and radians about Y.
        self._markers: tuple[float, ...] | None = None
        # These three are kept from the clip that it was retargeted from, or else worked out.
        self._path: Floats | None = None  # What `_root` will be, less any strides in place.
        self._stride: Floats | None = None  # The velocity of those.
        self._contacts: NDArray[np.bool_] | None = None
        self._source = ""

    @property
    def frames(self) -> int:
        """How many it has."""
        return len(self._rotations)

    @property
    def duration(self) -> float:
        """From the first frame to the last, in s."""
        return (self.frames - 1) / self.frame_rate

    @property
    def travel(self) -> float:
        """How far the hips go in the pose itself, level, from the first frame to the last, in m."""
        ends = self.skeleton._posed(self._translations[[0, -1]], self._rotations[[0, -1]])[0]
        return portable.length(np.diff(ends[:, self.skeleton.hips, ::2], axis=0)[0])

    def _with(self, **changes: Any) -> Self:
        changed = copy.copy(self)
        vars(changed).update(changes)
        return changed

    @property
    def _label(self) -> str:
        return f"{self._source}: clip {self.name!r}" if self._source else f"clip {self.name!r}"

    @cached_property
    def _whole(self) -> tuple[Floats, Floats]:
        """Translations and rotations with the root motion put back."""
        if self._root is None:
            return self._translations, self._rotations
        turns = quaternions.about((0, 1, 0), self._root[:, 3])
        return self.skeleton._moved(self._translations, self._rotations, turns, self._root[:, :3])

    @cached_property
    def _world(self) -> tuple[Floats, Floats]:
        return self.skeleton._posed(*self._whole)

    def _positions_once(self) -> Floats:
        """Those of `_world`, without keeping them. For many takes, that would triple the memory."""
        return self._with()._world[0]

    def __getstate__(self) -> dict[str, Any]:
        return without_cached(self)


Take = TypeVar("Take", bound=Poses)


def checked_notifies(given: Any, duration: float) -> tuple[tuple[float, str], ...]:
    """From kinds of event, each with a time or several."""
    notifies = []
    for kind, times in checks.mapping(given, "notifies").items():
        if not checks.instance(kind, "the kind of a notify", str):
            raise InputError("the kind of a notify must not be empty")
        listed = times if np.iterable(times) and not isinstance(times, str) else [times]
        for time in listed:
            time = checks.number(time, f"the time of {kind!r}", 0, duration + 1e-6)
            notifies.append((min(time, duration), kind))
    return tuple(sorted(notifies))
