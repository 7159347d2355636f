"""The mesh as arrays: its area, islands and outline, and random places on it."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from footwork.collision.pieces import box_to_local
from footwork.collision.shapes import Box
from footwork.errors import InputError
from footwork.jit import Table, kernel
from footwork.level.places import inside_a_solid
from footwork.math import Vec3
from footwork.math.portable import dot
from footwork.math.poses import to_world
from footwork.math.rotations import Floats
from footwork.movement.body import WALK
from footwork.movement.mover import Workspace
from footwork.navigation.baking import Bake
from footwork.navigation.choosing import End
from footwork.navigation.mesh import NONE, NavMesh, Place, on_ground, span_at
from footwork.navigation.standing import WALKING, Survey, stand, zone_cost

MOST_PAIRS = 10_000_000

_SMALLEST_ISLAND = 11.0  # In square radii, which is 1 m² for a person.
_MOST_FRUITLESS = 20_000  # Pairs that are tried before it gives up.


def areas_of(mesh: NavMesh) -> Floats:
    cells = mesh.cells.array
    widths = cells["south_east"] - cells["south_west"] + cells["north_east"] - cells["north_west"]
    return np.asarray(0.5 * widths * (cells["north"] - cells["south"]))


def islands_by_size(bake: Bake) -> NDArray[np.int64]:
    """For each cell. The mesh's own are smaller, as they end wherever the cost changes."""
    from scipy.sparse import coo_array  # SciPy is slow to import.
    from scipy.sparse.csgraph import connected_components

    mesh, is_walked = bake.graph.mesh, bake.links.array["kind"] == WALK
    own = mesh.cells.array["island"]
    ends = own[bake.graph.nodes.array["cell"][: 2 * len(is_walked)].reshape(-1, 2)[is_walked]]
    ways = coo_array((np.ones(len(ends)), tuple(ends.T)), (len(own) + 1, len(own) + 1))
    joined = connected_components(ways, connection="strong")[1][own]
    _, islands = np.unique(joined, return_inverse=True)
    order = np.argsort(-np.bincount(islands, areas_of(mesh)), stable=True)
    return np.asarray(np.argsort(order)[islands])


def outline_of(mesh: NavMesh) -> Floats:
    walls = mesh.sides.array[mesh.sides.array["beyond"] == NONE]
    ends = Table(End, 2 * len(walls))
    places = ends.array["place"].reshape(-1, 2)
    places["cell"] = walls["cell"][:, None]
    places["point"][..., 0] = np.column_stack([walls["x"], walls["end_x"]])
    places["point"][..., 1] = np.column_stack([walls["y"], walls["end_y"]])
    _lift_into_the_world(mesh, ends)
    return np.array(places["point"])


@kernel
def _lift_into_the_world(mesh: NavMesh, ends: Table[End]) -> None:
    for row in range(len(ends)):
        cell, point = ends[row].place
        ends[row].place = Place(cell, to_world(mesh.plan, on_ground(mesh, cell, point)))


@kernel
def _stand_at(work: Workspace, survey: Survey, mesh: NavMesh, ends: Table[End]) -> None:
    """Each comes with its cell, and two shares for a point. One that is not free loses its cell."""
    for row in range(len(ends)):
        index, shares = ends[row].place
        cell, work.nearby.whole = mesh.cells[index], False
        y = cell.south + (cell.north - cell.south) * shares.y
        west, east, _ = span_at(cell, y)
        point = on_ground(mesh, index, Vec3(west + (east - west) * shares.x, y, 0.0))
        spot = stand(work, survey, point)
        feet = to_world(mesh.plan, Vec3(point.x, point.y, spot.height))
        is_ground = spot.kind == WALKING and spot.is_firm and zone_cost(survey, point) == 1.0
        ends[row].place = Place(index if is_ground else NONE, feet)


def _places(
    bake: Bake, random: np.random.Generator, count: int, within: Box | None
) -> tuple[Floats, NDArray[np.bool_]]:
    """Evenly over the area; and whether each is on the front of a face, and so meant as a floor."""
    mesh, trial_world = bake.graph.mesh, bake.trial_world
    areas, islands = areas_of(mesh), mesh.cells.array["island"]
    smallest = _SMALLEST_ISLAND * trial_world.radius**2
    weights = areas * (np.bincount(islands, areas)[islands] >= smallest)
    if within:
        (low, high), cells = box_to_local(mesh.plan, within), mesh.cells.array
        weights *= (cells["south_east"] >= low.x) & (cells["south_west"] <= high.x)
        weights *= (cells["north"] >= low.y) & (cells["south"] <= high.y)
    if not weights.any():
        raise InputError(
            "there is no ground with room for the capsule; check the up axis and the scale"
        )
    ends = Table(End, count)
    places = ends.array["place"]
    places["cell"] = random.choice(len(areas), count, p=weights / weights.sum())
    places["point"] = random.random((count, 3))
    _stand_at(trial_world.probe(), trial_world.survey, mesh, ends)
    feet, level, up = places["point"][places["cell"] != NONE], trial_world.scene.level, mesh.plan.z
    centres = feet + up * trial_world.radius
    hits = level.raycast_many(centres, -up, 2 * trial_world.radius)
    is_meant = ~hits.found
    if len(level.triangles):
        is_meant |= dot(level._normals[hits.triangle], up) > 0
        is_meant &= ~inside_a_solid(level, centres)
    return feet, is_meant


def pairs(
    bake: Bake,
    distances: Callable[[Floats, Floats], Floats],
    count: int,
    random: np.random.Generator,
    lengths: tuple[float, float],
    min_detour: float,
    within: Box | None = None,
) -> tuple[Floats, Floats]:
    found, have, fruitless = [np.zeros((0, 2, 3))], 0, 0
    while have < count:
        feet, is_meant = _places(bake, random, min(4 * (count - have), 1 << 18) + 1024, within)
        # A roof that is only the back of a ceiling is left out, unless the file is wound that way.
        feet = feet[is_meant] if is_meant.mean() > 0.1 else feet
        ends = np.stack([feet, feet[_partners(feet, lengths[1], random)]], axis=1)
        straight = np.sqrt(dot(ends[:, 0] - ends[:, 1], ends[:, 0] - ends[:, 1]))
        ends, straight = ends[straight <= lengths[1]], straight[straight <= lengths[1]]
        walked = distances(ends[:, 0], ends[:, 1])
        slack = 1e-3 * (min_detour <= 1)  # A straight path can measure a little under its line.
        least = np.maximum(max(lengths[0], 1e-9), (min_detour - slack) * straight)
        is_apt = (walked >= least) & (walked <= lengths[1]) & np.isfinite(walked)
        found.append(ends[is_apt])
        have = have + int(is_apt.sum())
        fruitless = 0 if is_apt.any() else fruitless + len(feet) + 1024
        if fruitless > _MOST_FRUITLESS:
            raise InputError(
                f"found no two places with a path of {lengths[0]:g} to {lengths[1]:g} m and a "
                f"detour of {min_detour:g} or more; ask for less"
            )
    starts, goals = np.concatenate(found)[:count].swapaxes(0, 1)
    return starts.copy(), goals.copy()


def _partners(points: Floats, furthest: float, random: np.random.Generator) -> NDArray[np.intp]:
    """Each point's is the next in its block, so that short paths are found in a large level too."""
    blocks = np.floor(points / (2 * furthest) + random.random(3))
    order = np.lexsort((random.random(len(points)), *blocks.T))
    partners = np.empty(len(points), np.intp)
    partners[order] = np.roll(order, 1)
    return partners
