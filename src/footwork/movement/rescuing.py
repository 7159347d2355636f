"""Finds the nearest safe place for a character whose level has changed around it."""

import math

from footwork.collision.enclosure import backs_less_fronts, exit_from_solid_among
from footwork.collision.queries import cast_ray_among
from footwork.collision.shapes import Hit
from footwork.collision.sweeps import deepest_overlap
from footwork.jit import Record, Table, kernel, outlined
from footwork.math import Vec3
from footwork.movement.body import SKIN
from footwork.movement.floor import find_floor
from footwork.movement.mover import Mover, Workspace, capsule_at, focus, mover_of

_FURTHEST = 10_000.0  # In m.
_AROUND = 16


class Rescue(Record):
    """One character: how it was when the game was saved, and whether it has had to be moved."""

    row: int
    stood: bool
    floats: bool
    was_indoors: bool  # Over the back of a face, as in a room that is one outward box.
    is_moved: bool


@outlined
def _ground_below(mover: Mover, feet: Vec3) -> Hit:
    up = mover.body.up
    return cast_ray_among(mover.work.nearby, feet + up * mover.body.radius, up * -_FURTHEST)


@outlined
def _is_indoors(mover: Mover, feet: Vec3) -> bool:
    """Whether it is over the back of a face or in a solid. A room and a slab look alike here."""
    below, up, nearby = _ground_below(mover, feet), mover.body.up, mover.work.nearby
    if below.found and backs_less_fronts(nearby, below.point + up * SKIN, up * (-2 * SKIN)) > 0:
        return True
    return exit_from_solid_among(nearby, feet + up * (0.5 * mover.body.height), up).found


@outlined
def _is_free(mover: Mover, rescue: Rescue, feet: Vec3) -> bool:
    if deepest_overlap(mover.work.nearby, capsule_at(mover.body, feet))[1] > 2.0 * SKIN:
        return False
    return rescue.was_indoors or not _is_indoors(mover, feet)


@kernel
def note_who_is_indoors(work: Workspace, rescues: Table[Rescue]) -> None:
    for index in range(len(rescues)):
        focus(work, rescues[index].row)
        mover = mover_of(work, rescues[index].row)
        rescues[index].was_indoors = (
            _is_indoors(mover, mover.body.position) and not mover.body.stuck
        )


@outlined
def _ground_within(mover: Mover, rescue: Rescue, reach: float) -> tuple[Vec3, float]:
    """The nearest found from around a sphere, and how far it is; infinity if there is none."""
    body = mover.body
    best, least, right = body.position, math.inf, body.facing.cross(body.up)
    for ring in range(-4, 5):
        rise, spread = math.sin(ring * math.pi / 8), math.cos(ring * math.pi / 8)
        for turn in range(1 if abs(ring) == 4 else _AROUND):
            angle = turn * math.tau / _AROUND
            way = (
                body.facing * math.cos(angle) + right * math.sin(angle)
            ) * spread + body.up * rise
            start = body.position + way * reach
            start += body.up * (0.5 * reach * (ring < 0))
            if _is_free(mover, rescue, start):
                landing = find_floor(mover, start, 2.0 * reach)
                distance = (landing.position - body.position).length()
                if landing.floor.found and distance < least:
                    best, least = landing.position, distance
    return best, least


@kernel
def put_somewhere_safe(work: Workspace, rescues: Table[Rescue]) -> None:
    for index in range(len(rescues)):
        rescue = rescues[index]
        focus(work, rescue.row)
        rescue.is_moved = _move_to_safety(mover_of(work, rescue.row), rescue)


@outlined
def _move_to_safety(mover: Mover, rescue: Rescue) -> bool:
    """Returns whether it has been moved. With no ground anywhere, it is left where it is."""
    body, reach = mover.body, 0.1
    if not mover.rules.collides:
        return False
    if _is_free(mover, rescue, body.position):
        if rescue.stood and find_floor(mover, body.position, 4.0 * SKIN).floor.found:
            return False
        if not rescue.stood and (rescue.floats or _ground_below(mover, body.position).found):
            return False
    while reach < _FURTHEST:
        place, distance = _ground_within(mover, rescue, reach)
        if distance < math.inf:
            body.position = place
            return True
        reach *= 1.25
    return False
