"""Bodies that characters ride. A ball's mode and its row hand each other their parts every tick."""

import math

from footwork.collision.distance import from_triangle
from footwork.collision.nearby import look_in, next_triangle
from footwork.collision.pieces import piece_of
from footwork.collision.shapes import Capsule, Hit, swept_box
from footwork.jit import Record, Table, kernel, routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import inverse_of, rotated
from footwork.modes.ball import BallState
from footwork.movement.body import ON_A_BALL, Body
from footwork.movement.mover import Mover, Workspace, focus, mover_of
from footwork.movement.support import leave_floor, stand_on, velocity_of_piece
from footwork.physics.tables import BALL, SETS_VELOCITY, Bench, Outline, Rigid

_TOUCHING = 0.02  # In m.
_ARRIVING = 1.0  # What it nears faster than this it has yet to hit, in m/s.
_SQUEEZED = 0.3  # The share of the body's size by which the level can press into it.


class TouchRow(Record):
    hit: Hit
    depth: float


@routine
def is_riding(bench: Bench, body: Body, row: int) -> bool:
    is_in_the_mode = body.alive and body.mode in ON_A_BALL
    return (
        is_in_the_mode and not body.remote and len(bench.balls) > 0 and bench.balls[row].scale > 0
    )


@routine
def has_its_ball(bench: Bench, body: Body, row: int) -> bool:
    state = bench.balls[row]
    if not 0 < state.rigid <= len(bench.rigids):
        return False
    rigid = bench.rigids[state.rigid - 1]
    is_the_same = rigid.scale == state.scale and rigid.signature == state.signature
    return rigid.kind == BALL and rigid.owner == body.id and is_the_same


@routine
def take_orders(rigid: Rigid, state: BallState, gravity: Vec3) -> None:
    if state.ball.velocity != rigid.velocity or state.ball.spin != rigid.spin:
        rigid.velocity, rigid.spin = state.ball.velocity, state.ball.spin
        rigid.changes |= SETS_VELOCITY
    load = rigid.load
    load.force, load.bounce = (state.acceleration - gravity) * rigid.mass, state.bounce
    lever = math.sqrt(max(rigid.radius**2 - rigid.core_radius**2, 0.0))
    load.torque = state.tipping * (lever * rigid.mass)


@routine
def _extent(rigid: Rigid, outline: Outline, direction: Vec3) -> float:
    """How far any of it lies along a unit direction."""
    own, most = rotated(inverse_of(rigid.rotation), direction), 0.0
    for index in range(len(outline.corners)):
        most = max(most, outline.corners[index].value.dot(own))
    return most * rigid.scale if most else rigid.radius


@routine
def _surface_along(rigid: Rigid, outline: Outline, direction: Vec3) -> float:
    own, most = rotated(inverse_of(rigid.rotation), direction), 0.0
    for index in range(len(outline.planes)):
        most = max(most, outline.planes[index].value.dot(own))
    return rigid.scale / most if most else rigid.radius


@routine
def _touch(mover: Mover, rigid: Rigid, outline: Outline) -> tuple[Hit, float]:
    """Of the triangle in hand."""
    triangle = mover.work.nearby.triangles[mover.work.nearby.cursor]
    way = from_triangle(triangle, rigid.position)
    normal, point, depth = way.unit(), rigid.position - way, -math.inf
    own = velocity_of_piece(mover, piece_of(triangle.index), point)
    leaving, margin = (rigid.velocity - own).dot(normal), _TOUCHING
    if leaving > 0.0 and (rigid.previous_velocity - own).dot(normal) < -_ARRIVING:
        margin += leaving * mover.work.seconds  # It has bounced off it within the tick.
    if way.length() < rigid.radius + margin:
        depth = _extent(rigid, outline, -normal) - way.length()
    is_met = depth > -margin and leaving > -_ARRIVING
    return Hit(is_met, 0.0, normal, point, normal, triangle.index), depth


@routine
def _look_round(mover: Mover, rigid: Rigid) -> None:
    bounce = (rigid.velocity - rigid.previous_velocity).length() * mover.work.seconds
    reach = Capsule(rigid.position, ZERO, rigid.radius + _TOUCHING + bounce)
    look_in(mover.work.nearby, swept_box(reach, ZERO))


@routine
def hand_back(work: Workspace, bench: Bench, index: int, row: int) -> None:
    """Tell the rider's mode where the ball has gone, and what it stands on."""
    focus(work, row)
    mover, state = mover_of(work, row), bench.balls[row]
    body, rigid, outline, ball = mover.body, bench.rigids[index], bench.outlines[index], state.ball
    body.base_velocity, body.drift = body.base_velocity + body.drift, ZERO
    state.sinking = -(ball.velocity - body.base_velocity).dot(body.up)
    ball.center, ball.rotation = rigid.position, rigid.rotation
    ball.velocity, ball.spin = rigid.velocity, rigid.spin
    state.seat = _surface_along(rigid, outline, body.up)
    _find_ground(mover, rigid, outline, state)
    body.velocity = ball.velocity - body.base_velocity


@routine
def _find_ground(mover: Mover, rigid: Rigid, outline: Outline, state: BallState) -> None:
    """The deepest touch that is low enough on the body, unless it is jumping away."""
    body, up, velocity = mover.body, mover.body.up, rigid.velocity - mover.body.base_velocity
    body.jumping = body.jumping and velocity.dot(up) > 0.0
    leave_floor(body)
    below = _extent(rigid, outline, -up)
    limit = state.ground_share * (below + _extent(rigid, outline, up)) - below
    deepest, pressed, state.is_squeezed = -math.inf, ZERO, False
    _look_round(mover, rigid)
    while next_triangle(mover.work.nearby):
        hit, depth = _touch(mover, rigid, outline)
        if depth > _SQUEEZED * rigid.core_radius:
            state.is_squeezed |= hit.normal.dot(pressed) < -0.5
            pressed = hit.normal if pressed == ZERO else pressed
        is_leaving = body.jumping and velocity.dot(hit.normal) > 0.5 * velocity.dot(up)
        is_low = (hit.point - rigid.position).dot(up) <= limit and hit.normal.dot(up) > 0.1
        is_first = depth > deepest or (depth == deepest and hit.triangle < body.floor.triangle)
        if hit.found and is_low and is_first and not is_leaving:
            deepest = depth
            stand_on(mover, hit)


@kernel
def find_touches(work: Workspace, bench: Bench, index: int, touches: Table[TouchRow]) -> int:
    """For the character in hand. Returns how many there are, which may be more than fit."""
    mover, rigid, count = mover_of(work, work.nearby.row), bench.rigids[index], 0
    _look_round(mover, rigid)
    while next_triangle(work.nearby):
        hit, depth = _touch(mover, rigid, bench.outlines[index])
        if hit.found and count < len(touches):
            touches[count].hit, touches[count].depth = hit, depth
        count += hit.found
    return count
