"""The workload that every controller is given: the levels, the starts and the inputs."""

import os
import re
from pathlib import Path

import numpy as np

import footwork as fw
from footwork.animation import Clip, mannequin_clips

DATA = Path(os.environ.get("FOOTWORK_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
LEVELS = ("nav_test", "dungeon", "undulating", "terrain")
SPEED, JUMP_SPEED, GRAVITY, SECONDS = 5.0, 5.0, 9.81, 1 / 60
RADIUS, HEIGHT = 0.3, 1.8


def terrain(cells: int = 316) -> fw.Level:
    x, z = np.indices((cells + 1, cells + 1)) * 0.5
    heights = 2 * np.sin(0.15 * x) * np.cos(0.13 * z) + 0.4 * np.sin(0.7 * x + 1) * np.sin(0.9 * z)
    heights += np.random.default_rng(0).uniform(-0.05, 0.05, heights.shape)
    return fw.LevelBuilder().height_field(heights, 0.5).build()


def fenced(level: fw.Level) -> fw.Level:
    """With a fence and a catch floor, because free fall is cheap."""
    low, high = level.bounds
    return fw.LevelBuilder().level(level).box(low - (1, 1, 1), high + (1, 10, 1)).build()


def plain(count: int, solid: bool = False) -> tuple[fw.World, fw.Crowd]:
    """Characters on flat ground that grows with them, so that any crowd is as dense."""
    side = 2 * count**0.5
    ground = fw.LevelBuilder().box((-9, -1, -9), (side + 9, 0, side + 9)).build()
    world = fw.World(ground, threads=1)
    starts = np.random.default_rng(0).uniform(0, side, (count, 3)) * (1, 0, 1)
    return world, world.spawn_many(starts, fw.Settings(capsule={"solid": solid}))


def many_takes(count: int) -> list[Clip]:
    """The mannequin's loops, at many paces. Baking mirrors them, which makes `count`."""
    return [
        Clip(
            c.skeleton,
            c.rotations,
            c.translations,
            frame_rate=c.frame_rate * pace,
            loop=True,
            name=f"{name} {pace}",
        )
        for pace in np.linspace(0.8, 1.2, count // 8)
        for name, c in mannequin_clips().items()
        if name in ("idle", "walk", "jog", "run")
    ]


def megabytes(field: str) -> float:
    """Of this process: "VmRSS" is its memory now, and "VmHWM" its peak."""
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


class Workload:
    def __init__(self, name: str, characters: int, ticks: int, seed: int = 0) -> None:
        bare = terrain() if name == "terrain" else fw.Level.load(DATA / f"levels/recast_{name}.obj")
        self.level = fenced(bare)
        self.starts = bare.random_places(characters, seed) + (0, 0.05, 0)

        random = np.random.default_rng(seed)
        turns = random.random((ticks, characters)) < 1 / 60
        last_turn = np.maximum.accumulate(turns * np.arange(ticks)[:, None])
        angles = np.take_along_axis(random.uniform(0, 2 * np.pi, turns.shape), last_turn, axis=0)
        self.headings = np.stack([np.cos(angles), 0 * angles, np.sin(angles)], axis=-1)
        self.jumps = random.random((ticks, characters)) < 1 / 300

    def mesh(self) -> tuple[np.ndarray, np.ndarray]:
        """Shared vertices and faces, as the peers like them."""
        corners = self.level.triangles.reshape(-1, 3).astype(np.float32)
        vertices, faces = np.unique(corners, axis=0, return_inverse=True)
        return vertices, faces.reshape(-1, 3).astype(np.uint32)
