"""Gives compiled code the operators and methods of `Vec3`.

Each one runs the Python method on stand-ins for numbers that write instructions as they are
used. So there is one definition, and no call is left for the compiler to optimise away.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.typing import templates
from numba.extending import lower_builtin

from footwork.math.vec3 import TINY, Vec3

_NUMBER = types.float64
_VECTOR = types.NamedUniTuple(_NUMBER, 3, Vec3)


class _Traced:
    def __init__(self, builder: Any, value: Any) -> None:
        self.builder, self.value = builder, value

    def _emit(self, instruction: str, *others: "_Traced") -> "_Traced":
        operands = [operand.value for operand in (self, *others)]
        return _Traced(self.builder, getattr(self.builder, instruction)(*operands))

    def __add__(self, other: "_Traced") -> "_Traced":
        return self._emit("fadd", other)

    def __sub__(self, other: "_Traced") -> "_Traced":
        return self._emit("fsub", other)

    def __mul__(self, other: "_Traced") -> "_Traced":
        return self._emit("fmul", other)

    def __truediv__(self, other: "_Traced") -> "_Traced":
        return self._emit("fdiv", other)

    def __neg__(self) -> "_Traced":
        # The same as `fneg`, which NVVM does not know.
        return _Traced(self.builder, ir.DoubleType()(-0.0)) - self

    def pick(self, comparison: str, other: Any) -> "_Traced":
        """This number if `comparison` holds between it and the other, or else the other."""
        value = other.value if isinstance(other, _Traced) else ir.DoubleType()(other)
        holds = self.builder.fcmp_ordered(comparison, self.value, value)
        return _Traced(self.builder, self.builder.select(holds, self.value, value))

    def root(self) -> "_Traced":
        root = self.builder.module.declare_intrinsic("llvm.sqrt", [self.value.type])
        return _Traced(self.builder, self.builder.call(root, [self.value]))


def _lower(key: Any, formula: Callable[..., Any], signature: Any) -> None:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        def stand_in(kind: Any, value: Any) -> Any:
            if kind == _NUMBER:
                return _Traced(builder, value)
            return Vec3._make(_Traced(builder, builder.extract_value(value, i)) for i in range(3))

        result = formula(*map(stand_in, signature.args, args))
        if isinstance(result, _Traced):
            return result.value
        return context.make_tuple(builder, _VECTOR, [part.value for part in result])

    lower_builtin(key, *signature.args)(emit)


def _add_operator(keys: list[Any], formula: Callable[..., Any], *operands: Any) -> None:
    signature = templates.signature(_VECTOR, *operands)
    for key in keys:
        template = templates.make_concrete_template(f"Vec3 {key.__name__}", key, [signature])
        templates.infer_global(key, types.Function(template))
        _lower(key, formula, signature)


@templates.infer_getattr
class _Methods(templates.AttributeTemplate):
    key = types.NamedUniTuple


def _add_method(name: str, formula: Callable[..., Any], result: Any, *operands: Any) -> None:
    key = f"Vec3.{name}"
    bound = templates.signature(result, *operands, recvr=_VECTOR)
    method = types.BoundFunction(templates.make_concrete_template(key, key, [bound]), _VECTOR)
    setattr(_Methods, f"resolve_{name}", lambda _, kind: method if kind == _VECTOR else None)
    _lower(key, formula, bound.as_function())


def _each(comparison: str) -> Callable[..., Any]:
    return lambda a, b: [p.pick(comparison, q) for p, q in zip(a, b, strict=True)]


_add_operator([operator.add, operator.iadd], Vec3.__add__, _VECTOR, _VECTOR)
_add_operator([operator.sub, operator.isub], Vec3.__sub__, _VECTOR, _VECTOR)
_add_operator([operator.mul, operator.imul], Vec3.__mul__, _VECTOR, _NUMBER)
_add_operator([operator.mul], lambda factor, vector: vector * factor, _NUMBER, _VECTOR)
_add_operator([operator.truediv, operator.itruediv], Vec3.__truediv__, _VECTOR, _NUMBER)
_add_operator([operator.neg], Vec3.__neg__, _VECTOR)
_add_method("dot", Vec3.dot, _NUMBER, _VECTOR)
_add_method("cross", Vec3.cross, _VECTOR, _VECTOR)
_add_method("across", Vec3.across, _VECTOR, _VECTOR)
_add_method("length", lambda v: v.dot(v).root(), _NUMBER)
_add_method("unit", lambda v: v / v.dot(v).root().pick(">", TINY), _VECTOR)
_add_method("minimum", _each("<"), _VECTOR, _VECTOR)
_add_method("maximum", _each(">"), _VECTOR, _VECTOR)


@templates.infer_getattr
class _Constructor(templates.AttributeTemplate):
    """Makes `Vec3(0, 1, 0)` three floats, where Numba would make a tuple of integers."""

    key = types.NamedTupleClass(Vec3)

    def resolve___call__(self, _: Any) -> Any:
        def typer(x: Any, y: Any, z: Any) -> Any:
            return _VECTOR

        return types.Function(templates.make_callable_template(types.NamedTupleClass, typer))
