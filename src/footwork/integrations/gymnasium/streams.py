"""A stream of random numbers for each agent, all drawn in one go.

So an agent's episodes depend on its own seed alone. NumPy's generators would need a call each.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from footwork import checks
from footwork.errors import InputError
from footwork.world.crowd import Mask

Seed = int | Sequence[int | None] | None

_LARGEST_SEED = 2**63
_STRIDE = np.uint64(0x9E3779B97F4A7C15)


class Streams:
    """Each is a SplitMix64 generator."""

    def __init__(self, count: int) -> None:
        self._states = np.zeros(count, np.uint64)
        self._seeded = np.zeros(count, bool)

    def seed(self, seed: Seed, chosen: Mask, fallback: np.random.Generator) -> None:
        """One number stands for itself and those after it. `None` lets a stream run on."""
        count = len(self._states)
        if seed is None:
            seeds, given = np.zeros(count, np.uint64), np.zeros(count, bool)
        elif isinstance(seed, Sequence | np.ndarray):
            if len(seed) != count:
                raise InputError(f"there are {len(seed)} seeds for {count} environments")
            seeds = np.array([0 if each is None else _checked(each) for each in seed], np.uint64)
            given = np.not_equal(np.array(seed, object), np.array(None)) & chosen
        else:
            seeds, given = np.uint64(_checked(seed)) + np.arange(count, dtype=np.uint64), chosen
        self._states[given] = _mixed(seeds[given])
        unseeded = chosen & ~given & ~self._seeded
        self._states[unseeded] = fallback.integers(_LARGEST_SEED, size=unseeded.sum())
        self._seeded |= chosen

    def draw(self, chosen: Mask) -> NDArray[np.uint64]:
        """A number for each chosen row."""
        self._states[chosen] += _STRIDE
        return _mixed(self._states[chosen])


def _checked(seed: int) -> int:
    return checks.count(seed, "seed", 0, _LARGEST_SEED)


def _mixed(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    values = (values ^ (values >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> 27)) * np.uint64(0x94D049BB133111EB)
    return np.asarray(values ^ (values >> 31), np.uint64)
