"""Draws an agent on a plan of its storey, with no screen."""

import dataclasses
import functools
import math
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import Formatter
from numpy.typing import NDArray

from footwork.collision.shapes import Box
from footwork.integrations.gymnasium.state import State
from footwork.level.frames import Frame
from footwork.math.rotations import Floats, quaternion_matrix
from footwork.plots.runs import draw_plan
from footwork.world.world import World

_AGENT, _GOAL, _RAY, _PLATFORM = "#d62728", "#2ca02c", "#ff7f0e", "#d9c58a"
_OTHERS = "#1f77b4"
_DART = np.array([(1, 0), (-0.7, 0.65), (-0.3, 0), (-0.7, -0.65), (1, 0)])
_STOREY_STEP = 0.5  # Metres. Ceilings this near in height share a plan.
_KEPT_PLANS = 16


class Renderer:
    def __init__(self, world: World, rays: Floats, ray_height: float) -> None:
        self._world, self._rays, self._ray_height = world, rays, ray_height
        self._to_y_up = Frame.between(world.level.up, "y")
        level = world.level._in(self._to_y_up, "y")
        # Platforms move, so they are drawn in each frame and not on the plan.
        self._level = level._with(dataclasses.replace(level._markup, platforms=()))
        self._plan = functools.lru_cache(_KEPT_PLANS)(self._new_plan)

    def frame(self, state: State, row: int, view: Box | None, shows_all: bool) -> NDArray[np.uint8]:
        feet, goal, axes = state.positions[row], state.goals[row], state.axes[row]
        eye = feet + axes[2] * self._ray_height
        plan, background = self._plan(self._ceiling(eye), view)
        canvas = plan.figure.canvas
        canvas.restore_region(background)

        tips = eye + self._rays @ axes * state.rays[row, :, None]
        rays = self._from_above(np.stack([np.broadcast_to(eye, tips.shape), tips], axis=1))
        right, down = self._from_above(axes[1])
        arrow = _DART @ np.array([[right, -down], [down, right]])
        platforms = [
            platform.shape.triangles @ quaternion_matrix(np.array(platform.rotation)).T
            + platform.position
            for platform in (*self._world.platforms, *self._world.props)
        ]
        triangles = self._from_above(np.concatenate([np.zeros((0, 3, 3)), *platforms]))
        caption = (
            f"step {state.steps[row]}, {state.mode_names[state.modes[row]]}; goal "
            f"{math.dist(goal, feet):.1f} m away, {round((goal - feet) @ axes[2], 1) + 0:+} m up"
        )
        for artist in (
            plan.add_collection(PolyCollection(list(triangles), color=_PLATFORM)),
            plan.add_collection(LineCollection(list(rays), colors=_RAY, linewidths=0.7)),
            plan.scatter(
                *self._from_above(state.positions[: None if shows_all else 0]).T, s=60, c=_OTHERS
            ),
            plan.scatter(*self._from_above(goal), s=170, c=_GOAL, marker="*"),
            plan.scatter(*self._from_above(feet), s=170, c=_AGENT, marker=arrow, linewidths=0),
            plan.text(0, 1.02, caption, transform=plan.transAxes),
        ):
            plan.draw_artist(artist)
            artist.remove()
        return np.array(np.asarray(canvas.buffer_rgba())[..., :3])

    def _from_above(self, points: Floats) -> Floats:
        return self._to_y_up.points(points)[..., ::2]

    def _ceiling(self, eye: Floats) -> float:
        """The height above which the level is cut away, so that no roof hides the agent."""
        roof = self._level.raycast(self._to_y_up.points(eye), (0, 1, 0))
        return (math.ceil(roof.point.y / _STOREY_STEP) - 1) * _STOREY_STEP if roof else math.inf

    def _new_plan(self, ceiling: float, view: Box | None) -> tuple[Any, Any]:
        figure = Figure(figsize=(6.4, 5.6), dpi=100)
        canvas: Any = FigureCanvasAgg(figure)
        plan = figure.add_axes((0.12, 0.09, 0.86, 0.85))
        draw_plan(plan, self._level, ceiling)
        plan.update_datalim(np.array(self._level.bounds)[:, ::2])
        plan.autoscale_view()
        if view:
            (west, north), (east, south) = np.sort(self._from_above(np.array(view)), axis=0)
            plan.set_adjustable("box")
            plan.set(xlim=(west - 1, east + 1), ylim=(south + 1, north - 1))
        if self._world.level.up == "z":
            plan.set_ylabel("y (m)")
            plan.yaxis.set_major_formatter(lambda z, _: Formatter.fix_minus(f"{0 - z:g}"))
        canvas.draw()
        plan.set_autoscale_on(False)
        return plan, canvas.copy_from_bbox(figure.bbox)
