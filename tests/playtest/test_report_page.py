"""A playtest's report as its reader has it: in Chromium, on a desk or a phone."""

import contextlib
import itertools
import json
import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

if not os.environ.get("CI"):
    pytest.importorskip("playwright")

from planted import distance_to, save_obj, yard
from pytest import approx

import footwork as fw
from footwork.math.rotations import change_up
from footwork.playtest import Playtest, saving, wording

HOLE, PIT = (9, 1, 11, 3, None), (5, -3, 7, -1, 4)
MARKED = "<img class=marked src=x>&amp;"
FOLDER = """-Bob's  "new" <b>$HOME; `x`"""
BOXES = (
    "all => all.map(each => each.getBoundingClientRect()).map(r => [r.x, r.y, r.right, r.bottom])"
)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Where the playtest is run."""
    return tmp_path_factory.mktemp("report")


@pytest.fixture(scope="module")
def report(home):
    """With something of every kind, of a file in centimetres with Z up."""
    level = yard(8, 14, [HOLE, PIT]).box((0, 0, -1), (2, 4, 1)).build()
    goals = (13, 0, -3), (10, -5, 2)
    with contextlib.chdir(home):
        save_obj(level, path := Path("Bob's level.obj"), "z", 0.01)
        playtest = Playtest.load(path, (1, 6, 0), file_up="z", scale=0.01, goals=goals, rounds=8)
        (report := playtest.run(threads=1)).save(FOLDER)
    return report


@pytest.fixture
def page(browser, home, report):
    with browser.new_page(viewport={"width": 390, "height": 700}) as page:
        page.goto((home / FOLDER / "report.html").as_uri())
        yield page


def boxes(page, selector):
    return np.array(page.eval_on_selector_all(selector, BOXES))


def middle(page, selector):
    return boxes(page, selector).reshape(2, 2).mean(axis=0)


def test_the_first_finding_is_on_the_first_screen_and_all_come_before_the_maps(page):
    names = ["fall-1", "trap-1", "one-way-1", "goal-2", "warning-1", "warning-2", "goal-1"]
    assert page.locator("article h3").all_inner_texts() == names
    cards = boxes(page, "article")
    assert cards[0, 3] < 700 and cards[:, 3].max() < boxes(page, ".map")[:, 1].min()


@pytest.mark.parametrize("width", [320, 390, 768, 1400])
def test_it_fits_the_screen_and_the_labels_can_be_read(page, width):
    page.set_viewport_size({"width": width, "height": 900})
    assert page.evaluate("document.documentElement.scrollWidth") == width
    labels = boxes(page, ".map b")
    assert len(labels) >= 8 and (labels[:, 3] - labels[:, 1]).min() >= 14
    assert labels[:, 0].min() >= 0 and labels[:, 2].max() <= width
    for a, b in itertools.combinations(labels, 2):
        assert (np.minimum(a[2:], b[2:]) <= np.maximum(a[:2], b[:2])).any()


def test_the_legend_has_all_that_the_maps_draw(page):
    def looks(selector):
        return set(page.eval_on_selector_all(selector, "all => all.map(e => e.classList.value)"))

    assert looks(".map i, .map path") | {"ground", "wall"} == looks(".legend i")
    assert page.locator(".legend .ground").count() == 4


def test_each_finding_and_warning_leads_to_its_mark_and_back(page):
    there_and_back = """link => {
        link.click();
        const box = document.querySelector(".map :target i").getBoundingClientRect();
        document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2).click();
        return [link.closest("article").id, document.querySelector("article:target")?.id];
    }"""
    trips = [link.evaluate(there_and_back) for link in page.locator("article a[href^='#']").all()]
    assert len({start for start, _ in trips}) == 7 and all(start == end for start, end in trips)


def test_positions_are_the_files_and_the_marks_lie_there(page, report):
    assert "(1300, 300, 0)" in page.inner_text("#goal-1")
    assert "(1000, -200, -500)" in page.inner_text("#goal-2")
    assert "(100, 0, 401)" in page.inner_text("#warning-1")
    assert "Y grows up the page" in page.inner_text("body")
    origin, way = middle(page, "#at-goal-2 i"), middle(page, "#at-goal-1 i")
    left, _, right, _ = boxes(page, ".scale")[0]
    a_metre = (right - left) / float(page.locator(".scale").first.inner_text().split()[0])
    assert (way - origin) / a_metre == approx((3, -5), abs=0.05)
    x, z = (middle(page, "#at-fall-1-exit i") - origin) / a_metre + (10, 2)
    assert (x, z) == approx(report.falls[0].exit[::2], abs=0.05)
    assert distance_to(HOLE, (x, 0, z)) < 0.2


def test_each_command_opens_its_replay_from_where_the_playtest_ran(page, home, footwork, program):
    commands = page.locator("article code").all_inner_texts()
    assert len(set(commands)) == page.locator("article").count()
    for command in commands:
        shell = [program("sh"), "-c", 'footwork() { printf "%s\\n" "$@"; }; ' + command]
        play, *options = subprocess.check_output(shell, text=True).splitlines()
        with contextlib.chdir(home):
            code, out, errors = footwork("run", *options, "--json")
        assert (play, code) == ("play", 0) and json.loads(out)["replay"]["exact"], errors


def test_on_windows_a_path_is_in_double_quotes(report, monkeypatch):
    monkeypatch.setattr(wording, "sys", SimpleNamespace(platform="win32"))
    command = wording.replay_command(Path("Bob's R&D"), report.falls[0])
    assert command == f"""footwork play --replay "{Path("Bob's R&D/replays/fall-1.toml")}\""""


def test_the_index_fits_a_phone_and_leads_to_each_fault_and_warning(page, home, report):
    page.goto(saving.save_index({FOLDER: report}, 1, {}, home).as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert "fall-1: A player can fall out of the world" in page.inner_text("article")
    page.get_by_role("link", name="warning-2").click()
    assert "only touched" in page.inner_text("article:target")


@pytest.mark.parametrize("up", ["y", "z"])
def test_a_built_level_has_its_storeys_and_its_names_as_text(browser, tmp_path, up):
    house = yard(8, 14, [HOLE]).box((8, 2.8, -4), (14, 3, 0)).ramp((3, 0, -3), (8, 3, -3), 2)
    level = fw.Level.from_triangles(change_up(house.build().triangles, "y", up), name=MARKED, up=up)
    goal = change_up(np.array([13.0, 3, -2]), "y", up)
    report = Playtest(level, (2, 0, 0), [goal], rounds=5, name=MARKED).run(threads=1)

    with browser.new_page() as page:
        fetched = []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(address := report.save(tmp_path / "out").as_uri())
        assert [url for url in fetched if not url.startswith("data:")] == [address]
        assert page.locator(".marked").count() == 0 and page.title() == f"Playtest of {MARKED}"
        assert page.inner_text("body").count(MARKED) == 3
        lower, upper = page.locator(".map").all_inner_texts()
        assert "fall-1" in lower and "goal-1" in upper
        frames = boxes(page, ".map")[:, :2]
        way = middle(page, "#at-goal-1 i") - middle(page, "#at-start i") - (frames[1] - frames[0])
        assert way[1] / way[0] == approx(-2 / 11, abs=0.01) and way[0] > 0
        assert f"({'13, 3, -2' if up == 'y' else '13, 2, 3'})" in page.inner_text("#goal-1")
        # `play` would open such a replay in the playground.
        assert page.locator("code").count() == 0 and "did not come from a file" in page.content()
