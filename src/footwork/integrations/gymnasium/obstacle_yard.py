"""The level that an environment has unless it is given one."""

import functools

from footwork.level.builder import LevelBuilder
from footwork.level.level import Level

_HALF = 12.0

# Two opposite corners of each, as x, z, x, z.
_WALLS = [
    (-8, -7.25, -1, -6.75),
    (-8, -7.25, -7.5, -2),
    (3, -8, 3.5, -1),
    (3, -1.5, 8, -1),
    (-4, 2, 3, 2.5),
    (-0.75, 2, -0.25, 8),
    (6.5, 3, 8.5, 5),
    (-8.5, 6, -6.5, 8),
    (-3.5, -3.5, -1.5, -1.5),
    (7, -7, 9, -5),
]
_HURDLES = [(-_HALF, 2, -4, 2.5), (-0.25, 7.5, _HALF, 8), (3, -_HALF, 3.5, -8)]


@functools.cache
def obstacle_yard() -> Level:
    """A fenced yard 24 m across, with walls to go round and 0.8 m hurdles to jump. Y is up."""
    yard = LevelBuilder().box((-_HALF, -1, -_HALF), (_HALF, 0, _HALF), name="yard")
    for side in (-_HALF, _HALF):
        yard.box((side, 0, -_HALF), (side, 6, _HALF), name="fence")
        yard.box((-_HALF, 0, side), (_HALF, 6, side), name="fence")
    for name, height, outlines in (("wall", 3.0, _WALLS), ("hurdle", 0.8, _HURDLES)):
        for west, north, east, south in outlines:
            yard.box((west, 0, north), (east, height, south), name=name)
    return yard.build()
