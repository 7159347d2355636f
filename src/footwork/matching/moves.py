"""Cuts a jump and a crouch out of a database's takes, for the states that are not matched."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from footwork.animation import BlendSpace, Clip, mannequin_clips
from footwork.matching.database import Database
from footwork.matching.features import root_steps
from footwork.matching.takes import RATE, Flags
from footwork.math import portable, quaternions
from footwork.math.rotations import Floats
from footwork.rig import editing, gait
from footwork.rig.cycles import find_cycle
from footwork.rig.root_motion import mean_velocity

# Lengths are in legs, and speeds in legs a second.
_SHORTEST_FLIGHT = 0.3  # In s. A run's are shorter.
_RISE, _LEVEL = 0.05, 0.35  # The hips go up by the first, and land within the second of take-off.
_STRAIGHT = 0.5  # The most that it turns in the air, in radians.
_TUCKED = 0.1  # The least by which the lower foot hangs under the hips.
_FEET_TOGETHER, _FASTER = 0.45, 1.0
# In s. A game's jump is higher than a person's, so each half is slowed to this.
_HALF_FLIGHT = 0.45
_OVER_THE_FEET, _OFF_THE_FLOOR = 0.45, 0.12
_CREEPING = 0.2


class _Flight(NamedTuple):
    clip: Clip  # From take-off to touch-down.
    apex: int
    speed: float
    is_bound: bool  # Whether its feet stay together, as in a jump from standing.


def captured_moves(database: Database) -> dict[str, Clip | BlendSpace]:
    """For those of the states `jump`, `fall` and `crouch` that it has the motion of."""
    return _in_the_air(database) | _crouching(database)


def _tagged(database: Database, tag: str) -> Iterator[tuple[Clip, Flags]]:
    """The takes with a tag on level ground, and their frames that have it."""
    frames = database._tags[tag] & ~database._tags["climb"]
    for take, own in zip(database.takes, np.split(frames, database._starts[1:-1]), strict=True):
        if own.any() and not take.name.endswith(" mirrored"):
            yield take, own


def _places(clip: Clip) -> Floats:
    """Of its joints as its root sees them, in legs."""
    return clip.skeleton._posed(clip._translations, clip._rotations)[0] / clip.skeleton.leg_length


def _in_the_air(database: Database) -> dict[str, Clip | BlendSpace]:
    flights = [
        flight
        for take, frames in _tagged(database, "jump")
        for first, last in gait.spans(frames & ~take.contacts.any(axis=1), False)
        if last - first >= _SHORTEST_FLIGHT * RATE
        and (flight := _flight(editing.frames_of(take, first, last)))
    ]
    if not flights:
        return {}
    standing = min(flights, key=lambda flight: (not flight.is_bound, flight.speed))
    faster = [flight for flight in flights if flight.speed > standing.speed + _FASTER]
    running = sorted(faster, key=lambda flight: (not flight.is_bound, flight.speed))[-1:]
    speeds = [0.0, *(flight.speed * database.skeleton.leg_length for flight in running)]
    rises, falls = zip(*map(_halves, [standing, *running]), strict=True)
    return {"jump": BlendSpace(rises, speeds), "fall": BlendSpace(falls, speeds)}


def _flight(clip: Clip) -> _Flight | None:
    """None unless it goes up and comes down again, upright, and straight up or ahead."""
    skeleton, places, steps = clip.skeleton, _places(clip), root_steps(clip)
    hips, (left, right) = places[:, skeleton.hips, 1], (leg.ankle for leg in skeleton.legs)
    aside, _, ahead = steps[:, :3].mean(axis=0) * RATE / skeleton.leg_length
    is_an_arc = hips.max() > hips[[0, -1]].max() + _RISE and abs(hips[0] - hips[-1]) < _LEVEL
    is_upright = (places[:, [left, right], 1].min(axis=1) < hips - _TUCKED).all()
    is_upright &= hips.max() > skeleton._stance.thigh_height / skeleton.leg_length
    is_ahead = abs(aside) < 0.5 * (ahead + 1) and abs(steps[:, 3].sum()) < _STRAIGHT
    if not (is_an_arc and is_upright and is_ahead):
        return None
    stride = np.abs(places[:, left, 2] - places[:, right, 2]).mean()
    return _Flight(clip, int(hips.argmax()), float(ahead), bool(stride < _FEET_TOGETHER))


def _halves(flight: _Flight) -> tuple[Clip, Clip]:
    """Its way up and its way down, on the spot, since the capsule does the rising."""
    clip, skeleton = flight.clip, flight.clip.skeleton
    heights = _places(clip)[..., 1] * skeleton.leg_length
    hips = heights[:, skeleton.hips]
    clearance = heights[:, skeleton._toes].min(axis=1) - skeleton._stance.toe_height
    # The hips go evenly between their heights at the two ends, with a toe on the floor at each.
    level = np.linspace(hips[0] - clearance[0], hips[-1] - clearance[-1], clip.frames)
    drop = np.outer(np.minimum(hips - level, clearance), (0, -1, 0))
    pose = skeleton._moved(clip._translations, clip._rotations, quaternions.IDENTITY, drop)
    still = clip._with(_translations=pose[0], _root=np.zeros((clip.frames, 4)), _path=None)
    count = round(_HALF_FLIGHT * RATE) + 1
    rise, fall = (
        editing.sampled(still, np.linspace(first, last, count))._with(notifies=())
        for first, last in ((0, flight.apex), (flight.apex, clip.frames - 1))
    )
    return rise, fall


def _crouching(database: Database) -> dict[str, Clip | BlendSpace]:
    """The mannequin's stands in for whichever of a crouch and a crouched walk is missing."""
    parts = [
        editing.frames_of(take, first, last)
        for take, frames in _tagged(database, "crouch")
        for first, last in gait.spans(frames & _is_on_its_feet(take), False)
    ]
    cycles = [cycle for part in parts if not part.loop and (cycle := find_cycle(part))]
    loops = [part for part in parts if part.loop]
    loops += [cycle.clip for cycle in sorted(cycles, key=lambda cycle: cycle.seam)]
    found: dict[str, Clip] = {}
    for loop in loops:
        velocity = mean_velocity(loop) / database.skeleton.leg_length
        if portable.length(velocity) < 1e-3 and loop.contacts.mean() > 0.9:
            found.setdefault("crouch", loop)
        elif loop.markers and velocity[2] > max(3 * abs(velocity[0]), _CREEPING):
            found.setdefault("creep", loop)
    if not found:
        return {}
    clips = (found.get(name) or mannequin_clips()[name] for name in ("crouch", "creep"))
    return {"crouch": BlendSpace(clip.retarget(database.skeleton) for clip in clips)}


def _is_on_its_feet(take: Clip) -> Flags:
    """Sitting, kneeling, crawling and lying are as low as a crouch."""
    skeleton, places = take.skeleton, _places(take)
    feet = places[:, [leg.ankle for leg in skeleton.legs]].mean(axis=1)
    lean = np.linalg.norm((places[:, skeleton.hips] - feet)[:, ::2], axis=1)
    lowest = places[:, [skeleton.hips, *(leg.knee for leg in skeleton.legs)], 1].min(axis=1)
    return np.asarray((lean < _OVER_THE_FEET) & (lowest > _OFF_THE_FLOOR))
