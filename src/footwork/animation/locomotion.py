"""Builds a state machine from whatever clips there are: raw takes, or an artist's loops."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from footwork import checks
from footwork.animation.baked import Driver
from footwork.animation.blend_space import BlendSpace
from footwork.animation.machine import StateMachine
from footwork.animation.mannequin import mannequin_around
from footwork.animation.states import Action, State
from footwork.errors import InputError
from footwork.math import quaternions
from footwork.rig.clip import Clip
from footwork.rig.cycles import Cycle, find_cycle
from footwork.rig.humanoid import lacking
from footwork.rig.joints import lineage
from footwork.rig.naming import words_of
from footwork.rig.root_motion import SHORT_TRAVEL, mean_velocity, path_and_stride
from footwork.rig.skeleton import Skeleton

# Each stride of a blend is at least this many times as fast as the one before.
_FASTER, _FAR_FASTER = 1.45, 2.0
_FORWARD = math.cos(math.radians(15))
_GOOD_SEAM, _WORST_SEAM, _MOST_SWAY = 0.1, 0.4, 0.2  # In m.
_EVEN = 0.7  # The shorter step over the longer.
_UPRIGHT = 0.85  # Hips over the leg's length, for what is not a crouch.
_USUAL_SPEEDS = {"walk": 1.4, "walking": 1.4, "jog": 3.0, "jogging": 3.0, "run": 4.5}
_USUAL_SPEEDS |= {"running": 4.5, "sprint": 6.0}
_GAITS = {*_USUAL_SPEEDS}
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


class NoStrides(InputError):
    pass


def machine_from(
    clips: Iterable[Clip] | Mapping[str, Clip],
    driver: Driver = "rate-warped",
    *,
    onto: Skeleton | None = None,
    borrow: bool = True,
) -> StateMachine:
    """A machine whose state `locomotion` blends an idle with forward strides of different speeds.

    Loops are used as they are, and cycles are cut from other takes. With no idle, one is made
    from the slowest stride. Clips that are plainly named for a fall, swim or roll get states, and
    up to 100 short ones are also actions under their own names. All are retargeted `onto` a
    skeleton, by default the first one's. With no knees and ankles, clips are chosen by name.
    A humanoid borrows the mannequin's jumps, climbs and other moves, unless `borrow` is false.
    """
    given = [
        checks.instance(c, "each clip", Clip)
        for c in (clips.values() if isinstance(clips, Mapping) else checks.items(clips, "clips"))
    ]
    if not given:
        raise InputError("there are no clips")
    skeleton = given[0].skeleton if onto is None else checks.instance(onto, "onto", Skeleton)
    own = (idle_and_strides if all(clip.skeleton.legs for clip in given) else _by_their_names)(
        given
    )
    if not own:
        names = ", ".join(clip.name for clip in given[:12]) + ", ..." * (len(given) > 12)
        raise NoStrides(
            f"none of the clips has a whole stride forward, with both feet planted in turn: {names}"
        )
    walking = BlendSpace([clip.retarget(skeleton) for clip in own])

    states = []
    for name, (spellings, options) in _FOR_MODES.items():
        named = [clip for clip in given if _words(clip) in spellings and clip.origin == "authored"]
        states += [
            State(name, clip, driver="in-place", halflife=0.08, plants_feet=False, **options)
            for clip in named[:1]
        ]
    if checks.flag(borrow, "borrow") and not lacking(skeleton.humanoid):
        lent, own_names = mannequin_around(walking, skeleton).states[:-1], {s.name for s in states}
        states += [state for state in lent if state.name not in own_names]
    states.append(State("locomotion", walking, driver=driver))
    return StateMachine(states, actions_of(given))


def actions_of(clips: Iterable[Clip]) -> dict[str, Action]:
    short = [clip for clip in clips if clip.origin == "authored" and clip.duration > 0][:100]
    return {clip.name: Action(clip, root_motion=clip.travel >= SHORT_TRAVEL) for clip in short}


def idle_and_strides(clips: list[Clip]) -> list[Clip]:
    """Loops: an idle and then forward strides of rising speeds, or none."""
    loops = _loops(clips)
    strides = _strides(loops)
    standing = [c for _, c in loops if c.speed == 0 and _is_upright(c) and c.contacts.mean() > 0.95]
    if standing and strides:
        return [
            min(standing, key=lambda c: (not _IDLE & _words(c), len(_words(c) - _IDLE))),
            *strides,
        ]
    return [*map(standing_pose, strides[:1]), *strides]


def _by_their_names(clips: list[Clip]) -> list[Clip]:
    """Where nothing shows a clip's speed, it is taken to be a person's."""
    named = {"".join(_words(clip)): clip.with_loop() for clip in reversed(clips) if clip.frames > 1}
    strides: list[Clip] = []
    for word, usual in _USUAL_SPEEDS.items():
        if clip := named.get(word):
            yaw = path_and_stride(clip)[0][0, 3]
            ahead = np.array([math.sin(yaw), 0.0, math.cos(yaw)])
            clip = clip if clip.speed > 0.05 else clip._with(_stride=ahead * usual)
            strides += [clip] * (not strides or clip.speed > 1.1 * strides[-1].speed)
    if not strides:
        return []
    idle = next((named[word] for word in sorted(_IDLE) if word in named), None)
    rest = Clip(strides[0].skeleton, [strides[0].skeleton.rotations] * 2, name="standing")
    return [(idle or rest)._with(loop=True, _stride=np.zeros(3)), *strides]


def _words(clip: Clip) -> set[str]:
    name = clip.name.rpartition("|")[2]  # Exporters put the armature's in front.
    return {word for word in words_of(name) if not word.isdigit()} - _FILLER


def _loops(clips: list[Clip]) -> list[Cycle[Clip]]:
    """The best first: an artist's by how plainly they are named, and cycles by their seams."""
    ranked = []
    for clip in clips:
        if clip.loop and not clip.flaws:
            ranked.append((len(_words(clip) - _GAITS - _IDLE) / 10, Cycle(0.0, clip)))
        elif (clip.origin == "captured" or clip.travel >= clip.skeleton._size) and (
            cycle := find_cycle(clip)
        ):
            ranked.append((1.0 + cycle.seam, cycle))
    return [cycle for _, cycle in sorted(ranked, key=lambda each: each[0])]


def _is_upright(clip: Clip) -> bool:
    positions, skeleton = clip._world[0][..., 1], clip.skeleton
    return bool(
        positions[:, skeleton.legs[0].thigh].mean() - positions[:, skeleton._toes].min()
        > _UPRIGHT * skeleton.leg_length
    )


def _is_a_plain_stride(clip: Clip) -> bool:
    """Upright, with even steps and steady hips."""
    steps = np.diff(clip.markers, append=clip.markers[0]) % clip.duration
    hips = clip.skeleton._posed(clip._extracted._translations, clip._extracted._rotations)[0]
    sway = np.ptp(hips[:, clip.skeleton.hips, ::2], axis=0).max()
    return bool(
        steps.min() > _EVEN * steps.max()
        and sway < _MOST_SWAY * clip.skeleton._size
        and _is_upright(clip)
    )


def _strides(loops: list[Cycle[Clip]]) -> list[Clip]:
    """A rough seam is put up with only for a speed that nothing better comes near."""
    forward = [
        c
        for c in loops
        if c.seam < _WORST_SEAM
        and c.clip.markers
        and mean_velocity(c.clip._extracted)[2] > _FORWARD * c.clip.speed
    ]
    fit = [cycle for cycle in forward if _is_a_plain_stride(cycle.clip)] or forward
    named = [cycle for cycle in fit if cycle.seam or _GAITS & _words(cycle.clip)]
    chosen: list[Clip] = []
    for seam, clip in named or fit:
        apart = _FASTER if seam < _GOOD_SEAM else _FAR_FASTER
        ratios = [_pace(clip) / _pace(other) for other in chosen]
        if all(max(ratio, 1 / ratio) > apart for ratio in ratios):
            chosen.append(clip)
    return sorted(chosen, key=_pace)


def _pace(clip: Clip) -> float:
    """In legs a second, which retargeting does not change."""
    return clip.speed / clip.skeleton.leg_length


def standing_pose(stride: Clip) -> Clip:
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
    return clip._with(
        **pose,
        _path=None,
        _stride=None,
        _contacts=None,
        notifies=(),
        _root=np.zeros((2, 4)),
        _markers=None,
        frame_rate=1.0,
        name="standing",
    )
