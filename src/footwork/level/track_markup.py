"""The tracks of a marked object: from its points, from its lines, or along its mesh."""

import math
from collections import defaultdict
from typing import Any

import numpy as np

from footwork import checks
from footwork.errors import InputError
from footwork.level.spline import Spline
from footwork.level.tracks import RADII, SMOOTH_KINDS, Track, checked_track
from footwork.math.portable import dot
from footwork.math.rotations import Floats

_SHAPE = ("points", "closed", "smooth", "corners", "reverse", "radius", "platform")
TRACK_KEYS: dict[str, tuple[str, ...]] = dict.fromkeys(RADII, _SHAPE) | {
    "ledge": (*_SHAPE, "braced"),
    "ladder": (*_SHAPE, "front"),
    "track": (*_SHAPE, "front", "use"),
}
_STRAIGHT_KINDS = ("ladder", "vertical_pole", "horizontal_pole", "tightrope")
_MODELLED_CORNER = math.cos(math.radians(30))

OrientedBox = tuple[Floats, Floats, Floats]
"""A middle, axes as columns, and half sizes."""


def tracks_of(
    kind: str, name: str, keys: dict[str, Any], lines: list[Floats], box: OrientedBox | None
) -> list[Track]:
    if kind == "track" and "use" not in keys:
        raise InputError("needs the key 'use': the kind of track that your mode looks for")
    kind, radius = keys.get("use", kind), keys.get("radius")
    if "points" in keys:
        chains = [checks.floats(keys["points"], "points", None, 3)]
    elif lines:
        chains = _chains(np.concatenate(lines))
    elif box and kind in _STRAIGHT_KINDS:
        middle, axes, half = box
        reach = axes[:, half.argmax()] * half.max()
        chains = [np.array([middle - reach, middle + reach])]
        radius = float(half.min()) if radius is None else radius
    else:
        raise InputError("needs the key 'points', or lines in glTF (Blender: Loose Edges)")

    tracks = []
    for chain in chains:
        corners = keys.get("corners", () if "points" in keys else _sharp_turns(chain))
        if checks.flag(keys.get("reverse", False), "reverse"):
            chain, corners = chain[::-1], _from_the_other_end(corners)
        spline = Spline(
            chain,
            closed=keys.get("closed", False),
            smooth=keys.get("smooth", kind in SMOOTH_KINDS),
            corners=corners,
        )
        tracks.append(
            checked_track(kind, spline, name, radius, keys.get("braced"), keys.get("front"))
        )
    return tracks


def _from_the_other_end(corners: Any) -> Any:
    is_list = isinstance(corners, list | tuple) and all(type(each) is int for each in corners)
    return [-1 - each for each in corners] if is_list else corners


def _sharp_turns(chain: Floats) -> list[int]:
    """A modelled line has no marked corners, so those that were plainly meant are kept."""
    steps = np.diff(chain, axis=0)
    steps /= np.linalg.norm(steps, axis=1, keepdims=True)
    turns = dot(np.roll(steps, 1, axis=0), steps)
    return list(np.flatnonzero(turns < _MODELLED_CORNER).tolist())


def _chains(segments: Floats) -> list[Floats]:
    """Segments joined end to end, whatever their order. Each runs the way of its first one."""
    checks.floats(segments, "its lines", None, 2, 3)
    points, ends = np.unique(segments.reshape(-1, 3) + 0.0, axis=0, return_inverse=True)
    pairs = [(a, b) for a, b in ends.reshape(-1, 2).tolist() if a != b]
    if not pairs:
        raise InputError("its lines have no length")
    neighbours: dict[int, set[int]] = defaultdict(set)
    for first, second in pairs:
        neighbours[first].add(second)
        neighbours[second].add(first)
    for point, others in neighbours.items():
        if len(others) > 2:
            place = ", ".join(f"{x:g}" for x in points[point])
            raise InputError(f"its lines branch at ({place}); make each branch an object")

    def walk(point: int, onward: int | None = None) -> list[int]:
        passed = []
        while neighbours[point]:
            onward = min(neighbours[point]) if onward is None else onward
            neighbours[point].remove(onward)
            neighbours[onward].remove(point)
            passed.append(onward)
            point, onward = onward, None
        return passed

    chains = []
    for first, second in pairs:
        if second in neighbours[first]:
            ahead = walk(first, second)
            chains.append(points[[*walk(first)[::-1], first, *ahead]])
    return chains
