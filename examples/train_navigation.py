"""Trains PPO to find its way round the obstacle yard, and plots it against simple policies.

Needs `pip install -e ".[rl]" stable-baselines3`.
"""

import argparse
import time

import gymnasium as gym
import numpy as np
import torch
from matplotlib.figure import Figure
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv

import footwork.integrations.gymnasium  # noqa: F401

AGENTS, ROLLOUT, EXAMS, EXAM_EPISODES = 256, 64, 12, 1000


class ForBaselines(VecEnv):
    """Stable-Baselines3 has a vector interface of its own, with same-step autoreset."""

    def __init__(self, count: int, name: str = "footwork/Navigate-v0", **arguments):
        self.envs = gym.make_vec(name, count, autoreset_mode="SameStep", **arguments)
        super().__init__(count, self.envs.single_observation_space, self.envs.single_action_space)

    def reset(self):
        observations, _ = self.envs.reset(seed=self._seeds)
        self._reset_seeds()
        return observations

    def step_async(self, actions):
        self.actions = actions

    def step_wait(self):
        observations, rewards, terminated, truncated, info = self.envs.step(self.actions)
        ended, infos = terminated | truncated, [{}] * self.num_envs
        for row in np.flatnonzero(ended):
            infos[row] = {
                "terminal_observation": info["final_obs"][row],
                "TimeLimit.truncated": not terminated[row],
            }
        return observations, rewards, ended, infos

    def close(self):
        self.envs.close()

    def get_attr(self, name, indices=None):
        return [getattr(self.envs, name) for _ in self._get_indices(indices)]

    def set_attr(self, name, value, indices=None):
        setattr(self.envs, name, value)

    def env_method(self, name, *arguments, indices=None, **keywords):
        result = getattr(self.envs, name)(*arguments, **keywords)
        return [result for _ in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper, indices=None):
        return [False for _ in self._get_indices(indices)]


def new_ppo(envs: ForBaselines, seed: int) -> PPO:
    return PPO(
        "MlpPolicy",
        envs,
        n_steps=ROLLOUT,
        batch_size=1024,
        n_epochs=4,
        learning_rate=1e-3,
        policy_kwargs={"net_arch": [128, 128]},
        seed=seed,
        device="cpu",
    )


def straight_line(observations):
    """Full stick at the goal, whose direction begins each observation."""
    sticks = observations[:, :2]
    sticks = sticks / np.maximum(np.linalg.norm(sticks, axis=1, keepdims=True), 1e-6)
    return np.pad(sticks, ((0, 0), (0, 2)))


def jumping_straight_line(observations):
    """It also makes a full jump whenever something is within 2 m ahead."""
    actions, rising, ahead = straight_line(observations), observations[:, 6], observations[:, 7]
    is_held = observations[:, 23] > 0
    actions[:, 2] = np.where(is_held, rising > 0, ahead < 0.2)
    return actions


def success_rate(envs, policy) -> float:
    """Of each agent's first episode. Counting later ones would favour the short."""
    observations, _ = envs.reset(seed=1_000_000)
    playing, won = np.ones(envs.num_envs, bool), np.zeros(envs.num_envs, bool)
    while playing.any():
        observations, _, terminated, truncated, info = envs.step(policy(observations))
        won |= playing & info["is_success"]
        playing &= ~(terminated | truncated)
    return 100 * won.mean()


def plot(curve: dict[int, float], baselines: dict[str, float], path: str) -> None:
    figure = Figure(figsize=(7, 3.8), dpi=100, layout="constrained")
    axes = figure.subplots()
    axes.plot(np.array(list(curve)) / 1e6, list(curve.values()), "o-", label="PPO")
    for number, (name, rate) in enumerate(baselines.items()):
        axes.axhline(rate, color=f"C{number + 1}", linestyle="dashed", label=name)
    axes.set(xlabel="training steps (millions)", ylabel="held-out goals reached (%)", ylim=(0, 100))
    axes.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--level", help="a level file; by default, the obstacle yard")
    parser.add_argument("--steps", type=int, default=4_000_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", default="learning.png")
    parser.add_argument("--save", help="where to keep the trained policy")
    options = parser.parse_args()
    torch.set_num_threads(1)
    common = {"level": options.level, "threads": 1}

    # Other scouts give the exam starts and goals that training never sees.
    exam = gym.make_vec("footwork/Navigate-v0", EXAM_EPISODES, scout_seed=1, **common)
    exam.action_space.seed(options.seed)
    policies = {
        "straight line, jumping": jumping_straight_line,
        "straight line": straight_line,
        "random": lambda _: exam.action_space.sample(),
    }
    baselines = {name: success_rate(exam, policy) for name, policy in policies.items()}
    for name, rate in baselines.items():
        print(f"{name}: {rate:.1f}%", flush=True)

    model = new_ppo(ForBaselines(AGENTS, scouts=2048, **common), options.seed)
    curve = {}
    for number in range(EXAMS + 1):
        if (due := options.steps * number // EXAMS - model.num_timesteps) > 0:
            model.learn(due, reset_num_timesteps=False)
        steps = model.num_timesteps
        curve[steps] = success_rate(exam, lambda seen: model.predict(seen, deterministic=True)[0])
        seconds = time.process_time()
        print(f"PPO, {steps:,} steps, {seconds:.0f} s of CPU: {curve[steps]:.1f}%", flush=True)
    plot(curve, baselines, options.plot)
    if options.save:
        model.save(options.save)


if __name__ == "__main__":
    main()
