"""Compiling in the middle of a game would outlast the other end's patience, so it is done first."""

from footwork.jit.compiling import KERNELS
from footwork.jit.names import key_of
from footwork.modes.moves import Move
from footwork.world.world import World


def warm_up(world: World) -> None:
    world.compile()
    for kernel in KERNELS:
        if kernel.py_func.__module__.startswith(__package__):
            kernel.load()
    for move in Move.__subclasses__():  # The other end may name one that is never made here.
        key_of(getattr(move, "name", ""))
