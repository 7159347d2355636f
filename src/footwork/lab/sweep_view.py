"""Draws the sweeps of one tick in the level, and lists them."""

import numpy as np
import viser

from footwork.lab import style
from footwork.lab.shapes import Lines, Patch, capsule_mesh, capsule_outline, segments_of
from footwork.lab.text import Color, Html, joined, swatch, table, tag
from footwork.lab.ticks import Tick
from footwork.math import ZERO, Vec3
from footwork.world.debug import Sweep

KINDS = {
    "up": style.GREEN,
    "forward": style.BLUE,
    "down": style.PURPLE,
    "floor": style.ORANGE,
    "ray": style.TEAL,
}
_RAYS = ("ray", "feel for a top")


def kind_of(sweep: Sweep, up: Vec3) -> str:
    if sweep.purpose in _RAYS:
        return "ray"
    if sweep.purpose == "find floor":
        return "floor"
    rise = sweep.move.unit().dot(up)
    return "up" if rise > 0.9 else "down" if rise < -0.9 else "forward"


def sweep_table(tick: Tick, current: int) -> Html:
    rows = []
    for number, sweep in enumerate(tick.sweeps, 1):
        what = " · ".join(filter(None, [sweep.object, sweep.surface]))
        result = f"hit at {sweep.fraction:.0%}" if sweep.normal else "free"
        rows.append(
            [
                swatch(KINDS[kind_of(sweep, tick.up)], str(number)),
                sweep.purpose,
                tag("nobr", f"{100 * sweep.move.length():.1f} cm"),
                joined(result, tag("div", what, kind="note")),
            ]
        )
    return tag(
        "div", table(["", "sweep", "asks", "gets"], rows, "sweeps words", current), kind="scroll"
    )


class SweepView:
    """A capsule's sweep is an arrow from the middle of its round end, to stay above the floor."""

    def __init__(self, scene: viser.SceneApi, node: str) -> None:
        self._scene, self._node = scene, node
        self._path = Lines(scene, f"{node}/path", style.GREY, 2)
        self._before = Lines(scene, f"{node}/before", style.INK, 1)
        self._after = Patch(scene, f"{node}/after", style.GREY, opacity=0.2)
        self._blocked = Lines(scene, f"{node}/blocked", style.RED, 1.5)
        self._made = {kind: Lines(scene, f"{node}/{kind}", c, 4) for kind, c in KINDS.items()}
        self._marks: list[viser.SceneNodeHandle] = []

    def show(self, ticks: list[Tick]) -> None:
        self._path.show(segments_of([tick.position + tick.up * 0.01 for tick in ticks]))

    def draw(self, tick: Tick, current: int) -> None:
        """Sweeps up to `current`, whose capsule is a cage where it began and solid at its end."""
        while self._marks:
            self._marks.pop().remove()
        for kind, lines in self._made.items():
            made = [each for each in tick.sweeps[:current] if kind_of(each, tick.up) == kind]
            lines.show(*([_ends(each, tick)[:2]] for each in made))
        before = after = tick.position
        color = style.GREY
        self._blocked.show()
        if tick.sweeps:
            sweep = tick.sweeps[current]
            self._mark(sweep, tick)
            if sweep.purpose not in _RAYS:
                before, after = sweep.start, sweep.start + sweep.move * sweep.fraction
                color = KINDS[kind_of(sweep, tick.up)]
            above = max(before, after, key=tick.up.dot) + tick.up * (tick.height + 0.05)
            text = f"{current + 1} of {len(tick.sweeps)}: {sweep.purpose}"
            self._marks.append(
                self._scene.add_label(
                    f"{self._node}/label", text, position=above, anchor="bottom-center"
                )
            )
        self._before.show(capsule_outline(before, tick.radius, tick.height, tick.up))
        self._after.show(capsule_mesh(after, tick.radius, tick.height, tick.up), color)

    def _mark(self, sweep: Sweep, tick: Tick) -> None:
        tail, stop, goal = _ends(sweep, tick)
        self._add_arrow("move", tail, stop, KINDS[kind_of(sweep, tick.up)], tick.radius)
        if sweep.point and sweep.normal:
            self._blocked.show([(stop, goal)])
            size = tick.radius * 0.7
            self._add_arrow(
                "normal", sweep.point, sweep.point + sweep.normal * size, style.RED, size
            )
            name = f"{self._node}/contact"
            self._marks.append(
                self._scene.add_icosphere(name, size / 10, style.RED, position=sweep.point)
            )

    def _add_arrow(self, name: str, tail: Vec3, tip: Vec3, color: Color, size: float) -> None:
        head = min(size / 4, (tip - tail).length() / 1.5)
        if head > 1e-4:
            arrow = self._scene.add_arrows(
                f"{self._node}/{name}",
                np.array([(tail, tip)]),
                color,
                shaft_radius=size / 30,
                head_radius=size / 11,
                head_length=head,
            )
            self._marks.append(arrow)


def _ends(sweep: Sweep, tick: Tick) -> tuple[Vec3, Vec3, Vec3]:
    """Where it began, where it stopped, and where it would have gone."""
    tail = sweep.start + (ZERO if sweep.purpose in _RAYS else tick.up * tick.radius)
    return tail, tail + sweep.move * sweep.fraction, tail + sweep.move
