"""What Blender's exporter leaves for us: custom properties, keyframes, and planes of water."""

from collections.abc import Callable
from typing import Any

import numpy as np

from footwork import checks
from footwork.errors import InputError
from footwork.formats.mesh import PROPERTY_PREFIX, PlacedNode
from footwork.level.frames import Frame
from footwork.level.markup import PlatformPlan
from footwork.level.routes import Route
from footwork.math import Vec3, quaternions
from footwork.math.portable import dot, inverse, product, transformed
from footwork.math.poses import Quaternion
from footwork.math.rotations import UP_OF, Axis, Floats

_DIRECTIONS = {"conveyor", "spin", "swing", "hinge", "gravity", "downhill", "front", "waypoints"}
_DIRECTIONS |= {"hinge_axis", "slider_axis"}
_LISTS = {"waypoints", "turns", "points", "ropes"}
_PLACES = {"low", "high", "center", "start", "end", "points", "ropes"}
_FLAGS = {"loop", "ease", "paused", "halts", "outward", "slide", "one_way"}
_FLAGS |= {"closed", "smooth", "reverse", "braced"}
_STAND_UP = Frame.between("z", "y").turn
_DEPTH_SAMPLES = 24  # Along each side.
_STILL = 1e-4


def from_blender(properties: dict[str, Any], turn: Floats, file_up: Axis) -> dict[str, Any]:
    """The exporter may turn geometry from Z up to Y up, but leaves custom properties as typed."""
    keys, frame = dict(properties), Frame.between("z", file_up)
    # Some exporters stand a model up by turning its empties. That is no turn of an instance.
    turns, up = [turn, *(product(turn, each) for each in (_STAND_UP, _STAND_UP.T))], UP_OF[file_up]
    turn = max(turns, key=lambda each: float(dot(transformed(each, up), up)))
    for key, value in properties.items():
        name = PROPERTY_PREFIX + key
        if key in _LISTS:
            if isinstance(value, list) and len(value) % 3 == 0 and list not in map(type, value):
                value = [value[first : first + 3] for first in range(0, len(value), 3)]
            points = frame.points(checks.floats(value, name, None, 3))
            keys[key] = points if key in _PLACES else transformed(turn, points)
        elif key in _DIRECTIONS | _PLACES:
            vector = frame.direction(checks.vector(value, name))
            keys[key] = vector if key in _PLACES else Vec3(*transformed(turn, vector).tolist())
        elif key in _FLAGS and value in (0, 1):
            keys[key] = bool(value)
    return keys


def keyframed(plan: PlatformPlan, node: PlacedNode, keys: dict[str, Any]) -> PlatformPlan:
    """It goes round if its last key is its first, and otherwise there and back."""
    if (found := node.keyframes()) is None:
        return plan
    times, matrices = found
    changes = product(matrices[:, :3, :3], inverse(node.matrix[:3, :3]))
    rotations = quaternions.from_matrices(quaternions.nearest_rotations(changes))
    offsets = matrices[:, :3, 3] - matrices[0, :3, 3]
    turns = quaternions.to_turns(quaternions.multiply(rotations, quaternions.inverse(rotations[0])))
    moves = np.abs(np.hstack([offsets, turns])).max(axis=1)
    if moves.max() < _STILL:
        return plan
    if "speed" in keys or "pause" in keys:
        raise InputError("its keyframes set its timing, so it takes no speed or pause")
    own: dict[str, Any] = {"times": times[1:], "turns": np.degrees(turns[1:]), "ease": False}
    own["loop"] = bool(moves[-1] < _STILL)
    return plan._replace(
        position=Vec3(*matrices[0, :3, 3].tolist()),
        rotation=Quaternion(*rotations[0].tolist()),
        route=Route(offsets[1:], **own | keys),
    )


def under_a_plane(
    middle: Floats, axes: Floats, half: Floats, up: Vec3, depth: Any, ground: Callable[[], Any]
) -> tuple[Floats, Floats]:
    """The middle and half sizes of a box that reaches down from a flat one."""
    flat = int(half.argmin())
    down = -axes[:, flat] * np.sign(dot(axes[:, flat], up) or 1.0)
    if depth is None:
        shares = np.linspace(-1, 1, 2 * _DEPTH_SAMPLES + 1)[1::2]
        first, second = np.delete(axes * half, flat, axis=1).T
        points = middle + (np.outer(shares, first)[:, None] + np.outer(shares, second))
        depth = _deepest(ground(), points.reshape(-1, 3), down, 2 * float(half.max()))
    half = half.copy()
    half[flat] = checks.positive(depth, "depth") / 2
    return middle + down * half[flat], half


def _deepest(level: Any, points: Floats, down: Floats, width: float) -> float:
    """The greatest depth of the bed under a plane of water. Points inside a bank do not count."""
    above, below = level.raycast_many(points, -down), level.raycast_many(points, down)
    is_open = ~above.found
    is_open[above.found] = dot(level._normals[above.triangle[above.found]], down) > 0
    depths = below.distance[is_open & below.found]
    # Past the edge of the ground, it is a sea.
    return float(max(depths.max(initial=1e-3 * width), width * (is_open & ~below.found).any()))
