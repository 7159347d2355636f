"""How feet and hands meet the world, for several sets of clips on several bodies.

For what that costs, run `benchmarks/against.py --rows posing`.
"""

import time

import numpy as np
from controllers import FootworkCrowd
from workload import DATA, LEVELS, Workload

from footwork.animation import Animator, Skeleton, load_clips, machine_from, mannequin
from footwork.matching import Database, Matcher, MotionGraph
from footwork.trials.drills import Drills, Obstacle
from footwork.trials.figures import RATE, figures_of, samples_of

WALK, JOG = 1.25, 2.8
FLIGHTS, SEED = 6, 21  # The defaults were chosen on other stairs.
HEIGHTS = (0.5, 0.8, 1.1, 1.4, 1.7, 2.0, 2.2)
QUATERNIUS = DATA / "characters/quaternius/AnimationLibrary_Godot_Standard.gltf"


def machines():
    accad, cmu = (load_clips(DATA / "mocap" / name) for name in ("accad_male1", "cmu"))
    quaternius, male, gdquest = map(
        Skeleton.load,
        (
            QUATERNIUS,
            *(DATA / "characters" / n for n in ("mesh2motion_male.glb", "gdquest_mannequiny.glb")),
        ),
    )
    database = Database.bake(accad)
    yield "Mannequin", mannequin()
    yield "Mannequin on Quaternius", mannequin(quaternius)
    yield "Quaternius", machine_from(load_clips(QUATERNIUS))
    yield "ACCAD", machine_from(accad)
    yield "ACCAD on Mesh2Motion", machine_from(accad, onto=male)
    yield "CMU", machine_from(cmu)
    yield "CMU on GDQuest", machine_from(cmu, onto=gdquest)
    yield "PyMO", machine_from(load_clips(DATA / "bvh_formats/pymo_figure8_walk.bvh"))
    yield "Matching, ACCAD", Matcher(database).machine
    yield "Matching, ACCAD on Quaternius", Matcher(database.retarget(quaternius)).machine
    yield "Matching, CMU", Matcher(Database.bake(cmu)).machine
    yield "Graph, ACCAD", MotionGraph(database).machine


def under_way(run):
    """Without its start from standing, whose acceleration would hide that of the stairs."""
    pose = run.positions[2 * RATE :], run.rotations[2 * RATE :]
    return samples_of(run.animator.skeleton, pose, run.planted[2 * RATE :], run.level)


def on_stairs(drills):
    random, runs, ratios = np.random.default_rng(SEED), [], []
    for speed in (WALK, JOG):
        flat = under_way(drills.stairs(speed, 0)).accelerations.max()
        for flight in range(FLIGHTS):
            shape = random.uniform(0.15, 0.2), random.uniform(0.25, 0.32), 30 * (flight % 2)
            runs.append(under_way(drills.stairs(speed, *shape)))
            ratios.append(runs[-1].accelerations.max() / flat)
    deep, heights = [(r.sole_depths > 0.02).mean() for r in runs], [r.planted_heights for r in runs]
    return [
        f"{np.mean(deep):.1%} ({max(deep):.1%})",
        f"{(np.concatenate(heights) > 0.02).mean():.2%}",
        f"{np.median(ratios):.1f} ({max(ratios):.1f})",
    ]


def elsewhere(drills):
    obstacles = [Obstacle(height, depth) for height in HEIGHTS for depth in (0.2, 2.0)]
    obstacles += [Obstacle(2.2, 2.0, "ledge"), Obstacle(2.2, 2.0, "ladder")]
    over, walk = drills.traversal(obstacles), under_way(drills.stairs(WALK, 0))
    assert over.capsules[:, 1].max() > 2.19 and over.capsules[-1, 0] > 90
    climbs = figures_of(over)
    return [
        f"{100 * figures_of(drills.jumps())['landing_gap']:.1f}",
        f"{figures_of(drills.strafes())['facing_error']:.0f}°",
        f"{walk.twists.max():.0f}°",
        f"{100 * climbs['hand_error']:.1f}",
        f"{100 * max(climbs['hand_depth'], climbs['head_depth']):.1f}",
    ]


def stages():
    """The crowds take turns, so that a noisy moment on the machine hits them all alike."""
    chosen, ratios = (("strides", "feet", "lean", "hands"), ("strides", "feet"), ()), []
    for level in LEVELS:
        workload = Workload(level, 1000, 240)
        crowds, times = [FootworkCrowd(workload) for _ in chosen], []
        animators = [Animator(each.crowd) for each in crowds]
        for animator, own in zip(animators, chosen, strict=True):
            animator.set_stages(own)
        for headings in workload.headings:
            for crowd, animator in zip(crowds, animators, strict=True):
                crowd.run(0.6 * headings, False)
                start = time.perf_counter()
                assert np.isfinite(animator.positions[0]).all()
                times.append(time.perf_counter() - start)
        medians = np.median(np.reshape(times, (-1, len(chosen)))[60:], axis=0)
        ratios.append(medians / medians[0])
    for own, ratio in zip(chosen, np.exp(np.log(ratios).mean(axis=0)), strict=True):
        print(f"posing with {', '.join(own) or 'no stages'}: {ratio:.2f}")


if __name__ == "__main__":
    print("| Clips | sole | planted | hips | landing | facing | twist | hand | inside |")
    for name, machine in machines():
        drills = Drills(machine, (WALK, 3.5))
        print(f"| {name} | {' | '.join(on_stairs(drills) + elsewhere(drills))} |", flush=True)
    stages()
