"""Draws an animated run: the mesh, the capsule, footprints, and plots of the slide."""

from typing import NamedTuple

import numpy as np
import viser

from footwork.lab import style
from footwork.lab.plot import Plot
from footwork.lab.shapes import Figure, Lines, Mesh, Patch, capsule_outline, ring, segments_of
from footwork.lab.stage import UP
from footwork.lab.trials import TrialResult
from footwork.math.rotations import Floats
from footwork.movement.settings import CapsuleSettings
from footwork.rig.skeleton import Skeleton
from footwork.trials.performance import Performance

FEET = {"left": style.ORANGE, "right": style.BLUE}
PATHS = {"predicted path": style.TEAL, "matched path": style.PURPLE}

_LIFT = np.array([0, 0.012, 0])
_AROUND = np.linspace(0, 2 * np.pi, 16, endpoint=False)
# Metres ahead of the toe joint and to its side. It narrows toward the heel.
_SOLE = np.column_stack(
    [0.125 * np.cos(_AROUND) - 0.06, 0.048 * np.sin(_AROUND) * (1 + 0.3 * np.cos(_AROUND))]
)


class Footprints(NamedTuple):
    """One foot's, in order of time."""

    ticks: np.typing.NDArray[np.intp]
    """At which it was put down."""
    outlines: Floats
    slip_ticks: np.typing.NDArray[np.intp]
    slips: Floats
    """Segments along which the toe moved while it was planted."""


def footprints(run: Performance, side: int) -> Footprints:
    leg, planted = run.animator.skeleton.legs[side], run.planted[:, side]
    toes = run.positions[:, leg.toe]
    ticks = np.flatnonzero(planted & ~np.append(False, planted[:-1]))
    ahead = (toes - run.positions[:, leg.ankle])[ticks] * (1, 0, 1) + (1e-6, 0, 0)
    ahead /= np.linalg.norm(ahead, axis=1, keepdims=True)
    outlines = toes[ticks, None] + _SOLE @ np.stack([ahead, np.cross(ahead, UP)], axis=1)
    moved = np.linalg.norm(np.diff(toes[:, ::2], axis=0), axis=1) > 1e-4
    slipped = np.flatnonzero(planted[1:] & planted[:-1] & moved)
    slips = segments_of(_on_the_ground(run, toes) + _LIFT / 2)[slipped]
    # A sole that hangs over a step stays level with its toe.
    laid, level = _on_the_ground(run, outlines), _on_the_ground(run, toes[ticks])[:, None, 1]
    laid[..., 1] = np.where(abs(laid[..., 1] - level) < 0.1, laid[..., 1], level)
    return Footprints(ticks, laid, slipped + 1, slips)


def _on_the_ground(run: Performance, points: Floats) -> Floats:
    flat = points.reshape(-1, 3)
    hits = run.level.raycast_many(flat + UP * 0.35, -UP)
    return np.asarray(np.where(hits.found[:, None], hits.point, flat) + _LIFT).reshape(points.shape)


class TrialView:
    def __init__(
        self, scene: viser.SceneApi, node: str, gui: viser.GuiApi, skeleton: Skeleton
    ) -> None:
        self._figure = Figure(scene, f"{node}/figure", skeleton)
        self._paths = [Lines(scene, f"{node}/{name}", color, 5) for name, color in PATHS.items()]
        self._capsule = Lines(scene, f"{node}/capsule", style.GREEN, 1.6)
        self._path = Lines(scene, f"{node}/path", style.GREEN, 1.6)
        self._slips = Lines(scene, f"{node}/slips", style.RED, 5)
        self._flag = Lines(scene, f"{node}/flag", style.INK, 3)
        self._soles = [Patch(scene, f"{node}/{side}", color) for side, color in FEET.items()]
        self._slide = Plot(gui, "Speed of a planted toe, m/s", FEET)
        self._drift = Plot(gui, "Hips from the capsule, m", {"drift": style.PURPLE}, least=0.1)
        self._speed = Plot(gui, "Speed of the capsule, m/s", {"speed": style.GREEN})

    def show(self, result: TrialResult, capsule: CapsuleSettings) -> None:
        self._run, self._size = result.run, (capsule.radius, capsule.height)
        run = result.run
        self._prints = [footprints(run, side) for side in range(2)]
        self._path.show(segments_of(run.capsules + _LIFT))
        foot = _on_the_ground(run, np.array([result.flag, 0.3, 0.0]))
        pennant = [(0, 0, 0), (0, 2.3, 0), (0.5, 2.15, 0), (0, 2.0, 0)]
        self._flag.show(segments_of(foot + pennant), ring(foot, 0.3))

        def speeds(path: Floats) -> Floats:
            moves = np.diff(path[..., ::2], axis=0, prepend=path[:1, ..., ::2])
            return np.asarray(np.linalg.norm(moves, axis=-1) * run.rate)

        stayed = run.planted & np.roll(run.planted, 1, axis=0)
        away = run.positions[:, run.animator.skeleton.hips] - run.capsules
        self._slide.show(run.times, (speeds(run.toes) * stayed).T)
        self._drift.show(run.times, [np.linalg.norm(away[:, ::2], axis=1)])
        self._speed.show(run.times, [speeds(run.capsules)])

    def draw(self, tick: int) -> None:
        run = self._run
        self._figure.pose(run.positions[tick], run.rotations[tick])
        self._capsule.show(capsule_outline(run.capsules[tick], *self._size, UP))
        self._slips.show(*(each.slips[each.slip_ticks <= tick] for each in self._prints))
        paths = (
            (run.paths[tick].predicted, run.paths[tick].matched)
            if run.paths
            else np.zeros((2, 0, 3))
        )
        for lines, path, lift in zip(self._paths, paths, (3, 6), strict=True):
            lines.show(segments_of(_on_the_ground(run, path) + lift * _LIFT))
        for soles, prints in zip(self._soles, self._prints, strict=True):
            soles.show(_filled(prints.outlines[prints.ticks <= tick]))


def _filled(outlines: Floats) -> Mesh:
    count, corners, _ = outlines.shape
    fan = [(0, corner + 1, corner) for corner in range(1, corners - 1)]
    return outlines.reshape(-1, 3), (np.arange(count)[:, None, None] * corners + fan).reshape(-1, 3)
