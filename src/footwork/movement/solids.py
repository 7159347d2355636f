"""Solid characters.

Each pair that is close gets a plane across its gap, from where both stood as the tick began, and
each keeps to its own side. So they cannot overlap, whichever of them moves first.
"""

from footwork.collision.capsules import contact_with
from footwork.collision.distance import across_edge
from footwork.collision.nearby import MOST_FENCES, Fences
from footwork.collision.pieces import CHARACTER, LEVEL, NO_PIECE, piece_of
from footwork.collision.shapes import Capsule, in_order, swept_box
from footwork.jit import inlined, outlined, routine
from footwork.jit.names import key_of
from footwork.math import ZERO, Vec3
from footwork.math.rotations import turned
from footwork.movement.body import SKIN
from footwork.movement.drifting import move_with
from footwork.movement.fitting import shoved
from footwork.movement.floor import LEVEL_WITH
from footwork.movement.mover import Mover, capsule_at, slot_of
from footwork.movement.solid_grid import TIERS, Solid, SolidGrid, bucket_of, cell_key, cell_of
from footwork.movement.support import piece_underfoot

_MOST_OVERLAPS = 512  # In one cell. It bounds the cost of a heap that was spawned on one spot.
_WITHIN_REACH = 1.0  # In m. A neighbour that is further off counts only if it is in the way.
_UNDERFOOT = 0.5
_SEPARATING = key_of("make room")


@inlined
def is_solid(mover: Mover) -> bool:
    """By the mode that it is about to be in, if a change is waiting."""
    body, work = mover.body, mover.work
    coming = work.modes[slot_of(work, body.next_mode or body.mode)].rules[body.settings_row]
    return mover.settings.capsule.solid and coming.collides


@routine
def note_solid(mover: Mover, solid: Solid) -> None:
    """Note where a body stands. Its neighbours see only this, until the tick is over."""
    body, settings = mover.body, mover.settings
    solid.counts, solid.remote, solid.id = is_solid(mover), body.remote, body.id
    solid.layer, solid.collides_with = settings.layer, settings.collides_with
    solid.base = body.hold.piece or max(piece_underfoot(body), LEVEL)
    solid.drifted = ZERO if body.floor.found or body.hold.held else body.carried
    solid.capsule = capsule_at(body, body.position)
    low, high = swept_box(solid.capsule, ZERO)
    solid.low, solid.size = low, high - low

    own = body.override_velocity if body.override else body.velocity
    speed = max(body.velocity.length(), own.length(), settings.walk.max_speed)
    speed += (body.added_velocity + body.conveyor).length()
    solid.move = (own + body.added_velocity + body.conveyor) * mover.work.seconds
    solid.travel = speed * mover.work.seconds + 2.0 * SKIN


@routine
def keep_apart(mover: Mover, grid: SolidGrid, row: int) -> None:
    """Put up this tick's fences, after stepping out of anyone that the body overlaps."""
    body, fences = mover.body, mover.work.nearby.fences[row]
    # Another's head moves without warning, so a floor there is looked for again in every tick.
    body.disturbed |= piece_of(body.floor.triangle) == CHARACTER
    body.under_head = LEVEL
    if not grid.solids[row].counts:
        return
    before, apart = body.position, _fence_off_all(mover, grid, row)
    if body.position != before:  # It has taken its drift back, so the fences are out of date.
        fences.count = 0
        apart = _fence_off_all(mover, grid, row)
    if apart.length() > LEVEL_WITH:
        _make_room(mover, fences, apart)


@outlined
def _fence_off_all(mover: Mover, grid: SolidGrid, row: int) -> Vec3:
    """Returns the step out of all overlaps."""
    own, apart = grid.solids[row], ZERO
    lookout = 2.0 * own.travel + own.drifted.length()
    reach = Vec3(lookout, lookout, lookout)
    for number in range(TIERS):
        tier = grid.tiers[number]
        if not tier.count:
            continue
        least, most = own.low - tier.largest - reach, own.low + own.size + reach
        low, high = cell_of(tier, least), cell_of(tier, most)
        cells = (high[0] - low[0] + 1.0) * (high[1] - low[1] + 1.0) * (high[2] - low[2] + 1.0)
        if cells > tier.count or max(high[0] - low[0], high[1] - low[1], high[2] - low[2]) > 500:
            for index in range(tier.first, tier.first + tier.count):
                other = grid.members[index].value
                corner = grid.solids[other].low
                if in_order(least, corner) & in_order(corner, most) & (other != row):
                    apart += _fence_off(mover, grid, row, other)
            continue
        for z in range(low[2], high[2] + 1):
            for y in range(low[1], high[1] + 1):
                for x in range(low[0], high[0] + 1):
                    bucket, cell, met = bucket_of(grid, x, y, z), cell_key(number, x, y, z), 0
                    for index in range(grid.buckets[bucket].value, grid.buckets[bucket + 1].value):
                        entry = grid.entries[index]
                        is_near = in_order(least, entry.low) & in_order(entry.low, most)
                        if is_near & (entry.cell == cell) & (entry.row != row):
                            out = _fence_off(mover, grid, row, entry.row)
                            apart, met = apart + out, met + (out.dot(out) > 0.0)
                            if met == _MOST_OVERLAPS:
                                break
    return apart


@routine
def _make_room(mover: Mover, fences: Fences, apart: Vec3) -> None:
    """Step out of overlaps. In a heap the fences allow no move, so they move with the body."""
    body, count = mover.body, fences.count
    fences.count, before = 0, body.position
    push = apart * min(1.0, 0.5 * body.radius / apart.length())
    body.position, body.disturbed = shoved(mover, before, push, NO_PIECE, _SEPARATING), True
    for index in range(count):
        fence = fences.planes[index]
        fence.point += fence.normal * min((body.position - before).dot(fence.normal), 0.0)
    fences.count = count


@outlined
def _comes_within(capsule: Capsule, move: Vec3, other: Capsule, margin: float) -> bool:
    """Whether a move brings a capsule that near. The gap is convex, so no step overshoots."""
    time = 0.0
    while time <= 1.0:
        moved = Capsule(capsule.base + move * time, capsule.axis, capsule.radius)
        gap, normal, _ = contact_with(moved, other)
        if gap < margin + SKIN:
            return True
        if move.dot(normal) >= 0.0:
            break
        time += (gap - margin) / -move.dot(normal)
    return False


@inlined
def _stop_drifting_into(mover: Mover, own: Solid, other: Solid) -> None:
    """The drift was made before anyone knew where the others were."""
    body, through = mover.body, own.drifted - other.drifted
    start = Capsule(own.capsule.base - through, own.capsule.axis, own.capsule.radius)
    if through.length() > SKIN and _comes_within(start, through, other.capsule, -2.0 * SKIN):
        body.position, body.fell_from = body.position - body.carried, body.fell_from - body.carried
        body.previous_velocity += body.base_velocity
        body.carried = ZERO
        move_with(body, ZERO)


@routine
def _fence_off(mover: Mover, grid: SolidGrid, row: int, other_row: int) -> Vec3:
    """Add the fence toward one neighbour. Returns the step out of their overlap, if any."""
    body, own, other = mover.body, grid.solids[row], grid.solids[other_row]
    if not (own.collides_with & other.layer and other.collides_with & own.layer):
        return ZERO
    capsule, theirs, lookout = own.capsule, other.capsule, 2.0 * own.travel
    if own.drifted != ZERO:
        if body.carried != ZERO:
            _stop_drifting_into(mover, own, other)
        capsule, lookout = capsule_at(body, body.position), lookout + 2.0 * own.drifted.length()
    way, share = across_edge(capsule, theirs.base, theirs.base + theirs.axis)
    gap, normal = way.length() - capsule.radius - theirs.radius, way.unit()
    if gap > lookout:
        return ZERO
    if gap > _WITHIN_REACH and not _comes_within(
        capsule, own.move - other.move, theirs, _WITHIN_REACH
    ):
        return ZERO
    if way.length() < LEVEL_WITH:
        # On the very same spot, each leaves in a direction of its own: by the golden angle.
        normal = turned(body.facing, body.up, 2.399963 * body.id)
    if normal.dot(body.up) > _UNDERFOOT:
        body.under_head = other.base

    # With more neighbours than fences, those in the way count for more than nearer ones behind.
    fences = mover.work.nearby.fences[row]
    heading = (own.move + body.stick * own.travel).unit()
    slot, slack = fences.count, gap + lookout * heading.dot(normal)
    if slot == MOST_FENCES:
        slot = 0
        for index in range(1, MOST_FENCES):
            slot = index if fences.planes[index].slack > fences.planes[slot].slack else slot
    if slot == fences.count or slack < fences.planes[slot].slack:
        # Half of the gap is its own, and whatever of the rest the other cannot reach.
        room = max(0.5 * gap, gap - other.travel, 0.0)
        fence, nearest = fences.planes[slot], capsule.base + capsule.axis * share
        fence.point = nearest - normal * (capsule.radius + room)
        fence.normal, fence.slack, fence.character = normal, slack, other.id
        fences.count = max(fences.count, slot + 1)
    # A remote body's place is late and rounded, so an overlap with it is for the server to judge.
    return ZERO if other.remote else normal * (0.5 * max(-gap, 0.0))
