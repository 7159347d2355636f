"""Measures how much feet slide."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from footwork import checks
from footwork.errors import InputError
from footwork.math import VectorLike

_SKATING_HEIGHT = 0.025  # In m.


class Sliding(NamedTuple):
    """How far feet slide; made by `measure_sliding`."""

    slide: float
    """Level travel of planted toes, in cm for each metre of the root's path."""
    skating: float
    """The same for toes near the ground, weighted by their nearness. It needs no labels."""
    planted_share: float
    """Of the toes' time. With no contacts there is no slide, so read this beside it."""


def measure_sliding(
    toes: ArrayLike,
    planted: ArrayLike,
    roots: ArrayLike,
    heights: ArrayLike | None = None,
    up: VectorLike = (0, 1, 0),
) -> Sliding:
    """From toes (frames, 2, 3), the source's contacts (frames, 2) and the root's path (frames, 3).

    `heights` (frames, 2) are the toes' above the ground; left out, the ground is flat.
    """
    places, axis = checks.floats(toes, "toes", None, 2, 3), np.array(checks.direction(up, "up"))
    down, path = checks.truths(planted, "planted"), checks.floats(roots, "roots", len(places), 3)
    if down.shape != places.shape[:2] or len(places) < 2:
        raise InputError(f"planted must have shape ({len(places)}, 2), for two frames or more")
    above = places @ axis if heights is None else checks.floats(heights, "heights", len(places), 2)
    moves, metres = (
        np.linalg.norm(np.cross(np.diff(p, axis=0), axis), axis=-1) for p in (places, path)
    )
    standing = np.median(above[down]) if down.any() else above.min()
    lowness = np.clip(2 - 2 ** np.clip((above[1:] - standing) / _SKATING_HEIGHT, 0, 1), 0, 1)
    per_metre = 100 / max(float(metres.sum()), 1e-9)
    slide, skating = moves[down[1:] & down[:-1]].sum(), (moves * lowness).sum()
    return Sliding(float(slide * per_metre), float(skating * per_metre), float(down.mean()))
