"""Finds the free space of a square tile, as runs along rows that are about 2 cm apart.

Places are counted in units from the tile's corner. The ground is probed on a coarse lattice, and
between its nodes only where they differ. So the work goes to the outlines, whose ends are bisected.
"""

import math
from typing import Annotated

from footwork.collision.nearby import look_in, next_triangle
from footwork.collision.pieces import box_to_world
from footwork.collision.shapes import Box, Triangle
from footwork.jit import Int32, Record, Table, inlined, outlined, routine
from footwork.math import Vec3
from footwork.math.poses import direction_to_local, to_local
from footwork.movement.mover import Workspace
from footwork.navigation.standing import BLOCKED, Foothold, Survey, is_inside_a_solid, stand

ROW = 8  # Units from one row to the next. Two always lie in a gap 5 cm wider than a person.
PITCH = 10 * ROW  # Of the lattice. It is less than the radius, so no cliff fits between nodes.
NODES = 32
SIDE = NODES * PITCH
ROWS = SIDE // ROW
NONE = -1

_STOREYS = 4  # That a node remembers.
_SEEDS = 2 * PITCH


class Height(Record):
    value: float


class Run(Record):
    row: Int32
    first: Int32
    last: Int32
    next: Int32  # In its row.
    kind: Int32
    cost: float
    heights: Annotated[Table[Height], NODES + 2]  # At nodes; those past its ends hold the ends'.

    # For cutting.
    above: Int32
    below: Int32
    aboves: Int32
    belows: Int32
    is_cut: bool


class Sample(Record):
    spot: Foothold


class Lattice(Record):
    count: int
    samples: Annotated[Table[Sample], _STOREYS]


class Head(Record):
    run: Int32


class Scan(Record):
    """Working memory, for one tile at a time."""

    west: float
    south: float
    floors: Table[Triangle]  # In the plan.
    floor_count: int
    runs: Table[Run]
    run_count: int
    flooded: int
    heads: Table[Head]  # By row.
    nodes: Table[Lattice]
    is_full: bool


def new_scan(size: int) -> Scan:
    return Scan.new(
        floors=Table(Triangle, size),
        runs=Table(Run, size),
        heads=Table(Head, ROWS + 1),
        nodes=Table(Lattice, (NODES + 1) ** 2),
    )


@inlined
def height_at(run: Run, at: int) -> float:
    at = min(max(at, run.first), run.last)
    node = at // PITCH
    low, high = max(node * PITCH, run.first), min((node + 1) * PITCH, run.last)
    before, after = run.heights[node].value, run.heights[node + 1].value
    return before if at == low else before + (after - before) * (at - low) / (high - low)


@inlined
def _run_at(scan: Scan, survey: Survey, row: int, at: int, height: float) -> int:
    index = int(scan.heads[row].run)
    while index != NONE:
        run = scan.runs[index]
        if run.first <= at <= run.last and abs(height_at(run, at) - height) <= survey.rise:
            break
        index = run.next
    return index


@inlined
def _place(scan: Scan, survey: Survey, row: int, at: int, height: float) -> Vec3:
    return Vec3(scan.west + at * survey.unit, scan.south + row * ROW * survey.unit, height)


@inlined
def _at_node(
    work: Workspace, survey: Survey, scan: Scan, row: int, at: int, near: float
) -> Foothold:
    node = scan.nodes[row * ROW // PITCH * (NODES + 1) + at // PITCH]
    for index in range(min(node.count, _STOREYS)):
        if abs(node.samples[index].spot.height - near) <= survey.rise:
            return node.samples[index].spot
    spot = stand(work, survey, _place(scan, survey, row, at, near))
    node.samples[node.count % _STOREYS].spot, node.count = spot, node.count + 1
    return spot


@inlined
def _are_alike(survey: Survey, first: Foothold, second: Foothold) -> bool:
    is_level = abs(first.height - second.height) <= survey.rise
    return first.kind == second.kind and first.cost == second.cost and is_level


@outlined
def _sample(
    work: Workspace, survey: Survey, scan: Scan, row: int, at: int, near: float
) -> Foothold:
    if at % PITCH == 0:
        past = row % (PITCH // ROW)
        low = high = _at_node(work, survey, scan, row - past, at, near)
        if past:
            high = _at_node(work, survey, scan, row - past + PITCH // ROW, at, near)
        is_open = low.kind != BLOCKED and not (past and (low.is_tight or high.is_tight))
        if is_open and _are_alike(survey, low, high):
            height = low.height + (high.height - low.height) * (past * ROW / PITCH)
            return Foothold(low.kind, height, low.cost, low.is_tight, low.is_firm)
    return stand(work, survey, _place(scan, survey, row, at, near))


@outlined
def _extend(
    work: Workspace, survey: Survey, scan: Scan, run: Run, at: int, spot: Foothold, way: int
) -> int:
    """Go along the row for as long as the ground is the same. Returns where that ends."""
    refused = NONE
    while at != (SIDE if way > 0 else 0):
        stride = PITCH - (at * way) % PITCH
        if refused != NONE:
            stride = max(abs(refused - at) // 2, 1)
        elif spot.is_tight:
            stride = min(stride, 2 * ROW)
        ahead = at + stride * way
        found = _sample(work, survey, scan, run.row, ahead, spot.height)
        is_new = _run_at(scan, survey, run.row, ahead, found.height) == NONE
        if is_new and _are_alike(survey, spot, found):
            at, spot, refused = ahead, found, NONE if ahead == refused else refused
            if at % PITCH == 0:
                run.heights[at // PITCH].value = spot.height
        elif stride == 1:
            break
        else:
            refused = ahead
    run.heights[(at + (PITCH - 1) * (way > 0)) // PITCH].value = spot.height
    return at


@outlined
def _grow(work: Workspace, survey: Survey, scan: Scan, row: int, at: int, spot: Foothold) -> None:
    if scan.run_count == len(scan.runs):
        scan.is_full = True
        return
    run = scan.runs[scan.run_count]
    run.row, run.kind, run.cost = row, spot.kind, spot.cost
    run.heights[at // PITCH].value = spot.height
    run.first = _extend(work, survey, scan, run, at, spot, -1)
    run.last = _extend(work, survey, scan, run, at, spot, 1)
    run.next, scan.heads[row].run = scan.heads[row].run, scan.run_count
    scan.run_count += 1


@outlined
def _flood(work: Workspace, survey: Survey, scan: Scan) -> None:
    """From each new run into the rows on both sides of it."""
    while scan.flooded < scan.run_count:
        run, scan.flooded = scan.runs[scan.flooded], scan.flooded + 1
        for row in (run.row - 1, run.row + 1):
            at = int(run.first) if 0 <= row <= ROWS else SIDE + 1
            while at <= run.last:
                near = height_at(run, at)
                known = _run_at(scan, survey, row, at, near)
                if known == NONE:
                    spot = _sample(work, survey, scan, row, at, near)
                    if spot.kind != BLOCKED and _run_at(scan, survey, row, at, spot.height) == NONE:
                        _grow(work, survey, scan, row, at, spot)
                    known = _run_at(scan, survey, row, at, near)
                done = at if known == NONE else scan.runs[known].last
                at = done + 1 if done >= run.last else min(done + PITCH - done % PITCH, run.last)


@inlined
def square_box(survey: Survey, west: float, south: float, side: float, margin: float) -> Box:
    low = Vec3(west - margin, south - margin, survey.lowest)
    return Box(low, Vec3(west + side + margin, south + side + margin, survey.highest))


@routine
def look_down_on(work: Workspace, survey: Survey, box: Box) -> None:
    nearby = work.nearby
    nearby.whole, nearby.sole = False, survey.plan.z * survey.highest + survey.plan.z * 1e6
    look_in(nearby, box_to_world(survey.plan, box))


@routine
def put_in_plan(survey: Survey, triangle: Triangle, into: Triangle) -> None:
    plan = survey.plan
    into.a, into.b = to_local(plan, triangle.a), to_local(plan, triangle.b)
    into.c, into.normal = to_local(plan, triangle.c), direction_to_local(plan, triangle.normal)
    into.index = triangle.index


@routine
def _gather_floors(work: Workspace, survey: Survey, scan: Scan) -> None:
    nearby, steepest = work.nearby, work.settings[work.bodies[0].settings_row].walk.walkable_cosine
    look_down_on(work, survey, square_box(survey, scan.west, scan.south, SIDE * survey.unit, 0.0))
    while next_triangle(nearby) and not scan.is_full:
        triangle = nearby.triangles[nearby.cursor]
        if abs(triangle.normal.dot(survey.plan.z)) >= steepest:
            put_in_plan(survey, triangle, scan.floors[scan.floor_count])
            scan.floor_count += 1
            scan.is_full = scan.floor_count == len(scan.floors)
    nearby.whole = False


@inlined
def _height_on(floor: Triangle, place: Vec3) -> float:
    """Or infinity beside it."""
    a, b, c, normal = floor.a - place, floor.b - place, floor.c - place, floor.normal
    turns = Vec3(a.cross(b).z, b.cross(c).z, c.cross(a).z) * normal.z
    return a.dot(normal) / normal.z if min(turns.x, turns.y, turns.z) >= -1e-9 else math.inf


@outlined
def _seed(work: Workspace, survey: Survey, scan: Scan, floor: Triangle, row: int, at: int) -> bool:
    """Returns whether the place is inside a solid."""
    height = _height_on(floor, _place(scan, survey, row, at, 0.0))
    if height == math.inf or _run_at(scan, survey, row, at, height) != NONE:
        return False
    spot = _sample(work, survey, scan, row, at, height)
    if spot.kind == BLOCKED or _run_at(scan, survey, row, at, spot.height) != NONE:
        return False
    if is_inside_a_solid(work, survey, _place(scan, survey, row, at, spot.height)):
        return True
    _grow(work, survey, scan, row, at, spot)
    _flood(work, survey, scan)
    return False


@routine
def _seed_from(work: Workspace, survey: Survey, scan: Scan, floor: Triangle) -> None:
    """Coarsely inside, and finely round the border, which any narrow passage must cross."""
    corner = Vec3(scan.west, scan.south, 0.0)
    low = (floor.a.minimum(floor.b).minimum(floor.c) - corner) / survey.unit
    high = (floor.a.maximum(floor.b).maximum(floor.c) - corner) / survey.unit
    west, east = math.ceil(max(low.x, 0.0)), math.floor(min(high.x, SIDE))
    south, north = math.ceil(max(low.y, 0.0)), math.floor(min(high.y, SIDE))
    for y in range(south + -south % _SEEDS, north + 1, _SEEDS):
        for x in range(west + -west % _SEEDS, east + 1, _SEEDS):
            _seed(work, survey, scan, floor, y // ROW, x)
    for border in range(4 if floor.normal.z > 0.0 else 0):
        edge, is_a_row = SIDE * (border % 2), border < 2
        first, last = (west, east) if is_a_row else (south, north)
        along = first + -first % ROW
        while along <= last and (south <= edge <= north if is_a_row else west <= edge <= east):
            x, y = (along, edge) if is_a_row else (edge, along)
            along += 2 * PITCH if _seed(work, survey, scan, floor, y // ROW, x) else ROW


@routine
def scan_tile(work: Workspace, survey: Survey, scan: Scan) -> None:
    scan.floor_count, scan.run_count, scan.flooded, scan.is_full = 0, 0, 0, False
    for row in range(ROWS + 1):
        scan.heads[row].run = NONE
    for index in range(len(scan.nodes)):
        scan.nodes[index].count = 0
    _gather_floors(work, survey, scan)
    for index in range(0 if scan.is_full else scan.floor_count):
        _seed_from(work, survey, scan, scan.floors[index])
