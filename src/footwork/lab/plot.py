"""Curves against time."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import viser
from numpy.typing import ArrayLike

from footwork.lab.text import Color, css

_FONT = "11px sans-serif"


class Plot:
    def __init__(
        self,
        gui: viser.GuiApi,
        title: str,
        curves: dict[str, Color],
        x: str = "s",
        least: float = 1.0,
    ) -> None:
        """The axis reaches from 0 to `least` at least, so that next to nothing looks like it."""
        reach = {
            "min": {"soft": 0, "mode": 1, "pad": 0.1},
            "max": {"soft": least, "mode": 1, "pad": 0.1},
        }
        lines = [{"label": name, "stroke": css(c), "width": 2} for name, c in curves.items()]
        options: dict[str, Any] = {
            "series": ({"label": x}, *({**line, "points": {"show": False}} for line in lines)),
            "scales": {"x": {"time": False}, "y": {"range": reach}},
            "axes": (
                {"size": 24, "gap": 2, "font": _FONT, "ticks": {"show": False}},
                {"size": 42, "gap": 4, "font": _FONT, "ticks": {"show": False}, "space": 20},
            ),
            # No zoom, since the playhead is placed by its share of the whole.
            "cursor": {"drag": {"x": False, "y": False}, "y": False},
        }
        nothing = (np.arange(2.0), *np.zeros((len(curves), 2)))
        self._handle = gui.add_uplot(
            nothing, title=title, height=118, padding=(6, 12, 0, 0), **options
        )

    @property
    def order(self) -> float:
        """Of its place in the panel."""
        return self._handle.order

    @order.setter
    def order(self, order: float) -> None:
        self._handle.order = order

    def show(self, times: ArrayLike, curves: Iterable[ArrayLike]) -> None:
        self._handle.data = tuple(np.round(np.asarray(c, float), 4) + 0.0 for c in (times, *curves))
