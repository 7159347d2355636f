"""Gravity fields. Where several overlap, the highest priority wins, and then the last added."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from footwork import checks
from footwork.collision.pieces import LEVEL, Colliders
from footwork.collision.regions import CYLINDER, Region, contains
from footwork.errors import InputError
from footwork.jit import Record, Table, kernel, routine
from footwork.level.frames import Frame
from footwork.level.volumes import Volume, checked_volume, pack_sphere
from footwork.math import ZERO, Vec3, VectorLike
from footwork.math.poses import Pose, direction_to_world, to_local
from footwork.math.rotations import Floats, forward_for

_EVERYWHERE = 1e300


class GravityField(Record):
    piece: int  # Whose coordinates it is in.
    region: Region
    priority: int
    pull: Vec3  # The same everywhere in it.
    strength: float  # Toward the region's origin, or its axis if it is a cylinder.


@routine
def pull_in(field: GravityField, point: Vec3) -> Vec3:
    inward = field.region.pose.origin - point
    if field.region.shape == CYLINDER:
        inward = inward.across(field.region.pose.y)
    return field.pull + inward.unit() * field.strength


@routine
def gravity_in(fields: Table[GravityField], colliders: Colliders, usual: Vec3, point: Vec3) -> Vec3:
    """That of the first field that holds the point."""
    for index in range(len(fields)):
        field = fields[index]
        if field.piece == LEVEL:
            if contains(field.region, point):
                return pull_in(field, point)
            continue
        pose = colliders.rows[field.piece].pose
        if contains(field.region, to_local(pose, point)):
            return direction_to_world(pose, pull_in(field, to_local(pose, point)))
    return usual


class _Sample(Record):
    value: Vec3


@kernel
def _sample(
    fields: Table[GravityField], colliders: Colliders, usual: Vec3, points: Table[_Sample]
) -> None:
    for row in range(len(points)):
        points[row].value = gravity_in(fields, colliders, usual, points[row].value)


def sample_gravity(
    fields: Table[GravityField], colliders: Colliders, usual: Vec3, points: Floats
) -> Floats:
    if not len(fields):
        return np.broadcast_to(usual, points.shape)
    table = Table(_Sample, len(points))
    table.array["value"] = points
    _sample(fields, colliders, usual, table)
    return table.array["value"]


def _priority(value: int) -> int:
    return checks.count(value, "priority", -1_000_000, 1_000_000)


@dataclass(frozen=True, init=False)
class DirectionalGravity:
    """The same gravity, in m/s², throughout a volume. It may be zero.

    `gravity` holds inside `volume`. Where fields overlap, the highest `priority` wins.
    """

    gravity: Vec3
    volume: Volume
    priority: int

    def __init__(self, gravity: VectorLike, volume: Volume, *, priority: int = 0) -> None:
        vars(self).update(gravity=checks.vector(gravity, "gravity"), volume=checked_volume(volume))
        vars(self).update(priority=_priority(priority))

    def _in(self, frame: Frame) -> "DirectionalGravity":
        volume = self.volume._in(frame)
        return DirectionalGravity(frame.direction(self.gravity), volume, priority=self.priority)

    def _pack(self, field: GravityField) -> None:
        self.volume._pack(field.region)
        field.priority, field.pull = self.priority, self.gravity


@dataclass(frozen=True, init=False)
class _Central:
    strength: float
    """In m/s²."""
    radius: float | None
    """How far from the centre or the line it holds, in m; `None` is everywhere."""
    outward: bool
    priority: int
    """Where fields overlap, the highest wins."""

    def _fill(self, strength: float, radius: float | None, outward: bool, priority: int) -> None:
        vars(self).update(
            strength=checks.number(strength, "strength", 0),
            radius=None if radius is None else checks.positive(radius, "radius"),
            outward=checks.flag(outward, "outward"),
            priority=_priority(priority),
        )

    def _pack(self, field: GravityField) -> None:
        field.priority, field.pull = self.priority, ZERO
        field.strength = -self.strength if self.outward else self.strength


@dataclass(frozen=True, init=False)
class PointGravity(_Central):
    """A planet's: `strength` m/s² toward `center`, out to `radius` or everywhere.

    With `outward` it pulls away from the centre, for walking on a planet's inside.
    """

    center: Vec3

    def __init__(
        self,
        center: VectorLike,
        strength: float = 9.81,
        *,
        radius: float | None = None,
        outward: bool = False,
        priority: int = 0,
    ) -> None:
        vars(self).update(center=checks.vector(center, "center"))
        self._fill(strength, radius, outward, priority)

    def _in(self, frame: Frame) -> "PointGravity":
        return PointGravity(
            frame.point(self.center),
            self.strength,
            radius=self.radius and self.radius * frame.scale,
            outward=self.outward,
            priority=self.priority,
        )

    def _pack(self, field: GravityField) -> None:
        super()._pack(field)
        pack_sphere(field.region, self.center, self.radius or _EVERYWHERE)


@dataclass(frozen=True, init=False)
class CylinderGravity(_Central):
    """Toward the line from `start` to `end`, or with `outward` away from it, between those ends."""

    start: Vec3
    end: Vec3

    def __init__(
        self,
        start: VectorLike,
        end: VectorLike,
        strength: float = 9.81,
        *,
        radius: float | None = None,
        outward: bool = False,
        priority: int = 0,
    ) -> None:
        vars(self).update(start=checks.vector(start, "start"), end=checks.vector(end, "end"))
        if (self.end - self.start).length() == 0:
            raise InputError("a cylinder's start and end must differ")
        self._fill(strength, radius, outward, priority)

    def _in(self, frame: Frame) -> "CylinderGravity":
        return CylinderGravity(
            frame.point(self.start),
            frame.point(self.end),
            self.strength,
            radius=self.radius and self.radius * frame.scale,
            outward=self.outward,
            priority=self.priority,
        )

    def _pack(self, field: GravityField) -> None:
        super()._pack(field)
        axis, region = (self.end - self.start).unit(), field.region
        aside = forward_for(axis)
        region.shape = CYLINDER
        region.pose = Pose((self.start + self.end) / 2, axis.cross(aside), axis, aside)
        region.half = Vec3(self.radius or _EVERYWHERE, (self.end - self.start).length() / 2, 0.0)


Gravity = DirectionalGravity | PointGravity | CylinderGravity


def pack_fields(fields: Sequence[Gravity], slot: int = LEVEL) -> bytes:
    """The rows of one piece's fields."""
    table = Table(GravityField, len(fields))
    for row, field in enumerate(fields):
        field._pack(table[row])
        table[row].piece = slot
    return table.bytes_of(len(fields))


def field_table(packed: bytes, last: bytes = b"") -> Table[GravityField]:
    """In the order in which they are tried: by priority, the latest first, and then `last`."""
    table = Table(GravityField, len(packed + last) // GravityField._dtype.itemsize)
    table.raw.ravel()[:] = np.frombuffer(packed + last, np.uint8)
    order = table.array["priority"][: len(table) - bool(last)].argsort(stable=True)[::-1]
    table.raw[: len(order)] = table.raw[order]
    return table


def checked_field(field: object) -> Gravity:
    if not isinstance(field, Gravity):
        kinds = "DirectionalGravity, PointGravity or CylinderGravity"
        raise InputError(f"a gravity field must be a {kinds}, not {field!r}")
    return field
