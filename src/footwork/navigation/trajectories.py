"""`Trajectories`: where people walked, as the table that pedestrian research uses."""

from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from footwork import checks, files
from footwork.errors import InputError
from footwork.math import Vec3
from footwork.math.portable import transformed
from footwork.math.rotations import Floats, forward_for
from footwork.world.crowd import Crowd
from footwork.world.inside import simulation_of

HEADER = "# footwork trajectories, version 1"


class Trajectories:
    """Call `capture` after each step. It keeps a frame `every` so many ticks.

    x and y lie along the ground, seen from above, and z is the height. With Y up, y is minus the
    world's z.
    """

    def __init__(self, crowd: Crowd, every: int = 6) -> None:
        self._crowd, self._host = checks.instance(crowd, "crowd", Crowd), simulation_of(crowd)
        self._every, self._first = checks.count(every, "every", 1, 10**9), self._host.tick
        self._frames: dict[int, tuple[NDArray[np.int64], Floats]] = {}
        self.capture()

    @property
    def frame_rate(self) -> float:
        """Frames a second."""
        return self._host.tick_rate / self._every

    def capture(self) -> None:
        """Of those that are alive. It does nothing between two frames."""
        frame, late = divmod(self._host.tick - self._first, self._every)
        if not late and frame >= 0:
            alive = self._crowd.alive
            self._frames[frame] = self._crowd.ids[alive], self._crowd.positions[alive]

    @property
    def table(self) -> dict[str, NDArray[Any]]:
        """The columns `id`, `frame`, `x`, `y` and `z`, from which pandas makes PedPy's table."""
        ids, positions = map(np.concatenate, zip(*self._frames.values(), strict=True))
        frames = np.repeat(list(self._frames), [len(each) for each, _ in self._frames.values()])
        return table_of(ids, frames, positions, self._host.up)

    def save(self, path: files.PathLike) -> None:
        """As the text that `pedpy.load_trajectory` reads, in a `.txt` file."""
        if files.as_path(path).suffix.lower() != ".txt":
            raise InputError(f"trajectories are saved as .txt, not as {files.as_path(path).name!r}")
        with files.replacing(path) as file:
            write_table(file, self.table, self.frame_rate)


def table_of(
    ids: NDArray[Any], frames: NDArray[Any], positions: Floats, up: Vec3
) -> dict[str, NDArray[Any]]:
    ahead, order = forward_for(up), np.lexsort((frames, ids))
    x, y, z = transformed(np.array([up.cross(ahead), -ahead, up]), positions[order]).T
    return {"id": ids[order], "frame": frames[order], "x": x, "y": y, "z": z}


def write_table(file: IO[bytes], table: dict[str, NDArray[Any]], frame_rate: float) -> None:
    file.write(f"{HEADER}\n# framerate: {float(frame_rate)}\n# id frame x/m y/m z/m\n".encode())
    np.savetxt(file, np.column_stack(list(table.values())), "%d %d %.4f %.4f %.4f")
