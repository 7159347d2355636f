"""What the swarm finds. All work is bounded by rounds, and all sizes come from geometry."""

import dataclasses
import itertools
import signal
import tracemalloc

import numpy as np
import pytest
from planted import distance_to, highest_ledge, random_case, widest_gap, yard
from pytest import approx

import footwork as fw
from footwork.playtest import Playtest, archive, job, replaying
from footwork.replay.script import ScriptPlayer

SMOOTH = fw.Settings()
TOO_DEEP = highest_ledge(SMOOTH) + 1


def run(level, start=(2, 0, 0), goals=(), settings=SMOOTH, rounds=8):
    built = level.build() if isinstance(level, fw.LevelBuilder) else level
    return Playtest(built, start, goals, settings, rounds=rounds).run(threads=1)


def replayed(finding, level):
    """The modes that it goes through, in a world of its own; and it must end where it says."""
    world, replay, modes = fw.World(level), finding.replay, set()
    hero = world.spawn(replay.start, replay.settings)
    player = ScriptPlayer(replay.inputs, world.characters, world.tick_rate)
    for tick in range(replay.ticks):
        player.give_input(tick)
        world.step()
        modes.add("riding" if hero.floor and hero.floor.platform else hero.mode)
    assert hero.position == replay.end == tuple(finding.path[-1])
    return modes


@pytest.mark.parametrize("seed", [1000, 1001])
def test_it_finds_the_hole_the_deep_pit_and_the_low_block_and_no_more(seed):
    playtest, judge = random_case(seed)
    report = dataclasses.replace(playtest, rounds=20).run(threads=1)
    assert judge(report) == []
    assert all(replayed(each, playtest.level) for each in report.findings)


def test_a_sound_level_settles_with_nothing_found_and_all_of_it_reached():
    level = yard(10, 12, [(6, 1, 9, 4, highest_ledge(SMOOTH) - 0.15)])
    level.box((4, 5, -1), (6, 6, 1), name="shelf")
    report = run(level, rounds=None)
    assert (report.stopped_by, report.findings, report.warnings) == ("settled", [], [])
    assert report.area == approx(10 * 12, rel=0.15)
    assert (report.objects_reached, report.objects_not_reached) == (["ground", "pit"], ["shelf"])


def test_a_search_that_stops_while_it_finds_new_ground_says_so():
    corridor = run(yard(3, 400), rounds=8)  # A round takes it at most about 17 m further.
    (warning,) = corridor.warning_places
    assert "still finding new ground" in warning.text
    assert warning.position.x == approx(corridor.reached[:, 0].max(), abs=0.5)
    assert not run(yard(3, 6), rounds=8).warnings


@pytest.mark.parametrize("share", [0.96, 1.03])
def test_a_gap_just_in_and_just_out_of_reach(share):
    settings = fw.Settings(mantle={"max_height": 0}, jump={"coyote_time": 0})
    gap = (10, -4, 10 + share * widest_gap(settings), 4, None)
    report = run(yard(8, 20, [gap]), goals=[(19, 0, 0)], settings=settings, rounds=10)
    assert report.goals[0].reached == (share < 1) and len(report.falls) == 1
    assert ("no proof" in report.to_dict()["goals"][0].get("note", "")) == (share > 1)


def test_an_open_edge_is_one_fall_and_each_hole_is_another():
    holes = [(8, -1, 10, 1, None), (13, -1, 15, 1, None)]
    falls = run(yard(16, 22, holes, walled=False)).falls
    assert len(falls) == 3
    assert [sum(distance_to(hole, f.position) < 0.5 for f in falls) for hole in holes] == [1, 1]
    edge = max(falls, key=lambda fall: len(fall.points))
    assert np.ptp(edge.points, axis=0) == approx((22, 0, 16), abs=1)
    assert all(fall.position.y == approx(0, abs=0.31) and fall.path[-1, 1] < -14 for fall in falls)


def test_a_drop_to_most_of_the_level_or_to_a_goal_is_no_trap():
    pits = [(6, 1, 8, 3, TOO_DEEP), (6, -3, 8, -1, TOO_DEEP)]
    level = yard(10, 12, pits).box((0, 0, -1), (2, TOO_DEEP, 1), name="balcony")
    report = run(level, (1, TOO_DEEP, 0), [(7, -TOO_DEEP, 2)], rounds=12)
    assert [distance_to(pits[1], trap.position) for trap in report.traps] == [0]
    assert [each.object for each in report.one_way] == ["ground"] and report.goals[0].reached


def test_with_a_goal_a_pit_is_a_trap_however_large():
    report = run(yard(10, 14, [(4, -4, 13, 4, TOO_DEEP)]), goals=[(2, 0, 4)], rounds=16)
    assert [trap.area for trap in report.traps] == [approx(9 * 8, rel=0.2)] and not report.one_way


def test_a_goal_does_not_hide_its_pit():
    goals = [(7, -TOO_DEEP, 2), (11, 0, -4)]
    report = run(yard(10, 12, [(6, 1, 9, 4, TOO_DEEP)]), goals=goals, rounds=10)
    assert [each.object for each in report.one_way] == ["pit"] and not report.traps


def test_a_pen_behind_a_thin_fence_is_a_trap_though_the_ground_goes_on():
    level = yard(10, 14).box((11, 0, -5), (11, TOO_DEEP, 5), name="fence")
    level.stairs((5, 0, 3), (10.9, TOO_DEEP, 3), width=2, steps=15)
    (trap,) = run(level, rounds=12).traps
    assert trap.position.x > 11 and trap.area == approx(3 * 10, rel=0.25)


def test_a_goal_is_not_reached_through_a_wall_and_one_in_the_air_is_touched():
    level = yard(6, 10).box((7, 0, -3), (7, 9, 3))
    reach = SMOOTH.jump.speed**2 / (2 * 9.81) + SMOOTH.capsule.height
    goals = [(6.9, 1, 0), (7.1, 0, 0), (3, reach - 0.1, 0), (3, reach + 0.4, 0)]
    report = run(level, goals=goals, rounds=4)
    assert [goal.reached for goal in report.goals] == [True, False, True, False]
    assert report.goals[1].nearest.x == approx(7 - SMOOTH.capsule.radius, abs=0.05)


def test_a_goal_in_the_air_counts_only_if_the_character_lands_after_touching_it():
    over_the_gap, down_the_gap = (9, 1.5, 0), (9, -5, 0)
    report = run(yard(4, 14, [(8, -2, 10, 2, None)]), goals=[over_the_gap, down_the_gap], rounds=5)
    assert [goal.reached for goal in report.goals] == [True, False]
    (warning,) = report.warning_places
    assert "goal-2 was only touched while falling out of the world" in report.warnings[0]
    assert warning.position == approx((9, -5.9, 0), abs=1.3) and warning.path[-1, 1] < -14
    assert tuple(warning.position) in map(tuple, warning.path)
    assert report.goals[1].nearest.y > -SMOOTH.capsule.height


def test_it_waits_for_a_slow_lift_and_the_replay_rides_it():
    slab = fw.LevelBuilder().box((-1.5, -7, -1.5), (1.5, 0, 1.5)).build()
    route = fw.Route([(0, 6, 0)], speed=2, pause=4, phase=7)
    level = yard(3, 12, walled=False).platform(slab, (6.5, 0, 0), path=route)
    level = level.box((8, 0, -1.5), (12, 6, 1.5)).build()
    solid = fw.Settings(capsule={"solid": True})
    report = run(level, goals=[(11, 6, 0)], settings=solid, rounds=12)
    assert report.goals[0].reached and "riding" in replayed(report.goals[0], level)
    assert all("still finding new ground" in text for text in report.warnings)


@pytest.mark.parametrize("has_platforms", [True, False])
def test_replays_through_tracks_and_water_are_exact(has_platforms):
    level = fw.playground()
    if not has_platforms:
        level = level._with(dataclasses.replace(level._markup, platforms=()))
    goals = [(54, 7, 3), (41, 3, 18), (33, -1.5, -19), (32, 0.15, -8), (54, 3, 18), (64, 6, -19)]
    report = run(level, (54, 3, 6), goals, rounds=7)  # At the foot of the high tower's ladder.
    modes = set().union(*(replayed(goal, level) for goal in report.goals))
    assert {"ladder", "swim"} <= modes
    assert all(each.replay for each in report.findings) and not report.falls


def test_a_replay_that_comes_out_otherwise_is_not_given(monkeypatch):
    monkeypatch.setattr(replaying, "script_of", lambda route: [])
    report = run(yard(4, 4, walled=False), rounds=1)
    assert report.falls[0].replay is None and "did not happen again" in report.warnings[1]
    _, warning = report.warning_places  # One round is too few, as the first says.
    assert warning.position == report.falls[0].position
    assert warning.replay.end == approx((2, 0, 0), abs=0.02)  # With no inputs, it stood still.


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ((5, 0, 0), "inside a wall"),
        ((4, 0, 0), "inside 'pillar'"),
        ((2, -0.8, 0), "inside 'ground'"),
        ((30, 0, 0), r"over nothing.*runs from \(0, -9, -3\) to \(10, 9, 3\)"),
        ((2, 0, float("nan")), "start must be finite"),
    ],
)
def test_a_start_that_is_no_place_to_stand_is_refused(start, message):
    with pytest.raises(fw.InputError, match=message):
        run(yard(6, 10).box((4, 0, -1), (6, 4, 1), name="pillar"), start)


def test_a_start_in_the_air_comes_down_with_a_warning():
    report = run(yard(6, 6), (2, 5, 0), rounds=2)
    assert len(report.warnings) == 1 and "in the air" in report.warnings[0] and not report.findings
    (warning,) = report.warning_places
    assert warning.position == warning.replay.end == approx((2, 0, 0), abs=0.02)
    assert replayed(warning, report.level) == {"fall", "walk"}


def test_a_dead_end_that_was_tried_too_little_is_a_warning_with_a_way_into_it():
    pit = (6, -4, 13, 4, TOO_DEEP)
    report = run(yard(10, 14, [pit]), goals=[(2, 0, 4)], rounds=3)
    (warning,) = report.warning_places
    assert "may be a trap" in warning.text and not report.traps
    assert distance_to(pit, warning.position) == 0 and replayed(warning, report.level)
    assert warning.position == warning.replay.end and warning.position.y < 0.1 - TOO_DEEP


def test_without_a_start_it_guesses_one_under_the_roof_and_says_so():
    hall = yard(6, 8).box((-0.5, 9, -3.5), (8.5, 10, 3.5), name="roof")
    report = run(hall, None, rounds=2)
    assert report.start.y == approx(0, abs=0.02) and not report.findings
    assert len(report.warnings) == 1 and "is a guess" in report.warnings[0]


def test_the_clock_only_chooses_the_rounds_and_threads_change_nothing(monkeypatch):
    monkeypatch.setattr(
        job, "time", type("Clock", (), {"perf_counter": itertools.count().__next__})
    )
    playtest = Playtest(yard(6, 8, walled=False).build(), (2, 0, 0), [(7, 0, 0)], seconds=12)
    timed = playtest.run(threads=1).to_dict()
    assert timed["stopped_by"] == "seconds" and 2 * timed["rounds"] <= 12
    again = dataclasses.replace(playtest, seconds=None, rounds=timed["rounds"])
    assert again.run(threads=2).to_dict() == timed | {"stopped_by": "rounds"}
    assert dataclasses.replace(again, seed=1).run(threads=1).steps != timed["steps"]


def test_an_interrupt_keeps_the_findings():
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    playtest = Playtest(yard(6, 8, walled=False).build(), (2, 0, 0), rounds=50)
    report = playtest.run(1, lambda count: count == 2 and signal.raise_signal(signal.SIGINT))
    assert signal.signal(signal.SIGINT, usual) is signal.default_int_handler
    assert (report.stopped_by, report.rounds, len(report.falls)) == ("interrupt", 2, 1)


def test_memory_does_not_grow_with_the_rounds():
    held = []
    playtest = Playtest(yard(6, 8, walled=False).build(), (2, 0, 0), rounds=25)
    playtest.run(
        1, lambda n: held.append(tracemalloc.get_traced_memory()[0]) or tracemalloc.start()
    )
    tracemalloc.stop()
    # To keep even one number of eight bytes for each beat of each outing would take 1.5 MB.
    assert held[9] > 0 and held[-1] - held[9] < 300_000


def test_a_level_too_large_for_the_archive_stops_the_search(monkeypatch):
    monkeypatch.setattr(archive, "MOST_STATES", 16_000)
    report = run(yard(200, 200), (100, 0, 0), rounds=50)
    assert report.stopped_by == "memory" and "too large" in report.warnings[0]
    farthest = np.linalg.norm(report.reached - (100, 0, 0), axis=1).max()
    assert (report.warning_places[0].replay.end - (100, 0, 0)).length() == approx(farthest, abs=0.5)
