"""The One tick tab: scrub a run, and step through the sweeps of any tick."""

import re
from collections.abc import Callable

import numpy as np

from footwork.errors import InputError
from footwork.lab import style
from footwork.lab.number import Number, Range
from footwork.lab.page import Choice, Page
from footwork.lab.plot import Plot
from footwork.lab.stage import UP, Stage
from footwork.lab.starts import Start
from footwork.lab.study import Study
from footwork.lab.sweep_view import KINDS, SweepView, sweep_table
from footwork.lab.tab import TICK_RATE, Tab
from footwork.lab.text import Html, Text, heading, joined, legend, note, table, tag, warning
from footwork.lab.ticks import (
    CROWD,
    LONGEST,
    Inputs,
    Tick,
    following,
    profile_a_crowd,
    record,
    touring,
    walking_to,
    wandering,
)
from footwork.math import ZERO, Vec3
from footwork.modes.settings import Settings
from footwork.replay.starting import ground_under
from footwork.tick.profile import Profile, StageCost

_FIRST_WALK = 15.0  # Metres.
_WITH_UNITS = {"position": "position, m"}  # The other lines of the state give their own.


class TickTab(Tab):
    title = "One tick"

    def __init__(
        self, page: Page, stage: Stage, study: Study, start: Start, tuning: Callable[[], Settings]
    ) -> None:
        super().__init__(page, stage)
        self._level, self._start, self._tuning = study.level, start, tuning
        self._runs: dict[str, Inputs] = {"script": following(study.script)} if study.script else {}
        self._runs["walk"] = walking_to(start.position + start.heading * _FIRST_WALK)
        self._runs["wander"] = wandering
        if study.level_file is None:
            self._runs["tour"] = touring
        self._ticks: list[Tick] = []
        self._recorded: object = None
        self._sweep_of = -1, 0  # A tick, and the sweep chosen in it.
        self._view = SweepView(stage.scene, self.node.name)
        with self.controls:
            self._add_controls()
        with self.results():
            self._sweeps = Text(page.gui)
            self._timeline = Plot(page.gui, "Sweeps in each tick", {"sweeps": style.BLUE}, "tick")
            self._stages = Text(page.gui)

    def _add_controls(self) -> None:
        page, gui = self.page, self.page.gui
        self._run = Choice(page, None, list(self._runs), self.outdate)
        self._cut = Text(gui)
        self.add_player("pause")
        page.buttons(
            None,
            {
                "◂ event": lambda: self._to_event(-1),
                "◂ tick": lambda: self.player.pause_at(self.player.tick - 1),
                "tick ▸": lambda: self.player.pause_at(self.player.tick + 1),
                "event ▸": lambda: self._to_event(1),
            },
        )
        self._sweep = Number(page, "Sweep", self._go_to_sweep, whole=True)
        page.buttons(None, {"◂ sweep": lambda: self._step(-1), "sweep ▸": lambda: self._step(1)})
        Text(
            gui,
            note("This is tuning A. Click the ground to walk there. Shift-click to start there."),
            legend(KINDS | {"hit": style.RED}),
        )
        self._state = Text(gui)

    def click(self, point: Vec3, shift: bool) -> None:
        if shift:
            place = ground_under(self._level, self._tuning(), point)
            self._start = self._start._replace(position=place)
        else:
            self._runs["walk"] = walking_to(point)
        if not shift or self._run.value == "tour":
            self._run.select("walk")
        self.outdate()

    def rerun(self) -> None:
        self._level_view = self.stage.show_level(self._level)
        inputs, settings = self._runs[self._run.value], self._tuning()
        start = Start(ZERO, Vec3(0.0, 0.0, 1.0)) if inputs is touring else self._start
        if self._recorded != (inputs, start, settings):
            with self.page.busy("Recording the run"):
                ticks = record(self._level, start, settings, inputs)
                self._profile = profile_a_crowd(self._level, settings, ticks)
            self._ticks, self._recorded = ticks, (inputs, start, settings)
            self._view.show(ticks)
            is_cut = len(ticks) > LONGEST * TICK_RATE
            self._cut.show(*[warning(f"Only the first {LONGEST:g} s are shown.")] * is_cut)
            self._timeline.show(np.arange(len(ticks)), [[len(t.sweeps) for t in ticks]])
            self.player.load(len(ticks))
            variety = [len({sweep.purpose for sweep in tick.sweeps}) for tick in ticks]
            self._choose(int(np.argmax(variety)), 0)
        tick = self._ticks[self.player.tick]
        side = tick.facing.cross(UP) - tick.facing * 0.3 + UP * 0.3
        self.stage.look(self._focus(tick), side.unit() * 2.3 * tick.height)
        self.player.redraw()

    def _choose(self, tick: int, sweep: int) -> None:
        self._sweep_of = tick, sweep
        self.player.pause_at(tick)
        self.player.redraw()

    def _go_to_sweep(self, number: int, is_dragged: bool) -> None:
        tick = self.player.tick
        count = len(self._ticks[tick].sweeps) if self._ticks else 0
        if not 1 <= number <= count:
            self.player.pause_at(tick)
            raise InputError(f"tick {tick} has no sweep {number}, as it made {count}")
        self._choose(tick, number - 1)

    def _sweep_in(self, tick: int) -> int:
        """The one that was chosen, or else the last."""
        last = max(len(self._ticks[tick].sweeps) - 1, 0)
        return min(max(self._sweep_of[1], 0), last) if self._sweep_of[0] == tick else last

    def _step(self, way: int) -> None:
        """Past either end, it goes on into the next tick."""
        if not self._ticks:
            return
        tick = self.player.tick
        sweep = self._sweep_in(tick) + way
        if 0 <= sweep < len(self._ticks[tick].sweeps):
            self._choose(tick, sweep)
        elif 0 <= tick + way < len(self._ticks):
            self._choose(tick + way, 0 if way > 0 else len(self._ticks[tick + way].sweeps) - 1)

    def _to_event(self, way: int) -> None:
        beyond = range(self.player.tick + way, len(self._ticks) if way > 0 else -1, way)
        if (found := next((t for t in beyond if self._ticks[t].events), None)) is not None:
            self._choose(found, 0)

    def _focus(self, tick: Tick) -> Vec3:
        return tick.position + tick.up * 0.45 * tick.height

    def draw(self, tick: int) -> None:
        now, sweep = self._ticks[tick], self._sweep_in(tick)
        self._sweep.show(sweep + 1)
        self._sweep.place_slider(Range(1, max(len(now.sweeps), 2), 1))
        self._view.draw(now, sweep)
        self._level_view.place_platforms(now.platforms)
        self.stage.follow(self._focus(now))
        title = heading(f"Tick {tick}{': ' * bool(now.events)}{', '.join(now.events)}")
        listed = sweep_table(now, sweep) if now.sweeps else note("This tick made no sweeps.")
        self._sweeps.show(title, listed)
        self._stages.show(*_stage_table(now, self._profile))
        lines = [re.split("  +", line, maxsplit=1) for line in now.panel.splitlines()[1:]]
        rows = [[_WITH_UNITS.get(label, label), *rest] for label, *rest in lines]
        self._state.show(heading("After this tick"), table([], rows, "state words"))


def _stage_table(tick: Tick, profile: Profile) -> list[Html]:
    whole = sum(cost.seconds for cost in profile.stages.values())
    rows = []
    for name in profile.stages | tick.stages:
        own, crowd = tick.stages.get(name), profile.stages.get(name, StageCost())
        bar = tag("i", kind="bar", style=f"width:{90 * crowd.seconds / whole:.0f}px")
        time = joined(bar, f"{1e6 * crowd.seconds / profile.character_steps:.2f}")
        counts = [str(own.sweeps), str(own.triangles)] if own else ["", ""]
        rows.append([name, *counts, time if crowd.seconds else ""])
    return [
        heading("Profile by stage"),
        table(["stage", "sweeps", "triangles", "time, µs"], rows, "profile"),
        note(
            "Sweeps and triangles tested are this tick's. Time is for a character-step, "
            f"in a crowd of {CROWD} that wanders from places along this run."
        ),
    ]
