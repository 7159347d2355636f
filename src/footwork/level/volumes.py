"""Parts of space, for water and for gravity."""

from collections.abc import Iterable
from dataclasses import dataclass

from footwork import checks
from footwork.collision.regions import BOX, SPHERE, Region
from footwork.errors import InputError
from footwork.level.frames import Frame
from footwork.math import Vec3, VectorLike
from footwork.math.poses import UNTURNED, Quaternion, pose_of


@dataclass(frozen=True, init=False)
class BoxVolume:
    """A box between two opposite corners, then turned about its middle by a quaternion.

    `low` and `high` are its corners before the turn, in m. `rotation` is (x, y, z, w).
    """

    low: Vec3
    high: Vec3
    rotation: Quaternion

    def __init__(
        self, low: VectorLike, high: VectorLike, rotation: Iterable[float] | None = None
    ) -> None:
        first, second = checks.vector(low, "low"), checks.vector(high, "high")
        low, high = first.minimum(second), first.maximum(second)
        if min(high - low) == 0:
            raise InputError(f"a volume must not be flat, but its size is {tuple(high - low)}")
        vars(self).update(low=low, high=high, rotation=checks.rotation(rotation, "rotation"))

    def _in(self, frame: Frame) -> "BoxVolume":
        middle, half = frame.point((self.low + self.high) / 2), (self.high - self.low) / 2
        half *= frame.scale
        return BoxVolume(middle - half, middle + half, frame.rotation(self.rotation))

    def _pack(self, region: Region) -> None:
        region.shape, region.half = BOX, (self.high - self.low) / 2
        region.pose = pose_of((self.low + self.high) / 2, self.rotation)


@dataclass(frozen=True, init=False)
class SphereVolume:
    """A ball, such as the sea of a small planet.

    `center` and `radius` are in m.
    """

    center: Vec3
    radius: float

    def __init__(self, center: VectorLike, radius: float) -> None:
        vars(self).update(center=checks.vector(center, "center"))
        vars(self).update(radius=checks.positive(radius, "radius"))

    def _in(self, frame: Frame) -> "SphereVolume":
        return SphereVolume(frame.point(self.center), self.radius * frame.scale)

    def _pack(self, region: Region) -> None:
        pack_sphere(region, self.center, self.radius)


Volume = BoxVolume | SphereVolume


def pack_sphere(region: Region, center: Vec3, radius: float) -> None:
    region.shape, region.half = SPHERE, Vec3(radius, radius, radius)
    region.pose = pose_of(center, UNTURNED)


def checked_volume(volume: object) -> Volume:
    if not isinstance(volume, Volume):
        raise InputError(f"volume must be a BoxVolume or a SphereVolume, not {volume!r}")
    return volume
