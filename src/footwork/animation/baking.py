"""Packs a state machine and its clips for compiled code."""

import weakref
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from footwork.animation import anatomy
from footwork.animation.baked import (
    DRIVERS,
    IN_PLACE,
    BakedAction,
    BakedClip,
    BakedMachine,
    BakedState,
    Cell,
    FootKey,
    Key,
    Notify,
    Number,
    Whole,
    column_of,
    table_of,
)
from footwork.animation.states import Action, State
from footwork.jit import Table
from footwork.jit.names import key_of
from footwork.math import quaternions
from footwork.math.rotations import Floats
from footwork.rig import gait
from footwork.rig.clip import Clip
from footwork.rig.joints import lineage
from footwork.rig.root_motion import SHORT_TRAVEL, mean_velocity
from footwork.rig.skeleton import Skeleton

_LONG = 1.0  # Seconds that stand for a contact or a swing with no end.
_STANDING = 0.05  # In m/s.


def bake_machine(
    skeleton: Skeleton, states: Sequence[State], actions: Iterable[Action]
) -> BakedMachine:
    standing = states[-1]._space._on(skeleton).clips[0]
    trunk = anatomy.baked_trunk(skeleton)
    ends = [trunk.hips, *(toe for *_, toe in skeleton.legs)]
    lower_body = {joint for end in ends for joint in lineage(skeleton.parents, end)}
    return BakedMachine.new(
        parents=column_of(Whole, skeleton.parents),
        legs=anatomy.baked_legs(skeleton, standing),
        lower_body=column_of(Whole, sorted(lower_body)),
        arms=anatomy.baked_arms(skeleton),
        trunk=trunk,
        leg_length=skeleton.leg_length,
        states=table_of(BakedState, [_state(state, skeleton) for state in states]),
        actions=table_of(BakedAction, [_action(each, skeleton) for each in actions]),
    )


def _state(state: State, skeleton: Skeleton) -> BakedState:
    space, follows_climb = state._space._on(skeleton), "climbing" in state.when
    clips = table_of(
        BakedClip,
        [
            _clip(clip, skeleton, follows_climb, state.on is not None or follows_climb)
            for clip in space.clips
        ],
    )
    clips.array["place"][:, ::2] = space._places * (-1, 1)
    for row, clip in enumerate(space.clips if len(space.clips) > 1 else ()):
        is_moving = clip.loop and clip.speed > _STANDING
        if times := clip.markers or (0.0, clip.duration / 2)[: 2 * is_moving]:
            rising = (np.subtract(times, times[0]) % clip.duration) + times[0]
            clips[row].markers = column_of(Number, [*rising, times[0] + clip.duration])
    corners = space._cells()
    cells = Table(Cell, len(corners))
    cells.array["corners"]["value"] = corners
    return BakedState.new(
        clips=clips,
        cells=cells,
        is_planar=space._is_planar,
        modes=column_of(Whole, [key_of(mode) for mode in state.modes]),
        event=key_of(state.on) if state.on else 0,
        driver=IN_PLACE if state._is_given else DRIVERS.index(state.driver),
        hint=state.hint,
        fade=state.fade,
        inertializes=state.halflife is not None,
        halflife=state.halflife or 0.0,
        follows_climb=follows_climb,
        plants_feet=state.plants_feet,
        fits_obstacles=state.fits_obstacles,
        is_given=state._is_given,
    )


def _action(action: Action, skeleton: Skeleton) -> BakedAction:
    top = None if action.below is None else action._top_in(skeleton)
    mask = [
        top is None or top in lineage(skeleton.parents, joint) for joint in range(len(skeleton))
    ]
    clip = action.clip
    if not action.root_motion and clip._root is None and clip.travel < SHORT_TRAVEL:
        clip = clip.extract_root_motion(keep=("vertical", "horizontal", "yaw"))
    return BakedAction.new(
        clip=_clip(clip, skeleton, action.root_motion == "full", plays_once=True),
        moves=bool(action.root_motion),
        rises=action.root_motion == "full",
        fade=action.fade,
        mask=column_of(Number, mask),
        has_legs=any(mask[leg.thigh] for leg in skeleton.legs),
    )


_BAKED: weakref.WeakKeyDictionary[Clip, dict[Any, BakedClip]] = weakref.WeakKeyDictionary()


def _clip(given: Clip, skeleton: Skeleton, rises: bool, plays_once: bool) -> BakedClip:
    known, purpose = _BAKED.setdefault(given, {}), (skeleton, rises, plays_once)
    if purpose not in known:
        clip = given.retarget(skeleton)
        clip = clip.with_loop(False) if plays_once and clip.loop else clip
        if clip._root is None and rises:
            clip = clip.extract_root_motion(keep=())
        clip = clip._extracted
        keys = Table(Key, clip.frames * len(skeleton))
        keys.array["translation"] = clip._translations.reshape(-1, 3)
        keys.array["rotation"] = quaternions.unflipped(clip._rotations).reshape(-1, 4)
        known[purpose] = BakedClip.new(
            keys=keys,
            feet=feet_of(clip),
            notifies=_notifies(clip),
            root=clip._root_track,
            velocity=mean_velocity(clip),
        )
    return known[purpose]


def _notifies(clip: Clip) -> Table[Notify]:
    """One at the very end is moved a little earlier, or playing would stop just short of it."""
    last = clip.duration - 1e-6 * (not clip.loop)
    rows = [Notify.new(time=min(time, last), kind=key_of(kind)) for time, kind in clip.notifies]
    return table_of(Notify, rows)


def feet_of(clip: Clip) -> Table[FootKey]:
    table = Table(FootKey, 2 * clip.frames * bool(clip.skeleton.legs))
    positions = clip.skeleton._posed(clip._translations, clip._rotations)[0]
    for foot, toe in enumerate(clip.skeleton._toes):
        rows = table.array[foot::2]
        rows["planted"], rows["since"], rows["until"], landings = _timing(
            clip, clip.contacts[:, foot]
        )
        rows["landing"] = positions[landings, toe]
    return table


def _timing(clip: Clip, planted: np.typing.NDArray[np.bool_]) -> tuple[Floats, Floats, Floats, Any]:
    """`FootKey`'s fields by frame. They are times, not flags, so that contacts can be blended."""
    frames, lap = np.arange(clip.frames), clip.frames - 1
    spans = np.array(gait.spans(planted, clip.loop), int).reshape(-1, 2)
    if planted.all() or not len(spans):
        endless = np.full(clip.frames, _LONG)
        return endless * (1 if planted.all() else -1), endless, endless, frames
    far = clip.frames + round(_LONG * clip.frame_rate)
    spans = np.concatenate(
        [spans - lap, spans, spans + lap] if clip.loop else [[(-far, -far)], spans, [(far, far)]]
    )
    after = np.clip(np.searchsorted(spans.mean(axis=1), frames), 1, len(spans) - 1)
    since, until = (
        (frames - spans[after - 1, 1]) / clip.frame_rate,
        (spans[after, 0] - frames) / clip.frame_rate,
    )
    landings = spans[after, 0] % lap if clip.loop else np.minimum(spans[after, 0], lap)
    return np.maximum(-since, -until), since, until, landings
