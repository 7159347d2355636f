"""Splines as compiled code sees them: short cubic pieces, each measured by its own length."""

from typing import NamedTuple

from footwork.jit import Record, Table, routine
from footwork.math.vec3 import Vec3

NO_CORNER = 1e30

_NEWTON_STEPS = 3


class Piece(Record):
    start: Vec3
    end: Vec3
    start_tangent: Vec3
    end_tangent: Vec3
    start_normal: Vec3
    end_normal: Vec3
    distance: float  # Along the spline, of its start.
    length: float
    corner_behind: float  # The distances of the nearest sharp corners, or ends.
    corner_ahead: float


class BakedSpline(Record):
    pieces: Table[Piece]
    length: float
    closed: bool


class SplineFrame(NamedTuple):
    """A place on a spline. The unit `tangent` and `normal` are at right angles."""

    point: Vec3
    """In the spline's coordinates, in m."""
    tangent: Vec3
    normal: Vec3


@routine
def hermite(
    start: Vec3, start_rate: Vec3, end: Vec3, end_rate: Vec3, share: float
) -> tuple[Vec3, Vec3]:
    """A point of the cubic with these ends and rates of change, and its rate of change there."""
    chord = end - start
    square, cube = chord * 3.0 - start_rate * 2.0 - end_rate, start_rate + end_rate - chord * 2.0
    point = start + (start_rate + (square + cube * share) * share) * share
    return point, start_rate + (square * 2.0 + cube * (3.0 * share)) * share


@routine
def within(spline: BakedSpline, distance: float) -> float:
    """A distance taken round a closed spline, or stopped at the ends of an open one."""
    return distance % spline.length if spline.closed else min(max(distance, 0.0), spline.length)


@routine
def piece_at(spline: BakedSpline, distance: float) -> Piece:
    low, high = 0, len(spline.pieces) - 1
    while low < high:
        middle = (low + high + 1) >> 1
        if spline.pieces[middle].distance <= distance:
            low = middle
        else:
            high = middle - 1
    return spline.pieces[low]


@routine
def _on_piece(piece: Piece, share: float) -> tuple[Vec3, Vec3]:
    start_rate, end_rate = piece.start_tangent * piece.length, piece.end_tangent * piece.length
    return hermite(piece.start, start_rate, piece.end, end_rate, share)


@routine
def frame_at(spline: BakedSpline, distance: float) -> SplineFrame:
    distance = within(spline, distance)
    piece = piece_at(spline, distance)
    share = (distance - piece.distance) / piece.length
    point, rate = _on_piece(piece, share)
    normal = piece.start_normal + (piece.end_normal - piece.start_normal) * share
    return SplineFrame(point, rate.unit(), normal.across(rate.unit()).unit())


@routine
def closest_on(piece: Piece, point: Vec3) -> tuple[float, float]:
    """The distance along the spline of a piece's nearest point, and how far away that is."""
    chord = piece.end - piece.start
    share = min(max((point - piece.start).dot(chord) / chord.dot(chord), 0.0), 1.0)
    bend = (piece.end_tangent - piece.start_tangent) * piece.length
    for _ in range(_NEWTON_STEPS):
        near, rate = _on_piece(piece, share)
        # Beyond the centre of the bend, Newton's step would lead to the furthest point.
        slope = max(rate.dot(rate) - (point - near).dot(bend), 0.05 * rate.dot(rate))
        share = min(max(share + (point - near).dot(rate) / slope, 0.0), 1.0)
    return piece.distance + share * piece.length, (point - _on_piece(piece, share)[0]).length()
