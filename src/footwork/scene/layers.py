"""Layers have names for people, and a bit each for compiled code."""

from collections.abc import Iterable

from footwork import checks
from footwork.collision.pieces import DEFAULT_LAYER
from footwork.errors import InputError

MOST_LAYERS = 62
CAMERA_LAYER = "camera"  # Of what is there only to keep cameras out.


class Layers:
    """The bits are never stored or sent, so each world gives them out as names come."""

    def __init__(self) -> None:
        self._bits = {"default": DEFAULT_LAYER, "character": 2}

    def bit_for(self, name: str) -> int:
        if name not in self._bits:
            if len(self._bits) == MOST_LAYERS:
                raise InputError(f"a world can have {MOST_LAYERS} layers, so not {name!r} too")
            self._bits[name] = 1 << len(self._bits)
        return self._bits[name]

    def bits_of(self, names: Iterable[str] | str) -> int:
        """Of layers that some piece or some settings have named."""
        known = {checks.known(each, "layer", self._bits) for each in checks.names(names, "layers")}
        return sum(self._bits[name] for name in known)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._bits)
