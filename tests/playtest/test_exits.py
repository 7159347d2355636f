"""Where a character that fell out of the world is said to have got out."""

from itertools import pairwise

import numpy as np
import pytest
from pytest import approx

import footwork as fw
from footwork.math.rotations import change_up
from footwork.playtest import Playtest
from footwork.playtest.exits import exit_of, ways_out


def sheet(x0, x1, y, faces):
    """A level rectangle that faces up (1) or down (-1)."""
    a, b, c, d = (x0, y, -2), (x0, y, 2), (x1, y, 2), (x1, y, -2)
    return np.array([(a, b, c), (a, c, d)], float)[:, ::faces]


def through(*corners):
    """Feet at every 5 cm along straight lines between (x, y)."""
    legs = pairwise(corners)
    steps = [np.linspace(a, b, int(20 * np.hypot(*np.subtract(b, a)))) for a, b in legs]
    return np.pad(np.concatenate(steps), [(0, 0), (0, 1)])


ROOM = [sheet(0, 12, 0, 1), sheet(5, 12, 3, -1)]  # Open to the sky up to x = 5.
OVER_THE_ROOF = (1, 0), (4, 3), (12, 3), (13, -9)
CASES = {
    "a jump over the edge": ([sheet(0, 4, 0, 1)], [(1, 0), (2, 0), (5, 1), (7, -9)], 2, (4, 0)),
    "a short stay on an island": (
        [sheet(0, 2, 0, 1), sheet(6, 6.3, 0, 1)],
        [(1, 0), (2, 0), (4, 1), (6.1, 0), (8, 1), (9, -9)],
        6.1,
        (6.3, 0),
    ),
    "a walk over the roof": (ROOM, OVER_THE_ROOF, 12, (5, 3)),
    "a beam on the roof": ([*ROOM, sheet(9, 9.5, 3.1, 1)], OVER_THE_ROOF, 12, (5, 3)),
    "a ride on a platform": ([sheet(0, 2, 0, 1)], [(1, 0), (9, 0), (10, -9)], 9, (9, 0)),
}


@pytest.mark.parametrize(("up", "winding"), [("y", 1), ("z", 1), ("y", -1)])
@pytest.mark.parametrize("case", CASES)
def test_the_exit_is_where_the_ground_inside_ends(case, up, winding):
    sheets, corners, last_stood, expected = CASES[case]
    level = fw.Level.from_triangles(change_up(np.vstack(sheets)[:, ::winding], "y", up), up=up)
    path = change_up(through(*corners), "y", up)
    take_off = fw.Vec3(*path[np.abs(path[:, 0] - last_stood).argmin()])
    found = change_up(np.array(exit_of(level, path, take_off, 1.8)), up, "y")
    assert found == approx((*expected, 0), abs=0.06)


@pytest.mark.parametrize("seed", [0, 1])
def test_falls_from_the_dungeons_roof_are_one_with_those_from_the_mouth_of_its_cave(data, seed):
    level = fw.Level.load(data / "levels" / "recast_dungeon.obj")
    report = Playtest(level, (18.7, 18, -77.6), rounds=6, seed=seed).run(threads=1)
    assert report.reached[:, 0].min() < 11 and (report.reached[:, 1] > 24).any()
    (fall,) = report.falls  # The mouth is at x = 10, from z = -88 to -72.
    assert fall.exit.y > 24 and fall.exit.x == approx(10, abs=1)
    assert fall.points[:, 0] == approx(10, abs=1) and fall.points[:, 2] == approx(-80, abs=8)


def test_a_fall_from_outside_joins_only_the_way_that_it_got_out_by():
    edge, none = through((0, 0), (9, 0)), np.zeros((0, 3))
    exits = [fw.Vec3(*each) for each in [(8, 0, 1), (0, 0, 0), (30, 0, 0), (30.5, 0, 0)]]
    ways = ways_out(exits, [none, edge, none, none])
    assert [(shown, len(points)) for shown, points in ways] == [(1, len(edge) + 1), (2, 2)]
