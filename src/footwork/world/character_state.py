"""What can be read of one character. `Character` adds the commands."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from footwork import checks
from footwork.collision.pieces import CHARACTER, LEVEL, index_of, piece_of
from footwork.errors import InputError
from footwork.jit import Table
from footwork.jit.names import name_of
from footwork.level.hits import Hit
from footwork.level.tracks import Track
from footwork.math import Vec3
from footwork.math.poses import Quaternion
from footwork.modes.settings import Settings
from footwork.movement.body import TELEPORTED, Body
from footwork.movement.drawing import drawn_position, drawn_rotation
from footwork.scene.plans import Plan
from footwork.world.labels import Label, refill
from footwork.world.piece import Piece, Platform, piece_for
from footwork.world.simulation import Simulation


@dataclass(frozen=True, slots=True)
class Floor:
    """What a character is standing on."""

    point: Vec3
    """Where the capsule touches it."""
    normal: Vec3
    """The same as `face_normal`."""
    contact_normal: Vec3
    """From `point` to the capsule. It tilts away from `face_normal` on an edge."""
    triangle: int
    """An index into `piece.shape.triangles`."""
    object: str
    """The name of what it is part of."""
    surface: str
    """Its surface tag, or ""."""
    piece: Piece | None = field(compare=False)
    """The one that it is part of, which may be the level; `None` on a character's head."""
    character: int | None
    """The id of the solid character whose head it is. Then `triangle` is -1."""

    @property
    def face_normal(self) -> Vec3:
        """Of the surface, as in a `Hit`."""
        return self.normal

    @property
    def platform(self) -> Platform | None:
        """The piece, if that is a platform."""
        return self.piece if isinstance(self.piece, Platform) else None


@dataclass(frozen=True, slots=True)
class Hold:
    """What a character is holding on to."""

    track: Track
    """Its `kind` says which of those it is. Tracks that meet end to end are one here."""
    distance: float
    """Along `track.spline`, in m."""
    piece: Piece
    """In whose coordinates the spline is. For a track that joins pieces, that is the level."""

    @property
    def platform(self) -> Platform | None:
        """The piece, if that is a platform."""
        return self.piece if isinstance(self.piece, Platform) else None


class CharacterState:
    __slots__ = (
        "__weakref__",
        "_era",
        "_id",
        "_label",
        "_last_state",
        "_layout",
        "_record",
        "_row",
        "_simulation",
        "_stick",
    )

    def __init__(self, simulation: Simulation, id: int, era: int) -> None:
        self._simulation, self._id, self._era, self._layout = simulation, id, era, -1
        self._last_state: tuple[Body, Settings] | None = None
        self._label: Label | None = None

    @classmethod
    def _of(cls, simulation: Simulation, id: int, era: int) -> Self:
        """The one handle on it."""
        known = simulation.characters.known
        handle: Self | None = known.get((id, era))
        if handle is None:
            handle = known[id, era] = cls(simulation, id, era)
        return handle

    @classmethod
    def _with_id(cls, simulation: Simulation, id: int) -> Self:
        return cls._of(simulation, id, int(simulation.roster.eras_of(np.array([id]))[0]))

    @property
    def id(self) -> int:
        """Its number in the world, which events use."""
        return self._id

    @property
    def name(self) -> str:
        """As it was given to `spawn` or assigned, or "". `World.character` finds it by this."""
        return self._own_label.name

    @name.setter
    def name(self, name: str) -> None:
        name, label = checks.instance(name, "name", str), self._own_label
        if self._row >= 0:
            self._simulation.characters.rename(self._id, name)
        else:
            label.name = name

    @property
    def data(self) -> dict[str, Any]:
        """For the game's own JSON values. Snapshots and saves hold them."""
        return self._own_label.data

    @data.setter
    def data(self, data: Mapping[str, Any]) -> None:
        refill(self.data, data)

    @property
    def alive(self) -> bool:
        """False once it is despawned, or after a `restore` to before it was spawned."""
        return self._found_row >= 0 and self._body.alive

    @property
    def position(self) -> Vec3:
        """Of the feet, the capsule's lowest point, in m. `teleport` sets it."""
        return self._body.position

    @property
    def velocity(self) -> Vec3:
        """In m/s. On the ground it is horizontal, and relative to a floor that moves."""
        body = self._body
        return body.velocity + body.added_velocity

    @property
    def facing(self) -> Vec3:
        """A unit vector at right angles to `up`."""
        return self._body.facing

    @property
    def up(self) -> Vec3:
        """A unit vector, against its gravity."""
        return self._body.up

    @property
    def rotation(self) -> Quaternion:
        """(x, y, z, w), for a model that faces +Z with Y up, or -Y in a world with Z up."""
        return drawn_rotation(self._body, self._simulation.to_rest, 1.0)

    @property
    def draw_position(self) -> Vec3:
        """Where to draw the feet: between ticks after `advance`, and eased over steps."""
        return drawn_position(self._body, self._simulation.blend)

    @property
    def draw_rotation(self) -> Quaternion:
        """`rotation`, between ticks after `advance`."""
        return drawn_rotation(self._body, self._simulation.to_rest, self._simulation.blend)

    @property
    def mode(self) -> str:
        """The name of its move mode, such as "walk" or "fall"."""
        body = self._body
        # After a teleport the hooks wait for the next tick, but the mode is already settled.
        return name_of((body.reason == TELEPORTED and body.next_mode) or body.mode)

    @property
    def grounded(self) -> bool:
        """Whether it has a `floor`."""
        return self._body.floor.found

    @property
    def floor(self) -> Floor | None:
        """What it stands on, or `None` in the air."""
        found, point, contact_normal, face, triangle = self._body.floor
        index, plan = index_of(triangle), self._plan_of(triangle)
        if found and piece_of(triangle) == CHARACTER:
            return Floor(point, face, contact_normal, -1, "", "", None, index)
        if not (found and plan):
            return None
        piece = piece_for(self._simulation, plan)
        return Floor(point, face, contact_normal, index, *plan.shape.tags(index), piece, None)

    @property
    def hold(self) -> Hold | None:
        """The ledge, rail, ladder, pole or rope that it is on, or `None`."""
        hold = self._body.hold
        if not (hold.track and self.alive and (plan := self._plan_of(hold.track))):
            return None
        track, _ = self._simulation.scene.track(hold.track)
        return Hold(track, hold.distance, piece_for(self._simulation, plan))

    @property
    def contacts(self) -> list[Hit]:
        """All that it touched in the last tick, its floor first. Each `distance` is 0."""
        if not self.alive:
            return []
        body, simulation, contacts = self._body, self._simulation, []
        rows = simulation.ticker.touches[self._row].rows if body.contact_count else None
        touches = [rows[index] for index in range(body.contact_count)] if rows else []
        met = [(each.point, each.normal, each.normal, each.triangle) for each in touches]
        if (floor := body.floor).found:
            met = [
                floor[1:],
                *(
                    e
                    for e in met
                    if not (e[3] == floor.triangle and e[1].dot(floor.normal) > 0.999)
                ),
            ]
        for point, normal, face, triangle in met:
            index, plan = index_of(triangle), self._plan_of(triangle)
            if piece_of(triangle) == CHARACTER:
                other = self._with_id(simulation, index)
                contacts.append(Hit(0.0, point, normal, face, -1, other.name, "", None, other))
            elif plan and index < len(plan.shape.triangles):
                what = *plan.shape.tags(index), piece_for(simulation, plan)
                contacts.append(Hit(0.0, point, normal, face, index, *what))
        return contacts

    @property
    def moves(self) -> tuple[str, ...]:
        """The names of its layered moves, oldest first."""
        count = self._body.layer_count * self.alive
        layers = (
            self._simulation.roster.layered_moves().array["moves"][self._row, :count]
            if count
            else ()
        )
        return tuple(name_of(int(layer["name"])) for layer in layers)

    @property
    def wall(self) -> Vec3 | None:
        """The normal of the wall, steep face or ceiling that blocked it in the last tick."""
        normal = self._body.wall
        return normal if any(normal) else None

    @property
    def radius(self) -> float:
        """Of the capsule at present, in m."""
        return self._body.radius

    @property
    def height(self) -> float:
        """Of the capsule at present, in m."""
        return self._body.height

    @property
    def crouched(self) -> bool:
        """Whether the capsule is lower than its standing height."""
        body, roster = self._body, self._simulation.roster
        row = body.settings_row if self._row >= 0 else roster.rows_for([self._settings])[0]
        return body.height < roster.rules[self.mode][row].height

    @property
    def stuck(self) -> bool:
        """Whether it is inside a solid, or where it does not fit and no way out was found."""
        return self._body.stuck

    @property
    def crushed(self) -> bool:
        """Whether it is `stuck` because a platform presses it against something."""
        return self._body.crushed

    def state_of(self, mode: str) -> Any:
        """Its state record for a mode, to read and to change. Use it at once; do not keep it."""
        self._simulation.mode_key(mode)
        states, _ = self._simulation.roster.states[mode], self._body
        return states[self._row] if self._row >= 0 else states.record.new()

    @property
    def _settings(self) -> Settings:
        body = self._body
        if self._row < 0 and self._last_state:
            return self._last_state[1]
        return self._simulation.roster.settings[body.settings_row]

    @property
    def _found_row(self) -> int:
        roster = self._simulation.roster
        if self._layout != roster.layout:
            row = roster.row_of(self._id)
            self._row: int = row if row >= 0 and roster.eras[row] == self._era else -1
            self._record: Body | None = None
            self._stick: Any = None  # Its three numbers in place, since `move` runs every frame.
            if self._row >= 0:
                bodies = roster.borrow(slice(row, row + 1))
                self._record, self._stick = bodies[row], bodies.array["stick"][row].data
            self._layout = roster.layout
        return self._row

    @property
    def _body(self) -> Body:
        if self._layout != self._simulation.roster.layout:
            _ = self._found_row
        return self._record or self._last_body

    @property
    def _last_body(self) -> Body:
        if not self._simulation.roster.has_spawned(self._id, self._era):
            raise InputError(f"character {self._id} was spawned after the restored snapshot")
        if self._last_state is None:
            raise self._despawned()
        return self._last_state[0]

    def _despawned(self) -> InputError:
        return InputError(f"character {self._id} has been despawned")

    @property
    def _own_label(self) -> Label:
        if self._found_row >= 0:
            labels = self._simulation.characters.labels
            self._label = labels.get(self._id) or labels.setdefault(self._id, Label())
        self._label = self._label or Label()
        return self._label

    def _keep_last_state(self) -> None:
        """Keep a copy to read from, since its row is about to be given up."""
        self._last_state = self._body._copied(), self._settings
        self._last_state[0].alive = False
        self._label = self._simulation.characters.labels.get(self._id)

    def _plan_of(self, triangle: int) -> Plan | None:
        """Without a row it is not told when a piece goes, so it knows only the level."""
        is_known = self._row >= 0 or piece_of(triangle) == LEVEL
        return self._simulation.scene.plan_of(triangle) if is_known else None

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[Any, ...], Any]:
        last = self._last_state and (
            self._last_state[0]._copied()._table.array,
            self._last_state[1],
            self._label,
        )
        return self._of, (self._simulation, self._id, self._era), last

    def __setstate__(self, last: Any) -> None:
        bodies, (array, settings, self._label) = Table(Body, 1), last
        bodies.array[:], self._last_state = array, (bodies[0], settings)
