"""Actors that an `Animator` poses. Panda3D's matrices are for row vectors, so are transposed."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from direct.actor.Actor import Actor
from panda3d import core

from footwork import checks
from footwork.animation import Animator, Skeleton, Socket
from footwork.errors import InputError, unknown_name
from footwork.formats.gltf_looks import Material
from footwork.formats.motion import SkinPart
from footwork.integrations.panda3d.materials import paint
from footwork.integrations.panda3d.meshes import geom_of, vertex_data
from footwork.integrations.panda3d.nodes import follow
from footwork.level.frames import Frame
from footwork.math import quaternions
from footwork.math.rotations import UP_OF, Axis, Floats
from footwork.rig import kinematics
from footwork.world.character import Character
from footwork.world.inside import simulation_of

_SAME_PLACE = 0.05  # As a share of the skeleton's size.


class Puppet:
    """Makes an `Actor` follow a character and take its animator's pose.

    The actor is `actor_from`'s, or your own of the file that the clips came from, scaled to metres.
    Joints are paired by name, whatever axes the actor's loader gave them. For the animator of a
    crowd, `row` says which of its characters.
    `actor` is kept under that name, to be put in the scene.
    """

    def __init__(self, actor: Any, animator: Animator, row: int | None = None) -> None:
        self.actor, self._animator = actor, checks.instance(animator, "animator", Animator)
        if not isinstance(actor, Actor) or not actor.getPartBundles():
            raise InputError(f"actor must be an Actor with joints, not {actor!r}")
        if row is None and not animator._is_one:
            raise InputError("a Puppet needs the animator of one character, or a crowd's and a row")
        self._row = checks.count(row or 0, "row", 0, animator._count - 1)
        simulation, skeleton = simulation_of(animator.characters), animator.skeleton
        animated = animator.characters
        self._hero = animated if isinstance(animated, Character) else animated[self._row]
        joints = dict(_joints_of(actor))
        for name in skeleton.names:
            if name not in joints:
                raise InputError(f"the actor does not fit: {unknown_name('joint', name, joints)}")
        own, above = (np.array([joints[n][which] for n in skeleton.names]) for which in (0, 1))
        # Some loaders leave joints as the file's nodes have them, and some as the skin was bound.
        poses = [quaternions.to_matrices(*skeleton._rest), _bind_pose(skeleton)]
        rests = _turned(np.array(poses), simulation.rest_axes)
        misses = np.linalg.norm((own - rests)[..., :3, 3], axis=2)
        rest, gaps = (each[misses.max(axis=1).argmin()] for each in (rests, misses))
        if gaps.max() > _SAME_PLACE * np.ptp(rest[:, :3, 3]):
            raise InputError(
                f"the actor does not fit: at rest its joint {skeleton.names[gaps.argmax()]!r} is "
                f"{gaps.max():.2f} m from the skeleton's; is it in metres, with the world's up?"
            )
        # The actor's joints may hang together otherwise, as those of a Rigify rig do.
        rows = {name: row for row, name in enumerate(skeleton.names)}
        self._parents = np.array([rows.get(joints[name][2], -1) for name in skeleton.names])
        self._to_actor = np.linalg.inv(rest) @ own
        self._between = np.linalg.inv(above) @ np.concatenate([rest, [np.eye(4)]])[self._parents]
        self._attached: list[tuple[Any, Socket, Floats]] = []
        self._controls = [actor.controlJoint(None, "modelRoot", name) for name in skeleton.names]
        self.update()

    def attach(self, node: Any, socket: Socket) -> None:
        """Put a `NodePath` on one of the animator's sockets. Its own up is the world's."""
        checks.instance(socket, "socket", Socket)
        own = np.eye(4)
        own[:3, :3] = simulation_of(self._hero).rest_axes.T * node.getScale(node.getTop())
        node.reparentTo(self.actor)
        self._attached = [
            *(each for each in self._attached if each[0] != node),
            (node, socket, own),
        ]
        self.update()

    def update(self) -> None:
        """Call it every frame, after the world has advanced."""
        self._take(*self._animator.local_transforms)

    def _take(self, translations: Floats, rotations: Floats) -> None:
        follow(self.actor, self._hero)
        own = () if self._animator._is_one else self._row
        places, turns = self._animator.skeleton._posed(translations[own], rotations[own])
        local = quaternions.to_matrices(*kinematics.unposed(self._parents, places, turns))
        matrices = (self._between @ local @ self._to_actor).swapaxes(1, 2).reshape(-1, 16).tolist()
        for control, matrix in zip(self._controls, matrices, strict=True):
            control.setMat(core.Mat4(*matrix))
        self._attached = [each for each in self._attached if each[0].getParent() == self.actor]
        for node, socket, axes in self._attached:
            in_the_actor = np.linalg.solve(
                np.array(self.actor.getMat()).T, socket.matrix[own] @ axes
            )
            node.setMat(core.Mat4(*in_the_actor.T.flat))


def _joints_of(actor: Any) -> Iterator[tuple[str, tuple[Floats, Floats, str]]]:
    """Each joint's matrix at rest and its parent's, in the scaled actor; and its parent's name."""
    character, bundle = actor.find("**/+Character"), actor.getPartBundles()[0]
    top = bundle.getRootXform() * character.getMat(actor) * core.Mat4.scaleMat(actor.getScale())
    waiting = [(bundle, np.array(top, float).T, "")]
    for part, matrix, parent in waiting:
        if isinstance(part, core.CharacterJoint):
            above, matrix = matrix, matrix @ np.array(part.getDefaultValue(), float).T
            yield part.getName(), (matrix, above, parent)
            parent = part.getName()
        waiting += [(child, matrix, parent) for child in part.getChildren()]


def _turned(matrices: Floats, turn: Floats) -> Floats:
    return np.concatenate([turn @ matrices[..., :3, :], matrices[..., 3:, :]], axis=-2)


def _bind_pose(skeleton: Skeleton) -> Floats:
    """Each joint's matrix, in metres, in the pose that the skin was modelled in."""
    pose = skeleton._posed(*skeleton._modelled) if skeleton._modelled else skeleton._rest
    return quaternions.to_matrices(*pose)


def actor_from(skeleton: Skeleton, up: Axis = "z") -> Any:
    """An `Actor` with the skin and materials that a skeleton was loaded with, or a plain skin."""
    turn = Frame.between("y", checks.choice(up, "up axis", UP_OF)).turn
    return turned_actor(checks.instance(skeleton, "skeleton", Skeleton), turn)


def turned_actor(skeleton: Skeleton, turn: Floats) -> Any:
    rest = _turned(_bind_pose(skeleton), turn)
    character, joints = core.Character("character"), list[Any]()
    bundle = character.getBundle(0)
    top = core.PartGroup(bundle, "<skeleton>")
    for name, parent, matrix in zip(skeleton.names, skeleton.parents, rest, strict=True):
        above, local = (top, matrix)
        if parent >= 0:
            above, local = joints[parent], np.linalg.inv(rest[parent]) @ matrix
        joints.append(core.CharacterJoint(character, bundle, above, name, core.Mat4(*local.T.flat)))
    root, moves = core.NodePath(character), [core.JointVertexTransform(each) for each in joints]
    for part in skeleton._meshes:
        _skin_node(part, rest, moves).reparentTo(root)
    # Panda3D would cull it by the bounds of its rest pose.
    character.setBounds(core.OmniBoundingVolume())
    character.setFinal(True)
    return Actor(root, copy=False, flattenable=False)


def _skin_node(part: SkinPart, rest: Floats, moves: list[Any]) -> Any:
    weights = part.weights / np.maximum(part.weights.sum(axis=1, keepdims=True), 1e-9)
    to_rest = np.einsum("vs,vsij->vij", weights, (rest @ part.bind)[part.joints])
    vertices = np.einsum("vij,vj->vi", to_rest[:, :3, :3], part.vertices) + to_rest[:, :3, 3]
    if part.normals is None:
        corners, normals = vertices[part.faces], np.zeros_like(vertices)
        np.add.at(normals, part.faces, np.cross(*np.diff(corners, axis=1).swapaxes(0, 1))[:, None])
    else:
        normals = np.einsum("vij,vj->vi", to_rest[:, :3, :3], part.normals)
    uvs = np.zeros((len(vertices), 2)) if part.uvs is None else part.uvs * (1, -1) + (0, 1)
    data = vertex_data(vertex=vertices, normal=quaternions.unit(normals), texcoord=uvs)
    _bind(data, part.joints, weights, moves)

    node = core.NodePath(core.GeomNode(part.name))
    node.node().addGeom(geom_of(data, part.faces))
    return paint(node, Material(part.color, part.image, part.finish))


def _bind(data: Any, joints: Any, weights: Floats, moves: list[Any]) -> None:
    layout, animation = core.GeomVertexFormat(data.getFormat()), core.GeomVertexAnimationSpec()
    layout.addArray(
        core.GeomVertexArrayFormat("transform_blend", 1, core.Geom.NT_uint32, core.Geom.C_index)
    )
    animation.setPanda()
    layout.setAnimation(animation)
    data.setFormat(core.GeomVertexFormat.registerFormat(layout))

    table, rows = core.TransformBlendTable(), []
    different, which = np.unique(np.hstack([joints, weights]), axis=0, return_inverse=True)
    for row in different.tolist():
        blend = core.TransformBlend()
        for joint, weight in zip(row[: len(row) // 2], row[len(row) // 2 :], strict=True):
            blend.addTransform(moves[int(joint)], weight)
        rows.append(table.addBlend(blend))
    table.setRows(core.SparseArray.lowerOn(len(joints)))
    data.setTransformBlendTable(table)
    data.modifyArrayHandle(1).copyDataFrom(np.array(rows, "u4")[which].tobytes())
