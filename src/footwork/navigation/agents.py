"""What an agent remembers. It is a row of a table, and so goes into snapshots."""

from typing import Annotated

from footwork.collision.shapes import NO_TRIANGLE
from footwork.jit import Record, Table, routine
from footwork.jit.names import key_of
from footwork.math import ZERO, Vec3
from footwork.movement.mover import Mover, record_event
from footwork.navigation.driving import let_go
from footwork.navigation.linking import LinkRow
from footwork.navigation.search import WaySearch
from footwork.navigation.sight import SightGraph
from footwork.navigation.stunts import (
    Stunt,
    StuntState,
)

IDLE, GOING, ARRIVED, BLOCKED, NO_PATH = range(5)
STATUSES = ("idle", "going", "arrived", "blocked", "no_path")
WAYPOINTS = 8
GLANCE = 0.1  # Seconds from one look to the next.
LEEWAY = 0.05  # How far past the edge of the mesh it may swing, in m.

_ARRIVED, _BLOCKED, _NO_PATH = key_of("arrived"), key_of("blocked"), key_of("no_path")


class PathPoint(Record):
    point: Vec3
    aside: Vec3  # From a corner to where it is passed.


class Agent(Record):
    """Places are in the plan, but for the goal and the stunt's."""

    navigator: int
    status: int
    goal: Vec3
    chased: int  # The id of a character that it chases, plus 1; or 0.
    within: float
    speed: float  # As a share of its top speed.

    edition: int  # Of the mesh for which it has planned; 0 if it has to plan.
    planned_goal: Vec3
    waypoints: Annotated[Table[PathPoint], WAYPOINTS]
    count: int
    next: int
    beyond: float  # The cost from the last waypoint to the goal.
    ends_at_goal: bool
    ends_at_stunt: bool
    is_performing: bool
    has_turn: bool  # At its link, among solid agents.
    awaits_turn: bool
    is_obstructed: bool  # One who awaits a turn has yet to step out of its link.
    link: int
    landing: Vec3
    failed_link: int  # Plus 1. It tries another way, if there is one.
    stunt: Stunt
    progress: StuntState

    next_look: float  # In s from now.
    ground: Vec3  # Where it last stood on the mesh.
    leg_start: Vec3
    is_in_sight: bool  # Its next waypoint. If not, it keeps to the line that leads there.
    wish: Vec3  # The direction that it would take alone,
    way: Vec3  # and that which it took among others.
    wall_point: Vec3
    wall_normal: Vec3  # Zero if none is near.
    flatness: float  # The share of a stride on stairs that goes forward.
    limit: float  # Of its speed, at the next waypoint.
    remaining: float
    least_remaining: float  # Since its last setback,
    best_remaining: float  # and since it had this goal and this mesh.
    waited: float  # Seconds without progress, of which those in a queue count for less;
    unmoved: float  # and all of them;
    queue_unmoved: float  # and the fewest of anyone who is ahead of it in a queue.
    setbacks: int
    is_hindered: bool
    neighbour: int


class Guide(Record):
    """What the agents of one navigator share."""

    key: int
    edition: int
    graph: SightGraph
    links: Table[LinkRow]
    searches: Table[WaySearch]  # By thread.


@routine
def last_waypoint(agent: Agent) -> Vec3:
    return agent.waypoints[min(max(agent.count, 1), WAYPOINTS) - 1].point


@routine
def finish(mover: Mover, agent: Agent, status: int) -> None:
    agent.status, agent.wish, agent.is_performing, agent.has_turn = status, ZERO, False, False
    let_go(mover)
    kind = _ARRIVED if status == ARRIVED else _BLOCKED if status == BLOCKED else _NO_PATH
    record_event(mover, kind, 0.0, ZERO, NO_TRIANGLE)
