"""What baking and paths cost, and whether the controller can walk what they promise.

Name parts to run only those: `python benchmarks/navigation.py baking paths towns arrivals reach`.
"""

import statistics
import sys
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import numpy as np
from playtest import STARTS
from workload import DATA, Workload

import footwork as fw
from footwork.movement.body import WALK
from footwork.navigation import Navigator
from footwork.playtest import Playtest
from footwork.playtest.job import USUAL_ROUNDS
from footwork.playtest.search import Search
from footwork.playtest.swarm import bodies_in

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from routes import FILES, arrivals, block, interior, real_level, town

SEED = 2027


def seconds_of(work: Callable[[], object], times: int = 1) -> float:
    """The median."""
    spans = []
    for _ in range(times):
        began = time.perf_counter()
        work()
        spans.append(time.perf_counter() - began)
    return statistics.median(spans)


def character_step(name: str) -> float:
    """In s, in the workload of `speed.py`."""
    load = Workload(name, 1000, 300)
    world = fw.World(load.level, threads=1)
    crowd, headings = world.spawn_many(load.starts), iter(load.headings)
    return seconds_of(lambda: (crowd.move(next(headings)), world.step()), 300) / 1000


def baking() -> None:
    level, step = real_level(DATA, "dungeon"), character_step("dungeon")
    Navigator(fw.World(block((0, 0, 0), (2, 1, 2))))  # Kernels are loaded at their first call.
    bake = seconds_of(lambda: Navigator(fw.World(level, threads=1)), 3)
    print(
        f"dungeon: baked in {bake:.2f} s, which is {bake / step / 1e6:.2f} million character-steps"
    )
    world, times = fw.World(level, threads=1), []
    navigator, door = Navigator(world), block((-1, 0, -0.05), (1, 2.5, 0.05))
    for place in navigator.pairs(20, SEED)[0]:
        piece = world.add_static(door, place)
        closing = seconds_of(lambda: navigator.area)
        area = navigator.area
        piece.remove()
        times.append((closing, seconds_of(lambda: navigator.area)))
        assert navigator.area > area
    for name, seconds in zip(("a new door", "its removal"), np.median(times, axis=0), strict=True):
        print(f"  {name}: {1000 * seconds:.1f} ms, 1/{bake / seconds:.0f} of the bake")


def flattened(navigator: Navigator):
    """The largest island as one polygon, with about as few corners as Recast would give it."""
    import shapely

    cells = navigator._bake.graph.mesh.cells.array
    islands, counts = np.unique(cells["island"], return_counts=True)
    own = cells[cells["island"] == islands[counts.argmax()]]
    xs = [own[name] for name in ("south_west", "south_east", "north_east", "north_west")]
    ys = [own[name] for name in ("south", "south", "north", "north")]
    quads = shapely.make_valid(shapely.polygons(np.transpose([xs, np.negative(ys)])))
    whole = shapely.union_all(shapely.buffer(quads, 0.05, join_style="mitre")).simplify(0.15)
    return max(shapely.get_parts(whole), key=lambda part: part.area)


def paths() -> None:
    import jupedsim
    import shapely

    for name in ("dungeon", "nav_test"):
        navigator = Navigator(fw.World(real_level(DATA, name), threads=1), links=())
        polygon, (starts, goals) = flattened(navigator), navigator.pairs(6000, SEED)
        is_inside = [shapely.contains_xy(polygon, *ends[:, ::2].T) for ends in (starts, goals)]
        starts, goals = (ends[np.all(is_inside, axis=0)][:2000] for ends in (starts, goals))
        _race(name, navigator, jupedsim.RoutingEngine(polygon), starts, goals)


def _race(name: str, navigator: Navigator, router, starts: np.ndarray, goals: np.ndarray) -> None:
    ours = list(zip(starts.tolist(), goals.tolist(), strict=True))
    theirs = [(tuple(start[::2]), tuple(goal[::2])) for start, goal in ours]
    field, step = navigator.field(goals[0]), character_step(name)
    works = {
        "JuPedSim": lambda: [router.compute_waypoints(*ends) for ends in theirs],
        "path": lambda: [navigator.path(*ends) for ends in ours],
        "distances": lambda: navigator.distances(starts, goals),
        "field": lambda: field.distances(starts),
    }
    laps = np.median([[seconds_of(work) for work in works.values()] for _ in range(7)], axis=0)
    each = dict(zip(works, laps / len(starts), strict=True))
    lengths = [path.length for path in works["path"]()]
    assert np.allclose(lengths, works["distances"]())
    flat = [np.linalg.norm(np.diff(way, axis=0), axis=1).sum() for way in works["JuPedSim"]()]
    print(f"{name}: paths of {np.mean(lengths):.1f} m, and JuPedSim's of {np.mean(flat):.1f} m")
    for kind in ("JuPedSim", "path", "distances"):
        print(
            f"  {kind}: {1e6 * each[kind]:.1f} µs, {each[kind] / each['JuPedSim']:.2f} of JuPedSim"
        )
    print(f"  field: {1e6 * each['field']:.2f} µs, {each['field'] / step:.2f} of a character-step")


def towns() -> None:
    for houses, half in ((25, 100), (25, 1000), (100, 1000), (400, 1000)):
        world = fw.World(town(houses, half), threads=1)
        tracemalloc.start()
        seconds = seconds_of(lambda world=world: Navigator(world))
        kept, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        print(
            f"{houses} houses on a plain of {2 * half} m: {seconds:.1f} s; "
            f"{kept / 1e6:.0f} MB kept, and {most / 1e6:.0f} MB at most"
        )


def levels() -> dict[str, fw.Level]:
    real = {name: real_level(DATA, name) for name in FILES}
    return real | {"playground": fw.playground(), "house": interior(SEED)}


def arriving() -> None:
    for name, level in levels().items():
        ends = [arrivals(level, each, 1000, SEED) for each in ("smooth", "arcade", "realistic")]
        print(f"{name}: {', '.join(str(dict(each)) for each in ends)}", flush=True)


def reach() -> None:
    """Of the places where playtest walked upright, the share with a path from its start."""
    starts = {name: STARTS[file] for name, (file, _) in FILES.items()}
    starts |= {"playground": (0, 0, 0), "house": (19.5, 0, 1)}
    for name, level in levels().items():
        start = fw.Vec3(*starts[name])
        _, landing, _ = Playtest(level, start)._landed()
        # With no rounds foreseen it has no navigator, and so is an independent judge.
        search = Search(level, start, landing, (), fw.Settings(), SEED, None, most_rounds=0)
        for _ in range(USUAL_ROUNDS):
            search.run_a_round()
        entries = search.archive.entries
        bodies = bodies_in(search.archive.states[: len(entries)])
        is_ground = (bodies["mode"] == WALK) & (bodies["up"][:, 1] > 0.999)
        places = entries["position"][is_ground & entries["first_at_place"]]
        navigator = Navigator(fw.World(level))
        share = np.isfinite(navigator.distances(navigator.snap([start])[0], places)).mean()
        print(f"{name}: {share:.1%} of {len(places):,} places", flush=True)


if __name__ == "__main__":
    parts = {"baking": baking, "paths": paths, "towns": towns, "arrivals": arriving, "reach": reach}
    for part in sys.argv[1:] or parts:
        parts[part]()
