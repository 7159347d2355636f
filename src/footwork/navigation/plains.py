"""Tells the squares that hold nothing but whole, parallel floors. Each floor is then one cell."""

from footwork.collision.nearby import next_triangle
from footwork.collision.shapes import Box, Triangle, boxes_touch
from footwork.jit import Table, inlined, kernel, routine
from footwork.math import Vec3
from footwork.movement.mover import Workspace, mover_of
from footwork.navigation.cutting import Cells
from footwork.navigation.mesh import turn
from footwork.navigation.scanning import Scan, look_down_on, put_in_plan, square_box
from footwork.navigation.standing import BLOCKED, Survey, cost_of, is_inside_a_solid, stand

_MOST_FLOORS = 8
_SAME_HEIGHT = 1e-3  # In m.


@routine
def _touches(triangle: Triangle, box: Box) -> bool:
    """Seen from above."""
    a, b, c = triangle.a, triangle.b, triangle.c
    middle, half = (box.low + box.high) * 0.5, (box.high - box.low) * 0.5
    for start, end, other in ((a, b, c), (b, c, a), (c, a, b)):
        edge = end - start
        reach, at = abs(edge.y) * half.x + abs(edge.x) * half.y, turn(edge, middle - start)
        far = turn(edge, other - start)
        if at - reach > max(far, 0.0) or at + reach < min(far, 0.0):
            return False
    return boxes_touch(box, Box(a.minimum(b).minimum(c), a.maximum(b).maximum(c)))


@inlined
def _integral(y: float, size: float) -> float:
    """Of y held between 0 and a size."""
    held = min(max(y, 0.0), size)
    return held * (y - 0.5 * held)


@routine
def _share_covered(triangle: Triangle, box: Box) -> float:
    size, area = box.high.x - box.low.x, 0.0
    a, b, c = triangle.a - box.low, triangle.b - box.low, triangle.c - box.low
    for start, end in ((a, b), (b, c), (c, a)):
        first, last = min(max(start.x, 0.0), size), min(max(end.x, 0.0), size)
        if first != last:
            slope = (end.y - start.y) / (end.x - start.x)
            low, high = start.y + slope * (first - start.x), start.y + slope * (last - start.x)
            mean = min(max(low, 0.0), size)
            if abs(high - low) > 1e-6:
                mean = (_integral(high, size) - _integral(low, size)) / (high - low)
            area += mean * (last - first)
    return abs(area) / (size * size)


@inlined
def _height_of(floor: Triangle, x: float, y: float) -> float:
    return (floor.a - Vec3(x, y, 0.0)).dot(floor.normal) / floor.normal.z


@routine
def _rises_over(floor: Triangle, other: Triangle, box: Box) -> tuple[float, float]:
    """The least and the most, in a box."""
    least, most = 1e300, -1e300
    for x in (box.low.x, box.high.x):
        for y in (box.low.y, box.high.y):
            rise = _height_of(floor, x, y) - _height_of(other, x, y)
            least, most = min(least, rise), max(most, rise)
    return least, most


@routine
def _find_floors(work: Workspace, survey: Survey, floors: Table[Triangle], box: Box) -> int:
    """One triangle for each, whose `soonest` is the share that it covers; or -1 for a mixture."""
    mover, nearby, count = mover_of(work, 0), work.nearby, 0
    look_down_on(work, survey, box)
    while next_triangle(nearby):
        new = floors[count]
        put_in_plan(survey, nearby.triangles[nearby.cursor], new)
        if not _touches(new, box):
            continue
        if abs(new.normal.z) < mover.settings.walk.walkable_cosine or count == _MOST_FLOORS:
            return -1
        new.soonest, same = 0.0, count
        for index in range(count):
            least, most = _rises_over(new, floors[index], box)
            if most - least > _SAME_HEIGHT:
                return -1
            floor, cost = floors[index], cost_of(mover, survey, new.index)
            is_alike = cost == cost_of(mover, survey, floor.index)
            if is_alike and abs(least) < _SAME_HEIGHT and new.normal.dot(floor.normal) > 0.0:
                same = index
        floors[same].soonest += _share_covered(new, box)
        count += same == count
    for index in range(count):
        if abs(floors[index].soonest - 1.0) * (box.high.x - box.low.x) ** 2 > 1e-2:
            return -1
    return count


@kernel
def cut_plain(work: Workspace, survey: Survey, scan: Scan, made: Cells, side: float) -> bool:
    """Returns whether the square is plain. An empty one is."""
    west, south, east, north = scan.west, scan.south, scan.west + side, scan.south + side
    box = square_box(survey, west, south, side, 1.2 * work.bodies[0].radius)
    count, made.count, made.height_count = _find_floors(work, survey, scan.floors, box), 0, 0
    work.nearby.whole = False
    for index in range(count):
        floor, x, y = scan.floors[index], west + 0.5 * side, south + 0.5 * side
        spot = stand(work, survey, Vec3(x, y, _height_of(floor, x, y)))
        is_free = spot.kind != BLOCKED
        for other in range(made.count):
            is_free &= abs(made.cells[other].base - spot.height) > _SAME_HEIGHT
        if is_free and not is_inside_a_solid(work, survey, Vec3(x, y, spot.height)):
            cell, made.count = made.cells[made.count], made.count + 1
            cell.south, cell.north, cell.south_west, cell.north_west = south, north, west, west
            cell.south_east, cell.north_east, cell.columns, cell.rows = east, east, 2, 2
            cell.kind, cell.cost, cell.base = spot.kind, spot.cost, spot.height
            cell.first_height = made.height_count
            for at_x, at_y in ((west, south), (east, south), (west, north), (east, north)):
                rise = _height_of(floor, at_x, at_y) - _height_of(floor, x, y)
                made.heights[made.height_count].value = rise
                made.height_count += 1
    return count >= 0
