"""Environment steps a second, with 16 rays and random actions, beside Gymnasium's own vectoriser.

A figure is all steps over all their time, with observations, rewards and autoresets.
"""

import argparse
import time

import gymnasium as gym
from workload import DATA

from footwork.integrations.gymnasium import obstacle_yard

AGENTS, LOOPED_AGENTS = 4096, 16
TURN = 20  # Steps that one environment runs before the next has its turn.

LEVELS = {"obstacle yard": obstacle_yard()} | {
    name: DATA / f"levels/recast_{name}.obj" for name in ("nav_test", "dungeon", "undulating")
}
NATIVE, ALONE, LOOPED = "2 threads", "1 thread", "`SyncVectorEnv`"
KINDS = {
    NATIVE: {"num_envs": AGENTS, "threads": 2},
    "2 threads, one tick a step": {"num_envs": AGENTS, "threads": 2, "ticks_per_step": 1},
    ALONE: {"num_envs": AGENTS, "threads": 1},
    LOOPED: {"num_envs": LOOPED_AGENTS, "threads": 1, "vectorization_mode": "sync"},
}


def steps_a_second(level, steps: int) -> dict[str, float]:
    """They take turns, so that a noisy moment on the machine hits them all alike."""
    kinds = {
        name: gym.make_vec("footwork/Navigate-v0", level=level, rays=16, **arguments)
        for name, arguments in KINDS.items()
    }
    times = {name: [] for name in kinds}
    for envs in kinds.values():
        envs.reset(seed=0)
        envs.action_space.seed(0)
    for _ in range(1 + steps // TURN):
        for name, envs in kinds.items():
            actions = [envs.action_space.sample() for _ in range(TURN)]
            start = time.perf_counter()
            for action in actions:
                envs.step(action)
            times[name].append((time.perf_counter() - start) / (TURN * envs.num_envs))
    # The first turn is a warm-up.
    return {name: len(turns[1:]) / sum(turns[1:]) for name, turns in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=320, help="past 300, all episodes restart")
    steps = max(parser.parse_args().steps, TURN)
    columns = [steps_a_second(level, steps) for level in LEVELS.values()]

    print(f"| Steps a second | {' | '.join(LEVELS)} |")
    print("|---" * (len(LEVELS) + 1) + "|")
    for name in KINDS:
        print(f"| {name} | {' | '.join(f'{round(c[name], -2):,.0f}' for c in columns)} |")
    ratios = " | ".join(f"{column[ALONE] / column[LOOPED]:.0f}" for column in columns)
    print(f"| {ALONE} over {LOOPED} | {ratios} |")


if __name__ == "__main__":
    main()
