"""How footwork's Python becomes machine code: the decorators, and the memory they share."""

from footwork.jit.compiling import inlined, kernel, outlined, routine, vectorised
from footwork.jit.records import Float32, Int32, Record, Table
from footwork.jit.sharing import shared

__all__ = [
    "Float32",
    "Int32",
    "Record",
    "Table",
    "inlined",
    "kernel",
    "outlined",
    "routine",
    "shared",
    "vectorised",
]
