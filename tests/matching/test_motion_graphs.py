import copy
from collections import defaultdict

import numpy as np
import pytest
from matching_scenes import mannequin_database, moving, on_the_flat, push
from pytest import approx
from scipy.spatial.transform import Rotation

import footwork as fw
from footwork.animation import Animator, load_clips
from footwork.matching import Database, Following, MotionGraph
from footwork.matching.transitions import STEP, cloud_distances
from footwork.navigation import Navigator
from footwork.trials.comparing import Trial
from footwork.trials.steering import random_sticks, steer


@pytest.fixture(scope="module", params=["accad", "cmu"])
def graph(request, data, accad):
    cmu = data / "mocap" / "cmu"
    return MotionGraph(accad if request.param == "accad" else Database.bake(load_clips(cmu)))


def figure_of_eight(length):
    angles = np.linspace(0, 2 * np.pi, 2000)
    points = np.column_stack([np.sin(angles), 0 * angles, np.sin(2 * angles) / 2])
    return points * length / np.linalg.norm(np.diff(points, axis=0), axis=1).sum()


def test_the_distance_is_the_least_over_all_turns_and_shifts():
    first, second = np.random.default_rng(0).normal(size=(2, 30, 3))
    turns = Rotation.from_euler("y", np.linspace(0, 2 * np.pi, 20_000)[:, None]).as_matrix()
    gaps = first - second @ turns
    gaps -= gaps.mean(axis=1, keepdims=True) * (1, 0, 1)
    least = np.sqrt((gaps**2).sum(axis=2).mean(axis=1)).min()
    assert cloud_distances(first[None], second[None])[0, 0] == approx(least, rel=1e-6)
    assert cloud_distances(first[None], first[None] @ turns[7000] + (5, 0, -9))[0, 0] < 1e-6


def test_every_node_can_be_reached_from_every_other(graph):
    start, _, end, _ = (column.tolist() for column in graph._edges)
    for pairs in (zip(start, end, strict=True), zip(end, start, strict=True)):
        links = defaultdict(set)
        for here, there in pairs:
            links[here].add(there)
        reached, waiting = {start[0]}, [start[0]]
        for node in waiting:
            waiting += links[node] - reached
            reached |= links[node]
        assert reached == {*start} == {*end}
    assert 3 * len(reached) > 0.5 * graph.database.searchable().sum()


def test_it_follows_a_figure_of_eight(graph):
    path = figure_of_eight(20)
    clip = graph.follow(path)
    hips = clip.positions[:, clip.skeleton.hips] * (1, 0, 1)
    gaps = np.linalg.norm(hips[:, None] - path, axis=2)
    assert gaps.min(axis=1).mean() <= 0.3 and gaps.min(axis=0).mean() <= 0.3
    assert graph.follow(path[:, [0, 2, 1]] * (1, -1, 1), up="z").frames == clip.frames


def test_a_random_walk_is_long_smooth_and_repeatable(graph):
    walk = graph.random_walk(120, seed=1)
    assert walk.duration == approx(120)
    assert (graph.random_walk(5, seed=1).positions == walk.positions[:301]).all()
    assert (graph.random_walk(5, seed=2).positions != walk.positions[:301]).any()
    *sources, own = (
        np.linalg.norm(np.diff(clip.positions, axis=0), axis=2).max()
        for clip in (*graph.database.takes, walk)
    )
    assert own <= 1.25 * max(sources)


def test_it_answers_a_stick_with_planted_feet(graph):
    run, figures = steer(graph, 60, 100)
    assert figures["slide"] <= 1 and figures["walking_velocity_error"] <= 0.3
    assert figures["velocity_error"] <= 0.55
    assert np.linalg.norm(np.diff(run.capsules, axis=0), axis=1).sum() > 30


def test_it_jumps_only_by_its_transitions(graph):
    world, hero, animator = on_the_flat(graph)
    start, target, *_ = graph._edges
    ends, jumps = None, 0
    # A new stick in each quarter of a second, so that many edges are cut short.
    for velocity in random_sticks(graph, 80, 100)[::8, 0]:
        hero.move(velocity / 5)
        world.step()
        root = graph._rows_of(animator)[0]
        if ends is not None and root["previous_frame"] != approx(ends):
            beyond = ends - start
            is_it = np.isclose(target + beyond, root["previous_frame"])
            assert (is_it & (beyond > -1e-6) & (beyond < 3)).any()
            jumps += 1
        ends = root["frame"]
    assert jumps > 10


@pytest.mark.parametrize(("rates", "speed"), [((0.5, 2), 2.6), ((1, 1.1), 2.2), ((1, 1), 2)])
def test_the_play_rate_makes_up_for_a_speed_within_its_limits(rates, speed):
    driver = MotionGraph(Database.bake([moving("walk", 2, 62, True)]), rates=rates)
    world, hero, animator = on_the_flat(driver, fw.Settings("instant", walk={"max_speed": 2.6}))
    roots = [driver._rows_of(animator)[0] for _ in push(world, hero, (0, 0, 1), 3)][60:]
    # The planner holds the rate a little toward 1.
    assert driver.roots(animator).velocity == approx((0, 0, speed), abs=0.05)
    played = [(root["frame"] - root["previous_frame"]) % 61 for root in roots]
    assert played == approx([speed / 2] * len(played), abs=0.025)


def test_a_sharp_change_of_stick_does_not_wait_for_the_edge_s_end():
    driver = MotionGraph(Database.bake([moving("walk", 2, 61, True)]), rates=(0.5, 1))
    world = fw.World(fw.LevelBuilder().box((-50, -1, -50), (50, 0, 50)).build())
    places = np.outer(np.linspace(0, 7, 30), (1, 0, 0))  # Each is at its own point of an edge.
    crowd = world.spawn_many(places, fw.Settings("instant", walk={"max_speed": 2}))
    animator = Animator(crowd, driver)
    list(push(world, crowd, (0, 0, 1), 1))
    assert driver.roots(animator).velocity[:, 2] == approx(2, abs=0.05)
    list(push(world, crowd, (0, 0, 0.5), STEP / 2 / 60))
    assert driver.roots(animator).velocity[:, 2].max() < 1.5


def test_it_stops_at_the_flag(graph):
    run, figures = Trial(graph.machine).run("graph", True, True)
    assert figures["distance_from_flag"] < 0.01
    assert np.linalg.norm(np.mean([path.velocity for path in run.paths[-60:]], axis=0)) < 0.1
    assert np.ptp(run.positions[-60:, run.animator.skeleton.hips], axis=0).max() < 0.1


def test_when_it_leads_it_keeps_to_the_stick_s_velocity(graph):
    leader = copy.copy(graph)
    leader.following = Following(leads=True)
    world, hero, _ = on_the_flat(leader, fw.Settings("realistic", walk={"max_speed": 1.2}))
    places = [hero.position for _ in push(world, hero, (1, 0, 0), 6)]
    assert (places[-1] - places[119]) / 4 == approx((1.2, 0, 0), abs=0.1)


def test_agents_on_a_graph_of_loops_arrive_round_a_wall():
    builder = fw.LevelBuilder().box((-6, -1, -6), (6, 0, 6)).box((-0.2, 0, -6), (0.2, 2, 3))
    world, settings = fw.World(builder.build()), fw.Settings("realistic")
    starts = np.linspace((-4, 0, -5), (-2, 0, 1), 8)
    crowd, navigator = world.spawn_many(starts, settings), Navigator(world, settings, links=())
    animator = Animator(crowd, MotionGraph(mannequin_database()))
    navigator.send(crowd, starts * (-1, 1, 1))
    for _ in range(15 * 60):
        world.step()
    assert set(navigator.status(crowd)) == {"arrived"}
    hips = animator.positions[:, animator.skeleton.hips]
    assert hips[:, ::2] == approx(starts[:, ::2] * (-1, 1), abs=0.25 + Following().max_shift)


@pytest.mark.parametrize("speed", [0.2, 0.5])
def test_it_follows_a_path_at_a_speed_that_is_nearer_to_standing_than_to_its_walk(speed):
    clip = MotionGraph(mannequin_database()).follow([(0, 0, 0), (0, 0, 4)], speed)
    assert clip._root[-1, :3] == approx((0, 0, 4), abs=0.2)


def test_takes_that_do_not_join_up_and_bad_paths_are_refused(graph):
    with pytest.raises(fw.InputError, match="do not join up"):
        MotionGraph(Database.bake([moving("once", 1, 50, False)], mirror=False), threshold=0.01)
    with pytest.raises(fw.InputError, match="at least"):
        graph.follow([(0, 0, 0)])
    with pytest.raises(fw.InputError, match="rates"):
        MotionGraph(graph.database, rates=(1.2, 2))
