"""What compiled code needs of the machine and Python cannot say: atomics, and raw addresses."""

from collections.abc import Callable
from typing import Any, cast

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from footwork.jit.compiling import Function
from footwork.jit.record_types import RecordType
from footwork.jit.records import Record, Row


class Counter(Record):
    """A number that threads share, through `fetch_add`, `load` and `store`."""

    value: int


def fetch_add(counter: Counter, amount: int) -> int:
    """Add, and return the value from before."""
    counter.value += amount
    return counter.value - amount


def load(counter: Counter) -> int:
    return counter.value


def store(counter: Counter, value: int) -> int:
    """Set, and return the value from before."""
    before, counter.value = counter.value, value
    return before


def call_at(address: int, first: Record, second: Record, number: int) -> bool:
    """Call a kernel of these arguments that returns nothing. False if it raised."""
    raise RuntimeError("only compiled code has addresses")


def address_of(kernel: Any) -> int:
    """Compile a kernel for `call_at`. It is 0 when compiling is switched off."""
    return 0 if numba.config.DISABLE_JIT else int(kernel.address())


def unchecked(kernel: Function) -> Function:
    """Compile a kernel, and give what calls it at once. Nothing checks its arguments' types."""
    return kernel if numba.config.DISABLE_JIT else cast(Any, kernel).load().entry_point


def viewer_of(record: type[Row]) -> Callable[[int | Record], Row]:
    """What lets compiled code see an address, or another record's memory, as this kind."""

    def view(place: int | Record) -> Row:
        raise RuntimeError("only compiled code has addresses")

    type_callable(view)(lambda context: lambda place: record._numba_type_)
    lower_builtin(view, RecordType)(lambda context, builder, signature, args: args[0])
    lower_builtin(view, types.int64)(
        lambda context, builder, signature, args: builder.inttoptr(args[0], cgutils.voidptr_t)
    )
    return view


def _value_pointer(context: Any, builder: Any, counter: Any) -> Any:
    return builder.bitcast(counter, context.get_value_type(types.int64).as_pointer())


def _add_update(function: Any, instruction: str) -> None:
    type_callable(function)(lambda context: lambda counter, number: types.int64)

    @lower_builtin(function, RecordType, types.Integer)
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        number = context.cast(builder, args[1], signature.args[1], types.int64)
        pointer = _value_pointer(context, builder, args[0])
        return builder.atomic_rmw(instruction, pointer, number, "seq_cst")


_add_update(fetch_add, "add")
_add_update(store, "xchg")
type_callable(load)(lambda context: lambda counter: types.int64)
type_callable(call_at)(lambda context: lambda address, first, second, number: types.boolean)


@lower_builtin(load, RecordType)
def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load_atomic(_value_pointer(context, builder, args[0]), "acquire", 8)


@lower_builtin(call_at, types.int64, RecordType, RecordType, types.int64)
def _call_at(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    convention, kinds = context.call_conv, signature.args[1:]
    shape = convention.get_function_type(types.none, kinds)
    callee = builder.inttoptr(args[0], shape.as_pointer())
    # Numba reads the result's type from the callee's parameters, which a bare pointer lacks.
    callee.args = [ir.Constant(parameter, None) for parameter in shape.args]
    status, _ = convention.call_function(builder, callee, types.none, kinds, args[1:])
    return status.is_ok
