"""The Movement tab: two tunings, their sliders, and what they do."""

import math

from footwork.lab import style
from footwork.lab.manoeuvres import MANOEUVRES, Goal
from footwork.lab.page import Choice, Page
from footwork.lab.race import Lineup, Race, line_up, open_ground, run_race
from footwork.lab.race_view import TUNINGS, RaceView
from footwork.lab.stage import UP, Stage
from footwork.lab.starts import Start
from footwork.lab.study import Study
from footwork.lab.tab import TICK_RATE, Tab
from footwork.lab.text import Text, legend, note
from footwork.lab.tuning_panel import TuningPanel
from footwork.math import ZERO, Vec3
from footwork.replay.starting import ground_under

_GO = "go"
_LONGEST_ROUTE = 20 * TICK_RATE  # A click after this begins another, so that reruns stay quick.


class MovementTab(Tab):
    title = "Movement"

    def __init__(self, page: Page, stage: Stage, study: Study, start: Start) -> None:
        super().__init__(page, stage)
        self._levels = {"the level": study.level, "open ground": open_ground()}
        self._starts = {"the level": start, "open ground": Start(ZERO, start.heading)}
        self._route: tuple[Lineup, list[Goal]] | None = None
        self._race: Race | None = None
        self._is_framed = False

        with self.controls:
            self._add_run_controls()
            self.panel = TuningPanel(page, study, self.outdate)
        with self.results():
            self._view = RaceView(stage.scene, self.node.name, page.gui)

    def _add_run_controls(self) -> None:
        page = self.page
        self._manoeuvre = Choice(page, None, [*MANOEUVRES, _GO], self._begin, "turn")
        self._ground = Choice(page, "On", list(self._levels), self._begin)
        self.add_player()
        Text(
            page.gui,
            note("Click the ground to go there. Shift-click to start from there."),
            legend({"velocity": style.INK, "intermediate velocity": style.GREEN}),
        )

    def _begin(self) -> None:
        self._route, self._is_framed = None, False
        self._play_from(0)

    def set_visible(self, visible: bool) -> None:
        super().set_visible(visible)
        self._is_framed = False

    def click(self, point: Vec3, shift: bool) -> None:
        ground = self._ground.value
        if shift:
            place = ground_under(self._levels[ground], self.panel.tunings["A"], point)
            self._starts[ground] = self._starts[ground]._replace(position=place)
            self._begin()
        elif race := self._race:
            tick = self.player.tick
            start, goals = self._route or (race.start, [])
            if race.positions[tick, :, 1].min() < self._levels[ground].bounds[0].y - 1:
                start, goals, tick = race.start, [], 0
            elif not goals or tick > _LONGEST_ROUTE:
                start, goals, tick = race.lineup_at(tick), [], 0
            # Otherwise it is the same run, so that speed is carried into the change of course.
            self._route = start, [goal for goal in goals if goal.tick < tick] + [Goal(tick, point)]
            self._manoeuvre.select(_GO)
            self._play_from(tick)

    def _play_from(self, tick: int) -> None:
        self.player.play_from(tick)
        self.outdate()

    def advance(self, seconds: float) -> None:
        self.panel.catch_up()
        super().advance(seconds)

    def rerun(self) -> None:
        level, start = self._levels[self._ground.value], self._starts[self._ground.value]
        manoeuvre = None if self._manoeuvre.value == _GO else self._manoeuvre.value
        tunings = [self.panel.tunings[which] for which in TUNINGS]
        lineup, goals = self._route or (line_up(level, start, tunings), [Goal(0, start.position)])
        self._race = race = run_race(level, lineup, tunings, manoeuvre or goals)
        self._level_view = self.stage.show_level(level, is_endless=level is open_ground())
        self._view.show(
            race, tunings, self.panel.names(), manoeuvre, None if manoeuvre else goals[-1].place
        )
        self.player.load(len(race.positions), loops=bool(manoeuvre))
        if not self._is_framed:
            self._frame(race)

    def _frame(self, race: Race) -> None:
        path = race.positions[race.grounded] if race.grounded.any() else race.positions[0]
        low, high = path.min(axis=0), path.max(axis=0)
        heading = race.start.heading
        side = (heading * 0.55 + heading.cross(UP) * 0.7 + UP * 0.45).unit()
        distance = 14.0 if self._manoeuvre.value == _GO else 5 + 1.8 * math.dist(low, high)
        self.stage.look((low + high) / 2 + UP / 2, side * distance)
        self._is_framed = True

    def draw(self, tick: int) -> None:
        assert self._race
        self._view.draw(tick)
        self._level_view.place_platforms(self._race.platforms[tick])
        if self._route:
            self.stage.follow(self._race.positions[tick, 0] + UP)
