"""What every mesh reader returns."""

from collections.abc import Callable
from typing import Any, NamedTuple

from footwork.errors import InputError
from footwork.math import ZERO, Vec3
from footwork.math.rotations import Floats

MOST_TRIANGLES = 20_000_000
PROPERTY_PREFIX = "fw_"


class Surface(NamedTuple):
    grip: float | None = None
    conveyor: Vec3 = ZERO
    slide: bool = False
    downhill: Vec3 = ZERO
    layer: str | None = None  # In place of its piece's.
    one_way: bool = False


class Part(NamedTuple):
    """Triangles (n, 3, 3) that share an object name and a surface tag."""

    triangles: Floats
    object: str
    surface: str
    traits: Surface | None = None
    nodes: tuple[int, ...] = ()  # In a glTF file: its node and all that node's ancestors.
    alias: str = ""  # Its group or its mesh. Where markup names that, it is an object of its own.
    material: tuple[str, dict[str, Any]] | None = None  # With custom properties of footwork's.
    source: tuple[Any, Floats] | None = None  # Its glTF primitive, and the matrix of each copy.


class Lines(NamedTuple):
    """Line segments (n, 2, 3) of one glTF primitive."""

    segments: Floats
    nodes: tuple[int, ...]


class PlacedNode(NamedTuple):
    number: int
    name: str
    ancestors: tuple[int, ...]  # The parent first.
    matrix: Floats  # To the scene.
    properties: dict[str, Any]  # The custom properties that are footwork's, less their prefix.
    turn: Floats  # Of the directions in those, where it is one instance of several.
    keyframes: Callable[[], tuple[Floats, Floats] | None]  # Times, and its matrix at each.


class MeshFile(NamedTuple):
    parts: list[Part]
    nodes: list[PlacedNode]
    lines: tuple[Lines, ...] = ()
    stated: tuple[str, float] = ("y", 1.0)  # An FBX file's up axis and unit in m, already applied.


def check_count(triangles: int) -> None:
    if triangles > MOST_TRIANGLES:
        raise InputError(f"{triangles:,} triangles are past the limit of {MOST_TRIANGLES:,}")
