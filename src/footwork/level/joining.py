"""Joins tracks that meet end to end, as those of a modular kit do, into one whole."""

import dataclasses
import math
from collections.abc import Iterator, Sequence

import numpy as np

from footwork.level.spline import MOST_POINTS, Spline
from footwork.level.tracks import Track
from footwork.math import Vec3

JOINING_GAP = 0.02  # In m.
_SMOOTH_JOINT = math.cos(math.radians(30))
_SAME_FRONT = 0.9

ChainLink = tuple[int, bool]
"""A track's index, and whether it is run backward."""


def with_joined(tracks: Sequence[Track]) -> tuple[tuple[Track, ...], set[int]]:
    """The tracks followed by those that some make together, and the indices of those parts."""
    chains = chains_of(tracks)
    wholes = (joined(tracks, chain) for chain in chains)
    return (*tracks, *wholes), {index for chain in chains for index, _ in chain}


def chains_of(tracks: Sequence[Track]) -> list[list[ChainLink]]:
    """Runs of two or more. Where three ends meet there is a fork, and none is joined."""
    partners = _partners(tracks)
    chains, seen = [], set[int]()
    for index in sorted({end // 2 for end in partners}):
        if index not in seen:
            ahead = _followed(partners, 2 * index + 1, index)
            is_ring = partners.get(2 * index, -1) // 2 in {each for each, _ in ahead}
            behind = [] if is_ring else _followed(partners, 2 * index, index)
            chain = [(each, not back) for each, back in behind[::-1]] + [(index, False), *ahead]
            seen |= {each for each, _ in chain}
            if sum(len(tracks[each].spline.points) for each, _ in chain) <= MOST_POINTS:
                chains.append(chain)
    return chains


def joined(tracks: Sequence[Track], chain: list[ChainLink]) -> Track:
    """It has the first's name, and goes through all their points."""
    splines = [(tracks[index].spline, is_back) for index, is_back in chain]
    points = [spline.points[:: -1 if is_back else 1] for spline, is_back in splines]
    corners = [spline._corners[:: -1 if is_back else 1].copy() for spline, is_back in splines]
    is_ring = (Vec3(*points[0][0]) - points[-1][-1]).length() <= JOINING_GAP
    for index in range(0 if is_ring else 1, len(chain)):
        (before, was_back), (after, is_back) = splines[index - 1], splines[index]
        bend = -_outward(before, not was_back).dot(_outward(after, is_back))
        corners[index][0] |= corners[index - 1][-1] or bend < _SMOOTH_JOINT
    # Each joint is kept once, as the start of the track that leaves it.
    kept = [slice(-1)] * (len(chain) - 1) + [slice(-1 if is_ring else None)]
    first, is_back = splines[0]
    spline = Spline(
        np.concatenate([each[part] for each, part in zip(points, kept, strict=True)]),
        closed=is_ring,
        corners=np.flatnonzero(np.concatenate([c[k] for c, k in zip(corners, kept, strict=True)])),
    )
    normal = first.frame(first.length * is_back).normal
    return dataclasses.replace(tracks[chain[0][0]], spline=spline._with_normal(normal))


def _outward(spline: Spline, at_the_end: bool) -> Vec3:
    return spline.tangent(spline.length) if at_the_end else -spline.tangent(0)


def _followed(partners: dict[int, int], end: int, start: int) -> list[ChainLink]:
    links = []
    while end in partners and partners[end] // 2 != start:
        index, is_back = divmod(partners[end], 2)
        links.append((index, bool(is_back)))
        end = partners[end] ^ 1
    return links


def meeting_ends(tracks: Sequence[Track]) -> Iterator[tuple[int, int]]:
    """Pairs of ends that are in one place. A track's are `2 * index` and `2 * index + 1`."""
    ends = [end for end in range(2 * len(tracks)) if not tracks[end // 2].spline.closed]
    places = np.array([tracks[end // 2].spline.points[-(end % 2)] for end in ends]).reshape(-1, 3)
    # In order along a slanted line, ends that meet are close together.
    along = (places * (0.48, 0.6, 0.64)).sum(axis=1)
    order, points = np.argsort(along, kind="stable"), places.tolist()
    lasts = np.searchsorted(along[order], along[order] + JOINING_GAP, "right")
    for place in np.flatnonzero(lasts > np.arange(len(order)) + 1).tolist():
        for other in order[place + 1 : lasts[place]].tolist():
            if math.dist(points[order[place]], points[other]) <= JOINING_GAP:
                yield ends[order[place]], ends[other]


def _partners(tracks: Sequence[Track]) -> dict[int, int]:
    """For each end, the one other that it meets."""
    met = dict[int, list[int]]()
    for first, second in meeting_ends(tracks):
        if _fit_together(tracks, first, second):
            met.setdefault(first, []).append(second)
            met.setdefault(second, []).append(first)
    return {end: one[0] for end, one in met.items() if len(one) == len(met[one[0]]) == 1}


def _fit_together(tracks: Sequence[Track], first: int, second: int) -> bool:
    one, other = tracks[first // 2], tracks[second // 2]
    if one is other or (one.kind, one.radius, one.braced) != (
        other.kind,
        other.radius,
        other.braced,
    ):
        return False
    if one.kind == "slide_guide":  # It points downhill.
        return first % 2 != second % 2
    fronts = [
        t.spline.frame(t.spline.length * (e % 2)).normal for t, e in ((one, first), (other, second))
    ]
    is_doubled = (
        _outward(one.spline, bool(first % 2)).dot(_outward(other.spline, bool(second % 2)))
        > _SAME_FRONT
    )
    return not is_doubled and (one.kind != "ladder" or fronts[0].dot(fronts[1]) > _SAME_FRONT)
