"""Points on a posed body's soles, hands and head, and how deep they are in a level."""

import itertools

import numpy as np

from footwork.level.level import Level
from footwork.math import quaternions
from footwork.math.rotations import Floats
from footwork.rig import extremities
from footwork.rig.joints import Pose
from footwork.rig.skeleton import Skeleton
from footwork.rig.skin import skinned

_WAYS = quaternions.unit(np.array([w for w in itertools.product(range(-2, 3), repeat=3) if any(w)]))
_WAYS_OUT = quaternions.unit(
    np.array([w for w in itertools.product((-1, 0, 1), repeat=3) if any(w)])
)


def points_on(skeleton: Skeleton, joint: int, pose: Pose) -> Floats:
    """(frames, points, 3): the outermost vertices of an ankle's, a hand's or the head's skin."""
    stance, found = quaternions.to_matrices(*extremities.stance_pose(skeleton)), []
    matrices = quaternions.to_matrices(*pose)
    for mesh in extremities.meshes_of(skeleton, joint):
        own = np.flatnonzero(extremities.vertices_of(skeleton, mesh, joint))
        reach, main = skinned(mesh, stance)[own] @ _WAYS.T, mesh.weights[own].argmax(axis=1)
        is_its_own = mesh.joints[own, main] == joint  # A sole bends, so each half has its own.
        halves = [np.where(half[:, None], reach, -np.inf) for half in (is_its_own, ~is_its_own)]
        own = own[np.unique(np.argmax(halves, axis=1))]
        moves = (matrices @ mesh.bind)[:, mesh.joints[own], :3]
        corners = np.pad(mesh.vertices[own], ((0, 0), (0, 1)), constant_values=1)
        found.append(np.einsum("fvwij,vw,vj->fvi", moves, mesh.weights[own], corners))
    return np.concatenate(found, axis=1) if found else _bare_points(skeleton, joint, pose)


def _bare_points(skeleton: Skeleton, joint: int, pose: Pose) -> Floats:
    """With no skin: the corners of a sole's two halves, and round shapes for the rest."""
    turns = quaternions.multiply(pose[1], quaternions.inverse(skeleton._stance.turns))

    def placed(origin: int, turned_by: int, points: Floats) -> Floats:
        return pose[0][:, origin, None] + quaternions.rotate(turns[:, turned_by, None], points)

    for side, leg in enumerate(skeleton.legs):
        if joint == leg.ankle:
            (right, bottom, back), (left, _, front) = extremities.foot_of(skeleton, side)
            heel, ball, tip = (
                np.array([(x, bottom, z) for x in (left, right)]) for z in (back, 0, front)
            )
            rear = placed(leg.toe, leg.ankle, np.vstack([heel, (heel + ball) / 2]))
            return np.concatenate([rear, placed(leg.toe, leg.toe, np.vstack([ball, tip]))], axis=1)
    if joint == skeleton.humanoid.get("head"):
        low, high = extremities.head_of(skeleton, joint)
    else:
        outward = 1 if joint == skeleton.humanoid["left_hand"] else -1
        low, high = extremities.hand_of(skeleton, joint, outward)
    return placed(joint, joint, (low + high) / 2 + (high - low) / 2 * _WAYS_OUT)


def depths_in(level: Level, points: Floats, outside: Floats) -> Floats:
    """Of the deepest in each frame, from the nearest surface. `outside` is a clear place near it.

    A point is inside if the line to it from there, or from above, crosses one surface.
    """
    flat = points.reshape(-1, 3)
    depths = np.full(len(flat), np.inf)
    for start in (outside.repeat(points.shape[1], axis=0), flat + (0, 0.3, 0)):
        ways, lengths = quaternions.unit(flat - start), np.linalg.norm(flat - start, axis=1)
        there, back = level.raycast_many(start, ways), level.raycast_many(flat, -ways)
        crosses_one = there.found & back.found
        crosses_one[crosses_one] = (
            np.abs(there.distance + back.distance - lengths)[crosses_one] < 1e-6
        )
        depths = np.minimum(depths, np.where(crosses_one, back.distance, np.inf))
    is_inside = np.isfinite(depths)
    for way in _WAYS_OUT[_WAYS_OUT[:, 1] >= 0] if is_inside.any() else ():  # Not down, to a floor.
        hits = level.raycast_many(flat[is_inside], way)
        depths[is_inside] = np.minimum(
            depths[is_inside], np.where(hits.found, hits.distance, np.inf)
        )
    depths[~is_inside] = 0
    return np.asarray(depths.reshape(points.shape[:2]).max(axis=1))


def heights_over(level: Level, points: Floats) -> Floats:
    """Of the lowest in each frame, over the ground under it."""
    hits = level.raycast_many(points.reshape(-1, 3) + (0, 0.05, 0), (0, -1, 0))
    heights = np.where(hits.found, hits.distance - 0.05, np.inf).reshape(points.shape[:2])
    return np.asarray(np.maximum(heights.min(axis=1), 0))
