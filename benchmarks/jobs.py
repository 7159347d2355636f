"""The jobs that `against.py` compares. Each must run on every commit since the first release.

A job yields turns: what a turn cost, and rows of results to compare with the other commit's.
"""

import itertools
import time

import numpy as np
from controllers import FootworkCrowd
from workload import DATA, SECONDS, Workload, many_takes, megabytes, plain

import footwork as fw
from footwork.animation import Animator, load_clips
from footwork.matching import Database, Matcher

TURNS, TURN, WARM_UP, REPEATS = 48, 5, 12, 5
HERO_TURN = 600


def least_time(work, before=lambda: None):
    """In CPU seconds, with the result. Other work on the machine only ever adds time."""
    times = []
    for _ in range(REPEATS):
        before()
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def from_now(world):
    snapshot = world.snapshot()
    return lambda: world.restore(snapshot)


def turns_of(level, starts):
    """The workload, and each turn's ticks. Another commit might choose other starts."""
    workload = Workload(level, len(starts), (WARM_UP + TURNS) * TURN)
    workload.starts = starts
    return workload, np.arange(len(workload.jumps)).reshape(-1, TURN).tolist()


def assert_inside(level, positions):
    low, high = level.bounds
    assert ((positions >= np.array(low)) & (positions <= np.array(high))).all()


def _paths(people, ticks):
    return [people.run(*people.prepare(tick)) for tick in ticks]


def crowd(level, starts):
    workload, turns = turns_of(level, starts)
    # A crowd for each repeat, since one that went back would find its surroundings already fetched.
    crowds = itertools.cycle([FootworkCrowd(workload) for _ in range(REPEATS)])
    for turn, ticks in enumerate(turns):
        seconds, paths = least_time(lambda ticks=ticks: _paths(next(crowds), ticks))
        assert_inside(workload.level, paths[-1])
        if turn >= WARM_UP:
            yield 1e6 * seconds / (TURN * len(starts)), paths[-1]


def hero(level, starts):
    """The README's loop. Each turn is ten seconds from the origin, with the crowd's sticks."""
    world, inputs = fw.World(fw.playground()), Workload(level, TURNS, HERO_TURN)
    player = world.spawn((0, 0, 0), fw.Settings("arcade"))

    def play(sticks, jumps):
        landings = 0
        for stick, jump in zip(sticks, jumps, strict=True):
            player.move(stick)
            if jump:
                player.jump()
            for event in world.advance(SECONDS):
                landings += event.kind == "land"
            position = player.position
        return *position, landings

    back = from_now(world)
    for turn in range(TURNS):
        given = list(map(tuple, inputs.headings[:, turn].tolist())), inputs.jumps[:, turn].tolist()
        seconds, result = least_time(lambda given=given: play(*given), back)
        assert world.tick == HERO_TURN
        assert_inside(world.level, np.array(result[:3]))
        yield 1e6 * seconds / HERO_TURN, [result]


def rays(level, starts):
    """The 16 rays of each agent of `Navigate-v0`, cast by what its `step` calls."""
    import gymnasium as gym

    from footwork.integrations.gymnasium import episodes

    path, rows = DATA / f"levels/recast_{level}.obj", np.arange(len(starts))
    envs = gym.make_vec("footwork/Navigate-v0", len(starts), level=path, rays=16, threads=1)
    own = envs._episodes

    def cast():
        if hasattr(episodes, "fan_fractions"):  # The first release's.
            simulation = own._agents.world._simulation
            return episodes.fan_fractions(simulation, rows, own._rays, own._ray_height)
        return own._senses.look(own._fan, rows)[0]

    for angles in np.random.default_rng(0).uniform(0, 2 * np.pi, (TURNS, len(starts))):
        facings = np.column_stack([np.cos(angles), 0 * angles, np.sin(angles)])
        envs.reset(seed=0, options={"start": starts, "facing": facings, "goal": starts + 5})
        seconds, shares = least_time(cast)
        assert (shares == envs.state.rays).all() and 0.3 < (shares < 1).mean() < 1
        yield 1e9 * seconds / shares.size, shares


def assert_posed(joints, feet):
    """Each body is upright, over its own capsule."""
    above = joints - feet[:, None]
    assert np.abs(above).max() < 3 and np.median(above[..., 1].max(axis=1)) > 1.2


def matched(level, starts):
    """The whole tick on the ACCAD takes, with every joint read."""
    workload, turns = turns_of(level, starts)
    world = fw.World(workload.level, threads=1)
    people = world.spawn_many(starts, fw.Settings("realistic", walk={"max_speed": 3}))
    animator = Animator(people, Matcher(Database.bake(load_clips(DATA / "mocap/accad_male1"))))
    strengths = np.linspace(0, 1, len(starts))[:, None]
    for turn, ticks in enumerate(turns):
        start = time.process_time()
        for tick in ticks:
            people.move(strengths * workload.headings[tick])
            world.step()
            joints = animator.positions
        seconds = time.process_time() - start
        assert_posed(joints, people.positions)
        if turn >= WARM_UP:
            yield 1e6 * seconds / (TURN * len(starts)), people.positions


def posing(level, starts):
    """What the mannequin adds, on the ground and between two clips, which is the dearest case."""
    workload, turns = turns_of(level, starts)
    workload.jumps[:], workload.headings = False, 0.6 * workload.headings
    bare, people = FootworkCrowd(workload), FootworkCrowd(workload)
    animator = Animator(people.crowd)
    for turn, ticks in enumerate(turns):
        times = []
        for tick in ticks:
            start = time.process_time()
            bare.run(*bare.prepare(tick))
            middle = time.process_time()
            positions, joints = people.run(*people.prepare(tick)), animator.positions
            times.append(time.process_time() - 2 * middle + start)
        assert_posed(joints, positions)
        if turn >= WARM_UP:
            yield 1e6 * min(times) / len(starts), positions


def baking(level, starts):
    """The peak memory that 4,000 takes add, from making them to the first tick that they drive."""

    def first_tick(takes):
        world, people = plain(len(starts))
        animator = Animator(people, Matcher(Database.bake(many_takes(takes))))
        world.step()
        return animator, people.positions

    first_tick(8)  # Loads the kernels.
    before = megabytes("VmRSS")
    animator, positions = first_tick(4000)
    added = megabytes("VmHWM") - before
    assert_posed(animator.positions, positions)
    yield added, positions
