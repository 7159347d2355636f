"""What characters and props do to each other: weight, pushing, and being knocked back.

The solver knows nothing of characters. It steps first, and they then meet props as they meet
platforms. So this works out, from where both are, what the coming tick's contacts will do.
"""

from footwork.collision.broad_phase import BroadPhase
from footwork.collision.nearby import ANY_PIECE, restrict
from footwork.collision.pieces import LEVEL, NO_PIECE, is_added, next_in
from footwork.collision.shapes import Capsule, Hit, swept_box
from footwork.collision.sweeps import deepest_overlap
from footwork.jit import inlined, routine
from footwork.jit.names import key_of
from footwork.math import ZERO
from footwork.math.poses import inverse_of, rotated
from footwork.movement.mover import (
    IMPACT_EVENT,
    Mover,
    Workspace,
    capsule_at,
    focus,
    is_walkable,
    mover_of,
    probe,
)
from footwork.movement.steering import ground_stick, top_speed
from footwork.movement.support import piece_underfoot
from footwork.physics.tables import (
    WAKES,
    Bench,
    Rigid,
    mass_at,
    press,
    report,
    strike,
    velocity_of,
)

_NEAR, _FAR = 0.02, 0.2  # In m.
_UPRIGHT = 0.1  # A sine.
_BRACING = 3.0  # Times its strength: what a character that stands takes without giving way.
_AUDIBLE = 0.5  # In m/s.
_TEARING = 1.0  # A blow that would give it this speed, in m/s, tears it off what it holds.
_ECHO = 2  # In ticks. A blow takes one to close the gap, and one more to end.
_GIVING_WAY, _LOOKING_OUT = key_of("give way to a prop"), key_of("look out for a prop")


@routine
def meet_props(work: Workspace, bench: Bench, row: int, fastest: float, just_thrown: float) -> None:
    """Those are the top speeds of any part of any prop, and of any that has yet to move."""
    body, colliders = work.bodies[row], work.nearby.colliders[0]
    base = piece_underfoot(body) if body.floor.found else LEVEL
    if is_added(base) and work.scene[0].setups[base].rigid:
        _weigh_down(mover_of(work, row), bench.rigids[work.scene[0].setups[base].rigid - 1])
    speed = (body.velocity + body.base_velocity + body.added_velocity).length()
    if speed + just_thrown > 0.0 or body.stick != ZERO:
        _meet_in(work, bench, row, colliders.still, base, speed + just_thrown)
    if fastest > 0.0 or speed > 0.0:
        _meet_in(work, bench, row, colliders.moving, base, speed + fastest)


@inlined
def _meet_in(
    work: Workspace, bench: Bench, row: int, tree: BroadPhase, base: int, speed: float
) -> None:
    body, colliders, margin = (
        work.bodies[row],
        work.nearby.colliders[0],
        speed * work.seconds + _NEAR,
    )
    start, axis, radius = capsule_at(body, body.position)
    reach = Capsule(start, axis, radius + margin)
    piece = next_in(colliders, tree, swept_box(reach, ZERO), LEVEL)
    while piece != NO_PIECE:
        is_met = colliders.rows[piece].layer & work.settings[body.settings_row].collides_with
        if is_met and piece != base and work.scene[0].setups[piece].rigid:
            _meet(work, bench, row, piece, reach, margin)
        piece = next_in(colliders, tree, swept_box(reach, ZERO), piece)


@routine
def _weigh_down(mover: Mover, rigid: Rigid) -> None:
    """As a mass that is fixed to it. A force alone would shake a plank that is lighter."""
    body, load, mass = mover.body, rigid.load, mover.settings.capsule.mass
    place = rotated(inverse_of(rigid.rotation), body.floor.point - rigid.position)
    load.mass, load.moment = load.mass + mass, load.moment + place * mass
    load.second_moment += mass * place.dot(place)
    # Only one who has just landed began the last tick with a speed that is not level.
    sinking = min((body.previous_velocity + body.drift).dot(body.up), 0.0)
    if sinking < -_AUDIBLE:
        closing = min(sinking - velocity_of(rigid, body.floor.point).dot(body.up), 0.0)
        press(rigid, body.up * (mass * closing / mover.work.seconds), body.floor.point)
        rigid.changes |= WAKES


@routine
def _meet(work: Workspace, bench: Bench, row: int, piece: int, reach: Capsule, gap: float) -> None:
    focus(work, row)
    mover, rigid = mover_of(work, row), bench.rigids[work.scene[0].setups[piece].rigid - 1]
    if not mover.rules.collides or piece == mover.body.swallowed_by:
        return
    restrict(work.nearby, piece, NO_PIECE)
    hit, depth = deepest_overlap(work.nearby, reach)
    closing = velocity_of(rigid, hit.point) - mover.body.velocity - mover.body.base_velocity
    if hit.found and gap - depth > _NEAR and closing.length() * work.seconds > _FAR:
        # Something fast that will pass by is also closing on the nearest point.
        hit = probe(mover, mover.body.position, closing * -work.seconds, _LOOKING_OUT)
        depth = gap - closing.dot(hit.normal) * work.seconds * hit.fraction
    restrict(work.nearby, ANY_PIECE, NO_PIECE)
    if hit.found and not is_walkable(mover, hit.normal):
        body, gap = mover.body, max(gap - depth, 0.0)
        if abs(hit.normal.dot(body.up)) < _UPRIGHT:
            # A face meets all of the capsule's side, and so is not turned over by it.
            height = (rigid.position - reach.base).dot(body.up)
            height = min(max(height, 0.0), reach.axis.dot(body.up))
            point = hit.point + body.up * (height - (hit.point - reach.base).dot(body.up))
            hit = Hit(True, 0.0, hit.normal, point, hit.face, hit.triangle)
        _stop(mover, bench, rigid, hit, gap)
        if not body.hold.held and rigid.carrier != body.id + 1:
            _push(mover, rigid, hit, gap)


@routine
def _push(mover: Mover, rigid: Rigid, hit: Hit, gap: float) -> None:
    """With the force that keeps it just ahead. As with a muscle, there is less at speed."""
    body, seconds, way = mover.body, mover.work.seconds, -hit.normal.across(mover.body.up).unit()
    # At the height of its middle, or a crate would tip over before it slid.
    point = hit.point - body.up * (hit.point - rigid.position).dot(body.up)
    speed = (velocity_of(rigid, point) - body.base_velocity).dot(way)
    own, asked = (body.velocity + body.added_velocity).dot(way), ground_stick(body).dot(way)
    gain = 2.0 * mover.settings.walk.acceleration * seconds * max(asked, 0.0)
    lack, top = own + min(gain, 1.0) - gap / seconds - speed, max(asked * top_speed(mover), own)
    if top <= 0.0 or (lack <= 0.0 and gap > _NEAR):
        return
    # What held it back in the last tick, such as friction or another prop, will do so again.
    gained = (rigid.velocity - rigid.previous_velocity) * (rigid.mass / seconds)
    held_back = max((rigid.push - gained).dot(way), 0.0) * (rigid.push != ZERO)
    most, mass = (
        mover.settings.push.strength * min(1.0 - speed / top, 1.0),
        mass_at(rigid, point, way),
    )
    held_back, needed = held_back - rigid.pushing.dot(way), mass * lack / seconds
    if lack > _AUDIBLE and held_back + needed < most:
        strike(
            rigid, way * (mass * lack), point
        )  # A force would get it away only by the tick's end.
        needed = 0.0
    force = min(held_back + needed, most)
    if force > 0.0:
        press(rigid, way * force, point)
        rigid.pushing, rigid.changes = rigid.pushing + way * force, rigid.changes | WAKES


@routine
def _stop(mover: Mover, bench: Bench, rigid: Rigid, hit: Hit, gap: float) -> None:
    """A prop that comes at a character shares its momentum with it, and does not bounce."""
    body, normal, seconds = mover.body, hit.normal, mover.work.seconds
    own = body.velocity + body.base_velocity + body.impulse / mover.settings.capsule.mass
    base, way = (
        body.base_velocity.dot(normal),
        normal.across(body.up) if body.floor.found else normal,
    )
    speed = velocity_of(rigid, hit.point).dot(normal)
    ahead = speed + max(body.gravity.dot(normal), 0.0) * seconds - gap / seconds
    if ahead <= base:
        return
    # Running into it is pushing, and is left out here.
    away, mass = max(own.dot(normal), base), mass_at(rigid, hit.point, normal)
    braced = (
        _BRACING * mover.settings.push.strength * seconds * (body.floor.found or body.hold.held)
    )
    excess, gives = (
        max(min(ahead - base, ahead + gap / seconds - away), 0.0),
        way.dot(way) / mover.settings.capsule.mass,
    )
    holds_on = body.hold.held and mass * excess * gives < _TEARING
    gives = 0.0 if holds_on or rigid.carrier == body.id + 1 else gives
    impulse = min(mass * excess, (excess + braced * gives) / (1.0 / mass + gives))
    if gives > 0.0 and impulse > braced:
        body.impulse += way * (impulse - braced)
    # What is behind the character takes whatever it has no room to give way to.
    left = ahead - impulse / mass - base
    free = probe(mover, body.position, way * (left * seconds), _GIVING_WAY).fraction
    impulse += mass * left * (1.0 - free)
    if impulse <= 0.0:
        return
    strike(rigid, normal * -impulse, hit.point)
    if speed - away > _AUDIBLE and mover.work.tick >= rigid.heard_from:
        whole = normal * ((speed - away) / (1.0 / mass + gives))
        event = report(bench, IMPACT_EVENT, mover.work.tick, rigid, hit.triangle, hit.point, whole)
        event.character, event.mode, event.amount = body.id, body.mode, speed - away
    rigid.heard_from = mover.work.tick + _ECHO + 1
