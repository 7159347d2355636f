"""What states read of a character: flags to choose by, and numbers to play by."""

from typing import Any

from footwork.animation.baked import Flag, Number, table_of
from footwork.animation.states import State
from footwork.errors import InputError, unknown_name
from footwork.jit import Record, Table, routine
from footwork.movement.mover import Mover
from footwork.tick.roster import Roster

_FLAGS = ("crouched", "moving", "rising", "climbing")
_TRAVELS = ("forward", "leftward", "upward")
_CROUCHED, _MOVING, _RISING, _CLIMBING, _FORWARD, _LEFTWARD, _UPWARD, _FIELD = range(1, 9)
_SLOWEST = 0.3  # That counts as moving, in m/s.


class Cue(Record):
    kind: int  # 0 for none.
    negated: bool
    # For a field, its mode's whole table, seen as flags or as numbers.
    flags: Table[Flag]
    numbers: Table[Number]
    first: int
    stride: int


class StateCues(Record):
    conditions: Table[Cue]
    by: Cue
    start: float
    end: float


def link_cues(state: State, roster: Roster) -> StateCues:
    modes = [mode for mode in state.modes if mode in roster.modes]
    if state.modes and not modes:
        return StateCues.new()
    tables = {id(roster.states[mode]): roster.states[mode] for mode in modes}
    table = tables.popitem()[1] if len(tables) == 1 else None
    conditions = [_cue(state, name, _FLAGS, table, Flag) for name in state.when]
    cues = StateCues.new(conditions=table_of(Cue, conditions))
    if state.by:
        cues._write(
            by=_cue(state, state.by[0], _TRAVELS, table, Number), start=state.by[1], end=state.by[2]
        )
    return cues


def _cue(
    state: State, text: str, built_in: tuple[str, ...], table: Table[Any] | None, kind: Any
) -> Cue:
    name, layout = str(text).removeprefix("not "), kind._dtype["value"]
    if name in built_in:
        return Cue.new(kind=(*_FLAGS, *_TRAVELS).index(name) + 1, negated=name != text)
    fields: Any = {} if table is None else table.array.dtype.fields or {}
    offsets = {
        field: about[1]
        for field, about in fields.items()
        if about[0] == layout and field != "unused"
    }
    if table is None or name not in offsets:
        what = "flag" if kind is Flag else "number"
        raise InputError(f"state {state.name!r}: {unknown_name(what, name, [*built_in, *offsets])}")
    size = layout.itemsize
    cue = Cue.new(
        kind=_FIELD,
        negated=name != text,
        first=offsets[name] // size,
        stride=table.array.itemsize // size,
    )
    cue._write(**{"flags" if kind is Flag else "numbers": table.seen_as(kind)})
    return cue


@routine
def holds(cue: Cue, mover: Mover, row: int) -> bool:
    body = mover.body
    if cue.kind == _FIELD:
        value = cue.flags[cue.first + cue.stride * row].value
    elif cue.kind == _CROUCHED:
        value = body.height < mover.rules.height
    elif cue.kind == _MOVING:
        value = body.velocity.length() > _SLOWEST
    elif cue.kind == _RISING:
        value = body.velocity.dot(body.up) > 0.0
    else:
        value = body.hold.climb.active
    return value != cue.negated


@routine
def share_played(cues: StateCues, mover: Mover, row: int, so_far: float) -> float:
    """Of its clip, for a state that is played `by` something."""
    body, cue = mover.body, cues.by
    if cue.kind == _FIELD:
        return (cue.numbers[cue.first + cue.stride * row].value - cues.start) / (
            cues.end - cues.start
        )
    way = (
        body.facing
        if cue.kind == _FORWARD
        else body.up
        if cue.kind == _UPWARD
        else body.up.cross(body.facing)
    )
    return so_far + body.velocity.dot(way) * mover.work.seconds / (cues.end - cues.start)
