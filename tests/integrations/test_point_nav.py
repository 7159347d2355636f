"""PointNav, the task interface, the camera, and PettingZoo."""

import math
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test
from pytest import approx
from routes import CLEARANCE, real_level, rooms, yard
from scipy.spatial.distance import pdist

from footwork.integrations.gymnasium import Placing, Task
from footwork.integrations.pettingzoo import CrowdEnv

NAME = "footwork/PointNav-v0"
ROOMS = rooms().build()
WALL = yard().box((-0.2, 0, -3), (0.2, 4, 3), name="wall").build()


def first_episodes(envs, policy):
    """The info with which each agent's first episode ended."""
    observations, _ = envs.reset(seed=7)
    playing, ends = np.ones(envs.num_envs, bool), {}
    while playing.any():
        observations, _, terminated, truncated, info = envs.step(policy(observations))
        for name, column in info.items():
            ends[name] = np.where(playing, column, ends.get(name, column))
        playing &= ~(terminated | truncated)
    return ends


@pytest.mark.parametrize("options", [{}, {"actions": "discrete"}, {"camera": (4, 6)}])
def test_gymnasiums_own_checks(options):
    check_env(
        gym.make(NAME, level=ROOMS, episodes=64, render_mode="rgb_array", **options).unwrapped
    )


def test_episodes_are_drawn_by_length_and_detour():
    limits = {"min_goal_distance": 5, "max_goal_distance": 12, "min_detour": 1.3}
    _, info = gym.make_vec(NAME, 200, level=ROOMS, episodes=500, **limits).reset(seed=0)
    assert info["geodesic"].min() >= 4.99 and info["geodesic"].max() <= 12.01
    assert (info["geodesic"] / info["distance"]).min() > 1.29


def test_the_reward_and_spl_go_by_the_way_round_a_wall():
    env = gym.make(NAME, level=WALL, episodes=8)
    _, info = env.reset(options={"start": (-4, 0, 0), "goal": (4, 0, 0), "facing": (-1, 0, 0)})
    shortest, walked, paid = info["geodesic"], 0, 0
    assert shortest == approx(2 * math.hypot(3.8, 3) + 0.4 + 2 * CLEARANCE * 0.7, rel=0.01)
    for step in range(300):
        before = env.unwrapped.state.positions
        _, reward, ended, _, info = env.step([0, 1] if step < 12 else env.unwrapped.expert())
        walked, paid = (
            walked + np.linalg.norm(env.unwrapped.state.positions - before),
            paid + reward,
        )
        if ended:
            break
    assert info["is_success"] and info["spl"] == approx(shortest / walked) and info["spl"] < 0.8
    assert paid == approx(0.1 * (shortest - info["geodesic"]) + 2 - 0.005 * (step + 1), abs=1e-4)


def test_a_goal_behind_a_thin_wall_is_not_reached():
    env = gym.make(NAME, level=ROOMS, episodes=8, goal_radius=1)
    env.reset(options={"start": (-0.41, 0, -5), "goal": (0.41, 0, -5)})
    assert not env.step([0, 0])[2]


@pytest.mark.parametrize(("options", "least"), [({}, 0.95), ({"actions": "discrete"}, 0.88)])
def test_the_expert_takes_the_shortest_way(options, least):
    envs = gym.make_vec(NAME, 200, episodes=500, **options)
    assert first_episodes(envs, lambda _: envs.expert())["spl"].mean() > least


def test_several_real_levels_in_one_batch(data):
    levels = [real_level(data, name) for name in ("dungeon", "nav_test")]
    envs = gym.make_vec(NAME, 500, level=levels, episodes=2000)
    ends = first_episodes(envs, lambda _: envs.expert())
    assert np.bincount(ends["level"]).min() > 200 and ends["spl"].mean() > 0.95


def test_obstacles_differ_from_episode_to_episode():
    env, seen = gym.make(NAME, level=yard().build(), obstacles=12, layouts=4, episodes=64), set()
    for seed in range(16):
        env.reset(seed=seed)
        seen.add(env.unwrapped.state.positions[0, 0] // 35)
    assert len(seen) >= 4 and "crate" in env.unwrapped.state.object_names


def test_the_camera_gives_depth_and_objects():
    env = gym.make(NAME, level=WALL, episodes=8, camera=(9, 9), ray_length=20)
    seen, _ = env.reset(options={"start": (-4.2, 0, 0), "goal": (4, 0, 0), "facing": (1, 0, 0)})
    names = np.array(env.unwrapped.state.object_names)[seen["objects"]]
    assert names[4].tolist() == ["nothing"] + ["wall"] * 7 + ["nothing"]
    assert names[:, 4].tolist() == ["nothing"] * 2 + ["wall"] * 4 + ["ground"] * 3
    assert seen["depth"][4, 1:8] == approx(4 / 20) and seen["depth"][0, 0] == 1
    assert seen["depth"][8] == approx((0.9 * 1.8 + 0.005) / (8 / 9) / 20, abs=1e-3)


class RunEast(Task):
    def reset(self, numbers):
        starts = np.outer(numbers % 5, (0, 0, 1))
        return Placing(starts, starts + (9, 0, 0), np.tile((1, 0, 0), (len(numbers), 1)))

    def reward(self, state):
        return state.positions[:, 0] - state.previous_positions[:, 0]

    def terminated(self, state):
        return state.positions[:, 0] > 3

    def info(self, state):
        return {"east": state.positions[:, 0]}


@pytest.mark.parametrize("name", [NAME, "footwork/Navigate-v0"])
def test_a_task_of_the_users(name):
    envs = gym.make_vec(name, 6, level=yard().build(), task=RunEast, actions="discrete")
    east = first_episodes(envs, lambda _: np.ones(6, int))["east"]
    assert east.min() > 3 and east.max() < 3 + 5 / 15


def test_the_vector_environment_equals_single_ones_and_pickles():
    options = {"level": ROOMS, "episodes": 64, "max_episode_steps": 20}
    ours, theirs = (
        gym.make_vec(NAME, 3, mode, **options) for mode in ("vector_entry_point", "sync")
    )
    assert np.array_equal(ours.reset(seed=3)[0], theirs.reset(seed=3)[0])
    for step in range(50):
        ours = pickle.loads(pickle.dumps(ours)) if step == 25 else ours
        actions = ours.expert()
        for own, other in zip(ours.step(actions)[:4], theirs.step(actions), strict=False):
            assert np.array_equal(own, other)


def test_pettingzoos_own_checks():
    parallel_api_test(CrowdEnv(5, 40, level=ROOMS, episodes=64), 100)
    parallel_seed_test(lambda: CrowdEnv(3, 40, level=ROOMS, episodes=64))


def test_pettingzoos_agents_start_clear_of_each_other():
    starts = []
    env = CrowdEnv(
        40,
        level=ROOMS,
        episodes=256,
        reward=lambda s: starts.append(s.previous_positions) or s.steps,
    )
    env.reset(seed=0)
    env.step(dict.fromkeys(env.agents, (0, 0)))
    assert pdist(starts[0]).min() > 0.61


def test_pettingzoos_agents_see_and_block_each_other():
    env, ends = CrowdEnv(2, level=WALL, episodes=8, rays=4), np.array([(-5, 0, 6), (1, 0, 6)])
    seen, _ = env.reset(
        0, {"start": ends, "goal": ends[::-1] * (1.5, 1, 1), "facing": ends[::-1] - ends}
    )
    assert seen["agent_0"][-4:].tolist() == [1, 0, 0, 0] and seen["agent_0"][7] == approx(0.57)
    for _ in range(40):
        seen, *_ = env.step(dict.fromkeys(env.agents, (0, 1)))
    assert seen["agent_1"][7] == approx(0.031, abs=0.002)
