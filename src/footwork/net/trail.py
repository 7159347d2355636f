"""`Trail`: the latest sightings of one thing, between which it is shown."""

from typing import Annotated

from footwork.animation.baked import Whole
from footwork.jit import Record, Table, inlined, routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import UNTURNED, Quaternion, composed, part_way, rotated
from footwork.net import sightings as words
from footwork.net.sightings import Sighting, byte_at, rotation_at, vector_at
from footwork.scene.tables import SceneTables

KEPT = 32


class Trail(Record):
    count: int  # Of its sightings so far.
    ticks: Annotated[Table[Whole], KEPT]
    sightings: Annotated[Table[Sighting], KEPT]


@inlined
def newest(trail: Trail) -> Sighting:
    return trail.sightings[(trail.count - 1) % KEPT]


@inlined
def newest_tick(trail: Trail) -> int:
    return trail.ticks[(trail.count - 1) % KEPT].value


@routine
def extend(trail: Trail, sighting: Sighting, tick: int) -> None:
    if not trail.count or tick > newest_tick(trail):
        trail.sightings[trail.count % KEPT], trail.ticks[trail.count % KEPT].value = sighting, tick
        trail.count += 1


@routine
def around(trail: Trail, moment: float) -> tuple[Sighting, Sighting, float]:
    """The sightings on either side of a moment, and how far it is between them."""
    later = trail.count - 1
    while later > max(trail.count - KEPT, 0):
        start, end = trail.ticks[(later - 1) % KEPT].value, trail.ticks[later % KEPT].value
        if start <= moment < end:
            share = (moment - start) / (end - start)
            return trail.sightings[(later - 1) % KEPT], trail.sightings[later % KEPT], share
        if end <= moment:
            break
        later -= 1
    return trail.sightings[later % KEPT], trail.sightings[later % KEPT], 0.0


@inlined
def between(start: Vec3, end: Vec3, share: float) -> Vec3:
    return start + (end - start) * share


@routine
def ridden(scene: SceneTables, sighting: Sighting) -> tuple[Vec3, Quaternion, Vec3]:
    """The present pose of what it rides, and how far from there that is drawn."""
    slot = sighting.words[words.RIDDEN].value
    if not (0 < slot < len(scene.states) and scene.states[slot].alive):
        return ZERO, UNTURNED, ZERO
    return scene.states[slot].position, scene.states[slot].rotation, scene.states[slot].draw_offset


@routine
def is_placed(scene: SceneTables, sighting: Sighting) -> bool:
    """False if it rides a piece that has yet to arrive, or has gone."""
    slot = sighting.words[words.RIDDEN].value
    return slot == 0 or (0 < slot < len(scene.states) and scene.states[slot].alive)


@routine
def position_in(scene: SceneTables, sighting: Sighting, steps: float) -> Vec3:
    origin, turn, _ = ridden(scene, sighting)
    return origin + rotated(turn, vector_at(sighting, words.POSITION, steps))


@routine
def feet_between(scene: SceneTables, start: Sighting, end: Sighting, share: float) -> Vec3:
    """A teleport is shown as one."""
    has_jumped = byte_at(start, words.LOOKS, words.TELEPORTS) != byte_at(
        end, words.LOOKS, words.TELEPORTS
    )
    share = 0.0 if has_jumped or not is_placed(scene, end) else share
    share = share if is_placed(scene, start) else 1.0
    first, second = (
        position_in(scene, start, words.PLACE_STEPS),
        position_in(scene, end, words.PLACE_STEPS),
    )
    return between(first, second, share)


@routine
def pose_between(
    scene: SceneTables, start: Sighting, end: Sighting, share: float
) -> tuple[Vec3, Quaternion]:
    """Likewise, of a piece."""
    has_jumped = start.words[words.PIECE_TELEPORTS].value != end.words[words.PIECE_TELEPORTS].value
    share = 0.0 if has_jumped or not is_placed(scene, end) else share
    share = share if is_placed(scene, start) else 1.0
    first, second = (
        position_in(scene, start, words.PIECE_STEPS),
        position_in(scene, end, words.PIECE_STEPS),
    )
    return between(first, second, share), part_way(
        _turn_in(scene, start), _turn_in(scene, end), share
    )


@routine
def _turn_in(scene: SceneTables, sighting: Sighting) -> Quaternion:
    return composed(
        ridden(scene, sighting)[1], rotation_at(sighting, words.TURN, words.PIECE_STEPS)
    )
