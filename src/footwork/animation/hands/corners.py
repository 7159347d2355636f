"""What is being climbed, as a face, a top and a wall to each side, and the way out of them.

Rays would not do: a push that they find comes and goes at once as a limb passes the edge.
"""

from footwork.animation.bearings import Bearings, recalled, recalled_way, remembered, remembered_way
from footwork.animation.limbs import LEFT, UP
from footwork.jit import Record, routine, shared
from footwork.math import ZERO, Vec3
from footwork.math.poses import Pose, direction_to_world, to_local

FAR = 1e3
"""In m: to a wall, a top or a far side that is not there."""

_MEMORY = 0.3  # In s.


class Corner(Record):
    is_known: bool
    is_near: bool  # It was seen in this pose. Limbs that are still moving avoid it for longer.
    unseen: float  # Seconds since it was.
    point: Vec3  # On the edge. It is remembered, as is the next.
    inward: Vec3
    depth: float
    left: float  # The room to that side of the point.
    right: float


@routine
def note_corner(at: Bearings, corner: Corner, point: Vec3, inward: Vec3, depth: float) -> None:
    corner.is_known = corner.is_near = True
    corner.point, corner.inward = remembered(at, point), remembered_way(at, inward)
    corner.depth, corner.left, corner.right = depth, FAR, FAR


@routine
def age_corner(at: Bearings, corner: Corner) -> None:
    """A corner describes the level only near where it was seen, so it is soon forgotten."""
    corner.unseen = 0.0 if corner.is_near else corner.unseen + at.seconds
    corner.is_known &= corner.is_near or not (at.is_fresh or corner.unseen > _MEMORY)


@routine
def edge_of(at: Bearings, corner: Corner) -> Pose:
    """In the character's axes, with Z inward."""
    inward = recalled_way(at, corner.inward)
    return Pose(recalled(at, corner.point), UP.cross(inward), UP, inward)


@routine
def _ball_out(corner: Corner, place: Vec3, radius: float) -> Vec3:
    """In the edge's axes."""
    aside = min(corner.left - radius - place.x, 0.0) + max(radius - corner.right - place.x, 0.0)
    clear = Vec3(0.0, max(place.y, 0.0), min(place.z, 0.0))
    if place.z > corner.depth + radius:
        return LEFT * aside
    if clear != ZERO:
        return LEFT * aside + clear.unit() * max(radius - clear.length(), 0.0)
    if place.z < -place.y:
        return Vec3(aside, 0.0, -place.z - radius)
    return Vec3(aside, radius - place.y, 0.0)


@shared
def way_out(at: Bearings, corner: Corner, start: Vec3, end: Vec3, radius: float) -> Vec3:
    """For a rod whose `start` is clear, in the character's axes."""
    edge = edge_of(at, corner)
    near, far = to_local(edge, start).across(LEFT), to_local(edge, end)
    push, line = _ball_out(corner, far, radius), far.across(LEFT) - near
    share = -near.dot(line) / max(line.dot(line), 1e-12)
    if 0.0 < share < 1.0:  # It passes the edge.
        past = near + line * share
        is_inside = past.y < 0.0 and past.z > 0.0
        over = past.unit() * (-radius - past.length() if is_inside else radius - past.length())
        if (is_inside or past.length() < radius) and over.length() > push.length():
            push = over + LEFT * push.x
    return direction_to_world(edge, push)
