"""What the floor does to whoever stands on it, and what they take along when they leave."""

from typing import NamedTuple

from footwork.collision.pieces import CHARACTER, LEVEL, index_of, is_added, piece_of, velocity_at
from footwork.collision.shapes import Hit
from footwork.jit import routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import UNMOVED, Pose, direction_to_world
from footwork.movement.body import NO_FLOOR, Body, Floor
from footwork.movement.drifting import move_with
from footwork.movement.mover import Mover, colliders_of


class Surface(NamedTuple):
    """How a triangle is marked, in the world's axes."""

    conveyor: Vec3
    slippery: bool
    grip: float
    slide: bool
    downhill: Vec3


_ORDINARY = Surface(ZERO, False, 0.0, False, ZERO)


@routine
def pose_of_piece(mover: Mover, piece: int) -> Pose:
    """Posing may still remember a piece that has gone, so an unknown slot is no error."""
    rows = colliders_of(mover).rows
    return rows[piece].pose if LEVEL < piece < len(rows) else UNMOVED


@routine
def velocity_of_piece(mover: Mover, piece: int, point: Vec3) -> Vec3:
    if not is_added(piece):
        return ZERO
    return velocity_at(colliders_of(mover).rows[piece], point, mover.work.seconds)


@routine
def piece_underfoot(body: Body) -> int:
    """The piece that it stands on, or that carries the character whose head it stands on."""
    piece = piece_of(body.floor.triangle)
    return body.under_head if piece == CHARACTER else piece


@routine
def surface_of(mover: Mover, triangle: int) -> Surface:
    """The markup of a hit's or a floor's triangle: `slide`, `downhill`, `conveyor` and so on."""
    piece = piece_of(triangle)
    if piece != LEVEL and not is_added(piece):
        return _ORDINARY
    traits = colliders_of(mover).rows[piece].tree[0].traits
    if not len(traits):
        return _ORDINARY
    own, pose = traits[index_of(triangle)], pose_of_piece(mover, piece)
    conveyor, arrow = direction_to_world(pose, own.conveyor), direction_to_world(pose, own.downhill)
    return Surface(conveyor, own.slippery, own.grip, own.slide, arrow)


@routine
def feel_floor(mover: Mover) -> None:
    """Take the velocity and the grip of the floor that the body is on."""
    body, triangle = mover.body, mover.body.floor.triangle
    body.conveyor, body.slippery, body.grip, _, _ = surface_of(mover, triangle)
    body.base_velocity = (
        velocity_of_piece(mover, piece_underfoot(body), body.position) + body.conveyor
    )


@routine
def stand_on(mover: Mover, hit: Hit) -> None:
    """Make what was hit the floor, however steep it is. Nothing is moved."""
    mover.body.floor = Floor(True, hit.point, hit.normal, hit.face, hit.triangle)
    feel_floor(mover)


@routine
def leave_floor(body: Body) -> None:
    """Stop standing. The floor's velocity stays with the body: as its frame, or as its own."""
    body.floor, body.conveyor, body.slippery = NO_FLOOR, ZERO, False
    if body.drops_drift:
        move_with(body, ZERO)
