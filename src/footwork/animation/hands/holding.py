"""Chooses what the limbs hold outside a climb: a track, a prop that is pushed, or nothing."""

from footwork.animation.baked import BakedMachine
from footwork.animation.bearings import Bearings, feel, is_floor, recalled_way, remembered_way
from footwork.animation.hands.grips import FEET, NO_GRASP, Grasp, Grips, is_in_reach, offer
from footwork.animation.hands.tracks import FOOT_DROP, LADDER, hand_hold, rung_for
from footwork.animation.limbs import AHEAD, UP, Workpiece, put_together
from footwork.collision.pieces import is_added, piece_of
from footwork.jit import routine, shared
from footwork.math import ZERO, Vec3
from footwork.math.poses import UNTURNED, direction_to_local
from footwork.movement.spots import track_of
from footwork.movement.steering import toward

_STILL, _SETTLING_TIME = 0.1, 0.12  # In m/s and s.
_REMEMBERED = 0.3  # In s. One who pushes a prop loses touch with it again and again.
_LOWEST_PUSH = 0.8  # As a share of the leg.
_ON_ITS_SIDE, _ON_ITS_TOP = -1, -2  # Sources of grasps.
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
        return Grasp(point, UP.across(normal).unit(), -normal, 0.0, 1.0, True, _ON_ITS_SIDE)
    down = UP * min(_LOWEST_PUSH * at.leg_length - chest.y, 0.0)
    found, point, normal = feel(at, chest + inward * (radius + 0.5 * arm.length), down)
    if found and is_floor(at, normal):
        return Grasp(point, inward.across(normal).unit(), -normal, 0.0, 1.0, True, _ON_ITS_TOP)
    return NO_GRASP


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
    grips.motion, grips.hangs = 0, has_a_track
    put_together(figure, ZERO, UNTURNED, model, 0)
    for side in range(2):
        grasp = NO_GRASP
        if len(machine.arms) and has_a_track:
            arm = machine.arms[side]
            grasp = hand_hold(at, machine, model[arm.limb.top].translation, side, grips.settled)
            grasp = grasp if is_in_reach(at, figure, arm, grasp.point, True) else NO_GRASP
        elif len(machine.arms) and grips.pushing > 0.0:
            arm, grasp = machine.arms[side], _against_a_prop(at, machine, grips, side)
            way = grasp.point - model[arm.limb.top].translation
            low = (-way.y - 0.75 * arm.reach) / at.leg_length
            bow = max(bow, min(_BOW * low, _MOST_BOW) * grasp.weight)
        offer(at, grips.limbs[side], grasp)
        grasp = NO_GRASP
        if is_a_ladder:
            wanted = model[machine.legs[side].limb.top].translation - UP * (
                FOOT_DROP * at.leg_length
            )
            grasp = rung_for(at, wanted, side, True, grips.settled)
        offer(at, grips.limbs[FEET + side], grasp)
    grips.bow = toward(grips.bow, bow, _BOW_SPEED * at.seconds)
