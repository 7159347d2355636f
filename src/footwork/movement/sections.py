"""A table of settings: declared once, validated once, and packed into a record for kernels."""

import functools
import types
from typing import TYPE_CHECKING, Any, get_type_hints

import pydantic

from footwork.errors import InputError
from footwork.jit import Record
from footwork.movement.curves import Curve, CurveKeys

_STANDS_FOR_INFINITY = 1e12  # Unlike infinity, it can be multiplied by zero.
_PACKED_AS: dict[Any, Any] = {float: float, int: int, bool: bool, Curve: CurveKeys}


class Section(pydantic.BaseModel):
    """Kernels see its float, int, bool and `Curve` fields, and its properties of those types."""

    model_config = pydantic.ConfigDict(
        frozen=True, extra="forbid", strict=True, defer_build=True, validate_default=True
    )

    if not TYPE_CHECKING:  # A checker would take it that any name can be set.

        def __setattr__(self, name: str, value: object) -> None:
            raise InputError(
                f"settings are frozen, so {name} cannot be set; "
                'assign a copy, as in hero.settings = hero.settings.replace(walk={"max_speed": 8})'
            )


def setting(default: Any, meaning: str, **limits: float) -> Any:
    """Declare a setting. Limits are `ge`, `gt`, `le` and `lt`."""
    bounds: dict[str, Any] = limits
    return pydantic.Field(default, description=meaning, **bounds)


@functools.cache
def record_of(section: type[Section]) -> type[Record]:
    """The record that kernels see. It leaves out `None`, text and anything else not a number."""
    kinds = {name: field.annotation for name, field in section.model_fields.items()}
    for ancestor in reversed(section.__mro__[: section.__mro__.index(Section)]):
        for name, member in vars(ancestor).items():
            if isinstance(member, property):
                kinds[name] = get_type_hints(member.fget).get("return")
    fields = {
        "__annotations__": {n: _PACKED_AS[kind] for n, kind in kinds.items() if kind in _PACKED_AS},
        "_read_only": True,
    }
    return types.new_class(section.__name__, (Record,), {}, lambda body: body.update(fields))


def pack(section: Section, record: Any) -> None:
    for name in record._writers:
        value = getattr(section, name)
        if isinstance(value, Curve):
            value._pack(getattr(record, name))
        else:
            record._write(**{name: min(value, _STANDS_FOR_INFINITY)})
