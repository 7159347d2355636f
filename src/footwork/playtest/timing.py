"""Where the time matters: near a platform that moves."""

from typing import NamedTuple

import numpy as np

from footwork.level.level import Level
from footwork.level.markup import PlatformPlan
from footwork.level.routes import Route
from footwork.math.portable import transformed
from footwork.math.rotations import Floats, quaternion_matrix
from footwork.playtest.legs import Rows

PHASES = 1024
_PHASE = 1.0  # Seconds. Less than an outing lasts, so that waiting always leads to the next.
_MARGIN = 3.0


class _Range(NamedTuple):
    low: Floats
    high: Floats
    period: float


class Timing:
    def __init__(self, level: Level) -> None:
        self._ranges = sorted(map(_range_of, level._markup.platforms), key=lambda r: r.period)
        self.matters = any(plan.route for plan in level._markup.platforms)

    def is_near_a_platform(self, point: Floats) -> bool:
        return any(((low <= point) & (point <= high)).all() for low, high, _ in self._ranges)

    def phases(self, points: Floats, seconds: Floats) -> Rows:
        """How far the slowest platform near each point is through its round."""
        phases = np.zeros(len(points), np.intp)
        for low, high, period in self._ranges:
            near = ((low <= points) & (points <= high)).all(axis=1)
            phases[near] = seconds[near] % period // _PHASE % PHASES
        return phases


def _range_of(plan: PlatformPlan) -> _Range:
    route = plan.route or Route()
    stops = route._timetable().stops.array
    corners = transformed(
        quaternion_matrix(np.array(plan.rotation)), plan.shape.triangles.reshape(-1, 3)
    )
    period = max(float(stops["arrival"][-1]), _PHASE)
    if any(route.swing):
        hinge = plan.rotation.rotate(route.hinge)
        reach = np.linalg.norm(corners - hinge, axis=1).max(initial=0) + _MARGIN
        middle = np.add(plan.position, hinge)
        return _Range(middle - reach, middle + reach, period)
    if (spin := route.spin.length()) or any(map(any, route.turns)):
        period = max(period, 360 / spin) if spin else period
        corners = np.outer((-1, 1), np.full(3, np.linalg.norm(corners, axis=1).max(initial=0)))
    low = corners.min(axis=0, initial=0) + stops["offset"].min(axis=0) + plan.position
    high = corners.max(axis=0, initial=0) + stops["offset"].max(axis=0) + plan.position
    return _Range(low - _MARGIN, high + _MARGIN, period)
