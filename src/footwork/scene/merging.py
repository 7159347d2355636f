"""Decides when a scene's small static pieces are worth merging into one tree."""

import numpy as np

from footwork.collision.broad_phase import BroadPhase, BroadPhaseNode
from footwork.collision.merging import merged_tree
from footwork.collision.pieces import Colliders
from footwork.collision.tree import Tree
from footwork.jit import Table
from footwork.scene import placing
from footwork.scene.plans import Plan
from footwork.scene.tables import SceneTables

FEWEST_PIECES, FEWEST_CHARACTERS = 16, 32  # A lone hero would gain nothing for the stall.
LARGEST_PIECE, MOST_TRIANGLES = 1024, 500_000

# What merging costs, in character-steps among pieces that are not merged.
_STEPS_TO_START, _STEPS_A_PIECE, _STEPS_A_TRIANGLE = 2000, 3, 0.1


class Merger:
    """It merges once as much time has been lost without as merging takes."""

    def __init__(self) -> None:
        self._sizes: dict[Plan, tuple[int, int]] = {}  # Nodes and triangles of those that can be.
        self._triangles = self.changes = self._steps = 0

    def note(self, plan: Plan, is_plain: bool) -> None:
        """A piece has come, gone or changed. One is plain if all of it is on the default layer."""
        size = len(plan.shape.triangles)
        if self._sizes.pop(plan, None):
            self._triangles, self.changes = self._triangles - size, self.changes + 1
        fits = 0 < size <= LARGEST_PIECE and self._triangles + size <= MOST_TRIANGLES
        if is_plain and fits and plan.id and not plan.moves:
            self._sizes[plan] = len(plan.shape._tree.nodes), size
            self._triangles, self.changes = self._triangles + size, self.changes + 1

    def forget(self, colliders: Colliders) -> None:
        """The broad phases are about to be made anew."""
        colliders.rows.array["is_merged"], self.changes = False, len(self._sizes)
        colliders.merged, colliders.merged_pieces = Tree.new(), BroadPhase.new()

    def shrink(self) -> None:
        self._sizes = dict(self._sizes.items())

    def before_tick(self, scene: SceneTables, characters: int) -> None:
        if characters < FEWEST_CHARACTERS or self.changes < FEWEST_PIECES:
            return
        self._steps += characters
        cost = _STEPS_A_PIECE * len(self._sizes) + _STEPS_A_TRIANGLE * self._triangles
        if self._steps >= _STEPS_TO_START + cost:
            self._merge(scene)

    def _merge(self, scene: SceneTables) -> None:
        colliders, slots = (
            scene.colliders[0],
            np.array([plan.slot for plan in self._sizes], np.intp),
        )
        colliders.merged_pieces.nodes = _with_room(colliders.merged_pieces, 2 * len(colliders.rows))
        placing.mark_as_merged(scene, slots)
        sizes = np.array([(0, 0), *self._sizes.values()]).sum(axis=0).tolist()
        colliders.merged = merged_tree(colliders, slots, *sizes) if len(slots) else Tree.new()
        colliders.has_lost_some, self.changes, self._steps = False, 0, 0


def _with_room(tree: BroadPhase, nodes: int) -> Table[BroadPhaseNode]:
    return tree.nodes if len(tree.nodes) else Table(BroadPhaseNode, nodes)
