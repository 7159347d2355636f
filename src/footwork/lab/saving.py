"""Saves a tuning as TOML, and never at the cost of what a file held before."""

import itertools
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

import viser

from footwork import files
from footwork.errors import FileError, FootworkError, InputError
from footwork.lab.page import Page
from footwork.lab.text import Text, note, printable, tag, warning
from footwork.modes.settings import Settings


def path_for(folder: Path, name: str) -> Path:
    """The name comes from a browser, so it may not lead out of the folder."""
    name = name.strip()
    if not re.fullmatch(r"[^./\\:\x00-\x1f][^/\\:\x00-\x1f]*", name):
        raise InputError(f"give a file name with no folder, such as hero.toml, not {name!r}")
    return folder / (name if name.lower().endswith(".toml") else f"{name}.toml")


def as_toml(settings: Settings) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        settings.save(path := Path(folder, "settings.toml"))
        return path.read_bytes()


def write_new(path: Path, content: bytes) -> bool:
    """False, with nothing written, if the name is taken."""
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror}") from None
    try:
        with files.replacing(path) as file:
            file.write(content)
    except FileError:
        path.unlink()
        raise
    return True


def replace_keeping_a_copy(path: Path, settings: Settings) -> Path:
    """Returns the copy. A file may hold comments, which saving does not keep."""
    old = files.read_bytes(path)
    copies = (path.with_name(f"{path.name}.{number}.bak") for number in itertools.count(1))
    copy = next(each for each in copies if write_new(each, old))
    settings.save(path)
    return copy


class SaveBox:
    def __init__(self, page: Page, beside: Path | None, current: Callable[[], Settings]) -> None:
        self._page, self._current = page, current
        self._folder = (beside.parent if beside else Path()).resolve()
        self._name = page.gui.add_text("File", printable(beside.name) if beside else "tuning.toml")
        page.buttons(None, {"Save as TOML": self._save})
        self._text = Text(page.gui)
        self._question: viser.GuiFolderHandle | None = None
        self._place = page.gui.add_folder(None)

    def _save(self) -> None:
        settings = self._current()
        self._dismiss()
        try:
            path = path_for(self._folder, self._name.value)
            if write_new(path, as_toml(settings)):
                self._text.show(note(f"Saved {path}"))
                return
        except FootworkError as error:
            self._text.show(warning(f"Not saved: {error}"))
            return
        self._text.show(tag("p", f"{path.name} is already there.", kind="busy"))
        with self._place, self._page.gui.add_folder(None) as self._question:
            answers = {"Replace it": lambda: self._replace(path), "Cancel": self._dismiss}
            self._page.buttons(None, answers)

    def _replace(self, path: Path) -> None:
        if self._question:  # Not for the second click of two.
            self._dismiss()
            try:
                copy = replace_keeping_a_copy(path, self._current())
                self._text.show(note(f"Saved {path}. What it held is now in {copy.name}."))
            except FootworkError as error:
                self._text.show(warning(f"Not saved: {error}"))

    def _dismiss(self) -> None:
        if self._question:
            self._question.remove()
        self._question = None
        self._text.show()
