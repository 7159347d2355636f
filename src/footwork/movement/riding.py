"""Being carried and pushed by platforms, which have just taken their pose for this tick."""

from footwork.collision.box_tree import next_touching
from footwork.collision.meshes import (
    OWNER_SHIFT,
    box_to_local,
    is_mesh,
    owner_of,
    shift_at,
    turned_with,
    velocity_at,
)
from footwork.collision.nearby import ANY_OWNER, deepest_overlap, restrict
from footwork.collision.shapes import SLOP, boxes_touch, swept_box
from footwork.jit import routine
from footwork.jit.names import key_of
from footwork.math import ZERO, Vec3
from footwork.math.poses import direction_to_local, direction_to_world, to_local, to_world
from footwork.math.rotations import angle_about, turned
from footwork.movement.body import Body, Floor
from footwork.movement.fitting import PUSHED, shoved
from footwork.movement.mover import CRUSH_EVENT, Mover, capsule_at, middle_of, probe, record_event
from footwork.movement.support import leave_floor

_CARRIED = key_of("carried by a platform")
_MEETING = key_of("meet a platform")


@routine
def ride_platforms(mover: Mover) -> None:
    """Leaves the body `disturbed` if it may now overlap something or have lost its floor."""
    body, nearby = mover.body, mover.work.nearby
    base = body.hold.owner or owner_of(body.floor.triangle)
    if is_mesh(base) and nearby.meshes[base - 1].moved:
        _carry(mover, base)
    elif body.hold.held:
        body.base_velocity = ZERO
    box = swept_box(capsule_at(body, body.position), ZERO)
    item = next_touching(nearby.mesh_boxes, box, 0)
    while item >= 0:
        owner = nearby.mesh_boxes.items[item].index + 1
        if owner != base and owner != body.swallowed_by and nearby.meshes[owner - 1].moved:
            _be_pushed(mover, owner)
        item = next_touching(nearby.mesh_boxes, box, item + 1)
    if body.swallowed_by and not _is_still_inside(mover):
        body.swallowed_by, nearby.passing, nearby.whole, body.disturbed = 0, 0, False, True


@routine
def _carry(mover: Mover, base: int) -> None:
    """By the platform's change of pose. Its velocity would spiral a rider off a turntable."""
    body, up, mesh = mover.body, mover.body.up, mover.work.nearby.meshes[base - 1]
    # The round bottom's centre keeps its distance from the platform however that turns.
    shift = shift_at(mesh, body.position + up * body.radius)
    wanted = body.position + shift
    body.position = shoved(mover, body.position, shift, base, _CARRIED)
    if (body.position - wanted).length() + (turned_with(mesh, up) - up).length() > 1e-12:
        body.disturbed = True

    yaw = angle_about(up, body.facing, turned_with(mesh, body.facing))
    body.facing, body.facing_goal = turned(body.facing, up, yaw), turned(body.facing_goal, up, yaw)
    body.velocity = turned(body.velocity, up, yaw)
    body.intermediate_velocity = turned(body.intermediate_velocity, up, yaw)
    body.acceleration = turned(body.acceleration, up, yaw)
    if body.hold.held:
        body.hold.offset = turned(body.hold.offset, up, yaw)
        body.base_velocity = velocity_at(mesh, body.position, mover.work.seconds)
        return

    _, point, normal, face, triangle = body.floor
    point += shift_at(mesh, point)
    body.floor = Floor(True, point, turned_with(mesh, normal), turned_with(mesh, face), triangle)
    if (body.position - wanted).dot(body.floor.normal) < -SLOP:
        _give_way(mover, base, body.floor.point, body.floor.normal)


@routine
def _be_pushed(mover: Mover, owner: int) -> None:
    """Seen from the platform it is the body that moved, so one sweep finds any meeting."""
    body, nearby = mover.body, mover.work.nearby
    shift = shift_at(nearby.meshes[owner - 1], middle_of(body))
    restrict(nearby, owner, ANY_OWNER)
    hit = probe(mover, body.position + shift, -shift, _MEETING)
    # A sweep does not see the platform turn.
    _, depth = deepest_overlap(nearby, capsule_at(body, body.position))
    restrict(nearby, ANY_OWNER, ANY_OWNER)
    if hit.found:
        push = hit.normal * (shift.dot(hit.normal) * (1.0 - hit.fraction))
        wanted = body.position + push
        body.position = shoved(mover, body.position, push, owner, PUSHED)
        if (body.position - wanted).dot(hit.normal) < -SLOP:
            _give_way(mover, owner, hit.point, hit.normal)
    if hit.found or depth > SLOP:
        body.disturbed = True


@routine
def _depth_behind(body: Body, point: Vec3, normal: Vec3) -> float:
    base, axis, _ = capsule_at(body, body.position)
    return body.radius - (base - point).dot(normal) - min(axis.dot(normal), 0.0)


@routine
def _give_way(mover: Mover, owner: int, point: Vec3, normal: Vec3) -> None:
    """A face that has pressed deep into a pinned body is let through.

    Otherwise it would soon be past the axis, and push or carry the body from its far side.
    """
    body, nearby = mover.body, mover.work.nearby
    depth = _depth_behind(body, point, normal)
    if depth < 0.9 * body.radius or body.swallowed_by:
        return
    pose = nearby.meshes[owner - 1].pose
    body.crush_point, body.crush_normal = to_local(pose, point), direction_to_local(pose, normal)
    body.swallowed_by, nearby.passing, nearby.whole = owner, owner, False
    if not body.crushed:
        record_event(mover, CRUSH_EVENT, depth, normal, owner << OWNER_SHIFT)
    body.stuck, body.crushed = True, True
    if owner_of(body.floor.triangle) == owner:
        body.base_velocity = ZERO
        leave_floor(body)


@routine
def _is_still_inside(mover: Mover) -> bool:
    body = mover.body
    mesh = mover.work.nearby.meshes[body.swallowed_by - 1]
    point = to_world(mesh.pose, body.crush_point)
    normal = direction_to_world(mesh.pose, body.crush_normal)
    box = box_to_local(mesh.pose, swept_box(capsule_at(body, body.position), ZERO))
    return _depth_behind(body, point, normal) > 0.0 and boxes_touch(box, mesh.bounds)
