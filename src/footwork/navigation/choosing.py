"""Which proposals are worth a trial, and whether the trials of one have made a link."""

from typing import Annotated

from footwork.jit import Reads, Record, Table, kernel, routine
from footwork.math import Vec3
from footwork.math.poses import to_local
from footwork.math.rotations import Floats
from footwork.navigation.mesh import NONE, NavMesh, Place, on_ground, place_of
from footwork.navigation.proposing import Flood, Proposal, is_a_short_walk
from footwork.navigation.stunts import NEVER

UNTRIED, CHOSEN, PROVED, REFUTED = range(4)

_ALIKE = 3.0  # Of links whose ends are this near on the same ground, one is kept. In m.
_SAME_TRY, _RUN_UP = 0.5, 0.5
_SCATTER = 2.0  # How far apart the trials of one link may end, in m.
_ASIDE = 0.25  # How far off the mesh a trial may end, in radii.


class End(Record):
    place: Place


@routine
def _style_of(proposal: Proposal) -> int:
    """A walk, a drop, a jump from a stand, or one with a run-up."""
    stunt = proposal.stunt
    return 0 if stunt.is_walked else 1 if stunt.jump_at == NEVER else 2 + (stunt.jump_at > _RUN_UP)


@routine
def _is_covered(mesh: NavMesh, flood: Flood, own: Proposal, other: Proposal) -> bool:
    starts = (own.source.point - other.source.point).length()
    ends = (own.target.point - other.target.point).length()
    if other.outcome == REFUTED:
        first, second = own.stunt, other.stunt
        is_same = first.crouches == second.crouches and first.is_walked == second.is_walked
        is_same &= abs(first.jump_at - second.jump_at) < 0.1 and first.has_aim
        is_same &= first.leave_above == second.leave_above
        return is_same and max(starts, ends) < _SAME_TRY and first.heading.dot(second.heading) > 0.9
    return (
        other.outcome != UNTRIED
        and max(starts, ends) < _ALIKE * (0.5 if own.stunt.is_walked else 1.0)
        and min(own.target.cell, other.target.cell) != NONE
        and is_a_short_walk(mesh, flood, own.source, other.source, 1.0)
        and is_a_short_walk(mesh, flood, own.target, other.target, 1.0)
    )


@kernel
def choose(mesh: NavMesh, flood: Flood, proposals: Table[Proposal], is_first: bool) -> None:
    """They are in order of rank. Where the first choice failed, one of each style is tried."""
    for index in range(len(proposals)):
        own = proposals[index]
        is_wanted = own.outcome == UNTRIED
        for other in range(len(proposals)):
            rival = proposals[other]
            is_unlike = rival.outcome == CHOSEN and _style_of(rival) != _style_of(own)
            if is_wanted and rival.outcome != UNTRIED and (is_first or not is_unlike):
                is_wanted = not _is_covered(mesh, flood, own, rival)
        if is_wanted:
            own.outcome = CHOSEN


@routine
def ground_at(mesh: NavMesh, point: Vec3, radius: float) -> Place:
    """For a point in the world. It is never on a side, where cones of sight would part."""
    found = place_of(
        mesh, to_local(mesh.plan, point), _ASIDE * radius, mesh.rise + radius, mesh.rise
    )
    if found.cell == NONE:
        return found
    cell = mesh.cells[found.cell]
    across = 0.25 * (cell.south_west + cell.south_east + cell.north_west + cell.north_east)
    inward = Vec3(across, 0.5 * (cell.south + cell.north), found.point.z) - found.point
    inside = found.point + inward * min(mesh.unit / max(inward.length(), mesh.unit), 1.0)
    return Place(found.cell, on_ground(mesh, found.cell, inside))


@kernel
def find_grounds(
    mesh: NavMesh, points: Annotated[Floats, Reads(axes=2)], radius: float, found: Table[End]
) -> None:
    for row in range(len(found)):
        found[row].place = ground_at(
            mesh, Vec3(points[row, 0], points[row, 1], points[row, 2]), radius
        )


@kernel
def judge(
    mesh: NavMesh,
    flood: Flood,
    proposal: Proposal,
    ends: Annotated[Floats, Reads(axes=2)],
    radius: float,
) -> bool:
    """Whether its trials all ended on one new piece of ground. That becomes its target."""
    first = ground_at(mesh, Vec3(ends[0, 0], ends[0, 1], ends[0, 2]), radius)
    if first.cell == NONE or is_a_short_walk(mesh, flood, proposal.source, first, 0.5):
        return False
    for row in range(1, len(ends)):
        end = ground_at(mesh, Vec3(ends[row, 0], ends[row, 1], ends[row, 2]), radius)
        scatter = _SCATTER if proposal.stunt.has_aim else 2.0 * _SCATTER
        if end.cell == NONE or (end.point - first.point).length() > scatter:
            return False
        if not is_a_short_walk(mesh, flood, first, end, 1.0):
            return False
    proposal.target = first
    return True
