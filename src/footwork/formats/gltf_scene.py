"""The triangles and lines of a glTF file's default scene, in the scene's own coordinates."""

import functools
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from footwork import files
from footwork.errors import InputError
from footwork.formats.gltf import Gltf, pick, validated
from footwork.formats.gltf_keys import PATHS, channels_of, sampled, timing
from footwork.formats.gltf_schema import Document, Instancing, Node, Primitive
from footwork.formats.gltf_skins import influences, inverse_binds
from footwork.formats.mesh import MOST_TRIANGLES, PROPERTY_PREFIX, Lines, MeshFile, Part, PlacedNode
from footwork.math import quaternions
from footwork.math.portable import determinant, product, transformed
from footwork.math.rotations import Floats, quaternion_matrix

_POINTS, _LINES, _LINE_LOOP, _LINE_STRIP, _TRIANGLES, _STRIP, _FAN = range(7)
_DEEPEST = 1000
_MOST_PRIMITIVES = 1_000_000  # As placed.
_MOST_ANCESTORS = 20_000_000  # Of all nodes, or of all placed primitives.
_LARGEST = 1e30  # In a matrix. Its products and its determinant are then finite.
_UNMOVED = np.eye(4)
_INSTANCING = "EXT_mesh_gpu_instancing"

Placed = tuple[tuple[int, ...], Node, Floats]
"""A node's own and its ancestors' indices, the node, and its matrix to the scene."""


def read_gltf(gltf: Gltf) -> MeshFile:
    document, parts, nodes, lines = gltf.document, [], [], []
    placed = list(placed_nodes(document))
    _check_size(gltf, placed)
    matrices_of = {lineage[0]: matrix for lineage, _, matrix in placed}

    @functools.cache
    def shapes_of(mesh: int, weights: tuple[float, ...], skin: int | None) -> list[Floats]:
        moves = None if skin is None else _skin_moves(gltf, skin, matrices_of)
        return [_elements(gltf, each, weights, moves) for each in document.meshes[mesh].primitives]

    for lineage, node, matrix in placed:
        mesh = None if node.mesh is None else pick(document.meshes, node.mesh, "mesh")
        nodes.append(
            PlacedNode(
                lineage[0],
                node.name or (mesh and mesh.name) or f"node {lineage[0]}",
                lineage[1:],
                matrix,
                _properties(mesh) | _properties(node),
                _turn_of_instance(document, lineage, matrices_of),
                functools.partial(_keyframes, gltf, lineage),
            )
        )
        if node.mesh is None or mesh is None:
            continue
        name = name_of(document, lineage)
        with files.naming(f"object {name!r}"):
            # A skinned mesh is placed by its joints alone.
            matrices = product(matrix if node.skin is None else _UNMOVED, _instances(gltf, node))
            shapes = shapes_of(node.mesh, tuple(node.weights or mesh.weights), node.skin)
        for primitive, shape in zip(mesh.primitives, shapes, strict=True):
            if shape.shape[1] == 2:
                lines.append(Lines(_placed(shape, matrices), lineage))
                continue
            material = document.materials[primitive.material :][:1]
            material = [] if primitive.material is None else material
            called = "".join(each.name or "" for each in material)
            marked = [(called, own) for each in material if (own := _properties(each))]
            surface = _surface_tag([node, mesh, *material]) or called
            part = Part(_placed(shape, matrices), name, surface, nodes=lineage)
            part = part._replace(alias=nodes[-1].name, source=(primitive, matrices))
            parts.append(part._replace(material=marked[0]) if marked else part)
    return MeshFile(parts, nodes, tuple(lines))


def name_of(document: Document, lineage: tuple[int, ...]) -> str:
    """Of a node with a mesh. Optimisers move meshes to children that have no names."""
    node, *above = (document.nodes[index] for index in lineage)
    own = node.mesh is not None and pick(document.meshes, node.mesh, "mesh").name
    wrappers = [each.name for each in above[:1] if len(each.children) == 1 and each.mesh is None]
    names = [node.name, *wrappers, own, *(each.name for each in above)]
    return next(filter(None, names), f"node {lineage[0]}")  # type: ignore[return-value]


def _turn_of_instance(
    document: Document, lineage: tuple[int, ...], matrices: dict[int, Floats]
) -> Floats:
    """That of the nearest plain empty above it, as which a collection's instance comes."""
    if not _properties(document.nodes[lineage[0]]) and document.nodes[lineage[0]].mesh is None:
        return _UNMOVED[:3, :3]
    for index in lineage[1:]:
        if document.nodes[index].mesh is None and not _properties(document.nodes[index]):
            return quaternions.unit(matrices[index][:3, :3].T).T
    return _UNMOVED[:3, :3]


def _keyframes(gltf: Gltf, lineage: tuple[int, ...]) -> tuple[Floats, Floats] | None:
    if not (channels := channels_of(gltf.document.animations[::-1], lineage)):
        return None
    times, matrices = np.linspace(*timing(gltf, channels, len(lineage))), _UNMOVED[None]
    for index in lineage[::-1]:
        node = gltf.document.nodes[index]
        own = [
            sampled(gltf, channels[index, path], times, path == "rotation")
            if (index, path) in channels
            else np.array([getattr(node, path)])
            for path in PATHS
        ]
        matrices = product(matrices, local_matrix(node) if node.matrix else _matrices(*own))
    return times - times[0], np.broadcast_to(matrices, (len(times), 4, 4))


def _skin_moves(gltf: Gltf, index: int, matrices: dict[int, Floats]) -> Floats:
    skin = pick(gltf.document.skins, index, "skin")
    if not skin.joints or not matrices.keys() >= set(skin.joints):
        raise InputError("its skin has joints that are not in the scene")
    return product(np.array([matrices[joint] for joint in skin.joints]), inverse_binds(gltf, skin))


def _check_size(gltf: Gltf, placed: list[Placed]) -> None:
    """By the counts alone, before anything is read."""
    triangles = primitives = ancestors = 0

    @functools.cache
    def size_of(mesh: int) -> tuple[int, int]:
        each = pick(gltf.document.meshes, mesh, "mesh").primitives
        return max(sum(element_count(gltf, primitive) for primitive in each), 1), len(each)

    for lineage, node, _ in placed:
        if node.mesh is not None:
            with files.naming(f"node {lineage[0]}"):
                elements, count = size_of(node.mesh)
                triangles += elements * max(_instancing(gltf, node)[1], 1)
            primitives, ancestors = primitives + count, ancestors + count * len(lineage)
    for total, most, what in (
        (triangles, MOST_TRIANGLES, "triangles"),
        (primitives, _MOST_PRIMITIVES, "primitives"),
        (ancestors, _MOST_ANCESTORS, "ancestors of primitives"),
    ):
        if total > most:
            raise InputError(f"its scene has {total:,} {what}, past the limit of {most:,}")


def element_count(gltf: Gltf, primitive: Primitive) -> int:
    """How many triangles or lines it has, to within two."""
    if primitive.mode == _POINTS or "POSITION" not in primitive.attributes:
        return 0
    order = primitive.attributes["POSITION"] if primitive.indices is None else primitive.indices
    return gltf.count(order) // {_LINES: 2, _TRIANGLES: 3}.get(primitive.mode, 1)


def _properties(item: Any) -> dict[str, Any]:
    extras = item.extras if item and isinstance(item.extras, dict) else {}
    named = {key.strip().lower(): value for key, value in extras.items()}
    return {
        key.removeprefix(PROPERTY_PREFIX): value
        for key, value in named.items()
        if key.startswith(PROPERTY_PREFIX)
    }


def _surface_tag(items: list[Any]) -> str:
    """The first that is given as a custom property."""
    tags = [_properties(item).get("surface") for item in items]
    return next((str(tag) for tag in tags if tag), "")


def placed_nodes(document: Document) -> Iterator[Placed]:
    """The default scene's nodes, parents first."""
    roots = _roots(document)
    if document.scenes:
        roots = pick(document.scenes, document.scene, "scene").nodes
    waiting: list[tuple[int, tuple[int, ...], Floats]] = [(n, (), _UNMOVED) for n in roots[::-1]]
    seen, ancestors = set(), 0
    while waiting:
        index, above, parent = waiting.pop()
        node, lineage = pick(document.nodes, index, "node"), (index, *above)
        if len(lineage) > _DEEPEST:
            raise InputError(f"node {index} is nested over {_DEEPEST:,} deep")
        if (ancestors := ancestors + len(above)) > _MOST_ANCESTORS:
            raise InputError(f"its nodes have over {_MOST_ANCESTORS:,} ancestors in all")
        if index in seen:
            raise InputError(f"node {index} is in the scene twice")
        seen.add(index)
        with files.naming(f"node {index}"):
            matrix = product(parent, local_matrix(node))
            if not (np.abs(matrix) <= _LARGEST).all():
                raise InputError(f"its scale or its place is past {_LARGEST:g}")
        yield lineage, node, matrix
        waiting += [(child, lineage, matrix) for child in reversed(node.children)]


def _roots(document: Document) -> list[int]:
    """The nodes with no parent. All others must hang from them, each in one place."""
    children = Counter(child for node in document.nodes for child in node.children)
    roots = [index for index in range(len(document.nodes)) if index not in children]
    for child, parents in children.items():
        if parents > 1:
            raise InputError(f"node {child} is its own ancestor, or has two parents")
    reached = list(roots)
    for index in reached:
        reached += pick(document.nodes, index, "node").children
    for index in sorted(children.keys() - reached)[:1]:
        raise InputError(f"node {index} is its own ancestor, or is below one that is")
    return roots


def local_matrix(node: Node) -> Floats:
    if node.matrix is not None:
        matrix = np.reshape(node.matrix, (4, 4)).T
        if np.abs(matrix[3] - _UNMOVED[3]).max() > 1e-4:
            raise InputError("its matrix has perspective; is it stored by rows, not by columns?")
        return np.vstack([matrix[:3], _UNMOVED[3]])
    if not node.model_fields_set & {"translation", "rotation", "scale"}:
        return _UNMOVED
    return np.asarray(
        _matrices(*map(np.atleast_2d, (node.translation, node.rotation, node.scale)))[0]
    )


def _matrices(translations: Floats, rotations: Floats, scales: Floats) -> Floats:
    if not np.linalg.norm(rotations, axis=1).all():
        raise InputError("a rotation is a quaternion of length zero")
    matrices = np.tile(np.eye(4), (max(map(len, (translations, rotations, scales))), 1, 1))
    matrices[:, :3, :3] = quaternion_matrix(rotations) * scales[:, None, :]
    matrices[:, :3, 3] = translations
    return matrices


def _instancing(gltf: Gltf, node: Node) -> tuple[dict[str, int], int]:
    """The accessors that place a node's copies, and how many copies there are."""
    if _INSTANCING not in node.extensions:
        return {}, 1
    given = validated(Instancing, node.extensions[_INSTANCING]).attributes
    counts = set(map(gltf.count, given.values()))
    if len(counts) != 1:
        raise InputError("its instances' attributes differ in length")
    return given, counts.pop()


def _instances(gltf: Gltf, node: Node) -> Floats:
    given, count = _instancing(gltf, node)
    if not given or not count:
        return _UNMOVED[None][:count]
    gltf.spend(16 * count)
    defaults = {"TRANSLATION": [0.0] * 3, "ROTATION": [0.0, 0.0, 0.0, 1.0], "SCALE": [1.0] * 3}
    return _matrices(
        *(
            gltf.floats(given[name], f"VEC{len(default)}") if name in given else np.array([default])
            for name, default in defaults.items()
        )
    )


def _placed(elements: Floats, matrices: Floats) -> Floats:
    linear = matrices[:, :3, :3]
    points = transformed(linear[:, None], elements.reshape(-1, 3)) + matrices[:, None, :3, 3]
    copies = points.reshape(len(matrices), *elements.shape)
    mirrored = (determinant(linear) < 0) & (elements.shape[1] == 3)
    copies[mirrored] = copies[mirrored][:, :, ::-1]  # So that the same side stays the front.
    return np.asarray(copies.reshape(-1, *elements.shape[1:]))


def _elements(
    gltf: Gltf, primitive: Primitive, weights: tuple[float, ...], moves: Floats | None
) -> Floats:
    """Triangles (n, 3, 3), or line segments (n, 2, 3)."""
    if primitive.mode == _POINTS or "POSITION" not in primitive.attributes:
        return np.zeros((0, 3, 3))
    vertices = gltf.floats(primitive.attributes["POSITION"], "VEC3")
    for weight, target in zip(weights, primitive.targets, strict=False):
        if weight and "POSITION" in target:
            offsets = gltf.floats(target["POSITION"], "VEC3")
            if offsets.shape != vertices.shape:
                raise InputError("a morph target differs in length from its mesh")
            gltf.spend(offsets.size)
            vertices = vertices + weight * offsets
    if moves is not None and (bound := influences(gltf, primitive)):
        gltf.spend(3 * bound[0].size)
        own = moves[:, :3].take(bound[0], axis=0, mode="clip")
        moved = transformed(own[..., :3], vertices[:, None]) + own[..., 3]
        vertices = (moved * bound[1][..., None]).sum(axis=1)
    return vertices[element_indices(gltf, primitive, len(vertices))]


def element_indices(gltf: Gltf, primitive: Primitive, count: int) -> np.typing.NDArray[np.int64]:
    """The corners of each triangle or line, among `count` vertices."""
    order = np.arange(count) if primitive.indices is None else gltf.indices(primitive.indices)
    for bad in order[(order < 0) | (order >= count)][:1]:
        raise InputError(f"vertex index {bad} is out of range, as there are {count} vertices")
    if primitive.mode in (_LINES, _TRIANGLES):
        size, what = (2, "lines") if primitive.mode == _LINES else (3, "triangles")
        if len(order) % size:
            raise InputError(f"{len(order)} corners do not make whole {what}")
        return order.reshape(-1, size)
    if primitive.mode < _TRIANGLES:
        ends = np.stack([order, np.roll(order, -1)], axis=1)
        return ends if primitive.mode == _LINE_LOOP else ends[:-1]
    first = np.arange(len(order) - 2)
    if primitive.mode == _STRIP:
        corners = [first, first + 1 + first % 2, first + 2 - first % 2]
    else:
        corners = [first + 1, first + 2, first * 0]
    return order[np.stack(corners, axis=1)]
