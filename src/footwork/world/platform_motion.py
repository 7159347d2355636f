"""Moves all platforms to their poses for a tick, and sorts them into a tree."""

from footwork.collision.box_tree import BoxTree, arrange_boxes
from footwork.collision.meshes import Mesh, box_to_world
from footwork.collision.shapes import merged
from footwork.jit import Record, Table, kernel, routine
from footwork.level.routes import Timetable, offset_at
from footwork.math import Vec3
from footwork.math.poses import Quaternion, composed, part_way, pose_of, turn_by

NO_TARGET, BY_FRAME_END, IN_THIS_TICK = 0, 1, 2


class PlatformState(Record):
    """What a snapshot holds of a platform."""

    alive: bool
    position: Vec3
    rotation: Quaternion
    previous_position: Vec3
    previous_rotation: Quaternion
    target: int
    target_position: Vec3
    target_rotation: Quaternion


class Motion(Record):
    has_route: bool
    home_position: Vec3
    home_rotation: Quaternion
    timetable: Timetable


class Fleet(Record):
    states: Table[PlatformState]
    motions: Table[Motion]
    meshes: Table[Mesh]
    boxes: BoxTree  # Of those that are alive.
    count: int
    pace: float


@routine
def pose_on_route(motion: Motion, seconds: float) -> tuple[Vec3, Quaternion]:
    timetable = motion.timetable
    seconds += timetable.phase
    rotation = composed(turn_by(timetable.spin * seconds), motion.home_rotation)
    return motion.home_position + offset_at(timetable, seconds), rotation


@routine
def _advance(state: PlatformState, motion: Motion, seconds: float, ticks_left: int) -> None:
    state.previous_position, state.previous_rotation = state.position, state.rotation
    if motion.has_route:
        state.position, state.rotation = pose_on_route(motion, seconds)
    elif state.target == BY_FRAME_END and ticks_left > 1:
        state.position += (state.target_position - state.position) / ticks_left
        state.rotation = part_way(state.rotation, state.target_rotation, 1.0 / ticks_left)
    elif state.target != NO_TARGET:
        state.position, state.rotation = state.target_position, state.target_rotation
        state.target = NO_TARGET


@kernel
def update(fleet: Fleet, seconds: float, ticks_left: int) -> None:
    """Move to the time `seconds`. With no ticks left, only make the meshes match the states."""
    changed = ticks_left == 0
    for index in range(fleet.count):
        state, mesh = fleet.states[index], fleet.meshes[index]
        if state.alive and ticks_left > 0:
            # A frame's move is spread over whole ticks, which last more or less than it did.
            mesh.pace = fleet.pace if state.target == BY_FRAME_END else 1.0
            _advance(state, fleet.motions[index], seconds, ticks_left)
        moved = (
            state.position != state.previous_position or state.rotation != state.previous_rotation
        )
        if state.alive and (moved or mesh.moved or ticks_left == 0):
            mesh.pose = pose_of(state.position, state.rotation)
            mesh.previous = pose_of(state.previous_position, state.previous_rotation)
            mesh.moved, changed = moved, True

    # Always from the same order, so that the tree depends on the poses and not on their past.
    items, item = fleet.boxes.items, 0
    for index in range(fleet.count if changed else 0):
        if fleet.states[index].alive:
            mesh = fleet.meshes[index]
            now, before = (
                box_to_world(mesh.pose, mesh.bounds),
                box_to_world(mesh.previous, mesh.bounds),
            )
            items[item].box, items[item].index = merged(now, before), index
            item += 1
    if item:
        arrange_boxes(fleet.boxes)
