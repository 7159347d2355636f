"""The workload that every controller is given: the levels, the starts and the inputs."""

import os
from pathlib import Path

import numpy as np

import footwork as fw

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
