"""From a prop's triangles to the simplest shape that the solver can move in their place."""

import math
import weakref
from typing import Any, NamedTuple

import numpy as np

from footwork.collision.shapes import Box
from footwork.errors import InputError
from footwork.level.level import Level
from footwork.math import ZERO, Vec3
from footwork.math.portable import dot
from footwork.math.poses import Quaternion
from footwork.math.rotations import Floats

THINNEST, LONGEST = 0.005, 200.0  # In m.
MOST_PARTS = 256

_ROUNDNESS, _FULL, _HOLLOW = 0.02, 0.85, 0.02  # Shares of its radius, its volume and its size.


class PropShape(NamedTuple):
    """About its centre of mass, for a density of 1."""

    shape: Any
    offset: Vec3  # Of that shape's origin.
    center: Vec3  # In the prop's coordinates.
    volume: float
    inertia: Vec3
    inertia_axes: Quaternion
    bounds: Box
    radius: float
    is_round: bool
    has_faces: bool
    core: Vec3
    core_radius: float


class _Fit(NamedTuple):
    shape: Any
    core: Vec3
    core_radius: float
    half: Floats | None = None  # If it is larger than its triangles.


_KNOWN = weakref.WeakKeyDictionary[Level, dict[str, PropShape]]()


def solid_of(shape: Level, collider: str) -> PropShape:
    known = _KNOWN.setdefault(shape, {})
    if collider not in known:
        known[collider] = _solid_of(shape, collider)
    return known[collider]


def _solid_of(shape: Level, collider: str) -> PropShape:
    low, high = shape.bounds
    middle, half = (low + high) / 2, np.array(high - low) / 2
    points = np.unique(shape.triangles.reshape(-1, 3), axis=0) - middle
    if len(points) < 4 or _thickness(points) < THINNEST:
        raise InputError(
            f"a prop must be a solid at least {THINNEST} m thick, but its shape is flat"
        )
    if half.max() > LONGEST / 2:
        raise InputError(f"a prop can be {LONGEST:g} m long, not {2 * half.max():g}")
    kind = _likeliest(shape.triangles - middle, points, half) if collider == "auto" else collider
    fit = _parts(shape, middle) if kind == "parts" else _fitted(kind, points, half)
    own, half = fit.shape.mass_properties(1.0), half if fit.half is None else fit.half
    center, axes = Vec3(*own.local_com), own.principal_inertia_local_frame
    corners = points if fit.half is None else half * [(1, 1, 1), (-1, -1, -1)]
    radius = half[0] if kind == "sphere" else np.linalg.norm(corners - center, axis=1).max()
    return PropShape(
        fit.shape,
        -center,
        middle + center,
        own.mass,
        Vec3(*own.principal_inertia),
        Quaternion(axes.i, axes.j, axes.k, axes.w),
        Box(-Vec3(*half.tolist()) - center, Vec3(*half.tolist()) - center),
        float(radius),
        kind == "sphere",
        kind not in ("sphere", "capsule"),
        fit.core - center,
        fit.core_radius,
    )


def _thickness(points: Floats) -> float:
    """Across the plane of three that are far apart."""
    ways = points - points[np.linalg.norm(points - points[0], axis=1).argmax()]
    sides = np.cross(ways, ways[np.linalg.norm(ways, axis=1).argmax()])
    normal = Vec3(*sides[np.linalg.norm(sides, axis=1).argmax()].tolist()).unit()
    return float(np.ptp(dot(points, normal)))


def _hull(points: Floats) -> Any:
    from scipy.spatial import ConvexHull  # It is slow to import, and a box does without.

    return ConvexHull(points)


def _is_convex(triangles: Floats, hull: Any) -> bool:
    middles, planes = triangles.mean(axis=1)[:: len(triangles) // 2000 + 1], hull.equations
    depths = -(dot(middles[:, None], planes[:, :3]) + planes[:, 3]).max(axis=1)
    return bool(depths.max() < _HOLLOW * np.ptp(hull.points, axis=0).min())


def _spine(half: Floats) -> tuple[Floats, float]:
    """One end of a capsule's axis, and its radius."""
    radius = float(np.sort(half)[1])
    return np.eye(3)[half.argmax()] * (half.max() - radius), radius


def _likeliest(triangles: Floats, points: Floats, half: Floats) -> str:
    if len(points) == 8 and np.allclose(np.abs(points), half, rtol=0, atol=1e-6):
        return "box"
    hull, (end, radius) = _hull(points), _spine(half)
    if not _is_convex(triangles, hull):
        return "parts"
    if hull.volume > 0.999 * 8 * half.prod():
        return "box"
    gaps = np.linalg.norm(points - points.clip(-end, end), axis=1)
    volume = math.pi * radius**2 * (4 / 3 * radius + 2 * end.max())
    if np.abs(gaps - radius).max() < _ROUNDNESS * radius and hull.volume > _FULL * volume:
        return "sphere" if end.max() < _ROUNDNESS * radius else "capsule"
    return "hull"


def _fitted(kind: str, points: Floats, half: Floats) -> _Fit:
    from rapier3d import SharedShape

    if kind == "box":
        return _Fit(SharedShape.cuboid(*half), ZERO, float(half.min()), half)
    if kind == "sphere":
        return _Fit(SharedShape.ball(half.max()), ZERO, float(half.max()), np.full(3, half.max()))
    if kind == "capsule":
        end, radius = _spine(half)
        return _Fit(
            SharedShape.capsule(tuple(-end), tuple(end), radius), ZERO, radius, end + radius
        )
    hull = _hull(points)
    shape = SharedShape.convex_hull(points[hull.vertices].astype(np.float32))
    core, planes = Vec3(*shape.mass_properties(1.0).local_com), hull.equations
    return _Fit(shape, core, float(-(dot(planes[:, :3], core) + planes[:, 3]).max()))


def _parts(shape: Level, middle: Vec3) -> _Fit:
    """Its convex pieces are kept as they are. Only the others are cut up, which is approximate."""
    from rapier3d import Isometry3, SharedShape

    shells = [shell - middle for part in shape._split() for shell in _shells(part.triangles)]
    solids = [each for each in shells if _thickness(each.reshape(-1, 3)) >= THINNEST]
    is_whole = len(solids) <= MOST_PARTS and 2 * len(solids) > len(shells)
    clouds = []
    for shell in solids if is_whole else [shape.triangles - middle]:
        points, faces = np.unique(shell.reshape(-1, 3), axis=0, return_inverse=True)
        if _is_convex(shell, _hull(points)):
            clouds.append(points)
            continue
        mesh = points.astype(np.float32), faces.reshape(-1, 3).astype(np.uint32)
        cut: Any = SharedShape.convex_decomposition(*mesh).as_compound()
        clouds += [np.array(each.as_convex_polyhedron().points, float) for _, each in cut.shapes()]
    fits = [_fitted("hull", each, each) for each in clouds if _thickness(each) > 1e-4]
    _, core, radius, _ = max(fits, key=lambda fit: fit.core_radius)
    return _Fit(SharedShape.compound([(Isometry3(), fit.shape) for fit in fits]), core, radius)


def _shells(triangles: Floats) -> list[Floats]:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    if not len(triangles):
        return []
    points, faces = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)
    edges = faces.ravel(), np.roll(faces.reshape(-1, 3), 1, axis=1).ravel()
    graph = coo_array((np.ones(faces.size), edges), (len(points),) * 2)
    labels = connected_components(graph, directed=False)[1][faces.ravel()[::3]]
    return np.split(triangles[labels.argsort(stable=True)], np.bincount(labels).cumsum()[:-1])
