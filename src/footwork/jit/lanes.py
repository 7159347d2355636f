"""Sixteen single-precision numbers that compiled code adds and multiplies at once.

Each lane is rounded as it would be alone, so results do not depend on the processor's width.
"""

import operator
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from footwork.jit.record_types import RecordType
from footwork.jit.records import Float32, Record, Table

WIDTH = 16

Lanes = NDArray[np.float32]
"""In compiled code, a value in registers, with +, - and *."""


class Single(Record):
    value: Float32


class Block(Record):
    """`Lanes` in memory."""

    lanes: Annotated[Table[Single], WIDTH]


def blocks_of(values: NDArray[Any]) -> Table[Block]:
    """From an array whose last axis has `WIDTH` numbers."""
    table = Table(Block, values.size // WIDTH)
    table.array["lanes"]["value"] = values.reshape(-1, WIDTH)
    return table


def read(block: Block) -> Lanes:
    return np.frombuffer(block._table._memory, np.float32, WIDTH, block._offset).copy()


def write(block: Block, lanes: Lanes) -> None:
    np.frombuffer(block._table._memory, np.float32, WIDTH, block._offset)[:] = lanes


def spread(number: float) -> Lanes:
    return np.full(WIDTH, number, np.float32)


def greater(first: Lanes, second: Lanes) -> Lanes:
    return np.maximum(first, second)


def least(lanes: Lanes) -> float:
    return float(lanes.min())


class _LanesType(types.Type):
    pass


_LANES, _VECTOR = _LanesType("Lanes"), ir.VectorType(ir.FloatType(), WIDTH)
_INDICES = ir.VectorType(ir.IntType(32), WIDTH)


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, _VECTOR)


def define(function: Any, result: Any, kinds: tuple[Any, ...], build: Callable[..., Any]) -> None:
    """Give compiled code a function of arguments of these kinds, as `build` writes it."""

    def result_of(*given: Any) -> Any:
        return result if all(map(isinstance, given, kinds)) else None

    typers = {1: lambda first: result_of(first), 2: lambda first, second: result_of(first, second)}
    type_callable(function)(lambda context: typers[len(kinds)])

    @lower_builtin(function, *kinds)
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = build(builder, *args)
        return context.get_dummy_value() if result is types.none else value


def _pointer(builder: Any, block: Any) -> Any:
    return builder.bitcast(block, _VECTOR.as_pointer())


def _spread(builder: Any, number: Any) -> Any:
    first = builder.fptrunc(number, ir.FloatType())
    vector = builder.insert_element(_VECTOR(None), first, ir.IntType(32)(0))
    return builder.shuffle_vector(vector, vector, _INDICES(None))


def _least(builder: Any, lanes: Any) -> Any:
    for step in (8, 4, 2, 1):
        others = builder.shuffle_vector(lanes, lanes, _INDICES([i ^ step for i in range(WIDTH)]))
        lanes = builder.select(builder.fcmp_ordered("<", lanes, others), lanes, others)
    return builder.extract_element(lanes, ir.IntType(32)(0))


_TWO = _LanesType, _LanesType
define(read, _LANES, (RecordType,), lambda b, block: b.load(_pointer(b, block), align=4))
define(
    write,
    types.none,
    (RecordType, _LanesType),
    lambda b, block, lanes: b.store(lanes, _pointer(b, block), align=4),
)
define(spread, _LANES, (types.Float,), _spread)
define(least, types.float32, (_LanesType,), _least)
define(greater, _LANES, _TWO, lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))
define(operator.add, _LANES, _TWO, ir.IRBuilder.fadd)
define(operator.sub, _LANES, _TWO, ir.IRBuilder.fsub)
define(operator.mul, _LANES, _TWO, ir.IRBuilder.fmul)
