"""Loads the next character's rows into the processor's cache while this one is posed.

A crowd's rows do not all fit there. Asking in two halves is quicker than asking at once.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from footwork.animation.hands.grips import Grip
from footwork.animation.poser import Memory, Poser
from footwork.jit import Record, Table, routine
from footwork.jit.record_types import RecordType
from footwork.movement.mover import Workspace

_LINE = 64  # Bytes that the cache loads at once.
# The grips of the limbs end a memory, and only a character that holds something reads them.
_MOST = Table(Memory, 1).array.nbytes - Table(Grip, 4).array.nbytes
_NUMBER = ir.IntType(32)
_FOR_READING, _TO_KEEP, _AS_DATA = _NUMBER(0), _NUMBER(3), _NUMBER(1)


def prefetch(row: Record) -> None:
    """Start loading all of a row. It changes no result."""


def _lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _NUMBER, _NUMBER, _NUMBER])
    hint = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
    for offset in range(0, min(signature.args[0].size, _MOST), _LINE):
        line = builder.gep(args[0], [_NUMBER(offset)])
        builder.call(hint, [line, _FOR_READING, _TO_KEEP, _AS_DATA])
    return context.get_dummy_value()


type_callable(prefetch)(lambda context: lambda row: types.none)
lower_builtin(prefetch, RecordType)(_lower)


@routine
def prefetch_some(poser: Poser, index: int) -> None:
    if index < len(poser.rows) and poser.rows[index].value >= 0:
        prefetch(poser.playbacks[poser.rows[index].value])
        prefetch(poser.memories[index].footing)
        for joint in range(len(poser.pose)):
            prefetch(poser.world[index * len(poser.pose) + joint])


@routine
def prefetch_the_rest(poser: Poser, work: Workspace, index: int, newest: int) -> None:
    """`newest` is a guess at which of its two rows of `shown` it will write."""
    if index < len(poser.rows) and poser.rows[index].value >= 0:
        prefetch(work.bodies[poser.rows[index].value])
        prefetch(poser.memories[index])
        for joint in range(len(poser.pose)):
            prefetch(poser.shown[(2 * index + newest) * len(poser.pose) + joint])
