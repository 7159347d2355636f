"""Eight numbers that compiled code works on at once, in single precision."""

import operator
from typing import Annotated, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import models, register_model
from numpy.typing import NDArray

from footwork.jit.lanes import Single, define
from footwork.jit.record_types import RecordType
from footwork.jit.records import Record, Table

Eight = NDArray[np.float32]
"""In compiled code, a value in registers. A number that it meets is first rounded to single."""


class EightSingles(Record):
    """`Eight` in memory."""

    lanes: Annotated[Table[Single], 8]


def loaded(stored: EightSingles) -> Eight:
    return np.frombuffer(stored._table._memory, np.float32, 8, stored._offset).copy()


def lesser(first: Eight, second: Eight | float) -> Eight:
    return np.minimum(first, second)


def greater(first: Eight, second: Eight | float) -> Eight:
    return np.maximum(first, second)


def where_at_most(first: Eight | float, second: Eight | float) -> int:
    """A bit for each lane, the first lowest."""
    return int(np.packbits(np.less_equal(first, second), bitorder="little")[0])


def lowest_bit(bits: int) -> int:
    """Its place, counted from 0."""
    return (bits & -bits).bit_length() - 1


class _EightType(types.Type):
    pass


_EIGHT, _VECTOR = _EightType("Eight"), ir.VectorType(ir.FloatType(), 8)
_WHOLE = ir.IntType(64)


@register_model(_EightType)
class _EightModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _EightType) -> None:
        super().__init__(manager, kind, _VECTOR)


def _loaded(builder: Any, stored: Any) -> Any:
    return builder.load(builder.bitcast(stored, _VECTOR.as_pointer()), align=4)


def _spread(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    single = value if value.type == ir.FloatType() else builder.fptrunc(value, ir.FloatType())
    vector = builder.insert_element(_VECTOR(None), single, ir.IntType(32)(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), 8)(None))


def _picking(comparison: str) -> Any:
    return lambda builder, x, y: builder.select(builder.fcmp_ordered(comparison, x, y), x, y)


def _where_at_most(builder: Any, first: Any, second: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<=", first, second), ir.IntType(8))
    return builder.zext(bits, _WHOLE)


def _define_for_two(function: Any, result: Any, build: Any) -> None:
    def spread_and_build(builder: Any, first: Any, second: Any) -> Any:
        return build(builder, _spread(builder, first), _spread(builder, second))

    for kinds in ((_EightType, _EightType), (_EightType, types.Float), (types.Float, _EightType)):
        define(function, result, kinds, spread_and_build)


define(loaded, _EIGHT, (RecordType,), _loaded)
define(lowest_bit, types.int64, (types.Integer,), lambda b, bits: b.cttz(bits, ir.IntType(1)(1)))
_define_for_two(operator.sub, _EIGHT, ir.IRBuilder.fsub)
_define_for_two(operator.mul, _EIGHT, ir.IRBuilder.fmul)
_define_for_two(lesser, _EIGHT, _picking("<"))
_define_for_two(greater, _EIGHT, _picking(">"))
_define_for_two(where_at_most, types.int64, _where_at_most)
