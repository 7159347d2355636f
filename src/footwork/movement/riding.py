"""Being carried and pushed by platforms, which have just taken their pose for this tick."""

from footwork.collision.box_tree import next_touching
from footwork.collision.meshes import is_mesh, owner_of, shift_at, turned_with
from footwork.collision.nearby import ANY_OWNER, deepest_overlap, restrict
from footwork.collision.shapes import SLOP, swept_box
from footwork.jit import routine
from footwork.math import ZERO
from footwork.math.rotations import angle_about, turned
from footwork.movement.body import Floor
from footwork.movement.fitting import shoved
from footwork.movement.mover import Mover, capsule_at, middle_of, probe
from footwork.movement.names import key_of

_CARRIED = key_of("carried by a platform")
_MEETING = key_of("meet a platform")
_PUSHED = key_of("pushed by a platform")


@routine
def ride_platforms(mover: Mover) -> None:
    """Leaves the body `disturbed` if it may now overlap something or have lost its floor."""
    body, nearby = mover.body, mover.work.nearby
    base = owner_of(body.floor.triangle)
    if is_mesh(base) and nearby.meshes[base - 1].moved:
        _carry(mover, base)
    box = swept_box(capsule_at(body, body.position), ZERO)
    item = next_touching(nearby.mesh_boxes, box, 0)
    while item >= 0:
        owner = nearby.mesh_boxes.items[item].index + 1
        if owner != base and nearby.meshes[owner - 1].moved:
            _be_pushed(mover, owner)
        item = next_touching(nearby.mesh_boxes, box, item + 1)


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

    _, point, normal, face, triangle = body.floor
    point += shift_at(mesh, point)
    body.floor = Floor(True, point, turned_with(mesh, normal), turned_with(mesh, face), triangle)
    yaw = angle_about(up, body.facing, turned_with(mesh, body.facing))
    body.facing, body.facing_goal = turned(body.facing, up, yaw), turned(body.facing_goal, up, yaw)
    body.velocity = turned(body.velocity, up, yaw)
    body.intermediate_velocity = turned(body.intermediate_velocity, up, yaw)
    body.acceleration = turned(body.acceleration, up, yaw)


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
        body.position = shoved(mover, body.position, push, owner, _PUSHED)
    if hit.found or depth > SLOP:
        body.disturbed = True
