"""Turns users' arguments into values that compiled code can trust, or says what is wrong."""

import math
import numbers
import reprlib
from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from footwork.errors import InputError, unknown_name
from footwork.math import Vec3, VectorLike
from footwork.math.poses import UNTURNED, Quaternion
from footwork.math.rotations import Floats

LARGEST = 1e8
"""No number given may be larger. Out there, a float64 still resolves 15 nanometres."""

Kind = TypeVar("Kind")

_NUMBERS = float, int, numbers.Real  # The first two are much quicker to test for.


def number(value: float, name: str, least: float = -LARGEST, most: float = LARGEST) -> float:
    if not isinstance(value, _NUMBERS) or not least <= value <= most:
        raise InputError(f"{name} must be a number from {least:g} to {most:g}, not {_show(value)}")
    return float(value)


def positive(value: float, name: str, most: float = LARGEST) -> float:
    if not isinstance(value, numbers.Real) or not 0 < value <= most:
        raise InputError(f"{name} must be a number above 0, at most {most:g}, not {_show(value)}")
    return float(value)


def count(value: int, name: str, least: int, most: int) -> int:
    if not isinstance(value, numbers.Integral) or not least <= value <= most:
        raise InputError(
            f"{name} must be a whole number from {least:,} to {most:,}, not {_show(value)}"
        )
    return int(value)


def choice(value: str, name: str, valid: Collection[str]) -> str:
    """One of the valid names, in either case."""
    if not isinstance(value, str) or value.lower() not in valid:
        raise InputError(unknown_name(name, value, valid))
    return value.lower()


def instance(value: object, name: str, kind: type[Kind]) -> Kind:
    if not isinstance(value, kind):
        raise InputError(f"{name} must be a {kind.__name__}, not {_show(value)}")
    return value


def items(value: Iterable[Kind], name: str) -> list[Kind]:
    if not np.iterable(value):
        raise InputError(f"{name} must be a list, not {_show(value)}")
    return list(value)


def names(value: Iterable[str] | str, name: str) -> list[str]:
    """From one name, or from several."""
    given = [value] if isinstance(value, str) else items(value, name)
    return [instance(each, f"each of {name}", str) for each in given]


def known(value: object, name: str, valid: Collection[str]) -> str:
    """One of the valid names, exactly."""
    if not isinstance(value, str) or value not in valid:
        raise InputError(unknown_name(name, value, valid))
    return value


def mapping(value: object, name: str) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"{name} must be a dict, not {_show(value)}")
    return value


def vector(value: VectorLike, name: str) -> Vec3:
    return tuple.__new__(Vec3, components(value, name))  # Half the cost of calling `Vec3`.


def components(value: VectorLike, name: str) -> tuple[float, float, float]:
    try:
        x, y, z = value
        if isinstance(x, complex):  # NumPy's would only warn.
            raise TypeError
        # The unary plus refuses text, which float() would parse.
        x, y, z = float(+x), float(+y), float(+z)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be three numbers, not {_show(value)}") from None
    if not (abs(x) <= LARGEST and abs(y) <= LARGEST and abs(z) <= LARGEST):
        raise InputError(f"{name} must be finite and within ±{LARGEST:g}, not {(x, y, z)}")
    return x, y, z


def direction(value: VectorLike, name: str) -> Vec3:
    given = vector(value, name)
    size = math.hypot(*given)
    if size == 0.0:
        raise InputError(f"{name} must not be zero")
    return given / size


def rotation(value: Iterable[float] | None, name: str) -> Quaternion:
    """A unit quaternion, from (x, y, z, w) of any length. `None` is no rotation."""
    if value is None:
        return UNTURNED
    try:
        x, y, z, w = _array(list(value), name, "biuf").astype(float).tolist()
        size = math.hypot(x, y, z, w)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be a quaternion (x, y, z, w), not {_show(value)}") from None
    if not 0 < size < math.inf:
        raise InputError(f"{name} must be finite and not zero, not {(x, y, z, w)}")
    return Quaternion(x / size, y / size, z / size, w / size)


def flag(value: object, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be true or false, not {_show(value)}")
    return bool(value)


def floats(value: ArrayLike, name: str, *shape: int | None) -> Floats:
    """A finite float64 array. `None` in the shape stands for any length."""
    array = _array(value, name, "iuf")
    if array.shape == (0,) and shape[0] in (0, None):
        array = array.reshape([0, *(size or 0 for size in shape[1:])])
    if array.ndim != len(shape) or any(
        wanted not in (None, size) for wanted, size in zip(shape, array.shape, strict=True)
    ):
        wanted_shape = ", ".join("n" if size is None else str(size) for size in shape)
        raise InputError(f"{name} must have shape ({wanted_shape}), not {array.shape}")
    array = array.astype(np.float64, copy=False)
    if array.size and not (array.min() >= -LARGEST and array.max() <= LARGEST):
        row = np.argwhere(~(np.abs(array) <= LARGEST))[0, 0]
        raise InputError(
            f"{name} must be finite and within ±{LARGEST:g}, "
            f"but row {row} is {_show(array[row].tolist())}"
        )
    return array


def axes(value: ArrayLike, name: str) -> int:
    """How many an array of numbers has."""
    return _array(value, name, "iuf").ndim


def unbounded(value: float, name: str) -> float:
    """A number from 0, with infinity as the largest."""
    is_endless = isinstance(value, numbers.Real) and value == math.inf
    return LARGEST if is_endless else number(value, name, 0)


def vectors(value: ArrayLike, name: str, rows: int) -> Floats:
    """A (rows, 3) array, from that or from one vector for all rows."""
    array = _array(value, name, "iuf")
    if array.shape == (3,):
        return np.broadcast_to(vector(array, name), (rows, 3))
    return floats(array, name, rows, 3)


def mask(value: ArrayLike | None, name: str, rows: int) -> NDArray[np.bool_]:
    """One truth value a row. `None` is all rows."""
    array = _array(True if value is None else value, name, "biuf")
    if array.shape not in ((), (rows,)):
        raise InputError(f"{name} must have shape ({rows},), not {array.shape}")
    # Whole numbers could as well be row indices, so they are not guessed at.
    if array.dtype != bool and array.size:
        raise InputError(f"{name} must hold True or False, not {array.dtype}; try .astype(bool)")
    return array.astype(bool, copy=False) if array.ndim else np.full(rows, array)


def truths(value: ArrayLike, name: str) -> NDArray[np.bool_]:
    """Of any shape, from flags or from numbers."""
    return _array(value, name, "biuf").astype(bool)


def indices(value: ArrayLike, name: str, limit: int) -> NDArray[np.int64]:
    """An (n, 3) array of whole numbers, each below `limit`."""
    array = _array(value, name, "iu")
    if array.ndim != 2 or array.shape[1] != 3:
        raise InputError(f"{name} must have shape (n, 3), not {array.shape}")
    outside = (array < 0) | (array >= limit)
    if outside.any():
        raise InputError(
            f"{name}: index {array[outside][0]} is out of range, as there are {limit} vertices"
        )
    return array.astype(np.int64)


def _array(value: ArrayLike, name: str, kinds: str) -> NDArray[Any]:
    try:
        array = np.asarray(value)
    except (TypeError, ValueError):
        if hasattr(value, "__cuda_array_interface__"):
            raise InputError(f"{name} is on a GPU, and here it must be on the host") from None
        raise InputError(f"{name} must be an array with rows of equal length") from None
    if array.dtype.kind not in kinds:
        wanted = "numbers" if "f" in kinds else "whole numbers"
        raise InputError(f"{name} must be an array of {wanted}, not {_show(value)}")
    return array


def _show(value: object) -> str:
    return " ".join(reprlib.repr(value).split())
