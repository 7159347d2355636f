"""Builds a state machine from whatever clips there are: raw takes, or an artist's loops."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from footwork import checks
from footwork.animation.blend_space import BlendSpace
from footwork.animation.states import Action, Driver, State, StateMachine
from footwork.errors import InputError
from footwork.math import quaternions
from footwork.rig import cycles
from footwork.rig.clip import Clip
from footwork.rig.naming import lineage, words_of
from footwork.rig.root_motion import IN_PLACE, mean_velocity

_FASTER = 1.45  # Each stride of a blend is at least this many times as fast as the one before.
_FORWARD = math.cos(math.radians(15))
_WORST_SEAM = 0.3  # In m.
_UPRIGHT = 0.85  # Hips over the leg's length, for what is not a crouch.
_PLAIN = {
    "walk",
    "walking",
    "jog",
    "jogging",
    "run",
    "running",
    "sprint",
    "idle",
    "stand",
    "standing",
}
_IDLE = {"idle", "stand", "standing"}
_FILLER = {"loop", "fwd", "forward", "forwards", "cycle", "a"}
_FOR_MODES: dict[str, tuple[list[set[str]], dict[str, Any]]] = {
    "fall": (
        [{"fall"}, {"falling"}, {"jump"}, {"jump", "idle"}, {"air", "jump"}],
        {"modes": "fall"},
    ),
    "swim": ([{"swim"}, {"swimming"}], {"modes": "swim"}),
    "roll": ([{"roll"}], {"modes": "roll", "by": ("share", 0, 1)}),
}


def machine_from(
    clips: Iterable[Clip] | Mapping[str, Clip], driver: Driver = "rate-warped"
) -> StateMachine:
    """A machine whose state `locomotion` blends an idle with forward strides of different speeds.

    Loops are used as they are, and cycles are cut from other takes. With no idle, one is made
    from the slowest stride. Clips that are plainly named for a fall, swim or roll get states, and
    up to 100 short ones are also actions under their own names.
    """
    given = [
        checks.instance(c, "each clip", Clip)
        for c in (clips.values() if isinstance(clips, Mapping) else clips)
    ]
    if not given:
        raise InputError("there are no clips")
    for clip in given:
        clip.retarget(given[0].skeleton)
        given[0].retarget(clip.skeleton)
    loops = _loops(given)
    strides = _strides(loops)
    if not strides:
        names = ", ".join(clip.name for clip in given[:12]) + ", ..." * (len(given) > 12)
        raise InputError(
            f"none of the clips has a whole stride forward, with both feet planted in turn: {names}"
        )
    standing = [
        clip
        for clip in loops
        if clip.speed == 0 and _is_upright(clip) and clip.contacts.mean() > 0.95
    ]
    idle = (
        min(standing, key=lambda clip: (not _IDLE & _words(clip), len(_words(clip) - _IDLE)))
        if standing
        else _standing_pose(strides[0])
    )

    states = []
    for name, (spellings, options) in _FOR_MODES.items():
        named = [clip for clip in given if _words(clip) in spellings and clip.skeleton._skin]
        states += [
            State(name, clip, driver="in-place", halflife=0.08, plants_feet=False, **options)
            for clip in named[:1]
        ]
    states.append(State("locomotion", BlendSpace([idle, *strides]), driver=driver))
    short = [clip for clip in given if clip.skeleton._skin and clip.duration > 0][:100]
    return StateMachine(
        states, {clip.name: Action(clip, root_motion=clip.travel > 3 * IN_PLACE) for clip in short}
    )


def _words(clip: Clip) -> set[str]:
    return {word for word in words_of(clip.name) if not word.isdigit()} - _FILLER


def _loops(clips: list[Clip]) -> list[Clip]:
    """The best first: an artist's by how plainly they are named, and cycles by their seams."""
    ranked = []
    for clip in clips:
        if not clip.skeleton.legs:
            raise InputError(f"{clip._label}: its legs were not found; name them with `joints`")
        if clip.loop:
            ranked.append((len(_words(clip) - _PLAIN) + 2.0 * (not _PLAIN & _words(clip)), clip))
        elif (cycle := cycles.find_cycle(clip)) and cycle.seam < _WORST_SEAM:
            ranked.append((1.0 + cycle.seam, cycle.clip))
    return [clip for _, clip in sorted(ranked, key=lambda each: each[0])]


def _is_upright(clip: Clip) -> bool:
    positions, skeleton = clip._world[0][..., 1], clip.skeleton
    return bool(
        positions[:, skeleton.legs[0].thigh].mean() - positions[:, skeleton._toes].min()
        > _UPRIGHT * skeleton.leg_length
    )


def _strides(loops: list[Clip]) -> list[Clip]:
    fit = [
        clip
        for clip in loops
        if clip.markers
        and _is_upright(clip)
        and mean_velocity(clip._extracted)[2] > _FORWARD * clip.speed
    ]
    named = [clip for clip in fit if _PLAIN & _words(clip)]
    chosen: list[Clip] = []
    for clip in named if named and named[0].skeleton._skin else fit:
        if all(
            max(clip.speed / other.speed, other.speed / clip.speed) > _FASTER for other in chosen
        ):
            chosen.append(clip)
    return sorted(chosen, key=lambda clip: clip.speed)


def _standing_pose(stride: Clip) -> Clip:
    """Each leg as it is in the middle of its step, under the mean of all the rest."""
    clip, skeleton = stride._extracted, stride.skeleton
    rotations = quaternions.unit(quaternions.unflipped(clip._rotations)[:-1].mean(axis=0))
    translations = clip._translations[:-1].mean(axis=0)
    turns = skeleton._posed(translations, rotations)[1]
    places, stepping = skeleton._posed(clip._translations, clip._rotations)
    for foot, leg in enumerate(skeleton.legs):
        frames = np.flatnonzero(clip.contacts[:, foot])
        frame = frames[np.abs((places[:, leg.ankle] - places[:, leg.thigh])[frames, 2]).argmin()]
        for joint in range(len(skeleton)):
            if leg.thigh in lineage(skeleton.parents, joint):
                turns[joint] = stepping[frame, joint]
    rotations = skeleton._unposed(np.zeros_like(translations), turns)[1]
    toes = skeleton._posed(translations, rotations)[0][skeleton._toes, 1].mean()
    lowering = np.median(places[:, skeleton._toes, 1][clip.contacts]) - toes
    translations, rotations = skeleton._moved(
        translations, rotations, quaternions.IDENTITY, (0, lowering, 0)
    )
    pose = {"_translations": np.stack([translations] * 2), "_rotations": np.stack([rotations] * 2)}
    return clip._with(**pose, _root=np.zeros((2, 4)), _markers=None, rate=1.0, name="standing")
