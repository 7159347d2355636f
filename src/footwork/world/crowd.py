"""`Crowd`: a handle on many characters, commanded and read as arrays."""

import operator
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from footwork import checks
from footwork.collision.pieces import LEVEL, piece_of
from footwork.errors import InputError
from footwork.jit import Reads, Table, kernel
from footwork.math import Vec3
from footwork.math.rotations import Floats
from footwork.modes.moves import Move
from footwork.modes.settings import Settings
from footwork.movement.body import TELEPORTED, Body
from footwork.tick.roster import Numbers
from footwork.world import carrying, commands
from footwork.world.character import Character
from footwork.world.events import names_of
from footwork.world.members import Members
from footwork.world.piece import Prop
from footwork.world.simulation import Simulation

Mask = NDArray[np.bool_]


class Crowd:
    """Made by `World.spawn_many`. It has `Character`'s commands, for all rows at once.

    Vectors are (n, 3), or one vector for all. A mask is (n,) bool; left out, it is all rows.
    Its rows never shift: a despawned one keeps its last state and ignores commands.
    """

    __slots__ = ("_members", "_simulation")
    _character_class = Character

    def __init__(self, simulation: Simulation, members: Members) -> None:
        self._simulation, self._members = simulation, members

    def move(self, directions: ArrayLike) -> None:
        """`Character.move`: world directions, where length 1 is full speed."""
        if not self._push_sticks(directions):
            self._add("stick", self._vectors(directions, "move directions"), self._mask(None))

    def look(self, directions: ArrayLike | None) -> None:
        """A zero row faces its movement again, and `None` makes all do so."""
        given = self._vectors((0, 0, 0) if directions is None else directions, "look directions")
        self._set("look", self._unit(given), self._mask(None))

    def jump(self, mask: ArrayLike | None = None) -> None:
        """`Character.jump` for the masked rows."""
        chosen = self._mask(mask)
        self._set("jump_pressed", True, chosen)
        self._set("jump_held", True, chosen)

    def stop_jumping(self, mask: ArrayLike | None = None) -> None:
        """`Character.stop_jumping` for the masked rows."""
        self._set("jump_held", False, self._mask(mask))

    def crouch(self, held: ArrayLike = True) -> None:
        """Rows that are true crouch, and the others stand up."""
        self._set("crouch_held", self._flags(held, "held"), self._mask(None))

    def press(self, button: str, mask: ArrayLike | None = None) -> None:
        """`Character.press` for the masked rows."""
        self._set("pressed", self._simulation.button_key(button), self._mask(mask))

    def launch(self, velocities: ArrayLike, mask: ArrayLike | None = None) -> None:
        """Replace the masked rows' velocities, in m/s. Any upward part leaves the ground."""
        chosen = self._mask(mask)
        self._set("launch", self._vectors(velocities, "launch velocities"), chosen)
        self._set("launching", True, chosen)

    def add_impulse(self, impulses: ArrayLike, mask: ArrayLike | None = None) -> None:
        """`Character.add_impulse` for the masked rows, in N·s."""
        self._add("impulse", self._vectors(impulses, "impulses"), self._mask(mask))

    def add_force(self, forces: ArrayLike, mask: ArrayLike | None = None) -> None:
        """Push the masked rows during the next `step` or `advance`, in N."""
        self._add("force", self._vectors(forces, "forces"), self._mask(mask))

    def teleport(
        self,
        positions: ArrayLike,
        mask: ArrayLike | None = None,
        *,
        facing: ArrayLike | None = None,
        keep_velocity: bool = False,
    ) -> None:
        """`positions` has a row for every character; only the masked ones are used."""
        points, (places, rows) = (
            checks.vectors(positions, "positions", len(self)),
            self._living(mask),
        )
        facings = None if facing is None else checks.vectors(facing, "facing", len(self))[places]
        commands.teleport(self._simulation, rows, points[places], facings, keep_velocity)

    def despawn(self, mask: ArrayLike | None = None) -> None:
        """Take the masked rows out of the world."""
        commands.despawn(self._simulation, self._living(mask)[1])

    def set_mode(self, name: str, mask: ArrayLike | None = None) -> None:
        """`Character.set_mode` for the masked rows."""
        commands.set_mode(self._simulation, self._living(mask)[1], name)

    def pick_up(self, props: Sequence[Prop | None]) -> NDArray[np.bool_]:
        """`Character.pick_up`, with a prop or `None` for every row. Returns who could."""
        given = checks.items(props, "props")
        places, rows = self._living([prop is not None for prop in given])
        could = np.zeros(len(self), bool)
        chosen: Any = [given[place] for place in places.tolist()]
        could[places] = carrying.pick_up(self._simulation, rows, chosen)
        return could

    def drop(self, mask: ArrayLike | None = None) -> None:
        """The masked rows let go of the props that they carry."""
        carrying.let_go(self._simulation, self._living(mask)[1], None)

    def throw(self, velocities: ArrayLike, mask: ArrayLike | None = None) -> None:
        """`Character.throw` for the masked rows."""
        given, (places, rows) = (
            checks.vectors(velocities, "velocities", len(self)),
            self._living(mask),
        )
        carrying.let_go(self._simulation, rows, given[places])

    @property
    def carrying(self) -> list[Prop | None]:
        """Each one's prop."""
        return carrying.props_of(self._simulation, np.where(self.alive, self.ids, -2))

    def add_move(self, move: Move, mask: ArrayLike | None = None) -> None:
        """The move's vector can have a row for every character."""
        places, rows = self._living(mask)
        commands.add_move(self._simulation, rows, move, len(self), places)

    def cancel_move(self, name: str | None = None, mask: ArrayLike | None = None) -> None:
        """End the masked rows' layered moves with this name, or all of them."""
        commands.cancel_moves(self._simulation, self._living(mask)[1], name)

    def set_settings(
        self, settings: Settings | Sequence[Settings], mask: ArrayLike | None = None
    ) -> None:
        """One `Settings` for all the masked rows, or a list with one for every row."""
        given, (places, rows) = commands.settings_for(settings, len(self)), self._living(mask)
        each = given if len(given) == 1 else [given[place] for place in places.tolist()]
        commands.set_settings(self._simulation, rows, each)

    def predict(self, seconds: float, move: ArrayLike | None = None) -> Floats:
        """(n, ticks, 3): see `Character.predict`."""
        places, rows = self._living(None)
        sticks = None if move is None else checks.vectors(move, "move", len(self))[places]
        ahead = self._simulation.predict(rows, seconds, sticks)
        if len(places) == len(self):
            return ahead
        paths = np.repeat(self.positions[:, None], ahead.shape[1], axis=1)
        paths[places] = ahead
        return paths

    @property
    def on_device(self) -> Any:
        """`positions`, `velocities`, `facings`, `grounded` and `alive`, on the world's device."""
        return self

    @property
    def ids(self) -> NDArray[np.int64]:
        """Each row's `Character.id`."""
        return self._members.ids.copy()

    @property
    def alive(self) -> Mask:
        """(n,) bool: which have not been despawned."""
        return self._members.read("alive").copy()

    @property
    def positions(self) -> Floats:
        """(n, 3), of the feet, in m."""
        return self._members.read("position").copy()

    @property
    def velocities(self) -> Floats:
        """(n, 3) in m/s; see `Character.velocity`."""
        return np.asarray(self._members.read("velocity") + self._members.read("added_velocity"))

    @property
    def facings(self) -> Floats:
        """(n, 3) unit vectors, at right angles to `ups`."""
        return self._members.read("facing").copy()

    @property
    def ups(self) -> Floats:
        """(n, 3) unit vectors, against each one's gravity."""
        return self._members.read("up").copy()

    @property
    def rotations(self) -> Floats:
        """(n, 4) quaternions."""
        return self._roots("rotation", drawn=False)

    @property
    def draw_positions(self) -> Floats:
        """(n, 3) in m; see `Character.draw_position`."""
        return self._roots("position", drawn=True)

    @property
    def draw_rotations(self) -> Floats:
        """(n, 4) quaternions, between ticks after `advance`."""
        return self._roots("rotation", drawn=True)

    @property
    def modes(self) -> NDArray[np.str_]:
        """(n,) names of move modes."""
        mode, coming, reason = (self._members.read(n) for n in ("mode", "next_mode", "reason"))
        return names_of(np.where((reason == TELEPORTED) & (coming != 0), coming, mode))

    @property
    def grounded(self) -> Mask:
        """(n,) bool: which have a floor."""
        return self._members.read("floor", "found").copy()

    @property
    def floor_triangles(self) -> NDArray[np.int64]:
        """Indices into `level.triangles`; -1 in the air, or on anything else."""
        triangles = self._members.read("floor", "triangle")
        return np.where(self.grounded & (piece_of(triangles) == LEVEL), triangles, -1)

    @property
    def heights(self) -> Floats:
        """(n,), of the capsules at present, in m."""
        return self._members.read("height").copy()

    @property
    def stuck(self) -> Mask:
        """(n,) bool; see `Character.stuck`."""
        return self._members.read("stuck").copy()

    @property
    def crushed(self) -> Mask:
        """(n,) bool; see `Character.crushed`."""
        return self._members.read("crushed").copy()

    @property
    def settings(self) -> list[Settings]:
        """Each row's. Assigning is `set_settings` for all rows."""
        return self._members.settings()

    @settings.setter
    def settings(self, settings: Settings | Sequence[Settings]) -> None:
        self.set_settings(settings)

    def __len__(self) -> int:
        return len(self._members.ids)

    @overload
    def __getitem__(self, index: int) -> Character: ...
    @overload
    def __getitem__(self, index: slice) -> "Crowd": ...
    def __getitem__(self, index: int | slice) -> "Character | Crowd":
        if isinstance(index, slice):
            if range(len(self))[index].step != 1:
                raise InputError("a crowd is an unbroken run of rows; use a mask for others")
            return type(self)(self._simulation, self._members.part(index))
        if isinstance(index, list | np.ndarray) and np.ndim(index):
            raise InputError("a crowd takes one row or a slice; give its commands a mask instead")
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"there is no character {index} in a crowd of {len(self)}")
        members, place = self._members, int(index) % len(self)
        id, era = int(members.ids[place]), int(members.eras[place])
        character = self._character_class._of(self._simulation, id, era)
        if (
            members.last_bodies
            and members.last_settings is not None
            and members.last_settings[place]
        ):
            character._last_state = character._last_state or (
                members.last_bodies[place],
                members.last_settings[place],
            )
        return character

    def __iter__(self) -> Iterator[Character]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        return f"<Crowd of {len(self)}>"

    def __getstate__(self) -> tuple[Any, ...]:
        return self._simulation, self._members.state()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._simulation, self._members = state[0], Members.from_state(state[0].roster, state[1])

    def _living(self, mask: ArrayLike | None) -> tuple[Numbers, Numbers]:
        return self._members.chosen(checks.mask(mask, "mask", len(self)))

    def _roots(self, field: str, drawn: bool) -> Floats:
        members, roots = self._members, self._simulation.roots
        rows = members.rows
        found = roots(members.roster.borrow(rows), rows.clip(0), drawn).array[field].copy()
        if len(gone := np.flatnonzero(rows < 0)):
            found[gone] = roots(members.last_bodies or Table(Body, len(self)), gone, drawn).array[
                field
            ]
        return found

    # A crowd on a GPU has its own forms of the rest, and the same commands.

    def _vectors(self, value: ArrayLike, name: str) -> Any:
        return checks.vectors(value, name, len(self))

    def _flags(self, value: ArrayLike, name: str) -> Any:
        return checks.mask(value, name, len(self))

    def _unit(self, vectors: Any) -> Any:
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors / np.where(lengths > 0, lengths, 1.0)

    def _mask(self, mask: ArrayLike | None) -> Any:
        """Places here, and their rows. What is asked of a despawned one is never read."""
        span = self._members.span
        if span and mask is None:
            return slice(None), span
        is_chosen, rows = self._flags(True if mask is None else mask, "mask"), self._members.rows
        places = np.flatnonzero(is_chosen if span else is_chosen & (rows >= 0))
        return places, rows[places]

    def _set(self, field: str, values: Any, chosen: Any) -> None:
        places, rows = chosen
        given = values if isinstance(values, int) else values[places]
        self._simulation.roster.bodies.array[field][rows] = given

    def _add(self, field: str, values: Any, chosen: Any) -> None:
        self._simulation.roster.bodies.array[field][chosen[1]] += values[chosen[0]]

    def _push_sticks(self, directions: Any) -> bool:
        """This runs every tick, on one thread, so the usual array skips the general checks."""
        return (
            type(directions) is np.ndarray
            and directions.dtype == np.float64
            and directions.shape == (len(self), 3)
            and _push_sticks(self._simulation.roster.bodies, self._members.rows, directions)
        )


@kernel
def _push_sticks(
    bodies: Table[Body],
    rows: Annotated[Numbers, Reads(axes=1)],
    directions: Annotated[Floats, Reads(axes=2)],
) -> bool:
    """Add to the sticks, unless a number is not finite or too large."""
    for place in range(len(directions)):
        for axis in range(3):
            if not abs(directions[place, axis]) <= checks.LARGEST:
                return False
    for place in range(len(directions)):
        if rows[place] >= 0:
            push = Vec3(directions[place, 0], directions[place, 1], directions[place, 2])
            bodies[rows[place]].stick += push
    return True
