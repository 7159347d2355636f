"""A database as the arrays that the networks learn from."""

import hashlib

import numpy as np
from numpy.typing import NDArray

from footwork.errors import InputError
from footwork.matching import indexing
from footwork.matching.database import Database, Tags
from footwork.matching.frames import poses_in
from footwork.matching.matcher import query_layout
from footwork.matching.matching import HIPS
from footwork.matching.takes import RATE
from footwork.math.rotations import Floats, quaternion_matrix
from footwork.rig.joints import lineage

WINDOW = 20
"""Frames over which the stepper is unrolled."""

_DRAG = 0.25  # In m.
_FEWEST_TAKES = 5  # With fewer, none can be spared.
_CONTACT_TIME, _SWING_TIME = 0.2, 0.8  # Beyond these, in s, a foot's timing makes no difference.


class Examples:
    """Arrays by frame. `trained` and `held_out` are the frames of different takes."""

    def __init__(
        self, database: Database, require: Tags, avoid: Tags, held_out: float, seed: int
    ) -> None:
        self.skeleton = skeleton = database.skeleton
        self._groups = database.features.groups
        layout = query_layout(
            database.features, skeleton, database._means, database._factors, (1, 1)
        )
        self._scales = layout.scales.array
        self.features = database.scaled(database.values)
        frames, last = database._frames, database._spans(require, avoid)[0]
        places, turns = poses_in(frames)
        self.positions, rotations = skeleton._posed(places, turns)
        self.offsets = places.mean(axis=0)
        # The shift that puts the hips in their place, with every bone at its mean length.
        rigid = skeleton._posed(np.broadcast_to(self.offsets, self.positions.shape), turns)
        shifts = (self.positions - rigid[0])[:, skeleton.hips]
        axes = quaternion_matrix(rotations)[..., :2].swapaxes(2, 3).reshape(len(database), -1)

        feet, steps = frames.feet.array.reshape(-1, 2), frames.steps.array
        contacts = np.clip(feet["planted"], -_CONTACT_TIME, _CONTACT_TIME) + 0.5 / RATE
        swings = [np.clip(feet[name], 0, _SWING_TIME) for name in ("since", "until")]
        timing = np.dstack([contacts, *swings, feet["landing"]]).reshape(len(database), -1)
        self.poses = np.hstack([axes, shifts, timing])
        toes = np.stack([steps["toes"][side][:, ::2] for side in ("left", "right")], axis=1)
        self.facts = np.column_stack(
            [
                steps["move"][:, ::2] * RATE,
                steps["turn"] * RATE,
                *np.dstack([toes, contacts]).swapaxes(0, 1),
            ]
        )

        self.held_out_takes = _spared(database, held_out, seed)
        spared = [
            take.name.removesuffix(" mirrored") in self.held_out_takes for take in database.takes
        ]
        is_spared = np.repeat(spared, np.diff(database._starts))
        self.room = last - np.arange(len(database))
        """Frames that follow each in its take; below 0 if it is avoided."""
        self.trained, self.held_out = (
            np.flatnonzero((self.room >= 0) & (is_spared == s)) for s in (0, 1)
        )
        self.searchable = np.intersect1d(
            self.trained, np.flatnonzero(database.searchable(require, avoid))
        )
        if not (len(self.searchable) and (self.room[self.trained] >= WINDOW).any()):
            raise InputError("there are too few frames to train on")

    @property
    def digest(self) -> str:
        content = self.features.astype(np.float32).tobytes() + self.trained.tobytes()
        return hashlib.sha256(content).hexdigest()[:16]

    @property
    def ancestry(self) -> Floats:
        """(joints, joints): 1 where the second is the first, or above it."""
        joints, parents = range(len(self.skeleton)), self.skeleton.parents
        return np.array([np.isin(joints, lineage(parents, joint)) for joint in joints], float)

    def queries(self, count: int, seed: int, threads: int) -> tuple[Floats, NDArray[np.int64]]:
        """With their true nearest frames. As in a game, each has a path not quite its own."""
        random, features = np.random.default_rng(seed), self.features
        queries, others = features[random.choice(self.trained, (2, count))]
        ahead = slice(self._groups["facing"].stop)
        blends = random.random((count, 1)) ** 2 * (random.random((count, 1)) < 0.7)
        queries[:, ahead] += (others - queries)[:, ahead] * blends
        queries += self._dragging(random, count)
        noise = random.standard_normal(queries.shape) * features[self.trained].std(axis=0)
        queries += 0.5 * noise * random.random((count, 1)) ** 2
        index = indexing.build_index(features, self.searchable)
        return queries, indexing.search(index, queries, np.inf, threads)[0]

    def _dragging(self, random: np.random.Generator, count: int) -> Floats:
        """For some, what a query gains when the root is pulled on and its feet are left behind."""
        pulls = random.normal(0, _DRAG, (count, 1, 3)) * (random.random((count, 1, 1)) < 0.4)
        shares = random.random((count, HIPS + 1, 1)) * np.array([[0], [-1], [-1], [2.5]])
        scales = self._scales
        return np.asarray((pulls * shares)[:, scales["part"], scales["axis"]] * scales["factor"])


def _spared(database: Database, share: float, seed: int) -> list[str]:
    """A take and its mirror image go together, or the held-out frames would not be new."""
    names = list(dict.fromkeys(t.name.removesuffix(" mirrored") for t in database._given_takes))
    count = max(round(share * len(names)), 1) if share and len(names) >= _FEWEST_TAKES else 0
    return sorted(np.random.default_rng(seed).choice(names, count, replace=False).tolist())
