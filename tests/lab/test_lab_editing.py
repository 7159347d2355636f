"""What a person types and presses in Chromium is what the saved file holds."""

import itertools
import math
import os
import signal
import tomllib

import pytest

if not os.environ.get("CI"):
    pytest.importorskip("viser")
    pytest.importorskip("playwright")

from lab_driving import (
    PATIENCE,
    box,
    button,
    control,
    enter,
    open_tab,
    opened,
    pick,
    press,
    running_lab,
)
from playwright.sync_api import expect

import footwork as fw

ARCADE = fw.Settings("arcade")
NAMES = (f"saved{number}.toml" for number in itertools.count())
PACES = pytest.mark.parametrize("delay", [0, 250], ids=["fast", "slow"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    ARCADE.save(folder / "hero.toml")
    return folder


@pytest.fixture(scope="module")
def shared_page(browser, folder):
    arguments = "--settings", "hero.toml", "--host", "127.0.0.1"
    with running_lab(folder, *arguments) as (_, url), opened(browser, url, draws=False) as page:
        yield page


@pytest.fixture
def page(shared_page):
    """Editing A's walk. Both tunings are `arcade`."""
    page = shared_page
    open_tab(page, "Movement", "Save as TOML")
    press(page, "pause")
    pick(page, "Table", "walk")
    for which in "BA":
        press(page, which)
        caught_up(page)
        pick(page, "Preset", "arcade")
    caught_up(page)
    return page


def caught_up(page):
    """The lab reads inputs in order, so the answer to a later one comes after the rest."""
    for name in ("stop", "start"):
        press(page, name)


@pytest.fixture
def saved(page, folder):
    """Saves under a name that is typed first, so that one press is all that it takes."""
    name = next(NAMES)
    box(page, "File").fill(name)

    def save():
        button(page, "Save as TOML").click()
        expect(page.get_by_text(f"Saved {folder / name}")).to_be_visible()
        return fw.Settings.load(folder / name)

    return save


def alert(page, text):
    return page.get_by_role("alert").filter(has_text=text)


@PACES
def test_a_refused_value_is_explained_and_the_old_one_is_saved(page, saved, delay):
    cases = [
        ("deceleration", "-3", "equal to 0, not -3.0", "50"),
        ("max slope", "120", "equal to 89, not 120.0", "45"),
        ("step height", "-0.2", "equal to 0, not -0.2", "0.4"),
        ("max speed", "2,5", "'2,5' is not a number such as 2 or 0.25", "7"),
        ("snap height", "", "'' is not a number such as 2 or 0.25", "0.4"),
    ]
    for label, text, _, _ in cases:
        enter(page, label, text, delay)
    assert saved() == ARCADE
    for label, _, cause, old in cases:
        expect(alert(page, f"{cause}. It stays at {old}.")).to_be_visible()
        expect(box(page, label)).to_have_value(old)
    expect(alert(page, "walk.max_slope was saved with its old value")).to_be_visible()
    for label, _, _, old in cases:
        enter(page, label, old)
    expect(alert(page, "It stays")).to_have_count(0)


@PACES
@pytest.mark.parametrize("end", ["Tab", "Enter"])
def test_a_valid_value_is_saved_exactly(page, saved, delay, end):
    typed = {"turn_strength": "30", "step_height": ".12345678", "deceleration": "inf"}
    for key, text in typed.items():
        enter(page, key.replace("_", " "), text, delay, end)
    enter(page, "acceleration", "1e3", delay, end=None)  # The press that saves finishes it.
    values = {"turn_strength": 30, "step_height": 0.12345678, "deceleration": math.inf}
    assert saved() == ARCADE.replace(walk=values | {"acceleration": 1000})
    expect(box(page, "step height")).to_have_value("0.12345678")
    expect(box(page, "deceleration")).to_have_value("inf")


def test_whole_numbers_and_escape(page, saved):
    pick(page, "Table", "jump")
    enter(page, "air jumps", "12")
    enter(page, "air jumps", "2.5")
    expect(alert(page, "2.5 is not a whole number. It stays at 12.")).to_be_visible()
    enter(page, "speed", "3", end="Escape")
    expect(box(page, "speed")).to_have_value("9")
    assert saved() == ARCADE.replace(jump={"air_jumps": 12})
    enter(page, "air jumps", "0")


def test_inputs_that_come_together_all_arrive_in_order(page, saved):
    """As they do on a page that is slow to draw."""
    switches = [box(page, each) for each in ("stop at ledges", "flat bottom", "speed along slope")]
    pressed = [button(page, "B"), *switches]
    page.evaluate("all => all.forEach(each => each.click())", [e.element_handle() for e in pressed])
    keys = ("stop_at_ledges", "flat_bottom", "speed_along_slope")
    assert saved() == ARCADE.replace(walk=dict.fromkeys(keys, True))
    expect(page.get_by_text("from tuning B")).to_be_visible()


def test_a_slider_wins_over_what_was_left_typed_and_saves_what_its_box_shows(page, saved):
    enter(page, "max speed", "1", end=None)
    track = control(page, "max speed").locator(".mantine-Slider-track")
    track.click(position={"x": 0.6 * track.bounding_box()["width"], "y": 1})
    expect(box(page, "max speed")).not_to_have_value("1")
    assert saved().walk.max_speed == float(box(page, "max speed").input_value()) > 7


@pytest.mark.parametrize(
    "change",
    [
        lambda page: enter(page, "max speed", "3"),
        lambda page: press(page, "B"),
        lambda page: box(page, "File").fill("another"),
    ],
    ids=["an edit", "the other tuning", "another name"],
)
def test_saved_is_said_only_of_what_is_on_show(page, saved, change):
    saved()
    change(page)
    expect(page.get_by_text("from tuning A")).to_have_count(0)


def test_a_copy_is_undone_and_redone(page, saved):
    enter(page, "max speed", "3")
    press(page, "B")
    enter(page, "max speed", "4")
    for name, speed in [("Copy A to B", "3"), ("Undo", "4"), ("Redo", "3"), ("Undo", "4")]:
        button(page, name).click()
        expect(box(page, "max speed")).to_have_value(speed)
    assert saved() == ARCADE.replace(walk={"max_speed": 4})


def test_replacing_writes_the_tuning_that_was_being_saved_and_the_list_follows(page, folder):
    def speed_of(name):
        pick(page, "Preset", "classic")
        expect(box(page, "max speed")).to_have_value("6")
        pick(page, "Preset", name)
        expect(box(page, "max speed")).not_to_have_value("6")
        return box(page, "max speed").input_value()

    enter(page, "max speed", "3")
    box(page, "File").fill("hero.toml")
    button(page, "Save as TOML").click()
    expect(page.get_by_text("Replace it with tuning A?")).to_be_visible()
    press(page, "B")
    button(page, "Replace it").click()
    expect(page.get_by_text("now in hero.toml.1.bak")).to_be_visible()
    assert fw.Settings.load(folder / "hero.toml") == ARCADE.replace(walk={"max_speed": 3})
    assert speed_of("(the file)") == "3"

    enter(page, "max speed", "8")
    box(page, "File").fill("other")
    button(page, "Save as TOML").click()
    expect(box(page, "Preset")).to_have_value("other.toml")
    (folder / "hero.toml").write_text("walk.max_speed = 2")
    assert (speed_of("(the file)"), speed_of("other.toml")) == ("2", "8")


@pytest.mark.parametrize("tab", ["Movement", "Root motion", "One tick"])
def test_a_tick_is_typed_while_the_run_plays(page, tab):
    press(page, tab)
    tick = box(page, "Tick")
    press(page, "play")
    enter(page, "Tick", "23", delay=250)
    expect(button(page, "pause")).to_have_css("color", "rgb(255, 255, 255)")
    for text, cause in [("99999", "not 99999"), ("-4", "not -4"), ("1.5", "whole number")]:
        enter(page, "Tick", text)
        expect(alert(page, f"{cause}. It stays at 23.")).to_be_visible()
        expect(tick).to_have_value("23")


def test_a_sweep_is_typed(page):
    open_tab(page, "One tick", "Profile by stage")
    enter(page, "Tick", "10")
    enter(page, "Sweep", "1")
    enter(page, "Sweep", "21")
    expect(alert(page, "tick 10 has no sweep 21, as it made 2. It stays at 1.")).to_be_visible()
    expect(page.locator(".sweeps .current")).to_contain_text("move along floor")


def test_a_reloaded_page_still_takes_what_is_typed(page, saved):
    page.reload()
    page.add_style_tag(content=".mantine-Notifications-root { display: none }")
    enter(page, "turn strength", "30")
    assert saved() == ARCADE.replace(walk={"turn_strength": 30})


def test_stopping_the_lab_prints_what_was_not_saved(browser, tmp_path):
    with running_lab(tmp_path) as (lab, url), opened(browser, url, draws=False) as page:
        press(page, "pause")
        enter(page, "max speed", "3.25")
        expect(box(page, "Preset")).to_have_value("(edited)")
        lab.send_signal(signal.SIGINT)
        out, _ = lab.communicate(timeout=PATIENCE / 1000)
    assert fw.Settings.from_dict(tomllib.loads(out)) == fw.Settings(walk={"max_speed": 3.25})
