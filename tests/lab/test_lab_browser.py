"""The lab as a person has it: the command in its own process, and Chromium."""

import json
import os
import signal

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
    figure,
    open_tab,
    opened,
    pick,
    press,
    running_lab,
)
from playwright.sync_api import expect
from pytest import approx

import footwork as fw
from footwork.animation import mannequin_clips

LEVEL, TUNING, WALL, STEP, SURFACE, CLIP = (
    f"<img class=marked alt={what}>**{what}**&amp;"
    for what in ("level", "tuning", "wall", "step", "surface", "clip")
)
CHART = """title => Object.values(window.__viserTestpoints.uplots ?? {})
    .map(each => each.chart).find(chart => chart.root.innerText.startsWith(title))"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="module")
def page(browser, folder):
    """On the playground. The tests share it, so each sets what it relies on."""
    with running_lab(folder) as (_, url), opened(browser, url) as page:
        yield page


@pytest.fixture
def movement(page):
    open_tab(page, "Movement", "Save as TOML")
    for name in ("open ground", "start", "pause", "A"):
        press(page, name)
    pick(page, "Table", "walk")
    pick(page, "Preset", "smooth")
    expect(figure(page, "top speed, m/s")).to_have_text("5.00")
    return page


def chart(page, title, expression):
    return page.evaluate(f"title => ({CHART})(title).{expression}", title)


def test_moving_a_slider_changes_the_plotted_curve(movement):
    page, picture = movement, "ctx.canvas.toDataURL()"
    page.wait_for_function(f"() => Math.abs(({CHART})('Speed')?.data[1].at(-1) - 5) < 0.01")
    before, other = chart(page, "Speed", picture), chart(page, "Speed", "data[2].at(-1)")
    track = control(page, "max speed").locator(".mantine-Slider-track")
    track.click(position={"x": 0.6 * track.bounding_box()["width"], "y": 1})
    expect(box(page, "max speed")).not_to_have_value("5")
    speed = float(box(page, "max speed").input_value())
    page.wait_for_function(f"() => ({CHART})('Speed').data[1].at(-1) > 6")
    page.wait_for_function(f"old => ({CHART})('Speed').{picture} != old", arg=before)
    assert chart(page, "Speed", "data[1].at(-1)") == approx(speed, abs=0.01)
    assert chart(page, "Speed", "data[2].at(-1)") == other
    expect(page.get_by_text("Speed at full stick, in m/s.")).to_be_visible()

    pick(page, "Preset", "classic")
    expect(box(page, "acceleration")).to_have_value("20.48")
    expect(control(page, "turn strength")).to_have_count(0)
    pick(page, "Preset", "(edited)")
    expect(figure(page, "top speed, m/s")).to_have_text(f"{speed:.2f}")


def test_a_jump_is_plotted_first_and_the_tables_say_what_they_compare(movement):
    page, titles = movement, movement.locator(".u-title:visible")
    expect(titles.first).to_have_text("Speed, m/s")
    press(page, "jump")
    expect(titles.first).to_have_text("Height, m")
    expect(titles.nth(1)).to_have_text("Vertical speed, m/s")
    apex = 5**2 / (2 * 9.81)
    page.wait_for_function(
        f"() => Math.abs(Math.max(...({CHART})('Height').data[1]) - {apex}) < .01"
    )

    names = page.locator(".figures .name, .differences .name")
    expect(names).to_have_text(["smooth", "arcade"] * 2)
    expect(page.locator('.differences tr:has(:text-is("jump.speed, m/s")) td')).to_have_text(
        ["jump.speed, m/s", "5", "9"]
    )
    enter(page, "max speed", "4.5")
    expect(names).to_have_text(["smooth (edited)", "arcade"] * 2)


def test_a_bad_combination_says_why_and_keeps_the_old_value(movement):
    pick(movement, "Table", "capsule")
    enter(movement, "radius", "0.95")
    expect(movement.get_by_role("alert").filter(has_text="capsule")).to_have_text(
        "capsule: height 1.8 is less than the diameter, 1.9. It stays at 0.3."
    )
    expect(box(movement, "radius")).to_have_value("0.3")
    expect(box(movement, "Preset")).to_have_value("smooth")


def test_saving_asks_before_it_replaces_and_keeps_a_copy(movement, folder):
    page, path = movement, folder / "tuning.toml"
    button(page, "Save as TOML").click()
    expect(page.get_by_text(f"Saved {path}")).to_be_visible()
    enter(page, "max speed", "3.5")
    expect(figure(page, "top speed, m/s")).to_have_text("3.50")
    button(page, "Save as TOML").click()
    expect(page.get_by_text("tuning.toml is already there.")).to_be_visible()
    assert fw.Settings.load(path) == fw.Settings()
    button(page, "Replace it").click()
    expect(page.get_by_text("now in tuning.toml.1.bak")).to_be_visible()
    assert fw.Settings.load(path) == fw.Settings(walk={"max_speed": 3.5})
    assert fw.Settings.load(folder / "tuning.toml.1.bak") == fw.Settings()


def test_a_click_on_the_ground_is_walked_to(movement):
    movement.mouse.click(500, 1000)
    expect(movement.locator(".figures th").first).to_contain_text("go, from")
    assert float(figure(movement, "distance by then, m").inner_text()) > 1
    movement.wait_for_function(f"() => ({CHART})('Speed').data[1].at(-1) < 0.05")


def test_switching_the_driver_changes_the_figures(page, footwork):
    rows = json.loads(footwork("animate", "--driver", "all", "--course", "steps", "--json")[1])
    wanted = {(each["driver"], each["foot_placement"]): each for each in rows["results"]}
    open_tab(page, "Root motion", "Compare all drivers")
    press(page, "pause")
    press(page, "steps")
    seen = set()
    for driver, placed in [("in-place", True), ("in-place", False), ("root-motion", False)]:
        press(page, driver)
        page.get_by_label("Foot placement").set_checked(placed)
        figures = wanted[driver, placed]
        shown = f"{figures['slide']:.2f} cm/m", f"{figures['distance_from_flag']:.3f} m"
        expect(figure(page, "slide")).to_have_text(shown[0])
        expect(figure(page, "from flag")).to_have_text(shown[1])
        seen.add(shown)
    assert len(seen) == 3
    expect(page.locator(".comparison .name")).to_have_text(["cm/m", "cm/m", "m", ""])
    button(page, "Compare all drivers").click()
    # It also offers matching and the graph, each with and without placed feet.
    expect(page.locator(".comparison tr")).to_have_count(1 + len(wanted) + 4)


def test_stepping_through_the_sweeps_of_a_tick(page):
    open_tab(page, "Movement", "Save as TOML")
    pick(page, "Preset", "smooth")
    open_tab(page, "One tick", "Profile by stage")
    current, tick = page.locator(".sweeps .current"), int(box(page, "Tick").input_value())
    for purpose in ("up", "forward", "down"):
        button(page, "sweep ▸").click()
        expect(current).to_contain_text(f"look for a step: {purpose}")
    expect(current).to_contain_text("0.4 m step · wood")
    expect(page.locator('.profile tr:has(td:text-is("walk")) td').nth(1)).to_have_text("7")
    enter(page, "Tick", str(tick - 20))
    expect(page.locator(".sweeps td:nth-child(2)")).to_have_text(["move along floor", "find floor"])
    button(page, "event ▸").click()
    expect(page.get_by_text(f"Tick {tick}: step")).to_be_visible()


def test_names_from_files_are_text_and_ctrl_c_stops_it(browser, tmp_path):
    room = fw.LevelBuilder().box((-4, -1, -4), (4, 0, 4)).box((2, 0, -4), (4, 0.35, 4), name=STEP)
    for low, high in [
        ((-4, -4), (-4, 4)),
        ((4, -4), (4, 4)),
        ((-4, -4), (4, -4)),
        ((-4, 4), (4, 4)),
    ]:
        room.box((low[0], 0, low[1]), (high[0], 3, high[1]), name=WALL)
    level, lines = room.build(), []
    for index, corners in enumerate(level.triangles.tolist()):
        lines += [f"o {level.tags(index)[0] or 'floor'}", f"usemtl {SURFACE}"]
        lines += [*(f"v {x} {y} {z}" for x, y, z in corners), "f -3 -2 -1"]
    (tmp_path / f"{LEVEL}.obj").write_text("\n".join(lines))
    (tmp_path / f"{TUNING}.toml").write_text("walk.max_speed = 6")
    mannequin_clips()["walk"].save(tmp_path / f"{CLIP}.bvh")
    files = f"{LEVEL}.obj", "--settings", f"{TUNING}.toml", "--clips", f"{CLIP}.bvh"

    with running_lab(tmp_path, *files, "--at", "0,0,0") as (lab, url), opened(browser, url) as page:

        def shows(*texts):
            for text in texts:
                expect(page.locator(".lab", has_text=text).first).to_be_visible()
            assert page.locator(".marked").count() == 0

        press(page, "pause")
        button(page, "Save as TOML").click()
        expect(page.locator(".figures .name")).to_have_text([f"{TUNING}.toml"] * 2)
        shows(f"{LEVEL}.obj", f"ran into “{WALL}”", f"{TUNING}.toml is already there")
        press(page, "Root motion")
        shows(CLIP)
        press(page, "One tick")
        shows(f"{STEP} · {SURFACE}", f"{STEP}, {SURFACE}")

        lab.send_signal(signal.SIGINT)
        out, errors = lab.communicate(timeout=PATIENCE / 1000)
    assert url.startswith("http://127.0.0.1:") and (lab.returncode, out) == (0, "")
    assert [line for line in errors.splitlines() if "compiling" not in line] == []
