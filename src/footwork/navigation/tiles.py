"""The plan as a quadtree: large squares where the ground is plain, and scanned tiles elsewhere."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from footwork.collision.shapes import Box
from footwork.errors import InputError
from footwork.movement.mover import Workspace
from footwork.navigation.cutting import Cells, cut_tile, new_cells
from footwork.navigation.mesh import MeshCell
from footwork.navigation.plains import cut_plain
from footwork.navigation.scanning import SIDE, Scan, new_scan
from footwork.navigation.standing import Survey

MOST_TILES = 100_000

_LARGEST = 1 << 24  # In tiles. Four such squares hold any scene.
_FIRST_SIZE = 4096

Square = tuple[int, int, int]
"""Its side, and its corner's x and y, in tiles."""


class Tile(NamedTuple):
    cells: NDArray[np.void]
    heights: NDArray[np.float32]


class Tiles:
    """What a square holds depends on the scene alone, however often it has been updated."""

    def __init__(self) -> None:
        self.leaves: dict[Square, Tile] = {}  # Those that have cells.
        self.split: set[Square] = set()
        self._scan, self._made = new_scan(_FIRST_SIZE), new_cells(_FIRST_SIZE)

    def update(
        self, work: Workspace, survey: Survey, changed: Sequence[Box] | None, busy: Sequence[Box]
    ) -> None:
        """Make anew the squares that touch `changed`, or all. None that touches `busy` is plain."""
        size, margin = SIDE * survey.unit, 2 * work.bodies[0].radius
        leaves, split, tiles = dict(self.leaves), set(self.split), list[Square]()

        def touches(square: Square, boxes: Sequence[Box]) -> bool:
            side, x, y = (each * size for each in square)
            return any(
                low.x - margin <= x + side and x <= high.x + margin
                and low.y - margin <= y + side and y <= high.y + margin
                for low, high in boxes
            )  # fmt: skip

        def forget(square: Square) -> None:
            leaves.pop(square, None)
            if square in split:
                split.remove(square)
                for quarter in _quarters(square):
                    forget(quarter)

        def visit(square: Square, is_new: bool) -> None:
            if not (is_new or touches(square, changed or ())):
                return
            scan, made = self._aimed_at(square, size)
            is_plain = cut_plain(work, survey, scan, made, square[0] * size)
            if is_plain and not (made.count and touches(square, busy)):
                forget(square)
                leaves.update(self._taken(square))
            elif square[0] == 1:
                forget(square)
                tiles.append(square)
                if len(tiles) > MOST_TILES:
                    raise InputError(
                        f"the level has over {MOST_TILES * size * size / 1e6:.3g} km² of uneven "
                        "ground, the most for a capsule of this size; check the level's scale"
                    )
            else:
                is_new |= square not in split
                leaves.pop(square, None)
                split.add(square)
                for quarter in _quarters(square):
                    visit(quarter, is_new)

        for x, y in itertools.product((-_LARGEST, 0), repeat=2):
            visit((_LARGEST, x, y), changed is None)
        for square in tiles:
            while True:
                cut_tile(work, survey, *self._aimed_at(square, size))
                if not self._scan.is_full:
                    break
                more = 4 * len(self._scan.runs)
                self._scan, self._made = new_scan(more), new_cells(more)
            leaves.update(self._taken(square))
        self.leaves, self.split = leaves, split

    def joined(self) -> Tile:
        """All of them as one, in an order that does not depend on their past."""
        tiles = [self.leaves[square] for square in sorted(self.leaves)]
        raw = b"".join(tile.cells.data for tile in tiles)  # NumPy would go field by field.
        cells = np.frombuffer(bytearray(raw), MeshCell._dtype)
        sizes = cells["columns"] * cells["rows"]
        cells["first_height"] = np.cumsum(sizes) - sizes
        return Tile(cells, np.concatenate([np.zeros(0, np.float32), *(t.heights for t in tiles)]))

    def _aimed_at(self, square: Square, size: float) -> tuple[Scan, Cells]:
        self._scan.west, self._scan.south = square[1] * size, square[2] * size
        return self._scan, self._made

    def _taken(self, square: Square) -> dict[Square, Tile]:
        made = self._made
        heights = made.heights.array["value"][: made.height_count].copy()
        return (
            {square: Tile(made.cells.part(slice(made.count)).array, heights)} if made.count else {}
        )


def _quarters(square: Square) -> Iterator[Square]:
    side, x, y = square
    half = side // 2
    return ((half, x + east, y + north) for east in (0, half) for north in (0, half))


def unit_for(radius: float) -> float:
    """2.4 mm for a person. It has few bits, so that products of corners' coordinates are exact."""
    wanted = min(radius / 115, max(10 / 4096, radius / 330))
    fraction, exponent = math.frexp(wanted)
    return math.ldexp(math.floor(fraction * 16), exponent - 4)
