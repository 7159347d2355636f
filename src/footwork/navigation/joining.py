"""Makes a mesh of loose cells: finds what lies beyond each side, and the islands."""

import numpy as np
from numpy.typing import NDArray

from footwork.collision.box_tree import arrange, new_box_tree, next_touching
from footwork.collision.shapes import Box
from footwork.jit import Table, inlined, kernel, routine
from footwork.math import Vec3
from footwork.navigation.mesh import NONE, MeshCell, NavMesh, Rise, Side, flat, height_in, turn
from footwork.navigation.standing import Survey


def join(survey: Survey, cells: NDArray[np.void], heights: NDArray[np.float32]) -> NavMesh:
    mesh = NavMesh.new(plan=survey.plan, unit=survey.unit, rise=survey.rise)
    mesh.cells, mesh.heights = Table(MeshCell, len(cells)), Table(Rise, len(heights))
    mesh.cells.array[:], mesh.heights.array["value"] = cells, heights
    mesh.tree = new_box_tree(len(cells))
    if len(cells):
        _note_boxes(mesh)
        arrange(mesh.tree)
    size, count = 6 * len(cells), NONE
    while count == NONE:
        mesh.sides, size = Table(Side, size), 2 * size
        count = _find_sides(mesh)
    mesh.sides = mesh.sides.resized(count)
    _number_islands(mesh)
    return mesh


@kernel
def _note_boxes(mesh: NavMesh) -> None:
    for index in range(len(mesh.cells)):
        cell, least, most = mesh.cells[index], 1e300, -1e300
        for at in range(cell.first_height, cell.first_height + cell.columns * cell.rows):
            least, most = min(least, mesh.heights[at].value), max(most, mesh.heights[at].value)
        low = Vec3(min(cell.south_west, cell.north_west), cell.south, cell.base + least)
        high = Vec3(max(cell.south_east, cell.north_east), cell.north, cell.base + most)
        mesh.tree.items[index].box, mesh.tree.items[index].index = Box(low, high), index


@inlined
def _corner(cell: MeshCell, number: int) -> Vec3:
    """Anticlockwise from the south-west."""
    number %= 4
    if number < 2:
        return Vec3(cell.south_east if number else cell.south_west, cell.south, 0.0)
    return Vec3(cell.north_east if number == 2 else cell.north_west, cell.north, 0.0)


@inlined
def _put(side: Side, start: Vec3, end: Vec3, cell: int, beyond: int) -> None:
    side.x, side.y, side.end_x, side.end_y = start.x, start.y, end.x, end.y
    side.cell, side.beyond = cell, beyond


@routine
def _next_portal(mesh: NavMesh, item: int, number: int, start: Vec3) -> tuple[Vec3, Vec3, int]:
    """The first stretch of one of a cell's four edges, from `start` on, that another shares."""
    own, bounds = mesh.cells[mesh.tree.items[item].index], mesh.tree.items[item].box
    end = _corner(own, number + 1)
    best_start, best_end, beyond, way = end, end, NONE, (end - start).unit()
    low = start.minimum(end) + Vec3(0.0, 0.0, bounds.low.z - mesh.rise)
    box = Box(low, start.maximum(end) + Vec3(0.0, 0.0, bounds.high.z + mesh.rise))
    found = next_touching(mesh.tree, box, 0) if way.x * way.y == 0.0 else NONE
    while found != NONE:
        index = mesh.tree.items[found].index
        other = mesh.cells[index]
        first, last = _corner(other, number + 3), _corner(other, number + 2)
        is_on_it = turn(way, first - start) == 0.0 and turn(way, last - start) == 0.0
        first = first if (first - start).dot(way) > 0.0 else start
        last = last if (last - end).dot(way) < 0.0 else end
        is_sooner = (last - first).dot(way) > 0.0 and (first - best_start).dot(way) < 0.0
        if is_on_it and is_sooner and found != item and other.kind == own.kind:
            middle = flat(first + last) * 0.5
            rise = height_in(mesh.heights, other, middle) - height_in(mesh.heights, own, middle)
            if other.cost == own.cost and abs(rise) <= 1.5 * mesh.rise:
                best_start, best_end, beyond = first, last, index
        found = next_touching(mesh.tree, box, found + 1)
    return best_start, best_end, beyond


@kernel
def _find_sides(mesh: NavMesh) -> int:
    """Returns how many there are, or NONE if they do not fit."""
    count = 0
    for item in range(len(mesh.cells)):
        index = mesh.tree.items[item].index
        cell = mesh.cells[index]
        cell.first_side = count
        for number in range(4):
            at = _corner(cell, number)
            while at != _corner(cell, number + 1):
                if count + 2 > len(mesh.sides):
                    return NONE
                start, end, beyond = _next_portal(mesh, item, number, at)
                if start != at:
                    _put(mesh.sides[count], at, start, index, NONE)
                    count += 1
                if beyond != NONE:
                    _put(mesh.sides[count], start, end, index, beyond)
                    count += 1
                at = end
        cell.side_count = count - cell.first_side
    return count


@inlined
def _root(cells: Table[MeshCell], index: int) -> int:
    while cells[index].island != index:
        cells[index].island = cells[cells[index].island].island
        index = cells[index].island
    return index


@kernel
def _number_islands(mesh: NavMesh) -> None:
    """Each by its first cell."""
    cells = mesh.cells
    for index in range(len(cells)):
        cells[index].island = index
    for index in range(len(mesh.sides)):
        side = mesh.sides[index]
        if side.beyond != NONE:
            first, second = _root(cells, side.cell), _root(cells, side.beyond)
            cells[max(first, second)].island = min(first, second)
    for index in range(len(cells)):
        cells[index].island = _root(cells, index)
