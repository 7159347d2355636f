"""A glTF file's skeleton, skin and animations.

Joints are rigid. A scale moves the joints below it, and at rest it is taken into the skin.
"""

import functools
import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from footwork import files
from footwork.errors import InputError
from footwork.formats import vrm
from footwork.formats.gltf import VISIBILITY, Gltf, pick, validated
from footwork.formats.gltf_keys import PATHS, channels_of, sampled, timing
from footwork.formats.gltf_scene import (
    element_count,
    element_indices,
    local_matrix,
    name_of,
    placed_nodes,
)
from footwork.formats.gltf_schema import Animation, Node, Primitive
from footwork.formats.gltf_skins import attribute, influences, inverse_binds, paint_of, uvs_of
from footwork.formats.motion import (
    About,
    Bones,
    Keys,
    MotionFile,
    SkinPart,
    StoredClip,
    check_size,
    distinct,
)
from footwork.formats.scaling import taken_apart, without_scale
from footwork.math import quaternions
from footwork.math.portable import determinant, product
from footwork.math.rotations import Floats

_COST_OF_A_PART = 1000  # In numbers, however small it is.


def read_gltf_rig(gltf: Gltf) -> MotionFile:
    rig, animations = _Rig(gltf), gltf.document.animations
    names = distinct([each.name or f"animation {i}" for i, each in enumerate(animations)])
    readers = [
        StoredClip(functools.partial(rig.frames, each), functools.partial(rig.keys, each))
        for each in animations
    ]
    return MotionFile(rig.bones(), dict(zip(names, readers, strict=True)))


class _Rig:
    def __init__(self, gltf: Gltf) -> None:
        self._gltf, placed = gltf, list(placed_nodes(gltf.document))
        self._lineages = {lineage[0]: lineage for lineage, _, _ in placed}
        self._matrices = {lineage[0]: matrix for lineage, _, matrix in placed}
        self._rows = {index: row for row, index in enumerate(self._joint_nodes())}
        check_size(1, len(self._rows))
        above = [(*self._lineages[index], -1)[1] for index in self._rows]
        self._parents = [self._rows.get(index, -1) for index in above]
        self._tops = np.array([self._matrices.get(index, np.eye(4)) for index in above])
        own = (_transform_of(gltf.document.nodes[index]) for index in self._rows)
        places, turns, sizes = (np.array(values, float)[None] for values in zip(*own, strict=True))
        self._rest = places, turns, sizes

    def bones(self) -> Bones:
        document, rows = self._gltf.document, self._rows
        offsets, rotations, stretches = without_scale(self._parents, *self._rest, self._tops)
        names = distinct([document.nodes[index].name or f"node {index}" for index in rows])
        to_joints = np.tile(np.eye(4), (len(rows), 1, 1))
        to_joints[:, :3, :3] = np.concatenate(stretches)
        skin = tuple(self._skin(to_joints))
        stated = vrm.stated_parts(document) | {
            ours["part"]: index
            for index in rows
            if isinstance(extras := document.nodes[index].extras, dict)
            and isinstance(ours := extras.get("footwork"), dict)
            and isinstance(ours.get("part"), str)
        }
        return Bones(
            names,
            self._parents,
            offsets[0],
            rotations[0],
            np.zeros((len(rows), 3)),
            skin,
            {part: names[rows[node]] for part, node in stated.items() if node in rows},
            tuple(self._gltf.notes),
        )

    def frames(self, animation: Animation) -> int:
        return timing(self._gltf, channels_of([animation], self._rows), len(self._rows))[2]

    def keys(self, animation: Animation) -> Keys:
        gltf, channels = self._gltf, channels_of([animation], self._rows)
        times = np.linspace(*timing(gltf, channels, len(self._rows)))
        pose = [np.tile(rest, (len(times), 1, 1)) for rest in self._rest]
        for (index, path), sampler in channels.items():
            values = sampled(gltf, sampler, times, path == "rotation")
            pose[PATHS.index(path)][:, self._rows[index]] = values
        changes = np.abs(pose[2] - self._rest[2]).max(axis=(0, 2))
        scaled = np.flatnonzero(changes > 0.02 * np.abs(pose[2]).max(axis=(0, 2)))
        names = [gltf.document.nodes[list(self._rows)[row]].name for row in scaled[:1]]
        rate = (len(times) - 1) / (times[-1] - times[0]) if len(times) > 1 else 30.0
        ours = animation.extras.get("footwork") if isinstance(animation.extras, dict) else None
        about = validated(About, {} if ours is None else ours)
        files.check_version(about.version, About().version)
        return Keys(
            *without_scale(self._parents, pose[0], pose[1], pose[2], self._tops)[:2],
            round(rate) if math.isclose(rate, round(rate), rel_tol=1e-5) else rate,
            tuple(f"the scaling of {name!r} moves its joints, but not its skin" for name in names),
            about,
        )

    def _joint_nodes(self) -> list[int]:
        """The skins' joints, with what is between them and what animates them; parents first."""
        document, nodes = self._gltf.document, self._lineages
        targets = {channel.target.node for each in document.animations for channel in each.channels}
        moved = {index for index in nodes if index in targets}
        joints = {joint for skin in document.skins for joint in skin.joints} & nodes.keys() or moved
        if not joints:
            raise InputError("it has no skin and no animation")
        chosen: set[int] = set()
        for joint in joints:
            last = max(i for i, node in enumerate(nodes[joint]) if node in joints or node in moved)
            chosen.update(nodes[joint][: last + 1])
        return [index for index in nodes if index in chosen]

    def _skin(self, to_joints: Floats) -> Iterator[SkinPart]:
        """Skinned meshes, and those that hang from a joint."""
        gltf, document, rows = self._gltf, self._gltf.document, self._rows
        for index, lineage in self._lineages.items():
            node, holder = document.nodes[index], next((n for n in lineage if n in rows), None)
            if node.mesh is None or (node.skin is None and holder is None):
                continue
            if any(
                document.nodes[n].extensions.get(VISIBILITY) == {"visible": False} for n in lineage
            ):
                continue
            gltf.spend(16 * len(rows))
            with files.naming(f"node {index}"):
                if node.skin is None:
                    assert holder is not None
                    below = (document.nodes[n] for n in lineage[: lineage.index(holder)][::-1])
                    joints, binds = [holder], product(np.eye(4), *map(local_matrix, below))
                else:
                    skin = pick(document.skins, node.skin, "skin")
                    if not skin.joints or not rows.keys() >= set(skin.joints):
                        raise InputError("its skin has joints that are not in the scene")
                    joints, binds = skin.joints, inverse_binds(gltf, skin)
                own, bind = (
                    np.array([rows[j] for j in joints]),
                    np.tile(np.eye(4), (len(rows), 1, 1)),
                )
                bind[own] = product(to_joints[own], binds)
                winding = self._winding(index, joints[0], binds.reshape(-1, 4, 4)[0])
                primitives = pick(document.meshes, node.mesh, "mesh").primitives
                gltf.spend(_COST_OF_A_PART * len(primitives))
                name = name_of(document, lineage)
                for each in primitives:
                    if each.mode >= 4 and "POSITION" in each.attributes:
                        part = _part(gltf, each, own, bind)
                        yield part._replace(name=name, faces=part.faces[:, ::winding])

    def _winding(self, node: int, joint: int, bind: Floats) -> int:
        """A mirrored node's faces run clockwise, though its joints may mirror nothing."""
        moved = product(self._matrices[joint], bind)
        own, by_joints = (determinant(each[:3, :3]) for each in (self._matrices[node], moved))
        return -1 if own < 0 < by_joints else 1


def _transform_of(node: Node) -> tuple[Floats, Floats, Floats]:
    if node.matrix is not None:
        return taken_apart(local_matrix(node))
    rotation = quaternions.unit(np.array(node.rotation))
    return np.array(node.translation), rotation, np.array(node.scale)


def _part(gltf: Gltf, primitive: Primitive, joints: NDArray[np.int64], bind: Floats) -> SkinPart:
    vertices = gltf.floats(primitive.attributes["POSITION"], "VEC3")
    gltf.spend(4 * len(vertices) + 3 * element_count(gltf, primitive))
    rigid = np.zeros((len(vertices), 4), np.int64), np.tile([1.0, 0, 0, 0], (len(vertices), 1))
    (slots, weights), (color, image, finish) = (
        influences(gltf, primitive) or rigid,
        paint_of(gltf, primitive),
    )
    is_textured = image or (finish and finish.images)
    return SkinPart(
        vertices,
        attribute(gltf, primitive, "NORMAL", "VEC3"),
        element_indices(gltf, primitive, len(vertices)),
        joints.take(slots, mode="clip"),
        weights,
        bind,
        color,
        uvs_of(gltf, primitive) if is_textured else None,
        image,
        finish=finish,
    )
