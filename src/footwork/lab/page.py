"""The two panels, and the queue that brings what happens in a browser to the lab's one thread."""

import contextlib
import itertools
import queue
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Generic, TypeVar

import viser

from footwork.lab import internals, style
from footwork.lab.text import Text, tag

Option = TypeVar("Option", bound=str)

Control = Any
"""One of viser's inputs whose value the lab sets, which its types take to be read-only."""

_GROUPS = itertools.count()


class Page:
    """A panel of controls and one of results, which `view.js` places. All browsers share them."""

    def __init__(self, server: viser.ViserServer) -> None:
        self.gui = gui = server.gui
        self._server = server
        internals.add_script(server, "page.js")
        self._actions: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._listeners: dict[str, Callable[[Any], object]] = {}
        internals.on_input(server, self._hear)
        # The share button would open a tunnel to a public server.
        gui.configure_theme(show_logo=False, show_share_button=False, brand_color=style.BLUE)
        panel = gui.add_panel()
        self.results = panel.add_tab("Results")
        controls, results = internals.id_of_panel(gui.main_panel), internals.id_of_panel(panel)
        internals.add_script(server, "view.js", controls=controls, results=results)
        # Either panel can be folded away, and its markup goes with it.
        gui.add_html(style.SHEET)
        with self.results:
            gui.add_html(style.SHEET)
            self._playhead = gui.add_html("")
            self.status = Text(gui)

    def post(self, action: Callable[[], object]) -> None:
        """From any thread."""
        self._actions.put(action)

    @property
    def has_actions(self) -> bool:
        return not self._actions.empty()

    def actions(self, patience: float) -> Iterator[Callable[[], object]]:
        """Those that are waiting, or the first to come within `patience` seconds."""
        with contextlib.suppress(queue.Empty):
            yield self._actions.get(timeout=max(patience, 0.0))
            for _ in range(self._actions.qsize()):
                yield self._actions.get_nowait()

    def listen(self, control: Any, action: Callable[[Any], object]) -> None:
        """Call `action` with each value that a person, and not the lab, gives to a control."""
        self._listeners[internals.id_of(control)] = action

    def _hear(self, control: Any, value: object) -> None:
        if action := self._listeners.get(internals.id_of(control)):
            self.post(partial(action, value))
            # Or a value that the lab sent just before would be left showing.
            if isinstance(control, viser.GuiCheckboxHandle | viser.GuiDropdownHandle):
                internals.echo(self._server, control)

    def buttons(self, label: str | None, actions: Mapping[str, Callable[[], object]]) -> None:
        self.listen(self.row(label, list(actions)), lambda name: actions[name]())

    def row(self, label: str | None, names: Sequence[str]) -> viser.GuiButtonGroupHandle:
        """Of buttons. With no label it has the panel's whole width."""
        return self.gui.add_button_group(label or "", list(names))

    def move_playhead(self, share: float) -> None:
        self._playhead.content = style.playhead(share)

    @contextlib.contextmanager
    def busy(self, doing: str) -> Iterator[None]:
        self.status.show(tag("p", f"{doing}…", kind="busy"))
        try:
            yield
        finally:
            self.status.show()


class Choice(Generic[Option]):
    """A row of buttons of which one is down. `chosen` is called for a press of any.

    `group` is a name by which the style sheet knows it.
    """

    def __init__(
        self,
        page: Page,
        label: str | None,
        options: Sequence[Option],
        chosen: Callable[[], object],
        value: Option | None = None,
        group: str | None = None,
    ) -> None:
        self._options, self._chosen = list(options), chosen
        self._group = group or f"choice-{next(_GROUPS)}"
        self._mark = page.gui.add_html("")
        page.listen(page.row(label, options), self._press)
        self.select(value or options[0])

    def select(self, option: Option) -> None:
        self.value = option
        self._mark.content = style.pressed(self._group, self._options.index(option))

    def _press(self, option: Option) -> None:
        self.select(option)
        self._chosen()
