"""Puts pieces in the broad phase, moves them, and takes them out."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from footwork.collision import broad_phase
from footwork.collision.broad_phase import NONE
from footwork.collision.pieces import LEVEL, box_to_world
from footwork.collision.shapes import Box, in_order, merged
from footwork.jit import Reads, inlined, kernel, outlined, routine
from footwork.level.routes import Timetable, leg_at, offset_at
from footwork.math import ZERO, Vec3
from footwork.math.poses import (
    UNTURNED,
    Quaternion,
    composed,
    part_way,
    pose_of,
    rotated,
    turn_by,
)
from footwork.scene.tables import BY_FRAME_END, NO_TARGET, PieceState, SceneTables

_ROOM = 0.25  # Around a platform in the broad phase, in m, so that it is seldom moved there.
_JUST = 1e-9


@inlined
def _tree_for(scene: SceneTables, slot: int) -> broad_phase.BroadPhase:
    colliders = scene.colliders[0]
    if colliders.rows[slot].is_merged:
        return colliders.merged_pieces
    is_moving = scene.setups[slot].is_platform and not colliders.rows[slot].is_resting
    return colliders.moving if is_moving else colliders.still


@outlined
def settle(scene: SceneTables, slot: int) -> None:
    """Make a piece's collider, and its place in the broad phase, match its state."""
    colliders, state, is_platform = (
        scene.colliders[0],
        scene.states[slot],
        scene.setups[slot].is_platform,
    )
    collider = colliders.rows[slot]
    collider.pose = pose_of(state.position, state.rotation)
    collider.previous = pose_of(state.previous_position, state.previous_rotation)
    collider.moved = (
        state.position != state.previous_position or state.rotation != state.previous_rotation
    )
    collider.is_placed = is_platform or state.position != ZERO or state.rotation != UNTURNED
    box = box_to_world(collider.pose, collider.bounds)
    box = merged(box, box_to_world(collider.previous, collider.bounds))
    sensed = pose_of(state.sensed_position, state.sensed_rotation)
    collider.box = box = merged(box, box_to_world(sensed, collider.bounds))

    if collider.is_resting != (scene.setups[slot].is_prop and not collider.moved):
        if collider.leaf != NONE:
            broad_phase.remove(_tree_for(scene, slot), collider.leaf)
        collider.leaf, collider.is_resting = NONE, not collider.is_resting
    tree = _tree_for(scene, slot)
    if collider.leaf != NONE:
        held, slack = tree.nodes[collider.leaf].box, Vec3(_ROOM, _ROOM, _ROOM) * 4.0
        fits = in_order(held.low, box.low) and in_order(box.high, held.high)
        if fits and in_order(held.high - held.low, box.high - box.low + slack):
            return
        broad_phase.remove(tree, collider.leaf)
    if slot != LEVEL:
        room = Vec3(_ROOM, _ROOM, _ROOM) * (is_platform and not collider.is_resting)
        collider.leaf = broad_phase.insert(tree, Box(box.low - room, box.high + room), slot)


@kernel
def settle_one(scene: SceneTables, slot: int) -> None:
    settle(scene, slot)


@routine
def pose_at_home(scene: SceneTables, slot: int, clock: float) -> tuple[Vec3, Quaternion]:
    """Where its parent and its route put a piece."""
    setup = scene.setups[slot]
    position, rotation, timetable = setup.home_position, setup.home_rotation, setup.timetable
    if setup.has_route:
        seconds = clock + timetable.phase
        offset, keyed = offset_at(timetable, seconds)
        turn = turn_by(offset if timetable.swings else timetable.spin * seconds)
        hinge = rotated(rotation, timetable.hinge)
        position += hinge - rotated(turn, hinge) if timetable.swings else offset
        rotation = composed(turn, rotation if keyed == UNTURNED else composed(keyed, rotation))
    if setup.parent != LEVEL:
        parent = scene.states[setup.parent]
        position = parent.position + rotated(parent.rotation, position)
        rotation = composed(parent.rotation, rotation)
    return position, rotation


@routine
def drawn_pose(state: PieceState, blend: float) -> tuple[Vec3, Quaternion]:
    position = state.position + (state.previous_position - state.position) * (1.0 - blend)
    rotation = part_way(state.rotation, state.previous_rotation, 1.0 - blend)
    return position + state.draw_offset, composed(turn_by(state.draw_turn), rotation)


@routine
def _at_rest(state: PieceState, position: Vec3, rotation: Quaternion) -> None:
    state.position = state.previous_position = position
    state.rotation = state.previous_rotation = rotation
    state.target = NO_TARGET


@kernel
def put_at_home(scene: SceneTables, slot: int, is_new: bool) -> None:
    state = scene.states[slot]
    position, rotation = pose_at_home(scene, slot, state.clock)
    put(scene, slot, position, rotation, is_new)


@routine
def put(scene: SceneTables, slot: int, position: Vec3, rotation: Quaternion, is_new: bool) -> None:
    """At rest there, as if it had never been elsewhere."""
    state = scene.states[slot]
    if is_new:
        state.sensed_position, state.sensed_rotation = position, rotation
    elif not state.was_teleported:
        state.sensed_position, state.sensed_rotation = state.position, state.rotation
    state.was_teleported = not is_new
    _at_rest(state, position, rotation)
    settle(scene, slot)


put_at = kernel(put)


@kernel
def take_out(scene: SceneTables, slot: int) -> None:
    colliders = scene.colliders[0]
    collider = colliders.rows[slot]
    if collider.leaf != NONE:
        broad_phase.remove(_tree_for(scene, slot), collider.leaf)
    colliders.has_lost_some |= collider.is_merged
    collider.leaf, collider.layer, collider.moved, collider.is_merged = NONE, 0, False, False


@kernel
def mark_as_merged(scene: SceneTables, slots: Annotated[NDArray[np.intp], Reads(axes=1)]) -> None:
    for index in range(len(slots)):
        slot, colliders = slots[index], scene.colliders[0]
        collider = colliders.rows[slot]
        if not collider.is_merged:
            broad_phase.remove(colliders.still, collider.leaf)
            collider.leaf, collider.is_merged = NONE, True
            settle(scene, slot)


@kernel
def settle_all(scene: SceneTables, count: int) -> None:
    """After the states were set from outside. A static piece that is in place is passed over."""
    for slot in range(count):
        is_in_place = scene.colliders[0].rows[slot].leaf != NONE
        if scene.states[slot].alive and (scene.setups[slot].is_platform or not is_in_place):
            settle(scene, slot)


@inlined
def _begin_a_tick(state: PieceState) -> None:
    state.previous_position, state.previous_rotation = state.position, state.rotation
    if not state.was_teleported:
        state.sensed_position, state.sensed_rotation = state.position, state.rotation
    state.was_teleported = False


@inlined
def is_unsettled(scene: SceneTables, slot: int) -> bool:
    """Whether its collider still covers a place that it has left."""
    state = scene.states[slot]
    is_sensed = state.sensed_position == state.position and state.sensed_rotation == state.rotation
    return scene.colliders[0].rows[slot].moved or state.was_teleported or not is_sensed


@routine
def move_prop(
    scene: SceneTables, slot: int, position: Vec3, rotation: Quaternion, is_asleep: bool
) -> None:
    if not is_asleep or is_unsettled(scene, slot):
        state = scene.states[slot]
        _begin_a_tick(state)
        if not is_asleep:
            state.position, state.rotation = position, rotation
        settle(scene, slot)


@routine
def follow_parents(scene: SceneTables) -> None:
    """After props have moved, so does what is on them."""
    for index in range(len(scene.platforms)):
        slot = scene.platforms[index].value
        state = scene.states[slot]
        if scene.setups[slot].is_attached:
            position, rotation = pose_at_home(scene, slot, state.clock)
            if position != state.position or rotation != state.rotation:
                state.position, state.rotation = position, rotation
                settle(scene, slot)


@routine
def advance(scene: SceneTables, slot: int, tick: int, seconds: float, ticks_left: int) -> None:
    """Give a platform's state its pose for a tick."""
    state, setup = scene.states[slot], scene.setups[slot]
    _begin_a_tick(state)
    if state.target == BY_FRAME_END and ticks_left > 1:
        state.position += (state.target_position - state.position) / ticks_left
        state.rotation = part_way(state.rotation, state.target_rotation, 1.0 / ticks_left)
    elif state.target != NO_TARGET:
        state.position, state.rotation = state.target_position, state.target_rotation
        state.target = NO_TARGET
    elif setup.has_route or setup.is_attached:
        if not state.is_steered:
            state.clock = tick * seconds
        elif not state.is_paused:
            run_clock(state, setup.timetable, seconds)
        state.position, state.rotation = pose_at_home(scene, slot, state.clock)


@routine
def run_clock(state: PieceState, timetable: Timetable, seconds: float) -> None:
    way = -1.0 if state.is_reversed else 1.0
    if state.has_goal and timetable.spin == ZERO and len(timetable.stops) > 1:
        # On its way to a stop, it does not wait at those between.
        leg, time = leg_at(timetable, state.clock + timetable.phase + way * _JUST)
        waited = time - timetable.stops[leg - 1].arrival
        if waited < timetable.pause:
            state.clock += -waited if state.is_reversed else timetable.pause - waited
    state.clock += way * seconds
    if state.has_goal and (state.clock - state.goal) * way >= -_JUST:
        state.clock, state.has_goal, state.is_paused = state.goal, False, True
