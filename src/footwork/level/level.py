"""`Level`: geometry with its markup, and the ways to make one."""

import dataclasses
import hashlib
import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from footwork import checks, files
from footwork.collision.shapes import Box, merged
from footwork.errors import InputError
from footwork.formats.mesh import Part
from footwork.level import places
from footwork.level.digests import digest
from footwork.level.features import Features, boxes_of, pack_features
from footwork.level.frames import Frame
from footwork.level.geometry import Geometry
from footwork.level.gravity import Gravity, field_table, pack_fields, sample_gravity
from footwork.level.joining import with_joined
from footwork.level.loading import read_markup, read_mesh
from footwork.level.markup import Markup, part_in_frame
from footwork.level.markup_files import apply_markup
from footwork.level.tracks import Track, pack_tracks
from footwork.level.volumes import Volume
from footwork.math.rotations import UP_OF, Axis, Floats

_NO_TRACKS = pack_tracks(())
_PACKED = "_tree", "_colliders", "_features"


class Level(Geometry):
    """The geometry that characters move through, and its markup. Triangles block both ways.

    Make one with `load`, `from_triangles`, `from_mesh` or a `LevelBuilder`. It never changes,
    so worlds and threads can share it.
    """

    _stated = "y", 1.0  # As in the `MeshFile` that it was loaded from.

    def __init__(self, parts: Sequence[Part], up: str, markup: Markup | None = None) -> None:
        super().__init__(parts, up)
        self._markup = markup or Markup()

    @classmethod
    def load(
        cls,
        path: files.PathLike,
        file_up: Axis = "y",
        up: Axis = "y",
        scale: float = 1,
        *,
        markup: files.PathLike | Mapping[str, Any] | None = None,
        assets: files.PathLike | None = None,
    ) -> "Level":
        """Read an OBJ, glTF, GLB, FBX, STL or PLY file.

        `file_up` is the axis that is up in the file, `up` the one that is up in the game, and
        `scale` the metres in one of the file's units. `markup` is a TOML file or a dict of the
        same form; by default it is `NAME.markup.toml` beside the mesh, if there is one. `assets`
        is a folder above the file's own, in which its buffers may lie.
        """
        axes = checks.choice(file_up, "file_up axis", UP_OF), checks.choice(up, "up axis", UP_OF)
        factor, source = checks.positive(scale, "scale"), files.as_path(path)
        frame, (document, origin) = Frame.between(*axes, factor), read_markup(source, markup)
        with files.naming(source), np.errstate(over="ignore", invalid="ignore"):
            mesh = read_mesh(source, assets)
            parts, marked = apply_markup(mesh, document, origin, Level, file_up)
            parts = [part_in_frame(part, frame) for part in parts]
            level = cls(parts, up, marked.in_frame(frame, up))
            if not len(level.triangles) and not marked.platforms:
                raise InputError("the file holds no triangles; is it cut short, or only points?")
        if (search := document.get("find_ledges")) is not None:
            with files.naming(origin), files.naming("find_ledges"):
                level = level.with_ledges(**search)
        level._stated = mesh.stated
        return level

    @classmethod
    def from_triangles(
        cls, triangles: ArrayLike, *, name: str = "", surface: str = "", up: Axis = "y"
    ) -> "Level":
        """From an (n, 3, 3) array of corners, used as given."""
        corners = checks.floats(triangles, "triangles", None, 3, 3)
        return cls([Part(corners, str(name), str(surface))], up)

    @classmethod
    def from_mesh(
        cls,
        vertices: ArrayLike,
        faces: ArrayLike,
        *,
        name: str = "",
        surface: str = "",
        up: Axis = "y",
    ) -> "Level":
        """From (n, 3) vertices and (m, 3) indices into them, counted from 0."""
        points = checks.floats(vertices, "vertices", None, 3)
        corners = points[checks.indices(faces, "faces", len(points))]
        return cls.from_triangles(corners, name=name, surface=surface, up=up)

    @property
    def water(self) -> tuple[Volume, ...]:
        """The volumes that are swum in."""
        return self._markup.water

    @property
    def gravity_fields(self) -> tuple[Gravity, ...]:
        """Those of its markup, which every world made from it starts with."""
        return self._markup.gravity

    @property
    def tracks(self) -> tuple[Track, ...]:
        """Its ledges, rails, ladders, poles, ropes and guides. A platform's are in its shape."""
        return self._markup.tracks

    @cached_property
    def track_kinds(self) -> frozenset[str]:
        """The kinds that its `tracks` have, for `Mode.applies_to`."""
        return frozenset(track.kind for track in self.tracks)

    @cached_property
    def has_slides(self) -> bool:
        """Whether any surface is marked for sliding."""
        return any(traits and traits.slide for traits in self._traits)

    def with_ledges(self, min_drop: float = 2.0, objects: Iterable[str] | None = None) -> "Level":
        """A copy with a ledge on each edge of walkable ground that has `min_drop` metres under it.

        Platforms get theirs too. `objects` limits the search to those names.
        """
        from footwork.level.ledge_finding import ledges_of  # SciPy is slow to import.

        drop, shapes = (
            checks.positive(min_drop, "min_drop"),
            [plan.shape for plan in self._markup.platforms],
        )
        names = [name for shape in (self, *shapes) for name in shape.objects]
        if objects is not None:
            names = [
                checks.known(name, "object", names) for name in checks.names(objects, "objects")
            ]

        def marked(shape: Level, markup: Markup) -> Level:
            known = {track.spline.points.tobytes() for track in markup.tracks}
            found = ledges_of(shape, shape._gravity_at(shape.triangles.mean(axis=1)), drop, names)
            new = tuple(each for each in found if each.spline.points.tobytes() not in known)
            return shape._with(markup + Markup(tracks=new))

        platforms = [
            p._replace(shape=marked(p.shape, p.shape._markup)) for p in self._markup.platforms
        ]
        return marked(self, dataclasses.replace(self._markup, platforms=tuple(platforms)))

    def random_places(
        self,
        count: int,
        seed: int = 0,
        radius: float = 0.3,
        height: float = 1.8,
        max_slope: float = 45.0,
    ) -> Floats:
        """(count, 3) places, spread evenly over walkable ground, where a capsule fits."""
        return places.random_places(
            self,
            checks.count(count, "count", 0, 10_000_000),
            checks.count(seed, "seed", 0, 2**64),
            checks.positive(radius, "radius"),
            height,
            checks.number(max_slope, "max_slope", 0, 89),
        )

    def _gravity_at(self, points: Floats) -> Floats:
        """Of its own fields, and elsewhere a unit vector down."""
        fields = field_table(pack_fields(self.gravity_fields))
        return sample_gravity(fields, self._colliders, -UP_OF[self._up], points)

    def _in(self, frame: Frame, up: str) -> "Level":
        parts = [part_in_frame(part, frame) for part in self._split()]
        return Level(parts, up, self._markup.in_frame(frame, up))

    @cached_property
    def _held_tracks(self) -> tuple[tuple[Track, ...], set[int]]:
        return with_joined(self.tracks)

    @cached_property
    def _features(self) -> Features:
        tracks = pack_tracks(*self._held_tracks) if self.tracks else _NO_TRACKS
        return pack_features(tracks, self._markup.water, self._markup.triggers)

    @cached_property
    def _reach(self) -> Box:
        """Its bounds, with its tracks, water and triggers."""
        boxes = boxes_of(self._features)
        return reduce(merged, boxes + [Box(*self.bounds)] * bool(len(self._triangles) or not boxes))

    @classmethod
    def _of_markup(cls, up: str, markup: Markup) -> "Level":
        """With no triangles. It is quick, since all such share one geometry."""
        level = cls.__new__(cls)
        vars(level).update(_no_geometry(up), _markup=markup)
        return level

    def _with(self, markup: Markup) -> "Level":
        return Level(self._split(), self._up, markup)

    @cached_property
    def _has_props(self) -> bool:
        return any(plan.matter or plan.shape._has_props for plan in self._markup.platforms)

    @cached_property
    def _usual_area(self) -> float:
        return float(np.median(self._areas)) if len(self._areas) else math.inf

    @cached_property
    def _names(self) -> dict[str, None]:
        """Those of its objects, tracks and triggers: all that can be switched off."""
        tracks = (track.name for track in self.tracks)
        triggers = (trigger.name for trigger in self._markup.triggers)
        return dict.fromkeys([*self.objects, *tracks, *triggers])

    @cached_property
    def _digest(self) -> str:
        """A hash of its triangles, surfaces and markup that ignores rounding."""
        traits = self._traits, self._parts * any(self._traits)
        return digest([self._triangles, traits, self._markup]).hex()

    @cached_property
    def _fingerprint(self) -> str:
        """An exact hash of its triangles alone, which snapshots hold."""
        return hashlib.sha256(np.ascontiguousarray(self._triangles).data).hexdigest()[:16]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _PACKED}

    def __repr__(self) -> str:
        return f"<Level of {len(self._triangles):,} triangles>"


@cache
def _no_geometry(up: str) -> dict[str, Any]:
    empty = Geometry([], up)
    return {"_tree": empty._tree, **vars(empty)}
