"""Handles on characters that are on a GPU. What a loop calls in every tick stays there."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from footwork.math.rotations import Floats
from footwork.movement.body import Body
from footwork.world.character import Character
from footwork.world.crowd import Crowd, Mask
from footwork.world.cuda.arrays import DeviceArray
from footwork.world.cuda.columns import (
    ABSENT,
    Column,
    CopyJob,
    add_vectors,
    copy_flags,
    copy_vectors,
)
from footwork.world.cuda.gpu import Work
from footwork.world.cuda.placing import Teleport

if TYPE_CHECKING:
    from footwork.world.cuda.simulation import DeviceSimulation


class DeviceColumns:
    """Made by `Crowd.on_device`. Each property is a new array with the values of the moment."""

    def __init__(self, simulation: "DeviceSimulation", rows: slice) -> None:
        self._simulation, self._rows = simulation, rows

    @property
    def positions(self) -> DeviceArray:
        """(n, 3) float64, of the feet, in m."""
        return self._copy(copy_vectors, (3,), float, "position")

    @property
    def velocities(self) -> DeviceArray:
        """(n, 3) float64, in m/s."""
        return self._copy(copy_vectors, (3,), float, "velocity")

    @property
    def facings(self) -> DeviceArray:
        """(n, 3) float64, of length 1."""
        return self._copy(copy_vectors, (3,), float, "facing")

    @property
    def grounded(self) -> DeviceArray:
        """(n,) bool."""
        return self._copy(copy_flags, (), bool, "floor", "found")

    @property
    def alive(self) -> DeviceArray:
        """(n,) bool."""
        return self._copy(copy_flags, (), bool, "alive")

    def _copy(self, work: Work, row: tuple[int, ...], dtype: type, *field: str) -> DeviceArray:
        gpu, count = self._simulation.gpu, int(self._rows.stop - self._rows.start)
        array = DeviceArray(gpu, (count, *row), dtype)
        gpu.over_rows(
            work, CopyJob(count, self._simulation.field(self._rows, *field), array._column)
        )
        gpu.wait()
        return array


class DeviceCharacter(Character):
    """Brings its own row to the host, and not everyone's."""

    __slots__ = ()
    _simulation: "DeviceSimulation"

    @property
    def alive(self) -> bool:
        return bool(self._simulation.bodies(self._rows)["alive"].any())

    @property
    def _body(self) -> Body:
        roster = self._simulation.roster
        return roster.borrow(self._rows)[self._id] if self._id < roster.count else super()._body


class DeviceCrowd(Crowd):
    """Its commands also take arrays with a `__cuda_array_interface__`."""

    __slots__ = ()
    _simulation: "DeviceSimulation"
    _character_class = DeviceCharacter

    def move(self, directions: ArrayLike) -> None:
        self._add("stick", directions, "move directions", None)

    def look(self, directions: ArrayLike | None) -> None:
        given = self._column((0, 0, 0) if directions is None else directions, "look directions")
        self._write(
            copy_vectors, self._simulation.intake.directions(given, len(self), None), "look"
        )

    def jump(self, mask: ArrayLike | None = None) -> None:
        self._set(True, self._mask(mask), "jump_pressed", "jump_held")

    def stop_jumping(self, mask: ArrayLike | None = None) -> None:
        self._set(False, self._mask(mask), "jump_held")

    def crouch(self, held: ArrayLike = True) -> None:
        self._write(copy_flags, self._mask(held, "held"), "crouch_held")

    def launch(self, velocities: ArrayLike, mask: ArrayLike | None = None) -> None:
        chosen = self._mask(mask)
        self._write(copy_vectors, self._column(velocities, "launch velocities"), "launch", chosen)
        self._set(True, chosen, "launching")

    def teleport(
        self,
        positions: ArrayLike,
        mask: ArrayLike | None = None,
        *,
        facing: ArrayLike | None = None,
        keep_velocity: bool = False,
    ) -> None:
        simulation, intake = self._simulation, self._simulation.intake
        places, chosen, facings = self._column(positions, "positions"), self._mask(mask), ABSENT
        if facing is not None:
            facings = intake.directions(
                intake.vectors(facing, "facing", len(self), "more vectors"),
                len(self),
                "facing must not be zero, or straight up or down",
                simulation.up,
                chosen,
                simulation.field(self._rows, "alive"),
            )
        simulation.require_rows(self._rows)
        simulation.edits += 1
        teleport = Teleport(chosen, places, facings, int(bool(keep_velocity)))
        simulation.ticker.place(self._rows, teleport)

    @property
    def on_device(self) -> DeviceColumns:
        return DeviceColumns(self._simulation, self._rows)

    @property
    def alive(self) -> Mask:
        return np.asarray(self.on_device.alive)

    @property
    def positions(self) -> Floats:
        return np.asarray(self.on_device.positions)

    @property
    def velocities(self) -> Floats:
        return np.asarray(self.on_device.velocities)

    @property
    def facings(self) -> Floats:
        return np.asarray(self.on_device.facings)

    @property
    def grounded(self) -> Mask:
        return np.asarray(self.on_device.grounded)

    def _add(self, field: str, value: ArrayLike, name: str, mask: ArrayLike | None) -> None:
        self._write(add_vectors, self._column(value, name), field, self._mask(mask))

    def _column(self, vectors: Any, name: str) -> Column:
        return self._simulation.intake.vectors(vectors, name, len(self))

    def _mask(self, mask: Any, name: str = "mask") -> Column:
        return self._simulation.intake.mask(mask, name, len(self))

    def _set(self, truth: bool, chosen: Column, *fields: str) -> None:
        for field in fields:
            self._write(copy_flags, self._simulation.intake.constant(truth), field, chosen)

    def _write(self, work: Work, source: Column, field: str, chosen: Column = ABSENT) -> None:
        target = self._simulation.field(self._rows, field)
        self._simulation.gpu.over_rows(work, CopyJob(len(self), source, target, chosen))
