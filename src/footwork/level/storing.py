"""Gravity, volumes, routes and whole shapes as JSON values and arrays, and back, to the bit."""

import dataclasses
from typing import Any, get_args

import numpy as np

from footwork import checks
from footwork.formats.archive import Archive
from footwork.formats.mesh import Part
from footwork.level.features import checked_trigger
from footwork.level.gravity import Gravity, checked_field
from footwork.level.level import Level
from footwork.level.markup import Markup, PlatformPlan, checked_surface
from footwork.level.matter import Joint, Matter
from footwork.level.routes import Route
from footwork.level.spline import Spline
from footwork.level.tracks import Track
from footwork.level.volumes import BoxVolume, Volume, checked_volume
from footwork.math import Vec3
from footwork.math.poses import Quaternion

_KINDS = {
    kind.__name__: kind
    for kind in (*get_args(Gravity), *get_args(Volume), Route, Matter, *get_args(Joint))
}
_ROUNDING = 1e-9


def as_json(value: Any) -> Any:
    """Of a gravity field, a volume, a route or matter. Anything else is returned as it is."""
    if isinstance(value, Matter):
        return {"kind": "Matter", **vars(value), "joints": [*map(as_json, value.joints)]}
    if type(value).__name__ not in _KINDS:
        return value
    fields = {each.name: as_json(getattr(value, each.name)) for each in dataclasses.fields(value)}
    return {"kind": type(value).__name__, **fields}


def from_json(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if "joints" in value:
        value = value | {"joints": [*map(from_json, value["joints"])]}
    made = _KINDS[value["kind"]](**{k: from_json(v) for k, v in value.items() if k != "kind"})
    if isinstance(made, BoxVolume):
        vars(made).update(rotation=stored_rotation(value["rotation"]))
    return made


def stored_rotation(value: Any) -> Quaternion:
    """Bringing it to length 1 again would change its last bits."""
    return Quaternion(*_stored_if_close(value, checks.rotation(value, "rotation")))


def stored_route(value: Any) -> Route | None:
    return None if value is None else checks.instance(from_json(value), "route", Route)


def stored_matter(value: Any) -> Matter | None:
    return None if value is None else checks.instance(from_json(value), "matter", Matter)


def _stored_if_close(stored: Any, checked: Any) -> list[float]:
    """The stored numbers, to the bit, unless checking has changed them by more than rounding."""
    return [
        *map(float, stored if np.abs(np.subtract(stored, checked)).max() < _ROUNDING else checked)
    ]


class Shapes:
    """Those of one archive, each stored once. They go by number."""

    def __init__(self, archive: Archive) -> None:
        self._archive, self._stored = archive, archive.about.setdefault("shapes", [])
        self._numbers: dict[Level, int] = {}
        self._read: list[Level] = []

    def put(self, shape: Level) -> int:
        if shape not in self._numbers:
            markup, parts = shape._markup, shape._split()
            platforms = [
                (
                    p.name,
                    self.put(p.shape),
                    p.position,
                    p.rotation,
                    as_json(p.route),
                    as_json(p.matter),
                )
                for p in markup.platforms
            ]
            self._numbers[shape] = len(self._stored)
            self._archive.arrays[f"shape_{len(self._stored)}"] = shape.triangles
            self._stored.append(
                {
                    "up": shape.up,
                    "parts": [(len(p.triangles), p.object, p.surface, p.traits) for p in parts],
                    "water": [*map(as_json, markup.water)],
                    "gravity": [*map(as_json, markup.gravity)],
                    "platforms": platforms,
                    "tracks": [*map(_track_as_json, markup.tracks)],
                    "triggers": [(name, as_json(volume)) for name, volume in markup.triggers],
                }
            )
        return self._numbers[shape]

    def get(self, number: int) -> Level:
        while len(self._read) <= checks.count(number, "a shape's number", 0, len(self._stored) - 1):
            self._read.append(self._shape(len(self._read)))
        return self._read[number]

    def _shape(self, number: int) -> Level:
        stored, triangles = (
            self._stored[number],
            self._archive.floats(f"shape_{number}", None, 3, 3),
        )
        parts, first = [], 0
        for size, name, surface, values in stored["parts"]:
            traits = values and checked_surface(*values)
            traits = traits and traits._replace(
                downhill=Vec3(*_stored_if_close(values[3], traits.downhill))
            )
            parts.append(Part(triangles[first : first + size], str(name), str(surface), traits))
            first += size
        platforms = [
            PlatformPlan(
                str(name),
                self._read[shape],
                checks.vector(position, "position"),
                stored_rotation(rotation),
                stored_route(route),
                stored_matter(matter),
            )
            for name, shape, position, rotation, route, matter in stored["platforms"]
        ]
        markup = Markup(
            tuple(checked_volume(from_json(each)) for each in stored["water"]),
            tuple(checked_field(from_json(each)) for each in stored["gravity"]),
            tuple(platforms),
            tuple(map(_track_from_json, stored["tracks"])),
            tuple(checked_trigger(from_json(volume), name) for name, volume in stored["triggers"]),
        )
        return Level(parts, stored["up"], markup)


def _track_as_json(track: Track) -> dict[str, Any]:
    spline = track.spline
    line = (
        spline.points.tolist(),
        spline.closed,
        np.flatnonzero(spline._corners).tolist(),
        spline._normal,
    )
    return vars(track) | {"spline": line}


def _track_from_json(stored: dict[str, Any]) -> Track:
    points, closed, corners, normal = stored["spline"]
    spline = Spline(points, closed=closed, corners=corners, normal=normal)
    spline._normal = Vec3(*_stored_if_close(normal, spline._normal))
    radius, braced = checks.number(stored["radius"], "radius", 0), stored["braced"]
    braced = None if braced is None else checks.flag(braced, "braced")
    return Track(str(stored["kind"]), spline, str(stored["name"]), radius, braced)
