"""The balls that characters ride."""

import functools
from typing import Any

import numpy as np
from panda3d import core

from footwork.integrations.panda3d.lighting import translucent
from footwork.integrations.panda3d.meshes import mesh_node, sphere_node
from footwork.math import Vec3
from footwork.math.poses import UNTURNED
from footwork.modes.ball import BallSettings, hull_of
from footwork.rig.flesh import capsule_mesh
from footwork.world.character import Character
from footwork.world.inside import body_of


def put_a_ball_under(rider: Character, parent: Any) -> None:
    """If it is on one. The size and spin of another player's are not sent, so it is full-grown."""
    mode, turn = rider.mode, UNTURNED
    if mode not in ("levitation_ball", "ball", "ball_fall"):
        return
    settings, is_remote = rider.settings, body_of(rider).remote
    if mode == "levitation_ball":
        scale = settings.levitation_ball.radius if is_remote else rider.state_of(mode).size / 2
        shape, offset = _glowing_ball(), rider.up * -scale
    elif is_remote:
        depth = hull_of(settings.ball).surface_along(UNTURNED, rider.up)
        shape, offset, scale = _rigid_ball(settings.ball), rider.up * -depth, 1.0
    else:
        state = rider.state_of("ball")
        shape, offset = _rigid_ball(settings.ball), state.ball.center - rider.position
        turn, scale = state.ball.rotation, state.scale
    ball = parent.attachNewNode("ball")
    shape.instanceTo(ball)
    ball.setPosQuat(rider.draw_position + offset, core.Quat(turn.w, *turn[:3]))
    ball.setScale(max(scale, 1e-3))


@functools.cache
def _glowing_ball() -> Any:
    ball = translucent(sphere_node(1.0))
    ball.setColor(1.0, 0.55, 0.15, 0.75)
    return ball


@functools.cache
def _rigid_ball(settings: BallSettings) -> Any:
    """With quarters in two colours, to show how it rolls."""
    _, rays, faces = capsule_mesh(np.zeros(3), np.zeros(3), 1.0, 1.0)
    hull, rays = hull_of(settings), rays[faces].reshape(-1, 3)
    reaches = [[hull.surface_along(UNTURNED, Vec3(*ray))] for ray in rays.tolist()]
    middles = rays.reshape(-1, 3, 3).mean(axis=1).repeat(3, axis=0)
    colors = np.where(middles[:, :1] * middles[:, 1:2] > 0, (0.9, 0.25, 0.2), (0.95, 0.92, 0.85))
    ball = mesh_node("ball", np.arange(len(rays)), vertex=rays * reaches, normal=rays, color=colors)
    ball.setAttrib(core.ColorAttrib.makeVertex())
    return ball
