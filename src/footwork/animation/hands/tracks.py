"""Holds on ledges, ladders, poles and ropes. Each limb keeps one while the body goes by.

Which one it has follows from how far along the body is, so it is the same on any run.
"""

import math

from footwork.animation.baked import BakedMachine
from footwork.animation.bearings import Bearings, ground_near
from footwork.animation.hands.grips import NO_GRASP, Grasp
from footwork.animation.limbs import AHEAD, LEFT, UP
from footwork.jit import routine, shared
from footwork.jit.names import key_of
from footwork.math import Vec3
from footwork.math.poses import direction_to_local, to_local
from footwork.math.springs import smoothstep
from footwork.movement.spots import Spot, spot_at, track_of

LADDER, LEDGE = key_of("ladder"), key_of("ledge")
_POLE, _BAR = key_of("vertical_pole"), key_of("horizontal_pole")

FOOT_DROP = 0.68
"""From a hip to its foot on a ladder, on average, as a share of the leg."""

_KEPT = 0.62  # The share of a cycle for which a hold is kept.
_CYCLE = 0.9  # Hand over hand, as a share of the arm.
_LIFT = 0.06  # Off the track between two holds, in m.
_SLIDING = 3.2  # In m/s. Faster, hands slide along.
_RUNG_RADIUS, _THINNEST = 0.02, 0.02
_CLOSED = 0.75  # Radians at each knuckle, round a bar.


@routine
def rung_gap(length: float) -> float:
    """A ladder's rungs are taken to be evenly spaced, about 0.3 m apart, with none at its ends."""
    return length / (math.floor(length / 0.3 + 0.5) + 1)


@routine
def _spot_here(at: Bearings, distance: float) -> Spot:
    """In the character's axes."""
    spot, axes = spot_at(at.mover, at.mover.body.hold.track, distance), at.axes
    tangent, normal = direction_to_local(axes, spot.tangent), direction_to_local(axes, spot.normal)
    return Spot(spot.track, spot.distance, to_local(axes, spot.point), tangent, normal)


@routine
def top_of_the_track(at: Bearings) -> float:
    """The height of a ledge that is held, or of another track's upper end."""
    hold = at.mover.body.hold
    track = track_of(at.mover, hold.track)
    if track.kind == LEDGE:
        return _spot_here(at, hold.distance).point.y
    return max(_spot_here(at, 0.0).point.y, _spot_here(at, track.spline.length).point.y)


@routine
def _hold_for(wanted: float, cycle: float, phase: float, settled: float) -> tuple[float, float]:
    """Holds are a `cycle` apart. Returns a distance along the track, and how far off it is."""
    laps = (wanted - phase) / cycle + 0.5 * _KEPT
    moved = smoothstep((laps % 1.0 - _KEPT) / (1.0 - _KEPT))
    moved += ((moved + 0.5) // 1.0 - moved) * settled
    return phase + cycle * (laps // 1.0 + moved), 4.0 * moved * (1.0 - moved)


@routine
def _distance_of(at: Bearings, here: Spot, point: Vec3) -> float:
    return at.mover.body.hold.distance + (point - here.point).dot(here.tangent)


@shared
def rung_for(at: Bearings, wanted: Vec3, side: int, is_a_foot: bool, settled: float) -> Grasp:
    """The one near a place. A hand moves with the other side's foot."""
    hold = at.mover.body.hold
    length = track_of(at.mover, hold.track).spline.length
    gap, here = rung_gap(length), _spot_here(at, hold.distance)
    distance, off = _hold_for(
        _distance_of(at, here, wanted), 2.0 * gap, gap * (side != is_a_foot), settled
    )
    inside = min(max(distance, gap), length - gap)
    spot = _spot_here(at, inside)
    upward = spot.tangent * math.copysign(1.0, spot.tangent.y)
    aside = spot.normal.cross(upward) * (
        (0.12 if is_a_foot else 0.2) * at.leg_length * (1 - 2 * side)
    )
    point, bears = (
        spot.point + aside + spot.normal * (2.0 * _LIFT * off),
        off == 0.0 or inside != distance,
    )
    if is_a_foot:
        weight = 1.0 - smoothstep((abs(distance - inside) - 0.5 * gap) / gap)
        return Grasp(point + UP * _RUNG_RADIUS, -spot.normal.across(UP), -UP, 0.0, weight, bears)
    fingers = (upward - spot.normal * 0.4).unit()
    facing = -spot.normal.across(fingers).unit()
    return Grasp(point - facing * _RUNG_RADIUS, fingers, facing, _CLOSED, 1.0, bears)


@routine
def _on_a_ledge(at: Bearings, spot: Spot, off: float) -> Grasp:
    inward = spot.tangent.cross(UP).unit()
    inward *= math.copysign(1.0, inward.dot(spot.point))
    point = spot.point + inward * (track_of(at.mover, spot.track).radius + 0.02)
    _, point, normal = ground_near(at, point, 0.1)
    fingers = inward.across(normal).unit()
    return Grasp(point + UP * (_LIFT * off), fingers, -normal, 0.0, 1.0, off == 0.0)


@routine
def _round_a_bar(
    at: Bearings, spot: Spot, shoulder: Vec3, outward: Vec3, off: float, weight: float
) -> Grasp:
    """The fingers go on from the arm, and the palm faces the bar."""
    row = track_of(at.mover, spot.track)
    fingers = (spot.point - shoulder).across(spot.tangent).unit()
    facing = fingers.cross(spot.tangent)
    is_across = abs(spot.tangent.x) > 0.7
    facing *= math.copysign(
        1.0, facing.dot(AHEAD + fingers.cross(LEFT) * -2.0 if is_across else -outward)
    )
    point = spot.point - facing * (max(row.radius, _THINNEST) + _LIFT * off)
    return Grasp(point, fingers, facing, _CLOSED, weight, off == 0.0)


@shared
def hand_hold(
    at: Bearings, machine: BakedMachine, shoulder: Vec3, side: int, settled: float
) -> Grasp:
    """On the track that the character holds, unless it stands on that."""
    body, reach, outward = at.mover.body, machine.arms[side].reach, LEFT * (1.0 - 2.0 * side)
    kind, here = track_of(at.mover, body.hold.track).kind, _spot_here(at, body.hold.distance)
    if kind == LADDER:
        return rung_for(at, shoulder + UP * (0.3 * reach), side, False, settled)
    is_upright = kind == _POLE or (abs(here.tangent.y) > 0.9 and kind != LEDGE)
    # One that is neither beside it nor overhead, as a rail or a rope can be, is stood on.
    weight = smoothstep((here.point.y / body.height - 0.6) / 0.3)
    weight = 1.0 if is_upright or kind in (LEDGE, _BAR) else weight
    if weight == 0.0:
        return NO_GRASP
    cycle = _CYCLE * reach
    if is_upright:
        wanted = _distance_of(at, here, shoulder + UP * (0.3 * reach))
        distance, off = _hold_for(wanted, cycle, 0.5 * cycle * side, settled)
    else:  # Each hand keeps to its own side, however the body sways or turns a corner.
        across = here.tangent.dot(UP.cross(here.point).unit() if kind == LEDGE else LEFT)
        aside = math.copysign(0.42 * reach, across) * outward.x
        aside *= kind == LEDGE or abs(across) > 0.5
        wanted = body.hold.distance + aside
        distance, off = _hold_for(wanted, cycle, 0.5 * cycle * side + aside, settled)
    sliding = smoothstep(
        abs(direction_to_local(at.axes, body.velocity).dot(here.tangent)) - _SLIDING + 1.0
    )
    distance, off = (
        distance + (wanted - distance) * sliding,
        max(off * (1.0 - sliding), 1e-9 * sliding),
    )
    spot = _spot_here(at, distance)
    if kind == LEDGE:
        return _on_a_ledge(at, spot, off)
    return _round_a_bar(at, spot, shoulder, outward, off, weight)
