"""How a ragdoll begins: its limbs are put together from their turns, clear of the level."""

from footwork.collision.distance import across_edge
from footwork.collision.shapes import Capsule
from footwork.collision.sweeps import sweep_capsule
from footwork.jit import Table, kernel, routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import composed, inverse_of, rotated, turn_between
from footwork.movement.mover import Workspace
from footwork.physics.limbs import bend_of
from footwork.physics.stepping import look_as_a_body
from footwork.physics.tables import Bench, Rigid, Rod, velocity_of
from footwork.scene.tables import Slot
from footwork.scene.volumes import gravity_at

_CLEAR = 0.2  # The sine at which a limb is turned off what it reached into.


@kernel
def assemble(work: Workspace, bench: Bench, firsts: Table[Slot], count: int) -> None:
    """Each limb has its rotation and its spin, and the pelvis its place and its velocity too."""
    for doll in range(len(firsts)):
        first = firsts[doll].value
        pelvis = bench.rigids[first]
        look_as_a_body(work.nearby, gravity_at(work.scene[0], pelvis.position), pelvis.layers)
        for place in range(count):
            rigid = bench.rigids[first + place]
            if place:
                _hang(work, rigid, bench.rigids[first + rigid.limb.parent])
            rigid.previous_position, rigid.previous_rotation = rigid.position, rigid.rotation
            rigid.previous_velocity, rigid.checked = rigid.velocity, _placed(rigid, rigid.core)
            for other in range(place):
                rigid.limb.ignores |= _overlap(rigid, bench.rigids[first + other]) << other


@routine
def _hang(work: Workspace, rigid: Rigid, parent: Rigid) -> None:
    limb = rigid.limb
    joint, bone = parent.position + rotated(parent.rotation, limb.joint_in_parent), -limb.joint
    if limb.hinge != ZERO:
        bend = bend_of(limb, composed(inverse_of(parent.rotation), rigid.rotation))
        rigid.rotation = composed(parent.rotation, bend)
        axis = rotated(parent.rotation, limb.hinge)
        rigid.spin = parent.spin + axis * axis.dot(rigid.spin - parent.spin)
    # An arm can reach through a wall that the capsule stands clear of, and would be caught in it.
    for end in (limb.main.end, limb.second.end if limb.second.radius else limb.main.end):
        way = rotated(rigid.rotation, end - limb.joint)
        hit = sweep_capsule(work.nearby, Capsule(joint, ZERO, 0.25 * limb.main.radius), way)
        if hit.found:
            clear = way.unit() - hit.normal * (way.unit().dot(hit.normal) * (1.0 - hit.fraction))
            turn = turn_between(way, clear + hit.normal * (_CLEAR * (1.0 - hit.fraction)))
            rigid.rotation = composed(turn, rigid.rotation)
    rigid.position = joint + rotated(rigid.rotation, bone)
    rigid.velocity = velocity_of(parent, joint) + rigid.spin.cross(rigid.position - joint)


@routine
def _placed(rigid: Rigid, point: Vec3) -> Vec3:
    return rigid.position + rotated(rigid.rotation, point)


@routine
def _meet(one: Rigid, first: Rod, other: Rigid, second: Rod) -> bool:
    start = _placed(one, first.start)
    capsule = Capsule(start, _placed(one, first.end) - start, first.radius)
    way, _ = across_edge(capsule, _placed(other, second.start), _placed(other, second.end))
    return (
        first.radius > 0.0 and second.radius > 0.0 and way.length() < first.radius + second.radius
    )


@routine
def _overlap(one: Rigid, other: Rigid) -> int:
    """Limbs that begin inside each other, as a stout figure's do, would never come to rest."""
    met = False
    for first in (one.limb.main, one.limb.second):
        met |= _meet(one, first, other, other.limb.main) or _meet(
            one, first, other, other.limb.second
        )
    return 1 if met else 0
