"""The server watches its pieces, to find what a client could not have worked out for itself.

A piece is loose if it is a prop, or is moved by hand. While one moves it is in the views. Where it
comes to rest is sent exactly, and so is each steering of a route.
"""

from footwork.jit import Record, Table, kernel, routine
from footwork.math import Vec3
from footwork.math.poses import Quaternion
from footwork.physics.tables import Rigid
from footwork.scene.placing import run_clock
from footwork.scene.tables import PieceState, SceneTables

_STOPPED = 0.1  # In s. A game's frames can leave out a tick, so a shorter halt is no rest.
_RETOLD = 10.0  # In s. A client runs a steered route's clock from the last news of it.


class RouteClock(Record):
    """These fields of a `PieceState`."""

    clock: float
    goal: float
    is_steered: bool
    is_paused: bool
    is_reversed: bool
    has_goal: bool


class Place(Record):
    """News of a piece, as it is sent."""

    slot: int
    id: int
    position: Vec3
    rotation: Quaternion
    steering: RouteClock
    teleports: int
    is_resting: bool


class Watch(Record):
    """By slot."""

    place: Place  # As it was after the last tick.
    is_loose: bool
    is_due: bool  # To be sent.
    moved_at: int  # These two are ticks.
    told_at: int
    foreseen: PieceState  # By a client.


@routine
def copy_steering(source: RouteClock, target: PieceState) -> None:
    target.clock, target.goal, target.has_goal = source.clock, source.goal, source.has_goal
    target.is_steered, target.is_paused = source.is_steered, source.is_paused
    target.is_reversed = source.is_reversed


@routine
def _note_steering(state: PieceState, steering: RouteClock, is_halted: bool) -> None:
    steering.clock, steering.goal, steering.has_goal = state.clock, state.goal, state.has_goal
    steering.is_steered, steering.is_paused = state.is_steered, state.is_paused or is_halted
    steering.is_reversed = state.is_reversed


@routine
def _is_as_foreseen(real: RouteClock, foreseen: PieceState) -> bool:
    if not (real.is_steered or foreseen.is_steered):
        return True
    is_same = real.is_steered == foreseen.is_steered and real.clock == foreseen.clock
    is_same &= real.is_paused == foreseen.is_paused and real.is_reversed == foreseen.is_reversed
    return is_same and real.has_goal == foreseen.has_goal and real.goal == foreseen.goal


@kernel
def note_afresh(scene: SceneTables, watch: Watch, tick: int) -> None:
    """Of a piece that is new, or whose past no longer holds. It is about to be sent."""
    place, state = watch.place, scene.states[watch.place.slot]
    place.position, place.rotation = state.position, state.rotation
    place.is_resting, place.teleports = True, place.teleports + 1
    _note_steering(state, place.steering, False)
    copy_steering(place.steering, watch.foreseen)
    watch.is_due, watch.told_at, watch.moved_at = False, tick, tick


@kernel
def watch_pieces(
    scene: SceneTables, watches: Table[Watch], rigids: Table[Rigid], tick: int, seconds: float
) -> int:
    """After a tick. Returns how many are due."""
    due = 0
    for slot in range(len(watches)):
        watch, place = watches[slot], watches[slot].place
        if place.id == 0 or watch.told_at == tick:
            continue
        state, setup = scene.states[slot], scene.setups[slot]
        if watch.is_loose:
            _watch_loose(state, watch, rigids, setup.rigid, tick, seconds)
        elif setup.has_route:
            foreseen = watch.foreseen
            if foreseen.is_steered and not foreseen.is_paused:
                run_clock(foreseen, setup.timetable, seconds)
                watch.is_due |= (tick - watch.told_at) * seconds > _RETOLD
            _note_steering(state, place.steering, state.clock == place.steering.clock)
            watch.is_due |= not _is_as_foreseen(place.steering, foreseen)
            copy_steering(place.steering, foreseen)
        place.position, place.rotation = state.position, state.rotation
        if watch.is_due:
            watch.told_at, due = tick, due + 1
    return due


@routine
def _watch_loose(
    state: PieceState, watch: Watch, rigids: Table[Rigid], rigid: int, tick: int, seconds: float
) -> None:
    place = watch.place
    if state.previous_position != place.position or state.previous_rotation != place.rotation:
        place.teleports += 1
    is_awake = rigid > 0 and not rigids[rigid - 1].is_asleep
    if is_awake or state.position != place.position or state.rotation != place.rotation:
        watch.moved_at, place.is_resting = tick, False
    elif not place.is_resting and (tick - watch.moved_at) * seconds >= _STOPPED:
        place.is_resting = watch.is_due = True
