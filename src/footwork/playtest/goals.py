"""Watches how near the swarm comes to a point."""

import numpy as np

from footwork.errors import InputError
from footwork.level.level import Level
from footwork.math import Vec3
from footwork.math.portable import dot, length
from footwork.math.rotations import UP_OF, Floats
from footwork.modes.settings import Settings
from footwork.playtest.archive import StateArchive
from footwork.playtest.coordinates import how_to_give_a_place, written
from footwork.playtest.legs import LONGEST, Mask, Records, Rows
from footwork.playtest.swarm import Outings
from footwork.playtest.timing import Timing

_SLACK = 0.2  # Beyond the capsule's radius.
_SAME_FLOOR = 0.35
_FARTHEST = 50.0  # Metres from the level's bounds.


def check_goal(point: Vec3, level: Level) -> None:
    """One that is far outside the level has most likely been given in other units."""
    place = np.array(point)
    distance = length(place - place.clip(*level.bounds))
    if distance > _FARTHEST and not Timing(level).is_near_a_platform(place):
        raise InputError(
            f"the goal ({written(point)}) is {distance:,.0f} m outside the level; "
            + how_to_give_a_place(level)
        )


class Target:
    """A goal over ground is reached by standing there, or a jump beside a ledge would count.

    Any other is reached by touching it and then coming down safely.
    """

    def __init__(self, point: Vec3, level: Level, settings: Settings, timing: Timing) -> None:
        self._level, self._up, self._capsule = level, UP_OF[level.up], settings.capsule
        radius, height = self._capsule.radius, self._capsule.height
        floor = level.raycast(point + self._up * radius, -self._up, height + radius)
        # There the ground in the file is not all there is to stand on, or may not be down.
        is_unsure = timing.is_near_a_platform(np.array(point)) or _is_tilted(level, point)
        self._must_stand = floor is not None and not is_unsure
        self.point, self.aim = point, floor.point if floor and self._must_stand else point
        self.is_reached = False
        self.touch_in_a_fall: tuple[Records, Vec3] | None = None
        """The first outing that touched it on the way out of the world, and the feet then."""
        self._best = (True, np.inf)
        self.leg: Records
        self.nearest: Vec3

    def watch(self, outings: Outings, archive: StateArchive) -> tuple[Rows, Rows]:
        """Keep the soonest arrival, or else the nearest miss. Returns arrivals: rows and beats."""
        held_up = np.zeros((len(outings.legs), LONGEST + 1), bool)
        held_up[np.nonzero(outings.held_up)[0], outings.beats[outings.held_up]] = True
        held_up[:, 0] = True
        is_before_the_end = np.arange(LONGEST + 1) < outings.legs["beats"][:, None]
        rows, beats = np.nonzero(held_up | is_before_the_end & (not self._must_stand))
        feet, legs = outings.paths[rows, beats], outings.legs[["origin", "beats"]][rows]
        legs["beats"], arrived = beats, self._are_there(feet)
        will_land = beats <= outings.last_held_up[rows]
        doomed = np.flatnonzero(arrived & ~will_land & outings.fell_out[rows])
        if len(doomed) and not self.touch_in_a_fall:
            self.touch_in_a_fall = (
                outings.legs[rows[doomed[:1]]][0],
                Vec3(*feet[doomed[0]].tolist()),
            )
        arrived &= will_land
        if arrived.any():
            costs = np.where(arrived, archive.clocks_after(legs), np.inf)
        else:
            costs = np.where(held_up[rows, beats], np.linalg.norm(feet - self.aim, axis=1), np.inf)
        best = costs.argmin(axis=0, keepdims=True)
        if (score := (not arrived.any(), costs[best].item())) < self._best:
            self._best, self.is_reached = score, not score[0]
            self.leg = outings.legs_to(rows[best], beats[best])[0]
            self.nearest = Vec3(*feet[best[0]].tolist())
        return rows[arrived], beats[arrived]

    def _are_there(self, feet: Floats) -> Mask:
        up, radius = np.array(self._up), self._capsule.radius
        ways = np.array(self.aim) - feet
        rises = dot(ways, up)
        top = _SAME_FLOOR if self._must_stand else self._capsule.height + _SLACK
        is_there = np.linalg.norm(ways - np.outer(rises, up), axis=1) <= radius + _SLACK
        is_there &= (rises >= -_SAME_FLOOR) & (rises <= top)
        # It must not be through a wall.
        eyes = feet[is_there] + up * radius
        sights = np.array(self.aim) + up * radius * self._must_stand - eyes + 1e-9
        is_clear = self._level.raycast_many(eyes, sights, top + 2 * radius + 1).distance
        is_there[is_there] = is_clear >= np.linalg.norm(sights, axis=1) - radius / 10
        return np.asarray(is_there)


def _is_tilted(level: Level, point: Vec3) -> bool:
    pull, down = level._gravity_at(np.array([point]))[0], -UP_OF[level.up]
    return bool(dot(pull, down) <= 0.99 * length(pull))
