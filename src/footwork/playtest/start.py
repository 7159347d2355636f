"""Chooses the start, and makes sure that it is a place to stand."""

import numpy as np

from footwork import checks
from footwork.errors import InputError
from footwork.level.level import Level
from footwork.level.places import inside_a_solid
from footwork.math import Vec3, VectorLike
from footwork.math.rotations import UP_OF, forward_for
from footwork.modes.settings import Settings
from footwork.playtest.coordinates import how_to_give_a_place, written
from footwork.playtest.legs import BEAT, LONGEST
from footwork.playtest.replaying import Replayer
from footwork.replay.starting import roomy_place

_NOTABLE_MOVE = 0.5
_NARROWEST_ROOM = 4.0


def given_or_guessed(
    start: VectorLike | None, level: Level, settings: Settings
) -> tuple[Vec3, list[str]]:
    """The start, and any warnings."""
    if start is not None:
        return checks.vector(start, "start"), []
    return roomy_place(level, settings), [
        "The start is a guess, and what counts as a trap depends on it. "
        "Give the place where players begin, as with --at, which is in metres with Y up."
    ]


def land(replayer: Replayer) -> tuple[int, list[str]]:
    """Let the character come down. Returns the beats that it took, and any warnings."""
    world, hero = replayer.world, replayer.hero
    level, start, capsule = world.level, hero.position, hero.settings.capsule
    name = f"the start ({written(start)})"
    overlap = level.overlap(start, capsule.radius, capsule.height, hero.up)
    middle = start + hero.up * capsule.height / 2
    # A room made of one box looks the same from inside as a thick wall, but for its size.
    is_enclosed = bool(inside_a_solid(level, np.array([middle]))[0])
    is_deep = overlap is not None and -overlap.distance > 0.9 * capsule.radius
    world.step()
    if is_deep or hero.stuck or (is_enclosed and _width_at(level, middle) < _NARROWEST_ROOM):
        what = repr(overlap.object) if overlap and overlap.object else "a wall or the ground"
        raise InputError(f"{name} is inside {what}; give a clear place for the feet")

    while world.tick % BEAT or hero.mode == "fall":
        world.step()
        if replayer.catcher.restart_the_fallen()[0] or world.tick > LONGEST * BEAT:
            raise InputError(f"{name} is over nothing to stand on; {how_to_give_a_place(level)}")
    drop = (hero.position - start).length()
    warnings = {
        f"The start is in the air. The character comes down here, {drop:.1f} m from it.": (
            drop > _NOTABLE_MOVE
        ),
        "The start may be inside something, as only the backs of faces are round it.": is_enclosed,
    }
    return world.tick // BEAT, [text for text, holds in warnings.items() if holds]


def _width_at(level: Level, point: Vec3) -> float:
    up = UP_OF[level.up]
    ways = np.array([forward_for(up), forward_for(up).cross(up)])
    spans = level.raycast_many([point] * 4, np.concatenate([ways, -ways])).distance
    return float((spans[:2] + spans[2:]).min())
