"""A world's rays, sweeps and overlaps, which see its pieces and its characters."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from footwork import checks
from footwork.collision.box_tree import arrange_boxes, new_box_tree
from footwork.collision.capsules import Target, Targets
from footwork.collision.pieces import (
    CHARACTER,
    EVERY_LAYER,
    Colliders,
    index_of,
    number_in,
    piece_of,
)
from footwork.collision.queries import OVERLAP, RAY, SWEEP, Filter, Ignored, Query, answer
from footwork.collision.shapes import Capsule, swept_box
from footwork.errors import InputError
from footwork.jit import Table, kernel
from footwork.level import queries
from footwork.level.hits import Hit, Hits
from footwork.math import ZERO, VectorLike
from footwork.math.portable import dot
from footwork.movement.body import Body
from footwork.movement.settings import SharedSettings
from footwork.scene.scene import Scene
from footwork.world.character import Character
from footwork.world.crowd import Crowd
from footwork.world.members import Members
from footwork.world.piece import Piece, piece_for
from footwork.world.simulation import Simulation

Thing = Character | Crowd | Piece
Ignore = Thing | Iterable[Thing] | None
LayerNames = str | Iterable[str] | None

_EVERYTHING = Filter.new(layers=EVERY_LAYER)


class Queries:
    """`ignore` is a character, a crowd or a piece, or several. `layers` names those to look at."""

    _simulation: Simulation
    _crowd_class: type[Crowd]
    _targets: tuple[object, Targets] | None = None

    def raycast(
        self,
        origin: VectorLike,
        direction: VectorLike,
        max_distance: float = checks.LARGEST,
        *,
        ignore: Ignore = None,
        layers: LayerNames = None,
    ) -> Hit | None:
        """The first piece or character along a ray. It does not hit a capsule that it starts in."""
        origins, heading = [checks.vector(origin, "origin")], checks.vector(direction, "direction")
        return self.raycast_many(origins, heading, max_distance, ignore=ignore, layers=layers)[0]

    def raycast_many(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        max_distance: float = checks.LARGEST,
        *,
        ignore: Ignore = None,
        layers: LayerNames = None,
    ) -> Hits:
        """`raycast` from (n, 3) origins, along one direction or one each."""
        return self._ask(RAY, queries.rays(origins, directions, max_distance), ignore, layers)

    def sweep(
        self,
        position: VectorLike,
        move: VectorLike,
        radius: float = 0.3,
        height: float = 1.8,
        up: VectorLike | None = None,
        *,
        ignore: Ignore = None,
        layers: LayerNames = None,
    ) -> Hit | None:
        """The first piece or character in the way of a capsule; see `Level.sweep`."""
        feet, way = [checks.vector(position, "position")], checks.vector(move, "move")
        return self.sweep_many(feet, way, radius, height, up, ignore=ignore, layers=layers)[0]

    def sweep_many(
        self,
        positions: ArrayLike,
        moves: ArrayLike,
        radius: float = 0.3,
        height: float = 1.8,
        up: VectorLike | None = None,
        *,
        ignore: Ignore = None,
        layers: LayerNames = None,
    ) -> Hits:
        """`sweep` from (n, 3) positions, by one move or one each."""
        table = queries.capsules(positions, moves, radius, height, up, self._simulation.up)
        return self._ask(SWEEP, table, ignore, layers)

    def overlap(
        self,
        position: VectorLike,
        radius: float = 0.3,
        height: float = 1.8,
        up: VectorLike | None = None,
        *,
        ignore: Ignore = None,
        layers: LayerNames = None,
    ) -> Hit | None:
        """The piece or character that reaches deepest into a capsule; see `Level.overlap`."""
        feet = [checks.vector(position, "position")]
        return self.overlap_many(feet, radius, height, up, ignore=ignore, layers=layers)[0]

    def overlap_many(
        self,
        positions: ArrayLike,
        radius: float = 0.3,
        height: float = 1.8,
        up: VectorLike | None = None,
        *,
        ignore: Ignore = None,
        layers: LayerNames = None,
    ) -> Hits:
        """`overlap` at (n, 3) positions."""
        table = queries.capsules(positions, ZERO, radius, height, up, self._simulation.up)
        return self._ask(OVERLAP, table, ignore, layers)

    def near(
        self, point: VectorLike, radius: float, *, ignore: Ignore = None, layers: LayerNames = None
    ) -> Crowd:
        """The characters whose capsules come within `radius` metres of a point, in order of id."""
        simulation, seen = self._simulation, self._filter(ignore, layers)
        place, reach = checks.vector(point, "point"), checks.unbounded(radius, "radius")
        targets = self._characters_now().rows.array
        base, axis, size = (targets["capsule"][name] for name in Capsule._fields)
        share = (dot(place - base, axis) / np.maximum(dot(axis, axis), 1e-300)).clip(0, 1)
        ways = base + axis * share[:, None] - place
        is_near = (np.sqrt(dot(ways, ways)) - size <= reach) & (targets["layer"] & seen.layers != 0)
        numbers = targets["number"][is_near]
        numbers = (
            np.setdiff1d(numbers, seen.ignored.array["value"]) if len(seen.ignored) else numbers
        )
        rows = simulation.roster.find(index_of(numbers))
        return self._crowd_class(simulation, Members.at(simulation.roster, rows))

    def _ask(self, kind: int, table: Table[Query], ignore: Ignore, layers: LayerNames) -> Hits:
        simulation, seen = self._simulation, self._filter(ignore, layers)
        answer(self._colliders, self._characters_now(), seen, kind, table)

        # What was met is looked up now, since it may be gone by the time that a hit is read.
        numbers, roster = table.array["hit"]["triangle"], simulation.roster
        slots = piece_of(numbers)
        plans = {
            slot: simulation.scene.pieces[slot]
            for slot in np.unique(slots).tolist()
            if 0 <= slot < CHARACTER
        }
        ids = (
            np.unique(index_of(numbers[slots == CHARACTER]))
            if slots.max(initial=0) == CHARACTER
            else None
        )
        met = (
            None
            if ids is None
            else self._crowd_class(simulation, Members.at(roster, roster.find(ids)))
        )

        def describe(number: int) -> Any:
            if plan := plans.get(piece_of(number)):
                return *plan.tags(index_of(number)), piece_for(simulation, plan), None
            assert met is not None
            character = met[int(met.ids.searchsorted(index_of(number)))]
            return character.name, "", None, character

        known = (
            np.array([-1, *plans, CHARACTER]),
            np.array([-1, *(p.id for p in plans.values() if p), -1]),
        )
        return Hits(table.array, describe, known[1][known[0].searchsorted(slots)])

    @property
    def _colliders(self) -> Colliders:
        return self._simulation.scene.colliders

    def _filter(self, ignore: Ignore, layers: LayerNames) -> Filter:
        if ignore is None and layers is None:
            return _EVERYTHING
        bits = EVERY_LAYER if layers is None else self._simulation.scene.layers.bits_of(layers)
        is_one = isinstance(ignore, Thing) or not np.iterable(ignore) or isinstance(ignore, str)
        things: Any = [] if ignore is None else [ignore] if is_one else ignore
        numbers = np.sort(np.concatenate([np.zeros(0, np.int64), *map(self._numbers_of, things)]))
        ignored = Table(Ignored, len(numbers))
        ignored.array["value"] = numbers
        return Filter.new(layers=bits, ignored=ignored)

    def _numbers_of(self, thing: object) -> Any:
        if not isinstance(thing, Thing):
            raise InputError(f"ignore takes characters, crowds and pieces, not {thing!r}")
        if thing._simulation is not self._simulation:
            raise InputError(f"{thing!r} is in another world")
        if isinstance(thing, Crowd):
            return number_in(CHARACTER, 0) + thing.ids[thing.alive]
        if isinstance(thing, Character):
            return np.array([number_in(CHARACTER, thing.id)] * thing.alive, np.int64)
        family = self._simulation.scene.family_of(thing._plan) if thing.id else [thing._plan]
        return np.array([plan.slot for plan in family] * thing.alive, np.int64)

    def _characters_now(self) -> Targets:
        simulation, roster = self._simulation, self._simulation.roster
        moment = None if simulation.ticker.is_ticking else (simulation.tick, simulation.edits)
        if not (moment and self._targets and self._targets[0] == moment):
            bodies = roster.borrow(slice(roster.count))
            self._targets = moment, _targets_of(bodies, roster.count, roster.shared_settings)
        return self._targets[1]


class QueriesOfCopy(Queries):
    """A world's queries, of a copy of its scene and of some bodies that are elsewhere there."""

    def __init__(self, world: Queries, scene: Scene, bodies: Table[Body]) -> None:
        self._simulation, self._crowd_class = world._simulation, world._crowd_class
        settings, self._scene = self._simulation.roster.shared_settings, scene
        self._capsules = _targets_of(bodies, len(bodies), settings)

    @property
    def _colliders(self) -> Colliders:
        return self._scene.colliders

    def _characters_now(self) -> Targets:
        return self._capsules


def _targets_of(bodies: Table[Body], rows: int, settings: Table[SharedSettings]) -> Targets:
    count = int(np.count_nonzero(bodies.array["alive"][:rows]))
    targets = Targets.new(rows=Table(Target, count), boxes=new_box_tree(count))
    _fill_targets(targets, bodies, settings)
    return targets


@kernel
def _fill_targets(targets: Targets, bodies: Table[Body], settings: Table[SharedSettings]) -> None:
    row = 0
    for index in range(len(targets.rows)):
        while not bodies[row].alive:
            row += 1
        body, target, item = bodies[row], targets.rows[index], targets.boxes.items[index]
        axis = body.up * (body.height - 2.0 * body.radius)
        target.capsule = Capsule(body.position + body.up * body.radius, axis, body.radius)
        target.layer, target.number = (
            settings[body.settings_row].layer,
            number_in(CHARACTER, body.id),
        )
        item.box, item.index, row = swept_box(target.capsule, ZERO), index, row + 1
    if len(targets.rows):
        arrange_boxes(targets.boxes)
