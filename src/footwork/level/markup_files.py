"""Markup from glTF custom properties and from TOML, both in the mesh file's own space."""

import dataclasses
import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from footwork import checks, files
from footwork.errors import InputError, unknown_name
from footwork.formats.mesh import PROPERTY_PREFIX, MeshFile, Part, PlacedNode, Surface
from footwork.level.blender import from_blender, keyframed, under_a_plane
from footwork.level.features import TriggerPlan
from footwork.level.frames import Frame, as_quaternion
from footwork.level.gravity import CylinderGravity, DirectionalGravity, PointGravity
from footwork.level.markup import Markup, PlatformPlan, checked_surface, part_in_frame
from footwork.level.matter import MARKUP_KEYS, marked_matter
from footwork.level.routes import Route
from footwork.level.track_markup import TRACK_KEYS, tracks_of
from footwork.level.volumes import BoxVolume, SphereVolume, Volume
from footwork.math import Vec3
from footwork.math.portable import determinant, square_axes, transformed
from footwork.math.poses import UNTURNED
from footwork.math.quaternions import nearest_rotations
from footwork.math.rotations import UP_OF, Axis, Floats, quaternion_matrix

FORMAT_VERSION = 1

_TRAITS = Surface._fields
_SOLID = ("surface", *_TRAITS)
_VOLUME = ("shape", "low", "high", "center", "radius")
_CENTRAL = ("strength", "radius", "outward", "priority")
_KEYS = {
    "solid": _SOLID,
    "trigger": (*_VOLUME, "platform"),
    "platform": (*_SOLID, *inspect.signature(Route).parameters),
    "prop": (*_SOLID, *MARKUP_KEYS),
    "water": (*_VOLUME, "platform", "depth"),
    "gravity": ("gravity", "priority", *_VOLUME, "platform"),
    "planet": (*_SOLID, "center", *_CENTRAL),
    "cylinder": (*_SOLID, "start", "end", *_CENTRAL),
    **{kind: (*_SOLID, *keys) for kind, keys in TRACK_KEYS.items()},
    "ignore": (),
}
_CARRIED = ("water", "gravity", "trigger", *TRACK_KEYS)
_MOVING = ("platform", "prop")
_STAY_IN_THE_LEVEL = ("solid", "planet", "cylinder", *TRACK_KEYS)
_FLAT = 1e-4  # Its thickness over its width.

Keys = dict[str, Any]


def apply_markup(
    mesh: MeshFile,
    document: Mapping[str, Any],
    source: object,
    make_level: Callable[..., Any],
    up: Axis,
) -> tuple[list[Part], Markup]:
    """The parts that stay fixed, and the markup. `document` is from `source`, and overrides."""
    marked: list[tuple[str, PlacedNode | None, Keys]] = []
    with files.naming(source):
        objects, surfaces = _tables(document, mesh)
    for each in mesh.nodes:
        if each.properties or each.name in objects:
            with files.naming(f"object {each.name!r}"):
                is_a_prop = {**each.properties, **objects.get(each.name, {})}.get("kind") == "prop"
                turn = _axes_of(each) if is_a_prop else each.turn
                marked.append((each.name, each, from_blender(each.properties, turn, up)))
    in_nodes = {name for name, _, _ in marked}
    marked += [(name, None, {}) for name in objects if name not in in_nodes]

    turns = {node.number: node.turn for node in mesh.nodes}
    parts = [_with_material(part, surfaces, turns, up) for part in mesh.parts]
    searched = document.get("find_ledges", {}).get("objects")
    named = [*objects, *(searched if isinstance(searched, list | tuple) else ())]
    parts = [p._replace(object=p.alias) if p.alias and p.alias in named else p for p in parts]
    rows_of: dict[object, list[int]] = {}
    for row, part in enumerate(parts if marked else ()):
        for owner in part.nodes or (part.object,):
            rows_of.setdefault(owner, []).append(row)

    claimed_by: dict[int, int] = {}  # By part: the marked object that takes it out of the level.
    chosen = []
    for place, (name, node, properties) in enumerate(marked):  # Parents come before children.
        label = f"{source}: object {name!r}" if name in objects else f"object {name!r}"
        rows = rows_of.get(name if node is None else node.number, [])
        with files.naming(label):
            keys = properties | objects.get(name, {})
            if node is None and not rows and not keys.keys() & {"low", "center", "start", "points"}:
                names = [each for part in parts for each in (part.object, part.alias) if each]
                names += [each.name for each in mesh.nodes]
                raise InputError(unknown_name("object", name, dict.fromkeys(names)))
            kind = _kind_of(keys, prefix=PROPERTY_PREFIX * (name not in objects))
            for row in rows:
                parts[row] = _with_surface(parts[row], keys, surfaces)
        if kind not in _STAY_IN_THE_LEVEL:
            claimed_by |= dict.fromkeys(rows, place)
        chosen.append((label, name, node, kind, keys, rows))

    platforms = {name: None for _, name, _, kind, _, _ in chosen if kind in _MOVING}
    carriers = {n.number: n.name for _, _, n, kind, _, _ in chosen if n and kind in _MOVING}
    lines_of: dict[int | None, list[Floats]] = {}
    for line in mesh.lines if marked else ():
        for owner in line.nodes:
            lines_of.setdefault(owner, []).append(line.segments)

    carried: dict[str | None, Markup] = {}
    fixed = [part for row, part in enumerate(parts) if row not in claimed_by]
    for place, (label, name, node, kind, keys, rows) in enumerate(chosen):
        with files.naming(label):
            above = (carriers[n] for n in (node.ancestors if node else ()) if n in carriers)
            carrier = keys.pop("platform", next(above, None)) if kind in _CARRIED else None
            if carrier is not None and checks.instance(carrier, "platform", str) not in platforms:
                raise InputError(unknown_name("platform", carrier, platforms))
            if kind == "prop" and "to" in keys:
                checks.known(keys["to"], "platform or prop", [n for n in platforms if n != name])
            if kind in TRACK_KEYS:
                own = [parts[row] for row in rows]
                lines = lines_of.get(None if node is None else node.number, [])
                given = {key: value for key, value in keys.items() if key not in _SOLID}
                box = _box_around(node, own) if own else None
                found = Markup(tracks=tuple(tracks_of(kind, name, given, lines, box)))
            else:
                taken = [parts[row] for row in rows if claimed_by.get(row, place) == place]
                found = _markup_of(kind, name, node, keys, taken, make_level, fixed, UP_OF[up])
            carried[carrier] = carried.get(carrier, Markup()) + found
    return fixed, _put_on_platforms(carried)


def _put_on_platforms(carried: dict[str | None, Markup]) -> Markup:
    """From the markup that goes with each platform's name, and with `None` for the level."""
    markup, platforms = carried.get(None, Markup()), []
    for plan in markup.platforms:
        if own := carried.get(plan.name):
            shape = plan.shape._with(own.in_frame(_frame_of(plan), plan.shape.up))
            plan = plan._replace(shape=shape)
        platforms.append(plan)
    return dataclasses.replace(markup, platforms=tuple(platforms))


def _axes_of(node: PlacedNode) -> Floats:
    """Its turn, without its scale or any mirroring."""
    linear = node.matrix[:3, :3]
    unmirrored = linear * np.array([np.sign(determinant(linear)), 1.0, 1.0])
    return np.asarray(nearest_rotations(unmirrored[None])[0])


def _frame_of(plan: PlatformPlan) -> Frame:
    """From the file's coordinates to its own."""
    back = quaternion_matrix(np.array(plan.rotation)).T
    return Frame(back, offset=-Frame(back).direction(plan.position))


def _tables(document: Mapping[str, Any], mesh: MeshFile) -> tuple[dict[str, Keys], Keys]:
    files.check_version(document.get("version", FORMAT_VERSION), FORMAT_VERSION)
    _refuse_unknown(document, ("version", "object", "surface", "find_ledges"))
    with files.naming("find_ledges"):
        search = checks.mapping(document.get("find_ledges", {}), "it")
        _refuse_unknown(search, ("min_drop", "objects"))
    objects, surfaces = (
        {
            name: dict(checks.mapping(keys, f"{table}.{name}"))
            for name, keys in checks.mapping(document.get(table, {}), table).items()
        }
        for table in ("object", "surface")
    )
    given = [keys.get("surface") for keys in objects.values()]
    given += [node.properties.get("surface") for node in mesh.nodes]
    tags = dict.fromkeys(str(t) for t in [*(part.surface for part in mesh.parts), *given] if t)
    for tag, keys in surfaces.items():
        if tag not in tags:
            raise InputError(unknown_name("surface", tag, tags))
        with files.naming(f"surface {tag!r}"):
            _refuse_unknown(keys, _TRAITS)
            checked_surface(**keys)
    return objects, surfaces


def _refuse_unknown(keys: Iterable[str], valid: Iterable[str], prefix: str = "") -> None:
    for key in keys:
        if key not in valid:
            raise InputError(unknown_name("key", f"{prefix}{key}", [prefix + v for v in valid]))


def _kind_of(keys: Keys, prefix: str) -> str:
    kind = checks.choice(keys.pop("kind", "solid"), f"{prefix}kind", _KEYS)
    for key in keys.keys() - set(_KEYS[kind]):
        if homes := [repr(other) for other, valid in _KEYS.items() if key in valid]:
            raise InputError(f"{prefix}{key} needs {prefix}kind {' or '.join(homes)}, not {kind!r}")
    _refuse_unknown(keys, ("kind", *_KEYS[kind]), prefix)
    return kind


def _with_material(part: Part, surfaces: Keys, turns: dict[int, Floats], up: Axis) -> Part:
    """A surface's table in TOML overrides its material's custom properties, key by key."""
    keys = surfaces.get(part.surface)
    if part.material:
        with files.naming(f"material {part.material[0]!r}"):
            _refuse_unknown(part.material[1], _SOLID, PROPERTY_PREFIX)
            own = from_blender(part.material[1], turns[part.nodes[0]], up)
            if own := {key: value for key, value in own.items() if key in _TRAITS}:
                return part._replace(traits=checked_surface(**own | (keys or {})))
    return part if keys is None else part._replace(traits=checked_surface(**keys))


def _with_surface(part: Part, keys: Keys, surfaces: Keys) -> Part:
    if "surface" in keys:
        tag = checks.instance(keys["surface"], "surface", str)
        if tag != part.surface:
            traits = checked_surface(**surfaces[tag]) if tag in surfaces else None
            part = part._replace(surface=tag, traits=traits)
    if given := {key: keys[key] for key in _TRAITS if key in keys}:
        inherited = (part.traits or Surface())._asdict()
        inherited["slide"] = inherited["slide"] or None
        part = part._replace(traits=checked_surface(**inherited | given))
    return part


def _markup_of(
    kind: str,
    name: str,
    node: PlacedNode | None,
    given: Keys,
    parts: list[Part],
    make_level: Callable[..., Any],
    fixed: list[Part],
    up: Vec3,
) -> Markup:
    keys = {key: value for key, value in given.items() if key not in _SOLID}
    if kind in ("solid", "ignore"):
        return Markup()
    middle, axes, half = _box_around(node, parts)
    if kind in _MOVING:
        if not any(len(part.triangles) for part in parts):
            raise InputError(f"a {kind} needs a mesh, of its own or in its children")
        pivot = Vec3(*(middle if node is None else node.matrix[:3, 3]).tolist())
        if kind == "prop":  # Its box and its joints turn with its object.
            turn = np.eye(3) if node is None else _axes_of(node)
            plan = PlatformPlan(name, None, pivot, as_quaternion(turn), None)
            shape = make_level([part_in_frame(part, _frame_of(plan)) for part in parts], "y")
            matter = marked_matter(keys, pivot)._in(Frame(turn.T))
            return Markup(platforms=(plan._replace(shape=shape, matter=matter),))
        shape = make_level([part._replace(triangles=part.triangles - pivot) for part in parts], "y")
        plan = PlatformPlan(name, shape, pivot, UNTURNED, Route(**keys) if keys else None)
        is_routed = keys.keys() & {"waypoints", "spin", "swing"}
        return Markup(
            platforms=(plan if node is None or is_routed else keyframed(plan, node, keys),)
        )
    if kind == "planet":
        keys.setdefault("center", middle)
        return Markup(gravity=(PointGravity(**keys),))
    if kind == "cylinder":
        # Its two sides that are most alike are across it.
        along = int(np.abs(np.roll(half, 1) - np.roll(half, 2)).argmin())
        reach = axes[:, along] * half[along]
        ends = {"start": middle - reach, "end": middle + reach}
        return Markup(gravity=(CylinderGravity(**ends | keys),))
    is_placed = keys.keys() & {"low", "high", "center", "radius"}
    if kind == "water" and parts and not is_placed and half.min() < _FLAT * half.max():
        depth = keys.get("depth")
        middle, half = under_a_plane(middle, axes, half, up, depth, lambda: make_level(fixed, "y"))
    elif "depth" in keys:
        raise InputError("depth is for water that is a flat plane")
    volume = _volume(keys, middle, axes, half)
    if kind == "trigger":
        return Markup(triggers=(TriggerPlan(name, volume),))
    if kind == "water":
        return Markup(water=(volume,))
    if "gravity" not in keys:
        raise InputError("needs the key 'gravity': three numbers, in m/s²")
    field = DirectionalGravity(keys["gravity"], volume, priority=keys.get("priority", 0))
    return Markup(gravity=(field,))


def _box_around(node: PlacedNode | None, parts: list[Part]) -> tuple[Floats, Floats, Floats]:
    """The middle, the axes as columns, and the half sizes. An empty is a cube of size 2."""
    matrix = np.eye(4) if node is None else node.matrix
    axes = square_axes(matrix[:3, :3])
    points = np.concatenate([np.zeros((0, 3)), *(part.triangles.reshape(-1, 3) for part in parts)])
    if not len(points):
        return matrix[:3, 3], axes, np.linalg.norm(matrix[:3, :3], axis=0) * (node is not None)
    along = transformed(axes.T, points)
    low, high = along.min(axis=0), along.max(axis=0)
    return transformed(axes, low + high) / 2, axes, (high - low) / 2


def _volume(keys: Keys, middle: Floats, axes: Floats, half: Floats) -> Volume:
    is_round = bool(keys.keys() & {"center", "radius"})
    shape = keys.get("shape", "sphere" if is_round else "box")
    if checks.choice(shape, "shape", ("box", "sphere")) == "sphere":
        return SphereVolume(keys.get("center", middle), keys.get("radius", half.max()))
    if keys.keys() & {"low", "high"}:
        return BoxVolume(keys.get("low", ()), keys.get("high", ()))
    return BoxVolume(middle - half, middle + half, as_quaternion(axes))
