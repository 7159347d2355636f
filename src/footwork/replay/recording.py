"""A crowd's state over time, and its files."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path
from typing import IO

import numpy as np

from footwork import files
from footwork.errors import InputError
from footwork.jit.names import key_of
from footwork.math.rotations import UP_OF
from footwork.world.crowd import Crowd
from footwork.world.inside import members_of

FORMAT_VERSION = 1
SUFFIXES = (".npz", ".csv", ".txt")
_MOST_SAMPLES = 50_000_000
_SAMPLED = (
    "ticks",
    "times",
    "positions",
    "velocities",
    "facings",
    "grounded",
    "restarted",
    "modes",
)


class Recording:
    """Arrays of (samples, characters, ...), for the first `characters` of a crowd."""

    def __init__(self, samples: int, characters: int, modes: Iterable[str]) -> None:
        if samples * characters > _MOST_SAMPLES:
            raise InputError(
                f"{samples:,} ticks of {characters:,} characters are too many to record; "
                f"the limit is {_MOST_SAMPLES:,} character-ticks"
            )
        self._count = 0
        self.mode_names = list(modes)
        self.ticks, self.times = np.zeros(samples, int), np.zeros(samples)
        self.positions, self.velocities, self.facings = np.zeros((3, samples, characters, 3))
        self.grounded, self.restarted = np.zeros((2, samples, characters), bool)
        self.modes = np.zeros((samples, characters), np.uint8)

    def add(self, tick: int, time: float, crowd: Crowd) -> None:
        row, bodies = self._count, members_of(crowd).read()[: self.modes.shape[1]]
        self.ticks[row], self.times[row] = tick, time
        self.positions[row], self.velocities[row] = bodies["position"], bodies["velocity"]
        self.facings[row], self.grounded[row] = bodies["facing"], bodies["floor"]["found"]
        for index, name in enumerate(self.mode_names):
            self.modes[row, bodies["mode"] == key_of(name)] = index
        self._count += 1

    def trim(self) -> None:
        """Drop the samples that were never taken."""
        for name in _SAMPLED:
            setattr(self, name, getattr(self, name)[: self._count])

    def note_restarts(self, restarted: np.typing.NDArray[np.bool_]) -> None:
        """These characters were put back at their start since the last sample."""
        if self._count < len(self.restarted):
            self.restarted[self._count] |= restarted[: self.modes.shape[1]]

    def save(self, path: Path) -> None:
        with files.replacing(path) as file:
            writers = {".csv": self._write_csv, ".txt": self._write_trajectories}
            writers.get(path.suffix.lower(), self._write_npz)(file)

    def _write_trajectories(self, file: IO[bytes]) -> None:
        from footwork.navigation import trajectories

        frames, ids = np.indices(self.modes.shape).reshape(2, -1)
        table = trajectories.table_of(ids, frames, self.positions.reshape(-1, 3), UP_OF["y"])
        trajectories.write_table(file, table, round(1 / self.times[1], 6))

    def _write_npz(self, file: IO[bytes]) -> None:
        arrays = {name: getattr(self, name) for name in (*_SAMPLED, "mode_names")}
        np.savez(file, version=FORMAT_VERSION, **arrays)

    def _write_csv(self, file: IO[bytes]) -> None:
        with io.TextIOWrapper(file, "utf-8", newline="") as text:
            writer = csv.writer(text)
            vectors = [prefix + axis for prefix in ("", "velocity_", "facing_") for axis in "xyz"]
            writer.writerow(
                ["tick", "time", "character", *vectors, "grounded", "restarted", "mode"]
            )
            for row, (tick, time) in enumerate(zip(self.ticks, self.times, strict=True)):
                count = self.modes.shape[1]
                numbers = np.hstack([self.positions[row], self.velocities[row], self.facings[row]])
                flags = np.stack([self.grounded[row], self.restarted[row]]).astype(int)
                columns = [[tick] * count, [round(time, 6)] * count, range(count)]
                columns += [*(numbers.round(6) + 0.0).T.tolist(), *flags.tolist()]
                columns.append(np.array(self.mode_names)[self.modes[row]].tolist())
                writer.writerows(zip(*columns, strict=True))
