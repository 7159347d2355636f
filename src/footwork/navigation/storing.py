"""A bake as a file: its tiles and links, and the marks of the scene that they were made in."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from footwork import checks, files
from footwork.collision.shapes import Box
from footwork.errors import InputError
from footwork.formats.archive import Archive
from footwork.jit.names import key_of, name_of
from footwork.level.storing import as_json
from footwork.modes.settings import Settings
from footwork.navigation.baking import Bake
from footwork.navigation.linking import LinkRow
from footwork.navigation.live_bake import LiveBake, Options, conditions_of
from footwork.navigation.mesh import MeshCell
from footwork.navigation.standing import SWIMMING, WALKING
from footwork.navigation.stunts import NEVER
from footwork.navigation.tiles import Square, Tile
from footwork.navigation.trial_world import Conditions, Mark
from footwork.world.simulation import Simulation
from footwork.world.snapshot_header import columns_of

BAKE = "navigation bake"


def save(path: files.PathLike, options: Options, bake: Bake) -> None:
    squares, (cells, heights) = sorted(bake.tiles.leaves), bake.tiles.joined()
    by_square = [bake.linker.by_square[square] for square in squares]
    links = np.frombuffer(b"".join(each.data for each in by_square), LinkRow._dtype)
    counts = [
        (len(bake.tiles.leaves[square].cells), len(each))
        for square, each in zip(squares, by_square, strict=True)
    ]
    about = options.as_json() | {
        "for": _described(bake.conditions),
        "names": [name_of(key) for key in np.unique(links["kind"]).tolist()],
        "marks": sorted(bake.marks or ()),
    }
    arrays: dict[str, NDArray[Any]] = {
        "squares": np.array(squares, np.int64).reshape(-1, 3),
        "split": np.array(sorted(bake.tiles.split), np.int64).reshape(-1, 3),
        "counts": np.array(counts, np.int64).reshape(-1, 2),
        "heights": heights,
    }
    columns = {
        name: np.ascontiguousarray(each)
        for name, each in columns_of({"cells": cells, "links": links})
    }
    Archive(about, arrays | columns).save(path, BAKE)


def load(path: files.PathLike, simulation: Simulation, settings: Settings | None) -> LiveBake:
    if settings is not None:
        checks.instance(settings, "settings", Settings)
    with Archive.opened(path, BAKE) as archive:
        about, options = archive.about, Options.from_json(simulation, archive.about)
        if settings not in (None, options.settings):
            raise InputError("it was baked for other settings")
        conditions = conditions_of(simulation, options.settings)
        for name, value in _described(conditions).items():
            if about["for"][name] != value:
                raise InputError(f"it was baked for a world whose {name} differs from this one's")
        live_bake = LiveBake(options)
        live_bake.bake = bake = Bake(conditions, dict(options.costs), options.kinds)
        bake.marks = {
            Mark(str(name), Box(*(checks.vector(each, "a mark") for each in box)))
            for name, box in about["marks"]
        }
        _fill(
            bake, archive.arrays, [key_of(name) for name in checks.names(about["names"], "names")]
        )
        return live_bake


def _described(conditions: Conditions) -> dict[str, Any]:
    gravity = repr([*map(as_json, (conditions.gravity, *conditions.gravity_fields))])
    modes = [mode.name for mode in conditions.modes if mode.collides and not _is_rigid(mode.name)]
    return {
        "level": conditions.level._digest,
        "tick rate": conditions.tick_rate,
        "gravity": gravity,
        "list of modes": modes,
    }


def _is_rigid(name: str) -> bool:
    """Such a mode is there only where its extra is installed, and no link uses it."""
    return name in ("ball", "ball_fall", "ragdoll", "get_up")


def _fill(bake: Bake, arrays: Mapping[str, NDArray[Any]], kinds: list[int]) -> None:
    counts = arrays["counts"].astype(np.int64).reshape(-1, 2)
    totals = len(arrays["cells/kind"]), len(arrays["links/kind"])
    if counts.min(initial=0) < 0 or tuple(counts.sum(axis=0)) != totals:
        raise InputError("it is damaged: its counts are wrong")
    cells = np.zeros(counts[:, 0].sum(), MeshCell._dtype)
    links = np.zeros(counts[:, 1].sum(), LinkRow._dtype)
    for name, column in columns_of({"cells": cells, "links": links}):
        column[...] = arrays[name]
        if column.dtype.kind == "f" and not (np.abs(column) <= NEVER).all():
            raise InputError(f"it is damaged: {name} is not finite")
    heights = checks.floats(arrays["heights"], "heights", None).astype(np.float32)
    sizes = cells["columns"].astype(np.int64) * cells["rows"]
    is_sound = np.minimum(cells["columns"], cells["rows"]) >= 2
    is_sound &= cells["south"] < cells["north"]
    is_sound &= cells["south_west"] <= cells["south_east"]
    is_sound &= cells["north_west"] <= cells["north_east"]
    is_sound &= (cells["cost"] >= 1) & (cells["kind"] >= WALKING) & (cells["kind"] <= SWIMMING)
    if not is_sound.all() or sizes.sum() != len(heights) or not np.isin(links["kind"], kinds).all():
        raise InputError("it is damaged: its cells or its links are not valid")

    cell_ends, link_ends = np.cumsum(counts, axis=0).T
    height_ends = np.concatenate([[0], np.cumsum(sizes)])[cell_ends]
    squares = _squares(arrays["squares"])
    tiles = map(Tile, np.split(cells, cell_ends)[:-1], np.split(heights, height_ends))
    bake.tiles.leaves = dict(zip(squares, tiles, strict=True))
    bake.tiles.split = set(_squares(arrays["split"]))
    bake.linker.by_square = dict(zip(squares, np.split(links, link_ends)[:-1], strict=True))


def _squares(rows: NDArray[Any]) -> list[Square]:
    return [(side, x, y) for side, x, y in rows.astype(np.int64).tolist()]
