"""Crowds that a navigator steers: what they cost, and how they compare with people.

Name parts to run only those: `python benchmarks/crowds.py cost doors densities two_way rimea`.
"""

import sys
from pathlib import Path

import numpy as np
from navigation import SEED, flattened, seconds_of
from workload import DATA

import footwork as fw
from footwork.navigation import Navigator

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from routes import real_level
from walkways import (
    PEDESTRIAN,
    corridor,
    flow,
    hall,
    scattered,
    speed_at,
    through_a_door,
    walk,
    weidmann,
)

AGENTS, TICKS = 500, 600


def cost() -> None:
    """The plain crowd is pushed as the agents go, and so moves much as they do."""
    import shapely
    from scipy.spatial import KDTree

    for name in ("dungeon", "nav_test"):
        level = real_level(DATA, name)
        world, plain = fw.World(level, threads=1), fw.World(level, threads=1)
        navigator = Navigator(world, PEDESTRIAN)
        polygon, (starts, goals) = flattened(navigator), navigator.pairs(6000, SEED, min_length=20)
        inner = polygon.buffer(-0.3)
        is_apt = np.all([shapely.contains_xy(inner, *e[:, ::2].T) for e in (starts, goals)], axis=0)
        is_apt[KDTree(starts[:, ::2]).query_pairs(0.45, output_type="ndarray")[:, 1]] = False
        starts, goals = starts[is_apt][:AGENTS], goals[is_apt][:AGENTS]
        agents, others = world.spawn_many(starts, PEDESTRIAN), plain.spawn_many(starts, PEDESTRIAN)
        navigator.send(agents, goals)
        steps = {"footwork": world.step, "plain": plain.step}
        steps |= {"RVO2": rvo(polygon, starts, goals), "JuPedSim": jps(polygon, starts, goals)}
        laps = []
        for _ in range(TICKS):
            others.move(agents.velocities * (1, 0, 1) / PEDESTRIAN.walk.max_speed)
            laps.append([seconds_of(step) for step in steps.values()])
        left = navigator.distances(agents.positions, goals)
        gained = np.median(navigator.distances(starts, goals) - left)
        assert gained > 0.6 * 1.34 * TICKS / 60
        each = dict(zip(steps, np.mean(laps[1:], axis=0) / len(starts), strict=True))
        print(f"{name}, {len(starts)} agents, who gained {gained:.1f} m:")
        for kind, seconds in each.items():
            print(
                f"  {kind}: {1e6 * seconds:.1f} µs, {seconds / each['plain']:.2f} of a plain step"
            )


def rvo(polygon, starts: np.ndarray, goals: np.ndarray):
    """It has no routes, so each heads straight for its goal."""
    import pyrvo
    import shapely

    orca = pyrvo.RVOSimulator(1 / 60, 2.0, 10, 1.0, 0.5, 0.2, 1.34)
    inside_out = shapely.orient_polygons(polygon, exterior_cw=True)
    for ring in (inside_out.exterior, *inside_out.interiors):
        orca.add_obstacle(ring.coords[:-1])
    orca.process_obstacles()
    for start, way in zip(starts[:, ::2], (goals - starts)[:, ::2], strict=True):
        orca.set_agent_pref_velocity(
            orca.add_agent(tuple(start)), tuple(1.34 * way / np.hypot(*way))
        )
    return orca.do_step


def jps(polygon, starts: np.ndarray, goals: np.ndarray):
    import jupedsim

    model = jupedsim.CollisionFreeSpeedModel()
    simulation = jupedsim.Simulation(model=model, geometry=polygon, dt=1 / 60)
    for start, goal in zip(starts[:, ::2], goals[:, ::2], strict=True):
        stage = simulation.add_waypoint_stage(tuple(goal), 0.25)
        trip = simulation.add_journey(jupedsim.JourneyDescription([stage]))
        simulation.add_agent(
            jupedsim.CollisionFreeSpeedModelAgentParameters(
                position=tuple(start), journey_id=trip, stage_id=stage, desired_speed=1.34
            )
        )
    return simulation.iterate


def doors() -> None:
    for width in (1.0, 1.2, 1.5, 2.0):
        runs = [through_a_door(width, SEED + seed) for seed in range(5)]
        flows, nearest = [flow(run) / width for run in runs], min(run.nearest for run in runs)
        print(f"{width} m: {min(flows):.2f} to {max(flows):.2f} a metre a second; {nearest:.3f} m")
    solid = fw.Settings(capsule={"solid": True})
    run = through_a_door(1.0, SEED, 500, settings=solid, seconds=900)
    print(f"default solid characters: {np.isfinite(run.crossed).sum()} of 500 pass 1 m")


def densities() -> None:
    for density in (0.5, 1, 1.5, 2, 2.5, 3, 4, 5):
        measured, speed = speed_at(density, SEED)
        print(f"{measured:.2f} a square metre: {speed:.2f} m/s; Weidmann {weidmann(measured):.2f}")


def two_way() -> None:
    runs = [through_a_door(2.0, SEED + seed, 75, against=75) for seed in range(20)]
    times = np.array([run.crossed.max() for run in runs])
    print(
        f"75 each way: {np.isfinite(times).sum()} of 20 clear, in {times.min():.0f} to "
        f"{times.max():.0f} s; nearest centres {min(run.nearest for run in runs):.3f} m"
    )


def rimea() -> None:
    for case in (alone, stairs, small_room, corners, counterflow, exits, bottlenecks):
        print(f"{case.__doc__} {case()}", flush=True)


def alone() -> str:
    """RiMEA 1, 40 m of corridor:"""
    return (
        f"{walk(corridor(2), np.array([(-20.0, 0, 0)]), (30, 0, 0), 60, line=20).crossed[0]:.1f} s"
    )


def stairs() -> str:
    """RiMEA 2 and 3, along 10 m of stairs, up and then down:"""
    level = fw.LevelBuilder().box((-9, -1, -1), (0, 0, 1)).box((8.66, 4, -1), (18, 5, 1))
    level, ends = level.stairs((0, 0, 0), (8.66, 5, 0), 2, 30).build(), [(-6, 0, 0), (15, 5, 0)]
    speeds = []
    for start, goal in (ends, ends[::-1]):
        x = walk(level, np.array([start], float), goal, 40).positions[:, 0, 0]
        speeds.append(10 / (0.1 * ((x > 0) & (x < 8.66)).sum()))
    return " and ".join(f"{speed:.2f}" for speed in speeds) + " m/s"


def small_room() -> str:
    """IMO 4, 100 leave a room of 8 by 5 m by 1 m:"""
    walls = [(0, -20, 0.2, -0.5), (0, 0.5, 0.2, 20), (-9, -3, 0, -2.5), (-9, 2.5, 0, 3)]
    starts = scattered(100, (-8, -2.5), (0, 2.5), SEED)
    run = walk(hall([*walls, (-9, -3, -8, 3)]), starts, (30, 0, 0), 300, leave_at=4)
    return f"{flow(run):.2f} a second"


def _round_a_corner(count: int, width: float, before: float, after: float):
    """Along z to the origin, and then along x."""
    walls = [(0, -120, 60, 0), (-60, -120, -width, width), (-60, width, 60, 60)]
    level = hall(walls, (-60, -120), (60, 60))
    starts = scattered(count, (-width, -before - count / 2 / width), (0, -before), SEED)
    return walk(level, starts, (55, 0, width / 2), 900, line=after, leave_at=2)


def corners() -> str:
    """RiMEA 6 and 15, round a corner:"""
    x, _, z = (few := _round_a_corner(20, 2, 4, 8)).positions.T
    in_walls = ((x > 0) & (z < 0)) | (x < -2) | (z > 2)
    bent, straight = _round_a_corner(500, 6, 10, 10).crossed.max(), []
    for length in (20, 32):  # By the inner wall, and by the outer.
        starts = scattered(500, (-length - 500 / 12, -3), (-length, 3), SEED)
        level = hall([(-120, -9, 60, -3), (-120, 3, 60, 9)], (-120, -9), (60, 9))
        straight.append(walk(level, starts, (55, 0, 0), 900, leave_at=2).crossed.max())
    return (
        f"{np.isfinite(few.crossed).sum()} of 20 pass, {in_walls.any(axis=1).sum()} in a wall; 500 "
        f"take {bent:.0f} s, against {straight[0]:.0f} and {straight[1]:.0f} s straight"
    )


def counterflow() -> str:
    """IMO 8, 100 cross 2 by 10 m against 0, 10, 50 and 100:"""
    times = []
    for against in (0, 10, 50, 100):
        starts = scattered(100, (-15, -5), (-5.5, 5), SEED)
        others = scattered(max(against, 1), (5.5, -5), (15, 5), SEED + 1)[:against]
        starts = np.concatenate([starts, others])
        goals = starts * (0, 1, 1) - np.sign(starts) * (35, 0, 0)
        run = walk(corridor(2, -5, 5), starts, goals, 900, leave_at=18)
        times.append(run.crossed[:100].max())
    return ", ".join(f"{time:.0f}" for time in times) + " s"


def exits() -> str:
    """RiMEA 9 and 10, 1,000 leave a hall by the nearest of four exits, and then of two:"""
    starts, times, is_kept = scattered(1000, (-9.5, -14.5), (9.5, 14.5), SEED), [], True
    for sides in ((-1, 1), (1,)):
        walls = [(-10.2, z, 10.2, z + 0.2) for z in (-15.2, 15)]
        for side in (-1, 1):
            spans = ((-15, -8), (-7, 7), (8, 15)) if side in sides else ((-15, 15),)
            walls += [(10 * side, north, 10.2 * side, south) for north, south in spans]
        doors = np.array([(10.1 * side, 0, z) for side in sides for z in (-7.5, 7.5)])
        own = doors[np.linalg.norm(starts[:, None] - doors, axis=2).argmin(axis=1)]
        run = walk(hall(walls), starts, own * (3, 0, 1), 1200, outside=13)
        times.append(run.ended.max())
        is_kept &= bool((np.sign(run.positions[-1]) == np.sign(own))[:, ::2].all())
    return f"{times[0]:.0f} and {times[1]:.0f} s; each kept to its exit: {is_kept}"


def bottlenecks() -> str:
    """RiMEA 12, 150 through 0.8, 1 and 1.2 m, first 0.2 m long and then 5 m:"""
    cases = [(width, length) for length in (0.2, 5) for width in (0.8, 1.0, 1.2)]
    runs = (through_a_door(width, SEED, length=length) for width, length in cases)
    return ", ".join(f"{flow(run):.2f}" for run in runs) + " a second"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (cost, doors, densities, two_way, rimea)}
    for name in sys.argv[1:] or parts:
        parts[name]()
