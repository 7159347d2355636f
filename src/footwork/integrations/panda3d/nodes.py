"""Nodes that show levels, and nodes that follow characters, pieces and cameras."""

from typing import Any

from panda3d import core

from footwork import checks
from footwork.camera.follow import FollowCamera
from footwork.errors import InputError
from footwork.integrations.panda3d.looks import look_of
from footwork.level.level import Level
from footwork.world.character import Character
from footwork.world.piece import Piece


def follow(node: Any, leader: Character | Piece) -> None:
    """Put a `NodePath` where a character or a piece is to be drawn. Call it every frame."""
    x, y, z, w = leader.draw_rotation
    node.setPosQuat(leader.draw_position, core.Quat(w, x, y, z))


def place_camera(node: Any, camera: FollowCamera) -> None:
    """Put a `NodePath` such as `base.camera` where a `FollowCamera` is. Call it every frame.

    Its lenses get a near plane that cuts into nothing.
    """
    turn = core.Quat()
    core.lookAt(turn, checks.instance(camera, "camera", FollowCamera).forward, camera.up)
    checked_node(node, "node").setPosQuat(camera.position, turn)
    for each in [node, *node.findAllMatches("**/+Camera")]:
        if each.node().getType() == core.Camera.getClassType():
            lens = each.node().getLens()
            lens.setNear(camera.near_plane(*lens.getFov()))


def node_from(level: Level) -> Any:
    """A `NodePath` that shows a level, in its own materials if it has them from `load_level`.

    Otherwise it has a colour for each surface.
    """
    return look_of(checks.instance(level, "level", Level)).node()


def checked_node(node: object, name: str) -> Any:
    if not isinstance(node, core.NodePath) or node.isEmpty():
        raise InputError(f"{name} must be a NodePath that is not empty, not {node!r}")
    return node
