"""Observations of many agents: arrays with a row each, or dicts and tuples of those."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from footwork.errors import InputError


def conformed(batch: Any, space: Space[Any], count: int, name: str = "the observation") -> Any:
    """A copy in the space's types, so that no later call can change it."""
    if isinstance(space, spaces.Dict):
        if not isinstance(batch, Mapping) or batch.keys() != space.keys():
            raise InputError(f"{name} must be a dict with the keys {list(space.keys())}")
        return {k: conformed(batch[k], part, count, f"{name}[{k!r}]") for k, part in space.items()}
    if isinstance(space, spaces.Tuple):
        if not isinstance(batch, tuple) or len(batch) != len(space):
            raise InputError(f"{name} must be a tuple of {len(space)} parts")
        return tuple(
            conformed(batch[i], space[i], count, f"{name}[{i}]") for i in range(len(space))
        )
    if space.shape is None:
        raise InputError(f"observation_space must be made of arrays, which {space} is not")
    if np.shape(batch) != (count, *space.shape):
        raise InputError(f"{name} must have shape {(count, *space.shape)}, not {np.shape(batch)}")
    return np.array(batch, space.dtype)


def rows_of(batch: Any, rows: Any) -> Any:
    if isinstance(batch, dict):
        return {key: rows_of(part, rows) for key, part in batch.items()}
    if isinstance(batch, tuple):
        return tuple(rows_of(part, rows) for part in batch)
    return batch[rows]
