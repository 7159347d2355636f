"""One agent's tick: look round if it is time, and push the stick."""

from footwork.collision.queries import cast_ray_among
from footwork.jit import inlined, routine, shared
from footwork.math import ZERO, Vec3
from footwork.math.poses import Pose, direction_to_local, direction_to_world, to_local, to_world
from footwork.movement.body import FALL, WALK
from footwork.movement.mover import Mover, Workspace, mover_of
from footwork.movement.steering import capped, top_speed
from footwork.navigation.agents import (
    ARRIVED,
    BLOCKED,
    GLANCE,
    LEEWAY,
    NO_PATH,
    Agent,
    Guide,
    finish,
    last_waypoint,
)
from footwork.navigation.avoiding import WEDGED, Advice, advise
from footwork.navigation.driving import coasting, drive, lag_of, let_go, speed_before, swim_up
from footwork.navigation.looking import look
from footwork.navigation.mesh import (
    NONE,
    flat,
    nearest_on,
)
from footwork.navigation.neighbours import Neighbours
from footwork.navigation.stunts import (
    DONE,
    NEAR_ENOUGH,
    RUNNING,
    SLOW_ENOUGH,
    begin,
    is_settled,
    perform,
)
from footwork.navigation.turns import WAITING

_PATIENCE = 5.0  # Seconds without progress.
# How much a second counts toward that, in a queue that stands and in one whose head still moves.
_IN_A_JAM, _IN_A_QUEUE = 1.0 / 12.0, 1.0 / 360.0
_SLOW = 0.3  # One that is told to go slower than this is given more time, in m/s.
_EDGING = 4.0  # The speed toward an edge for each metre that is left, in 1/s.
_MOST_SETBACKS = 8
# At a crowded goal, it looks for a better place for so many seconds, or until so many rebounds.
_NO_NEARER, _REBOUNDS = 15.0, 2
_STUCK, _STRUGGLING = 1.0, 1.0  # After this long without progress, it struggles at this speed.


@shared
def follow(work: Workspace, guide: Guide, neighbours: Neighbours, agent: Agent, row: int) -> None:
    mover, plan = mover_of(work, row), guide.graph.mesh.plan
    if agent.is_performing and _goes_on_performing(mover, agent, row):
        return
    position = to_local(plan, mover.body.position)
    _wait(mover, agent)
    if agent.waited > _PATIENCE + 6.0 * lag_of(mover) or agent.setbacks > _MOST_SETBACKS:
        finish(mover, agent, BLOCKED)
    elif not is_settled(mover):
        _get_back_on_its_feet(mover, plan, agent)
    elif _is_time_to_look(mover, guide, agent, position) and not look(
        mover, guide, agent, position
    ):
        finish(mover, agent, NO_PATH)
    elif agent.next < agent.count:
        _walk_on(mover, guide, neighbours, agent, position)


@routine
def _wait(mover: Mover, agent: Agent) -> None:
    body, seconds = mover.body, mover.work.seconds
    share = min(agent.speed * mover.settings.walk.max_speed / _SLOW, 1.0)
    if body.mode == FALL:
        agent.is_hindered, agent.queue_unmoved, share = False, agent.unmoved, 1.0
    elif agent.awaits_turn or agent.queue_unmoved < min(_PATIENCE, agent.unmoved):
        share *= _IN_A_QUEUE
    elif agent.is_hindered or _is_carried(mover, agent):
        share *= _IN_A_JAM
    agent.waited += seconds * share
    agent.unmoved, agent.queue_unmoved = agent.unmoved + seconds, agent.queue_unmoved + seconds


@inlined
def _is_carried(mover: Mover, agent: Agent) -> bool:
    """By a platform from which it knows no way, or by a mode that heeds no stick, as a ragdoll."""
    if is_settled(mover):
        return mover.body.base_velocity != ZERO and agent.count == 0
    return not mover.body.hold.held


@routine
def _goes_on_performing(mover: Mover, agent: Agent, row: int) -> bool:
    status = perform(mover.work, row, agent.stunt, agent.progress)
    if status == RUNNING:
        return True
    let_go(mover)
    agent.is_performing, agent.count, agent.next, agent.next_look = False, 0, 0, 0.0
    if status != DONE:
        agent.setbacks, agent.failed_link = agent.setbacks + 1, agent.link + 1
    return False


@routine
def _is_time_to_look(mover: Mover, guide: Guide, agent: Agent, position: Vec3) -> bool:
    """It looks more often near a waypoint."""
    agent.next_look -= mover.work.seconds
    is_due = agent.next_look <= 0.0 or agent.edition != guide.edition
    if agent.next < agent.count and agent.next_look < 0.7 * GLANCE:
        is_due |= flat(agent.waypoints[agent.next].point - position).length() < 1.0
    if is_due:
        agent.next_look = GLANCE
    return is_due


@routine
def _get_back_on_its_feet(mover: Mover, plan: Pose, agent: Agent) -> None:
    """It has fallen, or has caught hold of something that it only meant to pass."""
    body = mover.body
    body.stick, agent.next_look = ZERO, 0.0
    if body.mode == FALL:
        back = to_world(plan, agent.ground) - body.position
        if agent.waited > _STUCK:
            body.stick = direction_to_world(plan, agent.wish) * 0.3
        elif back.dot(body.up) < 1.0 and agent.edition != 0:
            body.stick = capped((back * 4.0 - body.velocity).across(body.up), 1.0)
        body.crouch_held = body.crouch_held and body.velocity.dot(body.up) < 0.0
    elif body.hold.held and not body.hold.climb.active:
        body.crouch_held = True
        body.jump_pressed = agent.waited > 1.5 and not body.jump_wanted


@routine
def _walk_on(
    mover: Mover, guide: Guide, neighbours: Neighbours, agent: Agent, position: Vec3
) -> None:
    plan, is_last = guide.graph.mesh.plan, agent.next == agent.count - 1
    waypoint = agent.waypoints[agent.next]
    is_wedged = agent.is_hindered and agent.queue_unmoved > WEDGED
    way = waypoint.point + waypoint.aside * (0.2 if is_wedged else 1.0) - position
    if is_last and agent.ends_at_goal:
        way = to_local(plan, agent.goal) - position if agent.chased else way
        if _has_reached(agent, way, direction_to_local(plan, coasting(mover))):
            finish(mover, agent, ARRIVED)
            return
    if is_last and agent.ends_at_stunt and not agent.awaits_turn and _is_ready(mover, agent, way):
        agent.is_performing = not (agent.has_turn and agent.is_obstructed)
        begin(agent.progress)

    agent.wish = wish = _wish_of(mover, agent, position, way)
    pace, distance = agent.speed * agent.flatness * top_speed(mover), flat(way).length()
    speed = min(pace, speed_before(mover, distance, agent.limit))
    if _is_stuck(mover, agent, is_last and distance < 0.5):
        wish = _struggle(mover, agent, wish, guide.graph.hops)
        speed = max(speed, min(_STRUGGLING, top_speed(mover)))
    if agent.awaits_turn:
        wish, speed = _stand_back(mover, agent, position, pace)
    if agent.neighbour != NONE:
        advice = advise(neighbours, neighbours.rows[agent.neighbour], wish, agent.way, speed)
        wish, speed, agent.is_hindered = advice.way, advice.speed, advice.is_hindered
        agent.way = wish
        agent.queue_unmoved = min(agent.queue_unmoved, advice.queue_unmoved + mover.work.seconds)
        is_close = is_last and agent.ends_at_goal and distance < advice.gathering
        has_tried = agent.unmoved > (_STUCK if is_close else _NO_NEARER)
        if (has_tried or agent.setbacks >= _REBOUNDS) and _has_joined(mover, plan, advice):
            finish(mover, agent, ARRIVED)
            return
    wanted = _short_of_the_wall(mover, plan, agent, position, wish * speed)
    drive(mover, direction_to_world(plan, wanted) - mover.body.base_velocity)
    swim_up(mover, to_world(plan, agent.ground))


@routine
def _stand_back(mover: Mover, agent: Agent, position: Vec3, pace: float) -> tuple[Vec3, float]:
    """From its link, until its turn comes."""
    start = last_waypoint(agent)
    away = flat(position - nearest_on(start, agent.landing, position))
    is_in_the_way = away.length() < WAITING * mover.body.radius
    away = (away.unit() + flat(start - agent.landing).unit() * 2.0).unit()
    agent.wish, agent.unmoved, agent.queue_unmoved = away * is_in_the_way, 0.0, 0.0
    return agent.wish, min(pace, _STRUGGLING) * is_in_the_way


@routine
def _has_reached(agent: Agent, way: Vec3, coast: Vec3) -> bool:
    if agent.chased:
        return way.length() <= agent.within
    return max(flat(way).length(), flat(way - coast).length()) <= agent.within


@routine
def _has_joined(mover: Mover, plan: Pose, advice: Advice) -> bool:
    """Those who have arrived. Their group can reach round corners, but not through a wall."""
    if advice.gathering == 0.0:
        return False
    middle = mover.body.position + mover.body.up * (0.5 * mover.body.height)
    way = direction_to_world(plan, advice.fellow)
    return not cast_ray_among(mover.work.nearby, middle, way).found


@routine
def _is_ready(mover: Mover, agent: Agent, way: Vec3) -> bool:
    """To begin its stunt: no further off, and no faster, than the trials that proved it."""
    if agent.stunt.is_walked:
        return flat(way).length() < NEAR_ENOUGH * (1.0 + 3.0 * agent.stunt.speed)
    body = mover.body
    coming = body.intermediate_velocity.length() * (body.mode == WALK)
    is_slow = max(body.velocity.across(body.up).length(), coming) < SLOW_ENOUGH
    is_near = flat(way).length() < NEAR_ENOUGH
    return is_slow and is_near and coasting(mover).length() < 2.0 * NEAR_ENOUGH


@routine
def _wish_of(mover: Mover, agent: Agent, position: Vec3, way: Vec3) -> Vec3:
    if agent.is_in_sight:
        return flat(way).unit()
    ahead = position + flat(position + way - agent.leg_start).unit() * (0.3 + lag_of(mover))
    return flat(nearest_on(agent.leg_start, position + way, ahead) - position).unit()


@inlined
def _is_stuck(mover: Mover, agent: Agent, is_settling: bool) -> bool:
    allowed = (_STUCK + 2.0 * lag_of(mover)) * (2.0 if is_settling else 1.0)
    return agent.waited > allowed and not agent.is_hindered


@routine
def _struggle(mover: Mover, agent: Agent, wish: Vec3, hops: bool) -> Vec3:
    """Try a little to each side, and hop if it is rough ground that holds it."""
    body, phase = mover.body, int(agent.waited / _STUCK * 4.0)
    is_rough = body.previous_wall.dot(body.up) > 0.1 or body.floor.face.dot(body.up) < 0.95
    body.jump_pressed = hops and is_rough and phase % 8 == 0 and not body.jump_wanted
    return (wish + Vec3(wish.y, -wish.x, 0.0) * (0.0, 0.8, 0.0, -0.8)[phase % 4]).unit()


@routine
def _short_of_the_wall(mover: Mover, plan: Pose, agent: Agent, here: Vec3, wanted: Vec3) -> Vec3:
    inside = (here - agent.wall_point).dot(agent.wall_normal)
    is_deflected = agent.awaits_turn or wanted.unit().dot(agent.wish) < 0.95
    if is_deflected and agent.neighbour != NONE:  # Nobody makes way by stepping off a cliff.
        outward = -wanted.dot(agent.wall_normal)
        wanted += agent.wall_normal * max(outward - _EDGING * (inside + 0.5 * LEEWAY), 0.0)
    if agent.is_hindered and inside < -LEEWAY:  # It would slide further out along its neighbours.
        return agent.wall_normal * _STRUGGLING
    room = max(inside, 0.0) + LEEWAY
    closing = -direction_to_local(plan, mover.body.velocity).dot(agent.wall_normal)
    excess = closing / speed_before(mover, room, 0.0)
    if excess <= 1.0:
        return wanted
    return capped(wanted, mover.body.velocity.length() * max(2.0 - excess, 0.2) / excess)
