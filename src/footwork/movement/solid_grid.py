"""Where the solid characters stand as a tick begins, sorted so that each finds its neighbours."""

import math
from typing import Annotated

from footwork.collision.shapes import Capsule
from footwork.jit import Int32, Record, Table, inlined, kernel
from footwork.math import ZERO, Vec3
from footwork.movement.body import Body

TIERS = 4
_TIER_RATIO = 3.0  # Each tier holds boxes up to this many times as long as the one before.
_USUAL_LOOKOUT = 0.25


class Solid(Record):
    counts: bool
    remote: bool
    id: int
    layer: int
    collides_with: int
    base: int  # The piece that carries it.
    capsule: Capsule
    drifted: Vec3  # How far its frame has just moved it through the air.
    move: Vec3  # What it expects to go by in this tick,
    travel: float  # and the furthest that it can.
    low: Vec3  # The low corner of its box.
    size: Vec3
    tier: int


class GridEntry(Record):
    low: Vec3
    cell: Int32
    row: Int32


class GridIndex(Record):
    value: Int32


class Tier(Record):
    """Solids of about one size. With one grid for all, a giant would make every cell huge."""

    first: int  # In the grid's `members`.
    count: int
    largest: Vec3  # The size of a box that would hold any one.
    cells_a_metre: Vec3


class SolidGrid(Record):
    """Hashed by tier, and by the cell that holds the low corner of their box."""

    solids: Table[Solid]  # By row.
    tiers: Annotated[Table[Tier], TIERS]
    members: Table[GridIndex]  # Rows, by tier.
    entries: Table[GridEntry]  # By bucket, so that a search reads straight through memory.
    buckets: Table[GridIndex]  # Where each starts: a power of two of them, and one to end the last.


def new_grid(rows: int) -> SolidGrid:
    return SolidGrid.new(
        solids=Table(Solid, rows),
        members=Table(GridIndex, rows),
        entries=Table(GridEntry, rows),
        buckets=Table(GridIndex, (1 << rows.bit_length()) + 1),
    )


@inlined
def cell_of(tier: Tier, point: Vec3) -> tuple[int, int, int]:
    scale = tier.cells_a_metre
    return (
        math.floor(point.x * scale.x),
        math.floor(point.y * scale.y),
        math.floor(point.z * scale.z),
    )


@inlined
def cell_key(tier: int, x: int, y: int, z: int) -> int:
    return (x & 511) + ((y & 511) << 9) + ((z & 511) << 18) + (tier << 27)


@inlined
def bucket_of(grid: SolidGrid, x: int, y: int, z: int) -> int:
    return (x + y * 19_349_663 + z * 83_492_791) & (len(grid.buckets) - 2)


@inlined
def _longest(size: Vec3) -> float:
    return max(size.x, size.y, size.z)


@inlined
def _sort_into_tiers(grid: SolidGrid, bodies: Table[Body], rows: int) -> None:
    least, first = math.inf, 0
    for row in range(rows):
        solid = grid.solids[row]
        solid.counts &= bodies[row].alive
        least = min(least, _longest(solid.size)) if solid.counts else least
    for number in range(TIERS):
        grid.tiers[number].count, grid.tiers[number].largest = 0, ZERO
    for row in range(rows):
        solid, limit = grid.solids[row], least * _TIER_RATIO
        solid.tier = 0
        if solid.counts:
            while solid.tier < TIERS - 1 and _longest(solid.size) > limit:
                solid.tier, limit = solid.tier + 1, limit * _TIER_RATIO
            tier = grid.tiers[solid.tier]
            tier.count, tier.largest = tier.count + 1, tier.largest.maximum(solid.size)
    for number in range(TIERS):
        tier = grid.tiers[number]
        size = (tier.largest + Vec3(_USUAL_LOOKOUT, _USUAL_LOOKOUT, _USUAL_LOOKOUT)) * 2.0
        tier.cells_a_metre = Vec3(1.0 / size.x, 1.0 / size.y, 1.0 / size.z)
        first += tier.count
        tier.first = first  # It is counted back down as the members are filled in.


@kernel
def fill_grid(grid: SolidGrid, bodies: Table[Body], rows: int) -> None:
    """Two counting sorts."""
    _sort_into_tiers(grid, bodies, rows)
    buckets = grid.buckets
    for index in range(len(buckets)):
        buckets[index].value = 0
    for row in range(rows):
        solid = grid.solids[row]
        x, y, z = cell_of(grid.tiers[solid.tier], solid.low)
        buckets[bucket_of(grid, x, y, z)].value += solid.counts
    for index in range(1, len(buckets)):
        buckets[index].value += buckets[index - 1].value
    for row in range(rows - 1, -1, -1):
        solid = grid.solids[row]
        if solid.counts:
            tier = grid.tiers[solid.tier]
            x, y, z = cell_of(tier, solid.low)
            bucket = buckets[bucket_of(grid, x, y, z)]
            bucket.value, tier.first = bucket.value - 1, tier.first - 1
            grid.members[tier.first].value, entry = row, grid.entries[bucket.value]
            entry.low, entry.cell, entry.row = solid.low, cell_key(solid.tier, x, y, z), row
