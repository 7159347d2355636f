"""How the hips are carried: on a smooth line over steps, low enough to reach, and leaning."""

import math

from footwork.animation.bearings import (
    Bearings,
    Felt,
    ground_near,
    recalled,
    recalled_way,
    remembered,
    remembered_way,
    step_reach,
)
from footwork.animation.cadence import TIGHT_CURVE
from footwork.animation.feet.survey import TREAD, rise_along
from footwork.animation.limbs import UP
from footwork.jit import Record, routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import direction_to_local
from footwork.math.springs import LN2, decay, spring
from footwork.movement.steering import capped, toward

_LINE_HALFLIFE = 0.125  # Of each of two springs in a row, which smooth the stairs away.
_LINE_LAG = 2.0 * _LINE_HALFLIFE / LN2
_HALF_A_STANCE = 0.05  # As a share of the leg.
_MOST_RISE = 0.6  # Of the hips either way from their usual place on the capsule, likewise.
_DROP_RATE, _BOB_HALFLIFE, _SLOWING_HALFLIFE = 7.0, 0.3, 0.5
_MOST_UNFELT, _MOST_OVERSHOOT = 0.1, 0.04  # In m.
_LANDING_SPEED = 3.0  # In m/s.
_SINKING = 0.6  # The hips' least acceleration to reach, in m/s². A faster gait hides more.
_JOGGING = 1.8  # In m/s. Below it, the hips are not `_spared`, or a foot would land late.
_RISING = 0.8  # The share of their acceleration with which they come up again.
_SHARED = 0.7  # The share of the line's acceleration that counts against theirs.
_BRAKING = 0.15  # In s.
_LEAN_HALFLIFE, _MOST_ACCELERATION = 0.14, 5.0  # More is a jolt, and does not last.
_INTO_ACCELERATION, _UPHILL = 0.04, 0.25  # Radians for each m/s², and for a grade of 1.


class Pelvis(Record):
    """Places are remembered ones."""

    near: Vec3  # On the ground ahead.
    far: Vec3
    slope: Vec3  # The normal there, if it was felt in the last pose and is no tread's. Or zero.
    root: Vec3  # The capsule's feet at the last pose, which the next two are heights over.
    lead: float  # The first spring.
    lead_rate: float
    line: float  # The second.
    line_rate: float
    surge: float  # Its acceleration.
    drop: float  # From the line, for the legs to reach.
    drop_rate: float
    briskness: float  # The most that that rate changes by, in m/s².
    mean: Vec3  # Of the pose's own hips.
    calm: float
    calm_rate: float

    velocity: Vec3
    acceleration: Vec3  # Eased, in the character's axes.
    lean: Vec3  # Level; radians toward it.
    lean_rate: Vec3


@routine
def _ground_ahead(at: Bearings, last: Vec3, way: Vec3) -> Felt:
    """Followed from pose to pose, so that it climbs stairs but no wall, and goes down no drop."""
    before = recalled(at, last)
    most = step_reach(at) + 0.9 * way.length()
    start = way + UP * toward(0.0, before.y, most)
    gone = at.velocity.length() * at.seconds  # At a low frame rate, several treads.
    found, point, normal = ground_near(at, start, step_reach(at) + 0.9 * gone)
    return Felt(found, point if found else way + UP * (start.y * decay(0.1, at.seconds)), normal)


@routine
def _far_ground(at: Bearings, pelvis: Pelvis, way: Vec3) -> Felt:
    """A slope is felt in every second pose, and followed in between."""
    last, normal = recalled(at, pelvis.far), recalled_way(at, pelvis.slope)
    move = (way - last).across(UP)
    if normal.y > 0.0 and move.length() < _MOST_UNFELT:
        pelvis.slope = ZERO
        return Felt(True, way + UP * (last.y + rise_along(move, normal)), normal)
    felt = _ground_ahead(at, pelvis.far, way)
    pelvis.slope = remembered_way(at, felt.normal) * (felt.normal.y < TREAD)
    return felt


@routine
def note_the_root(at: Bearings, pelvis: Pelvis, is_on_the_ground: bool) -> None:
    """On the ground the line stays put as the capsule goes up or down. In the air it goes along."""
    fall, pelvis.root = recalled(at, pelvis.root).y, remembered(at, ZERO)
    pelvis.lead += fall
    pelvis.line += fall * is_on_the_ground


@routine
def follow_the_ground(at: Bearings, pelvis: Pelvis, was_on_it: bool) -> None:
    """The springs are fed the ground as far ahead as they lag, and the lower end of a stance."""
    if not was_on_it:
        start = ground_near(at, ZERO, step_reach(at)).point.y if at.is_fresh else pelvis.line
        pelvis.line, pelvis.slope = start, ZERO
        # On a slope it is already going down or up, and the springs must not start from rest.
        face = direction_to_local(at.axes, at.mover.body.floor.face)
        rate, way = -face.dot(at.velocity) / max(face.y, 0.5), at.velocity * _LINE_LAG
        if face.y > TREAD and not at.is_fresh:  # Treads are level, but stairs are not.
            rate = ground_near(at, way, 0.9 * way.length()).point.y / _LINE_LAG
        pelvis.lead_rate = pelvis.line_rate = rate
        pelvis.lead = start + 0.5 * _LINE_LAG * pelvis.lead_rate
        pelvis.near = pelvis.far = remembered(at, UP * (start + _LINE_LAG * pelvis.lead_rate))
    ahead = at.velocity * (_LINE_LAG * (abs(at.curvature) < TIGHT_CURVE))
    half = capped(ahead * 0.5, _HALF_A_STANCE * at.leg_length)
    _, far, normal = _far_ground(at, pelvis, ahead + half)
    near, last_gap = ahead - half + UP * far.y, recalled(at, pelvis.near).y - far.y
    if normal.y < TREAD:  # The slope says how high it is, unless that has only just begun.
        gap = rise_along(half * -2.0, normal)
        near += UP * min(max(gap, min(last_gap, 0.0)), max(last_gap, 0.0))
    elif half != ZERO and abs(last_gap) > 1e-3:
        near = _ground_ahead(at, pelvis.near, ahead - half).point
    goal = min(near.y, far.y) + 0.5 * at.curvature * ahead.dot(ahead)
    if half == ZERO:  # A capsule can stand on a rim, with its axis over the drop.
        goal = max(goal, -0.25 * at.leg_length)
    lead, pelvis.lead_rate = spring(
        pelvis.lead - goal, pelvis.lead_rate, _LINE_HALFLIFE, at.seconds
    )
    pelvis.lead = lead = lead + goal
    line, rate = spring(pelvis.line - lead, pelvis.line_rate, _LINE_HALFLIFE, at.seconds)
    pelvis.surge, pelvis.line_rate = (rate - pelvis.line_rate) / max(at.seconds, 1e-9), rate
    pelvis.line = toward(0.0, line + lead, _MOST_RISE * at.leg_length)
    # After a sudden stop it has risen toward ground that never comes, and the hips sunk as far.
    needless = min(pelvis.line - max(goal, 0.0), pelvis.drop)
    if needless > 0.0:
        pelvis.line, pelvis.drop = pelvis.line - needless, pelvis.drop - needless
        common = max(min(pelvis.line_rate, pelvis.drop_rate), 0.0)
        pelvis.line_rate, pelvis.drop_rate = pelvis.line_rate - common, pelvis.drop_rate - common
        pelvis.lead, pelvis.lead_rate = min(lead, pelvis.line), min(pelvis.lead_rate, 0.0)
    pelvis.near, pelvis.far = remembered(at, near), remembered(at, far)


@routine
def line_after(pelvis: Pelvis, seconds: float) -> float:
    """The line's height then. The first spring is where the second will be in half their lag."""
    lead, half = pelvis.lead, 0.5 * _LINE_LAG
    if seconds < half:
        return pelvis.line + (lead - pelvis.line) * (seconds / half)
    return lead + pelvis.lead_rate * (seconds - half)


@routine
def calmed(at: Bearings, pelvis: Pelvis, hips: Vec3, cadence: float) -> Vec3:
    """What to move the hips by, so that quicker steps do not shake them harder."""
    left = 0.0 if at.is_fresh else decay(_BOB_HALFLIFE, at.seconds)
    pelvis.mean = hips + (pelvis.mean - hips) * left
    behind, pelvis.calm_rate = spring(pelvis.calm - cadence, pelvis.calm_rate, 0.06, at.seconds)
    pelvis.calm = cadence + behind * (not at.is_fresh)
    kept = 1.0 / (1.0 + pelvis.calm)
    return (pelvis.mean - hips) * (1.0 - kept * kept * kept)


@routine
def _spared(pelvis: Pelvis, most: float, rate: float) -> float:
    """The acceleration `most`, less some of the line's own where the two would add up."""
    if rate < pelvis.drop_rate:  # No foot waits for the hips to come up.
        return _RISING * max(most - _SHARED * max(pelvis.surge, 0.0), _SINKING)
    if pelvis.drop + _BRAKING * pelvis.drop_rate < 0.0:  # They would rise too high for the legs.
        return most
    return max(most + _SHARED * min(pelvis.surge, 0.0), _SINKING)


@routine
def sink(at: Bearings, pelvis: Pelvis, needed: float, at_once: float) -> None:
    """Toward the drop at which both legs reach. A landing may jolt it, as far as `at_once`."""
    deepest = pelvis.line + _MOST_RISE * at.leg_length
    goal, at_once = min(max(needed, 0.0), deepest), min(at_once, deepest)
    stillness = max(1.0 - at.velocity.length(), 0.0)
    most = _SINKING + 0.5 * at.velocity.dot(at.velocity) + 2.0 * stillness
    # A wall can stop the body while they sink as fast as a run lets them.
    most = pelvis.briskness = max(most, pelvis.briskness * decay(_SLOWING_HALFLIFE, at.seconds))
    gap = goal - pelvis.drop
    # No faster than it can stop from, or it would overshoot.
    rate = toward(0.0, gap * _DROP_RATE, math.sqrt(1.5 * most * abs(gap)))
    if at.is_fresh:
        pelvis.drop, pelvis.drop_rate = goal, 0.0
    elif at_once > max(pelvis.drop, 0.0):
        pelvis.drop = toward(pelvis.drop, at_once, _LANDING_SPEED * at.seconds)
        pelvis.drop_rate = 0.0
    else:
        rate += (pelvis.drop_rate - rate) * decay(0.025, at.seconds)
        most = _spared(pelvis, most, rate) if at.velocity.length() > _JOGGING else most
        pelvis.drop_rate = toward(pelvis.drop_rate, rate, most * at.seconds)
        # After a long frame, going on at that rate would carry it far past its goal.
        pelvis.drop += toward(0.0, pelvis.drop_rate * at.seconds, abs(gap) + _MOST_OVERSHOOT)


@routine
def lean_over(at: Bearings, pelvis: Pelvis, share: float, own: Vec3, grade: float) -> None:
    """Into that share of its acceleration beyond the pose's `own`, and into a slope it climbs."""
    change = at.velocity - recalled_way(at, pelvis.velocity)
    pelvis.velocity = remembered_way(at, at.velocity)
    if at.is_fresh:
        pelvis.lean = pelvis.lean_rate = pelvis.acceleration = ZERO
    elif at.seconds > 0.0:
        now = capped(change / at.seconds, _MOST_ACCELERATION)
        pelvis.acceleration = now + (pelvis.acceleration - now) * decay(0.04, at.seconds)
        share *= 1.0 - min(max(own.dot(now) / max(now.dot(now), 1e-9), 0.0), 1.0)
        goal = now * (share * _INTO_ACCELERATION)
        goal += capped(at.velocity, 1.0) * (_UPHILL * max(grade, 0.0))
        behind, pelvis.lean_rate = spring(
            pelvis.lean - goal, pelvis.lean_rate, _LEAN_HALFLIFE, at.seconds
        )
        pelvis.lean = goal + behind
