"""Draws a race: the runners, their paths, the plots and the figures."""

from collections.abc import Sequence

import numpy as np
import viser

from footwork.animation import mannequin
from footwork.lab import style
from footwork.lab.plot import Plot
from footwork.lab.race import Race, measure
from footwork.lab.shapes import (
    Figure,
    Lines,
    Patch,
    afterimages,
    capsule_outline,
    ring,
    segments_of,
)
from footwork.lab.text import (
    Color,
    Html,
    Text,
    exactly,
    heading,
    joined,
    swatch,
    table,
    tag,
    warning,
)
from footwork.lab.units import with_unit
from footwork.math import Vec3
from footwork.modes.settings import Settings

TUNINGS = {"A": style.ORANGE, "B": style.BLUE}

_PLOTS = {
    "speeds": "Speed, m/s",
    "intermediate_speeds": "Intermediate speed, m/s",
    "accelerations": "Acceleration, m/s²",
    "facing_angles": "Facing, degrees",
    "heights": "Height, m",
    "vertical_speeds": "Vertical speed, m/s",
}
_OF_A_JUMP = ("heights", "vertical_speeds")
_ARROW_SECONDS = 0.3  # A velocity is drawn as the way gone in this time.
_LIFT = (0, 0.02, 0)


class RaceView:
    def __init__(self, scene: viser.SceneApi, node: str, gui: viser.GuiApi) -> None:
        self._runners = [_Runner(scene, f"{node}/{n}", color) for n, color in TUNINGS.items()]
        self._goal = Lines(scene, f"{node}/goal", style.INK, 3)
        self._figures = Text(gui)
        self._plots = {name: Plot(gui, title, TUNINGS) for name, title in _PLOTS.items()}
        self._places = [plot.order for plot in self._plots.values()]
        self._differences = Text(gui)

    def show(
        self,
        race: Race,
        tunings: Sequence[Settings],
        names: Sequence[str],
        manoeuvre: str | None,
        goal: Vec3 | None,
    ) -> None:
        """`names` are those of the tunings' presets or files."""
        self._race, self._tunings = race, tunings
        first = _OF_A_JUMP if manoeuvre == "jump" else ()
        for name, place in zip(dict.fromkeys([*first, *_PLOTS]), self._places, strict=True):
            self._plots[name].order = place
            self._plots[name].show(race.times, getattr(race, name).T)
        for index, runner in enumerate(self._runners):
            runner.show_path(race, index, bool(manoeuvre))
        self._goal.show(*(ring(goal + _LIFT, radius) for radius in (0.08, 0.3) if goal))

        header = [
            joined(swatch(color, which), tag("div", name, kind="name"))
            for (which, color), name in zip(TUNINGS.items(), names, strict=True)
        ]
        title = f"{manoeuvre or 'go'}, from {race.times[race.cue]:.3g} s"
        rows = [
            [name, *("none" if np.isnan(v) else f"{v:.2f}" for v in row)]
            for name, row in measure(race, manoeuvre).items()
        ]
        mishaps = [f"{list(TUNINGS)[row]} {text}. " for row, text in sorted(race.mishaps.items())]
        advice = "Choose open ground to leave the level out of it." * bool(manoeuvre)
        unsettled = [
            f"{list(TUNINGS)[row]} did not settle in time. " for row in sorted(race.unsettled)
        ]
        self._figures.show(
            table([title, *header], rows, "figures"),
            warning(*unsettled, *mishaps, advice * bool(mishaps)) if mishaps or unsettled else "",
        )
        self._differences.show(*_differences(header, *tunings))

    def draw(self, tick: int) -> None:
        for index, runner in enumerate(self._runners):
            runner.draw(self._race, (tick, index), self._tunings[index])


class _Runner:
    def __init__(self, scene: viser.SceneApi, name: str, color: Color) -> None:
        self._figure = Figure(scene, f"{name}/figure", mannequin().skeleton, color)
        self._afterimages = Patch(scene, f"{name}/afterimages", color, opacity=0.2)
        self._capsule = Lines(scene, f"{name}/capsule", color, 1)
        self._path = Lines(scene, f"{name}/path", color, 2)
        self._beats = scene.add_point_cloud(
            f"{name}/beats",
            np.zeros((1, 3)),
            color,
            point_size=0.06,
            point_shape="circle",
            point_shading="flat",
            precision="float32",
        )
        self._arrows = [
            Lines(scene, f"{name}/arrow{index}", shade, width)
            for index, (shade, width) in enumerate([(style.INK, 3), (style.GREEN, 3)])
        ]

    def show_path(self, race: Race, index: int, has_afterimages: bool) -> None:
        ticks = slice(None, None, round(race.rate / 2) * (len(race.times) // 400 + 1))
        poses = race.joint_positions[ticks, index], race.joint_rotations[ticks, index]
        self._afterimages.show(
            afterimages(mannequin().skeleton, *poses) if has_afterimages else None
        )
        path = race.positions[:, index] + _LIFT
        self._path.show(segments_of(path))
        self._beats.points = (path[:: round(race.rate / 10)] + (0, 0.04, 0)).astype(np.float32)

    def draw(self, race: Race, at: tuple[int, int], settings: Settings) -> None:
        feet, up = race.positions[at], race.ups[at]
        self._figure.pose(race.joint_positions[at], race.joint_rotations[at])
        self._capsule.show(
            capsule_outline(feet, settings.capsule.radius, race.capsule_heights[at], up)
        )
        velocities = race.velocities[at], race.intermediate_velocities[at]
        for lines, velocity, lift in zip(self._arrows, velocities, (0.07, 0.05), strict=True):
            way = Vec3(*velocity) * _ARROW_SECONDS
            tail, barb = Vec3(*(feet + up * lift)), way.unit() * min(way.length() / 3, 0.18)
            tip, side = tail + way, barb.cross(up) / 2
            lines.show([(tail, tip), (tip, tip - barb + side), (tip, tip - barb - side)])


def _differences(header: list[Html], first: Settings, second: Settings) -> list[Html]:
    def shown(value: object) -> str:
        return exactly(value) if isinstance(value, float) else "" if value is None else str(value)

    ours, theirs = first.to_dict(), second.to_dict()
    rows = [
        [with_unit(name, key), shown(values.get(key)), shown(theirs[name].get(key))]
        for name, values in ours.items()
        if name in theirs
        for key in values | theirs[name]
        if values.get(key) != theirs[name].get(key)
    ]
    if not rows:
        return [heading("A and B are the same")]
    return [table(["where they differ", *header], rows, "differences")]
