"""Reading and writing files, with errors that name them."""

import os
import secrets
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from footwork.errors import FileError, InputError

PathLike = str | os.PathLike[str]


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a path must be text or a Path, not {type(path).__name__}")
    return Path(path)


def read_bytes(path: PathLike) -> bytes:
    try:
        return as_path(path).read_bytes()
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from None


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the name of a file, or of a part of one, in front of any input error."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def read_toml(path: PathLike) -> dict[str, Any]:
    content = read_bytes(path)
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None


def check_version(version: object, newest: int) -> None:
    """Refuse a stored format that a later footwork wrote."""
    if type(version) is not int:
        raise InputError(f"its format version must be a whole number, not {version!r}")
    if not 1 <= version <= newest:
        raise InputError(f"has format version {version!r}; this footwork reads up to {newest}")


@contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """Write a file whole or not at all: what was there stays until the new one is complete."""
    target = as_path(path).resolve()
    draft = target.parent / f".footwork-{secrets.token_hex(4)}.tmp"
    try:
        try:
            with draft.open("xb") as file:
                yield file
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror}") from None
