"""`Database`: takes at one rate and on one skeleton, with the features to search them by."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from footwork import checks, files
from footwork.errors import InputError
from footwork.formats.motion import distinct
from footwork.matching import indexing, storage
from footwork.matching.curating import BARRED, Finding, curated, is_long_enough
from footwork.matching.features import Features, root_of, root_steps
from footwork.matching.frames import BakedFrames, bake_frames
from footwork.matching.search import Index
from footwork.matching.takes import DERIVED, FOUND_TAGS, RATE, Flags
from footwork.math.rotations import Floats
from footwork.rig.clip import Clip
from footwork.rig.joints import frozen
from footwork.rig.skeleton import Skeleton

MOST_KEYS = 20_000_000
"""Frames times joints."""

Tag = str | tuple[str, float, float]
Tags = Iterable[str] | str


class Database:
    """Made by `bake` or `load`. Frames are numbered through all its `takes`, at 60 a second.

    `features` says what frames are compared by, and `skeleton` is that of every take.
    `findings` are what `bake` left out, mended, derived, or tagged to be avoided.
    """

    def __init__(
        self,
        takes: Iterable[Clip],
        tags: Mapping[str, Flags],
        features: Features,
        findings: Iterable[Finding] = (),
    ) -> None:
        self.takes, self.features = tuple(takes), checks.instance(features, "features", Features)
        self.skeleton, self.findings = self.takes[0].skeleton, tuple(findings)
        self._starts = np.cumsum([0, *(take.frames for take in self.takes)])
        # An earlier version's file lacks the tags that have been added since.
        self._tags = {tag: np.zeros(len(self), bool) for tag in (*FOUND_TAGS, DERIVED)} | dict(tags)
        self.values = frozen(np.vstack([features._of(take) for take in self.takes]))
        """Each frame's features, (frames, size), in metres and seconds."""
        self._means, self._factors = self.values.mean(axis=0), features._factors(self.values)
        self._indices: dict[bytes, Index] = {}

    @classmethod
    def bake(
        cls,
        clips: Iterable[Clip] | Mapping[str, Clip],
        features: Features | None = None,
        *,
        onto: Skeleton | None = None,
        mirror: bool = True,
        fill: bool = True,
        tags: Mapping[str, Tag | list[Tag]] | None = None,
    ) -> "Database":
        """From raw takes or loops of any humanoids, retargeted `onto` one, or else the first's.

        A tag is given to the clips whose names fit a pattern such as "*Back*", or with
        `(pattern, start, end)` to those seconds of them. Some tags are found.
        Takes are split at their flaws, which are left out. With `fill`, loops are derived for the
        speeds that they lack, and tagged "derived". See `findings` for both.
        """
        if isinstance(clips, str) or not np.iterable(clips):
            raise InputError(f"clips must be several clips, as from load_clips, not {clips!r}")
        given = [
            checks.instance(each, "each clip", Clip)
            for each in (clips.values() if isinstance(clips, Mapping) else clips)
        ]
        lasting = [clip for clip in given if is_long_enough(clip)]
        if not lasting:
            raise InputError(f"there is no clip that loops or lasts {2 * BARRED / RATE:g} s")
        skeleton = lasting[0].skeleton if onto is None else checks.instance(onto, "onto", Skeleton)
        copies = 1 + checks.flag(mirror, "mirror")
        if not skeleton.leg_length:
            raise InputError(
                f"{skeleton._label}: matching needs knees and ankles; name them with `joints`"
            )
        _check_size(round(sum(clip.duration for clip in given) * RATE * copies), len(skeleton))

        own_tags = checks.mapping({} if tags is None else tags, "tags")
        takes, flags, findings = curated(given, skeleton, own_tags, checks.flag(fill, "fill"))
        _check_size(sum(take.frames for take in takes) * copies, len(skeleton))
        with files.naming("cannot mirror (--no-mirror, or mirror=False, leaves that out)"):
            takes += [take.mirror() for take in takes * (copies - 1)]
        for row, name in enumerate(distinct([take.name for take in takes])):
            takes[row] = _as_stored(takes[row]._with(name=name), takes[row].contacts)
        flags = {tag: np.tile(frames, copies) for tag, frames in flags.items()}
        return cls(takes, flags, Features() if features is None else features, findings)

    @classmethod
    def load(cls, path: files.PathLike) -> "Database":
        """From a file that `save` or `footwork bake` wrote."""
        with storage.Archive.opened(path, storage.DATABASE) as archive:
            return cls._from(archive)

    @classmethod
    def _from(cls, archive: storage.Archive) -> "Database":
        skeleton, start, takes = archive.skeleton("rotations"), 0, []
        roots = archive.floats("roots", None, 4)
        _check_size(len(roots), len(skeleton))
        contacts = archive.floats("contacts", len(roots), 2) != 0
        usual = ["authored" if skeleton.skin else "captured"] * len(archive.about["takes"])
        origins = archive.about.get("origins", usual)
        for (name, frames, loop), origin in zip(archive.about["takes"], origins, strict=True):
            rows = slice(start, start + checks.count(frames, "frames", 2, len(roots) - start))
            pose = archive.arrays["rotations"][rows], archive.arrays["translations"][rows]
            if len(pose[0]) != frames:
                raise InputError("it is damaged: it has too few poses")
            take = Clip(skeleton, *pose, frame_rate=RATE, loop=loop, name=name, origin=origin)
            if np.abs(take._rotations - pose[0]).max() > 1e-4:
                raise InputError("it is damaged: its rotations are not of length 1")
            takes.append(
                _as_stored(take._with(_root=roots[rows], _rotations=pose[0]), contacts[rows])
            )
            start = rows.stop
        tags = checks.names(archive.about["tags"], "tags")
        flags = archive.floats("tags", len(tags), start) != 0
        findings = [Finding._stored(*each) for each in archive.about.get("findings", ())]
        return cls(takes, dict(zip(tags, flags, strict=True)), archive.features(), findings)

    def save(self, path: files.PathLike) -> None:
        """As .npz, whole or not at all."""
        takes = self.takes
        archive = storage.Archive(
            {
                "takes": [(t.name, t.frames, t.loop) for t in takes],
                "tags": list(self._tags),
                "origins": [take.origin for take in takes],
                "findings": self.findings,
            },
            {
                "translations": np.concatenate([t._translations for t in takes], dtype=np.float32),
                "rotations": np.concatenate([t._rotations for t in takes], dtype=np.float32),
                "roots": np.concatenate([root_of(take) for take in takes]),
                "contacts": np.concatenate([take.contacts for take in takes]).astype(np.uint8),
                "tags": np.array(list(self._tags.values()), np.uint8),
            },
        )
        archive.put_skeleton(self.skeleton)
        archive.put_features(self.features)
        archive.save(path, storage.DATABASE)

    def retarget(self, skeleton: Skeleton) -> "Database":
        """The same frames and tags on another humanoid."""
        if not checks.instance(skeleton, "skeleton", Skeleton).legs:
            raise InputError(f"{skeleton._label}: matching needs knees and ankles")
        takes = (take._with().retarget(skeleton) for take in self.takes)
        stored = [_as_stored(take, take.contacts) for take in takes]
        return Database(stored, self._tags, self.features, self.findings)

    def with_features(self, features: Features) -> "Database":
        """The same frames, compared by other features or weights."""
        return Database(self.takes, self._tags, features, self.findings)

    @property
    def tags(self) -> Mapping[str, Flags]:
        """For each tag, whether each frame has it."""
        return MappingProxyType({tag: frames.copy() for tag, frames in self._tags.items()})

    @cached_property
    def root_velocities(self) -> Floats:
        """(frames, 3): m/s to the root's left, m/s forward, and degrees a second to the left."""
        return frozen(self._steps[:, [0, 2, 3]] * RATE * (1, 1, np.degrees(1)))

    def locate(self, frame: int) -> tuple[Clip, float]:
        """A frame's take, and its time in that."""
        row = checks.count(frame, "frame", 0, len(self) - 1)
        take = int(np.searchsorted(self._starts, row, side="right")) - 1
        return self.takes[take], float(row - self._starts[take]) / RATE

    def scaled(self, values: ArrayLike) -> Floats:
        """Features (n, size), weighted so that a cost is a squared distance."""
        given = checks.floats(values, "queries", None, self.features.size)
        return np.asarray((given - self._means) * self._factors)

    def searchable(self, require: Tags = (), avoid: Tags = FOUND_TAGS) -> Flags:
        """Which frames can be found: those with all tags in `require`, and no other in `avoid`."""
        frames, (last, lap) = np.arange(len(self)), self._spans(require, avoid)
        return np.asarray(frames <= np.where(lap > 0, last - 1, last - BARRED))

    def search(
        self, queries: ArrayLike, require: Tags = (), avoid: Tags = FOUND_TAGS, threads: int = 1
    ) -> tuple[NDArray[np.int64], Floats]:
        """The cheapest searchable frame for each row of unscaled features, and its cost."""
        index, count = self._index(require, avoid), checks.count(threads, "threads", 1, 1024)
        return indexing.search(index, self.scaled(queries), np.inf, count)

    def _spans(self, require: Tags, avoid: Tags) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """For each frame, the last that can be played on to, or -1; and its loop's length, or 0."""
        wanted, avoided = self._known(require), self._known(avoid)
        allowed = np.ones(len(self), bool)
        for tag in wanted | avoided:
            allowed &= self._tags[tag] == (tag in wanted)
        ends = ~np.append(allowed[1:], False)
        ends[self._starts[1:] - 1] = True
        last = np.flatnonzero(ends)[np.cumsum(ends) - ends]
        is_whole = np.logical_and.reduceat(allowed, self._starts[:-1])
        laps = [take.loop * (take.frames - 1) for take in self.takes] * is_whole
        return np.where(allowed, last, -1), np.repeat(laps, np.diff(self._starts))

    def _known(self, tags: Tags) -> set[str]:
        given = [tags] if isinstance(tags, str) or not np.iterable(tags) else tags
        return {checks.known(tag, "tag", self._tags) for tag in given}

    def _index(self, require: Tags, avoid: Tags) -> Index:
        frames = self.searchable(require, avoid)
        if not frames.any():
            raise InputError(f"no frames are left with require={require!r} and avoid={avoid!r}")
        if (key := frames.tobytes()) not in self._indices:
            scaled = self.scaled(self.values)
            self._indices[key] = indexing.build_index(scaled, np.flatnonzero(frames))
        return self._indices[key]

    @property
    def _given_takes(self) -> list[Clip]:
        """All but the loops that were derived."""
        is_derived = self._tags[DERIVED][self._starts[:-1]]
        return [take for take, derived in zip(self.takes, is_derived, strict=True) if not derived]

    @cached_property
    def _steps(self) -> Floats:
        return np.vstack([root_steps(take) for take in self.takes])

    @cached_property
    def _frames(self) -> BakedFrames:
        return bake_frames(self.takes, self._steps)

    def __len__(self) -> int:
        return int(self._starts[-1])

    def __reduce__(self) -> tuple[Any, ...]:
        return Database, (self.takes, self._tags, self.features, self.findings)

    def __repr__(self) -> str:
        return f"<Database of {len(self.takes)} takes and {len(self):,} frames>"


def _check_size(frames: int, joints: int) -> None:
    if frames * joints > MOST_KEYS:
        raise InputError(f"{frames:,} frames of {joints} joints are past {MOST_KEYS:,} in all")


def _as_stored(take: Clip, contacts: Flags) -> Clip:
    """Rounded as a file would be, so that a database is the same before saving and after."""
    return take._with(
        _translations=take._translations.astype(np.float32).astype(float),
        _rotations=take._rotations.astype(np.float32).astype(float),
        _contacts=contacts,
    )
