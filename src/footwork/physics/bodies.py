"""`Bodies`: the table of rigid bodies, and the ways in which its rows are filled."""

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from footwork.collision.pieces import DEFAULT_LAYER
from footwork.collision.shapes import Box, boxes_touch
from footwork.errors import InputError
from footwork.jit import Table, kernel
from footwork.math import ZERO, Vec3
from footwork.math.poses import Quaternion, rotated
from footwork.movement.mover import EventRow
from footwork.physics.solids import PropShape, solid_of
from footwork.physics.tables import (
    FREE,
    LIMB,
    PROP,
    Bench,
    Isometry,
    Order,
    Outline,
    Point,
    Rigid,
    Singles,
)
from footwork.rigid.hulls import Hull
from footwork.scene.plans import Plan
from footwork.scene.tables import PieceState, Slot

MOST_BODIES = 100_000
_AS_IN_ITS_SHAPE = [
    name for name in PropShape._fields if name not in ("shape", "offset", "inertia")
]


class Bodies:
    def __init__(self) -> None:
        self.bench = Bench.new(rigids=Table(Rigid, 0), outlines=Table(Outline, 0))
        self.hulls: dict[int, Hull] = {}  # By row, at full size.
        self.last_serial = 0
        self.resize(0)

    @property
    def used(self) -> int:
        """The rows up to the last that is not free."""
        return int(np.flatnonzero(self.rigids.array["kind"]).max(initial=-1)) + 1

    def resize(self, rows: int) -> None:
        bench = self.bench
        self.rigids = bench.rigids = bench.rigids.resized(rows)
        bench.outlines, bench.orders = bench.outlines.resized(rows), Table(Order, rows)
        bench.events, readings = Table(EventRow, 4 * rows + 64), bench.readings
        readings.rows, readings.poses = Table(Slot, rows), Table(Isometry, rows)
        readings.velocities, readings.spins = Table(Singles, rows), Table(Singles, rows)
        self.read = [
            t._memory for t in (readings.rows, readings.poses, readings.velocities, readings.spins)
        ]

    def copy(self) -> "Bodies":
        other = copy.copy(self)
        other.bench, other.hulls = self.bench._copied(), dict(self.hulls)
        other.resize(len(self.rigids))
        other.bench.near = Table(Slot, len(self.bench.near))
        return other

    def check_room(self, count: int) -> None:
        if len(self.rigids) + count > MOST_BODIES and self.used + count > MOST_BODIES:
            raise InputError(f"a world can have {MOST_BODIES:,} props and limbs")

    def take_rows(self, groups: int = 1, size: int = 1) -> NDArray[np.intp]:
        """(groups, size) rows of zeros with new serials. Each group is the lowest run that fits."""
        is_free = np.append(self.rigids.array["kind"] == FREE, np.ones(groups * size, bool))
        places = np.arange(len(is_free))
        run = places - np.maximum.accumulate(np.where(is_free, -1, places))
        rows = np.flatnonzero(is_free & (run % size == 0))[:groups, None] + np.arange(1 - size, 1)
        if rows.max(initial=-1) >= len(self.rigids):
            self.resize(max(int(rows.max()) + 1, len(self.rigids) * 5 // 4))
        self.rigids.raw[rows] = 0
        self.rigids.array["serial"][rows] = (
            self.last_serial + 1 + np.arange(rows.size).reshape(rows.shape)
        )
        self.rigids.array["cells"]["low"][rows] = 1  # Past its `high`, so that it has none.
        self.last_serial += rows.size
        return np.asarray(rows)

    def free(self, row: int) -> None:
        self.rigids.raw[row] = 0
        self.hulls.pop(row, None)

    def add_prop(self, plan: Plan, state: PieceState) -> int:
        row = int(self.take_rows()[0, 0])
        self.describe_prop(row, plan)
        rigid = self.rigids[row]
        place(rigid, state.position + rotated(state.rotation, rigid.center), state.rotation)
        return row

    def describe_prop(self, row: int, plan: Plan) -> None:
        assert plan.matter
        matter, solid = plan.matter, solid_of(plan.shape, plan.matter.collider)
        self.rigids[row]._write(
            **{name: getattr(solid, name) for name in _AS_IN_ITS_SHAPE},
            kind=PROP,
            owner=plan.slot,
            layers=DEFAULT_LAYER,
            mass=matter.mass,
            inertia=solid.inertia * (matter.mass / solid.volume),
            friction=matter.friction,
            bounce=matter.bounce,
        )

    def add_hull(self, kind: int, owner: int, hull: Hull, scale: float, mass: float) -> int:
        row, size = int(self.take_rows()[0, 0]), hull.size * scale
        own, corner = hull._shape.mass_properties(1.0), Vec3(size, size, size)
        axes = own.principal_inertia_local_frame
        self.rigids[row]._write(
            kind=kind,
            owner=owner,
            mass=mass,
            inertia=Vec3(*own.principal_inertia) * (scale**2 * mass / own.mass),
            inertia_axes=(axes.i, axes.j, axes.k, axes.w),
            bounds=Box(-corner, corner),
            radius=size,
            core_radius=hull.inner_size * scale,
            scale=scale,
        )
        self.keep_hull(row, hull)
        return row

    def keep_hull(self, row: int, hull: Hull) -> None:
        self.hulls[row], outline = hull, self.bench.outlines[row]
        outline.corners, outline.planes = _points(hull._points), _points(hull._planes)

    def shapes(self, row: int, plans: list[Plan | None]) -> list[tuple[Any, Vec3]]:
        """The solver's, each with its place in the body."""
        from rapier3d import SharedShape

        rigid = self.rigids[row]
        if rigid.kind == LIMB:
            rods = (each for each in (rigid.limb.main, rigid.limb.second) if each.radius)
            return [(SharedShape.capsule(rod.start, rod.end, rod.radius), ZERO) for rod in rods]
        if rigid.kind != PROP:
            return [(self.hulls[row].scaled(rigid.scale)._shape, ZERO)]
        plan = plans[rigid.owner]
        assert plan and plan.matter
        solid = solid_of(plan.shape, plan.matter.collider)
        return [(solid.shape, solid.offset)]

    def wake_in(self, box: Box, flag: int) -> None:
        _wake_in(self.rigids, *box, flag)


@kernel
def _wake_in(rigids: Table[Rigid], low: Vec3, high: Vec3, flag: int) -> None:
    for row in range(len(rigids)):
        rigid = rigids[row]
        reach = Vec3(1.0, 1.0, 1.0) * (rigid.radius + 0.05)
        around = Box(rigid.position - reach, rigid.position + reach)
        if rigid.is_asleep and boxes_touch(around, Box(low, high)):
            rigid.changes |= flag


def place(rigid: Rigid, position: Vec3, rotation: Quaternion) -> None:
    rigid.position = rigid.previous_position = position
    rigid.rotation = rigid.previous_rotation = rotation
    rigid.checked = position + rotated(rotation, rigid.core)


def _points(values: Any) -> Table[Point]:
    table = Table(Point, 0 if values is None else len(values))
    table.array["value"] = 0 if values is None else values
    return table
