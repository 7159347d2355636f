"""Keeps compiled kernels on disk. Whatever goes wrong there costs only compiling again."""

import contextlib
import functools
import hashlib
import logging
import os
import pickle
import secrets
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import serialize
from numba.core.compiler import CompileResult

SHARED: dict[bytes, Callable[[], Any]] = {}
"""By symbol, what loads each routine that kernels call and do not hold; see `sharing`."""

_NEVER_COMPILED = {"cli", "lab", "play", "playtest", "integrations"}
_DIGEST_SIZE = hashlib.sha256().digest_size


class Shelf:
    """A file for each key, with a checksum.

    Numba's own index is shared by a function's signatures, so two processes can file their code
    under each other's; and it would run damaged machine code.
    """

    def __init__(self, name: str) -> None:
        self._name = name

    def load(self, key: object) -> Any:
        """`None` if it is not there whole."""
        try:
            content = self._path(key).read_bytes()
        except OSError:
            return None
        digest, stored = content[:_DIGEST_SIZE], content[_DIGEST_SIZE:]
        return pickle.loads(stored) if hashlib.sha256(stored).digest() == digest else None

    def save(self, key: object, value: object) -> None:
        path, stored = self._path(key), serialize.dumps(value)
        draft = path.with_suffix(f".{secrets.token_hex(4)}.tmp")
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                draft.write_bytes(hashlib.sha256(stored).digest() + stored)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)

    def _path(self, key: object) -> Path:
        digest = hashlib.sha256(repr(key).encode()).hexdigest()[:16]
        return cache_folder() / f"{self._name}-{digest}.kernel"


class KernelCache:
    """Stands in for Numba's, which would first load its whole compiler: 0.6 s."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._shelf = Shelf(function.__name__[:60])
        # Kernels that are made in a closure are told apart by their `__qualname__`.
        self._name = function.__module__, function.__qualname__, function.__code__.co_code

    def load_overload(self, signature: Any, context: Any) -> Any:
        stored = self._shelf.load((self._name, signature, context.codegen().magic_tuple()))
        if stored is None:
            announce_compiling()
            return None
        _, _, (machine_code, _) = stored[0]
        for symbol, load in SHARED.items():
            if symbol in machine_code:
                load()
        return CompileResult._rebuild(context, *stored)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not compiled.library.has_dynamic_globals:
            key = self._name, signature, compiled.codegen.magic_tuple()
            self._shelf.save(key, compiled._reduce())


@functools.cache
def cache_folder() -> Path:
    """A folder for this exact source: Numba alone would not notice that a callee changed."""
    digest = hashlib.sha256(
        f"{numba.__version__} {sys.version} {numba.config.BOUNDSCHECK}".encode()
    )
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
