"""Optimises each kernel once, as a whole.

Numba would optimise every routine, and make machine code for it and all that it calls, only to
do it again for each caller. That took over half of the first run's time.
"""

from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Library(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """Only enough to shrink the code before it is copied into each kernel."""
        module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())


class _RoutineLibrary(_Library):
    """Holds a routine for kernels to link in. It is never run, so it has no address."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    is_outlined = False

    def finalize(self) -> None:
        for function in self._final_module.functions:
            if self.is_outlined and not function.is_declaration:
                function.add_function_attribute("noinline")
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    def bare_module(self) -> Any:
        return super()._get_module_for_linking()

    def _get_module_for_linking(self) -> Any:
        """For a caller that Numba compiles its own way, and that expects all of it at once."""
        module = self.bare_module().clone()
        _link_callees(self, module)
        return module


class _KernelLibrary(_Library):
    is_vectorised = False

    def finalize(self) -> None:
        _link_callees(self, self._final_module)
        self._linking_libraries.clear()
        super().finalize()

    def _optimize_final_module(self) -> None:
        # Private routines can be inlined, reshaped or dropped.
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = "internal"
        # One pass where Numba makes two: its first only serves reference counting.
        options = llvm.create_pipeline_tuning_options(speed_level=2)
        options.loop_vectorization, options.loop_unrolling = self.is_vectorised, False
        machine = _for_four_rows(self._codegen) if self.is_vectorised else self._codegen._tm
        builder = llvm.create_pass_builder(machine, options)
        builder.getModulePassManager().run(self._final_module, builder)


def _for_four_rows(codegen: Any) -> Any:
    """A processor on which LLVM takes four rows at once, with plain loads.

    On Intel's it would gather their fields, which is slower. With AVX-512 it would take eight
    rows, and so the usual four one by one.
    """
    triple, processor, features = codegen.magic_tuple()
    if triple.startswith("x86"):
        features += ",+prefer-no-gather,+prefer-no-scatter,+prefer-256-bit"
    return llvm.Target.from_triple(triple).create_target_machine(processor, features)


def _link_callees(root: _Library, module: Any) -> None:
    """Callers go first, because the linker drops a routine that nothing calls yet."""
    callees_first: dict[Any, None] = {}

    def visit(caller: Any) -> None:
        for library in caller._linking_libraries:
            if library not in callees_first:
                if isinstance(library, _RoutineLibrary):
                    visit(library)
                callees_first[library] = None

    visit(root)
    for library in reversed(callees_first):
        is_routine = isinstance(library, _RoutineLibrary)
        callee = library.bare_module() if is_routine else library._get_module_for_linking()
        module.link_in(callee, preserve=True)


class Pipeline(Compiler):
    """Numba's own, with the library above that suits the function."""

    def compile_extra(self, function: Any) -> Any:
        state = self.state
        kind = _RoutineLibrary if state.flags.no_cpython_wrapper else _KernelLibrary
        state.library = kind(state.targetctx.codegen(), function.__qualname__)
        state.library.is_outlined = hasattr(function, "outlined")
        state.library.is_vectorised = hasattr(function, "vectorised")
        state.library.enable_object_caching()
        return super().compile_extra(function)
