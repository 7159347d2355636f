"""`Puppets`: an actor for each character of an animator, for as long as that is alive."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from panda3d import core

from footwork import checks
from footwork.animation import Animator, Skeleton
from footwork.camera.follow import FollowCamera
from footwork.integrations.panda3d.actors import Puppet, turned_actor
from footwork.integrations.panda3d.balls import put_a_ball_under
from footwork.integrations.panda3d.nodes import checked_node
from footwork.math import quaternions
from footwork.rig.joints import lineage
from footwork.rig.naming import SIDES
from footwork.rig.skin import skinned
from footwork.world.inside import members_of, simulation_of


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
        self._width, root = _width_of(animator.skeleton), checked_node(parent, "parent")
        self._solid, self._depth, self._faint = map(root.attachNewNode, ["puppets"] * 3)
        # One that fades is drawn twice, so that only its nearest faces show.
        self._depth.setAttrib(core.ColorWriteAttrib.make(core.ColorWriteAttrib.C_off))
        self._faint.setAttrib(core.DepthTestAttrib.make(core.DepthTestAttrib.M_less_equal))
        self._faint.setTransparency(core.TransparencyAttrib.M_alpha)
        self._depth.setBin("fixed", 0)
        self._faint.setBin("fixed", 1)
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
        characters, (rows, _) = self._animator.characters, self._animator._chosen(mask)
        rows = rows[members_of(characters).read("alive")[rows]]
        fades = np.zeros(self._animator._count)
        if camera is not None and len(rows):
            checks.instance(camera, "camera", FollowCamera)
            fades += camera.fade_of(characters, self._width)
        self.clear()
        pose = self._animator.local_transforms if len(rows) else ()
        for row in rows.tolist():
            puppet = self[row]
            puppet._take(*pose)
            puppet.actor.setAlphaScale(1 - fades[row])
            if fades[row] == 0:
                puppet.actor.reparentTo(self._solid)
            elif fades[row] < 1:
                puppet.actor.reparentTo(self._faint)
                puppet.actor.instanceTo(self._depth)
            put_a_ball_under(puppet._hero, self._solid)

    def clear(self) -> None:
        """Take all its nodes out of the scene, until the next `update`."""
        for group in (self._solid, self._depth, self._faint):
            group.getChildren().detach()


def _width_of(skeleton: Skeleton) -> float:
    """With a big head or a tail. Its arms are often held out at rest, and do not count."""
    shoulders = {skeleton.humanoid.get(f"{side}_upper_arm") for side in SIDES}
    counts = np.array(
        [shoulders.isdisjoint(lineage(skeleton.parents, j)) for j in range(len(skeleton))]
    )
    rest = quaternions.to_matrices(*skeleton._rest)
    points = [
        skinned(mesh, rest)[(mesh.weights * counts[mesh.joints]).sum(axis=1) > 0.5]
        for mesh in skeleton._meshes
    ]
    return 2 * float(np.linalg.norm(np.concatenate(points)[:, ::2], axis=1).max(initial=0))
