"""The rapier3d world. It is changed only just before it steps, so its snapshot is always whole."""

import math
import multiprocessing
import struct
from collections.abc import Callable, Collection, Iterable
from operator import attrgetter
from typing import Any

import numpy as np
import rapier3d as rapier

from footwork.collision.shapes import Box
from footwork.errors import InputError
from footwork.math import ZERO, Vec3
from footwork.math.poses import UNTURNED
from footwork.movement.mover import Workspace
from footwork.physics import joints
from footwork.physics.bodies import Bodies
from footwork.physics.grounds import (
    ANCHOR,
    BODIES,
    CELL,
    Grounds,
    Key,
    handle_of,
    isometry,
    meeting,
)
from footwork.physics.stepping import COUNT_SHIFT, HAS_PLATFORMS, NEEDS_CARE
from footwork.physics.tables import (
    BALL,
    LIMB,
    NEEDS_CELLS,
    OWN,
    PROP,
    SETS_BOUNCE,
    SETS_FORCE,
    SETS_MASS,
    SETS_PLACE,
    SETS_VELOCITY,
    WAKES,
    Bench,
    Order,
    Rigid,
)
from footwork.scene.plans import Plan
from footwork.scene.scene import Scene
from footwork.tick import threads

_LEAST_RATE = 60  # Steps a second. With fewer, a ball loses its speed in a bend.
_FEW = 4
_MORE_ITERATIONS = 8  # More than the usual four.
_ORDER, _ROW = struct.Struct(f"{Order._dtype.itemsize // 8}d"), struct.Struct("q")
_INDEX, _POSE, _VELOCITY, _SPIN = map(attrgetter, ("index", "position", "linvel", "angvel"))
_POSE_BYTES, _VECTOR_BYTES = rapier.Isometry3.to_bytes, rapier.Vec3.to_bytes
_RULES = rapier.CoefficientCombineRule

Shapes = Callable[[int], list[tuple[Any, Vec3]]]
"""For a row: the solver's shapes, each with its place in the body."""


def check_content(content: bytes, handles: list[tuple[int, int]]) -> None:
    """Whether rapier3d can read what `Solver.content` gave, and has just these bodies in it."""
    try:
        bodies = rapier.PhysicsWorld.restore(content).rigid_bodies
    except rapier.SerializationError as error:
        raise InputError(f"it is damaged: rapier3d cannot read its part ({error})") from None
    if sorted(handles) != sorted((each.index, each.generation) for each in bodies.handles()):
        raise InputError("it is damaged: rapier3d's part has other bodies")


class Solver:
    def __init__(
        self, scene: Scene, bench: Bench, seconds: float, stored: Any, content: bytes
    ) -> None:
        """From what `stored` and `content` gave; or with nothing in it, from `None`."""
        self._scene, self._origin, self._seconds = scene, bench.origin, seconds
        self._world: Any = rapier.PhysicsWorld.restore(content) if stored else rapier.PhysicsWorld()
        self._threads: int | None = None
        self._steps = max(math.ceil(seconds * _LEAST_RATE - 1e-6), 1)
        self._world.integration_parameters.dt = seconds / self._steps
        self._recycles = self._world.integration_parameters.contact_recycling
        bodies, grounds = stored or ([], ([], []))
        self._grounds = Grounds(self._world, scene, bench.origin, bench.cell, grounds)
        self._serials: dict[int, int] = {}  # These three go by row,
        self._handles: dict[int, Any] = {}
        self._bodies: dict[int, Any] = {}
        self._readers: dict[int, tuple[bytes, Any]] = {}  # and this by a handle's index.
        self._gravity = Vec3(*self._world.gravity)
        for row, serial, *handle in bodies:
            self._keep(row, serial, handle_of(tuple(handle)))

    @property
    def grounds(self) -> Collection[Key]:
        return self._grounds.held

    def stored(self) -> Any:
        handles = sorted(self._handles.items())
        bodies = [(row, self._serials[row], each.index, each.generation) for row, each in handles]
        return bodies, self._grounds.stored()

    def content(self) -> bytes:
        return bytes(self._world.snapshot())

    def renew(self, work: Workspace, keys: Iterable[Key]) -> None:
        """Grounds that are out of date. A platform comes back when a body asks for it."""
        for key in sorted(keys):
            self._grounds.remove(key)
            if key[0] == CELL:
                self._grounds.need_cells(work, Box(Vec3(*key[1:4]), Vec3(*key[1:4])), bool(key[4]))

    def match(self, bench: Bench, shapes: Shapes) -> None:
        """Have a body for each row that should have one, and each prop's joints."""
        rows = bench.rigids.array
        serials = rows["serial"] * ~rows["is_held_still"]
        serials = np.append(serials, [0] * (max(self._serials, default=0) + 1 - len(serials)))
        held = np.zeros_like(serials)
        held[[*self._serials]] = [*self._serials.values()]
        changed = np.flatnonzero(serials != held).tolist()
        for row in changed:
            if row in self._serials:
                del self._serials[row], self._bodies[row], self._readers[self._handles[row].index]
                self._world.remove_body(self._handles.pop(row))
        new = [row for row in changed if serials[row]]
        for row in new:
            self._add(row, bench.rigids[row], shapes(row))
        for row in new:
            if rows["kind"][row] == LIMB:
                self._join_limb(row, bench.rigids[row])
        if self._scene.tied:
            self._tie(bench, {*new})
        # One thread, so that nothing depends on the cores. Handing a step to it costs more than
        # a few bodies do, and they are left to the shared pool, unless a fork has broken that.
        is_forked = threads.generation or multiprocessing.parent_process()
        wanted = None if len(self._bodies) <= _FEW and not is_forked else 1
        if wanted != self._threads:
            self._world.set_num_threads(wanted)
            self._threads = wanted

    def step(self, work: Workspace, bodies: Bodies, status: int) -> int:
        """Returns how many bodies are awake, and leaves their readings on the bench."""
        bench, orders = bodies.bench, status >> COUNT_SHIFT
        world, grounds, scene = self._world, self._grounds, self._scene
        if scene.uniform_gravity != self._gravity:
            world.gravity = self._gravity = scene.uniform_gravity
        for order in _ORDER.iter_unpack(bench.orders.bytes_of(orders)) if orders else ():
            self._obey(work, bench, order)
        if status & HAS_PLATFORMS:
            for slot in sorted(bench.near.array["value"][: bench.near_count].tolist()):
                grounds.need_platform(work, slot)
        # A contact that is kept from step to step keeps its levers too. They go wrong where two
        # bodies turn as one or a load moves a centre of mass, and keep a ragdoll twitching.
        turns = grounds.moving and grounds.follow(self._seconds)
        if self._recycles == bool(turns or status & NEEDS_CARE or scene.tied):
            world.integration_parameters.contact_recycling = self._recycles = not self._recycles
        for _ in range(self._steps):
            world.step()

        # It has no call for many bodies at once, and bytes are the quickest way out.
        found = map(self._readers.get, map(_INDEX, world.active_bodies()))
        rows, awake = [*zip(*filter(None, found), strict=True)] or ((), ())
        columns = [
            rows,
            map(_POSE_BYTES, map(_POSE, awake)),
            map(_VECTOR_BYTES, map(_VELOCITY, awake)),
            map(_VECTOR_BYTES, map(_SPIN, awake)),
        ]
        for memory, content in zip(bodies.read, map(b"".join, columns), strict=True):
            memory[: len(content)] = content
        return len(rows)

    def tidy(self, bench: Bench) -> None:
        rows = bench.rigids.array[[*self._serials]]
        reach = (
            rows["radius"] + 0.3 + 1.5 * self._seconds * np.linalg.norm(rows["velocity"], axis=1)
        )
        reaches = rows["position"][:, None] + np.outer(reach, (-1, 1))[..., None]
        cells = np.stack([rows["cells"]["low"], rows["cells"]["high"]], axis=1)
        self._grounds.forget_all_but(cells, reaches)

    def _obey(self, work: Workspace, bench: Bench, order: Any) -> None:
        row, changes = int(order[0]), int(order[1])
        body = self._bodies[row]
        if changes & SETS_MASS:
            mass = rapier.MassProperties(order[14:17], order[17], (order[18],) * 3)
            body.set_additional_mass_properties(mass, False)
            if (
                order[17] > bench.rigids[row].mass
            ):  # What is heavy on what is light is hard to hold.
                body.additional_solver_iterations = _MORE_ITERATIONS
        if changes & SETS_PLACE:
            body.position = isometry(
                bench.rigids[row].position - self._origin, bench.rigids[row].rotation
            )
        if changes & SETS_VELOCITY:
            body.linvel, body.angvel = order[2:5], order[5:8]
        if changes & SETS_FORCE:
            body.reset_forces(False)
            body.reset_torques(False)
            body.add_force(order[8:11], False)
            body.add_torque(order[11:14], False)
        if changes & SETS_BOUNCE:
            self._world.colliders[body.colliders[0]].restitution = order[19]
        if changes & WAKES:
            body.wake_up()
        if changes & NEEDS_CELLS:
            self._grounds.need_cells(work, bench.rigids[row].cells, bench.rigids[row].has_faces)

    def _keep(self, row: int, serial: int, handle: Any) -> None:
        self._serials[row], self._handles[row] = serial, handle
        self._bodies[row] = body = self._world.rigid_bodies[handle]
        self._readers[handle.index] = _ROW.pack(row), body

    def _add(self, row: int, rigid: Rigid, shapes: list[tuple[Any, Vec3]]) -> None:
        is_ridden = rigid.kind in (BALL, OWN)
        builder = rapier.RigidBody.dynamic().linvel(rigid.velocity).angvel(rigid.spin)
        builder = builder.position(isometry(rigid.position - self._origin, rigid.rotation))
        builder = builder.ccd_enabled(not is_ridden).allow_fast_rotation(
            is_ridden or rigid.is_round
        )
        # One that began asleep would be woken without its contacts, and sink for some ticks.
        builder = builder.can_sleep(not is_ridden)
        if rigid.kind == LIMB:
            builder = builder.additional_solver_iterations(_MORE_ITERATIONS).angular_damping(1.0)
            builder = builder.soft_ccd_prediction(0.5)
        elif rigid.kind == PROP:
            builder = builder.angular_damping(0.4 if rigid.is_round else 0.05)
        layers = [n for bit, n in enumerate(self._scene.layers.names) if rigid.layers >> bit & 1]
        colliders, groups = (
            [],
            meeting(BODIES, BODIES | self._grounds.groups_of(sorted(layers), rigid.has_faces)),
        )
        for shape, place in shapes:
            own = (
                rapier.Collider.new(shape).translation(place).density(0.0).collision_groups(groups)
            )
            own = own.friction(rigid.friction).friction_combine_rule(_RULES.MIN)
            colliders.append(own.restitution(rigid.bounce).restitution_combine_rule(_RULES.MAX))
        axes = isometry(ZERO, rigid.inertia_axes).rotation
        mass = rapier.MassProperties(-shapes[0][1], rigid.mass, rigid.inertia, axes)
        colliders[0] = colliders[0].mass_properties(mass)
        self._keep(row, rigid.serial, self._world.add_body(builder, colliders))

    def _join_limb(self, row: int, rigid: Rigid) -> None:
        limb, insert = rigid.limb, self._world.impulse_joints.insert
        first, own, wakes = row - limb.place, self._handles[row], not rigid.is_asleep
        if limb.place:
            insert(self._handles[first + limb.parent], own, joints.limb_joint(limb), wakes)
        for place in range(limb.place):
            if limb.ignores >> place & 1 and place != limb.parent:
                insert(self._handles[first + place], own, joints.passing_joint(), wakes)

    def _tie(self, bench: Bench, new: set[int]) -> None:
        """Add the joints that have a new body at either end, or have lost their anchor."""
        plans = {plan.id: plan for plan in self._scene.pieces if plan}
        for plan in sorted(self._scene.tied, key=lambda each: each.id):
            row = self._row_of(plan)
            assert plan.matter
            for number, (joint, tie) in enumerate(zip(plan.matter.joints, plan.ties, strict=False)):
                if not (other := plans.get(tie.piece)):
                    continue
                key, far = (ANCHOR, other.id, plan.id, number), self._row_of(other)
                if far >= 0 and not new.isdisjoint((row, far)):
                    holder = self._handles[far]
                    pose = tie.position - bench.rigids[far].center, tie.rotation
                elif far < 0 and (row in new or key not in self._grounds.held):
                    holder = self._grounds.anchor(key, other, tie.position, tie.rotation)
                    pose = ZERO, UNTURNED
                else:
                    continue
                made = joints.prop_joint(joint, bench.rigids[row].center, *pose)
                self._world.impulse_joints.insert(
                    holder, self._handles[row], made, not bench.rigids[row].is_asleep
                )
                self._bodies[row].additional_solver_iterations = _MORE_ITERATIONS

    def _row_of(self, plan: Plan) -> int:
        return self._scene.tables.setups[plan.slot].rigid - 1
