"""Names of modes and events as numbers, which kernels can compare and snapshots can store."""

import hashlib

_NAMES: dict[int, str] = {0: ""}


def key_of(name: str) -> int:
    """A number that stands for `name`, the same in every run. It is never 0, which is none."""
    key = int.from_bytes(hashlib.sha256(name.encode()).digest()[:7]) | 1
    _NAMES[key] = name
    return key


def name_of(key: int) -> str:
    return _NAMES[key]


WALK = key_of("walk")
FALL = key_of("fall")
