"""Solid agents take a link one at a time, since its trials had nobody in the way."""

from footwork.jit import Record, Table, inlined, routine
from footwork.math import Vec3
from footwork.navigation.agents import GOING, Agent, last_waypoint
from footwork.navigation.mesh import NONE, nearest_on

WAITING = 8.0  # How far from a link's start the others wait, in radii.

_ASKING = 10.0  # In radii.
_APART = 7.0  # Links whose ends or middles are nearer than this hinder each other, in radii.


class Turn(Record):
    start: Vec3
    end: Vec3
    holder: int  # Its row.


@inlined
def _must_take_turns(agent: Agent) -> bool:
    """Many can walk through a gap, or ride a lift."""
    is_a_leap = agent.ends_at_stunt and not (agent.stunt.is_walked or agent.stunt.lift)
    return agent.status == GOING and agent.neighbour != NONE and is_a_leap and agent.count > 0


@routine
def _cross(turn: Turn, start: Vec3, end: Vec3, apart: float) -> bool:
    for own in (start, (start + end) * 0.5, end):
        for other in (turn.start, (turn.start + turn.end) * 0.5, turn.end):
            if (own - other).length() < apart:
                return True
    return False


@routine
def ask_for_turn(
    turns: Table[Turn], count: int, agents: Table[Agent], row: int, here: Vec3, radius: float
) -> int:
    """Those that have a turn ask first. Returns how many are now taken."""
    agent = agents[row]
    start, agent.is_obstructed = last_waypoint(agent), False
    is_near = agent.is_performing or (start - here).length() < _ASKING * radius
    is_asking, is_free = is_near and _must_take_turns(agent), True
    for index in range(count * (is_asking and not agent.is_performing)):
        turn = turns[index]
        is_free &= not _cross(turn, start, agent.landing, _APART * radius)
        is_in_its_lane = (nearest_on(turn.start, turn.end, here) - here).length() < 2.2 * radius
        is_ahead = (turn.end - turn.start).dot(here - turn.start) > 0.0
        agents[turn.holder].is_obstructed |= is_in_its_lane and is_ahead
    agent.has_turn, agent.awaits_turn = is_asking and is_free, is_asking and not is_free
    if agent.has_turn:
        turns[count].start, turns[count].end, turns[count].holder = start, agent.landing, row
    return count + agent.has_turn
