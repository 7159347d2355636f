"""The Root motion tab: the course with each driver, and how the feet slide."""

from collections.abc import Callable
from typing import Any, NamedTuple, get_args

import numpy as np

from footwork.errors import InputError
from footwork.lab import style
from footwork.lab.page import Choice, Page
from footwork.lab.stage import Stage
from footwork.lab.tab import Tab
from footwork.lab.text import Text, heading, joined, legend, note, table, tag
from footwork.lab.trial_view import FEET, PATHS, TrialView
from footwork.lab.trials import LEADERS, Setup, can_place_feet, make_trial
from footwork.matching.repertoire import Repertoire
from footwork.math import Vec3
from footwork.modes.settings import Settings
from footwork.trials.comparing import Trial
from footwork.trials.course import Ground


class _Figure(NamedTuple):
    label: str
    form: str
    unit: str
    meaning: str


_FIGURES = {
    "slide": _Figure("slide", ".2f", "cm/m", "How far planted toes move, for each metre gone"),
    "skating": _Figure("skating", ".2f", "cm/m", "The same for any toe near the ground"),
    "planted_share": _Figure("planted", ".0%", "", "The share of time that a toe is planted"),
    "distance_from_flag": _Figure("from flag", ".3f", "m", "How far from it the capsule stops"),
    "drift": _Figure("drift", ".2f", "m", "How far the hips get from the capsule"),
    "snap": _Figure("snap", ".2f", "m", "The most that drift changes in a tick"),
    "toe_depth": _Figure("toe depth", ".3f", "m", "How far a toe goes under the ground"),
    "pops": _Figure("pops", ".2f", "", "Leg speed over the clips' own; up to 1.25 is smooth"),
}
_COMPARED = ("slide", "skating", "distance_from_flag", "pops")
_VIEW, _WIDE_VIEW = Vec3(4.2, 2.6, 5.2), Vec3(3.0, 3.8, 10.5)


class RootMotionTab(Tab):
    title = "Root motion"

    def __init__(
        self, page: Page, stage: Stage, repertoire: Repertoire, tuning: Callable[[], Settings]
    ) -> None:
        super().__init__(page, stage)
        self._repertoire, self._tuning = repertoire, tuning
        self._machine = machine = repertoire.machine(repertoire.usual_driver)
        self._tried: dict[Setup, dict[str, Any]] = {}
        self._framed: Vec3 | None = None
        with self.controls:
            self._add_controls()
        with self.results():
            self._figures = Text(page.gui)
            self._view = TrialView(stage.scene, self.node.name, page.gui, machine.skeleton)

    def _add_controls(self) -> None:
        page, gui = self.page, self.page.gui
        self._ground: Choice[Ground] = Choice(page, None, get_args(Ground), self.outdate)
        self.add_player()
        course = note("It idles, walks, runs, walks, and stops at the flag.")
        Text(
            gui,
            course,
            legend({"capsule": style.GREEN, **FEET, "slide": style.RED}),
            legend(PATHS),
            heading("Driver"),
        )
        self._driver = Choice(
            page, None, self._repertoire.drivers, self.outdate, self._repertoire.usual_driver
        )
        self._leader = Text(gui)
        self._placed = gui.add_checkbox("Foot placement", True)
        self._warped = gui.add_checkbox("Stride warping", True)
        self._tuned = gui.add_checkbox(
            "Use tuning A", False, hint="Otherwise the stick is the velocity, with no lag."
        )
        for box in (self._placed, self._warped, self._tuned):
            page.listen(box, self.outdate)
        page.buttons(None, {"Compare all drivers": self._try_all})
        self._comparison = Text(gui)
        clips = [[clip.name, f"{clip.speed:.2f} m/s"] for clip in Trial(self._machine).strides]
        if clips:
            Text(gui, heading("Strides"), table([], clips, "clips"))

    @property
    def _setup(self) -> Setup:
        settings = self._tuning() if self._tuned.value else None
        switches = self._placed.value and can_place_feet(self._driver.value), self._warped.value
        return Setup(self._ground.value, self._driver.value, *switches, settings)

    def _try_all(self) -> None:
        with self.page.busy("Running every driver"):
            for setup in self._setup.with_drivers(self._repertoire.drivers):
                if setup not in self._tried:
                    self._tried[setup] = make_trial(self._repertoire, setup).figures
        self._compare()

    def set_visible(self, visible: bool) -> None:
        super().set_visible(visible)
        self._framed = None

    def rerun(self) -> None:
        setup = self._setup
        self._placed.disabled = not can_place_feet(setup.driver)
        self._leader.show(note(LEADERS.get(setup.driver, "")))
        try:
            with self.page.busy("Running the course"):
                result = make_trial(self._repertoire, setup)
        except InputError as error:
            # Its advice is for the options of `footwork animate`.
            self._figures.show()
            raise InputError(str(error).partition("; start elsewhere")[0]) from None
        self._tried[setup], self._run = result.figures, result.run
        self.stage.show_level(result.run.level)
        self._view.show(result, (setup.settings or Settings()).capsule)
        self.player.load(len(result.run.capsules))
        rows = [
            [label, tag("b", f"{result.figures[key]:{form}} {unit}".strip()), note(meaning)]
            for key, (label, form, unit, meaning) in _FIGURES.items()
        ]
        title = f"{setup.driver}{', feet placed' * setup.foot_placement}, {setup.ground}"
        self._figures.show(heading(title), table([], rows, "figures words"))
        self._compare()
        view = _WIDE_VIEW if result.figures["drift"] > 1 else _VIEW
        if view != self._framed:  # Otherwise the camera stays where it was put.
            self.stage.look(self._focus(self.player.tick), view)
            self._framed = view

    def _compare(self) -> None:
        tried = [
            each
            for each in self._setup.with_drivers(self._repertoire.drivers)
            if each in self._tried
        ]
        rows = [
            [
                joined(setup.driver, tag("small", " + feet" * setup.foot_placement)),
                *(format(self._tried[setup][k], _FIGURES[k].form) for k in _COMPARED),
            ]
            for setup in tried
        ]
        compared = (_FIGURES[key] for key in _COMPARED)
        header = [
            "tried so far",
            *(joined(f.label, tag("div", f.unit, kind="name")) for f in compared),
        ]
        current = tried.index(self._setup) if self._setup in tried else None
        self._comparison.show(table(header, rows, "comparison", current))

    def _focus(self, tick: int) -> Vec3:
        """Just behind the hips, where the footprints are, and eased so that nothing jolts it."""
        run = self._run
        near = np.clip(np.arange(tick - 45, tick + 46), 0, len(run.capsules) - 1)
        hips = run.positions[near, run.animator.skeleton.hips]
        return Vec3(*hips.mean(axis=0).tolist()) - (0.7, 0.35, 0)

    def draw(self, tick: int) -> None:
        self._view.draw(tick)
        self.stage.follow(self._focus(tick))
