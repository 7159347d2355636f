"""Saves a tuning as TOML, and never at the cost of what a file held before."""

import itertools
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

import viser

from footwork import files
from footwork.errors import FileError, FootworkError, InputError
from footwork.lab.page import Choice, Page
from footwork.lab.text import Text, as_utf8, note, tag, warning
from footwork.lab.tunings import Tunings
from footwork.modes.settings import Settings


def path_for(folder: Path, name: str) -> Path:
    """The name comes from a browser, so it may not lead out of the folder."""
    name = name.strip()
    if not re.fullmatch(r"[^./\\:\x00-\x1f][^/\\:\x00-\x1f]*", name):
        raise InputError(f"give a file name with no folder, such as hero.toml, not {name!r}")
    return folder / (name if name.lower().endswith(".toml") else f"{name}.toml")


def file_content(settings: Settings) -> bytes:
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
    """Saves the tuning that `edited` names.

    `saved` is told of each file that is written, and gives any warnings to show with it.
    """

    def __init__(
        self,
        page: Page,
        beside: Path | None,
        tunings: Tunings,
        edited: Choice[str],
        saved: Callable[[Path, Settings], list[str]],
    ) -> None:
        self._page, self._tunings, self._edited, self._saved = page, tunings, edited, saved
        self._folder = (beside.parent if beside else Path()).resolve()
        self._name = as_utf8(beside.name) if beside else "tuning.toml"
        page.listen(page.gui.add_text("File", self._name), self._rename)
        page.buttons(None, {"Save as TOML": self._save})
        self._text = Text(page.gui)
        self._question: viser.GuiFolderHandle | None = None
        self._place = page.gui.add_folder(None)
        self._reported: tuple[str, Settings] | None = None

    def drop_what_is_stale(self) -> None:
        """Take "Saved" away once the controls show other settings than when it was said."""
        if self._reported and self._reported != self._on_show:
            self._dismiss()

    @property
    def _on_show(self) -> tuple[str, Settings]:
        return self._edited.value, self._tunings[self._edited.value]

    def _rename(self, name: str) -> None:
        self._name = name
        self._dismiss()  # What it says is of a file that the box has stopped naming.

    def _save(self) -> None:
        which = self._edited.value
        self._dismiss()
        try:
            path = path_for(self._folder, self._name)
            if write_new(path, file_content(self._tunings[which])):
                self._report(path, which)
                return
        except FootworkError as error:
            self._text.show(warning(f"Not saved: {error}"))
            return
        question = f"{path.name} is already there. Replace it with tuning {which}?"
        self._text.show(tag("p", question, kind="busy"))
        with self._place, self._page.gui.add_folder(None) as self._question:
            answers = {"Replace it": lambda: self._replace(path, which), "Cancel": self._dismiss}
            self._page.buttons(None, answers)

    def _replace(self, path: Path, which: str) -> None:
        if self._question:  # Not for the second click of two.
            self._dismiss()
            try:
                copy = replace_keeping_a_copy(path, self._tunings[which])
                self._report(path, which, f" What it held is now in {copy.name}.")
            except FootworkError as error:
                self._text.show(warning(f"Not saved: {error}"))

    def _report(self, path: Path, which: str, more: str = "") -> None:
        warnings = map(warning, self._saved(path, self._tunings[which]))
        self._text.show(note(f"Saved {path} from tuning {which}.{more}"), *warnings)
        self._reported = self._on_show

    def _dismiss(self) -> None:
        if self._question:
            self._question.remove()
        self._question = self._reported = None
        self._text.show()
