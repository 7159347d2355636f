"""What can change in a world apart from its characters: gravity, and platforms."""

import copy
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from footwork import checks
from footwork.collision.box_tree import new_box_tree
from footwork.collision.meshes import CHARACTER, LEVEL, Mesh, index_of, owner_of
from footwork.collision.nearby import Nearby
from footwork.collision.regions import Region
from footwork.errors import InputError
from footwork.jit import Table
from footwork.level.gravity import Gravity, by_priority, pack_fields, sample_gravity
from footwork.level.level import Level
from footwork.level.markup import PlatformPlan
from footwork.level.tracks import TrackSet
from footwork.math import ZERO, Vec3
from footwork.math.poses import Quaternion
from footwork.math.rotations import Floats
from footwork.movement.scene import Scene
from footwork.world import platform_motion
from footwork.world.platform_motion import Fleet, Motion, PlatformState

Path = Callable[[int], Any]


class PlatformEntry(NamedTuple):
    plan: PlatformPlan
    path: Path | None


class Scenery:
    def __init__(self, level: Level, gravity: Vec3 | Gravity) -> None:
        self.level, self.version = level, 0
        self.platforms: list[PlatformEntry] = []
        self._fleet = Fleet.new(
            states=Table(PlatformState, 1), motions=Table(Motion, 1), meshes=Table(Mesh, 1)
        )
        self._paths: list[tuple[int, PlatformEntry]] = []
        self.gravity_varies, self.pace = False, 1.0
        self.set_gravity(gravity, level.gravity_fields)

    @property
    def states(self) -> Table[PlatformState]:
        return self._fleet.states

    @property
    def uniform_gravity(self) -> Vec3:
        return self.gravity if isinstance(self.gravity, Vec3) else ZERO

    @property
    def fields(self) -> list[Gravity]:
        """In the order in which they are tried."""
        ordered = by_priority(self.added_fields)
        return ordered if isinstance(self.gravity, Vec3) else [*ordered, self.gravity]

    @property
    def floors_vary(self) -> bool:
        return bool(self.platforms or any(self.level._traits))

    @property
    def levels(self) -> list[Level]:
        """The level and the platforms' shapes, by owner."""
        return [self.level, *(entry.plan.shape for entry in self.platforms)]

    def gravity_at(self, points: Floats) -> Floats:
        return sample_gravity(self._packed_fields, self.uniform_gravity, points)

    def set_gravity(self, gravity: Vec3 | Gravity, fields: tuple[Gravity, ...]) -> None:
        self.gravity, self.added_fields = gravity, fields
        self._packed_fields = pack_fields(self.fields)
        self.gravity_varies |= bool(self.fields)
        self.version += 1

    def add_platform(self, entry: PlatformEntry, tick: int, seconds: float) -> int:
        plan, fleet, index = entry.plan, self._fleet, len(self.platforms)
        motion = Motion.new(home_position=plan.position, home_rotation=plan.rotation)
        position, rotation = plan.position, plan.rotation
        if plan.route:
            motion.has_route = True
            plan.route._pack(motion.timetable)
            position, rotation = platform_motion.pose_on_route(motion, tick * seconds)
        elif entry.path:
            position, rotation = _pose_on_path(entry, tick)

        if index == len(fleet.states):
            for name in ("states", "motions", "meshes"):
                setattr(fleet, name, getattr(fleet, name).resized(2 * index))
        fleet.motions[index] = motion
        fleet.meshes[index] = Mesh.new(tree=plan.shape._tree, bounds=plan.shape._reach)
        fleet.states[index] = PlatformState.new(alive=True)
        self.platforms.append(entry)
        self.put_platform(index, position, rotation)
        self.version += 1
        return index

    def put_platform(self, index: int, position: Vec3, rotation: Quaternion) -> None:
        """At rest there, as if it had never been elsewhere. `refresh` must follow."""
        state = self.states[index]
        state.position = state.previous_position = position
        state.rotation = state.previous_rotation = rotation
        state.target = platform_motion.NO_TARGET

    def move_platforms(self, tick: int, seconds: float, ticks_left: int) -> None:
        # All paths are asked first, so that one that fails has changed nothing.
        for index, pose in [(index, _pose_on_path(entry, tick)) for index, entry in self._paths]:
            state = self.states[index]
            state.target_position, state.target_rotation = pose
            state.target = platform_motion.IN_THIS_TICK
        self._fleet.pace = self.pace
        platform_motion.update(self._fleet, tick * seconds, ticks_left)

    def refresh(self) -> None:
        """Make the meshes and their tree match the states, after those were set from outside."""
        fleet = self._fleet
        alive = self.states.array["alive"][: len(self.platforms)]
        if len(fleet.boxes.items) != np.count_nonzero(alive) + 1:
            fleet.boxes = new_box_tree(int(np.count_nonzero(alive)))
            self.version += 1
        fleet.count = len(self.platforms)
        self._paths = [
            (i, entry) for i, entry in enumerate(self.platforms) if entry.path and alive[i]
        ]
        if self.platforms:
            platform_motion.update(fleet, 0.0, 0)

    def packed(self) -> Scene:
        levels = self.levels
        water, tracks = Table(Region, len(self.level.water)), Table(TrackSet, len(levels))
        for row, volume in enumerate(self.level.water):
            volume._pack(water[row])
        for owner, level in enumerate(levels):
            tracks[owner] = level._track_set
        fields = self._packed_fields
        return Scene.new(gravity=self.uniform_gravity, fields=fields, water=water, tracks=tracks)

    def link(self, nearby: Nearby) -> None:
        if self.platforms:
            nearby.meshes, nearby.mesh_boxes = self._fleet.meshes, self._fleet.boxes

    def copy(self) -> "Scenery":
        """To run ahead without changing this one."""
        other, fleet = copy.copy(self), self._fleet
        states, meshes = (table.resized(len(table)) for table in (fleet.states, fleet.meshes))
        other._fleet = Fleet.new(states=states, motions=fleet.motions, meshes=meshes)
        other.pace = 1.0
        other.refresh()
        return other

    def tags(self, triangle: int) -> tuple[str | None, str | None]:
        """The object and the surface of a triangle of the level or of a platform."""
        owner = owner_of(triangle)
        if triangle < 0 or owner == CHARACTER or owner > len(self.platforms):
            return None, None
        level = self.level if owner == LEVEL else self.platforms[owner - 1].plan.shape
        return level.tags(index_of(triangle))


def _pose_on_path(entry: PlatformEntry, tick: int) -> tuple[Vec3, Quaternion]:
    assert entry.path
    given = entry.path(tick)
    is_pair = isinstance(given, tuple | list) and len(given) == 2 and np.iterable(given[0])
    try:
        if is_pair:
            return checks.vector(given[0], "position"), checks.rotation(given[1], "rotation")
        return checks.vector(given, "position"), entry.plan.rotation
    except InputError as error:
        raise InputError(f"the path of {entry.plan.name!r} at tick {tick}: {error}") from None
