"""Motion matching: its search beside faiss, a crowd in real time, and how well it answers a stick.

Give it a file from `footwork train` to judge that too.
"""

import statistics
import sys
import time

import faiss
import numpy as np
from workload import DATA, LEVELS, Workload

import footwork as fw
from footwork.animation import Animator, Clip, load_clips, measure_sliding
from footwork.matching import (
    Database,
    LearnedMatcher,
    LearnedModel,
    Matcher,
    MotionGraph,
    indexing,
)
from footwork.math import quaternions
from footwork.trials.steering import random_sticks, steer

SEEDS = range(300, 340)  # The defaults were chosen on other seeds.
LIMITS = {"slide": 0.5, "pops": 1.25, "walking_velocity_error": 0.3, "velocity_error": 0.55}


def real_queries(driver: Matcher) -> tuple[np.ndarray, np.ndarray]:
    """What the controller asks in two minutes of random sticks, and the playing frame's cost."""
    world = fw.World(fw.LevelBuilder().box((-600, -1, -600), (600, 0, 600)).build())
    hero = world.spawn((0, 0, 0), fw.Settings("realistic", walk={"max_speed": driver.top_speed}))
    animator, asked = Animator(hero, driver), {}
    for velocity in random_sticks(driver, 120, 100)[:, 0]:
        hero.move(velocity / driver.top_speed)
        world.step()
        if (match := driver.explain(animator)).playing_costs:
            asked[match.query.tobytes()] = match.query, sum(match.playing_costs.values())
    queries, costs = zip(*asked.values(), strict=True)
    return driver.database.scaled(queries), np.array(costs)


def varied(clip: Clip, seed: int) -> Clip:
    """Another performance of it: at another pace, with each joint held a little differently."""
    random = np.random.default_rng(seed)
    habits = quaternions.from_turns(random.normal(0, np.radians(2), (len(clip.skeleton), 3)))
    pose = quaternions.multiply(clip.rotations, habits), clip.translations
    return Clip(
        clip.skeleton, *pose, frame_rate=clip.frame_rate * random.uniform(0.9, 1.1), name=clip.name
    )


def searching(databases: list[Database]) -> None:
    faiss.omp_set_num_threads(1)
    print("| Frames | footwork | with no cost to beat | faiss | faiss, all in one call | ratio |")
    for database in databases:
        queries, to_beat = real_queries(Matcher(database))
        frames, index = np.flatnonzero(database.searchable()), Matcher(database)._shared["index"]
        flat, singles = faiss.IndexFlatL2(queries.shape[1]), queries.astype(np.float32)
        flat.add(database.scaled(database.values[frames]).astype(np.float32))
        searches = [
            lambda: indexing.search(index, queries, to_beat, 1),  # noqa: B023
            lambda: indexing.search(index, queries, np.inf, 1),  # noqa: B023
            lambda: [flat.search(query[None], 1) for query in singles],  # noqa: B023
            lambda: flat.search(singles, 1),  # noqa: B023
        ]
        assert np.allclose(searches[1]()[1], searches[3]()[0][:, 0], rtol=1e-3, atol=1e-3)
        turns = [[seconds(search) for search in searches] for _ in range(5)]
        times = 1e6 * np.median(turns, axis=0) / len(queries)
        cells = " | ".join(f"{each:.1f}" for each in times)
        print(f"| {len(frames):,} | {cells} | {min(times[2:]) / times[0]:.1f} |")


def seconds(work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def crowd(drivers: dict) -> None:
    print(f"\n| ms a tick, 1,000 characters: mean, 99th percentile | {' | '.join(LEVELS)} |")
    for name, driver in drivers.items():
        cells = []
        for level in LEVELS:
            workload = Workload(level, 1000, 1)
            world = fw.World(workload.level, threads=2)
            settings = fw.Settings("realistic", walk={"max_speed": driver.top_speed})
            people = world.spawn_many(workload.starts, settings)
            animator, times = Animator(people, driver), []
            # Each changes its stick at a moment of its own.
            sticks = random_sticks(driver, 10, 0, 1000) / driver.top_speed
            ticks = (np.arange(600)[:, None] + np.arange(1000) % 120) % 600
            for stick in sticks[ticks, np.arange(1000)]:
                start = time.perf_counter()
                people.move(stick)
                world.step()
                _ = animator.positions
                times.append(1000 * (time.perf_counter() - start))
            cells.append(f"{statistics.mean(times[60:]):.1f}, {np.percentile(times[60:], 99):.1f}")
        print(f"| {name} | {' | '.join(cells)} |")


def steering(drivers: dict) -> None:
    keys = ["slide", "skating", "pops", "joint_pops", "walking_velocity_error", "velocity_error"]
    print(f"\n| Median (worst) of {len(SEEDS)} minutes | {' | '.join(keys)} | within all limits |")
    for name, driver in drivers.items():
        runs = [steer(driver, 60, seed)[1] for seed in SEEDS]
        columns = [[run[key] for run in runs] for key in keys]
        cells = " | ".join(f"{np.median(each):.2f} ({max(each):.2f})" for each in columns)
        within = sum(all(run[key] <= most for key, most in LIMITS.items()) for run in runs)
        print(f"| {name} | {cells} | {within} |")


def about(name: str, graph: MotionGraph) -> None:
    takes, toes = graph.database.takes, graph.skeleton._toes
    each = [measure_sliding(t.positions[:, toes], t.contacts, t._root[:, :3])[:2] for t in takes]
    metres = [np.linalg.norm(np.diff(take._root[:, :3], axis=0), axis=1).sum() for take in takes]
    angles = np.linspace(0, 2 * np.pi, 2000)
    path = np.column_stack([np.sin(angles), 0 * angles, np.sin(2 * angles) / 2])
    path *= 20 / np.linalg.norm(np.diff(path, axis=0), axis=1).sum()
    miss = np.linalg.norm(graph.follow(path)._root[:, None, :3] - path, axis=2).min(axis=1).mean()
    print(f"{name}: its own slide and skating are {np.average(each, 0, metres).round(1)}")
    print(f"  {graph} follows a figure of eight within {miss:.2f} m")


def small_sets() -> dict[str, list[Clip]]:
    loops = load_clips(DATA / "characters/quaternius/AnimationLibrary_Godot_Standard.gltf")
    return {
        "one PyMO take": [Clip.load(DATA / "bvh_formats/pymo_figure8_walk.bvh")],
        "two CMU walks": [Clip.load(path) for path in sorted(DATA.glob("mocap/cmu/08_*.bvh"))],
        "Quaternius": [loops[f"{name}_Loop"] for name in ("Idle", "Walk", "Jog_Fwd", "Sprint")],
    }


def main() -> None:
    clips = list(load_clips(DATA / "mocap" / "accad_male1").values())
    accad, cmu = Database.bake(clips), Database.bake(load_clips(DATA / "mocap" / "cmu"))
    more = [varied(clip, seed) for seed, clip in enumerate(clips * 9)]
    searching([accad, Database.bake(clips + more)])
    drivers = {"matching": Matcher(accad), "graph": MotionGraph(accad)}
    if sys.argv[1:]:
        drivers["learned"] = LearnedMatcher(LearnedModel.load(sys.argv[1]))
    crowd(drivers)
    drivers |= {"matching, CMU": Matcher(cmu), "graph, CMU": MotionGraph(cmu)}
    for name, takes in small_sets().items():
        small = Database.bake(takes)
        drivers |= {f"matching, {name}": Matcher(small), f"graph, {name}": MotionGraph(small)}
    steering(drivers)
    about("ACCAD", drivers["graph"])
    about("CMU", drivers["graph, CMU"])


if __name__ == "__main__":
    main()
