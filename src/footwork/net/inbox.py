"""The server's buffer of inputs.

An input is for one tick of the server's, and a character takes one input in a tick. That is the
whole budget of a client's time: however many it sends, it moves no faster.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from footwork.animation.baked import Whole
from footwork.jit import Reads, Record, Table, kernel, routine
from footwork.jit.names import key_of
from footwork.math import ZERO
from footwork.movement.body import Body
from footwork.net.differences import Bytes
from footwork.net.inputs import MOST_REPEATED, NO_CHECK, Input, Obeyed, give, unpack
from footwork.net.messages import NO_LEAD


class Seat(Record):
    taken: bool
    heard: int  # The tick before which a valid message last came.
    held: Input  # It holds until the next, if that is missing.
    steered: int  # The last tick for which there was a stick.
    given: int  # The tick of the last input that was given.
    lead: int  # By how many ticks the latest arrival since the last view was early,
    lead_tick: int  # and which that was.
    ability: int
    seen: int  # These two are from the last report that came.
    behind: int


class Inbox(Record):
    seats: Table[Seat]
    obeyed: Table[Obeyed]  # By seat.
    waiting: Table[Input]  # `window` for each seat, by tick.
    read: Table[Input]
    buttons: Table[Whole]
    commands: int
    window: int
    slack: int  # In ticks.


def new_inbox(names: tuple[str, ...], abilities: int, seats: int, buffer: int, slack: int) -> Inbox:
    """`names` are those of the modes' buttons."""
    buttons, window = Table(Whole, len(names)), buffer + slack + 1
    buttons.array["value"] = [key_of(name) for name in names]
    return Inbox.new(
        seats=Table(Seat, seats),
        obeyed=Table(Obeyed, seats),
        waiting=Table(Input, seats * window),
        read=Table(Input, MOST_REPEATED),
        buttons=buttons,
        commands=len(buttons) + abilities,
        window=window,
        slack=slack,
    )


@routine
def _file(inbox: Inbox, index: int, given: Input, tick: int) -> None:
    seat = inbox.seats[index]
    if given.tick >= tick + inbox.window:
        # The client's clock is fast. It can still steer, but its presses are not due.
        seat.held.stick, seat.held.look, seat.steered = given.stick, given.look, tick
    elif given.tick >= tick:
        slot = index * inbox.window + given.tick % inbox.window
        if inbox.waiting[slot].tick != given.tick:
            inbox.waiting[slot] = given
        elif given.check != NO_CHECK:
            inbox.waiting[slot].check = given.check
    elif given.tick > seat.held.tick:
        seat.held, seat.steered = given, given.tick


@kernel
def file_messages(
    inbox: Inbox,
    content: Annotated[Bytes, Reads(axes=1)],
    sizes: Annotated[NDArray[np.int64], Reads(axes=1)],
    senders: Annotated[NDArray[np.int64], Reads(axes=1)],
    tick: int,
) -> int:
    """`content` is the messages end to end, and `tick` the next. Returns how many were invalid."""
    end, invalid = 0, 0
    for message in range(len(sizes)):
        start, end, seat = end, end + sizes[message], inbox.seats[senders[message]]
        count = unpack(content, start, end, tick, inbox.commands, inbox.read)
        invalid += count == 0
        if count == 0 or not seat.taken:
            continue
        for age in range(count - 1, -1, -1):
            _file(inbox, senders[message], inbox.read[age], tick)
        newest = inbox.read[0]
        seat.heard, lead = tick, max(newest.tick - tick, NO_LEAD + 1)
        if seat.lead == NO_LEAD or lead < seat.lead:
            seat.lead, seat.lead_tick = lead, newest.tick
        if newest.check != NO_CHECK:
            seat.seen, seat.behind = newest.seen, newest.behind
    return invalid


@kernel
def give_inputs(inbox: Inbox, bodies: Table[Body], first: int, tick: int) -> int:
    """Returns how many were missing."""
    missed = 0
    for index in range(len(inbox.seats)):
        seat, obeyed = inbox.seats[index], inbox.obeyed[index].presses
        seat.ability = -1
        if not seat.taken:
            continue
        due, held = inbox.waiting[index * inbox.window + tick % inbox.window], seat.held
        if due.tick == tick:
            seat.held, seat.steered = due, tick
        else:
            missed += held.tick > 0
            held.check = NO_CHECK
        if tick - seat.steered > inbox.slack:
            held.stick = ZERO
        # A press from before a long silence would come as a surprise.
        if seat.given > 0 and max(tick - held.tick, held.tick - seat.given) > inbox.slack:
            obeyed.jumps, obeyed.commands = held.presses.jumps, held.presses.commands
        seat.given = held.tick
        seat.ability = give(held, bodies[first + index], obeyed, inbox.buttons)
    return missed
