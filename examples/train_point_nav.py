"""Trains PPO for PointNav among random crates, and scores it in levels that it has never seen.

Needs `pip install -e ".[rl]" stable-baselines3`.
"""

import argparse

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3 import PPO
from train_navigation import AGENTS, ForBaselines, new_ppo, straight_line

import footwork as fw

NAME, LAYOUTS, EXAM_EPISODES = "footwork/PointNav-v0", 16, 1000


def mean_spl(envs, policy) -> float:
    """Of each agent's first episode."""
    observations, _ = envs.reset(seed=1_000_000)
    playing, spl = np.ones(envs.num_envs, bool), np.zeros(envs.num_envs)
    while playing.any():
        observations, _, terminated, truncated, info = envs.step(policy(observations))
        spl[playing] = info["spl"][playing]
        playing &= ~(terminated | truncated)
    return spl.mean()


def walled_yard(half: float = 14) -> fw.Level:
    yard = fw.LevelBuilder().box((-half, -1, -half), (half, 0, half))
    for side in (-half, half):
        yard.box((side, 0, -half), (side, 3, half)).box((-half, 0, side), (half, 3, side))
    return yard.build()


def examine(model: PPO, level: str | None) -> None:
    exam = gym.make_vec(NAME, EXAM_EPISODES, level=level, threads=1)
    policies = {
        "straight line": lambda seen: straight_line(seen)[:, :2],
        "PPO": lambda seen: model.predict(seen, deterministic=True)[0],
        "expert": lambda _: exam.expert(),
    }
    scores = (f"{name} {mean_spl(exam, policy):.3f}" for name, policy in policies.items())
    print(f"SPL in {level or 'the obstacle yard'}: {', '.join(scores)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("levels", nargs="*", help="files to score it in, besides the obstacle yard")
    parser.add_argument("--steps", type=int, default=4_000_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    torch.set_num_threads(1)
    envs = ForBaselines(AGENTS, NAME, level=walled_yard(), obstacles=70, layouts=LAYOUTS, threads=1)
    model = new_ppo(envs, options.seed)
    model.learn(options.steps)
    for level in (None, *options.levels):
        examine(model, level)


if __name__ == "__main__":
    main()
