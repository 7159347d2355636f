"""Looks out from the mesh's walls for ground that a stunt might reach, and suggests stunts."""

import math
from typing import Annotated

from footwork.collision.box_tree import next_touching
from footwork.collision.shapes import Box
from footwork.jit import Int32, Record, Table, inlined, kernel, outlined
from footwork.math import Vec3
from footwork.math.poses import direction_to_world, to_world
from footwork.movement.mover import Workspace, mover_of, probe
from footwork.navigation.mesh import (
    NONE,
    NavMesh,
    Place,
    end_of,
    flat,
    holds,
    locate,
    nearest_on,
    on_ground,
    start_of,
    walk,
)
from footwork.navigation.standing import CROUCHING, SWIMMING
from footwork.navigation.stunts import NEVER, Stunt

DEEPEST_DROP = 30.0  # In m.

_SPACING = 1.5  # Of the looks along a wall, in m.
_SHORTEST_WALL = 0.08
_ASKEW = math.radians(40)
_STOREYS = 6
_DETOUR = 2.0  # Ground that can be walked to without straying this far needs no link, in m.
_INSET = 0.45  # From an edge to where a stunt starts or aims, in m.
_CAREFUL = 1.5  # The speed at which a break in the ground is crossed, in m/s.
_CREEPING = 0.7
_LONGEST_CROSSING = 4.0  # In radii.


class Capabilities(Record):
    """Bounds on what the character can do, which save trials. Zero rules a thing out."""

    speed: float
    run_up: float
    jump_speed: float
    pull: float
    climb: float  # The highest top that it can get onto.
    reach: float  # The furthest that is looked.
    drop: float
    crouches: bool


class Proposal(Record):
    stunt: Stunt
    source: Place
    target: Place
    rank: float  # The lowest is tried first.
    outcome: Int32


class Flooded(Record):
    round: int
    queued: int


class Flood(Record):
    marks: Table[Flooded]  # By cell.
    round: int


class _Storey(Record):
    height: float
    cell: int


class Proposals(Record):
    capabilities: Capabilities
    flood: Flood
    rows: Table[Proposal]
    count: int  # It goes on past the table's end, to tell how large that must be.
    seen: Annotated[Table[_Storey], _STOREYS]


@outlined
def is_a_short_walk(mesh: NavMesh, flood: Flood, start: Place, goal: Place, stray: float) -> bool:
    """Whether one can be walked to from the other, keeping near the line between them."""
    if mesh.cells[start.cell].island != mesh.cells[goal.cell].island:
        return False
    marks, first, last, done, count = flood.marks, flat(start.point), flat(goal.point), 0, 1
    flood.round += 1
    marks[start.cell].round, marks[0].queued = flood.round, start.cell
    while done < count and marks[goal.cell].round != flood.round:
        cell, done = mesh.cells[marks[done].queued], done + 1
        for index in range(cell.first_side, cell.first_side + cell.side_count):
            side = mesh.sides[index]
            if side.beyond != NONE and marks[side.beyond].round != flood.round:
                near = nearest_on(start_of(side), end_of(side), (first + last) * 0.5)
                if (nearest_on(first, last, near) - near).length() <= stray:
                    marks[side.beyond].round, marks[count].queued = flood.round, side.beyond
                    count += 1
    return marks[goal.cell].round == flood.round


@outlined
def _inset(mesh: NavMesh, place: Place, way: Vec3, most: float) -> Place:
    """That far along a direction, or else into the middle of the room that there is."""
    room = flat(walk(mesh, place, place.point + way * (most + _INSET)).point - place.point).length()
    found = walk(mesh, place, place.point + way * max(room - _INSET, 0.5 * min(room, 2.0 * most)))
    return Place(found.cell, found.point)


@outlined
def _clear_for(work: Workspace, mesh: NavMesh, start: Vec3, lift: float, way: Vec3) -> float:
    """How far the probe gets along a way, after rising by as much of `lift` as it can."""
    mover, up, feet = mover_of(work, 0), mesh.plan.z, to_world(mesh.plan, start)
    work.nearby.sole, work.nearby.whole = feet, False
    feet += up * (lift * probe(mover, feet, up * lift, 0).fraction)
    return way.length() * probe(mover, feet, direction_to_world(mesh.plan, way), 0).fraction


@outlined
def _add(
    mesh: NavMesh, found: Proposals, source: Place, target: Place, way: Vec3, rank: float
) -> Stunt:
    proposal = found.rows[min(found.count, len(found.rows) - 1)]
    found.count, stunt = found.count + 1, proposal.stunt
    proposal.source, proposal.target, proposal.rank = source, target, rank
    stunt.start, stunt.aim = to_world(mesh.plan, source.point), to_world(mesh.plan, target.point)
    stunt.heading, stunt.speed, stunt.has_aim = direction_to_world(mesh.plan, way), 1.0, True
    stunt.jump_at, stunt.leave_above, stunt.leave_after = NEVER, NEVER, NEVER
    rise = abs(target.point.z - source.point.z)
    running = flat(target.point - source.point).length() / max(found.capabilities.speed, 0.01)
    stunt.patience = 3.0 + math.sqrt(rise) + 3.0 * running
    return stunt


@inlined
def _flight_time(capabilities: Capabilities, speed: float, rise: float) -> float:
    return (
        speed + math.sqrt(max(speed * speed - 2.0 * capabilities.pull * rise, 0.0))
    ) / capabilities.pull


@outlined
def _suggest(
    work: Workspace, mesh: NavMesh, found: Proposals, edge: Place, far: Place, way: Vec3
) -> None:
    capabilities, radius = found.capabilities, work.bodies[0].radius
    gap, rise = flat(far.point - edge.point).length(), far.point.z - edge.point.z
    kinds = mesh.cells[edge.cell].kind, mesh.cells[far.cell].kind
    source, target = _inset(mesh, edge, -way, _INSET), _inset(mesh, far, way, _INSET)
    near, inside = flat(edge.point - source.point).length(), way * (gap + 0.5 * radius)
    is_low = kinds[0] == CROUCHING or kinds[1] == CROUCHING
    over, rank = max(rise, 0.0) + 0.5 * radius, gap + 0.3 * abs(rise)
    is_open = _clear_for(work, mesh, source.point, over, inside + way * near) >= gap + near

    if is_open and abs(rise) <= mesh.rise + gap and gap <= _LONGEST_CROSSING * radius:
        for crouches in range(is_low, 1 + (capabilities.crouches and max(kinds) != SWIMMING)):
            stunt = _add(mesh, found, source, target, way, rank - 2.0 + 0.5 * crouches)
            stunt.is_walked, stunt.crouches = True, crouches > 0
            stunt.speed = 1.0 if gap < 0.5 * radius else min(_CAREFUL / capabilities.speed, 1.0)
    if is_low:
        return
    is_steep = (
        abs(rise) > mesh.rise and (rise < 0.0 or kinds[0] == SWIMMING) and capabilities.drop > 0.0
    )
    if is_open and is_steep and gap <= 3.0 * radius + 0.3 * max(-rise, 0.0):
        _add(mesh, found, source, _inset(mesh, far, way, 2.0 * _INSET), way, rank - 1.0).speed = 0.6
    apex = capabilities.jump_speed**2 / (2.0 * capabilities.pull)
    seconds = _flight_time(capabilities, capabilities.jump_speed, min(rise, apex))
    if capabilities.jump_speed == 0.0 or gap > capabilities.speed * seconds + 2.0 * radius:
        return
    high = max(over, 0.9 * apex, capabilities.climb * (gap < 4.0 * radius))
    if not is_open and _clear_for(work, mesh, source.point, high, inside + way * near) < gap + near:
        return
    is_plain = is_open and rise <= 0.0
    if gap < 0.3 * capabilities.speed * seconds + radius:
        _add(mesh, found, source, target, way, rank).jump_at = near * (0.8 if is_plain else 0.2)
    if gap > 2.0 * radius:
        source = _inset(mesh, edge, -way, capabilities.run_up)
        run = flat(edge.point - source.point).length()
        # Before something that is in the way, it must be in the air in time.
        early = 0.0 if is_plain else max(0.6 * capabilities.speed * seconds - gap, 0.0) * 0.6
        target = _inset(mesh, far, way, 2.0 * _INSET)
        _add(mesh, found, source, target, way, rank + 1.0).jump_at = max(run - early, 0.0)


@inlined
def _is_new(found: Proposals, mesh: NavMesh, count: int, place: Place) -> bool:
    """Whether it is not just more of some ground that this look has met."""
    for index in range(count):
        level = found.seen[index]
        is_alike = mesh.cells[level.cell].kind == mesh.cells[place.cell].kind
        if is_alike and abs(level.height - place.point.z) <= mesh.rise:
            level.height = place.point.z
            return False
    return True


@outlined
def _look_out(work: Workspace, mesh: NavMesh, found: Proposals, edge: Place, way: Vec3) -> None:
    capabilities, radius, count, clear = found.capabilities, work.bodies[0].radius, 0, 0.0
    back = _inset(mesh, edge, -way, 0.5 * radius).point
    for lift in (0.5 * radius, 0.5 * capabilities.climb, capabilities.climb + 0.5 * radius):
        if clear < capabilities.reach:
            clear = max(
                clear, _clear_for(work, mesh, back, lift + 0.5 * radius, way * capabilities.reach)
            )
    distance = 0.1 * radius
    while distance < clear and count < _STOREYS:
        point = edge.point + way * distance
        box = Box(
            point - Vec3(0.0, 0.0, max(capabilities.drop, mesh.rise)),
            point + Vec3(0.0, 0.0, capabilities.climb),
        )
        item, highest_below = next_touching(mesh.tree, box, 0), Place(NONE, box.low)
        while item != NONE:
            cell = mesh.tree.items[item].index
            if holds(mesh.cells[cell], point):
                far = Place(cell, on_ground(mesh, cell, point))
                if far.point.z <= point.z + mesh.rise:
                    highest_below = far if far.point.z > highest_below.point.z else highest_below
                elif far.point.z <= box.high.z:
                    count = _consider(work, mesh, found, edge, far, way, count)
            item = next_touching(mesh.tree, box, item + 1)
        if highest_below.cell != NONE:
            count = _consider(work, mesh, found, edge, highest_below, way, count)
            if highest_below.point.z >= point.z - mesh.rise:
                return  # Whatever lies beyond is better tried from there.
        distance += 0.4 * radius if distance < 3.0 * radius else radius
    if clear > 2.0 * radius and not count:
        _look_under(mesh, found, edge, way, 4.0 * radius)


@outlined
def _look_under(mesh: NavMesh, found: Proposals, edge: Place, way: Vec3, reach: float) -> None:
    """With nothing ahead, it may creep off the edge, and steer back to ground that is under it."""
    top = edge.point - Vec3(0.0, 0.0, 2.0 * reach)
    under = locate(mesh, top, reach, found.capabilities.drop - 2.0 * reach, 0.0)
    if under.cell != NONE:
        source, target = _inset(mesh, edge, -way, _INSET), _inset(mesh, under, -way, _INSET)
        stunt = _add(mesh, found, source, target, way, edge.point.z - under.point.z)
        stunt.speed = min(_CREEPING / found.capabilities.speed, 1.0)


@outlined
def _consider(
    work: Workspace, mesh: NavMesh, found: Proposals, edge: Place, far: Place, way: Vec3, count: int
) -> int:
    if count == _STOREYS or not _is_new(found, mesh, count, far):
        return count
    found.seen[count].cell, found.seen[count].height = far.cell, far.point.z
    if not is_a_short_walk(mesh, found.flood, edge, far, _DETOUR):
        _suggest(work, mesh, found, edge, far, way)
    return count + 1


@kernel
def propose(
    work: Workspace, mesh: NavMesh, found: Proposals, west: float, south: float, side: float
) -> None:
    """From the walls of the cells in one square."""
    inside = 0.5 * mesh.unit
    box = Box(
        Vec3(west + inside, south + inside, -NEVER),
        Vec3(west + side - inside, south + side - inside, NEVER),
    )
    item, found.count = next_touching(mesh.tree, box, 0), 0
    while item != NONE:
        index = mesh.tree.items[item].index
        cell = mesh.cells[index]
        for at in range(cell.first_side, cell.first_side + cell.side_count):
            start, end = start_of(mesh.sides[at]), end_of(mesh.sides[at])
            length, along = (end - start).length(), (end - start).unit()
            is_a_wall = mesh.sides[at].beyond == NONE and length > _SHORTEST_WALL
            looks = math.ceil(length / _SPACING) * is_a_wall
            for look in range(looks):
                point = start + (end - start) * ((look + 0.5) / looks)
                edge = Place(index, on_ground(mesh, index, point))
                for angle in (0.0, _ASKEW, -_ASKEW):
                    first = found.count
                    way = Vec3(along.y, -along.x, 0.0) * math.cos(angle) + along * math.sin(angle)
                    _look_out(work, mesh, found, edge, way)
                    for row in range(first, min(found.count, len(found.rows))):
                        found.rows[row].rank += abs(angle) + 0.2 / length
        item = next_touching(mesh.tree, box, item + 1)
