"""The events of props and limbs: impacts, and triggers that props enter and leave."""

from footwork.collision.box_tree import next_touching
from footwork.collision.nearby import ANY_PIECE, restrict
from footwork.collision.pieces import LEVEL, NO_PIECE, box_to_local, next_piece, number_in
from footwork.collision.regions import Region, nearest_in, passes_through
from footwork.collision.shapes import Capsule, merged
from footwork.collision.sweeps import deepest_overlap
from footwork.jit import routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import (
    Pose,
    direction_to_local,
    pose_of,
    to_local,
    to_world,
)
from footwork.movement.mover import IMPACT_EVENT, Workspace
from footwork.movement.triggers import ENTER_EVENT, EXIT_EVENT
from footwork.physics.tables import PROP, Bench, Rigid, report

_AUDIBLE = 0.5  # In m/s.
_FLUSH = 0.05  # A face at less than this sine to what it hits lands flat.
_ROUNDS, _INSIDE = 12, 1e-3


@routine
def sense_impact(work: Workspace, bench: Bench, rigid: Rigid, change: Vec3) -> None:
    """The solver stops a body over two ticks, so their changes of velocity are one blow."""
    if rigid.blow == ZERO:
        rigid.blow = change if change.length() > _AUDIBLE and not rigid.carrier else ZERO
        return
    blow, rigid.blow = rigid.blow + change * (change.dot(rigid.blow) > 0.0), ZERO
    pose, (low, high) = pose_of(rigid.position, rigid.rotation), rigid.bounds
    way, half = direction_to_local(pose, -blow.unit()), (high - low) * 0.5
    signs = (way / _FLUSH).maximum(Vec3(-1.0, -1.0, -1.0)).minimum(Vec3(1.0, 1.0, 1.0))
    corner = (low + high) * 0.5 + Vec3(half.x * signs.x, half.y * signs.y, half.z * signs.z)
    point = to_world(pose, way * rigid.radius if rigid.is_round else corner)
    reach = rigid.radius + 2.0 * work.seconds * blow.length()
    restrict(work.nearby, ANY_PIECE, rigid.owner if rigid.kind == PROP else NO_PIECE)
    hit, _ = deepest_overlap(work.nearby, Capsule(point, ZERO, reach))
    restrict(work.nearby, ANY_PIECE, NO_PIECE)
    if hit.found:
        report(bench, IMPACT_EVENT, work.tick, rigid, hit.triangle, hit.point, blow * rigid.mass)


@routine
def _is_in(region: Region, holder: Pose, rigid: Rigid, own: Pose) -> bool:
    """A prop counts as its box or its sphere. Steps from each to the other end where they meet."""
    (low, high), point, gap = rigid.bounds, to_world(own, rigid.center), 0.0
    for _ in range(_ROUNDS):
        wanted = to_local(own, to_world(holder, nearest_in(region, to_local(holder, point))))
        wanted -= rigid.center
        if rigid.is_round:
            return wanted.length() <= rigid.radius
        nearest = wanted.maximum(low).minimum(high)
        point, gap = to_world(own, nearest + rigid.center), (wanted - nearest).length()
    return gap < _INSIDE


@routine
def sense_triggers(work: Workspace, bench: Bench, rigid: Rigid) -> None:
    colliders, piece = work.nearby.colliders[0], LEVEL
    while piece != NO_PIECE:
        setup = work.scene[0].setups[piece]
        is_its_own = piece == rigid.owner or (setup.is_attached and setup.parent == rigid.owner)
        if len(setup.features[0].triggers.rows) and not is_its_own:
            _sense_in(work, bench, rigid, piece)
        piece = next_piece(colliders, colliders.rows[rigid.owner].box, piece)


@routine
def _sense_in(work: Workspace, bench: Bench, rigid: Rigid, piece: int) -> None:
    """As for a character, where both were last tick says whether it was in."""
    scene, rows = work.scene[0], work.nearby.colliders[0].rows
    own, state, setup = scene.states[rigid.owner], scene.states[piece], scene.setups[piece]
    before = pose_of(state.sensed_position, state.sensed_rotation)
    own_before, now = pose_of(own.sensed_position, own.sensed_rotation), rows[piece].pose
    is_known = max(state.added_at, own.added_at) < work.tick - 1
    start = to_local(rows[piece].previous, rigid.previous_position)
    core, move = Capsule(start, ZERO, rigid.core_radius), to_local(now, rigid.position) - start
    triggers, swept = setup.features[0].triggers, rows[rigid.owner].box
    box = merged(box_to_local(now, swept), box_to_local(before, swept))
    item = next_touching(triggers.boxes, box, 0)
    while item >= 0:
        index = triggers.boxes.items[item].index
        region, number = triggers.rows[index], number_in(piece, index)
        was_in = is_known and _is_in(region, before, rigid, own_before)
        is_in = _is_in(region, now, rigid, rows[rigid.owner].pose)
        enters = not was_in and (is_in or passes_through(region, core, move))
        is_on = not (len(setup.muted) and setup.muted[index].value)
        if enters and is_on:
            report(bench, ENTER_EVENT, work.tick, rigid, number, own.position, ZERO)
        if (was_in or enters) and is_on and not is_in:
            report(bench, EXIT_EVENT, work.tick, rigid, number, own.position, ZERO)
        item = next_touching(triggers.boxes, box, item + 1)
