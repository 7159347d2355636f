"""Tracks that run on from one static piece into another, joined into wholes in the world's axes.

They depend only on which pieces are there, and are numbered as if they were the level's.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from footwork.collision.pieces import LEVEL, number_in
from footwork.jit import Table
from footwork.level.frames import Frame
from footwork.level.joining import chains_of, joined, meeting_ends
from footwork.level.tracks import Track, TrackSet, pack_tracks
from footwork.math.rotations import quaternion_matrix
from footwork.scene.ends import Ends
from footwork.scene.plans import Plan
from footwork.scene.tables import JOINED, Flag, SceneTables

_NO_FLAGS = Table(Flag, 0)


class TrackPart(NamedTuple):
    plan: Plan
    row: int  # Among its piece's tracks.


class JoinedTracks:
    def __init__(self) -> None:
        self.wholes: list[Track] = []
        self.parts: list[tuple[TrackPart, ...]] = []  # Of each whole.
        self.is_stale = False
        self._placed: dict[Plan, dict[TrackPart, Track]] = {}  # Filled in when it is first needed.
        self._unplaced: dict[Plan, None] = {}
        self._ends = Ends()
        self._off: set[TrackPart] = set()
        self._slots_with_hidden: dict[Plan, int] = {}
        # By the least piece's id and row in each, which is the order of the wholes.
        self._chains: dict[tuple[int, int], tuple[tuple[TrackPart, ...], Track]] = {}

    def note(self, plan: Plan, is_there: bool) -> None:
        """A piece with tracks has come, gone or changed."""
        self.is_stale = True
        if is_there and not plan.moves:
            self._unplaced |= {} if plan in self._placed else {plan: None}
        else:
            self._unplaced.pop(plan, None)
            self._ends.remove(plan, self._placed.pop(plan, {}).values())

    def track(self, plan: Plan | None, row: int) -> tuple[Track, tuple[TrackPart, ...]]:
        if row > JOINED:
            return self.wholes[row - JOINED - 1], self.parts[row - JOINED - 1]
        assert plan
        return plan.shape._held_tracks[0][row - 1], (TrackPart(plan, row),)

    def update(self, scene: SceneTables, switched_off: Mapping[Plan, Collection[str]]) -> None:
        off = {part for each in switched_off.items() for part in tracks_named_after(*each)}
        if len(self._placed) + len(self._unplaced) > 1:
            for plan in self._unplaced:
                self._placed[plan] = _in_the_world(plan)
                self._ends.add(plan, self._placed[plan].values())
            self._unplaced = {}
        changed = self._ends.take_changed() | {part.plan for part in off ^ self._off}
        self._off, self.is_stale = off, False
        if changed:
            plans = self._ends.connected_to(changed)
            in_chains = self._join(plans)
            self._hide(scene, plans, {part for part in off if part.plan in plans}.union(*in_chains))
            scene.joined = pack_tracks(self.wholes) if self.wholes else TrackSet.new()

    def _join(self, plans: set[Plan]) -> list[tuple[TrackPart, ...]]:
        """Make the wholes of these pieces anew, and return their parts. No others meet them."""
        outdated = [key for key, (parts, _) in self._chains.items() if parts[0].plan in plans]
        known = dict(map(self._chains.pop, outdated))
        in_order = sorted(plans & self._ends.neighbours.keys(), key=lambda plan: plan.id)
        placed = {p: t for e in in_order for p, t in self._placed[e].items() if p not in self._off}
        parts, tracks = list(placed), list(placed.values())
        pairs = [(a // 2, b // 2) for a, b in meeting_ends(tracks)]
        near = sorted(
            {i for pair in pairs if parts[pair[0]].plan is not parts[pair[1]].plan for i in pair}
        )
        tracks, made = [tracks[index] for index in near], []
        for chain in chains_of(tracks):
            made.append(own := tuple(parts[near[index]] for index, _ in chain))
            key = min((plan.id, row) for plan, row in own)
            self._chains[key] = own, known.get(own) or joined(tracks, chain)
        chains = [self._chains[key] for key in sorted(self._chains)]
        self.parts, self.wholes = [own for own, _ in chains], [whole for _, whole in chains]
        return made

    def _hide(self, scene: SceneTables, plans: set[Plan], parts: set[TrackPart]) -> None:
        """These and no others, of the tracks of some pieces."""
        for plan in plans & self._slots_with_hidden.keys():
            if (slot := self._slots_with_hidden.pop(plan)) < len(scene.setups):
                scene.setups[slot].hidden = _NO_FLAGS
        for plan, row in parts:
            setup = scene.setups[plan.slot]
            if plan not in self._slots_with_hidden:
                setup.hidden = Table(Flag, len(plan.shape._held_tracks[0]) + 1)
                self._slots_with_hidden[plan] = plan.slot
            setup.hidden[row].value = True

    def number_of(self, part: TrackPart) -> int:
        """The track that a character holds when it holds this part."""
        for index, parts in enumerate(self.parts):
            if part in parts:
                return number_in(LEVEL, JOINED + index + 1)
        return number_in(part.plan.slot, part.row)


def tracks_named_after(plan: Plan, objects: Collection[str]) -> list[TrackPart]:
    """They are switched off with those. `with_ledges` names a ledge after its object too."""
    names = [track.name for track in plan.shape._held_tracks[0]]
    return [
        TrackPart(plan, row)
        for row, n in enumerate(names, 1)
        if n in objects or n.removesuffix(" ledge") in objects
    ]


def frame_of(plan: Plan) -> Frame:
    """From a static piece's coordinates to the world's."""
    return Frame(quaternion_matrix(np.array(plan.rotation)), 1.0, plan.position)


def _in_the_world(plan: Plan) -> dict[TrackPart, Track]:
    (tracks, inner), frame = plan.shape._held_tracks, frame_of(plan)
    return {
        TrackPart(plan, index + 1): each._in(frame)
        for index, each in enumerate(tracks)
        if index not in inner
    }
