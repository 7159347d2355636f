"""Finding the floor, and judging what can be stood on."""

from typing import NamedTuple

from footwork.collision.distance import from_triangle
from footwork.collision.nearby import look_in, next_triangle
from footwork.collision.pieces import piece_of
from footwork.collision.shapes import Capsule, Hit, swept_box
from footwork.collision.sweeps import face_touched
from footwork.jit import inlined, routine, shared
from footwork.jit.names import key_of
from footwork.math import ZERO, Vec3
from footwork.movement.body import NO_FLOOR, SKIN, Floor
from footwork.movement.mover import Mover, capsule_at, is_walkable, note_sweep, probe
from footwork.movement.planes import NO_PLANES, allowed, with_plane

LEVEL_WITH = SKIN / 50
"""Heights and places this close are the same, which covers the rounding of float32 files."""

_NARROWEST_LEDGE = SKIN / 5
_MOST_SLIDES = 4
_FINDING_FLOOR = key_of("find floor")


class Landing(NamedTuple):
    """Where a capsule that is lowered comes to rest."""

    floor: Floor  # If not `found`, its normal is that of the steep face met first, if any.
    position: Vec3
    perch: Vec3  # Where it first touched. It slid on from there if `slid`.
    slid: bool


@inlined
def is_flush(normal: Vec3, face: Vec3) -> bool:
    """Whether a contact is on the flat of a face, and not on its edge."""
    return normal.dot(face) > 1.0 - 1e-9


@inlined
def height_above(floor: Floor, point: Vec3, up: Vec3) -> float:
    """How high a point is above the surface stood on. A slope counts as going on beneath it."""
    if is_flush(floor.normal, floor.face):
        return (point - floor.point).dot(floor.face) / floor.face.dot(up)
    return (point - floor.point).dot(up)


@shared
def _top_of_edge(mover: Mover, hit: Hit) -> Floor:
    """The most upward face that meets at an edge, unless a steep one rises over it.

    Without that exception the underside of a steep roof would make its eaves a ledge.
    """
    nearby, up = mover.work.nearby, mover.body.up
    steepest = 1.0 - mover.settings.walk.walkable_cosine**2
    top = NO_FLOOR
    look_in(nearby, swept_box(Capsule(hit.point, ZERO, LEVEL_WITH), ZERO))
    while next_triangle(nearby):
        triangle = nearby.triangles[nearby.cursor]
        if abs((hit.point - triangle.a).dot(triangle.normal)) > LEVEL_WITH:
            continue
        beside = from_triangle(triangle, hit.point)
        if beside.length() > LEVEL_WITH:
            continue
        face = triangle.normal if triangle.normal.dot(up) >= 0.0 else -triangle.normal
        if not is_walkable(mover, face):
            # A point just above is met by the face at sin² of its steepest way up.
            above = hit.point - beside + up * SKIN
            if 1.0 - from_triangle(triangle, above).dot(up) / SKIN > steepest:
                return NO_FLOOR
        elif face.dot(up) > top.face.dot(up) or (
            # Pieces come in any order, so a tie between two goes to the lower slot.
            face.dot(up) == top.face.dot(up) and piece_of(triangle.index) < piece_of(top.triangle)
        ):
            top = Floor(True, hit.point, hit.normal, face, triangle.index)
    return top


@routine
def footing(mover: Mover, hit: Hit) -> Floor:
    """The floor that a hit offers: a walkable face, or an edge with one on top of it."""
    body = mover.body
    upright = is_walkable(mover, hit.normal)
    if upright and is_walkable(mover, hit.face):
        return Floor(True, hit.point, hit.normal, hit.face, hit.triangle)
    if is_flush(hit.normal, hit.face):
        return NO_FLOOR
    # Two wall panels that miss each other by a hair make no ledge.
    rise = hit.normal.dot(body.up)
    if rise <= 0.0 or 0.5 * rise * rise * (body.radius + SKIN) < _NARROWEST_LEDGE:
        return NO_FLOOR
    top = _top_of_edge(mover, hit)
    if upright and not top.found:
        return Floor(True, hit.point, hit.normal, hit.normal, hit.triangle)  # Astride a ridge.
    return top


@inlined
def is_within_step(mover: Mover, surface: Floor, point: Vec3) -> bool:
    limit = mover.settings.walk.step_height + LEVEL_WITH
    return height_above(surface, point, mover.body.up) <= limit


@shared
def lower(mover: Mover, feet: Vec3, depth: float, surface: Floor) -> Landing:
    """Lower the capsule by up to `depth`, sliding down steep faces, until something holds it.

    A walker gives the `surface` that it is on. An edge more than a step above that is a wall.
    """
    up = mover.body.up
    planes, heading, perch, steep = NO_PLANES, -up, feet, ZERO
    for slides in range(_MOST_SLIDES):
        path = heading * (depth / max(-heading.dot(up), 0.25))
        hit = probe(mover, feet, path, _FINDING_FLOOR)
        feet = feet + path * hit.fraction
        if not hit.found:
            break
        if slides == 0:
            perch, steep = feet, hit.normal
        floor = footing(mover, hit)
        if floor.found and (
            not surface.found
            or is_flush(hit.normal, hit.face)
            or is_within_step(mover, surface, hit.point)
        ):
            return Landing(floor, feet, perch, slides > 0)
        planes = with_plane(planes, hit.normal, heading)
        heading, depth = allowed(-up, planes), depth * (1.0 - hit.fraction)
        # Steep faces that meet push back together, like one face along their crease.
        support = (up + heading).unit()
        if slides > 0 and is_walkable(mover, support):
            floor = Floor(True, hit.point, support, support, hit.triangle)
            return Landing(floor, feet, perch, True)
    no_floor = Floor(False, ZERO, steep, ZERO, NO_FLOOR.triangle)
    return Landing(no_floor, feet, perch, steep.dot(steep) > 0.0)


@routine
def resting_floor(mover: Mover, depth: float) -> Floor:
    """The walkable face that the capsule already rests on, as `lower` would find it; if any."""
    body, nearby = mover.body, mover.work.nearby
    hit = face_touched(nearby, capsule_at(body, body.position), -body.up)
    if not (hit.found and is_walkable(mover, hit.face)):
        return NO_FLOOR
    nearby.sweeps += 1
    note_sweep(mover, body.position, body.up * -depth, hit, _FINDING_FLOOR)
    return Floor(True, hit.point, hit.normal, hit.face, hit.triangle)


@routine
def find_floor(mover: Mover, feet: Vec3, depth: float) -> Landing:
    """What would hold the capsule up within `depth` below `feet`, and where. Nothing is moved."""
    return lower(mover, feet, depth, NO_FLOOR)
