"""An animated character's run, recorded tick by tick, and what can be measured of it."""

import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from footwork.animation import Animator, Recorder, measure_sliding
from footwork.animation.pops import Peaks
from footwork.formats.motion import check_size
from footwork.level.level import Level
from footwork.matching import Roots
from footwork.matching.repertoire import driver_of
from footwork.math import Vec3
from footwork.math.rotations import Floats
from footwork.world.character import Character
from footwork.world.inside import body_of
from footwork.world.world import World

_MOST_SCENERY = 200_000  # Triangles of the level that go into a GLB.
_OVERHEAD = 0.35  # The ground is looked for from this far above a toe, in m.


class Performance(NamedTuple):
    """Arrays by tick, from the start. The level has Y up."""

    level: Level
    rate: float
    animator: Animator
    positions: Floats
    rotations: Floats
    planted: NDArray[np.bool_]
    capsules: Floats
    paths: list[Roots]
    """Empty but for a matching driver."""
    recorder: Recorder
    modes: NDArray[np.str_]
    looks: Floats
    """The facing that was asked for with `look`, or zero."""
    holds: Floats
    """(ticks, 2, 3): where each palm is meant to be; not a number while it bears nothing."""

    @property
    def times(self) -> Floats:
        return np.asarray(np.arange(len(self.capsules)) / self.rate)

    @property
    def toes(self) -> Floats:
        return self.positions[:, self.animator.skeleton._toes]

    @property
    def toe_heights(self) -> Floats:
        """Above the ground under each. Infinite where there is none."""
        hits = self.level.raycast_many(self.toes.reshape(-1, 3) + (0, _OVERHEAD, 0), (0, -1, 0))
        return np.where(hits.found, hits.distance - _OVERHEAD, np.inf).reshape(-1, 2)


def perform(
    world: World, hero: Character, animator: Animator, inputs: Iterable[object]
) -> Performance:
    """A tick for each item of `inputs`, which gives that tick's input as it is asked for."""
    recorder, paths, driver = Recorder(animator), list[Roots](), driver_of(animator.machine)
    modes, looks, holds = [], [], []
    for _ in itertools.chain([None], (world.step() for _ in inputs)):
        recorder.capture()
        paths += [driver.roots(animator)] if driver else []
        modes.append(hero.mode)
        looks.append(body_of(hero).look)
        holds.append(np.where(animator.holding[:, None], animator.holds, np.nan))
        check_size(len(recorder), len(animator.skeleton))
    poses = recorder.positions, recorder.rotations, recorder.planted, recorder._column(4)
    more = np.array(modes), np.array(looks), np.array(holds)
    return Performance(world.level, world.tick_rate, animator, *poses, paths, recorder, *more)


def measure(run: Performance, peaks: Peaks, flag: Vec3 | None) -> dict[str, Any]:
    away = (run.positions[:, run.animator.skeleton.hips] - run.capsules)[:, ::2]
    figures = dict.fromkeys(("slide", "skating", "planted_share")) | {
        "distance_from_flag": None if flag is None else np.hypot(*(run.capsules[-1] - flag)[::2]),
        "drift": np.linalg.norm(away, axis=1).max(),
        "snap": np.linalg.norm(np.diff(away, axis=0), axis=1).max(),
        "toe_depth": None,
        "pops": None,
    }
    if run.animator.skeleton.legs:
        heights = np.minimum(run.toe_heights, 1.0)
        _, knees, _, toes = map(list, zip(*run.animator.skeleton.legs, strict=True))
        figures |= measure_sliding(run.toes, run.planted, run.capsules, heights)._asdict() | {
            "toe_depth": max(-heights.min(), 0.0),
            "pops": peaks.ratios(run.positions, run.capsules, run.rate, [knees, toes]).max(),
        }
    return {
        name: value if value is None else round(float(value), 4) for name, value in figures.items()
    }


def save_performance(run: Performance, path: Path) -> None:
    triangles = run.level.triangles
    run.recorder._save(path, triangles if len(triangles) <= _MOST_SCENERY else None)
