"""The kernel that poses characters, in stages over one pose. `_pose_one` has their order."""

from typing import Annotated, NamedTuple

from footwork.animation.baked import (
    RATE_WARPED,
    UNEXTRACTED,
    BakedMachine,
    Flag,
    FootKey,
    Key,
    Vector,
    Whole,
)
from footwork.animation.bearings import Bearings, recalled
from footwork.animation.driving import own_velocity
from footwork.animation.feet.footholds import Survey
from footwork.animation.feet.placing import Footing, Gait, place_feet
from footwork.animation.feet.stepping import is_planted
from footwork.animation.given import Given
from footwork.animation.hands.clearing import Placed, Recoils, keep_clear
from footwork.animation.hands.grips import FEET, Grips, is_gripping, take_grips
from footwork.animation.hands.holding import choose_holds, pushed_normal
from footwork.animation.hands.looking import Gaze, look
from footwork.animation.hands.motions import MotionKey
from footwork.animation.hands.traversal import pose_the_climb
from footwork.animation.inertia import Offset, add_offsets, start_offset
from footwork.animation.limbs import UP, Figure, put_together
from footwork.animation.limpness import Drawn, Limpness, go_limp
from footwork.animation.playback import Playback, blend_velocity, mix_of, state_of
from footwork.animation.sampling import (
    Footfall,
    action_weight,
    footfall_in,
    footfall_of,
    sample,
    time_in,
)
from footwork.collision.pieces import LEVEL, is_added, piece_of, shift_at
from footwork.jit import Record, Table, kernel, routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import (
    UNMOVED,
    Pose,
    Quaternion,
    composed,
    direction_to_local,
    direction_to_world,
    inverse_of,
    pose_of,
    rotated,
    to_local,
    to_world,
    turn_by,
)
from footwork.math.rotations import turned
from footwork.movement.body import Body
from footwork.movement.drawing import drawn_position, drawn_rotation
from footwork.movement.mover import Mover, Workspace, colliders_of, focus, mover_of
from footwork.movement.support import pose_of_piece
from footwork.physics.limbs import RAGDOLL
from footwork.rig.root_motion import root_in_lap

STAGES = ("strides", "feet", "lean", "hands")
STRIDES, PLACED_FEET, LEAN, HANDS = (1 << place for place in range(len(STAGES)))

_LONGEST_GAP = 0.25  # In s. After longer, what was last shown is forgotten.
_MOMENT = 1 / 120
_HALFLIVES = 12.0  # After these, an offset is nothing.
_SHAKE_HALFLIFE = 0.2
SHAKE_LASTS = _HALFLIVES * _SHAKE_HALFLIFE


class Memory(Record):
    """What posing keeps of one character. None of it affects movement."""

    known: bool
    time: float
    between: float  # Seconds from the pose before the last to the last.
    newest: int  # Which of its two rows of `shown` holds the last.
    cuts: int
    offset_left: float  # In s, as is the next.
    shake_left: float
    root: Key
    stages: int
    piece: int  # What it stands on, or holds.
    ground: Pose  # In that piece: the coordinates that places are remembered in.
    planted: Annotated[Table[Flag], 2]
    footing: Footing
    grips: Grips
    holds: Annotated[Table[Vector], 2]  # Of the hands, in the world.
    recoils: Recoils
    gaze: Gaze


class Poser(Record):
    machine: BakedMachine
    playbacks: Table[Playback]
    given: Given
    rows: Table[Whole]  # Each character's, or -1.
    time: float
    blend: float  # From the last tick's start to its end.
    motions: Table[MotionKey]
    memories: Table[Memory]
    world: Table[Key]  # These three go by character, and then by joint.
    shown: Table[Key]
    offsets: Table[Offset]
    shakes: Table[Offset]  # Likewise, once someone has been hit.
    limpness: Table[Limpness]  # One row, or none.
    pose: Table[Key]  # The rest are for the character in hand.
    model: Table[Key]
    survey: Survey
    motion: MotionKey


class Moment(NamedTuple):
    ahead: float  # Of the last tick's end, in s. It is 0 or less.
    seconds: float  # Since the last pose.
    is_fresh: bool  # It has no last pose, or has been teleported since.


@routine
def _inertialize(
    poser: Poser, index: int, playback: Playback, ahead: float, seconds: float
) -> None:
    memory, pose, count = poser.memories[index], poser.pose, len(poser.pose)
    last, earlier = (2 * index + memory.newest) * count, (2 * index + 1 - memory.newest) * count
    if memory.known and memory.cuts != playback.cuts:
        sample(poser.machine, playback, poser.given, ahead + _MOMENT, poser.model)
        is_fitted = memory.grips.motion != 0 and memory.grips.hangs  # It is no clip's pose.
        for joint in range(count):
            offset, shown = poser.offsets[index * count + joint], poser.shown
            start_offset(
                offset,
                shown[earlier + joint],
                shown[last + joint],
                memory.between,
                seconds,
                pose[joint],
                pose[joint] if is_fitted else poser.model[joint],
                _MOMENT,
            )
        memory.offset_left = _HALFLIVES * playback.halflife + _MOMENT
        add_offsets(poser.offsets, index * count, pose, playback.halflife, 0.0)
    elif memory.offset_left > 0.0:
        memory.offset_left -= seconds
        add_offsets(poser.offsets, index * count, pose, playback.halflife, seconds)
    memory.cuts = playback.cuts

    if seconds > 0.0:
        memory.newest, memory.between, last = 1 - memory.newest, seconds, earlier
    for joint in range(count):
        poser.shown[last + joint] = pose[joint]
        if not memory.known:
            poser.shown[earlier + joint] = pose[joint]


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
def _bearings(poser: Poser, memory: Memory, mover: Mover, now: Moment) -> Bearings:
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
    size = poser.machine.leg_length
    return Bearings(mover, axes, on_base, own_velocity(body), size, now.seconds, now.is_fresh)


@routine
def _travel_left_in(machine: BakedMachine, playback: Playback, ahead: float) -> tuple[Vec3, float]:
    state, travel, turn = state_of(machine, playback.now), ZERO, 0.0
    mix = mix_of(state, playback.now.point)
    for slot in range(3):
        clip = state.clips[mix.clips[slot]]
        place, yaw = root_in_lap(clip.root, time_in(clip, playback.now, ahead))
        travel, turn = travel + place * mix.weights[slot], turn + yaw * mix.weights[slot]
    return travel, turn


@routine
def _begin(poser: Poser, memory: Memory, mover: Mover) -> Moment:
    body, was, seconds = mover.body, memory.root.translation, poser.time - memory.time
    if not (memory.known and 0.0 <= seconds <= _LONGEST_GAP):
        memory.known, memory.offset_left, memory.between, seconds = False, 0.0, 1.0, 0.0
    memory.root.translation = drawn_position(body, poser.blend)
    memory.root.rotation = drawn_rotation(body, UNMOVED, poser.blend)
    speed = (body.velocity + body.base_velocity + body.added_velocity).length()
    has_jumped = (
        memory.root.translation - was
    ).length() > poser.machine.leg_length + speed * seconds
    return Moment((poser.blend - 1.0) * mover.work.seconds, seconds, has_jumped or not memory.known)


@routine
def _figure_of(poser: Poser) -> Figure:
    return Figure(poser.machine.parents, poser.pose, poser.model)


@routine
def _place_feet(
    poser: Poser, memory: Memory, playback: Playback, at: Bearings, ahead: float
) -> None:
    footfalls, velocity, plants = _steps_of(poser, playback, at.mover.body, ahead)
    state, stages, feet = state_of(poser.machine, playback.now), memory.stages, memory.footing.feet
    places = stages & PLACED_FEET != 0 and state.driver != UNEXTRACTED
    warps = stages & STRIDES != 0 and state.driver != UNEXTRACTED
    leans = places and stages & LEAN != 0
    gait = Gait(
        footfalls,
        velocity * warps,
        plants,
        playback.cadence * warps,
        playback.grade * places,
        leans,
        state.is_given,
        state.event != 0,
        places,
        memory.grips.pushing > 0.0,
    )
    if places or warps or feet[0].known:
        place_feet(at, poser.machine, poser.survey, memory.footing, _figure_of(poser), gait)
    for side in range(2):
        by_the_clip = plants and is_planted(footfalls[side])
        is_down = feet[side].locked and not feet[side].plan.is_on_air
        memory.planted[side].value = is_down if feet[side].known else by_the_clip
        feet[side].is_held = False


@routine
def _find_holds(
    poser: Poser, memory: Memory, playback: Playback, at: Bearings, ahead: float
) -> None:
    machine, grips, body, figure = poser.machine, memory.grips, at.mover.body, _figure_of(poser)
    pushed = pushed_normal(at, playback.asked)
    if body.hold.climb.active:
        fits = state_of(machine, playback.now).fits_obstacles
        pose_the_climb(at, machine, poser.motions, poser.motion, grips, figure, ahead, fits)
    elif body.hold.held or is_gripping(grips) or grips.pushing > 0.0 or pushed != ZERO:
        choose_holds(at, machine, grips, figure, pushed)
    else:
        grips.motion, grips.shift = 0, ZERO


@routine
def _place_hands(poser: Poser, memory: Memory, at: Bearings) -> None:
    take_grips(at, poser.machine, memory.grips, _figure_of(poser))
    for side in range(2):
        hold = recalled(at, memory.grips.limbs[side].point)
        memory.holds[side].value = memory.root.translation + rotated(memory.root.rotation, hold)
        foot, grip = memory.footing.feet[side], memory.grips.limbs[FEET + side]
        foot.is_held = grip.weight == 1.0 and not foot.known
        foot.place = grip.point if foot.is_held else foot.place
        if grip.weight > 0.0 and not foot.known:
            memory.planted[side].value = grip.bears


@routine
def _shake(poser: Poser, index: int, memory: Memory) -> None:
    seconds = poser.time - memory.time
    seconds = seconds if seconds >= 0.0 else SHAKE_LASTS  # A restore has gone back in time.
    memory.shake_left -= seconds
    add_offsets(poser.shakes, index * len(poser.pose), poser.pose, _SHAKE_HALFLIFE, seconds)


@routine
def _put_in_the_world(poser: Poser, index: int, playback: Playback, ahead: float) -> None:
    root, machine = poser.memories[index].root, poser.machine
    origin, turn = root.translation, root.rotation
    if state_of(machine, playback.now).driver == UNEXTRACTED:
        travel, yaw = _travel_left_in(machine, playback, ahead)
        origin, turn = origin + rotated(turn, travel), composed(turn, turn_by(UP * yaw))
    put_together(_figure_of(poser), origin, turn, poser.world, index * len(poser.pose))


@routine
def _keep_clear(poser: Poser, index: int, playback: Playback, at: Bearings) -> None:
    memory, machine, first = poser.memories[index], poser.machine, index * len(poser.pose)
    if state_of(machine, playback.now).driver != UNEXTRACTED:
        keep_clear(
            at,
            machine,
            memory.recoils,
            memory.grips,
            _figure_of(poser),
            Placed(memory.root, poser.world, first),
            not memory.footing.feet[0].known,
        )


@routine
def _pose_one(poser: Poser, index: int, mover: Mover) -> None:
    memory, row, machine = poser.memories[index], poser.rows[index].value, poser.machine
    playback, pose, now = poser.playbacks[row], poser.pose, _begin(poser, memory, mover)
    at, figure, has_legs = (
        _bearings(poser, memory, mover, now),
        _figure_of(poser),
        len(machine.legs) > 0,
    )
    has_hands = has_legs and memory.stages & HANDS != 0
    poser.given.slot = 2 * index

    sample(machine, playback, poser.given, now.ahead, pose)
    if has_hands:
        _find_holds(poser, memory, playback, at, now.ahead)
    _inertialize(poser, index, playback, now.ahead, now.seconds)
    if has_legs:
        _place_feet(poser, memory, playback, at, now.ahead)
    if has_hands and is_gripping(memory.grips):
        _place_hands(poser, memory, at)
    if memory.gaze.is_on or memory.gaze.weight > 0.0:
        look(memory.gaze, machine.trunk, figure, memory.root, now.seconds)
    if memory.shake_left > 0.0:
        _shake(poser, index, memory)
    if len(poser.limpness):
        drawn = Drawn(memory.root, poser.blend, now.ahead)
        go_limp(poser.limpness[0], machine.parents, mover.body, row, drawn, pose)
    _put_in_the_world(poser, index, playback, now.ahead)
    if has_hands and mover.body.mode != RAGDOLL:
        _keep_clear(poser, index, playback, at)
    memory.known, memory.time = True, poser.time


@kernel
def pose_all(work: Workspace, poser: Poser) -> None:
    for index in range(len(poser.memories)):
        row = poser.rows[index].value
        if row >= 0 and work.bodies[row].alive:
            focus(work, row)
            _pose_one(poser, index, mover_of(work, row))


@kernel
def take_apart(poser: Poser, to_rest: Quaternion, parts: Table[Key]) -> None:
    """Each joint's place in its parent; a root's is in the character, turned as it is drawn."""
    count = len(poser.pose)
    for row in range(len(parts)):
        parent, own = poser.machine.parents[row % count].value, poser.world[row]
        above = (
            poser.world[row - row % count + parent]
            if parent >= 0
            else poser.memories[row // count].root
        )
        back = (
            inverse_of(above.rotation)
            if parent >= 0
            else composed(to_rest, inverse_of(above.rotation))
        )
        parts[row].translation = rotated(back, own.translation - above.translation)
        parts[row].rotation = composed(back, own.rotation)
