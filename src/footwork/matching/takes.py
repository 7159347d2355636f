"""Makes raw clips fit for a database: one rate, a level floor, a steady root, and tags."""

import fnmatch
import math
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from footwork.errors import InputError, unknown_name
from footwork.math import portable, quaternions
from footwork.math.rotations import Floats
from footwork.rig import editing, root_motion
from footwork.rig.clip import Clip
from footwork.rig.skeleton import Skeleton

RATE = 60
FOUND_TAGS = ("crouch", "stoop", "jump", "leap", "climb")
DERIVED = "derived"
"""The tag of the loops that are made for missing speeds."""

Flags = NDArray[np.bool_]

_UP = (0, 1, 0)
_CROUCHING, _LEAPING, _UNEVEN = 0.68, 0.14, 0.1  # As shares of the leg.
_USUAL_THIGH_HEIGHT = 1.1
_HEADING_SMOOTHING, _FLOOR_WINDOW, _FLOOR_SMOOTHING = 0.2, 1.2, 0.3  # In s.
_LEAD_IN = 0.3  # Seconds on either side of a crouch or a jump that belong to it.
_LONGEST_FLIGHT, _SHORTEST_LEAP = 0.45, 0.1
_SPREAD, _SIDLING = 1.3, 0.2  # From side to side, in legs; and in legs a second.
_BENT = 0.92  # As a share of its usual height.
_STOOP, _STOOP_SMOOTHING = 0.1, 0.15  # The head's way down, in legs a second; and in s.


def prepared(given: Clip, skeleton: Skeleton) -> tuple[Clip, dict[str, Flags]]:
    """A sound take, and the frames with each of `FOUND_TAGS`, as its own performer shows them."""
    clip, own = given._with(up="y"), given.skeleton
    if not own.legs:
        raise InputError(
            f"{given._label}: matching needs knees and ankles; name them with `joints`"
        )
    if clip.loop:
        clip = clip.resample(RATE)
    else:
        times = np.arange(math.floor(clip.duration * RATE + 1e-6) + 1) / RATE
        clip = editing.sampled(clip, np.minimum(times * clip.frame_rate, clip.frames - 1))
    clip = clip._with(frame_rate=float(RATE), _markers=None)._extracted
    floor = _floor_heights(clip)
    if not clip.loop:
        assert clip._root is not None
        root = clip._root.copy()
        root[:, 3:] = root_motion.smoothed(root[:, 3:], _HEADING_SMOOTHING * RATE)
        clip = root_motion.with_root(clip, root) if given._root is None else clip
    if clip.origin == "captured":  # An artist's floor is where it should be.
        lift = np.outer(own._stance.toe_height - floor, (0, 1, 0))
        pose = own._moved(clip._translations, clip._rotations, quaternions.IDENTITY, lift)
        clip = clip._with(_translations=pose[0])
    return clip.retarget(skeleton), _tags_of(clip, floor)


def _floor_heights(clip: Clip) -> Floats:
    """Under each frame. A capture stage's floor can be out of level by several centimetres."""
    lowest = clip._world[0][:, clip.skeleton._toes, 1].min(axis=1)
    if clip.loop:
        return np.full(clip.frames, np.percentile(lowest, 20))
    floor = ndimage.percentile_filter(lowest, 20, round(_FLOOR_WINDOW * RATE), mode="mirror")
    weights = portable.gaussian_weights(_FLOOR_SMOOTHING * RATE)
    return np.asarray(ndimage.correlate1d(floor, weights, mode="nearest"))


def _tags_of(clip: Clip, floor: Floats) -> dict[str, Flags]:
    skeleton = clip.skeleton
    # A cartoon's feet may be half as tall as its legs.
    size = max(skeleton.leg_length, skeleton._stance.thigh_height / _USUAL_THIGH_HEIGHT)
    heights = clip._world[0][..., 1] / size
    hips = heights[:, [leg.thigh for leg in skeleton.legs]].mean(axis=1)
    feet = heights[:, [joint for leg in skeleton.legs for joint in (leg.ankle, leg.toe)]].min(
        axis=1
    )
    # One who crawls or lies has no foot down either.
    in_the_air = ~clip.contacts.any(axis=1) & (feet > _UNEVEN) & (hips > _CROUCHING)
    long_flight = ndimage.binary_opening(in_the_air, np.ones(round(_LONGEST_FLIGHT * RATE)))
    # A run leaves the ground too, but it does not lift the hips above where they stand.
    leaping = (in_the_air & (hips > 1 + _LEAPING)) | long_flight
    slope = ndimage.maximum_filter1d(floor, 2 * RATE) - ndimage.minimum_filter1d(floor, 2 * RATE)
    tops = heights.max(axis=1)
    stooping = ndimage.gaussian_filter1d(tops, _STOOP_SMOOTHING * RATE, order=1)
    is_bent = (abs(stooping) * RATE > _STOOP) | (tops < _BENT * np.percentile(tops, 75))

    def with_the_way_in(frames: Flags) -> Flags:
        return np.asarray(ndimage.binary_propagation(frames, mask=frames | is_bent))

    crouching = hips < _CROUCHING
    found = {
        "stoop": with_the_way_in(crouching),
        "jump": with_the_way_in(leaping & (not clip.loop or not clip.contacts.any())),
        "leap": with_the_way_in(_side_leaps(clip, size)),
        "climb": slope > _UNEVEN * skeleton.leg_length,
    }
    width = 2 * round(_LEAD_IN * RATE) + 1
    tags = {tag: ndimage.maximum_filter1d(frames, width) for tag, frames in found.items()}
    return tags | {"crouch": crouching, "stoop": tags["stoop"] & ~crouching}


def _side_leaps(clip: Clip, size: float) -> Flags:
    """Flights to the side with the limbs flung out, and all the way that they carry the body."""
    if clip.loop:
        return np.zeros(clip.frames, bool)
    assert clip._root is not None
    steps = np.gradient(clip._root[:, :3], axis=0) * RATE / size
    aside, _, ahead = np.abs(quaternions.rotate(quaternions.about(_UP, -clip._root[:, 3]), steps)).T
    is_sidling = aside > np.maximum(ahead, _SIDLING)
    flying = ndimage.binary_opening(
        is_sidling & ~clip.contacts.any(axis=1), np.ones(round(_SHORTEST_LEAP * RATE))
    )
    across = clip.skeleton._posed(clip._translations, clip._rotations)[0][..., 0]
    is_spread = np.ptp(across, axis=1) > _SPREAD * size
    return np.asarray(ndimage.binary_propagation(flying & is_spread, mask=is_sidling))


def named_like(pattern: str, clips: Collection[Clip]) -> list[Clip]:
    """Those whose names fit a pattern such as "*Back*", in any case. There must be one."""
    fitting = [clip for clip in clips if fnmatch.fnmatchcase(clip.name.lower(), pattern.lower())]
    if not fitting:
        raise InputError(unknown_name("clip", pattern, [clip.name for clip in clips]))
    return fitting


def chosen_by(patterns: list[str] | None, clips: Collection[Clip]) -> list[Clip]:
    return list(dict.fromkeys(c for each in patterns or ["*"] for c in named_like(each, clips)))
