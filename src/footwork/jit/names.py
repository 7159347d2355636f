"""Names of modes and events as numbers, which kernels can compare and snapshots can store."""

import functools
import hashlib
from typing import Any

from numba import types

from footwork.jit.compiling import LITERALS, compiles

_NAMES: dict[int, str] = {0: ""}


@functools.cache
def _hashed(name: str) -> int:
    key = int.from_bytes(hashlib.sha256(name.encode(errors="surrogatepass")).digest()[:7]) | 1
    _NAMES[key] = name
    return key


def key_of(name: str) -> int:
    """A number that stands for `name`, the same in every run. It is never 0, which is none.

    In compiled code the name must be written out in the call, and costs nothing.
    """
    return _hashed(name)


@compiles(key_of)
def _key_of_literal(name: Any) -> Any:
    if isinstance(name, types.StringLiteral):
        key = key_of(name.literal_value)
        return lambda name: key
    return None


def name_of(key: int) -> str:
    if key not in _NAMES:
        for text in list(LITERALS):
            key_of(text)
    return _NAMES.get(key, f"#{key:x}")
