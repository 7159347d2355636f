import numpy as np
import pytest
from brute_force import Judge
from scenes import floor
from wandering import LEVELS, count_faults

import footwork as fw


@pytest.mark.parametrize("name", LEVELS)
def test_a_wandering_crowd_stays_out_of_the_level(data, name):
    level = fw.Level.load(data / "levels" / name, **LEVELS[name])
    faults = count_faults(level, characters=150, ticks=900)
    assert {kind: found for kind, found in faults.items() if found} == {}


@pytest.mark.parametrize(
    "start, heading",
    [
        ((4.42697, 10.02392, -28.98947), (-0.15537, 0, 0.98786)),
        ((-9.19469, 10.02468, -24.49802), (0.66179, 0, 0.74969)),
    ],
)
def test_walking_out_of_a_gutter_between_three_steep_faces(data, start, heading):
    world = fw.World(fw.Level.load(data / "levels" / "recast_dungeon.obj"))
    hero = world.spawn(start, fw.Settings("instant"))
    world.advance(0.1)
    hero.move(heading)
    world.advance(0.1)
    assert (hero.position - start).dot(heading) > 0.4


def test_the_judge_sees_faults():
    judge = Judge(floor())
    assert judge.gaps([(0, -0.002, 0), (0, 0.004, 0)], within=1) == pytest.approx([-0.002, 0.004])
    path = np.array([(0, 2, 0), (0, 1, 0), (1, -1, 0), (1, -2, 0)])
    assert judge.crossings(path).tolist() == [False, True, False]
