"""What a set of touching planes leaves of a move."""

from typing import NamedTuple

from footwork.collision.impact import PARALLEL
from footwork.jit import routine
from footwork.math import ZERO, Vec3


class Planes(NamedTuple):
    """Unit normals, newest first; unused ones are zero. Three are enough to stop any move."""

    first: Vec3
    second: Vec3
    third: Vec3


NO_PLANES = Planes(ZERO, ZERO, ZERO)


@routine
def with_plane(planes: Planes, normal: Vec3, heading: Vec3) -> Planes:
    """Add a plane that `heading` ran into, in place of the one that held it back least."""
    first, second, third = planes
    if third.dot(third) > 0.0:
        if first.dot(heading) > max(second.dot(heading), third.dot(heading)):
            first = third
        elif second.dot(heading) > third.dot(heading):
            second = third
    return Planes(normal, first, second)


@routine
def _clears(move: Vec3, planes: Planes, rounding: float) -> bool:
    return min(move.dot(planes.first), move.dot(planes.second), move.dot(planes.third)) >= -rounding


@routine
def allowed(move: Vec3, planes: Planes) -> Vec3:
    """The nearest move that enters no plane: itself, or along one plane, one crease, or zero."""
    rounding = 0.1 * PARALLEL * move.length()
    if _clears(move, planes, rounding):
        return move
    if planes.second == ZERO and planes.third == ZERO:
        along = move.across(planes.first)
        return along if along.length() > rounding else ZERO
    # Each candidate is a projection of the move, so the longest is also the nearest.
    best = ZERO
    normal, neighbour, other = planes
    for _ in range(3):
        crease = normal.cross(neighbour).unit()
        for candidate in (move.across(normal), crease * move.dot(crease)):
            if candidate.dot(candidate) > best.dot(best) and _clears(candidate, planes, rounding):
                best = candidate
        normal, neighbour, other = neighbour, other, normal
    return best if best.length() > rounding else ZERO
