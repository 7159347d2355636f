"""A ragdoll's limbs, and the character that follows them."""

from footwork.collision.pieces import piece_of
from footwork.collision.queries import cast_ray_among
from footwork.jit import routine
from footwork.jit.names import key_of
from footwork.math import ZERO
from footwork.math.poses import Quaternion, rotated, turn_by
from footwork.math.rotations import angle_about
from footwork.movement.body import Body
from footwork.movement.mover import Workspace, focus, mover_of
from footwork.movement.support import surface_of, velocity_of_piece
from footwork.physics.tables import (
    LIMB,
    MOST_BEND,
    SETS_VELOCITY,
    WAKES,
    Bench,
    Limb,
    row_of,
)

RAGDOLL, GET_UP = key_of("ragdoll"), key_of("get_up")
_STILL, _CALM = 0.1, 0.75  # In m/s, for so many seconds.


@routine
def is_down(body: Body) -> bool:
    """Whether it is a ragdoll or is getting up, or will be as the next tick begins."""
    mode = body.next_mode or body.mode
    return body.alive and mode in (RAGDOLL, GET_UP)


@routine
def is_limp(bench: Bench, body: Body, row: int, limbs: int) -> bool:
    """Whether it is down, and has that many limbs here."""
    if not (len(bench.ragdolls) and is_down(body)):
        return False
    first = bench.ragdolls[row].first - 1
    if first < 0 or first + limbs > len(bench.rigids):
        return False
    last = bench.rigids[first + limbs - 1]
    return last.kind == LIMB and last.owner == body.id and last.limb.place == limbs - 1


@routine
def owner_of(work: Workspace, bench: Bench, index: int) -> int:
    """The row of a limb's character, or -1 if that has no more use for it."""
    rigid = bench.rigids[index]
    row = row_of(work.bodies, bench.characters, rigid.owner)
    if row < 0 or not len(bench.ragdolls):
        return -1
    state = bench.ragdolls[row]
    state.first *= is_down(work.bodies[row])
    return row if state.first == index - rigid.limb.place + 1 else -1


@routine
def take_throws(work: Workspace, bench: Bench, index: int, row: int) -> None:
    """A launch or an impulse moves all the limbs alike. `index` is the pelvis's."""
    body, pelvis = work.bodies[row], bench.rigids[index]
    change = body.impulse / work.settings[body.settings_row].capsule.mass
    change += body.force * (work.seconds / work.settings[body.settings_row].capsule.mass)
    change += (body.launch - pelvis.velocity) * body.launching
    body.impulse, body.launching = ZERO, False
    bench.ragdolls[row].calm *= change == ZERO
    for place in range(_count(bench, index) if change != ZERO else 0):
        limb = bench.rigids[index + place]
        limb.velocity, limb.changes = limb.velocity + change, limb.changes | SETS_VELOCITY | WAKES


@routine
def lead(work: Workspace, bench: Bench, index: int, row: int) -> None:
    """On a lift or a belt it never sleeps, so its rest is judged against what is under it."""
    focus(work, row)
    mover, state, pelvis = mover_of(work, row), bench.ragdolls[row], bench.rigids[index]
    state.pelvis, state.velocity = pelvis.position, pelvis.velocity
    under = cast_ray_among(work.nearby, pelvis.position, mover.body.up * -state.height).triangle
    belt, is_still = surface_of(mover, under).conveyor, True
    for place in range(_count(bench, index)):
        limb = bench.rigids[index + place]
        carried = velocity_of_piece(mover, piece_of(under), limb.position) + belt
        is_still &= limb.is_asleep or (limb.velocity - carried).length() < _STILL
    state.calm = state.calm + work.seconds if is_still else 0.0
    state.is_at_rest = pelvis.is_asleep or state.calm > _CALM


@routine
def _count(bench: Bench, first: int) -> int:
    count = 1
    while first + count < len(bench.rigids) and bench.rigids[first + count].limb.place == count:
        count += 1
    return count


@routine
def bend_of(limb: Limb, turn: Quaternion) -> Quaternion:
    """The nearest to a turn from its parent that a knee or an elbow can make."""
    half = 0.5 * MOST_BEND
    middle = rotated(turn_by(limb.hinge * half), -limb.joint)
    bend = angle_about(limb.hinge, middle, rotated(turn, -limb.joint))
    return turn_by(limb.hinge * (half + min(max(bend, -half), half)))
