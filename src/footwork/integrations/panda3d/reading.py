"""Takes the triangles out of a scene graph."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from panda3d import core

from footwork import checks
from footwork.errors import InputError
from footwork.formats.mesh import Part
from footwork.integrations.panda3d.nodes import checked_node
from footwork.level.level import Level
from footwork.math import Vec3, portable
from footwork.math.rotations import Axis, Floats
from footwork.rig.flesh import capsule_mesh

_BOX = np.array([(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)])
_BOX_SIDES = np.array(
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
)
_PLANE_REACH = 10_000.0  # In m.


def level_from(
    node: Any, *, source: Literal["visible", "collision"] = "visible", up: Axis = "z"
) -> Level:
    """The level that a `NodePath` and all under it make, as they now stand in the scene.

    It is made of the `visible` meshes, or of the `collision` solids. Objects are named after their
    nodes, and a node's tag `surface` names its surface. A unit is a metre.
    """
    checked_node(node, "node")
    is_visible = checks.choice(source, "source", ("visible", "collision")) == "visible"
    kind, parts = core.GeomNode if is_visible else core.CollisionNode, []
    for each in [node, *node.findAllMatches("**/*")]:
        if isinstance(each.node(), kind) and not (is_visible and _is_unseen(each)):
            own = np.concatenate([np.zeros((0, 3, 3)), *triangles_of(each.node())])
            corners = transformed(own, each.getMat(core.NodePath()))
            parts.append(Part(corners, each.getName(), each.getNetTag("surface")))
    if not any(len(part.triangles) for part in parts):
        raise InputError(f"{node.getName()!r} has no {source} triangles")
    return Level(parts, up)


def _is_unseen(node: Any) -> bool:
    """Hidden, or one of a model's coarser levels of detail."""
    for each in node.getAncestors():
        parent = each.getParent()
        if not parent.isEmpty() and isinstance(lod := parent.node(), core.LODNode):
            nearest = min(range(lod.getNumSwitches()), key=lod.getOut, default=0)
            if lod.findChild(each.node()) != nearest:
                return True
    return bool(node.isHidden())


def transformed(points: Floats, matrix: Any) -> Floats:
    rows = np.array(matrix, float)
    return np.asarray(portable.transformed(rows[:3, :3].T, points) + rows[3, :3])


def triangles_of(node: Any) -> Iterator[Floats]:
    """Of a `GeomNode` or a `CollisionNode`, in its own coordinates."""
    if isinstance(node, core.CollisionNode):
        yield from (_solid(solid) for solid in node.getSolids() if solid.isTangible())
        return
    for geom in node.getGeoms():
        if geom.getPrimitiveType() == core.Geom.PT_polygons:
            vertices = _vertices(geom.getVertexData())
            for primitive in geom.decompose().getPrimitives():
                yield vertices[np.array(primitive.getVertexList(), int).reshape(-1, 3)]


def _vertices(data: Any) -> Floats:
    column = core.GeomVertexArrayFormat("vertex", 3, core.Geom.NT_float32, core.Geom.C_point)
    plain = data.convertTo(core.GeomVertexFormat.registerFormat(column))
    return np.frombuffer(plain.getArray(0).getHandle().getData(), "f4").reshape(-1, 3).astype(float)


def _solid(solid: Any) -> Floats:
    if isinstance(solid, core.CollisionBox):
        corners = np.where(_BOX, np.array(solid.max, float), np.array(solid.min, float))
        return np.asarray(corners[_BOX_SIDES[:, (0, 1, 2, 0, 2, 3)].reshape(-1, 3)])
    if isinstance(solid, core.CollisionPolygon):
        return _fan(np.array(solid.points, float))
    if isinstance(solid, core.CollisionPlane):
        normal = Vec3(*solid.normal)
        across = normal.cross(np.eye(3)[np.abs(normal).argmin()]).unit() * _PLANE_REACH
        along = normal.cross(across)
        return _fan(np.array([across, along, -across, -along]) - normal * solid.plane[3])
    if isinstance(solid, core.CollisionSphere | core.CollisionCapsule):
        is_sphere = isinstance(solid, core.CollisionSphere)
        ends = np.array([solid.center] * 2 if is_sphere else [solid.point_a, solid.point_b], float)
        points, _, faces = capsule_mesh(ends[0], ends[1], solid.radius, solid.radius)
        return np.asarray(points[faces])
    if isinstance(solid, core.CollisionFloorMesh):
        return np.take(solid.vertices, np.array(solid.triangles, int).reshape(-1, 3), axis=0)
    return np.zeros((0, 3, 3))  # Rays and lines, which only look for things.


def _fan(outline: Floats) -> Floats:
    return np.stack(np.broadcast_arrays(outline[0], outline[1:-1], outline[2:]), axis=1)
