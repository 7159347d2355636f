"""The controls that choose, edit, copy and save tunings A and B."""

from collections.abc import Callable, Iterator
from pathlib import Path

from footwork.lab.page import Choice, Control, Page
from footwork.lab.race_view import TUNINGS
from footwork.lab.saving import SaveBox
from footwork.lab.sliders import Sliders, adjustable
from footwork.lab.study import Study
from footwork.lab.text import Text, as_utf8, heading, note
from footwork.lab.tunings import Tunings
from footwork.modes.presets import PRESETS
from footwork.modes.settings import Settings

_EDITED, _FROM_THE_FILE = "(edited)", "(the file)"
_FIRST_TABLES = ("walk", "jump", "fall", "capsule")


class TuningPanel:
    """`changed` is called whenever a tuning may have changed."""

    def __init__(self, page: Page, study: Study, changed: Callable[[], object]) -> None:
        self._page, self._changed = page, changed
        self._files = {_FROM_THE_FILE: study.settings_file} if study.settings_file else {}
        self._named = dict.fromkeys(self._files, study.settings) | {n: Settings(n) for n in PRESETS}
        other = Settings("arcade" if study.settings != Settings("arcade") else "smooth")
        # Beside a file's tuning goes the same again, to show what the edits have done.
        self.tunings = Tunings({"A": study.settings, "B": study.settings if self._files else other})
        self._saved = set(self._named.values())
        self._names, self._table = dict.fromkeys(TUNINGS, _EDITED), _FIRST_TABLES[0]
        self._origins: dict[Settings, str] = {}  # The name that each edit began from.

        gui = page.gui
        Text(gui, heading("Tuning"))
        self._edited = Choice(page, "Edit", list(TUNINGS), self._show)
        self._preset: Control = gui.add_dropdown("Preset", [*self._named, _EDITED])
        page.listen(self._preset, self._choose_preset)
        page.buttons(
            None,
            {
                "Copy A to B": lambda: self._copy("A", "B"),
                "Copy B to A": lambda: self._copy("B", "A"),
                "Undo": lambda: self._go(self.tunings.undo),
                "Redo": lambda: self._go(self.tunings.redo),
            },
        )
        self._last_change = Text(gui)
        self._save_box = SaveBox(
            page, study.settings_file, self.tunings, self._edited, self._note_saved
        )
        Text(gui, heading("Settings"))
        tables = dict.fromkeys([*_FIRST_TABLES, *study.settings.to_dict()])
        page.listen(gui.add_dropdown("Table", list(filter(adjustable, tables))), self._choose_table)
        self._sliders = Sliders(page, self._edit)
        self._show()

    def unsaved(self) -> Iterator[str]:
        return self.tunings.unsaved(self._saved)

    def names(self) -> list[str]:
        """Of the preset or file that each tuning is, or was edited from."""
        names = []
        for which in TUNINGS:
            origin, is_edited = self._origin_of(which), self._names[which] == _EDITED
            name = as_utf8(self._files[origin].name) if origin in self._files else origin
            names.append(f"{name} {_EDITED}".lstrip() if is_edited else name)
        return names

    def catch_up(self) -> None:
        """Set the controls that a person also sets, unless a newer input is still to be read."""
        if not self._page.has_actions:
            self._preset.value = self._names[self._edited.value]
            self._sliders.set_controls()

    def _origin_of(self, which: str) -> str:
        name = self._names[which]
        return self._origins.get(self.tunings[which], "") if name == _EDITED else name

    def _show(self) -> None:
        tuning, change = self.tunings[self._edited.value], self.tunings.last_change
        self._sliders.show(tuning, self._table)
        self._last_change.show(note(f"Last change: {change or 'none'}"))
        self._save_box.drop_what_is_stale()
        for which, name in self._names.items():
            same = [n for n, each in self._named.items() if each == self.tunings[which]]
            self._names[which] = name if name in same else next(iter(same), _EDITED)

    def _go(self, step: Callable[[], None]) -> None:
        step()
        self._show()
        self._changed()

    def _change(self, which: str, settings: Settings, change: str, drag: object = None) -> None:
        """Trying a preset loses nothing: the last edit stays in the list."""
        is_edit = settings not in self._named.values()
        self._go(lambda: self.tunings.change(which, settings, change, is_edit, drag))

    def _choose_table(self, table: str) -> None:
        self._table = table
        self._show()

    def _edit(self, settings: Settings, key: str, is_dragged: bool) -> None:
        which = self._edited.value
        change, self._origins[settings] = f"{key} of {which}", self._origin_of(which)
        self._change(which, settings, change, change if is_dragged else None)

    def _choose_preset(self, name: str) -> None:
        which = self._edited.value
        if name in self._files:  # Another program may have changed it.
            self._named[name] = Settings.load(self._files[name])
            self._saved.add(self._named[name])
        self._names[which] = name
        settings = self._named.get(name, self.tunings.last_edit(which))
        self._change(which, settings, f"{name} as {which}")

    def _copy(self, source: str, target: str) -> None:
        self._change(target, self.tunings[source], f"copying {source} to {target}")

    def _note_saved(self, path: Path, settings: Settings) -> list[str]:
        same = (n for n, each in self._files.items() if each.exists() and each.samefile(path))
        name = next(same, as_utf8(path.name))
        self._files[name], self._named[name] = path, settings
        self._saved.add(settings)
        self._preset.options = [*self._named, _EDITED]
        self._show()
        self._changed()  # The tables name the file.
        # A box is finished by the press that saves, when it may have been scrolled out of sight.
        return [
            f"{self._table}.{key} was saved with its old value, since the new one was refused."
            for key in self._sliders.refused()
        ]
