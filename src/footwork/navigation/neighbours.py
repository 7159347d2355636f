"""Where the solid characters stand as a tick begins, so that each agent finds those near it."""

import math

from footwork.jit import Int32, Record, Table, inlined, routine
from footwork.math import Vec3


class Neighbour(Record):
    """Vectors are in the plan, but for the goal."""

    position: Vec3
    wish: Vec3  # The way that it wants to go; zero unless it is an agent that is going.
    stream: Vec3  # The same, but toward the last waypoint that it knows.
    goal: Vec3
    has_arrived: bool  # And has not walked off since.
    radius: float
    height: float
    urgency: float  # Of two that meet, the one with less gives way.
    unmoved: float
    queue_unmoved: float
    id: int
    layer: int
    collides_with: int
    cell_x: int
    cell_y: int
    next: int  # In its bucket.


class Bucket(Record):
    first: Int32
    count: Int32  # Of those who have arrived at goals that fall in it.


class Neighbours(Record):
    rows: Table[Neighbour]
    count: int
    buckets: Table[Bucket]  # A power of two of them.
    cell: float  # Its side, in m.


def new_neighbours(rows: int) -> Neighbours:
    return Neighbours.new(
        rows=Table(Neighbour, rows), buckets=Table(Bucket, 2 << rows.bit_length())
    )


@inlined
def bucket_of(neighbours: Neighbours, x: int, y: int) -> Bucket:
    return neighbours.buckets[(x + y * 19_349_663) & (len(neighbours.buckets) - 1)]


@inlined
def goal_of(neighbours: Neighbours, goal: Vec3) -> Bucket:
    return bucket_of(
        neighbours, math.floor(goal.x * 3.0 + goal.y * 997.0), math.floor(goal.z * 3.0)
    )


@routine
def sort_into_cells(neighbours: Neighbours) -> None:
    for index in range(len(neighbours.buckets)):
        neighbours.buckets[index].first, neighbours.buckets[index].count = -1, 0
    for index in range(neighbours.count):
        row = neighbours.rows[index]
        row.cell_x = math.floor(row.position.x / neighbours.cell)
        row.cell_y = math.floor(row.position.y / neighbours.cell)
        bucket = bucket_of(neighbours, row.cell_x, row.cell_y)
        row.next, bucket.first = bucket.first, index
        goal_of(neighbours, row.goal).count += row.has_arrived
