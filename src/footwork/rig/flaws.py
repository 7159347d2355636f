"""What capture and conversion leave in a take that is not motion, and how to be rid of it."""

from collections.abc import Iterable
from typing import Generic, Literal, NamedTuple

import numpy as np
from scipy import ndimage

from footwork.math import quaternions
from footwork.rig import calibration, editing, gait, jolts
from footwork.rig.jolts import Flags
from footwork.rig.poses import Poses, Take

FlawKind = Literal["t-pose", "a-pose", "blank", "twisted foot", "glitch", "cut", "root jump"]

_BRIEF = 0.1  # So many seconds can be filled in unseen.
_LONGEST_GLITCH = 1.0  # From the joints' jump away to their jump back, in s.
_WORDS = {"t-pose": "a T-pose", "a-pose": "an A-pose", "blank": "blank", "glitch": "a glitch"}


class Flaw(NamedTuple):
    """Frames of a clip that are not motion. `kind` says what is wrong with them.

    In a "glitch" joints jump away and back. At a "cut" they jump and stay.
    """

    kind: FlawKind
    first: int
    """A frame, counted from 0. A cut or a root jump is from `first` to `last`."""
    last: int
    """The last frame that it covers."""

    def __str__(self) -> str:
        if self.kind in ("root jump", "cut"):
            what = "pose" if self.kind == "cut" else "root"
            return f"the {what} jumps between frames {self.first} and {self.last}"
        is_one = self.first == self.last
        frames = f"frame {self.first}" if is_one else f"frames {self.first} to {self.last}"
        if self.kind == "twisted foot":
            return f"a foot is twisted in {frames}"
        return f"{frames} {'is' if is_one else 'are'} {_WORDS[self.kind]}"


class SoundPart(NamedTuple, Generic[Take]):
    """A stretch of a take between flaws."""

    first: int  # Its first frame, in the take.
    clip: Take


def find_flaws(clip: Poses) -> tuple[Flaw, ...]:
    if clip.frames < 4 or not clip.skeleton.legs:
        return ()
    translations, rotations = clip._whole
    is_unturned = (np.abs(rotations[:, 1:, 3]) > 1 - 1e-12).all(axis=1)
    blank = np.asarray(is_unturned & ~translations[:, 0].any(axis=1) & ~is_unturned.all())
    t_pose = calibration.t_poses(clip, ~blank) & ~blank
    # A take that begins and ends in one T-pose passes for a loop. A true loop is as it was meant.
    if clip.loop and not (t_pose | blank)[0]:
        return ()
    flaws, bad = [*_runs("blank", blank), *_runs("t-pose", t_pose)], blank | t_pose

    is_captured = clip.origin == "captured"  # An artist may snap or twist a limb for show.
    if is_captured:
        a_pose = calibration.a_poses(clip, ~bad) & ~bad
        flaws, bad = flaws + _runs("a-pose", a_pose), bad | a_pose
    # The step into what was put in, or out of it, is no flaw of its own.
    root_jumps = jolts.root_jumps(clip) & (bad[1:] == bad[:-1])
    flaws += [Flaw("root jump", frame, frame + 1) for frame in np.flatnonzero(root_jumps).tolist()]
    if is_captured:
        hips = jolts.jumps_in(clip, jolts.hip_steps(clip)[:, None]) & ~root_jumps
        hips |= jolts.hip_spins(clip) & ~root_jumps
        jumps = hips | jolts.jumps_in(clip, jolts.joint_steps(clip)) | jolts.trunk_spins(clip)
        flaws += _glitches(clip, jumps & ~bad[1:] & ~bad[:-1])
        flaws += _runs("twisted foot", jolts.twisted_feet(clip) & ~_frames_in(clip, flaws))
    return tuple(sorted(flaws, key=lambda flaw: flaw.first))


def _runs(kind: FlawKind, frames: Flags) -> list[Flaw]:
    return [Flaw(kind, first, last) for first, last in gait.spans(frames, False)]


def _glitches(clip: Poses, jumps: Flags) -> list[Flaw]:
    """Jumps that come close together are one glitch, and one that comes alone is a cut."""
    steps = np.flatnonzero(jumps)
    gaps = np.flatnonzero(np.diff(steps) > _LONGEST_GLITCH * clip.frame_rate)
    groups = [group.tolist() for group in np.split(steps, gaps + 1) if len(group)]
    return [
        Flaw("glitch", first + 1, later[-1]) if later else Flaw("cut", first, first + 1)
        for first, *later in groups
    ]


def _frames_in(clip: Poses, flaws: Iterable[Flaw]) -> Flags:
    """Those on both sides of a root jump are sound."""
    frames = np.zeros(clip.frames, bool)
    for kind, first, last in flaws:
        frames[first : last + 1] |= kind != "root jump"
    return frames


def _is_slight(clip: Poses, flaw: Flaw) -> bool:
    """Whether the motion goes on through it, so that mending it leaves no trace."""
    is_brief = flaw.last - flaw.first < _BRIEF * clip.frame_rate
    return flaw.kind == "root jump" or (flaw.kind in ("blank", "glitch") and is_brief)


def mendable(clip: Poses, flaws: tuple[Flaw, ...]) -> tuple[Flaw, ...]:
    """All but those within it that hide real motion, which filling in would wipe out."""
    sound = np.flatnonzero(~_frames_in(clip, flaws))
    if not len(sound):
        return ()
    return tuple(
        flaw
        for flaw in flaws
        if flaw.kind in ("t-pose", "a-pose", "blank")
        or _is_slight(clip, flaw)
        or not sound[0] < flaw.first < sound[-1]
    )


def sound_parts(clip: Take, flaws: tuple[Flaw, ...]) -> list[SoundPart[Take]]:
    """What is left when it is split at its flaws. Slight ones within a part are mended."""
    breaks = _frames_in(clip, (flaw for flaw in flaws if not _is_slight(clip, flaw)))
    bad, parts = _frames_in(clip, flaws), []
    breaks[[0, -1]] = bad[[0, -1]]
    for first, last in gait.spans(~ndimage.binary_propagation(breaks, mask=bad), False):
        own = tuple(
            Flaw(kind, start - first, end - first)
            for kind, start, end in flaws
            if first <= start and end <= last
        )
        parts.append(SoundPart(first, mended(editing.frames_of(clip, first, last), own)))
    return parts


def mended(clip: Take, flaws: tuple[Flaw, ...]) -> Take:
    if not flaws:
        return clip
    (translations, rotations), good = clip._whole, ~_frames_in(clip, flaws)
    shifts, surprises = np.zeros((clip.frames, 3)), jolts.surprises(jolts.hip_steps(clip))
    for kind, first, last in flaws:
        if kind == "root jump":
            shifts[last:] -= surprises[first]
    translations, rotations = clip.skeleton._moved(
        translations, rotations, quaternions.IDENTITY, shifts
    )
    kept = np.flatnonzero(good)
    moved = clip._with(_translations=translations, _rotations=rotations, _root=None, _path=None)
    start, end = kept[[0, -1]] / clip.frame_rate
    notifies = tuple((time - start, kind) for time, kind in clip.notifies if start <= time <= end)
    joined = editing.only_frames(moved, kept)._with(
        loop=False, notifies=notifies, _markers=None, _stride=None
    )
    return editing.sampled(
        joined, np.interp(np.arange(kept[0], kept[-1] + 1), kept, np.arange(len(kept)))
    )
