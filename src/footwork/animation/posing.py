"""The kernel that poses characters, in stages over one pose. `_pose_one` has their order."""

from footwork.animation.baked import (
    UNEXTRACTED,
    BakedMachine,
    Key,
)
from footwork.animation.fitting import bearings_of, clear_walls, find_holds, fit_feet, fit_hands
from footwork.animation.hands.grips import is_gripping
from footwork.animation.hands.looking import look
from footwork.animation.inertia import HALFLIVES, add_offsets, start_offset
from footwork.animation.limbs import UP, put_together
from footwork.animation.limpness import Drawn, go_limp
from footwork.animation.playback import Playback, mix_of, state_of
from footwork.animation.poser import HANDS, Memory, Moment, Poser, figure_of
from footwork.animation.prefetching import prefetch_some, prefetch_the_rest
from footwork.animation.sampling import (
    sample,
    time_in,
)
from footwork.animation.shaking import shake
from footwork.jit import Table, kernel, routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import (
    UNMOVED,
    Quaternion,
    composed,
    inverse_of,
    rotated,
    turn_by,
)
from footwork.movement.drawing import drawn_position, drawn_rotation
from footwork.movement.mover import Mover, Workspace, focus, mover_of
from footwork.rig.root_motion import root_in_lap

_LONGEST_GAP = 0.15  # In s. After longer, what was last shown is forgotten.
_MOMENT = 1 / 120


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
        memory.offset_left = HALFLIVES * playback.halflife + _MOMENT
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
def _put_in_the_world(poser: Poser, index: int, playback: Playback, ahead: float) -> None:
    root, machine = poser.memories[index].root, poser.machine
    origin, turn = root.translation, root.rotation
    if state_of(machine, playback.now).driver == UNEXTRACTED:
        travel, yaw = _travel_left_in(machine, playback, ahead)
        origin, turn = origin + rotated(turn, travel), composed(turn, turn_by(UP * yaw))
    put_together(figure_of(poser), origin, turn, poser.world, index * len(poser.pose))


@routine
def _pose_one(poser: Poser, index: int, mover: Mover) -> None:
    memory, row, machine = poser.memories[index], poser.rows[index].value, poser.machine
    playback, pose, now = poser.playbacks[row], poser.pose, _begin(poser, memory, mover)
    at, figure = bearings_of(poser, memory, mover, now), figure_of(poser)
    has_legs = len(machine.legs) > 0
    has_hands = has_legs and memory.stages & HANDS != 0
    poser.given.slot = 2 * index

    prefetch_some(poser, index + 1)
    sample(machine, playback, poser.given, now.ahead, pose)
    if has_hands:
        find_holds(poser, memory, playback, at, now.ahead)
    _inertialize(poser, index, playback, now.ahead, now.seconds)
    if has_legs:
        fit_feet(poser, memory, playback, at, now.ahead)
    prefetch_the_rest(poser, mover.work, index + 1, memory.newest)
    if has_hands and is_gripping(memory.grips):
        fit_hands(poser, index, at)
    if memory.gaze.is_on or memory.gaze.weight > 0.0:
        look(memory.gaze, machine.trunk, figure, memory.root, now.seconds)
    if memory.shake_left > 0.0:
        shake(poser, index, memory)
    if len(poser.limpness):
        drawn = Drawn(memory.root, poser.blend, now.ahead)
        go_limp(poser.limpness[0], machine.parents, mover.body, row, drawn, pose)
    _put_in_the_world(poser, index, playback, now.ahead)
    if has_hands:
        clear_walls(poser, index, playback, at)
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
