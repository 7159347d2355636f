"""Watches a settings file."""

from pathlib import Path

from footwork.errors import FootworkError
from footwork.modes.settings import Settings


class SettingsFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.problem = ""
        """Why the file as it is now cannot be used."""
        self._seen = self._read = self._stamp()

    def poll(self) -> Settings | None:
        """The new settings, if the file has changed and is good."""
        before, self._seen = self._seen, self._stamp()
        # An editor may be half-way through saving, so a change must last from one poll to the next.
        if self._seen != before or self._seen == self._read:
            return None
        self._read, self.problem = self._seen, ""
        try:
            return Settings.load(self.path)
        except FootworkError as error:
            self.problem = str(error)
            return None

    def _stamp(self) -> tuple[int, int] | None:
        try:
            about = self.path.stat()
        except OSError:
            return None
        return about.st_mtime_ns, about.st_size
