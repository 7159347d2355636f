"""One agent's tick: look where it is, plan if need be, and push the stick."""

import math
from typing import Annotated

from footwork.collision.shapes import NO_TRIANGLE
from footwork.jit import Record, Table, inlined, outlined, routine, shared
from footwork.jit.names import key_of
from footwork.math import ZERO, Vec3
from footwork.math.poses import Pose, direction_to_local, direction_to_world, to_local, to_world
from footwork.movement.body import FALL, WALK
from footwork.movement.mover import Mover, Workspace, mover_of, record_event
from footwork.movement.steering import capped, top_speed
from footwork.navigation.avoiding import advise
from footwork.navigation.driving import braking_of, coasting, drive, lag_of, let_go, speed_before
from footwork.navigation.linking import Link
from footwork.navigation.mesh import (
    NONE,
    Mesh,
    Place,
    end_of,
    flat,
    length_between,
    nearest_on,
    place_of,
    start_of,
    walk,
)
from footwork.navigation.neighbours import Neighbours
from footwork.navigation.queries import footing_of
from footwork.navigation.search import Search, find_way, turn_round
from footwork.navigation.sight import DEPARTURE, Graph
from footwork.navigation.standing import CROUCHING
from footwork.navigation.stunts import (
    DONE,
    NEAR_ENOUGH,
    RUNNING,
    SLOW_ENOUGH,
    Progress,
    Stunt,
    begin,
    is_settled,
    perform,
)

IDLE, GOING, ARRIVED, BLOCKED, NO_PATH = range(5)
STATUSES = ("idle", "going", "arrived", "blocked", "no_path")
WAYPOINTS = 8

_ARRIVED, _BLOCKED, _NO_PATH = key_of("arrived"), key_of("blocked"), key_of("no_path")
_GLANCE = 0.1  # Seconds from one look to the next.
_PATIENCE = 5.0  # Seconds without progress. In a queue it is twelve times as long.
_IN_A_QUEUE = 1.0 / 12.0
_PROGRESS = 0.15  # In m.
_MOST_SETBACKS = 8
_LEEWAY = 0.05  # How far past the edge of the mesh it may swing, in m.
_STUCK, _STRUGGLING = 1.0, 1.0  # After this long without progress, it struggles at this speed.
_PASSED, _ON_THE_LEG = 0.08, 0.25


class Waypoint(Record):
    point: Vec3
    aside: Vec3  # From a corner to where it is passed.


class Agent(Record):
    """Places are in the plan, but for the goal and the stunt's."""

    navigator: int
    status: int
    goal: Vec3
    quarry: int  # The id of a character that is its goal, plus 1; or 0.
    within: float
    speed: float  # As a share of its top speed.

    edition: int  # Of the mesh for which it has planned; 0 if it has to plan.
    planned_goal: Vec3
    waypoints: Annotated[Table[Waypoint], WAYPOINTS]
    count: int
    next: int
    beyond: float  # The cost from the last waypoint to the goal.
    ends_at_goal: bool
    ends_at_stunt: bool
    is_performing: bool
    link: int
    failed_link: int  # Plus 1. It tries another way, if there is one.
    stunt: Stunt
    progress: Progress

    next_look: float  # In s from now.
    ground: Vec3  # Where it last stood on the mesh.
    leg_start: Vec3
    is_in_sight: bool  # Its next waypoint. If not, it keeps to the line that leads there.
    wish: Vec3  # The direction that it would take alone,
    way: Vec3  # and that which it took among others.
    wall_point: Vec3
    wall_normal: Vec3  # Zero if none is near.
    limit: float  # Of its speed, at the next waypoint.
    remaining: float
    least_remaining: float
    waited: float
    setbacks: int
    is_hindered: bool
    neighbour: int


class Guide(Record):
    """What the agents of one navigator share."""

    key: int
    edition: int
    graph: Graph
    links: Table[Link]
    searches: Table[Search]  # By thread.


@routine
def finish(mover: Mover, agent: Agent, status: int) -> None:
    agent.status, agent.wish, agent.is_performing = status, ZERO, False
    let_go(mover)
    kind = _ARRIVED if status == ARRIVED else _BLOCKED if status == BLOCKED else _NO_PATH
    record_event(mover, kind, 0.0, ZERO, NO_TRIANGLE)


@outlined
def _plan(mover: Mover, guide: Guide, agent: Agent, here: Place) -> bool:
    """Keep the way's first corners, as far as its first link."""
    graph, search = guide.graph, guide.searches[mover.work.member]
    goal = footing_of(graph, agent.goal)
    if agent.quarry and goal.cell == NONE:  # It is in the air, or on something that moves.
        goal = place_of(
            graph.mesh, to_local(graph.mesh.plan, agent.goal), 2.0, 10.0, graph.mesh.rise
        )
    last = NONE
    for shunned in (agent.failed_link * (agent.edition == guide.edition), 0):
        if last == NONE and goal.cell != NONE:
            search.shunned = shunned
            last, search.shunned = find_way(graph, search, here, goal), 0
    if last == NONE:
        return False
    if agent.edition != guide.edition or agent.planned_goal != agent.goal:
        agent.least_remaining = search.cost + 2.0 * _PROGRESS * (agent.edition != guide.edition)
    elif search.cost > agent.least_remaining + 3.0:
        agent.least_remaining, agent.setbacks, agent.waited = search.cost, agent.setbacks + 1, 0.0
    agent.edition, agent.planned_goal, agent.count, agent.next = guide.edition, agent.goal, 0, 0
    agent.ends_at_goal, agent.ends_at_stunt, index = False, False, turn_round(search, last)
    agent.leg_start, agent.is_in_sight = here.point, True
    berth = mover.body.radius * (1.5 if mover.settings.capsule.solid else 0.6)
    while agent.count < WAYPOINTS and not (agent.ends_at_goal or agent.ends_at_stunt):
        waypoint, agent.count = agent.waypoints[agent.count], agent.count + 1
        if index == NONE:
            waypoint.point, waypoint.aside, agent.beyond, agent.ends_at_goal = (
                goal.point,
                ZERO,
                0.0,
                True,
            )
            continue
        node, visit = graph.nodes[index], search.visits[index]
        waypoint.point, waypoint.aside = node.point, capped(node.room * 0.5, berth)
        agent.beyond, agent.ends_at_stunt = search.cost - visit.cost, node.role == DEPARTURE
        if agent.ends_at_stunt:
            agent.stunt, agent.link = guide.links[index // 2].stunt, index // 2
        index = visit.parent
    return True


@inlined
def _sees(mesh: Mesh, here: Place, agent: Agent, index: int) -> bool:
    return (
        index < agent.count and length_between(mesh, here, agent.waypoints[index].point) < math.inf
    )


@inlined
def _aim_of(waypoint: Waypoint) -> Vec3:
    return waypoint.point + waypoint.aside


@inlined
def _is_on_leg(start: Vec3, end: Vec3, position: Vec3) -> bool:
    off = nearest_on(start, end, position) - position
    return flat(off).length() < _ON_THE_LEG and abs(off.z) < 1.0


@routine
def _advance(mesh: Mesh, agent: Agent, here: Place, position: Vec3) -> None:
    """To the last waypoint in sight. One that it stands at is passed, whatever it sees."""
    while agent.next + 1 < agent.count:
        aim, after = _aim_of(agent.waypoints[agent.next]), _aim_of(agent.waypoints[agent.next + 1])
        is_past = (position - aim).dot(after - aim) > 0.0 or flat(position - aim).length() < _PASSED
        if not (
            (is_past and _is_on_leg(aim, after, position))
            or _sees(mesh, here, agent, agent.next + 1)
        ):
            break
        agent.next, agent.leg_start = agent.next + 1, aim
    agent.is_in_sight = _sees(mesh, here, agent, agent.next)


@routine
def _note_wall(mover: Mover, mesh: Mesh, agent: Agent, here: Place) -> None:
    """The one that its speed is taking it to. It may be the edge of a cliff."""
    velocity = direction_to_local(mesh.plan, mover.body.velocity.across(mover.body.up))
    seconds = velocity.length() / (2.0 * braking_of(mover)) + 4.0 * _GLANCE
    found, agent.wall_normal = walk(mesh, here, here.point + velocity * seconds), ZERO
    if found.wall != NONE:
        along = (end_of(mesh.sides[found.wall]) - start_of(mesh.sides[found.wall])).unit()
        agent.wall_point, agent.wall_normal = found.point, Vec3(-along.y, along.x, 0.0)


@routine
def _short_of_the_wall(
    mover: Mover, plan: Pose, agent: Agent, position: Vec3, wanted: Vec3
) -> Vec3:
    room = max((position - agent.wall_point).dot(agent.wall_normal), 0.0) + _LEEWAY
    closing = -direction_to_local(plan, mover.body.velocity).dot(agent.wall_normal)
    excess = closing / speed_before(mover, room, 0.0)
    return (
        wanted
        if excess <= 1.0
        else capped(wanted, mover.body.velocity.length() * max(2.0 - excess, 0.2) / excess)
    )


@routine
def _note_pace(mover: Mover, agent: Agent, here: Vec3, cost: float) -> None:
    """How far it still has to go, and how fast it may pass the next waypoint."""
    last, gone = agent.waypoints[agent.next].point, 0.0
    way, agent.limit, agent.remaining = (
        flat(last - here).unit(),
        top_speed(mover),
        (last - here).length(),
    )
    for index in range(agent.next + 1, agent.count):
        leg, room = (
            agent.waypoints[index].point - last,
            2.0 * agent.waypoints[index - 1].aside.length(),
        )
        cosine = max(flat(leg).unit().dot(way), 0.0)
        speed = speed_before(mover, room + _LEEWAY, 0.0) / math.sqrt(
            max(1.0 - cosine * cosine, 1e-6)
        )
        agent.limit = min(agent.limit, speed_before(mover, gone, speed))
        gone, last = gone + leg.length(), last + leg
    is_walked = agent.ends_at_stunt and agent.stunt.is_walked
    at_the_end = (
        agent.stunt.speed * top_speed(mover) * is_walked
        if agent.ends_at_goal or agent.ends_at_stunt
        else 1.0
    )
    agent.limit = min(agent.limit, speed_before(mover, gone, at_the_end))
    agent.remaining = (agent.remaining + gone) * cost + agent.beyond


@outlined
def _look(mover: Mover, guide: Guide, agent: Agent, position: Vec3) -> bool:
    """Returns whether it has a way."""
    mesh, body = guide.graph.mesh, mover.body
    here = place_of(mesh, position, 3.0 * body.radius, mesh.rise + body.radius, mesh.rise)
    if here.cell == NONE:  # It may be on a platform, or on its way off a slope that is too steep.
        here = place_of(mesh, position, 3.0, 2.0, mesh.rise)
    if here.cell == NONE:
        return agent.edition != 0
    _advance(mesh, agent, here, position)
    agent.ground = here.point
    is_short = agent.next >= agent.count - 2 and not (agent.ends_at_goal or agent.ends_at_stunt)
    has_moved = (agent.goal - agent.planned_goal).length() > 0.1 * agent.remaining
    is_stale = agent.edition != guide.edition or has_moved or is_short
    is_lost = not agent.is_in_sight and not (
        agent.next < agent.count
        and _is_on_leg(agent.leg_start, _aim_of(agent.waypoints[agent.next]), position)
    )
    if (is_stale or is_lost) and not _plan(mover, guide, agent, here):
        return False
    agent.is_in_sight &= flat(here.point - position).length() < _LEEWAY
    _note_pace(mover, agent, position, mesh.cells[here.cell].cost)
    _note_wall(mover, mesh, agent, here)
    body.crouch_held = mesh.cells[here.cell].kind == CROUCHING
    if agent.remaining < agent.least_remaining - _PROGRESS:
        agent.least_remaining, agent.waited = agent.remaining, 0.0
    return True


@routine
def _get_back_on_its_feet(mover: Mover, plan: Pose, agent: Agent) -> None:
    """It has fallen, or has caught hold of something that it only meant to pass."""
    body = mover.body
    body.stick, agent.next_look = ZERO, 0.0
    if body.mode == FALL:
        back = (to_world(plan, agent.ground) - body.position).across(body.up)
        is_near = (to_world(plan, agent.ground) - body.position).dot(
            body.up
        ) < 1.0 and agent.edition != 0
        body.stick = capped(back * 4.0 - body.velocity.across(body.up), 1.0) * is_near
        if agent.waited > _STUCK:
            body.stick = direction_to_world(plan, agent.wish) * 0.3
        body.crouch_held = body.crouch_held and body.velocity.dot(body.up) < 0.0
    elif body.hold.held and not body.hold.climb.active:
        body.crouch_held = True
        body.jump_pressed = agent.waited > 1.5 and not body.jump_wanted


@routine
def _has_reached(mover: Mover, agent: Agent, way: Vec3, coast: Vec3) -> bool:
    if agent.quarry:
        return way.length() <= agent.within
    return max(flat(way).length(), flat(way - coast).length()) <= agent.within


@routine
def _is_ready(mover: Mover, agent: Agent, way: Vec3) -> bool:
    if agent.stunt.is_walked:
        return flat(way).length() < NEAR_ENOUGH * (1.0 + 3.0 * agent.stunt.speed)
    body = mover.body
    speed = max(
        body.velocity.across(body.up).length(),
        body.intermediate_velocity.length() * (body.mode == WALK),
    )
    is_slow = speed < SLOW_ENOUGH and coasting(mover).length() < 2.0 * NEAR_ENOUGH
    return is_slow and flat(way).length() < NEAR_ENOUGH


@routine
def _struggle(mover: Mover, agent: Agent, wish: Vec3, hops: bool) -> Vec3:
    """Try a little to each side, and hop if it is rough ground that holds it."""
    body, phase = mover.body, int(agent.waited / _STUCK * 4.0)
    is_rough = body.previous_wall.dot(body.up) > 0.1 or body.floor.face.dot(body.up) < 0.95
    body.jump_pressed = hops and is_rough and phase % 8 == 0 and not body.jump_wanted
    return (wish + Vec3(wish.y, -wish.x, 0.0) * (0.0, 0.8, 0.0, -0.8)[phase % 4]).unit()


@routine
def _walk_on(
    mover: Mover, guide: Guide, neighbours: Neighbours, agent: Agent, position: Vec3
) -> None:
    plan, waypoint = guide.graph.mesh.plan, agent.waypoints[agent.next]
    way, is_last = waypoint.point + waypoint.aside - position, agent.next == agent.count - 1
    if is_last and agent.ends_at_goal:
        way = to_local(plan, agent.goal) - position if agent.quarry else way
        if _has_reached(mover, agent, way, direction_to_local(plan, coasting(mover))):
            finish(mover, agent, ARRIVED)
            return
    if is_last and agent.ends_at_stunt and _is_ready(mover, agent, way):
        agent.is_performing = True
        begin(agent.progress)
    agent.wish = wish = flat(way).unit()
    if not agent.is_in_sight:
        ahead = position + flat(position + way - agent.leg_start).unit() * (0.3 + lag_of(mover))
        agent.wish = wish = flat(
            nearest_on(agent.leg_start, position + way, ahead) - position
        ).unit()
    speed = min(
        agent.speed * top_speed(mover), speed_before(mover, flat(way).length(), agent.limit)
    )
    is_settling = is_last and flat(way).length() < 0.5
    if (
        agent.waited > _STUCK + 2.0 * lag_of(mover) * (1.0 + is_settling) + is_settling
        and not agent.is_hindered
    ):
        wish, speed = (
            _struggle(mover, agent, wish, guide.graph.hops),
            max(speed, min(_STRUGGLING, top_speed(mover))),
        )
    if agent.neighbour != NONE:
        advice = advise(neighbours, neighbours.rows[agent.neighbour], wish, agent.way, speed)
        agent.way = advice.way
        wish, speed, agent.is_hindered = advice.way, advice.speed, advice.is_hindered
        if advice.is_at_a_full_goal and agent.waited > 1.0 * _IN_A_QUEUE:
            finish(mover, agent, ARRIVED)
            return
    drive(
        mover,
        direction_to_world(plan, _short_of_the_wall(mover, plan, agent, position, wish * speed))
        - mover.body.base_velocity,
    )


@shared
def follow(work: Workspace, guide: Guide, neighbours: Neighbours, agent: Agent, row: int) -> None:
    mover = mover_of(work, row)
    seconds, position = mover.work.seconds, to_local(guide.graph.mesh.plan, mover.body.position)
    if agent.is_performing:
        status = perform(mover.work, row, agent.stunt, agent.progress)
        if status == RUNNING:
            return
        let_go(mover)
        agent.is_performing, agent.count, agent.next, agent.next_look = False, 0, 0, 0.0
        if status != DONE:
            agent.setbacks, agent.failed_link = agent.setbacks + 1, agent.link + 1
    agent.waited += seconds * (_IN_A_QUEUE if agent.is_hindered else 1.0)
    if agent.waited > _PATIENCE + 6.0 * lag_of(mover) or agent.setbacks > _MOST_SETBACKS:
        finish(mover, agent, BLOCKED)
    elif not is_settled(mover):
        _get_back_on_its_feet(mover, guide.graph.mesh.plan, agent)
    else:
        agent.next_look -= seconds
        is_near = (
            agent.next < agent.count
            and flat(agent.waypoints[agent.next].point - position).length() < 1.0
        )
        if (
            agent.next_look <= 0.0
            or agent.edition != guide.edition
            or (is_near and agent.next_look < 0.7 * _GLANCE)
        ):
            agent.next_look = _GLANCE
            if not _look(mover, guide, agent, position):
                finish(mover, agent, NO_PATH)
                return
        if agent.next < agent.count:
            _walk_on(mover, guide, neighbours, agent, position)
