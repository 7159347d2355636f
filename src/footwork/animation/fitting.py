"""Posing's stages that meet the world: what they are told of the playback and the character."""

from footwork.animation.baked import (
    RATE_WARPED,
    UNEXTRACTED,
    FootKey,
)
from footwork.animation.bearings import Bearings, recalled
from footwork.animation.cadence import curvature_of
from footwork.animation.driving import own_velocity
from footwork.animation.feet.foot import is_planted
from footwork.animation.feet.footing import Legwork
from footwork.animation.feet.placing import place_feet
from footwork.animation.hands.clearing import Placed, keep_clear
from footwork.animation.hands.grips import FEET, is_gripping
from footwork.animation.hands.holding import choose_holds, pushed_normal
from footwork.animation.hands.obstacles import foresee_an_edge
from footwork.animation.hands.taking import take_grips
from footwork.animation.hands.traversal import pose_the_climb
from footwork.animation.limbs import UP
from footwork.animation.playback import Playback, blend_velocity, mix_of, state_of
from footwork.animation.poser import LEAN, PLACED_FEET, STRIDES, Memory, Moment, Poser, figure_of
from footwork.animation.sampling import (
    Footfall,
    action_weight,
    footfall_in,
    footfall_of,
)
from footwork.collision.pieces import LEVEL, is_added, piece_of, shift_at
from footwork.jit import routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import (
    UNMOVED,
    Pose,
    direction_to_local,
    direction_to_world,
    pose_of,
    rotated,
    to_local,
    to_world,
)
from footwork.math.rotations import turned
from footwork.movement.body import FALL, Body
from footwork.movement.mover import Mover, colliders_of
from footwork.movement.support import pose_of_piece
from footwork.physics.limbs import GET_UP, RAGDOLL


@routine
def _as_footfall(key: FootKey) -> Footfall:
    return Footfall(key.planted, key.since, key.until, key.landing)


@routine
def _steps_of(
    poser: Poser, playback: Playback, body: Body, ahead: float
) -> tuple[tuple[Footfall, Footfall], Vec3, bool]:
    """The footfalls, the velocity of strides that may be warped, and whether contacts count."""
    machine = poser.machine
    is_new = playback.fade_left < 0.5 or state_of(machine, playback.now).inertializes
    is_new |= not state_of(machine, playback.before).plants_feet  # A landing cannot wait.
    head = playback.now if is_new else playback.before
    state = state_of(machine, head)
    mix, plants = mix_of(state, head.point), state.plants_feet and body.floor.found
    if 0 < playback.action <= len(machine.actions):
        action, time = (
            machine.actions[playback.action - 1],
            playback.action_time + playback.action_rate * ahead,
        )
        if action.has_legs and action_weight(action, time) > 0.5:
            footfalls = footfall_in(action.clip, time, 0), footfall_in(action.clip, time, 1)
            return footfalls, ZERO, body.floor.found
    if state.is_given:
        left, right = (
            poser.given.feet[2 * poser.given.slot + 2],
            poser.given.feet[2 * poser.given.slot + 3],
        )
        own = turned(own_velocity(body), UP, -playback.swerve) * (1.0 + playback.cadence)
        is_warped = plants and (playback.swerve != 0.0 or playback.cadence != 0.0)
        return (_as_footfall(left), _as_footfall(right)), own * is_warped, plants
    footfalls = footfall_of(state, mix, head, ahead, 0), footfall_of(state, mix, head, ahead, 1)
    is_warped = plants and state.driver == RATE_WARPED
    return footfalls, blend_velocity(state, mix) * (head.time_rate * is_warped), plants


@routine
def _seen_from(base: Pose, pose: Pose) -> Pose:
    x, y = direction_to_local(base, pose.x), direction_to_local(base, pose.y)
    return Pose(to_local(base, pose.origin), x, y, x.cross(y))


@routine
def _placed_in(base: Pose, pose: Pose) -> Pose:
    x, y = direction_to_world(base, pose.x), direction_to_world(base, pose.y)
    return Pose(to_world(base, pose.origin), x, y, x.cross(y))


@routine
def bearings_of(poser: Poser, memory: Memory, mover: Mover, now: Moment) -> Bearings:
    body, origin = mover.body, memory.root.translation
    piece = body.hold.piece if body.hold.held else piece_of(body.floor.triangle)
    piece = piece if is_added(piece) else LEVEL
    base = pose_of_piece(mover, piece)
    if piece != LEVEL:  # Rays meet a platform where it is as the tick ends, not where it is drawn.
        origin += shift_at(colliders_of(mover).rows[piece], origin) * (1.0 - poser.blend)
    ground = UNMOVED if now.is_fresh else memory.ground
    if piece != memory.piece and not now.is_fresh:
        ground = _seen_from(base, _placed_in(pose_of_piece(mover, memory.piece), ground))
    belt = direction_to_local(base, body.conveyor) * now.seconds
    memory.piece, memory.ground = piece, Pose(ground.origin + belt, ground.x, ground.y, ground.z)
    axes = pose_of(origin, memory.root.rotation)
    on_base = _seen_from(memory.ground, _seen_from(base, axes))
    velocity, curvature, size = own_velocity(body), curvature_of(mover), poser.machine.leg_length
    return Bearings(mover, axes, on_base, velocity, curvature, size, now.seconds, now.is_fresh)


@routine
def fit_feet(poser: Poser, memory: Memory, playback: Playback, at: Bearings, ahead: float) -> None:
    footfalls, velocity, plants = _steps_of(poser, playback, at.mover.body, ahead)
    state, stages, feet = state_of(poser.machine, playback.now), memory.stages, memory.footing.feet
    places = stages & PLACED_FEET != 0 and state.driver != UNEXTRACTED
    warps = stages & STRIDES != 0 and state.driver != UNEXTRACTED
    leans = places and stages & LEAN != 0
    gait = Legwork(
        footfalls,
        velocity * warps,
        plants,
        playback.cadence * warps,
        playback.grade * places,
        leans,
        playback.acceleration * state.is_given,
        state.event != 0,
        places,
        memory.grips.pushing > 0.0,
    )
    for side in range(2 * (places and plants and not feet[0].known)):
        # One that a riser has held back in the air comes down where it is.
        recoil = memory.recoils.parts[FEET + side]
        feet[side].shift += direction_to_local(at.axes, recoil.value)
        recoil.value = ZERO
    if places or warps or feet[0].known:
        place_feet(at, poser.machine, poser.survey, memory.footing, figure_of(poser), gait)
    for side in range(2):
        by_the_clip = plants and is_planted(footfalls[side])
        is_down = feet[side].locked and not feet[side].plan.is_on_air
        memory.planted[side].value = is_down if feet[side].known else by_the_clip
        feet[side].is_held = False


@routine
def find_holds(
    poser: Poser, memory: Memory, playback: Playback, at: Bearings, ahead: float
) -> None:
    machine, grips, body, figure = poser.machine, memory.grips, at.mover.body, figure_of(poser)
    is_due = memory.recoils.turn == 0 or grips.corner.is_near or body.wall != ZERO
    is_due |= not memory.footing.leap.is_in_the_air  # It has just taken off.
    pushed, grips.corner.is_near = pushed_normal(at, playback.asked), False
    if body.mode == FALL and is_due:  # In open air, every other pose will do.
        foresee_an_edge(at, grips.corner, playback.asked)
    if body.hold.climb.active:
        fits = state_of(machine, playback.now).fits_obstacles
        pose_the_climb(at, machine, poser.motions, grips, figure, ahead, fits)
    elif body.hold.held or is_gripping(grips) or grips.pushing > 0.0 or pushed != ZERO:
        choose_holds(at, machine, grips, figure, pushed)
    else:
        grips.is_on, grips.motion, grips.shift = False, 0, ZERO


@routine
def fit_hands(poser: Poser, index: int, at: Bearings) -> None:
    memory = poser.memories[index]
    shown, stands = (
        Placed(memory.root, poser.world, index * len(poser.pose)),
        memory.footing.feet[0].known,
    )
    take_grips(at, poser.machine, memory.grips, memory.recoils, figure_of(poser), shown, stands)
    for side in range(2):
        hold = recalled(at, memory.grips.limbs[side].point)
        memory.holds[side].value = memory.root.translation + rotated(memory.root.rotation, hold)
        foot, grip = memory.footing.feet[side], memory.grips.limbs[FEET + side]
        foot.is_held = grip.weight == 1.0 and not foot.known
        foot.place = grip.point if foot.is_held else foot.place
        if grip.weight > 0.0 and not foot.known:
            memory.planted[side].value = grip.bears


@routine
def clear_walls(poser: Poser, index: int, playback: Playback, at: Bearings) -> None:
    memory, machine, first = poser.memories[index], poser.machine, index * len(poser.pose)
    if (
        at.mover.body.mode == RAGDOLL or at.mover.body.mode == GET_UP
    ):  # It lies outside its capsule.
        for part in range(len(memory.recoils.parts)):
            memory.recoils.parts[part].value = ZERO
    elif state_of(machine, playback.now).driver != UNEXTRACTED:
        keep_clear(
            at,
            machine,
            memory.recoils,
            memory.grips,
            figure_of(poser),
            Placed(memory.root, poser.world, first),
            not memory.footing.feet[0].known,
        )
