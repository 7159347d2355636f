"""Builds the triangle tree."""

import numpy as np

from footwork.collision.box_tree import LEAF_SIZE, Branch, arrange, new_box_tree
from footwork.collision.shapes import Triangle
from footwork.collision.tree import Node, Tree
from footwork.jit import Table
from footwork.math.rotations import Floats


def build_tree(triangles: Floats, normals: Floats) -> Tree:
    """A tree over (n, 3, 3) triangles with their unit normals."""
    count = len(triangles)
    a, b, c = triangles[:, 0], triangles[:, 1], triangles[:, 2]
    boxes = new_box_tree(count)
    items = boxes.items
    items.array["box"]["low"][:count] = np.minimum(np.minimum(a, b), c)
    items.array["box"]["high"][:count] = np.maximum(np.maximum(a, b), c)
    items.array["index"] = np.arange(count + 1)
    used = arrange(boxes) if count else 0

    order = items.array["index"][:count].copy()
    stored = Table(Triangle, count)
    for field, values in {"a": a, "b": b, "c": c, "normal": normals}.items():
        stored.array[field] = values[order]
    stored.array["index"] = order
    return Tree.new(nodes=_as_nodes(boxes.branches, used), triangles=stored)


def _as_nodes(branches: Table[Branch], used: int) -> Table[Node]:
    made, nodes = branches.array[:used], Table(Node, used)
    for side, outward in (("low", -np.inf), ("high", np.inf)):
        corners = np.nextafter(made["box"][side].astype(np.float32), np.float32(outward))
        for column, axis in enumerate("xyz"):
            nodes.array[f"{side}_{axis}"] = corners[:, column]
    size = made["stop"] - made["start"]
    nodes.array["count"] = np.where(size <= LEAF_SIZE, size, 0)
    nodes.array["link"] = np.where(size <= LEAF_SIZE, made["start"], made["link"])
    return nodes
