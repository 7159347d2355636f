"""The ground along the line of a step: its edges and its heights, by rays."""

import math
from typing import Annotated

from footwork.animation.bearings import (
    Bearings,
    Felt,
    feel,
    ground_near,
    is_floor,
    step_reach,
)
from footwork.animation.limbs import UP
from footwork.jit import Record, Table, routine
from footwork.math import Vec3

SPACING, LEAST_RISER = 0.15, 0.03
"""In m: between two samples, which is less than any tread; and the least that is a step."""

GLANCING = 0.35
"""The least cosine between a step and an edge's normal that is reckoned with."""

TREAD = math.cos(math.radians(2))
"""Of a normal with up. As a rule, only such level ground has risers near."""

_MOST_SAMPLES, _MOST_EDGES, _MOST_SKIPPED = 24, 12, 1
_UNEVEN = 0.01  # In m. A smooth slope is no further than this from what its normals say.


class Brink(Record):
    """Across the line of a step. A wall is infinitely high, and a drop infinitely deep."""

    distance: float
    before: float  # Heights.
    after: float
    normal: Vec3  # Level, toward the lower side.


class Hurdle(Record):
    """The toe must be this high when it has gone this far."""

    distance: float
    height: float


class GroundSurvey(Record):
    """Scratch."""

    edge_count: int
    edges: Annotated[Table[Brink], _MOST_EDGES]
    hurdle_count: int
    hurdles: Annotated[Table[Hurdle], _MOST_SAMPLES + 2 * _MOST_EDGES]


@routine
def add_hurdle(survey: GroundSurvey, distance: float, height: float) -> None:
    hurdle, survey.hurdle_count = survey.hurdles[survey.hurdle_count], survey.hurdle_count + 1
    hurdle.distance, hurdle.height = distance, height


@routine
def _add_edge(
    survey: GroundSurvey, distance: float, before: float, after: float, normal: Vec3
) -> None:
    edge, survey.edge_count = survey.edges[survey.edge_count], survey.edge_count + 1
    edge.distance, edge.before, edge.after = distance, before, after
    edge.normal = normal.across(UP).unit()


@routine
def rise_along(way: Vec3, normal: Vec3) -> float:
    """Of a slope, over a level way."""
    return -way.dot(normal) / normal.y


@routine
def _is_smooth(way: Vec3, first_normal: Vec3, second_normal: Vec3) -> bool:
    """Whether the slopes at its two ends account for its rise, with no riser between them."""
    level = way.across(UP)
    first, second = rise_along(level, first_normal), rise_along(level, second_normal)
    return min(first, second) - _UNEVEN <= way.y <= max(first, second) + _UNEVEN


@routine
def _slope_ahead(at: Bearings, last: Vec3, normal: Vec3, stride: Vec3) -> Felt:
    """The ground a stride on. It is found only if a smooth, bare slope leads there."""
    found, point, new_normal = ground_near(at, last + stride, step_reach(at))
    found = found and new_normal.y < TREAD and _is_smooth(point - last, normal, new_normal)
    found = found and not feel(at, last + UP * LEAST_RISER, point - last).found
    return Felt(found, point, new_normal)


@routine
def survey_along(
    at: Bearings, survey: GroundSurvey, start: Vec3, along: Vec3, length: float
) -> None:
    """Heights by rays from above; then each riser by a ray just under its nosing.

    On a smooth slope, every second height is worked out from those on either side.
    """
    count = min(math.ceil(length / SPACING), _MOST_SAMPLES)
    last, slope, spacing, sample, skipped = start, UP, length / count, 0, 0
    while sample < count and survey.edge_count < _MOST_EDGES:
        if slope.y < TREAD and not skipped and sample + 2 <= count:
            found, point, normal = _slope_ahead(at, last, slope, along * (2.0 * spacing))
            if found:
                bulge = 0.25 * spacing * (rise_along(along, slope) - rise_along(along, normal))
                add_hurdle(survey, (sample + 1) * spacing, 0.5 * (last.y + point.y) + bulge)
                add_hurdle(survey, (sample + 2) * spacing, point.y)
                last, slope, sample = point, normal, sample + 2
                continue
        stride, reach, sample = along * ((skipped + 1) * spacing), step_reach(at), sample + 1
        found, point, normal = feel(at, last + stride + UP * reach, UP * (-2.0 * reach))
        is_steep = found and not is_floor(at, normal)
        if is_steep and skipped < _MOST_SKIPPED and sample < count:
            skipped += 1  # It may be a bevelled riser, with a tread beyond.
            continue
        if is_steep or not found:
            found, point = False, last + stride
        rise, skipped = point.y - last.y, 0
        wall = feel(at, last + UP * (max(rise, 0.0) + LEAST_RISER), stride)
        if wall.found and not is_floor(at, wall.normal):
            _add_edge(survey, (wall.point - start).dot(along), last.y, math.inf, wall.normal)
            return
        # A rounded nosing slopes too, but not as the way to it does.
        is_even = found and _is_smooth(point - last, normal, normal)
        if not found or (abs(rise) > LEAST_RISER and not (is_even and slope.y < TREAD)):
            high, low = (point, last) if rise > 0.0 else (last, point)
            riser = feel(at, low.across(UP) + UP * (high.y - 0.01), (high - low).across(UP))
            distance = (
                (riser.point - start).dot(along) if riser.found else (last - start).dot(along)
            )
            if not found:
                normal = riser.normal if riser.found else along
                _add_edge(survey, distance, last.y, -math.inf, normal)
                return
            if riser.found and not is_floor(at, riser.normal):
                _add_edge(survey, distance, last.y, point.y, riser.normal)
        add_hurdle(survey, sample * spacing, point.y)
        last, slope = point, normal if is_even else UP
