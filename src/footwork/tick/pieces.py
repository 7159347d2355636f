"""Where the scene's pieces meet the characters: platforms move, and pieces come and go."""

from footwork.collision.pieces import piece_of
from footwork.collision.shapes import NO_TRIANGLE, Box, boxes_touch, swept_box
from footwork.jit import Table, inlined, kernel, routine
from footwork.jit.names import key_of
from footwork.math import ZERO
from footwork.movement.body import FALL, NO_FLOOR, SKIN, Body
from footwork.movement.holding import release
from footwork.movement.mover import Touches, Workspace, capsule_at, focus, mover_of
from footwork.movement.riding import is_in_the_way
from footwork.scene import placing
from footwork.scene.tables import BY_FRAME_END, SceneTables
from footwork.tick.stages import NoData

_LET_GO = key_of("its hold has gone")


@kernel
def move_platforms(work: Workspace, _: NoData, rows: int) -> None:
    """Give each its pose for the workspace's tick."""
    scene = work.scene[0]
    for index in range(len(scene.platforms)):
        slot = scene.platforms[index].value
        state, collider = scene.states[slot], scene.colliders[0].rows[slot]
        clock, has_goal, is_paused = state.clock, state.has_goal, state.is_paused
        # A frame's move is spread over whole ticks, which last more or less than it did.
        collider.pace = work.pace if state.target == BY_FRAME_END else 1.0
        was_unsettled = placing.is_unsettled(scene, slot)
        placing.advance(scene, slot, work.tick, work.seconds, work.ticks_left)
        if not (
            was_unsettled
            or state.position != state.previous_position
            or state.rotation != state.previous_rotation
        ):
            continue
        placing.settle(scene, slot)
        halts = scene.halts and scene.setups[slot].timetable.halts
        if halts and collider.moved and _meets_anyone(work, rows, slot):
            state.position, state.rotation = state.previous_position, state.previous_rotation
            state.clock, state.has_goal, state.is_paused = clock, has_goal, is_paused
            state.is_steered = True
            placing.settle(scene, slot)


@inlined
def _is_near(body: Body, box: Box) -> bool:
    return boxes_touch(box, swept_box(capsule_at(body, body.position), body.up * (-4.0 * SKIN)))


@routine
def _meets_anyone(work: Workspace, rows: int, slot: int) -> bool:
    box = work.scene[0].colliders[0].rows[slot].box
    for row in range(rows):
        body = work.bodies[row]
        if body.alive and _is_near(body, box):
            focus(work, row)
            mover = mover_of(work, row)
            if mover.rules.collides and is_in_the_way(mover, slot):
                return True
    return False


@kernel
def disturb(scene: SceneTables, slot: int, bodies: Table[Body], rows: int) -> None:
    """A piece has appeared or changed, perhaps inside someone or under someone's feet."""
    box = scene.colliders[0].rows[slot].box
    for row in range(rows):
        body = bodies[row]
        if _is_near(body, box):
            body.disturbed, body.outside = True, False


@routine
def let_go(body: Body) -> None:
    release(body, 0)
    body.hold.released = 0
    if body.alive and body.mode != FALL:
        body.next_mode, body.reason = FALL, _LET_GO


@kernel
def let_go_of(slot: int, bodies: Table[Body], touches: Table[Touches], rows: int) -> None:
    """Before a piece goes. Its slot may be used again, so no body may remember it."""
    for row in range(rows):
        body = bodies[row]
        if piece_of(body.floor.triangle) == slot:
            body.floor, body.conveyor, body.disturbed = NO_FLOOR, ZERO, True
        if body.hold.piece == slot or piece_of(body.hold.track) == slot:
            let_go(body)
        if piece_of(body.hold.released) == slot:
            body.hold.released, body.hold.released_tick = 0, 0
        for index in range(body.contact_count if row < len(touches) else 0):
            touch = touches[row].rows[index]
            touch.triangle = NO_TRIANGLE if piece_of(touch.triangle) == slot else touch.triangle
        body.swallowed_by *= body.swallowed_by != slot
        body.under_head *= body.under_head != slot
