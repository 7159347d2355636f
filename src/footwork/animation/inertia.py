"""Inertialization: after a cut, what the pose differs by dies away on a spring."""

from footwork.animation.baked import Key
from footwork.animation.turns import quick_turn_by
from footwork.jit import Record, Table, routine
from footwork.math import Vec3
from footwork.math.poses import composed, inverse_of, spin_of
from footwork.math.springs import spring

HALFLIVES = 12.0
"""After these, an offset is nothing."""


class Offset(Record):
    shift: Vec3
    shift_rate: Vec3
    turn: Vec3
    turn_rate: Vec3


@routine
def _rates(earlier: Key, later: Key, seconds: float) -> tuple[Vec3, Vec3]:
    turn = spin_of(composed(later.rotation, inverse_of(earlier.rotation)))
    return (later.translation - earlier.translation) / seconds, turn / seconds


@routine
def start_offset(
    offset: Offset,
    earlier: Key,
    last: Key,
    between: float,
    since: float,
    new: Key,
    soon: Key,
    moment: float,
) -> None:
    """From the last two poses shown, `between` seconds apart, and two of the new motion."""
    velocity, spin = _rates(earlier, last, between)
    new_velocity, new_spin = _rates(new, soon, moment)
    rotation = composed(quick_turn_by(spin * since), last.rotation)
    offset.shift = last.translation + velocity * since - new.translation
    offset.turn = spin_of(composed(rotation, inverse_of(new.rotation)))
    offset.shift_rate, offset.turn_rate = velocity - new_velocity, spin - new_spin


@routine
def add_offsets(
    offsets: Table[Offset], first: int, pose: Table[Key], halflife: float, seconds: float
) -> None:
    for joint in range(len(pose)):
        offset, key = offsets[first + joint], pose[joint]
        offset.shift, offset.shift_rate = spring(offset.shift, offset.shift_rate, halflife, seconds)
        offset.turn, offset.turn_rate = spring(offset.turn, offset.turn_rate, halflife, seconds)
        key.translation += offset.shift
        key.rotation = composed(quick_turn_by(offset.turn), key.rotation)
