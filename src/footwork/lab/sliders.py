"""Controls for one table of settings, made from its declaration."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, NamedTuple, get_args, get_origin

import viser
from pydantic.fields import FieldInfo

from footwork.errors import InputError
from footwork.lab.page import Control, Page
from footwork.lab.text import Text, tag, warning
from footwork.modes.presets import PRESETS
from footwork.modes.settings import Settings, section_classes
from footwork.movement.settings import ModeSettings

_PATIENCE = 1.5  # Seconds that a refused value stays in its box: "0" may be on the way to "0.5".
_TOO_WIDE = 5


class Range(NamedTuple):
    low: float
    high: float
    step: float


def range_of(table: str, key: str, value: float) -> Range:
    """What is useful of a setting's declared range, widened to hold `value`."""
    field = section_classes()[table].model_fields[key]
    limits = {n: getattr(m, n) for m in field.metadata for n in ("ge", "gt", "le") if hasattr(m, n)}
    usual = abs(field.default) if 0 < abs(field.default) < math.inf else 1.0
    presets = [abs(each.get(table, {}).get(key, 0)) for each in PRESETS.values()]
    high = _rounded_up(max(3 * usual, *(each for each in presets if each <= 20 * usual), 0))
    most = limits.get("le", math.inf)
    high = most if most <= max(high, 1) else high
    step = 1 if field.annotation is int else 10.0 ** math.floor(math.log10(high / 100))
    low = limits["gt"] + step if "gt" in limits else limits.get("ge", -high)
    low = round(math.ceil(low / step - 1e-9) * step, 9)  # A slider's stops are counted from it.
    if high < value < math.inf:
        high = min(_rounded_up(value), most)
    return Range(min(low, value), high, step)


def _rounded_up(value: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(value))
    return next(float(f"{n * power:g}") for n in (1, 2, 5, 10) if n * power >= value * (1 - 1e-9))


def adjustable(table: str) -> dict[str, FieldInfo]:
    """Numbers, switches and choices; the table's own before those that every mode has."""
    fields = section_classes()[table].model_fields
    return {
        key: fields[key]
        for key in sorted(fields, key=lambda key: key in ModeSettings.model_fields)
        if fields[key].annotation in (float, int, bool)
        or get_origin(fields[key].annotation) is Literal
    }


class _Row(NamedTuple):
    folder: viser.GuiFolderHandle
    control: Control
    text: Text
    meaning: str


class Sliders:
    """`changed` is given each edit that makes valid settings. Any other is explained and undone."""

    def __init__(self, page: Page, changed: Callable[[Settings], None]) -> None:
        self._page, self._changed = page, changed
        self._folder = page.gui.add_folder(None)
        self._table, self._rows = "", dict[str, _Row]()
        self._undo_at = math.inf

    def show(self, settings: Settings, table: str) -> None:
        self._settings = settings
        if table != self._table:
            for row in self._rows.values():
                row.folder.remove()
            with self._folder:
                self._rows = {k: self._add_row(table, k, f) for k, f in adjustable(table).items()}
            self._table = table
        self._explain()
        self._set_controls()

    def undo_if_due(self) -> None:
        if time.monotonic() > self._undo_at:
            self._set_controls()

    def _add_row(self, table: str, key: str, field: FieldInfo) -> _Row:
        gui, label = self._page.gui, key.replace("_", " ")
        control: Control
        with gui.add_folder(None) as folder:
            if field.annotation is bool:
                control = gui.add_checkbox(label, False)
            elif options := get_args(field.annotation):
                control = gui.add_dropdown(label, options)
            else:
                zero = 0 if field.annotation is int else 0.0
                control = gui.add_slider(label, zero, 1, 1, zero, marks=())
                control.precision = 0 if field.annotation is int else 6
            text = Text(gui)
        self._page.listen(control, partial(self._edit, table, key))
        return _Row(folder, control, text, (field.description or "").replace("`", ""))

    def _edit(self, table: str, key: str, value: Any) -> None:
        if table != self._table:
            return
        row, kept = self._rows[key], getattr(getattr(self._settings, table), key)
        if value == kept:
            return  # A box clamps what was refused and sends that, which must not hide the reason.
        try:
            self._settings = self._settings.replace({table: {key: value}})
        except InputError as error:
            row.text.show(warning(f"{error}. It stays at {kept}."))
            self._undo_at = time.monotonic() + _PATIENCE
            return
        if isinstance(slider := row.control, viser.GuiSliderHandle):
            high = range_of(table, key, value).high
            # Not at every step of a drag, or the track would shift under the pointer.
            if value > slider.max or high * _TOO_WIDE < slider.max:
                slider.max = high
        self._explain()
        self._changed(self._settings)

    def _explain(self) -> None:
        section = getattr(self._settings, self._table)
        models = getattr(type(section).model_fields.get("model"), "annotation", None)
        idle = tuple(f"{m.title()}:" for m in get_args(models) if m != section.model)
        for key, row in self._rows.items():
            row.folder.visible = not row.meaning.startswith(idle)
            unlimited = tag("b", "Now inf. ") if getattr(section, key) == math.inf else ""
            row.text.show(tag("p", unlimited, row.meaning, kind="meaning"))

    def _set_controls(self) -> None:
        self._undo_at = math.inf
        for key, row in self._rows.items():
            value = getattr(getattr(self._settings, self._table), key)
            if isinstance(slider := row.control, viser.GuiSliderHandle):
                slider.min, slider.max, slider.step = range_of(self._table, key, value)
                value = min(value, slider.max)
            row.control.value = value
