"""Cuts what was reached into storeys, so that no map hides one floor under another."""

import numpy as np

from footwork.math.rotations import Floats

_COLUMN = 1.0
_HEADROOM = 1.5
_MOST_CUTS, _LEAST_COLUMNS, _LEAST_SHARE = 7, 12, 0.01


def storey_cuts(plan: Floats, heights: Floats) -> list[float]:
    """The heights between storeys, upward. A hillside is one storey, however high it goes."""
    columns = np.unique(plan // _COLUMN, axis=0, return_inverse=True)[1].ravel()
    order = np.lexsort((heights, columns))
    columns, heights = columns[order], heights[order]
    is_stacked = (np.diff(columns) == 0) & (np.diff(heights) > _HEADROOM)
    lows, highs = heights[:-1][is_stacked], heights[1:][is_stacked]
    least = max(_LEAST_COLUMNS, _LEAST_SHARE * (columns[-1] + 1))

    cuts: list[float] = []
    while len(lows) >= least and len(cuts) < _MOST_CUTS:
        # Just under a floor, to leave as much as can be with the one below.
        choices = np.unique(highs.round(1)) - _HEADROOM / 3
        parted = np.sort(lows).searchsorted(choices) - np.sort(highs).searchsorted(choices)
        if parted.max() < least:
            break
        cuts.append(cut := float(choices[parted.argmax()]))
        is_left = (cut <= lows) | (cut > highs)
        lows, highs = lows[is_left], highs[is_left]
    return sorted(cuts)
