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
        self._slots_with_hidden: list[int] = []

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
        if not self._ends.has_changed and off == self._off:
            self.is_stale = False
            return
        self._off, self._ends.has_changed = off, False
        self._join(off)
        scene.joined = pack_tracks(self.wholes) if self.wholes else TrackSet.new()
        for slot in self._slots_with_hidden:
            if slot < len(scene.setups):
                scene.setups[slot].hidden = _NO_FLAGS
        hidden: dict[int, Table[Flag]] = {}
        for plan, row in off.union(*self.parts):
            if plan.slot not in hidden:
                hidden[plan.slot] = Table(Flag, len(plan.shape._held_tracks[0]) + 1)
                scene.setups[plan.slot].hidden = hidden[plan.slot]
            hidden[plan.slot][row].value = True
        self._slots_with_hidden, self.is_stale = list(hidden), False

    def _join(self, is_off: set[TrackPart]) -> None:
        plans = sorted(self._ends.neighbours, key=lambda plan: plan.id)
        placed = {p: t for plan in plans for p, t in self._placed[plan].items() if p not in is_off}
        parts, tracks = list(placed), list(placed.values())
        pairs = [(a // 2, b // 2) for a, b in meeting_ends(tracks)]
        near = sorted(
            {i for pair in pairs if parts[pair[0]].plan is not parts[pair[1]].plan for i in pair}
        )
        tracks, known = (
            [tracks[index] for index in near],
            dict(zip(self.parts, self.wholes, strict=True)),
        )
        self.wholes, self.parts = [], []
        for chain in chains_of(tracks):
            self.parts.append(tuple(parts[near[index]] for index, _ in chain))
            self.wholes.append(known.get(self.parts[-1]) or joined(tracks, chain))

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
