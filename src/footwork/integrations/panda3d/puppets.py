"""`Puppets`: an actor for each character of an animator, for as long as that is alive."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from panda3d import core

from footwork import checks
from footwork.animation import Animator
from footwork.camera.follow import FollowCamera
from footwork.integrations.panda3d.actors import Puppet, turned_actor
from footwork.integrations.panda3d.balls import put_a_ball_under
from footwork.integrations.panda3d.nodes import checked_node
from footwork.world.inside import members_of, simulation_of

_SOLID, _FADING = core.TransparencyAttrib.M_none, core.TransparencyAttrib.M_alpha


class Puppets:
    """Draws the living characters of an `animator` under the `NodePath` `parent`.

    Each gets an actor with the skin and the materials of the animator's skeleton, or one that the
    function `actor` returns. `puppets[row]` is a character's `Puppet`; a lone one's row is 0.
    """

    def __init__(
        self, animator: Animator, parent: Any, actor: Callable[[], Any] | None = None
    ) -> None:
        self._animator = checks.instance(animator, "animator", Animator)
        axes = simulation_of(animator.characters).rest_axes
        self._new_actor = actor or (lambda: turned_actor(animator.skeleton, axes))
        self._puppets: dict[int, Puppet] = {}
        self._node = checked_node(parent, "parent").attachNewNode("puppets")
        _ = self[0]  # Posing compiles now, and not when someone first comes into view.
        self.update()

    def __getitem__(self, row: int) -> Puppet:
        if row not in self._puppets:
            checks.count(row, "row", 0, self._animator._count - 1)
            self._puppets[row] = Puppet(self._new_actor(), self._animator, row)
        return self._puppets[row]

    def update(self, camera: FollowCamera | None = None, mask: ArrayLike | None = None) -> None:
        """Call it every frame, after the camera's. Whoever is close to the `camera` fades away.

        With a `mask`, only those rows are drawn.
        """
        characters, count = self._animator.characters, self._animator._count
        is_shown = checks.mask(mask, "mask", count) & members_of(characters).read("alive")
        fades = np.zeros(count)
        if camera is not None and is_shown.any():
            fades += checks.instance(camera, "camera", FollowCamera).fade_of(characters)
        self.clear()
        pose = self._animator.local_transforms if is_shown.any() else ()
        for row in np.flatnonzero(is_shown).tolist():
            puppet = self[row]
            puppet._take(*pose)
            puppet.actor.setAlphaScale(1 - fades[row])
            puppet.actor.setTransparency(_FADING if fades[row] else _SOLID)
            if fades[row] < 1:
                puppet.actor.reparentTo(self._node)
            put_a_ball_under(puppet._hero, self._node)

    def clear(self) -> None:
        """Take all its nodes out of the scene, until the next `update`."""
        self._node.getChildren().detach()
