"""Being carried and pushed by platforms, which have just taken their pose for this tick."""

from footwork.collision.nearby import ANY_PIECE, UNMOVED_PIECES, restrict
from footwork.collision.pieces import (
    LEVEL,
    NO_PIECE,
    box_to_local,
    is_added,
    next_in,
    number_in,
    piece_of,
    shift_at,
    turned_with,
    velocity_at,
)
from footwork.collision.shapes import SLOP, boxes_touch, swept_box
from footwork.collision.sweeps import deepest_overlap
from footwork.jit import routine
from footwork.jit.names import key_of
from footwork.math import ZERO, Vec3
from footwork.math.poses import direction_to_local, direction_to_world, to_local, to_world
from footwork.math.rotations import angle_about, turned
from footwork.movement.body import Body, Floor
from footwork.movement.fitting import PUSHED, shoved
from footwork.movement.mover import (
    CRUSH_EVENT,
    Mover,
    capsule_at,
    colliders_of,
    is_walkable,
    middle_of,
    note_contact,
    probe,
    record_event,
)
from footwork.movement.steering import set_velocity
from footwork.movement.support import leave_floor, piece_underfoot

_CARRIED = key_of("carried by a platform")
_MEETING = key_of("meet a platform")
_ALONGSIDE = 1e-9  # A platform that gains less on the body, in m, is moving with it.


@routine
def ride_platforms(mover: Mover) -> None:
    """Leaves the body `disturbed` if it may now overlap something or have lost its floor."""
    body, nearby, colliders = mover.body, mover.work.nearby, colliders_of(mover)
    base = _base_of(body)
    if is_added(base) and colliders.rows[base].moved:
        _carry(mover, base)
    elif body.hold.held:
        body.base_velocity = ZERO

    box = swept_box(capsule_at(body, body.position), -body.carried)
    piece = next_in(colliders, colliders.moving, box, LEVEL)
    while piece != NO_PIECE:
        if piece != base and piece != body.swallowed_by and colliders.rows[piece].moved:
            _be_pushed(mover, piece)
        piece = next_in(colliders, colliders.moving, box, piece)
    if body.swallowed_by and not _is_still_inside(mover):
        body.swallowed_by, nearby.passing, nearby.whole, body.disturbed = 0, 0, False, True


@routine
def keep_up_with_props(mover: Mover) -> None:
    """Walking into a wall stops a body. Walking into a prop only slows it to the prop's speed."""
    body, work = mover.body, mover.work
    for index in range(body.contact_count):
        touch = work.touches[work.nearby.row].rows[index]
        piece, way = piece_of(touch.triangle), -touch.normal.across(body.up).unit()
        if is_added(piece) and work.scene[0].setups[piece].is_prop and touch.normal == body.wall:
            own = velocity_at(colliders_of(mover).rows[piece], touch.point, work.seconds)
            most = body.previous_velocity.dot(way) + mover.settings.walk.acceleration * work.seconds
            lost = min((own - body.base_velocity).dot(way), most) - body.velocity.dot(way)
            if lost > 0.0:
                set_velocity(body, body.velocity + way * lost)


@routine
def is_in_the_way(mover: Mover, piece: int) -> bool:
    """Whether a platform's move would push the body, or carry it into a wall or a ceiling."""
    body, nearby, collider = mover.body, mover.work.nearby, colliders_of(mover).rows[piece]
    shift = shift_at(collider, middle_of(body))
    if _base_of(body) == piece:
        restrict(nearby, ANY_PIECE, piece)
        hit = probe(mover, body.position, shift, _CARRIED)
        is_met = hit.found and not is_walkable(mover, hit.normal)
    else:
        own = body.drift * mover.work.seconds  # One that has jumped in it goes along with it.
        restrict(nearby, piece, NO_PIECE)
        overlap, depth = deepest_overlap(nearby, capsule_at(body, body.position + own))
        presses = (shift_at(collider, overlap.point) - own).dot(overlap.normal) > _ALONGSIDE
        is_met = probe(mover, body.position + shift, own - shift, _MEETING).found or (
            depth > SLOP and presses
        )
    restrict(nearby, ANY_PIECE, NO_PIECE)
    return is_met


@routine
def _base_of(body: Body) -> int:
    return body.hold.piece or piece_underfoot(body)


@routine
def _carry(mover: Mover, base: int) -> None:
    """By the platform's change of pose. Its velocity would spiral a rider off a turntable."""
    body, up, collider = mover.body, mover.body.up, colliders_of(mover).rows[base]
    # The round bottom's centre keeps its distance from the platform however that turns.
    shift = shift_at(collider, body.position + up * body.radius)
    start, wanted = body.position, body.position + shift
    # Platforms that have moved too are met afterward, by how they have moved against the body.
    body.position = shoved(mover, start, shift, UNMOVED_PIECES, _CARRIED)
    body.carried = body.position - start
    if (body.position - wanted).length() + (turned_with(collider, up) - up).length() > 1e-12:
        body.disturbed = True

    yaw = angle_about(up, body.facing, turned_with(collider, body.facing))
    body.facing, body.facing_goal = turned(body.facing, up, yaw), turned(body.facing_goal, up, yaw)
    body.velocity = turned(body.velocity, up, yaw)
    body.intermediate_velocity = turned(body.intermediate_velocity, up, yaw)
    body.acceleration = turned(body.acceleration, up, yaw)
    if body.hold.held:
        body.hold.offset = turned(body.hold.offset, up, yaw)
        body.base_velocity = velocity_at(collider, body.position, mover.work.seconds)
        return

    _, point, normal, face, triangle = body.floor
    point += shift_at(collider, point)
    body.floor = Floor(
        True, point, turned_with(collider, normal), turned_with(collider, face), triangle
    )
    is_on_it = piece_of(triangle) == base
    if is_on_it and (body.position - wanted).dot(body.floor.normal) < -SLOP:
        _give_way(mover, base, body.floor.point, body.floor.normal)


@routine
def _be_pushed(mover: Mover, piece: int) -> None:
    """Seen from the platform it is the body that moved, so one sweep finds any meeting."""
    body, nearby = mover.body, mover.work.nearby
    collider = colliders_of(mover).rows[piece]
    shift = shift_at(collider, middle_of(body) - body.carried) - body.carried
    if (
        shift.length() < _ALONGSIDE
        and collider.pose.x == collider.previous.x
        and collider.pose.y == collider.previous.y
    ):
        return
    restrict(nearby, piece, NO_PIECE)
    hit = probe(mover, body.position + shift, -shift, _MEETING)
    # A sweep does not see the platform turn.
    _, depth = deepest_overlap(nearby, capsule_at(body, body.position))
    restrict(nearby, ANY_PIECE, NO_PIECE)
    if hit.found:
        note_contact(mover, hit.point, hit.normal, hit.triangle)
        push = hit.normal * (shift.dot(hit.normal) * (1.0 - hit.fraction))
        wanted = body.position + push
        body.position = shoved(mover, body.position, push, piece, PUSHED)
        if (body.position - wanted).dot(hit.normal) < -SLOP:
            _give_way(mover, piece, hit.point, hit.normal)
    if hit.found or depth > SLOP:
        body.disturbed = True


@routine
def _depth_behind(body: Body, point: Vec3, normal: Vec3) -> float:
    base, axis, _ = capsule_at(body, body.position)
    return body.radius - (base - point).dot(normal) - min(axis.dot(normal), 0.0)


@routine
def _give_way(mover: Mover, piece: int, point: Vec3, normal: Vec3) -> None:
    """A face that has pressed deep into a pinned body is let through.

    Otherwise it would soon be past the axis, and push or carry the body from its far side.
    """
    body, nearby = mover.body, mover.work.nearby
    depth = _depth_behind(body, point, normal)
    if depth < 0.9 * body.radius or body.swallowed_by:
        return
    pose = colliders_of(mover).rows[piece].pose
    body.crush_point, body.crush_normal = to_local(pose, point), direction_to_local(pose, normal)
    body.swallowed_by, nearby.passing, nearby.whole = piece, piece, False
    if not body.crushed:
        record_event(mover, CRUSH_EVENT, depth, normal, number_in(piece, 0))
    body.stuck, body.crushed = True, True
    if piece_of(body.floor.triangle) == piece:
        body.base_velocity = ZERO
        leave_floor(body)


@routine
def _is_still_inside(mover: Mover) -> bool:
    body = mover.body
    collider = colliders_of(mover).rows[body.swallowed_by]
    point = to_world(collider.pose, body.crush_point)
    normal = direction_to_world(collider.pose, body.crush_normal)
    box = box_to_local(collider.pose, swept_box(capsule_at(body, body.position), ZERO))
    return _depth_behind(body, point, normal) > 0.0 and boxes_touch(box, collider.bounds)
