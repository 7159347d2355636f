"""Chooses what the limbs hold outside a climb: a track, an edge ahead, a prop, or nothing."""

from footwork.animation.baked import BakedMachine
from footwork.animation.bearings import (
    Bearings,
    feel,
    is_floor,
    recalled,
    recalled_way,
    remembered_way,
)
from footwork.animation.hands.corners import FAR, note_corner
from footwork.animation.hands.grips import FEET, NO_GRASP, Grasp, Grips, is_in_reach, offer
from footwork.animation.hands.obstacles import (
    foot_over_the_top,
    hand_on_the_top,
    is_a_step,
    leading_side,
)
from footwork.animation.hands.tracks import FOOT_DROP, LADDER, hand_hold, rung_for, top_of_the_track
from footwork.animation.limbs import AHEAD, UP, Workpiece, put_together
from footwork.collision.pieces import is_added, piece_of
from footwork.jit import routine, shared
from footwork.math import ZERO, Vec3
from footwork.math.poses import UNTURNED, direction_to_local
from footwork.math.springs import smoothstep
from footwork.movement.spots import track_of
from footwork.movement.steering import toward

_STILL, _SETTLING_TIME = 0.1, 0.12  # In m/s and s.
_RUNNING, _SOON = 1.0, 0.06  # In m/s and s.
_REMEMBERED = 0.3  # In s. One who pushes a prop loses touch with it again and again.
_LOWEST_PUSH = 0.8  # As a share of the leg.
_BOW, _MOST_BOW, _BOW_SPEED = 2.5, 0.9, 4.0  # Radians for each leg that a hold is low; a second.


@routine
def pushed_normal(at: Bearings, asked: Vec3) -> Vec3:
    """Of a prop that it faces, and that the velocity `asked` presses it against; or zero."""
    body, work, found = at.mover.body, at.mover.work, ZERO
    for index in range(body.contact_count if len(work.touches) and body.floor.found else 0):
        touch = work.touches[work.nearby.row].rows[index]
        piece, normal = (
            piece_of(touch.triangle),
            direction_to_local(at.axes, touch.normal).across(UP),
        )
        is_pressed = normal.dot(asked) < -0.6 * asked.length() - _STILL and normal.z < -0.6
        if is_pressed and is_added(piece) and work.scene[0].setups[piece].is_prop:
            found = normal.unit()
    return found


@routine
def _against_a_prop(at: Bearings, machine: BakedMachine, grips: Grips, side: int) -> Grasp:
    """On its side at the height of the chest, or else on its top."""
    trunk, arm, inward = machine.trunk, machine.arms[side], -recalled_way(at, grips.pushed)
    shoulder = trunk.stance[arm.limb.top].translation - trunk.stance[trunk.hips].translation
    chest = UP.cross(inward) * shoulder.x + UP * (trunk.hips_height + shoulder.y - 0.35 * arm.reach)
    radius = at.mover.body.radius
    found, point, normal = feel(at, chest, inward * (radius + 0.5 * arm.reach))
    if found and not is_floor(at, normal):
        return Grasp(point, UP.across(normal).unit(), -normal, 0.0, 1.0, True)
    down = UP * min(_LOWEST_PUSH * at.leg_length - chest.y, 0.0)
    found, point, normal = feel(at, chest + inward * (radius + 0.5 * arm.length), down)
    if found and is_floor(at, normal):
        return Grasp(point, inward.across(normal).unit(), -normal, 0.0, 1.0, True)
    return NO_GRASP


@routine
def _reaching(
    at: Bearings, machine: BakedMachine, grips: Grips, figure: Workpiece, side: int
) -> Grasp:
    """For the top, or short of it while that is too high, so that no finger is in the wall."""
    arm, body = machine.arms[side], at.mover.body
    point, ahead, facing, curl, weight, _ = hand_on_the_top(at, machine, grips.corner, side)
    sinking = _SOON * max(-body.velocity.dot(body.up), 0.0)
    rise = (point.y - figure.model[arm.limb.top].translation.y + sinking) / arm.reach
    point -= ahead * (arm.length * smoothstep((rise - 0.7) / 0.3))
    return Grasp(point, ahead, facing, curl, weight, False)


@routine
def _note_wall_ahead(at: Bearings, machine: BakedMachine, grips: Grips, figure: Workpiece) -> None:
    """The wall ahead of the knees, behind a ladder or under a ledge, for limbs to keep out of."""
    knees = UP * figure.model[machine.legs[0].limb.middle].translation.y
    found, point, normal = feel(at, knees, AHEAD * (at.mover.body.radius + 0.5 * at.leg_length))
    if found and normal.z < -0.7:
        top = top_of_the_track(at)
        note_corner(at, grips.corner, point.across(UP) + UP * top, -normal.across(UP).unit(), FAR)


@shared
def choose_holds(
    at: Bearings, machine: BakedMachine, grips: Grips, figure: Workpiece, pushed: Vec3
) -> None:
    """`pushed` is from `pushed_normal`."""
    body, model = at.mover.body, figure.model
    grips.pushing = max(grips.pushing - at.seconds, 0.0) * body.floor.found * (not at.is_fresh)
    if pushed != ZERO:
        grips.pushing = _REMEMBERED
        grips.pushed = remembered_way(at, pushed)
    grips.pushing *= recalled_way(at, grips.pushed).dot(AHEAD) < -0.5
    is_still = 1.0 * (body.velocity.length() < _STILL)
    grips.settled = toward(
        grips.settled, is_still, 1.0 if at.is_fresh else at.seconds / _SETTLING_TIME
    )
    has_a_track, bow = body.hold.held and body.hold.track != 0, 0.0
    is_a_ladder = has_a_track and track_of(at.mover, body.hold.track).kind == LADDER
    grips.is_on, grips.motion, grips.hangs = True, 0, has_a_track
    put_together(figure, ZERO, UNTURNED, model, 0)
    is_coming, is_low = grips.corner.is_near, is_a_step(at, recalled(at, grips.corner.point).y)
    is_lifted = grips.limbs[FEET + grips.lead].weight > 0.0
    # In a standing jump, both feet stay down to gather.
    steps_up = is_coming and is_low and (is_lifted or at.velocity.length() > _RUNNING)
    if steps_up and not is_lifted:
        grips.lead = leading_side(at, grips)
    if has_a_track:
        _note_wall_ahead(at, machine, grips, figure)
    for side in range(2):
        grasp = NO_GRASP
        if len(machine.arms) and has_a_track:
            arm = machine.arms[side]
            grasp = hand_hold(at, machine, model[arm.limb.top].translation, side, grips.settled)
            grasp = grasp if is_in_reach(at, figure, arm, grasp.point, True) else NO_GRASP
        elif len(machine.arms) and is_coming and not is_low:
            grasp = _reaching(at, machine, grips, figure, side)
        elif len(machine.arms) and grips.pushing > 0.0:
            arm, grasp = machine.arms[side], _against_a_prop(at, machine, grips, side)
            way = grasp.point - model[arm.limb.top].translation
            low = (-way.y - 0.5 * arm.reach) / at.leg_length
            bow = max(bow, min(_BOW * low, _MOST_BOW) * grasp.weight)
        offer(at, grips.limbs[side], grasp, is_coming)
        grasp = NO_GRASP
        if is_a_ladder:
            wanted = model[machine.legs[side].limb.top].translation - UP * (
                FOOT_DROP * at.leg_length
            )
            grasp = rung_for(at, wanted, side, True, grips.settled)
        elif steps_up and side == grips.lead:
            grasp = foot_over_the_top(at, grips.corner, side)
        offer(at, grips.limbs[FEET + side], grasp, False)
    grips.bow = toward(grips.bow, bow, _BOW_SPEED * at.seconds)
