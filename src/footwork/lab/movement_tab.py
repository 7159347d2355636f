"""The Movement tab: two tunings, their sliders, and what they do."""

import math

from footwork.analysis.starting import ground_under
from footwork.lab import style
from footwork.lab.manoeuvres import MANOEUVRES, Goal
from footwork.lab.page import Choice, Control, Page
from footwork.lab.race import Lineup, Race, line_up, open_ground, run_race
from footwork.lab.race_view import TUNINGS, RaceView
from footwork.lab.saving import SaveBox
from footwork.lab.scouting import Start
from footwork.lab.sliders import Sliders, adjustable
from footwork.lab.stage import UP, Stage
from footwork.lab.study import Study
from footwork.lab.tab import TICK_RATE, Tab
from footwork.lab.text import Text, heading, legend, note
from footwork.math import ZERO, Vec3
from footwork.modes.presets import PRESETS
from footwork.modes.settings import Settings

_GO, _EDITED, _FROM_THE_FILE = "go", "(edited)", "(the file)"
_FIRST_TABLES = ("walk", "jump", "fall", "capsule")
_LONGEST_ROUTE = 20 * TICK_RATE  # A click after this begins another, so that reruns stay quick.


class MovementTab(Tab):
    title = "Movement"

    def __init__(self, page: Page, stage: Stage, study: Study, start: Start) -> None:
        super().__init__(page, stage)
        self._presets = {name: Settings(name) for name in PRESETS}
        if study.settings_file:
            self._presets = {_FROM_THE_FILE: study.settings, **self._presets}
        other = Settings("arcade" if study.settings != Settings("arcade") else "smooth")
        # Beside a file's tuning goes the same again, to show what the edits have done.
        self.tunings = {"A": study.settings, "B": study.settings if study.settings_file else other}
        self._last_edits = dict(self.tunings)
        self._levels = {"the level": study.level, "open ground": open_ground()}
        self._starts = {"the level": start, "open ground": Start(ZERO, start.heading)}
        self._route: tuple[Lineup, list[Goal]] | None = None
        self._race: Race | None = None
        self._is_framed = False

        with self.controls:
            self._add_run_controls()
            self._add_tuning_controls(study)
        with self.results():
            self._view = RaceView(stage.scene, self.node.name, page.gui)
        self._show_tuning()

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

    def _add_tuning_controls(self, study: Study) -> None:
        page, gui = self.page, self.page.gui
        Text(gui, heading("Tuning"))
        self._edited = Choice(page, "Edit", list(TUNINGS), self._show_tuning)
        self._preset: Control = gui.add_dropdown("Preset", [*self._presets, _EDITED])
        page.listen(self._preset, self._choose_preset)
        page.buttons(
            None,
            {
                "Copy A to B": lambda: self._copy("A", "B"),
                "Copy B to A": lambda: self._copy("B", "A"),
            },
        )
        SaveBox(page, study.settings_file, lambda: self.tunings[self._edited.value])
        Text(gui, heading("Settings"))
        tables = dict.fromkeys([*_FIRST_TABLES, *study.settings.to_dict()])
        self._table = gui.add_dropdown("Table", [name for name in tables if adjustable(name)])
        page.listen(self._table, lambda _: self._show_tuning())
        self._sliders = Sliders(page, self._edit)

    def _show_tuning(self) -> None:
        self._sliders.show(self.tunings[self._edited.value], self._table.value)
        self._name_the_preset()

    def _name_the_preset(self) -> None:
        tuning = self.tunings[self._edited.value]
        if self._presets.get(self._preset.value) != tuning:
            same = (name for name, preset in self._presets.items() if preset == tuning)
            self._preset.value = next(same, _EDITED)

    def _edit(self, settings: Settings) -> None:
        self.tunings[self._edited.value] = self._last_edits[self._edited.value] = settings
        self._name_the_preset()
        self.outdate()

    def _choose_preset(self, name: str) -> None:
        """Trying a preset loses nothing: the last edit stays in the list."""
        which = self._edited.value
        self.tunings[which] = self._presets.get(name, self._last_edits[which])
        self._show_tuning()
        self.outdate()

    def _copy(self, source: str, target: str) -> None:
        self.tunings[target] = self.tunings[source]
        if self.tunings[source] not in self._presets.values():
            self._last_edits[target] = self.tunings[source]
        self._show_tuning()
        self.outdate()

    def _begin(self) -> None:
        self._route, self._is_framed = None, False
        self._play_from(0)

    def set_visible(self, visible: bool) -> None:
        super().set_visible(visible)
        self._is_framed = False

    def click(self, point: Vec3, shift: bool) -> None:
        ground = self._ground.value
        if shift:
            place = ground_under(self._levels[ground], self.tunings["A"], point)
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
        self._sliders.undo_if_due()
        super().advance(seconds)

    def rerun(self) -> None:
        level, start = self._levels[self._ground.value], self._starts[self._ground.value]
        manoeuvre = None if self._manoeuvre.value == _GO else self._manoeuvre.value
        tunings = list(self.tunings.values())
        lineup, goals = self._route or (line_up(level, start, tunings), [Goal(0, start.position)])
        self._race = race = run_race(level, lineup, tunings, manoeuvre or goals)
        self._scenery = self.stage.show_level(level, is_endless=level is open_ground())
        self._view.show(race, tunings, manoeuvre, None if manoeuvre else goals[-1].place)
        self.player.load(len(race.positions), loops=bool(manoeuvre))
        if not self._is_framed:
            self._frame(race)

    def _frame(self, race: Race) -> None:
        path = race.positions[race.grounded] if race.grounded.any() else race.positions[0]
        low, high = path.min(axis=0), path.max(axis=0)
        heading = race.start.heading
        side = (heading * 0.55 + heading.cross(UP) * 0.7 + UP * 0.45).unit()
        distance = 14.0 if self._manoeuvre.value == _GO else 5 + 1.6 * math.dist(low, high)
        self.stage.look((low + high) / 2 + UP / 2, side * distance)
        self._is_framed = True

    def draw(self, tick: int) -> None:
        assert self._race
        self._view.draw(tick)
        self._scenery.place_platforms(self._race.platforms[tick])
        if self._route:
            self.stage.follow(self._race.positions[tick, 0] + UP)
