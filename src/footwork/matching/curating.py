"""Chooses what of the clips goes into a database, and keeps an account of all that does not."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, cast, get_args

import numpy as np

from footwork import checks, files
from footwork.errors import InputError
from footwork.matching.filling import fillers
from footwork.matching.takes import DERIVED, FOUND_TAGS, RATE, Flags, named_like, prepared
from footwork.rig import gait
from footwork.rig.clip import Clip
from footwork.rig.flaws import SoundPart, sound_parts
from footwork.rig.skeleton import Skeleton

BARRED = 12
"""The last frames of a take, or before one that is avoided, which no search returns."""

Action = Literal["left out", "mended", "avoided", "derived"]
_Times = dict[Clip, list[tuple[float, float]]]


class Finding(NamedTuple):
    """Seconds of a clip that `Database.bake` did not take as they were, or a loop that it derived.

    It prints as a line.
    """

    take: str
    """The name of the clip, or of those that a loop was derived from."""
    kind: str
    """That of a `Flaw`, "too short", a tag that is avoided by default, or a loop's speed."""
    start: float
    """In s, in the clip as it was given; 0 for a derived loop."""
    end: float
    """Likewise."""
    action: Action
    """What became of them: "left out", "mended", "avoided" or "derived"."""

    def __str__(self) -> str:
        return f"{self.take}: {self._what} ({self.action})"

    @property
    def _what(self) -> str:
        if self.action == "derived":
            return self.kind
        start, end = f"{self.start:.2f}", f"{self.end:.2f}"
        return f"{self.kind} " + (f"at {start} s" if start == end else f"from {start} to {end} s")

    @classmethod
    def _stored(cls, take: Any, kind: Any, start: Any, end: Any, action: Any) -> "Finding":
        times = checks.number(start, "a finding's start"), checks.number(end, "a finding's end")
        checks.choice(action, "a finding's action", get_args(Action))
        return cls(str(take), str(kind), *times, cast(Action, action))


def account_of(findings: Iterable[Finding]) -> dict[str, list[str]]:
    """For each action, a line for each take that it befell."""
    found: dict[str, dict[str, list[str]]] = {action: {} for action in get_args(Action)}
    for finding in findings:
        found[finding.action].setdefault(finding.take, []).append(finding._what)
    return {
        action: [f"{take}: {', '.join(each)}" for take, each in takes.items()]
        for action, takes in found.items()
    }


def is_long_enough(clip: Clip) -> bool:
    return clip.loop or clip.duration * RATE > 2 * BARRED


def curated(
    clips: list[Clip], skeleton: Skeleton, own_tags: Mapping[Any, Any], fills: bool
) -> tuple[list[Clip], dict[str, Flags], list[Finding]]:
    """The takes, the frames of all of them that have each tag, and what was found.

    A flaw is cut out and not tagged, so that nothing can play it, and no path leads through it.
    """
    meant = {str(tag): _times_meant(clips, tag, where) for tag, where in own_tags.items()}
    takes, tagged, findings = list[Clip](), list[dict[str, Flags]](), list[Finding]()
    for clip in clips:
        copy = clip._with()  # What is worked out is cached on this, and so is soon freed.
        parts = sound_parts(copy, copy.flaws)
        kept = [part for part in parts if is_long_enough(part.clip)]
        found = _losses(copy, parts)
        for number, (first, part) in enumerate(kept, 1):
            take, tags = prepared(part, skeleton)
            tags[DERIVED], start = np.zeros(take.frames, bool), first / clip.frame_rate
            for tag, times in meant.items():
                tags[tag] = tags.get(tag, False) | _frames_at(take, start, times.get(clip, []))
            found += [
                Finding(clip.name, tag, start + begin / RATE, start + end / RATE, "avoided")
                for tag in FOUND_TAGS
                for begin, end in gait.spans(tags[tag], False)
            ]
            name = f"{take.name} part {number}" if len(kept) > 1 else take.name
            takes.append(take._with(name=name, _contacts=take.contacts))
            tagged.append(tags)
        findings += sorted(found, key=lambda finding: finding.start)
    if not takes:
        raise InputError(f"nothing is left of the clips: {'; '.join(map(str, findings[:6]))}")
    for loop, sources, own in fillers(takes, tagged) if fills else ():
        takes.append(loop)
        tagged.append({tag: np.full(loop.frames, tag in {DERIVED, *own}) for tag in tagged[0]})
        findings.append(Finding(sources, f"{loop.speed:.2f} m/s", 0.0, 0.0, "derived"))
    flags = {tag: np.concatenate([tags[tag] for tags in tagged]) for tag in tagged[0]}
    return takes, flags, findings


def _losses(clip: Clip, parts: list[SoundPart[Clip]]) -> list[Finding]:
    """Its flaws, and what is too short between them."""
    is_kept, losses = np.zeros(clip.frames, bool), list[tuple[str, int, int]](clip.flaws)
    for first, part in parts:
        if is_long_enough(part):
            is_kept[first : first + part.frames] = True
        else:
            losses.append(("too short", first, first + part.frames - 1))
    return [
        Finding(
            clip.name,
            kind,
            first / clip.frame_rate,
            last / clip.frame_rate,
            "mended" if is_kept[first] else "left out",
        )
        for kind, first, last in losses
    ]


def _times_meant(clips: list[Clip], tag: Any, where: Any) -> _Times:
    times: _Times = {}
    with files.naming(f"tag {tag!r}"):
        for each in where if isinstance(where, list) else [where]:
            if not (isinstance(each, str) or (isinstance(each, tuple) and len(each) == 3)):
                raise InputError(f"must be a pattern or (pattern, start, end), not {each!r}")
            pattern, start, end = (each, 0, checks.LARGEST) if isinstance(each, str) else each
            named = named_like(str(pattern), clips)
            start = checks.number(start, "its start", 0, max(clip.duration for clip in named))
            for clip in named:
                times.setdefault(clip, []).append((start, checks.number(end, "its end", start)))
    return times


def _frames_at(take: Clip, start: float, times: list[tuple[float, float]]) -> Flags:
    """Of a take that begins `start` seconds into its clip."""
    frames = np.zeros(take.frames, bool)
    for span in times:
        first, last = (round((time - start) * RATE) for time in span)
        frames[max(first, 0) : max(last + 1, 0)] = True
    return frames
