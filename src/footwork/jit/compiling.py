"""The decorators that compile a function, and the cache that keeps the result."""

import contextlib
import functools
import gc
import hashlib
import inspect
import logging
import os
import pickle
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba.core.caching import FunctionCache, NullCache
from numba.core.registry import CPUDispatcher
from numba.extending import overload

from footwork.jit.linking import Pipeline

Function = TypeVar("Function", bound=Callable[..., Any])

# Nothing allocates, so reference counting is off. Fast-math stays off: results are exact.
_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

_NEVER_COMPILED = {"cli", "lab", "play", "playtest", "integrations"}

NAME_OVERLOADS: dict[Callable[..., Any], Callable[..., Any]] = {}
"""For each function that takes a name as text, what chooses its compiled form."""

LITERALS: set[str] = set()
"""The text in all compiled functions. A kernel from the cache has only numbers for it."""

SHARED: dict[bytes, Callable[[], Any]] = {}
"""By symbol, what loads each routine that kernels call and do not hold; see `sharing`."""


def routine(function: Function) -> Function:
    """Compile `function` for the use of other compiled code. From Python it runs as Python."""
    # Left unsaid, `forceinline` would be inherited from whichever caller is compiled first.
    return _compile(_Routine, python_of(function), no_cpython_wrapper=True, forceinline=False)


def inlined(function: Function) -> Function:
    """A `routine` that is copied into its callers, for the innermost loops."""
    return _compile(_Routine, function, no_cpython_wrapper=True, forceinline=True)


def outlined(function: Function) -> Function:
    """A `routine` that is never copied into its callers: it is large, and copies slow compiling."""
    vars(function)["outlined"] = True
    return routine(function)


def vectorised(function: Function) -> Function:
    """Under `kernel` or `shared`: let LLVM run several rounds of its loops at once.

    Each round is rounded as it would be alone. Elsewhere the attempt only slows compiling.
    """
    vars(function)["vectorised"] = True
    return function


def kernel(function: Function) -> Function:
    """Compile `function` on its first call from Python. It runs without the GIL."""
    return _compile(_Kernel, python_of(function), nogil=True)


def compiles(function: Callable[..., Any]) -> Callable[[Function], Function]:
    """Mark what is given the types of a call of `function`, and returns the code to compile.

    Text that is written out in the call comes as a literal.
    """

    def mark(choose: Function) -> Function:
        NAME_OVERLOADS[function] = choose
        options = _OPTIONS | {"pipeline_class": Pipeline}
        overload(function, prefer_literal=True, strict=False, jit_options=options)(choose)
        return choose

    return mark


def python_of(function: Function) -> Function:
    """The plain function behind a routine or a kernel."""
    return cast(Function, getattr(function, "py_func", function))


def fingerprint(*functions: Callable[..., Any]) -> str:
    """Changes when a user's functions do, or a routine or a constant that they name."""
    digest, seen = hashlib.sha256(), set()
    waiting: list[Any] = list(functions)
    for value in waiting:
        value = python_of(value)
        if not inspect.isfunction(value):
            if isinstance(value, int | float | str | tuple | np.ndarray):
                digest.update(pickle.dumps(value))
        elif value not in seen and not value.__module__.startswith("footwork."):
            seen.add(value)
            code, found = value.__code__, inspect.getclosurevars(value)
            digest.update(code.co_code + repr((code.co_consts, code.co_names)).encode())
            named = [*found.globals.values(), *found.nonlocals.values(), value.__defaults__]
            modules = [vars(each) for each in named if inspect.ismodule(each)]
            waiting += named + [m[name] for m in modules for name in code.co_names if name in m]
    return digest.hexdigest()[:16]


def _compile(dispatcher: type, function: Function, **options: bool) -> Function:
    LITERALS.update(text for text in function.__code__.co_consts if isinstance(text, str))
    if numba.config.DISABLE_JIT:
        return function
    compiled = dispatcher(function, targetoptions=_OPTIONS | options, pipeline_class=Pipeline)
    return cast(Function, compiled)


def called_from_python_as(function: Function, stand_in: Callable[..., Any]) -> Function:
    """Make Python's calls of a routine go to `stand_in`. Compiled code still gets the routine."""
    if hasattr(function, "stand_in"):
        vars(function)["stand_in"] = stand_in
    return function


class _Routine(CPUDispatcher):
    stand_in: Callable[..., Any] | None = None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return (self.stand_in or self.py_func)(*args, **kwargs)

    def get_call_template(self, args: Any, keywords: Any) -> Any:
        # Numba would compile a copy for each constant that is passed.
        return super().get_call_template(tuple(map(numba.types.unliteral, args)), keywords)


class _Kernel(CPUDispatcher):
    _cache: Any

    def compile(self, signature: Any) -> Any:
        if isinstance(self._cache, NullCache):
            # With nowhere to write, Numba raises; the kernel then compiles in every run.
            with contextlib.suppress(RuntimeError):
                self._cache = _KernelCache(self.py_func)
        # Compiling makes millions of objects that live on, and collecting finds nothing in them.
        collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile(signature)
        finally:
            if collecting:
                gc.enable()


class _KernelCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        with caching_in(cache_folder()):
            super().__init__(function)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first load its whole compiler, 0.6 s that finished kernels do not need.
        stored = self._cache_file.load(self._index_key(signature, context.codegen()))
        if stored is None:
            announce_compiling()
            return None
        _, _, (machine_code, _) = stored[0]
        for symbol, load in SHARED.items():
            if symbol in machine_code:
                load()
        return self._impl.rebuild(context, stored)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # Numba would add a closure's cells, which pickle differently in every run. A kernel
        # made in a closure is told from its siblings by its `__qualname__` instead.
        return signature, codegen.magic_tuple()


@contextlib.contextmanager
def caching_in(folder: Path) -> Iterator[None]:
    """Caches that are made inside the block keep their files there."""
    shared_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        yield
    finally:
        numba.config.CACHE_DIR = shared_folder


@functools.cache
def cache_folder() -> Path:
    """A folder for this exact source: Numba alone would not notice that a callee changed."""
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    package = Path(__file__).parents[1]
    for source in sorted(package.rglob("*.py")):
        if source.relative_to(package).parts[0] not in _NEVER_COMPILED:
            digest.update(source.read_bytes())
    root = os.environ.get("FOOTWORK_CACHE_DIR") or platformdirs.user_cache_dir("footwork")
    return Path(root) / digest.hexdigest()[:16]


@functools.cache
def announce_compiling() -> None:
    logging.getLogger("footwork").warning(
        "footwork: compiling for this machine; this takes some seconds and is kept for next time"
    )
