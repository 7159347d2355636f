"""Finds where a character that fell out of the world got out of the level."""

import math

import numpy as np

from footwork.level.level import Level
from footwork.math import Vec3
from footwork.math.portable import dot
from footwork.math.rotations import UP_OF, Floats, change_up
from footwork.playtest.archive import StateArchive
from footwork.playtest.legs import Mask, Records

LIFT = 0.3  # Rays start this far up, as feet sink round an edge.
_SAME_EXIT = 2.0  # Metres.
_RING, _DEPTH = 0.4 * np.array([(x, y, 0) for x in (-1, 0, 1) for y in (-1, 0, 1)]), 1.0


def exit_of(level: Level, path: Floats, take_off: Vec3, height: float) -> Vec3:
    """The last place on `path` that has the level's ground under it.

    The outside of a roof is not such ground. It is known by facing the other way than the ground
    at the start, so one who climbs out and later falls off the roof got out where it climbed.
    """
    facings = _facings(level, path)
    if not facings.any():
        return take_off
    sides = facings * facings[facings != 0][0]  # 1 inside, -1 outside, and 0 over nothing.
    # By the running sum, so that a beam that sticks out of a roof does not count as a return.
    inside = np.flatnonzero(sides > 0)[::-1]
    last = inside[np.cumsum(sides)[inside].argmax()]
    leaves = np.linalg.norm(path - take_off, axis=1)[::-1].argmin()
    if last < len(path) - 1 - leaves and (sides[last:] >= 0).all():
        return take_off  # It was carried out over nothing, as by a platform.
    feet, up = Vec3(*path[last].tolist()), UP_OF[level.up]
    ground = level.raycast(feet + up * LIFT, -up, height + LIFT)
    return ground.point if ground else feet


def fell_from_inside(level: Level, archive: StateArchive, falls: Records) -> Mask:
    """Whether each fell where it got out. As `exit_of`, but by the saved states on its way."""
    positions, is_inside = archive.entries["position"], np.ones(len(falls), bool)
    ring = change_up(_RING, "z", level.up)
    for row, fall in enumerate(falls):
        states = [int(leg["origin"]) for leg in archive.route(fall["leg"])[1:]]
        feet = np.vstack([positions[states], fall["brink"]])
        # All round the feet, which may hang over an edge, and only as far as the ground.
        around = _facings(level, (feet[:, None] + ring).reshape(-1, 3), _DEPTH)
        facings = np.sign(around.reshape(len(feet), -1).sum(axis=1))
        sums = np.cumsum(facings * facings[(facings != 0).argmax()])
        is_inside[row] = sums[-1] == sums.max()
    return is_inside


def ways_out(exits: list[Vec3], gaps: list[Floats]) -> list[tuple[int, Floats]]:
    """Joins groups of falls that got out by one way. Returns the group to show, and its points.

    A group's gap has the brinks of those that fell from inside. If its exit is not there, it got
    out somewhere else.
    """

    def is_beside(group: int, gap: Floats) -> bool:
        return bool((np.linalg.norm(gap - exits[group], axis=1) < _SAME_EXIT).any())

    ways = {group: gap for group, gap in enumerate(gaps) if is_beside(group, gap)}
    for group in [group for group in range(len(gaps)) if group not in ways]:
        way = next((way for way, gap in ways.items() if is_beside(group, gap)), group)
        ways[way] = np.vstack([*ways.get(way, ()), exits[group]])
    return list(ways.items())


def _facings(level: Level, feet: Floats, depth: float = math.inf) -> Floats:
    """1 over ground that faces up, -1 over the backs of faces, and 0 over nothing."""
    up = np.array(UP_OF[level.up])
    hits = level.raycast_many(feet + up * LIFT, -up, depth)
    return np.asarray(np.sign(dot(level._normals[hits.triangle], up)) * hits.found)
