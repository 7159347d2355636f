"""Builds the triangle tree."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from footwork.collision.box_tree import BoxTree, arrange, new_box_tree
from footwork.collision.shapes import Triangle
from footwork.collision.tree import ALL, WIDTH, Node, Tree
from footwork.jit import Table
from footwork.math.rotations import Floats
from footwork.math.vec3 import TINY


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
    return Tree.new(nodes=as_nodes(boxes, used), triangles=stored)


def as_nodes(boxes: BoxTree, used: int) -> Table[Node]:
    """Each has up to eight branches of the binary tree for its children, or as many items."""
    branches, items = boxes.branches.array[:used], boxes.items.array
    rows, parents, slots, is_leaf, children = _generations(branches)
    nodes, is_there = Table(Node, len(rows)), children >= 0
    made, firsts = nodes.array, np.cumsum(is_there.sum(axis=1) * ~is_leaf)
    made["first"] = np.where(is_leaf, children[:, 0], firsts + 1 - is_there.sum(axis=1))
    made["is_leaf"], made["children"] = is_leaf, is_there @ (1 << np.arange(WIDTH))
    made["parent"], made["later"] = parents, ALL & -(2 << slots)
    for side, outward in (("low", -np.inf), ("high", np.inf)):
        corners = np.empty((len(rows), WIDTH, 3), np.float32)
        corners[is_leaf] = items["box"][side][children[is_leaf]]
        corners[~is_leaf] = branches["box"][side][children[~is_leaf]]
        corners = np.nextafter(corners, np.float32(outward))
        for column, axis in enumerate("xyz"):
            made[axis][side]["lanes"]["value"] = corners[..., column]
    return nodes


def _generations(branches: NDArray[np.void]) -> list[NDArray[Any]]:
    """Breadth first: each node's branch, parent, place there, kind, and children or else -1."""
    starts, stops = branches["start"], branches["stop"]
    rows = np.zeros(min(len(branches), 1), np.intp)
    parents, slots, count, found = rows - 1, rows, 0, list[tuple[Any, ...]]()
    while len(rows) or not found:
        children = _children_of(branches, rows)
        is_leaf, own = stops[rows] - starts[rows] <= WIDTH, starts[rows, None] + np.arange(WIDTH)
        children[is_leaf] = np.where(own < stops[rows, None], own, -1)[is_leaf]
        found.append((rows, parents, slots, is_leaf, children))
        parents, slots = np.nonzero((children >= 0) & ~is_leaf[:, None])
        count, rows, parents = count + len(rows), children[parents, slots], parents + count
    return [np.concatenate(column) for column in zip(*found, strict=True)]


def _children_of(branches: NDArray[np.void], rows: NDArray[np.intp]) -> NDArray[np.intp]:
    """(rows, WIDTH), in order and filled up with -1. The largest is split until there are eight."""
    children, each = np.full((len(rows), WIDTH), -1), np.arange(len(rows))
    areas = np.zeros(children.shape)
    children[:, 0], areas[:, 0] = rows, _areas_to_split(branches[rows])
    for place in range(1, WIDTH):
        each = each[areas[each].any(axis=1)]
        largest = areas[each].argmax(axis=1)
        first = children[each, largest] + 1
        for column, half in ((largest, first), (place, branches["link"][first])):
            children[each, column], areas[each, column] = half, _areas_to_split(branches[half])
    in_order = np.sort(np.where(children < 0, len(branches), children), axis=1)
    return np.where(in_order < len(branches), in_order, -1)


def _areas_to_split(branches: NDArray[np.void]) -> Floats:
    """Zero for a branch that fits in a leaf, and for no other."""
    x, y, z = (branches["box"]["high"] - branches["box"]["low"]).T
    return np.where(branches["stop"] - branches["start"] > WIDTH, x * y + y * z + z * x + TINY, 0.0)
