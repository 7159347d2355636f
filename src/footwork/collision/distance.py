"""Closest points of a capsule and a triangle: the one test that all others are built on."""

from footwork.collision.shapes import Capsule, Contact, Triangle
from footwork.jit import inlined, outlined, routine
from footwork.math import Vec3
from footwork.math.vec3 import TINY

_ROUNDING = 1e-12


@inlined
def _from_segment(offset: Vec3, segment: Vec3) -> Vec3:
    """The way from a segment to a point that is `offset` from the segment's start."""
    share = offset.dot(segment) / max(segment.dot(segment), TINY)
    return offset - segment * min(max(share, 0.0), 1.0)


@inlined
def _shorter(first: Vec3, second: Vec3) -> Vec3:
    return first if first.dot(first) <= second.dot(second) else second


@inlined
def is_over(triangle: Triangle, point: Vec3) -> bool:
    a, b, c, normal = triangle.a, triangle.b, triangle.c, triangle.normal
    return (
        ((b - a).cross(point - a).dot(normal) >= 0.0)
        & ((c - b).cross(point - b).dot(normal) >= 0.0)
        & ((a - c).cross(point - c).dot(normal) >= 0.0)
    )


@inlined
def from_triangle(triangle: Triangle, point: Vec3) -> Vec3:
    """The shortest way from a triangle to a point."""
    a, b, c = triangle.a, triangle.b, triangle.c
    if is_over(triangle, point):
        return triangle.normal * (point - a).dot(triangle.normal)
    from_edge = _shorter(_from_segment(point - a, b - a), _from_segment(point - b, c - b))
    return _shorter(from_edge, _from_segment(point - c, a - c))


@routine
def across_edge(capsule: Capsule, start: Vec3, end: Vec3) -> tuple[Vec3, float]:
    """The shortest way from an edge to the capsule's axis, and how far up the axis it arrives."""
    edge, axis, offset = end - start, capsule.axis, capsule.base - start
    square = axis.cross(edge)
    share = square.dot(edge.cross(offset)) / max(square.dot(square), TINY)
    on_axis = offset + axis * min(max(share, 0.0), 1.0)
    on_edge = on_axis - _from_segment(on_axis, edge)
    way = -_from_segment(on_edge - offset, axis)
    return way, (on_edge + way - offset).dot(axis) / max(axis.dot(axis), TINY)


@outlined
def _contact_above_base(capsule: Capsule, triangle: Triangle, from_base: Vec3) -> Contact:
    base, axis = capsule.base, capsule.axis
    normal = triangle.normal
    if (base + axis * 0.5 - triangle.a).dot(normal) < 0.0:
        normal = -normal
    base_height = (base - triangle.a).dot(normal)
    tip_height = base_height + axis.dot(normal)
    depth = -min(base_height, tip_height)

    way, share = from_base, 0.0
    from_tip = from_triangle(triangle, base + axis)
    if from_tip.dot(from_tip) < way.dot(way):
        way, share = from_tip, 1.0
    start, end, following = triangle.a, triangle.b, triangle.c
    for _ in range(3):
        from_edge, edge_share = across_edge(capsule, start, end)
        if from_edge.dot(from_edge) < way.dot(way):
            way, share = from_edge, edge_share
        start, end, following = end, following, start

    distance = way.length()
    if depth > 0.0:
        crossing = base_height / (base_height - tip_height)
        if is_over(triangle, base + axis * crossing):
            distance, share = 0.0, crossing
    if distance <= _ROUNDING:
        # The axis meets the triangle: the way out is to the side that holds most of it.
        return Contact(-depth - capsule.radius, normal, base + axis * share)
    return Contact(distance - capsule.radius, way / distance, base + axis * share - way)


@inlined
def contact(capsule: Capsule, triangle: Triangle) -> Contact:
    """Where a triangle and a capsule are nearest, and how near."""
    way = from_triangle(triangle, capsule.base)
    distance = way.length()
    # Distance is convex along the axis: if it grows from the base, the base is nearest.
    if distance > _ROUNDING and way.dot(capsule.axis) >= -_ROUNDING * distance:
        return Contact(distance - capsule.radius, way * (1.0 / distance), capsule.base - way)
    return _contact_above_base(capsule, triangle, way)
