"""The kernel that takes each character through a tick's calls, on one thread or several.

A call that has no address, being plain Python or not yet compiled, makes its characters wait.
Python then sees to it and sets it going again.
"""

from footwork.jit import Int32, Record, Table, inlined, kernel, routine
from footwork.jit.primitives import Counter, call_at, fetch_add, load, store, viewer_of
from footwork.math.poses import Pose
from footwork.movement.body import Body
from footwork.movement.mover import Workspace, focus, mover_of, slot_of

HAS_EVENTS, WAITING, FAILED, UNFINISHED = 1, 2, 4, 8

_CHUNK = 16
_PATIENCE = 40_000  # Looks at a counter; a few tenths of a millisecond.
_DONE = 1 << 30


class Opaque(Record):
    pass


class Call(Record):
    address: int
    data: Table[Opaque]
    target: int  # For a transition, its mode; otherwise 0.
    source: int  # For a transition, the mode that it leaves; 0 for any.
    button: int  # For a transition, the press that it waits for; or 0.
    takes_remote: bool
    next: int  # The step that follows, of those that the scene needs.
    wanted: bool  # Someone is waiting for it.
    failed: bool


class Progress(Record):
    step: Int32
    waits_for: Int32  # A call's index, plus 1.


class Lane(Record):
    """One thread's share of the rows. Others take from it once their own is used up."""

    left: Counter
    first: int
    awake: bool
    padding: Pose  # Keeps each lane in a cache line of its own.


class Dispatch(Record):
    workspaces: Table[Workspace]
    lanes: Table[Lane]
    progress: Table[Progress]
    calls: Table[Call]  # The tick's steps in order, one for each mode, and the platforms' move.
    step_count: int
    fit_step: int
    mode_step: int  # Stands for whichever mode the character is in.
    restarts: bool
    last_step: int
    padding: Pose
    unfinished: Counter


_dispatch_at = viewer_of(Dispatch)


@inlined
def next_call(dispatch: Dispatch, work: Workspace, body: Body, step: int, row: int) -> int:
    """The call that a step means for a character, or -1 to go on to the next step."""
    if step == dispatch.mode_step:
        if not body.busy:
            return -1
        is_refit = body.refit and body.alive
        return dispatch.fit_step if is_refit else dispatch.step_count + slot_of(work, body.mode)
    call = dispatch.calls[step]
    if not body.alive or (body.remote and not call.takes_remote):
        return -1
    if call.target:
        if (
            body.next_mode
            or body.mode == call.target
            or (call.button and call.button != body.pressed)
        ):
            return -1
        if call.source != body.mode and (call.source or not mover_of(work, row).rules.collides):
            return -1
    return step


@routine
def _continue_tick(dispatch: Dispatch, work: Workspace, row: int) -> int:
    body, progress = work.bodies[row], dispatch.progress[row]
    step, status = 0 if dispatch.restarts else int(progress.step), 0
    progress.waits_for = 0
    if not (body.alive or body.busy):
        progress.step = _DONE
        return status
    focus(work, row)
    while step < dispatch.last_step:
        index = next_call(dispatch, work, body, step, row)
        if index >= 0:
            call = dispatch.calls[index]
            if not call.address:
                call.wanted, progress.waits_for, status = True, index + 1, WAITING
                break
            if not call_at(call.address, work, call.data[0], row):
                call.failed, step, status = True, _DONE, FAILED
        if step != _DONE and (index < 0 or index == step):
            step = dispatch.calls[step].next
    progress.step = step
    return status


@inlined
def _start_workspaces(dispatch: Dispatch, tick: int, ticks_left: int, pace: float) -> None:
    for index in range(len(dispatch.workspaces)):
        work = dispatch.workspaces[index]
        work.tick, work.ticks_left, work.pace = tick, ticks_left, pace
        work.status, work.event_count = 0, 0


@kernel
def tick_alone(address: int, tick: int, ticks_left: int, pace: float, rows: int) -> int:
    """Move the platforms and then the characters, on this thread. Returns their status.

    It is given the dispatch's address, which Numba takes in sooner than a record.
    """
    dispatch, status = _dispatch_at(address), 0
    work, platforms = dispatch.workspaces[0], dispatch.calls[len(dispatch.calls) - 1]
    _start_workspaces(dispatch, tick, ticks_left, pace)
    if len(work.scene[0].platforms) and not call_at(
        platforms.address, work, platforms.data[0], rows
    ):
        platforms.failed = True
        return FAILED
    dispatch.last_step, dispatch.restarts = dispatch.step_count, True
    for row in range(rows):
        status |= _continue_tick(dispatch, work, row)
    return status | (HAS_EVENTS if work.event_count else 0)


@inlined
def _work_through_lanes(dispatch: Dispatch, member: int) -> bool:
    """Returns whether there was anything to do."""
    lanes, work, worked = dispatch.lanes, dispatch.workspaces[member], False
    for turn in range(member, member + len(lanes)):
        lane = lanes[turn - len(lanes) if turn >= len(lanes) else turn]
        while load(lane.left) > 0:
            top = fetch_add(lane.left, -_CHUNK)
            if top <= 0:
                break
            bottom, status = max(top - _CHUNK, 0), 0
            for row in range(lane.first + bottom, lane.first + top):
                status |= _continue_tick(dispatch, work, row)
            work.status |= status | (HAS_EVENTS if work.event_count else 0)
            fetch_add(dispatch.unfinished, bottom - top)
            worked = True
    return worked


@kernel
def take_part(dispatch: Dispatch, member: int, members: int, start: int, stop: int) -> int:
    """Member 0 shares out rows `start` to `stop`, works, and returns everyone's status.

    The others work, and then stay a moment, since waking a thread takes a twentieth of a tick.
    """
    if member == 0:
        lead = dispatch.workspaces[0]
        store(dispatch.unfinished, stop - start)
        _start_workspaces(dispatch, lead.tick, lead.ticks_left, lead.pace)
        for index in range(members):
            first = start + (stop - start) * index // members
            dispatch.lanes[index].first = first
            store(
                dispatch.lanes[index].left, start + (stop - start) * (index + 1) // members - first
            )

    idle = 0
    while idle < _PATIENCE and (member > 0 or load(dispatch.unfinished) > 0):
        idle = 0 if _work_through_lanes(dispatch, member) else idle + 1
    if member > 0:
        dispatch.lanes[member].awake = False
        return 0
    return UNFINISHED if load(dispatch.unfinished) > 0 else status_of(dispatch)


@routine
def status_of(dispatch: Dispatch) -> int:
    status = 0
    for index in range(len(dispatch.workspaces)):
        status |= dispatch.workspaces[index].status
    return status
