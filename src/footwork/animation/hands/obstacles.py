"""Measures what is being climbed, by rays, and chooses the motion for it."""

from typing import NamedTuple

from footwork.animation.baked import BakedMachine
from footwork.animation.bearings import (
    Bearings,
    feel,
    ground_near,
    is_floor,
    recalled_way,
    remembered_way,
    step_reach,
)
from footwork.animation.hands import motions
from footwork.animation.hands.corners import FAR, Corner, edge_of, note_corner
from footwork.animation.hands.grips import FEET, Grasp, Grips
from footwork.animation.hands.tracks import LADDER, LEDGE
from footwork.animation.limbs import (
    AHEAD,
    UP,
)
from footwork.jit import routine, shared
from footwork.math import Vec3
from footwork.math.poses import (
    Pose,
    to_local,
    to_world,
)
from footwork.movement.climbing import climb_point
from footwork.movement.spots import track_of
from footwork.movement.steering import gravity

STRIDE_WIDTH, FIRST_STEP = 0.13, 0.24
"""From the middle to a foot, and from the edge to the leading one's ball, as shares of the leg."""

_AHEAD = 0.05  # In m. With less between the feet, the right one leads.
_LOW, _THIN = 0.8, 0.55  # As shares of the leg: a top to step up on, and one to vault.
_VAULTING_ROOM = 0.75  # To the side that the legs swing to, as a share of the leg.
_WALL_GAP, _BESIDE = 0.02, 0.08  # In m: kept from a wall, and from there to a hand or a foot.
_FORESIGHT, _NEAR = 0.2, 0.15  # An edge is reached for from this many seconds, and m, away.
_HIGHEST = 1.15  # Of an edge that is reached for, over the top of a jump, as a share of the height.


class Obstacle(NamedTuple):
    edge: Pose  # On its top, with Z inward.
    start: Vec3  # The capsule's feet at the bottom and on the top, seen from the edge.
    end: Vec3
    share: float  # Of the way from the one to the other.
    is_upward: bool


@routine
def _room(at: Bearings, edge: Pose, outward: float) -> float:
    """To one side, before the edge and over the top."""
    room = FAR
    for inward in (-0.3, 0.05):
        start = to_world(edge, Vec3(0.0, 0.2, inward) * at.leg_length)
        found, point, normal = feel(at, start, edge.x * (outward * at.leg_length))
        if found and not is_floor(at, normal):
            room = min(room, (point - start).length() - _WALL_GAP)
    return room


@shared
def note_edge(at: Bearings, corner: Corner, origin: Vec3, inward: Vec3) -> None:
    """Fill in a corner: its edge, the depth of its top, and the room to each side."""
    depth, probe = FAR, _THIN * at.leg_length
    if not ground_near(at, origin + inward * probe, 0.6 * probe).found:
        back = feel(at, origin + inward * probe - UP * 0.02, inward * -probe)
        depth = (back.point - origin).dot(inward)
    note_corner(at, corner, origin, inward, depth)
    edge = edge_of(at, corner)
    corner.left, corner.right = _room(at, edge, 1.0), _room(at, edge, -1.0)


@routine
def survey_obstacle(at: Bearings, corner: Corner, ahead_of_the_tick: float) -> Obstacle:
    mover, climb = at.mover, at.mover.body.hold.climb
    low, high = (
        to_local(at.axes, climb_point(mover, 0.0)),
        to_local(at.axes, climb_point(mover, 1.0)),
    )
    share = min(max(climb.share + ahead_of_the_tick / climb.duration, 0.0), 1.0)
    is_upward = high.y >= low.y
    if not is_upward:
        low, high, share = high, low, 1.0 - share
    way, radius = (high - low).across(UP), mover.body.radius
    inward = way.unit() if way.length() > 1e-3 else AHEAD
    brink = high - inward * (0.5 * radius - 0.025)
    top = ground_near(at, brink, radius).point.y
    face = feel(at, low.across(UP) + UP * (top - 0.02), way + inward * radius)
    if face.found and not is_floor(at, face.normal):
        inward, brink = -face.normal.across(UP).unit(), face.point
    note_edge(at, corner, brink.across(UP) + UP * top, inward)
    edge = edge_of(at, corner)
    return Obstacle(edge, to_local(edge, low), to_local(edge, high), share, is_upward)


@shared
def foresee_an_edge(at: Bearings, corner: Corner, asked: Vec3) -> None:
    """Notes one that the velocity `asked` leads to, and that a jump reaches but does not clear."""
    body = at.mover.body
    way = asked.unit()
    if way.z < 0.5:
        return
    sight = body.radius + _NEAR + _FORESIGHT * max(at.velocity.dot(way), 0.0)
    rising, pull = max(body.velocity.dot(body.up), 0.0), gravity(at.mover).length()
    apex = min(rising * rising / max(2.0 * pull, 1e-9), body.height)
    face = feel(at, UP * (apex + 0.02), way * sight)
    if not face.found or is_floor(at, face.normal) or face.normal.dot(way) > -0.55:
        return
    inward, highest = -face.normal.across(UP).unit(), UP * (_HIGHEST * body.height)
    top = feel(at, face.point + inward * 0.02 + highest, -highest)
    if not (top.found and is_floor(at, top.normal)):
        return
    origin = inward * face.point.dot(inward) + UP * top.point.y
    if not feel(at, top.point - inward * _NEAR, UP * -step_reach(at)).found:  # Or it is a stair.
        note_edge(at, corner, origin, inward)


@routine
def is_a_step(at: Bearings, height: float) -> bool:
    return height < _LOW * at.leg_length


@routine
def motion_for(at: Bearings, corner: Corner, obstacle: Obstacle) -> int:
    track = at.mover.body.hold.track
    kind = track_of(at.mover, track).kind if track else 0
    if kind == LADDER:
        return motions.LADDER_TOP
    if kind == LEDGE:
        return motions.LEDGE_CLIMB
    if is_a_step(at, -obstacle.start.y):
        return motions.STEP_UP
    has_room = max(corner.left, corner.right) > _VAULTING_ROOM * at.leg_length
    return motions.VAULT if corner.depth < FAR and has_room else motions.MANTLE


@routine
def on_the_top(at: Bearings, corner: Corner, aside: float, inward: float) -> tuple[Vec3, Vec3]:
    """A place and its normal. On a narrow top it is nearer to the middle."""
    edge, inward = edge_of(at, corner), min(inward, 0.6 * corner.depth)
    aside = min(max(aside, _BESIDE - corner.right), corner.left - _BESIDE)
    for share in (1.0, 0.6, 0.25):
        found, point, normal = ground_near(
            at, to_world(edge, Vec3(aside * share, 0.0, inward)), 0.25
        )
        if found:
            return point, normal
    return to_world(edge, AHEAD * inward), UP


@shared
def hand_on_the_top(at: Bearings, machine: BakedMachine, corner: Corner, side: int) -> Grasp:
    stance, arms = machine.trunk.stance, machine.arms
    apart = (stance[arms[0].limb.top].translation - stance[arms[1].limb.top].translation).length()
    aside = (0.5 * apart + 0.12 * arms[side].reach) * (1.0 - 2.0 * side)
    point, normal = on_the_top(at, corner, aside, 0.03)
    fingers = recalled_way(at, corner.inward).across(normal).unit()
    return Grasp(point, fingers, -normal, 0.0, 1.0, True)


@routine
def foot_over_the_top(at: Bearings, corner: Corner, side: int) -> Grasp:
    """For the one that is to lead. It does not bear, since the climb may never begin."""
    aside = STRIDE_WIDTH * (1.0 - 2.0 * side)
    point, normal = on_the_top(at, corner, aside * at.leg_length, FIRST_STEP * at.leg_length)
    ahead = recalled_way(at, corner.inward).across(normal).unit()
    return Grasp(point, ahead, -normal, 0.0, 1.0, False)


@routine
def leading_side(at: Bearings, grips: Grips) -> int:
    """The one with more room, or else the one whose foot is nearer to the top."""
    corner, left, right = grips.corner, grips.limbs[FEET], grips.limbs[FEET + 1]
    if corner.left != corner.right:
        return int(corner.right > corner.left)
    ahead = (left.end.place - right.end.place).dot(corner.inward + remembered_way(at, UP))
    return int(not (left.is_guided and right.is_guided and ahead > _AHEAD))
