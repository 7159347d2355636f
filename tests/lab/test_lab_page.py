"""The lab's page in Chromium, with a server in the test's own process and just what it needs."""

import io
import os

import numpy as np
import pytest

if not os.environ.get("CI"):
    pytest.importorskip("viser")
    pytest.importorskip("playwright")

from lab_driving import PATIENCE, box, chromium, opened
from matplotlib.image import imread

import footwork as fw
from footwork.lab.page import Page
from footwork.lab.server import serving, url_of
from footwork.lab.shapes import Patch, capsule_mesh
from footwork.lab.stage import UP, Stage

VIEW = "() => document.querySelector('canvas').getBoundingClientRect().toJSON()"


@pytest.fixture(scope="module")
def lab(program):
    with serving("127.0.0.1", 0) as server, chromium(program("chromium")) as browser:
        page = Page(server)
        stage = Stage(server, page)
        with opened(browser, url_of(server, None)) as tab:
            tab.get_by_text("Results").wait_for()
            yield page, stage, tab


def test_an_input_arrives_though_the_lab_sets_its_control_meanwhile(lab):
    page, _, tab = lab
    switch, heard = page.gui.add_checkbox("a switch", False), []

    @switch.on_update
    async def _(_):  # As the lab's thread may, between viser's steps.
        switch.value = False

    page.listen(switch, heard.append)
    box(tab, "a switch").dispatch_event("click")
    while not heard:
        next(page.actions(PATIENCE / 1000))()
    assert heard == [True]


def test_a_narrow_window_keeps_most_of_its_width_for_the_scene(lab):
    _, _, tab = lab
    for width, panels in [(900, 350), (1200, 750)]:
        tab.set_viewport_size({"width": width, "height": 700})
        tab.wait_for_function(f"() => Math.abs(({VIEW})().width - {width - panels}) < 20")
        results = tab.get_by_text("Results").bounding_box()
        assert 0 < results["y"] < 400 and (results["x"] < 350) == (width == 900)


def test_a_see_through_capsule_shows_behind_the_back_of_a_wall(lab):
    _, stage, tab = lab
    tab.set_viewport_size({"width": 1200, "height": 500})
    # The room's middle is beyond the capsule, so its faces are drawn first.
    room = fw.LevelBuilder().box((-30, 0, -3), (1, 4, 3)).build()
    stage.show_level(fw.Level.from_triangles(room.triangles[:, ::-1]))
    capsule = Patch(stage.scene, "/world/capsule", (255, 0, 0), opacity=0.5)
    capsule.show(capsule_mesh((0, 0, 0), 0.3, 1.8, UP))
    stage.look(UP, fw.Vec3(4, 0, 0))
    tab.wait_for_function("() => Math.abs(__viserMutable.camera.position.length() - 4) < 0.1")

    def is_red():
        view = tab.evaluate(VIEW)
        picture = imread(io.BytesIO(tab.screenshot()))
        red, green, _ = picture[250, int(np.mean([view["left"], view["right"]])), :3]
        return red > green + 0.2

    assert any(is_red() for _ in range(20))
