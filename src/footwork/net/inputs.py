"""One tick's input: rounded, packed into a message, read back, and given to a body.

A message is its first byte, the low 15 bits of the newest input's tick and a bit for whether that
input lists no commands, perhaps four bytes of report, and then the inputs from the newest back.
Each is a byte of flags, followed by its stick, its look and its last commands, wherever those
differ from the input before it in the message.

Presses are sent as counts, so that one is noticed once however many messages are lost or doubled.
The server makes up for those that it has missed at one a tick.
"""

import struct
from typing import Annotated, Any

import numpy as np

from footwork.animation.baked import Whole
from footwork.jit import Record, Table, inlined, routine
from footwork.math import ZERO, Vec3
from footwork.movement.body import Body
from footwork.movement.steering import capped
from footwork.net import messages
from footwork.net.differences import Bytes
from footwork.net.messages import CHECKED_INPUTS, INPUTS, VERSION, unwrapped

MOST_REPEATED, MOST_ABILITIES = 16, 32
COUNTS = 4  # Counts of presses wrap here.
MOST_LISTED = COUNTS - 1  # Commands in an input: as many as the count can show to be missed.
LONGEST_MESSAGE = 7 + (7 + MOST_LISTED) * MOST_REPEATED
NO_CHECK = -1
BEHIND_STEPS = 255  # In a second, which is the furthest that a server looks back.

_FULL = 127.0
_JUMP_HELD, _CROUCH_HELD, _NEW_STICK, _NEW_LOOK = 16, 32, 64, 128
_UNLISTED = 1 << 15
_ANOTHER = 128  # In a command's byte: the one before it follows.
_VECTOR, _REPORT = struct.Struct("3b"), struct.Struct("<HBB")


class Presses(Record):
    """How many there have been."""

    jumps: int
    commands: int


class Obeyed(Record):
    """What has been made of a player's input so far. It is part of the player's state."""

    presses: Presses
    ready: Annotated[Table[Whole], MOST_ABILITIES]  # The tick from which each can be used again.
    model: int  # Its index among the terms'.


class Input(Record):
    tick: int
    stick: Vec3  # Both of whole numbers, from -127 to 127.
    look: Vec3
    jump_held: bool
    crouch_held: bool
    presses: Presses
    listed: int  # How many of the last commands it holds.
    commands: int  # A byte each, the last lowest: a mode's button, or after those an ability.

    # A report goes with the input for each tick after which the client is sent a view.
    check: int  # Of the state that the client predicted for the end of the tick.
    seen: int  # The low byte of the number of the newest view that it has.
    behind: int  # How far in the past it was showing the others.


def rounded_stick(stick: Vec3) -> Vec3:
    return _rounded(stick / max(stick.length(), 1.0))


def rounded_look(look: Vec3) -> Vec3:
    """Scaled to use the whole range, which keeps it within a third of a degree."""
    return _rounded(look / (max(map(abs, look)) or 1.0))


def _rounded(vector: Vec3) -> Vec3:
    return Vec3(*(float(round(part * _FULL)) for part in vector))


def check_of(digest: Any, tick: int) -> Any:
    """16 bits of a state's digest. They are others each time, so no difference stays hidden."""
    return digest >> tick % 47 & 0xFFFF


def pack(newest_first: list[Input]) -> bytes:
    newest = newest_first[0]
    is_checked = newest.check != NO_CHECK
    parts = [
        messages.header(CHECKED_INPUTS if is_checked else INPUTS),
        (newest.tick % _UNLISTED | _UNLISTED * (not newest.listed)).to_bytes(2, "little"),
        _REPORT.pack(check_of(newest.check, newest.tick), newest.seen, newest.behind) * is_checked,
    ]
    last_stick, last_look, last_commands = (
        ZERO,
        ZERO,
        -1 if newest.listed else newest.presses.commands,
    )
    for each in newest_first:
        stick, look, commands = each.stick, each.look, each.presses.commands
        flags = each.presses.jumps + commands * COUNTS
        flags |= _JUMP_HELD * each.jump_held | _CROUCH_HELD * each.crouch_held
        flags |= _NEW_STICK * (stick != last_stick) | _NEW_LOOK * (look != last_look)
        parts.append(bytes([flags]))
        parts += [_VECTOR.pack(*map(int, stick))] * (stick != last_stick)
        parts += [_VECTOR.pack(*map(int, look))] * (look != last_look)
        parts += [_commands_of(each)] if commands != last_commands else []
        last_stick, last_look, last_commands = stick, look, commands
    return b"".join(parts)


def _commands_of(given: Input) -> bytes:
    *later, earliest = given.commands.to_bytes(MOST_LISTED, "little")[: given.listed or 1]
    return bytes([*(each | _ANOTHER for each in later), earliest])


def add_command(given: Input, command: int) -> None:
    given.presses.commands = (given.presses.commands + 1) % COUNTS
    given.commands = (given.commands << 8 | command) % 256**MOST_LISTED
    given.listed = min(given.listed + 1, MOST_LISTED)


@inlined
def _vector_at(message: Bytes, at: int) -> Vec3:
    return Vec3(
        float(np.int8(message[at])),
        float(np.int8(message[at + 1])),
        float(np.int8(message[at + 2])),
    )


@inlined
def _number_at(message: Bytes, at: int, size: int) -> int:
    number = np.int64(0)
    for place in range(size):
        number |= np.int64(message[at + place]) << (8 * place)
    return int(number)


@routine
def _read_commands(message: Bytes, at: int, end: int, known: int, into: Input) -> bool:
    into.listed, into.commands = 0, 0
    while at + into.listed < end and into.listed < MOST_LISTED:
        byte = _number_at(message, at + into.listed, 1)
        if byte % _ANOTHER >= max(known, 1):
            break
        into.commands |= byte % _ANOTHER << 8 * into.listed
        into.listed += 1
        if byte < _ANOTHER:
            return True
    return False


@routine
def unpack(message: Bytes, at: int, end: int, near: int, commands: int, read: Table[Input]) -> int:
    """How many inputs the bytes from `at` to `end` hold; 0 if anything is wrong with them."""
    if end - at < 3:
        return 0
    kind, tick = _number_at(message, at, 1) - (VERSION << 4), _number_at(message, at + 1, 2)
    is_unlisted = tick >= _UNLISTED
    tick, check, at = unwrapped(tick, 15, near), NO_CHECK, at + 3
    seen = behind = 0
    if kind == CHECKED_INPUTS and at + 4 <= end:
        check, seen = _number_at(message, at, 2), _number_at(message, at + 2, 1)
        behind, at = _number_at(message, at + 3, 1), at + 4
    elif kind != INPUTS:
        return 0

    count, stick, look = 0, ZERO, ZERO
    while at < end:
        flags, at = _number_at(message, at, 1), at + 1
        has_stick, has_look = flags & _NEW_STICK != 0, flags & _NEW_LOOK != 0
        pressed = flags // COUNTS % COUNTS
        if count == len(read) or at + 3 * has_stick + 3 * has_look > end:
            return 0
        if has_stick:
            stick, at = _vector_at(message, at), at + 3
        if has_look:
            look, at = _vector_at(message, at), at + 3
        each, least = read[count], stick.minimum(look)
        if count > 0 and pressed == read[count - 1].presses.commands:
            each.listed, each.commands = read[count - 1].listed, read[count - 1].commands
        elif count == 0 and is_unlisted:
            each.listed, each.commands = 0, 0
        elif _read_commands(message, at, end, commands, each):
            at += each.listed
        else:
            return 0
        if min(least.x, least.y, least.z) < -_FULL:
            return 0
        each.tick, each.stick, each.look = tick - count, stick, look
        each.jump_held, each.crouch_held = flags & _JUMP_HELD != 0, flags & _CROUCH_HELD != 0
        each.presses.jumps, each.presses.commands = flags % COUNTS, pressed
        each.seen, each.behind = seen, behind
        each.check, count = check if count == 0 else NO_CHECK, count + 1
    return count


@routine
def give(given: Input, body: Body, obeyed: Presses, buttons: Table[Whole]) -> int:
    """Returns the index of an ability to use, or else less than 0."""
    body.stick, body.look = capped(given.stick / _FULL, 1.0), given.look.unit()
    body.jump_held, body.crouch_held = given.jump_held, given.crouch_held
    if given.presses.jumps != obeyed.jumps:
        body.jump_pressed, obeyed.jumps = True, (obeyed.jumps + 1) % COUNTS
    owed, command = min((given.presses.commands - obeyed.commands) % COUNTS, given.listed), -1
    if owed:
        command = given.commands >> 8 * (owed - 1) & 255
        obeyed.commands = (given.presses.commands - (owed - 1)) % COUNTS
    if 0 <= command < len(buttons):
        body.pressed = buttons[command].value
    return command - len(buttons)
