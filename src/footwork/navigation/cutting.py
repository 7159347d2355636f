"""Joins a tile's runs into cells. A chain of runs is cut only where one of its edges bends."""

import math

from footwork.jit import Int32, Record, Table, inlined, kernel, routine
from footwork.math import Vec3
from footwork.movement.mover import Workspace
from footwork.navigation.mesh import NONE, SPACING, MeshCell, Rise
from footwork.navigation.scanning import ROW, ROWS, SIDE, Run, Scan, height_at, scan_tile
from footwork.navigation.standing import Survey

_BEND = 10.0  # In units. Each cut keeps a whole run, so no value could close a passage.
_EVEN = 0.015  # Ground that is this near to a plane needs no more heights than its corners', in m.


class ChainRow(Record):
    run: Int32
    row: Int32


class Cells(Record):
    """Working memory, for one tile at a time."""

    cells: Table[MeshCell]
    count: int
    heights: Table[Rise]
    height_count: int
    chain: Table[ChainRow]


def new_cells(size: int) -> Cells:
    return Cells.new(
        cells=Table(MeshCell, size), heights=Table(Rise, 8 * size), chain=Table(ChainRow, ROWS + 2)
    )


@routine
def _pair_up(survey: Survey, scan: Scan) -> None:
    for index in range(scan.run_count):
        run = scan.runs[index]
        run.aboves, run.belows, run.is_cut = 0, 0, False
    for index in range(scan.run_count):
        run = scan.runs[index]
        next = int(scan.heads[run.row + 1].run) if run.row < ROWS else NONE
        while next != NONE:
            other = scan.runs[next]
            first, last = max(run.first, other.first), min(run.last, other.last)
            if first < last and run.kind == other.kind and run.cost == other.cost:
                middle = (first + last) // 2
                if abs(height_at(run, middle) - height_at(other, middle)) <= survey.rise:
                    run.above, run.aboves = next, run.aboves + 1
                    other.below, other.belows = index, other.belows + 1
            next = other.next


@inlined
def _goes_on(scan: Scan, run: Run) -> bool:
    return run.aboves == 1 and scan.runs[run.above].belows == 1


@inlined
def _off_line(start: int, end: int, at: int, rows: int, row: int) -> float:
    slope = (end - start) / (rows * ROW)
    return abs(at - start - slope * row * ROW) / math.sqrt(1.0 + slope * slope)


@routine
def _worst_bend(scan: Scan, made: Cells, low: int, high: int) -> int:
    """Where to cut between two places in the chain, or NONE."""
    south, north = scan.runs[made.chain[low].run], scan.runs[made.chain[high].run]
    worst, most = NONE, _BEND
    for index in range(low + 1, high):
        run, rows, row = scan.runs[made.chain[index].run], high - low, index - low
        off = max(
            _off_line(south.first, north.first, run.first, rows, row),
            _off_line(south.last, north.last, run.last, rows, row),
        )
        if off > most:
            worst, most = index, off
    return worst


@inlined
def _touches_more(run: Run, other: Run) -> bool:
    return (run.first == 0 and other.first > 0) or (run.last == SIDE and other.last < SIDE)


@routine
def _sample_heights(scan: Scan, made: Cells, cell: MeshCell, low: int, high: int) -> bool:
    """Returns whether they lie on the sheet that its four corners span."""
    heights, columns, first = made.heights, cell.columns, cell.first_height
    for row in range(cell.rows):
        run = scan.runs[made.chain[low + round((high - low) * row / (cell.rows - 1))].run]
        for column in range(columns):
            at = run.first + round((run.last - run.first) * column / (columns - 1))
            heights[first + row * columns + column].value = height_at(run, at) - cell.base
    last = first + cell.rows * columns - 1
    west, east = heights[first].value, heights[first + columns - 1].value
    far_west, far_east = heights[last - columns + 1].value, heights[last].value
    for index in range(cell.rows * columns):
        across, along = index % columns / (columns - 1), index // columns / (cell.rows - 1)
        near, far = west + (east - west) * across, far_west + (far_east - far_west) * across
        if abs(heights[first + index].value - near - (far - near) * along) > _EVEN:
            return False
    return True


@routine
def _add_cell(survey: Survey, scan: Scan, made: Cells, low: int, high: int) -> None:
    south, north = scan.runs[made.chain[low].run], scan.runs[made.chain[high].run]
    unit, widest = survey.unit, max(south.last - south.first, north.last - north.first)
    columns = min(math.ceil(widest * unit / SPACING), 64) + 1
    rows = min(math.ceil((high - low) * ROW * unit / SPACING), high - low, 64) + 1
    scan.is_full |= made.count == len(made.cells)
    scan.is_full |= made.height_count + columns * rows > len(made.heights)
    if scan.is_full or not widest:
        return
    cell, corner = made.cells[made.count], Vec3(scan.west, scan.south, 0.0)
    cell.south = corner.y + made.chain[low].row * ROW * unit
    cell.north = corner.y + made.chain[high].row * ROW * unit
    cell.south_west, cell.south_east = corner.x + south.first * unit, corner.x + south.last * unit
    cell.north_west, cell.north_east = corner.x + north.first * unit, corner.x + north.last * unit
    cell.kind, cell.cost, cell.base = south.kind, south.cost, height_at(south, south.first)
    cell.first_height, cell.columns, cell.rows = made.height_count, columns, rows
    if _sample_heights(scan, made, cell, low, high):
        cell.columns, cell.rows = 2, 2
        _sample_heights(scan, made, cell, low, high)
    made.count, made.height_count = made.count + 1, made.height_count + cell.columns * cell.rows


@routine
def _cut_chain(survey: Survey, scan: Scan, made: Cells, first: int) -> None:
    run, index, count = scan.runs[first], first, 0
    # It reaches down to the row from which it forks, so that the cells there share a side.
    if run.row > 0 and (run.belows > 0 or not _goes_on(scan, run)):
        made.chain[0].run, made.chain[0].row, count = first, run.row - 1, 1
    while True:
        made.chain[count].run, made.chain[count].row, count = index, run.row, count + 1
        if not _goes_on(scan, run):
            break
        index, before = run.above, run
        run = scan.runs[index]
        # What lies on the tile's border must stay there, to meet the next tile.
        before.is_cut |= _touches_more(before, run)
        run.is_cut |= _touches_more(run, before)
    low = 0
    while low < count - 1:
        high = low + 1
        while high < count - 1 and not scan.runs[made.chain[high].run].is_cut:
            high += 1
        bend = _worst_bend(scan, made, low, high)
        if bend == NONE:
            _add_cell(survey, scan, made, low, high)
            low = high
        else:
            scan.runs[made.chain[bend].run].is_cut = True


@kernel
def cut_tile(work: Workspace, survey: Survey, scan: Scan, made: Cells) -> None:
    """If `scan.is_full` afterwards, it needs more memory."""
    made.count, made.height_count = 0, 0
    scan_tile(work, survey, scan)
    _pair_up(survey, scan)
    for index in range(scan.run_count):
        run = scan.runs[index]
        if not (run.belows == 1 and _goes_on(scan, scan.runs[run.below])):
            _cut_chain(survey, scan, made, index)
