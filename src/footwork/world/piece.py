"""`Piece`, `Platform` and `Prop`: handles on the parts of a world's scene."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from footwork import checks
from footwork.errors import InputError
from footwork.level.level import Level
from footwork.level.matter import Matter
from footwork.level.routes import Route
from footwork.math import ZERO, Vec3, VectorLike
from footwork.math.poses import Quaternion, rotated
from footwork.physics.solids import solid_of
from footwork.physics.tables import SETS_VELOCITY, WAKES, Rigid, strike
from footwork.scene import steering
from footwork.scene.placing import drawn_pose
from footwork.scene.plans import Plan
from footwork.scene.tables import BY_FRAME_END, PieceState
from footwork.world import editing
from footwork.world.labels import refill
from footwork.world.simulation import Simulation


class Piece:
    """A shape with a pose. `World.add_static` and `add_trigger` make one, and the level is one."""

    __slots__ = ("__weakref__", "_plan", "_simulation")

    def __init__(self, simulation: Simulation, plan: Plan) -> None:
        self._simulation, self._plan = simulation, plan

    def remove(self) -> None:
        """Take it out of the world, with its markup. Whoever is on it falls."""
        editing.remove(self._simulation, self._plan)

    def set_solid(self, object: str, solid: bool) -> None:
        """Switch one of its shape's named objects off, or on again."""
        editing.set_solid(self._simulation, [self._living], object, solid)

    @property
    def alive(self) -> bool:
        """False once it is removed, or after a `restore` to before it was added."""
        return self._simulation.scene.has(self._plan)

    @property
    def id(self) -> int:
        """Its number in the world, which `Hits` and `Events` use. The level's is 0."""
        return self._plan.id

    @property
    def name(self) -> str:
        """As it was given. `World.piece` finds it by this."""
        return self._plan.name

    @property
    def kind(self) -> str:
        """One of "static", "platform", "prop" and "trigger"."""
        return self._plan.kind

    @property
    def layer(self) -> str:
        """The one that it is on."""
        return self._plan.layer

    @property
    def data(self) -> dict[str, Any]:
        """For the game's own JSON values. Snapshots and saves hold them."""
        return self._plan.data

    @data.setter
    def data(self, data: Mapping[str, Any]) -> None:
        refill(self.data, data)

    @property
    def shape(self) -> Level:
        """Its triangles and its markup, in its own coordinates."""
        return self._plan.shape

    @property
    def position(self) -> Vec3:
        """Of its origin in the world, in m."""
        return self._state.position

    @property
    def rotation(self) -> Quaternion:
        """(x, y, z, w)."""
        return self._state.rotation

    @property
    def velocity(self) -> Vec3:
        """Of its origin, in the last tick."""
        return (self.position - self._state.previous_position) * self._simulation.tick_rate

    @property
    def draw_position(self) -> Vec3:
        """Between ticks after `advance`, in step with its riders' `draw_position`."""
        return drawn_pose(self._state, self._simulation.blend)[0]

    @property
    def draw_rotation(self) -> Quaternion:
        """`rotation`, between ticks after `advance`."""
        return drawn_pose(self._state, self._simulation.blend)[1]

    @property
    def _state(self) -> PieceState:
        if self.alive:
            return self._simulation.scene.states[self._plan.slot]
        if self._plan.last_state is None or self.id >= self._simulation.scene.next_id:
            raise InputError(f"the {self._title} was added after the restored snapshot")
        return self._plan.last_state

    @property
    def _living(self) -> Plan:
        _ = self._state
        if not self.alive:
            raise InputError(f"the {self._title} has been removed")
        return self._plan

    @property
    def _title(self) -> str:
        return f"{'piece' if self.kind == 'static' else self.kind} {self.name!r}"

    def __reduce__(self) -> tuple[Callable[..., "Piece"], tuple[Any, ...]]:
        return piece_for, (self._simulation, self._plan)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}{', removed' * (not self.alive)}>"


class Platform(Piece):
    """Made by `World.add_platform`. It carries and pushes characters."""

    __slots__ = ()

    def move_to(self, position: VectorLike, rotation: Iterable[float] | None = None) -> None:
        """Its pose after the next `step` or `advance`, spread over those ticks.

        `rotation` is a quaternion (x, y, z, w); `None` keeps the one that it has.
        """
        state = self._state
        state.target_position, state.target_rotation = self._by_hand(position, rotation)
        state.target = BY_FRAME_END

    def teleport(self, position: VectorLike, rotation: Iterable[float] | None = None) -> None:
        """Put it somewhere at once. Its riders come along, and gain no momentum."""
        editing.teleport(self._simulation, self._plan, *self._by_hand(position, rotation))

    def pause(self) -> None:
        """Stop it where it is on its route."""
        steering.pause(self._on_route()[0])

    def resume(self) -> None:
        """Let it follow its route again, round and round."""
        steering.resume(self._on_route()[0])

    def reverse(self) -> None:
        """Turn it back on its route. One that is paused goes that way when it is resumed."""
        steering.reverse(*self._on_route())

    def go_to(self, stop: int) -> None:
        """Send it to a stop of its route, to pause there.

        Stop 0 is its own position, and the waypoints follow. A door is shut at 0 and open at 1.
        """
        state, route = self._on_route()
        last = len(route._places) - 1
        steering.go_to(state, route, checks.count(stop, "stop", 0, last))

    @property
    def paused(self) -> bool:
        """Whether its route is waiting for `resume` or `go_to`."""
        return self._state.is_paused

    @property
    def stop(self) -> int | None:
        """The stop of its route that it is at, or `None` between two."""
        route = self._plan.path
        return steering.stop_at(self._state, route) if isinstance(route, Route) else None

    def _on_route(self) -> tuple[PieceState, Route]:
        route = self._living.path
        if not isinstance(route, Route):
            raise InputError(f"the {self._title} has no Route; give it one as its path")
        return self._state, route

    def _by_hand(
        self, position: VectorLike, rotation: Iterable[float] | None
    ) -> tuple[Vec3, Quaternion]:
        plan = self._living
        if plan.path or plan.is_attached:
            how = "follows a path" if plan.path else "is carried by another"
            raise InputError(f"the {self._title} {how}, so it cannot be moved")
        turn = self.rotation if rotation is None else checks.rotation(rotation, "rotation")
        return checks.vector(position, "position"), turn


class Prop(Piece):
    """A rigid body, made by `World.add_prop`. Characters push it, stand on it and carry it."""

    __slots__ = ()

    def add_impulse(self, impulse: VectorLike, at: VectorLike | None = None) -> None:
        """Hit it, in N·s, at a point in the world; by default at its centre of mass."""
        rigid = self._changed
        point = rigid.position if at is None else checks.vector(at, "at")
        strike(rigid, checks.vector(impulse, "impulse"), point)

    def teleport(self, position: VectorLike, rotation: Iterable[float] | None = None) -> None:
        """Put it somewhere at once, and at rest. Whoever stands on it comes along."""
        turn = self.rotation if rotation is None else checks.rotation(rotation, "rotation")
        editing.teleport(self._simulation, self._living, checks.vector(position, "position"), turn)

    @property
    def velocity(self) -> Vec3:
        """Of its centre of mass, in m/s. Assign to change it."""
        return self._rigid.velocity if self._is_simulated else super().velocity

    @velocity.setter
    def velocity(self, velocity: VectorLike) -> None:
        self._changed.velocity = checks.vector(velocity, "velocity")

    @property
    def spin(self) -> Vec3:
        """An axis, whose length is degrees a second. Assign to change it."""
        return self._rigid.spin * math.degrees(1) if self._is_simulated else ZERO

    @spin.setter
    def spin(self, spin: VectorLike) -> None:
        self._changed.spin = checks.vector(spin, "spin") * math.radians(1)

    @property
    def center(self) -> Vec3:
        """Of mass, in the world."""
        own = solid_of(self.shape, self._matter.collider).center
        return self.position + rotated(self.rotation, own)

    @property
    def mass(self) -> float:
        """In kg."""
        return self._matter.mass

    @property
    def friction(self) -> float:
        """Its coefficient."""
        return self._matter.friction

    @property
    def bounce(self) -> float:
        """The share of its speed that comes back."""
        return self._matter.bounce

    @property
    def asleep(self) -> bool:
        """Whether it has come to rest, and costs nothing until something disturbs it."""
        if not self._is_simulated:
            return not self.alive or self.position == self._state.previous_position
        return self._rigid.is_asleep and not self._rigid.changes & WAKES

    @property
    def _matter(self) -> Matter:
        assert self._plan.matter
        return self._plan.matter

    @property
    def _is_simulated(self) -> bool:
        return self._plan in self._simulation.scene.props

    @property
    def _rigid(self) -> Rigid:
        return self._simulation.physics.rigid_of(self._living)

    @property
    def _changed(self) -> Rigid:
        self._simulation.ticker.require_idle("move a prop")
        rigid = self._rigid
        rigid.changes |= SETS_VELOCITY | WAKES
        return rigid


def piece_for(simulation: Simulation, plan: Plan) -> Any:
    """The one handle on it."""
    handle = simulation.pieces.get(plan)
    if handle is None:
        kind = {"platform": Platform, "prop": Prop}.get(plan.kind, Piece)
        handle = simulation.pieces[plan] = kind(simulation, plan)
    return handle
