"""Which settings the capture determines: each is held at other values, and the rest refitted."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from footwork.analysis.fitting.response import Values
from footwork.analysis.fitting.search import DEFAULTS, SCALES, Misses, cost, refined
from footwork.math.rotations import Floats

Verdict = Literal["fitted", "loose", "undetermined"]

_LEAST_ERROR = 0.002  # No capture is believed to be closer to the truth than this share.
_NEGLIGIBLE = 0.25  # Of the allowance.
_STEPS = (0.01, 0.03, 0.06, 0.1, 0.2, 0.4, 1.0)  # Along a setting's scale.
_WIDEST_RATIO, _WIDEST_SHARE = 3.0, 0.5


class Estimate(NamedTuple):
    """From `low` to `high`, values fit about as well. If that is wide, it is `undetermined` and
    keeps its default, or `loose` and keeps the best value if the default fits worse."""

    value: float
    low: float
    high: float
    verdict: Verdict


def allowance(errors: Floats) -> float:
    """A fit is about as good as another if it adds less than one manoeuvre's squared error."""
    return max(float((errors**2).mean()), _LEAST_ERROR**2)


def estimates(
    misses: Misses, best: Values, keys: Sequence[str], slack: float
) -> dict[str, Estimate]:
    least = cost(misses, best)
    ranges = {
        key: [_limit(misses, best, key, keys, least, slack, way) for way in (-1, 1)] for key in keys
    }
    wide = [key for key in keys if _is_wide(key, *ranges[key])]
    wide.sort(key=lambda key: SCALES[key].place(ranges[key][0]) - SCALES[key].place(ranges[key][1]))
    # One by one, as two settings that stand in for each other cannot both be given up.
    values, free = best, list(keys)
    for key in wide:
        others = [other for other in free if other != key]
        trial = refined(misses, values | {key: DEFAULTS[key]}, others)
        if cost(misses, trial) <= least + _NEGLIGIBLE * slack:
            values, free = trial, others
    return {
        key: Estimate(
            values[key],
            min(ranges[key][0], values[key]),
            max(ranges[key][1], values[key]),
            "fitted" if key not in wide else "loose" if key in free else "undetermined",
        )
        for key in keys
    }


def _limit(
    misses: Misses,
    best: Values,
    key: str,
    keys: Sequence[str],
    least: float,
    slack: float,
    way: int,
) -> float:
    """How far a setting can go one way before no choice of the others makes up for it."""
    scale, others = SCALES[key], [other for other in keys if other != key]
    values, inside, inside_excess = best, scale.place(best[key]), 0.0
    for step in _STEPS:
        place = min(max(scale.place(best[key]) + way * step, 0.0), 1.0)
        values = values | {key: scale.value(place)}
        if cost(misses, values) > least + _NEGLIGIBLE * slack:
            values = refined(misses, values, others, best, steps=8)
        # Near the best value, this root grows in a straight line.
        excess = math.sqrt(max(cost(misses, values) - least, 0.0) / slack)
        if excess > 1:
            share = (1 - inside_excess) / (excess - inside_excess)
            return scale.value(inside + (place - inside) * share)
        if place in (0.0, 1.0):
            break
        inside, inside_excess = place, excess
    return scale.low if way < 0 else scale.high


def _is_wide(key: str, low: float, high: float) -> bool:
    scale = SCALES[key]
    if scale.high == 1.0:
        return high - low > _WIDEST_SHARE
    return high + scale.knee > _WIDEST_RATIO * (low + scale.knee)
