"""The errors that footwork raises for bad input, and wording that messages share."""

import difflib
import unicodedata
from collections.abc import Iterable


class FootworkError(Exception):
    """Base of every error that footwork raises on purpose. Nothing has changed when it does."""


class InputError(FootworkError, ValueError):
    """An argument, a setting or the content of a file is not valid."""


class FileError(FootworkError, OSError):
    """A file cannot be read or written."""


def unknown_name(what: str, name: object, valid: Iterable[str]) -> str:
    """Say that `name` is no known `what`, with the nearest valid name or else all of them."""
    names = list(valid)
    by_lower_case = {each.lower(): each for each in names}
    if twins := [each for each in names if _composed(each) == _composed(name) and each != name]:
        hint = f"{twins[0]!a} looks the same as {name!a}, but is spelled another way"
    elif nearest := difflib.get_close_matches(str(name).lower(), by_lower_case, n=1):
        hint = f"did you mean {by_lower_case[nearest[0]]!r}?"
    elif names:
        hint = f"choose from {', '.join(names[:30])}{', ...' * (len(names) > 30)}"
    else:
        hint = "there are none"
    return f"unknown {what} {name!r}; {hint}"


def counted(count: int, thing: str) -> str:
    """Such as "1 clip" or "2 clips"."""
    return f"{count:,} {thing}{'s' * (count != 1)}"


def _composed(name: object) -> object:
    """macOS stores an accent apart from its letter."""
    return unicodedata.normalize("NFC", name) if isinstance(name, str) else None
