"""Measures what is being climbed, by rays, and chooses the motion for it."""

import math
from typing import NamedTuple

from footwork.animation.baked import BakedMachine
from footwork.animation.bearings import Bearings, feel, ground_near, is_floor
from footwork.animation.hands import motions
from footwork.animation.hands.tracks import LADDER, LEDGE
from footwork.animation.limbs import (
    AHEAD,
    UP,
)
from footwork.jit import routine
from footwork.math import Vec3
from footwork.math.poses import (
    Pose,
    to_local,
    to_world,
)
from footwork.movement.climbing import climb_point
from footwork.movement.spots import track_of

_LOW, _THIN = 0.8, 0.55  # As shares of the leg: a top to step up on, and one to vault.


class Climbed(NamedTuple):
    edge: Pose  # On its top, with Z inward.
    depth: float
    start: Vec3  # The capsule's feet at the bottom and on the top, seen from the edge.
    end: Vec3
    share: float  # Of the way from the one to the other.
    is_upward: bool


@routine
def survey_obstacle(at: Bearings, ahead_of_the_tick: float) -> Climbed:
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
    origin, probe = brink.across(UP) + UP * top, _THIN * at.leg_length
    depth = math.inf
    if not ground_near(at, origin + inward * probe, 0.6 * probe).found:
        back = feel(at, origin + inward * probe - UP * 0.02, inward * -probe)
        depth = (back.point - origin).dot(inward)
    edge = Pose(origin, UP.cross(inward), UP, inward)
    return Climbed(edge, depth, to_local(edge, low), to_local(edge, high), share, is_upward)


@routine
def motion_for(at: Bearings, machine: BakedMachine, obstacle: Climbed) -> int:
    track = at.mover.body.hold.track
    kind = track_of(at.mover, track).kind if track else 0
    if kind == LADDER:
        return motions.LADDER_TOP
    if kind == LEDGE:
        return motions.LEDGE_CLIMB
    if obstacle.depth < math.inf and -obstacle.start.y > 0.5 * _LOW * at.leg_length:
        return motions.VAULT
    return motions.STEP_UP if -obstacle.start.y < _LOW * at.leg_length else motions.MANTLE


@routine
def on_the_top(at: Bearings, obstacle: Climbed, aside: float, inward: float) -> tuple[Vec3, Vec3]:
    """A place and its normal. On a narrow top it is nearer to the middle."""
    edge, inward = obstacle.edge, min(inward, 0.6 * obstacle.depth)
    for share in (1.0, 0.6, 0.25):
        found, point, normal = ground_near(
            at, to_world(edge, Vec3(aside * share, 0.0, inward)), 0.25
        )
        if found:
            return point, normal
    return to_world(edge, AHEAD * inward), UP
