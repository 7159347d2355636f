"""A kernel's annotations are its only signature, so it can be compiled before it is ever called."""

from collections.abc import Callable
from typing import Any, NamedTuple, get_args, get_type_hints

import numba

from footwork.jit.records import numba_type_of


class Reads(NamedTuple):
    """For a kernel's argument that is an array, as in `Annotated[Floats, Reads(axes=2)]`."""

    axes: int


class Writes(NamedTuple):
    axes: int


def signature_of(function: Callable[..., Any]) -> tuple[Any, ...]:
    hints = get_type_hints(function, include_extras=True)
    return tuple(_argument_type(kind) for name, kind in hints.items() if name != "return")


def _argument_type(kind: Any) -> Any:
    use = getattr(kind, "__metadata__", [None])[0]
    if not isinstance(use, Reads | Writes):
        return numba_type_of(kind)
    number = kind.__origin__
    while get_args(number):  # How deep `NDArray` holds it depends on NumPy's version.
        number = get_args(number)[-1]
    return numba.types.Array(numba.from_dtype(number), use.axes, "A", isinstance(use, Reads))
