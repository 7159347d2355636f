"""Finds a setting's unit, which its description gives."""

import re

from footwork.modes.settings import section_classes

_UNIT = re.compile(r"[,;] in ([^.,;]+)[.,;]")
_STANDS_FOR = re.compile(r"In place of `(\w+)\.(\w+)`")


def with_unit(table: str, key: str) -> str:
    """As in "walk.max_speed, m/s"."""
    return ", ".join(filter(None, [f"{table}.{key}", _unit_of(table, key)]))


def _unit_of(table: str, key: str) -> str:
    # One that only changes a default leaves the description to the class that it got it from.
    for section in section_classes()[table].__mro__:
        field = getattr(section, "model_fields", {}).get(key)
        description = (field and field.description) or ""
        if unit := _UNIT.search(description):
            return unit[1]
        if other := _STANDS_FOR.match(description):
            return _unit_of(*other.groups())
    return ""
