"""An agent's look round: where it is, whether its plan holds, and how fast it may go."""

import math

from footwork.jit import inlined, outlined, routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import direction_to_local, to_local
from footwork.movement.mover import Mover
from footwork.movement.steering import capped, top_speed
from footwork.navigation.agents import (
    GLANCE,
    LEEWAY,
    WAYPOINTS,
    Agent,
    Guide,
    PathPoint,
)
from footwork.navigation.corners import DEPARTURE
from footwork.navigation.driving import SWIM, braking_of, speed_before
from footwork.navigation.mesh import (
    NONE,
    NavMesh,
    Place,
    end_of,
    flat,
    length_between,
    nearest_on,
    place_of,
    start_of,
    walk,
)
from footwork.navigation.queries import footing_of
from footwork.navigation.search import find_way, turn_round
from footwork.navigation.standing import CROUCHING

_PROGRESS = 0.15  # The least that counts as such, in m.
_SETBACK = 1.0  # In m.
_DEEPEST = 100.0  # In m.
_PASSED, _ON_THE_LEG = 0.08, 0.25  # In m.


@outlined
def _plan(mover: Mover, guide: Guide, agent: Agent, here: Place) -> bool:
    graph, search, mesh = guide.graph, guide.searches[mover.work.member], guide.graph.mesh
    goal, last, is_new = footing_of(graph, agent.goal), NONE, agent.edition != guide.edition
    if agent.chased and goal.cell == NONE:  # It is in the air, or on something that moves.
        goal = place_of(mesh, to_local(mesh.plan, agent.goal), 2.0, 10.0, mesh.rise)
    for shunned in (0 if is_new else agent.failed_link, 0):
        if last == NONE and goal.cell != NONE:
            search.shunned = shunned
            last, search.shunned = find_way(graph, search, here, goal), 0
    if last == NONE:
        return False
    if is_new or agent.planned_goal != agent.goal:
        agent.least_remaining = search.cost + 2.0 * _PROGRESS * is_new
        agent.best_remaining = search.cost
    agent.edition, agent.planned_goal = guide.edition, agent.goal
    agent.leg_start, agent.is_in_sight = here.point, True
    _keep_waypoints(mover, guide, agent, turn_round(search, last), goal.point)
    return True


@routine
def _keep_waypoints(mover: Mover, guide: Guide, agent: Agent, index: int, goal: Vec3) -> None:
    """The way's first corners, as far as its first link."""
    search = guide.searches[mover.work.member]
    berth = mover.body.radius * (1.5 if mover.settings.capsule.solid else 0.6)
    agent.count, agent.next, agent.ends_at_goal, agent.ends_at_stunt = 0, 0, False, False
    while agent.count < WAYPOINTS and not agent.ends_at_stunt:
        waypoint, agent.count = agent.waypoints[agent.count], agent.count + 1
        if index == NONE:
            waypoint.point, waypoint.aside, agent.beyond, agent.ends_at_goal = goal, ZERO, 0.0, True
            return
        node, visit = guide.graph.nodes[index], search.visits[index]
        waypoint.point, waypoint.aside = node.point, capped(node.room * 0.5, berth)
        agent.beyond, agent.ends_at_stunt = search.cost - visit.cost, node.role == DEPARTURE
        if agent.ends_at_stunt:
            agent.stunt, agent.link = guide.links[index // 2].stunt, index // 2
            agent.landing = guide.graph.nodes[node.partner].point
        index = visit.parent


@inlined
def _sees(mesh: NavMesh, here: Place, agent: Agent, index: int) -> bool:
    if index >= agent.count:
        return False
    return length_between(mesh, here, agent.waypoints[index].point) < math.inf


@inlined
def aim_of(waypoint: PathPoint) -> Vec3:
    return waypoint.point + waypoint.aside


@inlined
def _is_on_leg(start: Vec3, end: Vec3, position: Vec3) -> bool:
    off = nearest_on(start, end, position) - position
    return flat(off).length() < _ON_THE_LEG and abs(off.z) < 1.0


@routine
def _advance(mesh: NavMesh, agent: Agent, here: Place, position: Vec3) -> None:
    """To the last waypoint in sight. One that it stands at is passed, whatever it sees."""
    while agent.next + 1 < agent.count:
        aim, after = aim_of(agent.waypoints[agent.next]), aim_of(agent.waypoints[agent.next + 1])
        is_past = (position - aim).dot(after - aim) > 0.0 or flat(position - aim).length() < _PASSED
        has_turned = is_past and _is_on_leg(aim, after, position)
        if not (has_turned or _sees(mesh, here, agent, agent.next + 1)):
            break
        agent.next, agent.leg_start = agent.next + 1, aim
    agent.is_in_sight = _sees(mesh, here, agent, agent.next)


@routine
def _look_ahead(mover: Mover, mesh: NavMesh, agent: Agent, here: Place) -> None:
    """For stairs, and for the wall that its speed is taking it to, which may be a cliff."""
    velocity = direction_to_local(mesh.plan, mover.body.velocity.across(mover.body.up))
    seconds = velocity.length() / (2.0 * braking_of(mover)) + 4.0 * GLANCE
    found, agent.wall_normal = walk(mesh, here, here.point + velocity * seconds), ZERO
    # On a ramp the controller slows by itself, but treads are level.
    is_on_treads = mover.body.floor.face.dot(mover.body.up) > 0.999 and found.length > 0.1
    agent.flatness = 1.0
    if is_on_treads and mover.settings.walk.speed_along_slope:
        agent.flatness = max(flat(found.point - here.point).length() / found.length, 0.5)
    if found.wall != NONE:
        along = (end_of(mesh.sides[found.wall]) - start_of(mesh.sides[found.wall])).unit()
        agent.wall_point, agent.wall_normal = found.point, Vec3(-along.y, along.x, 0.0)


@routine
def _note_pace(mover: Mover, agent: Agent, here: Vec3, cost: float) -> None:
    """How far it still has to go, and how fast it may pass the next waypoint."""
    last, gone, limit = agent.waypoints[agent.next].point, 0.0, top_speed(mover)
    way, first_leg = flat(last - here).unit(), (last - here).length()
    for index in range(agent.next + 1, agent.count):
        leg = agent.waypoints[index].point - last
        room = 2.0 * agent.waypoints[index - 1].aside.length() + LEEWAY
        cosine = max(flat(leg).unit().dot(way), 0.0)
        speed = speed_before(mover, room, 0.0) / math.sqrt(max(1.0 - cosine * cosine, 1e-6))
        limit = min(limit, speed_before(mover, gone, speed))
        gone, last = gone + leg.length(), last + leg
    at_the_end = 0.0 if agent.ends_at_goal or agent.ends_at_stunt else 1.0
    if agent.ends_at_stunt and agent.stunt.is_walked:
        at_the_end = agent.stunt.speed * top_speed(mover)
    agent.limit = min(limit, speed_before(mover, gone, at_the_end))
    agent.remaining = (first_leg + gone) * cost + agent.beyond


@routine
def _needs_a_plan(guide: Guide, agent: Agent, position: Vec3) -> bool:
    is_short = agent.next >= agent.count - 2 and not (agent.ends_at_goal or agent.ends_at_stunt)
    has_moved = (agent.goal - agent.planned_goal).length() > 0.1 * agent.remaining
    if agent.edition != guide.edition or has_moved or is_short or agent.next >= agent.count:
        return True
    aim = aim_of(agent.waypoints[agent.next])
    return not (agent.is_in_sight or _is_on_leg(agent.leg_start, aim, position))


@outlined
def look(mover: Mover, guide: Guide, agent: Agent, position: Vec3) -> bool:
    """Returns whether it has a way."""
    mesh, body = guide.graph.mesh, mover.body
    here = place_of(mesh, position, 3.0 * body.radius, mesh.rise + body.radius, mesh.rise)
    if here.cell == NONE:  # It may be on a platform, on a slope that is too steep, or under water.
        here = place_of(mesh, position, 3.0, 2.0, _DEEPEST if body.mode == SWIM else mesh.rise)
    if here.cell == NONE:
        return agent.edition != 0 or body.base_velocity != ZERO
    _advance(mesh, agent, here, position)
    agent.ground = here.point
    if _needs_a_plan(guide, agent, position) and not _plan(mover, guide, agent, here):
        return False
    agent.is_in_sight &= flat(here.point - position).length() < LEEWAY
    _note_pace(mover, agent, position, mesh.cells[here.cell].cost)
    _look_ahead(mover, mesh, agent, here)
    if agent.is_hindered and flat(here.point - position).length() > 0.5 * LEEWAY:
        agent.wall_point, agent.wall_normal = here.point, flat(here.point - position).unit()
    body.crouch_held = mesh.cells[here.cell].kind == CROUCHING
    _note_progress(agent)
    return True


@routine
def _note_progress(agent: Agent) -> None:
    """After a setback, such as a knock, it need not regain its ground within its patience."""
    is_set_back = agent.remaining > agent.least_remaining + _SETBACK and not agent.is_hindered
    if is_set_back or agent.remaining < agent.least_remaining - _PROGRESS:
        agent.least_remaining, agent.setbacks = agent.remaining, agent.setbacks + is_set_back
        agent.waited, agent.unmoved, agent.queue_unmoved = 0.0, 0.0, 0.0
    if agent.remaining < agent.best_remaining - _SETBACK:
        agent.best_remaining, agent.setbacks = agent.remaining, 0
