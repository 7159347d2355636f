"""Panda3D's geometry, from arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from panda3d import core

from footwork.rig.flesh import capsule_mesh

_COLUMNS = {
    "vertex": core.Geom.C_point,
    "normal": core.Geom.C_normal,
    "color": core.Geom.C_color,
    "texcoord": core.Geom.C_texcoord,
}


def mesh_node(name: str, faces: ArrayLike, **columns: ArrayLike) -> Any:
    node = core.GeomNode(name)
    node.addGeom(geom_of(vertex_data(**columns), faces))
    return core.NodePath(node)


def sphere_node(radius: float) -> Any:
    points, normals, faces = capsule_mesh(np.zeros(3), np.zeros(3), radius, radius)
    return mesh_node("sphere", faces, vertex=points, normal=normals)


def vertex_data(**columns: ArrayLike) -> Any:
    """From an (n, size) array for each of `vertex`, `normal`, `color` and `texcoord` given."""
    layout, arrays = core.GeomVertexArrayFormat(), [np.asarray(each) for each in columns.values()]
    for name, array in zip(columns, arrays, strict=True):
        layout.addColumn(name, array.shape[1], core.Geom.NT_float32, _COLUMNS[name])
    data = core.GeomVertexData(
        "", core.GeomVertexFormat.registerFormat(layout), core.Geom.UH_static
    )
    data.modifyArrayHandle(0).copyDataFrom(np.hstack(arrays).astype("f4").tobytes())
    return data


def geom_of(data: Any, faces: ArrayLike) -> Any:
    triangles, geom = core.GeomTriangles(core.Geom.UH_static), core.Geom(data)
    triangles.setIndexType(core.Geom.NT_uint32)
    triangles.modifyVertices().modifyHandle().copyDataFrom(np.asarray(faces, "u4").tobytes())
    geom.addPrimitive(triangles)
    return geom
