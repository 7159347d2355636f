"""Optimises each kernel once, as a whole.

Numba would optimise every routine, and make machine code for it and all that it calls, only to
do it again for each caller. That took over half of the first run's time.
"""

from types import SimpleNamespace
from typing import Any

from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _RoutineLibrary(JITCodeLibrary):
    """Holds a routine for kernels to link in. It is never run, so it has no address."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class _KernelLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        # Private routines can be inlined, reshaped or dropped.
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = "internal"
        super()._optimize_final_module()


class Pipeline(Compiler):
    """Numba's own, with the library above that suits the function."""

    def compile_extra(self, function: Any) -> Any:
        state = self.state
        kind = _RoutineLibrary if state.flags.no_cpython_wrapper else _KernelLibrary
        state.library = kind(state.targetctx.codegen(), function.__qualname__)
        state.library.enable_object_caching()
        return super().compile_extra(function)
