"""What the lab works out, and its refusals. `test_lab_browser.py` has the lab itself."""

import math
import os
import socket
import sys
import tomllib

import numpy as np
import pytest

if not os.environ.get("CI"):
    pytest.importorskip("viser")

import hypothesis
from hypothesis import strategies as st
from pytest import approx
from wandering import LEVELS

import footwork as fw
from footwork.lab import saving, server
from footwork.lab.level_view import creases, first_seen, floor_grid
from footwork.lab.manoeuvres import MANOEUVRES, Goal
from footwork.lab.number import parse_number
from footwork.lab.race import line_up, measure, open_ground, run_race
from footwork.lab.sliders import adjustable, range_of
from footwork.lab.starts import Start, find_starts
from footwork.lab.sweep_view import kind_of
from footwork.lab.text import exactly
from footwork.lab.ticks import record, walking_to
from footwork.lab.trial_view import footprints
from footwork.lab.trials import Setup, make_trial
from footwork.lab.tunings import Tunings
from footwork.lab.units import with_unit
from footwork.modes.presets import PRESETS
from footwork.replay.figure import Figure

ORIGIN = Start(fw.Vec3(0.0, 0.0, 0.0), fw.Vec3(1.0, 0.0, 0.0))
# With no springs, a speed changes at exactly its rate.
STEADY = fw.Settings("instant", walk={"max_speed": 4, "acceleration": 2, "deceleration": 8})


def race(plan, *tunings, level=None, start=ORIGIN):
    level = level or open_ground()
    return run_race(level, line_up(level, start, tunings), tunings, plan)


def test_the_figures_are_those_of_steady_acceleration():
    start, stop, reverse, jump = (
        {name: both[0] for name, both in measure(race(each, STEADY, fw.Settings()), each).items()}
        for each in ("start", "stop", "reverse", "jump")
    )
    tick = 1 / 60
    assert start["settles in, s"] == approx(0.98 * 4 / 2, abs=tick)
    assert (start["peak acceleration, m/s²"], start["top speed, m/s"]) == approx((2, 4))
    assert stop["distance by then, m"] == approx(4**2 / (2 * 8), abs=4 * tick)
    assert reverse["overrun, m"] == approx(4**2 / (2 * 2), abs=4 * tick)
    assert jump["height, m"] == approx(5**2 / (2 * 9.81), abs=0.001)
    assert jump["time in the air, s"] == approx(2 * 5 / 9.81, abs=tick)


def test_the_curves_of_a_jump_are_a_parabola_and_its_slope():
    hill = fw.LevelBuilder().box((-5, 6, -5), (50, 7, 5)).build()
    jump = race("jump", STEADY, level=hill, start=ORIGIN._replace(position=fw.Vec3(0, 7.01, 0)))
    in_the_air = ~jump.grounded[:, 0] & (jump.times > jump.times[jump.cue])
    times = jump.times[in_the_air] - jump.times[jump.cue]
    assert len(times) > 55
    assert jump.heights[in_the_air, 0] == approx(5 * times - 9.81 / 2 * times**2, abs=0.01)
    assert jump.vertical_speeds[in_the_air, 0] == approx(5 - 9.81 * times)
    assert jump.heights[~in_the_air] == approx(0, abs=0.01)


def test_settings_are_named_with_their_units():
    units = {
        "walk.max_speed": "m/s",
        "walk.acceleration": "m/s²",
        "walk.step_height": "m",
        "jump.speed": "m/s",
        "fall.max_speed": "m/s",
        "slope_slide.min_speed": "m/s",
        "capsule.tilt_speed": "degrees a second",
        "swim.drag": "1/s",
        "swim.capsule_height": "m",
        "vertical_pole.reach": "m",
    }
    assert [with_unit(*name.split(".")) for name in units] == list(map(", ".join, units.items()))
    for name in ("fall.air_control", "levitation_ball.air_control", "walk.model"):
        assert with_unit(*name.split(".")) == name


def test_a_slow_tuning_has_its_true_figures_or_none():
    slow, slower = (STEADY.replace(walk={"acceleration": each}) for each in (0.4, 0.125))
    figures = measure(race("start", slow, slower), "start")  # They take 10 s and 32 s.
    assert figures["settles in, s"][0] == approx(0.98 * 4 / 0.4, abs=0.02)
    assert figures["top speed, m/s"][0] == approx(4)
    assert all(np.isnan(both[1]) for both in figures.values())


def test_the_curves_are_those_of_a_character_on_its_own():
    turn = race("turn", fw.Settings(capsule={"solid": True}), fw.Settings("arcade"))
    world = fw.World(open_ground())
    hero, speeds = world.spawn((0, 0, 0), facing=(1, 0, 0)), [0]
    for tick in range(len(turn.times) - 1):
        hero.move((1, 0, 0) if tick < turn.cue else (0, 0, -1))
        world.step()
        speeds.append(hero.velocity.length())
    assert turn.speeds[:, 0] == approx(speeds) and turn.facing_angles[-1] == approx(90, abs=0.5)
    assert turn.intermediate_speeds[:20, 0] == approx(8 * turn.times[:20])
    assert turn.speeds[1, 0] < turn.intermediate_speeds[1, 0]  # The spring starts softly.


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_finishes_every_manoeuvre_and_reaches_a_goal(preset):
    tunings = fw.Settings(preset), fw.Settings(walk={"max_speed": 0}, jump={"speed": 0})
    for name in MANOEUVRES:
        run = race(name, *tunings)
        assert not run.mishaps and np.isfinite(list(measure(run, name).values())).all()
    walk = race([Goal(0, fw.Vec3(9, 0, 0)), Goal(40, fw.Vec3(0, 0, 6))], *tunings)
    assert walk.positions[-1, 0] - walk.start.lanes[0] == approx((0, 0, 6), abs=0.15)


def test_what_the_level_does_to_a_race_is_told_and_ends_it():
    level = (
        fw.LevelBuilder()
        .box((-2, -1, -3), (2.5, 0, 0.2))
        .box((2, 0, -3), (2.5, 3, -0.35), name="crate")
        .build()
    )
    run = race("start", fw.Settings(), fw.Settings(), level=level)
    assert run.start.positions[:, 2] == approx([-0.6, 0])  # B's lane has no floor.
    assert "ran into “crate”" in run.mishaps[0] and "fall mode" in run.mishaps[1]
    assert run.times[-1] < 4 and run.lineup_at(len(run.times) - 1).positions[1, 1] > -0.3


@pytest.mark.parametrize("preset", PRESETS)
def test_sliders_hold_every_preset_and_stay_within_what_is_declared(preset):
    settings = fw.Settings(preset)
    for table in settings.to_dict():
        section = getattr(settings, table)
        for key, field in adjustable(table).items():
            if field.annotation in (int, float):
                value = getattr(section, key)
                low, high, step = range_of(table, key, value)
                assert low <= value <= high or value == math.inf
                assert 0 < step <= (high - low) / 4 and field.description
                for end in (low, high) if table != "capsule" else ():
                    changed = settings.replace({table: {key: field.annotation(end)}})
                    assert getattr(getattr(changed, table), key) == end


@hypothesis.settings(derandomize=True, deadline=None)
@hypothesis.given(st.floats(allow_nan=False))
def test_a_number_that_is_shown_reads_back_as_itself(number):
    assert parse_number(exactly(number), whole=False) == number


@pytest.mark.parametrize(
    "text, whole, cause",
    [
        *[(each, False, "not a number") for each in ("", "-", "0,5", "1e", "nan", "1 2", "3 m")],
        ("1e999", False, "too large"),
        ("1e-999", False, "too small"),
        ("2.5", True, "not a whole number"),
        ("inf", True, "not a whole number"),
    ],
)
def test_text_is_never_taken_for_another_number(text, whole, cause):
    with pytest.raises(fw.FootworkError, match=cause):
        parse_number(text, whole)


def test_every_change_is_undone_and_redone_and_a_drag_is_one():
    speeds = [fw.Settings(walk={"max_speed": each}) for each in range(5)]
    tunings = Tunings({"A": speeds[0], "B": speeds[0]})
    tunings.change("A", speeds[1], "a drag", True, drag="speed")
    tunings.change("A", speeds[2], "a drag", True, drag="speed")
    tunings.change("B", speeds[3], "an edit", True)
    tunings.change("A", speeds[3], "a copy", True)
    seen = []
    for step in [tunings.undo] * 4 + [tunings.redo] * 4:
        step()
        seen.append((tunings.last_edit("A").walk.max_speed, tunings["B"].walk.max_speed))
    assert seen == [(2, 3), (2, 0), (0, 0), (0, 0), (2, 0), (2, 3), (3, 3), (3, 3)]


@pytest.mark.parametrize("preset", PRESETS)
def test_what_is_not_saved_is_given_as_a_short_settings_file(preset):
    plain = fw.Settings(preset)
    edited = plain.replace(walk={"max_slope": 1 / 3}, crouch={"height": 1.25})
    tunings = Tunings({"A": edited, "B": plain})
    tunings.change("A", plain, "trying a preset", is_edit=False)
    (text,) = tunings.unsaved({plain})
    assert fw.Settings.from_dict(tomllib.loads(text)) == edited and len(text.splitlines()) < 10
    assert not list(tunings.unsaved({plain, edited}))


def test_saving_loses_nothing(tmp_path):
    path, arcade = saving.path_for(tmp_path, " hero "), fw.Settings("arcade")
    assert saving.write_new(path, b"# mine") and path.name == "hero.toml"
    assert not saving.write_new(path, b"other")
    copies = [
        saving.replace_keeping_a_copy(path, each) for each in (arcade, fw.Settings("instant"))
    ]
    assert copies[0].read_bytes() == b"# mine" and fw.Settings.load(copies[1]) == arcade
    assert fw.Settings.load(path) == fw.Settings("instant")
    with pytest.raises(fw.FootworkError, match="cannot write"):
        saving.write_new(tmp_path / "gone" / "hero.toml", b"")


@pytest.mark.parametrize("name", ["", "..", "../hero", "/tmp/hero.toml", "a\\b", ".hidden", "a\0"])
def test_a_browser_cannot_name_a_file_outside_the_folder(tmp_path, name):
    with pytest.raises(fw.FootworkError, match="no folder"):
        saving.path_for(tmp_path, name)


@pytest.mark.parametrize("placed", [False, True])
def test_footprints_show_the_slide_that_is_measured(placed):
    outcome = make_trial(Figure().repertoire, Setup("flat", "in-place", placed, True, None))
    feet = [footprints(outcome.run, side) for side in range(2)]
    slips = np.concatenate([each.slips for each in feet])
    drawn = np.linalg.norm(slips[:, 1] - slips[:, 0], axis=1).sum()
    assert 100 * drawn / outcome.flag == approx(outcome.figures["slide"], abs=0.05)
    assert (drawn > 1) != placed and all(len(each.ticks) > 10 for each in feet)


def test_the_first_run_of_the_playground_has_every_sweep_of_a_step():
    level, settings = fw.playground(), fw.Settings()
    start = find_starts(level, settings, ORIGIN.position).before_a_step
    ticks = record(level, start, settings, walking_to(start.position + start.heading * 10))
    (step,) = [tick for tick in ticks if "step" in tick.events]
    kinds = [kind_of(sweep, step.up) for sweep in step.sweeps]
    assert kinds == ["forward", "up", "forward", "down", "up", "forward", "floor"]
    assert step.stages["walk"].sweeps == 7 and step.sweeps[0].object == "0.4 m step"


def test_a_level_is_outlined_and_seen_through_its_backs():
    box = fw.LevelBuilder().box((0.5, 0, 0.5), (3.5, 1, 2.5)).build()
    assert len(creases(box)) == 12
    grid = floor_grid(box)
    assert np.linalg.norm(grid[:, 1] - grid[:, 0], axis=1).sum() == approx(3 * 2 + 2 * 3)
    room, above = fw.Level.from_triangles(box.triangles[:, ::-1]), fw.Vec3(1, 5, 1)
    seen = [first_seen(each, above, fw.Vec3(0, -1, 0)).y for each in (box, room)]
    assert seen == approx([1, 0])


@pytest.mark.parametrize("name", LEVELS)
def test_the_start_in_a_real_level_has_room_to_get_going(data, name):
    level = fw.Level.load(data / "levels" / name, **LEVELS[name])
    start = find_starts(level, fw.Settings(), None).roomy
    run = race("start", fw.Settings(), level=level, start=start)
    assert not run.mishaps and run.speeds[-1] == approx(5, abs=0.05)


@pytest.fixture
def taken():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        yield holder.getsockname()[1]


def test_a_port_in_use_is_one_line(footwork, taken):
    code, out, errors = footwork("lab", "--port", taken)
    assert (code, out) == (2, "") and len(errors.splitlines()) == 1
    assert f"port {taken} is in use" in errors


def test_a_port_that_is_taken_after_the_check_is_not_swapped_for_the_next(taken, monkeypatch):
    monkeypatch.setattr(server, "check_address", lambda host, port: host)
    with pytest.raises(fw.FootworkError, match="is in use"), server.serving("127.0.0.1", taken):
        pass


def test_a_missing_extra_is_one_line(footwork, monkeypatch):
    monkeypatch.setitem(sys.modules, "viser", None)
    line = "footwork: the lab needs viser: pip install 'footwork[lab]'\n"
    assert footwork("lab") == (2, "", line)


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["--port", 70000], "--port"),
        (["--host", ""], "--host"),
        (["--at", "500,0,0"], "nothing is under 500,0,0"),
        (["--settings", "arcde"], "did you mean 'arcade'"),
        (["--clip-up", "z"], "none were given"),
        (["--clips", "gone.bvh"], "gone.bvh"),
        (["--scale", 2], "--scale"),
        (["gone.obj"], "gone.obj"),
    ],
)
def test_bad_input_is_one_line(footwork, monkeypatch, arguments, cause):
    monkeypatch.setattr("footwork.lab.app.Lab.run", lambda lab: pytest.fail("it started"))
    code, _, errors = footwork("lab", "--port", 0, *arguments)
    assert code == 2 and cause in errors.splitlines()[-1] and "Traceback" not in errors
