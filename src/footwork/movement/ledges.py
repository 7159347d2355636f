"""Keeping a walker from stepping off a drop."""

from footwork.jit import routine
from footwork.jit.names import key_of
from footwork.math import ZERO, Vec3
from footwork.movement.body import SKIN, Floor
from footwork.movement.floor import LEVEL_WITH, find_floor
from footwork.movement.ground import is_within_snap, stop_against
from footwork.movement.mover import Mover, reach
from footwork.movement.planes import Planes

_LOOKING_OVER = key_of("look over a ledge")


@routine
def _past_the_brink(mover: Mover, move: Vec3) -> Vec3:
    """The part of the move just made that took the capsule's axis out over a drop."""
    body, floor, up = mover.body, mover.body.floor, mover.body.up
    if not floor.found:
        downhill = floor.normal.across(up).unit()
        return downhill * move.dot(downhill) if move.dot(downhill) > LEVEL_WITH else move

    overhang = floor.normal.across(floor.face).across(up) * (body.radius + SKIN)
    outward = overhang.unit()
    excess = min(overhang.length(), move.dot(outward))
    if overhang.length() < LEVEL_WITH or excess < 1e-9:
        return ZERO
    clear = reach(
        mover, body.position, outward * (body.radius + 2.0 * SKIN) - overhang, _LOOKING_OVER
    )
    below = find_floor(mover, clear, mover.settings.walk.snap_height + 2.0 * SKIN).floor
    return ZERO if is_within_snap(mover, floor, below) else outward * excess


@routine
def take_back_at_ledge(mover: Mover, start: Vec3, left: Floor) -> tuple[bool, Vec3]:
    """Undo a stride that went over a ledge. Returns whether it did, and the move to try next."""
    # A wall may have turned the stride, so it is judged by where it went.
    moved = (mover.body.position - start).across(mover.body.up)
    excess = _past_the_brink(mover, moved)
    if excess.dot(excess) == 0.0 and mover.body.floor.found:
        return False, moved
    mover.body.position, mover.body.floor = start, left
    stop_against(mover, Planes(-excess.unit(), ZERO, ZERO))
    return True, moved - excess
