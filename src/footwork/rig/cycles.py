"""Cuts a seamless loop out of a take."""

import math
from typing import Generic, NamedTuple

import numpy as np

from footwork.errors import InputError
from footwork.math import portable, quaternions
from footwork.math.rotations import Floats
from footwork.rig import editing, gait, root_motion
from footwork.rig.flaws import find_flaws, sound_parts
from footwork.rig.poses import Poses, Take

_SHORTEST_STRIDE, _LONGEST_STRIDE = 0.35, 2.5  # In s.
_SHORTEST_IDLE, _LONGEST_IDLE = 1.0, 4.0
_STANDING = 0.15  # In m/s.
_SEAM_SECONDS = 0.1  # A difference of velocity counts as the distance that it makes in this time.
_ON_AN_AXIS = math.radians(20)


class Cycle(NamedTuple, Generic[Take]):
    seam: float  # How far apart its two ends were, in m, were it a person's size.
    clip: Take


def best_cycle(take: Take) -> Cycle[Take]:
    if not take.skeleton.legs:
        raise InputError(f"{take._label}: its legs were not found; name them with `joints`")
    if cycle := find_cycle(take):
        return cycle
    raise InputError(f"{take._label}: it has no whole stride, and does not stand for a second")


def find_cycle(take: Take) -> Cycle[Take] | None:
    parts = [
        root_motion.extracted(part, {"vertical"}) if part._root is None else part
        for _, part in sound_parts(take, find_flaws(take))
    ]
    for ranges_in in (_strides, _stands):
        if found := [_best_of(part, ranges) for part in parts if (ranges := ranges_in(part))]:
            return min(found, key=lambda cycle: cycle.seam)
    return None


def _best_of(take: Take, ranges: list[tuple[int, int]]) -> Cycle[Take]:
    first, last = np.array(ranges).T
    seams = _seams(take, first, last)
    best = int(seams.argmin())
    return Cycle(float(seams[best]), _looped(editing.frames_of(take, first[best], last[best])))


def _strides(take: Poses) -> list[tuple[int, int]]:
    """From a contact's middle to about the same foot's next, with one of the other between."""
    assert take._root is not None
    steps = sorted(
        (sum(span) // 2, foot)
        for foot in (0, 1)
        for span in gait.spans(gait.label_contacts(take)[:, foot], False)
    )
    ranges, slack = [], max(round(0.07 * take.frame_rate), 1)
    for (first, foot), (_, other), (last, again) in zip(steps, steps[1:], steps[2:], strict=False):
        seconds = (last - first) / take.frame_rate
        speed = portable.length(take._root[last, :3] - take._root[first, :3]) / max(seconds, 1e-9)
        if (
            foot == again != other
            and _SHORTEST_STRIDE < seconds < _LONGEST_STRIDE
            and speed > 2 * _STANDING * take.skeleton._size
        ):
            ranges += [
                (first, end) for end in range(last - slack, min(last + slack + 1, take.frames))
            ]
    return ranges


def _stands(take: Poses) -> list[tuple[int, int]]:
    lifted = np.cumsum(~gait.label_contacts(take).all(axis=1))
    marks = np.arange(0, take.frames, max(round(0.1 * take.frame_rate), 1))
    for seconds in np.arange(_LONGEST_IDLE, _SHORTEST_IDLE / 2, -_SHORTEST_IDLE):
        length = round(seconds * take.frame_rate)
        starts = marks[marks + length < take.frames]
        if ranges := [
            (s, s + length) for s in starts[lifted[starts + length] == lifted[starts]].tolist()
        ]:
            return ranges
    return []


def _seams(
    take: Poses, first: np.typing.NDArray[np.intp], last: np.typing.NDArray[np.intp]
) -> Floats:
    """The mean distance between the joints at two frames, with their velocities and any turn."""
    assert take._root is not None
    pose = take.skeleton._posed(take._translations, take._rotations)[0]
    world_velocities = np.gradient(take._world[0], axis=0) * take.frame_rate
    back = quaternions.about((0, 1, 0), -take._root[:, 3:])
    reach = quaternions.rotate(back, world_velocities) * _SEAM_SECONDS
    gaps = sum(
        np.linalg.norm(each[first] - each[last], axis=2).mean(axis=1) for each in (pose, reach)
    )
    return np.asarray(
        gaps / take.skeleton._size + 0.3 * np.abs(take._root[first, 3] - take._root[last, 3])
    )


def _looped(cut: Take) -> Take:
    """It goes straight and steadily from the origin, facing +Z, and its seam is spread over it."""
    skeleton, positions = cut.skeleton, cut._world[0]
    shares = np.linspace(0, 1, cut.frames)[:, None]
    hips = positions[:, skeleton.hips] * (1, 0, 1)
    travel, yaw = hips[-1] - hips[0], np.unwrap(root_motion.headings(skeleton, positions)).mean()
    is_standing = portable.length(travel) < _STANDING * skeleton._size * cut.duration
    askew = (math.atan2(travel[0], travel[2]) - yaw + math.pi / 4) % (math.pi / 2) - math.pi / 4
    yaw += askew if abs(askew) < _ON_AN_AXIS and not is_standing else 0.0
    travel *= not is_standing
    path = shares * travel + (hips - shares * travel).mean(axis=0)
    toes = positions[:, skeleton._toes, 1]
    path[:, 1] = (
        np.median(toes[planted] if (planted := gait.label_contacts(cut)).any() else toes)
        - skeleton._stance.toe_height
    )
    cycle = root_motion.with_root(cut, np.column_stack([path, np.full(cut.frames, yaw)]))

    translations, rotations = cycle._translations, cycle._rotations
    turns = quaternions.to_turns(
        quaternions.multiply(rotations[0], quaternions.inverse(rotations[-1]))
    )
    spread = shares[..., None] - 0.5
    forward = quaternions.rotate(quaternions.about((0, 1, 0), -yaw), travel)
    return cycle._with(
        _translations=translations + (translations[0] - translations[-1]) * spread,
        _rotations=quaternions.multiply(quaternions.from_turns(turns * spread), rotations),
        _root=np.column_stack([shares * forward, 0 * shares]),
        _path=None,
        _contacts=None,
        loop=True,
    )
