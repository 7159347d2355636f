"""The lab itself: its tabs, and the loop that does all of its work."""

import time
import traceback
from collections.abc import Callable
from functools import partial
from typing import NoReturn

import viser

from footwork.errors import FootworkError
from footwork.lab.movement_tab import MovementTab
from footwork.lab.pacing import Pacer
from footwork.lab.page import Choice, Page
from footwork.lab.root_motion_tab import RootMotionTab
from footwork.lab.stage import Stage
from footwork.lab.starts import Starts
from footwork.lab.study import Study
from footwork.lab.text import Text, tag, warning
from footwork.lab.tick_tab import TickTab

_FRAME = 1 / 30
_LONGEST_FRAME = 0.1  # A slow rerun does not make the playback skip.


class Lab:
    def __init__(self, server: viser.ViserServer, study: Study, starts: Starts) -> None:
        self._pacer, self._page = Pacer(server), Page(server)
        page, self._stage = self._page, Stage(server, self._page)
        # viser's own tabs do not tell the server which is open, and the scene has to know.
        titles = [kind.title for kind in (MovementTab, RootMotionTab, TickTab)]
        Text(
            page.gui,
            tag("p", tag("b", study.title), f" · {len(study.level.triangles):,} triangles"),
        )
        self._open = Choice(page, None, titles, self._switch, group="tabs")
        page.gui.add_divider()

        movement = MovementTab(page, self._stage, study, starts.roomy)
        tuning = partial(movement.panel.tunings.__getitem__, "A")
        self.unsaved = movement.panel.unsaved
        tabs = [
            movement,
            RootMotionTab(page, self._stage, study.repertoire, tuning),
            TickTab(page, self._stage, study, starts.before_a_step, tuning),
        ]
        self._tabs = {tab.title: tab for tab in tabs}
        self._switch()
        movement.advance(0)

    def run(self) -> NoReturn:
        """Until it is interrupted."""
        drawn = time.perf_counter()
        while True:
            for action in self._page.actions(drawn + _FRAME - time.perf_counter()):
                self._page.status.show()
                self._attempt(action)
            if (passed := time.perf_counter() - drawn) >= _FRAME:
                drawn += passed
                self._attempt(partial(self._frame, min(passed, _LONGEST_FRAME)))

    def _frame(self, seconds: float) -> None:
        tab = self._tabs[self._open.value]
        tab.advance(seconds)
        if self._pacer.is_anyone_ready() and (tick := tab.player.next_to_draw()) is not None:
            with self._stage.at_once():
                tab.draw(tick)
            self._pacer.frame_sent()

    def _switch(self) -> None:
        for title, tab in self._tabs.items():
            tab.set_visible(title == self._open.value)
        self._stage.on_click = self._tabs[self._open.value].click

    def _attempt(self, action: Callable[[], object]) -> None:
        """No error ends the lab, since tunings that are not yet saved would go with it."""
        try:
            action()
        except FootworkError as error:
            self._page.status.show(warning(str(error)))
        except Exception as error:
            traceback.print_exc()
            self._page.status.show(warning(f"A bug in footwork; see the terminal: {error!r}"))
