"""What bodies rest on and hang from, as the solver has it: cells, platforms and joints' anchors.

Each is a rapier body that follows a piece. It is there only while some body is near it, so the
solver's snapshot does not grow with the level.
"""

import itertools
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import rapier3d as rapier

from footwork.collision.pieces import LEVEL, NO_PIECE, index_of, piece_of
from footwork.collision.shapes import Box, Triangle
from footwork.jit import Table
from footwork.math import ZERO, Vec3, quaternions
from footwork.math.poses import UNTURNED, Quaternion, composed, inverse_of, rotated, spin_of
from footwork.movement.mover import Workspace
from footwork.physics.cutting import MOST_CORNERS, cut_out
from footwork.physics.stepping import CELL_OFFSET
from footwork.physics.tables import Point
from footwork.scene.plans import Plan
from footwork.scene.scene import Scene

CELL, PLATFORM, ANCHOR = range(3)
Key = tuple[int, ...]
"""A cell's three numbers, and whether it is for flat faces; a platform's id;
or an anchor's piece's id, its prop's and a number."""

BODIES = 1  # Their group.

_ORDINARY_GRIP = 100.0  # The lesser friction of two counts, so that is the body's own.
_IN_PLACE, _APART = 1e-4, 2e-5  # In m.


class Ground(NamedTuple):
    handle: tuple[int, int]
    slot: int  # Of the piece that it follows, in whose coordinates the rest are.
    position: Vec3
    rotation: Quaternion
    belt: Vec3


def isometry(position: Vec3, rotation: Quaternion) -> Any:
    x, y, z, w = rotation
    return rapier.Isometry3(position, rapier.Rotation3.from_quaternion(w, x, y, z))


def handle_of(parts: tuple[int, int]) -> Any:
    return rapier.RigidBodyHandle.from_raw_parts(*parts)


def box_of(cell: Key, size: float) -> Box:
    low = (Vec3(*cell[1:4]) + CELL_OFFSET) * size
    return Box(low, (Vec3(*cell[1:4]) + Vec3(1, 1, 1) + CELL_OFFSET) * size)


class Grounds:
    def __init__(self, world: Any, scene: Scene, origin: Vec3, cell: float, stored: Any) -> None:
        self._world, self._scene, self._origin, self._cell = world, scene, origin, cell
        self.layers: list[str] = list(stored[1])  # Each has one of the solver's groups.
        self.held: dict[Key, list[Ground]] = {
            tuple(key): [
                Ground(tuple(handle), slot, Vec3(*place), Quaternion(*turn), Vec3(*belt))
                for handle, slot, place, turn, belt in grounds
            ]
            for key, grounds in stored[0]
        }
        self._corners, self._found = Table(Point, 2 * MOST_CORNERS), Table(Triangle, 256)
        self._whole = Table(Triangle, len(self._found))
        self.moving: list[Ground] = []
        self._list_the_moving()

    def stored(self) -> Any:
        return [*self.held.items()], [*self.layers]

    def groups_of(self, layers: Iterable[str], is_for_faces: bool) -> int:
        """It has 32. The first is the bodies', and each layer has two. Past 15, they share."""
        self.layers += [name for name in layers if name not in self.layers]
        return sum({2 << 2 * min(self.layers.index(name), 14) + is_for_faces for name in layers})

    def need_cells(self, work: Workspace, cells: Box, is_for_faces: bool) -> None:
        spans = (range(int(low), int(high) + 1) for low, high in zip(*cells, strict=True))
        for key in itertools.product([CELL], *spans, [int(is_for_faces)]):
            if key not in self.held:
                self._add_mesh(work, key, LEVEL, box_of(key, self._cell))

    def need_platform(self, work: Workspace, slot: int) -> None:
        plan = self._scene.pieces[slot]
        if plan and (PLATFORM, plan.id) not in self.held:
            low, high = self._scene.colliders.rows[slot].box
            box = Box(low - Vec3(1, 1, 1), high + Vec3(1, 1, 1))
            self._add_mesh(work, (PLATFORM, plan.id), plan.slot, box)

    def anchor(self, key: Key, plan: Plan, position: Vec3, rotation: Quaternion) -> Any:
        self.remove(key)
        self.held[key] = [self._add(plan.slot, position, rotation, ZERO, [])]
        self._list_the_moving()
        return handle_of(self.held[key][0].handle)

    def remove(self, key: Key) -> None:
        for ground in self.held.pop(key, ()):
            self._world.remove_body(handle_of(ground.handle))
            self.moving = [each for each in self.moving if each is not ground]

    def forget_all_but(self, cells: Any, reaches: Any) -> None:
        """Both are (bodies, 2, 3): the cells that each has asked for, and the box that it is in."""
        for key, grounds in list(self.held.items()):
            if key[0] == CELL:
                is_near = ((cells[:, 0] <= key[1:4]) & (key[1:4] <= cells[:, 1])).all(axis=1).any()
            elif key[0] == PLATFORM and grounds and grounds[0].slot < len(self._scene.pieces):
                low, high = self._scene.colliders.rows[grounds[0].slot].box
                is_near = ((reaches[:, 0] <= high) & (low <= reaches[:, 1])).all(axis=1).any()
            else:
                is_near = key[0] == ANCHOR
            if not is_near:
                self.remove(key)

    def follow(self, seconds: float) -> bool:
        """Put each where its piece was, with the velocity that takes it on. True if any turns."""
        turns = False
        for ground in self.moving:
            state, body = (
                self._scene.states[ground.slot],
                self._world.rigid_bodies[handle_of(ground.handle)],
            )
            start, turn = self._pose(ground, state.previous_position, state.previous_rotation)
            end, _ = self._pose(ground, state.position, state.rotation)
            velocity = (end - start) / seconds + rotated(state.rotation, ground.belt)
            spin = spin_of(composed(state.rotation, inverse_of(state.previous_rotation))) / seconds
            spin *= state.rotation != state.previous_rotation
            now = body.rotation
            off = spin_of(composed(turn, Quaternion(-now.i, -now.j, -now.k, now.w))).length()
            # Telling it anything would wake whatever lies on it.
            if (
                any((*velocity, *spin))
                or body.is_moving
                or off + (start - body.translation).length() > _IN_PLACE
            ):
                body.position, body.linvel, body.angvel = isometry(start, turn), velocity, spin
            turns |= any(spin)
        return turns

    def _pose(
        self, ground: Ground, position: Vec3, rotation: Quaternion
    ) -> tuple[Vec3, Quaternion]:
        place = position - self._origin + rotated(rotation, ground.position)
        return place, composed(rotation, ground.rotation)

    def _list_the_moving(self) -> None:
        every = itertools.chain.from_iterable(self.held.values())
        self.moving = [each for each in every if self._moves(each.slot, each.belt)]

    def _moves(self, slot: int, belt: Vec3) -> bool:
        plan = self._scene.pieces[slot] if slot < len(self._scene.pieces) else None
        return plan is not None and (plan.moves or any(belt))

    def _add(
        self, slot: int, position: Vec3, rotation: Quaternion, belt: Vec3, colliders: list[Any]
    ) -> Ground:
        ground, state = Ground((0, 0), slot, position, rotation, belt), self._scene.states[slot]
        kinds = rapier.RigidBody
        builder = kinds.kinematic_velocity_based() if self._moves(slot, belt) else kinds.fixed()
        pose = self._pose(ground, state.previous_position, state.previous_rotation)
        handle = self._world.add_body(builder.position(isometry(*pose)), colliders)
        return ground._replace(handle=(handle.index, handle.generation))

    def _add_mesh(self, work: Workspace, key: Key, slot: int, box: Box) -> None:
        piece, state = slot or NO_PIECE, self._scene.states[slot]
        while (count := cut_out(work, piece, box, self._corners, self._whole, self._found)) > len(
            self._found
        ):
            self._whole, self._found = Table(Triangle, 2 * count), Table(Triangle, 2 * count)
        rows = self._found.array[:count]
        rows = rows[rows["index"].argsort(stable=True)]  # No result may depend on a tree's order.
        back, middle = inverse_of(state.rotation), (box.low + box.high) / 2
        place = rotated(back, middle - state.position)
        corners = np.stack([rows["a"], rows["b"], rows["c"]], axis=1) - middle
        corners = quaternions.rotate(np.array(back), corners).astype(np.float32)
        kinds, self.held[key] = [bool(key[4])] if key[0] == CELL else [False, True], []
        for own, layer, grip, belt in self._surfaces(rows["index"]):
            meshes = [_mesh(corners[own], grip, self.groups_of([layer], k), k) for k in kinds]
            self.held[key].append(self._add(slot, place, UNTURNED, rotated(back, belt), meshes))
        self.moving += [each for each in self.held[key] if self._moves(slot, each.belt)]

    def _surfaces(self, numbers: Any) -> Iterator[tuple[Any, str, float, Vec3]]:
        """The rows of each layer, grip and belt."""
        marks, slots = np.tile([0, _ORDINARY_GRIP, 0, 0, 0], (len(numbers), 1)), piece_of(numbers)
        for slot in set(slots.tolist()):
            collider, chosen = self._scene.colliders.rows[slot], slots == slot
            tree, rows = collider.tree[0], index_of(numbers[chosen])
            rules = collider.rules
            bits = (
                rules.array["layer"][tree.parts.array["value"][rows]]
                if len(rules)
                else collider.layer
            )
            marks[chosen, 0] = np.frexp(bits)[1] - 1
            if len(tree.traits):
                own, turn = tree.traits.array[rows], np.array(self._scene.states[slot].rotation)
                marks[chosen, 1] = np.where(own["slippery"], own["grip"], _ORDINARY_GRIP)
                marks[chosen, 2:] = quaternions.rotate(turn, own["conveyor"])
        for mark in dict.fromkeys(map(tuple, marks.tolist())):
            layer = self._scene.layers.names[round(mark[0])]
            yield (marks == mark).all(axis=1), layer, mark[1], Vec3(*mark[2:])


def touched_by(
    keys: Collection[Key], changes: list[tuple[int, Box | None]], cell: float
) -> set[Key]:
    """The grounds that are out of date. A change is a piece's id, and its box if it is static."""
    ids, cells = {id for id, _ in changes}, [key for key in keys if key[0] == CELL]
    places, is_touched = (
        np.reshape([key[1:4] for key in cells], (-1, 3)),
        np.zeros(len(cells), bool),
    )
    lows, highs = (places + CELL_OFFSET) * cell, (places + 1 + CELL_OFFSET) * cell
    for box in (box for _, box in changes if box):
        is_touched |= ((lows <= box.high) & (highs >= box.low)).all(axis=1)
    others = (key for key in keys if key[0] != CELL and not ids.isdisjoint(key[1:3]))
    return {*itertools.compress(cells, is_touched), *others}


def meeting(own: int, others: int) -> Any:
    return rapier.InteractionGroups(rapier.Group.from_bits(own), rapier.Group.from_bits(others))


def _mesh(corners: Any, grip: float, group: int, is_for_faces: bool) -> Any:
    faces = np.arange(3 * len(corners), dtype=np.uint32).reshape(-1, 3)
    # Without this flag a rolling ball bounces off the seams of a flat floor.
    flags = rapier.TriMeshFlags.FIX_INTERNAL_EDGES_TWO_SIDED
    if is_for_faces:
        # A triangle with one convex edge is let push sideways at all three, which trips a crate.
        # Drawn apart, each pushes only along its normal. Round things would find the cracks.
        inward = corners.mean(axis=1, keepdims=True) - corners
        lengths = np.linalg.norm(inward, axis=2, keepdims=True).clip(min=_APART)
        corners = corners + inward * (_APART / lengths).clip(max=0.1)
    mesh = rapier.Collider.trimesh(corners.reshape(-1, 3), faces, flags)
    return mesh.friction(grip).density(0.0).collision_groups(meeting(group, BODIES))
