"""The state of a world whose characters are on a GPU."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from footwork.errors import InputError
from footwork.level.gravity import Gravity
from footwork.level.level import Level
from footwork.math import ZERO, Vec3
from footwork.modes.mode import Mode
from footwork.modes.registry import BUILT_IN
from footwork.movement.body import Body
from footwork.world import saving
from footwork.world.cuda import support
from footwork.world.cuda.columns import Column, CopyJob, copy_vectors
from footwork.world.cuda.crowd import DeviceCrowd
from footwork.world.cuda.gpu import Gpu
from footwork.world.cuda.intake import Intake
from footwork.world.cuda.rays import DeviceLevel
from footwork.world.cuda.roster import DeviceRoster
from footwork.world.cuda.ticker import DeviceTicker
from footwork.world.cuda.uploading import Uploads
from footwork.world.simulation import Simulation
from footwork.world.snapshot import Snapshot


class DeviceSimulation(Simulation):
    device = "cuda"
    roster: DeviceRoster
    ticker: DeviceTicker
    check_snapshot = staticmethod(support.check_snapshot)

    def __init__(
        self,
        level: Level,
        tick_rate: float,
        gravity: Vec3 | Gravity,
        threads: int,
        modes: dict[str, type[Mode]],
    ) -> None:
        support.check_scene(level, gravity)
        modes = support.kept_modes(modes, level)
        self.gpu = gpu = Gpu()
        super().__init__(level, tick_rate, gravity, threads, modes)
        self.intake, self.roster = Intake(gpu), DeviceRoster(modes, gpu)
        uploads = Uploads(gpu)
        self.device_level = DeviceLevel(gpu, self.intake, uploads, level._tree)
        self.ticker = DeviceTicker(self.scenery, self.roster, 1 / tick_rate, gpu, uploads)

    def __reduce__(self) -> tuple[Callable[..., Simulation], tuple[Any, ...]]:
        arguments = self.level, self.tick_rate, self.first_gravity, self.threads, self.roster.modes
        return _rebuilt, (arguments, saving.take_snapshot(self))

    def crowd_of(self, rows: slice) -> DeviceCrowd:
        return DeviceCrowd(self, rows)

    def bodies(self, rows: slice) -> NDArray[np.void]:
        return self.roster.borrow(rows).array[rows]

    def field(self, rows: slice, *path: str) -> Column:
        """A field of some bodies, on the GPU and up to date."""
        self.require_rows(rows)
        kind: Any = Body._dtype
        address = self.roster.give_back() + int(rows.start) * kind.itemsize
        for name in path:
            kind, offset = kind.fields[name]
            address += offset
        return Column(address, Body._dtype.itemsize)

    def require_rows(self, rows: slice) -> None:
        if rows.stop > self.roster.capacity:
            raise InputError("this crowd was spawned after the restored snapshot")

    def drop_input(self) -> None:
        rows = slice(0, self.roster.count)
        zeros = self.intake.vectors(ZERO, "zero", rows.stop)
        for name in ("stick", "force"):
            self.gpu.over_rows(copy_vectors, CopyJob(rows.stop, zeros, self.field(rows, name)))

    def press(self, rows: slice, chosen: NDArray[np.bool_], name: str) -> None:
        raise support.refusal(f"press {name!r}: none of its modes has a button")

    def mode_key(self, name: str) -> int:
        if isinstance(name, str) and name in BUILT_IN and BUILT_IN[name] not in support.MODES:
            raise support.refusal(f"run the mode {name!r}")
        return super().mode_key(name)


def _rebuilt(arguments: Any, snapshot: Snapshot) -> Simulation:
    simulation = DeviceSimulation(*arguments)
    saving.restore(simulation, snapshot)
    return simulation
