"""What frames are compared by."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

import numpy as np

from footwork import checks
from footwork.errors import InputError
from footwork.matching.takes import RATE
from footwork.math import quaternions
from footwork.math.rotations import Floats
from footwork.rig.clip import Clip
from footwork.rig.naming import words_of
from footwork.rig.skeleton import Skeleton

GROUPS = ("path", "facing", "positions", "velocities", "hips")
LONGEST_PATH = 2.0
MOST_TIMES, MOST_JOINTS = 6, 10

_UP = (0, 1, 0)
_CONSTANT = 1e-6  # A group that varies less is not scaled up, as that would be its rounding.
# The least spread of the facing. That of straight walks is only their wobble, and scaled up it
# would outweigh the pose whenever the stick asks for a turn.
_LEAST_TURNING = 0.15
_LAST_MOMENT = 6  # Frames whose velocity is carried on past a clip's end.


@dataclass(frozen=True)
class Features:
    """Five groups of numbers, as seen from the root, and the weight of each."""

    _: KW_ONLY
    times: Sequence[float] = (1 / 3, 2 / 3, 1.0)
    """Seconds ahead at which the path and the facing are compared."""
    joints: Sequence[str] = ()
    """Whose positions and velocities are compared; by default, both ankles and the head."""
    path: float = 4.0
    """The weight of where the root will be."""
    facing: float = 0.7
    """The weight of which way it will face."""
    positions: float = 2.0
    """The weight of the joints' positions."""
    velocities: float = 1.0
    """The weight of the joints' velocities."""
    hips: float = 1.5
    """The weight of the hips' velocity."""

    def __post_init__(self) -> None:
        times = checks.floats(self.times, "times", None)
        is_rising = (np.diff(times, prepend=0) > 0).all()
        if not (is_rising and 0 < len(times) <= MOST_TIMES and times[-1] <= LONGEST_PATH):
            raise InputError(
                f"times must be 1 to {MOST_TIMES} rising numbers from above 0 to {LONGEST_PATH:g} s"
            )
        joints = tuple(checks.names(self.joints, "joints"))
        checks.count(len(joints), "the number of joints", 0, MOST_JOINTS)
        weights = {name: checks.number(getattr(self, name), name, 0, 1000) for name in GROUPS}
        if not any(weights.values()):
            raise InputError("the weights must not all be 0")
        vars(self).update(times=tuple(times.tolist()), joints=joints, **weights)

    @property
    def groups(self) -> dict[str, slice]:
        """Where each lies in a feature vector."""
        ahead, joints = 2 * len(self.times), 3 * (len(self.joints) or 3)
        ends = np.cumsum([0, ahead, ahead, joints, joints, 3]).tolist()
        return {name: slice(*ends[row : row + 2]) for row, name in enumerate(GROUPS)}

    @property
    def size(self) -> int:
        """How many numbers a frame has."""
        return int(self.groups["hips"].stop)

    def _joints_in(self, skeleton: Skeleton) -> list[int]:
        named = [skeleton.index(name) for name in self.joints]
        heads = [joint for joint, name in enumerate(skeleton.names) if "head" in words_of(name)]
        head = heads[0] if heads else int(skeleton._rest[0][:, 1].argmax())
        return named or [*(leg.ankle for leg in skeleton.legs), head]

    def _of(self, take: Clip) -> Floats:
        """(frames, size), unscaled."""
        root, skeleton, joints = root_of(take), take.skeleton, self._joints_in(take.skeleton)
        back = quaternions.about(_UP, -root[:, 3:])
        ahead = root_at(take, np.arange(take.frames)[:, None] + np.array(self.times, float) * RATE)
        turns = ahead[..., 3] - root[:, 3:]
        places = skeleton._posed(take._translations, take._rotations)[0][
            :, [*joints, skeleton.hips]
        ]

        def after(frames: int) -> Floats:
            """Where the joints then are, from the root now. At an end, by the frame beside it."""
            rows = np.arange(take.frames) + frames
            rows = rows if take.loop else np.clip(rows, 0, take.frames - 1)
            then = root_at(take, rows[:, None].astype(float))
            own = places[rows % (take.frames - 1) if take.loop else rows]
            world = quaternions.rotate(quaternions.about(_UP, then[..., 3]), own) + then[..., :3]
            return quaternions.rotate(back, world - root[:, None, :3])

        velocities = (after(1) - after(-1)) * (RATE / 2)
        velocities[[] if take.loop else [0, -1]] *= 2
        parts = [
            quaternions.rotate(back, ahead[..., :3] - root[:, None, :3])[..., ::2],
            np.stack([np.sin(turns), np.cos(turns)], axis=2),
            places[:, :-1],
            velocities,
        ]
        return np.hstack([part.reshape(take.frames, -1) for part in parts])

    def _factors(self, values: Floats) -> Floats:
        """What gives each group its weight for its spread.

        The path has a spread at each time, or its far end would outweigh the way it goes now.
        """
        factors, spreads = np.empty(self.size), values.std(axis=0)
        for name, columns in self.groups.items():
            parts = spreads[columns].reshape(len(self.times) if name == "path" else 1, -1)
            spread = parts.mean(axis=1).repeat(parts.shape[1])
            spread = np.maximum(spread, _LEAST_TURNING * (name == "facing"))
            factors[columns] = getattr(self, name) / np.where(spread > _CONSTANT, spread, 1.0)
        return factors


def root_of(take: Clip) -> Floats:
    assert take._root is not None
    return take._root


def root_at(take: Clip, frames: Floats) -> Floats:
    """The root's place and turn, (..., 4). A loop goes round again, and others straight on."""
    root, last = root_of(take), take.frames - 1
    first, count = int(min(frames.min(), 0)), int(frames.max()) + 2
    steps = root_steps(take)
    if take.loop:
        rows = np.arange(first, count) % last
    else:
        onward = steps[-_LAST_MOMENT:].mean(axis=0) * (1, 1, 1, 0)
        steps, rows = np.vstack([steps[:last], onward]), np.minimum(np.arange(count), last)
    yaws = np.cumsum(np.append(0, steps[rows, 3]))
    yaws += root[0, 3] - yaws[-first]
    moves = quaternions.rotate(quaternions.about(_UP, yaws[:-1]), steps[rows, :3])
    places = np.cumsum(np.vstack([np.zeros(3), moves]), axis=0)
    path = np.column_stack([places - places[-first] + root[0, :3], yaws])
    return np.stack([np.interp(frames - first, np.arange(len(path)), c) for c in path.T], axis=-1)


def root_steps(take: Clip) -> Floats:
    """From each frame to the next, (frames, 4): the move as the root sees it, and the turn."""
    root = root_of(take)
    steps = np.diff(root, axis=0)
    steps[:, :3] = quaternions.rotate(quaternions.about(_UP, -root[:-1, 3]), steps[:, :3])
    return np.vstack([steps, steps[0 if take.loop else -1]])
