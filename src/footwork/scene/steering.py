"""Pausing a platform on its route, turning it back, and sending it to a stop."""

import numpy as np

from footwork.level.routes import Route
from footwork.scene.tables import PieceState

_AT_A_STOP = 1e-7  # In s.


def pause(state: PieceState) -> None:
    state._write(is_steered=True, is_paused=True, has_goal=False)


def resume(state: PieceState) -> None:
    state._write(is_paused=False, has_goal=False)


def reverse(state: PieceState, route: Route) -> None:
    """One that was on its way to a stop goes back to the last that it passed."""
    state._write(is_steered=True, is_reversed=not state.is_reversed)
    if state.has_goal:
        times = [_times_to(state, route, stop) for stop in range(len(route._places))]
        seconds = min(each[state.is_reversed] for each in times)
        state.goal = state.clock + seconds * (-1 if state.is_reversed else 1)


def retime(state: PieceState, old: Route, new: Route) -> None:
    """Keep one that has been steered at the same place among its stops, in a patched route."""
    before, after = _moments(old), _moments(new)
    if not (state.is_steered and before[-1] and after[-1]):
        return
    if len(before) != len(after):
        if state.has_goal:
            state._write(clock=state.goal, is_paused=True)
        stop = min(stop_at(state, old) or 0, len(new._places) - 1)
        state._write(clock=0.0, has_goal=False)
        state.clock = _times_to(state, new, stop)[0]
        return
    for name in ("clock", "goal"):
        laps, time = divmod(getattr(state, name) + old.phase, before[-1])
        setattr(state, name, laps * after[-1] + float(np.interp(time, before, after)) - new.phase)


def _moments(route: Route) -> list[float]:
    """When it leaves each stop and reaches the next, in a round trip."""
    arrivals: list[float] = route._timetable().stops.array["arrival"].tolist()
    return [time for each in arrivals[:-1] for time in (each, each + route.pause)] + arrivals[-1:]


def go_to(state: PieceState, route: Route, stop: int) -> None:
    """By the quicker way; on a loop, by the way that it is going."""
    ahead, behind = _times_to(state, route, stop)
    if min(ahead, behind) <= _AT_A_STOP:
        pause(state)
        return
    is_back = state.is_reversed if route.loop else behind < ahead
    goal = state.clock - behind if is_back else state.clock + ahead
    state._write(is_steered=True, is_paused=False, is_reversed=is_back, has_goal=True, goal=goal)


def stop_at(state: PieceState, route: Route) -> int | None:
    stops = range(len(route._places))
    return next((stop for stop in stops if min(_times_to(state, route, stop)) <= _AT_A_STOP), None)


def _times_to(state: PieceState, route: Route, stop: int) -> tuple[float, float]:
    """Seconds until it is at a stop, going on and going back."""
    stops, now = route._timetable().stops.array, state.clock + route.phase
    period = stops["arrival"][-1]
    if not period:
        return 0.0, 0.0
    arrivals = stops["arrival"][(stops["offset"] == route._places[stop]).all(axis=1)]
    if route.times:  # Its stops may differ by their turns alone.
        arrivals = stops["arrival"][[stop, stop if route.loop else -1 - stop]]
    since = (now - arrivals) % period
    return float((period - since).min()), float((since - route.pause).clip(0).min())
