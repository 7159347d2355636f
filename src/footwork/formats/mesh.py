"""What every mesh reader returns."""

from typing import NamedTuple

from footwork.math.rotations import Floats

MOST_TRIANGLES = 20_000_000


class Part(NamedTuple):
    """Triangles (n, 3, 3) that share an object name and a surface tag."""

    triangles: Floats
    object: str
    surface: str
