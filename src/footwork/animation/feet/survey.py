"""The ground along the line of a step: its edges and its heights, by rays."""

import math
from typing import Annotated

from footwork.animation.bearings import (
    Bearings,
    feel,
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

_MOST_SAMPLES, _MOST_EDGES, _MOST_SKIPPED = 24, 12, 1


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
def survey_along(
    at: Bearings, survey: GroundSurvey, start: Vec3, along: Vec3, length: float
) -> None:
    """Heights by rays from above; then each riser by a ray just under its nosing."""
    count = min(math.ceil(length / SPACING), _MOST_SAMPLES)
    last, skipped = start, 0
    for sample in range(count):
        stride, reach = along * ((skipped + 1) * length / count), step_reach(at)
        found, point, normal = feel(at, last + stride + UP * reach, UP * (-2.0 * reach))
        is_steep = found and not is_floor(at, normal)
        if is_steep and skipped < _MOST_SKIPPED and sample < count - 1:
            skipped += 1  # It may be a bevelled riser, with a tread beyond.
            continue
        if is_steep or not found:
            found, point = False, last + stride
        gone, rise, skipped = sample * length / count, point.y - last.y, 0
        wall = feel(at, last + UP * (max(rise, 0.0) + LEAST_RISER), stride)
        if wall.found and not is_floor(at, wall.normal):
            _add_edge(survey, (wall.point - start).dot(along), last.y, math.inf, wall.normal)
            return
        if not found or abs(rise) > LEAST_RISER:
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
        add_hurdle(survey, gone + length / count, point.y)
        last = point
        if survey.edge_count == _MOST_EDGES:
            return
