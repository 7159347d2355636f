"""Places the labels of a map's marks, so that they cover each other as little as can be."""

from collections.abc import Sequence

import numpy as np

from footwork.math.rotations import Floats

# A map shrinks to fit the screen and its labels do not, so they must be apart at every size.
_LONGER_SIDES = np.array([340, 420, 520, 650, 850, 1100])[:, None, None]
_HALF_LETTER, _HALF_LINE, _HALF_MARK = 4.0, 8.0, 8.0  # Pixels.
_WAYS = np.array([(0, -1), (0, 1), (1, 0), (-1, 0), (1, -1), (-1, -1), (1, 1), (-1, 1)])
_ROWS = 3
_MOST_PLACED = 200  # No more can be read, and each costs as much as there are of them.


def label_offsets(spots: Floats, texts: Sequence[str], size: Floats) -> Floats:
    """From each mark to the middle of its label, in the screen's pixels. The first choose first.

    `spots` (n, 2) are on a map of that `size`.
    """
    offsets = np.tile([0, -_HALF_LINE - _HALF_MARK], (len(spots), 1))
    taken = spots[:_MOST_PLACED] * _LONGER_SIDES / size.max()  # By size, box and axis.
    halves = np.full(taken.shape[1:], _HALF_MARK)
    frame = size * _LONGER_SIDES / size.max()
    for index, text in enumerate(texts[:_MOST_PLACED]):
        half = np.array([_HALF_LETTER * len(text), _HALF_LINE])
        choices = np.concatenate(
            [_WAYS * (half + _HALF_MARK + (0, 2 * _HALF_LINE * row)) for row in range(_ROWS)]
        )
        middles = taken[:, index, None] + choices
        depths = halves + half - np.abs(middles[:, :, None] - taken[:, None])
        covered = depths.clip(0).prod(axis=-1).sum(axis=-1)
        outside = (np.abs(middles - frame / 2) + half - frame / 2).clip(0).sum(axis=-1)
        best = (covered + outside * 2 * _HALF_LINE).sum(axis=0).argmin()
        offsets[index] = choices[best]
        taken = np.concatenate([taken, middles[:, best, None]], axis=1)
        halves = np.vstack([halves, half])
    return offsets
