"""Draws the other players."""

import colorsys
from typing import Any

import numpy as np

from footwork.camera.follow import FollowCamera
from footwork.integrations.panda3d import Puppets
from footwork.net import Client

_GOLDEN = 0.618  # Of the way round the hues, so that neighbouring ids differ most.


class OtherPlayers:
    def __init__(self, stage: Any, client: Client) -> None:
        assert client.others_animator
        self._client, self._puppets = client, Puppets(client.others_animator, stage)

    def update(self, camera: FollowCamera) -> None:
        ids = self._client.other_ids
        for row in np.flatnonzero(ids >= 0).tolist():
            color = colorsys.hsv_to_rgb(ids[row] * _GOLDEN % 1, 0.55, 1)
            self._puppets[row].actor.setColorScale(*color, 1)
        self._puppets.update(camera)
