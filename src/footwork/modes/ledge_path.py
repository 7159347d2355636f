"""The path that a hanging character takes along a ledge: beside it, and round its corners."""

import math
from typing import NamedTuple

from footwork.math import Vec3
from footwork.modes import (
    Mover,
    angle_about,
    corners_around,
    hermite,
    routine,
    spot_at,
    toward,
    track_of,
)

END_MARGIN, _OUTSIDE_MARGIN, _INSIDE_MARGIN = 0.15, 0.1, 0.2  # Along the ledge, in m.
EPSILON = 1e-7  # In m: enough to tell the two sides of a corner apart.
_SAMPLES = 16


class PathPoint(NamedTuple):
    """Where the capsule's axis passes the height of the ledge, and the way along."""

    point: Vec3
    along: Vec3
    in_corner: bool


class Ledge(NamedTuple):
    track: int
    side: float  # 1 if the path is to the right of the ledge's direction, and else -1.
    standoff: float  # From the ledge to the capsule's axis, in m.


class _Corner(NamedTuple):
    """A stretch that is taken on a Hermite curve. At an open end it is one place."""

    start: float
    end: float
    rate: float  # The length of that curve's end tangents.


@routine
def outward_of(mover: Mover, ledge: Ledge, along: Vec3) -> Vec3:
    return along.cross(mover.body.up).unit() * ledge.side


@routine
def _corner(mover: Mover, ledge: Ledge, at: float) -> _Corner:
    track, up, spline = ledge.track, mover.body.up, track_of(mover, ledge.track).spline
    if not spline.closed and not EPSILON < at < spline.length - EPSILON:
        behind, ahead = corners_around(mover, track, at)
        stop = toward(at, 0.5 * (behind + ahead), END_MARGIN)
        return _Corner(stop, stop, 0.0)
    if abs(at) > 1e20:  # A closed ledge with no corner.
        return _Corner(at, at, 0.0)
    before, after = spot_at(mover, track, at - EPSILON), spot_at(mover, track, at + EPSILON)
    turn = angle_about(up, before.tangent.across(up), after.tangent.across(up))
    is_inside = turn * ledge.side < 0.0 and abs(turn) < 3.1
    # Inside, the two walls' lines of travel cross this far from the corner.
    crossing = ledge.standoff * math.tan(0.5 * abs(turn)) if is_inside else 0.0
    margin = crossing + _INSIDE_MARGIN if is_inside else _OUTSIDE_MARGIN
    start = max(at - margin, 0.5 * (at + corners_around(mover, track, at - EPSILON)[0]))
    end = min(at + margin, 0.5 * (at + corners_around(mover, track, at + EPSILON)[1]))
    if is_inside:
        return _Corner(start, end, max(end - start - 2.0 * crossing, 0.1 * _INSIDE_MARGIN))
    # With this rate the curve's middle keeps the standoff from the corner.
    rate = 4.0 * ledge.standoff * math.tan(0.25 * abs(turn)) + 2.0 * (end - start)
    return _Corner(start, end, rate)


@routine
def _corners(mover: Mover, ledge: Ledge, distance: float) -> tuple[_Corner, _Corner]:
    behind, ahead = corners_around(mover, ledge.track, distance)
    return _corner(mover, ledge, behind), _corner(mover, ledge, ahead)


@routine
def _beside(mover: Mover, ledge: Ledge, distance: float) -> PathPoint:
    """The path between two sharp corners. Following a chord smooths gentle bends and small jogs."""
    track, standoff = ledge.track, ledge.standoff
    behind, ahead = corners_around(mover, track, distance)
    start, end = max(distance - standoff, behind), min(distance + standoff, ahead)
    first, last = spot_at(mover, track, start).point, spot_at(mover, track, end).point
    point, along = (
        first + (last - first) * ((distance - start) / (end - start)),
        (last - first).unit(),
    )
    out = _clearance(mover, ledge, point, along, start, end)
    return PathPoint(point + outward_of(mover, ledge, along) * out, along, False)


@routine
def _clearance(
    mover: Mover, ledge: Ledge, point: Vec3, along: Vec3, start: float, end: float
) -> float:
    """How far out from a point of the chord the path must be, to clear a stretch of the ledge."""
    outward, standoff = outward_of(mover, ledge, along), ledge.standoff
    least = standoff
    for sample in range(_SAMPLES + 1):
        nose = spot_at(mover, ledge.track, start + (end - start) * sample / _SAMPLES).point - point
        room = standoff * standoff - nose.dot(along) * nose.dot(along)
        least = max(least, nose.dot(outward) + math.sqrt(max(room, 0.0)))
    return least


@routine
def path_at(mover: Mover, ledge: Ledge, distance: float) -> PathPoint:
    behind, ahead = _corners(mover, ledge, distance)
    start, end, rate = behind if distance < behind.end else ahead
    if not start < distance < end:
        return _beside(mover, ledge, distance)
    first, last = _beside(mover, ledge, start), _beside(mover, ledge, end)
    share = (distance - start) / (end - start)
    point, along = hermite(first.point, first.along * rate, last.point, last.along * rate, share)
    return PathPoint(point, along.unit(), True)


@routine
def distance_after(mover: Mover, ledge: Ledge, distance: float, travel: float) -> float:
    """The distance after some travel. A corner's curve starts and ends at the same speed."""
    way, travel = math.copysign(1.0, travel), abs(travel)
    for _ in range(4):
        behind, ahead = _corners(mover, ledge, distance + way * EPSILON)
        corner = behind if distance + way * EPSILON < behind.end else ahead
        low, high, pace = behind.end, ahead.start, 1.0
        if corner.start < distance + way * EPSILON < corner.end:
            low, high, pace = corner.start, corner.end, (corner.end - corner.start) / corner.rate
        reached = min(max(distance + way * travel * pace, low), high)
        distance, travel = reached, travel - abs(reached - distance) / pace
        if travel < EPSILON:
            break
    return distance
